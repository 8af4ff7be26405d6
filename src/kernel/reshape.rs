//! The rules that write one version's loop in another way, and keep what the version computes.
//!
//! Below, `W` is `while c { B }`, and `T` is one guarded trip, `if c { B }`. All but `join` rest on
//! one fact: `T` may run any number of times before `W`. A follower stands for some number of `T`s.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::rejection::{Error, Fault};
use super::subgoal::Subgoal;
use crate::certificate::Reshape;
use crate::core::{
    Block, Expr, Loop, LoopId, LoopName, Names, Stmt, Var, each_statement, first_read, mentioned,
    written,
};
use crate::lang::budget::{Deadline, MAX_INLINED_NODES, MAX_NESTING};

/// The statements that `join` takes along with its first loop: those that return from a procedure.
const MAX_EPILOGUE: usize = 8;

/// Applies a rule to each copy of a loop that is no follower.
pub(super) fn reshape(
    goal: &mut Subgoal<'_>,
    name: LoopName,
    how: Reshape,
    deadline: Deadline,
) -> Result<(), Error> {
    deadline.check()?;
    let code = goal.code[name.version.index()].to_mut();
    let room =
        (nodes(goal.program.code(name.version)) + MAX_INLINED_NODES).saturating_sub(nodes(code));
    let mut reshaper = Reshaper { name, how, names: &mut goal.names, room, found: false };
    reshaper.block(code)?;
    if !reshaper.found || name.copy != 1 {
        return Err(Fault::NoSuchLoop(name).into());
    }
    if number_copies(code, &mut FxHashMap::default()) > 2 * MAX_NESTING {
        return Err(Fault::TooLarge.into());
    }
    Ok(())
}

/// The statements, their expressions' nodes and their summaries' arguments: what a walk visits.
pub(super) fn nodes(code: &[Stmt]) -> usize {
    let mut count = 0;
    each_statement(code, &mut |stmt| {
        count += 1;
        stmt.expressions().for_each(|expr| expr.each(&mut |_| count += 1));
        if let Stmt::Fragment(fragment) = stmt {
            count += fragment.effects.iter().map(|(_, reads)| reads.len()).sum::<usize>();
        }
    });
    count
}

/// Tells the copies of each loop apart, in the order written. Gives the depth of the code.
pub(super) fn number_copies(code: &mut Block, seen: &mut FxHashMap<usize, usize>) -> usize {
    let depth = |stmt: &mut Stmt| match stmt {
        Stmt::If(_, then, otherwise) => {
            number_copies(then, seen).max(number_copies(otherwise, seen))
        }
        Stmt::Loop(repeat) => {
            if let LoopId::Own(name) = &mut repeat.id {
                name.copy = *seen.entry(name.number).and_modify(|copy| *copy += 1).or_insert(1);
            }
            number_copies(&mut repeat.body, seen)
        }
        _ => 0,
    };
    1 + code.iter_mut().map(depth).max().unwrap_or(0)
}

struct Reshaper<'a, 'p> {
    name: LoopName,
    how: Reshape,
    names: &'a mut std::borrow::Cow<'p, Names>,
    /// How many nodes may still be added.
    room: usize,
    found: bool,
}

impl Reshaper<'_, '_> {
    fn block(&mut self, block: &mut Block) -> Result<(), Fault> {
        for at in (0..block.len()).rev() {
            match &mut block[at] {
                Stmt::If(_, then, otherwise) => {
                    self.block(then)?;
                    self.block(otherwise)?;
                }
                Stmt::Loop(repeat)
                    if !repeat.follows
                        && repeat.name().is_some_and(|own| own.number == self.name.number) =>
                {
                    self.found = true;
                    let repeat = Loop::clone(repeat);
                    let (code, replaced) = self.apply(repeat, &block[at + 1..])?;
                    block.splice(at..=at + replaced, code);
                }
                Stmt::Loop(repeat) => self.block(&mut repeat.body)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// What stands for the loop, and for how many of the statements after it.
    fn apply(&mut self, repeat: Loop, following: &[Stmt]) -> Result<(Block, usize), Fault> {
        let (rule, count): (fn(Loop, usize) -> Block, _) = match self.how {
            Reshape::Peel(count) => (peel, count),
            Reshape::Follow(count) => (follow, count),
            Reshape::Sink(count) => (sink, count),
            Reshape::Join => return join(repeat, following, self.name, self.names.to_mut()),
        };
        let growth = nodes(&[repeat.clone().into()]).saturating_mul(count.saturating_add(1));
        let room = self.room.checked_sub(growth).filter(|_| count <= MAX_NESTING);
        self.room = room.ok_or(Fault::TooLarge)?;
        Ok((rule(repeat, count), 0))
    }
}

/// Up to `count` trips, and then `rest` if all were made.
pub(super) fn trips(repeat: &Loop, count: usize, rest: Block) -> Block {
    (0..count).fold(rest, |rest, _| {
        let mut body = repeat.body.clone();
        body.extend(rest);
        vec![Stmt::If(repeat.cond.clone(), body, Block::new())]
    })
}

fn follower(repeat: &Loop, body: Block) -> Stmt {
    Loop { follows: true, ..repeat.with(repeat.cond.clone(), body) }.into()
}

/// ```text
///  {.. if c { B; .. if c { B; W } } ..} ⊨ Q
///  ──────────────────────────────────────── peel
///               {.. W ..} ⊨ Q
/// ```
fn peel(repeat: Loop, count: usize) -> Block {
    trips(&repeat, count, vec![repeat.clone().into()])
}

/// ```text
///  {.. follower c { B; T; .. T }; W ..} ⊨ Q
///  ──────────────────────────────────────── follow
///               {.. W ..} ⊨ Q
/// ```
fn follow(repeat: Loop, stride: usize) -> Block {
    let more = trips(&repeat, stride.saturating_sub(1), Block::new());
    vec![follower(&repeat, [repeat.body.clone(), more].concat()), repeat.into()]
}

/// ```text
///  {.. follower c { .. follower c { B } }; W ..} ⊨ Q
///  ───────────────────────────────────────────────── sink
///                   {.. W ..} ⊨ Q
/// ```
fn sink(repeat: Loop, depth: usize) -> Block {
    let mut code = (0..=depth).fold(repeat.body.clone(), |body, _| vec![follower(&repeat, body)]);
    code.push(repeat.into());
    code
}

/// ```text
///  M; W₂ reads no result of W₁; E, and overwrites whole each one that it writes
///  {.. x' := x; M; while c₁' || c₂ { T₁'; T₂ }; E'; results := results' ..} ⊨ Q
///  ──────────────────────────────────────────────────────────────────────────── join
///                            {.. W₁; E; M; W₂ ..} ⊨ Q
/// ```
///
/// `W₁'` is `W₁` on copies of the variables that either side writes, so neither disturbs the other.
/// It holds no summary: that names its functions by its variables, and after a slice its code may
/// lack the values that made it finish. `E` puts its results away, and is the fewest statements
/// that will do. They only assign and branch, so they end wherever they run.
fn join(
    first: Loop,
    following: &[Stmt],
    name: LoopName,
    names: &mut Names,
) -> Result<(Block, usize), Fault> {
    let next = following.iter().enumerate().find_map(|(at, stmt)| match stmt {
        Stmt::Loop(second) => Some((at, second)),
        _ => None,
    });
    let (at, second) = next.ok_or(Fault::NothingToJoin(name))?;
    if second.follows {
        return Err(Fault::JoinsAFollower(name));
    }
    let (mut earlier, mut later) = (vec![Stmt::from(first)], &following[..=at]);
    if holds(&earlier, |stmt| matches!(stmt, Stmt::Fragment(_))) {
        return Err(Fault::JoinsASummary(name));
    }
    let may_not_end =
        |stmt: &Stmt| !matches!(stmt, Stmt::Assign(..) | Stmt::Store(..) | Stmt::If(..));
    let mut first_clash = None;
    let surviving = loop {
        let clash = match surviving(&earlier, later) {
            Ok(surviving) => break surviving,
            Err(var) => *first_clash.get_or_insert(var),
        };
        if earlier.len() > MAX_EPILOGUE || holds(&later[..1], may_not_end) {
            return Err(Fault::NotIndependent(names.spell_var(clash)));
        }
        earlier.extend(later.split_off_first().cloned());
    };
    let clashing: BTreeSet<Var> = written(&earlier).union(&written(later)).copied().collect();
    let mut copy = |&var: &Var| {
        let stem = format!("{}_copy", names.stem(var.slot()));
        (var, names.fresh(&stem, names.sort(var.slot()), var.version()))
    };
    let copies: BTreeMap<Var, Var> =
        mentioned(&earlier).intersection(&clashing).map(&mut copy).collect();
    let mut renamed =
        earlier.iter().map(|stmt| stmt.renamed(&|var| copies.get(&var).copied().unwrap_or(var)));
    let Some(Stmt::Loop(first)) = renamed.next() else { unreachable!("a renamed loop is a loop") };
    let mut code: Block =
        copies.iter().map(|(&var, &copy)| Stmt::Assign(copy, Expr::Var(var))).collect();
    code.extend_from_slice(&later[..later.len() - 1]);
    let body = [&first, second].map(|part| trips(part, 1, Block::new())).concat();
    code.push(first.with(first.cond.clone().or(second.cond.clone()), body).into());
    code.extend(renamed);
    code.extend(surviving.iter().map(|var| Stmt::Assign(*var, Expr::Var(copies[var]))));
    Ok((code, at + 1))
}

fn holds(code: &[Stmt], is_wanted: impl Fn(&Stmt) -> bool) -> bool {
    let mut found = false;
    each_statement(code, &mut |stmt| found |= is_wanted(stmt));
    found
}

/// The results of `earlier` that `later` leaves alone, or else one that it needs or only may write.
fn surviving(earlier: &[Stmt], later: &[Stmt]) -> Result<BTreeSet<Var>, Var> {
    let mut surviving = written(earlier);
    let needed = first_read(later, &mut surviving);
    needed.or(surviving.intersection(&written(later)).next().copied()).map_or(Ok(surviving), Err)
}
