//! Source text as tokens that keep their spacing, and the merge of two edits token by token.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use similar::{MergeResolution, TextMerge};

use super::textual::ranges;
use crate::effort::merging::MAX_BLENDED;
use crate::lang::source::FileId;
use crate::lang::syntax::token::{Lexemes, Token};

/// A token as it was written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Word<'a> {
    pub(super) token: Token,
    /// The white space before it.
    space: &'a str,
    pub(super) text: &'a str,
    pub(super) start: usize,
}

impl Word<'_> {
    pub(super) fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

/// The tokens of any part of a program, comments included.
pub(super) fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    let mut at = 0;
    Lexemes::new(FileId(0), text).map(move |lexeme| {
        let Range { start, end } = lexeme.span.range();
        let space = &text[std::mem::replace(&mut at, end)..start];
        Word { token: lexeme.token, space, text: &text[start..end], start }
    })
}

pub(super) fn code(text: &str) -> impl Iterator<Item = Word<'_>> {
    words(text).filter(|word| !word.token.is_comment())
}

pub(super) fn comments(text: &str) -> impl Iterator<Item = Word<'_>> {
    words(text).filter(|word| word.token.is_comment())
}

/// The code without its comments and layout.
pub(super) fn spelling(text: &str) -> Vec<&str> {
    code(text).map(|word| word.text).collect()
}

/// Whether two texts differ only in comments and layout.
pub(super) fn same_code(left: &str, right: &str) -> bool {
    left == right || code(left).map(|word| word.text).eq(code(right).map(|word| word.text))
}

/// The three-way merge of base, A and B token by token, if no token is changed by both.
pub(super) fn blend(texts: [&str; 3]) -> Option<String> {
    let sides = texts.map(|text| words(text).take(MAX_BLENDED + 1).collect::<Vec<_>>());
    if sides.iter().any(|side| side.len() > MAX_BLENDED) {
        return None;
    }
    // Each token becomes a line that holds its number, for the line merger.
    let mut numbers = FxHashMap::default();
    let [base, a, b] = sides.each_ref().map(|side| {
        let lines = side.iter().map(|word| {
            let fresh = numbers.len();
            format!("{}\n", numbers.entry(word.text).or_insert(fresh))
        });
        lines.collect::<String>()
    });
    let mut merged: Vec<Word<'_>> = Vec::new();
    for region in TextMerge::from_lines(&base, &a, &b).regions() {
        let ranges = ranges(region);
        let [base, a, b] = [0, 1, 2].map(|v| &sides[v][ranges[v].clone()]);
        match region.resolution() {
            MergeResolution::Unchanged => {
                let respaced = |k: usize| if a[k].space == base[k].space { b[k] } else { a[k] };
                merged.extend((0..base.len()).map(respaced));
            }
            MergeResolution::Theirs => merged.extend(b),
            MergeResolution::Conflict if base.is_empty() && extend_one_list(a, b) => {
                merged.extend(a.iter().chain(b));
            }
            MergeResolution::Conflict => return None,
            _ => merged.extend(a),
        }
    }

    let (mut text, mut after_line_comment) = (String::new(), false);
    for word in merged {
        if after_line_comment && !word.space.contains('\n') {
            text.push('\n');
        }
        text.extend([word.space, word.text]);
        after_line_comment = word.token == Token::LineComment;
    }
    let ending = changed(texts.map(|text| &text[text.trim_end().len()..]));
    text.push_str(if after_line_comment && !ending.contains('\n') { "\n" } else { ending });
    Some(text)
}

/// Whether two insertions at one place can follow each other, as `, y` and `, z` or `&& p` and
/// `&& q` can. Any others would run together into an expression that nobody wrote.
fn extend_one_list(a: &[Word<'_>], b: &[Word<'_>]) -> bool {
    let joins = |ends: [Option<&Word<'_>>; 2]| {
        use Token::{And, Colon, Comma, Or, Plus};
        let [left, right] = ends.map(|word| word.map(|word| word.token));
        left == right && matches!(left, Some(Comma | Colon | And | Or | Plus))
    };
    let is_comment = |side: &[Word<'_>]| side.iter().all(|word| word.token.is_comment());
    joins([a.first(), b.first()]) || joins([a.last(), b.last()]) || is_comment(a) || is_comment(b)
}

/// The stretches of code between `;` and braces.
fn clauses(text: &str) -> FxHashSet<Vec<&str>> {
    let words = spelling(text);
    let clauses = words.split(|word| matches!(*word, ";" | "{" | "}"));
    clauses.filter(|clause| !clause.is_empty()).map(<[_]>::to_vec).collect()
}

/// Whether a blend has only clauses that a variant wrote, and all that they newly wrote.
pub(super) fn keeps_clauses_whole(blended: &str, texts: [&str; 3]) -> bool {
    let ([base, a, b], blended) = (texts.map(clauses), clauses(blended));
    blended.iter().all(|clause| a.contains(clause) || b.contains(clause))
        && a.union(&b).all(|clause| base.contains(clause) || blended.contains(clause))
}

/// Whether `new` differs from `old` in just one clause.
pub(super) fn changes_one_clause(old: &str, new: &str) -> bool {
    let (old, new) = (clauses(old), clauses(new));
    old.difference(&new).count() == 1 && new.difference(&old).count() == 1
}

/// A name of which none of the texts has even a part.
pub(super) fn fresh_name(texts: &[&str]) -> String {
    let mut fresh = "fresh_".to_owned();
    while texts.iter().any(|text| text.contains(&fresh)) {
        fresh.push('_');
    }
    fresh
}

/// Of base's, A's and B's, the one that a variant changed. A's if both did.
pub(super) fn changed<T: PartialEq>([base, a, b]: [T; 3]) -> T {
    if a == base { b } else { a }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_to_different_tokens_blend() {
        let blended = blend(["x := f(p, q);", "x := f(p + 1, q);", "x := f(p, /* now */ r);"]);
        assert_eq!(blended.as_deref(), Some("x := f(p + 1, /* now */ r);"));
        let blended = blend(["observe x;", "observe x, y;", "observe x, z;"]);
        assert_eq!(blended.as_deref(), Some("observe x, y, z;"));
    }

    #[test]
    fn edits_to_one_token_do_not_and_nor_do_unlike_insertions() {
        assert_eq!(blend(["x := 0;", "x := 1;", "x := 2;"]), None);
        assert_eq!(blend(["x := p;", "x := p + 1;", "x := p * 2;"]), None);
    }
}
