//! The steps for loops: those that a pairing runs together, and those that are summarised.

use std::slice::from_ref;

use rustc_hash::FxHashMap;

use super::align::Columns;
use super::obligations::Obligations;
use super::sites::{as_fused, versions_of};
use super::stated::stated_pairing;
use super::tree::{Fact, Step, Summary};
use super::walk::{Walk, all};
use super::words::{alike, code, listed};
use crate::certificate::{Pairing, Part};
use crate::core::{
    Executor, Loop, Slot, Sort, Stmt, Symbol, Term, Terms, Unbound, Var, outermost_loops, reify,
    written,
};
use crate::kernel::{Dependence, Invariant, Product, Summarise};
use crate::lang::budget::OutOfTime;
use crate::lang::source::Span;
use crate::lang::syntax::print;
use crate::lang::version::Version;

/// What the certificate says of a product's loops.
pub(super) struct Paired<'a> {
    pub(super) product: &'a Product,
    pub(super) pairings: &'a [Pairing],
    pub(super) invariants: &'a [Invariant],
    pub(super) obligations: &'a Obligations<'a>,
}

impl Walk<'_> {
    /// A block of a product: its fused loops, and the versions' own code between them.
    pub(super) fn product(
        &mut self,
        paired: &Paired<'_>,
        block: &[Stmt],
        versions: &[Version],
    ) -> Result<Vec<Step>, OutOfTime> {
        let mut steps = Vec::new();
        for stage in block.split_inclusive(|stmt| as_fused(stmt).is_some()) {
            let mut columns: Columns<'_> = versions.iter().map(|&own| (own, Vec::new())).collect();
            for stmt in stage.iter().filter(|stmt| as_fused(stmt).is_none()) {
                let owners = versions_of(stmt);
                match columns.iter_mut().find(|column| owners == [column.0]) {
                    Some(column) => column.1.push(stmt),
                    // Only a wait or a chase reads two versions.
                    None => self.run(&[stmt])?,
                }
            }
            steps.extend(self.blocks(&columns)?);
            if let Some((stmt, (at, repeat))) =
                stage.last().and_then(|it| Some((it, as_fused(it)?)))
            {
                steps.push(self.step(&[stmt], |walk| walk.fused(paired, at, repeat))?);
            }
        }
        Ok(steps)
    }

    fn fused(&mut self, paired: &Paired<'_>, at: usize, repeat: &Loop) -> Result<Step, OutOfTime> {
        let (pairing, members) = (&paired.pairings[at], &paired.product.loops()[at].members);
        let versions: Vec<Version> = members.iter().map(|member| member.version).collect();
        let entered = self.executor.evaluate(&repeat.cond);
        let outside = self.executor.enter(entered);
        self.havoc(repeat, &paired.invariants[at]);
        let active: Vec<Term> =
            members.iter().map(|own| self.executor.evaluate(&own.active)).collect();
        let in_lockstep = active.iter().all(|&cond| cond == active[0]);
        let text = match &pairing.loops[..] {
            [only] if !paired.product.loops()[at].chasers.is_empty() => {
                format!("the loop {only} leads")
            }
            [only] => format!("the loop {only} runs alone"),
            loops if in_lockstep && pairing.waits.is_empty() => {
                format!(
                    "the loops {} run in lockstep, as their conditions are equal",
                    listed(loops)
                )
            }
            loops => {
                format!("the loops {} run together, each while its condition holds", listed(loops))
            }
        };
        let mut step = Step {
            lines: self.sites.lines(members.iter().map(|member| member.span)),
            code: code(members.iter().map(|member| (member.version, self.header(member.span)))),
            obligations: paired.obligations.of(|part| part == Part::Pairing(at)),
            ..stated_pairing(pairing, text, self.versions.len())
        };

        let cond = self.executor.evaluate(&repeat.cond);
        let inside = self.executor.enter(cond);
        step.premises = self.product(paired, &repeat.body, &versions)?;
        self.executor.rewind(inside);
        let changes = self.executor.rewind(outside);
        self.executor.join(entered, &changes, &Vec::new());

        let is_chain = |fact: &Fact| {
            matches!(fact, Fact::Agree(..))
                || step.premises.first().is_some_and(|it| it.before.contains(fact))
        };
        self.news.extend((!step.invariant.iter().all(is_chain)).then_some(Fact::Invariant));
        let Executor { terms, names, deadline, .. } = &mut self.executor;
        let is_input =
            |slot| names.start(slot).input_name().is_some() && !self.program.is_assigned(slot);
        for member in members.iter().take(if in_lockstep { 1 } else { members.len() }) {
            let cond = Executor::new(terms, names, Unbound::Placeholder, *deadline)
                .evaluate(&member.active);
            let input = |terms: &mut Terms, term| match terms.as_symbol(term)? {
                Symbol::Current(var) if is_input(var.slot()) => {
                    Some(terms.symbol(Symbol::Input(var.slot()), terms.sort(term)))
                }
                _ => None,
            };
            let cond = terms.substitute(&[cond], input)[0];
            let left = terms.not(cond);
            let left = reify(terms, self.program, names, left).map(|exit| print::expr(&exit));
            self.news.extend(left.map(Fact::Formula));
        }
        Ok(step)
    }

    /// Moves to any state that has the invariant's equations.
    fn havoc(&mut self, repeat: &Loop, invariant: &Invariant) {
        let executor = &mut self.executor;
        let mut entry = FxHashMap::default();
        for var in written(&repeat.body) {
            entry.insert(var, executor.value(var));
            let sort = executor.names.sort(var.slot());
            let unknown = executor.terms.symbol(Symbol::Havoc(repeat.id, var), sort);
            executor.assign(var, unknown);
        }
        let (defined, patterns): (Vec<Var>, Vec<Term>) =
            invariant.definitions.iter().copied().unzip();
        let mut values = FxHashMap::default();
        for term in executor.terms.reachable(&patterns) {
            match executor.terms.as_symbol(term) {
                Some(Symbol::Old(var)) if entry.contains_key(&var) => {
                    values.insert(term, entry[&var])
                }
                Some(Symbol::Current(var) | Symbol::Old(var)) => {
                    values.insert(term, executor.value(var))
                }
                _ => None,
            };
        }
        let values = executor.terms.substitute(&patterns, |_, term| values.get(&term).copied());
        defined.into_iter().zip(values).for_each(|(var, value)| executor.assign(var, value));
    }

    fn header(&self, cond: Span) -> String {
        format!("while ({})", self.program.scenario.sources().slice(cond))
    }

    pub(super) fn summarised_loops(&mut self, columns: &Columns<'_>) -> Result<Step, OutOfTime> {
        let stmts = all(columns);
        let text = |own: &[&Stmt]| self.sites.text(&self.located, self.executor.names, own);
        let step = Step {
            code: code(columns.iter().map(|(version, own)| (*version, text(own)))),
            summaries: self.loop_summaries(columns)?,
            ..Step::new(
                "loop-summary",
                "each result is a function, named by the slice that computes it",
            )
        };
        self.step(&stmts, |walk| walk.run(&stmts).map(|()| step))
    }

    /// Two loops get the same function for a variable when they give it the same term from any state.
    pub(super) fn loop_summaries(
        &mut self,
        columns: &Columns<'_>,
    ) -> Result<Vec<Summary>, OutOfTime> {
        let (names, deadline) = (self.executor.names, self.executor.deadline);
        let mut found: Vec<(Slot, Version, Summary)> = Vec::new();
        for (version, stmts) in columns {
            let loops = stmts.iter().flat_map(|stmt| outermost_loops(from_ref(stmt)));
            for repeat in loops.filter(|repeat| !repeat.follows) {
                let alone = [Stmt::from(repeat.clone())];
                let mut executor =
                    Executor::new(self.executor.terms, names, Unbound::SharedPlaceholder, deadline);
                executor.run(&alone, &mut Summarise)?;
                // The flags of its own jumps are set up just before it, and are no news.
                let resets = written(&alone).into_iter().map(|var| var.slot());
                let resets: Vec<Slot> = resets.filter(|&it| names.sort(it) == Sort::Bool).collect();
                for (var, reads) in Dependence::of(&alone, &mut deadline.ticker())? {
                    let slot = var.slot();
                    if names.start(slot).input_name().is_some() {
                        let known = self.functions.entry(slot).or_default();
                        let number = known.insert_full(executor.value(var)).0 + 1;
                        let reads =
                            reads.iter().map(|it| it.slot()).filter(|it| !resets.contains(it));
                        let summary = Summary {
                            versions: Vec::new(),
                            variable: names.spell(slot, ""),
                            function: format!("L{number}_{}", names.stem(slot)),
                            depends_on: reads.map(|it| names.spell(it, "")).collect(),
                        };
                        found.push((slot, *version, summary));
                    }
                }
            }
        }
        found.sort_by_key(|own| own.0);
        let groups = alike(found.into_iter().map(|(_, version, summary)| (version, summary)));
        Ok(groups.into_iter().map(|(versions, own)| Summary { versions, ..own }).collect())
    }
}
