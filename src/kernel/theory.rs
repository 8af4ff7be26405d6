//! What an obligation may assume of calls, quantifiers, sums and division, and the rule of induction.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::division::division_facts;
use super::factors::factor_facts;
use super::quantifiers::quantifier_facts;
use super::sums::sum_facts;
use super::unfold::{Call, at_call};
use crate::core::{Executor, Expr, Names, Procedure, Symbol, Term, Terms, Unbound};
use crate::effort::kernel::{MAX_CALLS, MAX_UNFOLDINGS};
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::version::Version;

/// Whenever one or two calls return, from inputs that satisfy `given`, each of `ensures` holds.
/// An input is `x@old_a`, and an output `x@a`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Contract<T> {
    pub(crate) calls: Vec<(Version, Procedure)>,
    pub(crate) given: Vec<T>,
    pub(crate) ensures: Vec<T>,
}

/// What the steps of a lemma have added to the definitions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Theory<T> {
    /// How many levels of calls are unfolded.
    pub(crate) depth: usize,
    pub(crate) contracts: Vec<Contract<T>>,
    /// A call of the procedure returns if its inputs satisfy all of these.
    pub(crate) returning: Vec<(Procedure, Vec<Expr>)>,
}

impl<T> Default for Theory<T> {
    fn default() -> Self {
        Theory { depth: 0, contracts: Vec::new(), returning: Vec::new() }
    }
}

impl Theory<Expr> {
    pub(crate) fn as_terms(
        &self,
        terms: &mut Terms,
        names: &Names,
        deadline: Deadline,
    ) -> Result<Theory<Term>, OutOfTime> {
        let contracts = self.contracts.iter().map(|own| own.as_terms(terms, names, deadline));
        let contracts = contracts.collect::<Result<_, _>>()?;
        Ok(Theory { depth: self.depth, contracts, returning: self.returning.clone() })
    }
}

impl Contract<Expr> {
    pub(super) fn as_terms(
        &self,
        terms: &mut Terms,
        names: &Names,
        deadline: Deadline,
    ) -> Result<Contract<Term>, OutOfTime> {
        let mut executor = Executor::new(terms, names, Unbound::Placeholder, deadline);
        let [given, ensures] = [&self.given, &self.ensures].map(|all| {
            let term = |each| deadline.check().map(|()| executor.evaluate(each));
            all.iter().map(term).collect::<Result<_, _>>()
        });
        Ok(Contract { calls: self.calls.clone(), given: given?, ensures: ensures? })
    }
}

impl Contract<Term> {
    /// Its calls, on arbitrary inputs.
    pub(crate) fn arbitrary_calls(&self, terms: &mut Terms, names: &Names) -> Vec<Call> {
        let mut call = |&(version, callee): &(Version, Procedure)| {
            let inputs = names.procedure(callee).inputs.iter();
            Call(
                callee,
                inputs
                    .map(|&slot| terms.symbol(Symbol::Old(slot.of(version)), names.sort(slot)))
                    .collect(),
            )
        };
        self.calls.iter().map(&mut call).collect()
    }

    /// Terms about the contract's inputs and outputs, for these calls.
    pub(crate) fn at(
        &self,
        terms: &mut Terms,
        names: &Names,
        calls: &[&Call],
        patterns: &[Term],
    ) -> Vec<Term> {
        let mut values = FxHashMap::default();
        for (&(version, callee), call) in self.calls.iter().zip(calls) {
            let callee = names.procedure(callee);
            for (slot, &input) in callee.inputs.iter().zip(&call.1) {
                values.extend(
                    [Symbol::Old, Symbol::Current].map(|when| (when(slot.of(version)), input)),
                );
            }
            let outputs = callee.outputs.iter().map(|slot| Symbol::Current(slot.of(version)));
            values.extend(outputs.zip(call.outputs(terms, names)));
        }
        terms.substitute(patterns, |terms, term| values.get(&terms.as_symbol(term)?).copied())
    }

    /// That the calls return from inputs that are given, and that they give what is ensured.
    fn instance(&self, terms: &mut Terms, names: &Names, calls: &[&Call]) -> (Term, Term) {
        let mut premises = self.at(terms, names, calls, &self.given);
        premises.extend(calls.iter().map(|call| call.returns(terms)));
        let ensured = self.at(terms, names, calls, &self.ensures);
        (terms.and(&premises), terms.and(&ensured))
    }
}

fn total_height(terms: &mut Terms, calls: &[&Call]) -> Term {
    calls.iter().fold(Term::ZERO, |sum, call| {
        let height = call.height(terms);
        terms.add(sum, height)
    })
}

fn calls_in(terms: &Terms, roots: &[Term]) -> Vec<Call> {
    terms.reachable(roots).into_iter().filter_map(|term| Call::of(terms, term)).collect()
}

impl Theory<Term> {
    /// The formula, and facts that are true of what it mentions.
    pub(crate) fn strengthen(
        &self,
        terms: &mut Terms,
        names: &Names,
        formula: Term,
        deadline: Deadline,
    ) -> Result<Term, OutOfTime> {
        self.with_facts(terms, names, formula, None, deadline)
    }

    /// Satisfiable if the contract at this position can fail. Those from `first` on are proved
    /// together, and those before it are known.
    ///
    /// ```text
    ///  for each contract C and all calls c̄:
    ///      the contracts hold of all calls of less total height than c̄  ⇒  C holds of c̄
    ///  ──────────────────────────────────────────────────────────────────────────────── induction
    ///                              the contracts hold of all calls
    /// ```
    ///
    /// A contract speaks only of calls that return, and their heights are positive integers.
    pub(crate) fn inductive_step(
        &self,
        terms: &mut Terms,
        names: &Names,
        (first, position): (usize, usize),
        deadline: Deadline,
    ) -> Result<Term, OutOfTime> {
        let contract = &self.contracts[position];
        let calls = contract.arbitrary_calls(terms, names);
        let calls = Vec::from_iter(&calls);
        let (premises, ensured) = contract.instance(terms, names, &calls);
        let both = [premises, terms.not(ensured)];
        let (violation, height) = (terms.and(&both), total_height(terms, &calls));
        self.with_facts(terms, names, violation, Some((first, height)), deadline)
    }

    fn with_facts(
        &self,
        terms: &mut Terms,
        names: &Names,
        mut formula: Term,
        hypothesis: Option<(usize, Term)>,
        deadline: Deadline,
    ) -> Result<Term, OutOfTime> {
        if formula == Term::FALSE {
            return Ok(formula);
        }
        if self.depth > 0 || !self.contracts.is_empty() || !self.returning.is_empty() {
            let mut facts = vec![with_quantifier_facts(terms, formula, deadline)?];
            let (mut calls, mut unfolded) =
                (IndexSet::<Call>::from_iter(calls_in(terms, &facts)), 0);
            for _ in 0..self.depth.min(MAX_UNFOLDINGS) {
                let known = facts.len();
                for call in &calls[unfolded..calls.len().min(MAX_UNFOLDINGS)] {
                    facts.push(call.unfolded(terms, names, hypothesis.is_some(), deadline)?);
                    unfolded += 1;
                }
                calls.extend(calls_in(terms, &facts[known..]));
            }
            calls.truncate(MAX_CALLS);
            for (callee, when) in &self.returning {
                for call in calls.iter().filter(|call| call.0 == *callee) {
                    deadline.check()?;
                    let when = at_call(terms, names, call, when);
                    let (when, returns) = (terms.and(&when), call.returns(terms));
                    facts.push(terms.implies(when, returns));
                }
            }
            for (position, contract) in self.contracts.iter().enumerate() {
                for tuple in tuples(contract, &calls) {
                    deadline.check()?;
                    let (mut premises, ensured) = contract.instance(terms, names, &tuple);
                    if let Some((_, height)) = hypothesis.filter(|(first, _)| position >= *first) {
                        let own = total_height(terms, &tuple);
                        let both = [premises, terms.less(own, height)];
                        premises = terms.and(&both);
                    }
                    facts.push(terms.implies(premises, ensured));
                }
            }
            formula = terms.and(&facts);
        }
        formula = with_quantifier_facts(terms, formula, deadline)?;
        let mut facts = division_facts(terms, formula);
        facts.extend(factor_facts(terms, formula));
        facts.push(formula);
        Ok(if facts.len() == 1 { formula } else { terms.and(&facts) })
    }
}

fn with_quantifier_facts(
    terms: &mut Terms,
    formula: Term,
    deadline: Deadline,
) -> Result<Term, OutOfTime> {
    if !terms.has_quantifiers() {
        return Ok(formula);
    }
    let facts = [vec![formula], sum_facts(terms, formula)].concat();
    let formula = terms.and(&facts);
    let facts = [vec![formula], quantifier_facts(terms, formula, deadline)?].concat();
    Ok(terms.and(&facts))
}

/// Each way to pick the contract's calls.
fn tuples<'a>(contract: &Contract<Term>, calls: &'a IndexSet<Call>) -> Vec<Vec<&'a Call>> {
    contract.calls.iter().fold(vec![Vec::new()], |tuples, (_, callee)| {
        let longer =
            |call| tuples.iter().map(move |tuple: &Vec<&Call>| [&tuple[..], &[call]].concat());
        calls.iter().filter(|call| call.0 == *callee).flat_map(longer).collect()
    })
}
