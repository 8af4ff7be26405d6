//! Guesses from trip counts how to reshape loops so that they run in step.

use std::collections::BTreeMap;

use super::samples::{Samples, Trips};
use crate::analysis::{Keep, slice};
use crate::budget::{Deadline, OutOfTime};
use crate::ir::{Block, Loop, LoopId, Lowered, Stmt, each_statement};
use crate::product::{Plan, Reshape, align, outermost_loops};

pub(super) type Reshapes = BTreeMap<LoopId, Reshape>;

const MAX_ALTERNATIVES: usize = 3;
const MAX_PEELED: usize = 3;
const MAX_STRIDE: usize = 16;
/// A loop is unrolled whole up to this many trips, and statements in all.
const MAX_UNROLLED: (usize, usize) = (300, 6_000);

/// The ways to align a plan's loops.
pub(super) struct Alignments {
    /// Unrolls each loop that seems to have a constant bound.
    pub(super) unrolled: Option<Reshapes>,
    /// The most promising first. One of them leaves the loops as they are.
    pub(super) in_step: Vec<Reshapes>,
    pub(super) has_loops: bool,
}

pub(super) fn alignments(
    lowered: &Lowered,
    plan: &Plan,
    samples: &Samples,
    deadline: Deadline,
) -> Result<Alignments, OutOfTime> {
    let sliced = plan.versions.iter().map(|&version| {
        let wanted = plan.outputs.iter().map(|output| output.slot.of(version));
        let keep = plan.slice.unwrap_or(Keep::Termination);
        Ok(slice(&lowered.versions[version.index()], &lowered.names, wanted, keep, deadline)?.code)
    });
    let sliced: Vec<Block> = sliced.collect::<Result<_, OutOfTime>>()?;
    let mut guesser = Guesser { samples, options: BTreeMap::new() };
    let sequences: Vec<Vec<&Loop>> = sliced.iter().map(|code| outermost_loops(code)).collect();
    guesser.compare(&sequences);

    let count = guesser.options.values().map(Vec::len).max().unwrap_or(0).min(MAX_ALTERNATIVES);
    let alternative = |rank: usize| {
        guesser
            .options
            .iter()
            .map(|(id, options)| (*id, options[rank.min(options.len() - 1)]))
            .collect()
    };
    let mut in_step: Vec<Reshapes> = (0..count).map(alternative).collect();
    in_step.insert(count.min(1), Reshapes::new());
    let mut unrolled = Reshapes::new();
    let size: usize = sliced.iter().map(|code| guesser.unroll_bounded(code, &mut unrolled)).sum();
    let unrolled = (!unrolled.is_empty() && size <= MAX_UNROLLED.1).then_some(unrolled);
    Ok(Alignments { unrolled, in_step, has_loops: sequences.iter().any(|loops| !loops.is_empty()) })
}

struct Guesser<'a> {
    samples: &'a Samples,
    options: BTreeMap<LoopId, Vec<Reshape>>,
}

impl Guesser<'_> {
    /// Whether a relation between the trips of one loop and of some others holds on all runs,
    /// and is borne out by some.
    fn fits(&self, own: &Loop, others: &[&Loop], relation: impl Fn(Trips, Trips) -> bool) -> bool {
        let mut telling = 0;
        for counts in &self.samples.trips {
            let theirs = others.iter().map(|other| counts.of(other.id));
            let theirs = theirs.fold(Trips::default(), |sum, trips| Trips {
                total: sum.total + trips.total,
                ..trips
            });
            telling += usize::from(theirs.total > 0);
            if !relation(counts.of(own.id), theirs) {
                return false;
            }
        }
        telling > 0
    }

    fn in_lockstep(&self, own: &Loop, others: &[&Loop]) -> bool {
        self.fits(own, others, |own, theirs| own.total == theirs.total)
    }

    fn offer(&mut self, repeat: &Loop, reshapes: &[Reshape]) {
        let options = self.options.entry(repeat.id).or_default();
        for reshape in reshapes {
            if !options.contains(reshape) {
                options.push(*reshape);
            }
        }
    }

    fn compare(&mut self, sequences: &[Vec<&Loop>]) {
        for column in align(sequences) {
            for &(own, at) in &column {
                for &(other, position) in column.iter().filter(|member| member.0 != own) {
                    self.compare_pair(&sequences[own], at, &sequences[other], position);
                }
            }
            let bodies =
                column.iter().map(|&(sequence, at)| outermost_loops(&sequences[sequence][at].body));
            self.compare(&bodies.collect::<Vec<_>>());
        }
    }

    /// Finds how to fit one loop to the other version's, if it is the one with more trips to give.
    fn compare_pair(
        &mut self,
        own_loops: &[&Loop],
        at: usize,
        other_loops: &[&Loop],
        position: usize,
    ) {
        let (own, other) = (own_loops[at], other_loops[position]);
        if self.in_lockstep(own, &[other]) {
            // Fission: the other does in one loop what this version does in several.
            if own_loops.len() > other_loops.len() {
                let neighbours =
                    own_loops[at.saturating_sub(2)..own_loops.len().min(at + 3)].windows(2);
                for pair in neighbours
                    .filter(|pair| pair.iter().all(|repeat| self.in_lockstep(repeat, &[other])))
                    .collect::<Vec<_>>()
                {
                    self.offer(pair[0], &[Reshape::JoinNext]);
                }
            }
            return;
        }
        for count in 2..=other_loops.len().min(4) {
            let nearby = &other_loops
                [(position + 1).saturating_sub(count)..other_loops.len().min(position + count)];
            if nearby.windows(count).any(|others| self.in_lockstep(own, others)) {
                return self.offer(own, &[Reshape::Span(count - 1)]);
            }
        }
        let mut inner = outermost_loops(&other.body);
        for depth in 1..=3 {
            if let [only] = inner[..] {
                if self.in_lockstep(own, &[only]) {
                    self.offer(own, &[Reshape::Sink(depth)]);
                }
                inner = outermost_loops(&only.body);
            }
        }
        for extra in 1..=MAX_PEELED {
            let ahead = |own: Trips, theirs: Trips| match theirs.total {
                0 => own.total <= extra * own.entries,
                total => own.total > total && own.total <= total + extra * own.entries,
            };
            if self.fits(own, &[other], ahead) {
                return self.offer(
                    own,
                    &[Reshape::Peel(extra), Reshape::Follow { stride: 1, tail: extra }],
                );
            }
        }
        for stride in 2..=MAX_STRIDE {
            let scaled = |own: Trips, theirs: Trips| {
                own.total.abs_diff(stride * theirs.total) < stride * own.entries.max(1)
            };
            if self.fits(own, &[other], scaled)
                && !self.fits(own, &[other], |own, theirs| own.total <= theirs.total)
            {
                let tails = if other_loops.len() > own_loops.len() {
                    [0, stride - 1]
                } else {
                    [stride - 1, 0]
                };
                return self.offer(own, &tails.map(|tail| Reshape::Follow { stride, tail }));
            }
        }
    }

    /// Notes the loops whose longest run is the usual one, and gives the size once they are unrolled.
    fn unroll_bounded(&self, code: &[Stmt], unrolled: &mut Reshapes) -> usize {
        let mut size = 0;
        each_statement(code, &mut |_| size += 1);
        for repeat in outermost_loops(code) {
            let runs: Vec<usize> = self
                .samples
                .trips
                .iter()
                .map(|counts| counts.of(repeat.id).longest)
                .filter(|&trips| trips > 0)
                .collect();
            let longest = runs.iter().copied().max().unwrap_or(0);
            let usual = 4 * runs.iter().filter(|&&trips| trips == longest).count() >= runs.len();
            let copies = if usual && (1..=MAX_UNROLLED.0).contains(&longest) { longest } else { 0 };
            unrolled.extend((copies > 0).then_some((repeat.id, Reshape::Peel(copies))));
            size = self
                .unroll_bounded(&repeat.body, unrolled)
                .saturating_mul(copies + 1)
                .saturating_add(size)
                .min(usize::MAX / 8);
        }
        size
    }
}
