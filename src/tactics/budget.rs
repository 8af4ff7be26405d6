//! The effort that a tactic is given, and whether it was enough.

use crate::solver::Limits;

/// How hard a tactic may try. The time limit is the goal's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Budget {
    /// The solver's effort for one query, in units of about a millisecond.
    pub effort: u64,
    /// Whether this is the second try, after [`Ending::OutOfEffort`].
    pub thorough: bool,
}

/// Why a tactic stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Ending {
    /// It has done all that it can.
    Exhausted,
    /// With a larger budget it might do more.
    OutOfEffort,
}

impl Budget {
    /// A thorough try uses the meaning of products and quotients.
    pub(crate) fn limits(self) -> Limits {
        Limits { effort: Some(self.effort), nonlinear: self.thorough }
    }
}

impl Ending {
    pub(super) fn out_of_effort_if(so: bool) -> Ending {
        if so { Ending::OutOfEffort } else { Ending::Exhausted }
    }
}
