//! Checks of the test material itself, with the interpreter alone.

use std::fs;
use std::path::{Path, PathBuf};

use super::{generate, oracle};
use crate::lang::scenario::Scenario;

const FUEL: u64 = 1_000;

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

/// A scenario that no strategy decides has only this to vouch for its label.
#[test]
fn loop_scenarios_behave_as_labelled() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scenarios/loops");
    let paths: Vec<PathBuf> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    let mislabelled = |path: &&PathBuf| {
        let text = fs::read_to_string(path).unwrap();
        let scenario =
            Scenario::parse("loop.merge", &text).unwrap_or_else(|error| panic!("{error}"));
        let run = |input| oracle::conflicts(&scenario, &input, FUEL);
        if let Some(json) = text.lines().find_map(|line| line.strip_prefix("// witness:")) {
            run(crate::report::input_from_json(json).unwrap()) != Some(true)
        } else if text.starts_with("// expect: conflict") {
            !oracle::small_inputs().take(20_000).any(|input| run(input) == Some(true))
        } else {
            oracle::small_inputs().take(400).filter_map(run).max() != Some(false)
        }
    };
    assert_eq!(paths.iter().filter(mislabelled).collect::<Vec<_>>(), Vec::<&PathBuf>::new());
}
