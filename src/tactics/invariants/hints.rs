//! The user's invariants. Each is a candidate like any other, and is never trusted.

use crate::certificate::Formula;
use crate::core::{
    Executor, Expr, Op, Program, Slot, Sort, Symbol, Term, Terms, Unbound, Var, lower_assertion,
};
use crate::kernel::Product;
use crate::lang::budget::Deadline;
use crate::lang::scenario::Scenario;
use crate::lang::syntax::ast::{self, BinaryOp, ExprKind};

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

impl Hints {
    pub(crate) fn new(scenario: &Scenario) -> Hints {
        let mut hints = Vec::new();
        for written in scenario.invariants() {
            let parts = conjuncts(&written.expr);
            hints.extend(parts.iter().map(|&part| {
                let formula = Formula::new(part.clone());
                let text =
                    if parts.len() == 1 { written.text.clone() } else { formula.to_string() };
                Hint { text, formula, fate: Fate::Untried }
            }));
        }
        Hints(hints)
    }

    pub(super) fn note(&mut self, hint: HintId, fate: Fate) {
        let best = &mut self.0[hint.0].fate;
        *best = fate.max(best.clone());
    }

    pub(crate) fn note_that_there_is_no_loop(&mut self) {
        (0..self.0.len()).for_each(|at| self.note(HintId(at), Fate::ConcernsNoLoop));
    }

    /// Whether some hint has been neither dropped nor put to the solver.
    pub(crate) fn has_untried(&self) -> bool {
        self.0.iter().any(|hint| matches!(hint.fate, Fate::Untried | Fate::TrueOnRuns))
    }

    /// Each hint that was dropped wherever it was tried, and why.
    pub(crate) fn dropped(&self) -> impl Iterator<Item = (String, String)> {
        self.0.iter().filter_map(|hint| {
            let why = match &hint.fate {
                Fate::Untried | Fate::TrueOnRuns | Fate::Kept => return None,
                Fate::BadName(problem) => problem,
                Fate::ConcernsNoLoop => "it mentions no variable that a loop in the proof modifies",
                Fate::FalseOnARun => "it is false at the head of the loop on a concrete run",
                Fate::NotEstablished => "it could not be shown to hold on entry to the loop",
                Fate::NotPreserved => "it could not be shown to survive a trip through the loop",
            };
            Some((hint.text.clone(), why.to_owned()))
        })
    }

    /// The hints about this product's versions, as terms over placeholders. One with names that
    /// have no `@` is a candidate for each version.
    pub(super) fn candidates(
        &mut self,
        terms: &mut Terms,
        program: &Program,
        product: &Product,
        constant: &dyn Fn(Slot) -> bool,
    ) -> Vec<(HintId, Term)> {
        let (names, mut candidates) = (product.names(), Vec::new());
        for (hint, &version) in (0..self.0.len())
            .flat_map(|at| product.versions().iter().map(move |own| (HintId(at), own)))
        {
            let (bare, expr) =
                (|slot: Slot| Some(Expr::Var(slot.of(version))), self.0[hint.0].formula.expr());
            let lowered = match lower_assertion(&program.scenario, names, &bare, expr, Sort::Bool) {
                Ok(lowered) => lowered,
                Err(problem) => {
                    self.note(hint, Fate::BadName(problem));
                    continue;
                }
            };
            // Its calls may be known to return, or it may hold only where they do.
            let readings = lowered.needs.map_or(vec![lowered.value.clone()], |needs| {
                vec![needs.clone().and(lowered.value.clone()), needs.negated().or(lowered.value)]
            });
            for reading in readings {
                let term = Executor::new(terms, names, Unbound::Placeholder, Deadline::NEVER)
                    .evaluate(&reading);
                let Some(term) = within(terms, program, product, constant, term) else { continue };
                self.note(hint, Fate::ConcernsNoLoop);
                let parts =
                    if *terms.op(term) == Op::And { terms.args(term).to_vec() } else { vec![term] };
                for part in parts {
                    if !candidates.contains(&(hint, part)) {
                        candidates.push((hint, part));
                    }
                }
            }
        }
        candidates
    }
}

/// The term in the product's own variables. A version that it lacks is read as one with the same
/// code, if there is any.
fn within(
    terms: &mut Terms,
    program: &Program,
    product: &Product,
    constant: &dyn Fn(Slot) -> bool,
    term: Term,
) -> Option<Term> {
    let present = |var: Var| {
        let twins = product
            .versions()
            .iter()
            .filter(|&&own| program.first_twin(own) == program.first_twin(var.version()));
        twins.min_by_key(|&&own| own != var.version()).map(|&own| var.slot().of(own))
    };
    let mut is_whole = true;
    let term = terms.substitute(&[term], |terms, term| {
        let (symbol, var): (fn(Var) -> Symbol, Var) = match terms.as_symbol(term)? {
            Symbol::Current(var) => (Symbol::Current, var),
            Symbol::Old(var) => (Symbol::Old, var),
            _ => return None,
        };
        is_whole &= present(var).is_some();
        let symbol =
            if constant(var.slot()) { Symbol::Input(var.slot()) } else { symbol(present(var)?) };
        Some(terms.symbol(symbol, terms.sort(term)))
    })[0];
    is_whole.then_some(term)
}
