//! Decides which item of a variant stands for which item of base, with the diff's aligner.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::items::{Item, List, What};
use super::tokens::{spelling, words};
use crate::effort::merging::SKETCHED_TOKENS;
use crate::lang::budget::{OutOfTime, Ticker};
use crate::lang::diff::{Node, align};
use crate::lang::syntax::ast::StmtKind;

/// Rising pairs of positions.
type Pairs = Vec<(usize, usize)>;
/// Items can be paired when their classes are equal. The number is what an exact match is worth.
type Class<'a> = Option<(Vec<&'a str>, u32)>;

/// For each item of `base`, the position of its counterpart. The positions rise.
///
/// The diff's own alignment comes first. Between its matches, each item is paired with the one
/// that most likely replaces it, and then blank lines are paired.
pub(super) fn counterparts<'a>(
    base: &List<'a>,
    variant: &List<'a>,
    ticker: &mut Ticker,
) -> Result<Vec<Option<usize>>, OutOfTime> {
    let [in_base, in_variant] = [base, variant].map(|list| {
        let is_statement = |&at: &usize| matches!(list.items[at].what, What::Statement(..));
        (0..list.items.len()).filter(is_statement).collect::<Vec<_>>()
    });
    let matches = align(base.nodes, variant.nodes, ticker)?.into_iter();
    let mut pairs: Pairs = matches.map(|(i, j)| (in_base[i], in_variant[j])).collect();
    let blank = |item: &Item<'a>| item.code.trim().is_empty().then(|| (Vec::new(), 1));
    let classes: [&dyn Fn(&Item<'a>) -> Class<'a>; 2] = [&replaceable, &blank];
    for class in classes {
        let (end, mut from) = ((base.items.len(), variant.items.len()), (0, 0));
        for (i, j) in std::mem::take(&mut pairs).into_iter().chain([end]) {
            let between =
                paired([&base.items[from.0..i], &variant.items[from.1..j]], class, ticker)?;
            pairs.extend(between.into_iter().map(|(l, r)| (from.0 + l, from.1 + r)));
            pairs.extend(((i, j) != end).then_some((i, j)));
            from = (i + 1, j + 1);
        }
    }
    let mut found = vec![None; base.items.len()];
    pairs.into_iter().for_each(|(i, j)| found[i] = Some(j));
    Ok(found)
}

fn replaceable<'a>(item: &Item<'a>) -> Class<'a> {
    match item.what {
        What::Remark if item.is_long_comment() => Some((vec!["/*"], 6)),
        What::Remark => item.is_comment().then(|| (vec![item.code.trim()], 6)),
        // What takes the place of a `skip` is new code, beside which the other variant's can stand.
        What::Statement(stmt, _) if matches!(stmt.node, StmtKind::Skip) => None,
        What::Statement(..) | What::Header => Some((vec![";"], 9)),
        What::Definition(definition) => Some((vec!["=", definition.name()], 16)),
        What::Requires => Some((vec!["requires"], 9)),
        What::Observe => Some((vec!["observe"], 9)),
    }
}

/// The items that both variants insert at one place.
pub(super) fn twins<'a>(items: [&[Item<'a>]; 2], ticker: &mut Ticker) -> Result<Pairs, OutOfTime> {
    let class = |item: &Item<'a>| {
        Some(if item.is_remark() { (vec![item.code.trim()], 1) } else { (spelling(item.code), 4) })
    };
    paired(items, &class, ticker)
}

/// Aligns the items that have a class, as if they were statements with that for a header.
fn paired<'a>(
    sides: [&[Item<'a>]; 2],
    class: &dyn Fn(&Item<'a>) -> Class<'a>,
    ticker: &mut Ticker,
) -> Result<Pairs, OutOfTime> {
    if sides.iter().any(|side| side.is_empty()) {
        return Ok(Pairs::new());
    }
    let mut numbers = FxHashMap::default();
    let mut number = |key: (Vec<&'a str>, Option<&'a str>)| {
        let fresh = numbers.len() as u32;
        *numbers.entry(key).or_insert(fresh)
    };
    let [left, right] = sides.map(|items| {
        let nodes = items.iter().enumerate().filter_map(|(at, item)| {
            let (class, size) = class(item)?;
            let (id, header) = (number((class.clone(), Some(item.code))), number((class, None)));
            Some((at, Node { id, header, size, sketch: sketch(item), bodies: Vec::new() }))
        });
        nodes.unzip::<_, _, Vec<_>, Vec<_>>()
    });
    Ok(align(&left.1, &right.1, ticker)?
        .into_iter()
        .map(|(l, r)| (left.0[l], right.0[r]))
        .collect())
}

fn sketch(item: &Item<'_>) -> u64 {
    let pieces = words(item.code).flat_map(|word| word.text.split_whitespace());
    let bits = pieces.map(|piece| 1 << (FxBuildHasher.hash_one(piece) % 64));
    bits.take(SKETCHED_TOKENS).fold(0, |all, bit| all | bit)
}

/// A variant's items that have no counterpart, by the item of base before which they stand.
/// The last entry holds those at the end.
pub(super) fn insertions(counterparts: &[Option<usize>], length: usize) -> Vec<Range<usize>> {
    let mut next = 0;
    let ends = counterparts.iter().copied().chain([Some(length)]);
    ends.map(|end| end.map_or(next..next, |end| std::mem::replace(&mut next, end + 1)..end))
        .collect()
}
