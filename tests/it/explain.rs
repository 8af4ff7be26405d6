//! `explain`, and the products that a proof used.

use serde_json::Value;

use crate::scenarios::{RIGHT, TWICE};
use crate::support::{Sandbox, project_path, snapshot};

const LIMIT: &str = "--timeout=120";

fn example(path: &str) -> Sandbox {
    let text = std::fs::read_to_string(project_path("examples").join(path)).unwrap();
    Sandbox::with(&[("s.merge", &text)])
}

fn steps<'a>(step: &'a Value, rule: &str) -> Vec<&'a Value> {
    let below = step["premises"].as_array().unwrap().iter().flat_map(|own| steps(own, rule));
    (step["rule"] == rule).then_some(step).into_iter().chain(below).collect()
}

fn derivation(sandbox: &Sandbox, options: &[&str]) -> Value {
    let run = sandbox.run(&[&["explain", "s.merge", "--format=json", LIMIT], options].concat());
    run.exits(0).json()["derivation"].take()
}

fn first_lines(step: &Value) -> Vec<u64> {
    step["lines"].as_array().unwrap().iter().map(|own| own["first"].as_u64().unwrap()).collect()
}

#[test]
fn the_papers_overview_reads_line_by_line() {
    let sandbox = example("paper/trigger-actions.merge");
    for (strategy, format) in
        [("compositional", "human"), ("auto", "human"), ("compositional", "latex")]
    {
        let run =
            sandbox.run(&["explain", "s.merge", "--strategy", strategy, "--format", format, LIMIT]);
        snapshot(&format!("explain/trigger-actions-{strategy}-{format}"), &run.exits(0).stdout);
    }
}

#[test]
fn json_has_the_rules_lines_facts_summaries_and_dischargers() {
    let tree = derivation(&example("paper/trigger-actions.merge"), &["--strategy=compositional"]);
    let summary = steps(&tree, "summary")[0];
    assert_eq!(first_lines(summary), [7]);
    assert_eq!(summary["summaries"][0]["depends_on"], serde_json::json!(["head", "queue"]));
    let last = steps(&tree, "hole").pop().unwrap();
    let has = |facts: &str| {
        last[facts].as_array().unwrap().contains(&"time@a == time@merge == target".into())
    };
    assert!(has("after") && !has("before"), "{last}");
    assert_eq!(steps(&tree, "loops")[0]["obligations"][1]["by"], "rewriting");
    assert_eq!(steps(&tree, "product")[0]["obligations"][0]["by"], "solver");
}

#[test]
fn a_statement_keeps_its_line_when_its_twin_is_sliced_away() {
    let sandbox = Sandbox::with(&[
        (
            "s.merge",
            "shared {\nx := 0;\ny := 7;\nx := 0;\n<?>\n}\nbase { out[0] := x; } a { out[0] := x; }\nb { out[0] := x; } merge { out[0] := 0 - x; }",
        ),
        ("p", "mergeproof proof 1 prove conflict-free for out { slice; product; }"),
    ]);
    let tree = derivation(&sandbox, &["--proof=p"]);
    assert_eq!(steps(&tree, "slice")[0]["lines"][0]["last"], 3);
    assert_eq!(first_lines(steps(&tree, "shared")[0]), [4]);
}

#[test]
fn a_given_proof_is_explained_only_if_it_is_accepted() {
    let sandbox = example("proofs/peak.merge");
    sandbox.write("p", std::fs::read(project_path("examples/proofs/peak.proof")).unwrap());
    assert!(!steps(&derivation(&sandbox, &["--proof=p"]), "loops").is_empty());
    sandbox.run(&["product", "s.merge", "--proof=p", LIMIT]).exits(0).says("// The product of");
    sandbox.write("p", "mergeproof proof 1 prove base == merge for out { identical; }");
    let run = sandbox.run(&["explain", "s.merge", "--proof=p", LIMIT]).exits(1).says("rejected");
    assert!(!run.stdout.contains("lemma 1"), "{}", run.stdout);
}

#[test]
fn an_induction_shows_each_contract() {
    let count = |step| format!("fn f(n) = n <= 0 ? 0 : {step}; out[0] := f(x);");
    let (old, new) = (count("f(n - 1) + 2"), count("1 + f(n - 1) + 1"));
    let proof = "mergeproof proof 1
        prove base == a for out and base == b for out { identical; }
        prove base == merge for out {
            unfold 1;
            induction { calls f@base, f@merge {
                given _f_n@old_base == _f_n@old_merge;
                ensures _f_result@base == _f_result@merge;
            } }
            product;
        }";
    let text = format!("base {{ {old} }}\na {{ {old} }}\nb {{ {old} }}\nmerge {{ {new} }}");
    let tree = derivation(&Sandbox::with(&[("s.merge", &text), ("p", proof)]), &["--proof=p"]);
    let contract = &steps(&tree, "induction")[0]["premises"][0];
    assert_eq!(first_lines(contract), [1, 4]);
    assert_eq!(contract["after"][0], "_f_result@base == _f_result@merge");
    assert_eq!(contract["obligations"].as_array().unwrap().len(), 1);
}

#[test]
fn a_total_proof_shows_why_the_merge_ends() {
    let text = "base { out[0] := 0; } a { out[0] := 0; } b { out[0] := 0; }
                merge { while (x > 0) { x := x / 2; } out[0] := 0; }";
    let sandbox = Sandbox::with(&[("s.merge", text)]);
    assert!(steps(&derivation(&sandbox, &[]), "ending").is_empty());
    let tree = derivation(&sandbox, &["--total"]);
    assert_eq!(first_lines(steps(&tree, "rank")[0]), [2]);
    let ranked = steps(&tree, "ending").into_iter().find(|own| !steps(own, "rank").is_empty());
    assert_eq!(steps(ranked.unwrap(), "product")[0]["obligations"][0]["by"], "solver");
    assert!(tree["text"].as_str().unwrap().ends_with("total too"), "{tree}");
}

#[test]
fn a_long_derivation_folds_its_routine_steps() {
    let version = |step: usize| -> String {
        (0..40).map(|at| format!("x{at} := y + {}; out[{at}] := x{at};\n", at * step)).collect()
    };
    let (old, new) = (version(0), version(1));
    let text = format!("base {{ {old} }} a {{ {new} }} b {{ {old} }} merge {{ {new} }}");
    let sandbox = Sandbox::with(&[("s.merge", &text)]);
    let explain = ["explain", "s.merge", "--strategy=compositional", LIMIT];
    let folded = sandbox.run(&explain).exits(0).says("more routine steps").stdout;
    let whole = sandbox.run(&[&explain[..], &["--unfold"]].concat()).exits(0).stdout;
    assert!(folded.lines().count() < 60 && whole.matches("[hole]").count() == 39, "{folded}");
}

#[test]
fn a_conflict_has_no_derivation_and_exits_as_verify_does() {
    let sandbox = Sandbox::with(&[("s.merge", TWICE), ("right.merge", RIGHT)]);
    sandbox.run(&["explain", "s.merge", LIMIT]).exits(1).says("lost-change");
    assert_eq!(sandbox.run(&["explain", "s.merge", "--format=latex", LIMIT]).exits(1).stdout, "");
    sandbox.run(&["product", "s.merge", "--used", LIMIT]).exits(1).says("lost-change");
    sandbox.run(&["product", "right.merge", "--used", LIMIT]).exits(0).says("needs no product");
}

#[test]
fn the_products_that_were_used_are_of_two_versions() {
    let run = example("loops/running-offset.merge").run(&["product", "s.merge", "--used", LIMIT]);
    run.exits(0).says("while (i@base < n@base || i@a < n@a) {").says("product of b and merge");
}
