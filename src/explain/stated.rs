//! Steps that only state a choice of the certificate, and need no state of the program.

use super::sites::lines;
use super::tree::{Fact, Step};
use super::words::{code, listed};
use crate::certificate::{
    Chase, Contract, Definition, Formula, LoopName, Pairing, Permutation, Reshape,
};
use crate::core::{Program, Stmt, each_statement};
use crate::lang::source::Span;
use crate::lang::syntax::wording::count;
use crate::lang::version::Version;

pub(super) fn reshaping(name: LoopName, how: Reshape) -> Step {
    let (rule, effect) = match how {
        Reshape::Peel(trips) => {
            ("peel", format!("has {} unrolled in front of it", count(trips, "trip")))
        }
        Reshape::Follow(trips) => {
            let trips = count(trips, "trip");
            ("follow", format!("makes {trips} for each of the other's, and then finishes"))
        }
        Reshape::Sink(_) => ("sink", "keeps step with the other's inner loop".to_owned()),
        Reshape::Join => ("join", "is fused with the next, which is independent of it".to_owned()),
    };
    Step::new(rule, format!("the loop {name} {effect}"))
}

pub(super) fn permuting(name: LoopName, how: Permutation) -> Step {
    let (rule, effect) = match how {
        Permutation::Interchange => ("interchange", "changes places with the loop inside it"),
        Permutation::Fuse => ("fuse", "is fused with the next"),
    };
    Step::new(rule, format!("the loop {name} {effect}, as the trips that are reordered commute"))
}

pub(super) fn contract(
    program: &Program,
    Contract { calls, given, ensures, .. }: &Contract,
) -> Step {
    let scenario = &program.scenario;
    let spans = calls
        .iter()
        .filter_map(|(own, name)| Some((*own, scenario.program(*own).definitions.get(name)?.span)));
    let names: Vec<String> = calls.iter().map(|(own, name)| format!("`{name}` in {own}")).collect();
    let facts = |all: &[Formula]| all.iter().map(|it| Fact::Formula(it.to_string())).collect();
    Step {
        lines: lines(program, spans.clone().map(|own| own.1)),
        code: code(spans.map(|(own, span)| (own, scenario.sources().slice(span).to_owned()))),
        before: facts(given),
        after: facts(ensures),
        ..Step::new("calls", format!("a contract for a call of {}", listed(&names)))
    }
}

/// A pairing in a product of so many versions.
pub(super) fn stated_pairing(pairing: &Pairing, mut text: String, versions: usize) -> Step {
    for wait in &pairing.waits {
        text += &format!("; {} waits while `{}`", wait.waiting, wait.cond);
    }
    for Chase { chasing, trips, cond } in &pairing.chases {
        let trips = count(*trips, "trip");
        text += &match pairing.loops.contains(chasing) {
            true => format!("; {chasing} first makes up to {trips}"),
            false => format!("; {chasing} keeps up, by up to {trips} at a time, while `{cond}`"),
        };
    }
    let equations = pairing.definitions.iter().map(Definition::equation);
    Step {
        invariant: invariant(pairing, versions),
        hints: equations.chain(pairing.facts.iter().map(ToString::to_string)).collect(),
        ..Step::new("loops", text)
    }
}

/// The invariant, with the equations between copies of one variable chained.
fn invariant(pairing: &Pairing, versions: usize) -> Vec<Fact> {
    let (mut chains, mut others) = (indexmap::IndexMap::<_, Vec<String>>::new(), Vec::new());
    for definition @ Definition { variable, version, value, .. } in &pairing.definitions {
        let (copy, value) = (|own: Version| variable.tagged(own).to_string(), value.to_string());
        match Version::ALL.into_iter().any(|own| copy(own) == value) {
            true => {
                chains.entry((variable, value.clone())).or_insert(vec![value]).push(copy(*version))
            }
            false => others.push(definition.equation()),
        }
    }
    let chains = chains.into_iter().map(|((variable, _), copies)| match copies.len() == versions {
        true => Fact::Agree(variable.to_string(), copies),
        false => Fact::Formula(copies.join(" == ")),
    });
    let others = others.into_iter().chain(pairing.facts.iter().map(ToString::to_string));
    chains.chain(others.map(Fact::Formula)).collect()
}

pub(super) fn loop_span(code: &[Stmt], name: LoopName) -> Vec<Span> {
    let mut spans = Vec::new();
    each_statement(code, &mut |stmt| match stmt {
        Stmt::Loop(repeat) if repeat.name() == Some(name) => spans.push(repeat.span),
        _ => {}
    });
    spans
}
