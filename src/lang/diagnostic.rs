//! Errors in the input, with their places.

mod excerpt;
mod quoting;
mod render;

use std::fmt;
use std::io::ErrorKind;
use std::sync::Arc;

use codespan_reporting::diagnostic as codespan;
use rustc_hash::FxHashSet;

use crate::lang::budget::MAX_FILE_BYTES;
use crate::lang::source::{FileId, Sources, Span, Unreadable};

pub(crate) use quoting::{escape, quote};
pub(crate) use render::render;

/// The most errors that one run reports.
pub(crate) const MAX_ERRORS: usize = 20;

/// One mistake in the input.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    message: String,
    /// The first is the place of the mistake, and the rest are context.
    labels: Vec<(Span, String)>,
    notes: Vec<String>,
    place: Option<(String, usize, usize)>,
}

impl Diagnostic {
    pub(crate) fn new(message: impl Into<String>) -> Diagnostic {
        Diagnostic { message: message.into(), labels: Vec::new(), notes: Vec::new(), place: None }
    }

    pub(crate) fn label(mut self, span: Span, text: impl Into<String>) -> Diagnostic {
        self.labels.push((span, text.into()));
        self
    }

    pub(crate) fn note(mut self, text: impl Into<String>) -> Diagnostic {
        self.notes.push(text.into());
        self
    }

    pub(crate) fn spans(&self) -> impl Iterator<Item = Span> {
        self.labels.iter().map(|(span, _)| *span)
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The file, line and column, if the mistake has a place. Both numbers count from 1.
    pub fn place(&self) -> Option<(&str, usize, usize)> {
        self.place.as_ref().map(|(file, line, column)| (file.as_str(), *line, *column))
    }

    /// Advice on how to mend it.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.notes.iter().map(String::as_str)
    }

    pub(crate) fn unreadable(name: &str, cause: &Unreadable) -> Diagnostic {
        let (cause, fix) = match cause {
            Unreadable::Io(error) => match error.kind() {
                ErrorKind::NotFound => ("there is no such file".into(), "check the path"),
                ErrorKind::PermissionDenied => {
                    ("permission denied".into(), "check the file's owner and permissions")
                }
                _ => (error.to_string(), "check that the path names a readable file"),
            },
            Unreadable::Directory => ("it is a directory".into(), "name a file inside it"),
            Unreadable::TooLarge => (
                format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20),
                "model only the part of the program that the edits can affect",
            ),
            Unreadable::Binary => (
                "it is a binary file, with a NUL byte or broken UTF-16".into(),
                "check the path, or save the program as plain text in UTF-8",
            ),
        };
        Diagnostic::new(format!("cannot read `{name}`: {cause}")).note(fix)
    }

    fn to_codespan(&self) -> codespan::Diagnostic<FileId> {
        let labels = self.labels.iter().enumerate().map(|(position, (span, text))| {
            let style = match position {
                0 => codespan::LabelStyle::Primary,
                _ => codespan::LabelStyle::Secondary,
            };
            codespan::Label::new(style, span.file, span.range()).with_message(text)
        });
        codespan::Diagnostic::error()
            .with_message(&self.message)
            .with_labels_iter(labels)
            .with_notes(self.notes.clone())
    }
}

/// Why some input was refused: one or more [`Diagnostic`]s. `Display` shows them with their source.
#[derive(Clone)]
pub struct InputError {
    diagnostics: Vec<Diagnostic>,
    sources: Arc<Sources>,
}

impl InputError {
    /// Sorts by place and drops repeats, since code that versions share is checked once for each.
    pub(crate) fn new(mut diagnostics: Vec<Diagnostic>, sources: Arc<Sources>) -> InputError {
        let mut seen = FxHashSet::default();
        diagnostics.retain(|each| seen.insert((each.message.clone(), each.spans().next())));
        diagnostics.sort_by_key(|each| each.spans().next());
        if diagnostics.len() >= MAX_ERRORS {
            diagnostics.truncate(MAX_ERRORS);
            diagnostics[MAX_ERRORS - 1].notes.push(format!("stopped after {MAX_ERRORS} errors"));
        }
        for diagnostic in &mut diagnostics {
            diagnostic.message = escape(&diagnostic.message);
            diagnostic.place = diagnostic.labels.first().map(|&(span, _)| {
                let (line, column) = sources.line_column(span);
                (sources.name(span.file).to_owned(), line, column)
            });
        }
        InputError { diagnostics, sources }
    }

    /// The mistakes, in the order of their places.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The text for a terminal, with ANSI colours if `colour` is set.
    pub fn render(&self, colour: bool) -> String {
        let each =
            |diagnostic: &Diagnostic| render(&self.sources, &diagnostic.to_codespan(), colour);
        self.diagnostics.iter().map(each).collect()
    }
}

/// For a diagnostic with no labels.
impl From<Diagnostic> for InputError {
    fn from(mut diagnostic: Diagnostic) -> InputError {
        diagnostic.labels.clear();
        InputError::new(vec![diagnostic], Arc::default())
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.render(false).trim_end())
    }
}

impl fmt::Debug for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for InputError {}
