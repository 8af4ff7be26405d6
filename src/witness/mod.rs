//! Conflicts: inputs that were replayed on the four source programs, shrunk and traced to edits.
//!
//! Only a replay constructs a [`Conflict`], so every conflict reported is real.

mod blame;
mod budget;
mod changes;
mod columns;
mod conflict;
mod departure;
mod output;
mod preconditions;
mod predicates;
mod property;
mod replay;
mod shapes;
mod shrink;
#[cfg(test)]
mod tests;
mod together;
mod trials;
mod undefined;
mod unfinished;

pub(crate) use columns::side_by_side;
pub(crate) use conflict::Cause;
pub use conflict::Conflict;
pub(crate) use departure::{Departure, History, Subject};
pub(crate) use output::Output;
pub(crate) use predicates::shrunk_for_unfinished_merge;
pub use property::{ConflictKind, Ending, Violation};
pub(crate) use replay::{Replay, outputs_are_compared, record, replay};
pub(crate) use shapes::Shapes;
pub(crate) use together::{conflicts_on, names_of, shrunk_together};
pub(crate) use unfinished::{Sighting, Suspect, record_unfinished, sight};
