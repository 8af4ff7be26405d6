//! What a lemma is about, for a tactic or a person to read. No proof rests on this.

use super::check::Kernel;
use super::product::Product;
use super::rejection::Error;
use crate::certificate::{Leaf, Lemma};
use crate::lang::budget::with_deep_stack;

impl Kernel<'_> {
    /// The product of the versions that a lemma names, after its steps and under its pairings.
    /// Nothing is proved, so the invariants may still be missing.
    ///
    /// # Errors
    ///
    /// If a step or a pairing breaks a side condition, or if time runs out.
    pub fn product(&mut self, lemma: &Lemma) -> Result<Product, Error> {
        let pairings = if let Leaf::Product(pairings) = &lemma.leaf { &pairings[..] } else { &[] };
        let deadline = self.prover.session.deadline;
        with_deep_stack(|| {
            Product::build(&*self.subgoal(&lemma.claims, &lemma.steps)?, pairings, deadline)
        })
    }
}
