//! Proves small equalities as it meets them, and substitutes them.
//!
//! Where one version spells a step differently from another, all that follows is a different term.
//! Once the two spellings are proved equal and one takes the other's place, the rest is the same
//! term again. Fingerprints only suggest which pairs to try.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::goal::Goal;
use super::rewriting::{offer_equalities, states_under};
use super::tactic::{Budget, Ending, Tactic};
use crate::certificate::{Choice, Value, Variable};
use crate::core::{
    Executor, Hooks, Loop, Op, Program, Slot, Sort, Stmt, Term, Terms, Unbound, Var,
};
use crate::effort::kernel::LOCAL_EXCERPT;
use crate::effort::sweep::{MAX_CANDIDATES, NEIGHBOURHOOD, PATIENCE};
use crate::kernel::{FinalState, summarise, writers};
use crate::solver::{Halt, Session};

/// A term's value under several arbitrary interpretations, in wrapping arithmetic.
type Fingerprint = [i32; 16];
/// A variable just after a statement.
type Point = (*const Stmt, Var);

pub(crate) struct Sweep;

impl Tactic for Sweep {
    fn run(&self, goal: &mut Goal<'_>, _: Budget) -> Result<Ending, Halt> {
        goal.announce("proving local equalities");
        let mut seen = Seen::default();
        let states = states_under(goal, |goal, version| {
            let (program, deadline, prover) =
                (goal.program, goal.deadline(), &mut goal.kernel.prover);
            let executor =
                Executor::new(&mut prover.terms, &program.names, Unbound::Input, deadline);
            let mut hooks = Sweeper { session: &mut prover.session, seen: &mut seen };
            FinalState::after(executor, (version, program.code(version)), &mut hooks)
        })?;
        if !seen.equations.is_empty() {
            offer_equalities(goal, &states, choices(goal.program, &seen.equations))?;
        }
        Ok(Ending::Exhausted)
    }
}

/// Names each side by its variable and the statement that wrote it.
fn choices(program: &Program, equations: &[[Point; 2]]) -> Vec<Choice> {
    let wanted = equations.iter().flatten().map(|point| point.1).collect();
    let mut numbers: FxHashMap<Point, usize> = FxHashMap::default();
    for (var, list) in program.versions.iter().flat_map(|code| writers(code, &wanted)) {
        numbers.extend(list.into_iter().map(|stmt| (std::ptr::from_ref(stmt), var)).zip(1..));
    }
    let value = |point @ (_, var): Point| {
        let variable = Variable::of(&program.names, var.slot());
        Value { variable, version: var.version(), writer: numbers[&point] }
    };
    equations.iter().map(|&[later, earlier]| Choice::Equate(value(later), value(earlier))).collect()
}

#[derive(Default)]
struct Seen {
    fingerprints: FxHashMap<Term, Fingerprint>,
    /// The values that each variable has had, in any version, by fingerprint.
    values: FxHashMap<(Slot, Fingerprint), Vec<(Point, Term)>>,
    /// What each term that was looked at stands as, if not as itself.
    settled: FxHashMap<Term, Option<(Point, Term)>>,
    equations: Vec<[Point; 2]>,
    /// How many more equations have failed than have held.
    failures: isize,
}

struct Sweeper<'a> {
    session: &'a mut Session,
    seen: &'a mut Seen,
}

impl Sweeper<'_> {
    /// An earlier term that always equals `value`, and where it was computed.
    fn settle(
        &mut self,
        executor: &mut Executor<'_>,
        here: Point,
        value: Term,
    ) -> Result<Option<(Point, Term)>, Halt> {
        let (seen, var) = (&mut *self.seen, here.1);
        if let Some(&known) = seen.settled.get(&value) {
            return Ok(known);
        } else if seen.failures >= PATIENCE {
            return Ok(None);
        }
        let key = (var.slot(), seen.fingerprint(executor.terms, value));
        let (earlier, mut result) = (seen.values.entry(key).or_default(), None);
        let recent = earlier.iter().rev().take(MAX_CANDIDATES.0);
        let others = recent.filter(|((_, other), _)| other.version() != var.version()).copied();
        for other in most_alike(executor.terms, value, others.collect()) {
            let equal = executor.terms.equal(value, other.1);
            let different = executor.terms.not(equal);
            if self.session.refutes_excerpt(
                executor.terms,
                executor.names,
                different,
                LOCAL_EXCERPT,
            )? {
                seen.failures -= 1;
                result = Some(other);
                break;
            }
            seen.failures += 1;
        }
        earlier.extend(result.is_none().then_some((here, value)));
        seen.settled.insert(value, result);
        Ok(result)
    }
}

impl Seen {
    fn fingerprint(&mut self, terms: &Terms, root: Term) -> Fingerprint {
        let known = &self.fingerprints;
        for term in terms.reachable_through(&[root], |term| !known.contains_key(&term)) {
            if !self.fingerprints.contains_key(&term) {
                let args: Vec<&Fingerprint> =
                    terms.args(term).iter().map(|arg| &self.fingerprints[arg]).collect();
                let print =
                    std::array::from_fn(|lane| lane_value(terms, term, lane, &|at| args[at][lane]));
                self.fingerprints.insert(term, print);
            }
        }
        self.fingerprints[&root]
    }
}

/// Similar steps all over a program share a fingerprint. The right one shares subterms too.
fn most_alike(terms: &Terms, value: Term, mut others: Vec<(Point, Term)>) -> Vec<(Point, Term)> {
    if others.len() > 1 {
        let own: FxHashSet<Term> = terms.nearest(&[value], NEIGHBOURHOOD).into_iter().collect();
        others.sort_by_cached_key(|&(_, other)| {
            let parts = terms.nearest(&[other], NEIGHBOURHOOD);
            Reverse(parts.iter().filter(|part| own.contains(part)).count())
        });
    }
    others.truncate(MAX_CANDIDATES.1);
    others
}

fn lane_value(terms: &Terms, term: Term, lane: usize, arg: &dyn Fn(usize) -> i32) -> i32 {
    let count = terms.args(term).len();
    match terms.op(term) {
        Op::Bool(value) => i32::from(*value),
        Op::Int(value) => value.to_i64().unwrap_or(i64::MAX) as i32,
        Op::Sum => (1..count)
            .step_by(2)
            .fold(arg(0), |sum, at| sum.wrapping_add(arg(at).wrapping_mul(arg(at + 1)))),
        Op::Mul => (0..count).fold(1, |product: i32, at| product.wrapping_mul(arg(at))),
        Op::Div => arg(0).checked_div_euclid(arg(1)).unwrap_or(0),
        Op::Rem => arg(0).checked_rem_euclid(arg(1)).unwrap_or(arg(0)),
        Op::IsZero | Op::Not => i32::from(arg(0) == 0),
        Op::NonNegative => i32::from(arg(0) >= 0),
        Op::And => i32::from((0..count).all(|at| arg(at) != 0)),
        Op::Same => i32::from(arg(0) == arg(1)),
        Op::Ite => arg(if arg(0) == 0 { 2 } else { 1 }),
        op @ (Op::Symbol(_) | Op::Apply(_) | Op::Select | Op::Store) => {
            let hash = (0..count).fold(FxBuildHasher.hash_one((op, lane)), |hash, at| {
                FxBuildHasher.hash_one((hash, arg(at)))
            });
            let random = fastrand::Rng::with_seed(hash).i32(..);
            match terms.sort(term) {
                Sort::Bool => random & 1,
                // Narrow lanes make equalities true, and wide ones make large bounds fail.
                Sort::Int => random % (2 << if lane < 6 { lane / 2 } else { lane + 5 }),
                Sort::Array => random,
            }
        }
    }
}

impl Hooks for Sweeper<'_> {
    type Error = Halt;

    fn repeat(&mut self, executor: &mut Executor<'_>, repeat: &Loop) -> Result<(), Halt> {
        summarise(executor, repeat, self)
    }

    fn after(
        &mut self,
        executor: &mut Executor<'_>,
        stmt: &Stmt,
        since: usize,
    ) -> Result<(), Halt> {
        for (var, value) in executor.assigned_since(since) {
            let here = (std::ptr::from_ref(stmt), var);
            if executor.terms.sort(value) == Sort::Int
                && let Some((there, earlier)) = self.settle(executor, here, value)?
            {
                self.seen.equations.push([here, there]);
                executor.assign(var, earlier);
            }
        }
        Ok(())
    }
}
