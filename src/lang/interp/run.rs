//! What a run leaves behind.

use super::state::State;
use crate::lang::source::Span;

/// How a run ended. Only a finished run has outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Finished,
    AssumeFailed(Span),
    /// The span is that of the loop that was about to repeat.
    OutOfFuel(Span),
    ValueTooLarge,
    OutOfTime,
}

/// One run of one program.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub(crate) end: End,
    /// One for each statement and each iteration, and one for each word of a big result.
    pub(crate) steps: u64,
    pub(crate) state: State,
}
