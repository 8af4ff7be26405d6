//! Lists and claims in words, and code on one line.

use super::tree::Code;
use crate::certificate::{Claim, Relation};
use crate::lang::diagnostic::escape;
use crate::lang::version::Version;

const MAX_WIDTH: usize = 120;
const MAX_NAMED: usize = 6;

/// `a`, `a and b`, or `a, b and c`.
pub(crate) fn listed(words: &[impl ToString]) -> String {
    let words: Vec<String> = words.iter().map(ToString::to_string).collect();
    match words.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => words.concat(),
    }
}

/// The first few names, each quoted, and a count of the rest.
pub(super) fn named(names: &[impl ToString]) -> String {
    let quoted = names.iter().take(MAX_NAMED).map(|name| format!("`{}`", name.to_string()));
    let rest = (names.len() > MAX_NAMED).then(|| format!("{} more", names.len() - MAX_NAMED));
    listed(&quoted.chain(rest).collect::<Vec<_>>())
}

pub(super) fn claim(Claim { relation, outputs, .. }: &Claim) -> String {
    match relation {
        _ if outputs.is_empty() => "there is no output to be in conflict".to_owned(),
        Relation::Equal(left, right) => format!("{left} and {right} agree on {}", named(outputs)),
        Relation::Refines { old, new } => {
            format!("{new} fails, or agrees with {old} on {}", named(outputs))
        }
        Relation::ConflictFree => format!("there is no conflict in {}", named(outputs)),
    }
}

pub(super) fn one_line(code: &str) -> String {
    let text = escape(&code.lines().map(str::trim).collect::<Vec<_>>().join(" "));
    match text.char_indices().nth(MAX_WIDTH) {
        Some((cut, _)) => format!("{} ...", &text[..cut]),
        None => text,
    }
}

/// Each distinct value, with the versions that have it.
pub(super) fn alike<T: PartialEq>(
    values: impl IntoIterator<Item = (Version, T)>,
) -> Vec<(Vec<Version>, T)> {
    let mut groups: Vec<(Vec<Version>, T)> = Vec::new();
    for (version, value) in values {
        match groups.iter_mut().find(|group| group.1 == value) {
            Some(group) => group.0.push(version),
            None => groups.push((vec![version], value)),
        }
    }
    groups
}

pub(super) fn code(texts: impl IntoIterator<Item = (Version, String)>) -> Vec<Code> {
    alike(texts)
        .into_iter()
        .map(|(versions, text)| Code { versions, text: one_line(&text) })
        .collect()
}
