//! The rules that show recursive calls to return.

use std::collections::BTreeSet;

use super::ends::Ends;
use super::names::own_formula;
use crate::certificate::{Callee, Descent, Formula, Part, Returning, Variable};
use crate::core::{
    Expr, Names, Operator, Procedure, Program, Slot, Sort, Stmt, Symbol, Term, Terms, Var,
    each_statement,
};
use crate::kernel::counterexample::of_formula;
use crate::kernel::prover::Prover;
use crate::kernel::rejection::{Error, Fault, Obligation};
use crate::kernel::unfold::{Call, at_call};
use crate::lang::budget::OutOfTime;

/// Claims about calls. Only [`Returns::prove`] gives any out.
pub(crate) struct Returns(Vec<Claim>);

/// For every call `f(y)`: `when(y) ⇒ returns f(y)`. With a leader `g`, for every `g(z)` too:
/// `when(y) ∧ returns g(z) ∧ y = z on the inputs ⇒ returns f(y) ∧ f(y) = g(z) on the outputs`.
struct Claim {
    callee: Procedure,
    when: Vec<Expr>,
    measures: Vec<Expr>,
    leader: Option<Leader>,
}

/// Each pair is of a position among the follower's, and one among the leader's.
struct Leader {
    callee: Procedure,
    inputs: Vec<(usize, usize)>,
    outputs: Vec<(usize, usize)>,
}

/// The call that an induction step is about, and what is smaller in the calls that it may assume.
pub(super) enum Step<'a> {
    Measured(&'a Call, Vec<Term>),
    /// The height of the leader's call.
    Led(Term),
}

impl Returns {
    /// ```text
    ///  when(y) ∧ the claims of all calls with smaller measures ⇒ the body of f(y) ends
    ///  ─────────────────────────────────────────────────────────────────────────────── return
    ///                           when(y) ⇒ returns f(y)
    ///
    ///  the premises of the claim ∧ the claims for all lower calls of leaders
    ///      ⇒ the body of f(y) ends, with g(z)'s values in the outputs
    ///  ───────────────────────────────────────────────────────────────────── return follows
    ///                                the claim
    /// ```
    ///
    /// The claims with measures come first, by induction on the call graph and then on the measures.
    /// The others follow together, by induction on the height of the leader's call.
    pub(crate) fn prove(
        prover: &mut Prover,
        program: &Program,
        claims: &[Returning],
        first_step: usize,
    ) -> Result<Returns, Error> {
        let (names, part) = (&program.names, |at| Part::Step(first_step + at));
        let resolved = |(at, claim)| Claim::of(program, claim).map_err(|fault| fault.at(part(at)));
        let all = Returns(claims.iter().enumerate().map(resolved).collect::<Result<_, _>>()?);
        for (at, claim) in all.0.iter().enumerate() {
            let violation = all.violation(prover, names, claim)?;
            prover.refute(names, violation, (part(at), Obligation::Descent), |terms, model| {
                (part(at), of_formula(terms, names, model, violation))
            })?;
        }
        Ok(all)
    }

    pub(super) fn always(&self, callee: Procedure) -> bool {
        self.0.iter().any(|it| it.callee == callee && it.when.is_empty() && it.leader.is_none())
    }

    fn violation(&self, prover: &mut Prover, names: &Names, claim: &Claim) -> Result<Term, Error> {
        let (terms, deadline) = (&mut prover.terms, prover.session.deadline);
        let mut call = any_call(terms, names, claim.callee, Symbol::Old);
        let lead = claim
            .leader
            .as_ref()
            .map(|it| (it, any_call(terms, names, it.callee, Symbol::Current)));
        let mut known = Vec::new();
        if let Some((leader, lead)) = &lead {
            // If an input is paired twice, only its last pair is assumed.
            leader.inputs.iter().for_each(|&(own, theirs)| call.1[own] = lead.1[theirs]);
            let mut ends =
                Ends(vec![lead.returns(terms), lead.unfolded(terms, names, true, deadline)?]);
            lead.execute(terms, names, &mut ends, deadline)?;
            known = ends.0;
        }
        known.extend(at_call(terms, names, &call, &claim.when));
        let mut wanted = Ends(Vec::new());
        let outputs = call.execute(terms, names, &mut wanted, deadline)?;
        let step = match &lead {
            Some((leader, lead)) => {
                let theirs = lead.outputs(terms, names);
                wanted
                    .0
                    .extend(leader.outputs.iter().map(|&(x, y)| terms.same(outputs[x], theirs[y])));
                Step::Led(lead.height(terms))
            }
            None => Step::Measured(&call, at_call(terms, names, &call, &claim.measures)),
        };
        let wanted = terms.and(&wanted.0);
        known.push(terms.not(wanted));
        let violation = terms.and(&known);
        let hypotheses = self.instances(prover, names, violation, Some(step))?;
        Ok(prover.terms.and(&[hypotheses, violation]))
    }

    /// The claims, of the calls in a formula. Within an induction step, only of smaller calls.
    pub(super) fn instances(
        &self,
        prover: &mut Prover,
        names: &Names,
        formula: Term,
        step: Option<Step<'_>>,
    ) -> Result<Term, OutOfTime> {
        let (terms, mut facts) = (&mut prover.terms, Vec::new());
        let calls = if self.0.is_empty() { Vec::new() } else { calls_in(terms, formula) };
        for (claim, call) in self.0.iter().flat_map(|claim| calls.iter().map(move |it| (claim, it)))
        {
            prover.session.deadline.check()?;
            if call.0 != claim.callee {
                continue;
            }
            let (mut when, returns) =
                (at_call(terms, names, call, &claim.when), call.returns(terms));
            let Some(leader) = &claim.leader else {
                if let Some(Step::Measured(caller, before)) = &step {
                    let after = at_call(terms, names, call, &claim.measures);
                    when.push(match is_called(names, call.0, caller.0) {
                        true if is_called(names, caller.0, call.0) => {
                            descends(terms, before, &after)
                        }
                        is_below => Term::of_bool(is_below),
                    });
                }
                let when = terms.and(&when);
                facts.push(terms.implies(when, returns));
                continue;
            };
            for lead in calls.iter().filter(|lead| lead.0 == leader.callee) {
                let mut given = [&when[..], &[lead.returns(terms)]].concat();
                given.extend(leader.inputs.iter().map(|&(x, y)| terms.same(call.1[x], lead.1[y])));
                let height = lead.height(terms);
                given.extend(step.as_ref().map(|step| match step {
                    Step::Led(limit) => terms.less(height, *limit),
                    Step::Measured(..) => Term::FALSE,
                }));
                let [own, theirs] = [call, lead].map(|each| each.outputs(terms, names));
                let same = leader.outputs.iter().map(|&(x, y)| terms.same(own[x], theirs[y]));
                let gives: Vec<Term> = same.chain([returns]).collect();
                let (given, gives) = (terms.and(&given), terms.and(&gives));
                facts.push(terms.implies(given, gives));
            }
        }
        Ok(terms.and(&facts))
    }
}

/// The callee of a claim by measures, and what the inputs of a call satisfy if the claim covers it.
pub(in crate::kernel) fn precondition(
    program: &Program,
    claim: &Returning,
) -> Result<(Procedure, Vec<Expr>), Fault> {
    match Claim::of(program, claim)? {
        Claim { callee, when, leader: None, .. } => Ok((callee, when)),
        Claim { leader: Some(_), .. } => Err(Fault::NeedsMeasures),
    }
}

impl Claim {
    fn of(
        program: &Program,
        Returning { callee, when, descent }: &Returning,
    ) -> Result<Claim, Fault> {
        let (names, callee) = (&program.names, resolve(&program.names, callee)?);
        let own = names.procedure(callee);
        let lower = |formulas: &[Formula], sort| -> Result<Vec<Expr>, Fault> {
            formulas.iter().map(|it| own_formula(program, names, own.version, it, sort)).collect()
        };
        let (measures, leader) = match descent {
            Descent::Measures(measures) => (lower(measures, Sort::Int)?, None),
            Descent::Follows { leader, inputs, outputs } => {
                let callee = resolve(names, leader)?;
                let theirs = names.procedure(callee);
                let inputs = positions(names, inputs, [&own.inputs, &theirs.inputs])?;
                let outputs = positions(names, outputs, [&own.outputs, &theirs.outputs])?;
                (Vec::new(), Some(Leader { callee, inputs, outputs }))
            }
        };
        Ok(Claim { callee, when: lower(when, Sort::Bool)?, measures, leader })
    }
}

pub(super) fn resolve(names: &Names, callee: &Callee) -> Result<Procedure, Fault> {
    let found = names.find_procedure(callee.version, &callee.name);
    found.ok_or_else(|| Fault::NoSuchCallee(callee.clone()))
}

fn positions(
    names: &Names,
    pairs: &[(Variable, Variable)],
    [own, theirs]: [&[Slot]; 2],
) -> Result<Vec<(usize, usize)>, Fault> {
    let find = |among: &[Slot], wanted: &Variable| {
        let found = among.iter().position(|&slot| Variable::of(names, slot) == *wanted);
        found.ok_or_else(|| Fault::NotOfTheCall(wanted.clone()))
    };
    let pair = |(left, right): &(Variable, Variable)| {
        let (x, y) = (find(own, left)?, find(theirs, right)?);
        if names.sort(own[x]) == names.sort(theirs[y]) {
            Ok((x, y))
        } else {
            Err(Fault::DifferentSorts)
        }
    };
    pairs.iter().map(pair).collect()
}

/// A call on arbitrary inputs.
pub(super) fn any_call(
    terms: &mut Terms,
    names: &Names,
    callee: Procedure,
    symbol: fn(Var) -> Symbol,
) -> Call {
    let own = names.procedure(callee);
    let input = |slot: &Slot| terms.symbol(symbol(slot.of(own.version)), names.sort(*slot));
    Call(callee, own.inputs.iter().map(input).collect())
}

pub(super) fn calls_in(terms: &Terms, formula: Term) -> Vec<Call> {
    let calls = terms.reachable(&[formula]).into_iter().filter_map(|term| Call::of(terms, term));
    calls.collect::<indexmap::IndexSet<Call>>().into_iter().collect()
}

/// `new ≺ old`, as in a loop's ranking. Lists of different lengths are cut to the shorter, which
/// implies the order on lists that are filled up to the longest.
pub(crate) fn descends(terms: &mut Terms, old: &[Term], new: &[Term]) -> Term {
    old.iter().zip(new).rev().fold(Term::FALSE, |later, (&old, &new)| {
        let falls = [terms.less(new, old), terms.at_most(Term::ZERO, old)];
        let stays = [terms.at_most(new, old), terms.less(new, Term::ZERO)];
        let stays = [terms.or(&stays), later];
        let either = [terms.and(&falls), terms.and(&stays)];
        terms.or(&either)
    })
}

/// Whether `caller` may call `callee`, at any depth.
fn is_called(names: &Names, callee: Procedure, caller: Procedure) -> bool {
    reachable(names, &names.procedure(caller).body).contains(&callee)
}

/// The recursive definitions that the code may call, at any depth.
pub(crate) fn reachable(names: &Names, code: &[Stmt]) -> BTreeSet<Procedure> {
    let (mut found, mut pending) = (BTreeSet::new(), vec![code]);
    while let Some(code) = pending.pop() {
        let mut visit = |part: &Expr| match part {
            Expr::Apply(Operator::Returns(callee), _) if found.insert(*callee) => {
                pending.push(&names.procedure(*callee).body)
            }
            _ => {}
        };
        each_statement(code, &mut |stmt| stmt.expressions().for_each(|it| it.each(&mut visit)));
    }
    found
}
