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

use super::edit::{Fault, LeftOut, Reason};
use super::judge::{Judge, Merged};
use super::samples::Errors;
use super::space::{Candidate, Move, Omission, Space, Spliced};
use super::verifier::Stop;
use crate::effort::merging::PATIENCE;

/// Smaller is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    errors: Errors,
    /// The verifier has not accepted it, whatever the samples say.
    rejected: bool,
    /// See [`Spliced::loss`].
    loss: [usize; 2],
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
    seen: FxHashSet<(u64, [usize; 2])>,
    /// Only a candidate that leaves out fewer edits is of interest.
    bound: [usize; 2],
    best_rank: Option<Rank>,
    tried_in_vain: usize,
}

/// Keeps the best verified candidate in `found`, where it outlasts a [`Stop`].
pub(super) fn search(
    space: &Space,
    starts: Vec<Candidate>,
    judge: &mut Judge<'_>,
    found: &mut Option<Merged>,
) -> Result<(), Stop> {
    let (queue, seen) = Default::default();
    let (moves, bound) = (space.moves(), [usize::MAX; 2]);
    let mut search =
        Search { space, moves, judge, queue, seen, bound, best_rank: None, tried_in_vain: 0 };
    for start in starts {
        search.add(start, 0, None)?;
    }
    search.run(found)
}

impl Search<'_, '_> {
    fn run(&mut self, found: &mut Option<Merged>) -> Result<(), Stop> {
        while let Some(Reverse(mut entry)) = self.queue.pop() {
            if entry.rank.loss >= self.bound {
                continue;
            }
            if entry.samples < self.judge.samples.len() {
                entry.rank.errors = self.judge.trial(&self.space.splice(&entry.candidate).text)?.0;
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

    fn prove(&mut self, entry: &mut Entry, found: &mut Option<Merged>) -> Result<(), Stop> {
        let spliced = self.space.splice(&entry.candidate);
        if let Some(mut merged) = self.judge.prove(&spliced.text)? {
            self.check_joins(&entry.candidate, &spliced)?;
            let omissions = spliced.omissions.iter();
            let left_out = omissions.map(|omission| self.explained(&entry.candidate, omission));
            merged.add_left_out(left_out.collect());
            *found = Some(merged);
            self.bound = entry.rank.loss;
        }
        (entry.rank.rejected, entry.moves_tried) = (true, 0);
        (self.best_rank, self.tried_in_vain) = (None, 0);
        Ok(())
    }

    fn check_joins(&mut self, candidate: &Candidate, spliced: &Spliced) -> Result<(), Stop> {
        for join in self.space.joins.iter().filter(|join| candidate[join.site] == join.filling) {
            let Some(place) = spliced.places.get(&join.site) else { continue };
            let mut refuted = 0;
            for own in &join.own {
                let mut alone = spliced.text.clone();
                alone.replace_range(place.clone(), own);
                refuted += usize::from(refuted < join.to_refute && self.judge.refutes(&alone)?);
            }
            if refuted < join.to_refute {
                return Err(Stop::Clash(join.clash.clone()));
            }
        }
        Ok(())
    }

    fn explained(&mut self, candidate: &Candidate, omission: &Omission) -> LeftOut {
        let reason = omission.reason.clone().unwrap_or_else(|| {
            let keeping = Move::Fill { site: omission.site, filling: 0 };
            let with_it = self.space.splice(&self.space.after(candidate.clone(), &keeping));
            let fault = self.judge.trial(&with_it.text).ok().and_then(|(_, fault)| fault);
            Reason::Fault(fault.unwrap_or(Fault::Unverified))
        });
        LeftOut { edit: self.space.edits[omission.edit].edit, reason }
    }

    /// Queues the entry's neighbours until one is better than it, and tells whether one was.
    fn improve(&mut self, entry: &mut Entry) -> Result<bool, Stop> {
        // What is right on every sample is improved only by keeping more, or by being plainer.
        let to_beat = Some(entry.rank).filter(|rank| rank.is_promising());
        while entry.moves_tried < self.moves.len() {
            self.judge.verifier.deadline.check()?;
            let is_perfect = |rank: Rank| (rank.loss, rank.oddness) == ([0, 0], 0);
            if to_beat.is_some_and(|rank| is_perfect(rank) || self.judge.verifier.is_late()) {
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
        let (loss, oddness) = (spliced.loss(), spliced.oddness);
        if loss >= self.bound
            || to_beat.is_some_and(|rank| (loss, oddness) >= (rank.loss, rank.oddness))
            || !self.seen.insert((FxBuildHasher.hash_one(&spliced.text), loss))
        {
            return Ok(None);
        }
        let (errors, _) = self.judge.trial(&spliced.text)?;
        let rank = Rank { errors, rejected: false, loss, oddness };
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
