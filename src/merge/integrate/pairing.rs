//! Decides which item of a variant stands for which item of base.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;

use super::items::{Item, List, What};
use super::tokens::{code, same_code};
use crate::lang::budget::{OutOfTime, Ticker};
use crate::lang::diff::align;

/// The largest table that is filled. Beyond it, items are paired by position.
const MAX_CELLS: usize = 1 << 20;
/// How many tokens of an item are used to estimate likeness.
const SKETCHED_TOKENS: usize = 48;

/// For each item of `base`, the position of its counterpart. The positions rise.
///
/// The diff's own alignment comes first. Between its matches, comments are paired with equal
/// comments, and each statement with the one that most likely replaces it.
pub(super) fn counterparts(
    base: &List<'_>,
    variant: &List<'_>,
    ticker: &mut Ticker,
) -> Result<Vec<Option<usize>>, OutOfTime> {
    let [in_base, in_variant] = [base, variant].map(|list| {
        let is_statement = |&at: &usize| matches!(list.items[at].what, What::Statement(..));
        (0..list.items.len()).filter(is_statement).collect::<Vec<_>>()
    });
    let matches = align(base.nodes, variant.nodes, ticker)?;
    let matches = matches.into_iter().map(|(i, j)| (in_base[i], in_variant[j]));
    let mut found = vec![None; base.items.len()];
    let mut from = (0, 0);
    for (i, j) in matches.chain([(base.items.len(), variant.items.len())]) {
        let (left, right) = (&base.items[from.0..i], &variant.items[from.1..j]);
        let [left_sketches, right_sketches] =
            [left, right].map(|items| items.iter().map(sketch).collect::<Vec<_>>());
        let score = |l: usize, r: usize| {
            likeness(&left[l], &right[r], [left_sketches[l], right_sketches[r]])
        };
        for (l, r) in best_pairs(left.len(), right.len(), score, ticker)? {
            found[from.0 + l] = Some(from.1 + r);
        }
        if let Some(counterpart) = found.get_mut(i) {
            *counterpart = Some(j);
        }
        from = (i + 1, j + 1);
    }
    Ok(found)
}

/// The items that both variants insert at one place.
pub(super) fn twins(
    a: &[Item<'_>],
    b: &[Item<'_>],
    ticker: &mut Ticker,
) -> Result<Vec<(usize, usize)>, OutOfTime> {
    let score = |l: usize, r: usize| match (a[l].is_remark(), b[r].is_remark()) {
        (true, true) => u32::from(a[l].code.trim() == b[r].code.trim()),
        (false, false) => 4 * u32::from(same_code(a[l].code, b[r].code)),
        _ => 0,
    };
    best_pairs(a.len(), b.len(), score, ticker)
}

/// A variant's items that have no counterpart, by the item of base before which they stand.
/// The last entry holds those at the end.
pub(super) fn insertions(counterparts: &[Option<usize>], length: usize) -> Vec<Range<usize>> {
    let mut next = 0;
    let ends = counterparts.iter().copied().chain([Some(length)]);
    ends.map(|end| end.map_or(next..next, |end| std::mem::replace(&mut next, end + 1)..end))
        .collect()
}

fn sketch(item: &Item<'_>) -> u64 {
    let bits = code(item.code).map(|token| 1 << (FxBuildHasher.hash_one(token.text) % 64));
    bits.take(SKETCHED_TOKENS).fold(0, |all, bit| all | bit)
}

/// 0 for items that must not be paired.
fn likeness(left: &Item<'_>, right: &Item<'_>, [l, r]: [u64; 2]) -> u32 {
    match (left.what, right.what) {
        (What::Remark, What::Remark) if left.code.trim() != right.code.trim() => 0,
        (What::Remark, What::Remark) if left.is_comment() => 24,
        (What::Remark, What::Remark) => 1,
        (What::Definition(l), What::Definition(r)) if l.name() == r.name() => 64,
        (What::Statement(..), What::Statement(..)) | (What::Observe, What::Observe) => {
            4 + 32 * (l & r).count_ones() / (l | r).count_ones().max(1)
        }
        _ => 0,
    }
}

/// The rising pairs with the highest total score.
fn best_pairs(
    rows: usize,
    columns: usize,
    score: impl Fn(usize, usize) -> u32,
    ticker: &mut Ticker,
) -> Result<Vec<(usize, usize)>, OutOfTime> {
    if rows == 0 || columns == 0 || rows.saturating_mul(columns) > MAX_CELLS {
        return Ok((0..rows.min(columns)).filter(|&k| score(k, k) > 0).map(|k| (k, k)).collect());
    }
    let mut best = vec![vec![0; columns + 1]; rows + 1];
    for i in (0..rows).rev() {
        ticker.tick()?;
        for j in (0..columns).rev() {
            best[i][j] = (best[i + 1][j + 1] + score(i, j)).max(best[i + 1][j]).max(best[i][j + 1]);
        }
    }
    let (mut i, mut j, mut pairs) = (0, 0, Vec::new());
    while i < rows && j < columns {
        let gain = score(i, j);
        if gain > 0 && best[i][j] == best[i + 1][j + 1] + gain {
            pairs.push((i, j));
            (i, j) = (i + 1, j + 1);
        } else if best[i][j] == best[i + 1][j] {
            i += 1;
        } else {
            j += 1;
        }
    }
    Ok(pairs)
}
