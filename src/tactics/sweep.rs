//! Proves small equalities as it meets them, and substitutes them.
//!
//! Where one version spells a step differently from another, all that follows is a different term.
//! Once the two spellings are proved equal and one takes the other's place, the rest is the same
//! term again. Fingerprints only suggest which pairs to try.

use std::array::from_fn;
use std::cmp::Reverse;
use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet, FxHasher};
use smallvec::{SmallVec, smallvec};

use super::budget::{Budget, Ending};
use super::goal::Goal;
use super::rewriting::{offer_equalities, states_under};
use super::tactic::Tactic;
use crate::certificate::{Choice, Value, Variable};
use crate::core::{
    Executor, Hooks, Loop, Op, Program, Slot, Sort, Stmt, Term, Terms, Unbound, Var,
};
use crate::effort::kernel::LOCAL_EXCERPT;
use crate::effort::sweep::{MAX_CANDIDATES, NEIGHBOURHOOD, PATIENCE};
use crate::kernel::{FinalState, summarise, writers};
use crate::solver::{Halt, Session};

/// A term's value under several arbitrary interpretations, in wrapping arithmetic.
type Fingerprint = [i32; LANES];
const LANES: usize = 16;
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

/// A value, with the place that computes it.
type Computed = (Point, Term);

#[derive(Default)]
struct Seen {
    fingerprints: FxHashMap<Term, Fingerprint>,
    /// The values that each variable has had, in any version, by their fingerprint's hash.
    values: FxHashMap<(Slot, u64), SmallVec<[Computed; 1]>>,
    /// What each term that was looked at stands as, if not as itself.
    settled: FxHashMap<Term, Option<Computed>>,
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
        let key = (var.slot(), FxBuildHasher.hash_one(seen.fingerprint(executor.terms, value)));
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
        let mut pending: SmallVec<[Term; 16]> = smallvec![root];
        while let Some(&term) = pending.last() {
            let (waiting, mut args) = (pending.len(), SmallVec::<[&Fingerprint; 8]>::new());
            for arg in terms.args(term) {
                match self.fingerprints.get(arg) {
                    Some(known) => args.push(known),
                    None => pending.push(*arg),
                }
            }
            if pending.len() == waiting {
                let print = combined(terms, term, &args);
                drop(args);
                self.fingerprints.insert(term, print);
                pending.pop();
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

/// A term's fingerprint, from those of its arguments.
fn combined(terms: &Terms, term: Term, args: &[&Fingerprint]) -> Fingerprint {
    let pairwise = |left: &Fingerprint, right: &Fingerprint, combine: fn(i32, i32) -> i32| {
        from_fn(|lane| combine(left[lane], right[lane]))
    };
    match terms.op(term) {
        Op::Bool(value) => [i32::from(*value); LANES],
        Op::Int(value) => [value.to_i64().unwrap_or(i64::MAX) as i32; LANES],
        Op::Sum => args[1..].chunks(2).fold(*args[0], |sum, pair| {
            from_fn(|lane| sum[lane].wrapping_add(pair[0][lane].wrapping_mul(pair[1][lane])))
        }),
        Op::Mul => args.iter().fold([1; LANES], |all, arg| pairwise(&all, arg, i32::wrapping_mul)),
        Op::Div => pairwise(args[0], args[1], |x, y| x.checked_div_euclid(y).unwrap_or(0)),
        Op::Rem => pairwise(args[0], args[1], |x, y| x.checked_rem_euclid(y).unwrap_or(x)),
        Op::IsZero | Op::Not => args[0].map(|x| i32::from(x == 0)),
        Op::NonNegative => args[0].map(|x| i32::from(x >= 0)),
        Op::And => from_fn(|lane| i32::from(args.iter().all(|arg| arg[lane] != 0))),
        Op::Same => pairwise(args[0], args[1], |x, y| i32::from(x == y)),
        Op::Ite => from_fn(|lane| args[if args[0][lane] == 0 { 2 } else { 1 }][lane]),
        op @ (Op::Symbol(_) | Op::Apply(_) | Op::Select | Op::Store) => {
            let (mut named, sort) = (FxHasher::default(), terms.sort(term));
            op.hash(&mut named);
            from_fn(|lane| {
                let mut hasher = named.clone();
                hasher.write_usize(lane);
                let hash = args
                    .iter()
                    .fold(hasher.finish(), |hash, arg| FxBuildHasher.hash_one((hash, arg[lane])));
                let random = fastrand::Rng::with_seed(hash).i32(..);
                match sort {
                    Sort::Bool => random & 1,
                    // Narrow lanes make equalities true, and wide ones make large bounds fail.
                    Sort::Int => random % (2 << if lane < 6 { lane / 2 } else { lane + 5 }),
                    Sort::Array => random,
                }
            })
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
