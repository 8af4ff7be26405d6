//! What a tactic is.

use super::goal::Goal;
use crate::solver::{Halt, Limits};

/// One way to look for a proof or for a conflict.
pub trait Tactic {
    /// Works on the goal's open outputs, and hands what it finds to [`Goal::offer`] or
    /// [`Goal::replay`]. Whatever those accept is kept, also if time runs out afterwards.
    ///
    /// # Errors
    ///
    /// If time runs out, or the solver fails.
    fn run(&self, goal: &mut Goal<'_>, budget: Budget) -> Result<Ending, Halt>;

    /// The tactic itself, if it may run on a second thread, with a copy of the goal. What it finds
    /// counts once the first thread has done as much work, so no outcome depends on the clock.
    fn aside(&self) -> Option<&(dyn Tactic + Sync)> {
        None
    }
}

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
