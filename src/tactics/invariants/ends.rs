//! Guesses for a loop into which one version has sunk its set-up, or the code that follows it.

use super::survey::Survey;
use crate::core::{
    Executor, Loop, Op, Sort, Stmt, Symbol, Term, Terms, Unbound, expression, outermost_loops,
};
use crate::kernel::Product;
use crate::lang::budget::{Deadline, OutOfTime};
use crate::tactics::skim::{Skip, contains};

/// That copies are equal except before the first trip or after the last, and that once the loop
/// has ended the code after it makes the outputs equal.
pub(super) fn guesses(
    terms: &mut Terms,
    product: &Product,
    (repeat, following): (&Loop, &[Stmt]),
    survey: &Survey,
    deadline: Deadline,
) -> Result<Vec<Term>, OutOfTime> {
    let singles_out_a_trip = |&test: &Term| {
        let parts = terms.reachable(&[test]);
        survey.counters().any(|(counter, _)| contains(terms, test, counter.current))
            && !parts
                .iter()
                .any(|&part| matches!(terms.op(part), Op::Select | Op::Apply(_) | Op::Rem))
    };
    let is_sunk = survey.branches.iter().any(singles_out_a_trip);
    let Some((counter, _)) = survey.counters().next().filter(|_| is_sunk) else {
        return Ok(Vec::new());
    };
    let (each, is_first) =
        (terms.symbol(Symbol::Each, Sort::Int), terms.equal(counter.current, counter.old));
    let equal = |terms: &mut Terms, one, other| {
        let [one, other] = [one, other].map(|value| terms.cell(value, each));
        terms.equal(one, other)
    };
    let mut executor = Executor::new(terms, product.names(), Unbound::Placeholder, deadline);
    let (goes_on, mut facts) = (executor.evaluate(&repeat.cond), Vec::new());
    if outermost_loops(following).is_empty() {
        let ended = executor.terms.not(goes_on);
        executor.run(following, &mut Skip)?;
        let results = Vec::from_iter(executor.values(product.results()));
        for (at, &(var, value)) in results.iter().enumerate() {
            for &(_, other) in results[..at].iter().filter(|own| own.0.slot() == var.slot()) {
                let agree = equal(executor.terms, value, other);
                facts.push(executor.terms.implies(ended, agree));
            }
        }
    }
    let has_begun = terms.not(is_first);
    let phases = [goes_on, has_begun, terms.and(&[goes_on, has_begun])];
    for own in &survey.variables {
        for &version in product.versions().iter().filter(|&&other| other != own.var.version()) {
            let copy = terms.symbol(Symbol::Current(own.var.slot().of(version)), own.sort);
            let agree = equal(terms, own.current, copy);
            facts.extend(phases.map(|phase| terms.implies(phase, agree)));
        }
    }
    facts.retain(|&fact| expression(terms, fact).is_some());
    Ok(facts)
}
