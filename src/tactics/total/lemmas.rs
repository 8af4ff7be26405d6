//! Offers lemmas about endings: by equal code, by execution, and by products in which each loop
//! either follows one that is known to end, or has a ranking.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::calls::returning_calls;
use super::facts::allowed;
use super::ranking::{Guess, guess};
use crate::certificate::{
    Descent, EndingClaim, EndingLemma, Formula, Keep, Leaf, LoopName, Ranking, Relation, Reshape,
    Returning, Rule,
};
use crate::core::{Expr, Machine, Stmt};
use crate::effort::total::{SAMPLE_FUEL, SAMPLES};
use crate::kernel::{Error, Fault, Product, Returns, bound, reshaped};
use crate::lang::interp::Input;
use crate::lang::version::Version;
use crate::solver::Halt;
use crate::tactics::alignments::{Adjustment, Adjustments, alignments};
use crate::tactics::annotate::annotate;
use crate::tactics::attempt::{Guessing, houdini};
use crate::tactics::goal::Goal;
use crate::tactics::invariants::Guesses;
use crate::tactics::invariants::{Found, GoalCheck};
use crate::tactics::plan::{Fusing, Plan, reshapes};

const SLICE: Rule = Rule::Slice(Keep::Termination);

/// A way to prove a claim about endings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    /// Equal code or equal terms, with no solver.
    Rewriting,
    /// The solver, with every loop summarised.
    Summaries,
    /// Products, with invariants of this kind.
    Induction(Guesses),
}

/// What the attempts on one scenario share.
#[derive(Default)]
pub(crate) struct Prover {
    /// By the versions that finish on them.
    samples: FxHashMap<Vec<Version>, Rc<[Input]>>,
    guesses: FxHashMap<Version, Rc<BTreeMap<LoopName, Guess>>>,
    calls: FxHashMap<EndingClaim, Vec<Returning>>,
    /// The inputs of models that stood in the way of a proof.
    pub(crate) suspects: Vec<Input>,
    /// Whether more effort might have proved a claim that was given up.
    pub(crate) is_provisional: bool,
}

/// A ranking for some loops of the subjects. The others follow.
type Rankings = Vec<(LoopName, Vec<Expr>)>;

impl Prover {
    /// Whether the kernel accepted the claim, or one that implies it.
    pub(crate) fn prove(
        &mut self,
        goal: &mut Goal<'_>,
        claim: &EndingClaim,
        method: Method,
    ) -> Result<bool, Halt> {
        let bare = |leaf| EndingLemma::new(claim.clone(), Vec::new(), leaf);
        let execute = bare(Leaf::Execute(Vec::new()));
        match method {
            Method::Rewriting => Ok(self.offer(goal, &bare(Leaf::Identical))?
                || (allowed(goal.kernel.endings.rewrites(
                    &mut goal.kernel.prover,
                    goal.program,
                    claim,
                ))? == Some(true)
                    && self.offer(goal, &execute)?)),
            Method::Summaries => {
                if self.offer(goal, &execute)? {
                    return Ok(true);
                }
                let calls = self.calls(goal, claim)?;
                Ok(!calls.is_empty() && self.offer(goal, &EndingLemma { calls, ..execute })?)
            }
            Method::Induction(guesses) => {
                for claim in with_fewer_given(goal, claim) {
                    if self.induction(goal, &claim, guesses)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
        }
    }

    fn offer(&mut self, goal: &mut Goal<'_>, lemma: &EndingLemma) -> Result<bool, Halt> {
        match goal.kernel.endings.accept(&mut goal.kernel.prover, goal.program, lemma) {
            Err(Error::Rejected(rejection)) => {
                self.is_provisional |= matches!(rejection.fault, Fault::Undecided(..));
                if let Fault::Refuted(_, state) | Fault::Undecided(_, Some(state)) = rejection.fault
                {
                    self.suspects.extend(state.input);
                }
                Ok(false)
            }
            result => allowed(result).map(|_| true),
        }
    }

    /// What can be shown of the subjects' recursive calls.
    fn calls(&mut self, goal: &mut Goal<'_>, claim: &EndingClaim) -> Result<Vec<Returning>, Halt> {
        if !self.calls.contains_key(claim) {
            self.calls.insert(claim.clone(), returning_calls(goal, claim)?);
        }
        Ok(self.calls[claim].clone())
    }

    /// Small inputs on which these versions end.
    fn samples(&mut self, goal: &Goal<'_>, given: &[Version]) -> Rc<[Input]> {
        let (program, inputs) = (goal.program, goal.inputs());
        let ends = |input: &Input| {
            let fuel = SAMPLE_FUEL + program.size as u64;
            let mut machine = Machine::new(&program.names, input, fuel, goal.deadline());
            given.iter().all(|&own| machine.run(program.code(own), &mut ()).is_ok())
        };
        let collect = || (0..SAMPLES.1).map(|seed| inputs.small(seed)).filter(ends).take(SAMPLES.0);
        self.samples.entry(given.to_vec()).or_insert_with(|| collect().collect()).clone()
    }

    fn guesses(
        &mut self,
        goal: &mut Goal<'_>,
        (version, code): (Version, &[Stmt]),
    ) -> Result<Rc<BTreeMap<LoopName, Guess>>, Halt> {
        if !self.guesses.contains_key(&version) {
            let samples = self.samples(goal, &[version]);
            let found = guess(goal, (version, code), &samples)?.into_iter();
            let named = found.filter_map(|(repeat, guess)| Some((repeat.name()?, guess)));
            self.guesses.insert(version, Rc::new(named.collect()));
        }
        Ok(self.guesses[&version].clone())
    }

    fn induction(
        &mut self,
        goal: &mut Goal<'_>,
        claim: &EndingClaim,
        guesses: Guesses,
    ) -> Result<bool, Halt> {
        let sliced = reshaped(goal.program, claim, &[SLICE], goal.deadline());
        let Some(sliced) = allowed(sliced)? else { return Ok(false) };
        let mut guessed = Vec::new();
        for version in claim.subjects() {
            guessed.push(self.guesses(goal, (version, &sliced.code[version.index()]))?);
        }
        let loops = || guessed.iter().flat_map(|each| each.iter());
        let choose = |pick: fn(&Guess) -> Option<&Vec<Expr>>| -> Rankings {
            loops().filter_map(|(name, guess)| Some((*name, pick(guess)?.clone()))).collect()
        };
        let choices = [
            choose(|guess| guess.rankings.first().filter(|_| guess.is_certain)),
            choose(|guess| guess.rankings.first()),
            choose(|guess| guess.rankings.last()),
            Rankings::new(),
        ];
        let mut alignments = alignments(&sliced, &goal.samples()?.trips).in_step;
        alignments.sort_by_key(|adjustments| !adjustments.is_empty());
        let (names, mut tried): (Vec<LoopName>, _) =
            (loops().map(|it| *it.0).collect(), Vec::new());
        for (adjustments, rankings) in
            alignments.iter().flat_map(|it| choices.iter().map(move |choice| (it, choice)))
        {
            let lemma = outline(goal, claim, (&names, rankings), adjustments);
            if !tried.contains(&lemma) {
                if self.attempt(goal, lemma.clone(), adjustments, guesses)? {
                    return Ok(true);
                }
                tried.push(lemma);
            }
        }
        Ok(false)
    }

    /// Pairs the loops of an outline, finds their invariants, and offers the result.
    fn attempt(
        &mut self,
        goal: &mut Goal<'_>,
        mut lemma: EndingLemma,
        adjustments: &Adjustments,
        guesses: Guesses,
    ) -> Result<bool, Halt> {
        let (program, deadline, mut pairings) = (goal.program, goal.deadline(), Vec::new());
        lemma.calls = self.calls(goal, &lemma.claim)?;
        lemma.calls.retain(|it| it.when.is_empty() && matches!(it.descent, Descent::Measures(_)));
        let returns = Returns::prove(&mut goal.kernel.prover, program, &lemma.calls, 0);
        let Some(returns) = allowed(returns)? else { return Ok(false) };
        let product = reshaped(program, &lemma.claim, &lemma.steps, deadline).and_then(|subgoal| {
            let subgoal = bound(subgoal, &lemma, &returns)?;
            let blocks = subgoal.versions.iter().map(|own| &*subgoal.code[own.index()]);
            let claim = goal.claim(Relation::ConflictFree, &[]);
            let plan = Plan::sliced(claim, Keep::Termination, Fusing::All);
            let plan = Plan { adjustments: adjustments.clone(), ..plan };
            plan.pair(program, &blocks.collect::<Vec<_>>(), &mut pairings);
            Product::build(&subgoal, &pairings, deadline)
        });
        let Some(product) = allowed(product)? else { return Ok(false) };
        let samples = self.samples(goal, lemma.claim.given());
        if samples.iter().any(|input| gives_up(goal, &product, input)) {
            return Ok(false);
        }
        if !pairings.is_empty() {
            let goal_check =
                if guesses > Guesses::Equalities { GoalCheck::Often } else { GoalCheck::AtTheEnd };
            let guessing = Guessing { guesses, goal_check, samples: &samples, cases: &[] };
            let mut houdini = houdini(goal, &product, guessing);
            let found = houdini.find()?;
            self.is_provisional |= houdini.is_provisional;
            let Found::Invariants(invariants) = found else {
                self.suspects.extend(if let Found::TooWeak(input) = found { input } else { None });
                return Ok(false);
            };
            let terms = &goal.kernel.prover.terms;
            annotate(terms, (program, product.names()), &mut pairings, &invariants);
        }
        lemma.leaf = Leaf::Product(pairings);
        self.offer(goal, &lemma)
    }
}

/// A product of two versions is far cheaper than one of four, and nearly always enough.
fn with_fewer_given(goal: &Goal<'_>, claim: &EndingClaim) -> Vec<EndingClaim> {
    let mut claims = Vec::new();
    if let EndingClaim::Ends(version, given) = claim
        && given.len() > 1
    {
        let distinct = given.iter().rev().filter(|&&own| goal.program.first_twin(own) == own);
        claims.extend(distinct.map(|&own| EndingClaim::Ends(*version, vec![own])));
    }
    claims.push(claim.clone());
    claims
}

/// A lemma with its steps and rankings, and no pairings yet. `loops` are the subjects'.
fn outline(
    goal: &Goal<'_>,
    claim: &EndingClaim,
    (loops, rankings): (&[LoopName], &Rankings),
    adjustments: &Adjustments,
) -> EndingLemma {
    let mut steps: BTreeMap<LoopName, Vec<Reshape>> = BTreeMap::new();
    for (name, adjustment) in adjustments {
        let is_leader = !loops.contains(name);
        if !is_leader || matches!(adjustment, Adjustment::Peel(_) | Adjustment::JoinNext) {
            steps.insert(*name, reshapes(*adjustment));
        }
    }
    for name in loops {
        let own = steps.entry(*name).or_default();
        if rankings.iter().any(|ranking| ranking.0 == *name) {
            own.clear();
        } else if !own.iter().any(|how| matches!(how, Reshape::Follow(2..) | Reshape::Sink(_))) {
            // No trip is left to the loop itself, so a follower must make the last ones too.
            own.push(Reshape::Follow(1));
        }
    }
    // Inner and later loops come first, so that copies and joins take in their changes.
    let steps = steps
        .into_iter()
        .rev()
        .flat_map(|(name, own)| own.into_iter().map(move |how| Rule::Reshape(name, how)));
    let steps = [SLICE].into_iter().chain(steps).collect();
    let formula = |it: &Expr| Formula::new(it.in_hint_syntax(goal.program, &goal.program.names));
    let ranking = |(name, measures): &(LoopName, Vec<Expr>)| Ranking {
        name: *name,
        measures: measures.iter().map(formula).collect(),
    };
    let lemma = EndingLemma::new(claim.clone(), steps, Leaf::Product(Vec::new()));
    EndingLemma { rankings: rankings.iter().map(ranking).collect(), ..lemma }
}

/// Whether a run shows that no invariant can help.
fn gives_up(goal: &Goal<'_>, product: &Product, input: &Input) -> bool {
    let fuel = SAMPLE_FUEL + goal.program.size as u64;
    let mut machine = Machine::new(product.names(), input, fuel, goal.deadline());
    let flag = product.claims()[0].slots[0];
    let subject = product.claims()[0].relation.versions()[1];
    machine.run(product.code(), &mut ()).is_ok()
        && machine.holds(&Expr::Var(flag.of(subject))) == Ok(true)
}
