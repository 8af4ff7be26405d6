//! Hints and warnings, through the library.

use std::time::Duration;

use mergeproof::report::Report;
use mergeproof::scenario::Scenario;
use mergeproof::verify::{Options, Outcome, Strategy, verify};

use crate::support::for_tests;

fn outcome(scenario: &Scenario, strategy: Strategy) -> Outcome {
    let mut options = Options::default();
    options.strategy = strategy;
    options.solver = for_tests();
    options.timeout = Duration::from_secs(120);
    verify(scenario, &options).unwrap()
}

/// A scenario in which only the merge differs.
fn rewrite(header: &str, old: &str, new: &str) -> Scenario {
    let text = format!("{header} base {{ {old} }} a {{ {old} }} b {{ {old} }} merge {{ {new} }}");
    Scenario::parse("rewrite.merge", text).unwrap()
}

fn warnings(scenario: &Scenario) -> Vec<&'static str> {
    let outcome = outcome(scenario, Strategy::Auto);
    assert_eq!(outcome.verdict().name(), "verified");
    outcome.warnings().iter().map(|warning| warning.kind().name()).collect()
}

/// The verdict under the paper's baseline, which has only equalities without hints, and the report.
fn with_hints(header: &str, old: &str, new: &str) -> (&'static str, String) {
    let scenario = rewrite(header, old, new);
    let outcome = outcome(&scenario, Strategy::Product);
    (outcome.verdict().name(), Report::new(&scenario, &outcome).human(false))
}

#[test]
fn the_papers_algorithm_has_queries_linear_in_a_chain_of_loops() {
    let chain = |loops: usize, p: &str, q: &str| {
        let each = |k| {
            format!("for (i := 0; i < n; i++) {{ s += v[i + {k}]; p += s + {p}; q += s + {q}; }}\n")
        };
        (0..loops).map(each).collect::<String>() + "out[0] := p; out[1] := q;"
    };
    let bytes = |loops| {
        let versions = [("0", "0"), ("1", "0"), ("0", "i"), ("1", "i")];
        let scenario = Scenario::from_texts(versions.map(|(p, q)| ("v", chain(loops, p, q))));
        let outcome = outcome(&scenario.unwrap(), Strategy::Compositional);
        assert_eq!(outcome.verdict().name(), "verified");
        outcome.stats().query_bytes
    };
    let (short, long) = (bytes(100), bytes(200));
    assert!(long <= 2 * short, "{short} bytes, and then {long}");
}

const SUM: &str = "s := 0; for (i := 0; i < n; i++) { s += size(i); } out[0] := s;";
const DOUBLED: &str = "s := 0; for (i := 0; i < n; i++) { s += 2 * size(i); } out[0] := s / 2;";

#[test]
fn a_hint_completes_a_proof_and_a_wrong_one_does_not() {
    assert_eq!(with_hints("", SUM, DOUBLED).0, "unknown");
    assert_eq!(with_hints("invariant s@merge == 2 * s@a;", SUM, DOUBLED).0, "verified");
    for (hint, why) in [
        ("s@merge == 3 * s@a", "survive a trip"),
        ("s@merge == 2 * s@a + 1", "on entry"),
        ("total@a == 0", "no version has `total`"),
        ("s@left == 0", "`@left`"),
        ("n > 0", "mentions no variable"),
    ] {
        let (verdict, report) = with_hints(&format!("invariant {hint};"), SUM, DOUBLED);
        assert_eq!(verdict, "unknown");
        assert!(report.contains(why), "{report}");
    }
}

#[test]
fn a_hint_expands_definitions_in_their_own_scope() {
    let shadowing =
        "const C = 2; const D = C; fn times(C) = C * D; invariant s@merge == times(s@a);";
    assert_eq!(with_hints(shadowing, SUM, DOUBLED).0, "verified");

    let old = format!("fn size(x) = length(x); {SUM}");
    let new = format!("fn length(x) = size(x); {SUM}");
    let (_, report) = with_hints("invariant size(i@a) == length(i@base) + 1;", &old, &new);
    assert!(report.contains("dropped"), "{report}");
}

#[test]
fn a_stuck_merge_is_noticed_whatever_follows_or_stops_it() {
    for stuck in [
        "assume j + k != 9001 || k - j != 1235; for (i := 0; i < k; i++) { }",
        "while (x > 1) { x := x * x; }",
    ] {
        let scenario = rewrite("", "out[0] := y;", &format!("{stuck} out[0] := y;"));
        assert_eq!(warnings(&scenario), ["merge-does-not-finish"]);
    }
}

#[test]
fn a_rare_assume_before_a_long_loop_is_not_vacuous() {
    let code = "assume j + k == 9001 && k - j == 1235; for (i := 0; i < k; i++) { } out[0] := i;";
    assert_eq!(warnings(&rewrite("", code, code)), [""; 0]);
}

#[test]
fn a_name_in_an_uncalled_procedure_is_not_suspect() {
    let new = "proc unused() { counts := 1; } out[0] := count;";
    assert_eq!(warnings(&rewrite("", "out[0] := count;", new)), [""; 0]);
}

#[test]
fn right_hints_are_tried_before_any_search_for_invariants() {
    let counting = "assume n >= 0; r := 0; while ((r + 1) * (r + 1) <= n) { r++; } out[0] := r;";
    let by_differences = (
        "invariant s@merge == (r@merge + 1) * (r@merge + 1); invariant t@merge == 2 * r@merge + 1;",
        "assume n >= 0; r, s, t := 0, 1, 1; while (s <= n) { r++; t += 2; s += t; } out[0] := r;",
    );
    let by_bisection = (
        "invariant r >= 0 && r * r <= n; invariant n < h@merge * h@merge && r@merge < h@merge;",
        "assume n >= 0; r, h := 0, n + 1;
         while (r + 1 < h) { m := (r + h) / 2; if (m * m <= n) { r := m; } else { h := m; } }
         out[0] := r;",
    );
    for (hints, square_root) in [by_differences, by_bisection] {
        let outcome = outcome(&rewrite(hints, counting, square_root), Strategy::Auto);
        assert_eq!(outcome.verdict().name(), "verified");
        assert!(outcome.stats().solver_queries <= 16, "{:?}", outcome.stats());
    }
}

#[test]
fn a_false_hint_is_reported_though_the_proof_never_needed_its_loop() {
    let text = include_str!("../../examples/loops/invariant-hint.merge");
    let mut scenario = Scenario::parse("hint.merge", text).unwrap();
    scenario.add_invariant("i@a == 77").unwrap();
    let report = Report::new(&scenario, &outcome(&scenario, Strategy::Auto)).human(false);
    assert!(
        report.starts_with("verified") && report.contains("`i@a == 77` was dropped"),
        "{report}"
    );
    assert_eq!(report.matches("was dropped").count(), 1, "{report}");
}
