//! How the authors saved their files, so that the merge is saved the same way.

use super::tokens::changed;
use crate::lang::source::{Charset, Text, to_text};

#[derive(Clone, Copy, Debug)]
pub(super) struct Encoding {
    charset: Charset,
    line_end: &'static str,
    ends_in_line_end: bool,
}

impl Encoding {
    /// Base's, with each difference that a variant made.
    pub(super) fn merged(files: [&[u8]; 3]) -> Encoding {
        let all = files.map(Encoding::of);
        Encoding {
            charset: Charset {
                encoding: changed(all.map(|each| each.charset.encoding)),
                byte_order_mark: changed(all.map(|each| each.charset.byte_order_mark)),
            },
            line_end: changed(all.map(|each| each.line_end)),
            ends_in_line_end: changed(all.map(|each| each.ends_in_line_end)),
        }
    }

    fn of(bytes: &[u8]) -> Encoding {
        let Text { text, charset, .. } = to_text(bytes);
        let line_end = match text.split_once('\n') {
            Some((line, _)) if line.ends_with('\r') => "\r\n",
            None if text.contains('\r') => "\r",
            _ => "\n",
        };
        let ends_in_line_end = text.is_empty() || text.ends_with(['\r', '\n']);
        Encoding { charset, line_end, ends_in_line_end }
    }

    /// Bytes that decode to `text`, apart from the line end that the last line may lose.
    pub(super) fn encode(self, text: &str) -> Vec<u8> {
        let text = text.strip_suffix('\n').filter(|_| !self.ends_in_line_end).unwrap_or(text);
        self.charset.encode(&text.replace('\n', self.line_end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::source::decode;

    #[test]
    fn a_file_is_saved_as_it_was() {
        let files: [&[u8]; 7] = [
            b"x++;\r\ny++;\r\n",
            b"x++;\ry++;",
            b"\xEF\xBB\xBFx++; // \xC3\xA9\n",
            b"x++; // \xE9\x80\n",
            b"\xFF\xFE;\0\r\0\n\0",
            b"\0;\0\n",
            b"",
        ];
        for file in files {
            assert_eq!(Encoding::merged([file; 3]).encode(&decode(file).unwrap()), file);
        }
    }

    #[test]
    fn what_latin1_cannot_hold_is_saved_as_utf8() {
        assert_eq!(Encoding::of(b"// \xE9\n").encode("// é λ\n"), "// é λ\n".as_bytes());
    }
}
