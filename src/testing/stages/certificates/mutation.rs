//! The proof of each scenario, and mutants of it, offered to a wrong merge that is much like it.
//!
//! A few scenarios are tried by default, and all with `MERGEPROOF_ALL_PROOFS=1`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use fastrand::Rng;
use rayon::prelude::*;

use super::super::{FUEL, kernel};
use crate::certificate::{
    Certificate, Choice, Formula, Leaf, Lemma, Pairing, Relation, Reshape, Rule,
};
use crate::core::Program;
use crate::kernel::{Error, check};
use crate::lang::scenario::{Expectation, Scenario};
use crate::lang::version::Version;
use crate::testing::{labels, oracle};
use crate::verify::{Options, Verdict, verify};

const MUTANTS_PER_PROOF: usize = 10;
/// By default, one scenario in so many is tried.
const STRIDE: usize = 12;
/// The slips of a programmer, and of the writer of an invariant.
const SLIPS: [(&str, &str); 8] = [
    (" < ", " <= "),
    (" <= ", " < "),
    (" > ", " >= "),
    (" + ", " - "),
    (" == ", " <= "),
    (" && ", " || "),
    (" 0", " 1"),
    (";", " + 1;"),
];

/// The text with each one slip, the last first.
fn slips(text: &str) -> impl Iterator<Item = String> {
    let each = |(old, new)| text.match_indices(old).map(move |(at, old)| (at, old, new));
    let mut slips: Vec<_> = SLIPS.into_iter().flat_map(each).collect();
    slips.sort_unstable();
    slips
        .into_iter()
        .rev()
        .map(|(at, old, new)| [&text[..at], new, &text[at + old.len()..]].concat())
}

/// The scenario's broken twin, or else the scenario with a slip that the interpreter shows wrong.
fn twin(path: &Path) -> Option<Scenario> {
    let stem = path.file_stem()?.to_str()?;
    let names = [format!("{stem}-broken"), format!("{stem}-botched"), stem.replace("-fixed", "")];
    let named = names.iter().map(|name| path.with_file_name(format!("{name}.merge")));
    let mut named = named.filter_map(|path| Scenario::load(&[path]).ok());
    named.find(|twin| matches!(twin.expectation(), Ok(Some(Expectation::Conflict(_))))).or_else(
        || {
            let text = std::fs::read_to_string(path).ok()?;
            let shows_conflict = |twin: &Scenario| {
                let mut inputs = oracle::small_inputs().take(40);
                inputs.any(|input| oracle::conflicts(twin, &input, FUEL) == Some(true))
            };
            slips(&text)
                .filter_map(|text| Scenario::parse("twin.merge", text).ok())
                .find(shows_conflict)
        },
    )
}

fn any<'a, T>(items: &'a mut [T], random: &mut Rng) -> Option<&'a mut T> {
    random.choice(items)
}

fn drop_any<T>(items: &mut Vec<T>, random: &mut Rng) -> Option<()> {
    random.choice(0..items.len()).map(|at| drop(items.remove(at)))
}

fn mutate_lemma(lemma: &mut Lemma, random: &mut Rng) -> Option<()> {
    match (random.u8(..12), &mut lemma.leaf) {
        (0, _) => drop_any(&mut lemma.steps, random)?,
        (1, _) => random.shuffle(&mut lemma.steps),
        (2 | 3, _) => match any(&mut lemma.steps, random)? {
            Rule::Reshape(
                _,
                Reshape::Peel(count) | Reshape::Follow(count) | Reshape::Sink(count),
            ) => {
                *count = count.checked_add_signed(random.isize(-1..=1))?;
            }
            _ => return None,
        },
        (4, _) => {
            let [left, right] = [(); 2].map(|()| Version::ALL[random.usize(..4)]);
            let relation = random.choice([Relation::Equal(left, right), Relation::ConflictFree])?;
            any(&mut lemma.claims, random)?.relation = relation;
        }
        (5, leaf) => *leaf = random.choice([Leaf::Identical, Leaf::Execute(Vec::new())])?,
        (6, Leaf::Execute(choices)) => drop_any(choices, random)?,
        (_, Leaf::Execute(choices)) => {
            let choice = any(choices, random)?;
            *choice = match choice.clone() {
                Choice::Equate(later, mut earlier) => {
                    earlier.writer += 1;
                    Choice::Equate(later, earlier)
                }
                Choice::Fold(name, variable) => Choice::Reverse(name, variable),
                Choice::Reverse(name, variable) => Choice::Fold(name, variable),
            };
        }
        (6, Leaf::Product(pairings)) => drop_any(pairings, random)?,
        (7, Leaf::Product(pairings)) => {
            let loops = any(pairings, random)?.loops.clone();
            let other = &mut any(pairings, random)?.loops;
            let at = random.usize(..loops.len().min(other.len()));
            other[at] = loops[at];
        }
        (_, Leaf::Product(pairings)) => mutate_pairing(any(pairings, random)?, random)?,
        _ => return None,
    }
    Some(())
}

fn mutate_pairing(pairing: &mut Pairing, random: &mut Rng) -> Option<()> {
    let formula = match random.u8(..9) {
        7 => return any(&mut pairing.chases, random).map(|chase| chase.trips += 1),
        8 => &mut any(&mut pairing.chases, random)?.cond,
        0 => return drop_any(&mut pairing.facts, random),
        1 => return drop_any(&mut pairing.definitions, random),
        2 => return drop_any(&mut pairing.waits, random),
        3 => return drop_any(&mut pairing.loops, random),
        4 => &mut any(&mut pairing.definitions, random)?.value,
        _ => any(&mut pairing.facts, random)?,
    };
    let texts = slips(&format!("{formula};")).map(|text| text.replace(';', "")).collect::<Vec<_>>();
    *formula = Formula::parse(&random.choice(texts)?).ok()?;
    Some(())
}

fn mutant(certificate: &Certificate, random: &mut Rng) -> Option<Certificate> {
    let mut lemmas = certificate.lemmas.clone();
    match random.u8(..30) {
        0 => drop_any(&mut lemmas, random)?,
        _ => mutate_lemma(any(&mut lemmas, random)?, random)?,
    }
    Some(Certificate::new(lemmas)).filter(|mutant| mutant != certificate)
}

/// Of one proof: whether it had a twin, its mutants, and those that its own scenario refused.
fn offer_mutants(path: &PathBuf) -> Option<[usize; 3]> {
    let scenario = Scenario::load(&[path]).unwrap();
    let (solver, timeout) = (crate::solver::for_tests(), Duration::from_secs(60));
    let options = Options { solver, timeout, search: false, ..Options::default() };
    let outcome = verify(&scenario, &options).unwrap();
    let Verdict::Verified(proof) = outcome.verdict() else { return None };
    let certificate = Certificate::parse("own.proof", proof.certificate().to_string()).unwrap();

    let mut random = Rng::with_seed(1);
    let mutants = (0..100).filter_map(|_| mutant(&certificate, &mut random));
    let mutants: Vec<Certificate> = mutants.take(MUTANTS_PER_PROOF).collect();
    let accepted = |scenario: &Scenario, certificates: &[Certificate]| {
        let program = Program::of(scenario);
        let mut kernel = kernel(&program);
        kernel.prover.session.limits.effort = Some(1_000);
        let is_accepted = |certificate: &&Certificate| match check(&mut kernel, certificate) {
            Err(Error::Halted(halt)) => panic!("{}: {halt}", path.display()),
            checked => checked.is_ok(),
        };
        certificates.iter().filter(is_accepted).cloned().collect::<Vec<_>>()
    };
    let refused = mutants.len() - accepted(&scenario, &mutants).len();
    let twin = twin(path);
    let all = [&mutants[..], &[certificate]].concat();
    if let Some(wrong) = twin.iter().flat_map(|twin| accepted(twin, &all)).next() {
        panic!("the twin of {} is proved by\n{wrong}", path.display());
    }
    Some([usize::from(twin.is_some()), mutants.len(), refused])
}

#[test]
fn no_proof_and_no_mutant_of_one_proves_a_wrong_merge() {
    let stride = if std::env::var_os("MERGEPROOF_ALL_PROOFS").is_some() { 1 } else { STRIDE };
    let known_failures = include_str!("../../../../tests/scenarios/known-failures.txt");
    let is_proved = |path: &PathBuf| {
        let expectation = Scenario::load(&[path]).unwrap().expectation().unwrap();
        expectation == Some(Expectation::Verified)
            && !known_failures.lines().any(|line| !line.is_empty() && path.ends_with(line))
    };
    let paths: Vec<_> = labels::scenarios().into_iter().filter(is_proved).step_by(stride).collect();
    let counts: Vec<_> = paths.par_iter().with_max_len(1).filter_map(offer_mutants).collect();
    let [twins, mutants, refused] =
        [0, 1, 2].map(|at| counts.iter().map(|own| own[at]).sum::<usize>());
    let proofs = counts.len();
    println!("{proofs} proofs, {twins} with a twin; {mutants} mutants, {refused} of them no proof");
    assert!(2 * twins > paths.len() && 3 * refused > mutants && mutants > 5 * proofs);
}
