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
pub use error::SolverError;
pub use install::install;
pub(crate) use process::{Dialect, Process};
pub(crate) use sexp::Sexp;

/// The solver named by `MERGEPROOF_SOLVER`, or else the pinned Z3, installed if need be.
#[cfg(test)]
pub(crate) fn for_tests() -> SolverChoice {
    match choice::from_environment() {
        Some(solver) => SolverChoice::named(solver),
        None => SolverChoice::named(install().unwrap_or_else(|error| panic!("{error}"))),
    }
}
