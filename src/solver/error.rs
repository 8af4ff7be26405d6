//! Why there is no solver to ask.

use std::fmt;
use std::path::{Path, PathBuf};

/// The solver is missing or broken, or could not be installed.
#[derive(Clone, Debug)]
pub struct SolverError(Cause);

#[derive(Clone, Debug)]
enum Cause {
    Missing { wanted: Option<PathBuf> },
    Broken { program: PathBuf, cause: String },
    Installation { cause: String },
}

const PACKAGES: &str = "`apt install z3`, `dnf install z3`, `apk add z3` or `brew install z3`";
const HOW_TO_GET_ONE: &str =
    "run again with --install-solver, which installs Z3 with pip, or install cvc5 or a system Z3";

impl SolverError {
    pub(super) fn missing(wanted: Option<&Path>) -> SolverError {
        SolverError(Cause::Missing { wanted: wanted.map(Path::to_owned) })
    }

    /// `cause` completes "the solver ...".
    pub(super) fn broken(program: &Path, cause: String) -> SolverError {
        SolverError(Cause::Broken { program: program.to_owned(), cause })
    }

    pub(super) fn installation(cause: String) -> SolverError {
        SolverError(Cause::Installation { cause })
    }
}

impl fmt::Display for SolverError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Cause::Missing { wanted: None } => {
                write!(
                    f,
                    "this needs an SMT solver, and none was found: {HOW_TO_GET_ONE}: {PACKAGES}"
                )
            }
            Cause::Missing { wanted: Some(wanted) } => write!(
                f,
                "the solver `{}` was not found, or is not executable: correct --solver or \
                 MERGEPROOF_SOLVER, or leave them out and {HOW_TO_GET_ONE}: {PACKAGES}",
                wanted.display()
            ),
            Cause::Broken { program, cause } => {
                write!(f, "the solver `{}` {cause}", program.display())
            }
            Cause::Installation { cause } => {
                write!(
                    f,
                    "cannot install Z3: {cause}. A system package will do instead: {PACKAGES}"
                )
            }
        }
    }
}

impl std::error::Error for SolverError {}

/// Another program's words, made short and safe for one line of a terminal.
pub(super) fn excerpt(text: &str) -> String {
    const LENGTH: usize = 400;
    let mut shown = String::new();
    for (count, character) in text.trim().chars().enumerate() {
        match character {
            _ if count == LENGTH => return shown + "...",
            '\n' | '\r' | '\t' => shown.push(' '),
            _ if character.is_control() => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    shown
}
