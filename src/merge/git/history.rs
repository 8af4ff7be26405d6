//! The four versions of a merge, as git holds them.

use super::command::Repository;
use super::commit;
use super::error::{Cause, Error};

/// What makes the merge. Each is a three-way merge to git.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Merge,
    Squash,
    CherryPick,
    Revert,
    Rebase,
}

impl Operation {
    /// Its word in JSON.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Operation::Merge => "merge",
            Operation::Squash => "squash",
            Operation::CherryPick => "cherry-pick",
            Operation::Revert => "revert",
            Operation::Rebase => "rebase",
        }
    }

    /// What a sentence calls it while it is under way.
    pub(crate) fn in_progress(self) -> String {
        match self {
            Operation::Squash => "the squash merge in progress".to_owned(),
            Operation::Rebase => "the rebase step in progress".to_owned(),
            _ => format!("the {} in progress", self.name()),
        }
    }
}

/// Where the result of the merge is.
#[derive(Clone, Debug)]
pub(super) enum Candidate {
    Commit(String),
    WorkingTree,
    Index,
}

/// The object names of a merge's commits. A version with no commit has no files.
#[derive(Clone, Debug)]
pub(super) struct History {
    pub(super) operation: Operation,
    /// Git's choice comes first.
    pub(super) bases: Vec<String>,
    pub(super) variants: [Option<String>; 2],
    pub(super) candidate: Candidate,
}

impl History {
    /// The merge commit that `name` stands for.
    pub(super) fn of_commit(repository: &Repository, name: &str) -> Result<History, Error> {
        let id = commit::named(repository, name)?;
        let parents = commit::parents(repository, &id)?;
        match parents.len() {
            0 | 1 => return Err(Cause::NotAMerge(name.to_owned()).into()),
            2 => commit::require(repository, &parents, name)?,
            parents => return Err(Cause::Octopus { name: format!("`{name}`"), parents }.into()),
        }
        History::joining(repository, Operation::Merge, parents, Candidate::Commit(id))
    }

    /// The merge of these heads, from their merge base.
    pub(super) fn joining(
        repository: &Repository,
        operation: Operation,
        heads: Vec<String>,
        candidate: Candidate,
    ) -> Result<History, Error> {
        let [a, b] = <[String; 2]>::try_from(heads)
            .map_err(|all| Cause::Octopus { name: operation.in_progress(), parents: all.len() })?;
        let bases = commit::merge_bases(repository, &a, &b)?;
        Ok(History { operation, bases, variants: [Some(a), Some(b)], candidate })
    }

    /// The commit of each version, where it has one.
    pub(super) fn commits(&self) -> [Option<&str>; 4] {
        let [a, b] = self.variants.each_ref().map(Option::as_deref);
        let merge = match &self.candidate {
            Candidate::Commit(id) => Some(id.as_str()),
            Candidate::WorkingTree | Candidate::Index => None,
        };
        [self.bases.first().map(String::as_str), a, b, merge]
    }
}
