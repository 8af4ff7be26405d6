//! The property of a merge, as the prover states it.

use super::names::Sort;
use super::terms::{Symbol, Term, Terms};
use crate::lang::version::Version::{self, A, B, Base, Merge};

/// An output is conflict-free exactly when both equalities of one of these ways hold.
pub(crate) const WAYS: [[(Version, Version); 2]; 3] =
    [[(Base, A), (B, Merge)], [(Base, B), (A, Merge)], [(A, B), (A, Merge)]];

impl Terms {
    /// That two scalars are equal, or two arrays at an arbitrary index.
    pub(crate) fn agree(&mut self, left: Term, right: Term) -> Term {
        let index = self.symbol(Symbol::Observed, Sort::Int);
        let [left, right] = [left, right].map(|side| self.cell(side, index));
        self.equal(left, right)
    }

    /// The property, on one output's values in base, A, B and the merge.
    pub(crate) fn conflict_free(&mut self, values: [Term; 4]) -> Term {
        let ways = WAYS.map(|way| {
            let both = way.map(|(x, y)| self.equal(values[x.index()], values[y.index()]));
            self.and(&both)
        });
        self.or(&ways)
    }
}
