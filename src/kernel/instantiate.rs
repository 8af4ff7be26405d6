//! Instances of facts that hold at every index, at the indices that a formula reads.
//!
//! Any instance is true, so the choice affects only which proofs are found.

use indexmap::IndexSet;

use crate::core::{Op, Sort, Symbol, Term, Terms};
use crate::effort::kernel::{MAX_FACTS, MAX_INSTANCES, SEARCHED_TERMS, SMALL_INDEX};
use crate::lang::int::Int;

pub(super) fn instances(terms: &mut Terms, general: &[Term], formula: Term) -> Vec<Term> {
    let mut found = Vec::new();
    if formula == Term::FALSE {
        return found;
    }
    let each = terms.symbol(Symbol::Each, Sort::Int);
    // A later fact's instances read the arrays that an earlier fact is about.
    for &fact in general.iter().rev().take(MAX_FACTS) {
        let patterns = reads(terms, &[fact]);
        let mut indices = IndexSet::new();
        let mut wanted = reads(terms, &[&[formula], &found[..]].concat());
        wanted.retain(|read| {
            !patterns.contains(read) || terms.linear(read.1).coefficient(each).is_zero()
        });
        for (array, index) in wanted {
            for (_, pattern) in patterns.iter().filter(|(other, _)| *other == array) {
                let sign = terms.linear(*pattern).coefficient(each);
                if sign.abs() == Int::ONE {
                    let mut solution = terms.linear(each);
                    solution.add_scaled(&sign, &terms.difference(index, *pattern));
                    indices.insert(terms.sum(&solution));
                }
            }
        }
        let mut indices: Vec<Term> = indices.into_iter().filter(|&index| index != each).collect();
        indices.sort_by_cached_key(|&index| terms.nearest(&[index], SMALL_INDEX).len());
        found.extend(
            indices.into_iter().take(MAX_INSTANCES).map(|index| terms.replace(fact, each, index)),
        );
    }
    found
}

/// Each read, as its index and every array that it may find its value in.
fn reads(terms: &Terms, roots: &[Term]) -> IndexSet<(Term, Term)> {
    let selects = terms.nearest(roots, SEARCHED_TERMS).into_iter();
    selects
        .filter_map(|term| terms.matches(term, &Op::Select))
        .flat_map(|[array, index]| {
            terms.history(array).into_iter().map(move |origin| (origin, index))
        })
        .filter(|(origin, _)| !matches!(terms.op(*origin), Op::Store | Op::Ite))
        .collect()
}
