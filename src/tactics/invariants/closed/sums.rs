//! Accumulators as sums over a range, which add up whatever the order of their parts.

use indexmap::IndexMap;

use super::trip::{Index, Moving, Trip, sign};
use crate::core::{Op, Operator, Sort, Term};
use crate::effort::guessing::MAX_CLOSED_TERMS;
use crate::lang::int::Int;
use crate::tactics::skim::contains;

impl Trip<'_> {
    /// The total of these variables, if a trip adds to it something that the counters decide.
    pub(super) fn summed(&mut self, lanes: &[Moving]) -> Option<Term> {
        let (mut total, mut added) = (Term::ZERO, Term::ZERO);
        for own in lanes {
            let increment = self.increment(own.current, own.next, &mut { MAX_CLOSED_TERMS })?;
            (total, added) = (self.terms.add(total, own.old), self.terms.add(added, increment));
        }
        let added = self.closed(added)?;
        let (added, count) = (self.terms.linear(added), self.count());
        total = self.terms.add_scaled(total, &added.constant, count);
        let mut series: IndexMap<(Term, Term), Vec<Index>> = IndexMap::new();
        for (summand, coefficient) in added.summands {
            let factors = match self.terms.op(summand) {
                Op::Mul => self.terms.args(summand).to_vec(),
                _ => vec![summand],
            };
            let mut parts = [self.terms.int(coefficient), Term::ONE];
            for factor in factors {
                let side = usize::from(self.moves(factor));
                parts[side] = self.terms.mul(parts[side], factor);
            }
            let [scale, varying] = parts;
            if varying == Term::ONE {
                let part = self.terms.mul(scale, count);
                total = self.terms.add(total, part);
            } else {
                let index = self.pivot(varying);
                series.entry((scale, self.at_each(varying, &index))).or_default().push(index);
            }
        }
        for ((scale, body), indices) in series {
            for index in self.without_gaps(indices)? {
                let (low, high, _) = self.range(&index);
                let sum = self.bind(Operator::Sum, [low, high, body])?;
                let part = self.terms.mul(scale, sum);
                total = self.terms.add(total, part);
            }
        }
        Some(total)
    }

    /// That the accumulators which are no sums alone, as each skips the others' cells, add up to one.
    pub(super) fn lanes(&mut self) -> Option<Term> {
        let mut lanes = self.scalars.clone();
        lanes.retain(|own| {
            !self.solved.contains_key(&own.current)
                && self.increment(own.current, own.next, &mut { MAX_CLOSED_TERMS }).is_some()
        });
        let total = self.summed(&lanes)?;
        let all = lanes.iter().fold(Term::ZERO, |all, own| self.terms.add(all, own.current));
        Some(self.terms.equal(all, total))
    }

    /// `value - own`, with the choices kept apart, if that does not depend on `own`.
    fn increment(&mut self, own: Term, value: Term, effort: &mut usize) -> Option<Term> {
        *effort = effort.checked_sub(1).filter(|_| self.terms.sort(own) == Sort::Int)?;
        if value == own {
            return Some(Term::ZERO);
        } else if let Some([cond, then, otherwise]) = self.terms.matches(value, &Op::Ite) {
            let (usual, mut extra) =
                (self.increment(own, otherwise, effort)?, self.terms.sub(then, otherwise));
            if contains(self.terms, extra, own) {
                let other = self.increment(own, then, effort)?;
                extra = self.terms.sub(other, usual);
            }
            let extra = self.terms.ite(cond, extra, Term::ZERO);
            return (!contains(self.terms, cond, own)).then(|| self.terms.add(usual, extra));
        }
        let mut parts = self.terms.linear(value).summands;
        parts.retain(|(part, _)| contains(self.terms, *part, own));
        let [(part, scale)] = &parts[..] else { return None };
        if *part == value || *scale != Int::ONE {
            return None;
        }
        let (inner, rest) = (self.increment(own, *part, effort)?, self.terms.sub(value, *part));
        Some(self.terms.add(inner, rest))
    }

    /// Indices with a unit stride that pass the same values, if these fill each other's gaps.
    pub(super) fn without_gaps(&self, mut indices: Vec<Index>) -> Option<Vec<Index>> {
        let mut merged = Vec::new();
        while let Some(any) = indices.first().cloned() {
            let (forwards, width) = (sign(&any.stride), any.stride.abs().to_i64()?);
            let offset = |other: &Index| {
                let gap = self.terms.difference(other.current, any.current);
                (gap.summands.is_empty() && other.stride == any.stride)
                    .then(|| &gap.constant * &forwards)
            };
            let (least, first) = indices
                .iter()
                .filter_map(|own| Some((offset(own)?, own.clone())))
                .min_by_key(|own| own.0.clone())?;
            for lane in 0..width {
                let wanted = Some(&least + &lane.into());
                indices.remove(indices.iter().position(|own| offset(own) == wanted)?);
            }
            merged.push(Index { stride: forwards, ..first });
        }
        Some(merged)
    }
}
