//! Bounded unrolling: the runs that make few trips, or as many as a concrete run did, as terms.
//!
//! Nothing is sliced or summarised, so a model is a real input.

use rustc_hash::FxHashMap;

use super::machine::{Machine, Observer, Stop};
use crate::core::{
    Block, Executor, Hooks, Loop, LoopId, Names, Op, Output, Program, Slot, Sort, Start, Stmt,
    Symbol, Term, Terms, Unbound, each_statement,
};
use crate::effort::search::{GUIDE, MAX_TRIPS};
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::int::Int;
use crate::lang::interp::Input;
use crate::lang::syntax::ast::Name;
use crate::lang::version::Version;

/// Which runs to cover.
#[derive(Default)]
pub(crate) struct Bounds {
    /// The most trips that a loop may make where its condition is not constant.
    trips: usize,
    /// Further trips for particular loops.
    longer: FxHashMap<LoopId, usize>,
    /// Inputs that are held at one value.
    pinned: Vec<(Slot, Int)>,
}

impl Observer for Bounds {
    fn at_head(&mut self, repeat: &Loop, trips: usize, _: &Machine<'_>) {
        let longest = self.longer.entry(repeat.id).or_default();
        *longest = trips.max(*longest);
    }
}

impl Bounds {
    pub(crate) fn up_to(trips: usize) -> Bounds {
        Bounds { trips, ..Bounds::default() }
    }

    /// The runs whose loops are as long as on `input`, which also gives the values of `limits`.
    /// All else is left to the solver. `None` if no loop makes `at_least` trips there.
    pub(crate) fn along(
        program: &Program,
        input: &Input,
        limits: &[Name],
        at_least: usize,
        deadline: Deadline,
    ) -> Option<Bounds> {
        let mut bounds = Bounds::up_to(2);
        for code in &program.versions {
            let outcome =
                Machine::new(&program.names, input, GUIDE.0, deadline).run(code, &mut bounds);
            if outcome == Err(Stop::Exhausted) {
                return None;
            }
        }
        // A version that left a loop early on this run may not on another.
        let longest =
            bounds.longer.values().copied().max().filter(|&longest| longest >= at_least)?;
        bounds.longer.values_mut().for_each(|trips| *trips = longest);
        let slot = |name: &Name| {
            Some((program.names.find(&Start::Scalar(name.clone()))?, input.scalar(name)))
        };
        bounds.pinned = limits.iter().filter_map(slot).collect();
        Some(bounds)
    }
}

/// The four versions, within some bounds.
pub(crate) struct Unrolled {
    /// For each version, that its run is within the bounds.
    pub(crate) within: [Term; 4],
    /// For each version, that each `assume` holds if it is reached.
    pub(crate) assumed: [Vec<Term>; 4],
    /// Each output's four values, at the observed index if it is an array.
    pub(crate) values: Vec<[Term; 4]>,
    /// Whether any run was left out.
    pub(crate) partial: bool,
}

impl Unrolled {
    /// That all four finish, and some output is in conflict.
    pub(crate) fn conflict(&self, terms: &mut Terms) -> Term {
        let goals: Vec<Term> =
            self.values.iter().map(|&values| terms.conflict_free(values)).collect();
        let goal = terms.and(&goals);
        let both = [self.finishing(terms, &Version::ALL), terms.not(goal)];
        terms.and(&both)
    }

    /// That these versions finish.
    pub(crate) fn finishing(&self, terms: &mut Terms, versions: &[Version]) -> Term {
        let assumed = versions.iter().flat_map(|version| &self.assumed[version.index()]);
        let within = versions.iter().map(|version| &self.within[version.index()]);
        terms.and(&assumed.chain(within).copied().collect::<Vec<_>>())
    }
}

pub(crate) fn unroll(
    terms: &mut Terms,
    (names, versions): (&Names, &[Block; 4]),
    outputs: &[Output],
    bounds: &Bounds,
    deadline: Deadline,
) -> Result<Unrolled, OutOfTime> {
    let mut executor = Executor::new(terms, names, Unbound::Input, deadline);
    let mut pins = Vec::new();
    for (slot, value) in &bounds.pinned {
        let (input, value) =
            (executor.value(slot.of(Version::Base)), executor.terms.int(value.clone()));
        pins.push(executor.terms.equal(input, value));
        Version::ALL.into_iter().for_each(|version| executor.assign(slot.of(version), value));
    }
    let mut assumed: [Vec<Term>; 4] = Default::default();
    let mut within = [(); 4].map(|()| pins.clone());
    for ((code, assumed), cuts) in versions.iter().zip(&mut assumed).zip(&mut within) {
        let mut loops = 0;
        each_statement(code, &mut |stmt| loops += usize::from(matches!(stmt, Stmt::Loop(_))));
        executor.run(
            code,
            &mut Unroller { bounds, trips_left: MAX_TRIPS + 3 * loops, cuts, assumed },
        )?;
    }
    let index = executor.terms.symbol(Symbol::Observed, Sort::Int);
    let mut values = Vec::new();
    for output in outputs {
        deadline.check()?;
        let whole = Version::ALL.map(|version| executor.value(output.slot.of(version)));
        values.push(whole.map(|value| executor.terms.cell(value, index)));
    }
    let within = within.map(|cuts| terms.and(&cuts));
    Ok(Unrolled { partial: within != [Term::TRUE; 4], within, assumed, values })
}

struct Unroller<'a> {
    bounds: &'a Bounds,
    trips_left: usize,
    cuts: &'a mut Vec<Term>,
    assumed: &'a mut Vec<Term>,
}

impl Hooks for Unroller<'_> {
    type Error = OutOfTime;

    /// Each trip is nested in the one before, so that a counter stays a constant.
    fn repeat(&mut self, executor: &mut Executor<'_>, repeat: &Loop) -> Result<(), OutOfTime> {
        let limit = self.bounds.trips + self.bounds.longer.get(&repeat.id).copied().unwrap_or(0);
        let mut open = Vec::new();
        loop {
            executor.deadline.check()?;
            let cond = executor.evaluate(&repeat.cond);
            if cond == Term::FALSE {
                break;
            }
            let constant = matches!(executor.terms.op(cond), Op::Bool(_));
            if self.trips_left == 0 || (!constant && open.len() >= limit) {
                let goes_on = executor.terms.and(&[executor.path, cond]);
                self.cuts.push(executor.terms.not(goes_on));
                break;
            }
            self.trips_left -= 1;
            if !constant {
                open.push((cond, executor.enter(cond)));
            }
            executor.run(&repeat.body, self)?;
        }
        for (cond, mark) in open.into_iter().rev() {
            let changes = executor.rewind(mark);
            executor.join(cond, &changes, &Vec::new());
        }
        Ok(())
    }

    fn assume(&mut self, executor: &mut Executor<'_>, cond: Term) {
        self.assumed.push(executor.terms.implies(executor.path, cond));
    }
}
