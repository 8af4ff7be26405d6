//! What a run leaves behind.

use super::state::State;
use crate::lang::source::Span;

/// How a run ended. Only a finished run has outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Finished,
    AssertFailed(Span),
    /// The span is that of an `assume` or a `requires`.
    AssumeFailed(Span),
    /// The span is that of the loop or quantifier that was about to repeat, or the name in a
    /// recursive call. Recursion has no more fuel at its limit of depth, whatever the steps.
    OutOfFuel(Span),
    ValueTooLarge,
    OutOfTime,
}

impl End {
    /// Whether a conflict can rest on such a run.
    pub(crate) fn finishes_or_fails(self) -> bool {
        matches!(self, End::Finished | End::AssertFailed(_))
    }
}

/// One run of one program.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub(crate) end: End,
    /// One for each statement, call and iteration, and one for each word of a big result.
    pub(crate) steps: u64,
    pub(crate) state: State,
}
