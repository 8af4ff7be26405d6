//! The JSON report, on which scripts depend.

use std::fs;

use serde_json::{Value, json};

use crate::scenarios::{OUT_OF_REACH, RIGHT, TWICE};
use crate::support::{Sandbox, project_path};

fn report(scenario: &str, options: &[&str], status: i32) -> Value {
    let args = [&["verify", "s.merge", "--format", "json"], options].concat();
    let finished = Sandbox::with(&[("s.merge", scenario)]).run(&args).exits(status);
    assert_eq!(finished.stderr, "");
    let report = finished.json();
    assert_eq!(report["schema"], 1);
    assert!(report["warnings"].is_array());
    report
}

#[test]
fn a_conflict_has_the_documented_fields() {
    let report = report(TWICE, &[], 1);
    assert_eq!(report["verdict"], "conflict");
    let conflict = &report["conflict"];
    assert_eq!(conflict["kind"], "lost-change");
    assert_eq!(conflict["lost"], json!(["a", "b"]));
    assert_eq!(conflict["output"], json!({ "name": "out", "index": "0" }));
    assert_eq!(conflict["values"], json!({ "base": "0", "a": "1", "b": "1", "merge": "2" }));
    assert_eq!(
        conflict["input"],
        json!({ "scalars": { "x": "0" }, "arrays": {}, "functions": {} })
    );
    for field in ["holes", "solver_queries", "milliseconds"] {
        assert!(report["stats"][field].is_u64(), "{field}");
    }
}

#[test]
fn the_kind_is_the_first_that_fits() {
    for ([a, b, merge], kind, lost) in [
        ([1, 2, 3], "incompatible-variants", json!(["a", "b"])),
        ([0, 2, 0], "lost-change", json!(["b"])),
        ([0, 0, 3], "new-behaviour", json!([])),
    ] {
        let text = format!(
            "observe t; base {{t := 0;}} a {{t := {a};}} b {{t := {b};}} merge {{t := {merge};}}"
        );
        let conflict = &report(&text, &[], 1)["conflict"];
        assert_eq!((&conflict["kind"], &conflict["lost"]), (&json!(kind), &lost));
        assert_eq!(conflict["output"], json!({ "name": "t" }));
    }
}

#[test]
fn the_input_is_small_and_has_nothing_irrelevant() {
    let text = "shared { noise := f(q[n]) + y; out[1] := noise; out[0] := 0; <?> }
        base { } a { } b { } merge { if (x > 1000 && x < 2000000 && u == w && u > 3) { out[0] := 1; } }";
    let scalars = json!({ "u": "4", "w": "4", "x": "1001" });
    let expected = json!({ "scalars": scalars, "arrays": {}, "functions": {} });
    assert_eq!(report(text, &[], 1)["conflict"]["input"], expected);
}

#[test]
fn the_other_verdicts_have_their_fields() {
    let verified = report(RIGHT, &[], 0);
    assert_eq!((&verified["verdict"], verified.get("conflict")), (&json!("verified"), None));

    let unknown = report(OUT_OF_REACH, &["--timeout", "0.3"], 3);
    assert!(unknown["verdict"] == "unknown" && unknown["reason"].is_string());

    let error = report("base { }\na { x := ; } b { } merge { }", &[], 2);
    let first = &error["diagnostics"][0];
    assert!(error["verdict"] == "error" && first["message"].is_string());
    assert_eq!(
        [&first["file"], &first["line"], &first["column"]],
        [&json!("s.merge"), &json!(2), &json!(10)]
    );

    let no_solver = report(RIGHT, &["--strategy=product", "--solver=./absent"], 4);
    assert!(no_solver["verdict"] == "error" && no_solver["diagnostics"][0]["message"].is_string());
}

#[test]
fn all_outputs_gives_a_verdict_for_each_name() {
    let text = "observe s, t; base { s := 0; t := 0; } a { s := 1; t := 0; }
        b { s := 0; t := 1; } merge { s := 0; t := 1; }";
    let outputs = &report(text, &["--all-outputs"], 1)["outputs"];
    assert_eq!(outputs["s"]["conflict"]["lost"], json!(["a"]));
    assert_eq!(outputs["t"], json!({ "verdict": "verified" }));
}

#[test]
fn a_warning_has_a_place_and_an_input_that_run_reads() {
    let text = RIGHT.replace("merge { ", "merge { assume x != 2; ");
    let report = report(&text, &[], 0);
    let warning = &report["warnings"][0];
    assert_eq!((&warning["kind"], &warning["line"]), (&json!("merge-does-not-finish"), &json!(4)));
    let sandbox = Sandbox::with(&[("s.merge", &text), ("report.json", &report.to_string())]);
    sandbox.run(&["run", "s.merge", "--input", "report.json"]).exits(3).says("merge does not");
}

fn saved(name: &str) -> String {
    fs::read_to_string(project_path("tests/fixtures/schema-1").join(name)).unwrap()
}

#[test]
fn saved_reports_and_inputs_still_run() {
    for (file, base, a) in
        [("report.json", "3", "4"), ("input.json", "37", "100000000000000000037")]
    {
        let sandbox = Sandbox::with(&[("s.merge", &saved("scenario.merge")), (file, &saved(file))]);
        let runs =
            sandbox.run(&["run", "s.merge", "--format=json", "--input", file]).exits(0).json();
        assert_eq!(
            runs["outputs"][0]["values"],
            json!({ "base": base, "a": a, "b": base, "merge": base })
        );
    }
}

#[test]
fn a_report_keeps_every_field_of_a_saved_one() {
    fn keeps(new: &Value, old: &Value, path: &str) {
        assert_eq!(std::mem::discriminant(new), std::mem::discriminant(old), "{path}");
        for (key, old) in old.as_object().into_iter().flatten() {
            keeps(&new[key], old, &format!("{path}.{key}"));
        }
        if let Some(old) = old.get(0) {
            keeps(&new[0], old, &format!("{path}[0]"));
        }
    }
    let old = serde_json::from_str(&saved("report.json")).unwrap();
    keeps(&report(&saved("scenario.merge"), &[], 1), &old, "report");
}
