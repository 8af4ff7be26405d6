//! Finding the scenarios under some paths.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use mergeproof::Version;

use super::status::Failure;

/// Each scenario once: in the order of the paths, and by name within a directory.
pub fn scenarios(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    let mut search = Search::default();
    paths.iter().try_for_each(|path| search.visit(path))?;
    if search.found.is_empty() {
        let message = "no scenario was found: no .merge file, and no directory with base.imp, \
            a.imp, b.imp and merge.imp";
        return Err(Failure::Usage(message.to_owned()));
    }
    Ok(search.found)
}

#[derive(Default)]
struct Search {
    found: Vec<PathBuf>,
    /// Without this, a symbolic link to a parent would be followed for ever.
    seen: BTreeSet<PathBuf>,
}

impl Search {
    /// A file that cannot be read counts as a scenario, so that its row says what is wrong.
    fn visit(&mut self, path: &Path) -> Result<(), Failure> {
        if !self.seen.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned())) {
            return Ok(());
        }
        if !path.is_dir() {
            self.found.push(path.to_owned());
            return Ok(());
        }
        if is_scenario_directory(path) {
            self.found.push(path.to_owned());
        }
        let cannot_list =
            |error| Failure::Usage(format!("cannot list `{}`: {error}", path.display()));
        for child in children(path).map_err(cannot_list)? {
            if child.is_dir() || child.extension().is_some_and(|ending| ending == "merge") {
                self.visit(&child)?;
            }
        }
        Ok(())
    }
}

/// One that lacks `a.imp` or `b.imp` is a broken scenario, to be reported rather than skipped.
/// Without `merge.imp` it is material for `mergeproof merge`.
fn is_scenario_directory(path: &Path) -> bool {
    let has = |version: Version| path.join(format!("{version}.imp")).exists();
    has(Version::Merge) && [Version::Base, Version::A, Version::B].into_iter().any(has)
}

fn children(directory: &Path) -> io::Result<BTreeSet<PathBuf>> {
    let mut children = BTreeSet::new();
    for entry in fs::read_dir(directory)? {
        let entry = entry?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            children.insert(entry.path());
        }
    }
    Ok(children)
}
