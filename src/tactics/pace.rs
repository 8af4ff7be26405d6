//! Fits to the sample runs how many trips a chaser makes at a time, and how many it has left.

use std::collections::BTreeSet;

use super::samples::{Samples, TripCounts};
use crate::certificate::{Chase, Formula, LoopName, Pairing};
use crate::core::{Expr, Loop, LoopId, Machine, Observer, outermost_loops};
use crate::effort::alignment::{CHASE_SLACK, PACING_RUNS};
use crate::kernel::{Error, Product, Subgoal};
use crate::lang::budget::{Deadline, OutOfTime};

/// Notes the pairings at whose head a chaser still lags.
struct Laggards<'a> {
    product: &'a Product,
    lagging: BTreeSet<usize>,
    trips: TripCounts,
}

impl Observer for Laggards<'_> {
    fn at_head(&mut self, repeat: &Loop, trips: usize, machine: &Machine<'_>) {
        self.trips.at_head(repeat, trips, machine);
        let Some(at) = repeat.fused().filter(|_| trips <= CHASE_SLACK) else { return };
        for (chaser, lags) in &self.product.loops()[at].chasers {
            let mut machine = machine.fork();
            self.lagging.extend(
                [lags, &chaser.cond].iter().all(|own| machine.holds(own) == Ok(true)).then_some(at),
            );
        }
    }
}

/// The pairings with just enough trips in each chase, and with each tail of a few trips unrolled.
/// `None` if the kernel refuses them, or a chaser cannot keep up.
pub(super) fn paced(
    goal: &Subgoal<'_>,
    samples: &Samples,
    mut pairings: Vec<Pairing>,
    deadline: Deadline,
) -> Result<Option<Vec<Pairing>>, OutOfTime> {
    for _ in 0..=CHASE_SLACK {
        let product = &match Product::build(goal, &pairings, deadline) {
            Ok(product) => product,
            Err(Error::Rejected(_)) => break,
            Err(Error::Halted(_)) => return Err(OutOfTime),
        };
        let observer =
            || Laggards { product, lagging: BTreeSet::new(), trips: TripCounts::default() };
        let runs =
            samples.observe(product.names(), &[product.code()], PACING_RUNS, observer, deadline)?;
        let lagging =
            BTreeSet::from_iter(runs.iter().flat_map(|run| run.0.lagging.iter().copied()));
        if lagging.is_empty() {
            let finished =
                Vec::from_iter(runs.into_iter().filter(|run| run.1).map(|run| run.0.trips));
            unroll_tails(goal, &finished, &mut pairings);
            return Ok(Some(pairings));
        }
        for at in lagging {
            pairings[at].chases.iter_mut().for_each(|chase| chase.trips += 1);
        }
    }
    Ok(None)
}

/// Has each loop of a chaser's version chase itself, if it makes few trips however long the run.
fn unroll_tails(goal: &Subgoal<'_>, runs: &[TripCounts], pairings: &mut [Pairing]) {
    let chases = pairings.iter().flat_map(|own| &own.chases);
    let widest = chases.clone().map(|own| own.trips).max().unwrap_or(0);
    let chasers = Vec::from_iter(chases.map(|own| own.chasing.version));
    let always = Formula::new(Expr::Bool(true).in_hint_syntax(goal.program, &goal.names));
    let can_chase = |own: &&LoopName| {
        let loops = goal.program.loops(own.version);
        chasers.contains(&own.version) && outermost_loops(&loops[own.number - 1].body).is_empty()
    };
    for (at, pairing) in pairings.iter_mut().enumerate() {
        let longest = runs.iter().map(|run| run.of(LoopId::Fused(at)).longest).max();
        let trips = longest.unwrap_or(widest);
        if pairing.chases.is_empty() && (1..=widest + CHASE_SLACK).contains(&trips) {
            let chase = |&chasing| Chase { chasing, trips, cond: always.clone() };
            pairing.chases = pairing.loops.iter().filter(can_chase).map(chase).collect();
        }
    }
}
