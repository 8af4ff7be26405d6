//! How an attempt at a proof ended, for the report of an `unknown`.

use std::rc::Rc;

use super::evidence::{Evidence, MAX_LOOPS};
use crate::kernel::Product;
use crate::lang::source::Span;
use crate::lang::version::Version;

#[derive(Clone)]
pub(crate) struct Obstacle {
    /// The first loops that needed an invariant.
    pub(crate) loops: Vec<(Version, Span)>,
    pub(crate) setback: Setback,
    /// From the attempt that tells most, which need not be the last.
    pub(crate) evidence: Option<Rc<Evidence>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Setback {
    /// The attempt had not ended.
    Interrupted,
    /// The solver had a counterexample, which shows no conflict when it is run.
    Spurious,
    /// The solver gave up on the query with this number.
    Unanswered(usize),
}

impl Obstacle {
    pub(super) fn of(product: Option<&Product>) -> Obstacle {
        let members =
            product.iter().flat_map(|product| product.loops()).flat_map(|fused| &fused.members);
        let loops = members.map(|member| (member.version, member.span)).take(MAX_LOOPS).collect();
        Obstacle { loops, setback: Setback::Interrupted, evidence: None }
    }
}
