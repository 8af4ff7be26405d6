//! SMT solvers as child processes: finding one, installing one, talking to it and stopping it.
//!
//! A solver is not trusted to answer, to make sense or to stop by itself.

mod child;
mod choice;
mod error;
mod install;
mod process;
mod sexp;

pub use child::stop_all;
pub use choice::SolverChoice;
#[cfg(test)]
pub(crate) use choice::for_tests;
pub use error::SolverError;
pub use install::install;
pub(crate) use process::{Dialect, Process};
pub(crate) use sexp::Sexp;
