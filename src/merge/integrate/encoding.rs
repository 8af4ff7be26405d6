//! How the authors saved their files, so that the merge is saved the same way.

use std::collections::BTreeMap;

use super::tokens::changed;
use crate::lang::source::decode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Charset {
    Utf8,
    Latin1,
    Utf16 { big_endian: bool },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Encoding {
    charset: Charset,
    byte_order_mark: bool,
    line_end: &'static str,
    ends_in_line_end: bool,
}

impl Encoding {
    /// Base's, with each difference that a variant made.
    pub(super) fn merged(files: [&[u8]; 3]) -> Encoding {
        let all = files.map(Encoding::of);
        Encoding {
            charset: changed(all.map(|each| each.charset)),
            byte_order_mark: changed(all.map(|each| each.byte_order_mark)),
            line_end: changed(all.map(|each| each.line_end)),
            ends_in_line_end: changed(all.map(|each| each.ends_in_line_end)),
        }
    }

    fn of(bytes: &[u8]) -> Encoding {
        let charset = match bytes {
            [0xFF, 0xFE, ..] | [1..=0x7F, 0, ..] => Charset::Utf16 { big_endian: false },
            [0xFE, 0xFF, ..] | [0, 1..=0x7F, ..] => Charset::Utf16 { big_endian: true },
            _ if str::from_utf8(bytes).is_ok() => Charset::Utf8,
            _ => Charset::Latin1,
        };
        let units: Vec<u16> = match charset {
            Charset::Utf16 { big_endian } => {
                let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
                bytes.as_chunks().0.iter().copied().map(unit).collect()
            }
            _ => bytes.iter().copied().map(u16::from).collect(),
        };
        const CR: u16 = b'\r' as u16;
        const LF: u16 = b'\n' as u16;
        let line_end = match units.iter().position(|&unit| unit == LF) {
            Some(at) if units[..at].ends_with(&[CR]) => "\r\n",
            None if units.contains(&CR) => "\r",
            _ => "\n",
        };
        Encoding {
            charset,
            byte_order_mark: matches!(units[..], [0xFEFF, ..] | [0xEF, 0xBB, 0xBF, ..]),
            line_end,
            ends_in_line_end: matches!(units.last(), None | Some(&(CR | LF))),
        }
    }

    /// Bytes that decode to `text`, apart from the line end that the last line may lose.
    pub(super) fn encode(self, text: &str) -> Vec<u8> {
        let text = text.strip_suffix('\n').filter(|_| !self.ends_in_line_end).unwrap_or(text);
        let mark = if self.byte_order_mark { "\u{feff}" } else { "" };
        let saved = format!("{mark}{}", text.replace('\n', self.line_end));
        let bytes = match self.charset {
            Charset::Utf8 => return saved.into_bytes(),
            Charset::Latin1 => latin1(&saved),
            Charset::Utf16 { big_endian } => {
                let pair = if big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                Some(saved.encode_utf16().flat_map(pair).collect())
            }
        };
        // One variant may have written what the other's character set cannot hold.
        let is_faithful = |bytes: &Vec<u8>| decode(bytes).is_ok_and(|decoded| decoded == text);
        bytes.filter(is_faithful).unwrap_or_else(|| saved.into_bytes())
    }
}

fn latin1(text: &str) -> Option<Vec<u8>> {
    let character = |byte: u8| decode(&[byte]).ok()?.chars().next();
    let bytes: BTreeMap<_, _> = (0x80..=0xFF).map(|byte| (character(byte), byte)).collect();
    let byte = |c: char| if c.is_ascii() { Some(c as u8) } else { bytes.get(&Some(c)).copied() };
    text.chars().map(byte).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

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
