//! Loops that are equated with their reversals, against the interpreter.

use fastrand::Rng;

use super::{Subject, cases};
use crate::kernel::Ledger;
use crate::tactics::{Reversal, Rewriting};

/// The first seven visit 0 to `n - 1`, and the others nearly do. `#` is the index.
const HEADERS: [(&str, &str); 13] = [
    ("i := 0; i < n; i++", "i"),
    ("i := n - 1; i >= 0; i--", "i"),
    ("i := n; i > 0; i--", "(i - 1)"),
    ("i := 1; i <= n; i++", "(n - i)"),
    ("i := m; i - m < n; i++", "(i - m)"),
    ("i := n; i != 0; i--", "(i - 1)"),
    ("i := 0; i != n; i++", "i"),
    ("i := n; i != 0; i--", "i"),
    ("i := n; i >= 0; i--", "i"),
    ("i := n - 1; i > 0; i--", "i"),
    ("i := 0; i <= n; i++", "i"),
    ("i := n - 1; i >= 0; i -= 2", "i"),
    ("i := n - 1; i >= 0 && x < 9; i--", "i"),
];
const COMMUTING: [&str; 7] = [
    "x += v[#];",
    "x += f(#) * m;",
    "x *= v[#] - v[# + 1];",
    "y := v[#]; if (y > x) { x := y; }",
    "if (v[#] == m) { x := 1; }",
    "t[v[#]] += 1;",
    "t[#] := t[#] + v[n - #];",
];
const ORDERED: [&str; 9] = [
    "x := 2 * x + v[#];",
    "if (v[#] > 0) { x := #; }",
    "t[# + 1] := t[#];",
    "t[v[#]] := #;",
    "x += y; y += v[#];",
    "x += z * v[#]; z++;",
    "x += v[#]; v[# + 1] := 0;",
    "if (v[#] < 0) { break; } x += v[#];",
    "for (j := 0; j < #; j++) { x := v[j] - x; }",
];

/// Each would do nothing if its two variables were one.
const CANCELLING: [&str; 3] = [
    "x += y - z; y += v[#]; z += f(#);",
    "if (t[#] != u[#]) { x := 0; } t[# + 1] := 0; u[# + 1] := 1;",
    "i += y - z; y := v[#] > 0; z := 0;",
];

fn counted((header, index): (&str, &str), body: &str) -> String {
    format!("for ({header}) {{ {} }}", body.replace('#', index))
}

fn subject([o, a, b, m]: [String; 4]) -> Subject {
    Subject::of(&format!("base {{ {o} }} a {{ {a} }} b {{ {b} }} merge {{ {m} }}"))
}

fn reversed(subject: &Subject) -> Ledger {
    subject.ledger(&[&Rewriting, &Reversal])
}

#[test]
fn a_loop_is_turned_round_only_if_its_trips_commute() {
    for body in COMMUTING.into_iter().chain(ORDERED) {
        for (at, header) in HEADERS.into_iter().enumerate().skip(1) {
            let [old, new] = [HEADERS[0], header].map(|header| counted(header, body));
            let subject = subject([old.clone(), old.clone(), old, new]);
            let ledger = reversed(&subject);
            subject.assert_agreements_hold(&ledger);
            if at < 7 && COMMUTING.contains(&body) {
                let mut results = subject.program.outputs.iter();
                let open = results.find(|output| {
                    ["x", "t"].contains(&output.name.as_str()) && !ledger.is_proved(output.slot)
                });
                assert_eq!(open, None, "{}", counted(header, body));
            }
        }
    }
}

#[test]
fn two_variables_that_a_loop_modifies_do_not_cancel() {
    let sum = counted(HEADERS[0], "x += v[#];");
    let bound = counted(("i := 0; i + y < n + z; i++", "i"), "x += v[#]; y += v[#]; z += f(#);");
    let bodies = CANCELLING.map(|extra| counted(HEADERS[0], &format!("x += v[#]; {extra}")));
    for new in bodies.into_iter().chain([bound]) {
        let subject = subject([sum.clone(), sum.clone(), sum.clone(), new.clone()]);
        let ledger = reversed(&subject);
        let x = subject.program.outputs.iter().find(|output| output.name == "x").unwrap();
        assert!(!ledger.is_proved(x.slot), "{new}");
    }
}

#[test]
fn what_reversal_equates_is_equal() {
    let (count, mut helped) = (cases(100), 0);
    for seed in 0..count as u64 {
        let mut random = Rng::with_seed(seed);
        let bodies = [&COMMUTING[..], &ORDERED].concat();
        let [first, second] = [(); 2].map(|()| bodies[random.usize(..bodies.len())]);
        let around = ["$", "if (w) { $ }", "$ m := x; $", "for (l := 0; l < 2; l++) { $ m++; }"];
        let around = around[random.usize(..around.len())];

        let counted = subject([(); 4].map(|()| {
            let body = match random.u8(..6) {
                0 => format!("{first} {}", CANCELLING[random.usize(..CANCELLING.len())]),
                1 => format!("{first} {second}"),
                _ => first.to_owned(),
            };
            let count = if random.bool() { 7 } else { HEADERS.len() };
            around.replace('$', &counted(HEADERS[random.usize(..count)], &body))
        }));
        for subject in [counted, Subject::new(seed)] {
            helped += usize::from(subject.is_helped_soundly_by(&Reversal));
        }
    }
    assert!(helped >= count / 5, "only {helped} merges had anything equated");
}
