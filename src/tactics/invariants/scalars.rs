//! The table of facts about a loop's scalars.

use indexmap::IndexSet;

use super::guesses::Guesses;
use super::survey::{Survey, is_simple, outcomes};
use super::table::{Layout, Table};
use crate::core::{Op, Sort, Term, Terms};
use crate::effort::guessing::{
    MAX_CONDITIONS, MAX_FACTORS, MAX_FIXED, MAX_OVERSHOOT, MAX_READS, MAX_REDUCTIONS, SIMPLE,
};
use crate::lang::int::Int;

pub(super) fn table(terms: &mut Terms, survey: &Survey, guesses: Guesses, cases: &[Term]) -> Table {
    let of_sort = |sort| {
        survey
            .surroundings
            .iter()
            .copied()
            .filter(|&term| terms.sort(term) == sort)
            .collect::<Vec<_>>()
    };
    let (mut steady, mut flags) = (of_sort(Sort::Int), of_sort(Sort::Bool));
    steady.extend(survey.of_sort(Sort::Int).map(|variable| variable.old));
    flags.extend(survey.of_sort(Sort::Bool).map(|variable| variable.current));
    let moving: Vec<Term> = survey.of_sort(Sort::Int).map(|variable| variable.current).collect();

    let mut layout = Layout::default();
    layout.numbers.extend(&steady);
    if guesses == Guesses::Polynomial {
        // Counters come before their products, and the other variables after: they are the results.
        layout.numbers.extend(survey.counters().map(|(counter, _)| counter.current));
        layout.numbers.extend(products(terms, survey, &moving));
    }
    layout.numbers.extend(with_variants(terms, survey, &survey.reads).into_iter().take(MAX_READS));
    layout.numbers.extend(reductions(terms, survey, &moving));
    layout.numbers.extend(&moving);

    let text = [&survey.tests[..], &survey.branches].concat();
    let unchanged: Vec<Term> =
        survey.of_sort(Sort::Int).map(|v| terms.equal(v.current, v.old)).collect();
    layout.conditions.extend(with_variants(terms, survey, &text).into_iter().take(MAX_CONDITIONS));
    layout.conditions.extend(survey.properties(terms, Sort::Int));
    for (counter, step) in survey.counters().filter(|(_, step)| step.abs() > Int::ONE) {
        let (moved, step) = (terms.sub(counter.current, counter.old), terms.int(step.clone()));
        let rest = terms.rem(moved, step);
        layout.conditions.insert(terms.equal(rest, Term::ZERO));
    }
    layout.bounds = bounds(terms, survey, &moving, &steady);

    let entered: Vec<Term> =
        survey.active.iter().map(|&cond| survey.on_entry(terms, cond)).collect();
    let (active, flags) = (both_ways(terms, &survey.active), both_ways(terms, &flags));
    let phases = [&active[..], &both_ways(terms, &entered), &flags].concat();
    layout.regions.extend(phases.iter().map(|&phase| (vec![phase], true)));
    if guesses == Guesses::Polynomial {
        // A product often counts an inner loop's trips, and is wrong where that loop has none.
        let mut fixed = text.clone();
        fixed.retain(|&cond| survey.on_entry(terms, cond) == cond);
        fixed.truncate(MAX_FIXED);
        for cond in both_ways(terms, &fixed) {
            layout.regions.entry(vec![cond]).or_insert(false);
        }
    }
    if guesses == Guesses::Conditional {
        let conds = both_ways(
            terms,
            &[&text[..text.len().min(MAX_CONDITIONS)], &unchanged, cases].concat(),
        );
        for &cond in &conds {
            layout.regions.entry(vec![cond]).or_insert(false);
        }
        let partners = [&active[..], &flags, &both_ways(terms, cases)].concat();
        for (at, &phase) in active.iter().enumerate() {
            for &partner in &partners[at / 2 * 2 + 2..] {
                layout.regions.entry(vec![phase, partner]).or_insert(false);
            }
        }
    }
    Table::new(terms, layout)
}

fn both_ways(terms: &mut Terms, conds: &[Term]) -> Vec<Term> {
    conds.iter().flat_map(|&cond| [cond, terms.not(cond)]).collect()
}

/// The terms, as they were a trip ago, and at each position that the loop remembers.
fn with_variants(terms: &mut Terms, survey: &Survey, originals: &[Term]) -> IndexSet<Term> {
    let mut all: IndexSet<Term> = originals.iter().copied().collect();
    all.extend(terms.substitute(originals, |terms, term| {
        let (_, step) = survey.counters().find(|(counter, _)| counter.current == term)?;
        let step = terms.int(step.clone());
        Some(terms.sub(term, step))
    }));
    for keeper in survey.of_sort(Sort::Int).filter(|variable| variable.step.is_none()) {
        for value in outcomes(terms, keeper.next) {
            for (counter, _) in survey.counters() {
                let offset = terms.difference(value, counter.current);
                if offset.summands.is_empty() {
                    let offset = terms.sum(&offset);
                    let position = terms.sub(keeper.current, offset);
                    all.extend(terms.substitute(originals, |_, term| {
                        (term == counter.current).then_some(position)
                    }));
                }
            }
        }
    }
    all.retain(|&term| {
        is_simple(terms, term, SIMPLE.2) && !matches!(terms.op(term), Op::Int(_) | Op::Bool(_))
    });
    all
}

/// Where one variable is divided or reduced on each trip, it may be the quotient or the remainder
/// of another.
fn reductions(terms: &mut Terms, survey: &Survey, moving: &[Term]) -> Vec<Term> {
    let results = survey.of_sort(Sort::Int).flat_map(|variable| outcomes(terms, variable.next));
    let is_steady = |by: Term| terms.constant(by).is_some() || survey.surroundings.contains(&by);
    let mut steps: Vec<Term> = results
        .filter(|&step| {
            matches!(terms.op(step), Op::Div | Op::Rem) && is_steady(terms.args(step)[1])
        })
        .collect();
    steps.sort_unstable();
    let mut found = IndexSet::new();
    for step in steps {
        let by = terms.args(step)[1];
        found.extend(moving.iter().map(|&variable| terms.rebuild(step, &[variable, by])));
    }
    found.into_iter().take(MAX_REDUCTIONS).collect()
}

fn products(terms: &mut Terms, survey: &Survey, moving: &[Term]) -> Vec<Term> {
    let counters = survey.counters().map(|(counter, _)| counter.current);
    let steady = survey.surroundings.iter().copied().filter(|&term| terms.sort(term) == Sort::Int);
    let factors: IndexSet<Term> =
        counters.chain(steady.take(MAX_FACTORS.1)).chain(moving.iter().copied()).collect();
    let factors: Vec<Term> = factors.into_iter().take(MAX_FACTORS.0).collect();
    let mut products = Vec::new();
    for (at, &left) in factors.iter().enumerate() {
        products.extend(factors[..=at].iter().map(|&right| terms.mul(left, right)));
    }
    products
}

/// Comparisons of each variable with small constants, those of the text, and other variables.
fn bounds(terms: &mut Terms, survey: &Survey, moving: &[Term], steady: &[Term]) -> IndexSet<Term> {
    let mut bounds = IndexSet::new();
    let mut around = |terms: &mut Terms, sum: Term, offsets: std::ops::RangeInclusive<i64>| {
        for offset in offsets {
            let offset = terms.int(offset);
            bounds.insert(terms.at_most(offset, sum));
        }
    };
    let stride = survey
        .counters()
        .filter_map(|(_, step)| step.abs().to_i64())
        .max()
        .unwrap_or(1)
        .min(MAX_OVERSHOOT);
    for &test in &survey.tests {
        around(terms, terms.args(test)[0], -stride..=stride);
    }
    for (at, &variable) in moving.iter().enumerate() {
        around(terms, variable, -1..=2);
        for constant in
            survey.constants.iter().filter(|&constant| *constant > Int::ONE).rev().take(MAX_FIXED)
        {
            let constant = terms.int(constant.clone());
            let gap = terms.sub(variable, constant);
            around(terms, gap, 0..=1);
        }
        for &other in moving[..at].iter().chain(steady) {
            let gap = terms.sub(variable, other);
            around(terms, gap, -1..=2);
        }
    }
    bounds
}
