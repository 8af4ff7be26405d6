//! Guesses that say what one loop computes, in terms of its counters and its state on entry.
//!
//! Loops with such closed forms need no alignment, so they can be compared whatever the order and
//! the grouping of their trips.

mod cells;
mod entry;
mod ranges;
mod recurrences;
mod sums;
mod trip;

pub(super) use entry::{Entries, entries};
use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use trip::Trip;

use crate::core::{Loop, Names, Term, Terms, expression};
use crate::effort::guessing::MAX_CLOSED_TERMS;
use crate::lang::budget::{Deadline, OutOfTime};

#[derive(Default)]
pub(super) struct ClosedForms {
    /// Candidates, which each stand or fall whole.
    pub(super) facts: Vec<Term>,
    /// Whether they leave out nothing that the loop computes.
    pub(super) is_complete: bool,
}

/// For a fused loop with one member.
pub(super) fn guesses(
    terms: &mut Terms,
    names: &Names,
    (repeat, live): (&Loop, &FixedBitSet),
    entries: &Entries,
    deadline: Deadline,
) -> Result<ClosedForms, OutOfTime> {
    let Some(mut trip) = Trip::new(terms, names, (repeat, live), entries, deadline)? else {
        return Ok(ClosedForms::default());
    };
    let mut facts = trip.solve();
    facts.extend(trip.lanes());
    facts.extend(trip.extremes());
    facts.extend(trip.maps());
    // They describe the state after whole trips, and a trip that leaves the loop may not be whole.
    let mut all: IndexSet<Term> = facts.iter().copied().collect();
    all.extend(facts.into_iter().map(|fact| trip.terms.implies(trip.going, fact)));
    all.extend(trip.searches());
    let moving = Vec::from_iter(trip.scalars.iter().chain(&trip.arrays).map(|own| own.current));
    let is_recurrent = trip.is_recurrent;
    let is_usable = |&fact: &Term| {
        fact > Term::TRUE
            && terms.nearest(&[fact], MAX_CLOSED_TERMS).len() < MAX_CLOSED_TERMS
            && expression(terms, fact).is_some()
    };
    let facts: Vec<Term> = all.into_iter().filter(is_usable).collect();
    let described = terms.reachable(&facts);
    let is_complete = !is_recurrent && moving.iter().all(|own| described.contains(own));
    Ok(ClosedForms { facts, is_complete })
}
