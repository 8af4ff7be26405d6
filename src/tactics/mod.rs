//! All that guesses: alignments, invariants, Horn clauses, inputs and unrolling.
//!
//! A tactic may be wrong. What it finds counts only once the kernel has accepted the lemma, or the
//! interpreter has replayed the input. A tactic of your own runs with
//! [`verify_with`](crate::verify::verify_with), and `docs/architecture.md` has one.

mod alignments;
mod annotate;
mod attempt;
mod budget;
mod chasing;
mod constants;
mod evidence;
mod given;
mod goal;
mod induction;
mod inputs;
mod invariants;
mod narrow;
mod obstacle;
mod pace;
mod pairing;
mod paper;
mod plan;
mod plans;
mod positions;
mod readable;
mod reordering;
mod replays;
mod reverse;
mod rewriting;
mod samples;
mod scout;
mod search;
mod skim;
mod sweep;
mod tactic;
pub(crate) mod total;
mod unmet;
mod unroll;

pub use budget::{Budget, Ending};
pub use goal::Goal;
pub(crate) use induction::{Induction, NameDroppedHints, review_hints};
pub(crate) use invariants::{DroppedHint, Guesses};
pub(crate) use obstacle::{Obstacle, Setback};
pub(crate) use paper::Paper;
pub(crate) use plans::Scope;
pub(crate) use readable::readable_certificate;
pub(crate) use reverse::Reversal;
pub(crate) use rewriting::{CaseSplit, Rewriting};
pub(crate) use scout::{Scout, Task};
pub(crate) use search::{AlongRuns, LongModels, Testing, Unrolling};
pub(crate) use sweep::Sweep;
pub use tactic::Tactic;
pub(crate) use unmet::{FoundInvariant, Unmet};
pub(crate) use unroll::{Bounds, unroll};
#[cfg(test)]
pub(crate) use {
    alignments::Adjustment,
    paper::shared_code,
    plan::{Fusing, Plan},
};
