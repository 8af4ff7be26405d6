//! Asks the solver for an input that may break the total claim. Its answer is only a suspect.

use super::refute::Refuter;
use crate::certificate::Keep;
use crate::core::{Block, Expr, Names, Operator, Output, Sort, Stmt, Term, Terms, written};
use crate::effort::total::FUEL;
use crate::kernel::{deciding, slice};
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::version::Version::{self, A, B, Base, Merge};
use crate::solver::{Answer, Arithmetic, Halt};
use crate::tactics::goal::Goal;
use crate::tactics::unroll::{Bounds, Unrolled, unroll};

/// The kind of input to ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wanted {
    /// Base and both variants finish, and the merge does not end.
    Hang,
    /// This variant finishes, base does not, and the merge does not finish as the variant does.
    LostRepair(Version),
}

impl Refuter {
    /// Looks among the inputs on which the runs that end make at most this many trips of a loop.
    /// A run first counts as endless if a trip changes nothing, and then if it is merely far longer.
    pub(crate) fn solve(
        &mut self,
        goal: &mut Goal<'_>,
        wanted: Wanted,
        trips: usize,
    ) -> Result<(), Halt> {
        let (program, deadline) = (goal.program, goal.deadline());
        let flag = program.names.failure().map(|slot| Output { name: "".into(), slot });
        let compared = program.outputs.iter().filter(|_| wanted != Wanted::Hang).cloned();
        let outputs: Vec<Output> = flag.iter().cloned().chain(compared).collect();
        let (mut names, mut plain, mut watched) =
            (program.names.clone(), <[Block; 4]>::default(), <[Block; 4]>::default());
        for version in Version::ALL {
            let (at, kept) = (version.index(), outputs.iter().map(|it| it.slot.of(version)));
            plain[at] = slice(program.code(version), &names, kept, Keep::Termination, deadline)?;
            watched[at] = watch(plain[at].clone(), &mut names, deadline)?;
        }
        for is_certain in [true, false] {
            let terms = &mut goal.kernel.prover.terms;
            let mut unrolled = |code, trips| {
                unroll(terms, (&names, code), &outputs, &Bounds::up_to(trips), deadline)
            };
            let short = unrolled(if is_certain { &watched } else { &plain }, trips)?;
            let long = (!is_certain).then(|| unrolled(&plain, 2 * trips + 2)).transpose()?;
            let stops = Version::ALL.map(|version| match &long {
                Some(long) => long.finishing(terms, &[version]),
                None => {
                    let assumed = terms.and(&short.assumed[version.index()]);
                    terms.implies(short.within[version.index()], assumed)
                }
            });
            let stops = stops.map(|may_end| terms.not(may_end));
            let formula = formula(terms, wanted, (&short, flag.is_some()), stops);
            let prover = &mut goal.kernel.prover;
            if let Answer::Sat(model) =
                prover.session.satisfy(&prover.terms, &names, formula, Arithmetic::Exact)?
                && let Some(input) = model.input(&prover.terms, &names)
            {
                self.examine(goal, &input, FUEL * trips as u64)?;
            }
            if self.conflict.is_some() || !short.partial {
                break;
            }
        }
        Ok(())
    }
}

/// If `has_flag`, the first of the runs' values is the failure flag.
fn formula(
    terms: &mut Terms,
    wanted: Wanted,
    (runs, has_flag): (&Unrolled, bool),
    stops: [Term; 4],
) -> Term {
    let [finishes, unfinished] = [true, false].map(|finishes| {
        Version::ALL.map(|version| {
            let failed = if has_flag { runs.values[0][version.index()] } else { Term::FALSE };
            let how = if finishes { terms.not(failed) } else { failed };
            let ends = [runs.finishing(terms, &[version]), how];
            let ends = terms.and(&ends);
            if finishes { ends } else { terms.or(&[ends, stops[version.index()]]) }
        })
    });
    let Wanted::LostRepair(variant) = wanted else {
        let others = [Base, A, B].map(|other| finishes[other.index()]);
        return terms.and(&[&others[..], &[stops[Merge.index()]]].concat());
    };
    let (own, merge) = (variant.index(), Merge.index());
    let same: Vec<Term> = runs.values.iter().map(|it| terms.equal(it[own], it[merge])).collect();
    let same = terms.and(&same);
    let differs = [finishes[merge], terms.not(same)];
    let wrong = [unfinished[merge], terms.and(&differs)];
    let all = [finishes[own], unfinished[Base.index()], terms.or(&wrong), terms.or(&stops)];
    terms.and(&all)
}

/// The code, with a trip that changes no scalar that matters made into a false `assume`.
fn watch(code: Block, names: &mut Names, deadline: Deadline) -> Result<Block, OutOfTime> {
    let mut out = Block::new();
    for stmt in code {
        let deciding =
            if let Stmt::Loop(_) = stmt { deciding(names, &stmt, deadline)? } else { [].into() };
        match stmt {
            Stmt::If(cond, then, otherwise) => {
                let (then, otherwise) =
                    (watch(then, names, deadline)?, watch(otherwise, names, deadline)?);
                out.push(Stmt::If(cond, then, otherwise));
            }
            Stmt::Loop(repeat) if let Some(name) = repeat.name() => {
                let stuck = names.fresh("stuck", Sort::Bool, name.version);
                let (mut body, mut same) = (Block::new(), repeat.cond.clone());
                for &var in written(&repeat.body).intersection(&deciding) {
                    if names.sort(var.slot()) == Sort::Int {
                        let before = names.fresh("before", Sort::Int, name.version);
                        body.push(Stmt::Assign(before, Expr::Var(var)));
                        same = same.and(Expr::apply(Operator::Equal, [before, var].map(Expr::Var)));
                    }
                }
                body.extend(watch(repeat.body.clone(), names, deadline)?);
                body.push(Stmt::Assign(stuck, same));
                let moving = Expr::Var(stuck).negated();
                out.push(repeat.with(moving.clone().and(repeat.cond.clone()), body).into());
                out.push(Stmt::Assume(moving));
            }
            other => out.push(other),
        }
    }
    Ok(out)
}
