//! Lists the files of a commit or of the working tree, and the renames between two of them.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::command::{Repository, fields, path};
use super::error::Error;

/// A regular file of one version.
#[derive(Clone, Debug)]
pub(super) struct Blob {
    pub(super) id: String,
    /// Its text is in the working tree, and perhaps not among git's objects.
    pub(super) on_disk: bool,
}

pub(super) type Tree = BTreeMap<PathBuf, Blob>;
/// From the old path to the new.
pub(super) type Renames = BTreeMap<PathBuf, PathBuf>;

/// Few enough paths for any system's command line.
const PATHS_PER_COMMAND: usize = 64;

pub(super) fn is_program(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b".imp")
}

/// Splits `words<TAB>path` lines, and keeps those whose word at `mode` is a regular file's mode.
fn entries(listing: &[u8], mode: usize) -> impl Iterator<Item = (Vec<&str>, PathBuf)> {
    fields(listing).filter_map(move |entry| {
        let tab = entry.iter().position(|&byte| byte == b'\t')?;
        let words: Vec<_> = str::from_utf8(&entry[..tab]).ok()?.split(' ').collect();
        (words.len() > 2 && words[mode].starts_with("100"))
            .then(|| (words, path(&entry[tab + 1..])))
    })
}

pub(super) fn of_commit(repository: &Repository, commit: &str) -> Result<Tree, Error> {
    let listing = repository.run(&["ls-tree", "-r", "-z", "--full-tree", commit])?;
    let blob = |id: &str| Blob { id: id.to_owned(), on_disk: false };
    Ok(entries(&listing, 0).map(|(words, path)| (path, blob(words[2]))).collect())
}

/// The tracked files, with the programs among them as they are on disk.
pub(super) fn of_working_tree(repository: &Repository) -> Result<Tree, Error> {
    let listing = repository.run(&["ls-files", "-z", "--stage", "-t"])?;
    let mut tree = Tree::new();
    for (words, path) in entries(&listing, 1) {
        let is_outside_sparse_checkout = words[0] == "S";
        if is_outside_sparse_checkout || repository.root.join(&path).is_file() {
            tree.insert(
                path,
                Blob { id: words[2].to_owned(), on_disk: !is_outside_sparse_checkout },
            );
        }
    }
    let mut programs: Vec<_> =
        tree.iter_mut().filter(|(path, blob)| blob.on_disk && is_program(path)).collect();
    for batch in programs.chunks_mut(PATHS_PER_COMMAND) {
        // Git hashes them, so that line endings are converted as they would be in a commit.
        let mut arguments = vec![OsStr::new("hash-object"), OsStr::new("--")];
        arguments.extend(batch.iter().map(|(path, _)| path.as_os_str()));
        let ids = repository.run(&arguments)?;
        for ((_, blob), id) in batch.iter_mut().zip(String::from_utf8_lossy(&ids).lines()) {
            id.clone_into(&mut blob.id);
        }
    }
    Ok(tree)
}

/// What git takes to be renamed between a commit and another, or else the working tree.
pub(super) fn renames(
    repository: &Repository,
    from: &str,
    to: Option<&str>,
) -> Result<Renames, Error> {
    let mut arguments = vec![if to.is_some() { "diff-tree" } else { "diff-index" }];
    arguments.extend(["-r", "-z", "-M", "--diff-filter=R", "--name-status", from]);
    arguments.extend(to.into_iter().chain(["--"]));
    let listing = repository.run(&arguments)?;
    let fields: Vec<_> = fields(&listing).collect();
    Ok(fields.chunks_exact(3).map(|rename| (path(rename[1]), path(rename[2]))).collect())
}
