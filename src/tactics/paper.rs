//! The paper's algorithm and its baseline, which differ only in whether shared code is summarised.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::attempt::{Guessing, attempt};
use super::budget::{Budget, Ending};
use super::goal::Goal;
use super::invariants::{GoalCheck, Guesses};
use super::plan::{Fusing, Plan};
use super::tactic::Tactic;
use crate::certificate::{Claim, Keep, Relation, Rule};
use crate::core::{Output, Program};
use crate::effort::proving::LONG_PROGRAM;
use crate::kernel::{Kernel, Product, Settings, numbered_statements};
use crate::lang::budget::Deadline;
use crate::lang::diff::Edits;
use crate::lang::scenario::Scenario;
use crate::lang::version::Version;
use crate::solver::{Halt, Limits};

/// The product of all four versions in lockstep, with equalities between copies as invariants.
pub(crate) struct Paper {
    pub(crate) summarises: bool,
}

impl Tactic for Paper {
    fn run(&self, goal: &mut Goal<'_>, _: Budget) -> Result<Ending, Halt> {
        goal.announce("proving the product");
        goal.kernel.prover.session.limits = Limits { effort: None, nonlinear: true };
        let first =
            self.summarises.then(|| shared_code(&goal.program.scenario, goal.edits)).flatten();
        let mut batches = vec![goal.open_outputs()];
        if goal.replays.wants_all_outputs() {
            let mut by_name = indexmap::IndexMap::<_, Vec<Output>>::new();
            batches
                .remove(0)
                .into_iter()
                .for_each(|own| by_name.entry(own.name.clone()).or_default().push(own));
            batches = by_name.into_values().collect();
        }
        // To refute a guess, the solver needs a model of all that comes before the loop. A run refutes
        // the guesses of every loop at once, and only those that the solver would.
        let is_long = goal.program.size > LONG_PROGRAM;
        let samples =
            if is_long && has_loops(goal.program) { goal.samples()? } else { Arc::default() };
        let guessing = Guessing {
            guesses: Guesses::Copies,
            goal_check: GoalCheck::Never,
            samples: &samples.inputs,
            cases: &[],
        };
        for outputs in batches {
            if outputs.iter().all(|output| goal.is_open(output)) {
                let plan = lockstep(goal.claim(Relation::ConflictFree, &outputs), first.clone());
                goal.kernel.prover.always_asks = true;
                let attempted = attempt(goal, &plan, &outputs, guessing);
                goal.kernel.prover.always_asks = false;
                _ = attempted?;
                goal.replays.run_postponed()?;
            }
        }
        Ok(Ending::Exhausted)
    }
}

fn has_loops(program: &Program) -> bool {
    Version::ALL.into_iter().any(|version| !program.loops(version).is_empty())
}

pub(super) fn lockstep(claim: Claim, first: Option<Rule>) -> Plan {
    Plan { first, ..Plan::sliced(claim, Keep::Assumes, Fusing::All) }
}

/// The step that summarises each run of statements that all versions share, if there is any.
pub(crate) fn shared_code(scenario: &Scenario, edits: &Edits) -> Option<Rule> {
    let mut runs = Vec::new();
    for version in Version::ALL {
        let body = &scenario.program(version).body;
        let (shared, numbered) =
            (edits.shared_runs(version.index(), body), numbered_statements(body));
        let numbers: FxHashMap<_, usize> =
            numbered.iter().map(|rest| rest.as_ptr()).zip(1..).collect();
        for (rest, first) in numbered.iter().zip(1..) {
            let last = shared.get(&rest[0].span).and_then(|&count| rest.get(count - 1));
            runs.extend(last.map(|last| (version, first..=numbers[&std::ptr::from_ref(last)])));
        }
    }
    (!runs.is_empty()).then_some(Rule::Summarise(runs))
}

impl Product {
    /// The product of the paper's algorithm, in which the code that all versions share is summarised.
    pub fn of(scenario: &Scenario) -> Product {
        Deadline::never(|never| {
            Ok(in_lockstep(scenario, shared_code(scenario, &scenario.edits(never)?)))
        })
    }

    /// The product of the four whole programs, with no summaries.
    pub fn without_summaries(scenario: &Scenario) -> Product {
        Deadline::never(|_| Ok(in_lockstep(scenario, None)))
    }
}

fn in_lockstep(scenario: &Scenario, first: Option<Rule>) -> Product {
    let program = Program::of(scenario);
    let mut kernel = Kernel::until(&program, &Settings::default(), Deadline::NEVER);
    let plan = lockstep(Claim::new(Relation::ConflictFree, Vec::new()), first);
    let product = plan.derive(&mut kernel).and_then(|(steps, pairings)| {
        Product::build(&*kernel.subgoal(&[plan.claim], &steps)?, &pairings, Deadline::NEVER)
    });
    product.expect("shared runs and aligned loops meet the side conditions")
}
