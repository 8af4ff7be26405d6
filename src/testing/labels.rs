//! Checks of the test material itself, with the interpreter alone.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{generate, oracle};
use crate::lang::budget::with_deep_stack;
use crate::lang::int::Int;
use crate::lang::interp::Input;
use crate::lang::scenario::{Expectation, Scenario};

const FUEL: u64 = 1_000;
const WITNESS_FUEL: u64 = 10_000_000;

#[test]
fn generated_scenarios_are_valid_and_mixed() {
    let inputs = oracle::enumerated_inputs();
    let (mut conflicting, mut agreeing) = (0, 0);
    for seed in 0..200 {
        let text = generate::merge_file(&generate::scenario(seed));
        let scenario =
            Scenario::parse("generated.merge", &text).unwrap_or_else(|error| panic!("{error}"));
        let sample = inputs.iter().step_by(5);
        match sample.filter_map(|input| oracle::conflicts(&scenario, input, FUEL)).max() {
            Some(true) => conflicting += 1,
            Some(false) => agreeing += 1,
            None => {}
        }
    }
    assert!(conflicting >= 40 && agreeing >= 80, "{conflicting} conflict and {agreeing} do not");
}

/// Every `.merge` file and directory of four versions that the project ships, in order.
pub(super) fn scenarios() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let walk = |folder| walkdir::WalkDir::new(root.join(folder)).sort_by_file_name();
    let entries = ["examples", "tests/scenarios"].into_iter().flat_map(walk);
    let is_scenario = |path: &PathBuf| {
        path.extension().is_some_and(|end| end == "merge") || path.join("merge.imp").is_file()
    };
    entries.map(|entry| entry.unwrap().into_path()).filter(is_scenario).collect()
}

/// Inputs made of small numbers, and of those that are just past the text's own.
fn near_literals(text: &str) -> impl Iterator<Item = Input> {
    let literals =
        text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
    let literals: BTreeSet<Int> = literals.chain([-1, 0].map(Int::small)).collect();
    let pool: Arc<[Int]> = literals.iter().map(|literal| literal + &Int::ONE).collect();
    (0..20_000).map(move |seed| Input::random(seed, pool.clone()))
}

/// A scenario that no strategy decides has only this to vouch for its label.
#[test]
fn scenarios_behave_as_labelled() {
    let (paths, mut unfinished) = (scenarios(), 0);
    let mislabelled = |path: &&PathBuf| {
        let scenario = Scenario::load(&[path]).unwrap_or_else(|error| panic!("{error}"));
        let text = fs::read_to_string(path)
            .or_else(|_| fs::read_to_string(path.join("merge.imp")))
            .unwrap();
        let run = |input| oracle::conflicts(&scenario, &input, FUEL);
        let witness = text.lines().find_map(|line| line.strip_prefix("// witness:"));
        match (scenario.expectation().unwrap(), witness) {
            (Some(Expectation::Verified), None) => {
                let conflicts = oracle::small_inputs().take(400).filter_map(run).max();
                unfinished += usize::from(conflicts.is_none());
                conflicts == Some(true)
            }
            (Some(Expectation::Conflict(_)), None) => !oracle::small_inputs()
                .take(20_000)
                .chain(near_literals(&text))
                .any(|input| run(input) == Some(true)),
            (Some(Expectation::Conflict(_)), Some(json)) => {
                let input = crate::report::input_from_json(json).unwrap();
                oracle::conflicts(&scenario, &input, WITNESS_FUEL) != Some(true)
            }
            (Some(Expectation::Verified), Some(json)) => {
                let input = crate::report::input_from_json(json).unwrap();
                !oracle::is_not_total(&scenario, &input, 100 * FUEL)
            }
            _ => true,
        }
    };
    // One deep stack serves every run.
    let wrong: Vec<&PathBuf> = with_deep_stack(|| paths.iter().filter(mislabelled).collect());
    assert_eq!(wrong, Vec::<&PathBuf>::new());
    // A few scenarios are about runs that do not finish.
    assert!(20 * unfinished < paths.len(), "no run finishes in {unfinished} of {}", paths.len());
}
