//! The scenarios in a merge. Nothing in the repository is changed.

use std::path::{Path, PathBuf};

use super::blobs::{self, Store};
use super::command::Repository;
use super::commit::abbreviated;
use super::error::Error;
use super::history::{History, Operation};
use super::lineage::{self, Lineage};
use super::progress;
use crate::lang::diagnostic::InputError;
use crate::lang::scenario::Scenario;
use crate::lang::version::Version;

/// A three-way merge: a merge commit, or the merge, cherry-pick, revert or rebase step in progress.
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
    /// name it reads the one in progress, or else `HEAD`.
    pub fn find(directory: impl AsRef<Path>, commit: Option<&str>) -> Result<Merge, Error> {
        let repository = Repository::containing(directory.as_ref())?;
        let in_progress = if commit.is_none() { progress::find(&repository)? } else { None };
        let history = match in_progress {
            Some(history) => history,
            None => History::of_commit(&repository, commit.unwrap_or("HEAD"))?,
        };
        Merge::read(&repository, &history)
            .map_err(|error| blobs::never_fetched(&repository, history.commits()).unwrap_or(error))
    }

    fn read(repository: &Repository, history: &History) -> Result<Merge, Error> {
        let mut store = Store::of(repository);
        let (trivial, lineages): (Vec<_>, Vec<_>) =
            lineage::programs(repository, &mut store, history)?
                .into_iter()
                .partition(lineage::is_trivial);
        let wanted: Vec<_> = lineages.iter().flatten().flatten().collect();
        let mut contents = store.read(&wanted)?.into_iter();
        let file = |lineage| MergedFile::new(history, lineage, &mut contents);
        let mut files: Vec<_> = lineages.iter().map(file).collect();
        files.sort_by(|left, right| left.path.cmp(&right.path));
        Ok(Merge { history: history.clone(), files, trivial_files: trivial.len() })
    }

    /// The files to verify, in the order of their paths.
    pub fn files(&self) -> &[MergedFile] {
        &self.files
    }

    /// The object name of a version's commit. A merge in progress has none, and neither has a
    /// version from before the first commit, such as the base of unrelated histories.
    pub fn commit(&self, version: Version) -> Option<&str> {
        self.history.commits()[version.index()]
    }

    pub(crate) fn operation(&self) -> Operation {
        self.history.operation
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
    /// Takes from `contents` the bytes of each version that has the file.
    fn new(
        history: &History,
        lineage: &Lineage,
        contents: &mut impl Iterator<Item = Vec<u8>>,
    ) -> MergedFile {
        let paths = lineage.each_ref().map(|file| file.as_ref().map(|(path, _)| path.clone()));
        let path = paths.iter().flatten().next_back().cloned().unwrap_or_default();
        let mut versions = Version::ALL.map(|version| (format!("<no {version} file>"), Vec::new()));
        for ((version, file), commit) in versions.iter_mut().zip(lineage).zip(history.commits()) {
            let Some((path, _)) = file else { continue };
            let bytes = contents.next().expect("each file of the lineage was read");
            let prefix = commit.map(|commit| format!("{}:", abbreviated(commit)));
            *version = (format!("{}{}", prefix.unwrap_or_default(), path.display()), bytes);
        }
        MergedFile { path, paths, versions }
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
