//! A derivation as text, with its facts between the steps as in a proof outline.

use std::fmt;
use std::ops::Range;

use super::derivation_json::DerivationObject;
use super::json::printed;
use super::latex;
use super::outline::{Entry, entries, is_long, place, stated};
use super::style::{Tone, paint};
use crate::explain::{Derivation, Fact, Step, listed};
use crate::lang::version::Version;

const WIDTH: usize = 100;
/// The variables that a derivation has and the source has not, less their numbers.
const FLAGS: [(&str, &str); 5] = [
    ("_broke", "records a `break`."),
    ("_continued", "records a `continue`."),
    ("_returned", "records a `return`."),
    ("_failed", "records a false `assert`."),
    ("_guard", "holds a condition that was tested earlier."),
];

/// A derivation, ready to print. Displays as the text for people.
#[derive(Clone, Copy, Debug)]
pub struct DerivationReport<'a> {
    derivation: &'a Derivation,
    folds: bool,
}

impl<'a> DerivationReport<'a> {
    /// If it is long, its routine steps are folded.
    pub fn new(derivation: &'a Derivation) -> DerivationReport<'a> {
        DerivationReport { derivation, folds: is_long(derivation) }
    }

    /// Shows every step.
    #[must_use]
    pub fn unfolded(self) -> DerivationReport<'a> {
        DerivationReport { folds: false, ..self }
    }

    /// The text for people, with or without terminal colours.
    pub fn human(&self, colour: bool) -> String {
        let Derivation { diff, conclusion } = self.derivation;
        let all = [diff.steps(), conclusion.steps()].concat();
        let mut files = all.iter().flat_map(|step| &step.lines).map(|lines| &lines.file);
        let names_files = files.next().is_some_and(|first| files.any(|other| other != first));
        let (text, last_facts, folds) = (String::new(), Vec::new(), self.folds);
        let mut page = Outline { text, last_facts, open: None, folds, names_files, colour };
        page.step(diff, 0);
        for (lemma, number) in conclusion.premises.iter().zip(1..) {
            let title = paint(&format!("lemma {number}:"), Tone::Heading, colour);
            page.text.push('\n');
            page.line(0, &format!("{title} {}", lemma.text));
            page.last_facts.clear();
            page.premises(lemma, 1);
        }
        page.text.push('\n');
        page.head(conclusion, 0);
        let flags = FLAGS.iter().filter(|(name, _)| {
            page.text.contains(&format!(" {name}")) || page.text.contains(&format!("!{name}"))
        });
        let mut legend: String =
            flags.map(|(name, meaning)| format!("\n`{name}` {meaning}")).collect();
        if all.iter().any(|step| matches!(step.rule, "calls" | "return")) {
            legend += "\n`_f_k` is the parameter `k` of `f`, and `@old` marks a value at the start of a call.";
        }
        if legend.is_empty() { page.text } else { page.text + &legend + "\n" }
    }

    /// The whole tree as one JSON object, and a newline.
    pub fn json(&self) -> String {
        printed(&DerivationObject::new(self.derivation))
    }

    /// A LaTeX document that needs only `amsmath`. Its body can be pasted into a paper.
    pub fn latex(&self) -> String {
        latex::document(self.derivation, self.folds)
    }
}

impl fmt::Display for DerivationReport<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.human(false))
    }
}

struct Outline {
    text: String,
    /// Facts are not repeated from one step to the next.
    last_facts: Vec<String>,
    /// The facts that the text ends in, if it does: where they start and end, and their depth.
    open: Option<(Range<usize>, usize, Vec<Fact>)>,
    folds: bool,
    names_files: bool,
    colour: bool,
}

impl Outline {
    fn line(&mut self, depth: usize, text: &str) {
        self.wrapped(depth, text.split(' '), " ");
    }

    /// Breaks the line only between the parts.
    fn wrapped<'a>(&mut self, depth: usize, parts: impl IntoIterator<Item = &'a str>, gap: &str) {
        let (indent, mut line) = ("  ".repeat(depth), String::new());
        for part in parts {
            if !line.trim().is_empty() && indent.len() + line.len() + part.len() > WIDTH {
                self.text += &format!("{indent}{}\n", line.trim_end());
                line = "    ".to_owned();
            }
            line = line + part + gap;
        }
        self.text += &format!("{indent}{}\n", line.strip_suffix(gap).unwrap_or(&line));
    }

    fn enclosed(&mut self, depth: usize, [open, close]: [&str; 2], facts: &[Fact]) {
        let text = format!("{open}{}{close}", stated(facts).join("\n").replace('`', ""));
        self.wrapped(depth, text.lines(), "; ");
    }

    fn facts(&mut self, depth: usize, facts: &[Fact]) {
        let text = stated(facts);
        if !facts.is_empty() && text != self.last_facts {
            // One step's facts and the next's can be about different variables, and go together.
            let is_adjacent = |(range, own, _): &(Range<usize>, usize, _)| {
                (range.end, *own) == (self.text.len(), depth)
            };
            let earlier = self.open.take().filter(is_adjacent);
            let (start, mut all) =
                earlier.map_or((self.text.len(), Vec::new()), |own| (own.0.start, own.2));
            all.extend(
                facts.iter().filter(|fact| !all.contains(fact)).cloned().collect::<Vec<_>>(),
            );
            self.text.truncate(start);
            self.enclosed(depth, ["{ ", " }"], &all);
            self.open = Some((start..self.text.len(), depth, all));
        } else if facts.is_empty() && !self.last_facts.is_empty() {
            self.line(depth, "{ no simple relation }");
        }
        self.last_facts = text;
    }

    fn head(&mut self, step: &Step, depth: usize) {
        let rule = paint(&format!("[{}]", step.rule), Tone::Heading, self.colour);
        let place = place(&step.lines, self.names_files).map(|place| format!("({place})"));
        self.wrapped(
            depth,
            [&*rule].into_iter().chain(step.text.split(' ')).chain(place.as_deref()),
            " ",
        );
    }

    fn step(&mut self, step: &Step, depth: usize) {
        let has_facts = !step.before.is_empty() || !step.after.is_empty();
        let spans_a_lemma = step.code.is_empty();
        if step.rule == "calls" {
            (self.open, self.last_facts) = Default::default();
        }
        let is_known = stated(&step.before).iter().all(|fact| self.last_facts.contains(fact));
        if is_known {
            self.last_facts = stated(&step.before);
        } else if !spans_a_lemma {
            self.facts(depth, &step.before);
        }
        self.head(step, depth);
        let whose = |versions: &[Version], is_all: bool| match is_all {
            true => String::new(),
            false => format!("{}: ", listed(versions)),
        };
        for code in &step.code {
            let text = if code.text.is_empty() { "(nothing)" } else { &code.text };
            self.wrapped(depth + 2, [&*(whose(&code.versions, step.code.len() == 1) + text)], "");
        }
        let everyone: usize = step.code.iter().map(|code| code.versions.len()).sum();
        for summary in &step.summaries {
            let whose = whose(&summary.versions, summary.versions.len() == everyone);
            self.line(depth + 2, &format!("as {whose}{summary}"));
        }
        if !step.invariant.is_empty() {
            self.enclosed(depth + 2, ["invariant: ", ""], &step.invariant);
        }
        if has_facts && !step.premises.is_empty() && step.rule != "if" {
            self.last_facts.clear();
        }
        self.premises(step, depth + 1);
        for obligation in &step.obligations {
            let by = obligation.discharger().replace("solver", "the solver");
            let word = paint(&format!("by {by}:"), Tone::Good, self.colour);
            self.line(depth + 1, &format!("{word} {}", obligation.text));
        }
        if has_facts && !spans_a_lemma {
            if !step.premises.is_empty() {
                self.last_facts.push(String::new());
            }
            self.facts(depth, &step.after);
        }
    }

    fn premises(&mut self, step: &Step, depth: usize) {
        for entry in entries(&step.premises, self.folds) {
            match entry {
                Entry::Step(premise) => self.step(premise, depth),
                Entry::Folded(fold) => {
                    self.head(&fold, depth);
                    if !fold.after.is_empty() {
                        self.facts(depth, &fold.after);
                    }
                }
            }
        }
    }
}
