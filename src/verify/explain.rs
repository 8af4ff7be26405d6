//! The proof sketch, in the programs' own names.

use std::collections::{BTreeMap, BTreeSet};

use super::job::Job;
use super::{Step, Strategy};
use crate::ir::{Loop, Output, Pace, Stmt, each_statement};
use crate::lang::source::Span;
use crate::lang::syntax::print;
use crate::lang::version::Version;
use crate::logic::spell;
use crate::product::{Combined, Reshape};
use crate::prove::{Invariant, constant_slots, minimise};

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

pub(super) fn sketch(job: &mut Job<'_>) -> Vec<Step> {
    let mut steps = vec![holes(job)];
    if job.options.strategy == Strategy::Auto {
        steps.extend(reversals(job));
        steps.extend(rewriting(job));
    }
    for (product, invariants) in std::mem::take(&mut job.proofs) {
        steps.push(lemma(job, &product, &invariants));
    }
    steps
}

fn holes(job: &Job<'_>) -> Step {
    let hole = |hole: usize| {
        let fillings = job.edits.edits.iter().map(|edit| {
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
    let text = match job.edits.holes() {
        0 => "The versions share all their statements.".to_owned(),
        1 => "The versions differ in one hole.".to_owned(),
        count => format!("The versions differ in {count} holes."),
    };
    heading(text, (0..job.edits.holes()).map(hole).collect())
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

fn output_name(job: &Job<'_>, output: &Output) -> String {
    format!("`{}`", job.lowered.names.spell(output.slot, ""))
}

fn reversals(job: &Job<'_>) -> impl Iterator<Item = Step> {
    let line_of = |&span: &Span| job.scenario.sources().line_column(span).0;
    let lines: BTreeSet<_> = job.ledger.reversed_loops().iter().map(line_of).collect();
    lines.into_iter().map(|at| {
        line(format!(
            "The loop at line {at} is turned round, for the variables whose updates commute."
        ))
    })
}

fn rewriting(job: &Job<'_>) -> Option<Step> {
    let in_a_lemma = |output: &Output| {
        job.proofs.iter().any(|(product, _)| product.plan().outputs.contains(output))
    };
    let finding = |output: &Output| {
        let first_alike = Version::ALL.map(|version| {
            Version::ALL
                .into_iter()
                .find(|&other| job.ledger.rewrites_alike(output, (other, version)))
        });
        let groups = alike(&first_alike).into_iter().filter(|(_, versions)| versions.len() > 1);
        let groups: Vec<String> = groups.map(|(_, versions)| listed(&versions)).collect();
        let text = match job
            .ledger
            .missing_equalities(output, |pair| job.ledger.rewrites_alike(output, pair))
        {
            None if job.ledger.is_proved(output) && !in_a_lemma(output) => {
                "is conflict-free in each case of the conditions that it depends on".to_owned()
            }
            _ if groups.is_empty() => return None,
            _ => format!("is the same in {}", groups.join(", and in ")),
        };
        Some(line(format!("{} {text}", output_name(job, output))))
    };
    let findings: Vec<Step> = job.lowered.outputs.iter().filter_map(finding).collect();
    let text =
        "By rewriting, with each loop summarised by the slice that each variable depends on:";
    (!findings.is_empty()).then(|| heading(text.to_owned(), findings))
}

fn lemma(job: &mut Job<'_>, product: &Combined, invariants: &[Invariant]) -> Step {
    let (plan, names) = (product.plan(), product.names());
    let line_of = |span: Span| job.scenario.sources().line_column(span).0;
    let (mut summaries, mut summarised) = (BTreeMap::new(), BTreeSet::new());
    summaries_in(product.code(), &mut |stmt| match stmt {
        Stmt::Fragment(fragment) => {
            _ = summaries.entry(fragment.number).or_insert_with(|| fragment.spell(names, false))
        }
        Stmt::Loop(repeat) if !plan.reshapes.contains_key(&repeat.id) => {
            _ = summarised.insert(line_of(repeat.span))
        }
        _ => {}
    });
    let mut details = Vec::new();
    if !summaries.is_empty() {
        details.push(heading(
            "shared code is summarised as".to_owned(),
            summaries.into_values().map(line).collect(),
        ));
    }
    details.extend(
        summarised.into_iter().map(|at| line(format!("the loop at line {at} is summarised"))),
    );
    for &version in &plan.versions {
        each_statement(&job.lowered.versions[version.index()], &mut |stmt| {
            if let Stmt::Loop(repeat) = stmt
                && let Some(&reshape) = plan.reshapes.get(&repeat.id)
            {
                details.push(line(format!(
                    "the loop at line {} of {version} {}",
                    line_of(repeat.span),
                    reshaped(reshape)
                )));
            }
        });
    }
    let whole = |job: &mut Job<'_>| {
        invariants.iter().map(|invariant| invariant.conjuncts(&mut job.terms)).collect()
    };
    let needed = minimise(&mut job.terms, &mut job.session, product, invariants)
        .unwrap_or_else(|_| whole(job));
    let constant = constant_slots(product);
    for (fused, conjuncts) in product.loops().iter().zip(needed) {
        let places: Vec<String> = fused
            .parts
            .iter()
            .map(|part| {
                format!(
                    "line {} of {}",
                    job.scenario.sources().line_column(part.span).0,
                    part.version
                )
            })
            .collect();
        let subject = match places.len() {
            1 => format!("the loop at {} runs alone", places[0]),
            _ => format!("the loops at {} run together", listed(&places)),
        };
        let texts =
            conjuncts.iter().map(|&conjunct| line(spell(&job.terms, names, &constant, conjunct)));
        details.push(Step {
            text: format!(
                "{subject}, {}",
                if conjuncts.is_empty() { "with no invariant" } else { "under the invariant" }
            ),
            details: texts.collect(),
        });
    }
    let mut outputs: Vec<String> =
        plan.outputs.iter().take(6).map(|output| output_name(job, output)).collect();
    outputs.extend((plan.outputs.len() > 6).then(|| format!("{} more", plan.outputs.len() - 6)));
    let claim = match plan.versions[..] {
        _ if outputs.is_empty() => "there is no output to be in conflict".to_owned(),
        [left, right] => format!("{left} and {right} agree on {}", listed(&outputs)),
        _ => format!("there is no conflict in {}", listed(&outputs)),
    };
    heading(format!("By the product of {}, {claim}.", listed(&plan.versions)), details)
}

/// Visits the fragments and summarised loops, and nothing inside them.
fn summaries_in(code: &[Stmt], visit: &mut impl FnMut(&Stmt)) {
    for stmt in code {
        match stmt {
            Stmt::Fragment(_) => visit(stmt),
            Stmt::Loop(repeat) if !matches!(**repeat, Loop { pace: Pace::Fused, .. }) => {
                visit(stmt)
            }
            _ => stmt.blocks().into_iter().for_each(|block| summaries_in(block, visit)),
        }
    }
}

fn reshaped(reshape: Reshape) -> String {
    let trips = |count| if count == 1 { "one trip".to_owned() } else { format!("{count} trips") };
    match reshape {
        Reshape::Peel(count) => format!("has {} unrolled in front of it", trips(count)),
        Reshape::Follow { stride, tail: 0 } => {
            format!("makes {} for each of the other's, and then finishes", trips(stride))
        }
        Reshape::Follow { stride, tail } => format!(
            "makes {} for each of the other's, and then has {} unrolled",
            trips(stride),
            trips(tail)
        ),
        Reshape::Span(count) => format!("keeps step with {} loops in turn", count + 1),
        Reshape::Sink(_) => "keeps step with the other's inner loop".to_owned(),
        Reshape::Await { .. } => "waits until the other has caught up with it".to_owned(),
        Reshape::StandAside => "runs before the loops that are aligned".to_owned(),
        Reshape::JoinNext => "is fused with the next, if they are independent".to_owned(),
    }
}
