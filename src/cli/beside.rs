//! The proof that a suite keeps beside a scenario.

use std::path::Path;

use mergeproof::certificate::Certificate;
use mergeproof::scenario::Scenario;
use mergeproof::verify::{Options, Outcome, Strategy, verify_with};

use super::status::Failure;

/// Verifies the scenario at `NAME.merge`. Under `auto`, the lemmas of `NAME.proof` come first.
pub fn verify(path: &Path, scenario: &Scenario, options: &Options) -> Result<Outcome, Failure> {
    let (proof, mut tactics) = (path.with_extension("proof"), options.tactics());
    if options.strategy == Strategy::Auto && path.is_file() && proof.is_file() {
        tactics.insert(0, Box::new(Certificate::load(proof)?));
    }
    Ok(verify_with(scenario, options, &tactics)?)
}
