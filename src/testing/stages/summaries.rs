//! The summaries of shared code and of loops: what they depend on, and what they equate.

use fastrand::Rng;
use proptest::prelude::*;

use super::{FUEL, Observation, Subject, config, generate, kernel};
use crate::certificate::{Claim, Relation, Rule};
use crate::core::{Fragment, Machine, Start, Stmt};
use crate::kernel::numbered_statements;
use crate::lang::budget::Deadline;
use crate::lang::int::Int;
use crate::lang::version::Version;

const NEVER: Deadline = Deadline::NEVER;

impl Subject {
    fn assert_dependence_is_complete(&self) {
        let body = &self.scenario.program(Version::Merge).body;
        let Some(last) = body.len().checked_sub(1) else { return };
        let whole = Rule::Summarise(vec![(
            Version::Merge,
            1..=numbered_statements(&body[..last]).len() + 1,
        )]);
        let claims = [Claim::new(Relation::ConflictFree, Vec::new())];
        let goal = kernel(&self.program).subgoal(&claims, &[whole]).unwrap();
        let seen: Vec<Observation> = self.finished(5).collect();
        for stmt in goal.code[Version::Merge.index()].iter() {
            if let Stmt::Fragment(fragment) = stmt {
                seen.iter().for_each(|seen| self.assert_nothing_else_matters(fragment, seen));
            }
        }
    }

    /// Changes all the input that a result is said not to read, and expects the same result.
    fn assert_nothing_else_matters(&self, fragment: &Fragment, seen: &Observation) {
        let names = &self.program.names;
        let mut original = Machine::new(names, &seen.input, FUEL, NEVER);
        if original.run(&fragment.body, &mut ()).is_err() {
            return;
        }
        for (var, reads) in &fragment.effects {
            let mut other = seen.input.clone();
            let unread =
                names.slots().filter(|(slot, _)| !reads.contains(&slot.of(Version::Merge)));
            for (_, start) in unread {
                match start {
                    Start::Scalar(name) => {
                        other.set_scalar(name.clone(), &seen.input.scalar(name) + &Int::ONE);
                    }
                    Start::Cell(name, index) => {
                        other.set_cell(name.clone(), index.clone(), Int::small(9));
                    }
                    Start::Array(name, _) => other.set_array_default(name.clone(), Int::small(9)),
                    Start::Zero(_) => {}
                }
            }
            let mut changed = Machine::new(names, &other, FUEL, NEVER);
            if changed.run(&fragment.body, &mut ()).is_err() {
                continue;
            }
            for index in (-3..8).map(Int::small) {
                assert_eq!(
                    original.value(*var).at(&index, &seen.input),
                    changed.value(*var).at(&index, &other),
                    "{}",
                    names.spell_var(*var)
                );
            }
        }
    }
}

/// Shared code that hands values from name to name, often over several trips of a loop. Each
/// version may first change one name, so a summary that loses a link equates unequal results.
fn relay(seed: u64) -> Subject {
    let mut random = Rng::with_seed(seed);
    let mut names = ["x", "y", "z", "w"];
    random.shuffle(&mut names);
    let [p, q, r, s] = names;
    let links = [(p, q), (q, r), (r, s), (s, p)].map(|(to, from)| match random.u8(..10) {
        0 => String::new(),
        1 => format!("{to} += {from};"),
        2 => format!("if ({from} > 1) {{ {to} := 7; }}"),
        3 => format!("{to}, {from} := {from}, {to};"),
        _ => format!("{to} := {from};"),
    });
    let body = links[..random.usize(3..=4)].join(" ");
    let shared = match random.u8(..4) {
        0 => body,
        _ => format!("for (i := 0; i < n; i++) {{ {body} }}"),
    };
    let versions = [(); 4].map(|()| match [p, q, r, s, "n"].get(random.usize(..7)) {
        Some(name) => format!("{name}++; {shared}"),
        None => shared.clone(),
    });
    Subject::of(&generate::merge_file(&versions))
}

proptest! {
    #![proptest_config(config(250))]

    #[test]
    fn a_summary_names_all_that_each_result_depends_on(seed in any::<u64>().no_shrink()) {
        Subject::new(seed).assert_dependence_is_complete();
    }
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn a_summary_follows_a_value_over_many_trips(seed in any::<u64>().no_shrink()) {
        relay(seed).assert_dependence_is_complete();
    }

    #[test]
    fn what_summaries_of_shared_code_equate_is_equal(seed in any::<u64>().no_shrink()) {
        relay(seed).summarised().assert_rewriting_is_right();
    }

    #[test]
    fn a_loop_summary_heeds_the_bound_and_every_entry_value(seed in any::<u64>().no_shrink()) {
        relay(seed).assert_rewriting_is_right();
    }
}
