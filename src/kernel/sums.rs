//! True facts about the sums in a formula, which the solver sees only as functions.
//!
//! `F(t)` is the sum of `p(k)` for `0 <= k < t`, and for a negative `t` minus that for `t <= k < 0`.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::quantifiers::{Accesses, accesses, matches};
use crate::core::{Func, Op, Sort, Symbol, Term, Terms};
use crate::effort::kernel::{MAX_COMPARED_ENDS, MAX_NEIGHBOURS, NEIGHBOUR_GAP};

/// One `F`: the body of `p`, and what that reads beside its variable.
#[derive(PartialEq, Eq, Hash)]
struct Series {
    body: Term,
    reads: Vec<Term>,
}

pub(super) fn sum_facts(terms: &mut Terms, formula: Term) -> Vec<Term> {
    let mut all: IndexMap<Series, Vec<Term>> = IndexMap::new();
    let parts = terms.reachable(&[formula]);
    for &sum in parts.iter().rev().filter(|&&part| is_sum(terms, part)).take(MAX_NEIGHBOURS) {
        if let (&Op::Apply(Func::Partial(body)), [end, reads @ ..]) =
            (terms.op(sum), terms.args(sum))
        {
            all.entry(Series { body, reads: reads.to_vec() }).or_default().push(*end);
        }
    }
    if all.is_empty() {
        return Vec::new();
    }
    let (read, compares) = (accesses(terms, &[formula]), compares_sums(terms, &parts));
    let mut facts = Vec::new();
    for (series, ends) in all {
        facts.extend(series.steps(terms, &ends, &read));
        let ends = ends.into_iter().take(if compares { MAX_COMPARED_ENDS } else { 0 });
        let ends = IndexSet::<Term>::from_iter(ends.chain([Term::ZERO]));
        for (&low, &high) in ends.iter().flat_map(|low| ends.iter().map(move |high| (low, high))) {
            facts.extend((low != high).then(|| series.growth(terms, low, high)));
        }
    }
    facts
}

fn is_sum(terms: &Terms, term: Term) -> bool {
    matches!(terms.op(term), Op::Apply(Func::Partial(_)))
}

/// Whether an inequality speaks of two sums, or of unknowns that equations tie to sums.
fn compares_sums(terms: &Terms, parts: &[Term]) -> bool {
    let mut totals = FxHashSet::default();
    for [sum] in parts.iter().filter_map(|&part| terms.matches(part, &Op::IsZero)) {
        let summands = Vec::from_iter(terms.linear(sum).summands.into_iter().map(|own| own.0));
        if summands.iter().any(|&own| is_sum(terms, own)) {
            totals.extend(summands.into_iter().filter(|&own| terms.as_symbol(own).is_some()));
        }
    }
    // One of those in each integer term, and whether it has another.
    let mut within: FxHashMap<Term, (Term, bool)> = FxHashMap::default();
    for &part in parts {
        let found = terms.args(part).iter().filter_map(|arg| within.get(arg).copied());
        let found = found.reduce(|one, other| (one.0, one.1 || other.1 || one.0 != other.0));
        if is_sum(terms, part) || totals.contains(&part) {
            within.insert(part, (part, false));
        } else if terms.sort(part) == Sort::Int {
            within.extend(found.map(|found| (part, found)));
        } else if *terms.op(part) == Op::NonNegative && found.is_some_and(|found| found.1) {
            return true;
        }
    }
    false
}

impl Series {
    fn summand(&self, terms: &mut Terms, at: Term) -> Term {
        terms.substitute(&[self.body], |terms, term| match terms.as_symbol(term)? {
            Symbol::Param(0) => Some(at),
            Symbol::Param(position) => Some(self.reads[position - 1]),
            _ => None,
        })[0]
    }

    fn up_to(&self, terms: &mut Terms, end: Term) -> Term {
        terms.apply(Func::Partial(self.body), Sort::Int, &[&[end], &self.reads[..]].concat())
    }

    /// ```text
    ///  F(0) = 0        F(t + 1) = F(t) + p(t)
    /// ```
    ///
    /// The second is used at 0, at each `t` that the formula has, on the way from it to a near one,
    /// and where the formula reads what `p` does.
    fn steps(&self, terms: &mut Terms, ends: &[Term], read: &Accesses) -> Vec<Term> {
        let own = terms.symbol(Symbol::Param(0), Sort::Int);
        let pattern = self.summand(terms, own);
        let mut points = IndexSet::<Term>::from_iter(matches(terms, &[pattern], read));
        for &end in ends.iter().chain([&Term::ZERO]) {
            let gaps = ends.iter().map(|&other| terms.difference(other, end));
            let gaps =
                gaps.filter(|gap| gap.summands.is_empty()).filter_map(|gap| gap.constant.to_i64());
            let steps = gaps.filter(|&gap| gap <= NEIGHBOUR_GAP).fold(1, i64::max);
            points.extend((0..steps).map(|step| terms.add_scaled(end, &step.into(), Term::ONE)));
        }
        let empty = self.up_to(terms, Term::ZERO);
        let mut facts = vec![terms.equal(empty, Term::ZERO)];
        for at in points {
            let (before, added, next) =
                (self.up_to(terms, at), self.summand(terms, at), terms.add(at, Term::ONE));
            let (after, expected) = (self.up_to(terms, next), terms.add(before, added));
            facts.push(terms.equal(after, expected));
        }
        facts
    }

    /// ```text
    ///  s < t ⇒ s ≤ w < t ∧ (p(w) ≥ 0 ⇒ F(t) - F(s) ≥ p(w))        x * x ≥ x        x * x ≥ -x
    /// ```
    ///
    /// `w` is where `p` is least in that range. The other two are used of the squares in `p(w)`.
    fn growth(&self, terms: &mut Terms, low: Term, high: Term) -> Term {
        let args = [&[low, high], &self.reads[..]].concat();
        let at = terms.apply(Func::Least(self.body), Sort::Int, &args);
        let (least, before, after) =
            (self.summand(terms, at), self.up_to(terms, low), self.up_to(terms, high));
        let total = terms.sub(after, before);
        let (is_natural, is_reached) =
            (terms.at_most(Term::ZERO, least), terms.at_most(least, total));
        let mut facts = vec![
            terms.at_most(low, at),
            terms.less(at, high),
            terms.implies(is_natural, is_reached),
        ];
        for square in terms.reachable(&[least]) {
            if let Some([root, _]) = terms.matches(square, &Op::Mul).filter(|[x, y]| x == y) {
                let roots = [root, terms.sub(Term::ZERO, root)];
                facts.extend(roots.map(|root| terms.at_most(root, square)));
            }
        }
        let (has_any, facts) = (terms.less(low, high), terms.and(&facts));
        terms.implies(has_any, facts)
    }
}
