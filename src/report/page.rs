//! The paragraphs that reports for people are made of.

use codespan_reporting::diagnostic::{Diagnostic, Label};

use super::runs::Runs;
use super::style::{Tone, paint, shell_word};
use crate::lang::diagnostic;
use crate::lang::interp::Input;
use crate::lang::notation::Notation;
use crate::lang::scenario::Scenario;
use crate::lang::source::{FileId, Span};
use crate::lang::version::Version;
use crate::verify::Outcome;

const MOST_INPUT_LINES: usize = 24;

/// A report being written, paragraph by paragraph.
pub(super) struct Page<'a> {
    pub(super) scenario: &'a Scenario,
    pub(super) outcome: &'a Outcome,
    pub(super) notation: Notation<'a>,
    pub(super) colour: bool,
    run_arguments: Option<&'a [String]>,
    paragraphs: Vec<String>,
}

pub(super) fn label(span: Span, text: impl std::fmt::Display) -> Label<FileId> {
    Label::primary(span.file, span.range()).with_message(text)
}

impl<'a> Page<'a> {
    pub(super) fn new(
        scenario: &'a Scenario,
        outcome: &'a Outcome,
        run_arguments: Option<&'a [String]>,
        colour: bool,
    ) -> Page<'a> {
        let notation = Notation::new(Version::ALL.map(|version| scenario.program(version)));
        Page { scenario, outcome, notation, colour, run_arguments, paragraphs: Vec::new() }
    }

    pub(super) fn finish(self) -> String {
        self.paragraphs.join("\n")
    }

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
        let text = diagnostic::render(self.scenario.sources(), diagnostic, self.colour);
        self.paragraph(&text);
    }

    pub(super) fn input(&mut self, input: &Input) {
        let all = super::input::lines(input, &self.scenario.links(), &self.notation);
        if all.is_empty() {
            return self.headline("input", Tone::Heading, "everything is 0");
        }
        let mut lines = all[..all.len().min(MOST_INPUT_LINES)].concat();
        if all.len() > MOST_INPUT_LINES {
            lines += &format!("  and {} more", all.len() - MOST_INPUT_LINES);
        }
        self.section("input (all else is 0):", &lines);
    }

    /// The `run` command for this input, given fuel where the default is not enough.
    pub(super) fn command(&mut self, input: &Input, steps: u64) {
        let Some(mut words) = self.run_arguments.map(<[String]>::to_vec) else { return };
        for (slot, value) in input.entries() {
            let assignment =
                format!("{}={}", self.notation.slot(&slot), self.notation.exact(&value));
            words.extend(["--set".to_owned(), assignment]);
        }
        if steps > Runs::DEFAULT_FUEL {
            words.extend(["--fuel".to_owned(), steps.to_string()]);
        }
        let words: Vec<_> = words.iter().map(|word| shell_word(word)).collect();
        self.section("reproduce it with:", &format!("  mergeproof run {}", words.join(" ")));
    }
}
