//! Alignment that is computed: one version's loops lead, and the other's keep up by position.
//!
//! That covers any ratio of trips with any offset and remainder, a loop against several, and inner
//! loops whose trips the data decides.

use super::pace::paced;
use super::positions::{Along, Position, Progress};
use super::samples::Samples;
use crate::certificate::{Chase, Formula, Pairing};
use crate::core::{Loop, LoopName, Stmt, Term, Terms, outermost_loops, reify, size};
use crate::effort::alignment::{MAX_CHASED_SIZE, MAX_STRIDE};
use crate::kernel::Subgoal;
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::int::Int;

/// The loops at one place in versions that have the same shape.
type Column<'a> = Vec<&'a Loop>;

/// Ways to pair a goal's loops, the most promising first.
pub(super) fn chases(
    goal: &Subgoal<'_>,
    samples: &Samples,
    deadline: Deadline,
) -> Result<Vec<Vec<Pairing>>, OutOfTime> {
    let mut planner =
        Planner { goal, terms: Terms::new(), by_counters: false, pairings: Vec::new(), deadline };
    let mut versions = Vec::new();
    for code in goal.versions.iter().map(|own| &*goal.code[own.index()]) {
        if size(code) > MAX_CHASED_SIZE {
            return Ok(Vec::new());
        }
        versions.push((planner.shape(code)?, code));
    }
    // The version with the plainest loops chases best.
    versions.sort_by_key(|(shape, _)| (shape.iter().max().cloned(), shape.len()));
    let plain = versions.iter().take_while(|own| own.0 == versions[0].0).count();
    let blocks: Vec<&[Stmt]> = versions.iter().map(|own| own.1).collect();
    let (plain, others) = blocks.split_at(if blocks.len() == 2 { 1 } else { plain });
    let mut found = Vec::new();
    for (leaders, chasers) in [(others, plain), (plain, others)] {
        for by_counters in [false, true] {
            planner.by_counters = by_counters;
            planner.plan(leaders, chasers)?;
            let pairings = std::mem::take(&mut planner.pairings);
            if pairings.iter().any(|own| !own.chases.is_empty()) && !found.contains(&pairings) {
                found.push(pairings);
            }
        }
    }
    found.into_iter().filter_map(|own| paced(goal, samples, own, deadline).transpose()).collect()
}

fn name(repeat: &Loop) -> LoopName {
    repeat.name().expect("no loop is fused yet")
}

fn bodies<'a>(column: &Column<'a>) -> Vec<&'a [Stmt]> {
    column.iter().map(|own| &*own.body).collect()
}

fn columns<'a>(blocks: &[&'a [Stmt]]) -> Vec<Column<'a>> {
    let loops: Vec<Vec<&Loop>> = blocks.iter().map(|block| outermost_loops(block)).collect();
    let count = loops.iter().map(Vec::len).max().unwrap_or(0);
    (0..count).map(|at| loops.iter().filter_map(|own| own.get(at).copied()).collect()).collect()
}

fn is_nest(column: &Column<'_>) -> bool {
    column.iter().any(|own| !outermost_loops(&own.body).is_empty())
}

struct Planner<'a, 'p> {
    goal: &'a Subgoal<'p>,
    terms: Terms,
    /// Compare counters, even where both loops go through one array.
    by_counters: bool,
    pairings: Vec<Pairing>,
    deadline: Deadline,
}

impl Planner<'_, '_> {
    fn progress(&mut self, repeat: &Loop) -> Result<Progress, OutOfTime> {
        Progress::of(&mut self.terms, &self.goal.names, repeat, self.deadline)
    }

    /// The width of each loop, at any depth.
    fn shape(&mut self, code: &[Stmt]) -> Result<Vec<Int>, OutOfTime> {
        let mut shape = Vec::new();
        for repeat in outermost_loops(code) {
            shape.push(self.progress(repeat)?.width());
            shape.extend(self.shape(&repeat.body)?);
        }
        Ok(shape)
    }

    fn plan(&mut self, leaders: &[&[Stmt]], chasers: &[&[Stmt]]) -> Result<(), OutOfTime> {
        let mut waiting = &columns(chasers)[..];
        for leader in columns(leaders) {
            let mut best = None;
            for (at, chaser) in waiting.iter().enumerate().rev() {
                let likeness = self.likeness(leader[0], chaser[0])?;
                let fits = likeness > 0 && (is_nest(&leader) || !is_nest(chaser));
                best = best.max(fits.then_some((likeness, std::cmp::Reverse(at))));
            }
            let Some((_, std::cmp::Reverse(at))) = best else {
                self.lead(&leader, &Vec::new())?;
                continue;
            };
            waiting[..at].iter().try_for_each(|own| self.lead(own, &Vec::new()))?;
            let chaser = &waiting[at];
            waiting = &waiting[at + usize::from(is_nest(chaser))..];
            if is_nest(chaser) {
                self.pairings
                    .push(Pairing::of(leader.iter().chain(chaser).map(|own| name(own)).collect()));
                self.plan(&bodies(&leader), &bodies(chaser))?;
            } else {
                self.lead(&leader, chaser)?;
            }
        }
        waiting.iter().try_for_each(|own| self.lead(own, &Vec::new()))
    }

    /// What two loops have in common, those inside the leader included.
    fn likeness(&mut self, leader: &Loop, chaser: &Loop) -> Result<usize, OutOfTime> {
        let (ours, theirs) = (self.progress(leader)?, self.progress(chaser)?);
        let shared = theirs.positions.keys().filter(|own| ours.positions.contains_key(own)).count();
        let mut likeness = 1 + shared + ours.results.intersection(&theirs.results).count();
        // A loop that is no recurrence has a closed form, and can do without a partner.
        likeness *= 1 + usize::from(ours.is_recurrence == theirs.is_recurrence);
        for inner in outermost_loops(&leader.body) {
            likeness = likeness.max(self.likeness(inner, chaser)?);
        }
        Ok(likeness)
    }

    /// Pairs the column and the loops in it, with the chasers keeping up with each.
    fn lead(&mut self, leader: &Column<'_>, chasers: &Column<'_>) -> Result<(), OutOfTime> {
        let mut pairing = Pairing::of(leader.iter().map(|own| name(own)).collect());
        for chaser in chasers {
            pairing.chases.extend(self.chase(leader[0], chaser)?);
        }
        self.pairings.push(pairing);
        columns(&bodies(leader)).iter().try_for_each(|inner| self.lead(inner, chasers))
    }

    fn chase(&mut self, leader: &Loop, chaser: &Loop) -> Result<Option<Chase>, OutOfTime> {
        let (ours, theirs) = (self.progress(leader)?.positions, self.progress(chaser)?.positions);
        let is_counter = |along: &Along| matches!(along, Along::Counter(_));
        let shared = theirs.iter().filter(|own| !self.by_counters || is_counter(own.0));
        let shared = shared.filter_map(|(along, own)| Some((ours.get(along)?, own)));
        let [first, second] =
            [&ours, &theirs].map(|all| all.iter().filter(|own| is_counter(own.0)).map(|own| own.1));
        let any = first.flat_map(|ahead| second.clone().map(move |behind| (ahead, behind)));
        let any = any.filter(|_| outermost_loops(&leader.body).is_empty());
        let found =
            shared.chain(any).find_map(|(ahead, behind)| lag(&mut self.terms, ahead, behind));
        Ok(found.and_then(|(cond, trips)| {
            let cond = Formula::new(reify(&self.terms, self.goal.program, &self.goal.names, cond)?);
            Some(Chase { chasing: name(chaser), trips, cond })
        }))
    }
}

/// That a whole trip of the chaser fits behind the leader, and how many a trip of the leader makes due.
fn lag(terms: &mut Terms, ahead: &Position, behind: &Position) -> Option<(Term, usize)> {
    let Some(stride) = &behind.stride else {
        let level = terms.equal(ahead.term, behind.term);
        return Some((terms.not(level), 1));
    };
    let lead = ahead.stride.as_ref().unwrap_or(stride);
    let ratio = (lead.abs().to_i64()? as usize).div_ceil(stride.abs().to_i64()? as usize);
    if lead.is_negative() != stride.is_negative() || ratio > MAX_STRIDE {
        return None;
    }
    let moved = terms.add_scaled(behind.term, stride, Term::ONE);
    let (low, high) = if stride.is_negative() { (ahead.term, moved) } else { (moved, ahead.term) };
    Some((terms.at_most(low, high), ratio))
}
