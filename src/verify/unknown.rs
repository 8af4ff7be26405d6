//! Says what stopped a proof, and what to try.

use super::options::{Options, Strategy};
use super::outcome::{Outcome, Stats, Unknown, Verdict};
use crate::core::Output;
use crate::lang::scenario::Scenario;
use crate::lang::source::Span;
use crate::tactics::{Goal, Obstacle, Setback};

const MAX_NAMED: usize = 4;
const TIME_LIMIT: &str = "the time limit was reached";
const MORE_TIME: &str = "allow more time with `--timeout`";

pub(super) fn explain(
    goal: &Goal<'_>,
    options: &Options,
    unproved: &[&Output],
    out_of_time: bool,
) -> Unknown {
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
    let mut advice = Vec::new();
    if options.strategy != Strategy::Auto {
        advice.push(
            "use `--strategy auto`, which refines the proof and searches for conflicts".to_owned(),
        );
    }
    if !loops.is_empty() {
        advice.push("state what the loop maintains with `--invariant`, as in `--invariant 'i@merge == i@base + 1'`".to_owned());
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
        advice,
    }
}

/// The outcome when time runs out before the versions have been compared and lowered.
pub(super) fn before_starting(scenario: &Scenario, options: &Options) -> Outcome {
    let reason = format!(
        "could not decide any output: {} while the versions were being compared and summarised",
        TIME_LIMIT
    );
    let verdict = Verdict::Unknown(Unknown {
        reason,
        places: Vec::new(),
        advice: vec![MORE_TIME.to_owned()],
    });
    let names = scenario.outputs().iter().filter(|_| options.all_outputs);
    Outcome {
        outputs: names.map(|(name, _)| (name.to_string(), verdict.clone())).collect(),
        verdict,
        warnings: Vec::new(),
        syntactically_conflict_free: None,
        dropped_hints: Vec::new(),
        explanation: Vec::new(),
        stats: Stats::default(),
    }
}
