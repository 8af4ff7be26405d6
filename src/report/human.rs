//! The report for people.

use codespan_reporting::diagnostic::{Diagnostic, Label};

use super::Report;
use super::style::{Tone, paint, shell_word, table};
use crate::lang::diagnostic;
use crate::lang::interp::Input;
use crate::lang::notation::Notation;
use crate::lang::source::{FileId, Span};
use crate::lang::syntax::ast::Kind;
use crate::lang::syntax::wording::count;
use crate::lang::version::Version;
use crate::verify::{Step, Unknown, Verdict, Warning};

const MOST_INPUT_LINES: usize = 24;
const MOST_OUTPUT_NAMES: usize = 8;

/// A report being written, paragraph by paragraph.
pub(super) struct Page<'a> {
    pub(super) report: &'a Report<'a>,
    pub(super) notation: Notation<'a>,
    pub(super) colour: bool,
    paragraphs: Vec<String>,
}

pub(super) fn render(report: &Report<'_>, colour: bool) -> String {
    let notation = Notation::new(Version::ALL.map(|version| report.scenario.program(version)));
    let mut page = Page { report, notation, colour, paragraphs: Vec::new() };
    let outcome = report.outcome;
    if outcome.outputs.is_empty() || matches!(outcome.verdict, Verdict::Verified(_)) {
        page.verdict(&outcome.verdict);
    }
    page.outputs();
    page.dropped_hints();
    page.explanation();
    outcome.warnings.iter().for_each(|warning| page.warning(warning));
    page.syntactic_check();
    page.paragraphs.join("\n")
}

pub(super) fn label(span: Span, text: impl std::fmt::Display) -> Label<FileId> {
    Label::primary(span.file, span.range()).with_message(text)
}

fn tone(verdict: &Verdict) -> Tone {
    match verdict {
        Verdict::Verified(_) => Tone::Good,
        Verdict::Conflict(_) => Tone::Bad,
        Verdict::Unknown(_) => Tone::Doubtful,
    }
}

impl Page<'_> {
    pub(super) fn paragraph(&mut self, text: &str) {
        self.paragraphs.push(format!("{}\n", text.trim_end()));
    }

    pub(super) fn headline(&mut self, word: &str, tone: Tone, sentence: &str) {
        self.paragraph(&format!("{}: {sentence}", paint(word, tone, self.colour)));
    }

    pub(super) fn section(&mut self, heading: &str, body: &str) {
        self.paragraph(&format!("{}\n{body}", paint(heading, Tone::Heading, self.colour)));
    }

    pub(super) fn diagnostic(&mut self, diagnostic: &Diagnostic<FileId>) {
        let text = diagnostic::render(self.report.scenario.sources(), diagnostic, self.colour);
        self.paragraph(&text);
    }

    pub(super) fn input(&mut self, input: &Input) {
        let entries = input.entries();
        if entries.is_empty() {
            return self.headline("input", Tone::Heading, "everything is 0");
        }
        let line = |(slot, value): &_| {
            format!("  {} = {}\n", self.notation.brief_slot(slot), self.notation.brief(value))
        };
        let mut lines: String = entries.iter().take(MOST_INPUT_LINES).map(line).collect();
        if entries.len() > MOST_INPUT_LINES {
            lines += &format!("  and {} more", entries.len() - MOST_INPUT_LINES);
        }
        self.section("input (all else is 0):", &lines);
    }

    /// The `run` command for this input, given fuel where the default is not enough.
    pub(super) fn command(&mut self, input: &Input, steps: u64) {
        let Some(mut words) = self.report.run_arguments.clone() else { return };
        for (slot, value) in input.entries() {
            let assignment =
                format!("{}={}", self.notation.slot(&slot), self.notation.exact(&value));
            words.extend(["--set".to_owned(), assignment]);
        }
        if steps > super::Runs::DEFAULT_FUEL {
            words.extend(["--fuel".to_owned(), steps.to_string()]);
        }
        let words: Vec<_> = words.iter().map(|word| shell_word(word)).collect();
        self.section("reproduce it with:", &format!("  mergeproof run {}", words.join(" ")));
    }

    fn verdict(&mut self, verdict: &Verdict) {
        match verdict {
            Verdict::Verified(_) => self.verified(),
            Verdict::Conflict(conflict) => self.conflict(conflict),
            Verdict::Unknown(unknown) => self.unknown(unknown),
        }
    }

    fn verified(&mut self) {
        let outputs = self.report.scenario.outputs();
        let name = |(name, kind): &(_, Kind)| match kind {
            Kind::Array => format!("{name}[*]"),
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
        if !unknown.places.is_empty() {
            let labels = unknown.places.iter().map(|(span, text)| label(*span, text));
            let note = Diagnostic::note().with_message("where the proof stopped");
            self.diagnostic(&note.with_labels(labels.collect()));
        }
        if !unknown.advice.is_empty() {
            let lines: String = unknown.advice.iter().map(|line| format!("  - {line}\n")).collect();
            self.section("what to try:", &lines);
        }
    }

    fn outputs(&mut self) {
        let outcome = self.report.outcome;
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
                word += &format!(" ({})", conflict.kind().name());
            }
            vec![name.to_owned(), word]
        };
        self.paragraph(&table(&outcome.outputs().map(row).collect::<Vec<_>>()));
        let unproved = outcome.outputs().filter(|(_, verdict)| !is_proved(verdict));
        unproved.for_each(|(_, verdict)| self.verdict(verdict));
    }

    fn dropped_hints(&mut self) {
        for hint in &self.report.outcome.dropped_hints {
            let message = format!("the invariant `{}` was dropped because {}", hint.text, hint.why);
            self.diagnostic(&Diagnostic::note().with_message(message));
        }
    }

    fn explanation(&mut self) {
        fn write(steps: &[Step], depth: usize, text: &mut String) {
            for step in steps {
                for line in step.text.lines() {
                    *text += &format!("{}{line}\n", "  ".repeat(depth));
                }
                write(&step.details, depth + 1, text);
            }
        }
        let outcome = self.report.outcome;
        let mut text = String::new();
        write(&outcome.explanation, 1, &mut text);
        if !text.is_empty() {
            let is_proof = matches!(outcome.verdict, Verdict::Verified(_));
            self.section(if is_proof { "proof:" } else { "explanation:" }, &text);
        }
    }

    fn warning(&mut self, warning: &Warning) {
        let labels = warning.place.iter().map(|(span, text)| label(*span, text)).collect();
        let diagnostic = Diagnostic::warning().with_code(warning.kind.name());
        self.diagnostic(&diagnostic.with_message(&warning.message).with_labels(labels));
        if let Some(input) = &warning.input {
            self.input(input);
            self.command(input, 0);
        }
    }

    fn syntactic_check(&mut self) {
        let outcome = self.report.outcome;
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
