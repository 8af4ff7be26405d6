//! A step for each rule of a lemma. A new rule is one more arm of a `match` here.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::loops::Paired;
use super::obligations::Obligations;
use super::sites::{Located, Sites};
use super::stated::{contract, loop_span, permuting, reshaping};
use super::tree::{Fact, Step};
use super::walk::Walk;
use super::words::listed;
use crate::certificate::{
    Choice, Keep, Leaf, Lemma, LoopName, Pairing, Part, Rule, Value, Variable,
};
use crate::core::{Executor, Names, Stmt, Terms, Unbound, written};
use crate::kernel::{Error, Kernel, Product, Subgoal, invariants, writers};
use crate::lang::budget::OutOfTime;
use crate::lang::source::Span;

pub(super) struct Explainer<'a, 'p> {
    pub(super) kernel: &'a mut Kernel<'p>,
    pub(super) sites: &'a Sites<'p>,
}

impl Explainer<'_, '_> {
    pub(super) fn steps(&mut self, obligations: &Obligations<'_>) -> Result<Vec<Step>, Error> {
        let Lemma { claims, steps: rules, leaf, .. } = obligations.lemma;
        let (mut steps, mut goal) = (Vec::new(), self.kernel.subgoal(claims, &[])?);
        for (at, rule) in rules.iter().enumerate() {
            let next = self.kernel.subgoal(claims, &rules[..=at])?;
            steps.push(self.rule((at, rule), &goal, &next, obligations));
            goal = next;
        }
        let mut step = match leaf {
            Leaf::Identical => {
                let step =
                    Step::new("identical", "versions with the same code give the same results");
                let lines = self.sites.lines(self.spans(&goal, |_| true));
                return Ok([steps, vec![Step { lines, ..step }]].concat());
            }
            Leaf::Execute(choices) => self.execute(&goal, choices, obligations)?,
            Leaf::Product(pairings) => self.product(&goal, pairings, obligations)?,
        };
        step.versions.clone_from(&goal.versions);
        step.lines = self.sites.lines(self.spans(&goal, |_| true));
        step.obligations = obligations.of(|part| match part {
            Part::Step(at) => !matches!(rules[at], Rule::Permute(..)),
            _ => !matches!(part, Part::Pairing(_) | Part::Choice(_) | Part::Contract(..)),
        });
        steps.push(step);
        Ok(steps)
    }

    fn rule(
        &self,
        (at, rule): (usize, &Rule),
        before: &Subgoal<'_>,
        after: &Subgoal<'_>,
        obligations: &Obligations<'_>,
    ) -> Step {
        let (step, spans) = match *rule {
            Rule::Summarise(_) => {
                let text =
                    "each run of shared statements becomes a summary, the same in every version";
                (
                    Step::new("summarise", text),
                    self.spans(after, |stmt| matches!(stmt, Stmt::Fragment(_))),
                )
            }
            Rule::Slice(keep) => {
                let kept: BTreeSet<Span> = self.spans(after, |_| true).into_iter().collect();
                let mut dropped = self.spans(before, |_| true);
                dropped.retain(|span| !kept.contains(span));
                let text = match keep {
                    _ if dropped.is_empty() => "the claim depends on every statement",
                    Keep::Assumes => {
                        "the claim does not depend on statements here, which are dropped"
                    }
                    Keep::Termination => {
                        "neither the claim nor finishing depends on statements here"
                    }
                };
                (Step::new("slice", text), dropped)
            }
            Rule::Unfold(depth) => {
                let text =
                    format!("each recursive call is known by its body, to a depth of {depth}");
                (Step::new("unfold", text), Vec::new())
            }
            Rule::Return(ref claim) => {
                let calls = if claim.when.is_empty() { "every call" } else { "each call it names" };
                let text = format!("{calls} returns, since a measure falls: {claim}");
                (Step::new("return", text), Vec::new())
            }
            Rule::Induction(ref contracts) => {
                let contracts = contracts.iter().enumerate().map(|(own, each)| Step {
                    obligations: obligations.of(|part| part == Part::Contract(at, own)),
                    ..contract(before.program, each)
                });
                let text = "these hold of all calls that return, by induction on their depth";
                (Step { premises: contracts.collect(), ..Step::new("induction", text) }, Vec::new())
            }
            Rule::Reshape(name, how) => (reshaping(name, how), place(before, name)),
            Rule::Permute(name, how) => {
                let obligations = obligations.of(|part| part == Part::Step(at));
                (Step { obligations, ..permuting(name, how) }, place(before, name))
            }
        };
        Step { lines: self.sites.lines(spans), ..step }
    }

    fn choice(
        &self,
        goal: &Subgoal<'_>,
        choice: &Choice,
        writer: &impl Fn(&Value) -> Option<Span>,
    ) -> Step {
        let (step, spans) = match choice {
            Choice::Equate(later, earlier) => {
                let spans = [later, earlier].into_iter().flat_map(writer);
                let text = format!("`{later}` is another spelling of `{earlier}`");
                (Step { is_routine: true, ..Step::new("equate", text) }, spans.collect())
            }
            Choice::Fold(name, variable) => {
                let text =
                    format!("the loop {name} computes `{variable}` as a fold over its indices");
                (Step::new("fold", text), place(goal, *name))
            }
            Choice::Reverse(name, variable) => {
                let text = format!(
                    "the loop {name} is turned round for `{variable}`, whose updates commute"
                );
                (Step::new("reverse", text), place(goal, *name))
            }
        };
        Step { lines: self.sites.lines(spans), ..step }
    }

    fn execute(
        &self,
        goal: &Subgoal<'_>,
        choices: &[Choice],
        obligations: &Obligations<'_>,
    ) -> Result<Step, Error> {
        let columns =
            goal.versions.iter().map(|&own| (own, Vec::from_iter(&*goal.code[own.index()])));
        let blocks: Vec<&[Stmt]> =
            goal.versions.iter().map(|own| &*goal.code[own.index()]).collect();
        let text = format!("{} are each executed symbolically", listed(&goal.versions));
        let step = Step::new("execute", text);
        let columns = columns.collect();
        let mut step =
            self.walk(step, goal, (&mut Terms::new(), &goal.names), &blocks, |walk| {
                walk.blocks(&columns)
            })?;
        let writer = self.writers(goal, choices);
        step.premises.extend(choices.iter().enumerate().map(|(at, choice)| Step {
            obligations: obligations.of(|part| part == Part::Choice(at)),
            ..self.choice(goal, choice, &writer)
        }));
        Ok(step)
    }

    fn product(
        &self,
        goal: &Subgoal<'_>,
        pairings: &[Pairing],
        obligations: &Obligations<'_>,
    ) -> Result<Step, Error> {
        let (mut terms, deadline) = (Terms::new(), self.kernel.prover.session.deadline);
        let product = &Product::build(goal, pairings, deadline)?;
        let invariants =
            &invariants(&mut terms, goal.program, product.names(), pairings, deadline)?;
        let paired = Paired { product, pairings, invariants, obligations };
        let step = Step::new("product", format!("{} run as one program", listed(&goal.versions)));
        Ok(self.walk(step, goal, (&mut terms, product.names()), &[product.code()], |walk| {
            walk.product(&paired, product.code(), &goal.versions)
        })?)
    }

    /// Gives a leaf the steps through its code as premises.
    fn walk(
        &self,
        step: Step,
        goal: &Subgoal<'_>,
        (terms, names): (&mut Terms, &Names),
        blocks: &[&[Stmt]],
        through: impl FnOnce(&mut Walk<'_>) -> Result<Vec<Step>, OutOfTime>,
    ) -> Result<Step, OutOfTime> {
        let mut walk = Walk {
            program: goal.program,
            sites: self.sites,
            located: Located::default(),
            executor: Executor::new(
                terms,
                names,
                Unbound::Input,
                self.kernel.prover.session.deadline,
            ),
            versions: &goal.versions,
            written: Vec::new(),
            news: Vec::new(),
            functions: FxHashMap::default(),
            depth: 0,
        };
        blocks.iter().for_each(|block| self.sites.locate(block, &mut walk.located));
        walk.written = walk.touched(&blocks.iter().copied().flatten().collect::<Vec<_>>());
        let mut premises = through(&mut walk)?;
        premises.iter_mut().take(1).for_each(|first| first.before = vec![Fact::SameInput]);
        let after = premises.last().map_or(vec![Fact::SameInput], |last| last.after.clone());
        Ok(Step { before: vec![Fact::SameInput], after, premises, ..step })
    }

    /// Finds the statement that each value of an `equate` comes from.
    fn writers(
        &self,
        goal: &Subgoal<'_>,
        choices: &[Choice],
    ) -> impl Fn(&Value) -> Option<Span> + use<> {
        let (mut spans, mut located) = (FxHashMap::default(), Located::default());
        for code in goal.code.iter().filter(|_| !choices.is_empty()) {
            self.sites.locate(code, &mut located);
            for (var, stmts) in writers(code, &written(code).into_iter().collect()) {
                let head = |stmt: &&Stmt| Some(self.sites.site(&located, stmt)?.head);
                let name = (Variable::of(&goal.names, var.slot()), var.version());
                spans.insert(name, stmts.iter().map(head).collect::<Vec<_>>());
            }
        }
        move |value| *spans.get(&(value.variable.clone(), value.version))?.get(value.writer - 1)?
    }

    /// The places of the wanted statements of a goal, with all that is in them.
    fn spans(&self, goal: &Subgoal<'_>, is_wanted: impl Fn(&Stmt) -> bool) -> Vec<Span> {
        fn outermost<'a>(block: &'a [Stmt], is_wanted: &impl Fn(&Stmt) -> bool) -> Vec<&'a Stmt> {
            let within = |stmt: &'a Stmt| match is_wanted(stmt) {
                true => vec![stmt],
                false => stmt.blocks().iter().flat_map(|own| outermost(own, is_wanted)).collect(),
            };
            block.iter().flat_map(within).collect()
        }
        let of_code = |code: &[Stmt]| {
            let mut located = Located::default();
            self.sites.locate(code, &mut located);
            self.sites.spans(&located, &outermost(code, &is_wanted))
        };
        goal.versions.iter().flat_map(|own| of_code(&goal.code[own.index()])).collect()
    }
}

fn place(goal: &Subgoal<'_>, name: LoopName) -> Vec<Span> {
    loop_span(&goal.code[name.version.index()], name)
}
