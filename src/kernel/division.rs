//! Linear facts about division by an unknown, which a solver is slow to find or never finds.

use indexmap::IndexSet;

use crate::core::{Op, Term, Terms};
use crate::effort::kernel::{MAX_NEIGHBOURS, NEIGHBOUR_GAP, SEARCHED_TERMS};
use crate::lang::int::Int;

/// For `m > 0`, and `a = q * m + r` as the language divides:
///
/// ```text
///  0 ≤ r < m        0 ≤ r + d - c * m < m  ⇒  (a + d) / m = q + c  ∧  (a + d) % m = r + d - c * m
/// ```
///
/// The second is used for `c` from -1 to 1, between the dividends of the formula that differ by a
/// small constant `d`, and from 0 to each dividend.
pub(super) fn division_facts(terms: &mut Terms, formula: Term) -> Vec<Term> {
    let divides =
        |&term: &Term| matches!(terms.op(term), Op::Div | Op::Rem) && terms.is_nonlinear(term);
    let found = terms.nearest(&[formula], SEARCHED_TERMS).into_iter().filter(divides);
    let mut divisions: IndexSet<(Term, Term)> =
        found.map(|term| (terms.args(term)[0], terms.args(term)[1])).collect();
    divisions.truncate(MAX_NEIGHBOURS);
    let mut all = Vec::new();
    for &(dividend, by) in &divisions {
        let (quotient, rest) = (terms.div(dividend, by), terms.rem(dividend, by));
        let mut facts = vec![is_below(terms, rest, by)];
        let mut starts = vec![(Term::ZERO, Term::ZERO, dividend)];
        for &(other, _) in divisions.iter().filter(|other| other.1 == by) {
            let gap = terms.difference(dividend, other);
            if gap.summands.is_empty() && (Int::ONE..=NEIGHBOUR_GAP.into()).contains(&gap.constant)
            {
                starts.push((terms.div(other, by), terms.rem(other, by), terms.sum(&gap)));
            }
        }
        for (earlier, left, gap) in starts {
            for carry in [-1, 0, 1].map(Int::small) {
                let moved = terms.add(left, gap);
                let moved = terms.add_scaled(moved, &-&carry, by);
                let carried = terms.add_scaled(earlier, &carry, Term::ONE);
                let both = [terms.equal(quotient, carried), terms.equal(rest, moved)];
                let (fits, both) = (is_below(terms, moved, by), terms.and(&both));
                facts.push(terms.implies(fits, both));
            }
        }
        let (is_positive, facts) = (terms.less(Term::ZERO, by), terms.and(&facts));
        all.push(terms.implies(is_positive, facts));
    }
    all
}

/// `0 <= value < bound`.
fn is_below(terms: &mut Terms, value: Term, bound: Term) -> Term {
    let both = [terms.at_most(Term::ZERO, value), terms.less(value, bound)];
    terms.and(&both)
}
