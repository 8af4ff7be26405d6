//! Scenario in, verdict out: which tactics run, in what order, and the warnings.

mod endings;
mod finishing;
mod lints;
mod options;
mod outcome;
mod reach;
mod run;
mod strategy;
mod total;
mod turns;
mod unknown;
mod verdicts;

pub use options::{Options, Progress, Strategy};
pub use outcome::{Error, Outcome, Stats, Unknown, Verdict, Warning, WarningKind};
pub use run::{verify, verify_with};
pub(crate) use strategy::brief_search;
pub use total::check_refutation;

pub use crate::kernel::Proof;
