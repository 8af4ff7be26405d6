//! The report on a search for a merge.

use std::fmt;

use codespan_reporting::diagnostic::Diagnostic;

use super::merge_json;
use super::page::label;
use super::style::{Tone, paint, table};
use super::verdict::Report;
use crate::lang::budget::with_deep_stack;
use crate::lang::diagnostic;
use crate::lang::notation::Notation;
use crate::lang::scenario::Scenario;
use crate::lang::syntax::wording::count;
use crate::lang::version::Version;
use crate::merge::integrate::{Clash, Edit, Integration, Judged, Resolution, THREE, Textual};
use crate::witness::Conflict;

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
        let scenario = &self.0.scenario;
        let headline = |word, tone, sentence: &str| {
            let word = paint(word, tone, colour);
            format!("{word}: {sentence}\n  the textual merge {}", self.textual())
        };
        let verification =
            |judged: &Judged| Report::new(&judged.scenario, &judged.outcome).human(colour);
        let note = |message: &dyn fmt::Display, edits: &[Edit]| {
            let labels = edits.iter().map(|edit| label(edit.span, edit.label())).collect();
            let note = Diagnostic::note().with_message(message).with_labels(labels);
            diagnostic::render(scenario.sources(), &note, colour)
        };
        let edits_of = |clash: &Clash| note(&"these edits cannot both be kept", &clash.edits);

        let summary = self.summary();
        let mut paragraphs = Vec::new();
        match &self.0.resolution {
            Resolution::Merged(merged, _) => {
                paragraphs.push(headline("merged", Tone::Good, &summary));
                paragraphs.push(verification(&merged.judged));
            }
            Resolution::Withheld(left_out) => {
                paragraphs.push(headline("not merged", Tone::Doubtful, &summary));
                paragraphs.extend(left_out.iter().map(|each| note(each, &[each.edit])));
                paragraphs.push("`--allow-left-out` accepts that merge".to_owned());
            }
            Resolution::Incompatible(conflict, clash) => {
                let [sentence, values, input] =
                    with_deep_stack(|| incompatibility(scenario, conflict));
                let word = paint("no merge exists (incompatible-variants)", Tone::Bad, colour);
                paragraphs.extend([format!("{word}: {sentence}"), values, input]);
                paragraphs.extend(clash.iter().map(|clash| note(clash, &clash.edits)));
            }
            Resolution::Clash(clash) => {
                paragraphs.extend([headline("not merged", Tone::Bad, &summary), edits_of(clash)]);
            }
            Resolution::Vacuous => {
                paragraphs.push(headline("not merged", Tone::Doubtful, &summary))
            }
            Resolution::NoneFound { fault, undecided, .. } => {
                let mut first = headline("no merge found", Tone::Doubtful, &summary);
                first.extend(fault.iter().map(|it| format!("\n  the merge with every edit {it}")));
                paragraphs.push(first);
                let about = "one candidate was neither proved nor refuted:\n";
                paragraphs.extend(undecided.iter().map(|it| about.to_owned() + &verification(it)));
            }
        }
        let paragraphs: Vec<_> = paragraphs.iter().map(|text| text.trim_end()).collect();
        paragraphs.join("\n\n") + "\n"
    }

    /// One JSON object, and a newline.
    pub fn json(&self) -> String {
        merge_json::printed(self.0, &self.summary())
    }

    fn textual(&self) -> &'static str {
        match self.0.textual {
            Textual::Conflicts => "has conflicts",
            Textual::Verified => "is clean, and is the one given",
            Textual::Wrong => "is clean, but wrong",
            Textual::Undecided => "is clean, but was neither proved nor refuted",
        }
    }

    /// What the merge keeps, or why there is none.
    fn summary(&self) -> String {
        let tried = count(self.0.stats.candidates, "candidate");
        match &self.0.resolution {
            Resolution::Merged(merged, _) => match merged.left_out.len() {
                0 => "every edit of A and B is kept".to_owned(),
                edits => format!("with {} left out", count(edits, "edit")),
            },
            Resolution::Withheld(left_out) => {
                format!("the best verified merge leaves out {}", count(left_out.len(), "edit"))
            }
            Resolution::Incompatible(..) => "A and B are incompatible".to_owned(),
            Resolution::Clash(clash) => clash.to_string(),
            Resolution::Vacuous => {
                "no input was found on which base, A and B all finish, so a proof would say nothing"
                    .to_owned()
            }
            Resolution::NoneFound { out_of_time: true, .. } => {
                format!("time ran out after {tried}; a right merge may still exist")
            }
            Resolution::NoneFound { .. } => {
                format!("{tried} tried, and none verified; a right merge may still exist")
            }
        }
    }
}

impl fmt::Display for MergeReport<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.human(false))
    }
}

/// The sentence, the table of values and the input.
fn incompatibility(scenario: &Scenario, conflict: &Conflict) -> [String; 3] {
    let notation = Notation::new(Version::ALL.map(|version| scenario.program(version)));
    let output = conflict.output().map_or_else(String::new, |output| notation.slot(&output.slot()));
    let mut rows = vec![vec!["version".to_owned(), output.clone()]];
    rows.extend(THREE.map(|version| {
        vec![version.to_string(), super::conflict::shown(conflict, version, &notation)]
    }));
    let entry =
        |(slot, value): &_| format!("\n  {} = {}", notation.slot(slot), notation.exact(value));
    let input = match conflict.input().entries().iter().map(entry).collect::<String>() {
        entries if entries.is_empty() => "input: everything is 0".to_owned(),
        entries => format!("input (all else is 0):{entries}"),
    };
    [format!("A and B change {output} to different values"), table(&rows), input]
}
