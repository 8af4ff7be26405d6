//! Merges the comments and layout around code. Where both variants comment, both comments stay.

use rustc_hash::{FxHashMap, FxHashSet};

use super::edit::{Edit, Fault, LeftOut, Reason, VARIANTS, quoted};
use super::items::Item;
use super::textual::merge_lines;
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
        _ if b.trim() == base.trim() => a.to_owned(),
        _ if a.trim() == base.trim() => b.to_owned(),
        (Some(_), Some(start)) => {
            merge_comment([base, a, b]).unwrap_or_else(|| join(a, &b[start..]))
        }
        (None, Some(_)) => b.to_owned(),
        (_, None) => a.to_owned(),
    }
}

/// Merges two edits of one comment line by line, if that leaves comments and nothing else.
pub(super) fn merge_comment(texts: [&str; 3]) -> Option<String> {
    merge_lines(texts).filter(|merged| same_code(merged, texts[0]))
}

/// The comments of base, A and B, against which a candidate's are checked.
pub(super) struct Comments<'a> {
    texts: [&'a str; 3],
    /// How often each version has each comment.
    whole: FxHashMap<&'a str, [usize; 3]>,
    /// Likewise for each line of a comment.
    lines: FxHashMap<&'a str, [usize; 3]>,
}

fn lines(comment: &str) -> impl Iterator<Item = &str> {
    comment.lines().map(str::trim).filter(|line| line.contains(char::is_alphanumeric))
}

impl<'a> Comments<'a> {
    pub(super) fn new(texts: [&'a str; 3]) -> Self {
        let mut all = Comments { texts, whole: FxHashMap::default(), lines: FxHashMap::default() };
        for (version, text) in texts.into_iter().enumerate() {
            for comment in comments(text) {
                all.whole.entry(comment.text.trim_end()).or_default()[version] += 1;
                lines(comment.text)
                    .for_each(|line| all.lines.entry(line).or_default()[version] += 1);
            }
        }
        all
    }

    /// The candidate without the second copy of any comment that each variant has once.
    pub(super) fn without_repeats(&self, candidate: &str) -> String {
        let (mut text, mut at, mut seen) = (String::new(), 0, FxHashSet::default());
        for comment in comments(candidate) {
            let own = comment.text.trim_end();
            if matches!(self.whole.get(own), Some([_, 1, 1])) && !seen.insert(own) {
                let before = &candidate[at..comment.start];
                at = comment.range().end;
                if candidate[at..].starts_with('\n') {
                    text += before.trim_end_matches([' ', '\t']);
                    at += usize::from(text.ends_with('\n'));
                } else {
                    text += before;
                    text += if before.ends_with(char::is_whitespace) { "" } else { " " };
                }
            }
        }
        text + &candidate[at..]
    }

    /// One for each line of a comment of base that the candidate has twice.
    pub(super) fn faults(&self, candidate: &str) -> Vec<Fault> {
        let mut seen = FxHashSet::default();
        let own = comments(candidate).flat_map(|comment| lines(comment.text));
        own.filter(|line| self.lines.get(line) == Some(&[1; 3]) && !seen.insert(*line))
            .map(|line| Fault::Repeats(format!("the comment {}", quoted(line))))
            .collect()
    }

    /// The new comments that the candidate lacks, and the removed ones that it still has.
    pub(super) fn left_out(&self, candidate: &str) -> Vec<LeftOut> {
        let kept: FxHashSet<_> = comments(candidate).flat_map(|own| lines(own.text)).collect();
        let mut left_out = Vec::new();
        for variant in VARIANTS {
            let mut add = |ranges, reason| {
                left_out.push(LeftOut { edit: Edit::new(variant, ranges), reason });
            };
            let is_lost = |line| self.lines[line][0] == 0 && !kept.contains(line);
            for new in comments(self.texts[variant.index()]) {
                if lines(new.text).any(is_lost) {
                    add([None, Some(new.range())], Reason::Orphaned);
                }
            }
            let is_back = |line| {
                let counts = self.lines[line];
                counts[variant.index()] == 0
                    && counts[1] + counts[2] == counts[0]
                    && kept.contains(line)
            };
            for old in comments(self.texts[0]).filter(|old| lines(old.text).any(is_back)) {
                add([Some(old.range()), None], Reason::Moved);
            }
        }
        left_out
    }
}
