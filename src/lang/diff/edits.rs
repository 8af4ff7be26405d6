//! A shared program with an edit for each version, checked against the versions.

use std::mem::take;

use rustc_hash::FxHashMap;

use super::apply::{count_holes, with_bodies};
use super::node::same_header;
use crate::lang::budget::{Deadline, OutOfTime, with_deep_stack};
use crate::lang::source::Span;
use crate::lang::syntax::ast::{Definition, Stmt, StmtKind};
use crate::lang::syntax::parts::blocks;

/// A statement of the shared program.
pub(super) enum Piece {
    Hole,
    /// The statement at this position of the first program's list, with no hole inside.
    Whole(usize),
    /// The header of the statement at this position, and its blocks.
    Opened(usize, Vec<Vec<Piece>>),
}

/// For each hole, the number of statements in it.
pub(super) type Lengths = Vec<usize>;

/// The result of NDiff, or what a `.merge` file wrote. Applying edit `i` to `shared` gives program `i`.
#[derive(Clone, Debug)]
pub(crate) struct Edits {
    /// The shared procedures that have holes. Their holes come first, in this order.
    pub(crate) procedures: Vec<Definition>,
    /// Its statements have the first program's spans.
    pub(crate) shared: Vec<Stmt>,
    /// By version, then by hole. The statements have their own version's spans.
    pub(crate) edits: Vec<Vec<Vec<Stmt>>>,
}

impl Drop for Edits {
    /// The owner may be on a small stack, and dropping a tree recurses.
    fn drop(&mut self) {
        with_deep_stack(|| {
            drop((take(&mut self.procedures), take(&mut self.shared), take(&mut self.edits)))
        });
    }
}

impl Edits {
    /// The diff that shares nothing.
    pub(super) fn one_hole(programs: &[&[Stmt]]) -> Edits {
        let edits = programs.iter().map(|program| vec![program.to_vec()]).collect();
        Edits { procedures: Vec::new(), shared: vec![hole()], edits }
    }

    /// Cuts each edit out of its program, and checks that what is left is the shared program.
    /// So nothing that found the pieces and lengths has to be trusted.
    pub(super) fn checked(
        pieces: &[Piece],
        lengths: &[Lengths],
        programs: &[&[Stmt]],
        deadline: Deadline,
    ) -> Result<Option<Edits>, OutOfTime> {
        let shared = statements(pieces, programs[0]);
        let mut edits = Vec::with_capacity(programs.len());
        for (program, lengths) in programs.iter().zip(lengths) {
            deadline.check()?;
            let mut edit = Vec::with_capacity(lengths.len());
            if cut(&shared, program, lengths, &mut edit).is_none() {
                return Ok(None);
            }
            edits.push(edit);
        }
        Ok(Some(Edits { procedures: Vec::new(), shared, edits }))
    }

    /// Puts a hole that every edit leaves empty before a shared program that has none.
    pub(super) fn add_leading_hole(&mut self) {
        self.shared.insert(0, hole());
        self.edits.iter_mut().for_each(|edit| edit.push(Vec::new()));
    }

    pub(crate) fn holes(&self) -> usize {
        self.edits.first().map_or(0, Vec::len)
    }

    /// Whether in each hole the merge has the entry of each variant that differs from base, and
    /// otherwise base's. False unless there are four versions.
    pub(crate) fn is_syntactically_conflict_free(&self) -> bool {
        let [base, a, b, merge] = self.edits.as_slice() else { return false };
        (0..self.holes()).all(|hole| {
            let (o, a, b, m) = (&base[hole], &a[hole], &b[hole], &merge[hole]);
            if a == o { m == b } else { m == a && (b == o || b == a) }
        })
    }

    /// Each maximal run of shared statements with no hole inside, at any depth: the span of its
    /// first statement in `body`, which is that version's program, and its number of statements.
    pub(crate) fn shared_runs(&self, version: usize, body: &[Stmt]) -> FxHashMap<Span, usize> {
        let mut runs = Vec::new();
        let entries = &self.edits[version][self.holes() - count_holes(&self.shared)..];
        find_runs(&self.shared, body, &mut entries.iter(), &mut runs);
        runs.into_iter().collect()
    }
}

fn hole() -> Stmt {
    Stmt { node: StmtKind::Hole, span: Span::default() }
}

fn statements(pieces: &[Piece], first: &[Stmt]) -> Vec<Stmt> {
    let statement = |piece: &Piece| match piece {
        Piece::Hole => hole(),
        Piece::Whole(at) => first[*at].clone(),
        Piece::Opened(at, bodies) => {
            let pairs = bodies.iter().zip(blocks(&first[*at]));
            with_bodies(&first[*at], pairs.map(|(body, block)| statements(body, block)).collect())
        }
    };
    pieces.iter().map(statement).collect()
}

/// The inverse of ApplyEdit. `None` if `program` is not `shared` with entries of these lengths.
fn cut(
    shared: &[Stmt],
    mut program: &[Stmt],
    lengths: &[usize],
    edit: &mut Vec<Vec<Stmt>>,
) -> Option<()> {
    for stmt in shared {
        if matches!(stmt.node, StmtKind::Hole) {
            edit.push(program.split_off(..*lengths.get(edit.len())?)?.to_vec());
        } else {
            let own = program.split_off_first().filter(|own| same_header(stmt, own))?;
            for (shared, own) in blocks(stmt).zip(blocks(own)) {
                cut(shared, own, lengths, edit)?;
            }
        }
    }
    program.is_empty().then_some(())
}

/// Adds the runs of one list, and tells whether it has a hole at any depth.
fn find_runs(
    shared: &[Stmt],
    body: &[Stmt],
    entries: &mut std::slice::Iter<'_, Vec<Stmt>>,
    runs: &mut Vec<(Span, usize)>,
) -> bool {
    let (mut at, mut in_run, mut any_hole) = (0, false, false);
    for stmt in shared {
        let mut has_hole = matches!(stmt.node, StmtKind::Hole);
        if has_hole {
            at += entries.next().map_or(0, Vec::len);
        } else if let Some(own) = body.get(at) {
            at += 1;
            let outer = runs.len();
            for (shared, own) in blocks(stmt).zip(blocks(own)) {
                has_hole |= find_runs(shared, own, entries, runs);
            }
            if !has_hole {
                runs.truncate(outer);
                match runs.last_mut() {
                    Some((_, length)) if in_run => *length += 1,
                    _ => runs.push((own.span, 1)),
                }
            }
        }
        in_run = !has_hole;
        any_hole |= has_hole;
    }
    any_hole
}
