//! Aligns two lists of statements, in near-linear time whatever they hold.
//!
//! Short lists get the best alignment, by dynamic programming. Long ones are cut at statements
//! that occur once on each side, as in patience diff, and what is still long is aligned through
//! a sliding window. Myers' algorithm would cost the length times the number of edits.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::matching::Matching;
use super::node::Node;
use crate::lang::budget::{OutOfTime, Ticker};

/// The side of the largest table that is filled.
const WINDOW: usize = 32;
/// How often a stretch between anchors is searched for anchors of its own.
const ANCHOR_ROUNDS: u32 = 3;
/// The score of one statement in common. Smaller amounts only break ties.
const STATEMENT: u64 = 256;

/// Rising pairs of positions in `old` and `new`, of statements with equal headers.
pub(crate) fn align(
    old: &[Node],
    new: &[Node],
    ticker: &mut Ticker,
) -> Result<Vec<(usize, usize)>, OutOfTime> {
    let pairs = Vec::with_capacity(old.len().min(new.len()));
    let mut aligner = Aligner { old, new, pairs, matching: Matching::default(), ticker };
    aligner.stretch(0..old.len(), 0..new.len(), ANCHOR_ROUNDS)?;
    Ok(aligner.pairs)
}

type Stretch = Range<usize>;

struct Aligner<'a> {
    old: &'a [Node],
    new: &'a [Node],
    pairs: Vec<(usize, usize)>,
    matching: Matching,
    ticker: &'a mut Ticker,
}

impl Aligner<'_> {
    fn stretch(
        &mut self,
        mut old: Stretch,
        mut new: Stretch,
        rounds: u32,
    ) -> Result<(), OutOfTime> {
        self.ticker.tick()?;
        self.take_equal_prefix(&mut old, &mut new);
        let from_the_end = old.clone().rev().zip(new.clone().rev());
        let suffix = from_the_end.take_while(|&(i, j)| self.old[i].id == self.new[j].id).count();
        old.end -= suffix;
        new.end -= suffix;
        if rounds > 0 && old.len().max(new.len()) > WINDOW {
            self.between_anchors(old.clone(), new.clone(), rounds)?;
        } else {
            self.slide(old.clone(), new.clone())?;
        }
        self.pairs.extend((0..suffix).map(|k| (old.end + k, new.end + k)));
        Ok(())
    }

    fn take_equal_prefix(&mut self, old: &mut Stretch, new: &mut Stretch) {
        while old.start < old.end
            && new.start < new.end
            && self.old[old.start].id == self.new[new.start].id
        {
            self.pairs.push((old.start, new.start));
            old.start += 1;
            new.start += 1;
        }
    }

    fn between_anchors(
        &mut self,
        old: Stretch,
        new: Stretch,
        rounds: u32,
    ) -> Result<(), OutOfTime> {
        let anchors = longest_rising(&self.unique_pairs(old.clone(), new.clone()));
        if anchors.is_empty() {
            return self.slide(old, new);
        }
        let start = self.pairs.len();
        let mut from = (old.start, new.start);
        for &(i, j) in &anchors {
            self.stretch(from.0..i, from.1..j, rounds - 1)?;
            self.pairs.push((i, j));
            from = (i + 1, j + 1);
        }
        self.stretch(from.0..old.end, from.1..new.end, rounds - 1)?;

        // One statement that moved across many identical ones is a bad anchor.
        let found = self.pairs.len() - start;
        if old.len().min(new.len()) - found > anchors.len() {
            let anchored = self.pairs.split_off(start);
            self.slide(old, new)?;
            if self.pairs.len() - start <= found {
                self.pairs.truncate(start);
                self.pairs.extend(anchored);
            }
        }
        Ok(())
    }

    /// The statements whose text, or else whose header, occurs once on each side.
    fn unique_pairs(&self, old: Stretch, new: Stretch) -> Vec<(usize, usize)> {
        #[derive(Clone, Copy, Default)]
        struct Seen {
            counts: [u32; 2],
            last: u32,
        }
        let keys = |node: &Node| {
            let header = (node.header != node.id).then_some(node.header);
            std::iter::once(node.id).chain(header)
        };
        let mut seen = FxHashMap::<u32, Seen>::default();
        for key in self.old[old.clone()].iter().flat_map(keys) {
            seen.entry(key).or_default().counts[0] += 1;
        }
        for j in new {
            for key in keys(&self.new[j]) {
                if let Some(entry) = seen.get_mut(&key) {
                    entry.counts[1] += 1;
                    entry.last = j as u32;
                }
            }
        }
        old.filter_map(|i| {
            let once = keys(&self.old[i]).map(|key| seen[&key]).find(|s| s.counts == [1, 1])?;
            Some((i, once.last as usize))
        })
        .collect()
    }

    fn slide(&mut self, mut old: Stretch, mut new: Stretch) -> Result<(), OutOfTime> {
        while !old.is_empty() && !new.is_empty() {
            self.ticker.tick()?;
            self.window(&mut old, &mut new);
            self.take_equal_prefix(&mut old, &mut new);
        }
        Ok(())
    }

    /// Aligns the starts of two stretches as well as possible, and moves past what is settled.
    fn window(&mut self, old: &mut Stretch, new: &mut Stretch) {
        let (rows, columns) = (old.len().min(WINDOW), new.len().min(WINDOW));
        let (left, right) = (&self.old[old.start..][..rows], &self.new[new.start..][..columns]);
        let is_last = rows == old.len() && columns == new.len();
        // Among identical statements, a replacement makes one hole where a shift makes two.
        let replacement = u64::from(is_last || old.len() == new.len());
        let diagonal = |i: usize, j: usize| likeness(&left[i], &right[j]).unwrap_or(replacement);
        self.matching.fill((rows, columns), WINDOW, diagonal);

        // The far half of a window is aligned without seeing what follows, so it is done again.
        let settled = if is_last { WINDOW } else { WINDOW / 2 };
        let (mut i, mut j) = (0, 0);
        while i < rows.min(settled) && j < columns.min(settled) {
            let gain = diagonal(i, j);
            let steps = self.matching.steps(i, j, gain);
            if gain > 0 && steps.pair {
                if gain >= STATEMENT {
                    self.pairs.push((old.start + i, new.start + j));
                }
                (i, j) = (i + 1, j + 1);
            } else if !steps.skip_column || (steps.skip_row && old.len() - i >= new.len() - j) {
                i += 1;
            } else {
                j += 1;
            }
        }
        old.start += i;
        new.start += j;
    }
}

/// An estimate of how much two statements share, or `None` if their headers differ.
fn likeness(left: &Node, right: &Node) -> Option<u64> {
    if left.header != right.header {
        return None;
    }
    if left.id == right.id {
        return Some(STATEMENT * u64::from(left.size) + 2);
    }
    let inside = STATEMENT * u64::from(left.size.min(right.size) - 1);
    let common = u64::from((left.sketch & right.sketch).count_ones());
    Some(STATEMENT + inside * common / u64::from((left.sketch | right.sketch).count_ones().max(1)))
}

/// A longest subsequence whose second members rise.
fn longest_rising(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let mut tails: Vec<usize> = Vec::new();
    let mut previous = Vec::with_capacity(pairs.len());
    for (index, &(_, j)) in pairs.iter().enumerate() {
        let length = match tails.last() {
            Some(&last) if pairs[last].1 < j => tails.len(),
            _ => tails.partition_point(|&tail| pairs[tail].1 < j),
        };
        previous.push(length.checked_sub(1).map(|shorter| tails[shorter]));
        match tails.get_mut(length) {
            Some(tail) => *tail = index,
            None => tails.push(index),
        }
    }
    let chain = std::iter::successors(tails.last().copied(), |&index| previous[index]);
    let mut rising: Vec<_> = chain.map(|index| pairs[index]).collect();
    rising.reverse();
    rising
}
