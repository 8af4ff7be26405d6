//! A derivation as numbered inferences in LaTeX. All that comes from the user is set as text.

use indexmap::IndexSet;

use super::outline::{Entry, entries, place, stated};
use crate::explain::{Derivation, Fact, Step, listed};

/// More premises would not fit above one line.
const MAX_PREMISES: usize = 8;

const PREAMBLE: &str = r"\documentclass{article}
\usepackage{amsmath}
\begin{document}
% The derivation starts here. It needs only amsmath.
\begingroup
\small\raggedright\setlength{\parindent}{0pt}\setlength{\parskip}{2pt}
";
const END: &str = "\\endgroup\n% The derivation ends here.\n\\end{document}\n";

/// The longer of two that start alike comes first.
const OPERATORS: [(&str, &str); 13] = [
    ("==>", r"\Rightarrow "),
    ("==", "="),
    ("!=", r"\neq "),
    ("<=", r"\leq "),
    (">=", r"\geq "),
    ("&&", r"\land "),
    ("||", r"\lor "),
    ("..", r"\ldots "),
    ("!", r"\lnot "),
    ("*", r"\cdot "),
    ("%", r"\bmod "),
    ("?", r"\mathrel{?}"),
    (",", r",\allowbreak "),
];

/// The signs that the language has besides.
const SIGNS: [(char, &str); 13] = [
    ('≤', r"\leq"),
    ('≥', r"\geq"),
    ('≠', r"\neq"),
    ('∧', r"\land"),
    ('∨', r"\lor"),
    ('¬', r"\lnot"),
    ('−', "-"),
    ('×', r"\times"),
    ('⇒', r"\Rightarrow"),
    ('∀', r"\forall"),
    ('∃', r"\exists"),
    ('∈', r"\in"),
    ('≔', ":="),
];

pub(super) fn document(derivation: &Derivation, folds: bool) -> String {
    let mut page = Inferences { text: String::new(), folds, ..Inferences::default() };
    let mut files = derivation.conclusion.steps().into_iter().flat_map(|step| &step.lines);
    page.names_files =
        files.next().is_some_and(|first| files.any(|other| other.file != first.file));
    page.step(&derivation.conclusion);
    format!("{PREAMBLE}{}{END}", page.text)
}

#[derive(Default)]
struct Inferences {
    text: String,
    folds: bool,
    names_files: bool,
    steps: usize,
    obligations: usize,
    /// The facts that have a name, which is their position.
    facts: IndexSet<String>,
}

impl Inferences {
    /// Sets the premises and then the step, and gives the step's number.
    fn step(&mut self, step: &Step) -> usize {
        let entries = entries(&step.premises, self.folds);
        let premise = |entry| match entry {
            Entry::Step(premise) => format!("({})", self.step(premise)),
            Entry::Folded(fold) => format!("({})", self.step(&fold)),
        };
        let mut above: Vec<String> = entries.into_iter().map(premise).collect();
        if above.len() > MAX_PREMISES {
            above.splice(MAX_PREMISES - 2..above.len() - 1, [r"\cdots".to_owned()]);
        }
        self.steps += 1;
        let (number, mut legend) = (self.steps, Vec::new());
        let below = if step.before.is_empty() && step.after.is_empty() {
            format!("G_{{{number}}}")
        } else {
            let before = self.named(&step.before, &mut legend);
            format!(
                r"\{{{before}\}}\ S_{{{number}}}\ \{{{}\}}",
                self.named(&step.after, &mut legend)
            )
        };
        let letter = if below.starts_with('G') { 'G' } else { 'S' };
        let place =
            place(&step.lines, self.names_files).map(|place| format!(" ({})", text(&place)));
        let mut lines = vec![format!(
            "${letter}_{{{number}}}${}: {}.",
            place.unwrap_or_default(),
            sentence(&step.text, typed)
        )];
        for code in &step.code {
            let own = if code.text.is_empty() { "nothing".to_owned() } else { typed(&code.text) };
            lines.push(format!(r"\quad {}: {own}", listed(&code.versions)));
        }
        for summary in &step.summaries {
            lines.push(format!(
                r"\quad as {} in {}",
                math(&summary.to_string()),
                listed(&summary.versions)
            ));
        }
        if !step.invariant.is_empty() {
            lines.push(format!("Invariant: {}.", conjunction(&step.invariant)));
        }
        lines.append(&mut legend);
        for (at, obligation) in step.obligations.iter().enumerate() {
            self.obligations += 1;
            let (name, by) = (format!("O_{{{}}}", self.obligations), obligation.discharger());
            lines.push(format!("${name}$ ({by}): {}.", sentence(&obligation.text, typed)));
            match at {
                0..3 => above.push(format!(r"\vdash {name}")),
                3 => above.push(r"\cdots".to_owned()),
                _ => {}
            }
        }
        self.text += &format!(
            "\\[ \\frac{{{}}}{{{below}}}\\ \\textsc{{{}}} \\tag{{{number}}} \\]\n{}\\par\n",
            above.join(r" \quad "),
            step.rule,
            lines.join("\\par\n"),
        );
        number
    }

    /// The name of some facts. Their first use adds their meaning to the legend.
    fn named(&mut self, facts: &[Fact], legend: &mut Vec<String>) -> String {
        if facts.is_empty() {
            return r"\top".to_owned();
        }
        let (position, is_new) = self.facts.insert_full(conjunction(facts));
        let name = format!(r"\varphi_{{{position}}}");
        legend.extend(is_new.then(|| format!("${name}$: {}.", self.facts[position])));
        name
    }
}

fn conjunction(facts: &[Fact]) -> String {
    stated(facts).iter().map(|fact| sentence(fact, math)).collect::<Vec<_>>().join("; ")
}

/// Sets what stands between backquotes with `quoted`.
fn sentence(words: &str, quoted: fn(&str) -> String) -> String {
    let part = |(at, part)| if at % 2 == 1 { quoted(part) } else { text(part) };
    words.split('`').enumerate().map(part).collect()
}

fn text(words: &str) -> String {
    let character = |c: char| match c {
        ' ' | '.' | ',' | ';' | ':' | '(' | ')' | '-' | '/' | '\'' => c.to_string(),
        _ if c.is_ascii_alphanumeric() => c.to_string(),
        _ => typed(&c.to_string()),
    };
    words.chars().map(character).collect()
}

/// A sign is set by its code where it could be a command or part of a ligature. A character
/// that the font lacks is spelt as its code point.
fn typed(code: &str) -> String {
    let character = |c: char| match c {
        ' ' | '(' | ')' | '=' | '+' | '*' | '/' | '.' | ',' | ':' | ';' | '<' | '>' | '[' | ']' => {
            c.to_string()
        }
        _ if c.is_ascii_alphanumeric() => c.to_string(),
        _ if c.is_ascii_graphic() => format!(r"\symbol{{{}}}", u32::from(c)),
        _ => match SIGNS.iter().find(|sign| sign.0 == c) {
            Some((_, command)) => format!("${command}$"),
            None => format!("[U+{:04X}]", u32::from(c)),
        },
    };
    format!(r"\texttt{{{}}}", code.chars().map(character).collect::<String>())
}

/// A formula in the syntax of hints, with versions as subscripts.
fn math(formula: &str) -> String {
    let (mut rest, mut set) = (formula, String::new());
    let word = |rest: &str| {
        rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len())
    };
    let name = |name: &str| name.replace('_', r"\_");
    while let Some(first) = rest.chars().next() {
        let operator = OPERATORS.iter().find(|(sign, _)| rest.starts_with(sign));
        let (length, piece) = match (word(rest), operator) {
            (0, Some((sign, command))) => (sign.len(), (*command).to_owned()),
            (0, None) if first == '@' => {
                let end = 1 + word(&rest[1..]);
                (end, format!(r"_{{\text{{{}}}}}", name(&rest[1..end])))
            }
            (0, None) if " +-/<>()[]:=.".contains(first) => (1, first.to_string()),
            (0, None) => (first.len_utf8(), typed(&first.to_string())),
            (end, _) if first.is_ascii_digit() => (end, name(&rest[..end])),
            (end, _) if ["forall", "exists", "in"].contains(&&rest[..end]) => {
                (end, format!(r"\{} ", &rest[..end]))
            }
            (end, _) => (end, format!(r"\textit{{{}}}", name(&rest[..end]))),
        };
        set += &piece;
        rest = &rest[length..];
    }
    format!("${set}$")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formula_keeps_its_names_as_text() {
        assert_eq!(
            math("max_n@old_a % 2 != 0 && input"),
            r"$\textit{max\_n}_{\text{old\_a}} \bmod  2 \neq  0 \land  \textit{input}$"
        );
    }

    #[test]
    fn no_text_of_the_users_becomes_a_command() {
        assert_eq!(
            typed(r"\x{%}é"),
            r"\texttt{\symbol{92}x\symbol{123}\symbol{37}\symbol{125}[U+00E9]}"
        );
        assert_eq!(text("a$b"), r"a\texttt{\symbol{36}}b");
    }
}
