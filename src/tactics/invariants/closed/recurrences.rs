//! Closed forms of scalars: polynomials, carried values, counters that wrap, and toggles.

use rustc_hash::FxHashMap;

use super::trip::{Moving, Trip, replaced};
use crate::core::{Op, Sort, Term};
use crate::effort::guessing::MAX_DEGREE;
use crate::lang::int::Int;
use crate::tactics::skim::{contains, outcomes};

impl Trip<'_> {
    /// Solves the scalars, each once those that it reads are, and gives their equations.
    pub(super) fn solve(&mut self) -> Vec<Term> {
        let mut facts = Vec::new();
        loop {
            let known = self.solved.len();
            for own in self.scalars.clone() {
                if self.solved.contains_key(&own.current) {
                    continue;
                }
                let found = self.polynomial(own).or_else(|| {
                    let value = (self.carried(own).or_else(|| self.wrapping(own)))
                        .or_else(|| self.toggle(own))
                        .or_else(|| self.summed(&[own]))?;
                    Some((value, Int::ONE))
                });
                let Some((numerator, denominator)) = found else { continue };
                let (mut scaled, mut value) = (own.current, numerator);
                if denominator != Int::ONE {
                    let denominator = self.terms.int(denominator);
                    scaled = self.terms.mul(denominator, scaled);
                    value = self.terms.div(numerator, denominator);
                    // Two sums are compared far more easily than two polynomials.
                    facts.extend(self.summed(&[own]).map(|sum| self.terms.equal(own.current, sum)));
                }
                facts.push(self.terms.equal(scaled, numerator));
                self.solved.insert(own.current, value);
            }
            if self.solved.len() == known {
                return facts;
            }
        }
    }

    /// The variable's values before each of the first trips, if arithmetic alone gives them.
    fn first_values(&mut self, own: Moving, count: usize) -> Option<Vec<Term>> {
        let all = self.scalars.iter().chain(self.counters.iter().map(|(counter, _)| counter));
        let (all, mut needed) = (Vec::from_iter(all.copied()), vec![own]);
        let mut at = 0;
        while let Some(&Moving { next, .. }) = needed.get(at) {
            let moves = |&part: &Term| {
                all.iter().chain(&self.arrays).any(|it| contains(self.terms, part, it.current))
            };
            let is_arithmetic = |&part: &Term| {
                matches!(self.terms.op(part), Op::Sum | Op::Mul | Op::Not | Op::Symbol(_))
            };
            if !self.terms.reachable(&[next]).iter().all(|part| is_arithmetic(part) || !moves(part))
            {
                return None;
            }
            for &read in all.iter().filter(|it| contains(self.terms, next, it.current)) {
                if needed.iter().all(|other| other.current != read.current) {
                    needed.push(read);
                }
            }
            at += 1;
        }
        let mut state: FxHashMap<Term, Term> =
            needed.iter().map(|it| (it.current, it.old)).collect();
        let mut values = vec![own.old];
        while values.len() < count {
            state = needed
                .iter()
                .map(|it| (it.current, replaced(self.terms, it.next, &state)))
                .collect();
            values.push(state[&own.current]);
        }
        Some(values)
    }

    /// Newton's forward differences. Gives a numerator and a denominator.
    fn polynomial(&mut self, own: Moving) -> Option<(Term, Int)> {
        if own.next == own.current {
            return Some((own.old, Int::ONE));
        } else if self.terms.sort(own.current) != Sort::Int {
            return None;
        }
        let (mut row, mut differences) = (self.first_values(own, MAX_DEGREE + 2)?, Vec::new());
        while row.iter().any(|&value| value != Term::ZERO) {
            differences.push(row[0]);
            row = row.windows(2).map(|pair| self.terms.sub(pair[1], pair[0])).collect();
            if row.is_empty() {
                return None;
            }
        }
        let ((distance, step), terms) = (self.distance(), &mut *self.terms);
        let (mut numerator, mut denominator, mut falling) = (Term::ZERO, Int::ONE, Term::ONE);
        for (order, difference) in (0..).map(Int::small).zip(differences) {
            let scale = if order.is_zero() { Int::ONE } else { &order * &step };
            let summand = terms.mul(difference, falling);
            numerator = terms.add_scaled(summand, &scale, numerator);
            denominator = &denominator * &scale;
            let factor = terms.add_scaled(distance, &-&(&order * &step), Term::ONE);
            falling = terms.mul(falling, factor);
        }
        let sign = super::trip::sign(&denominator);
        Some((terms.add_scaled(Term::ZERO, &sign, numerator), denominator.abs()))
    }

    /// A variable that each trip overwrites holds what the last trip put there.
    fn carried(&mut self, own: Moving) -> Option<Term> {
        let next = self.closed(own.next)?;
        let (latest, (distance, _)) = (self.before(next), self.distance());
        let is_first = self.terms.equal(distance, Term::ZERO);
        Some(self.terms.ite(is_first, own.old, latest))
    }

    /// `x := (x + d) % m`, or `x := x + 1` with a reset once it reaches a bound.
    fn wrapping(&mut self, own: Moving) -> Option<Term> {
        let is_steady = |trip: &mut Self, term| trip.closed(term).filter(|&term| !trip.moves(term));
        let (start, stride, modulus) = match *self.terms.args(own.next) {
            [moved, modulus] if *self.terms.op(own.next) == Op::Rem => {
                (Term::ZERO, self.terms.sub(moved, own.current), modulus)
            }
            [test, ..] if *self.terms.op(own.next) == Op::Ite => {
                let successor = self.terms.add(own.current, Term::ONE);
                let start = match outcomes(self.terms, own.next)[..] {
                    [start, other] | [other, start] if other == successor => start,
                    _ => return None,
                };
                let (op, sum) = (self.terms.op(test).clone(), *self.terms.args(test).first()?);
                let sign = self.terms.linear(sum).coefficient(own.current);
                if sign.abs() != Int::ONE || !matches!(op, Op::IsZero | Op::NonNegative) {
                    return None;
                }
                // The test tips over at the last value, or just after it if it holds up to there.
                let root = self.terms.add_scaled(own.current, &-&sign, sum);
                let past =
                    self.terms.int(1 + i64::from(op == Op::NonNegative && sign.is_negative()));
                let end = self.terms.add(root, past);
                (start, Term::ONE, self.terms.sub(end, start))
            }
            _ => return None,
        };
        let [start, stride, modulus] = [start, stride, modulus].map(|term| is_steady(self, term));
        let (start, stride, modulus, count) = (start?, stride?, modulus?, self.count());
        let (offset, moved) = (self.terms.sub(own.old, start), self.terms.mul(stride, count));
        let total = self.terms.add(offset, moved);
        let rest = self.terms.rem(total, modulus);
        Some(self.terms.add(start, rest))
    }

    fn toggle(&mut self, own: Moving) -> Option<Term> {
        let [even, odd, again, after] = self.first_values(own, 4)?[..] else { return None };
        let (count, two) = (self.count(), self.terms.int(2));
        let parity = self.terms.rem(count, two);
        let is_even = self.terms.equal(parity, Term::ZERO);
        ((even, odd) == (again, after)).then(|| self.terms.ite(is_even, even, odd))
    }
}
