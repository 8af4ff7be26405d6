//! The steps `induction` and `return`: their side conditions, and their obligations.

use super::counterexample::of_contract;
use super::invariant::lower_formula;
use super::prover::Prover;
use super::rejection::{Error, Fault, Obligation};
use super::subgoal::Subgoal;
use super::theory::{Contract, Theory};
use super::total::Returns;
use crate::certificate::{self, Formula, Part, Rule};
use crate::core::{Expr, Ghost, Program, Sort};
use crate::lang::budget::Deadline;

/// Lets the goal assume the contracts, and notes that they are still to be proved.
pub(super) fn assume_contracts(
    goal: &mut Subgoal<'_>,
    step: usize,
    contracts: &[certificate::Contract],
    deadline: Deadline,
) -> Result<(), Error> {
    let first = goal.theory.contracts.len();
    for (at, contract) in contracts.iter().enumerate() {
        let contract = lower_contract(goal, contract, deadline);
        let contract = contract.map_err(|error| error.at(Part::Contract(step, at)))?;
        goal.theory.contracts.push(contract);
    }
    goal.inductions.push((step, first..goal.theory.contracts.len(), goal.theory.depth));
    Ok(())
}

fn lower_contract(
    goal: &Subgoal<'_>,
    contract: &certificate::Contract,
    deadline: Deadline,
) -> Result<Contract<Expr>, Error> {
    let (names, mut calls) = (&*goal.names, Vec::new());
    for (version, name) in &contract.calls {
        let callee = names
            .find_procedure(*version, name)
            .ok_or_else(|| Fault::NotRecursive(*version, name.clone()))?;
        calls.push((*version, callee));
    }
    if !matches!(calls[..], [_]) && !matches!(calls[..], [(left, _), (right, _)] if left != right) {
        return Err(Fault::NotOneOrTwoCalls.into());
    }
    let lower = |formula: &Formula| {
        deadline.check()?;
        let (expr, mut stray) = (lower_formula(goal.program, names, formula, Sort::Bool)?, None);
        expr.each(&mut |part| {
            let (var, is_final) = match *part {
                Expr::Var(var) => (var, true),
                Expr::Ghost(Ghost::Old(var)) => (var, false),
                Expr::Ghost(Ghost::Each) => return stray = Some("k@all".to_owned()),
                _ => return,
            };
            let callee = calls
                .iter()
                .find(|call| call.0 == var.version())
                .map(|call| names.procedure(call.1));
            if !callee.is_some_and(|own| {
                own.inputs.contains(&var.slot()) || (is_final && own.outputs.contains(&var.slot()))
            }) {
                stray = Some(names.spell_var(var));
            }
        });
        stray.map_or(Ok(expr), |name| Err(Error::from(Fault::NotOfTheCalls(name))))
    };
    let [given, ensures] = [&contract.given, &contract.ensures]
        .map(|all| all.iter().map(lower).collect::<Result<Vec<_>, _>>());
    Ok(Contract { given: given?, ensures: ensures?, calls })
}

/// Proves each step's contracts. See [`Theory::inductive_step`].
pub(super) fn prove_contracts(prover: &mut Prover, goal: &Subgoal<'_>) -> Result<(), Error> {
    let (names, deadline) = (&*goal.names, prover.session.deadline);
    let mut theory = Theory { returning: goal.theory.returning.clone(), ..Theory::default() };
    for (step, own, depth) in &goal.inductions {
        theory.depth = *depth;
        for contract in &goal.theory.contracts[own.clone()] {
            theory.contracts.push(contract.as_terms(&mut prover.terms, names, deadline)?);
        }
        let first = own.start;
        for (position, contract) in theory.contracts.iter().enumerate().skip(first) {
            deadline.check()?;
            let violation =
                theory.inductive_step(&mut prover.terms, names, (first, position), deadline)?;
            let part = Part::Contract(*step, position - first);
            prover.refute(names, violation, (part, Obligation::Induction), |terms, model| {
                (part, of_contract(terms, names, contract, model))
            })?;
        }
    }
    Ok(())
}

/// Proves each run of `return` steps. See [`Returns::prove`], which assumes nothing of the goal.
pub(super) fn prove_returns(
    prover: &mut Prover,
    program: &Program,
    steps: &[Rule],
) -> Result<(), Error> {
    let mut first = 0;
    for run in steps.chunk_by(|x, y| matches!((x, y), (Rule::Return(_), Rule::Return(_)))) {
        let claim =
            |step: &Rule| if let Rule::Return(own) = step { Some(own.clone()) } else { None };
        Returns::prove(prover, program, &Vec::from_iter(run.iter().filter_map(claim)), first)?;
        first += run.len();
    }
    Ok(())
}
