//! The paper's NDiff, GenEdit, Diff2 and Compose.
//!
//! Nothing is copied while programs are folded in. The shared program refers to the first
//! program's statements, and an edit is the number of statements that it puts in each hole.

use super::align::align;
use super::edits::{Edits, Lengths, Piece};
use super::node::{Node, Numbering};
use crate::lang::budget::{Deadline, OutOfTime, Ticker};
use crate::lang::syntax::ast::{Block, Definition, DefinitionKind, Program, Stmt};

/// NDiff of whole programs. It descends into each procedure that all of them define with the same
/// parameters, and not all with the same body.
pub(crate) fn diff_programs(programs: &[&Program], deadline: Deadline) -> Result<Edits, OutOfTime> {
    let (mut procedures, mut edits) = (Vec::new(), vec![Vec::new(); programs.len()]);
    let mut shared_part = |bodies: &[&[Stmt]]| {
        let mut part = ndiff(bodies, deadline)?;
        edits.iter_mut().zip(&mut part.edits).for_each(|(edit, entries)| edit.append(entries));
        Ok(std::mem::take(&mut part.shared))
    };
    for definition in programs.first().iter().flat_map(|first| first.definitions.values()) {
        let DefinitionKind::Proc { name, params, body } = &definition.node else { continue };
        let bodies =
            programs.iter().map(|program| match &program.definitions.get(&name.node)?.node {
                DefinitionKind::Proc { params: own, body, .. } if own == params => Some(&body[..]),
                _ => None,
            });
        if let Some(bodies) = bodies.collect::<Option<Vec<_>>>()
            && bodies.iter().any(|other| *other != bodies[0])
        {
            let body = Block { node: shared_part(&bodies)?, span: body.span };
            let node = DefinitionKind::Proc { name: name.clone(), params: params.clone(), body };
            procedures.push(Definition { node, span: definition.span });
        }
    }
    let shared = shared_part(&programs.iter().map(|each| &each.body[..]).collect::<Vec<_>>())?;
    Ok(Edits { procedures, shared, edits })
}

/// NDiff: a shared program, and for each program the edit that gives it back.
pub(crate) fn ndiff(programs: &[&[Stmt]], deadline: Deadline) -> Result<Edits, OutOfTime> {
    let Some((first, others)) = programs.split_first() else {
        return Ok(Edits::one_hole(programs));
    };
    let mut numbering = Numbering::new(deadline);
    let first = numbering.nodes(first)?;
    let mut shared = whole(&first);
    let mut edits = vec![Lengths::new()];
    for program in others {
        let program = numbering.nodes(program)?;
        (shared, edits) = gen_edit(shared, &edits, &first, &program, deadline)?;
    }
    let checked = Edits::checked(&shared, &edits, programs, deadline)?;
    debug_assert!(checked.is_some(), "the edits must give the programs back");
    Ok(checked.unwrap_or_else(|| Edits::one_hole(programs)))
}

/// GenEdit: folds one more program into the shared program and the edits so far.
fn gen_edit(
    shared: Vec<Piece>,
    earlier: &[Lengths],
    first: &[Node],
    program: &[Node],
    deadline: Deadline,
) -> Result<(Vec<Piece>, Vec<Lengths>), OutOfTime> {
    let mut found = Differences::default();
    let shared = diff2(shared, first, program, &mut found, &mut deadline.ticker())?;
    let mut edits: Vec<_> = earlier.iter().map(|edit| compose(&found.restoring, edit)).collect();
    edits.push(found.edit);
    Ok((shared, edits))
}

/// The two edits that Diff2 finds.
#[derive(Default)]
struct Differences {
    /// Gives the new program.
    edit: Lengths,
    /// Gives the old shared program, so it has holes itself.
    restoring: Vec<Vec<Piece>>,
}

impl Differences {
    /// Makes a hole of the old pieces and new statements since the last match, if there are any.
    fn hole(&mut self, old: &mut Vec<Piece>, new: usize, shared: &mut Vec<Piece>) {
        if !old.is_empty() || new > 0 {
            self.restoring.push(std::mem::take(old));
            self.edit.push(new);
            shared.push(Piece::Hole);
        }
    }
}

/// Diff2: what a list of the shared program and a list of a new program have in common.
///
/// It aligns with the holes filled as in the `first` program: their contents place the
/// statements around them, which matters where many are alike.
fn diff2(
    old: Vec<Piece>,
    first: &[Node],
    new: &[Node],
    found: &mut Differences,
    ticker: &mut Ticker,
) -> Result<Vec<Piece>, OutOfTime> {
    let mut pairs = align(first, new, ticker)?.into_iter().peekable();
    let mut shared = Vec::with_capacity(old.len());
    let mut unmatched = Vec::new();
    let mut next = 0;
    for piece in old {
        let (Piece::Whole(i) | Piece::Opened(i, _)) = piece else {
            unmatched.push(piece);
            continue;
        };
        while pairs.next_if(|pair| pair.0 < i).is_some() {}
        let Some((_, j)) = pairs.next_if(|pair| pair.0 == i) else {
            unmatched.push(piece);
            continue;
        };
        found.hole(&mut unmatched, j - next, &mut shared);
        next = j + 1;
        let old_bodies = match piece {
            Piece::Opened(_, bodies) => bodies,
            _ if first[i].id == new[j].id => {
                shared.push(piece);
                continue;
            }
            _ => first[i].bodies.iter().map(|body| whole(body)).collect(),
        };
        let mut bodies = Vec::with_capacity(old_bodies.len());
        for (k, body) in old_bodies.into_iter().enumerate() {
            bodies.push(diff2(body, &first[i].bodies[k], &new[j].bodies[k], found, ticker)?);
        }
        shared.push(Piece::Opened(i, bodies));
    }
    found.hole(&mut unmatched, new.len() - next, &mut shared);
    Ok(shared)
}

/// Compose: fills the holes of the restoring edit, in order, from an earlier edit.
fn compose(restoring: &[Vec<Piece>], earlier: &Lengths) -> Lengths {
    fn filled_length(pieces: &[Piece], entries: &mut std::slice::Iter<'_, usize>) -> usize {
        let lengths = pieces.iter().map(|piece| match piece {
            Piece::Hole => entries.next().copied().unwrap_or(0),
            Piece::Whole(_) => 1,
            Piece::Opened(_, bodies) => {
                for body in bodies {
                    filled_length(body, entries);
                }
                1
            }
        });
        lengths.sum()
    }
    let mut entries = earlier.iter();
    restoring.iter().map(|pieces| filled_length(pieces, &mut entries)).collect()
}

fn whole(nodes: &[Node]) -> Vec<Piece> {
    (0..nodes.len()).map(Piece::Whole).collect()
}
