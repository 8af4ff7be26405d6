//! Files and spans.

mod charset;
mod decode;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use codespan_reporting::files::{Error, Files};

pub(crate) use charset::{Charset, Text, to_text};
pub(crate) use decode::{Unreadable, decode, read, read_bytes};

/// A file of a [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FileId(pub(crate) u32);

/// A range of bytes in a file's decoded text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub(crate) file: FileId,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    /// The bytes, counted after line endings have become `\n`.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of `last`.
    pub(crate) fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }

    pub(crate) fn contains(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }
}

/// Decoded files, in which every line ends in a plain `\n`. A clone shares their text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sources {
    files: Vec<Arc<File>>,
}

#[derive(Debug)]
struct File {
    name: String,
    text: String,
    /// Only reports need these.
    line_starts: OnceLock<Vec<u32>>,
}

impl Sources {
    /// Adds a text that [`decode`] gave.
    pub(crate) fn add(&mut self, name: &str, text: String) -> FileId {
        let id = FileId(self.files.len() as u32);
        let file = File { name: name.to_owned(), text, line_starts: OnceLock::new() };
        self.files.push(Arc::new(file));
        id
    }

    pub(crate) fn rename(&mut self, id: FileId, name: String) {
        let file = File { name, text: self.text(id).to_owned(), line_starts: OnceLock::new() };
        self.files[id.0 as usize] = Arc::new(file);
    }

    pub(crate) fn name(&self, id: FileId) -> &str {
        &self.file(id).name
    }

    pub(crate) fn text(&self, id: FileId) -> &str {
        &self.file(id).text
    }

    /// The text that a span covers.
    pub(crate) fn slice(&self, span: Span) -> &str {
        &self.text(span.file)[span.range()]
    }

    /// The text that a span covers, unless the span does not fit these files.
    pub(crate) fn get(&self, span: Span) -> Option<&str> {
        self.files.get(span.file.0 as usize)?.text.get(span.range())
    }

    /// Where a span starts. Both count from 1, and the column counts characters.
    pub(crate) fn line_column(&self, span: Span) -> (usize, usize) {
        let line = self.line_of(span.file, span.start as usize);
        let start = self.line_starts(span.file)[line] as usize;
        let before = self.text(span.file).get(start..span.start as usize).unwrap_or_default();
        (line + 1, before.chars().count() + 1)
    }

    /// The index of the line that holds a byte.
    pub(crate) fn line_of(&self, id: FileId, offset: usize) -> usize {
        self.line_starts(id).partition_point(|&start| start as usize <= offset) - 1
    }

    fn line_starts(&self, id: FileId) -> &[u32] {
        let file = self.file(id);
        file.line_starts.get_or_init(|| {
            let ends = file.text.bytes().zip(1..).filter(|&(byte, _)| byte == b'\n');
            std::iter::once(0).chain(ends.map(|(_, next)| next)).collect()
        })
    }

    fn file(&self, id: FileId) -> &File {
        &self.files[id.0 as usize]
    }
}

impl<'a> Files<'a> for Sources {
    type FileId = FileId;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, id: FileId) -> Result<&'a str, Error> {
        Ok(Sources::name(self, id))
    }

    fn source(&'a self, id: FileId) -> Result<&'a str, Error> {
        Ok(self.text(id))
    }

    fn line_index(&'a self, id: FileId, offset: usize) -> Result<usize, Error> {
        Ok(self.line_of(id, offset))
    }

    fn line_range(&'a self, id: FileId, line: usize) -> Result<Range<usize>, Error> {
        let starts = self.line_starts(id);
        let start =
            starts.get(line).ok_or(Error::LineTooLarge { given: line, max: starts.len() - 1 })?;
        let end = starts.get(line + 1).map_or(self.text(id).len(), |&end| end as usize);
        Ok(*start as usize..end)
    }
}
