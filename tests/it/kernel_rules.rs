//! What each of the kernel's rules proves, beside a near miss that it must not.

use std::fmt::Write;
use std::fs;

use mergeproof::Version;
use mergeproof::certificate::Certificate;
use mergeproof::kernel::{Discharger, Kernel, check};
use mergeproof::program::Program;
use mergeproof::scenario::Scenario;

use crate::kernel::{SUM, checked, pair, proof, settings};
use crate::support::{project_path, snapshot};

#[test]
fn code_is_identical_only_if_every_part_is() {
    let base =
        "for (i := 0; i < n; i++) { if (i) { t[i] := f(x + y); } else { z := 1; } } out[0] := 0;";
    assert_eq!(checked(base, &base.replace("i++", "i += 1"), "identical;"), "Proved");
    let changes = [
        ("+ y", "- y"),
        ("+ y", "+ z"),
        ("f(", "g("),
        ("t[", "u["),
        ("z := 1", "z := 2"),
        ("z := 1;", ""),
        ("< n", "< m"),
    ];
    for (old, new) in changes {
        assert_eq!(checked(base, &base.replace(old, new), "identical;"), "NotIdentical", "{new}");
    }
}

#[test]
fn a_slice_keeps_loops_only_when_asked() {
    let waiting = format!("while (m > 0) {{ m--; }} {SUM}");
    let merge = SUM.replace("s := 0", "s := 0; if (k) { }");
    assert_eq!(checked(SUM, &merge, "slice; identical;"), "Proved");
    assert_eq!(checked(&waiting, SUM, "slice; identical;"), "Proved");
    assert_eq!(checked(&waiting, SUM, "slice keeping loops; identical;"), "NotIdentical");
}

#[test]
fn a_loop_forgets_what_a_summary_in_it_writes() {
    let merge = "s := 0; while (i < n) { i++; s := 1; } out[0] := s;";
    let body = "summarise merge 4; product { loops merge#1; }";
    assert_eq!(checked("out[0] := 0;", merge, body), "Postcondition");
}

#[test]
fn a_loops_summary_follows_a_value_through_a_call() {
    let base = "for (i := 0; i < n; i++) { y := f(x); x += 1; } out[0] := y;";
    assert_eq!(checked(base, &base.replace("x += 1", "x++; z++"), "execute;"), "Proved");
    assert_eq!(checked(base, &base.replace("x += 1", "x += 2"), "execute;"), "Postcondition");
}

#[test]
fn a_summary_keeps_what_is_assumed() {
    let code =
        |value| format!("x := 1; if (x + m) {{ assume k == 0; y := k; }} out[0] := {value};");
    let body = "summarise base 2, merge 2; product;";
    assert_eq!(checked(&code("m == -1 ? 0 : k"), &code("0"), body), "Proved");
}

#[test]
fn an_old_value_is_the_present_one_if_the_loop_leaves_it() {
    let merge = "x := 3; for (i := 0; i < n; i++) { } out[0] := n > 0 ? i : 0;";
    let body = "product { loops merge#1 { invariant x@old_merge == 3 && i@merge <= n; } }";
    assert_eq!(checked("out[0] := n > 0 ? n : 0;", merge, body), "Proved");
}

#[test]
fn a_fact_about_every_cell_is_used_at_each_index_that_is_read() {
    let merge = "for (i := 0; i < n; i++) { t[i] := 7; } out[0] := n > 2 ? t[0] + t[n - 1] : 14;";
    let filled = "k@all < -1 || k@all >= i@merge - 1 || t@merge[k@all + 1] == 7";
    let body = format!("product {{ loops merge#1 {{ invariant {filled}; }} }}");
    assert_eq!(checked("out[0] := 14;", merge, &body), "Proved");
    assert_eq!(checked("out[0] := 14;", &merge.replace("n - 1", "n"), &body), "Postcondition");
}

#[test]
fn a_choice_is_checked_in_code_that_no_step_has_changed() {
    let merge = SUM.replace("s := 0", "s := k");
    assert_eq!(checked(SUM, &merge, "execute { equate s@merge#1 == s@base#1; }"), "Equality");
}

#[test]
fn a_loop_is_not_joined_with_one_that_reads_its_result() {
    let code =
        |read| format!("while (i < n) {{ i++; }} while (j < n) {{ j++; out[0] := {read}; }}");
    assert_eq!(checked(&code("j"), &code("j"), "join base#1; join merge#1; identical;"), "Proved");
    assert_eq!(checked(&code("i"), &code("i"), "join base#1; identical;"), "NotIndependent");
}

#[test]
fn equalities_prove_an_output_only_in_one_of_the_three_ways() {
    let program = pair("out[0] := 0;", "out[0] := 1;");
    let text = "mergeproof proof 1 prove base == a for out and base == b for out { identical; }";
    let certificate = Certificate::parse("three.proof", text).unwrap();
    let error = check(&mut Kernel::new(&program, &settings()), &certificate).unwrap_err();
    assert_eq!(error.to_string(), "the lemmas do not show that `out[0]` is conflict-free");
}

#[test]
fn a_fold_has_its_direction_and_its_range() {
    let base = "if (m) { for (i := 0; i < n; i++) { s := 2 * s + f(i); } } out[0] := s;";
    let folds = "execute { fold base#1 for s; fold merge#1 for s; }";
    for (header, index, expected) in [
        ("i := 1; i <= n; i++", "i - 1", "Proved"),
        ("i := 0; i != n; i++", "i", "Proved"),
        ("i := n; i > 0; i--", "n - i", "Proved"),
        ("i := n; i > 0; i--", "i - 1", "Postcondition"),
        ("i := 0; i <= n; i++", "i", "Postcondition"),
        ("i := 0; i == n; i++", "i", "NotAFold"),
        ("i := 0; i > n; i++", "i", "NotAFold"),
    ] {
        let merge =
            base.replace("i := 0; i < n; i++", header).replace("f(i)", &format!("f({index})"));
        assert_eq!(checked(base, &merge, folds), expected, "{merge}");
    }
}

#[test]
fn a_contract_is_proved_by_induction_and_not_by_itself() {
    let base = "fn sum(n) = n <= 0 ? 0 : n + sum(n - 1); out[0] := sum(x);";
    let merge = "fn sum(n) = n > 0 ? sum(n - 1) + n : 0; out[0] := sum(x);";
    let contract = "calls sum@base, sum@merge {
        given _sum_n@old_base == _sum_n@old_merge;
        ensures _sum_result@base == _sum_result@merge;
    }";
    let body = format!("unfold 1; induction {{ {contract} }} product;");
    assert_eq!(checked(base, merge, &body), "Proved");
    assert_eq!(checked(base, merge, &format!("unfold 1; induction; {body}")), "Proved");
    assert_eq!(checked(base, &merge.replace("n > 0", "n > 1"), &body), "Induction");
    for (old, new, expected) in [
        ("unfold 1;", "", "Induction"),
        ("ensures _sum_result@base", "ensures false; ensures _sum_result@base", "Induction"),
        ("given", "given false; given", "Postcondition"),
        ("sum@merge", "total@merge", "NotRecursive"),
        ("sum@merge", "sum@base", "NotOneOrTwoCalls"),
        ("sum@merge", "sum@merge, sum@a", "NotOneOrTwoCalls"),
        ("given", "given x@base > 0; given", "NotOfTheCalls"),
        ("given", "given k@all > 0; given", "NotOfTheCalls"),
        ("given", "given _sum_result@old_base > 0; given", "NotOfTheCalls"),
        ("given", "given _sum_n@a > 0; given", "NotOfTheCalls"),
    ] {
        assert_eq!(checked(base, merge, &body.replace(old, new)), expected, "{new}");
    }
}

#[test]
fn a_call_that_never_returns_says_nothing_of_other_paths() {
    let merge = "fn f(n) = f(n) + 1; if (x > 0) { y := f(x); } out[0] := x > -5;";
    let body = "unfold 3; induction { calls f@merge { ensures false; } } product;";
    assert_eq!(checked("out[0] := x > -5 && x <= 0;", merge, body), "Proved");
    assert_eq!(checked("out[0] := 0;", merge, body), "Postcondition");
}

#[test]
fn a_quantifier_holds_within_its_range_and_no_further() {
    let sorted = "assume n > 3 && forall i in 0..n - 1 :: v[i] < v[i + 1];";
    let positive = "assume n > 3 && forall i in 1..n :: f(i) > 0;";
    for (known, claim, expected) in [
        (sorted, "v[n - 1] - v[0] >= n - 1", "Proved"),
        (sorted, "v[n - 1] - v[0] >= n", "Postcondition"),
        (sorted, "v[n] > v[0]", "Postcondition"),
        (sorted, "v[2] > v[-1]", "Postcondition"),
        (positive, "f(2) > 0 && f(n - 1) > 0", "Proved"),
        (positive, "f(0) > 0", "Postcondition"),
        (positive, "f(n) > 0", "Postcondition"),
        (positive, "forall j in 2..n :: f(j) >= 0", "Proved"),
        (positive, "exists j in 0..n :: f(j) > 0", "Proved"),
        (positive, "forall j in 0..n :: f(j) >= 0", "Postcondition"),
    ] {
        let merge = format!("{known} out[0] := {claim};");
        assert_eq!(checked("out[0] := 1;", &merge, "product;"), expected, "{claim}");
    }
}

#[test]
fn refinement_proves_an_output_only_beside_the_flag() {
    let answer = |a: &str, merge: &str, lemmas: &str| {
        let base = "out[0] := x;";
        let text = format!("base {{ {base} }} a {{ {a} }} b {{ {base} }} merge {{ {merge} }}");
        let program = Program::of(&Scenario::parse("flag.merge", text).unwrap());
        let text = format!(
            "mergeproof proof 1 prove a refines base for out and merge refines b for out {{ product; }} {lemmas}"
        );
        let certificate = Certificate::parse("flag.proof", text).unwrap();
        crate::kernel::answer(&mut Kernel::new(&program, &settings()), &certificate)
    };
    let (guarded, plain) = ("assert x > 0; out[0] := x;", "out[0] := x;");
    let flag = "prove conflict-free for _failed { product; }";
    assert_eq!(answer(guarded, guarded, flag), "Proved");
    assert_eq!(answer(guarded, guarded, ""), "Unproved");
    assert_eq!(answer(guarded, plain, flag), "Postcondition");
    let refined = "prove a refines base for _failed and merge refines b for _failed { product; }";
    assert_eq!(answer(guarded, plain, refined), "Postcondition");
}

/// Each pair needs one rewrite, or one use of the path, to become the same term.
#[test]
fn some_goals_need_no_solver() {
    let by_rewriting = [
        ("out[0] := x;", "t[i] := x; t[i + 1] := y; out[0] := t[i];"),
        ("out[0] := m ? x : y;", "if (m) { t[i] := x; } else { t[i] := y; } out[0] := t[i];"),
        ("t[i] := x; out[0] := t[j];", "t[i] := y; t[i] := x; out[0] := t[j];"),
        ("out[0] := t[j];", "t[i] := t[i]; out[0] := t[j];"),
        ("if (m) { out[0] := x; }", "y := m ? x : z; if (m) { out[0] := y + 0 * y; }"),
        ("if (m && k) { out[0] := x + 1; }", "y := m ? x : z; if (m && k) { out[0] := y + 1; }"),
        ("if (!m) { out[0] := z + 1; }", "y := m && k ? x : z; if (!m) { out[0] := y + 1; }"),
        (
            "if (m) { if (k) { out[0] := x + 1; } }",
            "y := m && k ? x : z; if (m) { if (k) { out[0] := y + 1; } }",
        ),
        ("if (m > 0) { out[0] := 2; }", "if (m > 0) { out[0] := 1 + (m > 0); }"),
        ("if (!m) { out[0] := x; }", "if (m) { return; } out[0] := x;"),
        ("out[0] := x;", "while (0 > 1) { x := f(x); } out[0] := x;"),
        (
            "y := 1; while (x < n) { x += y + 1; } out[0] := x;",
            "y := 1; z := 0; while (x < n) { x += y + 1; z++; } out[0] := x;",
        ),
    ];
    let by_cases = [
        ("out[0] := x > 0 ? y : z;", "out[0] := x > 0 && x >= 0 ? y : z;"),
        ("out[0] := x == y ? f(x) : z;", "out[0] := x == y ? f(y) : z;"),
    ];
    let by_solver = [("out[0] := x > y && y > z && z > x;", "out[0] := 0;")];
    let all = [
        (&by_rewriting[..], Discharger::Rewriting),
        (&by_cases, Discharger::Cases),
        (&by_solver, Discharger::Solver),
    ];
    for (pairs, expected) in all {
        for (base, merge) in pairs {
            let program = pair(base, merge);
            let proof = check(&mut Kernel::new(&program, &settings()), &proof("execute;")).unwrap();
            assert_eq!(proof.discharges(1)[0].by, expected, "{merge}");
        }
    }
}

#[test]
fn what_proves_each_obligation() {
    let folder = project_path("tests/fixtures/proof-1");
    let program = Program::of(&Scenario::load(&[folder.join("scenario.merge")]).unwrap());
    let text = fs::read(folder.join("every-rule.proof")).unwrap();
    let (certificate, mut report) = (Certificate::parse("p.proof", text).unwrap(), String::new());
    let [plain, audited] = [false, true].map(|audit| {
        let mut settings = settings();
        settings.audit = audit;
        check(&mut Kernel::new(&program, &settings), &certificate).unwrap()
    });
    assert_eq!(plain.certificate(), &certificate);
    for lemma in 0..certificate.lemmas.len() {
        for (own, audited) in plain.discharges(lemma).iter().zip(audited.discharges(lemma)) {
            let (part, obligation) = (own.part, own.obligation);
            _ = writeln!(
                report,
                "{lemma} {part:?} {obligation:?}: {:?}, audited {:?}",
                own.by, audited.by
            );
        }
    }
    snapshot("check/discharges", &report);
}

#[test]
fn the_core_program_keeps_its_names_apart_from_the_users() {
    let merge = "proc p(x) { if (x) { var y := -2; } return y; }
        for (;;) { _broke1 := p(-_broke1); if (0 - x < 1 - x) { break; } }";
    let program = pair("", merge);
    snapshot("check/core-program", &program.to_string());
    let spans = program.loops(Version::Merge).into_iter().map(|repeat| repeat.span);
    assert_eq!(
        spans.map(|span| program.scenario().source(span)).collect::<Vec<_>>(),
        [Some("for")]
    );
}

#[test]
fn deep_code_is_checked_and_dropped_on_a_small_stack() {
    let work = || {
        let deep = format!("{}{SUM}{}", "if (m) { ".repeat(1_990), "}".repeat(1_990));
        let program = pair("", &deep);
        let mut kernel = Kernel::new(&program, &settings());
        for (body, expected) in [
            ("peel merge#1 by 2000; peel merge#1 by 50; identical;", "TooLarge"),
            ("peel merge#1 by 2000; identical;", "NotIdentical"),
        ] {
            assert_eq!(crate::kernel::answer(&mut kernel, &proof(body)), expected);
        }
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn a_call_that_no_version_makes_returns_only_where_that_is_proved() {
    let base = "fn sum(n) = n == 0 ? 0 : n + sum(n - 1); assume x >= 0; out[0] := 0;";
    let merge = base.replace("out[0]", "while (i < x) { i++; } out[0]");
    let body = "return sum@base { when _sum_n >= 0; by _sum_n; }
        product { loops merge#1 { invariant sum@returns_base(x); } }";
    assert_eq!(checked(base, &merge, body), "Proved");
    for (old, new, expected) in [
        ("(x)", "(x - 1)", "Initiation"),
        ("return sum@base { when _sum_n >= 0; by _sum_n; }", "", "Initiation"),
        ("when _sum_n >= 0;", "", "Descent"),
        ("by _sum_n", "by -_sum_n", "Descent"),
        ("{ when _sum_n >= 0; by _sum_n; }", "follows sum@merge;", "NeedsMeasures"),
    ] {
        assert_eq!(checked(base, &merge, &body.replace(old, new)), expected, "{new}");
    }
}
