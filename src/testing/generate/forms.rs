//! Which forms of formal examples are generated.

use fastrand::Rng;

/// With all of these off, a seed gives the same text whatever forms are added later.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Forms {
    /// Symbols, `then` and `do`, and no `;` before a `}`.
    pub(crate) notation: bool,
    pub(crate) requires: bool,
    /// `forall`, `exists` and `==>`.
    pub(crate) quantifiers: bool,
    pub(crate) assertions: bool,
    pub(crate) grids: bool,
    pub(crate) fields: bool,
    /// Of functions and of procedures, mutual too.
    pub(crate) recursion: bool,
    pub(crate) calls_in_expressions: bool,
}

impl Forms {
    /// About two of the forms, so that most scenarios test few at once.
    pub(crate) fn some(seed: u64) -> Forms {
        let mut rng = Rng::with_seed(!seed);
        let mut on = || rng.u8(..4) == 0;
        Forms {
            notation: on(),
            requires: on(),
            quantifiers: on(),
            assertions: on(),
            grids: on(),
            fields: on(),
            recursion: on(),
            calls_in_expressions: on(),
        }
    }
}

/// A generated program as a paper would write it.
pub(super) fn in_paper_notation(text: &str) -> String {
    const SYMBOLS: [(&str, &str); 13] = [
        (" <= ", " ≤ "),
        (" >= ", " ≥ "),
        (" != ", " ≠ "),
        (" && ", " ∧ "),
        (" || ", " ∨ "),
        (" ==> ", " ⇒ "),
        (" := ", " ≔ "),
        (" - ", " − "),
        (" * ", " × "),
        (" in ", " ∈ "),
        ("forall ", "∀"),
        ("exists ", "∃ "),
        ("!", "¬"),
    ];
    let lines: Vec<&str> = text.lines().collect();
    let rewritten = lines.iter().enumerate().map(|(at, line)| {
        let is_last = lines.get(at + 1).is_none_or(|next| next.trim().starts_with('}'));
        let header = line.strip_suffix(") {").and_then(|line| line.split_once(" ("));
        match header {
            Some((start, cond)) if start.ends_with("if") => format!("{start} {cond} then {{\n"),
            Some((start, cond)) if start.ends_with("while") => format!("{start} {cond} do {{\n"),
            _ if is_last && line.trim() != ";" => format!("{}\n", line.trim_end_matches(';')),
            _ => format!("{line}\n"),
        }
    });
    SYMBOLS.iter().fold(rewritten.collect(), |text, (plain, symbol)| text.replace(plain, symbol))
}
