//! The rules that run each version alone: `identical`, and `execute` with its choices.

use std::borrow::Cow;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::counterexample::{of_formula, of_output};
use super::fold::folds;
use super::loop_summary::{Summarise, summarise};
use super::prover::{Discharge, Discharger, Prover};
use super::rejection::{Error, Fault, Obligation};
use super::subgoal::{Subgoal, slots_named};
use super::theory::Theory;
use crate::certificate::{Choice, LoopName, Part, Relation, Value, Variable};
use crate::core::{
    Executor, Hooks, Loop, Names, Program, Slot, Stmt, Term, Terms, Unbound, Var, each_statement,
    outermost_loops,
};
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::version::Version;

/// ```text
///  S_p and S_q are the same code
///  ───────────────────────────── identical
///        {S} ⊨ p == q
/// ```
pub(super) fn identical(goal: &Subgoal<'_>) -> Result<(), Error> {
    for (at, claim) in goal.claims.iter().enumerate() {
        if !matches!(claim.relation, Relation::Equal(left, right) if same_code(goal, left, right)) {
            return Err(Fault::NotIdentical.at(Part::Claim(at)));
        }
    }
    Ok(())
}

fn same_code(goal: &Subgoal<'_>, left: Version, right: Version) -> bool {
    match (&goal.code[left.index()], &goal.code[right.index()]) {
        (Cow::Borrowed(_), Cow::Borrowed(_)) => {
            goal.program.first_twin(left) == goal.program.first_twin(right)
        }
        (left, right) => Stmt::same_block(left, right),
    }
}

/// What a version's variables hold at its end, as terms over the input.
#[derive(Clone)]
pub(crate) struct FinalState(Version, Rc<FxHashMap<Var, Term>>);

impl FinalState {
    pub(crate) fn after<H: Hooks>(
        mut executor: Executor<'_>,
        (version, code): (Version, &[Stmt]),
        hooks: &mut H,
    ) -> Result<FinalState, H::Error> {
        executor.run(code, hooks)?;
        Ok(FinalState(version, Rc::new(executor.into_state())))
    }

    pub(crate) fn value(&self, terms: &mut Terms, names: &Names, slot: Slot) -> Term {
        let var = slot.of(self.0);
        let initial = || Executor::new(terms, names, Unbound::Input, Deadline::NEVER).value(var);
        self.1.get(&var).copied().unwrap_or_else(initial)
    }
}

/// The final states of the versions as they are, each computed once.
#[derive(Default)]
pub(super) struct Executions([Option<FinalState>; 4]);

impl Executions {
    pub(super) fn known(&self, first_twin: Version) -> Option<&FinalState> {
        self.0[first_twin.index()].as_ref()
    }

    pub(super) fn of(
        &mut self,
        prover: &mut Prover,
        program: &Program,
        version: Version,
    ) -> Result<FinalState, OutOfTime> {
        let (twin, deadline) = (program.first_twin(version), prover.session.deadline);
        if let Some(state) = &self.0[twin.index()] {
            return Ok(state.clone());
        }
        let executor = Executor::new(&mut prover.terms, &program.names, Unbound::Input, deadline);
        let state = FinalState::after(executor, (twin, program.code(twin)), &mut Summarise)?;
        Ok(self.0[twin.index()].insert(state).clone())
    }
}

/// ```text
///  each S_p leaves the terms t_p     ⊢ Q(t)     the choices' obligations
///  ───────────────────────────────────────────────────────────────────── execute
///                                 {S} ⊨ Q
/// ```
pub(super) fn execute(
    prover: &mut Prover,
    executions: &mut Executions,
    goal: &Subgoal<'_>,
    choices: &[Choice],
) -> Result<(), Error> {
    let (names, deadline) = (&*goal.names, prover.session.deadline);
    let mut chosen = Chosen::new(goal, choices, deadline)?;
    let mut states: Vec<(Version, FinalState)> = Vec::new();
    for version in Version::ALL {
        let (code, has_choices) = (&goal.code[version.index()], chosen.versions.contains(&version));
        let twin = |(other, _): &&(Version, FinalState)| same_code(goal, *other, version);
        let state = if !has_choices && !goal.versions.contains(&version) {
            continue;
        } else if let Some((_, state)) = states.iter().find(twin).filter(|_| !has_choices) {
            state.clone()
        } else if !has_choices && matches!(code, Cow::Borrowed(_)) {
            executions.of(prover, goal.program, version)?
        } else {
            let executor = Executor::new(&mut prover.terms, names, Unbound::Input, deadline);
            FinalState::after(executor, (version, code), &mut chosen)?
        };
        states.push((version, state));
    }
    for (at, obligation, violation) in chosen.obligations {
        prover.refute(names, violation, (Part::Choice(at), obligation), |terms, model| {
            (Part::Choice(at), of_formula(terms, names, model, violation))
        })?;
    }
    for (at, claim) in goal.claims.iter().enumerate() {
        let (part, obligation) = (Part::Claim(at), Obligation::Postcondition);
        let (recorded, mut by) = (prover.discharges.len(), Discharger::Rewriting);
        let state = |version| &states.iter().find(|own| own.0 == version).expect("it was run").1;
        for &slot in &claim.slots {
            deadline.check()?;
            let value =
                |terms: &mut Terms, var: Var| state(var.version()).value(terms, names, var.slot());
            let (values, formula) = claim.formula(&mut prover.terms, slot, value);
            let rewritten = prover.rewrites_to_true(formula);
            if rewritten.is_none() {
                let violation = prover.terms.not(formula);
                let violation =
                    Theory::default().strengthen(&mut prover.terms, names, violation, deadline)?;
                prover.refute(names, violation, (part, obligation), |terms, model| {
                    (
                        part,
                        of_output(terms, names, model, violation, (claim.relation, slot, &values)),
                    )
                })?;
            }
            by = by.max(rewritten.unwrap_or(Discharger::Solver));
        }
        prover.discharges.truncate(recorded);
        prover.discharges.push(Discharge { part, obligation, by });
    }
    Ok(())
}

/// For each wanted variable, the statements that may write it, outer ones first.
pub(crate) fn writers<'a>(
    code: &'a [Stmt],
    wanted: &FxHashSet<Var>,
) -> FxHashMap<Var, Vec<&'a Stmt>> {
    type Found<'a> = FxHashMap<Var, (Vec<&'a Stmt>, FxHashSet<*const Stmt>)>;
    fn walk<'a>(code: &'a [Stmt], around: &mut Vec<&'a Stmt>, found: &mut Found<'a>) {
        for stmt in code {
            around.push(stmt);
            if let Some((list, listed)) = stmt.target().and_then(|var| found.get_mut(&var)) {
                // What is around a listed statement is listed too.
                let new = around.iter().rev().take_while(|&&writer| listed.insert(writer)).count();
                list.extend(&around[around.len() - new..]);
            }
            stmt.blocks().into_iter().for_each(|block| walk(block, around, found));
            around.pop();
        }
    }
    let mut found = wanted.iter().map(|&var| (var, Default::default())).collect();
    walk(code, &mut Vec::new(), &mut found);
    found.into_iter().map(|(var, (list, _))| (var, list)).collect()
}

/// A variable just after a statement.
type Point = (*const Stmt, Var);

/// Applies the choices as execution reaches them.
#[derive(Default)]
struct Chosen<'c> {
    versions: FxHashSet<Version>,
    /// The statements after which some value is named.
    watched: FxHashSet<*const Stmt>,
    values: FxHashMap<Point, Term>,
    equations: FxHashMap<Point, (usize, Point, &'c Value)>,
    /// For each loop: the choice, the variable, and whether the order is reversed.
    folds: FxHashMap<LoopName, Vec<(usize, &'c Variable, bool)>>,
    obligations: Vec<(usize, Obligation, Term)>,
}

impl<'c> Chosen<'c> {
    fn new(
        goal: &Subgoal<'_>,
        choices: &'c [Choice],
        deadline: Deadline,
    ) -> Result<Chosen<'c>, Error> {
        let copies = |value: &Value| {
            let version = value.version;
            slots_named(&goal.names, &value.variable).into_iter().map(move |slot| slot.of(version))
        };
        let sides = choices.iter().flat_map(|choice| match choice {
            Choice::Equate(later, earlier) => vec![later, earlier],
            _ => Vec::new(),
        });
        let mut wanted = FxHashSet::default();
        for side in sides {
            deadline.check()?;
            wanted.extend(copies(side));
        }
        let writers = goal
            .code
            .each_ref()
            .map(|code| writers(if wanted.is_empty() { &[] } else { code }, &wanted));
        let point = |value: &Value| {
            let writer =
                |var| writers[value.version.index()][&var].get(value.writer.checked_sub(1)?);
            let found =
                copies(value).find_map(|var| Some((std::ptr::from_ref(*writer(var)?), var)));
            found.ok_or_else(|| Fault::NoSuchValue(value.clone()))
        };
        let mut chosen = Chosen::default();
        for (at, choice) in choices.iter().enumerate() {
            deadline.check()?;
            let refuse = |fault: Fault| fault.at(Part::Choice(at));
            match choice {
                Choice::Equate(later, earlier) => {
                    let (left, right) =
                        (point(later).map_err(refuse)?, point(earlier).map_err(refuse)?);
                    chosen.versions.extend([later.version, earlier.version]);
                    chosen.watched.extend([left.0, right.0]);
                    chosen.equations.insert(left, (at, right, earlier));
                }
                Choice::Fold(name, variable) | Choice::Reverse(name, variable) => {
                    is_outermost(&goal.code[name.version.index()], *name).map_err(refuse)?;
                    let reversed = matches!(choice, Choice::Reverse(..));
                    chosen.versions.insert(name.version);
                    chosen.folds.entry(*name).or_default().push((at, variable, reversed));
                }
            }
        }
        Ok(chosen)
    }
}

/// A fold's step must be fixed by the input, and so cannot be part of an outer loop's trip.
fn is_outermost(code: &[Stmt], name: LoopName) -> Result<(), Fault> {
    if outermost_loops(code).iter().any(|repeat| repeat.name() == Some(name)) {
        return Ok(());
    }
    let mut exists = false;
    each_statement(code, &mut |stmt| {
        exists |= matches!(stmt, Stmt::Loop(repeat) if repeat.name() == Some(name));
    });
    Err(if exists { Fault::NestedFold(name) } else { Fault::NoSuchLoop(name) })
}

impl Hooks for Chosen<'_> {
    type Error = Error;

    /// ```text
    ///  the loop applies s at lo..hi, upwards          as for fold     ⊢ s(s(x, i), j) = s(s(x, j), i)
    ///  ───────────────────────────────────── fold     ───────────────────────────────────── reverse
    ///     x' = fold↑ s x lo hi                               x' = fold↓ s x lo hi
    /// ```
    ///
    /// The same holds with the directions swapped.
    fn repeat(&mut self, executor: &mut Executor<'_>, repeat: &Loop) -> Result<(), Error> {
        let Some((name, wanted)) = repeat.name().and_then(|name| self.folds.remove_entry(&name))
        else {
            return summarise(executor, repeat, self);
        };
        let folds = folds(executor, repeat)?;
        summarise(executor, repeat, self)?;
        for (at, variable, reversed) in wanted {
            executor.deadline.check()?;
            let slots = slots_named(executor.names, variable);
            let Some(fold) = folds.iter().find(|fold| slots.contains(&fold.var.slot())) else {
                return Err(Fault::NotAFold(name, variable.clone()).at(Part::Choice(at)));
            };
            if reversed {
                let violation = fold.order_matters(executor.terms);
                self.obligations.push((at, Obligation::Commutation, violation));
            }
            let result = fold.result(executor.terms, fold.ascends != reversed);
            executor.assign(fold.var, result);
        }
        Ok(())
    }

    /// ```text
    ///  x holds t     u was computed earlier     ⊢ t = u
    ///  ──────────────────────────────────────────────── equate
    ///                   x holds u
    /// ```
    ///
    /// The obligation assumes nothing, not even the path, so it holds whatever the symbols in `u`
    /// stood for where that was computed.
    fn after(
        &mut self,
        executor: &mut Executor<'_>,
        stmt: &Stmt,
        since: usize,
    ) -> Result<(), Error> {
        let stmt = std::ptr::from_ref(stmt);
        if !self.watched.contains(&stmt) {
            return Ok(());
        }
        for (var, mut value) in executor.assigned_since(since) {
            if let Some(&(at, source, name)) = self.equations.get(&(stmt, var)) {
                let refuse = |fault: Fault| fault.at(Part::Choice(at));
                let earlier = self.values.get(&source).copied();
                let earlier = earlier.ok_or_else(|| refuse(Fault::NotYetComputed(name.clone())))?;
                let terms = &mut *executor.terms;
                if terms.sort(value) != terms.sort(earlier) {
                    return Err(refuse(Fault::DifferentSorts));
                }
                let equal = terms.agree(value, earlier);
                self.obligations.push((at, Obligation::Equality, terms.not(equal)));
                value = earlier;
                executor.assign(var, value);
            }
            self.values.insert((stmt, var), value);
        }
        Ok(())
    }
}
