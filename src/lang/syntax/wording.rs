//! Small helpers for messages.

/// Longer names get no suggestion: comparing them is quadratic.
const LONGEST_COMPARED: usize = 64;

/// `1 hole`, `2 holes`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The candidate that `name` is most likely a misspelling of.
pub(crate) fn closest<'a>(
    name: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    let allowed = name.len() / 3;
    let lowercase = name.to_lowercase();
    candidates
        .filter(|each| name.len() <= LONGEST_COMPARED && each.len().abs_diff(name.len()) <= allowed)
        .map(|each| (strsim::osa_distance(&lowercase, &each.to_lowercase()), each))
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, each)| each)
}
