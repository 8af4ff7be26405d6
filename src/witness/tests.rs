use super::{Conflict, Ending, Replay, Shapes, replay};
use crate::lang::budget::Deadline;
use crate::lang::interp::{End, Input};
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
        assert_eq!(run.end == End::Finished, conflict.ending(version) == Ending::Finished);
        assert!(run.end.finishes_or_fails());
        let output = conflict.output().filter(|_| run.end == End::Finished);
        let value = output.map(|output| output.value(&run, input));
        assert_eq!(value.as_ref(), conflict.try_value(version));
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

#[test]
fn replay_agrees_with_the_oracle_on_every_form() {
    let mut kinds = std::collections::BTreeSet::new();
    for seed in 0..300 {
        let forms = generate::Forms { assertions: seed % 2 == 0, ..generate::Forms::some(seed) };
        let text = generate::merge_file(&generate::scenario_with(seed, forms));
        let scenario = Scenario::parse("generated.merge", &text).unwrap_or_else(|e| panic!("{e}"));
        let shapes = Shapes::new(&scenario);
        let found = (0..4).map(|seed| shapes.input(seed, Deadline::NEVER)).find_map(|input| {
            let conflict = conflict_on(&scenario, &input);
            let expected = crate::testing::oracle::conflicts(&scenario, &input, 5_000);
            assert_eq!(conflict.is_some(), expected == Some(true), "{text}");
            conflict
        });
        let Some(conflict) = found else { continue };
        let shrunk = conflict.clone().shrunk(&scenario, Deadline::NEVER);
        assert_reproduces(&shrunk, &scenario);
        assert_eq!(shrunk.violation(), conflict.violation());
        assert!(!shrunk.blamed(&scenario, Deadline::NEVER).causes().is_empty(), "{text}");
        kinds.insert(conflict.violation().name());
    }
    assert_eq!(kinds.len(), 5, "{kinds:?}");
}

#[test]
fn a_version_that_fails_has_a_value_unlike_any_integer() {
    let violation = |[o, a, b, m]: [&str; 4]| {
        let text = format!("base {{ {o} }} a {{ {a} }} b {{ {b} }} merge {{ {m} }}");
        let scenario = Scenario::parse("s.merge", text).unwrap();
        conflict_on(&scenario, &Input::default()).map(|conflict| conflict.violation().name())
    };
    let (fails, one, two) = ("return 7 + 0 * fail()", "return 1", "return 2");
    let fails = &format!("proc fail() {{ out[0] := 9; assert false }} {fails}");
    assert_eq!(violation([fails, one, fails, one]), None);
    assert_eq!(violation([fails, one, fails, two]), Some("lost-change"));
    assert_eq!(violation([fails, one, two, two]), Some("incompatible-variants"));
    assert_eq!(violation([one, fails, two, fails]), None);
    assert_eq!(violation([one, fails, two, two]), Some("lost-failure"));
    assert_eq!(violation([one, one, one, fails]), Some("does-not-finish"));
    assert_eq!(violation([one, "assume false", one, fails]), None);
}

/// Of 100 shaped inputs, on how many the program finishes and returns more than 2.
fn large_inputs_that_finish(program: &str) -> usize {
    let scenario = Scenario::from_texts([("p", program); 4]).unwrap();
    let shapes = Shapes::new(&scenario);
    assert_eq!(shapes.input(7, Deadline::NEVER), shapes.input(7, Deadline::NEVER));
    let inputs = (0..100).map(|seed| shapes.input(seed, Deadline::NEVER));
    let counts = inputs.filter(|input| {
        let program = scenario.program(Version::Base);
        let run = crate::lang::interp::execute(program, input, 2_000, Deadline::NEVER);
        run.end == End::Finished && run.state.cell(&"out".into(), &[0.into()], input) > 2.into()
    });
    counts.count()
}

#[test]
fn shaped_inputs_pass_preconditions_without_being_empty() {
    for condition in [
        "forall k in 0..n - 1 :: v[k] < v[k + 1]",
        "forall k in 0..n :: 100 <= v[k] && v[k] <= 200",
        "(forall i in 0..n, j in 0..i :: v[i] != v[j]) && forall k in 0..n :: 0 <= v[k] && v[k] < n",
        "forall i in 0..n, j in 0..n :: m[i][j] == m[j][i]",
        "0 <= low && low < high && high <= n && limit == 1000 && exists k in 0..n :: v[k] == key",
    ] {
        let passing = large_inputs_that_finish(&format!("requires {condition}; return n"));
        assert!(passing >= 10, "only {passing} for {condition}");
    }
}

#[test]
fn shaped_lists_end_and_shaped_trees_are_finite() {
    for program in [
        "s := 3; for (p := head; p != 0; p := p.next) { s++ } return s",
        "fn size(t) = t == 0 ? 0 : size(t.left) + 1 + size(t.right); return size(root) + 3",
    ] {
        assert!(large_inputs_that_finish(program) >= 60, "{program}");
    }
    let length = "s := 0; for (p := head; p != 0; p := p.next) { s++ } return s";
    assert!(large_inputs_that_finish(length) >= 30);
}
