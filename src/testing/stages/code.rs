//! The stages that make core programs: lowering, slicing, reshaping and the product.

use fastrand::Rng;
use proptest::prelude::*;

use super::{FUEL, Observation, Subject, config, kernel};
use crate::certificate::{Claim, Keep, Relation, Rule, Variable};
use crate::core::{
    Machine, Names, Output, Program, Sort, Start, Stmt, Stop, Var, each_statement, size,
};
use crate::kernel::{Product, slice};
use crate::lang::budget::Deadline;
use crate::lang::interp::End;
use crate::lang::version::Version;
use crate::tactics::{Adjustment, Fusing, Plan};

const NEVER: Deadline = Deadline::NEVER;

impl Subject {
    /// Runs `code`, and holds these outputs of these versions against the interpreter's.
    pub(super) fn assert_computes(
        &self,
        seen: &Observation,
        names: &Names,
        code: &[Stmt],
        versions: &[Version],
        outputs: &[Output],
    ) {
        let mut machine = Machine::new(names, &seen.input, 2_000 * FUEL, NEVER);
        assert_eq!(machine.run(code, &mut ()), Ok(()));
        for output in outputs {
            for (index, values) in self.cells(seen, output) {
                for &version in versions {
                    let value = machine.value(output.slot.of(version)).at(&index, &seen.input);
                    assert_eq!(
                        value,
                        values[version.index()],
                        "{}[{index}] in {version}",
                        output.name
                    );
                }
            }
        }
    }

    fn assert_lowering_computes(&self) {
        let Program { names, versions, outputs, .. } = &self.program;
        for seen in self.observations(10) {
            for version in Version::ALL {
                let code = &versions[version.index()];
                if seen.runs[version.index()].end == End::Finished {
                    self.assert_computes(&seen, names, code, &[version], outputs);
                } else if let End::AssertFailed(_) = seen.runs[version.index()].end {
                    let flag = outputs.iter().find(|output| Some(output.slot) == names.failure());
                    self.assert_computes(&seen, names, code, &[version], &[flag.unwrap().clone()]);
                } else {
                    let mut machine = Machine::new(names, &seen.input, 100 * FUEL, NEVER);
                    assert_eq!(machine.run(code, &mut ()), Err(Stop::AssumeFailed));
                }
            }
        }
    }

    fn assert_product(&self, plan: &Plan) {
        let mut kernel = kernel(&self.program);
        let (steps, pairings) = plan.derive(&mut kernel).unwrap();
        let goal = kernel.subgoal(std::slice::from_ref(&plan.claim), &steps).unwrap();
        let product = Product::build(&goal, &pairings, NEVER).unwrap();
        let mut outputs = self.program.outputs.clone();
        outputs.retain(|output| goal.claims[0].slots.contains(&output.slot));
        for seen in self.finished(8) {
            self.assert_computes(
                &seen,
                product.names(),
                product.code(),
                product.versions(),
                &outputs,
            );
        }
    }

    /// The product of all four versions for all outputs, with each loop adjusted as chosen.
    fn reshapes(&self, mut choose: impl FnMut() -> Option<Adjustment>) -> Plan {
        let outputs =
            self.program.outputs.iter().map(|own| Variable::of(&self.program.names, own.slot));
        let claim = Claim::new(Relation::ConflictFree, outputs.collect());
        let mut plan = Plan { first: None, ..Plan::sliced(claim, Keep::Assumes, Fusing::All) };
        for code in &self.program.versions {
            each_statement(code, &mut |stmt| {
                if let Stmt::Loop(repeat) = stmt {
                    plan.adjustments.extend(repeat.name().zip(choose()));
                }
            });
        }
        plan
    }
}

fn any_reshape(random: &mut Rng) -> Option<Adjustment> {
    match random.u8(..11) {
        0 => Some(Adjustment::Peel(random.usize(1..=3))),
        1 => Some(Adjustment::Follow { stride: random.usize(1..=3), tail: random.usize(..=2) }),
        2 => Some(Adjustment::Span { count: random.usize(1..=2), gap: random.usize(..2) }),
        3 => Some(Adjustment::Sink(random.usize(1..=2))),
        4 | 5 => Some(Adjustment::JoinNext),
        8 => Some(Adjustment::StandAside),
        6 | 7 => Some(Adjustment::Await {
            low: Var::from_index(random.usize(..4)),
            high: Var::from_index(random.usize(4..8)),
        }),
        _ => None,
    }
}

/// Two loops in a row over few names, which are independent about as often as not.
fn two_loops(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let mut assignment = |names: [&str; 3]| {
        let mut name = || {
            if random.u8(..6) == 0 {
                ["x", "y", "z", "w", "v[i]", "t[i]", "n"][random.usize(..7)]
            } else {
                names[random.usize(..3)]
            }
        };
        format!("{} := {} + i + 1;", name(), name()).replace("n :=", "z :=")
    };
    let (first, second) = (["x", "z", "v[i]"], ["y", "w", "t[i]"]);
    let program = format!(
        "for (i := 0; i < n; i++) {{ {} {} }} if (m > 0) {{ {} }} for (i := {}; i < m; i++) {{ {} {} }}",
        assignment(first),
        assignment(first),
        assignment(second),
        ["0", "i", "x"][seed as usize % 5 % 3],
        assignment(second),
        assignment(second),
    );
    super::generate::merge_file(&[(); 4].map(|()| program.clone()))
}

/// Two nested loops with jumps at both depths, and counts of what runs between the jumps.
fn nested_jumps(random: &mut Rng) -> String {
    let [before, inside, after] = ["i", "j", "i"].map(|counter| {
        let jump = ["break", "break", "continue", "continue", "return"][random.usize(..5)];
        format!("if (v[{counter}] == {}) {{ {jump}; }}", random.u8(..3))
    });
    let inner = match random.u8(..3) {
        0 => format!("for (j := 0; j < m; j++) {{ {inside} y++; }}"),
        1 => format!("j := 0; while (j < m) {{ j++; {inside} y++; }}"),
        _ => format!("j := 0; do {{ j++; {inside} y++; }} while (j < m);"),
    };
    format!("for (i := 0; i < n; i++) {{ {before} x++; {inner} z++; {after} }} w++;")
}

proptest! {
    #![proptest_config(config(25))]

    #[test]
    fn a_jump_leaves_its_own_loop_and_no_other(seed in any::<u64>().no_shrink()) {
        let mut random = Rng::with_seed(seed);
        let versions = [(); 4].map(|()| nested_jumps(&mut random));
        Subject::of(&super::generate::merge_file(&versions)).assert_lowering_computes();
    }
}

proptest! {
    #![proptest_config(config(250))]

    #[test]
    fn lowering_keeps_the_outputs_and_whether_a_run_finishes(seed in any::<u64>().no_shrink()) {
        Subject::new(seed).assert_lowering_computes();
        Subject::formal(seed).assert_lowering_computes();
    }

    #[test]
    fn all_that_a_run_writes_to_an_observed_name_is_an_output(seed in any::<u64>().no_shrink()) {
        let subject = Subject::formal(seed);
        let starts: Vec<&Start> = subject.program.outputs.iter().map(|output| subject.program.names.start(output.slot)).collect();
        for seen in subject.finished(4) {
            for ((name, _), run) in subject.scenario.outputs().iter().flat_map(|name| seen.runs.iter().map(move |run| (name, run))) {
                for index in run.state.written_indices(name) {
                    prop_assert!(starts.contains(&&Start::Array(name.clone(), index.len())) || starts.contains(&&Start::Cell(name.clone(), index[0].clone())));
                }
                let unchanged = run.state.scalar(name, &seen.input) == seen.input.scalar(name);
                prop_assert!(unchanged || starts.contains(&&Start::Scalar(name.clone())));
            }
        }
    }

    #[test]
    fn a_slice_computes_its_output(seed in any::<u64>().no_shrink()) {
        let subject = Subject::formal(seed);
        let program = &subject.program;
        let seen: Vec<Observation> = subject.finished(8).collect();
        for output in &program.outputs {
            let wanted = [output.slot.of(Version::Merge)];
            let sliced = slice(&program.versions[3], &program.names, wanted, Keep::Assumes, NEVER).unwrap();
            for seen in &seen {
                subject.assert_computes(seen, &program.names, &sliced, &[Version::Merge], std::slice::from_ref(output));
            }
        }
    }

    #[test]
    fn the_papers_product_is_four_separate_runs_and_no_larger(seed in any::<u64>().no_shrink()) {
        let subject = Subject::formal(seed);
        let whole = &subject.program;
        let product = Product::without_summaries(&subject.scenario);
        prop_assert!(size(product.code()) <= 4 * whole.versions.iter().map(|code| size(code)).sum::<usize>());
        let subject = subject.summarised();
        subject.assert_product(&subject.reshapes(|| None));
    }

    #[test]
    fn the_product_is_separate_runs_under_any_plan(seed in any::<u64>().no_shrink()) {
        let (subject, mut random) = (Subject::formal(seed), Rng::with_seed(seed));
        let mut plan = subject.reshapes(|| any_reshape(&mut random));
        plan.fusing = [Fusing::Nothing, Fusing::Edited, Fusing::All, Fusing::All][random.usize(..4)];
        plan.claim.outputs.retain(|_| random.u8(..3) > 0);
        if random.bool() {
            plan.claim.relation = Relation::Equal(Version::ALL[random.usize(..3)], Version::Merge);
        }
        plan.first = [None, Some(Keep::Assumes), Some(Keep::Termination)][random.usize(..3)].map(Rule::Slice);
        // A step can only name a loop that the slice has kept.
        let (claims, steps) = ([plan.claim.clone()], Vec::from_iter(plan.first.clone()));
        let (sliced, mut kept) = (kernel(&subject.program).subgoal(&claims, &steps).unwrap(), Vec::new());
        sliced.code.iter().for_each(|code| each_statement(code, &mut |stmt| if let Stmt::Loop(repeat) = stmt { kept.extend(repeat.name()) }));
        let is_scalar = |var: &Var| subject.program.names.sort(var.slot()) != Sort::Array;
        plan.adjustments.retain(|name, how| match how {
            Adjustment::Await { low, high } if !(is_scalar(low) && is_scalar(high)) => false,
            _ => kept.contains(name),
        });
        subject.assert_product(&plan);
    }

    #[test]
    fn loops_are_joined_only_when_that_changes_nothing(seed in any::<u64>().no_shrink()) {
        let subject = Subject::of(&two_loops(seed));
        subject.assert_product(&subject.reshapes(|| Some(Adjustment::JoinNext)));
    }
}
