//! The proof sketch, printed from the certificate that was checked.

use std::collections::{BTreeMap, BTreeSet};

use super::outcome::Step;
use crate::certificate::{
    Certificate, Choice, Claim, Leaf, Lemma, LoopName, Pairing, Relation, Reshape, Rule,
};
use crate::core::{Stmt, each_statement};
use crate::lang::diff::Edits;
use crate::lang::syntax::print;
use crate::lang::version::Version;
use crate::tactics::Goal;

/// A longer list ends with a count of the rest.
const MAX_LINES: usize = 40;
const MAX_WIDTH: usize = 100;

fn line(text: String) -> Step {
    Step { text, details: Vec::new() }
}

fn heading(text: String, mut details: Vec<Step>) -> Step {
    if details.len() > MAX_LINES + 1 {
        let rest = details.split_off(MAX_LINES).len();
        details.push(line(format!("and {rest} more")));
    }
    Step { text, details }
}

fn listed(words: &[impl ToString]) -> String {
    let words: Vec<String> = words.iter().map(ToString::to_string).collect();
    match words.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => words.concat(),
    }
}

pub(super) fn sketch(goal: &mut Goal<'_>, certificate: &Certificate) -> Vec<Step> {
    let mut lines = BTreeMap::new();
    for code in &goal.program.versions {
        each_statement(code, &mut |stmt| {
            if let Stmt::Loop(repeat) = stmt {
                let line = goal.program.scenario.sources().line_column(repeat.span).0;
                lines.extend(repeat.name().map(|name| (name, line)));
            }
        });
    }
    let (holes, lines) = (holes(goal.edits), Lines(lines));
    let lemmas = certificate.lemmas.iter().map(|each| lemma(goal, &lines, each));
    std::iter::once(holes).chain(lemmas).collect()
}

fn holes(edits: &Edits) -> Step {
    let hole = |hole: usize| {
        let fillings = edits.edits.iter().map(|edit| {
            let text =
                print::statements(&edit[hole], 0).split_whitespace().collect::<Vec<_>>().join(" ");
            match text.char_indices().nth(MAX_WIDTH) {
                Some((cut, _)) => format!("{} ...", &text[..cut]),
                None if text.is_empty() => "(nothing)".to_owned(),
                None => text,
            }
        });
        let groups = alike(&fillings.collect::<Vec<_>>());
        heading(
            format!("hole {}", hole + 1),
            groups
                .into_iter()
                .map(|(text, versions)| line(format!("{}: {text}", listed(&versions))))
                .collect(),
        )
    };
    let text = match edits.holes() {
        0 => "The versions share all their statements.".to_owned(),
        1 => "The versions differ in one hole.".to_owned(),
        count => format!("The versions differ in {count} holes."),
    };
    heading(text, (0..edits.holes()).map(hole).collect())
}

/// Each distinct value, with the versions that have it.
fn alike<T: PartialEq + Clone>(values: &[T]) -> Vec<(T, Vec<Version>)> {
    let mut groups: Vec<(T, Vec<Version>)> = Vec::new();
    for (value, version) in values.iter().zip(Version::ALL) {
        match groups.iter_mut().find(|group| group.0 == *value) {
            Some(group) => group.1.push(version),
            None => groups.push((value.clone(), vec![version])),
        }
    }
    groups
}

/// The line of each loop.
struct Lines(BTreeMap<LoopName, usize>);

impl Lines {
    fn place(&self, name: LoopName) -> String {
        format!("line {} of {}", self.0[&LoopName { copy: 1, ..name }], name.version)
    }
}

fn claim(claim: &Claim) -> String {
    const NAMED: usize = 6;
    let mut outputs: Vec<String> =
        claim.outputs.iter().take(NAMED).map(|own| format!("`{own}`")).collect();
    outputs.extend(
        (claim.outputs.len() > NAMED).then(|| format!("{} more", claim.outputs.len() - NAMED)),
    );
    match claim.relation {
        _ if outputs.is_empty() => "there is no output to be in conflict".to_owned(),
        Relation::Equal(left, right) => format!("{left} and {right} agree on {}", listed(&outputs)),
        Relation::Refines { old, new } => {
            format!("{new} fails, or agrees with {old} on {}", listed(&outputs))
        }
        Relation::ConflictFree => format!("there is no conflict in {}", listed(&outputs)),
    }
}

fn lemma(goal: &mut Goal<'_>, lines: &Lines, lemma: &Lemma) -> Step {
    let claims: Vec<String> = lemma.claims.iter().map(claim).collect();
    let mut details = summaries(goal, lines, lemma);
    details.extend(lemma.steps.iter().filter_map(|step| match *step {
        Rule::Reshape(name, how) => {
            Some(line(format!("the loop at {} {}", lines.place(name), reshaped(how))))
        }
        _ => None,
    }));
    let text = match &lemma.leaf {
        Leaf::Identical => "Versions with the same code agree:".to_owned(),
        Leaf::Execute(choices) => {
            details.extend(chosen(lines, choices));
            "By rewriting, with each loop summarised by the slice that each variable depends on:"
                .to_owned()
        }
        Leaf::Product(pairings) => {
            details.extend(pairings.iter().map(|each| pairing(lines, each)));
            let versions: BTreeSet<Version> =
                lemma.claims.iter().flat_map(|own| own.relation.versions()).collect();
            let text = format!(
                "By the product of {}, {}.",
                listed(&Vec::from_iter(versions)),
                listed(&claims)
            );
            return heading(text, details);
        }
    };
    details.extend(claims.into_iter().map(line));
    heading(text, details)
}

/// The fragments of a product, and the loops that it does not pair.
fn summaries(goal: &mut Goal<'_>, lines: &Lines, lemma: &Lemma) -> Vec<Step> {
    let Leaf::Product(pairings) = &lemma.leaf else { return Vec::new() };
    let Ok(subgoal) = goal.kernel.subgoal(&lemma.claims, &lemma.steps) else { return Vec::new() };
    let first_copy = |name: &LoopName| LoopName { copy: 1, ..*name };
    let paired: BTreeSet<LoopName> =
        pairings.iter().flat_map(|own| &own.loops).map(first_copy).collect();
    let (mut fragments, mut loops) = (BTreeMap::new(), BTreeSet::new());
    let mut pending: Vec<&Stmt> =
        subgoal.versions.iter().flat_map(|own| &*subgoal.code[own.index()]).collect();
    while let Some(stmt) = pending.pop() {
        match stmt {
            Stmt::Fragment(own) => {
                _ = fragments.entry(own.number).or_insert_with(|| own.spell(&subgoal.names))
            }
            Stmt::Loop(own)
                if own.name().is_some_and(|name| !paired.contains(&first_copy(&name))) =>
            {
                loops.extend(own.name().map(|name| lines.0[&first_copy(&name)]));
            }
            _ => pending.extend(stmt.blocks().into_iter().flatten()),
        }
    }
    let fragments: Vec<Step> = fragments.into_values().map(line).collect();
    let shared = (!fragments.is_empty())
        .then(|| heading("shared code is summarised as".to_owned(), fragments));
    let loops = loops.into_iter().map(|at| line(format!("the loop at line {at} is summarised")));
    shared.into_iter().chain(loops).collect()
}

fn chosen(lines: &Lines, choices: &[Choice]) -> Vec<Step> {
    let describe = |choice: &Choice| match choice {
        Choice::Equate(later, earlier) => {
            Some(format!("`{later}` is another spelling of `{earlier}`"))
        }
        Choice::Reverse(name, variable) => Some(format!(
            "the loop at {} is turned round for `{variable}`, whose updates commute",
            lines.place(*name)
        )),
        Choice::Fold(..) => None,
    };
    choices.iter().filter_map(describe).map(line).collect()
}

fn pairing(lines: &Lines, pairing: &Pairing) -> Step {
    let places: Vec<String> = pairing.loops.iter().map(|&name| lines.place(name)).collect();
    let mut text = match places.len() {
        1 => format!("the loop at {} runs alone, ", places[0]),
        _ => format!("the loops at {} run together, ", listed(&places)),
    };
    for wait in &pairing.waits {
        text += &format!("{} waiting while `{}`, ", wait.waiting.version, wait.cond);
    }
    let equations = pairing.definitions.iter().map(|definition| definition.equation());
    let details: Vec<Step> =
        equations.chain(pairing.facts.iter().map(ToString::to_string)).map(line).collect();
    text += if details.is_empty() { "with no invariant" } else { "under the invariant" };
    Step { text, details }
}

fn reshaped(reshape: Reshape) -> String {
    let trips = |count| if count == 1 { "one trip".to_owned() } else { format!("{count} trips") };
    match reshape {
        Reshape::Peel(count) => format!("has {} unrolled in front of it", trips(count)),
        Reshape::Follow(stride) => {
            format!("makes {} for each of the other's, and then finishes", trips(stride))
        }
        Reshape::Sink(_) => "keeps step with the other's inner loop".to_owned(),
        Reshape::Join => "is fused with the next, which is independent of it".to_owned(),
    }
}
