//! What the search for a merge found.

use super::edit::{Clash, Fault, LeftOut, Reason};
use super::judge::{Judged, Merged};
use super::verifier::Stats;
use crate::lang::scenario::Scenario;
use crate::verify::Outcome;
use crate::witness::Conflict;

/// The result of [`merge`](super::merge): a verified merge, a proof that there is none, or neither.
#[derive(Clone, Debug)]
pub struct Integration {
    /// Its merge is A, and plays no part.
    pub(crate) scenario: Scenario,
    pub(crate) resolution: Resolution,
    pub(crate) textual: Textual,
    pub(crate) stats: Stats,
}

#[derive(Clone, Debug)]
pub(crate) enum Resolution {
    /// With the bytes of its file.
    Merged(Box<Merged>, Vec<u8>),
    /// The best merge found lacks these edits, and that was not allowed.
    Withheld(Vec<LeftOut>),
    /// With the edits that are the likely cause, if they were met.
    Incompatible(Conflict, Option<Clash>),
    Clash(Clash),
    /// No input was found on which base, A and B all finish.
    Vacuous,
    NoneFound {
        out_of_time: bool,
        /// What is wrong with the candidate that has every edit.
        fault: Option<Fault>,
        undecided: Option<Box<Judged>>,
    },
}

/// What became of the merge line by line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Textual {
    Conflicts,
    Verified,
    /// It is clean, but not a program, or refuted, or it repeats or loses something.
    Wrong,
    /// It is clean, and neither proved nor refuted.
    Undecided,
}

impl Integration {
    /// The verified merge, in the encoding and with the line ends of the files it was made from.
    pub fn merged(&self) -> Option<&[u8]> {
        match &self.resolution {
            Resolution::Merged(_, file) => Some(file),
            _ => None,
        }
    }

    /// The verifier's outcome on [`Integration::merged`], with its warnings.
    pub fn verification(&self) -> Option<&Outcome> {
        match &self.resolution {
            Resolution::Merged(merged, _) => Some(&merged.judged.outcome),
            _ => None,
        }
    }

    /// How many of the variants' edits [`Integration::merged`] leaves out.
    pub fn edits_left_out(&self) -> usize {
        match &self.resolution {
            Resolution::Merged(merged, _) => merged.left_out.len(),
            _ => 0,
        }
    }

    /// An input on which A and B change one output to different values, so that no merge exists.
    pub fn incompatibility(&self) -> Option<&Conflict> {
        match &self.resolution {
            Resolution::Incompatible(conflict, _) => Some(conflict),
            _ => None,
        }
    }

    /// Withholds a merge that leaves out an edit, as a merge driver should. Code that both
    /// variants add may still be there only once.
    #[must_use]
    pub fn keeping_every_edit(mut self) -> Integration {
        if let Resolution::Merged(merged, _) = &self.resolution {
            let mut lost = merged.left_out.clone();
            lost.retain(|left_out| left_out.reason != Reason::Duplicate);
            if !lost.is_empty() {
                self.resolution = Resolution::Withheld(lost);
            }
        }
        self
    }
}
