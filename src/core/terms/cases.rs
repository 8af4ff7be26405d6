//! Closes small goals by splitting on the conditions in them, with rewriting alone.

use super::arena::{Op, Term, Terms};
use crate::lang::int::Int;

impl Terms {
    /// Whether `goal` rewrites to true in every case. `effort` bounds the terms visited.
    pub(crate) fn holds_by_cases(&mut self, goal: Term, effort: &mut usize) -> bool {
        if goal == Term::TRUE || goal == Term::FALSE {
            return goal == Term::TRUE;
        }
        let nearest = self.nearest(&[goal], *effort);
        *effort = effort.saturating_sub(2 * nearest.len());
        let Some(atom) = self.branching_atom(&nearest).filter(|_| *effort > 0) else {
            return false;
        };
        [true, false].into_iter().all(|value| {
            let case = self.assuming(goal, atom, value);
            self.holds_by_cases(case, effort)
        })
    }

    /// The condition of the outermost `ite`, or else any comparison, down to an atom.
    fn branching_atom(&self, outermost_first: &[Term]) -> Option<Term> {
        let is = |op: Op| outermost_first.iter().copied().find(|&term| *self.op(term) == op);
        let mut cond = is(Op::Ite).or_else(|| is(Op::NonNegative)).or_else(|| is(Op::IsZero))?;
        while matches!(self.op(cond), Op::Ite | Op::And | Op::Not) {
            cond = self.args(cond)[0];
        }
        Some(cond)
    }

    /// Something that equals `goal` wherever `atom` has this value.
    fn assuming(&mut self, goal: Term, atom: Term, value: bool) -> Term {
        let known = self.comparison(atom);
        let solved =
            self.matches(atom, &Op::IsZero).filter(|_| value).and_then(|[sum]| self.solve(sum));
        let decided = self.substitute(&[goal], |terms, term| {
            if term == atom {
                return Some(Term::of_bool(value));
            }
            implied(known.as_ref()?, value, &terms.comparison(term)?).map(Term::of_bool)
        })[0];
        solved.map_or(decided, |(unknown, solution)| self.replace(decided, unknown, solution))
    }

    /// A term in `sum`, and what it equals when the sum is zero.
    fn solve(&mut self, sum: Term) -> Option<(Term, Term)> {
        let linear = self.linear(sum);
        let (unknown, sign) = linear.summands.iter().rev().find(|(_, c)| c.abs() == Int::ONE)?;
        let mut solution = self.linear(*unknown);
        solution.add_scaled(&-sign, &linear);
        Some((*unknown, self.sum(&solution)))
    }

    fn comparison(&self, atom: Term) -> Option<Comparison> {
        let exact = *self.op(atom) == Op::IsZero;
        (exact || *self.op(atom) == Op::NonNegative).then(|| {
            let linear = self.linear(self.args(atom)[0]);
            Comparison { exact, bound: -&linear.constant, sum: linear.summands.into_vec() }
        })
    }
}

/// `sum == bound` if exact, and otherwise `sum >= bound`.
struct Comparison {
    sum: Vec<(Term, Int)>,
    exact: bool,
    bound: Int,
}

/// The value of `other`, if that follows from the value of `known`.
fn implied(known: &Comparison, value: bool, other: &Comparison) -> Option<bool> {
    match (known.exact, value, other.exact) {
        _ if known.sum != other.sum => None,
        (true, true, true) => Some(known.bound == other.bound),
        (true, true, false) => Some(known.bound >= other.bound),
        (true, false, _) => None,
        (false, true, true) => (other.bound < known.bound).then_some(false),
        (false, true, false) => (other.bound <= known.bound).then_some(true),
        (false, false, _) => (other.bound >= known.bound).then_some(false),
    }
}
