//! The paper's summaries: shared code becomes `y := F_y(x1, .., xn)`.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::dependence::Dependence;
use super::rejection::{Error, Fault};
use super::subgoal::Subgoal;
use crate::core::{
    Block, Expr, Fragment, Program, SharedRuns, Slot, Stmt, each_statement, mentioned,
};
use crate::lang::budget::{Deadline, OutOfTime, Ticker};
use crate::lang::syntax::ast;
use crate::lang::version::Version;

/// ```text
///  {.. ȳ := F_y(x̄_y) ..} ⊨ Q      F may modify ȳ      y depends on x̄_y      F_y is named by F's code
///  ──────────────────────────────────────────────────────────────────────────────────── summarise
///                                     {.. F ..} ⊨ Q
/// ```
///
/// The runs are of source statements, so the versions are lowered again.
pub(super) fn summarise_runs(
    goal: &mut Subgoal<'_>,
    runs: &[(Version, RangeInclusive<usize>)],
    deadline: Deadline,
) -> Result<(), Error> {
    let scenario = &goal.program.scenario;
    let numbered = Version::ALL.map(|version| numbered_statements(&scenario.program(version).body));
    let mut spans: [FxHashMap<_, _>; 4] = Default::default();
    for (version, run) in runs {
        let rest = |number: usize| numbered[version.index()].get(number.checked_sub(1)?);
        let ends = rest(*run.start()).zip(rest(*run.end()));
        // Two statements are in one block when the same statement ends both their rests.
        let in_one_block = |(first, last): &(&&[ast::Stmt], &&[ast::Stmt])| {
            first.as_ptr_range().end == last.as_ptr_range().end && first.len() >= last.len()
        };
        let (first, last) =
            ends.filter(in_one_block).ok_or(Fault::NoSuchRun(*version, *run.start()))?;
        spans[version.index()].insert(first[0].span, first.len() - last.len() + 1);
    }
    let mut summariser =
        Summariser { seen: FxHashMap::default(), count: 0, ticker: deadline.ticker() };
    let shared = SharedRuns { runs: spans, wrap: &mut |run| summariser.summarise(run) };
    let mut summarised = Program::lower(scenario, Some(shared), deadline)?;
    assert!(summarised.names.slots().eq(goal.names.slots()), "summaries change no variable");
    goal.code = std::mem::take(&mut summarised.versions).map(Into::into);
    Ok(())
}

/// Each statement, outer ones first, with the rest of its block.
pub(crate) fn numbered_statements(body: &[ast::Stmt]) -> Vec<&[ast::Stmt]> {
    fn walk<'a>(block: &'a [ast::Stmt], found: &mut Vec<&'a [ast::Stmt]>) {
        for (at, stmt) in block.iter().enumerate() {
            found.push(&block[at..]);
            stmt.blocks().for_each(|inner| walk(inner, found));
        }
    }
    let mut found = Vec::new();
    walk(body, &mut found);
    found
}

/// Numbers fragments by their code, so that sharing a symbol never rests on the diff.
struct Summariser {
    /// Fragments so far, by the slots that they mention.
    seen: FxHashMap<Vec<Slot>, Vec<(u32, Block)>>,
    count: u32,
    ticker: Ticker,
}

impl Summariser {
    /// Summarises a run of shared statements. Those that hold an `assume` stay as they are,
    /// because a summary would lose the fact.
    fn summarise(&mut self, run: Block) -> Result<Block, OutOfTime> {
        let (mut out, mut pending) = (Block::new(), Block::new());
        for stmt in run {
            let mut assumes = false;
            each_statement(std::slice::from_ref(&stmt), &mut |inner| {
                assumes |= matches!(inner, Stmt::Assume(_));
            });
            if assumes {
                out.extend(self.fragment(std::mem::take(&mut pending))?);
                out.push(stmt);
            } else {
                pending.push(stmt);
            }
        }
        out.extend(self.fragment(pending)?);
        Ok(out)
    }

    fn fragment(&mut self, body: Block) -> Result<Block, OutOfTime> {
        // A lone jump is no smaller as a summary, only vaguer.
        if let [Stmt::Assign(_, Expr::Bool(_))] = body[..] {
            return Ok(body);
        }
        let effects = Dependence::of(&body, &mut self.ticker)?;
        if effects.is_empty() {
            return Ok(Block::new());
        }
        let slots = mentioned(&body).into_iter().map(|var| var.slot()).collect();
        let alike = self.seen.entry(slots).or_default();
        let number = match alike.iter().find(|(_, code)| Stmt::same_block(code, &body)) {
            Some((number, _)) => *number,
            None => {
                self.count += 1;
                alike.push((self.count, body.clone()));
                self.count
            }
        };
        Ok(vec![Stmt::Fragment(Box::new(Fragment { number, effects, body }))])
    }
}
