//! Permutations that may give one version's loops the order of another's.

use crate::certificate::{Claim, Keep, LoopName, Permutation, Rule};
use crate::core::{Stmt, each_statement, outermost_loops};
use crate::effort::alignment::{MAX_CHASED_SIZE, MAX_REORDERINGS, MAX_SPLIT};
use crate::kernel::{Error, Kernel};
use crate::lang::version::Version;
use crate::solver::Halt;

const SLICE: Rule = Rule::Slice(Keep::Assumes);

/// Lists of steps to follow a slice, the shortest first. The kernel accepts their side conditions,
/// and whether the trips commute is left to the proof.
pub(super) fn reorderings(kernel: &mut Kernel<'_>, claim: &Claim) -> Result<Vec<Vec<Rule>>, Halt> {
    let mut search = Search { kernel, claim };
    let (versions, mut found) = (claim.relation.versions(), Vec::new());
    let Some(shapes) = search.shapes(&[])? else { return Ok(found) };
    // Versions with the same shape are changed together. Of two, either may be the odd one.
    let alike = |at: usize| match versions.len() {
        2 => vec![versions[at]],
        _ => (0..versions.len())
            .filter(|&other| shapes[other] == shapes[at])
            .map(|other| versions[other])
            .collect(),
    };
    let mut groups: Vec<(usize, Vec<Version>)> =
        (0..versions.len()).rev().map(|at| (at, alike(at))).collect();
    groups
        .retain(|(at, group)| group.last() == Some(&versions[*at]) && group.len() < versions.len());
    let fewest = shapes.iter().map(|own| own.loops.len()).min().unwrap_or(0);
    for (at, group) in groups.iter().filter(|own| shapes[own.0].loops.len() > fewest) {
        // All that can be fused, and then each pair alone.
        let (mut all, mut pairs) = (Vec::new(), Vec::new());
        for &(number, _) in &shapes[*at].loops {
            let step = permuting(group, number, Permutation::Fuse);
            pairs.extend(search.shapes(&step)?.map(|_| step.clone()));
            while search.shapes(&[&all[..], &step].concat())?.is_some()
                && all.len() < 2 * MAX_SPLIT * step.len()
            {
                all.extend(step.clone());
            }
        }
        pairs.retain(|pair| *pair != all);
        found.extend([all].into_iter().filter(|all| !all.is_empty()).chain(pairs));
    }
    let mut pending: Vec<(&[Version], usize, Vec<Rule>)> =
        groups.iter().map(|(at, group)| (&group[..], *at, Vec::new())).collect();
    let mut seen = Vec::new();
    while !pending.is_empty() && found.len() < MAX_REORDERINGS {
        let (group, at, steps) = pending.remove(0);
        let Some(before) = search.shapes(&steps)? else { continue };
        seen.push((at, before[at].loops.clone()));
        for &(number, _) in &before[at].loops {
            let longer = [&steps[..], &permuting(group, number, Permutation::Interchange)].concat();
            let Some(after) = search.shapes(&longer)? else { continue };
            if !seen.contains(&(at, after[at].loops.clone())) {
                seen.push((at, after[at].loops.clone()));
                found.push(longer.clone());
                pending.push((group, at, longer));
            }
        }
    }
    found.truncate(MAX_REORDERINGS);
    Ok(found)
}

fn permuting(group: &[Version], number: usize, how: Permutation) -> Vec<Rule> {
    let step = |&version| Rule::Permute(LoopName { version, number, copy: 1 }, how);
    group.iter().map(step).chain([SLICE]).collect()
}

#[derive(PartialEq)]
struct Shape {
    /// The number of each loop in the order written, and how many loops it holds.
    loops: Vec<(usize, usize)>,
}

struct Search<'a, 'p> {
    kernel: &'a mut Kernel<'p>,
    claim: &'a Claim,
}

impl Search<'_, '_> {
    /// Of each version of the claim, after the steps. `None` if one is refused.
    fn shapes(&mut self, steps: &[Rule]) -> Result<Option<Vec<Shape>>, Halt> {
        let goal = match self
            .kernel
            .subgoal(std::slice::from_ref(self.claim), &[&[SLICE], steps].concat())
        {
            Ok(goal) => goal,
            Err(Error::Rejected(_)) => return Ok(None),
            Err(Error::Halted(halt)) => return Err(halt),
        };
        let shape = |version: Version| {
            let (code, mut loops) = (&goal.code[version.index()], Vec::new());
            each_statement(code, &mut |stmt| {
                if let Stmt::Loop(repeat) = stmt {
                    loops.extend(
                        repeat.name().map(|own| (own.number, outermost_loops(&repeat.body).len())),
                    );
                }
            });
            let is_small = crate::core::size(code) <= MAX_CHASED_SIZE;
            is_small.then_some(Shape { loops })
        };
        Ok(self.claim.relation.versions().into_iter().map(shape).collect())
    }
}
