//! The stages as data, and tactics of one's own, as a researcher's crate uses them.

use std::time::Duration;

use mergeproof::Version::{A, B, Base, Merge};
use mergeproof::certificate::{
    Certificate, Formula, Keep, Leaf, Lemma, Pairing, Part, Relation, Reshape, Rule,
};
use mergeproof::interp::{self, Input};
use mergeproof::kernel::{self, Fault, Halt, Kernel, Obligation, Proof, Rejection, Settings};
use mergeproof::product::Product;
use mergeproof::program::{Expr, LoopId, Program, Sort, Stmt};
use mergeproof::scenario::Scenario;
use mergeproof::tactics::{Budget, Ending, Goal, Tactic};
use mergeproof::verify::{Options, Verdict, verify_with};

use crate::support::for_tests;

const OFFSET: &str = include_str!("../../examples/loops/running-offset.merge");

fn scenario(text: &str) -> Scenario {
    Scenario::parse("test.merge", text).unwrap()
}

fn options() -> Options {
    let mut options = Options::default();
    (options.timeout, options.solver) = (Duration::from_secs(120), for_tests());
    options
}

fn settings() -> Settings {
    let mut settings = Settings::default();
    (settings.timeout, settings.solver) = (Duration::from_secs(120), for_tests());
    settings
}

fn verdict(text: &str, tactics: &[Box<dyn Tactic>]) -> Verdict {
    verify_with(&scenario(text), &options(), tactics).unwrap().verdict().clone()
}

fn proof(text: &str, tactics: &[Box<dyn Tactic>]) -> Proof {
    match verdict(text, tactics) {
        Verdict::Verified(proof) => proof,
        other => panic!("{other:?}"),
    }
}

fn each_statement<'a>(code: &'a [Stmt], visit: &mut dyn FnMut(&'a Stmt)) {
    for stmt in code {
        visit(stmt);
        stmt.blocks().into_iter().for_each(|block| each_statement(block, visit));
    }
}

#[test]
fn results_can_cross_threads() {
    fn shareable<T: Send + Sync + 'static>(_: &T) {}
    let (scenario, proof) = (scenario(OFFSET), proof(OFFSET, &options().tactics()));
    shareable(&(Program::of(&scenario), None::<(Rejection, kernel::Error, Halt)>));
    let checked = std::thread::spawn(move || {
        let program = Program::of(&scenario);
        kernel::check(&mut Kernel::new(&program, &settings()), proof.certificate())
    });
    assert!(checked.join().unwrap().is_ok());
}

#[test]
fn the_core_program_can_be_read() {
    let (scenario, mut written) = (scenario(OFFSET), Vec::new());
    let program = Program::of(&scenario);
    let ([output], [repeat]) = (program.outputs(), &program.loops(A)[..]) else { panic!() };
    assert_eq!(program.names().spell_var(output.slot.of(B)), "out@b[0]");
    assert_eq!(program.names().sort(output.slot), Sort::Int);
    assert_eq!(repeat.name().unwrap().to_string(), "a#1");
    assert_eq!(scenario.source(repeat.span), Some("i < n"));
    each_statement(&repeat.body, &mut |stmt| written.extend(stmt.target()));
    let written: Vec<_> = written.into_iter().map(|var| program.names().spell_var(var)).collect();
    assert_eq!(written, ["size@a", "at@a", "total@a", "i@a"]);
}

#[test]
fn the_product_fuses_the_four_loops() {
    let (product, mut loops) = (Product::without_summaries(&scenario(OFFSET)), Vec::new());
    each_statement(product.code(), &mut |stmt| {
        if let Stmt::Loop(repeat) = stmt {
            loops.push(repeat.id);
        }
    });
    assert_eq!(
        (product.versions(), &loops[..]),
        (&[Base, A, B, Merge][..], &[LoopId::Fused(0)][..])
    );
}

#[test]
fn a_proof_shows_its_invariants_and_the_product_that_they_fit() {
    let (proof, program) = (proof(OFFSET, &options().tactics()), Program::of(&scenario(OFFSET)));
    let lemmas = &proof.certificate().lemmas;
    let at = lemmas.iter().position(|own| own.claims[0].relation == Relation::Equal(Base, A));
    let (at, lemma) = (at.unwrap(), &lemmas[at.unwrap()]);
    let Leaf::Product(pairings) = &lemma.leaf else { panic!("{lemma}") };
    assert!(pairings[0].definitions.iter().any(|own| own.equation() == "at@a == 8 * i@base"));
    let kept = proof.discharges(at).iter().find(|own| own.obligation == Obligation::Consecution);
    assert_eq!(kept.map(|own| own.part), Some(Part::Pairing(0)));

    let mut kernel = Kernel::new(&program, &settings());
    let product = kernel.product(lemma).unwrap();
    assert_eq!(product.versions(), [Base, A]);
    assert!(product.to_string().contains("while (i@base < n@base || i@a < n@a)"), "{product}");

    let mut wrong = lemma.clone();
    wrong.steps.push(Rule::Reshape(pairings[0].loops[0], Reshape::Join));
    let Err(kernel::Error::Rejected(rejection)) = kernel.product(&wrong) else { panic!() };
    assert!(matches!(rejection.fault, Fault::NothingToJoin(_)), "{rejection:?}");
}

/// Houdini, with the kernel as its only oracle. It guesses that each variable of a product is
/// this multiple of another, or equal to it, and drops whichever guess the kernel points to.
struct Multiples(i64);

impl Multiples {
    fn guesses(&self, product: &Product) -> Vec<Formula> {
        let mut names = Vec::new();
        for stmt in product.code().iter().filter(|stmt| matches!(stmt, Stmt::Assign(..))) {
            names.extend(stmt.target().map(|var| product.names().spell_var(var)));
        }
        names.retain(|name| !name.starts_with("out"));
        let pairs = names.iter().flat_map(|x| names.iter().map(move |y| (x, y)));
        let texts = pairs.flat_map(|(x, y)| [1, self.0].map(|by| format!("{x} == {by} * {y}")));
        texts.map(|text| Formula::parse(&text).unwrap()).collect()
    }
}

impl Tactic for Multiples {
    fn run(&self, goal: &mut Goal<'_>, _: Budget) -> Result<Ending, Halt> {
        for (left, right) in [(Base, A), (B, Merge)] {
            let claim = goal.claim(Relation::Equal(left, right), &goal.open_outputs());
            let loops = [left, right].map(|own| goal.program().loops(own)[0].name().unwrap());
            let lemma = |pairing: &Pairing| {
                let leaf = Leaf::Product(vec![pairing.clone()]);
                Lemma::new(vec![claim.clone()], vec![Rule::Slice(Keep::Assumes)], leaf)
            };
            let mut pairing = Pairing::of(loops.into());
            pairing.facts = self.guesses(&goal.product(&lemma(&pairing))?.unwrap());
            while let Err(rejection) = goal.offer(&lemma(&pairing))? {
                let Some(Part::Conjunct(_, at)) = rejection.position.map(|own| own.part) else {
                    return Ok(Ending::Exhausted);
                };
                pairing.facts.remove(at);
            }
            assert_eq!(goal.lemmas().last(), Some(&lemma(&pairing)));
        }
        Ok(Ending::Exhausted)
    }
}

#[test]
fn a_tactic_of_ones_own_gets_a_proof_only_when_it_is_right() {
    let text = proof(OFFSET, &[Box::new(Multiples(8))]).certificate().to_string();
    assert!(text.contains("invariant at@merge == 8 * i@b;"), "{text}");
    proof(OFFSET, &[Box::new(Certificate::parse("own.proof", text).unwrap())]);

    assert_eq!(verdict(OFFSET, &[Box::new(Multiples(4))]).name(), "unknown");
    let broken = OFFSET.replace("at += 8", "at += 4");
    assert_eq!(verdict(&broken, &[Box::new(Multiples(4))]).name(), "unknown");
}

/// Gives `x` each constant of the merge.
struct Constants;

impl Tactic for Constants {
    fn run(&self, goal: &mut Goal<'_>, _: Budget) -> Result<Ending, Halt> {
        let mut constants = Vec::new();
        each_statement(goal.program().code(Merge), &mut |stmt| {
            for expr in stmt.expressions() {
                expr.each(&mut |part| {
                    if let Expr::Int(value) = part {
                        constants.push(value.clone());
                    }
                });
            }
        });
        for constant in constants {
            let mut input = Input::default();
            input.set(interp::Slot::Scalar("x".into()), constant);
            goal.replay(&input)?;
        }
        Ok(Ending::Exhausted)
    }
}

#[test]
fn a_tactic_of_ones_own_gets_a_conflict() {
    let text = "shared { <?> out[0] := x; } base { } a { } b { } merge { if (x == 7919) { x++; } }";
    let Verdict::Conflict(conflict) = verdict(text, &[Box::new(Constants)]) else { panic!() };
    assert_eq!(conflict.input().entries(), [(interp::Slot::Scalar("x".into()), 7919.into())]);
}
