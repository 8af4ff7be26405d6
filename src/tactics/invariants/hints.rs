//! The user's invariants. Each is a candidate like any other, and is never trusted.

use crate::certificate::Formula;
use crate::core::{Func, Op, Program, Term, Terms};
use crate::kernel::{Obligation, Product, of_invariant, reads};
use crate::lang::int::Int;
use crate::lang::scenario::Scenario;
use crate::lang::syntax::ast::{self, BinaryOp, ExprKind};
use crate::lang::syntax::wording::count;
use crate::lang::version::Version;
use crate::tactics::evidence::Refuted;
use crate::tactics::unmet::{Unmet, loop_in_words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct HintId(usize);

/// How far a hint got, from worst to best.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fate {
    Untried,
    BadName(String),
    ConcernsNoLoop,
    FalseOnARun,
    TrueOnRuns,
    NotEstablished,
    NotPreserved,
    Kept,
}

struct Hint {
    text: String,
    formula: Formula,
    /// Its best in any loop.
    fate: Fate,
    /// Where and how it came to that fate.
    failure: Option<Unmet>,
    /// Whether the user has been told already, while the search went on.
    is_announced: bool,
}

/// A user's invariant that no proof could use.
#[derive(Clone, Debug)]
pub(crate) struct DroppedHint {
    pub(crate) text: String,
    /// Completes "dropped because ...".
    pub(crate) why: String,
    pub(crate) unmet: Unmet,
}

/// Each conjunct is a hint of its own, so that a true one cannot hide a false one.
pub(crate) struct Hints(Vec<Hint>);

fn conjuncts(expr: &ast::Expr) -> Vec<&ast::Expr> {
    match &expr.node {
        ExprKind::Binary(BinaryOp::And, left, right) => {
            [conjuncts(left), conjuncts(right)].concat()
        }
        _ => vec![expr],
    }
}

impl Hint {
    fn dropped(&self) -> Option<DroppedHint> {
        let why = match &self.fate {
            Fate::Untried | Fate::TrueOnRuns | Fate::Kept => return None,
            Fate::BadName(problem) => problem,
            Fate::ConcernsNoLoop => "it mentions no variable that a loop in the proof modifies",
            Fate::FalseOnARun => "it is false at the head of the loop on a concrete run",
            Fate::NotEstablished => "it could not be shown to hold on entry to the loop",
            Fate::NotPreserved => "it could not be shown to survive a trip through the loop",
        };
        let place = (self.formula.expr().span, "not used");
        let unused = || Unmet::new(Obligation::Initiation, String::new(), place);
        let unmet = Unmet {
            message: format!("the invariant `{}` was dropped because {why}", self.text),
            fact: Some(self.text.clone()),
            ..self.failure.clone().unwrap_or_else(unused)
        };
        Some(DroppedHint { text: self.text.clone(), why: why.to_owned(), unmet })
    }
}

impl Hints {
    pub(crate) fn new(scenario: &Scenario) -> Hints {
        let mut hints = Vec::new();
        for written in scenario.invariants().iter().filter(|hint| hint.measures().is_none()) {
            let parts = conjuncts(&written.expr);
            hints.extend(parts.iter().map(|&part| {
                let formula = Formula::new(part.clone());
                let text =
                    if parts.len() == 1 { written.text.clone() } else { formula.to_string() };
                Hint { text, formula, fate: Fate::Untried, failure: None, is_announced: false }
            }));
        }
        Hints(hints)
    }

    pub(super) fn note(&mut self, hint: HintId, fate: Fate) {
        let hint = &mut self.0[hint.0];
        if fate > hint.fate {
            (hint.fate, hint.failure) = (fate, None);
        }
    }

    /// Whether this fate is the hint's best, and still lacks a state that surely breaks it. Until the
    /// user is told, a later state of the solver's is better, as it obeys richer guesses.
    fn needs_state(&mut self, hint: HintId, fate: Fate, is_exact_model: bool) -> bool {
        self.note(hint, fate.clone());
        let hint = &self.0[hint.0];
        let is_better =
            |known: &Unmet| is_exact_model && (known.is_approximate || !hint.is_announced);
        hint.fate == fate && hint.failure.as_ref().is_none_or(is_better)
    }

    /// A run has made a part of the hint false at the head of a loop, after so many trips.
    pub(super) fn note_false(
        &mut self,
        terms: &Terms,
        (program, product): (&Program, &Product),
        (hint, fact): (HintId, Term),
        (fused, trips): (usize, usize),
        values: impl FnOnce(&[Term]) -> Option<Vec<Int>>,
    ) {
        if self.needs_state(hint, Fate::FalseOnARun, false) {
            let (labels, reads) = reads(terms, (program, product.names()), &[fact]);
            // A recursive call or a quantifier has no value until it is run.
            let is_opaque = |&part: &Term| matches!(terms.op(part), Op::Apply(func) if !matches!(func, Func::Source(_)));
            let is_plain =
                |(_, read): &(String, Term)| !terms.reachable(&[*read]).iter().any(is_opaque);
            let (labels, reads): (Vec<_>, Vec<_>) =
                labels.into_iter().zip(reads).filter(is_plain).unzip();
            let (kind, label) = match trips {
                0 => (Obligation::Initiation, "false on entry".to_owned()),
                _ => (Obligation::Consecution, format!("false after {}", count(trips, "trip"))),
            };
            let before = labels.into_iter().zip(values(&reads).unwrap_or_default()).collect();
            let unmet = self.unmet(hint, (kind, &label), (program, product), fused);
            self.0[hint.0].failure = Some(Unmet { before, is_reached: true, ..unmet });
        }
    }

    /// The solver has a state in which a part of the hint is not established, or not kept.
    pub(super) fn note_refuted(
        &mut self,
        terms: &mut Terms,
        subject: (&Program, &Product),
        (hint, fact): (HintId, Term),
        Refuted { guess, position, fused, on_entry, model }: &Refuted,
    ) {
        let (fate, failure) = match on_entry {
            true => (Fate::NotEstablished, (Obligation::Initiation, "may be false on entry")),
            false => (Fate::NotPreserved, (Obligation::Consecution, "not inductive")),
        };
        if self.needs_state(hint, fate, !model.abstracted) {
            let (_, state) =
                of_invariant(terms, subject, (guess, Some(fact)), (*position, *fused), model);
            let (before, after, is_approximate) = (state.before, state.after, model.abstracted);
            let unmet = self.unmet(hint, failure, subject, *fused);
            self.0[hint.0].failure = Some(Unmet { before, after, is_approximate, ..unmet });
        }
    }

    fn unmet(
        &self,
        hint: HintId,
        (kind, label): (Obligation, &str),
        (program, product): (&Program, &Product),
        fused: usize,
    ) -> Unmet {
        let related = vec![(loop_in_words(program, product, fused).0, "at this loop".to_owned())];
        Unmet {
            related,
            ..Unmet::new(kind, String::new(), (self.0[hint.0].formula.expr().span, label))
        }
    }

    pub(super) fn formulas(&self) -> Vec<(HintId, Formula)> {
        self.0.iter().enumerate().map(|(at, hint)| (HintId(at), hint.formula.clone())).collect()
    }

    pub(crate) fn note_that_there_is_no_loop(&mut self) {
        (0..self.0.len()).for_each(|at| self.note(HintId(at), Fate::ConcernsNoLoop));
    }

    /// Whether some hint has been neither dropped nor put to the solver.
    pub(crate) fn has_untried(&self) -> bool {
        self.0.iter().any(|hint| matches!(hint.fate, Fate::Untried | Fate::TrueOnRuns))
    }

    /// Each hint that was dropped wherever it was tried, and why.
    pub(crate) fn dropped(&self) -> Vec<DroppedHint> {
        self.0.iter().filter_map(Hint::dropped).collect()
    }

    /// Those that were not given before. One that relates versions may hold under another
    /// alignment, so it waits until `all_are_tried`.
    pub(crate) fn newly_dropped(&mut self, all_are_tried: bool) -> Vec<DroppedHint> {
        let fresh = |hint: &mut Hint| {
            let named = Version::ALL.iter().filter(|own| hint.text.contains(&format!("@{own}")));
            let is_final = all_are_tried || named.count() < 2;
            let dropped = hint.dropped().filter(|_| is_final && !hint.is_announced)?;
            hint.is_announced = true;
            Some(dropped)
        };
        self.0.iter_mut().filter_map(fresh).collect()
    }
}
