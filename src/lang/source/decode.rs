//! From bytes as editors save them to one form of text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::charset::{Text, to_text};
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

/// A program's text, with every line ending in `\n`.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, Unreadable> {
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Unreadable::TooLarge);
    }
    let Text { text, is_damaged, .. } = to_text(bytes);
    if is_damaged || text.contains('\0') {
        return Err(Unreadable::Binary);
    }
    Ok(if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into()
    })
}
