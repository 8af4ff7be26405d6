//! A record of each step of a run, for a person to read.

use super::input::Slot;
use crate::lang::int::Int;
use crate::lang::source::Span;
use crate::lang::syntax::ast::Name;

/// The steps that are recorded of one run. A long number counts as several.
pub(crate) const MAX_TRACED_STEPS: u64 = 10_000;

#[derive(Clone, Debug, Default)]
pub(crate) struct Trace {
    pub(crate) events: Vec<Event>,
    /// Whether the run went on past the limit.
    pub(crate) is_cut: bool,
    pub(super) size: u64,
    /// The writes of the statement in progress.
    pub(super) pending: Vec<Change>,
}

#[derive(Clone, Debug)]
pub(crate) struct Event {
    pub(crate) span: Span,
    pub(crate) action: Action,
    pub(crate) changes: Vec<Change>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Action {
    Assign,
    /// The condition of an `if`, a loop, an `assume` or an `assert`, and whether it held.
    Test(bool),
    /// A procedure is entered. The changes are its parameters.
    Call(Name),
    /// `break`, `continue` or `return`.
    Jump,
}

#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub(crate) slot: Slot,
    /// Whether it is a parameter or a `var`.
    pub(crate) is_private: bool,
    pub(crate) value: Int,
}
