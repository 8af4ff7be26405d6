//! A proof that was written by hand, under `check` and `test`.

use crate::support::Sandbox;

const PEAK: &str = include_str!("../../examples/proofs/peak.merge");
const PROOF: &str = include_str!("../../examples/proofs/peak.proof");

fn check(scenario: &str, proof: &str) -> crate::support::Finished {
    let sandbox = Sandbox::with(&[("peak.merge", scenario), ("peak.proof", proof)]);
    sandbox.run(&["check", "peak.merge", "--proof", "peak.proof", "--timeout=120"])
}

#[test]
fn it_settles_what_the_tactics_cannot() {
    let sandbox = Sandbox::with(&[("peak.merge", PEAK)]);
    sandbox.run(&["verify", "peak.merge", "--timeout=3"]).exits(3).says("unknown");
    check(PEAK, PROOF).exits(0).says("2 lemmas");
}

#[test]
fn it_needs_its_fact_about_every_cell() {
    let weaker: Vec<&str> = PROOF.lines().filter(|line| !line.contains("k@all")).collect();
    check(PEAK, &weaker.join("\n")).exits(1).says("holds on entry").says("peak.proof:18:13");
}

#[test]
fn it_does_not_prove_a_merge_that_misses_a_cell() {
    check(&PEAK.replace("rival := n - 1", "rival := n - 2"), PROOF).exits(1).says("rejected");
}

#[test]
fn test_completes_the_lemmas_beside_a_scenario() {
    let hard = &PROOF[PROOF.find("prove b == merge").unwrap()..];
    let proof = format!("mergeproof proof 1\n{hard}");
    check(PEAK, &proof).exits(1).says("the proof is incomplete");
    let sandbox = Sandbox::with(&[("peak.merge", PEAK), ("peak.proof", &proof)]);
    sandbox.run(&["test", "."]).exits(0);
    sandbox.run(&["test", ".", "--strategy=product"]).exits(1).says("unknown");

    sandbox.write("peak.merge", PEAK.replace("rival := n - 1", "rival := n - 2"));
    sandbox.run(&["test", "."]).exits(1).says("conflict");
    sandbox.write("peak.proof", "mergeproof proof 1 prove");
    sandbox.run(&["test", "."]).exits(2).says("peak.proof");
}
