//! The kernel on certificates that no tactic would write.

use std::time::Duration;

use mergeproof::certificate::{Certificate, Claim, Leaf, Lemma, Pairing, Relation, Rule};
use mergeproof::kernel::{Error, Fault, Halt, Kernel, Settings, check};
use mergeproof::program::Program;
use mergeproof::scenario::Scenario;

use crate::support::{Sandbox, for_tests};

/// A scenario that is conflict-free when two programs agree.
pub fn pair(base: &str, merge: &str) -> Program {
    let text = format!("base {{ {base} }} a {{ {base} }} b {{ {base} }} merge {{ {merge} }}");
    Program::of(&Scenario::parse("pair.merge", text).unwrap())
}

/// A proof of such a scenario, if `body` shows that they do.
pub fn proof(body: &str) -> Certificate {
    let text = format!(
        "mergeproof proof 1
         prove base == a for out and base == b for out {{ identical; }}
         prove base == merge for out {{ {body} }}"
    );
    Certificate::parse("pair.proof", text).unwrap()
}

pub fn settings() -> Settings {
    let mut settings = Settings::default();
    (settings.solver, settings.timeout) = (for_tests(), Duration::from_secs(120));
    settings
}

/// `Proved`, or the name of the fault, with the obligation if it has one.
pub fn answer(kernel: &mut Kernel<'_>, certificate: &Certificate) -> String {
    match check(kernel, certificate) {
        Ok(_) => "Proved".to_owned(),
        Err(Error::Rejected(rejection)) => match rejection.fault {
            Fault::Refuted(obligation, _) => format!("{obligation:?}"),
            fault => format!("{fault:?}").split('(').next().unwrap().to_owned(),
        },
        Err(error) => panic!("{error}"),
    }
}

pub fn checked(base: &str, merge: &str, body: &str) -> String {
    answer(&mut Kernel::new(&pair(base, merge), &settings()), &proof(body))
}

pub const SUM: &str = "s := 0; for (i := 0; i < n; i++) { s += v[i]; } out[0] := s;";

/// The slice drops `k := 0`, without which the summarised loop would never end.
#[test]
fn the_code_of_a_sliced_summary_is_not_brought_back() {
    let merge = "x := k; k := 0; s := 0; i := 0;
        while (i < 1) { while (k > 0) { z++; } s += 1; i++; }
        j := 0;
        while (j < 1) { j++; }
        out[0] := x > 0 ? 0 * s * j : x;";
    let body = "summarise merge 6; slice; join merge#1; product {
        loops merge#1 { invariant _i_copy1@merge == 0 || k@input <= 0 && _i_copy1@merge == 1; }
    }";
    assert_eq!(checked("out[0] := k;", merge, body), "JoinsASummary");
}

#[test]
fn a_refusal_under_audit_leaves_nothing_behind() {
    let mut settings = settings();
    settings.audit = true;
    let program = pair(&format!("if (m) {{ {SUM} }}"), &format!("if (m + 0) {{ {SUM} }}"));
    let queries = |earlier: &[&str]| {
        let mut kernel = Kernel::new(&program, &settings);
        for body in earlier {
            assert_ne!(answer(&mut kernel, &proof(body)), "Proved");
        }
        let before = kernel.solver_queries();
        assert_eq!(answer(&mut kernel, &proof("execute;")), "Proved");
        kernel.solver_queries() - before
    };
    // The rewrites of this product speak of flags that the next lemma does not have.
    let flags = "sink base#1 by 1; product {
        loops base#1, merge#1 { wait base#1 while i@merge < 2; invariant _guard2@base + 1 > 5; }
    }";
    assert_eq!(queries(&[flags]), queries(&[]));
}

#[test]
fn an_audit_confirms_the_arithmetic_of_a_fold() {
    let program = pair(
        SUM,
        &SUM.replace("i := 0; i < n", "i := 700; i < n + 700").replace("[i]", "[i - 700]"),
    );
    let sandbox = Sandbox::with(&[]);
    let mut settings = settings();
    (settings.audit, settings.emit_smt) = (true, Some(sandbox.path("smt")));
    let folds = proof("execute { fold base#1 for s; fold merge#1 for s; }");
    assert_eq!(answer(&mut Kernel::new(&program, &settings), &folds), "Proved");
    // This is the counter on an arbitrary trip, which only the fold computes.
    let queries = std::fs::read_dir(sandbox.path("smt")).unwrap();
    let mut queries = queries.map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap());
    assert!(queries.any(|query| query.contains("(+ 700 opaque")));
}

#[test]
fn a_query_that_could_not_be_saved_is_not_assumed_by_the_next() {
    let sandbox = Sandbox::with(&[("smt", "a file is in the way")]);
    let mut settings = settings();
    (settings.audit, settings.emit_smt) = (true, Some(sandbox.path("smt")));
    let program = pair("out[0] := 0; x := 1;", "out[0] := k == 4; x := 1;");
    let mut kernel = Kernel::new(&program, &settings);
    let trivial = "mergeproof proof 1 prove base == merge for x { execute; }";
    let halted = check(&mut kernel, &Certificate::parse("x.proof", trivial).unwrap());
    assert!(matches!(halted, Err(Error::Halted(Halt::EmitSmt(..)))));
    std::fs::remove_file(sandbox.path("smt")).unwrap();
    assert_eq!(answer(&mut kernel, &proof("execute;")), "Postcondition");
}

#[test]
fn empty_lists_prove_nothing() {
    let program = pair(SUM, "out[0] := 0;");
    let mut kernel = Kernel::new(&program, &settings());
    let no_outputs = || vec![Claim::new(Relation::ConflictFree, Vec::new())];
    let lemmas = [
        (Vec::new(), Leaf::Identical, "Unproved"),
        (Vec::new(), Leaf::Execute(Vec::new()), "Unproved"),
        (no_outputs(), Leaf::Product(Vec::new()), "Unproved"),
        (no_outputs(), Leaf::Product(vec![Pairing::of(Vec::new())]), "Misaligned"),
    ];
    assert_eq!(answer(&mut kernel, &Certificate::new(Vec::new())), "Unproved");
    for (claims, leaf, expected) in lemmas {
        let lemma = Lemma::new(claims, vec![Rule::Summarise(Vec::new())], leaf);
        assert_eq!(answer(&mut kernel, &Certificate::new(vec![lemma])), expected);
    }
}

#[test]
fn each_long_list_stops_at_the_time_limit() {
    let program = pair(&format!("fn f(x) = f(x); {SUM}"), SUM);
    let mut settings = settings();
    settings.timeout = Duration::ZERO;
    // Each ends in a fault, which is reached only if the list is gone through.
    let bodies = [
        "slice; ".repeat(100) + "summarise base 1; execute;",
        format!("execute {{ {} fold base#9 for s; }}", "fold base#1 for s; ".repeat(100)),
        "induction { calls f@base { ensures true; } calls g@base; } execute;".to_owned(),
        format!("execute {{ {} }}", "equate s@merge#9 == s@base#1; ".repeat(100)),
    ];
    let claims = "base == a for out and ".repeat(100);
    let claims = format!("mergeproof proof 1 prove {claims} base == a for y {{ identical; }}");
    let claims = Certificate::parse("long.proof", claims).unwrap();
    for certificate in bodies.iter().map(|body| proof(body)).chain([claims]) {
        let halted = check(&mut Kernel::new(&program, &settings), &certificate);
        assert!(matches!(halted, Err(Error::Halted(Halt::OutOfTime))), "{certificate}");
    }
}

#[test]
fn copies_of_a_large_expression_count_against_the_limit() {
    let wide = SUM.replace("v[i]", &format!("f({})", vec!["i"; 1_000].join(", ")));
    assert_eq!(checked(&wide, &wide, "peel base#1 by 1500; identical;"), "TooLarge");
    assert_eq!(checked(&wide, &wide, "peel base#1 by 500; identical;"), "NotIdentical");
}

#[test]
fn a_name_like_one_of_ours_stays_the_users() {
    let code = |end: &str| {
        let loops = "while (i < n) { i++; } while (j < n) { j++; }";
        format!("_guard1 := 5; _i_copy1 := 6; if (m) {{ {loops} }} {end}")
    };
    let (base, merge) = (code("out[0] := 11;"), code("out[0] := _guard1 + _i_copy1;"));
    let body = "join merge#1; product { loops base#1, merge#1; }";
    assert_eq!(checked(&base, &merge, body), "Proved");
}

#[test]
fn loops_that_all_wait_still_make_their_trips() {
    let waits = "wait base#1 while true; wait merge#1 while true; invariant i@base == 0;";
    let body = format!("product {{ loops base#1, merge#1 {{ {waits} }} }}");
    assert_eq!(checked(SUM, "for (i := 0; i < n; i++) { } out[0] := 0;", &body), "Consecution");
}

#[test]
fn a_follower_is_not_taken_to_finish() {
    let merge = "for (i := 0; i < 1; i++) { } out[0] := 0;";
    let body = "follow base#1 by 1;
        product { loops base#1, merge#1 { invariant n <= 0 || i@base == i@merge && i@base <= 1; } }";
    let base = "for (i := 0; i < n; i++) { } out[0] := n > 1;";
    assert_eq!(checked(base, merge, body), "Postcondition");
}

#[test]
fn a_definition_is_checked_like_any_invariant() {
    let defining = |text: &str| format!("product {{ loops base#1 {{ define {text}; }} }}");
    let counted = "for (i := 0; i < n; i++) { t[i] := 1; } out[0] := n > 0 ? t[0] + k : 0;";
    for (text, expected) in [
        ("k@base := 0", "Initiation"),
        ("i@base := i@base + 1", "Initiation"),
        ("i@base := i@old_base", "Consecution"),
        ("array t@base := t@input", "Consecution"),
        ("t@base := 0", "NoSuchVariable"),
        ("array t@base := 0", "BadName"),
        ("i@base := i@base", "Postcondition"),
    ] {
        assert_eq!(checked(counted, "out[0] := 0;", &defining(text)), expected, "{text}");
    }
}

#[test]
fn values_of_different_trips_are_not_equated() {
    let merge = SUM.replace("i < n", "i <= n");
    assert_eq!(checked(SUM, &merge, "execute { equate s@merge#3 == s@base#3; }"), "Postcondition");
    assert_eq!(checked(SUM, &merge, "execute { equate s@merge#2 == s@base#2; }"), "Equality");
    assert_eq!(checked(SUM, &merge, "execute { equate s@merge#2 == s@base#3; }"), "Equality");
}
