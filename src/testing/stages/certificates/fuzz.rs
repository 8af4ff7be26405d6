//! Random certificates on wrong merges.
//!
//! A random lemma is nearly always refused at its first obligation. So each part that the kernel
//! refuses is struck out and the rest is offered again, until a lemma is accepted or none is left.
//! The interpreter must then agree with all that the kernel has accepted.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::super::{FUEL, Subject, cases, kernel};
use super::guess;
use crate::certificate::{Certificate, Leaf, Lemma, Part};
use crate::kernel::{Error, Fault, Kernel, check};
use crate::testing::{generate, oracle};

const LEMMAS_PER_MERGE: usize = 4;
/// Larger merges have longer invariants to weaken, and reach no more rules.
const MAX_STATEMENTS: usize = 100;

/// How often each word of a proof file was in an accepted lemma, and each obligation was refuted.
type Tally = BTreeMap<String, usize>;

/// Loops in a row that can be joined, folded and reversed. The merge changes one piece.
fn counted_loops(seed: u64) -> Subject {
    const HEADERS: [&str; 4] = [
        "i := 0; i < n; i++",
        "i := n - 1; i >= 0; i--",
        "i := 0; i <= n; i++",
        "i := 0; i < m; i++",
    ];
    const BODIES: [&str; 10] = [
        "x += v[i];",
        "y := 2 * y + v[i];",
        "t[i] := f(i);",
        "t[v[i]] += 1;",
        "z += x;",
        "if (v[i] > w) { w := v[i]; }",
        "if (v[i] == 2) { break; }",
        "assume v[i] != 3;",
        "for (j := 0; j < i; j++) { z++; }",
        "j := 0; while (j > 0) { y++; }",
    ];
    let mut random = Rng::with_seed(seed);
    let piece = |random: &mut Rng, at: usize| {
        let choices = if at.is_multiple_of(3) { &HEADERS[..] } else { &BODIES };
        choices[random.usize(..choices.len())]
    };
    let old: [&str; 6] = std::array::from_fn(|at| piece(&mut random, at));
    let (mut new, at) = (old, random.usize(..old.len()));
    new[at] = piece(&mut random, at);
    let program = |[a, b, c, d, e, f]: [&str; 6]| {
        format!("for ({a}) {{ {b} {c} }} for ({d}) {{ {e} {f} }} out[0] := n;")
    };
    Subject::of(&generate::merge_file(&[old, old, old, new].map(program)))
}

/// Removes the part, and tells whether a lemma is left.
fn strike(lemma: &mut Lemma, part: Part) -> bool {
    match (part, &mut lemma.leaf) {
        (Part::Claim(at), _) => drop(lemma.claims.remove(at)),
        (Part::Step(at), _) => drop(lemma.steps.remove(at)),
        (Part::Choice(at), Leaf::Execute(choices)) => drop(choices.remove(at)),
        (Part::Pairing(at), Leaf::Product(pairings)) => drop(pairings.remove(at)),
        (Part::Wait(own, at), Leaf::Product(pairings)) => drop(pairings[own].waits.remove(at)),
        (Part::Chase(own, at), Leaf::Product(pairings)) => drop(pairings[own].chases.remove(at)),
        (Part::Conjunct(own, at), Leaf::Product(pairings)) => {
            match at.checked_sub(pairings[own].definitions.len()) {
                Some(at) => drop(pairings[own].facts.remove(at)),
                None => drop(pairings[own].definitions.remove(at)),
            }
        }
        _ => return false,
    }
    !lemma.claims.is_empty()
}

fn weakened_until_accepted(
    kernel: &mut Kernel<'_>,
    mut lemma: Lemma,
    tally: &mut Tally,
) -> Option<Lemma> {
    loop {
        let rejection = match kernel.accept(&lemma) {
            Ok(_) => return Some(lemma).filter(|lemma| !lemma.claims.is_empty()),
            Err(Error::Rejected(rejection)) => rejection,
            Err(error) => panic!("{error}\n{lemma}"),
        };
        if let Fault::Refuted(obligation, _) = rejection.fault {
            *tally.entry(format!("{obligation:?}")).or_default() += 1;
        }
        if !strike(&mut lemma, rejection.position?.part) {
            return None;
        }
    }
}

fn fuzz(subject: &Subject, seed: u64, tally: &mut Tally) {
    let (mut kernel, mut random) = (kernel(&subject.program), Rng::with_seed(seed));
    kernel.prover.session.limits.effort = Some(200);
    let mut lemmas = Vec::new();
    for _ in 0..LEMMAS_PER_MERGE {
        let lemma = guess::lemma(&mut kernel, &mut random);
        lemmas.extend(weakened_until_accepted(&mut kernel, lemma, tally));
    }
    let certificate = Certificate::new(lemmas);
    let text = certificate.to_string();
    let checked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        subject.assert_agreements_hold(kernel.ledger());
        assert!(check(&mut kernel, &certificate).is_err());
        assert_eq!(Certificate::parse("fuzz.proof", &text).unwrap(), certificate);
    }));
    assert!(checked.is_ok(), "seed {seed}:\n{}\n{text}", subject.program);
    for word in text.split([' ', '\n', ';', '[']) {
        let tag = ["@old", "@all"].into_iter().find(|tag| word.contains(tag));
        *tally.entry(tag.unwrap_or(word).to_owned()).or_default() += 1;
    }
}

fn fuzz_wrong_merges(generate: fn(u64) -> Subject, count: usize, reached: &str) {
    let inputs = oracle::enumerated_inputs();
    let is_wrong = |(_, subject): &(u64, Subject)| {
        let conflicts = |input| oracle::conflicts(&subject.scenario, input, FUEL) == Some(true);
        subject.program.size <= MAX_STATEMENTS && inputs.iter().step_by(7).any(conflicts)
    };
    let mut tally = Tally::new();
    for (seed, subject) in (0..).map(|seed| (seed, generate(seed))).filter(is_wrong).take(count) {
        fuzz(&subject, seed, &mut tally);
    }
    let counts: Vec<_> = reached.split_whitespace().map(|word| (word, tally.get(word))).collect();
    println!("{counts:?}");
    assert!(counts.iter().all(|(_, count)| count.is_some()), "some were never reached: {counts:?}");
}

#[test]
fn random_certificates_prove_nothing_false_of_generated_merges() {
    let reached =
        "refines unfold summarise slice equate loops define invariant Consecution Equality";
    let with_forms = |seed| {
        Subject::of(&generate::merge_file(&generate::scenario_with(
            seed,
            generate::Forms::some(seed),
        )))
    };
    fuzz_wrong_merges(with_forms, cases(12), reached);
}

#[test]
fn random_certificates_prove_nothing_false_of_counted_loops() {
    let reached = "identical summarise slice keeping peel follow sink join equate fold reverse \
        loops wait define array invariant @old @all conflict-free \
        Postcondition Initiation Consecution Equality Commutation";
    fuzz_wrong_merges(counted_loops, cases(24), reached);
}
