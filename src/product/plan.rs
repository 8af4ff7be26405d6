//! The choices that decide a product.

use std::collections::BTreeMap;

use crate::analysis::Keep;
use crate::ir::{LoopId, Lowered, Output, Var};
use crate::lang::version::Version;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Plan {
    /// The versions to run: all four for the property, or two that are to be proved equal.
    pub(crate) versions: Vec<Version>,
    pub(crate) outputs: Vec<Output>,
    /// What to keep besides the code that the outputs need. `None` keeps all.
    pub(crate) slice: Option<Keep>,
    pub(crate) fusing: Fusing,
    pub(crate) reshapes: BTreeMap<LoopId, Reshape>,
}

impl Plan {
    /// The paper's product: everything, with similar loops in lockstep.
    pub(crate) fn lockstep(lowered: &Lowered) -> Plan {
        Plan {
            versions: Version::ALL.to_vec(),
            outputs: lowered.outputs.clone(),
            slice: None,
            fusing: Fusing::All,
            reshapes: BTreeMap::new(),
        }
    }
}

/// Which loops are fused, and so need invariants. The others are summarised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fusing {
    Nothing,
    /// All but those whose code is the same in every version.
    Edited,
    All,
}

/// Another way to write one loop, which aligns better with another version's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reshape {
    /// Makes this many trips before the loop.
    Peel(usize),
    /// Makes `stride` trips for each of the other's while that runs, then `tail` trips, then the rest.
    Follow { stride: usize, tail: usize },
    /// Follows this many loops of the other version in turn, before it makes the rest of its trips.
    Span(usize),
    /// Makes a trip for each trip of the loop nested this deep in the other's.
    Sink(usize),
    /// Runs together with the loop after it, if neither needs the other's results.
    JoinNext,
    /// Leaves the other version's loop to be fused with a neighbour of this one.
    StandAside,
    /// Waits while `low < high` and a loop that does not wait is still running.
    Await { low: Var, high: Var },
}
