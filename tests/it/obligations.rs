//! What an `unknown` says could not be proved, and what becomes of a wrong hint.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::Value;

use crate::scenarios::OUT_OF_REACH;
use crate::support::Sandbox;

/// Right, with the invariant `2 * s == i * (i - 1)`, which the paper's baseline does not guess.
const SUM: &str = "\
shared { assume n >= 0; s := 0; i := 0;
    while (i < n) { s += i; i++; }
    <?> }
base { out[0] := 2 * s; } a { out[0] := 2 * s; } b { out[0] := 2 * s; }
merge { out[0] := i * (i - 1); }
";

fn report(hint: &str, strategy: &str, status: i32) -> Value {
    let sandbox = Sandbox::with(&[("s.merge", &format!("// A hint:\n{hint}\n{SUM}"))]);
    sandbox
        .run(&["verify", "s.merge", "--format=json", "--strategy", strategy])
        .exits(status)
        .json()
}

fn number(value: &Value) -> i64 {
    value.as_str().unwrap().parse().unwrap()
}

#[test]
fn an_unknown_has_the_claim_its_loop_a_state_and_invariants_that_can_be_pasted() {
    let unknown = report("", "product", 3);
    let claim = &unknown["obligations"][0];
    assert_eq!((&claim["kind"], &claim["line"]), (&"at-the-end".into(), &4.into()));
    assert_ne!(claim["state_after"]["out@base[0]"], claim["state_after"]["out@merge[0]"]);
    let found = unknown["invariants"].as_array().unwrap().iter();
    let found: String =
        found.map(|it| format!("invariant {};", it["invariant"].as_str().unwrap())).collect();
    assert!(found.contains("i@merge == i@base"), "{found}");
    let pasted = report(&format!("{found} invariant 2 * s == i * (i - 1);"), "product", 0);
    assert_eq!(pasted["dropped_invariants"], Value::Null);
}

#[test]
fn a_claim_that_needs_a_contract_is_placed_at_the_recursive_definition() {
    let old = "fn f(n) = n <= 0 ? 0 : f(n - 1) + 1; out[0] := f(x);";
    let text = format!(
        "merge {{ out[0] := x > 0 ? x : 0; }}\nbase {{ {old} }}\na {{ {old} }}\nb {{ {old} }}"
    );
    let verify = ["verify", "s.merge", "--format=json", "--strategy=product"];
    let claim =
        Sandbox::with(&[("s.merge", &text)]).run(&verify).exits(3).json()["obligations"][0].take();
    assert!(claim["message"].as_str().unwrap().ends_with("the calls of `f`"), "{claim}");
    assert_eq!((&claim["line"], &claim["column"]), (&2.into(), &11.into()));
}

#[test]
fn a_false_hint_is_named_at_its_line_with_a_state_of_a_run() {
    let hint = &report("invariant i >= 0 && s@base <= 2;", "auto", 0)["dropped_invariants"][0];
    assert_eq!((&hint["line"], &hint["column"]), (&2.into(), &21.into()));
    assert_eq!(hint["state"], serde_json::json!({ "s@base": "3" }));
}

#[test]
fn a_hint_that_is_not_inductive_is_an_obligation_with_the_trip_that_breaks_it() {
    let hint = &report("invariant s@base != 5;", "product", 3)["obligations"][0];
    assert_eq!((&hint["kind"], &hint["line"]), (&"after-a-trip".into(), &2.into()));
    assert_eq!(number(&hint["state"]["s@base"]) + number(&hint["state"]["i@base"]), 5);
    assert_eq!(hint["state_after"]["s@base"], "5");
    assert_eq!(report("invariant s@a > 0;", "product", 3)["obligations"][0]["kind"], "on-entry");
}

#[test]
fn a_wrong_hint_is_named_while_the_search_goes_on() {
    let sandbox =
        Sandbox::with(&[("s.merge", &format!("invariant slow@merge < 0;\n{OUT_OF_REACH}"))]);
    let mut command = sandbox.command(&["verify", "s.merge", "--timeout=5"]);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let lines: Vec<String> =
        BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap).collect();
    assert_eq!(child.wait().unwrap().code(), Some(3));
    assert!(
        lines[0].starts_with("note: s.merge:1:11: the invariant `slow@merge < 0`"),
        "{lines:?}"
    );
    assert!(lines[1].contains("false on entry, with slow@merge = "), "{lines:?}");
}
