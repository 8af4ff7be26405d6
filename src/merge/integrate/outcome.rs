//! What the search for a merge found.

use std::fmt;
use std::time::Duration;

use super::judge::{Effort, Judged};
use super::space::Edit;
use crate::lang::diagnostic::InputError;
use crate::lang::scenario::Scenario;
use crate::verify::{self, Outcome};
use crate::witness::Conflict;

/// The result of [`merge`](super::merge): a verified merge, a proof that there is none, or neither.
#[derive(Clone, Debug)]
pub struct Integration {
    pub(crate) resolution: Resolution,
    pub(crate) textual: Textual,
    pub(crate) effort: Effort,
    pub(crate) elapsed: Duration,
}

#[derive(Clone, Debug)]
pub(crate) enum Resolution {
    Merged {
        file: Vec<u8>,
        judged: Box<Judged>,
        left_out: Vec<Edit>,
    },
    /// The scenario's merge is A, and plays no part.
    Incompatible(Scenario, Conflict),
    NoneFound {
        out_of_time: bool,
        undecided: Option<Box<Judged>>,
    },
}

/// What became of the merge line by line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Textual {
    Conflicts,
    Verified,
    /// It is clean, but not a program, or refuted, or stops finishing.
    Wrong,
    /// It is clean, and neither proved nor refuted.
    Undecided,
}

impl Integration {
    /// The verified merge, in the encoding and with the line ends of the files it was made from.
    pub fn merged(&self) -> Option<&[u8]> {
        match &self.resolution {
            Resolution::Merged { file, .. } => Some(file),
            _ => None,
        }
    }

    /// The verifier's outcome on [`Integration::merged`], with its warnings.
    pub fn verification(&self) -> Option<&Outcome> {
        match &self.resolution {
            Resolution::Merged { judged, .. } => Some(&judged.outcome),
            _ => None,
        }
    }

    /// How many of the variants' edits [`Integration::merged`] leaves out or adjusts.
    pub fn edits_left_out(&self) -> usize {
        match &self.resolution {
            Resolution::Merged { left_out, .. } => left_out.len(),
            _ => 0,
        }
    }

    /// An input on which A and B change one output to different values, so that no merge exists.
    pub fn incompatibility(&self) -> Option<&Conflict> {
        match &self.resolution {
            Resolution::Incompatible(_, conflict) => Some(conflict),
            _ => None,
        }
    }
}

/// The search could not be carried out.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// One of the three files is not a valid program.
    Input(InputError),
    /// The verifier could not be run on a candidate.
    Verify(verify::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Input(error) => error.fmt(f),
            Error::Verify(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Error {}
