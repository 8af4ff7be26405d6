//! The relational postcondition, step by step: the versions' code side by side, with the facts
//! between. The state always comes from executing the code, however it was set side by side.

use std::collections::BTreeSet;
use std::slice::from_ref;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::align::{Columns, Row, header, rows};
use super::facts::{are_settled, facts};
use super::sites::{Located, Sites, lowered};
use super::tree::{Fact, Step, Summary};
use super::words::{code, listed, one_line};
use crate::core::{Executor, Expr, Program, Slot, Stmt, Term, written};
use crate::kernel::Summarise;
use crate::lang::budget::OutOfTime;
use crate::lang::version::Version;

/// Up to so many variables are followed throughout. With more, each step shows those it writes.
const MAX_FOLLOWED: usize = 12;
/// Deeper branches are shown whole. Each level that is opened executes its code once more.
const MAX_DEPTH: usize = 8;

pub(super) struct Walk<'a> {
    pub(super) program: &'a Program,
    pub(super) sites: &'a Sites<'a>,
    pub(super) located: Located,
    pub(super) executor: Executor<'a>,
    pub(super) versions: &'a [Version],
    /// The user's variables that the code writes.
    pub(super) written: Vec<Slot>,
    /// Conditions that have just become known, for the next facts that are shown.
    pub(super) news: Vec<Fact>,
    /// The functions that summarise loops, for each variable. Their positions number them.
    pub(super) functions: FxHashMap<Slot, IndexSet<Term>>,
    pub(super) depth: usize,
}

pub(super) fn all<'a>(columns: &Columns<'a>) -> Vec<&'a Stmt> {
    columns.iter().flat_map(|column| column.1.iter().copied()).collect()
}

impl Walk<'_> {
    pub(super) fn run(&mut self, stmts: &[&Stmt]) -> Result<(), OutOfTime> {
        stmts.iter().try_for_each(|stmt| self.executor.run(from_ref(stmt), &mut Summarise))
    }

    pub(super) fn facts(&mut self, touched: &[Slot]) -> Vec<Fact> {
        let slots = if self.written.len() <= MAX_FOLLOWED { &self.written } else { touched };
        let slots = &slots[..slots.len().min(MAX_FOLLOWED)];
        let mut facts = facts(&mut self.executor, self.program, self.versions, slots);
        facts.append(&mut self.news);
        facts
    }

    /// The user's variables that these statements write.
    pub(super) fn touched(&self, stmts: &[&Stmt]) -> Vec<Slot> {
        let slots = stmts.iter().flat_map(|stmt| written(from_ref(stmt))).map(|var| var.slot());
        let slots = slots.filter(|&slot| self.executor.names.start(slot).input_name().is_some());
        slots.collect::<BTreeSet<Slot>>().into_iter().collect()
    }

    /// Puts around `work`, which executes the statements, the facts before and after them.
    pub(super) fn step(
        &mut self,
        stmts: &[&Stmt],
        work: impl FnOnce(&mut Self) -> Result<Step, OutOfTime>,
    ) -> Result<Step, OutOfTime> {
        self.executor.deadline.check()?;
        let touched = self.touched(stmts);
        let before = self.facts(&touched);
        let mut step = work(self)?;
        if step.lines.is_empty() {
            step.lines = self.sites.lines(self.sites.spans(&self.located, stmts));
        }
        step.is_routine = step.obligations.is_empty()
            && step.premises.iter().all(|premise| premise.is_routine)
            && are_settled(&mut self.executor, self.versions, &touched);
        Ok(Step { before, after: self.facts(&touched), ..step })
    }

    pub(super) fn blocks(&mut self, columns: &Columns<'_>) -> Result<Vec<Step>, OutOfTime> {
        // Guards that a rule or lowering added stand beside each other, whatever they test.
        let key = |stmt: &Stmt| match stmt {
            Stmt::If(..) if self.sites.site(&self.located, stmt).is_none() => 0,
            Stmt::Loop(_) => 1,
            _ => header(stmt),
        };
        let mut steps = Vec::new();
        let mut shared: Columns<'_> = columns.iter().map(|own| (own.0, Vec::new())).collect();
        for row in rows(columns, key, self.executor.deadline) {
            let (Row::Matched(own) | Row::Unmatched(own)) = &row;
            let (stmts, is_matched) = (all(own), matches!(row, Row::Matched(_)));
            let is_added = matches!(stmts[0], Stmt::If(..))
                && self.sites.site(&self.located, stmts[0]).is_none();
            if is_matched
                && !is_added
                && is_plain(stmts[0])
                && stmts.iter().all(|it| it.same_code(stmts[0]))
            {
                shared.iter_mut().zip(stmts).for_each(|(column, stmt)| column.1.push(stmt));
                continue;
            }
            steps.extend(self.straight(&shared, true)?);
            shared.iter_mut().for_each(|column| column.1.clear());
            match stmts[0] {
                Stmt::If(..) if is_matched && self.depth < MAX_DEPTH => {
                    steps.extend(self.branch(own)?)
                }
                Stmt::Fragment(_) if is_matched => steps.push(self.summary(own)?),
                Stmt::Loop(_) if is_matched => steps.push(self.summarised_loops(own)?),
                _ => steps.extend(self.straight(own, false)?),
            }
        }
        steps.extend(self.straight(&shared, true)?);
        Ok(steps)
    }

    /// Whether a statement only sets one of our own variables up, and says nothing to a reader.
    fn is_bookkeeping(&mut self, stmt: &Stmt) -> bool {
        let Stmt::Assign(var, value) = stmt else { return false };
        let is_unplaced = self.sites.site(&self.located, stmt).is_none();
        self.executor.names.start(var.slot()).input_name().is_none()
            && (*value == Expr::Bool(false)
                || (is_unplaced && self.executor.evaluate(value) == Term::TRUE))
    }

    /// Code that is executed as it stands: the same in every version, or a hole.
    fn straight(
        &mut self,
        columns: &Columns<'_>,
        is_shared: bool,
    ) -> Result<Option<Step>, OutOfTime> {
        let stmts = all(columns);
        if stmts.iter().all(|stmt| self.is_bookkeeping(stmt)) {
            return self.run(&stmts).map(|()| None);
        }
        let holes =
            stmts.iter().filter_map(|stmt| Some(self.sites.site(&self.located, stmt)?.hole? + 1));
        let holes = Vec::from_iter(holes.collect::<BTreeSet<usize>>());
        let in_a_hole =
            |stmt: &&Stmt| self.sites.site(&self.located, stmt).is_none_or(|it| it.hole.is_some());
        let edits = format!(
            "the edits in hole{} {}",
            if holes.len() == 1 { "" } else { "s" },
            listed(&holes)
        );
        let mut step = match is_shared {
            true if columns.len() == 1 => Step::new("statements", "they are executed"),
            true => Step::new("shared", "the same code, on each version's copies"),
            false if holes.is_empty() => {
                Step::new("hole", "the product of each version's own code")
            }
            false if stmts.iter().all(in_a_hole) => {
                Step::new("hole", format!("the product of {edits}"))
            }
            false => Step::new("hole", format!("the product of the code around {edits}")),
        };
        let text = |own: &[&Stmt]| self.sites.text(&self.located, self.executor.names, own);
        step.code = code(columns.iter().map(|(version, own)| (*version, text(own))));
        if !is_shared && columns.len() > 1 && step.code.len() == 1 {
            step.text =
                "the same text, but the versions define what it uses differently".to_owned();
        }
        step.summaries = self.loop_summaries(columns)?;
        self.step(&stmts, |walk| walk.run(&stmts).map(|()| step)).map(Some)
    }

    fn summary(&mut self, columns: &Columns<'_>) -> Result<Step, OutOfTime> {
        let (stmts, names) = (all(columns), self.executor.names);
        let Stmt::Fragment(fragment) = stmts[0] else { unreachable!("the caller has looked") };
        let versions: Vec<Version> = columns.iter().map(|column| column.0).collect();
        let mut step =
            Step::new("summary", "shared code, as uninterpreted functions of what it reads");
        let text = self.sites.text(&self.located, names, &Vec::from_iter(&fragment.body));
        step.code = code(versions.iter().map(|&own| (own, text.clone())));
        step.summaries.extend(fragment.effects.iter().map(|(var, reads)| Summary {
            versions: versions.clone(),
            variable: names.spell(var.slot(), ""),
            function: format!("F{}_{}", fragment.number, names.stem(var.slot())),
            depends_on: reads.iter().map(|read| names.spell(read.slot(), "")).collect(),
        }));
        self.step(&stmts, |walk| walk.run(&stmts).map(|()| step))
    }

    fn branch(&mut self, columns: &Columns<'_>) -> Result<Vec<Step>, OutOfTime> {
        let stmts = all(columns);
        let conds = stmts.iter().flat_map(|stmt| stmt.expressions());
        let conds: Vec<Term> = conds.map(|cond| self.executor.evaluate(cond)).collect();
        let arm = |arm: usize| -> Columns<'_> {
            columns
                .iter()
                .map(|(own, stmt)| (*own, Vec::from_iter(stmt[0].blocks()[arm])))
                .collect()
        };
        let heads: Vec<_> = stmts
            .iter()
            .filter_map(|stmt| Some(self.sites.site(&self.located, stmt)?.head))
            .collect();
        if heads.is_empty() && conds.iter().all(|&cond| cond == Term::TRUE) {
            return self.blocks(&arm(0));
        }
        let mut step = Step::new(
            "if",
            match conds.iter().all(|&cond| cond == conds[0]) {
                true if heads.is_empty() => {
                    "this part runs only if it is reached, in all versions alike"
                }
                _ if conds.len() == 1 => "each branch is followed, and the results are joined",
                true => "the conditions are equal, so the versions branch together",
                false => "the conditions may differ; shown is the case that they agree",
            },
        );
        let tests = columns.iter().zip(&stmts).map(|(own, stmt)| (own.0, self.test(stmt)));
        (step.code, step.lines) = (code(tests), self.sites.lines(heads));
        let step = self.step(&stmts, |walk| {
            let unmet: Vec<Term> =
                conds.iter().map(|&cond| walk.executor.terms.not(cond)).collect();
            let [then, otherwise] = [walk.arm(&conds, &arm(0))?, walk.arm(&unmet, &arm(1))?];
            step.premises = then;
            if !otherwise.is_empty() {
                let is_routine = otherwise.iter().all(|own| own.is_routine);
                let text = "where the condition is false";
                step.premises.push(Step {
                    premises: otherwise,
                    is_routine,
                    ..Step::new("else", text)
                });
            }
            walk.run(&stmts).map(|()| step)
        })?;
        Ok(vec![step])
    }

    fn test(&self, stmt: &Stmt) -> String {
        let source = self.sites.site(&self.located, stmt).and_then(|site| site.condition());
        source.map_or_else(
            || {
                let bare = Stmt::If(
                    stmt.expressions().next().cloned().unwrap_or(Expr::Bool(true)),
                    vec![],
                    vec![],
                );
                let text = one_line(&lowered(self.executor.names, &bare));
                text.trim_end_matches([' ', '{', '}']).to_owned()
            },
            |cond| format!("if ({cond})"),
        )
    }

    /// The steps of one arm, where all the versions take it. The state is left as it was.
    fn arm(&mut self, conds: &[Term], columns: &Columns<'_>) -> Result<Vec<Step>, OutOfTime> {
        let taken = self.executor.terms.and(conds);
        if taken == Term::FALSE {
            return Ok(Vec::new());
        }
        let mark = self.executor.enter(taken);
        self.depth += 1;
        let steps = self.blocks(columns)?;
        self.depth -= 1;
        self.executor.rewind(mark);
        Ok(steps)
    }
}

/// Whether it holds no summary and no loop, which get steps of their own.
fn is_plain(stmt: &Stmt) -> bool {
    !matches!(stmt, Stmt::Fragment(_) | Stmt::Loop(_))
        && stmt.blocks().into_iter().flatten().all(is_plain)
}
