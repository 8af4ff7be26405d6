//! The n-way product. Only a chase copies statements, so it is linear in the size of the versions.
//!
//! Paired loops become `while (c1 || .. || cn) { if (c1) { body1 } .. }`. Versions share no
//! variables, so a condition that is false stays false until all have left the loop. Under any
//! pairing, the product finishes with the versions' results whenever they all finish.

use std::collections::VecDeque;
use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use super::invariant::lower_formula;
use super::rejection::{Error, Fault};
use super::reshape::nodes;
use super::subgoal::{Postcondition, Subgoal, results};
use super::theory::Theory;
use crate::certificate::{Formula, Pairing, Part};
use crate::core::{
    Block, Expr, Ghost, Loop, LoopId, LoopName, Names, Program, Sort, Stmt, Var, each_statement,
    print_block, written,
};
use crate::lang::budget::{Deadline, MAX_INLINED_NODES, MAX_NESTING, with_deep_stack};
use crate::lang::source::Span;
use crate::lang::version::Version;

/// One program that runs several versions together. It displays as its code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Product {
    names: Names,
    code: Block,
    versions: Vec<Version>,
    claims: Vec<Postcondition>,
    theory: Theory<Expr>,
    /// One for each pairing.
    loops: Vec<FusedLoop>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct FusedLoop {
    pub(crate) members: Vec<Member>,
    /// The conditions under which some version sits out a trip.
    pub(crate) waits: Vec<Expr>,
    /// The loops of other versions that keep up with it, each with the condition that it lags.
    pub(crate) chasers: Vec<(Loop, Expr)>,
}

/// One version's share in a fused loop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Member {
    pub(crate) version: Version,
    pub(crate) span: Span,
    /// Holds while this version makes trips.
    pub(crate) active: Expr,
}

impl Product {
    pub(crate) fn build(
        goal: &Subgoal<'_>,
        pairings: &[Pairing],
        deadline: Deadline,
    ) -> Result<Product, Error> {
        let mut fuser = Fuser {
            program: goal.program,
            paired: paired_loops(goal, pairings)?,
            chased: pairings.iter().flat_map(|own| &own.chases).map(|own| own.chasing).collect(),
            pairings,
            names: goal.names.clone().into_owned(),
            loops: vec![FusedLoop::default(); pairings.len()],
            parked: Vec::new(),
            room: MAX_INLINED_NODES,
            deadline,
        };
        let thread = |&version: &Version| Thread {
            version,
            guard: Expr::Bool(true),
            code: goal.code[version.index()].to_vec(),
        };
        let code = fuser.interleave(goal.versions.iter().map(thread).collect())?;
        if let Some(unreached) = fuser.loops.iter().position(|fused| fused.members.is_empty()) {
            return Err(Fault::Misaligned.at(Part::Pairing(unreached)));
        }
        let (versions, claims) = (goal.versions.clone(), goal.claims.clone());
        Ok(Product {
            names: fuser.names,
            code,
            versions,
            claims,
            theory: goal.theory.clone(),
            loops: fuser.loops,
        })
    }

    /// The versions' variables, and the product's own flags.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// The statements.
    pub fn code(&self) -> &[Stmt] {
        &self.code
    }

    /// The versions that it runs.
    pub fn versions(&self) -> &[Version] {
        &self.versions
    }

    pub(crate) fn claims(&self) -> &[Postcondition] {
        &self.claims
    }

    pub(super) fn theory(&self) -> &Theory<Expr> {
        &self.theory
    }

    /// The variables whose final values are compared.
    pub(crate) fn results(&self) -> impl Iterator<Item = Var> {
        results(&self.claims)
    }

    pub(crate) fn loops(&self) -> &[FusedLoop] {
        &self.loops
    }

    pub(super) fn into_names(mut self) -> Names {
        std::mem::take(&mut self.names)
    }
}

impl fmt::Display for Product {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&with_deep_stack(|| print_block(&self.names, &self.code)))
    }
}

impl Drop for Product {
    fn drop(&mut self) {
        with_deep_stack(|| (self.code, self.loops) = Default::default());
    }
}

/// The pairing of each loop that has one.
fn paired_loops(
    goal: &Subgoal<'_>,
    pairings: &[Pairing],
) -> Result<FxHashMap<LoopName, usize>, Error> {
    let mut found = FxHashMap::default();
    for version in goal.versions.iter().filter(|_| !pairings.is_empty()) {
        each_statement(&goal.code[version.index()], &mut |stmt| {
            if let Stmt::Loop(repeat) = stmt {
                found.extend(repeat.name().map(|name| (name, None)));
            }
        });
    }
    for (at, Pairing { loops, .. }) in pairings.iter().enumerate() {
        for (position, &name) in loops.iter().enumerate() {
            let pairing = found.get_mut(&name).ok_or(Fault::NoSuchLoop(name));
            let earlier = pairing.map_err(|fault| fault.at(Part::Pairing(at)))?.replace(at);
            if earlier.is_some() || loops[..position].iter().any(|own| own.version == name.version)
            {
                return Err(Fault::PairedTwice(name).at(Part::Pairing(at)));
            }
        }
    }
    Ok(found.into_iter().filter_map(|(name, pairing)| Some((name, pairing?))).collect())
}

/// Code of one version, to be run if `guard` holds at its start.
struct Thread {
    version: Version,
    guard: Expr,
    code: Block,
}

/// A thread cut at its paired loops.
#[derive(Default)]
struct Stages {
    /// Each loop's pairing, the code before it, and the loop under the guard that reaches it.
    loops: VecDeque<(usize, Block, Loop)>,
    rest: Block,
}

struct Fuser<'a> {
    program: &'a Program,
    pairings: &'a [Pairing],
    paired: FxHashMap<LoopName, usize>,
    chased: FxHashSet<LoopName>,
    names: Names,
    loops: Vec<FusedLoop>,
    /// The loops that are next in versions which sit out the fused loops around this point.
    parked: Vec<Loop>,
    /// How many nodes chases may still add.
    room: usize,
    deadline: Deadline,
}

impl Fuser<'_> {
    fn interleave(&mut self, threads: Vec<Thread>) -> Result<Block, Error> {
        let (mut staged, mut out) = (Vec::new(), Block::new());
        for Thread { version, mut guard, code } in threads {
            let mut stages = Stages::default();
            if code.iter().any(|stmt| self.has_paired_loop(stmt)) {
                guard = self.latch(guard, version, &mut stages.rest);
            }
            self.cut(code, &guard, version, &mut stages)?;
            staged.push((version, stages));
        }
        loop {
            self.deadline.check()?;
            let next = |(_, stages): &(Version, Stages)| stages.loops.front().map(|stage| stage.0);
            let fronts: Vec<usize> = staged.iter().filter_map(next).collect();
            let is_ready = |&&pairing: &&usize| {
                fronts.iter().filter(|&&own| own == pairing).count()
                    == self.pairings[pairing].loops.len()
            };
            let pairing = match (fronts.iter().filter(is_ready).min(), fronts.iter().min()) {
                (Some(&ready), _) => ready,
                (None, Some(&stuck)) => return Err(Fault::Misaligned.at(Part::Pairing(stuck))),
                (None, None) => break,
            };
            let (mut members, outer) = (Vec::new(), self.parked.len());
            for (own, before, repeat) in staged.iter_mut().filter_map(|own| own.1.loops.front_mut())
            {
                if *own != pairing && repeat.name().is_some_and(|name| self.chased.contains(&name))
                {
                    out.append(before);
                    self.parked.push(repeat.clone());
                }
            }
            for (version, stages) in staged.iter_mut().filter(|own| next(own) == Some(pairing)) {
                let (_, before, repeat) = stages.loops.pop_front().expect("it is at the front");
                out.extend(before);
                members.push((*version, repeat));
            }
            out.extend(self.fuse(pairing, members)?);
            self.parked.truncate(outer);
        }
        out.extend(staged.into_iter().flat_map(|(_, stages)| stages.rest));
        Ok(out)
    }

    fn pairing_of(&self, repeat: &Loop) -> Option<usize> {
        self.paired.get(&repeat.name()?).copied()
    }

    fn has_paired_loop(&self, stmt: &Stmt) -> bool {
        match stmt {
            _ if self.paired.is_empty() => false,
            Stmt::If(_, then, otherwise) => {
                then.iter().chain(otherwise).any(|own| self.has_paired_loop(own))
            }
            Stmt::Loop(repeat) => self.pairing_of(repeat).is_some(),
            _ => false,
        }
    }

    /// Stores a condition in a new flag, which the code that it guards cannot change.
    fn latch(&mut self, cond: Expr, version: Version, out: &mut Block) -> Expr {
        if cond == Expr::Bool(true) {
            return cond;
        }
        let flag = self.names.fresh("guard", Sort::Bool, version);
        out.push(Stmt::Assign(flag, cond));
        Expr::Var(flag)
    }

    /// If the code has a paired loop, `guard` is latched.
    fn cut(
        &mut self,
        code: Block,
        guard: &Expr,
        version: Version,
        stages: &mut Stages,
    ) -> Result<(), Error> {
        self.deadline.check()?;
        let mut straight = Block::new();
        for stmt in code {
            if !self.has_paired_loop(&stmt) {
                straight.push(stmt);
                continue;
            }
            stages.rest.extend(Stmt::guarded(guard.clone(), std::mem::take(&mut straight)));
            match stmt {
                Stmt::Loop(repeat) => {
                    let pairing = self.pairing_of(&repeat).expect("it is paired");
                    let repeat = Loop { cond: guard.clone().and(repeat.cond), ..*repeat };
                    stages.loops.push_back((pairing, std::mem::take(&mut stages.rest), repeat));
                }
                Stmt::If(cond, then, otherwise) => {
                    let taken = self.latch(guard.clone().and(cond), version, &mut stages.rest);
                    self.cut(then, &taken, version, stages)?;
                    if !otherwise.is_empty() {
                        let other = guard.clone().and(taken.negated());
                        let other = self.latch(other, version, &mut stages.rest);
                        self.cut(otherwise, &other, version, stages)?;
                    }
                }
                _ => unreachable!("nothing else holds a loop"),
            }
        }
        stages.rest.extend(Stmt::guarded(guard.clone(), straight));
        Ok(())
    }

    /// A condition that the product itself tests.
    fn schedule(&self, formula: &Formula) -> Result<Expr, Fault> {
        let (cond, mut has_ghost) =
            (lower_formula(self.program, &self.names, formula, Sort::Bool)?, false);
        cond.each(&mut |part| {
            has_ghost |= matches!(part, Expr::Ghost(Ghost::Old(_) | Ghost::Each))
        });
        if has_ghost { Err(Fault::GhostInSchedule) } else { Ok(cond) }
    }

    /// The trips that are made on entry, and those after each trip.
    ///
    /// ```text
    ///  all that comes before W in its version has run, and none of its trips is under way
    ///  ────────────────────────────────────────────────────────────────────────────────── chase
    ///                           if p ∧ c { B } may run here
    /// ```
    ///
    /// That is a guarded trip of `W`, which still runs later, whatever `p` says. `B` holds no loop,
    /// so each loop of the product has one place.
    fn chases(&mut self, pairing: usize, members: &[(Version, Loop)]) -> Result<[Block; 2], Error> {
        let (mut on_entry, mut after_trip) = (Block::new(), Block::new());
        for (at, chase) in self.pairings[pairing].chases.iter().enumerate() {
            self.deadline.check()?;
            let refuse = |fault: Fault| fault.at(Part::Chase(pairing, at));
            let is_meant = |own: &&Loop| own.name() == Some(chase.chasing);
            let parked = self.parked.iter().find(is_meant);
            let repeat = parked.or(members.iter().map(|own| &own.1).find(is_meant));
            let repeat = repeat.ok_or_else(|| refuse(Fault::NotNext(chase.chasing)))?;
            let mut is_nest = false;
            each_statement(&repeat.body, &mut |stmt| is_nest |= matches!(stmt, Stmt::Loop(_)));
            if is_nest {
                return Err(refuse(Fault::ChasesANest(chase.chasing)));
            }
            let lags = self.schedule(&chase.cond).map_err(refuse)?;
            let eager = repeat.with(lags.clone().and(repeat.cond.clone()), repeat.body.clone());
            let growth =
                nodes(&[eager.clone().into()]).saturating_mul(chase.trips.saturating_add(1));
            let room = self.room.checked_sub(growth).filter(|_| chase.trips <= MAX_NESTING);
            self.room = room.ok_or_else(|| refuse(Fault::TooLarge))?;
            let code = eager.trips(chase.trips, Block::new());
            if parked.is_some() {
                after_trip.extend(code.iter().cloned());
                self.loops[pairing].chasers.push((repeat.clone(), lags));
            }
            on_entry.extend(code);
        }
        Ok([on_entry, after_trip])
    }

    /// For each member, the condition under which it would rather wait.
    fn waits(&self, pairing: usize, members: &[(Version, Loop)]) -> Result<Vec<Expr>, Error> {
        let mut waits = vec![Expr::Bool(false); members.len()];
        for (at, wait) in self.pairings[pairing].waits.iter().enumerate() {
            self.deadline.check()?;
            let refuse = |fault: Fault| fault.at(Part::Wait(pairing, at));
            let member = members.iter().position(|(_, own)| own.name() == Some(wait.waiting));
            let member = member.ok_or_else(|| refuse(Fault::NotInPairing(wait.waiting)))?;
            let cond = self.schedule(&wait.cond).map_err(refuse)?;
            if waits[member] != Expr::Bool(false) {
                return Err(refuse(Fault::PairedTwice(wait.waiting)));
            }
            waits[member] = cond;
        }
        Ok(waits)
    }

    /// The fused loop runs while a leader does, and a member waits only while some other leader
    /// steps. So a leader makes a trip in each of its trips, and it ends whenever its members do.
    /// That needs all to judge by one state, so no wait may read a flag that holds a judgement.
    fn fuse(&mut self, pairing: usize, members: Vec<(Version, Loop)>) -> Result<Block, Error> {
        let waits = self.waits(pairing, &members)?;
        let [on_entry, after_trip] = self.chases(pairing, &members)?;
        let leaders = members.iter().zip(&waits).filter(|((_, repeat), _)| !repeat.follows);
        let (conds, steps): (Vec<Expr>, Vec<(Version, Expr)>) = leaders
            .map(|((version, repeat), wait)| {
                (repeat.cond.clone(), (*version, repeat.cond.clone().and(wait.clone().negated())))
            })
            .unzip();
        let cond = conds.into_iter().reduce(Expr::or);
        let cond = cond.ok_or_else(|| Fault::NoLeader.at(Part::Pairing(pairing)))?;
        let (span, mut body, mut threads) = (members[0].1.span, Block::new(), Vec::new());
        for ((version, repeat), wait) in members.into_iter().zip(waits) {
            let mut guard = repeat.cond.clone();
            if wait != Expr::Bool(false) {
                let others = steps.iter().filter(|other| other.0 != version);
                let another_steps =
                    others.fold(Expr::Bool(false), |any, own| any.or(own.1.clone()));
                let waiting = wait.clone().and(another_steps);
                guard = self.latch(guard.and(waiting.negated()), version, &mut body);
                self.loops[pairing].waits.push(wait);
            }
            let member = Member { version, span: repeat.span, active: repeat.cond };
            self.loops[pairing].members.push(member);
            threads.push(Thread { version, guard, code: repeat.body });
        }
        let (judgements, mut is_circular) = (written(&body), false);
        for wait in &self.loops[pairing].waits {
            wait.each_var(&mut |var| is_circular |= judgements.contains(&var));
        }
        if is_circular {
            return Err(Fault::CircularWait.at(Part::Pairing(pairing)));
        }
        body.extend(self.interleave(threads)?);
        body.extend(after_trip);
        let mut code = Stmt::guarded(cond.clone(), on_entry);
        code.push(Loop { id: LoopId::Fused(pairing), span, follows: false, cond, body }.into());
        Ok(code)
    }
}
