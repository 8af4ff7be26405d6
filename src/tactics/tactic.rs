//! What a tactic is.

use super::budget::{Budget, Ending};
use super::goal::Goal;
use crate::solver::Halt;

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
