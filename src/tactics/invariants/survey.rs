//! Reads a fused loop for the terms that its invariant is likely to be made of.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;

use crate::core::{
    Executor, Func, Loop, Op, Slot, Sort, Start, Stmt, Symbol, Term, Terms, Unbound, Var,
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
use crate::tactics::skim::{Skim, Skip, step, stores};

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
    /// Those in a chaser's trip.
    pub(super) chased_branches: Vec<Term>,
    /// Cells, calls and remainders.
    pub(super) reads: Vec<Term>,
    pub(super) constants: BTreeSet<Int>,
    /// For each chaser, the condition that it lags, and its stride.
    pub(super) lags: Vec<(Term, Int)>,
    /// What the code after the loop would make of its variables, were it to end now.
    pub(super) projections: Vec<Term>,
}

impl Survey {
    pub(super) fn new(
        terms: &mut Terms,
        product: &Product,
        (repeat, following): (&Loop, &[Stmt]),
        constant: &dyn Fn(Slot) -> bool,
        (live, looks_around): (&FixedBitSet, bool),
        deadline: Deadline,
    ) -> Result<Survey, OutOfTime> {
        let names = product.names();
        let (modified, mut used) = (written(&repeat.body), mentioned(&repeat.body));
        repeat.cond.each_var(&mut |var| _ = used.insert(var));
        let nearby = live
            .ones()
            .map(Var::from_index)
            .filter(|var| looks_around && !used.contains(var))
            .take(MAX_NEARBY);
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
            .chain(fused.chasers.iter().map(|(chaser, _)| chaser.cond.clone()))
            .chain(fused.waits.iter().map(|wait| wait.clone().negated()));
        let active: Vec<Term> = stepping.map(|cond| executor.evaluate(&cond)).collect();
        let mark = executor.enter(Term::TRUE);
        active.iter().for_each(|&cond| _ = executor.enter(cond));
        let mut skim = Skim::default();
        let mut changes =
            BTreeMap::from_iter(executor.branch(Term::TRUE, &repeat.body, &mut skim)?);
        // A chaser's invariant is about one of its trips, however many it makes at a time.
        let (mut lags, mut chased) = (Vec::new(), Vec::new());
        for (chaser, cond) in &fused.chasers {
            let trip = executor.branch(Term::TRUE, &chaser.body, &mut skim)?;
            let before = executor.evaluate(cond);
            let after = executor.terms.substitute(&[before], |terms, term| {
                let Symbol::Current(var) = terms.as_symbol(term)? else { return None };
                trip.iter().find(|own| own.0 == var).map(|own| own.1)
            });
            let [from, to] = [before, after[0]]
                .map(|own| executor.terms.args(executor.terms.literal(own).0).first().copied());
            let stride = from.zip(to).and_then(|(from, to)| step(executor.terms, from, to));
            lags.push((before, stride.map_or(Int::ONE, |stride| stride.abs())));
            chased.extend(trip.iter().map(|own| own.1));
            changes.extend(trip);
        }
        let projections = projections(&mut executor, following, &modified)?;
        executor.rewind(mark);

        let live_modified =
            modified.into_iter().filter(|var| live.contains(var.index())).take(MAX_VARIABLES);
        let variables: Vec<Variable> = live_modified
            .map(|var| Variable::new(terms, var, names.sort(var.slot()), &changes))
            .collect();
        let mut roots: Vec<Term> = variables.iter().map(|variable| variable.next).collect();
        roots.extend(skim.0);
        // A scalar may carry to the next trip what this one has stored.
        for array in variables.iter().filter(|own| own.sort == Sort::Array) {
            for [index, value] in stores(terms, array.next) {
                if variables.iter().any(|own| own.next == value) {
                    roots.push(terms.select(array.current, index));
                }
            }
        }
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
            chased_branches: pick(&terms.nearest(&chased, MAX_SURVEYED_TERMS), is_comparison),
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
            lags,
            projections,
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

/// The values in which the code after a loop combines several of its variables, as it does lanes.
fn projections(
    executor: &mut Executor<'_>,
    following: &[Stmt],
    modified: &BTreeSet<Var>,
) -> Result<Vec<Term>, OutOfTime> {
    let following = &following[..following.len().min(MAX_CONDITIONS)];
    let (changes, terms) = (executor.branch(Term::TRUE, following, &mut Skip)?, &*executor.terms);
    let combines = |&value: &Term| {
        let is_modified = |&part: &Term| matches!(terms.as_symbol(part), Some(Symbol::Current(var)) if modified.contains(&var));
        let version = |&part: &Term| match terms.as_symbol(part)? {
            Symbol::Current(var) => Some(var.version()),
            _ => None,
        };
        terms.sort(value) == Sort::Int
            && BTreeSet::from_iter(terms.reachable(&[value]).iter().filter_map(version)).len() == 1
            && is_simple(terms, value, SIMPLE.3)
            && terms.linear(value).summands.iter().any(|own| terms.as_symbol(own.0).is_none())
            && terms.reachable(&[value]).into_iter().filter(is_modified).count() > 1
    };
    Ok(changes.into_iter().map(|own| own.1).filter(combines).take(MAX_PER_VERSION).collect())
}

impl Variable {
    fn new(terms: &mut Terms, var: Var, sort: Sort, changes: &BTreeMap<Var, Term>) -> Variable {
        let (current, old) =
            (terms.symbol(Symbol::Current(var), sort), terms.symbol(Symbol::Old(var), sort));
        let next = changes.get(&var).copied().unwrap_or(current);
        let step = step(terms, current, next);
        Variable { var, sort, current, old, next, step }
    }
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
