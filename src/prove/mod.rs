//! Proofs. Invariants are guessed, and may be wrong: none counts until the checker confirms it.

mod checker;
mod conditions;
mod hints;
mod horn;
mod houdini;
mod instantiate;
mod learn;
mod ledger;
mod minimise;
mod reverse;
mod sweep;
#[cfg(test)]
mod tests;

pub(crate) use checker::Rigour;
pub(crate) use conditions::Invariant;
pub(crate) use hints::Hints;
pub(crate) use houdini::{Attempt, Prover};
pub(crate) use learn::{Guesses, constant_slots};
pub(crate) use ledger::Ledger;
pub use ledger::Proof;
pub(crate) use minimise::minimise;
