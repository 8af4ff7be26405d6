//! Trims invariants to what the proof needs, so that a person can read them.

use crate::core::Terms;
use crate::effort::guessing::SIMPLE;
use crate::kernel::{Annotations, Invariant, Product, Prover, generate};
use crate::solver::{Answer, Halt, Session};

/// A conjunct: the loop, and its position among that invariant's definitions and then its facts.
type Conjunct = (usize, usize);

/// The conjuncts that each loop needs: those for the goal, then those that keep these inductive.
pub(crate) fn minimise(
    Prover { terms, session, .. }: &mut Prover,
    product: &Product,
    invariants: &[Invariant],
) -> Result<Vec<Invariant>, Halt> {
    let mut trimmer = Trimmer { terms, session, product, invariants };
    let count = |invariant: &Invariant| invariant.definitions.len() + invariant.facts.len();
    let mut spare: Vec<Conjunct> = (0..invariants.len())
        .flat_map(|fused| (0..count(&invariants[fused])).map(move |at| (fused, at)))
        .collect();
    // The search prefers those that come first, and short ones read best.
    spare.sort_by_cached_key(|&(fused, at)| {
        let fact = at
            .checked_sub(invariants[fused].definitions.len())
            .map(|at| invariants[fused].facts[at]);
        fact.map(|fact| trimmer.terms.nearest(&[fact], SIMPLE.3).len())
    });
    let mut needed = Vec::new();
    while !spare.is_empty() && !trimmer.suffices(&needed, &needed)? {
        let more = trimmer.fewest(&needed, &needed, &spare)?;
        spare.retain(|conjunct| !more.contains(conjunct));
        needed.extend(more);
    }
    for at in (0..needed.len()).rev() {
        let without = [&needed[..at], &needed[at + 1..]].concat();
        if trimmer.suffices(&without, &without)? {
            needed = without;
        }
    }
    Ok(trimmer.select(&needed))
}

struct Trimmer<'a> {
    terms: &'a mut Terms,
    session: &'a mut Session,
    product: &'a Product,
    invariants: &'a [Invariant],
}

impl Trimmer<'_> {
    fn select(&self, conjuncts: &[Conjunct]) -> Vec<Invariant> {
        let mut chosen = vec![Invariant::default(); self.invariants.len()];
        let mut sorted = conjuncts.to_vec();
        sorted.sort_unstable();
        for (fused, at) in sorted {
            let Invariant { definitions, facts } = &self.invariants[fused];
            match definitions.get(at) {
                Some(&definition) => chosen[fused].definitions.push(definition),
                None => chosen[fused].facts.push(facts[at - definitions.len()]),
            }
        }
        chosen
    }

    /// Whether `assumed` proves the goal and keeps `shown` true.
    fn suffices(&mut self, assumed: &[Conjunct], shown: &[Conjunct]) -> Result<bool, Halt> {
        let (assumed, shown) = (self.select(assumed), self.select(shown));
        let annotations = Annotations { shown: &shown, ..Annotations::of(&assumed) };
        let conditions = generate(self.terms, self.product, annotations, self.session.deadline)?;
        for violation in conditions
            .inductive
            .iter()
            .map(|step| step.violation)
            .chain([conditions.goal_violation])
        {
            let answer = self.session.refute(self.terms, self.product.names(), violation)?;
            if !matches!(answer, Answer::Unsat) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A minimal part of `spare` to add to `assumed`, given that some of it is needed and that
    /// all of it is enough. This is Junker's QuickXplain.
    fn fewest(
        &mut self,
        assumed: &[Conjunct],
        shown: &[Conjunct],
        spare: &[Conjunct],
    ) -> Result<Vec<Conjunct>, Halt> {
        if spare.len() <= 1 {
            return Ok(spare.to_vec());
        }
        let (front, back) = spare.split_at(spare.len() / 2);
        let with_front = [assumed, front].concat();
        if self.suffices(&with_front, shown)? {
            return self.fewest(assumed, shown, front);
        }
        let mut found = self.fewest(&with_front, shown, back)?;
        let with_found = [assumed, &found].concat();
        if !self.suffices(&with_found, shown)? {
            found.extend(self.fewest(&with_found, shown, front)?);
        }
        Ok(found)
    }
}
