//! The value of a term, given values for its symbols and functions.

use rustc_hash::FxHashMap;

use crate::core::{Op, Sort, Term, Terms};
use crate::lang::budget::MAX_VALUE_BITS;
use crate::lang::int::Int;

/// Gives meaning to what terms leave uninterpreted. A condition's value is 0 or 1.
pub(crate) trait Interpretation {
    /// The value of a symbol or application that is no array, given those of its arguments.
    fn scalar(&mut self, term: Term, args: &[Int]) -> Int;
    /// The cell that `select` reads, of an array that is a symbol or an application.
    fn cell(&mut self, select: Term, array: Term, index: &Int) -> Int;
    /// A value that overrides the computed one, for a product, a quotient or equal arrays.
    fn overridden(&mut self, _: Term) -> Option<Int> {
        None
    }
}

/// Evaluates a fixed set of terms, as often as needed.
pub(crate) struct Evaluator {
    order: Vec<Term>,
    /// For each term, the positions of its arguments.
    args: Vec<Vec<usize>>,
    roots: Vec<usize>,
}

impl Evaluator {
    pub(crate) fn new(terms: &Terms, roots: &[Term]) -> Evaluator {
        let order = terms.reachable(roots);
        let at: FxHashMap<Term, usize> =
            order.iter().enumerate().map(|(at, &term)| (term, at)).collect();
        let positions = |list: &[Term]| list.iter().map(|term| at[term]).collect::<Vec<_>>();
        let args = order.iter().map(|&term| positions(terms.args(term))).collect();
        Evaluator { roots: positions(roots), args, order }
    }

    /// The terms that a run visits.
    pub(super) fn len(&self) -> usize {
        self.order.len()
    }

    /// The values of the roots, or `None` if a value is too large.
    pub(crate) fn run(&self, terms: &Terms, meaning: &mut impl Interpretation) -> Option<Vec<Int>> {
        let mut values: Vec<Int> = Vec::with_capacity(self.order.len());
        for (&term, args) in self.order.iter().zip(&self.args) {
            let arg = |position: usize| &values[args[position]];
            let value = match terms.op(term) {
                // An array has no value of its own: its number only tells it from others.
                _ if terms.sort(term) == Sort::Array => Int::from(term.number() as i64),
                Op::Bool(value) => Int::from(*value),
                Op::Int(value) => value.clone(),
                Op::Symbol(_) | Op::Apply(_) => {
                    let args: Vec<Int> = args.iter().map(|&at| values[at].clone()).collect();
                    meaning.scalar(term, &args)
                }
                Op::Sum => (1..args.len())
                    .step_by(2)
                    .fold(arg(0).clone(), |sum, at| &sum + &(arg(at) * arg(at + 1))),
                op @ (Op::Mul | Op::Div | Op::Rem) => match (meaning.overridden(term), op) {
                    (Some(value), _) => value,
                    (_, Op::Div) => arg(0).quotient(arg(1)),
                    (_, Op::Rem) => arg(0).remainder(arg(1)),
                    _ if (0..args.len()).map(|at| arg(at).bits()).sum::<u64>() > MAX_VALUE_BITS => {
                        return None;
                    }
                    _ => (0..args.len()).fold(Int::ONE, |product, at| &product * arg(at)),
                },
                Op::IsZero | Op::Not => Int::from(arg(0).is_zero()),
                Op::NonNegative => Int::from(!arg(0).is_negative()),
                Op::And => Int::from(args.iter().all(|&at| !values[at].is_zero())),
                Op::Ite => arg(if arg(0).is_zero() { 2 } else { 1 }).clone(),
                Op::Select => match self.look_up(terms, &values, args[0], arg(1)) {
                    Ok(written) => written,
                    Err(array) => meaning.cell(term, array, arg(1)),
                },
                Op::Same => meaning.overridden(term).unwrap_or_else(|| Int::from(arg(0) == arg(1))),
                Op::Store => unreachable!("a store is an array"),
            };
            values.push(value);
        }
        Some(self.roots.iter().map(|&at| values[at].clone()).collect())
    }

    /// The value last written to a cell, or else the array in which to find it.
    fn look_up(
        &self,
        terms: &Terms,
        values: &[Int],
        mut array: usize,
        index: &Int,
    ) -> Result<Int, Term> {
        loop {
            let args = &self.args[array];
            array = match terms.op(self.order[array]) {
                Op::Store if values[args[1]] == *index => return Ok(values[args[2]].clone()),
                Op::Store => args[0],
                Op::Ite => args[if values[args[0]].is_zero() { 2 } else { 1 }],
                _ => return Err(self.order[array]),
            };
        }
    }
}
