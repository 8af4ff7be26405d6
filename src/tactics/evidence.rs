//! Why an attempt failed. The solver's models are only kept, and are put into words if the verdict
//! turns out to be `unknown`. That needs no solver, so it works after the time limit too.

use std::cmp::Reverse;
use std::rc::Rc;

use super::annotate::annotate;
use super::unmet::{FoundInvariant, Unmet, loop_in_words};
use crate::certificate::{Claim, Contract, Definition, Pairing, Part, Relation, Rule};
use crate::core::{Program, Terms};
use crate::kernel::{
    Annotations, Counterexample, Invariant, Obligation, Product, generate, of_invariant, of_outputs,
};
use crate::lang::budget::Deadline;
use crate::lang::source::Span;
use crate::lang::syntax::ast::Name;
use crate::solver::Model;

/// The most loops that a report points to.
pub(super) const MAX_LOOPS: usize = 8;
/// The counterexamples to induction that are kept, and the guesses that are reported from them.
const MAX_REFUTED: (usize, usize) = (6, 1);

/// What one search for invariants came across.
#[derive(Default)]
pub(crate) struct Trail {
    pub(super) inductive: Option<Rc<Vec<Invariant>>>,
    /// The last guess that was held against the claim, and the model that it left.
    pub(super) shortfall: Option<(Rc<Vec<Invariant>>, Model)>,
    /// The loop whose condition the solver gave up on, and whether that was on entry.
    pub(super) undecided: Option<(usize, bool)>,
    refuted: Vec<Refuted>,
}

/// A guess, and a model of the condition at this position.
pub(super) struct Refuted {
    pub(super) guess: Rc<Vec<Invariant>>,
    pub(super) position: usize,
    pub(super) fused: usize,
    pub(super) on_entry: bool,
    pub(super) model: Model,
}

impl Trail {
    /// The first are the most telling: their guesses held on every sample run.
    pub(super) fn keep(&mut self, refuted: Refuted) {
        if self.refuted.len() < MAX_REFUTED.0 && !refuted.model.abstracted {
            self.refuted.push(refuted);
        }
    }
}

pub(crate) struct Evidence {
    pub(super) claim: Claim,
    pub(super) product: Option<Product>,
    /// What the attempt did before the product, which holds what it knew of recursive calls.
    pub(super) steps: Vec<Rule>,
    pub(super) trail: Trail,
    /// The state with which the kernel refused the lemma, and whether it may be an artefact.
    pub(super) refusal: Option<(Counterexample, bool)>,
}

impl Evidence {
    /// Proved invariants tell more than guesses, and two versions are easier to read than four.
    pub(super) fn worth(&self) -> (bool, bool, bool, Reverse<usize>) {
        let versions = Reverse(self.claim.relation.versions().len());
        (
            self.product.is_some(),
            self.trail.inductive.is_some(),
            self.contracts().next().is_some(),
            versions,
        )
    }

    /// `output` is the place to show where there is no loop.
    pub(crate) fn obligations(
        &self,
        terms: &mut Terms,
        program: &Program,
        output: Span,
    ) -> Vec<Unmet> {
        let mut all = vec![self.postcondition(terms, program, output)];
        let Some(product) = &self.product else { return all };
        if let Some((fused, on_entry)) = self.trail.undecided {
            let (span, place) = loop_in_words(program, product, fused);
            let message = format!(
                "the solver could not decide whether the guessed invariant {} {place}",
                moment(on_entry)
            );
            all.push(Unmet::new(kind(on_entry), message, (span, "this loop")));
        }
        for refuted in &self.trail.refuted {
            let unmet = refuted.equation(terms, program, product);
            let is_new = |unmet: &Unmet| all.iter().all(|other| other.fact != unmet.fact);
            let unmet = unmet.filter(|unmet| all.len() <= MAX_REFUTED.1 && is_new(unmet));
            all.extend(unmet);
        }
        all
    }

    fn postcondition(&self, terms: &mut Terms, program: &Program, output: Span) -> Unmet {
        let fact = match (self.claim.relation, &self.claim.outputs[..]) {
            (Relation::Equal(left, right), [only]) => {
                format!("{} == {}", only.tagged(left), only.tagged(right))
            }
            _ => self.claim.to_string().split_whitespace().collect::<Vec<_>>().join(" "),
        };
        let state = self.refusal.clone().or_else(|| {
            let (product, (guess, model)) =
                self.product.as_ref().zip(self.trail.shortfall.as_ref())?;
            let conditions =
                generate(terms, product, Annotations::of(guess), Deadline::NEVER).ok()?;
            Some((of_outputs(terms, product, &conditions, model).1, model.abstracted))
        });
        let mut unmet = match &self.product {
            Some(product) => {
                let (span, mut place) = loop_in_words(program, product, 0);
                place += if product.loops().len() > 1 { " and the others" } else { "" };
                let message =
                    format!("the claim `{fact}` does not follow from what is known after {place}");
                let mut unmet = Unmet::new(
                    Obligation::Postcondition,
                    message,
                    (span, "this loop needs a stronger invariant"),
                );
                let members = product.loops().iter().flat_map(|fused| &fused.members);
                for member in members.take(MAX_LOOPS) {
                    if member.span != span && unmet.related.iter().all(|own| own.0 != member.span) {
                        unmet
                            .related
                            .push((member.span, format!("or this one, of {}", member.version)));
                    }
                }
                unmet
            }
            None => match self.recursions(program).split_first() {
                Some(((span, name, known), others)) => {
                    let message = format!(
                        "the claim `{fact}` does not follow from what is known of the calls of `{name}`"
                    );
                    let related =
                        others.iter().map(|(span, _, known)| (*span, known.clone())).collect();
                    Unmet {
                        related,
                        ..Unmet::new(Obligation::Postcondition, message, (*span, known))
                    }
                }
                None => {
                    let message =
                        format!("the claim `{fact}` could not be shown to hold at the end");
                    Unmet::new(Obligation::Postcondition, message, (output, "this output"))
                }
            },
        };
        if let Some((state, is_approximate)) = state {
            (unmet.before, unmet.after, unmet.is_approximate) =
                (state.before, state.after, is_approximate);
        }
        Unmet { fact: Some(fact), ..unmet }
    }

    fn contracts(&self) -> impl Iterator<Item = &Contract> {
        self.steps
            .iter()
            .flat_map(|step| if let Rule::Induction(all) = step { &all[..] } else { &[] })
    }

    /// The recursive definitions of the claim's versions: each name's place, and what is known of it.
    fn recursions(&self, program: &Program) -> Vec<(Span, Name, String)> {
        let mut found: Vec<(Span, Name, String)> = Vec::new();
        for version in self.claim.relation.versions() {
            for (name, definition) in &program.scenario.program(version).definitions {
                let span = definition.name().span;
                if program.names.find_procedure(version, name).is_none()
                    || found.iter().any(|own| own.0 == span)
                {
                    continue;
                }
                let about =
                    self.contracts().filter(|own| own.calls.contains(&(version, name.clone())));
                let facts = about.flat_map(|own| {
                    own.ensures.iter().map(move |fact| match &own.given[..] {
                        [] => format!("`{fact}`"),
                        given => format!(
                            "`{fact}` given `{}`",
                            given.iter().map(ToString::to_string).collect::<Vec<_>>().join(" && ")
                        ),
                    })
                });
                let known = facts
                    .min_by_key(String::len)
                    .map_or("no contract was proved for its calls".to_owned(), |fact| {
                        format!("its calls need a stronger contract than {fact}")
                    });
                found.push((span, name.clone(), known));
            }
        }
        found.truncate(MAX_LOOPS);
        found
    }

    /// The invariants that were shown to be inductive, in the syntax of hints.
    pub(crate) fn invariants(&self, terms: &Terms, program: &Program) -> Vec<FoundInvariant> {
        let (Some(product), Some(proved)) = (&self.product, &self.trail.inductive) else {
            return Vec::new();
        };
        let found = proved.iter().zip(product.loops()).map(|(invariant, fused)| {
            let mut facts = written(terms, program, product, invariant);
            let equations = facts.len().saturating_sub(invariant.facts.len());
            let is_plain = |fact: &String| !fact.contains("||") && !fact.contains("@old");
            facts[equations..]
                .sort_by_key(|fact| (!is_plain(fact), !fact.contains("=="), fact.len()));
            let plain = equations + facts[equations..].partition_point(is_plain);
            FoundInvariant { span: fused.members[0].span, facts, plain }
        });
        found.filter(|own| !own.facts.is_empty()).collect()
    }
}

impl Refuted {
    /// What the model breaks, if that is an equation. Other guesses are many, and most are idle.
    fn equation(&self, terms: &mut Terms, program: &Program, product: &Product) -> Option<Unmet> {
        let (at, guess) = ((self.position, self.fused), &self.guess[self.fused]);
        let (part, state) =
            of_invariant(terms, (program, product), (&self.guess, None), at, &self.model);
        let Part::Conjunct(_, broken) = part else { return None };
        let only =
            Invariant { definitions: vec![*guess.definitions.get(broken)?], facts: Vec::new() };
        let fact = written(terms, program, product, &only).pop()?;
        let (span, place) = loop_in_words(program, product, self.fused);
        let message = format!(
            "it could not be shown that the guess `{fact}` {} {place}",
            moment(self.on_entry)
        );
        let unmet = Unmet::new(kind(self.on_entry), message, (span, "this loop"));
        Some(Unmet { fact: Some(fact), before: state.before, after: state.after, ..unmet })
    }
}

fn written(
    terms: &Terms,
    program: &Program,
    product: &Product,
    invariant: &Invariant,
) -> Vec<String> {
    let mut pairing = [Pairing::default()];
    annotate(terms, (program, product.names()), &mut pairing, std::slice::from_ref(invariant));
    let [Pairing { definitions, facts, .. }] = pairing;
    definitions
        .iter()
        .map(Definition::equation)
        .chain(facts.iter().map(ToString::to_string))
        .collect()
}

fn kind(on_entry: bool) -> Obligation {
    if on_entry { Obligation::Initiation } else { Obligation::Consecution }
}

fn moment(on_entry: bool) -> &'static str {
    if on_entry { "holds on entry to" } else { "survives a trip through" }
}
