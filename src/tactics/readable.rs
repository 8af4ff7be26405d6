//! Trims a proof to what it needs, so that a person can read it.

use super::annotate::annotate;
use super::goal::Goal;
use super::invariants::minimise;
use crate::certificate::{Certificate, Leaf, Lemma, Rule};
use crate::effort::recursion::TRIMMING_CHECKS;
use crate::kernel::{Error, Ledger, Product, invariants};

/// The accepted lemmas, without those that add nothing, and with the least invariants that can be
/// found in the time that is left. The kernel has accepted each lemma that is given.
pub(crate) fn readable_certificate(goal: &mut Goal<'_>) -> Certificate {
    let lemmas = needed(goal);
    let trim = |lemma: Lemma| trimmed(goal, &lemma).unwrap_or(lemma);
    Certificate::new(lemmas.into_iter().map(trim).collect())
}

fn needed(goal: &Goal<'_>) -> Vec<Lemma> {
    let mut kept: Vec<_> = goal.kernel.findings().collect();
    let proved: Vec<_> =
        goal.program.outputs.iter().filter(|output| goal.is_proved(output)).collect();
    // Where there is no whole proof, every lemma tells how far it got.
    let candidates = if proved.len() == goal.program.outputs.len() && !proved.is_empty() {
        kept.len()
    } else {
        0
    };
    for at in (0..candidates).rev().take_while(|_| goal.check_time().is_ok()) {
        let mut ledger = Ledger::default();
        kept[..at].iter().chain(&kept[at + 1..]).for_each(|(_, claims)| ledger.record(claims));
        if proved.iter().all(|output| ledger.is_proved(output.slot)) {
            kept.remove(at);
        }
    }
    kept.into_iter().map(|(lemma, _)| lemma.clone()).collect()
}

fn trimmed(goal: &mut Goal<'_>, lemma: &Lemma) -> Result<Lemma, Error> {
    let (mut lemma, program, deadline) = (lemma.clone(), goal.program, goal.deadline());
    trim_contracts(goal, &mut lemma)?;
    if let Leaf::Product(pairings) = &mut lemma.leaf
        && !pairings.is_empty()
    {
        let product = Product::build(
            &*goal.kernel.subgoal(&lemma.claims, &lemma.steps)?,
            pairings,
            deadline,
        )?;
        let (prover, names) = (&mut goal.kernel.prover, product.names());
        let whole = invariants(&mut prover.terms, program, names, pairings, deadline)?;
        prover.session.set_topic("trimming the invariants");
        let least = minimise(prover, &product, &whole)?;
        annotate(&prover.terms, (program, names), pairings, &least);
        goal.kernel.accept(&lemma)?;
    }
    Ok(lemma)
}

/// Drops ever shorter runs of the contracts' conclusions, wherever the kernel accepts the rest.
fn trim_contracts(goal: &mut Goal<'_>, lemma: &mut Lemma) -> Result<(), Error> {
    let without = |lemma: &Lemma, dropped: std::ops::Range<usize>| {
        let (mut shorter, mut positions) = (lemma.clone(), 0..);
        shorter.steps.retain_mut(|step| {
            let Rule::Induction(contracts) = step else { return true };
            for contract in contracts.iter_mut() {
                contract
                    .ensures
                    .retain(|_| positions.next().is_some_and(|at| !dropped.contains(&at)));
            }
            contracts.retain(|contract| !contract.ensures.is_empty());
            !contracts.is_empty()
        });
        (shorter, positions.start)
    };
    let (mut length, mut start) = (without(lemma, 0..0).1, 0);
    for _ in 0..TRIMMING_CHECKS {
        let (shorter, count) = without(lemma, start..start + length);
        if start >= count && length <= 1 {
            break;
        } else if start >= count {
            (length, start) = (length.div_ceil(2), 0);
        } else if goal.offer(&shorter)?.is_ok() {
            *lemma = shorter;
        } else {
            start += length;
        }
    }
    Ok(())
}
