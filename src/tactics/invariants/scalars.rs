//! The table of facts about a loop's scalars.

use indexmap::IndexSet;

use super::guesses::Guesses;
use super::survey::{Survey, is_simple};
use super::table::{Layout, Table};
use crate::core::{Op, Sort, Term, Terms};
use crate::effort::guessing::{
    MAX_CONDITIONS, MAX_DEGREE, MAX_FACTORS, MAX_FIXED, MAX_MONOMIALS, MAX_OVERSHOOT, MAX_READS,
    MAX_REDUCTIONS, SIMPLE,
};
use crate::lang::int::Int;
use crate::tactics::skim::outcomes;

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
    if guesses != Guesses::Closed {
        let reads = with_variants(terms, survey, &survey.reads);
        layout.numbers.extend(reads.into_iter().take(MAX_READS));
        layout.numbers.extend(&survey.projections);
    }
    layout.numbers.extend(reductions(terms, survey, &moving));
    layout.numbers.extend(periods(terms, survey));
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
    // Each bound that holds by accident costs a query, and these proofs seldom need the many.
    let is_lean =
        guesses == Guesses::Closed || (guesses == Guesses::Linear && !survey.lags.is_empty());
    layout.bounds = match is_lean {
        true => few_bounds(terms, survey),
        false => bounds(terms, survey, &moving, &steady),
    };

    let entered: Vec<Term> =
        survey.active.iter().map(|&cond| survey.on_entry(terms, cond)).collect();
    let (active, flags) = (both_ways(terms, &survey.active), both_ways(terms, &flags));
    let phases = [&active[..], &both_ways(terms, &entered), &flags].concat();
    layout
        .regions
        .extend(phases.iter().map(|&phase| (vec![phase], !is_lean || flags.contains(&phase))));
    for region in lags(terms, survey) {
        layout.regions.entry(vec![region]).or_insert(false);
    }
    // A chaser may keep in a flag what its leader keeps in the place that it has got to.
    if let Some(&chasing) = survey.active.last().filter(|_| !survey.lags.is_empty()) {
        let branches = &survey.chased_branches[..survey.chased_branches.len().min(MAX_FIXED)];
        let starts = survey.counters().map(|(own, _)| terms.equal(own.current, own.old));
        let conds: Vec<Term> = starts.take(1).chain(branches.iter().copied()).collect();
        for cond in both_ways(terms, &conds) {
            layout.regions.entry(vec![chasing, cond]).or_insert(false);
        }
    }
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

/// That a chaser is level with its leader, so far behind that no trip fits, or further off.
fn lags(terms: &mut Terms, survey: &Survey) -> Vec<Term> {
    let mut regions = Vec::new();
    for (lags, stride) in &survey.lags {
        regions.extend([*lags, terms.not(*lags)]);
        let (atom, holds) = terms.literal(*lags);
        let Some([sum]) = terms.matches(atom, &Op::NonNegative) else { continue };
        for short in 1..=stride.to_i64().unwrap_or(1).min(MAX_OVERSHOOT) + 1 {
            let value = terms.int(if holds { -short } else { short - 1 });
            regions.push(terms.equal(sum, value));
        }
    }
    regions
}

/// For each test of a remainder, how often it has held, up to a constant.
fn periods(terms: &mut Terms, survey: &Survey) -> Vec<Term> {
    let mut found = Vec::new();
    for &test in &survey.branches {
        let Some([sum]) = terms.matches(test, &Op::IsZero) else { continue };
        let sum = terms.linear(sum);
        let [(rest, _)] = sum.summands[..] else { continue };
        let Some([moving, modulus]) = terms.matches(rest, &Op::Rem) else { continue };
        let counter = survey
            .counters()
            .find(|own| !terms.linear(moving).coefficient(own.0.current).is_zero());
        let Some((_, step)) = counter.filter(|_| terms.constant(modulus).is_some()) else {
            continue;
        };
        let offset = &sum.constant - &Int::from(!step.is_negative());
        let passed = terms.add_scaled(moving, &offset, Term::ONE);
        let count = terms.div(passed, modulus);
        found.extend([survey.on_entry(terms, count), count]);
    }
    found.truncate(MAX_REDUCTIONS);
    found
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
    // Higher powers are many, so they are only of what a nest's trips are counted by.
    let sizes =
        survey.tests.iter().chain(&survey.branches).flat_map(|&test| terms.reachable(&[test]));
    let sizes: IndexSet<Term> = sizes.filter(|size| factors.contains(size)).collect();
    let mut monomials: IndexSet<Term> = sizes.clone();
    for _ in 1..MAX_DEGREE {
        let pairs =
            monomials.iter().flat_map(|&left| sizes.iter().map(move |&right| (left, right)));
        let higher: IndexSet<Term> = pairs.map(|(left, right)| terms.mul(left, right)).collect();
        if higher.len() > MAX_MONOMIALS {
            break;
        }
        products.extend(&higher);
        monomials = higher;
    }
    products
}

/// How far a counter may overshoot its bound, and each variable's sign and direction.
fn few_bounds(terms: &mut Terms, survey: &Survey) -> IndexSet<Term> {
    let mut bounds = overshoots(terms, survey);
    for own in survey.of_sort(Sort::Int) {
        for (low, high) in
            [(Term::ZERO, own.current), (own.old, own.current), (own.current, own.old)]
        {
            bounds.insert(terms.at_most(low, high));
        }
    }
    bounds
}

fn overshoots(terms: &mut Terms, survey: &Survey) -> IndexSet<Term> {
    let strides = survey.counters().filter_map(|(_, step)| step.abs().to_i64());
    let (stride, mut bounds) = (strides.max().unwrap_or(1).min(MAX_OVERSHOOT), IndexSet::new());
    for (&test, offset) in
        survey.tests.iter().flat_map(|test| (-stride..=stride).map(move |own| (test, own)))
    {
        let offset = terms.int(offset);
        bounds.insert(terms.at_most(offset, terms.args(test)[0]));
    }
    bounds
}

/// Comparisons of each variable with small constants, those of the text, and other variables.
fn bounds(terms: &mut Terms, survey: &Survey, moving: &[Term], steady: &[Term]) -> IndexSet<Term> {
    let mut bounds = overshoots(terms, survey);
    let mut around = |terms: &mut Terms, sum: Term, offsets: std::ops::RangeInclusive<i64>| {
        for offset in offsets {
            let offset = terms.int(offset);
            bounds.insert(terms.at_most(offset, sum));
        }
    };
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
