//! The integration tests. They are one binary, because linking is slow.

mod cli;
mod diagnostics;
mod examples;
mod fmt;
mod input;
mod json;
mod reports;
mod run;
mod scenarios;
mod solvers;
mod support;
