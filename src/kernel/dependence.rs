//! Forward dependence: the entry values that decide each variable's final value.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::core::{Expr, Stmt, Var};
use crate::lang::budget::{OutOfTime, Ticker};

type Sources = Rc<BTreeSet<Var>>;

/// For each variable that may have been modified, the entry values on which it depends through
/// data, through control, and through its own old value unless that is certainly overwritten.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Dependence(BTreeMap<Var, Sources>);

impl Dependence {
    pub(crate) fn of(
        block: &[Stmt],
        ticker: &mut Ticker,
    ) -> Result<Vec<(Var, Vec<Var>)>, OutOfTime> {
        let mut dependence = Dependence::default();
        dependence.extend(block, ticker)?;
        Ok(dependence
            .0
            .into_iter()
            .map(|(var, reads)| (var, reads.iter().copied().collect()))
            .collect())
    }

    fn add_sources(&self, var: Var, sources: &mut BTreeSet<Var>) {
        match self.0.get(&var) {
            Some(known) => sources.extend(known.iter()),
            None => _ = sources.insert(var),
        }
    }

    fn extend(&mut self, block: &[Stmt], ticker: &mut Ticker) -> Result<(), OutOfTime> {
        for stmt in block {
            let effect = Dependence::of_statement(stmt, ticker)?;
            self.then(&effect, ticker)?;
        }
        Ok(())
    }

    /// Composes this with the effect of the code that follows.
    fn then(&mut self, effect: &Dependence, ticker: &mut Ticker) -> Result<(), OutOfTime> {
        let mut results = Vec::new();
        for (var, reads) in &effect.0 {
            // A lone update adds to what is known, so that a run of them stays linear.
            let updates = effect.0.len() == 1 && reads.contains(var) && self.0.contains_key(var);
            let known = if updates { self.0.remove(var) } else { None };
            let mut sources = known.map(Rc::unwrap_or_clone).unwrap_or_default();
            for read in reads.iter().filter(|&read| !(updates && read == var)) {
                ticker.tick()?;
                self.add_sources(*read, &mut sources);
            }
            results.push((*var, Rc::new(sources)));
        }
        self.0.extend(results);
        Ok(())
    }

    /// The effect of either this or `other`, as `cond` decides on entry.
    fn or(&self, other: &Dependence, cond: &Expr) -> Dependence {
        let either = self.0.keys().chain(other.0.keys()).map(|&var| {
            let mut sources = BTreeSet::new();
            cond.each_var(&mut |read| _ = sources.insert(read));
            self.add_sources(var, &mut sources);
            other.add_sources(var, &mut sources);
            (var, Rc::new(sources))
        });
        Dependence(either.collect())
    }

    fn of_statement(stmt: &Stmt, ticker: &mut Ticker) -> Result<Dependence, OutOfTime> {
        let mut effects = [Dependence::default(), Dependence::default()];
        for (effect, block) in effects.iter_mut().zip(stmt.blocks()) {
            effect.extend(block, ticker)?;
        }
        let [first, second] = effects;
        Ok(match stmt {
            Stmt::Assign(var, _) | Stmt::Store(var, ..) => {
                let mut sources = BTreeSet::new();
                stmt.expressions()
                    .for_each(|expr| expr.each_var(&mut |read| _ = sources.insert(read)));
                if let Stmt::Store(..) = stmt {
                    sources.insert(*var);
                }
                Dependence(BTreeMap::from([(*var, Rc::new(sources))]))
            }
            Stmt::Assume(_) | Stmt::Fragment(_) => first,
            Stmt::If(cond, ..) => first.or(&second, cond),
            Stmt::Loop(repeat) => {
                // At most one trip, then twice as many, until more trips add nothing.
                let mut trips = first.or(&second, &repeat.cond);
                loop {
                    let before = trips.clone();
                    trips.then(&before, ticker)?;
                    if trips == before {
                        break trips;
                    }
                }
            }
        })
    }
}
