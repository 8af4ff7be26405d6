//! Local equalities that the solver proves, against the interpreter.

use fastrand::Rng;

use super::{Subject, cases, generate};
use crate::kernel::Ledger;
use crate::tactics::{Rewriting, Sweep};

fn swept(subject: &Subject) -> Ledger {
    subject.ledger(&[&Rewriting, &Sweep])
}

#[test]
fn respelled_steps_become_one_term_and_rare_slips_do_not() {
    let agrees = |step: &str| {
        let program = |step| {
            format!(
                "{step} x := f(x); for (i := 0; i < n; i++) {{ y := v[i]; {step} }} out[0] := x;"
            )
        };
        let (base, merge) = (program("x := x + (y > 0 ? y : 0);"), program(step));
        let subject = Subject::of(&format!(
            "base {{ {base} }} a {{ {base} }} b {{ {base} }} merge {{ {merge} }}"
        ));
        let ledger = swept(&subject);
        subject.program.outputs.iter().all(|output| ledger.is_proved(output.slot))
    };
    assert!(agrees("if (y >= 0) { x += y; }"));
    assert!(!agrees("if (y >= 0 && y != 70311) { x += y; }"));
}

/// Each version spells one step in its own way, and the last two spellings are wrong.
fn respelled(seed: u64) -> Subject {
    const STEPS: [&str; 6] = [
        "x := x + (y > 0 ? y : 0);",
        "if (y >= 0) { x += y; }",
        "x := y < 1 ? x : x + y;",
        "x += y; if (y < 0) { x -= y; }",
        "if (y > 1) { x += y; }",
        "if (y > 0 || w == 1) { x += y; }",
    ];
    const AROUND: [&str; 3] = [
        "for (i := 0; i < n; i++) { y := v[i]; $ }",
        "if (w != 1) { $ } x := f(x); $",
        "while (z < n) { z++; for (i := 0; i < z; i++) { y := v[i] - x; $ } }",
    ];
    let mut random = Rng::with_seed(seed);
    let around = AROUND[random.usize(..AROUND.len())];
    let version = |()| around.replace('$', STEPS[random.usize(..STEPS.len())]);
    Subject::of(&generate::merge_file(&[(); 4].map(version)))
}

#[test]
fn what_a_sweep_equates_is_equal() {
    let count = cases(60);
    let subjects = (0..count as u64).flat_map(|seed| [respelled(seed), Subject::new(seed)]);
    let helped = subjects.filter(|subject| subject.is_helped_soundly_by(&Sweep)).count();
    assert!(helped >= count / 2, "only {helped} merges had anything equated");
}
