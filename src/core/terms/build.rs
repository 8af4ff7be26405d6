//! The constructors of terms. Each rewrites, and under audit logs the equation that it used.

use super::arena::{Op, Term, Terms};
use crate::core::ids::Sort;
use crate::lang::int::Int;

impl Terms {
    /// Gives `normal`, and logs that it equals the operation as it stands.
    fn rewritten(&mut self, op: Op, args: &[Term], normal: Term) -> Term {
        if self.rewrites.is_some() {
            let plain = self.intern(op, self.sort(normal), args);
            self.log_rewrite(Term::TRUE, plain, normal);
        }
        normal
    }

    /// Under audit, notes that `from` was taken to equal `to` wherever `path` holds.
    pub(in crate::core) fn log_rewrite(&mut self, path: Term, from: Term, to: Term) {
        if self.rewrites.is_some() && from != to {
            let same = self.intern(Op::Same, Sort::Bool, &[from, to]);
            let differ = self.intern(Op::Not, Sort::Bool, &[same]);
            let violation = self.intern(Op::And, Sort::Bool, &[path, differ]);
            self.rewrites.iter_mut().for_each(|log| log.push(violation));
        }
    }

    /// The arguments of the sum `constant + left - right`.
    fn gap(&mut self, constant: i64, left: Term, right: Term) -> [Term; 5] {
        [self.int(constant), Term::ONE, left, self.int(-1), right]
    }

    fn compared(&mut self, test: Op, constant: i64, left: Term, right: Term) -> Term {
        let mut gap = self.difference(left, right);
        gap.constant = &gap.constant + &constant.into();
        let normal = self.compare(&test, &gap);
        if self.rewrites.is_none() {
            return normal;
        }
        let gap = self.gap(constant, left, right);
        let gap = self.intern(Op::Sum, Sort::Int, &gap);
        self.rewritten(test, &[gap], normal)
    }

    /// Any operation but a leaf.
    pub(super) fn build(&mut self, op: Op, sort: Sort, args: &[Term]) -> Term {
        let normal = match &op {
            Op::Sum => {
                let mut total = self.linear(args[0]);
                for pair in args[1..].chunks(2) {
                    total.add_scaled(&self.linear(pair[0]).constant, &self.linear(pair[1]));
                }
                self.sum(&total)
            }
            Op::Mul => args[1..].iter().fold(args[0], |all, &factor| self.normal_mul(all, factor)),
            Op::Div => self.normal_div(args[0], args[1]),
            Op::Rem => self.normal_rem(args[0], args[1]),
            Op::IsZero | Op::NonNegative => self.compare(&op, &self.linear(args[0])),
            Op::Not => self.normal_not(args[0]),
            Op::And => self.normal_and(args),
            Op::Ite => self.normal_ite(args[0], args[1], args[2]),
            Op::Select => self.normal_select(args[0], args[1]),
            Op::Store => self.normal_store(args[0], args[1], args[2]),
            Op::Same => return self.same(args[0], args[1]),
            _ => return self.intern(op, sort, args),
        };
        self.rewritten(op, args, normal)
    }

    pub(crate) fn add(&mut self, left: Term, right: Term) -> Term {
        self.build(Op::Sum, Sort::Int, &[Term::ZERO, Term::ONE, left, Term::ONE, right])
    }

    /// `start + factor * term`, however large the factor.
    pub(crate) fn add_scaled(&mut self, start: Term, factor: &Int, term: Term) -> Term {
        let factor = self.int(factor.clone());
        self.build(Op::Sum, Sort::Int, &[Term::ZERO, Term::ONE, start, factor, term])
    }

    pub(crate) fn sub(&mut self, left: Term, right: Term) -> Term {
        let (normal, gap) = (self.sum(&self.difference(left, right)), self.gap(0, left, right));
        self.rewritten(Op::Sum, &gap, normal)
    }

    pub(crate) fn mul(&mut self, left: Term, right: Term) -> Term {
        self.build(Op::Mul, Sort::Int, &[left, right])
    }

    pub(crate) fn div(&mut self, dividend: Term, divisor: Term) -> Term {
        self.build(Op::Div, Sort::Int, &[dividend, divisor])
    }

    pub(crate) fn rem(&mut self, dividend: Term, divisor: Term) -> Term {
        self.build(Op::Rem, Sort::Int, &[dividend, divisor])
    }

    pub(crate) fn less(&mut self, left: Term, right: Term) -> Term {
        self.compared(Op::NonNegative, -1, right, left)
    }

    pub(crate) fn at_most(&mut self, left: Term, right: Term) -> Term {
        self.compared(Op::NonNegative, 0, right, left)
    }

    /// Equality of integers or of conditions. Arrays are compared through their cells.
    pub(crate) fn equal(&mut self, left: Term, right: Term) -> Term {
        if self.sort(left) == Sort::Bool {
            let (first, second) = (left.min(right), left.max(right));
            let opposite = self.not(second);
            return self.ite(first, second, opposite);
        }
        self.compared(Op::IsZero, 0, left, right)
    }

    /// Equality of any sort. That of arrays is left to the solver.
    pub(crate) fn same(&mut self, left: Term, right: Term) -> Term {
        match self.sort(left) {
            Sort::Array if left == right => Term::TRUE,
            Sort::Array => self.intern(Op::Same, Sort::Bool, &[left.min(right), left.max(right)]),
            _ => self.equal(left, right),
        }
    }

    pub(crate) fn not(&mut self, cond: Term) -> Term {
        self.build(Op::Not, Sort::Bool, &[cond])
    }

    pub(crate) fn and(&mut self, conds: &[Term]) -> Term {
        self.build(Op::And, Sort::Bool, conds)
    }

    pub(crate) fn or(&mut self, conds: &[Term]) -> Term {
        let negated: smallvec::SmallVec<[Term; 8]> = conds.iter().map(|&c| self.not(c)).collect();
        let none = self.and(&negated);
        self.not(none)
    }

    pub(crate) fn implies(&mut self, premise: Term, conclusion: Term) -> Term {
        let unmet = self.not(premise);
        self.or(&[unmet, conclusion])
    }

    pub(crate) fn ite(&mut self, cond: Term, then: Term, otherwise: Term) -> Term {
        self.build(Op::Ite, self.sort(then), &[cond, then, otherwise])
    }

    pub(crate) fn select(&mut self, array: Term, index: Term) -> Term {
        self.build(Op::Select, Sort::Int, &[array, index])
    }

    pub(crate) fn store(&mut self, array: Term, index: Term, value: Term) -> Term {
        self.build(Op::Store, Sort::Array, &[array, index, value])
    }

    /// A scalar itself, or an array's cell with every write to the array spelt out as a case.
    pub(crate) fn cell(&mut self, value: Term, index: Term) -> Term {
        if self.sort(value) != Sort::Array {
            return value;
        }
        let normal = self.cell_by_cases(value, index);
        self.rewritten(Op::Select, &[value, index], normal)
    }
}
