//! What could not be proved, with the state that breaks it.

use codespan_reporting::diagnostic::{Diagnostic, Label};

use super::page::{Page, label};
use super::style::table;
use crate::kernel::Obligation;
use crate::lang::int::Int;
use crate::lang::source::Span;
use crate::tactics::{FoundInvariant, Unmet};

/// More would bury the advice. JSON has them all.
const MOST_INVARIANTS: usize = 16;

impl Page<'_> {
    pub(super) fn unmet(&mut self, unmet: &Unmet) {
        let mut labels = vec![label(unmet.span, &unmet.label)];
        let also = |(span, text): &(Span, String)| {
            Label::secondary(span.file, span.range()).with_message(text)
        };
        labels.extend(unmet.related.iter().map(also));
        self.diagnostic(&Diagnostic::note().with_message(&unmet.message).with_labels(labels));

        let (before, after) = (&unmet.before, &unmet.after);
        let value = |value: &Int| self.notation.brief(value);
        let rows: Vec<Vec<String>> = if unmet.kind == Obligation::Consecution && !after.is_empty() {
            let row = |((name, old), (_, new)): (&(String, Int), &(String, Int))| {
                vec![name.clone(), value(old), value(new)]
            };
            let titles = ["", "before the trip", "after it"].map(str::to_owned).to_vec();
            std::iter::once(titles).chain(before.iter().zip(after).map(row)).collect()
        } else {
            let row = |(name, own): &(String, Int)| vec![name.clone(), format!("= {}", value(own))];
            before.iter().chain(after).map(row).collect()
        };
        if !rows.is_empty() {
            self.section(&format!("{}:", unmet.origin()), &table(&rows));
        }
    }

    pub(super) fn found_invariants(&mut self, found: &[FoundInvariant]) {
        let mut lines = String::new();
        for FoundInvariant { span, facts, plain } in found {
            let shown = (*plain).clamp(1, MOST_INVARIANTS);
            let line = self.scenario.sources().line_column(*span).0;
            lines += &format!("  // the loop at line {line}\n");
            lines.extend(facts.iter().take(shown).map(|fact| format!("  invariant {fact};\n")));
            if facts.len() > shown {
                lines += &format!("  // and {} more, in `--format json`\n", facts.len() - shown);
            }
        }
        if !lines.is_empty() {
            self.section("invariants that were proved, ready to paste:", &lines);
        }
    }
}
