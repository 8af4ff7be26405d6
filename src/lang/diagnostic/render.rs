//! Diagnostics as text that is safe to send to a terminal.

use codespan_reporting::diagnostic::Diagnostic;
use codespan_reporting::term::{self, termcolor::Buffer};

use super::excerpt::Excerpts;
use super::quoting::escape;
use crate::lang::source::{FileId, Sources};

/// Renders with codespan, clipping long lines and replacing control characters.
pub(crate) fn render(sources: &Sources, diagnostic: &Diagnostic<FileId>, colour: bool) -> String {
    let mut diagnostic = diagnostic.clone();
    diagnostic.message = escape(&diagnostic.message);
    for note in &mut diagnostic.notes {
        *note = note.split('\n').map(escape).collect::<Vec<_>>().join("\n");
    }
    for label in &mut diagnostic.labels {
        label.message = escape(&label.message);
    }
    let excerpts = Excerpts::around(sources, &mut diagnostic.labels);
    let mut buffer = if colour { Buffer::ansi() } else { Buffer::no_color() };
    match term::emit_to_write_style(&mut buffer, &term::Config::default(), &excerpts, &diagnostic) {
        Ok(()) => String::from_utf8_lossy(buffer.as_slice()).into_owned(),
        Err(_) => format!("{}\n", diagnostic.message),
    }
}
