//! The report for people.

use codespan_reporting::diagnostic::Diagnostic;

use super::page::{Page, label};
use super::style::{Tone, paint, table};
use crate::explain::{Line, sketch};
use crate::lang::syntax::ast::Kind;
use crate::lang::syntax::wording::count;
use crate::verify::{Unknown, Verdict, Warning, WarningKind};

const MOST_OUTPUT_NAMES: usize = 8;
/// Under `--all-outputs`, the outputs that get more than their row.
const MOST_DETAILED: usize = 50;

pub(super) fn render(mut page: Page<'_>) -> String {
    let outcome = page.outcome;
    if outcome.outputs.is_empty() || matches!(outcome.verdict, Verdict::Verified(_)) {
        page.verdict(&outcome.verdict);
    }
    page.total();
    page.outputs();
    page.dropped_hints();
    page.explanation();
    outcome.warnings.iter().for_each(|warning| page.warning(warning));
    page.syntactic_check();
    page.finish()
}

fn tone(verdict: &Verdict) -> Tone {
    match verdict {
        Verdict::Verified(_) => Tone::Good,
        Verdict::Conflict(_) => Tone::Bad,
        Verdict::Unknown(_) => Tone::Doubtful,
    }
}

impl Page<'_> {
    fn verdict(&mut self, verdict: &Verdict) {
        match verdict {
            Verdict::Verified(_) => self.verified(),
            Verdict::Conflict(conflict) => self.conflict(conflict),
            Verdict::Unknown(unknown) => self.unknown(unknown),
        }
    }

    fn verified(&mut self) {
        let outputs = self.scenario.outputs();
        let name = |(name, kind): &(_, Kind)| match kind {
            Kind::Array(indices) => format!("{name}{}", "[*]".repeat(*indices)),
            _ => format!("{name}"),
        };
        let names = match outputs.len() {
            0 => "no outputs at all".to_owned(),
            1..=MOST_OUTPUT_NAMES => outputs.iter().map(name).collect::<Vec<_>>().join(", "),
            many => count(many, "output"),
        };
        let sentence = format!("the merge is semantically conflict-free for {names}");
        self.headline("verified", Tone::Good, &sentence);
    }

    fn unknown(&mut self, unknown: &Unknown) {
        self.headline("unknown", Tone::Doubtful, &unknown.reason);
        unknown.obligations.iter().for_each(|unmet| self.unmet(unmet));
        self.found_invariants(&unknown.invariants);
        if !unknown.advice.is_empty() {
            let lines: String = unknown.advice.iter().map(|line| format!("  - {line}\n")).collect();
            self.section("what to try:", &lines);
        }
    }

    fn outputs(&mut self) {
        let outcome = self.outcome;
        if outcome.outputs.is_empty() {
            return;
        }
        let is_proved = |verdict: &Verdict| matches!(verdict, Verdict::Verified(_));
        if !is_proved(&outcome.verdict) {
            let proved = outcome.outputs().filter(|(_, verdict)| is_proved(verdict)).count();
            let sentence = format!("{proved} of {} proved", count(outcome.outputs.len(), "output"));
            self.headline(outcome.verdict.name(), tone(&outcome.verdict), &sentence);
        }
        let row = |(name, verdict): (&str, &Verdict)| {
            let mut word = paint(verdict.name(), tone(verdict), self.colour);
            if let Verdict::Conflict(conflict) = verdict {
                word += &format!(" ({})", conflict.violation().name());
            }
            vec![name.to_owned(), word]
        };
        self.paragraph(&table(&outcome.outputs().map(row).collect::<Vec<_>>()));
        // A wrong ending is the verdict on every output that it settles, and is shown once.
        let mut wrong_endings = 0;
        let mut detailed = outcome.outputs().map(|own| own.1).filter(|&verdict| {
            let is_ending = matches!(verdict, Verdict::Conflict(found) if found.output().is_none());
            wrong_endings += usize::from(is_ending);
            !is_proved(verdict) && (!is_ending || wrong_endings == 1)
        });
        detailed.by_ref().take(MOST_DETAILED).for_each(|verdict| self.verdict(verdict));
        if let rest @ 1.. = detailed.count() {
            let rest = count(rest, "more output");
            self.paragraph(&format!("not shown: the details of {rest}, which `--format json` has"));
        }
    }

    fn dropped_hints(&mut self) {
        let outcome = self.outcome;
        // An `unknown` has them among its obligations.
        let mut verdicts = outcome.outputs().map(|own| own.1).chain([&outcome.verdict]);
        if !verdicts.any(|verdict| matches!(verdict, Verdict::Unknown(_))) {
            outcome.dropped_hints.iter().for_each(|hint| self.unmet(&hint.unmet));
        }
    }

    fn explanation(&mut self) {
        fn write(steps: &[Line], depth: usize, text: &mut String) {
            for step in steps {
                for line in step.text.lines() {
                    *text += &format!("{}{line}\n", "  ".repeat(depth));
                }
                write(&step.details, depth + 1, text);
            }
        }
        let outcome = self.outcome;
        let mut text = String::new();
        write(&outcome.derivation.as_ref().map(sketch).unwrap_or_default(), 1, &mut text);
        if !text.is_empty() {
            let is_proof = matches!(outcome.verdict, Verdict::Verified(_));
            self.section(if is_proof { "proof:" } else { "explanation:" }, &text);
            if let Verdict::Verified(proof) = &outcome.verdict {
                self.ending_lemmas(proof);
            }
        }
    }

    fn warning(&mut self, warning: &Warning) {
        // The report on a broken total claim shows the place itself.
        let is_shown = warning.kind == WarningKind::MergeDoesNotFinish
            && matches!(self.outcome.total, Some(Verdict::Conflict(_)));
        let labels = warning
            .place
            .iter()
            .filter(|_| !is_shown)
            .map(|(span, text)| label(*span, text))
            .collect();
        let diagnostic = Diagnostic::warning().with_code(warning.kind.name());
        self.diagnostic(&diagnostic.with_message(&warning.message).with_labels(labels));
        if is_shown && let Some(Verdict::Conflict(conflict)) = &self.outcome.total {
            self.evidence(conflict);
        } else if let Some(input) = &warning.input {
            self.input(input);
            self.command(input, 0);
        }
    }

    fn syntactic_check(&mut self) {
        let outcome = self.outcome;
        let Some(passes) = outcome.syntactically_conflict_free else { return };
        let result = match (passes, &outcome.verdict) {
            (true, Verdict::Conflict(_)) => "passes, so comparing text would miss this conflict",
            (true, _) => "passes",
            (false, Verdict::Verified(_)) => "fails, though the semantic check passes",
            (false, _) => "fails",
        };
        let holes = count(outcome.stats.holes, "hole");
        self.paragraph(&format!("syntactic check ({holes}): {result}"));
    }
}
