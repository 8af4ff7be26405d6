//! The kernel against certificates that no tactic wrote: random ones, and mutants of real ones.

mod fuzz;
mod guess;
mod mutation;

use super::{Subject, kernel};
use crate::certificate::Certificate;
use crate::kernel::{Error, Fault, Obligation, check};

#[test]
fn an_audit_refuses_a_wrong_rewrite_and_forgets_what_it_made() {
    let subject = Subject::of("base { x := 1; } a { x := 1; } b { x := 2; } merge { x := 2; }");
    let text = "mergeproof proof 1 prove conflict-free for x { execute; }";
    let (certificate, mut kernel) =
        (Certificate::parse("x.proof", text).unwrap(), kernel(&subject.program));
    // This is logged for a rewrite that is wrong in every state.
    kernel.prover.terms.rewrites = Some(vec![crate::core::Term::TRUE]);
    let Err(Error::Rejected(rejection)) = check(&mut kernel, &certificate) else { panic!() };
    assert!(matches!(rejection.fault, Fault::Refuted(Obligation::Rewrite, _)));
    assert!(!kernel.is_seen_to_differ(crate::Version::Base, crate::Version::Merge));
    assert!(check(&mut kernel, &certificate).is_ok());
}
