//! Says what stopped a proof, and what to try.

use super::options::{Options, Strategy};
use super::outcome::{Outcome, Stats, Unknown, Verdict};
use crate::core::Output;
use crate::kernel::Obligation;
use crate::lang::diagnostic::escape;
use crate::lang::notation::Notation;
use crate::lang::scenario::Scenario;
use crate::lang::source::Span;
use crate::lang::syntax::parts::each_statement;
use crate::lang::version::Version;
use crate::tactics::{DroppedHint, Goal, Obstacle, Setback, Unmet};

const MAX_NAMED: usize = 4;
const TIME_LIMIT: &str = "the time limit was reached";
const STABLE_REASON: &str = "could not decide the merge: the time limit was reached";
const MORE_TIME: &str = "allow more time with `--timeout`";

pub(super) fn explain(
    goal: &mut Goal<'_>,
    options: &Options,
    unproved: &[&Output],
    out_of_time: bool,
) -> Unknown {
    let scenario = &goal.program.scenario;
    let mut obligations: Vec<Unmet> =
        goal.hints.dropped().into_iter().map(|hint| hint.unmet).collect();
    if options.stable && out_of_time {
        // How far the search got differs from run to run.
        obligations.push(undecided(scenario, None));
        return at_time_limit(STABLE_REASON, obligations);
    }
    let mut named: Vec<String> = unproved
        .iter()
        .take(MAX_NAMED)
        .map(|output| format!("`{}`", goal.program.names.spell(output.slot, "")))
        .collect();
    if unproved.len() > MAX_NAMED {
        named.push(format!("{} more", unproved.len() - MAX_NAMED));
    }
    let obstacle: Option<&Obstacle> =
        unproved.iter().find_map(|output| goal.obstacles.get(&output.slot));
    let loops = obstacle.map_or(&[][..], |obstacle| &obstacle.loops);
    let place = loops.first().map(|&(version, span)| {
        format!(
            "the loop at line {} of {version}",
            goal.program.scenario.sources().line_column(span).0
        )
    });
    let cause = match (obstacle.map(|obstacle| obstacle.setback), place) {
        (Some(Setback::Unanswered(_)), _) if options.stable => {
            Some("the solver gave no answer to a query".to_owned())
        }
        (Some(Setback::Unanswered(query)), _) => {
            Some(format!("the solver gave no answer to query {query}"))
        }
        (Some(Setback::Spurious), Some(place)) => {
            Some(format!("no invariant that was found for {place} is strong enough"))
        }
        (Some(Setback::Spurious), None) => {
            Some("the solver's counterexample shows no conflict when it is run".to_owned())
        }
        (_, place) => {
            place.map(|place| format!("the search for an invariant of {place} had not ended"))
        }
    };
    let causes: Vec<String> =
        out_of_time.then(|| TIME_LIMIT.to_owned()).into_iter().chain(cause).collect();
    let (mut advice, mut invariants) = (Vec::new(), Vec::new());
    if !obligations.is_empty() {
        advice.push(
            "mend the hint that was dropped, or add the fact that rules its state out".to_owned(),
        );
    }
    let mut plain = undecided(scenario, unproved.first().map(|output| output.name.as_str()));
    let first = unproved.first().map(|output| goal.program.names.spell(output.slot, ""));
    plain.span = first.and_then(|output| last_write(scenario, &output)).unwrap_or(plain.span);
    match obstacle.and_then(|obstacle| obstacle.evidence.as_ref()) {
        Some(evidence) => {
            let terms = &mut goal.kernel.prover.terms;
            obligations.extend(evidence.obligations(terms, goal.program, plain.span));
            invariants = evidence.invariants(terms, goal.program);
        }
        None => obligations.push(plain),
    }
    if options.strategy != Strategy::Auto {
        advice.push(
            "use `--strategy auto`, which refines the proof and searches for conflicts".to_owned(),
        );
    }
    if !loops.is_empty() {
        advice.push("state what the loop maintains, in an `invariant` line or with `--invariant`, as in `--invariant 'i@merge == i@base + 1'`".to_owned());
        advice.push(
            "watch the loop's variables on a small input with `mergeproof run --trace`".to_owned(),
        );
    }
    if goal.program.names.procedures().len() > 0 && options.strategy == Strategy::Auto {
        advice.push(
            "give the calls a contract in a proof of your own, and run `mergeproof check` on it"
                .to_owned(),
        );
    }
    if let Some(Setback::Unanswered(_)) = obstacle.map(|obstacle| obstacle.setback) {
        advice.push("save the queries with `--emit-smt DIR`, or try another `--solver`".to_owned());
    }
    if out_of_time {
        advice.push(MORE_TIME.to_owned());
    }
    let mut places: Vec<(Span, String)> = Vec::new();
    for &(version, span) in loops {
        if places.iter().all(|place| place.0 != span) {
            let shared = loops.iter().any(|other| other.1 == span && other.0 != version);
            let whose =
                if shared { "this loop".to_owned() } else { format!("this loop of {version}") };
            places.push((span, format!("{whose} needs an invariant")));
        }
    }
    Unknown {
        reason: format!("could not decide {}: {}", named.join(", "), causes.join(", and ")),
        places,
        obligations,
        invariants,
        advice,
    }
}

/// The obligation to show where no attempt has left a finer one.
pub(super) fn undecided(scenario: &Scenario, output: Option<&str>) -> Unmet {
    let names = output.into_iter().chain(scenario.outputs().iter().map(|(name, _)| name.as_str()));
    let first_use =
        |name| Version::ALL.into_iter().rev().find_map(|own| scenario.first_use(own, name));
    let span = names.filter_map(first_use).next().unwrap_or_default();
    let subject = output.map_or("the merge".to_owned(), |name| format!("`{name}`"));
    let message = format!("it remains to be shown that {subject} is conflict-free");
    Unmet::new(Obligation::Postcondition, message, (span, "an output"))
}

/// The last statement that starts with this output, in the merge or else in another version.
fn last_write(scenario: &Scenario, output: &str) -> Option<Span> {
    let mut found = None;
    for version in Version::ALL {
        each_statement(&scenario.program(version).body, &mut |stmt| {
            let rest = scenario.sources().slice(stmt.span).strip_prefix(output);
            if rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
            {
                found = Some(Span { end: stmt.span.start + output.len() as u32, ..stmt.span });
            }
        });
    }
    found
}

fn at_time_limit(reason: &str, obligations: Vec<Unmet>) -> Unknown {
    let (reason, advice) = (reason.to_owned(), vec![MORE_TIME.to_owned()]);
    Unknown { reason, places: Vec::new(), obligations, invariants: Vec::new(), advice }
}

/// A dropped hint in a few lines, for while the search goes on.
pub(super) fn notice(scenario: &Scenario, DroppedHint { unmet, .. }: &DroppedHint) -> String {
    let (file, line, column) = scenario.place(unmet.span).unwrap_or_default();
    let mut text = escape(&format!("{file}:{line}:{column}: {}", unmet.message));
    let notation = Notation::new(Version::ALL.map(|version| scenario.program(version)));
    for (heading, state) in
        [(&*format!("{}, with", unmet.label), &unmet.before), ("which leads to", &unmet.after)]
    {
        let values =
            state.iter().map(|(name, value)| format!("{name} = {}", notation.brief(value)));
        let values = values.collect::<Vec<_>>().join(", ");
        text.extend((!state.is_empty()).then(|| format!("\n  {heading} {values}")));
    }
    text
}

/// The outcome when time runs out before the versions have been compared and lowered.
pub(super) fn before_starting(scenario: &Scenario, options: &Options) -> Outcome {
    let reason = format!(
        "could not decide any output: {} while the versions were being compared and summarised",
        TIME_LIMIT
    );
    let reason = if options.stable { STABLE_REASON } else { &reason };
    let verdict = Verdict::Unknown(at_time_limit(reason, vec![undecided(scenario, None)]));
    let names = scenario.outputs().iter().filter(|_| options.all_outputs);
    Outcome {
        outputs: names.map(|(name, _)| (name.to_string(), verdict.clone())).collect(),
        verdict,
        total: None,
        warnings: Vec::new(),
        syntactically_conflict_free: None,
        dropped_hints: Vec::new(),
        derivation: None,
        stats: Stats::default(),
    }
}
