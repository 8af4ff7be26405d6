//! The report on a search for a merge.

use std::fmt;

use codespan_reporting::diagnostic::Diagnostic;
use serde_json::{Value, json};

use super::json::{self as verdict_json, SCHEMA};
use super::page::label;
use super::style::{Tone, paint, table};
use super::verdict::Report;
use crate::lang::budget::with_deep_stack;
use crate::lang::diagnostic;
use crate::lang::notation::Notation;
use crate::lang::scenario::Scenario;
use crate::lang::source::{FileId, Span};
use crate::lang::syntax::wording::count;
use crate::lang::version::Version;
use crate::merge::integrate::{Action, Edit, Integration, Judged, Resolution, Textual};
use crate::witness::Conflict;

const THREE: [Version; 3] = [Version::Base, Version::A, Version::B];

/// An [`Integration`], ready to print. Displays as the report for people, without colour.
#[derive(Clone, Copy, Debug)]
pub struct MergeReport<'a>(&'a Integration);

impl<'a> MergeReport<'a> {
    /// The report on `integration`.
    pub fn new(integration: &'a Integration) -> MergeReport<'a> {
        MergeReport(integration)
    }

    /// The report for people, with or without terminal colours. It does not hold the merge.
    pub fn human(&self, colour: bool) -> String {
        let headline =
            |word, tone, sentence: &str| format!("{}: {sentence}\n", paint(word, tone, colour));
        let verification =
            |judged: &Judged| Report::new(&judged.scenario, &judged.outcome).human(colour);
        let textual = format!("the textual merge {}\n", self.textual().1);
        let paragraphs = match &self.0.resolution {
            Resolution::Merged { judged, left_out, .. } => {
                let mut all =
                    vec![headline("merged", Tone::Good, &what_is_kept(left_out)) + "  " + &textual];
                all.extend(
                    (!left_out.is_empty()).then(|| edits(&judged.scenario, left_out, colour)),
                );
                all.push(verification(judged));
                all
            }
            Resolution::Incompatible(scenario, conflict) => {
                let [sentence, values, input] =
                    with_deep_stack(|| incompatibility(scenario, conflict));
                vec![
                    headline("no merge exists (incompatible-variants)", Tone::Bad, &sentence),
                    values,
                    input,
                ]
            }
            Resolution::NoneFound { undecided, .. } => {
                let mut all = vec![
                    headline("no merge found", Tone::Doubtful, &self.reason()) + "  " + &textual,
                ];
                let about = "one candidate was neither proved nor refuted:\n";
                all.extend(undecided.iter().map(|judged| about.to_owned() + &verification(judged)));
                all
            }
        };
        paragraphs
            .iter()
            .map(|text| format!("{}\n", text.trim_end()))
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// One JSON object, and a newline.
    pub fn json(&self) -> String {
        let mut report = json!({ "schema": SCHEMA, "verdict": "unknown", "warnings": [] });
        match &self.0.resolution {
            Resolution::Merged { judged, left_out, .. } => {
                let sources = judged.scenario.sources();
                report = verdict_json::report(sources, &judged.outcome);
                report["merge"] = sources.text(file_of(Version::Merge)).into();
                report["left_out"] =
                    left_out.iter().map(|edit| edit_json(&judged.scenario, edit)).collect();
            }
            Resolution::Incompatible(_, conflict) => {
                let values =
                    THREE.map(|version| (version.name(), conflict.value(version).to_string()));
                report["verdict"] = "conflict".into();
                report["conflict"] = json!({
                    "kind": conflict.kind().name(),
                    "output": verdict_json::output(conflict.output()),
                    "values": Value::from_iter(values),
                    "input": verdict_json::input(conflict.input()),
                });
            }
            Resolution::NoneFound { .. } => report["reason"] = self.reason().into(),
        }
        report["textual_merge"] = self.textual().0.into();
        let (effort, stats) = (self.0.effort, &mut report["stats"]);
        stats["candidates"] = effort.candidates.into();
        stats["verifications"] = effort.verifications.into();
        stats["solver_queries"] = effort.solver_queries.into();
        stats["milliseconds"] = (self.0.elapsed.as_millis() as u64).into();
        format!("{report:#}\n")
    }

    /// A word for JSON, and the end of a sentence.
    fn textual(&self) -> (&'static str, &'static str) {
        match self.0.textual {
            Textual::Conflicts => ("conflicts", "has conflicts"),
            Textual::Verified => ("verified", "is clean, and is the one given"),
            Textual::Wrong => ("wrong", "is clean, but wrong"),
            Textual::Undecided => ("undecided", "is clean, but was neither proved nor refuted"),
        }
    }

    fn reason(&self) -> String {
        let tried = count(self.0.effort.candidates, "candidate");
        let why = match self.0.resolution {
            Resolution::NoneFound { out_of_time: true, .. } => {
                format!("time ran out after {tried}")
            }
            _ => format!("{tried} tried, and none verified"),
        };
        format!("{why}; a right merge may still exist")
    }
}

impl fmt::Display for MergeReport<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.human(false))
    }
}

fn what_is_kept(left_out: &[Edit]) -> String {
    let adjusted = left_out.iter().filter(|edit| matches!(edit.action, Action::Number(_))).count();
    let (edits, numbers) = (count(left_out.len() - adjusted, "edit"), count(adjusted, "number"));
    match (left_out.len() - adjusted, adjusted) {
        (0, 0) => "every edit of A and B is kept".to_owned(),
        (_, 0) => format!("with {edits} left out"),
        (0, _) => format!("with {numbers} adjusted"),
        _ => format!("with {edits} left out and {numbers} adjusted"),
    }
}

fn file_of(version: Version) -> FileId {
    FileId(version.index() as u32)
}

fn span(edit: &Edit) -> Span {
    let version = if edit.action == Action::Removal { Version::Base } else { edit.variant };
    Span { file: file_of(version), start: edit.range.start as u32, end: edit.range.end as u32 }
}

fn edits(scenario: &Scenario, left_out: &[Edit], colour: bool) -> String {
    let labels = left_out.iter().map(|edit| {
        let who = edit.variant.name().to_uppercase();
        let text = match edit.action {
            Action::Addition => format!("{who} adds this, and the merge does not"),
            Action::Removal => format!("{who} removes this, and the merge does not"),
            Action::Change => format!("{who} makes this change, and the merge does not"),
            Action::Number(other) => format!("the merge has {other} in place of {who}'s number"),
        };
        label(span(edit), text)
    });
    let note =
        Diagnostic::note().with_message("left out of the merge").with_labels(labels.collect());
    diagnostic::render(scenario.sources(), &note, colour)
}

fn edit_json(scenario: &Scenario, edit: &Edit) -> Value {
    let action = match edit.action {
        Action::Addition => "addition",
        Action::Removal => "removal",
        Action::Change => "change",
        Action::Number(_) => "number",
    };
    let text = scenario.sources().slice(span(edit));
    let mut object = json!({ "variant": edit.variant.name(), "kind": action, "text": text });
    if let Action::Number(other) = edit.action {
        object["replacement"] = other.to_string().into();
    }
    verdict_json::at(scenario.sources(), span(edit), object)
}

/// The sentence, the table of values and the input.
fn incompatibility(scenario: &Scenario, conflict: &Conflict) -> [String; 3] {
    let notation = Notation::new(Version::ALL.map(|version| scenario.program(version)));
    let output = notation.slot(&conflict.output().slot());
    let mut rows = vec![vec!["version".to_owned(), output.clone()]];
    rows.extend(
        THREE.map(|version| vec![version.to_string(), notation.brief(conflict.value(version))]),
    );
    let entry =
        |(slot, value): &_| format!("\n  {} = {}", notation.slot(slot), notation.exact(value));
    let input = match conflict.input().entries().iter().map(entry).collect::<String>() {
        entries if entries.is_empty() => "input: everything is 0".to_owned(),
        entries => format!("input (all else is 0):{entries}"),
    };
    [format!("A and B change {output} to different values"), table(&rows), input]
}
