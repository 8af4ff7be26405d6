//! Conflicts: inputs that were replayed on the four source programs, shrunk and traced to edits.
//!
//! Only a replay constructs a [`Conflict`], so every conflict reported is real.

mod blame;
mod changes;
mod conflict;
mod effort;
mod goals;
mod output;
mod replay;
mod shrink;
#[cfg(test)]
mod tests;

pub(crate) use blame::Cause;
pub use conflict::{Conflict, ConflictKind};
pub(crate) use goals::shrunk_for_stuck_merge;
pub(crate) use output::Output;
pub(crate) use replay::{Replay, record, replay};
