//! The property of a merge, as the prover states it.

use super::ids::Sort;
use super::terms::{Symbol, Term, Terms};
use crate::lang::version::Version::{self, A, B, Base, Merge};

/// An output is conflict-free exactly when both equalities of one of these ways hold. In each
/// pair, the second version is made from the first.
pub(crate) const WAYS: [[(Version, Version); 2]; 3] =
    [[(Base, A), (B, Merge)], [(Base, B), (A, Merge)], [(A, Merge), (B, Merge)]];

/// An output of one version. A version that has failed has a value unlike any integer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Observation {
    pub(crate) value: Term,
    pub(crate) failed: Term,
}

impl From<Term> for Observation {
    fn from(value: Term) -> Observation {
        Observation { value, failed: Term::FALSE }
    }
}

impl Terms {
    /// That two scalars are equal, or two arrays at an arbitrary index.
    pub(crate) fn agree(&mut self, left: Term, right: Term) -> Term {
        let index = self.symbol(Symbol::Observed, Sort::Int);
        let [left, right] = [left, right].map(|side| self.cell(side, index));
        self.equal(left, right)
    }

    /// That both fail, or both give the same value.
    pub(crate) fn alike(&mut self, left: Observation, right: Observation) -> Term {
        let refines = self.refines(left, right);
        let fails_too = self.implies(right.failed, left.failed);
        self.and(&[refines, fails_too])
    }

    /// That `new` fails, or else `old` gives the same value.
    pub(crate) fn refines(&mut self, old: Observation, new: Observation) -> Term {
        let both = [self.not(old.failed), self.agree(old.value, new.value)];
        let same = self.and(&both);
        self.or(&[new.failed, same])
    }

    /// The property, on one output of base, A, B and the merge. It asks nothing of a merge that
    /// fails: whether it should is the property on the flag, which is an output of its own.
    pub(crate) fn conflict_free(&mut self, mut seen: [Observation; 4]) -> Term {
        let index = self.symbol(Symbol::Observed, Sort::Int);
        seen.iter_mut().for_each(|own| own.value = self.cell(own.value, index));
        let [first, second, third] = WAYS.map(|way| {
            let both = way.map(|(old, new)| self.alike(seen[old.index()], seen[new.index()]));
            self.and(&both)
        });
        self.or(&[seen[Merge.index()].failed, first, second, third])
    }
}
