//! Finds the edits of a `.merge` file that their author aligned, so that formatting keeps them so.
//!
//! Versions can be rows of a table, with a column for each hole. Or one version's blocks can be
//! stacked, each under the one before.

use rustc_hash::FxHashSet;

use super::token::{Lexeme, Token};
use crate::lang::version::Version;

/// The sections and blocks that are aligned, by the offsets at which they start.
#[derive(Default)]
pub(super) struct Alignment {
    pub(super) rows: FxHashSet<u32>,
    pub(super) stacks: FxHashSet<u32>,
    pub(super) one_line_blocks: FxHashSet<u32>,
}

struct Section {
    start: u32,
    blocks: Vec<Braces>,
    /// Whether a comment stands between its name and one of its blocks.
    is_interrupted: bool,
}

struct Braces {
    start: u32,
    end: u32,
    column: usize,
    starts_a_line: bool,
    is_empty: bool,
}

impl Alignment {
    pub(super) fn of(text: &str, lexemes: impl Iterator<Item = Lexeme>) -> Alignment {
        let on_one_line = |start: u32, end: u32| !text[start as usize..end as usize].contains('\n');
        let is_one_line = |section: &&Section| {
            section.blocks.last().is_some_and(|last| on_one_line(section.start, last.end))
        };
        let is_empty = |section: &Section| section.blocks.iter().all(|block| block.is_empty);
        let sections = sections(text, lexemes);

        // An empty edit is formatted on one line in any case, so it cannot speak against a table.
        let candidates = sections.iter().filter(|each| !each.is_interrupted);
        let lines: Vec<&Section> = candidates.clone().filter(is_one_line).collect();
        let is_table = lines.iter().find(|line| !is_empty(line)).is_some_and(|first| {
            let is_aligned = |line: &&&Section| line.blocks[0].column == first.blocks[0].column;
            lines.iter().filter(is_aligned).count() > 1
                && lines.iter().all(|line| is_empty(line) || is_aligned(&line))
        });

        let mut alignment = Alignment::default();
        for section in &sections {
            let fits_a_row =
                !section.is_interrupted && (is_one_line(&section) || is_empty(section));
            if section.is_stacked() {
                alignment.stacks.insert(section.start);
            } else if is_table && fits_a_row {
                alignment.rows.insert(section.start);
            } else {
                continue;
            }
            let short = section.blocks.iter().filter(|block| on_one_line(block.start, block.end));
            alignment.one_line_blocks.extend(short.map(|block| block.start));
        }
        alignment
    }
}

impl Section {
    fn is_stacked(&self) -> bool {
        let [first, rest @ ..] = &self.blocks[..] else { return false };
        let is_below = |block: &Braces| block.starts_a_line && block.column == first.column;
        first.column > 0 && !rest.is_empty() && rest.iter().all(is_below)
    }
}

/// The versions' sections, in a text that parses as a scenario.
fn sections(text: &str, lexemes: impl Iterator<Item = Lexeme>) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    let (mut depth, mut in_section, mut after_comment) = (0, false, false);
    let (mut column, mut counted_to, mut previous_end) = (0, 0, 0);
    for Lexeme { token, span } in lexemes {
        let range = span.range();
        let starts_a_line = text[previous_end..range.start].contains('\n');
        previous_end = range.end;
        match (token, depth, sections.last_mut().filter(|_| in_section)) {
            (Token::OpenBrace, 0, Some(section)) => {
                let passed = text[counted_to..range.start].chars();
                column = passed.fold(column, |column, c| if c == '\n' { 0 } else { column + 1 });
                counted_to = range.start;
                let (start, end) = (span.start, span.end);
                section.blocks.push(Braces { start, end, column, starts_a_line, is_empty: true });
                section.is_interrupted |= after_comment;
            }
            (_, 0, _) if token.is_comment() => {}
            (_, 0, _) => {
                in_section = Version::ALL.iter().any(|each| each.name() == &text[range.clone()]);
                let section =
                    || Section { start: span.start, blocks: Vec::new(), is_interrupted: false };
                sections.extend(in_section.then(section));
            }
            (_, _, section) => {
                if let Some(block) = section.and_then(|section| section.blocks.last_mut()) {
                    block.end = span.end;
                    block.is_empty &= token == Token::CloseBrace;
                }
            }
        }
        after_comment = token.is_comment();
        depth += i32::from(token == Token::OpenBrace) - i32::from(token == Token::CloseBrace);
    }
    sections
}

/// Pads `text` so that the rows' cells line up. A row is the offsets at which its cells start.
pub(super) fn padded(text: &str, rows: &[Vec<usize>]) -> String {
    let width = |cell: &[usize]| text[cell[0]..cell[1]].chars().count();
    let mut widths = Vec::new();
    for (column, cell) in rows.iter().flat_map(|row| row.windows(2).enumerate()) {
        widths.resize(widths.len().max(column + 1), 0);
        // Two spaces between blocks, and one after the name.
        widths[column] = widths[column].max(width(cell) + usize::from(column > 0));
    }
    let (mut result, mut copied) = (String::new(), 0);
    for (cell, wanted) in rows.iter().flat_map(|row| row.windows(2).zip(&widths)) {
        result += &text[copied..cell[1]];
        result += &" ".repeat(wanted - width(cell));
        copied = cell[1];
    }
    result + &text[copied..]
}
