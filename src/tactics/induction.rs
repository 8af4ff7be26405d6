//! Proves outputs on sliced products, with invariants of one kind under each likely alignment.

use std::collections::{BTreeMap, BTreeSet};

use super::attempt::{Guessing, attempt, houdini, outline};
use super::budget::{Budget, Ending};
use super::goal::Goal;
use super::invariants::{Contracts, GoalCheck, Guesses, hinted_calls};
use super::paper::lockstep;
use super::plans::{Scope, plans};
use super::rewriting::{summarised_states, values};
use super::samples::Samples;
use super::tactic::Tactic;
use super::total::returning;
use crate::certificate::{Claim, Relation, Rule};
use crate::core::{Op, Output, Symbol, Term, WAYS};
use crate::effort::proving::{CASE_SEARCH, FEW_OUTPUTS, MAX_CASES};
use crate::effort::recursion::USUAL_DEPTH;
use crate::kernel::{Call, reachable};
use crate::lang::version::Version;
use crate::solver::Halt;

pub(crate) struct Induction(pub(crate) Scope, pub(crate) Guesses);

impl Tactic for Induction {
    fn run(&self, goal: &mut Goal<'_>, _: Budget) -> Result<Ending, Halt> {
        let (&Induction(scope, guesses), samples) = (self, goal.samples()?);
        goal.kernel.prover.session.limits.nonlinear |=
            matches!(guesses, Guesses::Polynomial | Guesses::Closed)
                || matches!(
                    scope,
                    Scope::Summaries
                        | Scope::Reordered
                        | Scope::Hinted
                        | Scope::Calls(_)
                        | Scope::Specified(_)
                );
        let open = goal.open_outputs();
        let together = guesses == Guesses::Equalities && open.len() > FEW_OUTPUTS;
        let mut batches: BTreeMap<(usize, Vec<Relation>), Vec<Output>> = BTreeMap::new();
        for (at, output) in open.into_iter().enumerate() {
            let needed = match scope {
                Scope::Summaries | Scope::Unsliced => None,
                _ => missing_equalities(goal, &samples, &output),
            };
            let key =
                (if together { 0 } else { at }, needed.unwrap_or(vec![Relation::ConflictFree]));
            batches.entry(key).or_default().push(output);
        }
        let (mut ending, mut best) = (Ending::Exhausted, 0);
        for ((_, relations), mut outputs) in batches {
            for relation in relations {
                outputs.retain(|output| goal.is_open(output));
                if let Err(why) = self.prove(goal, &samples, (relation, &outputs), &mut best)? {
                    ending = ending.max(why);
                    break;
                }
            }
        }
        Ok(ending)
    }
}

/// The fewest equalities that would complete an output's proof, among those that the samples bear
/// out. Two small proofs are cheaper than one of all four versions.
fn missing_equalities(
    goal: &Goal<'_>,
    samples: &Samples,
    output: &Output,
) -> Option<Vec<Relation>> {
    let ways = WAYS.iter().filter(|way| way.iter().all(|&pair| samples.agree(output, pair)));
    let missing = ways.map(|way| {
        let unknown = way.iter().filter(|&&pair| !goal.kernel.ledger().agree(output.slot, pair));
        let relation = |&(old, new): &(Version, Version)| {
            let is_equal = samples.agree(output, (new, old));
            let [old, new] = [old, new].map(|own| goal.program.first_twin(own));
            if is_equal {
                Relation::Equal(old.min(new), old.max(new))
            } else {
                Relation::Refines { old, new }
            }
        };
        let mut relations: Vec<Relation> = unknown.map(relation).collect();
        relations.dedup();
        relations
    });
    missing.min_by_key(Vec::len)
}

impl Induction {
    /// What the proof may know of recursive calls. One about loops takes the equalities found before.
    fn theory(
        &self,
        goal: &mut Goal<'_>,
        samples: &Samples,
        relation: Relation,
    ) -> Result<(Vec<Rule>, Ending), Halt> {
        let (&Induction(scope, guesses), mut versions) = (self, relation.versions());
        versions.sort_unstable();
        if goal.program.names.procedures().len() == 0 {
            return Ok((Vec::new(), Ending::Exhausted));
        }
        let returns = hinted_returns(goal, &versions)?;
        let (Scope::Calls(depth) | Scope::Specified(depth)) = scope else {
            let is_wanted = scope != Scope::Summaries;
            let known = goal.contracts.iter().rfind(|(key, _)| {
                key.0 == versions && key.1 <= USUAL_DEPTH && key.2 == Guesses::Equalities
            });
            let steps = known.map_or(vec![Rule::Unfold(USUAL_DEPTH)], |(_, found)| found.0.clone());
            return Ok((
                if is_wanted { [returns, steps].concat() } else { Vec::new() },
                Ending::Exhausted,
            ));
        };
        let guesses = if scope == Scope::Specified(depth) { Guesses::Polynomial } else { guesses };
        let key = (versions, depth, guesses, goal.kernel.prover.session.limits.effort);
        if !goal.contracts.contains_key(&key) {
            let (program, states) = (goal.program, summarised_states(goal)?);
            let returning = goal.kernel.subgoal(&[], &returns);
            let returning = returning.map(|own| own.theory.returning.clone()).unwrap_or_default();
            let terms = &mut goal.kernel.prover.terms;
            let calls = |&version: &Version| {
                let value = |output: &Output| {
                    states[version.index()].value(terms, &program.names, output.slot)
                };
                let values: Vec<Term> = program.outputs.iter().map(value).collect();
                (
                    version,
                    terms
                        .reachable(&values)
                        .into_iter()
                        .filter_map(|term| Call::of(terms, term))
                        .collect(),
                )
            };
            let (versions, prover) = (key.0.iter().map(calls).collect(), &mut goal.kernel.prover);
            let mut search = Contracts {
                program,
                prover,
                guesses,
                depth,
                returning,
                samples: &samples.inputs,
                versions,
                is_provisional: false,
            };
            let findings = (search.find()?, search.is_provisional);
            goal.contracts.insert(key.clone(), findings);
        }
        let (steps, is_provisional) = &goal.contracts[&key];
        // What the deepest level tells has gone into the contracts.
        let shallower = matches!(scope, Scope::Specified(_)).then(|| Rule::Unfold(depth - 1));
        Ok((
            [&returns[..], steps, shallower.as_slice()].concat(),
            Ending::out_of_effort_if(*is_provisional),
        ))
    }

    /// `best` is the rank of the plan that worked last. The next claim's loops are likely alike.
    fn prove(
        &self,
        goal: &mut Goal<'_>,
        samples: &Samples,
        (relation, outputs): (Relation, &[Output]),
        best: &mut usize,
    ) -> Result<Result<(), Ending>, Halt> {
        let (&Induction(scope, guesses), mut ending) = (self, Ending::Exhausted);
        let Some(first) = outputs.first() else { return Ok(Err(ending)) };
        goal.announce(&format!("proving `{}`", goal.program.names.spell(first.slot, "")));
        let claim = goal.claim(relation, outputs);
        let (plans, mut theory) =
            (plans(&mut goal.kernel, samples, claim, scope, guesses)?, Vec::new());
        if !plans.is_empty() {
            (theory, ending) = self.theory(goal, samples, relation)?;
        }
        let cases = if guesses == Guesses::Conditional { cases(goal, first)? } else { Vec::new() };
        let goal_check = if guesses > Guesses::Equalities || scope == Scope::Reordered {
            GoalCheck::Often
        } else {
            GoalCheck::AtTheEnd
        };
        let guessing = Guessing { guesses, goal_check, samples: &samples.inputs, cases: &cases };
        let mut plans = Vec::from_iter(plans.into_iter().enumerate());
        plans.sort_by_key(|(rank, _)| rank != best);
        for (rank, mut plan) in plans {
            plan.theory.clone_from(&theory);
            match attempt(goal, &plan, outputs, guessing)? {
                Ok(()) => {
                    *best = rank;
                    return Ok(Ok(()));
                }
                Err(why) => ending = ending.max(why),
            }
            if !outputs.iter().any(|output| goal.is_open(output)) {
                break;
            }
        }
        Ok(Err(ending))
    }
}

/// The steps which show that the calls in hints return. Those in the code are assumed to.
fn hinted_returns(goal: &mut Goal<'_>, versions: &[Version]) -> Result<Vec<Rule>, Halt> {
    let names = &goal.program.names;
    let with_callees = |(callee, _)| {
        let mut all = reachable(names, &names.procedure(callee).body);
        all.insert(callee);
        all
    };
    let called: BTreeSet<_> =
        hinted_calls(goal.program, versions).into_iter().flat_map(with_callees).collect();
    if !goal.returns.contains_key(&called) {
        let found = returning(goal, called.clone(), &[])?;
        goal.returns.insert(called.clone(), found.into_iter().map(Rule::Return).collect());
    }
    Ok(goal.returns[&called].clone())
}

/// The conditions on the input alone on which the output's value branches.
fn cases(goal: &mut Goal<'_>, output: &Output) -> Result<Vec<Term>, Halt> {
    let states = summarised_states(goal)?;
    let (values, terms) = (values(goal, &states, output), &goal.kernel.prover.terms);
    let on_input = |&term: &Term| {
        let parts = terms.nearest(&[term], CASE_SEARCH.0);
        let plain = |&part: &Term| {
            matches!(terms.op(part), Op::Int(_) | Op::Sum | Op::Rem | Op::Symbol(Symbol::Input(_)))
        };
        matches!(terms.op(term), Op::IsZero | Op::NonNegative)
            && parts.len() < CASE_SEARCH.0
            && parts[1..].iter().all(plain)
    };
    Ok(terms.nearest(&values, CASE_SEARCH.1).into_iter().filter(on_input).take(MAX_CASES).collect())
}

/// Tells of the hints that the proofs so far had to drop, since the rest of the search can be long.
pub(crate) struct NameDroppedHints;

impl Tactic for NameDroppedHints {
    fn run(&self, goal: &mut Goal<'_>, _: Budget) -> Result<Ending, Halt> {
        goal.name_dropped_hints(true);
        Ok(Ending::Exhausted)
    }
}

/// Tests the hints that no proof has tried on the product of all four versions, so that a false
/// one is reported whatever the verdict needed. Without the solver, only sample runs test them.
pub(crate) fn review_hints(goal: &mut Goal<'_>, with_solver: bool) -> Result<(), Halt> {
    if !goal.hints.has_untried() {
        return Ok(());
    }
    goal.announce("testing the invariants");
    let claim: Claim = goal.claim(Relation::ConflictFree, &goal.program.outputs);
    let mut plan = lockstep(claim, None);
    if goal.program.names.procedures().len() > 0 {
        plan.theory = hinted_returns(goal, &Version::ALL)?;
        plan.theory.push(Rule::Unfold(USUAL_DEPTH));
    }
    let (samples, outline) = (goal.samples()?, outline(goal, &plan)?);
    let Some((_, Some(product))) = outline else {
        goal.hints.note_that_there_is_no_loop();
        return Ok(());
    };
    let (guesses, goal_check) = (Guesses::Equalities, GoalCheck::Never);
    let mut houdini = houdini(
        goal,
        &product,
        Guessing { guesses, goal_check, samples: &samples.inputs, cases: &[] },
    );
    if with_solver { houdini.find().map(drop) } else { Ok(houdini.guess().map(drop)?) }
}
