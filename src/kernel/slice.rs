//! Backward slicing, by the liveness of the variables that matter.
//!
//! Whenever the program finishes, its slice finishes with the same values in those variables.
//! That takes a fragment as its functions, which are total, and not as its code.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::subgoal::{Subgoal, results};
use crate::certificate::Keep;
use crate::core::{Block, Expr, Loop, Names, Stmt, Var};
use crate::lang::budget::{Deadline, OutOfTime, Ticker};

/// ```text
///  {the slice of each S_p for the outputs of Q} ⊨ Q
///  ──────────────────────────────────────────────── slice
///                      {S} ⊨ Q
/// ```
pub(super) fn slice_goal(
    goal: &mut Subgoal<'_>,
    keep: Keep,
    deadline: Deadline,
) -> Result<(), OutOfTime> {
    for &version in &goal.versions {
        let wanted = results(&goal.claims).filter(|var| var.version() == version);
        let code = &mut goal.code[version.index()];
        *code = slice(code, &goal.names, wanted, keep, deadline)?.into();
    }
    Ok(())
}

pub(crate) fn slice(
    block: &[Stmt],
    names: &Names,
    wanted: impl IntoIterator<Item = Var>,
    keep: Keep,
    deadline: Deadline,
) -> Result<Block, OutOfTime> {
    let (mut slicer, mut live) = Slicer::new(names, wanted, keep, deadline);
    slicer.block(block, &mut live)
}

/// The variables that matter at the head of each fused loop.
pub(crate) fn live_at_heads(
    block: &[Stmt],
    names: &Names,
    wanted: impl IntoIterator<Item = Var>,
    deadline: Deadline,
) -> Result<FxHashMap<usize, FixedBitSet>, OutOfTime> {
    let (mut slicer, mut live) = Slicer::new(names, wanted, Keep::Termination, deadline);
    slicer.block(block, &mut live)?;
    Ok(slicer.heads.into_values().filter_map(|(live, fused)| Some((fused?, live))).collect())
}

struct Slicer {
    keep: Keep,
    /// Each loop's last fixpoint, and its pairing if it is fused. Live sets only grow, so
    /// starting from the last keeps nested loops from taking exponential time.
    heads: FxHashMap<*const Loop, (FixedBitSet, Option<usize>)>,
    ticker: Ticker,
}

impl Slicer {
    fn new(
        names: &Names,
        wanted: impl IntoIterator<Item = Var>,
        keep: Keep,
        deadline: Deadline,
    ) -> (Slicer, FixedBitSet) {
        let mut live = FixedBitSet::with_capacity(names.var_count());
        wanted.into_iter().for_each(|var| live.insert(var.index()));
        (Slicer { keep, heads: FxHashMap::default(), ticker: deadline.ticker() }, live)
    }

    /// Turns `live` from the set after the block into the set before it.
    fn block(&mut self, block: &[Stmt], live: &mut FixedBitSet) -> Result<Block, OutOfTime> {
        let mut kept = Block::new();
        for stmt in block.iter().rev() {
            self.ticker.tick()?;
            let stmt = match stmt {
                Stmt::Assign(var, _) | Stmt::Store(var, ..) if !live.contains(var.index()) => {
                    continue;
                }
                Stmt::Assign(var, _) => {
                    live.remove(var.index());
                    stmt.clone()
                }
                Stmt::Store(..) | Stmt::Assume(_) => stmt.clone(),
                Stmt::If(cond, then, otherwise) => {
                    let mut other_live = live.clone();
                    let then = self.block(then, live)?;
                    let otherwise = self.block(otherwise, &mut other_live)?;
                    live.union_with(&other_live);
                    if then.is_empty() && otherwise.is_empty() {
                        continue;
                    }
                    Stmt::If(cond.clone(), then, otherwise)
                }
                Stmt::Loop(repeat) => match self.repeat(repeat, live)? {
                    Some(sliced) => sliced.into(),
                    None => continue,
                },
                Stmt::Fragment(fragment) => {
                    let needed =
                        fragment.effects.iter().filter(|(var, _)| live.contains(var.index()));
                    let reads: Vec<Var> = needed.flat_map(|(_, reads)| reads).copied().collect();
                    fragment.effects.iter().for_each(|(var, _)| live.remove(var.index()));
                    reads.into_iter().for_each(|var| live.insert(var.index()));
                    stmt.clone()
                }
            };
            stmt.expressions().for_each(|expr| make_live(expr, live));
            kept.push(stmt);
        }
        kept.reverse();
        Ok(kept)
    }

    fn repeat(&mut self, repeat: &Loop, live: &mut FixedBitSet) -> Result<Option<Loop>, OutOfTime> {
        let key = std::ptr::from_ref(repeat);
        if let Some((earlier, _)) = self.heads.get(&key) {
            live.union_with(earlier);
        }
        loop {
            let mut before = live.clone();
            let body = self.block(&repeat.body, &mut before)?;
            if body.is_empty() && self.keep != Keep::Termination {
                return Ok(None);
            }
            make_live(&repeat.cond, &mut before);
            if before.is_subset(live) {
                self.heads.insert(key, (live.clone(), repeat.fused()));
                return Ok(Some(repeat.with(repeat.cond.clone(), body)));
            }
            live.union_with(&before);
        }
    }
}

fn make_live(expr: &Expr, live: &mut FixedBitSet) {
    expr.each_var(&mut |var| live.insert(var.index()));
}
