//! Guesses that relate a loop to a recursive call: the recursion is the loop's specification.

use indexmap::IndexSet;

use super::calls::callees;
use super::survey::Survey;
use crate::core::{Sort, Symbol, Term, Terms};
use crate::effort::recursion::MAX_CALL_GUESSES;
use crate::kernel::{Call, Product};

/// A loop either builds up what a call on its counters gives, or has left to do what a call on its
/// variables would.
pub(super) fn guesses(terms: &mut Terms, product: &Product, survey: &Survey) -> Vec<Term> {
    let (names, mut found) = (product.names(), IndexSet::new());
    for callee in callees(product.code()) {
        let definition = names.procedure(callee);
        // The loop's own copy of each variable that the callee uses, or else one that it leaves alone.
        let global = |&slot| {
            let own =
                survey.variables.iter().find(|own| own.var.slot() == slot).map(|own| own.current);
            let is_copy = |&term: &Term| matches!(terms.as_symbol(term), Some(Symbol::Current(var)) if var.slot() == slot);
            let steady =
                survey.surroundings.iter().chain(&survey.other_arrays).copied().find(is_copy);
            own.or(steady).unwrap_or_else(|| terms.symbol(Symbol::Input(slot), names.sort(slot)))
        };
        let globals: Vec<Term> = definition.inputs[definition.arity..].iter().map(global).collect();
        let on_entry: Vec<Term> =
            globals.iter().map(|&global| survey.on_entry(terms, global)).collect();
        for args in arguments(terms, survey, definition.arity) {
            let done = Call(callee, [&args[..], &on_entry].concat());
            let (returns, outputs) = (done.returns(terms), done.outputs(terms, names));
            for (own, &output) in survey
                .variables
                .iter()
                .flat_map(|own| outputs.iter().map(move |output| (own, output)))
            {
                if own.sort == terms.sort(output) {
                    let same = terms.same(own.current, output);
                    found.insert(terms.implies(returns, same));
                }
            }

            let left = Call(callee, [args, globals.clone()].concat());
            let whole =
                Call(callee, left.1.iter().map(|&input| survey.on_entry(terms, input)).collect());
            let mut facts = vec![left.returns(terms)];
            for (now, before) in
                left.outputs(terms, names).into_iter().zip(whole.outputs(terms, names))
            {
                facts.push(terms.same(now, before));
                for own in survey
                    .of_sort(Sort::Int)
                    .filter(|_| terms.sort(now) == Sort::Int)
                    .collect::<Vec<_>>()
                {
                    for combine in [Terms::add, Terms::mul, larger, smaller] {
                        let sides =
                            [combine(terms, own.current, now), combine(terms, own.old, before)];
                        facts.push(terms.equal(sides[0], sides[1]));
                    }
                }
            }
            let returns = whole.returns(terms);
            found.extend(facts.into_iter().map(|fact| terms.implies(returns, fact)));
        }
    }
    found.into_iter().filter(|&fact| fact != Term::TRUE).collect()
}

pub(super) fn larger(terms: &mut Terms, left: Term, right: Term) -> Term {
    let less = terms.less(left, right);
    terms.ite(less, right, left)
}

pub(super) fn smaller(terms: &mut Terms, left: Term, right: Term) -> Term {
    let less = terms.less(left, right);
    terms.ite(less, left, right)
}

/// Distinct scalars of the loop, of which one at least changes. One counter may be a trip off.
fn arguments(terms: &mut Terms, survey: &Survey, arity: usize) -> Vec<Vec<Term>> {
    let moving: Vec<Term> = survey.of_sort(Sort::Int).map(|own| own.current).collect();
    let steady = survey.surroundings.iter().filter(|&&own| terms.sort(own) == Sort::Int);
    let choices: Vec<Term> = moving.iter().chain(steady).copied().collect();
    let mut lists = vec![Vec::new()];
    for _ in 0..arity {
        let longer = lists.iter().flat_map(|list: &Vec<Term>| {
            choices
                .iter()
                .filter(|own| !list.contains(own))
                .map(move |&own| [&list[..], &[own]].concat())
        });
        lists = longer.take(MAX_CALL_GUESSES).collect();
    }
    lists.retain(|list| list.iter().any(|own| moving.contains(own)));
    for list in lists.clone() {
        for (counter, step) in survey.counters() {
            let (at, step) =
                (list.iter().position(|&own| own == counter.current), terms.int(step.clone()));
            for shift in [Terms::sub, Terms::add] {
                lists.extend(at.map(|at| {
                    [&list[..at], &[shift(terms, list[at], step)], &list[at + 1..]].concat()
                }));
            }
        }
    }
    lists.truncate(MAX_CALL_GUESSES);
    lists
}
