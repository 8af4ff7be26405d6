//! What holds of all the trips so far, or of some: for searches, extremes and flags.

use rustc_hash::FxHashMap;

use super::trip::{Index, Moving, Trip, replaced};
use crate::core::{Operator, Sort, Term};
use crate::lang::int::Int;
use crate::tactics::skim::{conjuncts, outcomes};

impl Trip<'_> {
    /// That a condition held before each whole trip so far, or each but the last.
    fn always(&mut self, cond: Term, but_last: bool) -> Option<Term> {
        let mut index: Index = self.pivot(cond);
        let body = self.at_each(cond, &index);
        if but_last {
            index.current = self.before(index.current);
        }
        let (low, high, is_met) = self.range(&index);
        let body = self.terms.implies(is_met, body);
        self.bind(Operator::Forall, [low, high, body])
    }

    /// That no earlier trip left the loop, and what the trip that did has left behind. That trip
    /// may have moved the counters or not.
    pub(super) fn searches(&mut self) -> Vec<Term> {
        let (going, mut facts) = (self.going, Vec::new());
        let mut passed = [conjuncts(self.terms, self.cond), vec![self.goes_on]].concat();
        // A bound on a counter is told by its latest value.
        passed.retain(|&part| {
            let summands = self
                .terms
                .args(self.terms.literal(part).0)
                .first()
                .map(|&sum| self.terms.linear(sum).summands);
            part == self.goes_on
                || summands
                    .is_some_and(|all| all.iter().any(|own| self.terms.as_symbol(own.0).is_none()))
        });
        passed = passed.into_iter().filter_map(|part| self.closed(part)).collect();
        passed.retain(|&part| self.moves(part));
        let passed = self.terms.and(&passed);
        facts.extend(self.always(passed, false));
        if going == Term::TRUE {
            return facts;
        }
        let counter = self.counters[0].0;
        let moves: &[bool] = match outcomes(self.terms, counter.last)[..] {
            [_] => &[true],
            [one, other] if [one, other].contains(&counter.current) => &[false],
            _ => &[false, true],
        };
        if moves.contains(&true) {
            facts.extend(facts.first().map(|&all| self.terms.implies(going, all)));
            facts.extend(self.always(passed, true));
        }
        let (left, leaves) = (self.terms.not(going), self.terms.not(self.goes_on));
        for &has_moved in moves {
            let at_exit = |trip: &mut Self, term| {
                let term = trip.closed(term)?;
                Some(if has_moved { trip.before(term) } else { term })
            };
            let mut after = Vec::from_iter(
                [self.cond, leaves].into_iter().filter_map(|cond| at_exit(self, cond)),
            );
            for own in self.scalars.clone() {
                after.extend(
                    at_exit(self, own.last).map(|value| self.terms.equal(own.current, value)),
                );
            }
            facts.extend(after.into_iter().map(|fact| self.terms.implies(left, fact)));
        }
        facts
    }

    /// For a variable that a trip keeps or replaces, as it does a maximum or a flag: no earlier
    /// trip would change it now, and one of them gave it its value, unless it has its first.
    pub(super) fn extremes(&mut self) -> Vec<Term> {
        let mut chosen: Vec<Moving> = self.scalars.clone();
        chosen.retain(|own| {
            let values = outcomes(self.terms, own.next);
            !self.solved.contains_key(&own.current)
                && (self.terms.sort(own.current) == Sort::Bool || values.contains(&own.current))
                && values.iter().all(|&value| {
                    value == own.current
                        || self.terms.linear(value).coefficient(own.current).is_zero()
                })
        });
        let olds: FxHashMap<Term, Term> = chosen.iter().map(|own| (own.current, own.old)).collect();
        let (mut facts, mut origins) = (Vec::new(), Vec::new());
        for own in chosen {
            let next = self.filled_in(own.next);
            let stays = self.terms.equal(next, own.current);
            facts.extend(self.always(stays, false));
            // A variable that keeps the latest position is at or past each that it has kept.
            let (counter, step) = self.counters[0].clone();
            let is_position =
                |&value: &Term| self.terms.linear(value).coefficient(counter.current) == Int::ONE;
            if outcomes(self.terms, next).iter().any(is_position) {
                let (low, high) =
                    if step.is_negative() { (own.current, next) } else { (next, own.current) };
                let is_past = self.terms.at_most(low, high);
                facts.extend(self.always(is_past, false));
            }
            let first = replaced(self.terms, next, &olds);
            origins.push([own.old, first].map(|value| self.terms.equal(own.current, value)));
        }
        if origins.len() > 1 {
            let all = [0, 1].map(|at| Vec::from_iter(origins.iter().map(|own| own[at])));
            origins.push(all.map(|all| self.terms.and(&all)));
        }
        for [is_untouched, is_from_here] in origins {
            let is_not = self.terms.not(is_from_here);
            let never = self.always(is_not, false);
            facts.extend(never.map(|never| self.terms.implies(never, is_untouched)));
        }
        facts
    }
}
