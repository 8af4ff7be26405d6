//! How one version differs from another, as changes that can each be made alone.

use std::collections::BTreeSet;
use std::mem::discriminant;

use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::diff::{apply_edit, ndiff};
use crate::lang::source::Span;
use crate::lang::syntax::ast::{Assign, DefinitionKind, Name, Program, Stmt, StmtKind};
use crate::lang::syntax::parts::blocks;

/// The changes that turn `old` into `new`.
pub(super) struct Changes<'a> {
    new: &'a Program,
    old: &'a Program,
    /// The definitions that are replaced whole.
    definitions: Vec<&'a Name>,
    bodies: Vec<Body<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Change {
    Definition(usize),
    Statement { body: usize, hole: usize, pair: usize },
}

/// The program's own statements, or a procedure's.
struct Body<'a> {
    procedure: Option<&'a Name>,
    shared: Vec<Stmt>,
    holes: Vec<Vec<Pair>>,
}

/// A statement that is replaced, added or removed.
struct Pair {
    new: Option<Stmt>,
    old: Option<Stmt>,
}

impl<'a> Changes<'a> {
    pub(super) fn between(
        old: &'a Program,
        new: &'a Program,
        deadline: Deadline,
    ) -> Result<Changes<'a>, OutOfTime> {
        let (mut definitions, mut bodies) = (Vec::new(), Vec::new());
        for name in new.definitions.keys().chain(old.definitions.keys()).collect::<BTreeSet<_>>() {
            match [old, new].map(|program| program.definitions.get(name).map(|found| &found.node)) {
                [old, new] if old == new => {}
                [
                    Some(DefinitionKind::Proc { params: old_params, body: old, .. }),
                    Some(DefinitionKind::Proc { params, body: new, .. }),
                ] if params == old_params => {
                    bodies.push(Body::new(Some(name), old, new, deadline)?)
                }
                _ => definitions.push(name),
            }
        }
        bodies.push(Body::new(None, &old.body, &new.body, deadline)?);
        Ok(Changes { new, old, definitions, bodies })
    }

    /// In order.
    pub(super) fn all(&self) -> Vec<Change> {
        let mut all: Vec<Change> = (0..self.definitions.len()).map(Change::Definition).collect();
        for (body, Body { holes, .. }) in self.bodies.iter().enumerate() {
            for (hole, pairs) in holes.iter().enumerate() {
                all.extend((0..pairs.len()).map(|pair| Change::Statement { body, hole, pair }));
            }
        }
        all
    }

    /// The old program with only these changes, which are in order.
    pub(super) fn applied(&self, changes: &[Change]) -> Option<Program> {
        let is_made = |change| changes.binary_search(&change).is_ok();
        let mut program =
            Program { definitions: self.old.definitions.clone(), ..Program::default() };
        for (at, &name) in self.definitions.iter().enumerate() {
            if is_made(Change::Definition(at)) {
                program.definitions.remove(name);
                let new = self.new.definitions.get(name);
                program.definitions.extend(new.map(|new| (name.clone(), new.clone())));
            }
        }
        for (body, Body { procedure, shared, holes }) in self.bodies.iter().enumerate() {
            let entry = |(hole, pairs): (usize, &Vec<Pair>)| {
                let chosen = pairs.iter().enumerate().filter_map(|(pair, Pair { new, old })| {
                    if is_made(Change::Statement { body, hole, pair }) { new } else { old }.clone()
                });
                chosen.collect()
            };
            let edit: Vec<Vec<Stmt>> = holes.iter().enumerate().map(entry).collect();
            let statements = apply_edit(shared, &edit)?;
            match procedure.and_then(|name| program.definitions.get_mut(name)).map(|d| &mut d.node)
            {
                Some(DefinitionKind::Proc { body, .. }) => body.node = statements,
                _ => program.body = statements,
            }
        }
        Some(program)
    }

    /// The change's text in the old program and in the new, where it has any.
    pub(super) fn spans(&self, change: Change) -> [Option<Span>; 2] {
        match change {
            Change::Definition(at) => [self.old, self.new]
                .map(|program| Some(program.definitions.get(self.definitions[at])?.span)),
            Change::Statement { body, hole, pair } => {
                let Pair { new, old } = &self.bodies[body].holes[hole][pair];
                [old, new].map(|stmt| Some(stmt.as_ref()?.span))
            }
        }
    }

    /// The start of the new statement's first block, when only what is before that has changed.
    pub(super) fn end_of_changed_header(&self, change: Change) -> Option<u32> {
        let Change::Statement { body, hole, pair } = change else { return None };
        let Pair { new: Some(new), old: Some(old) } = &self.bodies[body].holes[hole][pair] else {
            return None;
        };
        let has_header = !matches!(new.node, StmtKind::Block(_) | StmtKind::DoWhile { .. });
        let first = blocks(new).next().filter(|_| has_header && blocks(new).eq(blocks(old)))?;
        Some(first.span.start)
    }
}

impl<'a> Body<'a> {
    fn new(
        procedure: Option<&'a Name>,
        old: &[Stmt],
        new: &[Stmt],
        deadline: Deadline,
    ) -> Result<Body<'a>, OutOfTime> {
        let mut diff = ndiff(&[old, new], deadline)?;
        let (new, old) = (diff.edits.swap_remove(1), diff.edits.swap_remove(0));
        let holes = old.into_iter().zip(new).map(|(old, new)| pair_up(old, new)).collect();
        Ok(Body { procedure, shared: std::mem::take(&mut diff.shared), holes })
    }
}

/// Any pairing in order is right. One that matches like with like gives fewer changes to blame.
fn pair_up(old: Vec<Stmt>, new: Vec<Stmt>) -> Vec<Pair> {
    let (mut old, mut new) = (old.into_iter().peekable(), new.into_iter().peekable());
    let mut pairs = Vec::new();
    while old.len() + new.len() > 0 {
        let are_alike = old.peek().zip(new.peek()).is_some_and(|(old, new)| are_alike(old, new));
        let (take_old, take_new) = (old.len() >= new.len(), new.len() >= old.len());
        pairs.push(Pair {
            old: old.next_if(|_| are_alike || take_old),
            new: new.next_if(|_| are_alike || take_new),
        });
    }
    pairs
}

fn are_alike(old: &Stmt, new: &Stmt) -> bool {
    match (&old.node, &new.node) {
        (StmtKind::Assign(old), StmtKind::Assign(new)) => target(old) == target(new),
        (old, new) => discriminant(old) == discriminant(new),
    }
}

fn target(assign: &Assign) -> Option<&Name> {
    let mut places = assign.pairs().map(|(place, _)| &place.name.node);
    places.next().filter(|_| places.next().is_none())
}
