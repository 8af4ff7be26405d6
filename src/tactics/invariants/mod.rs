//! Finding invariants: guesses from traces, the user's hints, Houdini and Spacer.

mod affine;
mod calls;
mod candidates;
mod cells;
mod classes;
mod closed;
mod contracts;
mod edited_cells;
mod ends;
mod guesses;
mod hints;
mod horn;
mod houdini;
mod learner;
mod minimise;
mod quantified;
mod recursion;
mod relation;
mod scalars;
mod survey;
mod table;
mod traces;
mod transitions;

pub(super) use contracts::Contracts;
pub(crate) use guesses::Guesses;
pub(crate) use hints::DroppedHint;
pub(super) use hints::Hints;
pub(super) use houdini::{Found, GoalCheck, Houdini};
pub(super) use minimise::minimise;
pub(crate) use transitions::hinted_calls;
