//! SMT solvers: finding one, installing one, putting terms to it, and stopping it.
//!
//! A solver is not trusted to answer, to make sense or to stop by itself.

mod child;
mod choice;
mod commands;
mod emit;
mod encode;
mod error;
mod evaluate;
mod horn;
mod install;
mod model;
mod process;
mod race;
mod session;
mod sexp;
mod walk;

pub use child::stop_all;
pub use choice::SolverChoice;
#[cfg(test)]
pub(crate) use choice::for_tests;
pub(crate) use encode::Arithmetic;
pub use error::SolverError;
pub(crate) use evaluate::{Evaluator, Interpretation};
pub(crate) use horn::Clause;
pub use install::install;
pub(crate) use model::Model;
pub(crate) use race::{Race, race};
pub use session::Halt;
pub(crate) use session::{Answer, Limits, Session, Tally};
