//! The few lines that a diagnostic shows, clipped and made visible, under their true numbers.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use codespan_reporting::diagnostic::Label;
use codespan_reporting::files::{Error, Files};

use super::quoting::{escape, visible};
use crate::lang::source::{FileId, Sources, Span};

/// More lines than codespan ever shows beside one end of a label.
const CONTEXT_LINES: usize = 5;
/// A line of more bytes than this is clipped.
const LONG_LINE: usize = 200;
/// The bytes of a clipped line that stay on each side of a label's ends.
const CONTEXT_BYTES: usize = 40;

/// Stands in for [`Sources`] while one diagnostic is rendered.
pub(super) struct Excerpts(BTreeMap<FileId, Excerpt>);

#[derive(Default)]
struct Excerpt {
    name: String,
    text: String,
    /// The range in `text` of each line, and its number in the file.
    lines: Vec<(Range<usize>, usize)>,
    /// Where each end of a label went: from an offset in the file to one in `text`.
    moved: BTreeMap<usize, usize>,
    /// The column in the file of each end of a label, by its offset in `text`.
    columns: BTreeMap<usize, usize>,
}

impl Excerpts {
    /// Takes the lines around the labels, and moves the labels onto them.
    pub(super) fn around(sources: &Sources, labels: &mut [Label<FileId>]) -> Excerpts {
        let mut marks: BTreeMap<FileId, BTreeSet<usize>> = BTreeMap::new();
        for label in &*labels {
            marks.entry(label.file_id).or_default().extend([label.range.start, label.range.end]);
        }
        let excerpts: BTreeMap<_, _> =
            marks.iter().map(|(&file, marks)| (file, Excerpt::of(sources, file, marks))).collect();
        for label in labels {
            let excerpt = &excerpts[&label.file_id];
            let moved = |offset| excerpt.moved.get(&offset).copied().unwrap_or(excerpt.text.len());
            label.range = moved(label.range.start)..moved(label.range.end);
        }
        Excerpts(excerpts)
    }

    fn get(&self, file: FileId) -> Result<&Excerpt, Error> {
        self.0.get(&file).ok_or(Error::FileMissing)
    }

    fn line(&self, file: FileId, index: usize) -> Result<&(Range<usize>, usize), Error> {
        let lines = &self.get(file)?.lines;
        lines.get(index).ok_or(Error::LineTooLarge { given: index, max: lines.len() })
    }
}

impl Excerpt {
    fn of(sources: &Sources, file: FileId, marks: &BTreeSet<usize>) -> Excerpt {
        let mut excerpt = Excerpt { name: escape(sources.name(file)), ..Excerpt::default() };
        let lines: BTreeSet<usize> = marks
            .iter()
            .map(|&mark| sources.line_of(file, mark))
            .flat_map(|line| line.saturating_sub(CONTEXT_LINES)..=line + CONTEXT_LINES)
            .collect();
        for line in lines {
            let Ok(range) = sources.line_range(file, line) else { break };
            let start = excerpt.text.len();
            excerpt.push_line(sources.text(file), range, marks);
            excerpt.lines.push((start..excerpt.text.len(), line + 1));
        }
        for (&mark, &moved) in &excerpt.moved {
            let span = Span { file, start: mark as u32, end: mark as u32 };
            excerpt.columns.insert(moved, sources.line_column(span).1);
        }
        excerpt
    }

    fn push_line(&mut self, text: &str, line: Range<usize>, marks: &BTreeSet<usize>) {
        let end = line.end - usize::from(text[line.clone()].ends_with('\n'));
        let mut anchors: Vec<usize> = marks.range(line.start..=end).copied().collect();
        if anchors.is_empty() {
            anchors.push(line.start);
        }
        let reach = if end - line.start > LONG_LINE { CONTEXT_BYTES } else { LONG_LINE };
        let mut copied = line.start;
        for anchor in anchors {
            let mut from = anchor.saturating_sub(reach).max(copied);
            while !text.is_char_boundary(from) {
                from -= 1;
            }
            if from > copied {
                self.text.push('…');
            }
            copied = from;
            for character in text[from..end].chars() {
                if copied > anchor + reach {
                    break;
                }
                self.mark(copied, marks);
                self.text.push(visible(character));
                copied += character.len_utf8();
            }
        }
        if copied < end {
            self.text.push('…');
        }
        self.mark(end, marks);
        self.text.push('\n');
    }

    fn mark(&mut self, offset: usize, marks: &BTreeSet<usize>) {
        if marks.contains(&offset) {
            self.moved.insert(offset, self.text.len());
        }
    }
}

impl<'a> Files<'a> for Excerpts {
    type FileId = FileId;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, file: FileId) -> Result<&'a str, Error> {
        Ok(&self.get(file)?.name)
    }

    fn source(&'a self, file: FileId) -> Result<&'a str, Error> {
        Ok(&self.get(file)?.text)
    }

    fn line_index(&'a self, file: FileId, offset: usize) -> Result<usize, Error> {
        let lines = &self.get(file)?.lines;
        Ok(lines.partition_point(|(range, _)| range.start <= offset).saturating_sub(1))
    }

    fn line_number(&'a self, file: FileId, index: usize) -> Result<usize, Error> {
        Ok(self.line(file, index)?.1)
    }

    fn column_number(&'a self, file: FileId, _: usize, offset: usize) -> Result<usize, Error> {
        Ok(self.get(file)?.columns.get(&offset).copied().unwrap_or(1))
    }

    fn line_range(&'a self, file: FileId, index: usize) -> Result<Range<usize>, Error> {
        Ok(self.line(file, index)?.0.clone())
    }
}
