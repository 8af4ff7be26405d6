//! Turns a claim about endings into an ordinary goal `{S} ⊨ Q`, about programs that always end.

use std::borrow::Cow;

use super::names::{own_formula, results};
use super::returning::Returns;
use crate::certificate::{EndingClaim, EndingLemma, Keep, Part, Ranking, Relation, Rule};
use crate::core::{Block, Expr, Loop, Names, Operator, Program, Slot, Sort, Stmt, Var};
use crate::kernel::rejection::{Error, Fault};
use crate::kernel::reshape::reshape;
use crate::kernel::slice::slice;
use crate::kernel::subgoal::{Postcondition, Subgoal};
use crate::lang::budget::Deadline;
use crate::lang::version::Version;

/// The versions that a claim names, after its steps. Each step that is allowed here gives code
/// that ends just when the old code does, with the same results, whatever its followers do. A
/// plain slice may drop a loop that never ends, and a summary hides one, so those are refused.
pub(crate) fn reshaped<'p>(
    program: &'p Program,
    claim: &EndingClaim,
    steps: &[Rule],
    deadline: Deadline,
) -> Result<Subgoal<'p>, Error> {
    let is_named = |own: &Version| claim.given().contains(own) || claim.subjects().contains(own);
    let mut goal = Subgoal::new(program, &[], deadline)?;
    goal.versions = Version::ALL.into_iter().filter(is_named).collect();
    for (at, step) in steps.iter().enumerate() {
        match *step {
            Rule::Slice(keep @ Keep::Termination) => goal.versions.iter().try_for_each(|&own| {
                let (code, wanted) = (&mut goal.code[own.index()], results(program, claim, own));
                *code = slice(code, &goal.names, wanted, keep, deadline)?.into();
                Ok(())
            }),
            Rule::Reshape(name, how) => reshape(&mut goal, name, how, deadline),
            _ => Err(Fault::LosesEndings.into()),
        }
        .map_err(|error| error.at(Part::Step(at)))?;
    }
    Ok(goal)
}

/// ```text
///  {G_q .., ⌊S_p⌋} ⊨ ¬gave_up_p                {G_q .., ⌊S_p⌋} ⊨ ¬gave_up_p ∧ ¬failed_p
///  ────────────────────────────                ──────────────────────────────────────── bound
///        F_q ∧ .. ⇒ E_p                                   F_q ∧ .. ⇒ F_p
///
///  {G_v, ⌊S_base⌋; assume gave_up ∨ failed, ⌊S_merge⌋} ⊨ ¬gave_up_merge ∧ v == merge
///  ─────────────────────────────────────────────────────────────────────────────────
///                               the merge repairs as v
/// ```
///
/// `G_q` is `S_q; assume ¬failed`, which ends just when `q` finishes. `⌊S⌋` is `S` made to give up
/// wherever it might not end: see [`Bounder::block`]. It has no `assume`, and each of its loops is
/// a follower or ends by itself. A fused loop makes a trip only when one of its leaders does, so
/// the product ends on every input on which the given versions finish. The goal therefore holds
/// of that run. The flag is never reset, so where it ends up false the run of `⌊S⌋` was a run of
/// `S` to its end. Where base does not finish it must have given up or failed, so the `assume` holds.
pub(crate) fn bound<'p>(
    mut goal: Subgoal<'p>,
    lemma: &EndingLemma,
    returns: &Returns,
) -> Result<Subgoal<'p>, Error> {
    let (claim, rankings, first_step) = (&lemma.claim, &lemma.rankings, lemma.steps.len());
    let (program, names, subjects) = (goal.program, goal.names.to_mut(), claim.subjects());
    let failed = |version| {
        program.names.failure().map_or(Expr::Bool(false), |slot| Expr::Var(slot.of(version)))
    };
    let flag = names.fresh("gave_up", Sort::Bool, Version::Merge).slot();
    let mut ranked = Vec::new();
    for (at, ranking) in rankings.iter().enumerate() {
        let measure =
            |formula| own_formula(program, names, ranking.name.version, formula, Sort::Int);
        let measures: Result<Vec<Expr>, Fault> = ranking.measures.iter().map(measure).collect();
        let measures = measures.map_err(|fault| fault.at(Part::Step(first_step + at)))?;
        ranked.push((ranking, measures, false));
    }
    for &version in &goal.versions {
        let (mut code, gave_up) = (goal.code[version.index()].to_vec(), flag.of(version));
        if subjects.contains(&version) {
            code = Bounder { names, returns, gave_up, ranked: &mut ranked }.block(code);
        }
        code.extend(match claim {
            _ if !subjects.contains(&version) => Some(Stmt::Assume(failed(version).negated())),
            EndingClaim::Ends(..) => None,
            EndingClaim::Repairs(_) if version == Version::Base => {
                Some(Stmt::Assume(Expr::Var(gave_up).or(failed(version))))
            }
            _ => Some(give_up_if(gave_up, failed(version))),
        });
        goal.code[version.index()] = Cow::Owned(code);
    }
    if let Some(at) = ranked.iter().position(|(.., is_used)| !is_used) {
        return Err(Fault::NoSuchLoop(rankings[at].name).at(Part::Step(first_step + at)));
    }
    // Only a subject writes its flag, so to equal any other version's is to be false.
    let bystander = if subjects.contains(&Version::A) { Version::B } else { Version::A };
    let other = claim.given().first().copied().unwrap_or(bystander);
    let subject = subjects[subjects.len() - 1];
    let outputs = program.outputs.iter().filter(|_| matches!(claim, EndingClaim::Repairs(_)));
    let slots: Vec<Slot> = [flag].into_iter().chain(outputs.map(|output| output.slot)).collect();
    goal.claims =
        vec![Postcondition { relation: Relation::Equal(other, subject), slots, failure: None }];
    Ok(goal)
}

fn give_up_if(flag: Var, cond: Expr) -> Stmt {
    Stmt::Assign(flag, Expr::Var(flag).or(cond))
}

struct Bounder<'a, 'r> {
    names: &'a mut Names,
    returns: &'a Returns,
    gave_up: Var,
    /// Each ranking, its measures, and whether its loop was found.
    ranked: &'a mut [(&'r Ranking, Vec<Expr>, bool)],
}

impl Bounder<'_, '_> {
    /// ```text
    ///  ⌊assume c⌋       = gave_up := gave_up ∨ ¬c
    ///  ⌊follower c B⌋   = follower c ⌊B⌋
    ///  ⌊while c B⌋      = gave_up := gave_up ∨ c          if it has no ranking
    /// ```
    ///
    /// A recursive call assumes that it returns, which is dropped if every such call does.
    fn block(&mut self, code: Block) -> Block {
        code.into_iter().map(|stmt| self.statement(stmt)).collect()
    }

    fn statement(&mut self, stmt: Stmt) -> Stmt {
        match stmt {
            Stmt::Assign(..) | Stmt::Store(..) => stmt,
            Stmt::Assume(Expr::Apply(Operator::Returns(callee), _))
                if self.returns.always(callee) =>
            {
                give_up_if(self.gave_up, Expr::Bool(false))
            }
            Stmt::Assume(cond) => give_up_if(self.gave_up, cond.negated()),
            Stmt::If(cond, then, other) => Stmt::If(cond, self.block(then), self.block(other)),
            Stmt::Loop(repeat) if repeat.follows => {
                Loop { body: self.block(repeat.body), ..*repeat }.into()
            }
            Stmt::Loop(repeat) => {
                let own = repeat.name().map(|name| (name.version, name.number));
                let mut rankings = self.ranked.iter_mut();
                match rankings.find(|(it, ..)| own == Some((it.name.version, it.name.number))) {
                    Some((_, measures, is_used)) => {
                        *is_used = true;
                        let measures = measures.clone();
                        self.rank(*repeat, measures)
                    }
                    None => give_up_if(self.gave_up, repeat.cond),
                }
            }
            Stmt::Fragment(_) => give_up_if(self.gave_up, Expr::Bool(true)),
        }
    }

    /// ```text
    ///  ⌊while c B⌋ = while ¬gave_up ∧ c { r̄ := ē; ⌊B⌋; gave_up := gave_up ∨ (c ∧ ¬(ē ≺ r̄)) }   rank
    /// ```
    ///
    /// `ē ≺ r̄` when some `e < r` with `r ≥ 0`, and each earlier `e ≤ r` or `e < 0`. With every
    /// negative value read as -1 that is the lexicographic order, which is well-founded. Between
    /// two trips nothing changes `ē`, and within one nothing changes `r̄`, so this loop ends.
    fn rank(&mut self, repeat: Loop, measures: Vec<Expr>) -> Stmt {
        let (zero, version) = (Expr::Int(0.into()), self.gave_up.version());
        let (mut body, mut falls) = (Block::new(), Expr::Bool(false));
        for measure in measures.into_iter().rev() {
            let before = self.names.fresh("rank", Sort::Int, version);
            body.push(Stmt::Assign(before, measure.clone()));
            let test = |operator, x: &Expr, y: &Expr| Expr::apply(operator, [x.clone(), y.clone()]);
            let (before, [less, at_most]) =
                (Expr::Var(before), [Operator::Less, Operator::LessOrEqual]);
            let stays = test(at_most, &measure, &before).or(test(less, &measure, &zero));
            falls = test(less, &measure, &before)
                .and(test(at_most, &zero, &before))
                .or(stays.and(falls));
        }
        body.extend(self.block(repeat.body));
        body.push(give_up_if(self.gave_up, repeat.cond.clone().and(falls.negated())));
        Loop { cond: Expr::Var(self.gave_up).negated().and(repeat.cond), body, ..repeat }.into()
    }
}
