//! The scenarios in a merge of a git repository. Nothing in the repository is changed.

mod command;
mod error;
mod history;
mod lineage;
mod tree;

use std::fs;
use std::path::{Path, PathBuf};

pub use error::Error;

use self::command::Repository;
use self::error::Cause;
use self::history::History;
use self::lineage::Lineage;
use crate::lang::diagnostic::InputError;
use crate::lang::scenario::Scenario;
use crate::lang::version::Version;

/// A merge of two parents: a commit, or the merge in progress with the working tree as its result.
#[derive(Clone, Debug)]
pub struct Merge {
    history: History,
    files: Vec<MergedFile>,
    trivial_files: usize,
}

/// An `.imp` file that the merge does not simply take from one side.
#[derive(Clone, Debug)]
pub struct MergedFile {
    path: PathBuf,
    paths: [Option<PathBuf>; 4],
    /// Each version's name for reports, and its bytes.
    versions: [(String, Vec<u8>); 4],
}

impl Merge {
    /// Reads the merge that `commit` names, in the repository that holds `directory`. With no
    /// name it reads the merge in progress, or else `HEAD`.
    pub fn find(directory: impl AsRef<Path>, commit: Option<&str>) -> Result<Merge, Error> {
        let repository = Repository::containing(directory.as_ref())?;
        let history = History::find(&repository, commit)?;
        let (mut files, mut trivial_files) = (Vec::new(), 0);
        for lineage in lineage::programs(&repository, &history)? {
            if lineage::is_trivial(&lineage) {
                trivial_files += 1;
            } else {
                files.push(MergedFile::read(&repository, &history, &lineage)?);
            }
        }
        files.sort_by(|left, right| left.path.cmp(&right.path));
        Ok(Merge { history, files, trivial_files })
    }

    /// The files to verify, in the order of their paths.
    pub fn files(&self) -> &[MergedFile] {
        &self.files
    }

    /// The object name of a version's commit. The merge in progress has none, and neither has
    /// the base of unrelated histories.
    pub fn commit(&self, version: Version) -> Option<&str> {
        self.history.commits()[version.index()]
    }

    /// Every best common ancestor of the parents. The first is the one used.
    pub(crate) fn bases(&self) -> &[String] {
        &self.history.bases
    }

    /// The number of `.imp` files that the merge takes from one side, or that nobody changed.
    pub(crate) fn trivial_files(&self) -> usize {
        self.trivial_files
    }
}

impl MergedFile {
    fn read(repository: &Repository, history: &History, lineage: &Lineage) -> Result<Self, Error> {
        let paths = lineage.each_ref().map(|file| file.as_ref().map(|(path, _)| path.clone()));
        let path = paths.iter().flatten().next_back().cloned().unwrap_or_default();
        let mut versions = Version::ALL.map(|version| (format!("<no {version} file>"), Vec::new()));
        for ((version, file), commit) in versions.iter_mut().zip(lineage).zip(history.commits()) {
            let Some((path, blob)) = file else { continue };
            let on_disk = repository.root.join(path);
            let bytes = if blob.on_disk {
                fs::read(&on_disk).map_err(|error| Cause::Unreadable(on_disk, error))?
            } else {
                repository.run(&["cat-file", "blob", &blob.id])?
            };
            let prefix = commit.map(|commit| format!("{}:", abbreviated(commit)));
            *version = (format!("{}{}", prefix.unwrap_or_default(), path.display()), bytes);
        }
        Ok(MergedFile { path, paths, versions })
    }

    /// Its path from the top of the repository, in the last version that has it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Parses the four versions. One that lacks the file counts as the empty program.
    pub fn scenario(&self) -> Result<Scenario, InputError> {
        Scenario::from_texts(self.versions.each_ref().map(|(name, bytes)| (name, bytes)))
    }

    /// Its path in a version, if that version has it.
    pub(crate) fn path_in(&self, version: Version) -> Option<&Path> {
        self.paths[version.index()].as_deref()
    }
}

/// An object name as reports show it.
pub(crate) fn abbreviated(commit: &str) -> &str {
    commit.get(..10).unwrap_or(commit)
}
