//! Every scenario under `examples/` and `tests/scenarios/`, against its `// expect:` comment.
//!
//! With `MERGEPROOF_SOLVER` set, a verdict may be `unknown`, but never the opposite one.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use mergeproof::certificate::Certificate;
use mergeproof::kernel::{Kernel, Proof, Settings, check};
use mergeproof::program::Program;
use mergeproof::report::proof_file;
use mergeproof::scenario::{Expectation, Scenario};
use mergeproof::verify::{Options, Outcome, Strategy, Verdict, verify_with};
use rayon::prelude::*;

use crate::support::{for_tests, project_path};

/// The scenarios that `auto` cannot decide, one path a line.
const KNOWN_FAILURES: &str = include_str!("../scenarios/known-failures.txt");
/// Ample for a debug build on a loaded machine.
const TIME_TO_DECIDE: Duration = Duration::from_secs(120);
/// For runs that need not decide, and may use all the time that they get.
const TIME_TO_TRY: Duration = Duration::from_secs(3);

fn known_failures() -> Vec<PathBuf> {
    let paths = KNOWN_FAILURES.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    paths.map(|path| project_path("tests/scenarios").join(path)).collect()
}

/// The `.merge` files and the directories of four versions, at or under a path.
fn scenarios(path: impl AsRef<Path>) -> Vec<PathBuf> {
    let path = project_path("").join(path);
    if path.extension().is_some_and(|end| end == "merge") || path.join("merge.imp").is_file() {
        return vec![path];
    } else if path.is_file() {
        return Vec::new();
    }
    let entries = fs::read_dir(path).unwrap();
    let mut found: Vec<_> = entries.flat_map(|entry| scenarios(entry.unwrap().path())).collect();
    found.sort();
    found
}

fn uses_pinned_solver() -> bool {
    std::env::var_os("MERGEPROOF_SOLVER").is_none_or(|solver| solver.is_empty())
}

/// Puts a proof through its text, and through a kernel that shares nothing with the search.
fn check_again(scenario: &Scenario, proof: &Proof) -> Result<(), Box<dyn std::error::Error>> {
    let read = Certificate::parse("found.proof", proof_file(scenario, proof))?;
    if read.to_string() != proof.certificate().to_string() {
        return Err("it reads back as another".into());
    }
    let (program, mut settings) = (Program::of(scenario), Settings::default());
    (settings.timeout, settings.solver) = (TIME_TO_DECIDE, for_tests());
    check(&mut Kernel::new(&program, &settings), &read)?;
    Ok(())
}

/// The outcome, unless it is an error or contradicts the expectation.
fn outcome(path: &Path, strategy: Strategy, timeout: Duration) -> Result<Outcome, String> {
    let scenario = Scenario::load(&[path]).map_err(|error| error.to_string())?;
    let expected = scenario.expectation().map_err(|error| error.to_string())?;
    let expected = expected.ok_or("it has no `// expect:` comment")?;
    let mut options = Options::default();
    options.strategy = strategy;
    options.timeout = timeout;
    options.solver = for_tests();
    let (by_hand, mut tactics) = (path.with_extension("proof"), options.tactics());
    if strategy == Strategy::Auto && by_hand.is_file() {
        tactics.insert(0, Box::new(Certificate::load(by_hand).map_err(|error| error.to_string())?));
    }
    let outcome = verify_with(&scenario, &options, &tactics).map_err(|error| error.to_string())?;
    if let Verdict::Verified(proof) = outcome.verdict() {
        check_again(&scenario, proof).map_err(|error| format!("its proof fails: {error}"))?;
    }
    match (outcome.verdict(), expected) {
        (Verdict::Unknown(_), _)
        | (Verdict::Verified(_), Expectation::Verified)
        | (Verdict::Conflict(_), Expectation::Conflict(None)) => Ok(outcome),
        (Verdict::Conflict(conflict), Expectation::Conflict(Some(kind))) => {
            match conflict.violation().name() {
                found if found == kind => Ok(outcome),
                found => Err(format!("expected {kind}, got {found}")),
            }
        }
        (verdict, _) => Err(format!("expected {expected}, got {}", verdict.name())),
    }
}

fn decided(path: &Path, strategy: Strategy) -> Result<Outcome, String> {
    if !uses_pinned_solver() {
        return outcome(path, strategy, TIME_TO_TRY);
    }
    let attempt = || outcome(path, strategy, TIME_TO_DECIDE);
    let is_decided = |outcome: &Outcome| !matches!(outcome.verdict(), Verdict::Unknown(_));
    // On a loaded machine the clock can stop a query that a proof needs. A wrong verdict gets no retry.
    let outcome = Some(attempt()?).filter(is_decided).map_or_else(attempt, Ok)?;
    match outcome.verdict() {
        Verdict::Unknown(reason) => Err(format!("unknown: {reason}")),
        _ => Ok(outcome),
    }
}

/// Reports every scenario that fails, not only the first.
fn check_each<T>(paths: &[PathBuf], check: impl Fn(&Path) -> Result<T, String> + Sync) {
    let failure = |path: &PathBuf| Some(format!("{}: {}", path.display(), check(path).err()?));
    let failures: Vec<String> = paths.par_iter().with_max_len(1).filter_map(failure).collect();
    assert!(
        failures.is_empty(),
        "{} of {} fail:\n{}",
        failures.len(),
        paths.len(),
        failures.join("\n")
    );
}

fn auto_decides(mut paths: Vec<PathBuf>) {
    assert!(!paths.is_empty());
    let known = known_failures();
    paths.retain(|path| !known.contains(path));
    check_each(&paths, |path| decided(path, Strategy::Auto));
}

#[test]
fn examples() {
    auto_decides(scenarios("examples"));
}

#[test]
fn traps() {
    auto_decides(scenarios("tests/scenarios/traps"));
}

#[test]
fn loops() {
    auto_decides(scenarios("tests/scenarios/loops"));
}

#[test]
fn other_scenarios() {
    let mut paths = scenarios("tests/scenarios");
    paths.retain(|path| {
        !path.parent().is_some_and(|dir| dir.ends_with("traps") || dir.ends_with("loops"))
    });
    auto_decides(paths);
}

#[test]
fn known_failures_are_still_unknown() {
    check_each(&known_failures(), |path| {
        match outcome(path, Strategy::Auto, TIME_TO_TRY)?.verdict() {
            Verdict::Verified(_) | Verdict::Conflict(_) if uses_pinned_solver() => {
                Err("now decided: remove it from known-failures.txt".to_owned())
            }
            _ => Ok(()),
        }
    });
}

#[test]
fn the_papers_strategies_are_never_wrong() {
    let paths = [scenarios("examples"), scenarios("tests/scenarios")].concat();
    for strategy in [Strategy::Compositional, Strategy::Product] {
        check_each(&paths, |path| {
            outcome(path, strategy, TIME_TO_TRY)
                .map_err(|why| format!("{}: {why}", strategy.name()))
        });
    }
}

#[test]
fn compositional_proves_what_needs_only_equalities() {
    let mut paths = scenarios("tests/scenarios/textbook");
    paths.retain(|path| {
        let name = path.file_name().unwrap().to_string_lossy();
        name.starts_with("1-") && !name.contains("-broken")
    });
    paths.extend(scenarios("examples/paper/trigger-actions.merge"));
    check_each(&paths, |path| decided(path, Strategy::Compositional));
}

#[test]
fn each_warning_example_gives_the_warning_that_it_is_named_for() {
    check_each(&scenarios("examples/warnings"), |path| {
        let outcome = decided(path, Strategy::Auto)?;
        let kinds: Vec<&str> =
            outcome.warnings().iter().map(|warning| warning.kind().name()).collect();
        let named = kinds.iter().any(|kind| path.file_stem().is_some_and(|stem| stem == *kind));
        if named { Ok(()) } else { Err(format!("its warnings are {kinds:?}")) }
    });
}
