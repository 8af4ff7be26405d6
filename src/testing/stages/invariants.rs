//! The kernel against invariants that are wrong in each way.

use super::kernel;
use crate::certificate::Certificate;
use crate::core::Program;
use crate::kernel::{Error, Fault, Obligation, check};
use crate::lang::scenario::Scenario;
use crate::tactics::{Guesses, Induction, Rewriting, Scope, Tactic};
use crate::verify::{Options, verify_with};

/// A scenario that is conflict-free when two programs agree.
fn pair(base: &str, merge: &str) -> Scenario {
    let text = format!("base {{ {base} }} a {{ {base} }} b {{ {base} }} merge {{ {merge} }}");
    Scenario::parse("test.merge", &text).unwrap()
}

/// What the kernel makes of an invariant for each loop.
fn checked(base: &str, merge: &str, invariants: &[&str]) -> &'static str {
    let pairing = |(number, invariant): (usize, &&str)| {
        let partner =
            if merge.contains("for") { format!(", merge#{number}") } else { String::new() };
        format!("loops base#{number}{partner} {{ invariant {invariant}; }}")
    };
    let pairings: String = (1..).zip(invariants).map(pairing).collect();
    let text = format!(
        "mergeproof proof 1
         prove base == a for out and base == b for out {{ identical; }}
         prove base == merge for out {{ product {{ {pairings} }} }}"
    );
    let program = Program::of(&pair(base, merge));
    match check(&mut kernel(&program), &Certificate::parse("test.proof", text).unwrap()) {
        Ok(_) => "proved",
        Err(Error::Rejected(rejection)) => match rejection.fault {
            Fault::Refuted(Obligation::Initiation, _) => "not established",
            Fault::Refuted(Obligation::Consecution, _) => "not preserved",
            Fault::Refuted(Obligation::Postcondition, _) => "too weak",
            other => panic!("{other}"),
        },
        Err(error) => panic!("{error}"),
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
    let base = "x := 0; y := 0;
        for (i := 0; i < n; i++) {
            d := v[i] > 0 ? v[i] : 1; x += w[i] > 0 ? 3 * d : d; y += w[i] > 5 ? d : 2 * d;
        }
        out[0] := y > 100 || x <= 300;";
    let solver = crate::solver::SolverChoice::named(crate::solver::install().unwrap());
    let options =
        Options { solver, timeout: std::time::Duration::from_secs(120), ..Options::default() };
    let verdict = |guesses| {
        let tactics: [Box<dyn Tactic>; 2] =
            [Box::new(Rewriting), Box::new(Induction(Scope::Loops, guesses))];
        verify_with(&pair(base, "out[0] := 1;"), &options, &tactics).unwrap().verdict().name()
    };
    assert_eq!([Guesses::Linear, Guesses::Horn].map(verdict), ["unknown", "verified"]);
}
