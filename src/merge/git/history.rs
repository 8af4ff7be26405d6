//! Finds the commits of a merge.

use std::{fs, io};

use super::command::{Repository, path};
use super::error::{Cause, Error};

/// The object names of a merge's commits.
#[derive(Clone, Debug)]
pub(super) struct History {
    /// Git's choice comes first. There is none when the histories are unrelated.
    pub(super) bases: Vec<String>,
    pub(super) parents: [String; 2],
    /// `None` for the merge in progress.
    pub(super) merge: Option<String>,
}

impl History {
    /// The merge that `commit` names; with no name, the one in progress, or else `HEAD`.
    pub(super) fn find(repository: &Repository, commit: Option<&str>) -> Result<History, Error> {
        let incoming = if commit.is_none() { merge_heads(repository)? } else { Vec::new() };
        let name = commit.unwrap_or("HEAD");
        let id = resolve(repository, name)?.ok_or_else(|| Cause::NoSuchCommit(name.to_owned()))?;
        let (parents, merge) = if incoming.is_empty() {
            (recorded_parents(repository, &id)?, Some(id))
        } else {
            (std::iter::once(id).chain(incoming).collect(), None)
        };
        let parents =
            <[String; 2]>::try_from(parents).map_err(|all| match (all.len(), &merge) {
                (0 | 1, _) => Cause::NotAMerge(name.to_owned()),
                (parents, Some(_)) => Cause::Octopus { name: format!("`{name}`"), parents },
                (parents, None) => Cause::Octopus { name: "the merge in progress".into(), parents },
            })?;

        let is_shallow = repository.ask(&["rev-parse", "--is-shallow-repository"])? == ["true"];
        for parent in &parents {
            if resolve(repository, parent)?.is_none() {
                let missing = Cause::Shallow(format!("the parents of `{name}`"));
                let cause = if is_shallow { missing } else { Cause::NoSuchCommit(parent.clone()) };
                return Err(cause.into());
            }
        }
        let bases = repository.ask(&["merge-base", "--all", &parents[0], &parents[1]])?;
        if bases.is_empty() && is_shallow {
            return Err(Cause::Shallow("the merge base".to_owned()).into());
        }
        Ok(History { bases, parents, merge })
    }

    /// The commit of each version, where it has one.
    pub(super) fn commits(&self) -> [Option<&str>; 4] {
        let [a, b] = &self.parents;
        [self.bases.first(), Some(a), Some(b), self.merge.as_ref()].map(|id| Some(id?.as_str()))
    }
}

fn resolve(repository: &Repository, name: &str) -> Result<Option<String>, Error> {
    let verify = |name: &str| -> Result<Option<String>, Error> {
        Ok(repository.ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", name])?.pop())
    };
    // In two steps, because a suffix would become part of a search such as `:/text`.
    verify(name)?.map_or(Ok(None), |object| verify(&format!("{object}^{{commit}}")))
}

/// Read from the commit itself, because a shallow clone hides the parents that it lacks.
fn recorded_parents(repository: &Repository, id: &str) -> Result<Vec<String>, Error> {
    let commit = repository.run(&["cat-file", "commit", id])?;
    let commit = String::from_utf8_lossy(&commit);
    let header = commit.lines().take_while(|line| !line.is_empty());
    Ok(header.filter_map(|line| line.strip_prefix("parent ")).map(str::to_owned).collect())
}

/// Read from the file, because `rev-parse` gives only the first head of an octopus.
fn merge_heads(repository: &Repository) -> Result<Vec<String>, Error> {
    let location = repository.run(&["rev-parse", "--git-path", "MERGE_HEAD"])?;
    let file = repository.root.join(path(location.trim_ascii_end()));
    match fs::read_to_string(&file) {
        Ok(heads) => Ok(heads.split_whitespace().map(str::to_owned).collect()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(Cause::Unreadable(file, error).into()),
    }
}
