//! Cuts a program's text into items that can be spliced: statements, definitions and comments.

use std::mem::discriminant;
use std::ops::Range;

use super::tokens::{code, comments, same_code};
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::diff::{Node, Numbering, blocks};
use crate::lang::syntax::ast::{Block, Definition, DefinitionKind, Program, Stmt};

#[derive(Clone, Copy, Debug)]
pub(super) enum What<'a> {
    /// A line with at most comments on it.
    Remark,
    Statement(&'a Stmt, &'a Node),
    Definition(&'a Definition),
    Observe,
    Requires,
    /// The part of a statement that is outside its blocks.
    Header,
}

/// Some code, with the indentation before it and the rest of its last line.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item<'a> {
    pub(super) what: What<'a>,
    pub(super) lead: &'a str,
    pub(super) code: &'a str,
    pub(super) trail: &'a str,
    /// Where `code` starts in the file.
    pub(super) start: usize,
}

impl<'a> Item<'a> {
    pub(super) fn bare(what: What<'a>, text: &'a str, range: Range<usize>) -> Item<'a> {
        Item { what, lead: "", start: range.start, code: &text[range], trail: "" }
    }

    pub(super) fn is_remark(&self) -> bool {
        matches!(self.what, What::Remark)
    }

    pub(super) fn is_comment(&self) -> bool {
        self.is_remark() && !self.code.trim().is_empty()
    }

    /// Whether this has a comment that runs over several lines.
    pub(super) fn is_long_comment(&self) -> bool {
        self.is_remark() && self.code.trim().contains('\n')
    }

    pub(super) fn range(&self) -> Range<usize> {
        self.start..self.start + self.code.len()
    }

    pub(super) fn text(&self) -> String {
        [self.lead, self.code, self.trail].concat()
    }
}

pub(super) fn text_of(items: &[Item<'_>]) -> String {
    items.iter().flat_map(|item| [item.lead, item.code, item.trail]).collect()
}

/// A stretch of a file: `head`, the items and `foot` make up all of it.
#[derive(Debug, Default)]
pub(super) struct List<'a> {
    /// An opening brace and the rest of its line.
    pub(super) head: &'a str,
    pub(super) items: Vec<Item<'a>>,
    /// A closing brace and its indentation.
    pub(super) foot: &'a str,
    /// One for each statement among the items.
    pub(super) nodes: &'a [Node],
}

type Element<'a> = (Range<usize>, What<'a>);

fn statements<'a>(stmts: &'a [Stmt], nodes: &'a [Node]) -> Vec<Element<'a>> {
    let element = |(stmt, node): (&'a Stmt, _)| (stmt.span.range(), What::Statement(stmt, node));
    stmts.iter().zip(nodes).map(element).collect()
}

impl<'a> List<'a> {
    /// The definitions, `observe` and `requires` lines, and then the statements.
    pub(super) fn of_program(text: &'a str, program: &'a Program, nodes: &'a [Node]) -> [Self; 2] {
        let body_start = program.body.first().map_or(text.len(), |stmt| stmt.span.range().start);
        let definitions = program.definitions.values();
        let mut prelude: Vec<_> =
            definitions.map(|d| (d.span.range(), What::Definition(d))).collect();
        prelude.extend(program.requires.iter().map(|line| (line.span.range(), What::Requires)));
        let mut words = code(&text[..body_start]);
        while let Some(first) = words.find(|word| word.text == "observe") {
            let end =
                words.find(|word| word.text == ";").map_or(body_start, |last| last.range().end);
            prelude.push((first.start..end, What::Observe));
        }
        prelude.sort_by_key(|(range, _)| range.start);
        let split = prelude.last().map_or(0, |(last, _)| rest_of_line(text, last.end..body_start));
        let body = List::of(text, split..text.len(), statements(&program.body, nodes));
        [List::of(text, 0..split, prelude), List { nodes, ..body }]
    }

    /// A block that is written with braces.
    pub(super) fn of_block(text: &'a str, block: &'a Block, nodes: &'a [Node]) -> Self {
        let Range { start, end } = block.span.range();
        let first = block.first().map_or(end - 1, |stmt| stmt.span.range().start);
        let inside = rest_of_line(text, start + 1..first);
        let list = List::of(text, inside..end - 1, statements(block, nodes));
        let foot = &text[end - 1 - list.foot.len()..end];
        List { head: &text[start..inside], foot, nodes, ..list }
    }

    fn of(text: &'a str, within: Range<usize>, elements: Vec<Element<'a>>) -> Self {
        let mut list = List::default();
        let mut at = within.start;
        let mut elements = elements.into_iter().peekable();
        while let Some((range, what)) = elements.next() {
            let lead = list.add_remarks(text, at..range.start);
            let next = elements.peek().map_or(within.end, |(next, _)| next.start);
            at = rest_of_line(text, range.end..next);
            list.items.push(Item {
                lead,
                trail: &text[range.end..at],
                ..Item::bare(what, text, range)
            });
        }
        list.foot = list.add_remarks(text, at..within.end);
        list
    }

    /// Adds each whole line of a gap between elements, and returns what is left.
    fn add_remarks(&mut self, text: &'a str, mut gap: Range<usize>) -> &'a str {
        loop {
            let end = rest_of_line(text, gap.clone());
            if end == gap.start {
                return &text[gap];
            }
            self.items.push(Item::bare(What::Remark, text, gap.start..end));
            gap.start = end;
        }
    }
}

/// The position after the first line break in `gap` outside a comment, or else the gap's start.
fn rest_of_line(text: &str, gap: Range<usize>) -> usize {
    let start = gap.start;
    let gap = &text[gap];
    let comments = comments(gap).map(|comment| (comment.start, comment.range().end));
    let mut at = 0;
    for (comment_start, comment_end) in comments.chain([(gap.len(), gap.len())]) {
        if let Some(offset) = gap[at..comment_start].find('\n') {
            return start + at + offset + 1;
        }
        at = comment_end;
    }
    start
}

/// Whether the items are statements, and no definitions.
pub(super) fn is_code(items: &[Item<'_>]) -> bool {
    items.iter().all(|item| matches!(item.what, What::Statement(..) | What::Remark))
}

/// The blocks of a statement or a procedure, each with the nodes of its statements.
pub(super) fn inner_blocks<'i>(
    item: &Item<'i>,
    procedure: &'i [Node],
) -> Vec<(&'i Block, &'i [Node])> {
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
pub(super) fn procedure_nodes(
    items: [&Item<'_>; 3],
    deadline: Deadline,
) -> Result<Vec<Vec<Node>>, OutOfTime> {
    let mut numbering = Numbering::new(deadline);
    items
        .into_iter()
        .map(|item| numbering.nodes(procedure_body(item).map_or(&[], |body| body)))
        .collect()
}

pub(super) fn same_kind(items: [&Item<'_>; 3]) -> bool {
    let kinds = items.map(|item| match item.what {
        What::Statement(stmt, _) => Some(discriminant(&stmt.node)),
        _ => None,
    });
    kinds == [kinds[0]; 3]
}

/// Whether the shared program has this item, perhaps with holes inside.
pub(super) fn is_shared([base, a, b]: [&Item<'_>; 3]) -> bool {
    [a, b].into_iter().all(|new| match (base.what, new.what) {
        (What::Statement(_, old), What::Statement(_, new)) => old.header == new.header,
        (What::Remark, _) => false,
        _ => procedure_body(base).is_some() || same_code(base.code, new.code),
    })
}
