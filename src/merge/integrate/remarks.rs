//! Merges the comments and layout around code. Where both variants comment, both comments stay.

use super::items::Item;
use super::tokens::{blend, changed, comments, same_code};

/// The code of the variant at `side`, with the changes that either made to comments and layout.
pub(super) fn with_all_remarks(old: &Item<'_>, new: [Option<&Item<'_>>; 2], side: usize) -> String {
    let [Some(a), Some(b)] = new else {
        return new[side].map(Item::text).unwrap_or_default();
    };
    let codes = [old.code, a.code, b.code];
    let (own, other) = (codes[1 + side], codes[2 - side]);
    let code = if other == old.code || other == own {
        own.to_owned()
    } else if own == old.code {
        other.to_owned()
    } else {
        let has_comments = comments(other).next().is_some();
        let blended = has_comments.then(|| blend(codes)).flatten();
        blended.filter(|blended| same_code(blended, own)).unwrap_or_else(|| own.to_owned())
    };
    framed(&code, [old, a, b])
}

/// `code`, between the merged starts and ends of the items' lines.
pub(super) fn framed(code: &str, items: [&Item<'_>; 3]) -> String {
    [&line_start(items.map(|item| item.lead)), code, &line_ending(items.map(|item| item.trail))]
        .concat()
}

/// Merges what stands on a line before some code, or up to and including a closing brace.
pub(super) fn line_start(texts: [&str; 3]) -> String {
    joined(texts, |a, b| format!("{} {b}", a.trim_end_matches('}').trim_end()))
}

/// Merges what stands on a line after some code, or from an opening brace on.
pub(super) fn line_ending(texts: [&str; 3]) -> String {
    joined(texts, |a, b| {
        // A line comment would swallow the start of a comment of several lines.
        let space = if b.trim_end().contains('\n') { '\n' } else { ' ' };
        format!("{}{space}{b}", a.trim_end())
    })
}

/// `join` is given A's text, and B's from its first comment on.
fn joined([base, a, b]: [&str; 3], join: impl Fn(&str, &str) -> String) -> String {
    match (a.find('/'), b.find('/')) {
        _ if a == base || b == base || a.trim() == b.trim() => changed([base, a, b]).to_owned(),
        (Some(_), Some(start)) => join(a, &b[start..]),
        (None, Some(_)) => b.to_owned(),
        (_, None) => a.to_owned(),
    }
}
