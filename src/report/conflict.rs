//! A conflict, for people.

use std::collections::BTreeMap;

use codespan_reporting::diagnostic::{Diagnostic, LabelStyle};

use super::page::{Page, label};
use super::style::{Tone, paint, table};
use crate::lang::notation::Notation;
use crate::lang::source::Span;
use crate::lang::syntax::wording::count;
use crate::lang::version::Version;
use crate::witness::{Cause, Conflict, ConflictKind, Ending, Violation};

/// For each version. More than this would bury the rest of the report.
const MOST_CAUSES: usize = 5;

impl Page<'_> {
    pub(super) fn conflict(&mut self, conflict: &Conflict) {
        let output = conflict.output().map(|output| self.notation.brief_slot(&output.slot()));
        let sentence = match &output {
            Some(output) => wrong_output(conflict, output),
            None => wrong_ending(conflict),
        };
        self.headline(&format!("conflict ({})", conflict.violation().name()), Tone::Bad, &sentence);
        self.evidence(conflict);
    }

    /// All of a conflict's report but its headline.
    pub(super) fn evidence(&mut self, conflict: &Conflict) {
        let output = conflict.output().map(|output| self.notation.brief_slot(&output.slot()));
        let heading = output.as_deref().unwrap_or("ending");
        let mut rows = vec![vec!["version".to_owned(), heading.to_owned(), String::new()]];
        rows.extend(Version::ALL.map(|version| {
            let value = shown(conflict, version, &self.notation);
            vec![version.to_string(), value, self.remark(conflict, version)]
        }));
        self.paragraph(&table(&rows));
        self.input(conflict.input());
        self.failed_assertions(conflict);
        self.unfinished_runs(conflict);
        self.causes(conflict.causes(), output.as_deref().unwrap_or("the ending"));
        self.undefined_functions(conflict);
        self.command(conflict.input(), conflict.steps());
    }

    fn remark(&self, conflict: &Conflict, version: Version) -> String {
        let remark = match (version, conflict.violation()) {
            (Version::A | Version::B, _) if conflict.differ(version, Version::Base) => {
                return "changed".to_owned();
            }
            (Version::Merge, Violation::DoesNotFinish) => "should finish".to_owned(),
            (Version::Merge, Violation::LostFailure) => "should fail".to_owned(),
            (Version::Merge, _) if conflict.kind() != ConflictKind::IncompatibleVariants => {
                let right = *conflict.lost().first().unwrap_or(&Version::Base);
                format!("should be {}", shown(conflict, right, &self.notation))
            }
            _ => return String::new(),
        };
        paint(&remark, Tone::Bad, self.colour)
    }

    fn failed_assertions(&mut self, conflict: &Conflict) {
        let mut failing: BTreeMap<Span, Vec<&str>> = BTreeMap::new();
        for version in Version::ALL {
            if let Some(span) = conflict.failed_assertion(version) {
                failing.entry(span).or_default().push(title(version));
            }
        }
        let message = match failing.len() {
            0 => return,
            1 => "the assertion that fails",
            _ => "the assertions that fail",
        };
        let labels =
            failing.iter().map(|(span, who)| label(*span, format!("false in {}", listed(who))));
        self.diagnostic(&Diagnostic::note().with_message(message).with_labels(labels.collect()));
    }

    fn undefined_functions(&mut self, conflict: &Conflict) {
        for function in conflict.undefined_functions() {
            let message = format!("`{}` has no definition, so it is uninterpreted", function.name);
            let place = label(function.first_use, "this input does not give it its usual meaning");
            let advice = format!("to define it, add: {}", function.definition);
            let note = Diagnostic::note().with_message(message).with_label(place);
            self.diagnostic(&note.with_note(advice));
        }
    }

    fn causes(&mut self, causes: &[Cause], output: &str) {
        let mut places: BTreeMap<Span, (LabelStyle, Vec<String>)> = BTreeMap::new();
        let mut notes = Vec::new();
        for version in Version::ALL {
            let own: Vec<&Cause> = causes.iter().filter(|cause| cause.version == version).collect();
            for cause in own.iter().take(MOST_CAUSES) {
                let (style, texts) =
                    places.entry(cause.span).or_insert((LabelStyle::Secondary, Vec::new()));
                if version == Version::Merge {
                    *style = LabelStyle::Primary;
                }
                let text = describe(cause, causes, output);
                if !texts.contains(&text) {
                    texts.push(text);
                }
            }
            if own.len() > MOST_CAUSES {
                let more = count(own.len() - MOST_CAUSES, "more edit");
                notes.push(format!("and {more} in {}", title(version)));
            }
        }
        if places.is_empty() {
            return;
        }
        let labels = places.into_iter().map(|(span, (style, texts))| {
            let mut label = label(span, texts.join(", and "));
            label.style = style;
            label
        });
        let note = Diagnostic::note().with_message("the edits that cause it");
        self.diagnostic(&note.with_labels(labels.collect()).with_notes(notes));
    }
}

/// A version's value, or how it ends if it has none.
pub(super) fn shown(conflict: &Conflict, version: Version, notation: &Notation<'_>) -> String {
    match (conflict.try_value(version), conflict.ending(version)) {
        (Some(value), _) => notation.brief(value),
        (None, Ending::Finished) => "finishes".to_owned(),
        (None, Ending::AssertFailed) => "fails".to_owned(),
        (None, Ending::AssumeFailed) => "stops short".to_owned(),
        (None, Ending::NeverFinishes) => "never finishes".to_owned(),
    }
}

fn wrong_output(conflict: &Conflict, output: &str) -> String {
    match (conflict.kind(), &conflict.lost()[..]) {
        (ConflictKind::IncompatibleVariants, _) => {
            format!("A and B change {output} to different values, so no merge can be right")
        }
        (ConflictKind::NewBehaviour, _) => {
            format!("the merge changes {output}, which neither A nor B changes")
        }
        (_, [variant]) => format!("the merge loses {}'s change to {output}", title(*variant)),
        _ => format!("the merge loses the change that both A and B make to {output}"),
    }
}

fn wrong_ending(conflict: &Conflict) -> String {
    let lost: Vec<&str> = conflict.lost().into_iter().map(title).collect();
    let (who, s) = (listed(&lost), if lost.len() == 1 { "s" } else { "" });
    match (conflict.violation() == Violation::DoesNotFinish, lost.is_empty()) {
        (true, true) if conflict.ending(Version::Merge) != Ending::AssertFailed => {
            "the merge does not finish where base, A and B all do".to_owned()
        }
        (true, false) if conflict.refutation().is_some() => {
            format!("the merge does not finish on an input that {who} repair{s}")
        }
        (true, true) => "the merge fails where base, A and B all finish".to_owned(),
        (true, false) => format!("the merge brings back a failure that {who} repair{s}"),
        (false, true) => "the merge finishes where base, A and B all fail".to_owned(),
        (false, false) => format!("the merge loses a check that {who} add{s}"),
    }
}

/// `A`, `A and B`, `base, A and B`.
fn listed(words: &[&str]) -> String {
    match words {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => words.concat(),
    }
}

fn describe(cause: &Cause, all: &[Cause], output: &str) -> String {
    let who = title(cause.version);
    let twin = |other: &Cause| {
        (other.version, other.span) == (cause.version, cause.span)
            && other.reference != cause.reference
    };
    let reference = if all.iter().any(twin) { "A and B" } else { title(cause.reference) };
    match (cause.version, cause.is_missing) {
        (Version::Merge, true) => "the merge lacks this".to_owned(),
        (Version::Merge, false) => format!("the merge departs from {reference} here"),
        (_, true) => format!("{who} changes {output} by removing this"),
        (_, false) => format!("{who} changes {output} with this edit"),
    }
}

pub(super) fn title(version: Version) -> &'static str {
    ["base", "A", "B", "the merge"][version.index()]
}
