//! Diagnostics as text that is safe to send to a terminal.

use codespan_reporting::diagnostic::Diagnostic;
use codespan_reporting::term::{self, termcolor::Buffer};

use super::excerpt::Excerpts;
use crate::lang::source::{FileId, Sources};

/// The most characters of the user's text that a message quotes.
const QUOTED_CHARS: usize = 60;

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

/// Replaces each character that a terminal would act on, line ends included, by a visible one.
pub(crate) fn escape(text: &str) -> String {
    text.chars().map(visible).collect()
}

/// The user's text in backquotes, clipped.
pub(crate) fn quote(text: &str) -> String {
    match text.char_indices().nth(QUOTED_CHARS) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}

pub(super) fn visible(character: char) -> char {
    const CONTROL_PICTURES: u32 = 0x2400;
    match character {
        '\t' => '\t',
        '\0'..' ' => char::from_u32(CONTROL_PICTURES + u32::from(character)).unwrap_or('\u{fffd}'),
        // The other controls, the Unicode line ends, and the marks that reorder a line.
        '\u{7f}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ => character,
    }
}
