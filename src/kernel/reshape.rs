//! The rules that write one version's loop in another way, and keep what the version computes.
//!
//! Below, `W` is `while c { B }`, and `T` is one guarded trip, `if c { B }`. They rest on one fact:
//! `T` may run any number of times before `W`. A follower stands for some number of `T`s.

use rustc_hash::FxHashMap;

use super::join::join;
use super::rejection::{Error, Fault};
use super::subgoal::Subgoal;
use crate::certificate::Reshape;
use crate::core::{Block, Loop, LoopId, LoopName, Names, Stmt, each_statement, outermost_loops};
use crate::lang::budget::{Deadline, MAX_INLINED_NODES, MAX_NESTING};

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
    let mut reshaper = Reshaper { name, how, names: &mut goal.names, room, found: false, deadline };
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
    deadline: Deadline,
}

impl Reshaper<'_, '_> {
    fn block(&mut self, block: &mut Block) -> Result<(), Error> {
        self.deadline.check()?;
        for at in (0..block.len()).rev() {
            if self.is_meant(&block[at]) {
                self.found = true;
                let (code, replaced) = self.apply(&block[at..])?;
                block.splice(at..at + replaced, code);
                continue;
            }
            match &mut block[at] {
                Stmt::If(_, then, otherwise) => {
                    self.block(then)?;
                    self.block(otherwise)?;
                }
                Stmt::Loop(repeat) => self.block(&mut repeat.body)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// A join takes the loop with the `if`s that hold no other.
    fn is_meant(&self, stmt: &Stmt) -> bool {
        (self.how == Reshape::Join || matches!(stmt, Stmt::Loop(_)))
            && matches!(outermost_loops(std::slice::from_ref(stmt))[..], [only]
                if !only.follows && only.name().is_some_and(|own| own.number == self.name.number))
    }

    /// What stands for the first statements, and how many those are.
    fn apply(&mut self, code: &[Stmt]) -> Result<(Block, usize), Fault> {
        let (rule, count): (fn(Loop, usize) -> Block, _) = match self.how {
            Reshape::Peel(count) => (peel, count),
            Reshape::Follow(count) => (follow, count),
            Reshape::Sink(count) => (sink, count),
            Reshape::Join => {
                let (joined, replaced) = join(code, self.name, self.names.to_mut())?;
                let growth = nodes(&joined).saturating_sub(nodes(&code[..replaced]));
                self.room = self.room.checked_sub(growth).ok_or(Fault::TooLarge)?;
                return Ok((joined, replaced));
            }
        };
        let growth = nodes(&code[..1]).saturating_mul(count.saturating_add(1));
        let room = self.room.checked_sub(growth).filter(|_| count <= MAX_NESTING);
        self.room = room.ok_or(Fault::TooLarge)?;
        Ok((rule(outermost_loops(&code[..1])[0].clone(), count), 1))
    }
}

/// ```text
///  {.. if c { B; .. if c { B; W } } ..} ⊨ Q
///  ──────────────────────────────────────── peel
///               {.. W ..} ⊨ Q
/// ```
fn peel(repeat: Loop, count: usize) -> Block {
    repeat.trips(count, vec![repeat.clone().into()])
}

/// ```text
///  {.. follower c { B; T; .. T }; W ..} ⊨ Q
///  ──────────────────────────────────────── follow
///               {.. W ..} ⊨ Q
/// ```
fn follow(repeat: Loop, stride: usize) -> Block {
    let more = repeat.trips(stride.saturating_sub(1), Block::new());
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

fn follower(repeat: &Loop, body: Block) -> Stmt {
    Loop { follows: true, ..repeat.with(repeat.cond.clone(), body) }.into()
}
