//! Verdicts and runs, rendered for people or as JSON.

mod check;
mod conflict;
mod derivation;
mod derivation_json;
mod ends;
mod git;
mod human;
mod input;
mod json;
mod json_input;
mod json_parts;
mod latex;
mod merge;
mod merge_json;
mod outline;
mod page;
mod runs;
mod style;
mod total;
mod trace;
mod unmet;
mod unmet_json;
mod verdict;

pub use check::{CheckReport, proof_file};
pub use derivation::DerivationReport;
pub use git::GitReport;
pub use json::SCHEMA;
pub use json_input::{input_from_json, input_from_json_bytes};
pub use merge::MergeReport;
pub use runs::Runs;
pub use trace::Steps;
pub use verdict::Report;
