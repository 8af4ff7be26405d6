//! The kernel: it checks a [`Certificate`](crate::certificate::Certificate), and never searches.
//!
//! Its one goal is written `{S} ⊨ Q`: the versions' programs `S`, run from one input, end in
//! states that satisfy the claims `Q` whenever they all finish. Each rule is a function, with
//! its inference rule in its comment. [`check`] is the only maker of a [`Proof`].
//!
//! ```
//! use mergeproof::certificate::Certificate;
//! use mergeproof::kernel::{Kernel, Settings, check};
//! use mergeproof::program::Program;
//! use mergeproof::scenario::Scenario;
//!
//! let text = "base { out[0] := x + x; } a { out[0] := x + x; }
//!             b { out[0] := 2 * y; } merge { out[0] := y + y; }";
//! let program = Program::of(&Scenario::parse("double.merge", text)?);
//! let mut kernel = Kernel::new(&program, &Settings::default());
//!
//! let half = "mergeproof proof 1  prove base == a for out { identical; }";
//! assert!(check(&mut kernel, &Certificate::parse("half.proof", half)?).is_err());
//! let whole = format!("{half}  prove b == merge for out {{ execute; }}");
//! let proof = check(&mut kernel, &Certificate::parse("whole.proof", whole)?)?;
//! assert_eq!(proof.certificate().lemmas.len(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod check;
mod commutation;
mod conditions;
mod contracts;
mod copies;
mod counterexample;
mod dependence;
mod division;
mod execution;
mod factors;
mod fold;
mod inspect;
mod instantiate;
mod invariant;
mod join;
mod ledger;
mod loop_summary;
mod nest;
mod permute;
mod postcondition;
mod product;
mod prover;
mod quantifiers;
mod rejection;
mod reshape;
mod slice;
mod subgoal;
mod summaries;
mod sums;
mod theory;
mod total;
mod unfold;

pub(crate) use check::{Accepted, check_outputs};
pub use check::{Kernel, Proof, Settings, check, check_total};
pub(crate) use conditions::{Annotations, generate};
pub(crate) use counterexample::{of_invariant, of_outputs, reads};
pub(crate) use dependence::Dependence;
pub(crate) use execution::{FinalState, writers};
pub(crate) use fold::folds;
pub(crate) use invariant::{Invariant, invariants};
pub(crate) use ledger::Ledger;
pub(crate) use loop_summary::{Summarise, summarise};
pub use product::Product;
pub(crate) use prover::Prover;
pub use prover::{Discharge, Discharger};
pub(crate) use quantifiers::{body_at, quantifiers};
pub use rejection::{Counterexample, Error, Fault, Obligation, Rejection};
pub(crate) use slice::{live_at_heads, slice};
pub(crate) use subgoal::{Postcondition, Subgoal};
pub(crate) use summaries::numbered_statements;
pub(crate) use theory::{Contract, Theory};
pub(crate) use total::{
    Ended, NeverFinishes, Returns, Trip, advance, bound, deciding, descends, diverges, reachable,
    reshaped, same_values, supplies,
};
pub(crate) use unfold::Call;

pub use crate::solver::Halt;
