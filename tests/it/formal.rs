//! Conflicts and merges with assertions, preconditions, fields and grids.

use serde_json::json;

use crate::support::{Finished, Sandbox, snapshot};

fn verify(scenario: &str, args: &[&str]) -> Finished {
    Sandbox::with(&[("s.merge", scenario)]).run(&[&["verify", "s.merge"], args].concat()).exits(1)
}

/// The report on a merge that alone returns 1, and only when `condition` holds.
fn report_when(definitions: &str, condition: &str) -> String {
    let text = format!(
        "{definitions}\nshared {{ out[0] := 0; <?> }} base {{ }} a {{ }} b {{ }}\n\
         merge {{ if ({condition}) {{ return 1; }} }}"
    );
    verify(&text, &[]).stdout
}

#[test]
fn a_wrong_ending_has_ends_and_no_output() {
    let text = "base { }\na { assert x != 0; }\nb { }\nmerge { }";
    let report = verify(text, &["--format=json"]).json();
    let conflict = &report["conflict"];
    assert_eq!((&conflict["kind"], &conflict["lost"]), (&json!("lost-failure"), &json!(["a"])));
    let ends =
        json!({"base": "finished", "a": "assert-failed", "b": "finished", "merge": "finished"});
    assert_eq!(conflict["ends"], ends);
    assert_eq!(conflict["failed_assertions"]["a"]["line"], 2);
    assert!(conflict.get("output").is_none() && conflict.get("values").is_none());

    let sandbox = Sandbox::with(&[("s.merge", text), ("report.json", &report.to_string())]);
    sandbox.run(&["run", "s.merge", "--input=report.json"]).says("conflict (lost-failure)");
    sandbox.write("s.merge", format!("// expect: conflict lost-failure\n{text}"));
    sandbox.run(&["test", "s.merge"]).exits(0);
}

#[test]
fn a_version_that_fails_has_no_value() {
    let text = "shared { <?> return 1; }\nbase  { assert x; }\na     { if (!x) { return 2; } }\n\
                b     { assert x; }\nmerge { }";
    let values = json!({"base": null, "a": "2", "b": null, "merge": "1"});
    assert_eq!(verify(text, &["--format=json"]).json()["conflict"]["values"], values);
    snapshot("reports/lost-repair", &verify(text, &[]).stdout);
}

#[test]
fn an_input_is_shown_with_its_shape() {
    let length = "fn length(p) = p == 0 ? 0 : 1 + length(p.next);";
    let list = report_when(length, "length(head) == 2 && head.next.val == 1");
    assert!(list.contains("{.val = 1} -> 0  (along .next)\n"), "{list}");

    let size = "fn size(t) = t == 0 ? 0 : 1 + size(t.left) + size(t.right);";
    let tree = report_when(size, "size(root) == 2 && root.left != 0");
    assert!(tree.contains("\n    .left -> ") && tree.contains("\n      .right -> 0\n"), "{tree}");

    let grid = report_when("requires m[0][0] == 1 && m[0][1] == 2 && m[1][1] == 3;", "true");
    assert!(grid.contains("  m    [0]  [1]\n  [0]  1    2\n  [1]  0    3\n"), "{grid}");
}

#[test]
fn a_conflict_that_rests_on_an_undefined_max_says_so() {
    let report = report_when("", "max(x, y) < x");
    assert!(report.contains("`max` has no definition, so it is uninterpreted"), "{report}");
    assert!(report.contains("fn max(x, y) = x > y ? x : y;"), "{report}");
    assert!(!report_when("", "x == 0 && abs(x) == 0").contains("uninterpreted"));
}

fn merge([base, a, b]: [&str; 3]) -> Finished {
    let sandbox = Sandbox::with(&[("base.imp", base), ("a.imp", a), ("b.imp", b)]);
    sandbox.run(&["merge", "--timeout=120", "base.imp", "a.imp", "b.imp"])
}

#[test]
fn a_merge_adds_only_the_semicolons_that_it_needs() {
    let with = |more: &str| format!("if p then {{\n    out[0] ≔ 1{more}\n}}\n");
    let [a, b] = [";\n    out[1] ≔ 2", ";\n    q.val ≔ 3"];
    let merged = merge([&with(""), &with(a), &with(b)]).exits(0);
    assert_eq!(merged.stdout, with(&[a, b].concat()));
}

#[test]
fn a_merge_keeps_both_preconditions_and_never_blends_two() {
    let with = |lines: &str| format!("requires n > 0;\n{lines}out[0] := n.val;\n");
    let [a, b] = ["requires x > 0;\n", "requires y > 0;\n"];
    assert_eq!(merge([&with(""), &with(a), &with(b)]).exits(0).stdout, with(&[a, b].concat()));
    let [a, b] = ["n > 1", "k > 0"].map(|edited| with("").replace("n > 0", edited));
    merge([&with(""), &a, &b]).exits(1).says("requires n > 0");
}

#[test]
fn a_merge_puts_a_check_where_no_path_skips_it() {
    let [base, early, check] = ["return x;\n", "if (x <= 0) { return x; }\n", "assert x >= 0;\n"];
    let merged = merge([base, &[early, base].concat(), &[check, base].concat()]).exits(0);
    assert_eq!(merged.stdout, [check, early, base].concat());
}

#[test]
fn variants_that_repair_a_failure_differently_are_incompatible() {
    let repair = |value| format!("if (x == 0) {{ return {value}; }}\nreturn 9;\n");
    let stopped = merge(["assert x != 0;\nreturn 9;\n", &repair(1), &repair(2)]);
    stopped.exits(1).says("to different values").says("fails");
}
