//! The whole verifier against the interpreter, on generated merges.
//!
//! To run it at length:
//! `MERGEPROOF_SCENARIOS=5000 cargo test --release --lib differential -- --nocapture`.
//! `MERGEPROOF_FIRST_SEED` moves on to other scenarios, and `MERGEPROOF_SECONDS` limits each run.
//! Scenarios that go wrong or stay undecided are saved in `target/differential`.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::Duration;

use rayon::prelude::*;

use super::{generate, oracle};
use crate::lang::interp::Input;
use crate::lang::scenario::Scenario;
use crate::solver;
use crate::verify::{Options, Strategy, Verdict, verify};

const ENUMERATION_FUEL: u64 = 1_000;
const WITNESS_FUEL: u64 = 100_000_000;
/// Progress is printed after this many scenarios.
const BATCH: u64 = 500;
/// From this seed on, only every tenth scenario is also swapped and renamed.
const FULLY_MIRRORED: u64 = 200;
const SKIPPED: Result<&str, String> = Ok("skipped");
const OUT_OF_TIME: &str = "out of time";

/// One way to put a scenario to the verifier.
struct Trial {
    name: &'static str,
    strategy: Strategy,
    search: bool,
    present: fn([String; 4]) -> [String; 4],
}

const AUTO: Trial =
    Trial { name: "auto", strategy: Strategy::Auto, search: true, present: |texts| texts };
const TRIALS: [Trial; 6] = [
    AUTO,
    Trial { name: "auto, A and B swapped", present: |[o, a, b, m]| [o, b, a, m], ..AUTO },
    Trial {
        name: "auto, renamed",
        present: |texts| texts.map(|text| generate::renamed(&text)),
        ..AUTO
    },
    Trial { name: "auto, no search", search: false, ..AUTO },
    Trial { name: "compositional", strategy: Strategy::Compositional, ..AUTO },
    Trial { name: "product", strategy: Strategy::Product, ..AUTO },
];

impl Trial {
    /// The verdict's name, or what went wrong.
    fn run(&self, texts: &[String; 4], options: &Options) -> Result<&'static str, String> {
        let scenario = parse(&(self.present)(texts.clone()));
        let options = Options { strategy: self.strategy, search: self.search, ..options.clone() };
        let outcome = catch_unwind(AssertUnwindSafe(|| verify(&scenario, &options)))
            .map_err(|_| "a panic")?
            .map_err(|error| error.to_string())?;
        match outcome.verdict() {
            Verdict::Conflict(conflict)
                if oracle::conflicts(&scenario, conflict.input(), WITNESS_FUEL) != Some(true) =>
            {
                Err("a conflict that its input does not show".to_owned())
            }
            Verdict::Unknown(_) if outcome.stats().elapsed >= options.timeout => Ok(OUT_OF_TIME),
            verdict => Ok(verdict.name()),
        }
    }
}

/// What became of one scenario.
struct Case {
    seed: u64,
    enumeration_conflicts: bool,
    /// In the order of [`TRIALS`].
    verdicts: [Result<&'static str, String>; 6],
}

impl Case {
    fn run(seed: u64, inputs: &[Input], options: &Options) -> Case {
        let forms =
            if seed % 3 == 2 { generate::Forms::some(seed) } else { generate::Forms::default() };
        let texts = generate::scenario_with(seed, forms);
        let scenario = parse(&texts);
        let shows_conflict =
            |input| oracle::conflicts(&scenario, input, ENUMERATION_FUEL) == Some(true);
        let mirrored = seed < FULLY_MIRRORED || seed.is_multiple_of(10);
        let case = Case {
            seed,
            enumeration_conflicts: inputs.iter().any(shows_conflict),
            verdicts: std::array::from_fn(|k| match k {
                1 | 2 if !mirrored => SKIPPED,
                _ => TRIALS[k].run(&texts, options),
            }),
        };
        let faults = case.faults();
        faults.iter().for_each(|fault| println!("{fault}"));
        if !faults.is_empty() {
            case.save("wrong", &texts);
        } else if [Ok("unknown"), Ok(OUT_OF_TIME)]
            .iter()
            .any(|open| case.verdicts[..3].contains(open))
        {
            case.save("unknown", &texts);
        }
        case
    }

    fn faults(&self) -> Vec<String> {
        let conflicts = self.enumeration_conflicts || self.verdicts.contains(&Ok("conflict"));
        let fault = |(trial, verdict): (&Trial, &Result<&str, String>)| {
            let what = match verdict {
                Ok("verified") if conflicts => "verified, though there is a conflict",
                Ok(_) => return None,
                Err(what) => what,
            };
            Some(format!("seed {}, {}: {what}", self.seed, trial.name))
        };
        TRIALS.iter().zip(&self.verdicts).filter_map(fault).collect()
    }

    /// Whether swapping the variants and renaming leave the verdict as it is. A run that the clock
    /// stopped has no verdict to compare.
    fn is_symmetric(&self) -> bool {
        let ended = |verdict: &&Result<_, _>| ![SKIPPED, Ok(OUT_OF_TIME)].contains(verdict);
        let verdicts: Vec<_> = self.verdicts[..3].iter().filter(ended).collect();
        verdicts.windows(2).all(|pair| pair[0] == pair[1])
    }

    fn save(&self, label: &str, texts: &[String; 4]) {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/differential");
        let verdicts = TRIALS.iter().zip(&self.verdicts);
        let notes: String =
            verdicts.map(|(trial, verdict)| format!("// {}: {verdict:?}\n", trial.name)).collect();
        fs::create_dir_all(&folder).unwrap();
        let path = folder.join(format!("{label}-{}.merge", self.seed));
        fs::write(path, notes + &generate::merge_file(texts)).unwrap();
    }
}

fn parse(texts: &[String; 4]) -> Scenario {
    let text = generate::merge_file(texts);
    Scenario::parse("generated.merge", &text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

pub(super) fn setting<T: std::str::FromStr>(variable: &str) -> Option<T> {
    let value = std::env::var(variable).ok()?;
    Some(value.parse().unwrap_or_else(|_| panic!("{variable} must be a number")))
}

fn print_counts(cases: &[Case]) {
    println!(
        "\n| run | verified | conflict | unknown | out of time | decided |\n|---|--:|--:|--:|--:|--:|"
    );
    for (k, trial) in TRIALS.iter().enumerate() {
        let [verified, conflict, unknown, late] = ["verified", "conflict", "unknown", OUT_OF_TIME]
            .map(|name| cases.iter().filter(|case| case.verdicts[k] == Ok(name)).count());
        let share =
            100.0 * (verified + conflict) as f64 / (verified + conflict + unknown + late) as f64;
        println!("| {} | {verified} | {conflict} | {unknown} | {late} | {share:.2}% |", trial.name);
    }
    let count = |holds: fn(&Case) -> bool| cases.iter().filter(|case| holds(case)).count();
    println!("\n{} scenarios", cases.len());
    println!("{} with a conflict by enumeration", count(|case| case.enumeration_conflicts));
    println!(
        "{} with a verdict that swapping or renaming changes",
        count(|case| !case.is_symmetric())
    );
    println!("{} with a wrong verdict or an error", count(|case| !case.faults().is_empty()));
}

#[test]
fn verdicts_agree_with_the_interpreter() {
    let requested: Option<u64> = setting("MERGEPROOF_SCENARIOS");
    let first: u64 = setting("MERGEPROOF_FIRST_SEED").unwrap_or(0);
    let end = first + requested.unwrap_or(60);
    let timeout = Duration::from_secs_f64(setting("MERGEPROOF_SECONDS").unwrap_or(3.0));
    let options = Options { timeout, solver: solver::for_tests(), ..Options::default() };
    let inputs = oracle::enumerated_inputs();

    let mut cases = Vec::new();
    for start in (first..end).step_by(BATCH as usize) {
        let seeds: Vec<u64> = (start..end.min(start + BATCH)).collect();
        cases.par_extend(
            seeds.par_iter().with_max_len(1).map(|&seed| Case::run(seed, &inputs, &options)),
        );
        print_counts(&cases);
    }

    assert_eq!(cases.iter().flat_map(Case::faults).collect::<Vec<_>>(), [""; 0]);
    // Over many scenarios, a heuristic's limit now and then gives `unknown` one way round only.
    if requested.is_none() {
        let asymmetric = cases.iter().filter(|case| !case.is_symmetric()).map(|case| case.seed);
        assert_eq!(
            asymmetric.collect::<Vec<_>>(),
            [0; 0],
            "seeds with a verdict that is not symmetric"
        );
        for (k, trial) in TRIALS.iter().enumerate() {
            let proved = cases.iter().filter(|case| case.verdicts[k] == Ok("verified")).count();
            assert!(proved >= cases.len() / 5, "{} proves too little to be tested", trial.name);
        }
    }
}
