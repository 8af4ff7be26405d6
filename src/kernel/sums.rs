//! True facts about the sums in a formula, which the solver sees only as functions.
//!
//! `F(t)` is the sum of `p(k)` for `0 <= k < t`, and for a negative `t` minus that for `t <= k < 0`.

use indexmap::{IndexMap, IndexSet};

use super::quantifiers::{accesses, matches};
use crate::core::{Func, Op, Sort, Symbol, Term, Terms};
use crate::effort::kernel::{MAX_NEIGHBOURS, NEIGHBOUR_GAP};

/// ```text
///  F(0) = 0        F(t + 1) = F(t) + p(t)
/// ```
///
/// The second is used at 0, at each `t` that the formula has, on the way from it to a near one, and
/// where the formula reads what `p` does.
pub(super) fn sum_facts(terms: &mut Terms, formula: Term) -> Vec<Term> {
    let mut series: IndexMap<(Term, Vec<Term>), Vec<Term>> = IndexMap::new();
    let mut sums = terms.reachable(&[formula]);
    sums.retain(|&term| matches!(terms.op(term), Op::Apply(Func::Partial(_))));
    for &sum in sums.iter().rev().take(MAX_NEIGHBOURS) {
        if let (&Op::Apply(Func::Partial(body)), [end, reads @ ..]) =
            (terms.op(sum), terms.args(sum))
        {
            series.entry((body, reads.to_vec())).or_default().push(*end);
        }
    }
    let read =
        accesses(terms, if series.is_empty() { &[] } else { std::slice::from_ref(&formula) });
    let mut facts = Vec::new();
    for ((body, reads), ends) in series {
        let summand = |terms: &mut Terms, at: Term| {
            terms.substitute(&[body], |terms, term| match terms.as_symbol(term)? {
                Symbol::Param(0) => Some(at),
                Symbol::Param(position) => Some(reads[position - 1]),
                _ => None,
            })[0]
        };
        let up_to = |terms: &mut Terms, end: Term| {
            terms.apply(Func::Partial(body), Sort::Int, &[&[end], &reads[..]].concat())
        };
        let own = terms.symbol(Symbol::Param(0), Sort::Int);
        let pattern = summand(terms, own);
        let mut points = IndexSet::<Term>::from_iter(matches(terms, &[pattern], &read));
        for &end in ends.iter().chain([&Term::ZERO]) {
            let gaps = ends.iter().map(|&other| terms.difference(other, end));
            let gaps =
                gaps.filter(|gap| gap.summands.is_empty()).filter_map(|gap| gap.constant.to_i64());
            let steps = gaps.filter(|&gap| gap <= NEIGHBOUR_GAP).fold(1, i64::max);
            points.extend((0..steps).map(|step| terms.add_scaled(end, &step.into(), Term::ONE)));
        }
        let empty = up_to(terms, Term::ZERO);
        facts.push(terms.equal(empty, Term::ZERO));
        for at in points {
            let (before, added, next) =
                (up_to(terms, at), summand(terms, at), terms.add(at, Term::ONE));
            let (after, expected) = (up_to(terms, next), terms.add(before, added));
            facts.push(terms.equal(after, expected));
        }
    }
    facts
}
