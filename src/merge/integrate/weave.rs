//! Weaves the texts of base, A and B into one space of candidates, hole by hole.

use std::mem::discriminant;

use super::items::{Item, List, What, text_of};
use super::pairing::{counterparts, insertions};
use super::remarks::{line_ending, line_start};
use super::space::{Filling, Part, Space};
use super::tokens::{blend, changed, same_code};
use crate::lang::budget::{Deadline, OutOfTime, Ticker};
use crate::lang::diff::{Node, Numbering, blocks};
use crate::lang::syntax::ast::{Block, DefinitionKind, Program};
use crate::lang::version::Version;

/// The most lines of base in a hole for which both replacements are tried one after the other.
const MAX_REPLACED_TWICE: usize = 256;

/// Whether candidates may change a number that a variant wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Numbers {
    AsWritten,
    OffByOne,
}

/// The candidates for base, A and B, given as texts that end in a line break and their trees.
pub(super) fn weave<'a>(
    texts: [&'a str; 3],
    programs: [&'a Program; 3],
    numbers: Numbers,
    deadline: Deadline,
) -> Result<Space, OutOfTime> {
    let mut numbering = Numbering::new(deadline);
    let mut nodes = Vec::new();
    for program in programs {
        nodes.push(numbering.nodes(&program.body)?);
    }
    let [[p0, b0], [p1, b1], [p2, b2]] =
        [0, 1, 2].map(|v| List::of_program(texts[v], programs[v], &nodes[v]));
    let ticker = deadline.ticker();
    let mut weaver = Weaver { texts, numbers, deadline, ticker, space: Space::default() };
    let mut parts = Vec::new();
    weaver.list([p0, p1, p2], &mut parts)?;
    weaver.list([b0, b1, b2], &mut parts)?;
    Ok(Space { parts, ..weaver.space })
}

pub(super) struct Weaver<'a> {
    texts: [&'a str; 3],
    deadline: Deadline,
    pub(super) numbers: Numbers,
    pub(super) ticker: Ticker,
    pub(super) space: Space,
}

/// Where a hole starts.
struct HoleStart {
    items: [usize; 3],
    part: usize,
    site: usize,
    edit: usize,
}

impl Weaver<'_> {
    fn list(&mut self, lists: [List<'_>; 3], parts: &mut Vec<Part>) -> Result<(), OutOfTime> {
        let [base, a, b] = &lists;
        let in_a = counterparts(base, a, &mut self.ticker)?;
        let in_b = counterparts(base, b, &mut self.ticker)?;
        let new_in_a = insertions(&in_a, a.items.len());
        let new_in_b = insertions(&in_b, b.items.len());
        parts.push(Part::Text(line_ending([base.head, a.head, b.head])));
        let mut hole = self.hole_start([0; 3], parts);
        // Comments that a variant removed come back with the code under them.
        let mut removed_comments = String::new();
        for i in 0..=base.items.len() {
            self.ticker.tick()?;
            self.inserted([&a.items[new_in_a[i].clone()], &b.items[new_in_b[i].clone()]], parts)?;
            let Some(old) = base.items.get(i) else { break };
            let new = [in_a[i].map(|j| &a.items[j]), in_b[i].map(|k| &b.items[k])];
            let comments = std::mem::take(&mut removed_comments);
            match (new, in_a[i].zip(in_b[i])) {
                ([Some(a), Some(b)], _) if old.is_remark() => {
                    parts.push(Part::Text(changed([old, a, b].map(Item::text))));
                }
                _ if old.is_comment() => removed_comments = comments + old.code,
                _ if old.is_remark() => {}
                ([Some(a), Some(b)], Some((j, k))) if is_shared([old, a, b]) => {
                    self.close(hole, &lists, [i, j, k], parts);
                    self.common([old, a, b], "", parts)?;
                    hole = self.hole_start([i + 1, j + 1, k + 1], parts);
                }
                ([Some(a), Some(b)], _) => self.common([old, a, b], &comments, parts)?,
                _ => parts.push(self.replaced(old, new, &comments)),
            }
        }
        self.close(hole, &lists, lists.each_ref().map(|list| list.items.len()), parts);
        parts.push(Part::Text(line_start([base.foot, a.foot, b.foot])));
        Ok(())
    }

    fn hole_start(&self, items: [usize; 3], parts: &[Part]) -> HoleStart {
        let (site, edit) = (self.space.sites.len(), self.space.edits.len());
        HoleStart { items, part: parts.len(), site, edit }
    }

    /// Adds the choices that concern a hole as a whole.
    fn close(
        &mut self,
        hole: HoleStart,
        lists: &[List<'_>; 3],
        end: [usize; 3],
        parts: &mut Vec<Part>,
    ) {
        if self.space.sites.len() - hole.site < 2 {
            return;
        }
        let items = [0, 1, 2].map(|v| &lists[v].items[hole.items[v]..end[v]]);
        let edits = &self.space.edits[hole.edit..];
        let both_edit =
            [Version::A, Version::B].iter().all(|&v| edits.iter().any(|e| e.variant == v));
        if both_edit && items[0].iter().any(|item| !item.is_remark()) {
            let [base, a, b] = items.map(text_of);
            let mut texts = Vec::from_iter(blend([&base, &a, &b]));
            // One after the other would repeat any code of base that either still has.
            let mut old = items[0].iter().filter(|item| !item.is_remark());
            if items[0].len() <= MAX_REPLACED_TWICE
                && !old.any(|item| a.contains(item.code) || b.contains(item.code))
            {
                texts.extend([format!("{a}{b}"), format!("{b}{a}")]);
            }
            let mut fillings = vec![Filling::of(parts.split_off(hole.part))];
            fillings.extend(texts.into_iter().map(|text| Filling::text(text, &[])));
            parts.push(self.space.add_site(fillings));
        }
        self.space.holes.push(hole.site..self.space.sites.len());
    }

    /// An item that all three have in some form. Where they agree on its kind, this descends.
    fn common(
        &mut self,
        items: [&Item<'_>; 3],
        comments: &str,
        parts: &mut Vec<Part>,
    ) -> Result<(), OutOfTime> {
        let [base, a, b] = items;
        let procedures = procedure_nodes(items, self.deadline)?;
        let inner = [0, 1, 2].map(|v| inner_blocks(items[v], &procedures[v]));
        let depth = inner.iter().map(Vec::len).min().unwrap_or(0);
        if depth == 0 || !same_kind(items) || (base.code == a.code && a.code == b.code) {
            parts.push(self.replaced(base, [Some(a), Some(b)], comments));
            return Ok(());
        }
        parts.push(Part::Text(line_start(items.map(|item| item.lead))));
        let mut at = items.map(|item| item.start);
        for k in 0..depth {
            let blocks = inner.each_ref().map(|blocks| blocks[k]);
            let ranges = blocks.map(|(block, _)| block.span.range());
            let braces = [0, 1, 2].map(|v| self.texts[v][ranges[v].clone()].starts_with('{'));
            if braces != [braces[0]; 3] {
                break;
            }
            parts.push(self.header(at, ranges.each_ref().map(|range| range.start)));
            at = ranges.each_ref().map(|range| range.end);
            if braces[0] {
                let list = |v: usize| List::of_block(self.texts[v], blocks[v].0, blocks[v].1);
                self.list([0, 1, 2].map(list), parts)?;
            } else {
                let else_ifs = [0, 1, 2].map(|v| {
                    let what = What::Statement(&blocks[v].0[0], &blocks[v].1[0]);
                    Item::bare(what, self.texts[v], ranges[v].clone())
                });
                self.common(else_ifs.each_ref(), "", parts)?;
            }
        }
        parts.push(self.header(at, items.map(|item| item.range().end)));
        parts.push(Part::Text(line_ending(items.map(|item| item.trail))));
        Ok(())
    }

    fn header(&mut self, from: [usize; 3], to: [usize; 3]) -> Part {
        let [base, a, b] =
            [0, 1, 2].map(|v| Item::bare(What::Header, self.texts[v], from[v]..to[v]));
        self.replaced(&base, [Some(&a), Some(&b)], "")
    }
}

/// The blocks of a statement or a procedure, each with the nodes of its statements.
fn inner_blocks<'i>(item: &Item<'i>, procedure: &'i [Node]) -> Vec<(&'i Block, &'i [Node])> {
    match item.what {
        What::Statement(stmt, node) => {
            blocks(stmt).zip(node.bodies.iter().map(Vec::as_slice)).collect()
        }
        _ => procedure_body(item).map(|body| (body, procedure)).into_iter().collect(),
    }
}

fn procedure_body<'i>(item: &Item<'i>) -> Option<&'i Block> {
    match item.what {
        What::Definition(definition) => match &definition.node {
            DefinitionKind::Proc { body, .. } => Some(body),
            _ => None,
        },
        _ => None,
    }
}

/// The numbered statements of each item that is a procedure.
fn procedure_nodes(items: [&Item<'_>; 3], deadline: Deadline) -> Result<Vec<Vec<Node>>, OutOfTime> {
    let mut numbering = Numbering::new(deadline);
    items
        .into_iter()
        .map(|item| numbering.nodes(procedure_body(item).map_or(&[], |body| body)))
        .collect()
}

fn same_kind(items: [&Item<'_>; 3]) -> bool {
    let kinds = items.map(|item| match item.what {
        What::Statement(stmt, _) => Some(discriminant(&stmt.node)),
        _ => None,
    });
    kinds == [kinds[0]; 3]
}

/// Whether the shared program has this item, perhaps with holes inside.
fn is_shared([base, a, b]: [&Item<'_>; 3]) -> bool {
    [a, b].into_iter().all(|new| match (base.what, new.what) {
        (What::Statement(_, old), What::Statement(_, new)) => old.header == new.header,
        _ => procedure_body(base).is_some() || same_code(base.code, new.code),
    })
}
