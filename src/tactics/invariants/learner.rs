//! Guesses invariants.
//!
//! A guess is the strongest statement of its kind that fits every state seen so far. States come
//! from traces, and then from the solver's counterexamples to induction.

use std::collections::BTreeSet;

use super::classes::Classes;
use super::edited_cells::EditedCells;
use super::guesses::Guesses;
use super::hints::HintId;
use super::survey::{Survey, constant_slots};
use super::table::Table;
use super::{cells, closed, ends, quantified, recursion, scalars};
use crate::core::{
    Sort, Stmt, Symbol, Term, Terms, Var, each_statement, mentioned, outermost_loops, written,
};
use crate::kernel::{Invariant, Product, live_at_heads};
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::int::Int;

/// The current guess at one fused loop's invariant.
pub(crate) struct Learner {
    modified: BTreeSet<Var>,
    pub(super) classes: Classes,
    pub(super) scalars: Table,
    pub(super) cells: Table,
    /// Whether it has a partner, holds other loops, or has a closed form for all that it computes.
    pub(super) is_described: bool,
    /// Candidates that stand or fall whole, and whether each still stands.
    pub(super) extras: Vec<(Term, Option<HintId>, bool)>,
}

/// One for each fused loop, which has seen no state yet.
pub(super) fn learners(
    terms: &mut Terms,
    product: &Product,
    guesses: Guesses,
    (hints, cases): (&[(Option<HintId>, Term)], &[Term]),
    deadline: Deadline,
) -> Result<Vec<Learner>, OutOfTime> {
    let mut fused = Vec::new();
    let mut blocks = vec![product.code()];
    each_statement(product.code(), &mut |stmt| blocks.extend(stmt.blocks()));
    for rest in blocks.into_iter().flat_map(|block| (0..block.len()).map(move |at| &block[at..])) {
        if let [stmt @ Stmt::Loop(repeat), following @ ..] = rest {
            fused.extend(repeat.fused().map(|at| (at, stmt, &**repeat, following)));
        }
    }
    fused.sort_by_key(|(at, ..)| *at);
    let (names, constant) = (product.names(), constant_slots(product));
    // A hint may be about a variable that no output depends on.
    let hinted = terms.reachable(&hints.iter().map(|hint| hint.1).collect::<Vec<_>>());
    let hinted = hinted.into_iter().filter_map(|term| match terms.as_symbol(term)? {
        Symbol::Current(var) => Some(var),
        _ => None,
    });
    let live = live_at_heads(product.code(), names, product.results().chain(hinted), deadline)?;

    let is_alone = |at: usize| {
        let own = &product.loops()[at];
        guesses >= Guesses::Closed && own.members.len() + own.chasers.len() == 1
    };
    let entries = match (0..fused.len()).any(is_alone) {
        true => closed::entries(terms, product, deadline)?,
        false => closed::Entries::default(),
    };

    let edited = (guesses >= Guesses::Closed).then(|| EditedCells::of(terms, product));

    let mut learners = Vec::new();
    for (at, stmt, repeat, following) in fused {
        deadline.check()?;
        let live = &live[&at];
        let modified = written(&repeat.body);
        let mut used = mentioned(std::slice::from_ref(stmt));
        // A variable that only one version modifies may still equal the other's.
        used.extend(
            modified.iter().flat_map(|var| product.versions().iter().map(|&v| var.slot().of(v))),
        );
        used.retain(|var| live.contains(var.index()));
        let classes = Classes::new(terms, names, &used, &modified, guesses == Guesses::Copies);
        let (mut scalars, mut cells, mut specified) = <(Table, Table, Vec<Term>)>::default();
        if guesses >= Guesses::Closed {
            let is_wide = guesses > Guesses::Closed;
            let survey = Survey::new(
                terms,
                product,
                (repeat, following),
                &constant,
                (live, is_wide),
                deadline,
            )?;
            scalars = scalars::table(terms, &survey, guesses, cases);
            if is_wide {
                cells = cells::table(terms, &survey, guesses, cases);
            }
            specified = [recursion::guesses, quantified::guesses]
                .map(|guess| guess(terms, product, &survey))
                .concat();
            if is_wide && product.loops()[at].members.len() > 1 {
                specified.extend(ends::guesses(
                    terms,
                    product,
                    (repeat, following),
                    &survey,
                    deadline,
                )?);
            }
        }
        if let Some(edited) = &edited {
            specified.extend(edited.guesses(terms, product.versions(), &modified));
        }
        let mut is_described = !is_alone(at) || !outermost_loops(&repeat.body).is_empty();
        if is_alone(at) {
            let forms = closed::guesses(terms, names, (repeat, live), &entries, deadline)?;
            is_described |= forms.is_complete;
            specified.extend(forms.facts);
        }
        let concerns = |term| {
            terms.mentions(
                &[term],
                |symbol| matches!(symbol, Symbol::Current(var) if modified.contains(&var)),
            )
        };
        let extras = hints
            .iter()
            .filter(|(_, term)| concerns(*term))
            .map(|&(hint, term)| (term, hint, true))
            .chain(specified.into_iter().map(|guess| (guess, None, true)))
            .collect();
        learners.push(Learner { modified, classes, scalars, cells, is_described, extras });
    }
    Ok(learners)
}

impl Learner {
    /// The terms whose values make up a state: those about scalars only, and then the rest.
    pub(super) fn probe_groups(&self) -> [Vec<Term>; 2] {
        let extras =
            self.extras.iter().map(|&(fact, _, standing)| if standing { fact } else { Term::TRUE });
        [
            self.scalars.probes().collect(),
            self.classes.probes().chain(self.cells.probes()).chain(extras).collect(),
        ]
    }

    pub(super) fn probes(&self) -> Vec<Term> {
        self.probe_groups().concat()
    }

    /// Weakens the guess to fit a state, and says whether that changed it.
    pub(super) fn admit(&mut self, values: &[Int], dropped: impl FnMut(HintId, Term)) -> bool {
        let (scalars, rest) = values.split_at(self.scalars.probes().count());
        self.scalars.admit(scalars) | self.admit_at_index(rest, dropped)
    }

    pub(super) fn admit_at_index(
        &mut self,
        values: &[Int],
        mut dropped: impl FnMut(HintId, Term),
    ) -> bool {
        let (members, rest) = values.split_at(self.classes.probes().count());
        let (cells, extras) = rest.split_at(self.cells.probes().count());
        let mut changed = self.classes.admit(members) | self.cells.admit(cells);
        for ((fact, hint, standing), value) in self.extras.iter_mut().zip(extras) {
            if *standing && value.is_zero() {
                *standing = false;
                changed = true;
                hint.iter().for_each(|&hint| dropped(hint, *fact));
            }
        }
        changed
    }

    /// The hints that still stand.
    pub(super) fn hints(&self) -> impl Iterator<Item = HintId> {
        self.extras.iter().filter_map(|&(_, hint, standing)| hint.filter(|_| standing))
    }

    pub(super) fn suggest(&mut self, facts: Vec<Term>) {
        self.extras.extend(facts.into_iter().map(|fact| (fact, None, true)));
    }

    /// The integers and flags that describe the loop's state, less those that `known` defines.
    pub(super) fn state(&self, terms: &mut Terms, known: &Invariant) -> Vec<Term> {
        let flags = self.classes.probes().filter(|&probe| terms.sort(probe) == Sort::Bool);
        let mut all: Vec<Term> = self
            .scalars
            .numbers()
            .iter()
            .chain(self.cells.numbers())
            .copied()
            .chain(flags)
            .collect();
        if !self.cells.numbers().is_empty() {
            all.push(terms.symbol(Symbol::Each, Sort::Int));
        }
        let all = known.simplify(terms, &all);
        let parts =
            all.into_iter().flat_map(|term| terms.linear(term).summands).map(|(part, _)| part);
        parts.filter(|&part| part > Term::TRUE).collect::<BTreeSet<Term>>().into_iter().collect()
    }

    pub(super) fn invariant(&self, terms: &mut Terms) -> Invariant {
        let mut invariant = Invariant {
            definitions: self.classes.definitions(terms, &self.modified),
            facts: Vec::new(),
        };
        let mut facts = Vec::new();
        for equation in self.scalars.equations(terms) {
            let equation = invariant.simplify(terms, &[equation])[0];
            if !invariant.define(terms, equation, &self.modified) {
                facts.push(terms.equal(equation, Term::ZERO));
            }
        }
        facts.extend(
            self.cells
                .equations(terms)
                .into_iter()
                .map(|equation| terms.equal(equation, Term::ZERO)),
        );
        facts.extend(self.extras.iter().filter(|extra| extra.2).map(|extra| extra.0));
        for table in [&self.scalars, &self.cells] {
            facts.extend(table.facts(terms, &mut |terms, atoms| invariant.simplify(terms, atoms)));
        }
        facts = invariant.simplify(terms, &facts);
        let mut seen = BTreeSet::from([Term::TRUE]);
        facts.retain(|&fact| seen.insert(fact));
        invariant.facts = facts;
        invariant
    }
}

impl Invariant {
    /// Replaces each defined variable by its definition.
    fn simplify(&self, terms: &mut Terms, roots: &[Term]) -> Vec<Term> {
        terms.substitute(roots, |terms, term| match terms.as_symbol(term)? {
            Symbol::Current(var) => self
                .definitions
                .binary_search_by_key(&var, |pair| pair.0)
                .ok()
                .map(|at| self.definitions[at].1),
            _ => None,
        })
    }

    /// Solves `equation == 0` for a modified variable, if it can.
    fn define(&mut self, terms: &mut Terms, equation: Term, modified: &BTreeSet<Var>) -> bool {
        let linear = terms.linear(equation);
        for (unknown, sign) in linear.summands.iter().rev() {
            let Some(symbol @ Symbol::Current(var)) = terms.as_symbol(*unknown) else { continue };
            if !modified.contains(&var) || sign.abs() != Int::ONE {
                continue;
            }
            let mut solution = terms.linear(*unknown);
            solution.add_scaled(&-sign, &linear);
            let solution = terms.sum(&solution);
            if !terms.mentions(&[solution], |other| other == symbol) {
                let values: Vec<Term> = self.definitions.iter().map(|pair| pair.1).collect();
                let values =
                    terms.substitute(&values, |_, term| (term == *unknown).then_some(solution));
                self.definitions.iter_mut().zip(values).for_each(|(pair, value)| pair.1 = value);
                self.definitions.push((var, solution));
                self.definitions.sort_unstable();
                return true;
            }
        }
        false
    }
}
