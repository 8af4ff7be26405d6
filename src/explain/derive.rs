//! The derivation of a whole proof: the diff, the lemmas, and what they show together.

use indexmap::IndexMap;

use super::endings::ending;
use super::obligations::{Obligations, claims};
use super::rules::Explainer;
use super::sites::{Sites, lines};
use super::tree::{Derivation, Step};
use super::words::{code, listed, named};
use crate::certificate::EndingClaim::{self, Ends, Repairs};
use crate::certificate::Leaf;
use crate::core::{Program, WAYS};
use crate::kernel::{Kernel, Ledger, Proof, Settings, supplies};
use crate::lang::budget::{Deadline, with_deep_stack};
use crate::lang::diff::Edits;
use crate::lang::scenario::Scenario;
use crate::lang::syntax::print;
use crate::lang::version::Version::{self, A, B, Base, Merge};

impl Derivation {
    /// The derivation of a proof, which must be of this scenario. It starts no solver.
    pub fn of(scenario: &Scenario, proof: &Proof) -> Derivation {
        let program = Program::of(scenario);
        Deadline::never(|never| Ok(derive(&program, &scenario.edits(never)?, Some(proof), never)))
    }
}

/// A lemma whose steps cannot be worked out before the deadline is only stated.
pub(crate) fn derive(
    program: &Program,
    edits: &Edits,
    proof: Option<&Proof>,
    deadline: Deadline,
) -> Derivation {
    let mut kernel = Kernel::until(program, &Settings::default(), deadline);
    let (sites, mut ledger) = (Sites::of(program, edits, deadline).ok(), Ledger::default());
    let (mut untimed, mut lemmas) =
        (Kernel::until(program, &Settings::default(), Deadline::NEVER), Vec::new());
    let checked = proof
        .into_iter()
        .flat_map(|own| own.certificate().lemmas.iter().zip((0..).map(|at| own.discharges(at))));
    for (lemma, discharges) in checked {
        untimed.subgoal(&lemma.claims, &[]).iter().for_each(|goal| ledger.record(&goal.claims));
        let obligations = Obligations { lemma, discharges };
        let steps = |sites| Explainer { kernel: &mut kernel, sites }.steps(&obligations).ok();
        let premises = sites.as_ref().and_then(steps).unwrap_or_else(|| {
            let text = "the time limit was reached before the steps could be shown";
            vec![Step { obligations: obligations.of(|_| true), ..Step::new("checked", text) }]
        });
        lemmas.push(Step { premises, ..Step::new("lemma", claims(lemma)) });
    }
    let endings = proof.map_or(&[][..], |proof| &proof.certificate().endings);
    lemmas.extend(endings.iter().map(|lemma| ending(program, lemma, deadline)));
    let mut conclusion = Step { premises: lemmas, ..conclusion(program, &ledger) };
    if is_total(&endings.iter().map(|lemma| &lemma.claim).collect::<Vec<_>>()) {
        conclusion.text += "; by the lemmas on how runs end, the merge is total too";
    }
    Derivation { diff: diff(program, edits), conclusion }
}

fn is_total(known: &[&EndingClaim]) -> bool {
    let premises = [Ends(Merge, vec![Base, A, B]), Repairs(A), Repairs(B)];
    premises.iter().all(|premise| supplies(known, premise))
}

fn diff(program: &Program, edits: &Edits) -> Step {
    let hole = |at: usize| {
        let fillings = edits.edits.iter().map(|edit| &edit[at]);
        let texts = fillings.clone().map(|stmts| print::statements(stmts, 0));
        Step {
            code: code(Version::ALL.into_iter().zip(texts)),
            lines: lines(program, fillings.flatten().map(|stmt| stmt.span)),
            is_routine: true,
            ..Step::new("edits", format!("hole {}", at + 1))
        }
    };
    let text = match edits.holes() {
        0 => "the versions share all their statements".to_owned(),
        1 => "the versions differ in one hole".to_owned(),
        holes => format!("the versions differ in {holes} holes"),
    };
    Step { premises: (0..edits.holes()).map(hole).collect(), ..Step::new("diff", text) }
}

/// Says for each output which equalities, or which lemma, make it conflict-free.
fn conclusion(program: &Program, ledger: &Ledger) -> Step {
    let mut reasons: IndexMap<String, Vec<String>> = IndexMap::new();
    for output in program.outputs() {
        let way = WAYS.iter().find(|way| way.iter().all(|&pair| ledger.agree(output.slot, pair)));
        let reason = match way {
            Some(way) => {
                let link = |&(old, new): &(Version, Version)| match ledger
                    .agree(output.slot, (new, old))
                {
                    true => format!("`{old} == {new}`"),
                    false => format!("{new} refines {old}"),
                };
                format!("conflict-free, since {}", listed(&way.each_ref().map(link)))
            }
            None if ledger.is_proved(output.slot) => {
                "conflict-free, by a lemma: the merge has the value of each variant that differs from base, and otherwise base's".to_owned()
            }
            None => "not proved".to_owned(),
        };
        reasons.entry(reason).or_default().push(program.names.spell(output.slot, ""));
    }
    let sentence = |(reason, outputs): (&String, &Vec<String>)| {
        format!("{} {} {reason}", named(outputs), if outputs.len() == 1 { "is" } else { "are" })
    };
    let sentences: Vec<String> = reasons.iter().map(sentence).collect();
    let text = if sentences.is_empty() {
        "no version mentions an output".to_owned()
    } else {
        sentences.join("; ")
    };
    Step::new("conclude", text)
}

/// The product of each lemma that has one, as a program under a comment with its claims. The
/// proof must be of this scenario.
pub fn products(scenario: &Scenario, proof: &Proof) -> String {
    let program = Program::of(scenario);
    let mut kernel = Kernel::until(&program, &Settings::default(), Deadline::NEVER);
    let lemmas = proof.certificate().lemmas.iter().zip(1..).map(|(lemma, number)| {
        let heading = format!("// Lemma {number}: {}.\n", claims(lemma));
        let product = matches!(lemma.leaf, Leaf::Product(_)).then(|| kernel.product(lemma).ok());
        let steps: Vec<_> = lemma.steps.iter().map(|it| it.to_string()).collect();
        let rules: Vec<_> = steps.iter().filter_map(|step| step.split(' ').next()).collect();
        match product.flatten() {
            Some(product) => {
                let after = if rules.is_empty() {
                    String::new()
                } else {
                    format!(", after {}", named(&rules))
                };
                format!(
                    "{heading}// The product of {}{after}:\n{product}",
                    listed(product.versions())
                )
            }
            None => heading + "// It needs no product.\n",
        }
    });
    with_deep_stack(|| lemmas.collect::<Vec<_>>().join("\n"))
}
