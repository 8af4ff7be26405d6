//! The one place where bytes become text, and text becomes the same bytes again.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// How a file's characters were saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Charset {
    pub(crate) encoding: &'static Encoding,
    pub(crate) byte_order_mark: bool,
}

/// A file's text, with its own line ends and without a byte order mark.
pub(crate) struct Text<'a> {
    pub(crate) text: Cow<'a, str>,
    pub(crate) charset: Charset,
    /// It is broken UTF-16, and `text` has U+FFFD for each fault.
    pub(crate) is_damaged: bool,
}

/// Decodes UTF-8, UTF-16 or Windows-1252.
pub(crate) fn to_text(bytes: &[u8]) -> Text<'_> {
    let (mut encoding, mark) = Encoding::for_bom(bytes).unwrap_or(match bytes {
        // With no mark, UTF-16 shows in its first character: a program starts in ASCII.
        [b'\t'..=b'~', 0, ..] => (UTF_16LE, 0),
        [0, b'\t'..=b'~', ..] => (UTF_16BE, 0),
        _ => (UTF_8, 0),
    });
    let bytes = &bytes[mark..];
    let (mut text, mut is_damaged) = encoding.decode_without_bom_handling(bytes);
    if is_damaged && encoding == UTF_8 {
        // Piece by piece, because a file that several editors have touched can hold both.
        let pieces = bytes.utf8_chunks().flat_map(|chunk| {
            [chunk.valid().into(), WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0]
        });
        (text, encoding, is_damaged) = (pieces.collect::<String>().into(), WINDOWS_1252, false);
    }
    Text { text, charset: Charset { encoding, byte_order_mark: mark > 0 }, is_damaged }
}

impl Charset {
    /// Bytes that [`to_text`] reads as `text`. They are UTF-8 if this charset has no such bytes.
    pub(crate) fn encode(self, text: &str) -> Vec<u8> {
        let marked = if self.byte_order_mark { &format!("\u{feff}{text}") } else { text };
        // The Encoding Standard, and so encoding_rs, only reads UTF-16.
        let bytes: Vec<u8> = if self.encoding == UTF_16LE {
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            self.encoding.encode(marked).0.into_owned()
        };
        if to_text(&bytes).text == text { bytes } else { marked.into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_saved_as_it_was_read() {
        let files: [&[u8]; 7] = [
            "; é€".as_bytes(),
            "\u{feff}; é€".as_bytes(),
            b"; \xE9\x80",
            b"\xFF\xFE;\0 \0\xE9\0\xAC\x20",
            b"\xFE\xFF\0;\0 \0\xE9\x20\xAC",
            b";\0 \0\xE9\0\xAC\x20",
            b"\0;\0 \0\xE9\x20\xAC",
        ];
        for file in files {
            let Text { text, charset, is_damaged } = to_text(file);
            assert_eq!((&*text, is_damaged), ("; é€", false));
            assert_eq!(charset.encode(&text), file);
        }
    }

    #[test]
    fn one_file_may_mix_utf8_and_windows_1252() {
        assert_eq!(to_text(b"\xCE\xBB \xE9 \xC3\xA9").text, "λ é é");
    }

    #[test]
    fn what_a_charset_cannot_hold_is_saved_as_utf8() {
        for text in ["é λ", "Ã©"] {
            assert_eq!(to_text(b"\xE9").charset.encode(text), text.as_bytes());
        }
    }

    #[test]
    fn broken_utf16_is_noticed() {
        assert!(to_text(b"\xFF\xFE;\0;").is_damaged && to_text(b"\xFF\xFE\0\xD8;\0").is_damaged);
    }
}
