//! The three files of a merge, and what is left of them when it fails.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::encoding::Encoding;
use super::settle::settled;
use super::textual::Markers;
use crate::lang::budget::MAX_FILE_BYTES;
use crate::lang::diagnostic::{Diagnostic, InputError};
use crate::lang::source::{Unreadable, decode};

/// Base, A and B as they were saved. They need not parse.
#[derive(Clone, Debug)]
pub struct Variants {
    pub(super) names: [String; 3],
    pub(super) files: [Vec<u8>; 3],
}

impl Variants {
    /// Takes the text or bytes of base, A and B, each with a name for reports.
    pub fn new(versions: [(impl Into<String>, impl Into<Vec<u8>>); 3]) -> Variants {
        let [(o, base), (a, in_a), (b, in_b)] =
            versions.map(|(name, file)| (name.into(), file.into()));
        let files = [base, in_a, in_b];
        Variants { names: [o, a, b], files: settled(&files).unwrap_or(files) }
    }

    /// Reads the files of base, A and B.
    pub fn load(paths: &[impl AsRef<Path>; 3]) -> Result<Variants, InputError> {
        let [base, a, b] = paths.each_ref().map(|path| {
            let name = path.as_ref().to_string_lossy();
            match read(path.as_ref()) {
                Ok(bytes) => Ok((name, bytes)),
                Err(cause) => Err(Diagnostic::unreadable(&name, &cause)),
            }
        });
        Ok(Variants::new([base?, a?, b?]))
    }

    /// Has reports call the three `base:NAME`, `a:NAME` and `b:NAME`.
    pub fn named(self, name: &str) -> Variants {
        Variants { names: ["base", "a", "b"].map(|version| format!("{version}:{name}")), ..self }
    }

    /// What to leave when there is no verified merge: the textual merge, which loses nothing of
    /// either variant. It always has conflict markers, at the top if no lines conflict.
    pub fn with_conflict_markers(&self) -> Vec<u8> {
        self.with_markers(&Markers::default())
    }

    /// As [`Variants::with_conflict_markers`], with markers of this size, style and labels.
    pub fn with_markers(&self, markers: &Markers) -> Vec<u8> {
        let Some(texts) = self.texts() else {
            return markers.merge(self.files.each_ref().map(Vec::as_slice));
        };
        let marked = markers.merge(texts.each_ref().map(String::as_bytes));
        self.encoding().encode(&String::from_utf8_lossy(&marked))
    }

    /// The decoded texts, each with a line end after its last line, unless one is not text.
    pub(super) fn texts(&self) -> Option<[String; 3]> {
        let [base, a, b] = self.files.each_ref().map(|file| {
            let text = decode(file).ok()?;
            Some(if text.is_empty() || text.ends_with('\n') { text } else { text + "\n" })
        });
        Some([base?, a?, b?])
    }

    pub(super) fn encoding(&self) -> Encoding {
        Encoding::merged(self.files.each_ref().map(Vec::as_slice))
    }
}

fn read(path: &Path) -> Result<Vec<u8>, Unreadable> {
    if path.is_dir() {
        return Err(Unreadable::Directory);
    }
    let mut bytes = Vec::new();
    let file = File::open(path).map_err(Unreadable::Io)?;
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(Unreadable::Io)?;
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(Unreadable::TooLarge) } else { Ok(bytes) }
}
