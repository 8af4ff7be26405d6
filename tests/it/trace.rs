//! `run --trace`.

use serde_json::{Value, json};

use crate::scenarios::{RIGHT, TWICE};
use crate::support::{Sandbox, snapshot};

fn traced(text: &str, status: i32) -> Value {
    let sandbox = Sandbox::with(&[("s.merge", text)]);
    sandbox
        .run(&["run", "s.merge", "--trace", "--format=json", "--set", "x=1"])
        .exits(status)
        .json()
}

/// The line and the message of the departure, where only the merge differs from base.
fn departure(base: &str, merge: &str, status: i32) -> (Value, String) {
    let text = format!("base {{ {base} }} a {{ {base} }} b {{ {base} }} merge {{\n{merge} }}");
    let departure = traced(&text, status)["departure"].take();
    (departure["line"].clone(), departure["message"].as_str().unwrap().to_owned())
}

#[test]
fn one_program_shows_each_step_and_what_it_changes() {
    let text = "proc twice(v) { var w := 2 * v; return w; }\nfor (i := 0; i < 3; i++) {\n    if (i == 1) { continue; }\n    m[i][0], t := twice(i), \"ok\";\n}\nassert t != 0;\nreturn i;\n";
    let sandbox = Sandbox::with(&[("p.imp", text)]);
    snapshot("cli/run-trace", &sandbox.run(&["run", "p.imp", "--trace"]).exits(0).stdout);
}

#[test]
fn each_run_has_a_trace_and_a_right_merge_has_no_departure() {
    let report = traced(TWICE, 0);
    assert_eq!(report["runs"]["a"]["trace"][0]["changes"], json!({ "x": "2" }));
    assert_eq!(report["departure"]["steps"], json!({ "base": 0, "a": 1, "b": 0, "merge": 1 }));
    assert_eq!(traced(RIGHT, 0)["departure"], Value::Null);
}

#[test]
fn the_mark_is_at_the_cause_and_not_at_a_harmless_difference() {
    let (line, message) = departure(
        "t := 1; y := x; z := y; out[0] := z;",
        "t := 2;\ny := x + 4;\nz := y;\nout[0] := z;",
        0,
    );
    assert_eq!(line, 3);
    assert!(message.ends_with("y is 5, where it is 1 in base, a and b"), "{message}");
}

#[test]
fn a_wrong_branch_a_stray_jump_and_a_failure_are_traced_back() {
    let (line, message) =
        departure("if (x > 0) { out[0] := 1; }", "if (x > 1) {\nout[0] := 1; }", 0);
    assert!(line == 2 && message.contains("the condition is false"), "{message}");
    let (line, message) = departure("y := 1; out[0] := 1;", "y := 1;\nreturn;\nout[0] := 1;", 0);
    assert!(line == 3 && message.contains("the jump is taken"), "{message}");
    let (line, message) = departure("d := x; assert d != 0;", "d := x - 1;\nassert d != 0;", 3);
    assert!(line == 2 && message.contains("d is 0"), "{message}");
}

#[test]
fn a_statement_stands_beside_itself_rather_than_beside_another_write() {
    let once = "y := x + 4; out[0] := y;";
    let text = format!(
        "base {{ {once} }} a {{ {once} }} b {{ {once} }} merge {{ y := x + 4; y--; out[0] := y; }}"
    );
    assert_eq!(traced(&text, 0)["departure"]["steps"], json!({ "merge": 1 }));
}

#[test]
fn an_endless_run_has_a_trace_of_limited_length() {
    let sandbox = Sandbox::with(&[("p.imp", "while (true) { x++; }")]);
    let run = sandbox
        .run(&["run", "p.imp", "--trace", "--fuel=50000"])
        .exits(3)
        .says("limit of 10000 steps");
    assert!(run.stdout.lines().count() < 10_010);
}
