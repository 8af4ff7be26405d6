//! A trip of a loop as terms, on one input.

use std::collections::BTreeSet;

use crate::core::{
    Executor, Expr, Func, Hooks, Loop, Machine, Op, Sort, Start, Symbol, Term, Terms, Unbound,
    Value, Var, written,
};
use crate::effort::total::MAX_PINNED;
use crate::kernel::loop_summary::Summarise;
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::int::Int;
use crate::lang::interp::Slot;

/// A trip of a loop on one input, from any values of the variables that it modifies.
pub(crate) struct Trip {
    /// That the trip is made, and ends.
    made: Term,
    /// The loop's condition after it.
    pub(crate) again: Term,
    before: Vec<Term>,
    /// Each fact after it.
    pub(crate) after: Vec<Term>,
}

impl Trip {
    pub(crate) fn of(
        terms: &mut Terms,
        machine: &Machine<'_>,
        repeat: &Loop,
        facts: &[Expr],
        deadline: Deadline,
    ) -> Result<Trip, OutOfTime> {
        let mut executor = Executor::new(terms, machine.names, Unbound::Placeholder, deadline);
        let mut ended = Ended(vec![executor.evaluate(&repeat.cond)]);
        let before: Vec<Term> = facts.iter().map(|fact| executor.evaluate(fact)).collect();
        executor.run(&repeat.body, &mut ended)?;
        let mut all = vec![executor.terms.and(&ended.0), executor.evaluate(&repeat.cond)];
        all.extend(before);
        all.extend(facts.iter().map(|fact| executor.evaluate(fact)));
        let all = pinned(terms, machine, &written(&repeat.body), &all);
        let (before, after) = all[2..].split_at(facts.len());
        Ok(Trip { made: all[0], again: all[1], before: before.into(), after: after.into() })
    }

    /// Satisfiable if a trip can leave the loop, or the set that the chosen facts describe.
    pub(crate) fn escapes(&self, terms: &mut Terms, chosen: &[bool]) -> Term {
        let [inside, stays] = [(self.made, &self.before), (self.again, &self.after)].map(|side| {
            let facts = side.1.iter().zip(chosen).filter(|fact| *fact.1).map(|fact| *fact.0);
            terms.and(&facts.chain([side.0]).collect::<Vec<_>>())
        });
        let leaves = terms.not(stays);
        terms.and(&[inside, leaves])
    }
}

/// Collects what is true of a run that ends.
pub(crate) struct Ended(pub(crate) Vec<Term>);

impl Hooks for Ended {
    type Error = OutOfTime;

    fn repeat(&mut self, executor: &mut Executor<'_>, repeat: &Loop) -> Result<(), OutOfTime> {
        let entered = executor.evaluate(&repeat.cond);
        let summary = executor.branch(entered, &[repeat.clone().into()], &mut Summarise)?;
        executor.join(entered, &summary, &Vec::new());
        let cond = executor.evaluate(&repeat.cond);
        let left = executor.terms.not(cond);
        self.assume(executor, left);
        Ok(())
    }

    fn assume(&mut self, executor: &mut Executor<'_>, cond: Term) {
        self.0.push(executor.terms.implies(executor.path, cond));
    }
}

/// Puts their values for the functions, and for the variables that are not modified. A long table
/// is left arbitrary, which only makes the obligation harder.
pub(super) fn pinned(
    terms: &mut Terms,
    machine: &Machine<'_>,
    modified: &BTreeSet<Var>,
    roots: &[Term],
) -> Vec<Term> {
    let (names, input, entries) = (machine.names, machine.input, machine.input.entries());
    let steady = |terms: &Terms, term| match terms.as_symbol(term)? {
        Symbol::Current(var) if !modified.contains(&var) => Some(var),
        _ => None,
    };
    let table = |terms: &mut Terms, default: Slot, last: Vec<(Vec<Int>, Int)>, args: &[Term]| {
        let given = entries.iter().filter_map(|(slot, value)| match slot {
            Slot::Cell(_, key) | Slot::Call(_, key) if slot.table().as_ref() == Some(&default) => {
                Some((key.clone(), value.clone()))
            }
            _ => None,
        });
        let rows: Vec<(Vec<Int>, Int)> = given.chain(last).collect();
        let mut result = terms.int(input.get(&default));
        for (key, value) in (rows.len() <= MAX_PINNED).then_some(rows)? {
            if key.len() == args.len() {
                let key: Vec<Term> = key.into_iter().map(|part| terms.int(part)).collect();
                let same: Vec<Term> =
                    key.iter().zip(args).map(|(&x, &y)| terms.equal(x, y)).collect();
                let (same, value) = (terms.and(&same), terms.int(value));
                result = terms.ite(same, value, result);
            }
        }
        Some(result)
    };
    let mut done = rustc_hash::FxHashMap::default();
    for term in terms.reachable(roots) {
        let args: Vec<Term> = terms.args(term).iter().map(|arg| done[arg]).collect();
        let value = match (terms.op(term).clone(), steady(terms, term).map(|it| machine.value(it)))
        {
            (_, Some(Value::Int(value))) => match terms.sort(term) {
                Sort::Bool => Some(Term::of_bool(!value.is_zero())),
                Sort::Int => Some(terms.int(value)),
                _ => None,
            },
            (Op::Apply(Func::Source(function)), _) => {
                let default =
                    Slot::FunctionDefault(names.function_name(function).clone(), args.len());
                table(terms, default, Vec::new(), &args)
            }
            (Op::Select, _) => steady(terms, args[0]).and_then(|var| {
                let (Start::Array(name, 1), array) = (names.start(var.slot()), machine.value(var))
                else {
                    return None;
                };
                let mut writes: Vec<_> = array.cells()?.written.clone().into_iter().collect();
                writes.sort_unstable();
                let writes = writes.into_iter().map(|(index, value)| (vec![index], value));
                table(terms, Slot::ArrayDefault(name.clone()), writes.collect(), &args[1..])
            }),
            _ => None,
        };
        let value = value.unwrap_or_else(|| terms.rebuild(term, &args));
        done.insert(term, value);
    }
    roots.iter().map(|root| done[root]).collect()
}
