//! Conditions, built from `not`, `and` and `ite`.

use smallvec::SmallVec;

use super::terms::{Op, Term, Terms};
use crate::ir::Sort;

/// A conjunction is merged into the one around it only up to this length, so that a long chain
/// of path conditions stays linear.
const MAX_MERGED: usize = 6;

impl Terms {
    pub(crate) fn not(&mut self, cond: Term) -> Term {
        match self.op(cond) {
            Op::Bool(value) => Term::of_bool(!value),
            Op::Not => self.args(cond)[0],
            _ => self.intern(Op::Not, Sort::Bool, &[cond]),
        }
    }

    /// The condition without its `not`, and whether it had none.
    pub(crate) fn literal(&self, cond: Term) -> (Term, bool) {
        self.matches(cond, &Op::Not).map_or((cond, true), |[atom]| (atom, false))
    }

    pub(crate) fn and(&mut self, conds: &[Term]) -> Term {
        let mut all: SmallVec<[Term; 8]> = SmallVec::new();
        for &cond in conds {
            match self.op(cond) {
                Op::Bool(false) => return Term::FALSE,
                Op::Bool(true) => {}
                Op::And if self.args(cond).len() <= MAX_MERGED => {
                    all.extend_from_slice(self.args(cond))
                }
                _ => all.push(cond),
            }
        }
        all.sort_unstable();
        all.dedup();
        let present = |cond: &Term| all.binary_search(cond).is_ok();
        let contradicted = |&cond: &Term| match self.literal(cond) {
            (_, true) => false,
            (atom, false) if *self.op(atom) == Op::And => self.args(atom).iter().all(present),
            (atom, false) => present(&atom),
        };
        match *all {
            _ if all.iter().any(contradicted) => Term::FALSE,
            [] => Term::TRUE,
            [only] => only,
            _ => self.intern(Op::And, Sort::Bool, &all),
        }
    }

    pub(crate) fn or(&mut self, conds: &[Term]) -> Term {
        let negated: SmallVec<[Term; 8]> = conds.iter().map(|&cond| self.not(cond)).collect();
        let none = self.and(&negated);
        self.not(none)
    }

    pub(crate) fn implies(&mut self, premise: Term, conclusion: Term) -> Term {
        let unmet = self.not(premise);
        self.or(&[unmet, conclusion])
    }

    pub(crate) fn ite(&mut self, cond: Term, then: Term, otherwise: Term) -> Term {
        let (cond, then, otherwise) = match (cond, self.literal(cond)) {
            (Term::TRUE, _) => return then,
            (Term::FALSE, _) => return otherwise,
            (_, (atom, true)) => (atom, then, otherwise),
            (_, (atom, false)) => (atom, otherwise, then),
        };
        let decided = |branch: Term, taken: bool| match self.matches(branch, &Op::Ite) {
            Some([inner, yes, no]) if inner == cond => [no, yes][usize::from(taken)],
            _ if self.literal(branch).0 == cond => Term::of_bool(self.literal(branch).1 == taken),
            _ => branch,
        };
        let (then, otherwise) = (decided(then, true), decided(otherwise, false));
        match (then, otherwise) {
            _ if then == otherwise => then,
            (Term::TRUE, _) => self.or(&[cond, otherwise]),
            (_, Term::FALSE) => self.and(&[cond, then]),
            (_, Term::TRUE) => self.implies(cond, then),
            (Term::FALSE, _) => {
                let unmet = self.not(cond);
                self.and(&[unmet, otherwise])
            }
            _ => self.intern(Op::Ite, self.sort(then), &[cond, then, otherwise]),
        }
    }

    /// The property of a merge, on one output's values in base, A, B and the merge.
    pub(crate) fn conflict_free(&mut self, [base, a, b, merge]: [Term; 4]) -> Term {
        let cases = [[(base, a), (merge, b)], [(base, b), (merge, a)], [(a, b), (merge, a)]];
        let cases = cases.map(|pairs| {
            let both = pairs.map(|(left, right)| self.equal(left, right));
            self.and(&both)
        });
        self.or(&cases)
    }
}
