//! Merges that run for ever where base and both variants finish.

use crate::merge::merge;
use crate::support::Sandbox;

/// A moves the loop's step to the end of its body, and B skips the rest of the body under `guard`.
fn step_skipped_under(guard: &str) -> Sandbox {
    let program = |early: &str, skip: &str, late: &str| {
        format!(
            "k := 0; while (k < n) {{ v := item[k]; {early} w := f(v); {skip} s += w; {late} }}"
        ) + "out[0] := s;"
    };
    let skip = format!("if ({guard}) {{ continue; }}");
    Sandbox::with(&[
        ("base.imp", &program("k++;", "", "")),
        ("a.imp", &program("", "", "k++;")),
        ("b.imp", &program("k++;", &skip, "")),
        ("merge.imp", &program("", &skip, "k++;")),
    ])
}

#[test]
fn verify_warns_of_a_merge_that_hangs_on_a_rare_input() {
    for guard in [
        r#"kind[v] == "retired" && region[v] == "north" && age[v] > 90"#,
        "n > 9 && p[v] + q[v] == 9001 && p[v] - q[v] == 1235",
    ] {
        let report = step_skipped_under(guard).run(&["verify", ".", "--format=json"]).json();
        assert_eq!(report["warnings"][0]["kind"], "merge-does-not-finish", "{report:#}");
    }
}

#[test]
fn no_solver_is_asked_when_the_merge_loops_as_a_variant_does() {
    let program = |guard: &str, last: &str| {
        format!("for (k := 0; k < n; k++) {{ {guard} s += k; }} out[0] := s; {last}")
    };
    let (guard, last) = ("if (p[k] + q[k] == 9001) { break; }", "out[1] := n;");
    let sandbox = Sandbox::with(&[
        ("base.imp", &program("", "")),
        ("a.imp", &program(guard, "")),
        ("b.imp", &program("", last)),
        ("merge.imp", &program(guard, last)),
    ]);
    let report = sandbox.run(&["verify", ".", "--format=json"]).exits(0).json();
    assert_eq!(report["stats"]["solver_queries"], 0);
}

#[test]
fn a_merge_that_hangs_on_a_rare_input_is_not_given() {
    let sandbox = step_skipped_under("p[v] + q[v] == 9001 && p[v] - q[v] == 1235");
    merge(&sandbox, &["-o", "a.imp"]).exits(1);
}

#[test]
fn a_bound_raised_past_where_the_counter_wraps_stops_the_driver() {
    for (old, wrap, new) in [(200, 256, 300), (20_000, 32_768, 40_000)] {
        let program = |bound: i32, step: &str| {
            format!(
                "i := 0;\nwhile (i < {bound}) {{\n  x := 0;\n  i := {step};\n}}\nout[0] := x;\n"
            )
        };
        let wrapped = format!("(i + 1) % {wrap}");
        let files = [program(old, "i + 1"), program(new, "i + 1"), program(old, &wrapped)];
        let run = merge(&crate::merge::sandbox(files), &["-o", "a.imp"]).exits(1);
        run.says("does not finish where base, A and B do");
    }
}
