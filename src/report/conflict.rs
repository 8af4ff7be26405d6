//! A conflict, for people.

use std::collections::BTreeMap;

use codespan_reporting::diagnostic::{Diagnostic, LabelStyle};

use super::page::{Page, label};
use super::style::{Tone, paint, table};
use crate::lang::source::Span;
use crate::lang::syntax::wording::count;
use crate::lang::version::Version;
use crate::witness::{Cause, Conflict, ConflictKind};

/// For each version. More than this would bury the rest of the report.
const MOST_CAUSES: usize = 5;

impl Page<'_> {
    pub(super) fn conflict(&mut self, conflict: &Conflict) {
        let output = self.notation.brief_slot(&conflict.output().slot());
        let sentence = match (conflict.kind(), &conflict.lost()[..]) {
            (ConflictKind::IncompatibleVariants, _) => {
                format!("A and B change {output} to different values, so no merge can be right")
            }
            (ConflictKind::NewBehaviour, _) => {
                format!("the merge changes {output}, which neither A nor B changes")
            }
            (_, [variant]) => format!("the merge loses {}'s change to {output}", title(*variant)),
            _ => format!("the merge loses the change that both A and B make to {output}"),
        };
        self.headline(&format!("conflict ({})", conflict.kind().name()), Tone::Bad, &sentence);

        let mut rows = vec![vec!["version".to_owned(), output.clone(), String::new()]];
        rows.extend(Version::ALL.map(|version| {
            let value = self.notation.brief(conflict.value(version));
            vec![version.to_string(), value, self.remark(conflict, version)]
        }));
        self.paragraph(&table(&rows));
        self.input(conflict.input());
        self.causes(conflict.causes(), &output);
        self.command(conflict.input(), conflict.steps());
    }

    fn remark(&self, conflict: &Conflict, version: Version) -> String {
        let is_changed = conflict.value(version) != conflict.value(Version::Base);
        match version {
            Version::A | Version::B if is_changed => "changed".to_owned(),
            Version::Merge if conflict.kind() != ConflictKind::IncompatibleVariants => {
                let right = conflict.value(*conflict.lost().first().unwrap_or(&Version::Base));
                paint(&format!("should be {}", self.notation.brief(right)), Tone::Bad, self.colour)
            }
            _ => String::new(),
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

fn title(version: Version) -> &'static str {
    ["base", "A", "B", "the merge"][version.index()]
}
