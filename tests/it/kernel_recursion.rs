//! The side conditions of `unfold`, `induction` and `refines`, each beside a near miss.

use mergeproof::certificate::Certificate;
use mergeproof::kernel::Kernel;
use mergeproof::program::Program;
use mergeproof::scenario::Scenario;

use crate::kernel::{answer, checked, settings};

const COUNT: &str = "fn f(n) = n <= 0 ? 0 : 1 + f(n - 1);";

#[test]
fn calls_are_unfolded_as_far_as_is_asked() {
    let merge = format!("{COUNT} out[0] := f(2);");
    assert_eq!(checked("out[0] := 2;", &merge, "unfold 3; product;"), "Proved");
    assert_eq!(checked("out[0] := 2;", &merge, "unfold 2; product;"), "Postcondition");
}

#[test]
fn what_a_body_assumes_holds_only_on_its_path_and_if_it_returns() {
    for (guard, call, expected) in [
        ("if (n > 0)", "p(1);", "Proved"),
        ("if (n > 0)", "p(0);", "Postcondition"),
        ("if (n > 0)", "if (y) { p(1); }", "Postcondition"),
        ("while (n > 0)", "p(0);", "Postcondition"),
    ] {
        let body = format!("{guard} {{ assume x == 7; n--; }} if (n < 0) {{ p(0); }}");
        let merge = format!("proc p(n) {{ {body} }} {call} out[0] := x;");
        assert_eq!(checked("out[0] := 7;", &merge, "unfold 1; product;"), expected, "{merge}");
    }
}

#[test]
fn a_loop_in_a_body_is_not_skipped() {
    let code = "proc p(n) { while (n > 0) { x++; n--; } if (n < 0) { p(0); } y := 3; } p(k);";
    let merge = |name: &str| format!("{code} out[0] := {name};");
    assert_eq!(checked("out[0] := 3;", &merge("y"), "unfold 2; product;"), "Proved");
    assert_eq!(checked("out[0] := x;", &merge("x"), "unfold 2; product;"), "Postcondition");
}

#[test]
fn a_call_that_is_not_made_is_no_lower() {
    // If the call in the arm that is not taken counted, no call would return.
    let merge = "fn f(n) = n > 0 ? f(n) : 1; out[0] := f(x);";
    let body = |value| {
        format!(
            "unfold 1; induction {{ calls f@merge {{ ensures _f_result@merge == {value}; }} }} product;"
        )
    };
    assert_eq!(checked("out[0] := 1;", merge, &body(1)), "Proved");
    assert_eq!(checked("out[0] := 2;", merge, &body(2)), "Induction");
}

#[test]
fn contracts_do_not_prove_each_other_in_a_circle() {
    let (merge, wrong) =
        (format!("{COUNT} out[0] := f(x);"), "calls f@merge { ensures _f_result@merge == 0; }");
    for steps in [
        format!("induction {{ {wrong} {wrong} }}"),
        format!("induction {{ {wrong} }} induction {{ {wrong} }}"),
    ] {
        assert_eq!(
            checked("out[0] := 0;", &merge, &format!("unfold 2; {steps} product;")),
            "Induction"
        );
    }
}

#[test]
fn a_contract_is_assumed_only_where_its_inputs_are_given() {
    let body = "unfold 1; induction { calls f@merge {
        given _f_n@old_merge >= 0; ensures _f_result@merge == _f_n@old_merge;
    } } product;";
    let code = |step: &str, first: &str| {
        format!("fn f(n) = n <= 0 ? 0 : {step} + f(n - {step}); {first} out[0] := f(x);")
    };
    assert_eq!(checked("out[0] := x;", &code("1", "assume x >= 0;"), body), "Proved");
    assert_eq!(checked("out[0] := x;", &code("1", ""), body), "Postcondition");
    assert_eq!(checked("out[0] := x;", &code("2", "assume x >= 0;"), body), "Induction");
}

#[test]
fn a_recursion_is_shared_only_if_all_that_it_leads_to_is() {
    let base = "const K = 1; fn g(n) = n + K; proc q() { y := 1; }
        proc p(n) { if (n > 0) { q(); v[g(n)] := y; p(n - 1); } } p(x); out[0] := v[2];";
    assert_eq!(checked(base, base, "identical;"), "Proved");
    for (old, new) in [("K = 1", "K = 2"), ("n + K", "n - K"), ("y := 1", "y := 2")] {
        assert_eq!(checked(base, &base.replace(old, new), "identical;"), "NotIdentical", "{new}");
    }
}

#[test]
fn quantifiers_may_ignore_values_of_different_sorts() {
    let code = |zero: &str| format!("out[0] := forall i in 0..n :: {zero} == i;");
    assert_eq!(checked(&code("v[i] - v[i]"), &code("x - x + 0 * i"), "product;"), "Proved");
}

/// `lemmas` are about `out`, and the flag is proved beside them.
fn refined([base, a, b, merge]: [&str; 4], lemmas: &[&str]) -> String {
    let text = format!("base {{ {base} }} a {{ {a} }} b {{ {b} }} merge {{ {merge} }}");
    let program = Program::of(&Scenario::parse("refines.merge", text).unwrap());
    let mut text = "mergeproof proof 1 prove conflict-free for _failed { product; }".to_owned();
    lemmas.iter().for_each(|claim| text += &format!(" prove {claim} for out {{ product; }}"));
    let certificate = Certificate::parse("refines.proof", text).unwrap();
    answer(&mut Kernel::new(&program, &settings()), &certificate)
}

#[test]
fn refinement_has_a_direction() {
    let (plain, guarded) = ("out[0] := x;", "assert x > 0; out[0] := x;");
    let versions = [plain, guarded, plain, guarded];
    assert_eq!(refined(versions, &["a refines base", "merge refines b"]), "Proved");
    assert_eq!(refined(versions, &["base refines a"]), "Postcondition");
    assert_eq!(refined(versions, &["base == a"]), "Postcondition");

    // A repairs the crash, and the merge does so with another result.
    let versions = [guarded, plain, guarded, "out[0] := x > 0 ? x : 9;"];
    assert_eq!(refined(versions, &["base refines a", "b refines merge"]), "Unproved");
    assert_eq!(refined(versions, &["base refines a", "b refines merge", "b == base"]), "Unproved");
    assert_eq!(refined(versions, &["a refines base"]), "Postcondition");
}

#[test]
fn refinement_is_transitive() {
    let (plain, guarded) = ("out[0] := x;", "assert x > 0; out[0] := x;");
    let versions = [plain, guarded, plain, guarded];
    assert_eq!(refined(versions, &["merge == a", "a refines base", "base == b"]), "Proved");
    assert_eq!(refined(versions, &["merge == a", "a refines base"]), "Unproved");
}
