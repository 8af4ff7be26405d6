//! Small cases that tell the trusted code from slightly wrong versions of it.

use mergeproof::certificate::{Certificate, Part};
use mergeproof::kernel::{Error, Fault, Kernel, Rejection, check};
use mergeproof::program::Program;
use mergeproof::scenario::Scenario;
use mergeproof::verify::{Options, Strategy, verify};

use crate::kernel::{SUM, answer, checked, pair, proof, settings};

const BUMP: &str = "proc bump() { g++; return g; } g := 1;";

fn gives(value: &str) -> String {
    format!("out[0] := {value};")
}

fn with_lemmas(program: &Program, lemmas: &str) -> String {
    let certificate = Certificate::parse("near.proof", format!("mergeproof proof 1 {lemmas}"));
    answer(&mut Kernel::new(program, &settings()), &certificate.unwrap())
}

fn four([base, a, b, merge]: [&str; 4]) -> Program {
    let text = format!("base {{ {base} }} a {{ {a} }} b {{ {b} }} merge {{ {merge} }}");
    Program::of(&Scenario::parse("four.merge", text).unwrap())
}

/// Offers an invariant to the one loop of `code`, in a merge that is right.
fn invariant(code: &str, text: &str) -> String {
    let body = format!("product {{ loops merge#1 {{ invariant {text}; }} }}");
    checked(&gives("0"), &format!("{code} out[0] := 0;"), &body)
}

fn rejection(merge: &str, body: &str) -> Rejection {
    match check(&mut Kernel::new(&pair(&gives("0"), merge), &settings()), &proof(body)) {
        Err(Error::Rejected(rejection)) => *rejection,
        _ => panic!("`{body}` is not rejected"),
    }
}

#[test]
fn an_equality_says_nothing_of_the_other_versions() {
    let lemma = "prove base == b for out and b == merge for out { identical; }";
    let (old, new) = (gives("0"), gives("1"));
    assert_eq!(with_lemmas(&four([&old, &new, &old, &old]), lemma), "Unproved");
}

#[test]
fn refinement_goes_both_ways_only_where_nothing_can_fail() {
    let backwards = "prove base refines a for out and merge refines b for out { product; }";
    let (one, two) = (gives("1"), gives("2"));
    assert_eq!(with_lemmas(&four([&one, &one, &two, &two]), backwards), "Proved");
    let lemmas = format!("{backwards} prove conflict-free for _failed {{ product; }}");
    assert_eq!(with_lemmas(&four(["assert false;", &one, &two, &two]), &lemmas), "Unproved");
}

#[test]
fn calls_in_an_expression_run_in_order_and_only_if_needed() {
    for (calls, value) in [
        ("g + 10 * bump()", "21"),
        ("bump() - (bump() - 10 * bump())", "39"),
        ("(k ? bump() + 3 : 7) + 10 * g", "k ? 25 : 17"),
        ("(k && bump()) + 10 * g", "k ? 21 : 10"),
        ("(k || bump()) + 10 * g", "k ? 11 : 21"),
        ("(k ==> bump()) + 10 * g", "k ? 21 : 11"),
        ("!(bump() > 1)", "0"),
    ] {
        let merge = format!("{BUMP} {}", gives(calls));
        assert_eq!(checked(&gives(value), &merge, "execute;"), "Proved", "{calls}");
    }
}

#[test]
fn a_simultaneous_assignment_reads_before_it_writes() {
    let swap = "x, y := y, x; out[0] := x - y;";
    assert_eq!(checked(&gives("y - x"), swap, "execute;"), "Proved");
    assert_eq!(checked(&gives("x - y"), swap, "execute;"), "Postcondition");
}

#[test]
fn each_kind_of_loop_makes_its_trips() {
    for (repeat, value) in [
        ("while (bump() < 3) { g += 0; }", "3"),
        ("do { g += 5; } while (false);", "6"),
        ("for (i := 0; i < 2; i++) { if (i == 0) { continue; } g += 5; }", "6"),
    ] {
        let merge = format!("{BUMP} {repeat} out[0] := g;");
        let body = "peel merge#1 by 3; execute;";
        assert_eq!(checked(&gives(value), &merge, body), "Proved", "{repeat}");
    }
}

#[test]
fn a_jump_guards_nothing_after_its_loop() {
    let code = "while (i < n) { i++; if (k) { continue; } if (m) { break; } } out[0] := i;";
    let core = pair("", code).to_string();
    assert!(core.contains("_broke1") && core.contains("_continued1"), "{core}");
    assert!(!core.contains("_broke0") && !core.contains("_continued0"), "{core}");
}

/// If the run went on it would never finish, and anything could be proved of it.
#[test]
fn a_run_ends_where_it_fails() {
    let one_loop = "product { loops merge#1; }";
    for (code, body) in [
        ("assert false; assume false;", "product;"),
        ("bad(); assume false;", "product;"),
        ("assume bad();", "product;"),
        ("for (i := bad(); true; ) { }", one_loop),
        ("while (bad() + 1) { }", "product { loops merge#1 { invariant !_broke1@merge; } }"),
        ("for (;; i := bad()) { }", one_loop),
    ] {
        let merge = format!("proc bad() {{ assert false; }} {code}");
        let lemmas = format!(
            "prove base == a for out, _failed and base == b for out, _failed {{ identical; }}
             prove base == merge for out, _failed {{ {body} }}"
        );
        assert_eq!(with_lemmas(&pair("out[0] := 0;", &merge), &lemmas), "Postcondition", "{code}");
        assert_eq!(with_lemmas(&pair("assert false;", &merge), &lemmas), "Proved", "{code}");
    }
}

#[test]
fn a_recursive_call_has_all_its_effects() {
    let code = |effects: &str| {
        let definition = format!("proc r(n) {{ if (n > 0) {{ r(n - 1); }} {effects} }}");
        format!("{definition} p := 0; q := 0; r(0); out[0] := 10 * p + q;")
    };
    let (body, adding) = ("unfold 1; product;", code("p += 1; q += 2;"));
    assert_eq!(checked(&gives("12"), &adding, body), "Proved");
    assert_eq!(checked(&gives("0"), &adding, body), "Postcondition");
    assert_eq!(checked(&gives("0"), &code("while (q < 5) { q++; }"), body), "Postcondition");
}

#[test]
fn recursive_functions_differ_if_a_constant_in_them_does() {
    let code = |end| format!("const END = {end}; fn f(n) = n <= 0 ? END : f(n - 1); return f(x);");
    assert_eq!(checked(&code(1), &code(1), "execute;"), "Proved");
    assert_eq!(checked(&code(1), &code(2), "execute;"), "Postcondition");
}

#[test]
fn a_contract_is_used_without_unfolding() {
    let merge = "fn f(n) = n <= 0 ? 0 : f(n - 1); out[0] := f(x);";
    let body = "unfold 1; induction { calls f@merge { ensures _f_result@merge == 0; } }
        unfold 0; product;";
    assert_eq!(checked(&gives("0"), merge, body), "Proved");
}

#[test]
fn nested_quantifiers_have_a_variable_each() {
    let level = "out[0] := forall i in 0..n :: forall j in 0..n :: v[i] <= v[j];";
    assert_eq!(checked(&gives("1"), level, "product;"), "Postcondition");
    let after_another = format!("y := forall i in 0..n :: f(i); {level}");
    assert_eq!(checked(level, &after_another, "slice; identical;"), "Proved");
}

#[test]
fn a_quantifier_makes_its_calls_only_within_its_range() {
    let code = |end| format!("fn f(n) = f(n); x := forall i in 0..{end} :: f(i) > 0; return 1;");
    let body = "unfold 1; induction { calls f@merge { ensures false; } } product;";
    assert_eq!(checked(&gives("0"), &code(1), body), "Proved");
    assert_eq!(checked(&gives("0"), &code(0), body), "Postcondition");
}

#[test]
fn a_known_value_decides_a_comparison_the_right_way() {
    let base = |bound| gives(&format!("x == 5 ? (x > {bound} ? y : z) : z"));
    assert_eq!(checked(&base(3), &gives("x == 5 ? y : z"), "execute;"), "Proved");
    assert_eq!(checked(&base(7), &gives("x == 5 ? y : z"), "execute;"), "Postcondition");
}

#[test]
fn a_choice_is_checked_in_a_twin_and_outside_the_claim() {
    assert_eq!(checked(SUM, SUM, "execute { equate s@merge#2 == s@base#1; }"), "Equality");
    let merge = SUM.replace("s := 0", "s := 0; z := 1");
    assert_eq!(checked(SUM, &merge, "execute { equate s@merge#1 == s@a#1; }"), "Proved");
}

#[test]
fn joined_loops_are_one_loop() {
    let merge = "while (i < n) { i++; } while (j < n) { j++; } out[0] := 0;";
    assert_eq!(checked(&gives("0"), merge, "join merge#1; product { loops merge#1; }"), "Proved");
    let body = "join merge#1; peel merge#2 by 1; product;";
    assert_eq!(checked(&gives("0"), merge, body), "NoSuchLoop");
}

#[test]
fn an_invariant_compares_whole_arrays() {
    let code = "for (i := 0; i < n; i++) { t[i] := 1; } out[0] := t[k];";
    let body = "product {
        loops base#1, merge#1 { invariant i@base == i@merge && t@base == t@merge; }
    }";
    assert_eq!(checked(code, code, body), "Proved");
    assert_eq!(invariant(code, "t@merge == t@input"), "Consecution");
    assert_eq!(invariant(code, "forall t in 0..n :: t == t"), "Proved");
}

#[test]
fn an_invariant_names_what_a_call_gives_and_leaves() {
    let code = "fn sum(n) = n <= 0 ? 0 : n + sum(n - 1);
        proc fill(n) { if (n > 0) { fill(n - 1); } g += 1; t[n] := 7; }
        proc one() { return 1; }
        g := 4; fill(m); y := sum(m); while (i < n) { i++; grid[i][i] := 1; } z := one();";
    for (text, expected) in [
        ("y@merge == sum(m) && sum@returns_merge(m)", "Proved"),
        ("y@merge == sum(m + 1)", "Initiation"),
        ("y@merge == sum(m, 1)", "BadName"),
        ("g@merge == fill@merge_g(m, 4, t@input)", "Proved"),
        ("fill@merge_g(m) == fill@merge_g(m, g@merge, t@merge)", "Proved"),
        ("fill@merge_t(m, 4, t@input) == t@merge", "Proved"),
        ("fill@merge_t(m) > 0", "BadName"),
        ("t@merge == fill@merge_g(m)", "BadName"),
        ("grid@merge[pair@all(1, 2)] == grid@merge[1][2]", "Proved"),
        ("_sum_n@input == 0", "BadName"),
        ("_one_result@merge == 0", "Proved"),
    ] {
        assert_eq!(invariant(code, text), expected, "{text}");
    }
}

#[test]
fn a_false_contract_is_located_within_its_own_step() {
    let merge = "fn f(n) = n <= 0 ? 0 : f(n - 1); out[0] := f(x);";
    let step = |fact| format!("induction {{ calls f@merge {{ ensures {fact}; }} }}");
    let body = format!("unfold 1; {} {} product;", step("true"), step("false"));
    assert_eq!(rejection(merge, &body).position.unwrap().part, Part::Contract(2, 0));
}

#[test]
fn a_false_invariant_comes_with_an_input_and_the_values_that_it_reads() {
    let merge = "fn f(n) = n <= 0 ? 0 : f(n - 1);
        y := f(m); while (i < n) { i++; grid[i][i] := 1; t[i] := 1; } out[0] := 0;";
    for (text, label) in [
        ("grid@input[m][-2] == 0", "grid@input[m][-2]"),
        ("f@merge(n) == i@input", "f@merge(n)"),
        ("f@returns_merge(n)", "f@returns_merge(n)"),
        (
            "forall j in 0..n :: exists k in 0..j :: t@input[j] < t@input[k]",
            "forall k1 in 0..n :: exists k2 in 0..k1 :: !(t@input[k2] <= t@input[k1])",
        ),
    ] {
        let body = format!("product {{ loops merge#1 {{ invariant {text}; }} }}");
        let Fault::Refuted(_, state) = rejection(merge, &body).fault else { panic!("{text}") };
        assert!(state.input.is_some(), "{text}");
        assert!(state.before.iter().any(|(own, _)| own == label), "{:?}", state.before);
    }
}

/// The merge fails only for an `n` that is too large to run, so no conflict can be shown.
#[test]
fn no_output_is_verified_while_a_failure_is_open() {
    let sum = "s := 0; for (i := 0; i < n; i++) { s += i; } assert s != 50005000 * 50005001 / 2;";
    let (program, mut options) =
        (pair(&gives("x"), &format!("{sum} out[0] := x;")), Options::default());
    (options.solver, options.timeout) = (settings().solver, settings().timeout);
    (options.strategy, options.all_outputs) = (Strategy::Product, true);
    let outcome = verify(program.scenario(), &options).unwrap();
    let verdicts = outcome.outputs().map(|(name, verdict)| (name, verdict.name()));
    assert_eq!(verdicts.collect::<Vec<_>>(), [("out", "unknown")]);
}
