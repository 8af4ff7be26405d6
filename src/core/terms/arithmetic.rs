//! Integer terms as polynomials, and comparisons in a normal form.
//!
//! Sums, degrees and coefficients are bounded. Past a bound a term is left as it is, which
//! loses rewrites but keeps long programs linear.

use smallvec::{SmallVec, smallvec};

use super::arena::{Op, Term, Terms};
use crate::core::ids::Sort;
use crate::effort::rewriting::{
    MAX_COEFFICIENT_BITS, MAX_DEGREE, MAX_FOLDED_BITS, MAX_SUMMANDS, PUSH_DEPTH,
};
use crate::lang::int::Int;

/// `constant + coefficient * term + ..`, sorted by term, with no zero coefficient.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Linear {
    pub(crate) constant: Int,
    pub(crate) summands: SmallVec<[(Term, Int); 4]>,
}

impl Linear {
    pub(crate) fn add_scaled(&mut self, factor: &Int, other: &Linear) {
        self.constant = &self.constant + &(factor * &other.constant);
        for (term, coefficient) in &other.summands {
            let scaled = factor * coefficient;
            match self.summands.binary_search_by_key(term, |summand| summand.0) {
                Ok(at) => self.summands[at].1 = &self.summands[at].1 + &scaled,
                Err(at) => self.summands.insert(at, (*term, scaled)),
            }
        }
        self.summands.retain(|(_, coefficient)| !coefficient.is_zero());
    }

    pub(crate) fn coefficient(&self, term: Term) -> Int {
        self.summands.iter().find(|summand| summand.0 == term).map_or(Int::ZERO, |s| s.1.clone())
    }

    fn map(&self, change: impl Fn(&Int) -> Int) -> Linear {
        let summands = self.summands.iter().map(|(term, coefficient)| (*term, change(coefficient)));
        let summands = summands.filter(|(_, coefficient)| !coefficient.is_zero()).collect();
        Linear { constant: change(&self.constant), summands }
    }

    /// The common divisor of the coefficients, with the sign of the first.
    fn content(&self) -> Int {
        let divisor = self.summands.iter().fold(Int::ZERO, |gcd, (_, c)| gcd.gcd(c));
        if self.summands[0].1.is_negative() { -&divisor } else { divisor }
    }

    fn bits(&self) -> u64 {
        self.summands.iter().map(|(_, c)| c.bits()).fold(self.constant.bits(), u64::max)
    }
}

impl Terms {
    pub(crate) fn linear(&self, term: Term) -> Linear {
        match self.op(term) {
            Op::Int(value) => Linear { constant: value.clone(), summands: SmallVec::new() },
            Op::Sum if self.args(term).len() <= 2 * MAX_SUMMANDS + 1 => self.summands(term),
            _ => Linear { constant: Int::ZERO, summands: smallvec![(term, Int::ONE)] },
        }
    }

    /// The parts of an [`Op::Sum`], however many.
    pub(crate) fn summands(&self, sum: Term) -> Linear {
        let value = |term| self.constant(term).expect("a coefficient").clone();
        let args = self.args(sum);
        let summands = args[1..].chunks(2).map(|pair| (pair[1], value(pair[0]))).collect();
        Linear { constant: value(args[0]), summands }
    }

    pub(crate) fn sum(&mut self, linear: &Linear) -> Term {
        match &*linear.summands {
            [] => self.int(linear.constant.clone()),
            [(term, one)] if *one == Int::ONE && linear.constant.is_zero() => *term,
            summands => {
                let mut args: SmallVec<[Term; 16]> = smallvec![self.int(linear.constant.clone())];
                for (term, coefficient) in summands {
                    args.extend([self.int(coefficient.clone()), *term]);
                }
                self.intern(Op::Sum, Sort::Int, &args)
            }
        }
    }

    pub(crate) fn difference(&self, left: Term, right: Term) -> Linear {
        if left == right {
            return Linear::default();
        }
        let mut linear = self.linear(left);
        linear.add_scaled(&Int::small(-1), &self.linear(right));
        linear
    }

    pub(super) fn normal_mul(&mut self, left: Term, right: Term) -> Term {
        if left == Term::ZERO || right == Term::ZERO {
            return Term::ZERO;
        }
        let (x, y) = (self.linear(left), self.linear(right));
        let constant = x.summands.is_empty() && y.summands.is_empty();
        let limit = if constant { MAX_FOLDED_BITS } else { MAX_COEFFICIENT_BITS };
        let degree = |linear: &Linear| {
            linear.summands.iter().map(|(term, _)| self.factors(*term).len()).max().unwrap_or(0)
        };
        if x.bits() + y.bits() > limit
            || x.summands.len() * y.summands.len() > 2 * MAX_SUMMANDS
            || degree(&x) + degree(&y) > MAX_DEGREE
        {
            return self.intern(Op::Mul, Sort::Int, &[left.min(right), left.max(right)]);
        }
        let mut product = y.map(|coefficient| coefficient * &x.constant);
        for (term, coefficient) in &x.summands {
            let mut row = Linear::default();
            row.summands.push((*term, y.constant.clone()));
            for (other, scale) in &y.summands {
                let mut factors = self.factors(*term);
                factors.extend(self.factors(*other));
                factors.sort_unstable();
                row.summands.push((self.intern(Op::Mul, Sort::Int, &factors), scale.clone()));
            }
            product.add_scaled(coefficient, &row);
        }
        self.sum(&product)
    }

    pub(crate) fn is_nonlinear(&self, term: Term) -> bool {
        match self.op(term) {
            Op::Mul => {
                self.args(term).iter().filter(|&&arg| self.constant(arg).is_none()).count() > 1
            }
            Op::Div | Op::Rem => self.constant(self.args(term)[1]).is_none(),
            _ => false,
        }
    }

    fn factors(&self, term: Term) -> SmallVec<[Term; 8]> {
        if *self.op(term) == Op::Mul { self.args(term).into() } else { smallvec![term] }
    }

    /// With a constant divisor `d`, `(d * q + r) / d` is `q + r / d`.
    pub(super) fn normal_div(&mut self, dividend: Term, divisor: Term) -> Term {
        let Some(by) = self.constant(divisor).cloned() else {
            return self.intern(Op::Div, Sort::Int, &[dividend, divisor]);
        };
        if by.is_zero() {
            return Term::ZERO;
        }
        let linear = self.linear(dividend);
        let whole = self.sum(&linear.map(|coefficient| coefficient.quotient(&by)));
        let rest = linear.map(|coefficient| coefficient.remainder(&by));
        if rest.summands.is_empty() {
            return whole;
        }
        let rest = self.sum(&rest);
        let part = self.intern(Op::Div, Sort::Int, &[rest, divisor]);
        self.add(whole, part)
    }

    pub(super) fn normal_rem(&mut self, dividend: Term, divisor: Term) -> Term {
        let Some(by) = self.constant(divisor).map(Int::abs) else {
            return self.intern(Op::Rem, Sort::Int, &[dividend, divisor]);
        };
        if by.is_zero() {
            return dividend;
        }
        let divisor = self.int(by.clone());
        let mut linear = self.linear(dividend);
        for (term, coefficient) in linear.summands.clone() {
            // Within a remainder by `d`, `x % d` is as good as `x`.
            if let Some([inner, modulus]) = self.matches(term, &Op::Rem)
                && modulus == divisor
            {
                linear.add_scaled(&coefficient, &self.difference(inner, term));
            }
        }
        let rest = self.sum(&linear.map(|coefficient| coefficient.remainder(&by)));
        match self.constant(rest) {
            Some(_) => rest,
            None => self.intern(Op::Rem, Sort::Int, &[rest, divisor]),
        }
    }

    /// [`Op::IsZero`] or [`Op::NonNegative`] of a sum.
    pub(super) fn compare(&mut self, test: &Op, linear: &Linear) -> Term {
        self.compare_within(test, linear, PUSH_DEPTH)
    }

    fn compare_within(&mut self, test: &Op, linear: &Linear, depth: usize) -> Term {
        let is_zero = *test == Op::IsZero;
        if linear.summands.is_empty() {
            let value = &linear.constant;
            return Term::of_bool(if is_zero { value.is_zero() } else { !value.is_negative() });
        }
        // This turns an integer that is used as a flag back into a condition.
        if let [(term, coefficient)] = &*linear.summands
            && let Some([cond, then, otherwise]) = self.matches(*term, &Op::Ite)
            && (self.constant(then).is_some() || self.constant(otherwise).is_some())
            && depth > 0
        {
            let [then, otherwise] = [then, otherwise].map(|branch| {
                let mut case = Linear { constant: linear.constant.clone(), ..Linear::default() };
                case.add_scaled(coefficient, &self.linear(branch));
                self.compare_within(test, &case, depth - 1)
            });
            return self.ite(cond, then, otherwise);
        }
        let content = linear.content();
        if is_zero && !linear.constant.remainder(&content).is_zero() {
            return Term::FALSE;
        }
        if !is_zero && content.is_negative() {
            let mut opposite = linear.map(|coefficient| -coefficient);
            opposite.constant = &opposite.constant - &Int::ONE;
            let opposite = self.compare_within(test, &opposite, 0);
            return self.not(opposite);
        }
        let reduced = self.sum(&linear.map(|coefficient| coefficient.quotient(&content)));
        self.intern(test.clone(), Sort::Bool, &[reduced])
    }
}
