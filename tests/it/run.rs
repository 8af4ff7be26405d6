//! The interpreter, through `mergeproof run`.

use crate::scenarios::TWICE;
use crate::support::{Finished, Sandbox, snapshot};

fn run(program: &str, args: &[&str]) -> Finished {
    Sandbox::with(&[("p.imp", program)]).run(&[&["run", "p.imp"], args].concat())
}

/// Asserts the value that the program returns.
#[track_caller]
fn returns(program: &str, value: &str) {
    assert_eq!(run(program, &[]).exits(0).stdout, format!("out[0] = {value}\n"), "{program}");
}

#[test]
fn arithmetic_is_exact_euclidean_and_total() {
    returns("return -7 / 2 * 100 + -7 % 2 * 10 + 7 / -2;", "-393");
    returns("return 5 / 0 + 5 % 0;", "5");
    returns("return (2 && 3) + (0 || -1) + !7 + (2 < 3);", "3");
    returns("x := 4294967296; return x * x * x;", "79228162514264337593543950336");
}

#[test]
fn jumps_act_on_the_innermost_loop() {
    returns("for (i := 0; i < 5; i++) { if (i % 2) { continue; } s += i; } return s;", "6");
    returns("for (; i < 3; i++) { for (;;) { s++; break; } } return s;", "3");
    returns("do { s++; continue; } while (0); return s;", "1");
    returns("while (true) { return 4; } return 5;", "4");
}

#[test]
fn simultaneous_assignment_reads_everything_first() {
    returns("x := 1; y := 2; x, y := y, x; return x * 10 + y;", "21");
    returns("i, q[i] := 3, 7; return q[0];", "7");
    returns("x, x := 1, 2; return x;", "2");
}

#[test]
fn a_call_keeps_its_parameters_and_vars_to_itself() {
    returns("proc p(x) { x++; var t := x; g := t; } x := 5; t := 7; p(1); return x + t + g;", "14");
    returns("proc q() { return x; } proc p(x) { r := q(); } x := 5; p(1); return r;", "5");
    returns(
        "proc p() { if (false) { var t := 1; } t++; return t; } r := p(); r := p(); return r;",
        "1",
    );
    returns("proc p() { while (true) { return; } } r := 9; r := p(); return r;", "0");
    returns("proc p() { i := 1; return 8; } q[i] := p(); return q[0];", "8");
    returns("const K = 2; const L = K * K; fn f(K) = K + L; return f(10);", "14");
}

#[test]
fn only_the_programs_own_texts_are_shown_as_text() {
    returns(r#"return "a \"b\"";"#, r#""a \"b\"""#);
    returns("return 321;", "321");
}

#[test]
fn set_overrides_the_input_file_which_overrides_the_seed() {
    let program = "out[0] := x; out[1] := y; out[2] := q[5]; out[3] := f(1, 2);";
    let input = r#"{"scalars": {"x": "11", "y": 12}, "arrays": {"q": {"default": "13"}}}"#;
    let sandbox = Sandbox::with(&[("p.imp", program), ("input.json", input)]);
    let args = ["run", "p.imp", "--input=input.json", "--seed=1", "--set=x=-1", "--set=f(1,2)=14"];
    let printed = sandbox.run(&args).exits(0).stdout;
    assert_eq!(printed, "out[0] = -1\nout[1] = 12\nout[2] = 13\nout[3] = 14\n");
}

#[test]
fn a_seed_fixes_the_input() {
    let program = "for (i := 0; i < 20; i++) { out[i] := q[i]; }";
    let with_seed = |seed| run(program, &["--seed", seed]).exits(0).stdout;
    assert_eq!(with_seed("1"), with_seed("1"));
    assert_ne!(with_seed("1"), with_seed("2"));
}

#[test]
fn a_run_that_does_not_finish_says_why() {
    run("\nassume x;", &[]).exits(3).says("`assume` is false at p.imp:2:1");
    run("while (true) { }", &[]).exits(3).says("out of fuel");
    run("for (; i < 100; i++) { }", &["--fuel", "50"]).exits(3).says("out of fuel");
    run("x := 2; while (true) { x := x * x; }", &[]).exits(3).says("bits");
}

#[test]
fn mistakes_in_the_input_are_named() {
    run("return x;", &["--set", "x=1.5"]).exits(2).says("1.5");
    run("return x;", &["--input", "absent.json"]).exits(2).says("absent.json");
    run("return x;", &["--input", "p.imp"]).exits(2).says("not JSON");
    run("return x;", &["--set", "y=1"]).exits(0).says("scalar `y`, which is never used");
}

#[test]
fn four_versions_run_side_by_side() {
    let stuck = TWICE.replace("merge { ", "merge { assume x != 3; ");
    let sandbox = Sandbox::with(&[("s.merge", &stuck)]);
    snapshot("cli/run-four", &sandbox.run(&["run", "s.merge", "--set", "x=10"]).exits(0).stdout);
    snapshot(
        "cli/run-unfinished",
        &sandbox.run(&["run", "s.merge", "--set", "x=3"]).exits(3).stdout,
    );
    snapshot("cli/run-json", &sandbox.run(&["run", "s.merge", "--format=json"]).exits(0).stdout);
}

#[test]
fn what_is_printed_of_long_numbers_is_bounded() {
    let long = "9".repeat(9_000);
    let program = format!("x := {long}; for (; i < 50000; i++) {{ out[i] := x; }} out[i] := 5;");
    let printed = run(&program, &[]).exits(0).says("not shown: 49889 more outputs").stdout;
    assert!(printed.len() < 1_100_000 && printed.contains("out[50000] = 5\n"));
    assert_eq!(run(&program, &["--format=json"]).json()["omitted_outputs"], 49_889);
}

#[test]
fn quantifiers_range_upwards_over_a_private_name() {
    returns(
        "i := 7; return (forall i in 2..2 :: false) + 10 * (exists i in 0..3 :: i == 3) + i",
        "8",
    );
    returns("proc p(i) { return exists i in i..i + 2, j in 0..i :: j == 4 } return p(4)", "1");
    returns("return (0 ==> 0) + (2 ==> 3) + (1 ==> 0)", "2");
    returns("return exists i in 0..1000000000000000000000000 :: i == 5", "1");
    run("return forall i in 0..1000000000000000000000000 :: true", &["--fuel=99"])
        .exits(3)
        .says("out of fuel (see --fuel) in the quantifier at p.imp:1:8");
}

#[test]
fn procedures_in_expressions_run_from_left_to_right_and_only_when_needed() {
    let next = |rest: &str| format!("proc next() {{ c++; return c }} {rest}");
    returns(&next("return c * 100 + next() * 10 + next() + c * 1000"), "2012");
    returns(&next("m[next()][next()] += next(); return m[1][2] * 10 + c"), "33");
    returns(&next("c += next(); return c"), "1");
    returns(&next("v[next()], v[next()] := next(), next(); return v[1] * 10 + v[2]"), "34");
    returns(
        &next("x := 0 && next(); x := 1 || next(); x := 0 ==> next(); return 1 ? c : next()"),
        "0",
    );
    returns(&next("while next() < 5 do { } return c"), "5");
}

#[test]
fn grids_and_fields_are_arrays() {
    returns(
        "next := 5; p.next := 3; p.next.val := 4; m[1][2] := 6; return next + 3.val + m[2][1]",
        "9",
    );
    let program = "observe .val, m; 1.val += 1.next.val; m[0][-1] := m[1][2]";
    let input = r#"{"arrays": {".next": {"1": "2"}, "m": {"1,2": "7"}}}"#;
    let sandbox = Sandbox::with(&[("p.imp", program), ("input.json", input)]);
    let args = ["run", "p.imp", "--input=input.json", "--set=.val[2]=5"];
    assert_eq!(sandbox.run(&args).exits(0).stdout, ".val[1] = 5\nm[0][-1] = 7\n");
    let json = sandbox.run(&[&args[..], &["--format=json"]].concat()).json();
    assert_eq!(json["outputs"][1]["index"], "0,-1");
}

#[test]
fn recursion_is_deep_and_bounded() {
    returns("proc p(k) { var t := k; if k > 0 { p(k - 1) } return t } return p(3)", "3");
    returns("fn e(n) = n == 0 || o(n - 1); fn o(n) = n != 0 && e(n - 1); return e(10)", "1");
    returns("proc d(k) { if k == 0 { return 0 } return 1 + d(k - 1) } return d(100000)", "100000");
    run("fn f(x) = f(x + 1); return f(0)", &[])
        .exits(3)
        .says("out of fuel at the limit on the depth");
    run("fn f(n) = n < 2 ? 1 : f(n - 1) + f(n - 2); return f(90)", &["--fuel=999"])
        .exits(3)
        .says("out of fuel (see --fuel) in the recursive call");
}

#[test]
fn a_false_assertion_or_precondition_is_named() {
    run("x := 1;\nassert x < 1", &[])
        .exits(3)
        .says("program fails: an `assert` is false at p.imp:2:1");
    assert_eq!(
        run("assert x", &["--format=json"]).json()["runs"]["program"]["end"],
        "assert-failed"
    );
    run("requires n > 0; return n", &[]).exits(3).says("a `requires` is false at p.imp:1:1");
    let sandbox = Sandbox::with(&[("s.merge", "base { } a { assert x } b { } merge { }")]);
    sandbox
        .run(&["run", "s.merge"])
        .exits(3)
        .says("conflict (lost-failure): the merge should fail");
}
