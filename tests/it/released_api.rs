//! Every path, signature and trait of release 0.1.0, as another crate names them.
//!
//! This file compiles against that release too, so nothing may be taken out of it.

#![allow(clippy::type_complexity, reason = "the types are the point")]

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use mergeproof::diagnostic::{Diagnostic, InputError};
use mergeproof::diff::Diff;
use mergeproof::git::{self, Merge, MergedFile};
use mergeproof::integrate::{self, Integration, Variants};
use mergeproof::interp::{Input, InvalidInput};
use mergeproof::product::Product;
use mergeproof::report::{self, GitReport, MergeReport, Report, Runs};
use mergeproof::scenario::{Expectation, Scenario};
use mergeproof::solver::{self, SolverChoice, SolverError};
use mergeproof::syntax::{self, SourceProgram};
use mergeproof::verify::{
    self, Options, Outcome, Progress, Proof, Stats, Strategy, Unknown, Verdict, Warning,
    WarningKind,
};
use mergeproof::witness::{Conflict, ConflictKind};
use mergeproof::{Int, ParseIntError, Version};

macro_rules! implement {
    ([$($bounds:tt)+] $($name:ty),+) => {
        const _: () = {
            const fn has_them<T: $($bounds)+>() {}
            $(has_them::<$name>();)+
        };
    };
}

implement!([Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static]
    Conflict, ConflictKind, Diagnostic, Diff, Expectation, GitReport<'static>, Input, InputError,
    Int, Integration, InvalidInput, Merge, MergeReport<'static>, MergedFile, Outcome, ParseIntError,
    Product, Proof, Report<'static>, Runs, Scenario, SolverChoice, SolverError, SourceProgram, Stats,
    Strategy, Unknown, Variants, Verdict, Version, Warning, WarningKind);
implement!([Clone + Debug + Send + Sync + Unpin] Options, Progress);
implement!([Error + Send + Sync + Unpin + 'static]
    InputError, InvalidInput, ParseIntError, SolverError, git::Error, integrate::Error, verify::Error);
implement!([Copy] ConflictKind, Expectation, GitReport<'_>, MergeReport<'_>, ParseIntError,
    Strategy, Version, WarningKind);
implement!([Eq] ConflictKind, Expectation, Input, InvalidInput, ParseIntError, Product, Strategy,
    WarningKind);
implement!([Ord + Hash] Int, Version);
implement!([Default] Expectation, Input, Int, Options, SolverChoice, Stats, Strategy);
implement!([Display] Diff, Expectation, Int, MergeReport<'_>, Product, Report<'_>, Runs,
    SourceProgram, Unknown, Version, Warning);
implement!([From<i64> + From<bool> + FromStr<Err = ParseIntError>] Int);
implement!([From<Diagnostic>] InputError);

type Read<T> = Result<T, InputError>;

const _: () = {
    let _: fn(&Diagnostic) -> &str = Diagnostic::message;
    let _: fn(&Diagnostic) -> Option<(&str, usize, usize)> = Diagnostic::place;
    let _: fn(&Diagnostic) -> Vec<&str> = |diagnostic| diagnostic.notes().collect();
    let _: fn(&InputError) -> &[Diagnostic] = InputError::diagnostics;
    let _: fn(&InputError, bool) -> String = InputError::render;
    let _: fn(&[SourceProgram]) -> Diff = Diff::of;
    let _: fn(&Diff) -> usize = Diff::holes;

    let _: fn(PathBuf, Option<&str>) -> Result<Merge, git::Error> = Merge::find;
    let _: fn(&Merge) -> &[MergedFile] = Merge::files;
    let _: fn(&Merge, Version) -> Option<&str> = Merge::commit;
    let _: fn(&MergedFile) -> &Path = MergedFile::path;
    let _: fn(&MergedFile) -> Read<Scenario> = MergedFile::scenario;

    let _: fn(&Variants, &Options) -> Result<Integration, integrate::Error> = integrate::merge;
    let _: fn(&Variants, &Options, fn(&mut Scenario) -> Read<()>) -> Result<Integration, _> =
        integrate::merge_with;
    let _: fn(&Integration) -> Option<&[u8]> = Integration::merged;
    let _: fn(&Integration) -> Option<&Outcome> = Integration::verification;
    let _: fn(&Integration) -> usize = Integration::edits_left_out;
    let _: fn(&Integration) -> Option<&Conflict> = Integration::incompatibility;
    let _: fn(InputError) -> integrate::Error = integrate::Error::Input;
    let _: fn(verify::Error) -> integrate::Error = integrate::Error::Verify;
    let _: fn([(String, Vec<u8>); 3]) -> Variants = Variants::new;
    let _: fn(&[PathBuf; 3]) -> Read<Variants> = Variants::load;
    let _: fn(Variants, &str) -> Variants = Variants::named;
    let _: fn(&Variants) -> Vec<u8> = Variants::with_conflict_markers;

    let _: fn(u64) -> Input = Input::seeded;
    let _: fn(&mut Input, &str) -> Result<(), InvalidInput> = Input::assign;
    let _: fn(&mut Input, &Input) = Input::overlay;
    let _: fn(&Int) -> Option<i64> = Int::to_i64;
    let _: fn(&Int, &Int) -> [Int; 4] = |x, y| [x + y, x - y, x * y, -x];
    let _: [fn(&Scenario) -> Product; 2] = [Product::of, Product::without_summaries];

    let _: fn(&str) -> Result<Input, InvalidInput> = report::input_from_json;
    let _: fn(&SourceProgram, &Input, u64) -> Runs = Runs::of_program;
    let _: fn(&Scenario, &Input, u64) -> Runs = Runs::of_scenario;
    let _: fn(&Runs) -> bool = Runs::finished;
    let _: fn(&Runs) -> &[String] = Runs::unused_input;
    let _: fn(&Runs) -> String = Runs::json;
    let _: fn(&Merge, &MergedFile) -> [String; 3] = |merge, file| {
        let report = GitReport::new(merge);
        [report.heading(), report.file_heading(file, false), report.json()]
    };
    let _: fn(&Integration) -> [String; 2] = |integration| {
        [MergeReport::new(integration).human(false), MergeReport::new(integration).json()]
    };
    let _: fn(&Scenario, &Outcome, Vec<String>) -> [String; 2] = |scenario, outcome, words| {
        let report: Report<'_> = Report::new(scenario, outcome).with_run_arguments(words);
        [report.human(false), report.json()]
    };

    let _: fn(&str, Vec<u8>) -> Read<Scenario> = Scenario::parse;
    let _: fn([(String, Vec<u8>); 4]) -> Read<Scenario> = Scenario::from_texts;
    let _: fn(&[PathBuf]) -> Read<Scenario> = Scenario::load;
    let _: fn(&Scenario) -> Diff = Scenario::diff;
    let _: fn(&Scenario) -> usize = Scenario::lines;
    let _: fn(&Scenario) -> Read<Option<Expectation>> = Scenario::expectation;
    let _: [fn(&mut Scenario, &str) -> Read<()>; 3] =
        [Scenario::add_invariant, Scenario::observe, Scenario::ignore];
    let _: [Expectation; 2] = [Expectation::Verified, Expectation::Conflict(Some("lost-change"))];

    let _: fn() = solver::stop_all;
    let _: fn() -> Result<PathBuf, SolverError> = solver::install;
    let _: fn(String) -> SolverChoice = SolverChoice::named;
    let _: fn(SolverChoice) -> SolverChoice = SolverChoice::or_install;
    let _: fn(&SolverChoice) -> Result<PathBuf, SolverError> = SolverChoice::locate;

    let _: fn(&str, Vec<u8>) -> Read<String> = syntax::format;
    let _: fn(PathBuf) -> Read<Option<String>> = syntax::format_file;
    let _: fn(&str, Vec<u8>) -> Read<SourceProgram> = SourceProgram::parse;
    let _: fn(PathBuf) -> Read<SourceProgram> = SourceProgram::load;

    let _: fn(&Scenario, &Options) -> Result<Outcome, verify::Error> = verify::verify;
    let _: fn(SolverError) -> verify::Error = verify::Error::Solver;
    let _: fn(PathBuf, std::io::Error) -> verify::Error = verify::Error::EmitSmt;
    let _: fn(&Outcome) -> &Verdict = Outcome::verdict;
    let _: fn(&Outcome) -> Vec<(&str, &Verdict)> = |outcome| outcome.outputs().collect();
    let _: fn(&Outcome) -> &[Warning] = Outcome::warnings;
    let _: fn(&Outcome) -> &Stats = Outcome::stats;
    let _: fn(&Stats) -> ([usize; 3], Duration) =
        |stats| ([stats.holes, stats.solver_queries, stats.query_bytes], stats.elapsed);
    let _: fn(&Verdict) -> &'static str = Verdict::name;
    let _: fn(&Warning) -> WarningKind = Warning::kind;

    let _: fn(&Conflict) -> ConflictKind = Conflict::kind;
    let _: fn(&Conflict) -> Vec<Version> = Conflict::lost;
    let _: fn(&Conflict) -> &str = Conflict::output_name;
    let _: fn(&Conflict) -> Option<&Int> = Conflict::output_index;
    let _: fn(&Conflict, Version) -> &Int = Conflict::value;
    let _: fn(&Conflict) -> &Input = Conflict::input;

    // These three were released as exhaustive, so a match needs no other arm.
    let _: fn(Verdict) -> (Option<Proof>, Option<Conflict>, Option<Unknown>) = |own| match own {
        Verdict::Verified(proof) => (Some(proof), None, None),
        Verdict::Conflict(conflict) => (None, Some(conflict), None),
        Verdict::Unknown(unknown) => (None, None, Some(unknown)),
    };
    let _ = |(Version::Base | Version::A | Version::B | Version::Merge): Version| ();
    use ConflictKind::{IncompatibleVariants, LostChange, NewBehaviour};
    let _ = |(IncompatibleVariants | LostChange | NewBehaviour): ConflictKind| ();
};

#[test]
fn names_and_constants_keep_their_values() {
    use ConflictKind::{IncompatibleVariants, LostChange, NewBehaviour};
    use WarningKind::{EditReachesNoOutput, MergeDoesNotFinish, NoOutputs, SuspectName, Vacuous};
    assert_eq!((report::SCHEMA, Runs::DEFAULT_FUEL), (1_u32, 1_000_000_u64));
    assert_eq!(Version::ALL.map(Version::name), ["base", "a", "b", "merge"]);
    assert_eq!(Version::ALL.map(Version::index), [0_usize, 1, 2, 3]);
    assert_eq!(
        [Strategy::Auto, Strategy::Compositional, Strategy::Product].map(Strategy::name),
        ["auto", "compositional", "product"]
    );
    assert_eq!(
        [IncompatibleVariants, LostChange, NewBehaviour].map(ConflictKind::name),
        ["incompatible-variants", "lost-change", "new-behaviour"]
    );
    let warnings = [Vacuous, MergeDoesNotFinish, NoOutputs, EditReachesNoOutput, SuspectName];
    assert_eq!(
        warnings.map(WarningKind::name).join(" "),
        "vacuous merge-does-not-finish no-outputs edit-reaches-no-output suspect-name"
    );
}

#[test]
fn a_program_written_for_the_release_runs() -> Result<(), Box<dyn Error>> {
    let texts = ["out[0] := x;", "out[0] := x + 1;", "out[0] := x + 1;", "out[0] := x + 2;"];
    let scenario = Scenario::from_texts(Version::ALL.map(|v| (v.name(), texts[v.index()])))?;
    let mut options = Options::default();
    options.strategy = Strategy::Auto;
    options.timeout = Duration::from_secs(120);
    options.solver = SolverChoice::named("none is needed");
    (options.all_outputs, options.explain, options.search) = (true, true, true);
    options.emit_smt = None::<PathBuf>;
    options.progress = Some(Progress::new(|step: &str| assert!(!step.is_empty())));

    let outcome = std::thread::spawn({
        let scenario = scenario.clone();
        move || verify::verify(&scenario, &options)
    });
    let outcome = outcome.join().unwrap()?;
    let Verdict::Conflict(conflict) = outcome.verdict() else { panic!("{outcome:?}") };
    assert_eq!(conflict.lost(), [Version::A, Version::B]);
    assert_eq!((conflict.output_name(), conflict.output_index()), ("out", Some(&Int::from(0))));
    assert_eq!(conflict.value(Version::Merge).to_i64(), Some(2));
    let input = report::input_from_json(&Report::new(&scenario, &outcome).json())?;
    assert!(Runs::of_scenario(&scenario, &input, Runs::DEFAULT_FUEL).finished());
    assert_eq!(Product::of(&scenario), Product::of(&scenario));
    Ok(())
}
