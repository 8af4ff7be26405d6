//! The stages that make core programs: lowering, slicing, reshaping and the product.

use fastrand::Rng;
use proptest::prelude::*;

use super::{FUEL, Observation, Subject, config};
use crate::analysis::{Keep, slice};
use crate::ir::{Lowered, Machine, Names, Output, Start, Stmt, Stop, Var, each_statement};
use crate::lang::budget::Deadline;
use crate::lang::interp::End;
use crate::lang::version::Version;
use crate::product::{Combined, Fusing, Plan, Reshape};

const NEVER: Deadline = Deadline::NEVER;

impl Subject {
    /// Runs `code`, and holds these outputs of these versions against the interpreter's.
    fn assert_computes(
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
        let Lowered { names, versions, outputs } = &self.lowered;
        for seen in self.observations(10) {
            for version in Version::ALL {
                let code = &versions[version.index()];
                if seen.runs[version.index()].end == End::Finished {
                    self.assert_computes(&seen, names, code, &[version], outputs);
                } else {
                    let mut machine = Machine::new(names, &seen.input, 100 * FUEL, NEVER);
                    assert_eq!(machine.run(code, &mut ()), Err(Stop::AssumeFailed));
                }
            }
        }
    }

    fn assert_product(&self, plan: &Plan) {
        let product = Combined::build(&self.lowered, plan, NEVER).unwrap();
        for seen in self.finished(8) {
            self.assert_computes(
                &seen,
                product.names(),
                product.code(),
                &plan.versions,
                &plan.outputs,
            );
        }
    }

    fn reshapes(&self, mut choose: impl FnMut() -> Option<Reshape>) -> Plan {
        let mut plan = Plan::lockstep(&self.lowered);
        for code in &self.lowered.versions {
            each_statement(code, &mut |stmt| {
                if let Stmt::Loop(repeat) = stmt {
                    plan.reshapes.extend(choose().map(|reshape| (repeat.id, reshape)));
                }
            });
        }
        plan
    }
}

fn size(code: &[Stmt]) -> usize {
    let mut size = 0;
    each_statement(code, &mut |_| size += 1);
    size
}

fn any_reshape(random: &mut Rng) -> Option<Reshape> {
    match random.u8(..11) {
        0 => Some(Reshape::Peel(random.usize(1..=3))),
        1 => Some(Reshape::Follow { stride: random.usize(1..=3), tail: random.usize(..=2) }),
        2 => Some(Reshape::Span(random.usize(1..=2))),
        3 => Some(Reshape::Sink(random.usize(1..=2))),
        4 | 5 => Some(Reshape::JoinNext),
        8 => Some(Reshape::StandAside),
        6 | 7 => Some(Reshape::Await {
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
    }

    #[test]
    fn all_that_a_run_writes_to_an_observed_name_is_an_output(seed in any::<u64>().no_shrink()) {
        let subject = Subject::new(seed);
        let starts: Vec<&Start> = subject.lowered.outputs.iter().map(|output| subject.lowered.names.start(output.slot)).collect();
        for seen in subject.finished(4) {
            for ((name, _), run) in subject.scenario.outputs().iter().flat_map(|name| seen.runs.iter().map(move |run| (name, run))) {
                for index in run.state.written_indices(name) {
                    prop_assert!(starts.contains(&&Start::Array(name.clone())) || starts.contains(&&Start::Cell(name.clone(), index.clone())));
                }
                let unchanged = run.state.scalar(name, &seen.input) == seen.input.scalar(name);
                prop_assert!(unchanged || starts.contains(&&Start::Scalar(name.clone())));
            }
        }
    }

    #[test]
    fn a_slice_computes_its_output(seed in any::<u64>().no_shrink()) {
        let subject = Subject::new(seed);
        let lowered = &subject.lowered;
        let seen: Vec<Observation> = subject.finished(8).collect();
        for output in &lowered.outputs {
            let wanted = [output.slot.of(Version::Merge)];
            let sliced = slice(&lowered.versions[3], &lowered.names, wanted, Keep::Assumes, NEVER).unwrap().code;
            for seen in &seen {
                subject.assert_computes(seen, &lowered.names, &sliced, &[Version::Merge], std::slice::from_ref(output));
            }
        }
    }

    #[test]
    fn the_papers_product_is_four_separate_runs_and_no_larger(seed in any::<u64>().no_shrink()) {
        let subject = Subject::new(seed);
        let whole = &subject.lowered;
        let product = Combined::build(whole, &Plan::lockstep(whole), NEVER).unwrap();
        prop_assert!(size(product.code()) <= 4 * whole.versions.iter().map(|code| size(code)).sum::<usize>());
        let subject = subject.summarised();
        subject.assert_product(&Plan::lockstep(&subject.lowered));
    }

    #[test]
    fn the_product_is_separate_runs_under_any_plan(seed in any::<u64>().no_shrink()) {
        let (subject, mut random) = (Subject::new(seed), Rng::with_seed(seed));
        let mut plan = subject.reshapes(|| any_reshape(&mut random));
        plan.fusing = [Fusing::Nothing, Fusing::Edited, Fusing::All, Fusing::All][random.usize(..4)];
        plan.slice = [None, Some(Keep::Assumes), Some(Keep::Termination)][random.usize(..3)];
        plan.outputs.retain(|_| random.u8(..3) > 0);
        if random.bool() {
            plan.versions = vec![Version::ALL[random.usize(..3)], Version::Merge];
        }
        subject.assert_product(&plan);
    }

    #[test]
    fn loops_are_joined_only_when_that_changes_nothing(seed in any::<u64>().no_shrink()) {
        let subject = Subject::of(&two_loops(seed));
        subject.assert_product(&subject.reshapes(|| Some(Reshape::JoinNext)));
    }
}
