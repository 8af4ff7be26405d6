//! The obligation of a permutation: any two points that change places commute.

use super::counterexample::of_formula;
use super::nest::Reordering;
use super::prover::Prover;
use super::rejection::{Error, Obligation};
use super::theory::Theory;
use crate::certificate::{Part, Permutation};
use crate::core::{Executor, Hooks, Loop, Names, Sort, Symbol, Term, Unbound, Var, written};
use crate::lang::budget::OutOfTime;

pub(super) fn prove_commutations(
    prover: &mut Prover,
    names: &Names,
    reorderings: &[Reordering],
) -> Result<(), Error> {
    for reordering in reorderings {
        let (deadline, part) = (prover.session.deadline, Part::Step(reordering.step));
        let mut approach = Approach { reordering, assumed: Vec::new(), violation: Term::FALSE };
        Executor::new(&mut prover.terms, names, Unbound::Input, deadline)
            .run(&reordering.code, &mut approach)?;
        let violation =
            Theory::default().strengthen(&mut prover.terms, names, approach.violation, deadline)?;
        prover.refute(names, violation, (part, Obligation::Commutation), |terms, model| {
            (part, of_formula(terms, names, model, violation))
        })?;
    }
    Ok(())
}

/// Runs the code up to the loop, and knows nothing of what other loops write.
struct Approach<'a> {
    reordering: &'a Reordering,
    assumed: Vec<Term>,
    /// It stays false if no run reaches the loop.
    violation: Term,
}

fn havoc(executor: &mut Executor<'_>, repeat: &Loop, vars: impl IntoIterator<Item = Var>) {
    for var in vars {
        let sort = executor.names.sort(var.slot());
        let unknown = executor.terms.symbol(Symbol::Havoc(repeat.id, var), sort);
        executor.assign(var, unknown);
    }
}

/// Any point that a nest may visit.
struct Point {
    /// How many trips each level has made.
    trips: Vec<Term>,
    indices: Vec<(Var, Term)>,
    is_visited: Term,
}

impl Approach<'_> {
    fn point(&mut self, executor: &mut Executor<'_>, which: usize) -> Result<Point, OutOfTime> {
        let (reordering, mark) = (self.reordering, executor.enter(Term::TRUE));
        let (nest, mut trips, mut facts) = (&reordering.nests[which], Vec::new(), Vec::new());
        if which == 1 {
            executor.run(&reordering.between, self)?;
        }
        for (depth, level) in nest.levels.iter().enumerate() {
            executor.run(&level.prologue, self)?;
            let made = executor.terms.symbol(Symbol::Trips(which, depth), Sort::Int);
            let (start, step) = (executor.value(level.counter), executor.evaluate(&level.step));
            let moved = executor.terms.mul(step, made);
            let counter = executor.terms.add(start, moved);
            executor.assign(level.counter, counter);
            facts
                .extend([executor.terms.at_most(Term::ZERO, made), executor.evaluate(&level.cond)]);
            trips.push(made);
        }
        let indices = nest.indices.iter().map(|&var| (var, executor.value(var))).collect();
        executor.rewind(mark);
        Ok(Point { trips, indices, is_visited: executor.terms.and(&facts) })
    }

    /// Satisfiable if two points that change places may not commute, from any state.
    fn order_matters(
        &mut self,
        executor: &mut Executor<'_>,
        repeat: &Loop,
    ) -> Result<Term, OutOfTime> {
        let Reordering { how, nests, between, kept, .. } = self.reordering;
        let points = [self.point(executor, 0)?, self.point(executor, 1)?];
        let ([earlier, later], terms) = (&points, &mut *executor.terms);
        let mut facts = match how {
            Permutation::Interchange => vec![
                terms.less(earlier.trips[0], later.trips[0]),
                terms.less(later.trips[1], earlier.trips[1]),
            ],
            Permutation::Fuse => vec![terms.less(later.trips[0], earlier.trips[0])],
        };
        let mark = executor.enter(Term::TRUE);
        executor.run(between, self)?;
        havoc(executor, repeat, nests.iter().flat_map(|nest| written(&nest.work)));
        let mut results = Vec::new();
        for order in [[0, 1], [1, 0]] {
            let start = executor.enter(Term::TRUE);
            for which in order {
                points[which].indices.iter().for_each(|&(var, value)| executor.assign(var, value));
                executor.run(&nests[which].work, self)?;
            }
            results.push(executor.values(kept.iter().copied()));
            executor.rewind(start);
        }
        executor.rewind(mark);
        let terms = &mut *executor.terms;
        let agree =
            Vec::from_iter(kept.iter().map(|var| terms.agree(results[0][var], results[1][var])));
        let agree = terms.and(&agree);
        facts.extend([earlier.is_visited, later.is_visited, executor.path, terms.not(agree)]);
        facts.extend(&self.assumed);
        Ok(terms.and(&facts))
    }
}

impl Hooks for Approach<'_> {
    type Error = OutOfTime;

    /// Each loop is reached once, so its unknowns stand for one state: that before any one trip,
    /// and in a run that has gone past it, that at its exit.
    fn repeat(&mut self, executor: &mut Executor<'_>, repeat: &Loop) -> Result<(), OutOfTime> {
        if repeat.name() == Some(self.reordering.name) {
            self.violation = self.order_matters(executor, repeat)?;
        }
        havoc(executor, repeat, written(&repeat.body));
        let cond = executor.evaluate(&repeat.cond);
        executor.branch(cond, &repeat.body, self).map(drop)
    }

    fn assume(&mut self, executor: &mut Executor<'_>, cond: Term) {
        self.assumed.push(executor.terms.implies(executor.path, cond));
    }
}
