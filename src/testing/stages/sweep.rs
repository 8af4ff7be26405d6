//! Local equalities that the solver proves, against the interpreter.

use proptest::prelude::*;

use super::{Subject, config};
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

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn what_a_sweep_equates_is_equal(seed in any::<u64>().no_shrink()) {
        let subject = Subject::new(seed);
        subject.assert_agreements_hold(&swept(&subject));
    }
}
