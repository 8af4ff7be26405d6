//! The choices that decide a product, and the steps and pairings that state them.

use super::alignments::{Adjustment, Adjustments};
use super::pairing::align;
use crate::certificate::{Claim, Formula, Keep, LoopName, Pairing, Reshape, Rule, Wait};
use crate::core::{Expr, Loop, Operator, Program, Stmt, outermost_loops};
use crate::kernel::{Error, Kernel};

/// Which loops are paired, and so need invariants. The others are summarised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fusing {
    Nothing,
    /// All but those whose code is the same in every version.
    Edited,
    /// Each on its own, for invariants that say what it computes.
    Apart,
    All,
}

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub(crate) claim: Claim,
    /// What is summarised or sliced before the loops are aligned.
    pub(crate) first: Option<Rule>,
    /// What is known of recursive calls.
    pub(crate) theory: Vec<Rule>,
    /// Steps that put trips in another order.
    pub(crate) reordering: Vec<Rule>,
    /// The pairings, if they are not to be found by the loops' likeness.
    pub(crate) pairings: Option<Vec<Pairing>>,
    pub(crate) fusing: Fusing,
    pub(crate) adjustments: Adjustments,
}

impl Plan {
    pub(crate) fn sliced(claim: Claim, keep: Keep, fusing: Fusing) -> Plan {
        Plan {
            claim,
            first: Some(Rule::Slice(keep)),
            theory: Vec::new(),
            reordering: Vec::new(),
            pairings: None,
            fusing,
            adjustments: Adjustments::new(),
        }
    }

    /// Whether the loops run as a reader would pair them, so that a failure is worth showing.
    pub(super) fn is_plain(&self) -> bool {
        self.adjustments.is_empty() && self.reordering.is_empty() && self.pairings.is_none()
    }

    /// The steps, and pairings that have no invariants yet.
    pub(crate) fn derive(
        &self,
        kernel: &mut Kernel<'_>,
    ) -> Result<(Vec<Rule>, Vec<Pairing>), Error> {
        let (claims, mut steps) =
            (std::slice::from_ref(&self.claim), Vec::from_iter(self.first.clone()));
        steps.extend(self.reordering.iter().chain(&self.theory).cloned());
        // Inner and later loops come first, so that copies and joins take in their changes.
        for (&name, adjustment) in self.adjustments.iter().rev() {
            steps.extend(reshapes(*adjustment).into_iter().map(|how| Rule::Reshape(name, how)));
            if *adjustment == Adjustment::JoinNext
                && let Err(Error::Rejected(_)) = kernel.subgoal(claims, &steps)
            {
                steps.pop();
            }
        }
        let (goal, mut pairings) = (kernel.subgoal(claims, &steps)?, Vec::new());
        if let Some(given) = &self.pairings {
            pairings.clone_from(given);
        } else if self.fusing == Fusing::Apart {
            goal.versions
                .iter()
                .for_each(|own| self.pair(goal.program, &[&goal.code[own.index()]], &mut pairings));
        } else if self.fusing != Fusing::Nothing {
            let blocks: Vec<&[Stmt]> =
                goal.versions.iter().map(|own| &*goal.code[own.index()]).collect();
            self.pair(goal.program, &blocks, &mut pairings);
        }
        Ok((steps, pairings))
    }

    fn adjustment(&self, repeat: &Loop) -> Option<Adjustment> {
        self.adjustments.get(&LoopName { copy: 1, ..repeat.name()? }).copied()
    }

    pub(super) fn pair(&self, program: &Program, blocks: &[&[Stmt]], pairings: &mut Vec<Pairing>) {
        let sequences: Vec<Vec<&Loop>> =
            blocks.iter().map(|block| outermost_loops(block)).collect();
        for column in align(&sequences, &|own| self.adjustment(own) == Some(Adjustment::StandAside))
        {
            let loops: Vec<&Loop> =
                column.iter().map(|&(block, at)| sequences[block][at]).collect();
            let same = |own: &&Loop| {
                own.cond.same_code(&loops[0].cond) && Stmt::same_block(&own.body, &loops[0].body)
            };
            let is_shared =
                || loops.len() == self.claim.relation.versions().len() && loops.iter().all(same);
            if loops.iter().all(|own| own.follows) || (self.fusing == Fusing::Edited && is_shared())
            {
                continue;
            }
            let wait = |own: &&Loop| {
                let Adjustment::Await { low, high } = self.adjustment(own)? else { return None };
                let early = Expr::apply(Operator::Less, [Expr::Var(low), Expr::Var(high)]);
                let cond = Formula::new(early.in_hint_syntax(program, &program.names));
                Some(Wait { waiting: own.name()?, cond })
            };
            let pairing = Pairing::of(loops.iter().filter_map(|own| own.name()).collect());
            pairings.push(Pairing { waits: loops.iter().filter_map(wait).collect(), ..pairing });
            self.pair(program, &loops.iter().map(|own| &*own.body).collect::<Vec<_>>(), pairings);
        }
    }
}

pub(super) fn reshapes(adjustment: Adjustment) -> Vec<Reshape> {
    match adjustment {
        Adjustment::Peel(count) => vec![Reshape::Peel(count)],
        Adjustment::Follow { stride, tail: 0 } => vec![Reshape::Follow(stride)],
        Adjustment::Follow { stride, tail } => vec![Reshape::Follow(stride), Reshape::Peel(tail)],
        Adjustment::Span { count, gap } => {
            reshapes(Adjustment::Follow { stride: 1, tail: gap }).repeat(count)
        }
        Adjustment::Sink(depth) => vec![Reshape::Sink(depth)],
        Adjustment::JoinNext => vec![Reshape::Join],
        Adjustment::StandAside | Adjustment::Await { .. } => Vec::new(),
    }
}
