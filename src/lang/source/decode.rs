//! From bytes as editors save them to one form of text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::lang::budget::MAX_FILE_BYTES;

/// Why a file gave no text.
#[derive(Debug)]
pub(crate) enum Unreadable {
    Io(io::Error),
    Directory,
    TooLarge,
    Binary,
}

/// Reads and decodes a file.
pub(crate) fn read(path: &Path) -> Result<String, Unreadable> {
    decode(&read_bytes(path)?)
}

/// Stops just past the limit, since a pipe or a device has no size. [`decode`] refuses that much.
pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, Unreadable> {
    if path.is_dir() {
        return Err(Unreadable::Directory);
    }
    let file = File::open(path).map_err(Unreadable::Io)?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    if size > MAX_FILE_BYTES {
        return Err(Unreadable::TooLarge);
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(Unreadable::Io)?;
    Ok(bytes)
}

/// Decodes UTF-8, UTF-16 or Latin-1, drops a byte order mark, and ends every line in `\n`.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, Unreadable> {
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Unreadable::TooLarge);
    }
    let text = match bytes {
        [0xEF, 0xBB, 0xBF, rest @ ..] => from_utf8_or_latin1(rest),
        [0xFF, 0xFE, rest @ ..] => from_utf16(rest, u16::from_le_bytes)?,
        [0xFE, 0xFF, rest @ ..] => from_utf16(rest, u16::from_be_bytes)?,
        // With no mark, UTF-16 shows in its first character: a program starts in ASCII.
        [b'\t'..=b'~', 0, ..] => from_utf16(bytes, u16::from_le_bytes)?,
        [0, b'\t'..=b'~', ..] => from_utf16(bytes, u16::from_be_bytes)?,
        _ => from_utf8_or_latin1(bytes),
    };
    if text.contains('\0') {
        return Err(Unreadable::Binary);
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Unreadable> {
    let (pairs, []) = bytes.as_chunks() else {
        return Err(Unreadable::Binary);
    };
    char::decode_utf16(pairs.iter().copied().map(unit))
        .collect::<Result<_, _>>()
        .map_err(|_| Unreadable::Binary)
}

/// Decides byte by byte, because a file that several editors have touched can hold both.
fn from_utf8_or_latin1(bytes: &[u8]) -> String {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.to_owned();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().copied().map(from_latin1));
    }
    text
}

/// Latin-1 as Windows writes it, with punctuation in place of the controls from 0x80.
fn from_latin1(byte: u8) -> char {
    const FROM_0X80: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";
    match byte {
        0x80..0xA0 => FROM_0X80.chars().nth(usize::from(byte - 0x80)).unwrap_or(char::from(byte)),
        _ => char::from(byte),
    }
}
