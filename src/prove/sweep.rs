//! Proves small equalities as it meets them, and substitutes them.
//!
//! Where one version spells a step differently from another, all that follows is a different term.
//! Once the two spellings are proved equal and one takes the other's place, the rest is the same
//! term again. Fingerprints only suggest which pairs to try.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::ir::{Loop, Slot, Sort, Var};
use crate::lang::budget::OutOfTime;
use crate::lang::version::Version;
use crate::logic::{Executor, LoopRule, Op, Term, Terms, summarise};
use crate::smt::{Halt, Session};

/// A term's value under several arbitrary interpretations, in wrapping arithmetic.
type Fingerprint = [i32; 16];

/// How many terms of an equation the solver sees.
const EXCERPT: usize = 160;
/// How many terms of two candidates are compared.
const NEIGHBOURHOOD: usize = 32;
/// The sweep stops asking once this many more equations have failed than have held.
const PATIENCE: isize = 40;
/// How many terms with one fingerprint are looked at, and how many of them are tried.
const MAX_CANDIDATES: (usize, usize) = (256, 2);

pub(super) struct Sweep<'a> {
    session: &'a mut Session,
    fingerprints: FxHashMap<Term, Fingerprint>,
    /// The values that each variable has had, in any version, by fingerprint.
    values: FxHashMap<(Slot, Fingerprint), Vec<(Version, Term)>>,
    /// What each term that was looked at stands as.
    settled: FxHashMap<Term, Term>,
    patience: isize,
    /// Why execution was stopped, if not by the deadline.
    pub(super) halt: Option<Halt>,
}

impl<'a> Sweep<'a> {
    pub(super) fn new(session: &'a mut Session) -> Sweep<'a> {
        let (fingerprints, values, settled) = Default::default();
        Sweep { session, fingerprints, values, settled, patience: PATIENCE, halt: None }
    }

    /// An earlier term that always equals `value`, or else `value`.
    fn settle(&mut self, executor: &mut Executor<'_>, var: Var, value: Term) -> Result<Term, Halt> {
        if let Some(&known) = self.settled.get(&value) {
            return Ok(known);
        }
        let key = (var.slot(), self.fingerprint(executor.terms, value));
        let earlier = self.values.entry(key).or_default();
        let mut result = value;
        let recent =
            earlier.iter().rev().take(if self.patience > 0 { MAX_CANDIDATES.0 } else { 0 });
        let others = recent.filter(|(version, _)| *version != var.version()).map(|pair| pair.1);
        for other in most_alike(executor.terms, value, others.collect()) {
            if self.patience == 0 {
                break;
            }
            let equal = executor.terms.equal(value, other);
            let different = executor.terms.not(equal);
            if self.session.refutes_excerpt(executor.terms, executor.names, different, EXCERPT)? {
                self.patience += 1;
                result = other;
                break;
            }
            self.patience -= 1;
        }
        earlier.extend((result == value).then_some((var.version(), value)));
        self.settled.insert(value, result);
        Ok(result)
    }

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
fn most_alike(terms: &Terms, value: Term, mut others: Vec<Term>) -> Vec<Term> {
    if others.len() > 1 {
        let own: FxHashSet<Term> = terms.nearest(&[value], NEIGHBOURHOOD).into_iter().collect();
        others.sort_by_cached_key(|&other| {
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

impl LoopRule for Sweep<'_> {
    fn repeat(&mut self, executor: &mut Executor<'_>, repeat: &Loop) -> Result<(), OutOfTime> {
        summarise(executor, repeat, self)
    }

    fn after_statement(
        &mut self,
        executor: &mut Executor<'_>,
        since: usize,
    ) -> Result<(), OutOfTime> {
        for (var, value) in executor.assigned_since(since) {
            if executor.terms.sort(value) == Sort::Int {
                let settled = self.settle(executor, var, value).map_err(|halt| {
                    self.halt = Some(halt);
                    OutOfTime
                })?;
                executor.assign(var, settled);
            }
        }
        Ok(())
    }
}
