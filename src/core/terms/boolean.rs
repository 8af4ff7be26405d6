//! Conditions, built from `not`, `and` and `ite`.

use smallvec::SmallVec;

use super::arena::{Op, Term, Terms};
use crate::core::ids::Sort;
use crate::effort::rewriting::MAX_MERGED;

impl Terms {
    pub(super) fn normal_not(&mut self, cond: Term) -> Term {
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

    pub(super) fn normal_and(&mut self, conds: &[Term]) -> Term {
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

    pub(super) fn normal_ite(&mut self, cond: Term, then: Term, otherwise: Term) -> Term {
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
}
