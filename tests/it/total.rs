//! The total claim: its verdicts, its reports, its proof files and the side conditions of its rules.

use std::fs;

use mergeproof::certificate::Certificate;
use mergeproof::interp::Input;
use mergeproof::kernel::Kernel;
use mergeproof::verify::check_refutation;

use crate::merge::merge;
use crate::support::{Finished, Sandbox, project_path, snapshot};

fn scenario(name: &str) -> Sandbox {
    let path = project_path(&format!("tests/scenarios/endings/{name}.merge"));
    Sandbox::with(&[("s.merge", &fs::read_to_string(path).unwrap())])
}

fn four(base: &str, a: &str, b: &str, merge: &str) -> Sandbox {
    let text = format!("base {{ {base} }}\na {{ {a} }}\nb {{ {b} }}\nmerge {{ {merge} }}\n");
    Sandbox::with(&[("s.merge", &text)])
}

fn check(sandbox: &Sandbox, proof: &str) -> Finished {
    sandbox.write("s.proof", format!("mergeproof proof 1\n{proof}"));
    sandbox.run(&["check", "s.merge", "--total", "--proof=s.proof", "--timeout=120"])
}

#[test]
fn each_scenario_gets_its_total_label() {
    let folder = project_path("tests/scenarios/endings");
    Sandbox::with(&[]).run(&["test", "--total", folder.to_str().unwrap()]).exits(0);
}

#[test]
fn a_broken_claim_is_a_warning_until_it_is_asked_for() {
    let sandbox = scenario("ends-left-channel-only-broken");
    let report = sandbox.run(&["verify", "s.merge", "--format=json"]).exits(0).json();
    assert_eq!(report["total"]["verdict"], "broken");
    assert_eq!(report["total"]["input"]["scalars"]["n"], "1");
    assert_eq!(report["warnings"][0]["kind"], "merge-does-not-finish");
    let report = sandbox.run(&["verify", "s.merge", "--format=json", "--total"]).exits(1).json();
    assert_eq!(report["conflict"]["kind"], "does-not-finish");
    assert_eq!(report["conflict"]["ends"]["merge"], "never-finishes");
    assert_eq!(report["conflict"]["unfinished"]["merge"]["line"], 40);
}

#[test]
fn reports_show_where_a_run_stays() {
    for name in
        ["ends-zero-stride", "ends-repair-result", "ends-recursive-step", "ends-assume-port-range"]
    {
        let run = scenario(&format!("{name}-broken")).run(&["verify", "s.merge", "--total"]);
        snapshot(&format!("reports/total-{name}"), &run.exits(1).stdout);
    }
}

#[test]
fn loops_in_step_or_counted_need_no_solver() {
    let collatz =
        |last: &str| format!("while (x > 1) {{ x := x % 2 ? 3 * x + 1 : x / 2; }} {last}");
    let counted = |step: &str| format!("for (i := 0; i < n; i += {step}) {{ out[i] := 1; }}");
    let [first, second] = ["out[0] := x;", "out[1] := 2;"];
    let both = collatz(&format!("{first} {second}"));
    for sandbox in [
        four(&collatz(""), &collatz(first), &collatz(second), &both),
        four(&counted("1"), &counted("2"), &counted("1"), &counted("2")),
    ] {
        let report = sandbox.run(&["verify", "s.merge", "--format=json"]).exits(0).json();
        assert_eq!(report["total"]["verdict"], "holds");
        assert_eq!(report["stats"]["solver_queries"], 0);
    }
}

#[test]
fn an_open_claim_changes_no_verdict_and_a_hint_can_close_it() {
    let chase =
        "while (x < 100 && y < 100) { if (f(x, y)) { x += 3; y--; } else { y += 3; x--; } }";
    let sandbox = four("", "", "", chase);
    let report =
        sandbox.run(&["verify", "s.merge", "--format=json", "--timeout=20"]).exits(0).json();
    assert_eq!(report["total"]["verdict"], "unknown");
    assert!(!report["warnings"].to_string().contains("merge-does-not-finish"));
    sandbox.run(&["verify", "s.merge", "--total", "--invariant=decreases(200 - x - y)"]).exits(0);
    sandbox
        .run(&["verify", "s.merge", "--timeout=4", "--invariant=decreases(z)"])
        .says("was dropped");
}

#[test]
fn proofs_and_refutations_are_written_and_checked_under_audit() {
    for name in
        ["ends-binary-search", "ends-zero-stride", "ends-recursive-tree", "ends-mutual-parity"]
    {
        for (suffix, status, words) in [("", 0, "and total"), ("-broken", 1, "runs for ever")] {
            let sandbox = scenario(&format!("{name}{suffix}"));
            sandbox.run(&["verify", "s.merge", "--total", "--proof=s.proof"]).exits(status);
            let words_of =
                ["check", "s.merge", "--total", "--audit", "--proof=s.proof", "--timeout=120"];
            sandbox.run(&words_of).exits(status).says(words);
        }
    }
}

#[test]
fn no_rule_shows_a_hanging_loop_to_end() {
    let sandbox = four("", "", "while (i < n) { i++; }", "while (i < n) { i += d; }");
    let lemma = |body: &str| format!("show merge ends given b {{ {body} }}");
    let pair = "product { loops b#1, merge#1; }";
    for (proof, fault) in [
        (String::new(), "lack `show merge ends given base, a, b`"),
        ("show merge ends given merge { identical; }".to_owned(), "cannot be given"),
        (lemma("identical;"), "no given version has the same code"),
        (lemma("execute;"), "does not follow"),
        (lemma("product;"), "does not follow"),
        (lemma("slice; product;"), "may lose a run"),
        (lemma("summarise merge 1; product;"), "may lose a run"),
        (lemma("peel merge#1 by 1; execute;"), "must be `product`"),
        (lemma(&format!("follow merge#1 by 1; {pair}")), "does not follow"),
        (lemma(&format!("rank merge#1 {{ by n - i; }} {pair}")), "does not follow"),
        (lemma(&format!("rank merge#1 {{ by n@b - i@b; }} {pair}")), "only the variables of merge"),
        (lemma("rank b#1 { by n - i; } product;"), "no loop b#1"),
    ] {
        check(&sandbox, &proof).exits(1).says(fault);
    }
}

#[test]
fn a_measure_must_have_a_lower_bound() {
    let sandbox = four("", "", "", "while (i != 0) { i--; }");
    let proof = "show merge ends { rank merge#1 { by i; } product { loops merge#1 { invariant !_gave_up1@merge; } } }";
    check(&sandbox, proof).exits(1).says("does not follow");
}

#[test]
fn no_rule_shows_an_endless_recursion_to_return() {
    let program = |test: &str| format!("fn f(k) = {test} ? 0 : f(k - 1); x := f(n);");
    let sandbox =
        four(&program("k <= 0"), &program("k <= 0"), &program("k <= 0"), &program("k == 0"));
    let lemma = |body: &str| format!("show merge ends given a {{ {body} }}");
    for (body, fault) in [
        ("identical;", "no given version has the same code"),
        ("execute;", "the claim holds at the end"),
        ("product;", "the claim holds at the end"),
        ("return f@merge { by _f_k; } execute;", "each such call returns"),
        ("return f@merge { when _f_k >= 0; by _f_k; } execute;", "the claim holds at the end"),
        ("return f@merge follows f@a { input _f_k == _f_k; } execute;", "each such call returns"),
        (
            "return f@merge follows f@merge { input _f_k == _f_k; } execute;",
            "the claim holds at the end",
        ),
        ("return f@merge follows f@a { input x == x; } execute;", "no such input"),
        ("return g@merge { } execute;", "no recursive definition"),
    ] {
        check(&sandbox, &lemma(body)).exits(1).says(fault);
    }
    let refute = |n: i32, rest: &str| {
        format!("refute total {{ input n := {n}; diverge f@merge from {rest} }}")
    };
    check(&sandbox, &refute(-1, "1 { invariant _f_k < 0; }")).exits(1).says("runs for ever");
    check(&sandbox, &refute(3, "1 { invariant _f_k > 0; }"))
        .exits(1)
        .says("each such call makes another");
    check(&sandbox, &refute(3, "1 { invariant _f_k < 0; }"))
        .exits(1)
        .says("is false at that point");
    check(&sandbox, &refute(3, "9 { invariant _f_k < 0; }")).exits(1).says("does not get that far");
}

#[test]
fn no_rule_shows_a_loop_that_ends_to_diverge() {
    let sandbox = four("", "", "", "while (i != 9) { i++; turn := 1 - turn; }");
    for (divergence, fault) in [
        ("", "shows no input"),
        ("diverge merge#1 from 1 period 2;", "does not come back"),
        ("diverge merge#1 from 1 period 0;", "does not come back"),
        ("diverge merge#1 from 0;", "does not get that far"),
        ("diverge merge#1 from 10 { invariant i >= 9; }", "does not get that far"),
        ("diverge merge#1 from 1 { invariant i >= 0; }", "does not follow"),
        ("diverge merge#1 from 1 { invariant i > 9; }", "is false at that point"),
        ("diverge merge#1 from 1 { invariant i@a == 0; }", "only the variables of merge"),
    ] {
        check(&sandbox, &format!("refute total {{ {divergence} }}")).exits(1).says(fault);
    }
    let proof = "refute total { input i := 10; diverge merge#1 from 1 { invariant i > 9; } }";
    check(&sandbox, proof).exits(1).says("runs for ever");
}

#[test]
fn merge_gives_none_that_brings_a_hang_back() {
    let program = |first: &str, repair: &str, tested: &str| {
        format!("{first}x := 1;\n{repair}y := 2;\nwhile ({tested} == 0) {{ }}\nout[0] := x;\n")
    };
    let (copy, repair) = ("m := n;\n", "if (n == 0) { n := 1; }\n");
    let files = [program("", "", "n"), program("", repair, "n"), program(copy, "", "m")];
    for flags in [&[][..], &["--total"]] {
        let run = merge(&crate::merge::sandbox(files.clone()), flags).says("clean, but wrong");
        assert_eq!(run.stdout, program(copy, repair, "n"));
    }
}

#[test]
fn a_total_label_that_names_no_verdict_is_refused_and_prose_is_not() {
    let text = |comment: &str| format!("// total: {comment}\n{}", crate::scenarios::RIGHT);
    let sandbox =
        Sandbox::with(&[("typo.merge", &text("hold")), ("prose.merge", &text("the running sum"))]);
    sandbox.run(&["test", "--total", "typo.merge"]).exits(2).says("names no verdict");
    sandbox.run(&["test", "--total", "prose.merge"]).exits(0);
    sandbox.run(&["test", "typo.merge"]).exits(0);
}

#[test]
fn a_divergence_is_checked_on_the_run_that_the_source_makes() {
    let grid = "m[1][0] := 1; m[0][1048576] := 0; while (m[1][0] == 0) { }";
    let stuck = "proc stuck(k) { assume false; stuck(k); } fn f(k) = k <= 0 ? 0 : f(k - 1);
        for (i := 0; i < 3; i++) { y := f(n); }";
    let cancels = "merge#1 from 1 { invariant !f@returns_merge(n + 0 * stuck(0)); }";
    let failing = |code: &str| format!("proc p() {{ assert false; }} fn f(k) = f(k); {code}");
    for (merge, divergence, fault) in [
        (grid, "merge#1 from 1 period 1;", "does not get that far"),
        (&grid.replace("== 0", "== 1"), "merge#1 from 1 period 1;", "runs for ever"),
        (stuck, cancels, "is false at that point"),
        (&failing("y := p() + f(0);"), "f@merge from 1;", "does not get that far"),
        (&failing("y := p() || f(0);"), "f@merge from 1;", "does not get that far"),
        (&failing("y := f(0) + p();"), "f@merge from 1;", "runs for ever"),
    ] {
        let proof = format!("refute total {{ diverge {divergence} }}");
        check(&four("", "", "", merge), &proof).exits(1).says(fault);
    }
}

#[test]
fn a_seeded_input_is_not_mistaken_for_zeros() {
    let program = crate::kernel::pair("", "while (i < 50 || g(i) != 7) { i++; }");
    let text = "mergeproof proof 1 refute total { diverge merge#1 from 1; }";
    let mut certificate = Certificate::parse("s.proof", text).unwrap();
    let refutes = |certificate: &Certificate| {
        check_refutation(&mut Kernel::new(&program, &crate::kernel::settings()), certificate)
            .is_ok()
    };
    assert!(refutes(&certificate));
    certificate.refutation.as_mut().unwrap().input = Input::seeded(1);
    assert!(!refutes(&certificate));
}
