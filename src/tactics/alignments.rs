//! Guesses from trip counts how to reshape loops so that they run in step.

use std::collections::BTreeMap;

use super::pairing::align;
use super::samples::{TripCounts, Trips};
use crate::core::{
    Expr, Loop, LoopName, Operator, Stmt, Var, each_statement, outermost_loops, size,
};
use crate::effort::alignment::{
    CONSTANT_BOUND, MAX_ALTERNATIVES, MAX_PEELED, MAX_SPLIT, MAX_STRIDE, MAX_UNROLLED,
};
use crate::kernel::Subgoal;

/// How to fit one loop to another version's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Adjustment {
    /// Makes this many trips before the loop.
    Peel(usize),
    /// Makes `stride` trips for each of the other's while that runs, then `tail` trips, then the rest.
    Follow { stride: usize, tail: usize },
    /// Follows `count` loops of the other version in turn, with `gap` trips after each in which it
    /// changes phase. Then it makes the rest of its trips.
    Span { count: usize, gap: usize },
    /// Makes a trip for each trip of the loop nested this deep in the other's.
    Sink(usize),
    /// Runs together with the loop after it, if neither needs the other's results.
    JoinNext,
    /// Leaves the other version's loop to be paired with a neighbour of this one.
    StandAside,
    /// Waits while `low < high`.
    Await { low: Var, high: Var },
}

pub(super) type Adjustments = BTreeMap<LoopName, Adjustment>;

fn name(repeat: &Loop) -> LoopName {
    repeat.name().expect("no loop is fused yet")
}

/// The ways to align a plan's loops.
pub(super) struct Alignments {
    /// Unrolls each loop that seems to have a constant bound.
    pub(super) unrolled: Option<Adjustments>,
    /// The most promising first. One of them leaves the loops as they are.
    pub(super) in_step: Vec<Adjustments>,
    /// For loops of one version whose results are compared with each other.
    pub(super) joined: Option<Adjustments>,
    pub(super) has_loops: bool,
    pub(super) has_nests: bool,
    /// Whether two unknowns are ever multiplied or divided.
    pub(super) has_products: bool,
}

pub(super) fn alignments(goal: &Subgoal<'_>, runs: &[TripCounts]) -> Alignments {
    let sliced: Vec<&[Stmt]> = goal.versions.iter().map(|own| &*goal.code[own.index()]).collect();
    let mut guesser = Guesser { runs, options: BTreeMap::new(), waits: Adjustments::new() };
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
    let mut in_step: Vec<Adjustments> = (0..count).map(alternative).collect();
    in_step.insert(count.min(1), Adjustments::new());
    // Waiting is a long shot, since a loop with fewer trips more often just ends sooner.
    in_step.extend((!guesser.waits.is_empty()).then(|| guesser.waits.clone()));
    let mut unrolled = Adjustments::new();
    let size: usize = sliced.iter().map(|code| guesser.unroll_bounded(code, &mut unrolled)).sum();
    let unrolled = (!unrolled.is_empty() && size <= MAX_UNROLLED.1).then_some(unrolled);
    let mut joined = Adjustments::new();
    sliced.iter().for_each(|code| guesser.join_twins(code, &mut joined));
    Alignments {
        joined: (!joined.is_empty()).then_some(joined),
        unrolled,
        in_step,
        has_products: sliced.iter().any(|code| has_products(code)),
        has_nests: sequences.iter().flatten().any(|own| !outermost_loops(&own.body).is_empty()),
        has_loops: sequences.iter().any(|loops| !loops.is_empty()),
    }
}

struct Guesser<'a> {
    runs: &'a [TripCounts],
    options: BTreeMap<LoopName, Vec<Adjustment>>,
    waits: Adjustments,
}

impl Guesser<'_> {
    /// Whether a relation between the trips of one loop and of some others holds on all runs,
    /// and is borne out by some.
    fn fits(&self, own: &Loop, others: &[&Loop], relation: impl Fn(Trips, Trips) -> bool) -> bool {
        let mut telling = 0;
        for counts in self.runs {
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

    fn offer(&mut self, repeat: &Loop, adjustments: &[Adjustment]) {
        let options = self.options.entry(name(repeat)).or_default();
        for adjustment in adjustments {
            if !options.contains(adjustment) {
                options.push(*adjustment);
            }
        }
    }

    fn compare(&mut self, sequences: &[Vec<&Loop>]) {
        for column in align(sequences, &|_| false) {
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

    /// Finds how to fit one loop to the other version's.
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
            for pair in
                around(own_loops, at, 2).windows(2).filter(|_| own_loops.len() > other_loops.len())
            {
                if pair.iter().all(|repeat| self.in_lockstep(repeat, &[other])) {
                    self.offer(pair[0], &[Adjustment::JoinNext, Adjustment::StandAside]);
                }
            }
            return;
        }
        // The other's loop for the remainder looks more like this one than its main loop does.
        let has_more = other_loops.len() > own_loops.len();
        let partners = around(other_loops, position, usize::from(has_more));
        let found = self
            .spanning(own, other_loops, position)
            .or_else(|| self.sinking(own, other))
            .or_else(|| self.peeling(own, other))
            .or_else(|| partners.iter().find_map(|other| self.striding(own, other, has_more)));
        self.waits.extend(self.awaiting(own, other).map(|wait| (name(own), wait)));
        if let Some(adjustments) = found {
            self.offer(own, &adjustments);
        }
    }

    fn spanning(&self, own: &Loop, others: &[&Loop], position: usize) -> Option<Vec<Adjustment>> {
        let covers = |&(count, gap): &(usize, usize)| {
            let fits =
                |own: Trips, theirs: Trips| own.total == theirs.total + count * gap * own.entries;
            around(others, position, count).windows(count + 1).any(|run| self.fits(own, run, fits))
        };
        let mut splits = (1..MAX_SPLIT).flat_map(|count| [(count, 0), (count, 1)]);
        splits.find(covers).map(|(count, gap)| vec![Adjustment::Span { count, gap }])
    }

    /// Joins each loop with the next of its version if they look like two runs of one.
    fn join_twins(&self, code: &[Stmt], joins: &mut Adjustments) {
        for pair in outermost_loops(code).windows(2) {
            if size(&pair[0].body) == size(&pair[1].body) || self.in_lockstep(pair[0], &[pair[1]]) {
                joins.insert(name(pair[0]), Adjustment::JoinNext);
            }
        }
    }

    fn sinking(&self, own: &Loop, other: &Loop) -> Option<Vec<Adjustment>> {
        let nest = std::iter::successors(Some(other), |outer| {
            outermost_loops(&outer.body).first().copied()
        });
        let depth = nest.take(MAX_SPLIT).position(|inner| self.in_lockstep(own, &[inner]))?;
        Some(vec![Adjustment::Sink(depth)])
    }

    fn peeling(&self, own: &Loop, other: &Loop) -> Option<Vec<Adjustment>> {
        let extra = (1..=MAX_PEELED).find(|&extra| {
            self.fits(own, &[other], |own, theirs| {
                (theirs.total == 0 || own.total > theirs.total)
                    && own.total <= theirs.total + extra * own.entries
            })
        })?;
        Some(vec![Adjustment::Peel(extra), Adjustment::Follow { stride: 1, tail: extra }])
    }

    fn striding(
        &self,
        own: &Loop,
        other: &Loop,
        has_remainder_loop: bool,
    ) -> Option<Vec<Adjustment>> {
        let fitting = |relation: fn(usize, Trips, Trips) -> bool| {
            (2..=MAX_STRIDE).find(|&stride| {
                self.fits(own, &[other], |own, theirs| relation(stride, own, theirs))
            })
        };
        let rounded = |stride: usize, own: Trips, theirs: Trips| {
            own.total.abs_diff(stride * theirs.total) < stride * own.entries.max(1)
        };
        // A loop with an exit before each step always leaves its last trip unfinished.
        let unfinished = |stride: usize, own: Trips, theirs: Trips| {
            let missed = (stride * theirs.total).checked_sub(own.total);
            missed
                .is_some_and(|missed| (theirs.entries..=stride * theirs.entries).contains(&missed))
        };
        let stride = fitting(rounded).or_else(|| fitting(unfinished))?;
        let tails = if has_remainder_loop { [0, stride - 1] } else { [stride - 1, 0] };
        let faster = !self.fits(own, &[other], |own, theirs| own.total <= theirs.total);
        faster.then(|| tails.map(|tail| Adjustment::Follow { stride, tail }).into())
    }

    /// A loop with fewer trips may be one that starts later.
    fn awaiting(&self, own: &Loop, other: &Loop) -> Option<Adjustment> {
        let ((mine, direction), (theirs, other_direction)) = (counter(own)?, counter(other)?);
        let shorter = self.fits(own, &[other], |own, theirs| own.total <= theirs.total);
        let (low, high) = if direction == Operator::Add { (theirs, mine) } else { (mine, theirs) };
        (shorter && direction == other_direction).then_some(Adjustment::Await { low, high })
    }

    /// Notes the loops whose longest run is the usual one, and gives the size once they are unrolled.
    fn unroll_bounded(&self, code: &[Stmt], unrolled: &mut Adjustments) -> usize {
        let mut size = size(code);
        for repeat in outermost_loops(code) {
            let runs: Vec<usize> = self
                .runs
                .iter()
                .map(|counts| counts.of(repeat.id).longest)
                .filter(|&trips| trips > 0)
                .collect();
            let longest = runs.iter().copied().max().unwrap_or(0);
            let usual = CONSTANT_BOUND * runs.iter().filter(|&&trips| trips == longest).count()
                >= runs.len();
            let copies = if usual && (1..=MAX_UNROLLED.0).contains(&longest) { longest } else { 0 };
            unrolled.extend((copies > 0).then_some((name(repeat), Adjustment::Peel(copies))));
            size = self
                .unroll_bounded(&repeat.body, unrolled)
                .saturating_mul(copies + 1)
                .saturating_add(size)
                .min(usize::MAX / 8);
        }
        size
    }
}

fn around<T>(items: &[T], at: usize, reach: usize) -> &[T] {
    &items[at.saturating_sub(reach)..items.len().min(at + reach + 1)]
}

/// A variable of the loop's condition that the body moves, and whether by adding or subtracting.
fn counter(repeat: &Loop) -> Option<(Var, Operator)> {
    let (mut tested, mut found) = (Vec::new(), None);
    repeat.cond.each_var(&mut |var| tested.push(var));
    each_statement(&repeat.body, &mut |stmt| {
        if let Stmt::Assign(var, Expr::Apply(operator @ (Operator::Add | Operator::Sub), operands)) =
            stmt
            && operands[0] == Expr::Var(*var)
            && tested.contains(var)
        {
            found = Some((*var, *operator));
        }
    });
    found
}

fn has_products(code: &[Stmt]) -> bool {
    let mut found = false;
    let unknown = |expr: &Expr| !matches!(expr, Expr::Int(_));
    each_statement(code, &mut |stmt| {
        for expr in stmt.expressions() {
            expr.each(&mut |part| match part {
                Expr::Apply(Operator::Mul, operands) => found |= operands.iter().all(unknown),
                Expr::Apply(Operator::Div | Operator::Rem, operands) => {
                    found |= unknown(&operands[1])
                }
                _ => {}
            });
        }
    });
    found
}
