//! Looks for a proof of the total claim, and for an input that breaks it.

mod calls;
mod facts;
mod hints;
mod lemmas;
mod ranking;
mod recurrence;
mod refute;
mod solve;

pub(crate) use calls::returning;
pub(crate) use hints::dropped_measures;
pub(crate) use lemmas::{Method, Prover};
pub(crate) use refute::Refuter;
pub(crate) use solve::Wanted;
