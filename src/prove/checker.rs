//! The one checker: every proof about a product, and so every invariant, is confirmed here.

use super::conditions::{Annotations, Invariant, generate};
use crate::ir::{LoopId, Names, Slot};
use crate::lang::int::Int;
use crate::lang::version::Version;
use crate::logic::{Term, Terms};
use crate::product::Combined;
use crate::smt::{Answer, Arithmetic, Halt, Model, Session};

/// A checked fact about some outputs: two versions agree on them, or four are conflict-free.
#[derive(Debug)]
pub(crate) struct Lemma {
    versions: Vec<Version>,
    outputs: Vec<Slot>,
}

impl Lemma {
    pub(super) fn versions(&self) -> &[Version] {
        &self.versions
    }

    pub(super) fn outputs(&self) -> &[Slot] {
        &self.outputs
    }
}

/// A state that an invariant would have to admit, and does not.
pub(super) struct Breach {
    pub(super) fused: LoopId,
    pub(super) on_entry: bool,
    /// The values of that loop's probes.
    pub(super) values: Vec<Int>,
}

pub(super) enum Checked {
    Proved(Lemma),
    NotInductive(Vec<Breach>),
    TooWeak(Model),
    /// The solver gave no answer.
    Undecided,
}

/// How the solver is used. No setting affects soundness.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rigour {
    /// Try the goal before the invariants, to learn early that even these are too weak.
    pub(crate) goal_first: bool,
    /// Ask about the goal even if rewriting has closed it.
    pub(crate) always_ask: bool,
    /// Use the meaning of products and quotients where treating them as functions is not enough.
    pub(crate) nonlinear: bool,
}

/// Checks that the invariants hold on entry, are preserved, and imply the product's goal.
pub(super) fn check(
    terms: &mut Terms,
    session: &mut Session,
    product: &Combined,
    invariants: &[Invariant],
    probes: &[Vec<Term>],
    rigour: Rigour,
) -> Result<Checked, Halt> {
    let annotations = Annotations { assumed: invariants, shown: invariants, probes };
    let conditions = generate(terms, product, annotations, session.deadline)?;
    let (names, goal) = (product.names(), conditions.goal_violation);
    if rigour.goal_first
        && let Answer::Sat(model) = refute(terms, session, names, goal, rigour.nonlinear)?
    {
        return Ok(Checked::TooWeak(model));
    }
    let mut breaches = Vec::new();
    for site in conditions.sites {
        let values = match refute(terms, session, names, site.violation, rigour.nonlinear)? {
            Answer::Unsat => continue,
            Answer::Sat(model) => model.values(terms, &site.probes),
            Answer::Unknown => None,
        };
        let Some(values) = values else { return Ok(Checked::Undecided) };
        breaches.push(Breach { fused: site.fused, on_entry: site.on_entry, values });
    }
    if !breaches.is_empty() {
        return Ok(Checked::NotInductive(breaches));
    }
    let answer = match rigour.always_ask {
        true => session.ask(terms, names, goal, Arithmetic::Exact)?,
        false => refute(terms, session, names, goal, rigour.nonlinear)?,
    };
    Ok(match answer {
        Answer::Unsat => {
            let plan = product.plan();
            let outputs = plan.outputs.iter().map(|output| output.slot).collect();
            Checked::Proved(Lemma { versions: plan.versions.clone(), outputs })
        }
        Answer::Sat(model) => Checked::TooWeak(model),
        Answer::Unknown => Checked::Undecided,
    })
}

/// Tries linear arithmetic first, which is decidable and nearly always enough.
pub(super) fn refute(
    terms: &Terms,
    session: &mut Session,
    names: &Names,
    violation: Term,
    nonlinear: bool,
) -> Result<Answer, Halt> {
    Ok(match session.solve(terms, names, violation, Arithmetic::Linear)? {
        Answer::Sat(model) if nonlinear && model.abstracted => {
            match session.ask(terms, names, violation, Arithmetic::Exact)? {
                Answer::Unknown => Answer::Sat(model),
                exact => exact,
            }
        }
        Answer::Sat(model) => {
            session.gave_up |= model.abstracted;
            Answer::Sat(model)
        }
        answer => answer,
    })
}
