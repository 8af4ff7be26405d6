//! Exit statuses, and the failures behind 2 and 4.

use std::fmt;
use std::process::ExitCode;

use mergeproof::diagnostic::{Diagnostic, InputError};
use mergeproof::report::SCHEMA;
use mergeproof::solver::SolverError;
use mergeproof::{kernel, verify};
use serde::Serialize;

use super::output::{self, Format};

/// In order of precedence: the status of several files is the `max` of theirs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Success,
    Unknown,
    /// A conflict, a mismatch, a file that would change, or no merge to give.
    Negative,
    SolverFailed,
    BadInput,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> ExitCode {
        ExitCode::from(match status {
            Status::Success => 0,
            Status::Negative => 1,
            Status::BadInput => 2,
            Status::Unknown => 3,
            Status::SolverFailed => 4,
        })
    }
}

/// Why a command could not do its work.
#[derive(Debug)]
pub enum Failure {
    Input(InputError),
    /// Bad usage, or a file that cannot be read or written.
    Usage(String),
    Solver(SolverError),
}

impl Failure {
    pub fn status(&self) -> Status {
        match self {
            Failure::Input(_) | Failure::Usage(_) => Status::BadInput,
            Failure::Solver(_) => Status::SolverFailed,
        }
    }

    /// Prints to standard error for people, and to standard output as JSON.
    pub fn report(&self, format: Format) -> Status {
        match (format, self) {
            (Format::Json, _) => output::print_json(&self.json()),
            (Format::Human, Failure::Input(error)) => {
                output::eprint(&error.render(output::stderr_colour()));
            }
            (Format::Human, _) => output::eprint(&format!("error: {self}\n")),
        }
        self.status()
    }

    /// The report whose verdict is `error`.
    pub fn json(&self) -> impl Serialize {
        let diagnostics = match self {
            Failure::Input(error) => {
                error.diagnostics().iter().map(DiagnosticObject::new).collect()
            }
            _ => vec![DiagnosticObject { message: self.to_string(), place: None, notes: None }],
        };
        ErrorReport { schema: SCHEMA, verdict: "error", warnings: [], diagnostics }
    }
}

#[derive(Serialize)]
struct ErrorReport<'a> {
    schema: u32,
    verdict: &'static str,
    warnings: [(); 0],
    diagnostics: Vec<DiagnosticObject<'a>>,
}

#[derive(Serialize)]
struct DiagnosticObject<'a> {
    message: String,
    #[serde(flatten)]
    place: Option<Place<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notes: Option<Vec<&'a str>>,
}

#[derive(Serialize)]
struct Place<'a> {
    file: &'a str,
    line: usize,
    column: usize,
}

impl<'a> DiagnosticObject<'a> {
    fn new(diagnostic: &'a Diagnostic) -> Self {
        DiagnosticObject {
            message: diagnostic.message().to_owned(),
            place: diagnostic.place().map(|(file, line, column)| Place { file, line, column }),
            notes: Some(diagnostic.notes().collect()),
        }
    }
}

/// One line.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let located = |diagnostic: &Diagnostic| match diagnostic.place() {
            Some((file, line, column)) => {
                format!("{file}:{line}:{column}: {}", diagnostic.message())
            }
            None => diagnostic.message().to_owned(),
        };
        f.write_str(&output::printable(&match self {
            Failure::Input(error) => error.diagnostics().first().map(located).unwrap_or_default(),
            Failure::Usage(message) => message.clone(),
            Failure::Solver(error) => error.to_string(),
        }))
    }
}

impl From<InputError> for Failure {
    fn from(error: InputError) -> Failure {
        Failure::Input(error)
    }
}

impl From<SolverError> for Failure {
    fn from(error: SolverError) -> Failure {
        Failure::Solver(error)
    }
}

impl From<verify::Error> for Failure {
    fn from(error: verify::Error) -> Failure {
        match error {
            verify::Error::Solver(error) => Failure::Solver(error),
            other => Failure::Usage(other.to_string()),
        }
    }
}

impl From<kernel::Error> for Failure {
    fn from(error: kernel::Error) -> Failure {
        match error {
            kernel::Error::Halted(kernel::Halt::Solver(error)) => Failure::Solver(error),
            other => Failure::Usage(other.to_string()),
        }
    }
}
