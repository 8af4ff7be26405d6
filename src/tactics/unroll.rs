//! Bounded unrolling: the runs that make few trips, or as many as a concrete run did, as terms.
//!
//! Nothing is sliced or summarised, so a model is a real input.

use rustc_hash::FxHashMap;

use crate::core::{
    Block, Executor, Func, Hooks, Loop, LoopId, Machine, Names, Observer, Op, Output, Program,
    Slot, Sort, Start, Stmt, Stop, Symbol, Term, Terms, Unbound, each_statement,
};
use crate::effort::search::{
    EXTRA_VALUES, GUIDE, MAX_TRIPS, MAX_UNROLLED_CALLS, MAX_VALUES, TRIPS_PER_LOOP,
};
use crate::kernel::{Call, Postcondition, body_at, quantifiers};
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
    /// That each of those is conflict-free.
    goals: Vec<Term>,
    /// Whether any run was left out.
    pub(crate) partial: bool,
    /// Whether all were, since a loop with a constant bound makes more trips than any bounds allow.
    pub(super) is_too_long: bool,
}

impl Unrolled {
    /// That all four finish, and some output is in conflict.
    pub(crate) fn conflict(&self, terms: &mut Terms) -> Term {
        let goal = terms.and(&self.goals);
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
            &mut Unroller { bounds, trips_left: MAX_TRIPS + TRIPS_PER_LOOP * loops, cuts, assumed },
        )?;
        if cuts.contains(&Term::FALSE) {
            let (within, goals) = ([Term::FALSE; 4], Vec::new());
            let values = vec![[Term::ZERO; 4]; outputs.len()];
            let assumed = Default::default();
            return Ok(Unrolled {
                within,
                assumed,
                values,
                goals,
                partial: true,
                is_too_long: true,
            });
        }
    }
    let index = executor.terms.symbol(Symbol::Observed, Sort::Int);
    let (property, mut values, mut goals) =
        (Postcondition::conflict_free(names), Vec::new(), Vec::new());
    let slots = outputs.iter().map(|output| output.slot).chain(names.failure());
    let ends = executor.values(slots.flat_map(|slot| Version::ALL.map(|version| slot.of(version))));
    for output in outputs {
        deadline.check()?;
        let (whole, goal) = property.formula(terms, output.slot, |_, var| ends[&var]);
        values.push([0, 1, 2, 3].map(|at| terms.cell(whole[at], index)));
        goals.push(goal);
    }
    let mut within = within.map(|cuts| terms.and(&cuts));
    if names.procedures().len() > 0 || terms.has_quantifiers() {
        let mut expander = Expander {
            names,
            bounds,
            calls_left: MAX_UNROLLED_CALLS,
            expanded: FxHashMap::default(),
            cuts: Vec::new(),
            deadline,
        };
        let mut roots: Vec<&mut Term> = within.iter_mut().collect();
        roots.extend(
            assumed.iter_mut().flatten().chain(values.iter_mut().flatten()).chain(&mut goals),
        );
        let (expanded, cut) = expander.expand(terms, roots.iter().map(|root| **root).collect())?;
        roots.into_iter().zip(expanded).for_each(|(root, new)| *root = new);
        within = within.map(|own| terms.and(&[own, cut]));
    }
    let partial = within != [Term::TRUE; 4] || names.procedures().len() > 0;
    Ok(Unrolled { partial, within, assumed, values, goals, is_too_long: false })
}

/// Spells out recursive calls and quantifiers, as far as loops are unrolled.
struct Expander<'a> {
    names: &'a Names,
    bounds: &'a Bounds,
    calls_left: usize,
    /// Whether each call returns within the bounds, and its outputs.
    expanded: FxHashMap<Call, (Term, Vec<Term>)>,
    /// That each quantifier's range is within the bounds.
    cuts: Vec<Term>,
    deadline: Deadline,
}

impl Expander<'_> {
    /// A call that is left over counts as not returning. Also gives what was cut off.
    fn expand(
        &mut self,
        terms: &mut Terms,
        mut roots: Vec<Term>,
    ) -> Result<(Vec<Term>, Term), OutOfTime> {
        let depth = self.bounds.trips + self.bounds.longer.values().max().unwrap_or(&0);
        roots.push(Term::TRUE);
        for level in 0.. {
            self.deadline.check()?;
            let (is_last, mut changed) = (level > depth, false);
            roots = terms.transform(&roots, |terms, term, args| {
                let term = match terms.op(term) {
                    Op::Apply(Func::Forall(_) | Func::Returns(_) | Func::Output(..)) => {
                        terms.rebuild(term, args)
                    }
                    _ => return None,
                };
                changed = true;
                Some(self.spell_out(terms, term, depth, is_last))
            });
            self.cuts.extend(roots.pop());
            roots.push(terms.and(&std::mem::take(&mut self.cuts)));
            if !changed {
                break;
            }
        }
        let cut = roots.pop().expect("it was put last");
        Ok((roots, cut))
    }

    fn spell_out(&mut self, terms: &mut Terms, term: Term, depth: usize, is_last: bool) -> Term {
        let Some(call) = Call::of(terms, term) else { return self.quantifier(terms, term, depth) };
        let position =
            if let &Op::Apply(Func::Output(_, at)) = terms.op(term) { Some(at) } else { None };
        if !is_last && self.calls_left > 0 && !self.expanded.contains_key(&call) {
            self.calls_left -= 1;
            let (mut cuts, mut assumed) = (Vec::new(), Vec::new());
            let hooks = &mut Unroller {
                bounds: self.bounds,
                trips_left: MAX_TRIPS,
                cuts: &mut cuts,
                assumed: &mut assumed,
            };
            if let Ok(outputs) = call.execute(terms, self.names, hooks, self.deadline) {
                self.expanded.insert(call.clone(), (terms.and(&[cuts, assumed].concat()), outputs));
            }
        }
        match (self.expanded.get(&call).filter(|_| !is_last), position) {
            (Some((_, outputs)), Some(at)) => outputs[at],
            (Some((returns, _)), None) => *returns,
            (None, Some(_)) => terms.symbol(Symbol::StandIn(Term::ZERO), terms.sort(term)),
            (None, None) => Term::FALSE,
        }
    }

    fn quantifier(&mut self, terms: &mut Terms, all: Term, depth: usize) -> Term {
        let quantifier = quantifiers(terms, &[all]).pop().expect("it is the outermost");
        let (low, high) = (terms.args(all)[0], terms.args(all)[1]);
        let length = terms.sub(high, low);
        let constant =
            terms.constant(length).and_then(Int::to_i64).map(|length| length.max(0) as usize);
        let count = constant.unwrap_or(depth + EXTRA_VALUES).min(MAX_VALUES) as i64;
        let most = terms.int(count);
        self.cuts.push(terms.at_most(length, most));
        let mut each = Vec::new();
        for offset in (0..count).take_while(|_| self.deadline.check().is_ok()) {
            let offset = terms.int(offset);
            let (in_range, at) = (terms.less(offset, length), terms.add(low, offset));
            let holds = body_at(terms, quantifier, at);
            each.push(terms.implies(in_range, holds));
        }
        terms.and(&each)
    }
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
