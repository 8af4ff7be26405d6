//! Which solver to run.

use std::path::{Path, PathBuf};

use super::error::SolverError;
use super::install::{install, installed};

/// Which solver to start, once a goal needs one.
///
/// The default is the first of: `MERGEPROOF_SOLVER`, the copy that [`install`] made, and `z3` and
/// then `cvc5` on the `PATH`.
#[derive(Clone, Debug, Default)]
pub struct SolverChoice {
    solver: Option<PathBuf>,
    install: bool,
}

impl SolverChoice {
    /// `z3`, `cvc5`, or the path of either.
    pub fn named(solver: impl Into<PathBuf>) -> SolverChoice {
        SolverChoice { solver: Some(solver.into()), install: false }
    }

    /// Allows the pinned Z3 to be installed when no solver is found.
    #[must_use]
    pub fn or_install(self) -> SolverChoice {
        SolverChoice { install: true, ..self }
    }

    /// The program to run, installed first if that is needed and allowed.
    pub fn locate(&self) -> Result<PathBuf, SolverError> {
        let wanted = self.solver.clone().or_else(from_environment);
        let z3 = || installed().or_else(|| which::which("z3").ok());
        let found = match wanted.as_deref() {
            None => z3().or_else(|| which::which("cvc5").ok()),
            Some(name) if name == Path::new("z3") => z3(),
            Some(other) => {
                return which::which(other).map_err(|_| SolverError::missing(Some(other)));
            }
        };
        match found {
            Some(program) => Ok(program),
            None if self.install => install(),
            None => Err(SolverError::missing(wanted.as_deref())),
        }
    }
}

fn from_environment() -> Option<PathBuf> {
    std::env::var_os("MERGEPROOF_SOLVER").filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The solver named by `MERGEPROOF_SOLVER`, or else the pinned Z3, installed if need be. Where it
/// cannot be, one on the `PATH`.
#[cfg(test)]
pub(crate) fn for_tests() -> SolverChoice {
    static FOUND: std::sync::LazyLock<PathBuf> = std::sync::LazyLock::new(|| {
        let pinned = from_environment().map_or_else(install, Ok);
        let found = pinned.or_else(|error| SolverChoice::default().locate().map_err(|_| error));
        found.unwrap_or_else(|error| panic!("{error}"))
    });
    SolverChoice::named(&*FOUND)
}
