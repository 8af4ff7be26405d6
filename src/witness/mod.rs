//! Conflicts: inputs that were replayed on the four source programs, shrunk and traced to edits.
//!
//! Only a replay constructs a [`Conflict`], so every conflict reported is real.

mod blame;
mod budget;
mod changes;
mod conflict;
mod output;
mod predicates;
mod replay;
mod shrink;
#[cfg(test)]
mod tests;

pub(crate) use conflict::Cause;
pub use conflict::{Conflict, ConflictKind};
pub(crate) use output::Output;
pub(crate) use predicates::shrunk_for_unfinished_merge;
pub(crate) use replay::{Replay, record, replay};
