//! The integration tests. They are one binary, because linking is slow.

mod check;
mod cli;
mod diagnostics;
mod examples;
mod fmt;
mod formal;
mod git;
mod given_proofs;
mod input;
mod json;
mod kernel;
mod layering;
mod library;
mod merge;
mod merge_counts;
mod merge_finishing;
mod merge_property;
mod merge_rules;
mod released_api;
mod reports;
mod run;
mod scenarios;
mod solvers;
mod support;
mod syntax_tree;
mod verify;
