//! Verdicts and runs, rendered for people or as JSON.

mod check;
mod conflict;
mod ends;
mod git;
mod human;
mod input;
mod json;
mod json_input;
mod merge;
mod merge_json;
mod page;
mod runs;
mod style;
mod verdict;

pub use check::{CheckReport, proof_file};
pub use git::GitReport;
pub use json::SCHEMA;
pub use json_input::{input_from_json, input_from_json_bytes};
pub use merge::MergeReport;
pub use runs::Runs;
pub use verdict::Report;
