//! Lists the files of each version, and the renames between two of them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::blobs::Store;
use super::command::{Repository, fields, path};
use super::error::Error;
use super::history::Candidate;

/// The regular files of one version, each with the object name of its contents.
pub(super) type Tree = BTreeMap<PathBuf, String>;
/// From the old path to the new.
pub(super) type Renames = BTreeMap<PathBuf, PathBuf>;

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
    Ok(entries(&listing, 0).map(|(words, path)| (path, words[2].to_owned())).collect())
}

/// The files that the merge has. Programs in the working tree are taken as `git add` would.
pub(super) fn of_candidate(
    repository: &Repository,
    store: &mut Store,
    candidate: &Candidate,
) -> Result<Tree, Error> {
    if let Candidate::Commit(commit) = candidate {
        return of_commit(repository, commit);
    }
    let listing = repository.run(&["ls-files", "-z", "--stage", "-t"])?;
    let (mut tree, mut on_disk) = (Tree::new(), Vec::new());
    for (words, path) in entries(&listing, 1) {
        let is_outside_sparse_checkout = words[0] == "S";
        if matches!(candidate, Candidate::WorkingTree) && !is_outside_sparse_checkout {
            if !repository.root.join(&path).is_file() {
                continue;
            }
            on_disk.extend(is_program(&path).then(|| path.clone()));
        }
        tree.insert(path, words[2].to_owned());
    }
    let ids = store.add(&on_disk)?;
    tree.extend(on_disk.into_iter().zip(ids));
    Ok(tree)
}

/// Whether some program is in just one of the trees, as a renamed one is.
pub(super) fn differ_in_programs(one: &Tree, other: &Tree) -> bool {
    let is_kept = |path: &&PathBuf| is_program(path);
    !one.keys().filter(is_kept).eq(other.keys().filter(is_kept))
}

/// What git takes to be renamed between a commit and a later version.
pub(super) fn renames(
    repository: &Repository,
    from: &str,
    to: &Candidate,
) -> Result<Renames, Error> {
    let (command, versions) = match to {
        Candidate::Commit(to) => ("diff-tree", vec![from, to]),
        Candidate::Index => ("diff-index", vec!["--cached", from]),
        Candidate::WorkingTree => ("diff-index", vec![from]),
    };
    // With no limit, since a diff gives up on renames sooner than a merge does, and quietly.
    let options = [command, "-r", "-z", "-M", "-l0", "--diff-filter=R", "--name-status"];
    let listing = repository.run(&[&options[..], &versions, &["--"]].concat())?;
    let fields: Vec<_> = fields(&listing).collect();
    Ok(fields.chunks_exact(3).map(|rename| (path(rename[1]), path(rename[2]))).collect())
}
