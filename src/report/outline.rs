//! What the text and the LaTeX of a derivation share: folding, places, and facts in words.

use std::path::Path;

use crate::explain::{Derivation, Fact, Lines, Step};
use crate::lang::diagnostic::escape;

/// A derivation with more steps does not fit two screens.
const LONG: usize = 40;
/// Of a run of routine steps, so many are shown, for the pattern.
const EXAMPLES: usize = 2;
const MAX_RANGES: usize = 6;

pub(super) enum Entry<'a> {
    Step(&'a Step),
    /// Stands for several.
    Folded(Box<Step>),
}

pub(super) fn is_long(derivation: &Derivation) -> bool {
    derivation.conclusion.steps().len() > LONG
}

pub(super) fn entries(steps: &[Step], folds: bool) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    for run in steps.chunk_by(|left, right| left.is_routine && right.is_routine) {
        let shown = if folds && run.len() > EXAMPLES + 1 { EXAMPLES } else { run.len() };
        entries.extend(run[..shown].iter().map(Entry::Step));
        if let [first, .., last] = &run[shown..] {
            let all: Vec<&Step> = run[shown..].iter().flat_map(Step::steps).collect();
            let mut lines: Vec<Lines> = Vec::new();
            for own in all.iter().flat_map(|step| &step.lines) {
                match lines.iter_mut().find(|hull| hull.file == own.file) {
                    Some(hull) => {
                        (hull.first, hull.last) =
                            (hull.first.min(own.first), hull.last.max(own.last))
                    }
                    None => lines.push(own.clone()),
                }
            }
            entries.push(Entry::Folded(Box::new(Step {
                rule: "folded",
                text: format!("{} more routine steps, which `--unfold` shows", all.len()),
                lines,
                before: first.before.clone(),
                after: last.after.clone(),
                ..Step::default()
            })));
        }
    }
    entries
}

/// As in `lines 3, 7-9`, or `a.imp:3, b.imp:7-9`.
pub(super) fn place(lines: &[Lines], names_files: bool) -> Option<String> {
    let range = |Lines { file, first, last }: &Lines| {
        let name = Path::new(file).file_name().unwrap_or_default().to_string_lossy();
        let name = if names_files { escape(&name) + ":" } else { String::new() };
        if first == last { format!("{name}{first}") } else { format!("{name}{first}-{last}") }
    };
    let mut ranges: Vec<String> = lines.iter().map(range).collect();
    if ranges.len() > MAX_RANGES {
        ranges.splice(MAX_RANGES - 2..ranges.len() - 1, ["...".to_owned()]);
    }
    let word = match lines {
        [] => return None,
        _ if names_files => "",
        [only] if only.first == only.last => "line ",
        _ => "lines ",
    };
    Some(word.to_owned() + &ranges.join(", "))
}

/// Each fact, with its formulas between backquotes. Variables whose copies all agree share one.
pub(super) fn stated(facts: &[Fact]) -> Vec<String> {
    let (mut agreed, mut others) = (Vec::new(), Vec::new());
    for fact in facts {
        match fact {
            Fact::Agree(variable, copies) if copies.len() > 2 => {
                agreed.push(format!("`{variable}`"))
            }
            Fact::Agree(..) | Fact::Formula(_) => others.push(format!("`{fact}`")),
            Fact::SameInput | Fact::Invariant => others.push(fact.to_string()),
        }
    }
    let agreed = (!agreed.is_empty()).then(|| format!("all agree on {}", agreed.join(", ")));
    agreed.into_iter().chain(others).collect()
}
