//! Why a repository gave no merge to verify, or took no driver.

use std::path::PathBuf;
use std::{fmt, io};

/// There is no merge of two parents to read, or the repository cannot be set up. Displays as the
/// cause and what to do about it.
#[derive(Debug)]
pub struct Error(Cause);

#[derive(Debug)]
pub(super) enum Cause {
    CannotStart(io::Error),
    NoRepository(String),
    Failed {
        command: String,
        complaint: String,
    },
    NoSuchCommit(String),
    NotAMerge(String),
    Octopus {
        name: String,
        parents: usize,
    },
    /// Completes "this shallow clone ...".
    Shallow(String),
    /// These commits have objects that were never fetched.
    Partial(Vec<String>),
    MissingObject(String),
    /// Something is in progress whose versions git does not record. Says what, as a clause.
    Untraceable(String),
    Unwritable(PathBuf, io::Error),
    Unreadable(PathBuf, io::Error),
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Error {
        Error(cause)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Cause::CannotStart(error) => {
                write!(f, "cannot start git: {error}; install it, or put it on the PATH")
            }
            Cause::NoRepository(complaint) => {
                write!(f, "there is no git repository to read here (git says: {complaint})")
            }
            Cause::Failed { command, complaint } => {
                write!(f, "`git {command}` failed: {complaint}")
            }
            Cause::NoSuchCommit(name) => write!(f, "`{name}` names no commit in this repository"),
            Cause::NotAMerge(name) => write!(
                f,
                "`{name}` is not a merge commit, so there is nothing to verify; name one \
                 (`git log --merges` lists them), or name none while a merge is in progress"
            ),
            Cause::Octopus { name, parents } => write!(
                f,
                "{name} is an octopus merge of {parents} parents, and only a merge of two can be \
                 verified; merge the branches one at a time"
            ),
            Cause::Shallow(fault) => {
                write!(
                    f,
                    "this shallow clone {fault}; fetch the history with `git fetch --unshallow`"
                )
            }
            Cause::Partial(commits) => write!(
                f,
                "this partial clone lacks files of the merge, and mergeproof fetches nothing; have \
                 git fetch them with `for c in {}; do git archive $c >/dev/null; done` at the top \
                 of the repository",
                commits.join(" ")
            ),
            Cause::MissingObject(id) => {
                write!(f, "the repository lacks the object {id}; `git fsck` looks for damage")
            }
            Cause::Untraceable(what) => write!(
                f,
                "{what}, so there are no four versions to verify; give them to `mergeproof \
                 verify` as files, or name a merge commit, as in `mergeproof git HEAD`"
            ),
            Cause::Unwritable(path, error) => write!(f, "cannot write {}: {error}", path.display()),
            Cause::Unreadable(path, error) => write!(f, "cannot read {}: {error}", path.display()),
        }
    }
}

impl std::error::Error for Error {}
