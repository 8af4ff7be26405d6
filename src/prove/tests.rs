//! The checker against invariants that are wrong in each way.

use super::checker::{Checked, Rigour, check};
use super::{Attempt, Guesses, Hints, Invariant, Prover, constant_slots};
use crate::lang::budget::Deadline;
use crate::lang::scenario::Scenario;
use crate::lang::version::Version;
use crate::logic::Terms;
use crate::product::{Combined, Plan};
use crate::smt::Session;

/// The product whose goal is that two programs agree.
fn pair(base: &str, merge: &str) -> (Scenario, Combined) {
    let text = format!("base {{ {base} }} a {{ {base} }} b {{ {base} }} merge {{ {merge} }}");
    let scenario = Scenario::parse("test.merge", &text).unwrap();
    let lowered = crate::ir::lower(&scenario, None, Deadline::NEVER).unwrap();
    let plan = Plan { versions: vec![Version::Base, Version::Merge], ..Plan::lockstep(&lowered) };
    (scenario, Combined::build(&lowered, &plan, Deadline::NEVER).unwrap())
}

/// What the checker makes of an invariant for each loop.
fn checked(base: &str, merge: &str, invariants: &[&str]) -> &'static str {
    let (scenario, product) = pair(base, merge);
    let terms = &mut Terms::new();
    let invariant = |text: &&str| {
        let mut scenario = scenario.clone();
        scenario.add_invariant(text).unwrap();
        let facts = Hints::new(&scenario).candidates(terms, &product, &constant_slots(&product));
        assert!(!facts.is_empty());
        Invariant {
            definitions: Vec::new(),
            facts: facts.into_iter().map(|(_, fact)| fact).collect(),
        }
    };
    let invariants: Vec<Invariant> = invariants.iter().map(invariant).collect();
    let mut session = Session::new(crate::solver::for_tests(), None, Deadline::NEVER);
    match check(terms, &mut session, &product, &invariants, &[], Rigour::default()).unwrap() {
        Checked::Proved(_) => "proved",
        Checked::NotInductive(breaches) if breaches[0].on_entry => "not established",
        Checked::NotInductive(_) => "not preserved",
        Checked::TooWeak(_) => "too weak",
        Checked::Undecided => "undecided",
    }
}

const SUM: &str = "s := 0; for (i := 0; i < n; i++) { s += v[i]; } out[0] := s;";
const IN_STEP: &str = "i@base == i@merge && s@base == s@merge";

#[test]
fn accepts_a_right_invariant() {
    assert_eq!(checked(SUM, SUM, &[IN_STEP]), "proved");
}

#[test]
fn rejects_each_kind_of_wrong_invariant() {
    assert_eq!(checked(SUM, &SUM.replace("s := 0", "s := k == 77"), &[IN_STEP]), "not established");
    assert_eq!(
        checked(SUM, &SUM.replace("s += v[i]", "s += v[i] + (i == 77)"), &[IN_STEP]),
        "not preserved"
    );
    assert_eq!(checked(SUM, &SUM.replace("i < n", "i <= n"), &[IN_STEP]), "not preserved");
    assert_eq!(checked(SUM, SUM, &["i@base == i@merge"]), "too weak");
}

#[test]
fn an_invariant_cannot_establish_itself() {
    assert_eq!(checked(SUM, SUM, &["false"]), "not established");
    assert_eq!(checked(SUM, SUM, &["n == 5"]), "not established");
}

#[test]
fn a_fact_from_inside_a_loop_does_not_outlive_it() {
    let guarded = SUM.replace("s += v[i];", "assume k == 0; s += v[i];");
    assert_eq!(checked(&guarded, &guarded.replace(":= s;", ":= s + k;"), &[IN_STEP]), "too weak");
}

#[test]
fn an_assumption_holds_only_on_its_own_path() {
    let agrees_if_k_is_0 =
        |code: &str| checked(&format!("{code} out[0] := k;"), &format!("{code} out[0] := 0;"), &[]);
    assert_eq!(agrees_if_k_is_0("assume k == 0;"), "proved");
    assert_eq!(agrees_if_k_is_0("if (m > 0) { assume k == 0; }"), "too weak");
    assert_eq!(agrees_if_k_is_0("if (m > 0) { x := 1; } else { assume k == 0; }"), "too weak");
}

#[test]
fn all_that_a_loop_modifies_is_forgotten() {
    let loops = "for (i := 0; i < n; i++) {
        if (v[i]) { t[i] := 1; } else { x := 2; }
        for (j := 0; j < m; y++) { j++; }
    }";
    let survives = |place: &str| {
        let read = format!("out[0] := {place};");
        checked(&format!("{loops} {read}"), &format!("i := 0; {read}"), &["n > 0"; 2])
    };
    assert_eq!(survives("v[k]"), "proved");
    for place in ["i", "t[k]", "x", "j", "y"] {
        assert_eq!(survives(place), "too weak", "{place}");
    }
}

#[test]
fn a_fact_about_every_cell_must_hold_at_every_cell() {
    let fill = "for (i := 0; i < n; i++) { t[i] := 7; } out[0] := 0 <= j && j < n ? t[j] : 7;";
    let filled = "k@all < 0 || k@all >= i@base || t@base[k@all] == 7";
    assert_eq!(checked(fill, "out[0] := 7;", &[filled]), "proved");
    assert_eq!(checked(fill, "out[0] := 7;", &[&filled.replace(">=", ">")]), "not established");
    assert_eq!(checked(&fill.replace("j < n", "j <= n"), "out[0] := 7;", &[filled]), "too weak");
}

#[test]
fn spacer_finds_an_invariant_that_no_template_has() {
    let base = "x := 0; y := 0; for (i := 0; i < n; i++) { x += v[i] > 0 ? 3 : 1; y += v[i] > 5 ? 1 : 2; } out[0] := x <= 3 * y;";
    let (scenario, product) = pair(base, "out[0] := 1;");
    let mut session = Session::new(
        crate::solver::SolverChoice::named(crate::solver::install().unwrap()),
        None,
        Deadline::NEVER,
    );
    let (terms, hints) = (&mut Terms::new(), &mut Hints::new(&scenario));
    let mut prover = Prover { terms, session: &mut session, hints, samples: &[], cases: &[] };
    assert!(matches!(
        prover.prove(&product, Guesses::Linear, Rigour::default()).unwrap(),
        Attempt::Failed(_)
    ));
    assert!(matches!(
        prover.prove(&product, Guesses::Horn, Rigour::default()).unwrap(),
        Attempt::Proved(..)
    ));
}
