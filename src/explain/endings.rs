//! The steps of the lemmas about how runs end, which a proof of the total claim has.

use super::sites::lines;
use super::stated::{loop_span, reshaping, stated_pairing};
use super::tree::{Discharged, Step};
use super::words::listed;
use crate::certificate::{
    Descent, EndingClaim, EndingLemma, Formula, Leaf, LoopName, Returning, Rule,
};
use crate::core::Program;
use crate::kernel::{Discharger, Error, Kernel, Settings};
use crate::lang::budget::Deadline;

pub(super) fn ending(program: &Program, lemma: &EndingLemma, deadline: Deadline) -> Step {
    let place = |names: &[LoopName]| {
        let span =
            |name: &LoopName| loop_span(program.code(name.version), LoopName { copy: 1, ..*name });
        lines(program, names.iter().flat_map(span))
    };
    let rule = |rule: &Rule| match *rule {
        Rule::Reshape(name, how) => Step { lines: place(&[name]), ..reshaping(name, how) },
        _ => Step::new("slice", "only what decides how the runs end is kept"),
    };
    let mut premises: Vec<Step> = lemma.steps.iter().map(rule).collect();
    premises.extend(lemma.rankings.iter().map(|ranking| {
        let text = format!(
            "the loop {} ends, since each trip lowers {}",
            ranking.name,
            measures(&ranking.measures)
        );
        Step { lines: place(&[ranking.name]), ..Step::new("rank", text) }
    }));
    premises.extend(lemma.calls.iter().map(|call| returning(program, call)));
    let mut leaf = match &lemma.leaf {
        Leaf::Identical => Step::new(
            "identical",
            "it cannot stop short, or ends by the same code as a version that finishes",
        ),
        Leaf::Execute(_) => Step::new(
            "execute",
            "each loop or call ends by itself, or when one of a version that finishes does",
        ),
        Leaf::Product(pairings) => {
            let paired = pairings.iter().map(|pairing| {
                let text = format!("the loops {} run together", listed(&pairing.loops));
                let text = if let [only] = &pairing.loops[..] {
                    format!("the loop {only} runs alone")
                } else {
                    text
                };
                Step {
                    lines: place(&pairing.loops),
                    ..stated_pairing(
                        pairing,
                        text,
                        lemma.claim.given().len() + lemma.claim.subjects().len(),
                    )
                }
            });
            let text = "a flag is set wherever the run might not end, and is never set";
            Step { premises: paired.collect(), ..Step::new("product", text) }
        }
    };
    let text = claim(&lemma.claim);
    let by = discharger(program, lemma, deadline).filter(|_| lemma.leaf != Leaf::Identical);
    leaf.obligations.extend(by.map(|by| Discharged { text: text.clone(), by }));
    premises.push(leaf);
    Step { premises, ..Step::new("ending", text) }
}

/// The kernel keeps no record of these lemmas' obligations, so it is asked again with no solver.
fn discharger(program: &Program, lemma: &EndingLemma, deadline: Deadline) -> Option<Discharger> {
    let mut kernel = Kernel::until(program, &Settings::default(), deadline);
    kernel.prover.session.is_offline = true;
    match kernel.endings.accept(&mut kernel.prover, program, lemma) {
        Ok(()) => Some(Discharger::Rewriting),
        Err(Error::Rejected(_)) => Some(Discharger::Solver),
        Err(Error::Halted(_)) => None,
    }
}

fn claim(claim: &EndingClaim) -> String {
    let (version, verb, given) = match claim {
        EndingClaim::Ends(version, given) => (version, "finishes or fails", given),
        EndingClaim::Finishes(version, given) => (version, "finishes", given),
        EndingClaim::Repairs(variant) => {
            return format!(
                "where {variant} finishes and base does not, merge finishes with {variant}'s outputs"
            );
        }
    };
    match given.len() {
        0 => format!("{version} {verb} on every input"),
        1 => format!("{version} {verb} wherever {} finishes", given[0]),
        _ => format!("{version} {verb} wherever {} finish", listed(given)),
    }
}

fn measures(measures: &[Formula]) -> String {
    measures.iter().map(|measure| format!("`{measure}`")).collect::<Vec<_>>().join(", or else ")
}

fn returning(program: &Program, Returning { callee, when, descent }: &Returning) -> Step {
    let reason = match descent {
        Descent::Measures(all) => format!("since each inner call lowers {}", measures(all)),
        Descent::Follows { leader, inputs, .. } => {
            let same: Vec<_> = inputs.iter().map(|(own, _)| format!("`{own}`")).collect();
            format!("if one of `{leader}` with the same {} does", listed(&same))
        }
    };
    let when: Vec<_> = when.iter().map(|fact| format!("`{fact}`")).collect();
    let which = if when.is_empty() { String::new() } else { format!(" with {}", listed(&when)) };
    let definition = program.scenario.program(callee.version).definitions.get(&callee.name);
    Step {
        lines: lines(program, definition.map(|own| own.span)),
        ..Step::new("return", format!("a call of `{callee}`{which} returns, {reason}"))
    }
}
