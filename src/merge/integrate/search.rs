//! Searches a space of candidates for the verified one that leaves out the fewest edits.
//!
//! The search is best first, by how wrong a candidate is on the samples, and takes the first move
//! that helps. So independent holes are settled one after another, not in every combination. A
//! candidate goes to the verifier only when it is right on every sample and no move improves it.
//! Once one is verified, the search goes on among those that keep more.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::judge::{Judge, Judged, Stop};
use super::samples::Errors;
use super::space::{Candidate, Edit, Move, Space};

/// How many candidates are tried without progress, besides a round of all moves.
const PATIENCE: usize = 600;

/// A verified candidate.
pub(super) struct Found {
    pub(super) judged: Judged,
    pub(super) left_out: Vec<Edit>,
}

/// Smaller is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    errors: Errors,
    /// The verifier has not accepted it, whatever the samples say.
    rejected: bool,
    left_out: usize,
    oddness: usize,
}

impl Rank {
    fn is_promising(self) -> bool {
        self.errors == Errors::default() && !self.rejected
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    rank: Rank,
    /// Breaks ties, in the order of discovery.
    number: usize,
    candidate: Candidate,
    /// How many samples `rank` reflects.
    samples: usize,
    next_move: usize,
    moves_tried: usize,
}

struct Search<'a, 'b> {
    space: &'a Space,
    moves: Vec<Move>,
    judge: &'a mut Judge<'b>,
    queue: BinaryHeap<Reverse<Entry>>,
    /// A hash of each text seen, with the number of edits that it leaves out.
    seen: FxHashSet<(u64, usize)>,
    /// Only a candidate that leaves out fewer edits is of interest.
    bound: usize,
    best_rank: Option<Rank>,
    tried_in_vain: usize,
}

/// Keeps the best verified candidate in `found`, where it outlasts a [`Stop`].
pub(super) fn search(
    space: &Space,
    starts: Vec<Candidate>,
    judge: &mut Judge<'_>,
    found: &mut Option<Found>,
) -> Result<(), Stop> {
    let (queue, seen) = Default::default();
    let (moves, bound) = (space.moves(), usize::MAX);
    let mut search =
        Search { space, moves, judge, queue, seen, bound, best_rank: None, tried_in_vain: 0 };
    for start in starts {
        search.add(start, 0, None)?;
    }
    search.run(found)
}

impl Search<'_, '_> {
    fn run(&mut self, found: &mut Option<Found>) -> Result<(), Stop> {
        while let Some(Reverse(mut entry)) = self.queue.pop() {
            if entry.rank.left_out >= self.bound {
                continue;
            }
            if entry.samples < self.judge.samples.len() {
                entry.rank.errors = self.judge.errors(&self.space.splice(&entry.candidate).text)?;
                (entry.samples, entry.moves_tried) = (self.judge.samples.len(), 0);
            } else if entry.rank.is_promising() {
                if !self.improve(&mut entry)? {
                    self.prove(&mut entry, found)?;
                }
            } else if self.tried_in_vain > PATIENCE + self.moves.len() {
                break;
            } else if !self.improve(&mut entry)? {
                continue;
            }
            self.queue.push(Reverse(entry));
        }
        Ok(())
    }

    fn prove(&mut self, entry: &mut Entry, found: &mut Option<Found>) -> Result<(), Stop> {
        let spliced = self.space.splice(&entry.candidate);
        if let Some(judged) = self.judge.prove(&spliced.text)? {
            let left_out = spliced.left_out.iter().map(|&edit| self.space.edits[edit].clone());
            *found = Some(Found { judged, left_out: left_out.collect() });
            self.bound = entry.rank.left_out;
        }
        (entry.rank.rejected, entry.moves_tried) = (true, 0);
        (self.best_rank, self.tried_in_vain) = (None, 0);
        Ok(())
    }

    /// Queues the entry's neighbours until one is better than it, and tells whether one was.
    fn improve(&mut self, entry: &mut Entry) -> Result<bool, Stop> {
        // What is right on every sample is improved only by keeping more, or by being plainer.
        let to_beat = Some(entry.rank).filter(|rank| rank.is_promising());
        while entry.moves_tried < self.moves.len() {
            self.judge.deadline.check()?;
            let is_perfect = |rank: Rank| (rank.left_out, rank.oddness) == (0, 0);
            if to_beat.is_some_and(|rank| is_perfect(rank) || self.judge.is_late()) {
                break;
            }
            let neighbour = self.space.after(entry.candidate.clone(), &self.moves[entry.next_move]);
            entry.next_move = (entry.next_move + 1) % self.moves.len();
            entry.moves_tried += 1;
            if neighbour != entry.candidate
                && self
                    .add(neighbour, entry.next_move, to_beat)?
                    .is_some_and(|new| new < entry.rank)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Ranks and queues a candidate, unless it is known or cannot be of use.
    fn add(
        &mut self,
        candidate: Candidate,
        next_move: usize,
        to_beat: Option<Rank>,
    ) -> Result<Option<Rank>, Stop> {
        let spliced = self.space.splice(&candidate);
        let (left_out, oddness) = (spliced.left_out.len(), spliced.oddness);
        if left_out >= self.bound
            || to_beat.is_some_and(|rank| (left_out, oddness) >= (rank.left_out, rank.oddness))
            || !self.seen.insert((FxBuildHasher.hash_one(&spliced.text), left_out))
        {
            return Ok(None);
        }
        let errors = self.judge.errors(&spliced.text)?;
        let rank = Rank { errors, rejected: false, left_out, oddness };
        self.tried_in_vain += 1;
        if self.best_rank.is_none_or(|best| rank < best) {
            (self.best_rank, self.tried_in_vain) = (Some(rank), 0);
        }
        let (number, samples) = (self.seen.len(), self.judge.samples.len());
        self.queue.push(Reverse(Entry {
            rank,
            number,
            candidate,
            samples,
            next_move,
            moves_tried: 0,
        }));
        Ok(Some(rank))
    }
}
