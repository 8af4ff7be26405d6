//! Reads a fused loop for the terms that its invariant is likely to be made of.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;

use crate::core::{
    Executor, Func, Hooks, Loop, Op, Slot, Sort, Start, Symbol, Term, Terms, Unbound, Var,
    mentioned, written,
};
use crate::effort::guessing::{
    MAX_CONDITIONS, MAX_NEARBY, MAX_PER_VERSION, MAX_SURROUNDINGS, MAX_SURVEYED_TERMS,
    MAX_VARIABLES, SIMPLE,
};
use crate::kernel::Product;
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::int::Int;
use crate::lang::version::Version;

/// The slots that hold their input value throughout, in every version.
pub(super) fn constant_slots(product: &Product) -> impl Fn(Slot) -> bool + use<> {
    let assigned: BTreeSet<Slot> = written(product.code()).into_iter().map(Var::slot).collect();
    let own = product.names().slots().filter(|(_, start)| matches!(start, Start::Zero(_)));
    let varying: BTreeSet<Slot> = own.map(|(slot, _)| slot).chain(assigned).collect();
    move |slot| !varying.contains(&slot)
}

/// A live variable that the loop modifies.
pub(super) struct Variable {
    pub(super) var: Var,
    pub(super) sort: Sort,
    pub(super) current: Term,
    pub(super) old: Term,
    /// Its value after a trip.
    pub(super) next: Term,
    /// The constant by which a trip changes it, if it changes it at all.
    pub(super) step: Option<Int>,
}

pub(super) struct Survey {
    pub(super) variables: Vec<Variable>,
    /// Live scalars and flags that the loop leaves alone, those that it reads first.
    pub(super) surroundings: Vec<Term>,
    /// Live arrays that the loop leaves alone, but that are not the input's.
    pub(super) other_arrays: Vec<Term>,
    /// Whether each version is still in the loop, and whether it is done waiting.
    pub(super) active: Vec<Term>,
    /// The comparisons in the loop conditions.
    pub(super) tests: Vec<Term>,
    /// The comparisons in the body.
    pub(super) branches: Vec<Term>,
    /// Cells, calls and remainders.
    pub(super) reads: Vec<Term>,
    pub(super) constants: BTreeSet<Int>,
}

/// Forgets what inner loops compute, and collects their conditions and what is assumed.
struct Skim(Vec<Term>);

impl Hooks for Skim {
    type Error = OutOfTime;

    fn repeat(&mut self, executor: &mut Executor<'_>, repeat: &Loop) -> Result<(), OutOfTime> {
        self.0.push(executor.evaluate(&repeat.cond));
        for var in written(&repeat.body) {
            let unknown = executor
                .terms
                .symbol(Symbol::Havoc(repeat.id, var), executor.names.sort(var.slot()));
            executor.assign(var, unknown);
        }
        Ok(())
    }

    fn assume(&mut self, _: &mut Executor<'_>, cond: Term) {
        self.0.push(cond);
    }
}

impl Survey {
    pub(super) fn new(
        terms: &mut Terms,
        product: &Product,
        repeat: &Loop,
        constant: &dyn Fn(Slot) -> bool,
        live: &FixedBitSet,
        deadline: Deadline,
    ) -> Result<Survey, OutOfTime> {
        let names = product.names();
        let (modified, mut used) = (written(&repeat.body), mentioned(&repeat.body));
        repeat.cond.each_var(&mut |var| _ = used.insert(var));
        let nearby =
            live.ones().map(Var::from_index).filter(|var| !used.contains(var)).take(MAX_NEARBY);
        let steady: Vec<Var> = used
            .difference(&modified)
            .copied()
            .filter(|var| live.contains(var.index()))
            .chain(nearby)
            .collect();

        let mut executor = Executor::new(terms, names, Unbound::Placeholder, deadline);
        for &var in steady.iter().filter(|var| constant(var.slot())) {
            let input = executor.terms.symbol(Symbol::Input(var.slot()), names.sort(var.slot()));
            executor.assign(var, input);
        }
        let steady: indexmap::IndexSet<Term> =
            steady.into_iter().map(|var| executor.value(var)).collect();
        let fused = &product.loops()[repeat.fused().expect("only a fused loop has an invariant")];
        let stepping = fused
            .members
            .iter()
            .map(|part| part.active.clone())
            .chain(fused.waits.iter().map(|wait| wait.clone().negated()));
        let active: Vec<Term> = stepping.map(|cond| executor.evaluate(&cond)).collect();
        let mark = executor.enter(Term::TRUE);
        active.iter().for_each(|&cond| _ = executor.enter(cond));
        let mut skim = Skim(Vec::new());
        executor.run(&repeat.body, &mut skim)?;
        let changes: BTreeMap<Var, Term> = executor.rewind(mark).into_iter().collect();

        let live_modified =
            modified.into_iter().filter(|var| live.contains(var.index())).take(MAX_VARIABLES);
        let variables: Vec<Variable> = live_modified
            .map(|var| Variable::new(terms, var, names.sort(var.slot()), &changes))
            .collect();
        let mut roots: Vec<Term> = variables.iter().map(|variable| variable.next).collect();
        roots.extend(skim.0);
        let (in_tests, in_body) =
            (terms.nearest(&active, MAX_SURVEYED_TERMS), terms.nearest(&roots, MAX_SURVEYED_TERMS));
        let pick = |among: &[Term], wanted: fn(&Op) -> bool| -> Vec<Term> {
            among
                .iter()
                .copied()
                .filter(|&term| wanted(terms.op(term)) && is_simple(terms, term, SIMPLE.1))
                .collect()
        };
        let all = [&in_tests[..], &in_body].concat();
        let is_comparison = |op: &Op| matches!(op, Op::IsZero | Op::NonNegative);
        let (arrays, scalars): (Vec<Term>, Vec<Term>) =
            steady.into_iter().partition(|&term| terms.sort(term) == Sort::Array);
        Ok(Survey {
            surroundings: scalars.into_iter().take(MAX_SURROUNDINGS).collect(),
            other_arrays: arrays
                .into_iter()
                .filter(|&array| matches!(terms.as_symbol(array), Some(Symbol::Current(_))))
                .take(MAX_PER_VERSION)
                .collect(),
            tests: pick(&in_tests, is_comparison),
            branches: pick(&in_body, is_comparison),
            reads: pick(&all, |op| {
                matches!(op, Op::Select | Op::Apply(Func::Source(_)) | Op::Rem | Op::Div)
            }),
            constants: all
                .iter()
                .filter_map(|&term| terms.constant(term))
                .map(Int::abs)
                .take(MAX_CONDITIONS)
                .collect(),
            variables,
            active,
        })
    }

    pub(super) fn of_sort(&self, sort: Sort) -> impl Iterator<Item = &Variable> {
        self.variables.iter().filter(move |variable| variable.sort == sort)
    }

    pub(super) fn counters(&self) -> impl Iterator<Item = (&Variable, &Int)> {
        self.variables.iter().filter_map(|variable| Some((variable, variable.step.as_ref()?)))
    }

    /// The term's value on entry.
    pub(super) fn on_entry(&self, terms: &mut Terms, term: Term) -> Term {
        let old = |term| {
            self.variables
                .iter()
                .find(|variable| variable.current == term)
                .map(|variable| variable.old)
        };
        terms.substitute(&[term], |_, term| old(term))[0]
    }

    /// The property of a merge, for each variable that all four versions modify.
    pub(super) fn properties(&self, terms: &mut Terms, sort: Sort) -> Vec<Term> {
        let each = terms.symbol(Symbol::Each, Sort::Int);
        let copy = |var: Var| {
            self.variables.iter().find(|other| other.var == var).map(|other| other.current)
        };
        let in_base = self.of_sort(sort).filter(|variable| variable.var.version() == Version::Base);
        let copies = in_base.filter_map(|variable| {
            Version::ALL
                .iter()
                .map(|&v| copy(variable.var.slot().of(v)))
                .collect::<Option<Vec<_>>>()
        });
        let property = |copies: Vec<Term>| {
            let cells = [0, 1, 2, 3].map(|at| terms.cell(copies[at], each).into());
            terms.conflict_free(cells)
        };
        copies.map(property).collect()
    }
}

impl Variable {
    fn new(terms: &mut Terms, var: Var, sort: Sort, changes: &BTreeMap<Var, Term>) -> Variable {
        let (current, old) =
            (terms.symbol(Symbol::Current(var), sort), terms.symbol(Symbol::Old(var), sort));
        let next = changes.get(&var).copied().unwrap_or(current);
        let gaps = outcomes(terms, next)
            .into_iter()
            .filter(|_| sort == Sort::Int)
            .map(|value| terms.difference(value, current));
        let steps: Option<BTreeSet<Int>> =
            gaps.map(|gap| gap.summands.is_empty().then_some(gap.constant)).collect();
        let step = steps
            .and_then(|steps| steps.into_iter().max_by_key(Int::abs))
            .filter(|step| !step.is_zero());
        Variable { var, sort, current, old, next, step }
    }
}

/// The values that a term chooses between.
pub(super) fn outcomes(terms: &Terms, term: Term) -> Vec<Term> {
    let (mut pending, mut found) = (vec![term], Vec::new());
    while let Some(term) = pending.pop().filter(|_| pending.len() + found.len() < SIMPLE.1) {
        match terms.matches(term, &Op::Ite) {
            Some([_, then, otherwise]) => pending.extend([then, otherwise]),
            None => found.push(term),
        }
    }
    found
}

/// Whether a term is small, and has a value in any state at the loop's head.
pub(super) fn is_simple(terms: &Terms, term: Term, size: usize) -> bool {
    let parts = terms.nearest(&[term], size);
    let plain = |&part: &Term| match terms.op(part) {
        Op::Symbol(Symbol::Havoc(..) | Symbol::Observed) | Op::Store => false,
        Op::Apply(func) => matches!(func, Func::Source(_) | Func::Pair),
        Op::Ite => terms.sort(part) != Sort::Array,
        _ => true,
    };
    parts.len() < size && parts.iter().all(plain)
}
