//! Work that must not grow out of bounds, judged by what it gives and what it counts.

use std::fmt::Write;

use serde_json::Value;

use crate::merge::{merge, sandbox};
use crate::support::Sandbox;

const OUTPUTS: usize = 2_000;

/// A scenario that observes `x0`, `x1` and so on, with a statement for each in each version.
fn wide(statement: impl Fn(&str, usize) -> String) -> Sandbox {
    let names: Vec<String> = (0..OUTPUTS).map(|at| format!("x{at}")).collect();
    let mut text = format!("observe {};\n", names.join(", "));
    for version in ["base", "a", "b", "merge"] {
        let body: String = (0..OUTPUTS).map(|at| statement(version, at) + "\n").collect();
        writeln!(text, "{version} {{\n{body}}}").unwrap();
    }
    Sandbox::with(&[("wide.merge", &text)])
}

/// Asserts that just the even outputs are in conflict, and gives the report on them all.
fn even_outputs_conflict(sandbox: &Sandbox) -> Value {
    let report = sandbox.run(&["verify", "wide.merge", "--all-outputs", "--format=json"]).exits(1);
    let outputs = report.json()["outputs"].take();
    for at in 0..OUTPUTS {
        let expected = if at % 2 == 0 { "conflict" } else { "verified" };
        assert_eq!(outputs[format!("x{at}")]["verdict"], expected, "x{at}");
    }
    // The last is neither shrunk on its own nor blamed, and must be as real as the first.
    let last = &outputs[format!("x{}", OUTPUTS - 2)]["conflict"];
    sandbox.write("input.json", last["input"].to_string());
    let run = sandbox.run(&["run", "wide.merge", "--input=input.json", "--format=json"]).json();
    let mut rows = run["outputs"].as_array().unwrap().iter();
    assert_eq!(
        rows.find(|row| row["name"] == last["output"]["name"]).unwrap()["values"],
        last["values"]
    );
    outputs
}

fn longest_input(outputs: &Value) -> usize {
    let inputs = outputs.as_object().unwrap().values().map(|own| &own["conflict"]["input"]);
    inputs.filter_map(|input| Some(input["scalars"].as_object()?.len())).max().unwrap_or(0)
}

fn has_edit(version: &str, at: usize) -> u8 {
    u8::from(version == "a" || (version == "merge" && at % 2 == 1))
}

#[test]
fn conflicts_in_many_outputs_are_shrunk_together() {
    let sandbox =
        wide(|version, at| format!("s += y{at}; x{at} := s + {};", has_edit(version, at)));
    assert!(longest_input(&even_outputs_conflict(&sandbox)) <= 64);
    let report = sandbox.run(&["verify", "wide.merge", "--all-outputs"]).exits(1);
    report.says("1001 of 2001 outputs proved").says("the details of 950 more outputs");
}

#[test]
fn conflicts_that_each_need_their_own_input_do_not_list_all_the_others() {
    let sandbox = wide(|version, at| format!("x{at} := y{at} * {};", 1 + has_edit(version, at)));
    assert!(longest_input(&even_outputs_conflict(&sandbox)) <= 64);
}

#[test]
fn with_no_time_the_library_itself_stops_before_any_query() {
    let text = include_str!("../../examples/loops/running-offset.merge");
    let proof = "mergeproof proof 1 prove base == a for out { slice; product; }";
    let sandbox = Sandbox::with(&[("s.merge", text), ("p.proof", proof)]);
    for (command, status) in
        [(&["verify"][..], 3), (&["test"], 1), (&["check", "--proof=p.proof"], 3)]
    {
        let options = ["s.merge", "--timeout=0", "--emit-smt=queries"];
        sandbox.run(&[command, &options].concat()).exits(status).says("time limit");
    }
    assert!(!sandbox.path("queries").exists());
}

#[test]
fn a_clash_is_reported_without_a_search_for_invariants() {
    let steps = "number[n] := 1; target[n] := 100; n++;\n#// later steps\n%// end of steps
        for (i := 0; i < n; i++) {
            if (number[i] <= level) { continue; }
            present[target[i]] := true;
            level := number[i];
        }\n";
    let step = |target: u8| format!("number[n] := 3; target[n] := {target}; n++;\n");
    let version = |a: &str, b: &str| {
        format!("observe present;\nn := 0;\n{}", steps.replace('#', a).replace('%', b))
    };
    let files = sandbox([&version("", ""), &version(&step(102), ""), &version("", &step(103))]);
    let report = merge(&files, &["--format=json"]).exits(1).says("edit `target` in different ways");
    assert!(report.json()["stats"]["solver_queries"].as_u64().unwrap() < 20, "{}", report.stdout);
}
