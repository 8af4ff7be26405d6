//! Each trusted stage of the prover, against the interpreter.

mod certificates;
mod code;
mod invariants;
mod reordering;
mod reverse;
mod rewriting;
mod snapshots;
mod summaries;
mod sweep;
mod terms;

use std::sync::Arc;

use proptest::test_runner::{Config, RngSeed};

use super::generate;
use crate::certificate::{Claim, Relation};
use crate::core::{Output, Program, Start, pair};
use crate::kernel::{Kernel, Ledger, Settings};
use crate::lang::budget::Deadline;
use crate::lang::int::Int;
use crate::lang::interp::{self, End, Input, Run};
use crate::lang::scenario::Scenario;
use crate::lang::version::Version;
use crate::tactics::{Budget, Goal, Rewriting, Tactic, shared_code};
use crate::witness::ConflictKind;

const FUEL: u64 = 3_000;

/// Seeded. `PROPTEST_CASES` sets the number of cases for a longer run.
fn config(cases: u32) -> Config {
    let cases =
        std::env::var("PROPTEST_CASES").ok().and_then(|text| text.parse().ok()).unwrap_or(cases);
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// As [`config`], for a test that adds up what it reached over its seeds.
fn cases(cases: u32) -> usize {
    config(cases).cases as usize
}

fn kernel(program: &Program) -> Kernel<'_> {
    let settings = Settings { solver: crate::solver::for_tests(), ..Settings::default() };
    Kernel::until(program, &settings, Deadline::NEVER)
}

/// A generated merge, with every scalar and array observed.
struct Subject {
    scenario: Scenario,
    program: Program,
}

/// The four runs on an input on which none runs out of fuel.
struct Observation {
    input: Input,
    runs: [Run; 4],
}

impl Subject {
    fn new(seed: u64) -> Subject {
        Subject::of(&generate::merge_file(&generate::scenario(seed)))
    }

    /// With some of the forms of formal examples.
    fn formal(seed: u64) -> Subject {
        Subject::of(&generate::merge_file(&generate::scenario_with(
            seed,
            generate::Forms::some(seed),
        )))
    }

    fn of(text: &str) -> Subject {
        let mut scenario = Scenario::parse("generated.merge", text).unwrap();
        for name in ["x", "y", "z", "w", "i", "v", "t"] {
            // A name that this scenario does not use cannot be observed.
            _ = scenario.observe(name);
        }
        let program = Program::of(&scenario);
        Subject { scenario, program }
    }

    /// The same merge, with the code that all versions share as fragments.
    fn summarised(mut self) -> Subject {
        let steps = Vec::from_iter(shared_code(
            &self.scenario,
            &self.scenario.edits(Deadline::NEVER).unwrap(),
        ));
        let claims = [Claim::new(Relation::ConflictFree, Vec::new())];
        let code = kernel(&self.program)
            .subgoal(&claims, &steps)
            .unwrap()
            .code
            .each_ref()
            .map(|code| code.to_vec());
        self.program.versions = code;
        self
    }

    /// What the kernel accepts of these tactics' lemmas.
    fn ledger(&self, tactics: &[&dyn Tactic]) -> Ledger {
        let (edits, budget) = (
            self.scenario.edits(Deadline::NEVER).unwrap(),
            Budget { effort: 200, thorough: false },
        );
        let mut goal = Goal::new(kernel(&self.program), &edits, false, &|_| {});
        goal.kernel.prover.session.limits = budget.limits();
        tactics.iter().for_each(|tactic| _ = tactic.run(&mut goal, budget).unwrap());
        goal.kernel.ledger().clone()
    }

    fn observations(&self, count: u64) -> impl Iterator<Item = Observation> {
        (0..count).filter_map(|seed| {
            let pool: Arc<[Int]> =
                [0..=1, -1..=3, 0..=5, -4..=7][seed as usize % 4].clone().map(Int::from).collect();
            let mut input = Input::random(seed, pool);
            if seed % 5 == 4 {
                input.set_scalar(generate::RARE_NAME.into(), generate::RARE_VALUE.into());
            }
            let run = |version| {
                let program = self.scenario.program(version);
                let run = interp::execute(program, &input, FUEL, Deadline::NEVER);
                matches!(run.end, End::Finished | End::AssumeFailed(_) | End::AssertFailed(_))
                    .then_some(run)
            };
            let runs =
                [run(Version::Base)?, run(Version::A)?, run(Version::B)?, run(Version::Merge)?];
            Some(Observation { input, runs })
        })
    }

    fn finished(&self, count: u64) -> impl Iterator<Item = Observation> {
        self.observations(count).filter(Observation::all_finished)
    }

    /// Checks what the ledger has after this tactic, and tells whether it has more than before.
    fn is_helped_soundly_by(&self, tactic: &dyn Tactic) -> bool {
        let (before, after) = (self.ledger(&[&Rewriting]), self.ledger(&[&Rewriting, tactic]));
        self.assert_agreements_hold(&after);
        let mut pairs = Version::ALL.into_iter().flat_map(|x| Version::ALL.map(|y| (x, y)));
        pairs.any(|pair| {
            let is_new =
                |own: &Output| after.agree(own.slot, pair) && !before.agree(own.slot, pair);
            self.program.outputs.iter().any(is_new)
        })
    }

    /// Checks on sample runs each equality that the ledger has, and each output that it has proved.
    fn assert_agreements_hold(&self, ledger: &Ledger) {
        for seen in self.finished(40) {
            for output in &self.program.outputs {
                for (_, values) in self.cells(&seen, output) {
                    assert!(!ledger.is_proved(output.slot) || ConflictKind::of(&values).is_none());
                    for left in Version::ALL {
                        for right in Version::ALL {
                            let equal = values[left.index()] == values[right.index()];
                            assert!(
                                equal || !ledger.agree(output.slot, (left, right)),
                                "{output:?}"
                            );
                        }
                    }
                }
            }
        }
    }

    /// An output's four values, at each index that tells anything.
    fn cells(&self, seen: &Observation, output: &Output) -> Vec<(Int, [Int; 4])> {
        let Observation { input, runs } = seen;
        let cell = |indices: &[Int]| {
            let index =
                indices[1..].iter().fold(indices[0].clone(), |row, column| pair(&row, column));
            (index, runs.each_ref().map(|run| run.state.cell(&output.name, indices, input)))
        };
        match self.program.names.start(output.slot) {
            Start::Cell(_, index) => vec![cell(std::slice::from_ref(index))],
            Start::Array(name, count) => {
                let written = runs.iter().flat_map(|run| run.state.written_indices(name));
                let others = [Int::ZERO, Int::ONE].map(|index| vec![index; *count]);
                let all = written.chain(others.iter().map(Vec::as_slice));
                std::collections::BTreeSet::from_iter(all).into_iter().map(cell).collect()
            }
            Start::Zero(_) => {
                vec![(Int::ZERO, runs.each_ref().map(|run| Int::from(run.end != End::Finished)))]
            }
            _ => {
                vec![(Int::ZERO, runs.each_ref().map(|run| run.state.scalar(&output.name, input)))]
            }
        }
    }
}

impl Observation {
    fn all_finished(&self) -> bool {
        self.runs.iter().all(|run| run.end == End::Finished)
    }
}
