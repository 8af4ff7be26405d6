//! The user's text, made safe to send to a terminal.

/// The most characters of the user's text that a message quotes.
const QUOTED_CHARS: usize = 60;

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
