use super::{Conflict, Replay, replay};
use crate::lang::budget::Deadline;
use crate::lang::interp::Input;
use crate::lang::scenario::Scenario;
use crate::lang::version::Version;
use crate::testing::generate;

fn conflict_on(scenario: &Scenario, input: &Input) -> Option<Conflict> {
    match replay(scenario, input, scenario.outputs(), 5_000, Deadline::NEVER).0 {
        Replay::Conflict(conflict) => Some(conflict),
        Replay::Agrees | Replay::Unfinished(_) => None,
    }
}

#[track_caller]
fn assert_reproduces(conflict: &Conflict, scenario: &Scenario) {
    for version in Version::ALL {
        let (program, input) = (scenario.program(version), conflict.input());
        let run = crate::lang::interp::execute(program, input, conflict.steps(), Deadline::NEVER);
        assert_eq!(run.end, crate::lang::interp::End::Finished);
        assert_eq!(conflict.output().value(&run, input), *conflict.value(version));
    }
}

#[test]
fn generated_conflicts_reproduce_from_their_own_input_before_and_after_shrinking() {
    let mut found = 0;
    for seed in 0..300 {
        let text = generate::merge_file(&generate::scenario(seed));
        let scenario = Scenario::parse("generated.merge", &text).unwrap();
        let Some(conflict) = (0..4).find_map(|n| conflict_on(&scenario, &Input::seeded(n))) else {
            continue;
        };
        found += 1;
        assert_reproduces(&conflict, &scenario);
        let shrunk = conflict.clone().shrunk(&scenario, Deadline::NEVER);
        assert_reproduces(&shrunk, &scenario);
        assert_eq!(
            (shrunk.kind(), shrunk.output_name()),
            (conflict.kind(), conflict.output_name())
        );
        assert!(!shrunk.blamed(&scenario, Deadline::NEVER).causes().is_empty(), "{text}");
    }
    assert!(found >= 30, "only {found} conflicts");
}

#[test]
fn a_version_that_does_not_finish_shows_no_conflict() {
    for stuck in ["assume false;", "while (true) { }", "x := 2; while (true) { x := x * x; }"] {
        let text = format!("base {{ }} a {{ }} b {{ }} merge {{ out[0] := 1; {stuck} }}");
        let scenario = Scenario::parse("stuck.merge", text).unwrap();
        assert!(conflict_on(&scenario, &Input::default()).is_none(), "{stuck}");
    }
}

#[test]
fn blame_survives_definitions_that_recurse_when_mixed() {
    let text = "base { fn f(x) = g(x); fn g(x) = 1; return f(0); }
        a     { fn f(x) = 2; fn g(x) = f(x); return f(0); }
        b     { fn f(x) = g(x); fn g(x) = 1; return f(0); }
        merge { fn f(x) = g(x); fn g(x) = 1; return f(0); }";
    let scenario = Scenario::parse("mixed.merge", text).unwrap();
    let conflict =
        conflict_on(&scenario, &Input::default()).unwrap().blamed(&scenario, Deadline::NEVER);
    assert_eq!(scenario.sources().slice(conflict.causes()[0].span), "fn f(x) = 2;");
}
