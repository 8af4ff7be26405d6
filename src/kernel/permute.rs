//! The rule that runs the points of counted loops in another order.
//!
//! ```text
//!  S' visits the points of S in another order     ⊢ any two that change places commute
//!  {.. x̄' := x̄; S'; S[x̄'/x̄]; scratch := scratch' ..} ⊨ Q
//!  ─────────────────────────────────────────────────────────────────────────────────── permute
//!                                    {.. S ..} ⊨ Q
//! ```
//!
//! This is the permutation rule of Zuck, Pnueli, Goldberg, Barrett, Fang and Hu. `x̄` is all that
//! `S` writes. The scratch variables are its indices, and those that no point reads from an earlier
//! one. They need not commute, since a copy of `S` gives them their final values. Nothing reads
//! those as a rule, and then a slice drops the copy.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::copies::{copies, renamed, saving};
use super::nest::{Nest, Reordering};
use super::rejection::{Error, Fault};
use super::reshape::{nodes, number_copies};
use super::subgoal::Subgoal;
use crate::certificate::Permutation;
use crate::core::{
    Block, Expr, Loop, LoopName, Names, Stmt, Var, each_statement, mentioned, written,
};
use crate::lang::budget::{Deadline, MAX_INLINED_NODES, MAX_NESTING};

/// Changes the code, and notes that the points are still to be shown to commute.
pub(super) fn permute(
    goal: &mut Subgoal<'_>,
    step: usize,
    name: LoopName,
    how: Permutation,
    deadline: Deadline,
) -> Result<(), Error> {
    deadline.check()?;
    let (code, names) = (goal.code[name.version.index()].to_mut(), goal.names.to_mut());
    // The obligation runs the code before the loop, and could not tell how far a follower gets.
    let mut has_follower = false;
    each_statement(code, &mut |stmt| {
        has_follower |= matches!(stmt, Stmt::Loop(repeat) if repeat.follows);
    });
    if has_follower {
        return Err(Fault::PermutedTooLate.into());
    }
    // Each step keeps a copy of its version for the obligation, so the copies share one allowance.
    let room = nodes(goal.program.code(name.version)) + MAX_INLINED_NODES;
    if goal.reorderings.iter().map(|own| nodes(&own.code)).sum::<usize>() > room {
        return Err(Fault::TooLarge.into());
    }
    let before = code.clone();
    let (block, at) = place(code, name).ok_or(Fault::NoSuchLoop(name))?;
    let Permuted { length, code: permuted, nests, between } = match how {
        Permutation::Interchange => interchange(&block[at], name, names)?,
        Permutation::Fuse => fuse(&block[at..], name, names)?,
    };

    let original: Block = block.drain(at..at + length).collect();
    let copies = copies(names, written(&original));
    let is_kept = |&var: &Var| {
        nests.iter().all(|nest| !nest.indices.contains(&var))
            && nests.iter().any(|nest| nest.carries(var))
    };
    let (kept, scratch): (Vec<Var>, Vec<Var>) = copies.keys().copied().partition(is_kept);
    let mut new = saving(&copies);
    new.extend(permuted);
    new.extend(original.iter().map(|stmt| renamed(stmt, &copies)));
    new.extend(scratch.into_iter().map(|var| Stmt::Assign(var, Expr::Var(copies[&var]))));
    block.splice(at..at, new);

    let is_crowded = number_copies(code, &mut FxHashMap::default()) > 2 * MAX_NESTING;
    if is_crowded || nodes(code) > room {
        return Err(Fault::TooLarge.into());
    }
    goal.reorderings.push(Reordering { step, code: before, name, how, nests, between, kept });
    Ok(())
}

struct Permuted {
    /// How many statements it stands for.
    length: usize,
    code: Block,
    /// Where the earlier of two points that change places comes from, and the later.
    nests: [Nest; 2],
    /// What ran between two loops that are fused.
    between: Block,
}

/// The block that holds the loop, and its position there. Summarised code is not searched.
fn place(block: &mut Block, name: LoopName) -> Option<(&mut Block, usize)> {
    let is_it = |stmt: &Stmt| matches!(stmt, Stmt::Loop(repeat) if repeat.name() == Some(name));
    if let Some(at) = block.iter().position(is_it) {
        return Some((block, at));
    }
    block.iter_mut().find_map(|stmt| match stmt {
        Stmt::If(_, then, otherwise) => place(then, name).or_else(|| place(otherwise, name)),
        Stmt::Loop(repeat) => place(&mut repeat.body, name),
        _ => None,
    })
}

fn as_loop(stmt: &Stmt) -> Option<&Loop> {
    if let Stmt::Loop(repeat) = stmt { Some(repeat) } else { None }
}

/// ```text
///  S  = while c { P; while d { N; j += t }; i += s }
///  S' = if c { i' := i; P; while d { i := i'; while c { P without j; N; i += s }; j += t } }
/// ```
///
/// Neither `d` nor the start of `j` depends on `i`, and `P` does not read `j`. So both visit the
/// same rectangle. The test of `c` keeps `S'` from a range of `j` that `S` never goes through.
fn interchange(stmt: &Stmt, name: LoopName, names: &mut Names) -> Result<Permuted, Fault> {
    let outer = as_loop(stmt).expect("it was found by its name");
    let nest = Nest::of(outer, &written(&outer.body)).ok_or(Fault::NotCounted(name))?;
    let ([rows, columns, ..], [.., Stmt::Loop(inner), next_row]) =
        (&nest.levels[..], &outer.body[..])
    else {
        return Err(Fault::NotRectangular(name));
    };
    let reads = |stmt: &Stmt, vars: &BTreeSet<Var>| {
        let mut found = false;
        stmt.expressions().for_each(|expr| expr.each_var(&mut |var| found |= vars.contains(&var)));
        found
    };
    let (mut varying, column) = (BTreeSet::from([rows.counter]), BTreeSet::from([columns.counter]));
    for stmt in &columns.prologue {
        varying.extend(stmt.target().filter(|_| reads(stmt, &varying)));
    }
    if varying.contains(&columns.counter)
        || reads(&Stmt::Assume(columns.cond.clone()), &varying)
        || columns.prologue.iter().any(|stmt| reads(stmt, &column))
    {
        return Err(Fault::NotRectangular(name));
    }
    let start = copies(names, BTreeSet::from([rows.counter]));
    let (next_column, work) = inner.body.split_last().expect("it steps its counter");
    let others = columns.prologue.iter().filter(|stmt| stmt.target() != Some(columns.counter));
    let down = others.chain(work).chain([next_row]).cloned().collect();
    let across = vec![
        Stmt::Assign(rows.counter, Expr::Var(start[&rows.counter])),
        outer.with(outer.cond.clone(), down).into(),
        next_column.clone(),
    ];
    let across = inner.with(inner.cond.clone(), across).into();
    let code = [saving(&start), columns.prologue.clone(), vec![across]].concat();
    let code = Stmt::guarded(outer.cond.clone(), code);
    Ok(Permuted { length: 1, code, nests: [nest.clone(), nest], between: Block::new() })
}

/// ```text
///  S  = while c { A }; M; while d { B }
///  S' = ī' := ī; M; while c' ∨ d { if c' { A' }; if d { B } }
/// ```
///
/// `A'` is `A` on copies of its indices `ī`. `M` is assignments, which commute with the first loop
/// since neither touches what the other writes. The second loop reads no index of the first that
/// `M` has not set, and the first reads none of the second.
fn fuse(code: &[Stmt], name: LoopName, names: &mut Names) -> Result<Permuted, Fault> {
    let gap = code[1..].iter().take_while(|stmt| matches!(stmt, Stmt::Assign(..))).count();
    let second = code.get(gap + 1).and_then(as_loop).ok_or(Fault::NothingToJoin(name))?;
    let (first, between) = (as_loop(&code[0]).expect("it was found by its name"), &code[1..=gap]);
    let changing = written(&first.body).union(&written(&second.body)).copied().collect();
    let nest =
        |own: &Loop| Nest::of(own, &changing).ok_or(Fault::NotCounted(own.name().unwrap_or(name)));
    let nests = [nest(first)?, nest(second)?];
    let [own, other] = nests.each_ref().map(|nest| &nest.indices);

    let (set, results) = (written(between), written(&first.body));
    let mut clashes: BTreeSet<Var> = set.union(other).copied().collect();
    clashes.retain(|var| !own.contains(var));
    clashes = clashes.intersection(&mentioned(&code[..1])).copied().collect();
    for value in between.iter().flat_map(Stmt::expressions) {
        value.each_var(&mut |var| clashes.extend(results.get(&var)));
    }
    let counter = nests[1].levels[0].counter;
    clashes.extend(own.get(&counter).filter(|_| !set.contains(&counter)));
    clashes.extend(mentioned(&nests[1].work).intersection(own).filter(|var| !other.contains(var)));
    if let Some(&var) = clashes.first() {
        return Err(Fault::NotIndependent(names.spell_var(var)));
    }

    let copies = copies(names, own.clone());
    let moved = renamed(&code[0], &copies);
    let moved = as_loop(&moved).expect("a renamed loop is a loop");
    let body = [moved, second].map(|part| part.trips(1, Block::new())).concat();
    let fused = first.with(moved.cond.clone().or(second.cond.clone()), body).into();
    let code = [saving(&copies), between.to_vec(), vec![fused]].concat();
    Ok(Permuted { length: gap + 2, code, nests, between: between.to_vec() })
}
