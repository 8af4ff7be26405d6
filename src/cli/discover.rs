//! Finding the scenarios under some paths.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use mergeproof::Version;
use walkdir::WalkDir;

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
    /// Several paths or links can lead to one place.
    seen: BTreeSet<PathBuf>,
}

impl Search {
    /// A file that cannot be read counts as a scenario, so that its row says what is wrong.
    fn visit(&mut self, root: &Path) -> Result<(), Failure> {
        let mut walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        while let Some(entry) = walk.next() {
            let path =
                entry.as_ref().map_or_else(|error| error.path().unwrap_or(root), |it| it.path());
            let is_wanted = path == root || !is_hidden(path);
            match &entry {
                Ok(directory) if directory.file_type().is_dir() => {
                    if !is_wanted || !self.is_new(path) {
                        walk.skip_current_dir();
                    } else if is_scenario_directory(path) {
                        self.found.push(path.to_owned());
                    }
                }
                _ if !is_wanted => {}
                Err(error) if path.is_dir() => {
                    // A link to a parent has no such cause, and leads to nothing new.
                    if let Some(cause) = error.io_error() {
                        let message = format!("cannot list `{}`: {cause}", path.display());
                        return Err(Failure::Usage(message));
                    }
                }
                _ => {
                    let is_scenario = path == root || path.extension() == Some("merge".as_ref());
                    if is_scenario && self.is_new(path) {
                        self.found.push(path.to_owned());
                    }
                }
            }
        }
        Ok(())
    }

    fn is_new(&mut self, path: &Path) -> bool {
        self.seen.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned()))
    }
}

/// One that lacks `a.imp` or `b.imp` is a broken scenario, to be reported rather than skipped.
/// Without `merge.imp` it is material for `mergeproof merge`.
fn is_scenario_directory(path: &Path) -> bool {
    let has = |version: Version| path.join(format!("{version}.imp")).exists();
    has(Version::Merge) && [Version::Base, Version::A, Version::B].into_iter().any(has)
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
