//! Follows each file through the four versions of a merge.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::blobs::Store;
use super::command::Repository;
use super::error::Error;
use super::history::{Candidate, History};
use super::tree::{self, Renames, Tree};

/// One file's path and object name in each version that has it.
pub(super) type Lineage = [Option<(PathBuf, String)>; 4];

const MERGE: usize = 3;

/// The lineage of every file that is a program in some version.
pub(super) fn programs(
    repository: &Repository,
    store: &mut Store,
    history: &History,
) -> Result<Vec<Lineage>, Error> {
    let commits = history.commits();
    let mut trees: [Tree; 4] = Default::default();
    let mut from_base: [Renames; 4] = Default::default();
    let mut to_merge: [Renames; 4] = Default::default();
    trees[MERGE] = tree::of_candidate(repository, store, &history.candidate)?;
    for (version, commit) in commits.into_iter().enumerate().take(MERGE) {
        let Some(commit) = commit else { continue };
        trees[version] = tree::of_commit(repository, commit)?;
        // Looking for renames is slow, and reads files that a partial clone may lack.
        if tree::differ_in_programs(&trees[version], &trees[MERGE]) {
            to_merge[version] = tree::renames(repository, commit, &history.candidate)?;
        }
        if let Some(base) = commits[0]
            && tree::differ_in_programs(&trees[0], &trees[version])
        {
            let variant = Candidate::Commit(commit.to_owned());
            from_base[version] = tree::renames(repository, base, &variant)?;
        }
    }

    // Each file is taken out of its tree when a lineage claims it.
    let mut lineages: Vec<Lineage> = Vec::new();
    for (path, blob) in std::mem::take(&mut trees[0]) {
        let [a, b] =
            [1, 2].map(|v| trees[v].remove_entry(from_base[v].get(&path).unwrap_or(&path)));
        lineages.push([Some((path, blob)), a, b, None]);
    }
    let added: BTreeSet<PathBuf> = trees[1].keys().chain(trees[2].keys()).cloned().collect();
    for path in added {
        lineages.push([None, trees[1].remove_entry(&path), trees[2].remove_entry(&path), None]);
    }
    for lineage in &mut lineages {
        let paths = || [1, 2, 0].into_iter().filter_map(|v| Some((v, &lineage[v].as_ref()?.0)));
        let base_path = lineage[0].as_ref().map(|(path, _)| path);
        // A variant's new name comes first: another file may have taken the old one.
        let new_names = paths().map(|(_, path)| path).filter(|&path| Some(path) != base_path);
        let guesses = paths().filter_map(|(version, path)| to_merge[version].get(path));
        let found =
            new_names.chain(base_path).chain(guesses).find(|p| trees[MERGE].contains_key(*p));
        lineage[MERGE] = found.cloned().and_then(|path| trees[MERGE].remove_entry(&path));
    }
    let [.., only_in_merge] = trees;
    lineages.extend(only_in_merge.into_iter().map(|file| [None, None, None, Some(file)]));
    lineages.retain(|lineage| lineage.iter().flatten().any(|(path, _)| tree::is_program(path)));
    Ok(lineages)
}

/// Whether the merge has the file of the only side that changed it, or the one that both have.
pub(super) fn is_trivial(lineage: &Lineage) -> bool {
    let [base, a, b, merge] = lineage.each_ref().map(|file| file.as_ref().map(|(_, blob)| blob));
    (a == base && merge == b) || (merge == a && (b == base || b == a))
}
