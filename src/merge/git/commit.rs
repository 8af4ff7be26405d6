//! Questions about commits, answered rightly in a shallow clone too.

use super::command::{Repository, lines};
use super::error::{Cause, Error};

/// The commit that `name` stands for, if the repository has it.
pub(super) fn resolve(repository: &Repository, name: &str) -> Result<Option<String>, Error> {
    let verify = |name: &str| -> Result<Option<String>, Error> {
        Ok(repository.ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", name])?.pop())
    };
    // In two steps, because a suffix would become part of a search such as `:/text`.
    verify(name)?.map_or(Ok(None), |object| verify(&format!("{object}^{{commit}}")))
}

pub(super) fn named(repository: &Repository, name: &str) -> Result<String, Error> {
    Ok(resolve(repository, name)?.ok_or_else(|| Cause::NoSuchCommit(name.to_owned()))?)
}

/// Fails unless the repository has these parents of the commit that the user knows as `child`.
pub(super) fn require(
    repository: &Repository,
    parents: &[String],
    child: &str,
) -> Result<(), Error> {
    for parent in parents {
        match resolve(repository, parent)? {
            Some(_) => {}
            None if is_shallow(repository)? => {
                return Err(Cause::Shallow(format!("lacks the parents of `{child}`")).into());
            }
            None => return Err(Cause::NoSuchCommit(parent.clone()).into()),
        }
    }
    Ok(())
}

/// Read from the commit itself, because a shallow clone hides the parents that it lacks.
pub(super) fn parents(repository: &Repository, id: &str) -> Result<Vec<String>, Error> {
    let commit = lines(&repository.run(&["cat-file", "commit", id])?);
    let header = commit.iter().take_while(|line| !line.is_empty());
    Ok(header.filter_map(|line| line.strip_prefix("parent ")).map(str::to_owned).collect())
}

/// Whether two commits have the same author, date and subject, as a commit and its copy do.
pub(super) fn have_one_origin(repository: &Repository, a: &str, b: &str) -> Result<bool, Error> {
    let origin = |id| -> Result<_, Error> {
        let lines = repository.ask(&["rev-list", "-1", "--format=%an %ae %at %s", id, "--"])?;
        Ok(lines.last().cloned())
    };
    Ok(origin(a)? == origin(b)?)
}

/// The commits that `tip` has and `other` lacks.
pub(super) fn beyond(
    repository: &Repository,
    tip: &str,
    other: &str,
) -> Result<Vec<String>, Error> {
    repository.ask(&["rev-list", tip, "--not", other, "--"])
}

/// The best common ancestors, with git's choice first.
///
/// A shallow clone can see an old common ancestor and miss a later one. That cannot happen if its
/// history is cut only at or below an ancestor of all that it sees.
pub(super) fn merge_bases(repository: &Repository, a: &str, b: &str) -> Result<Vec<String>, Error> {
    let bases = repository.ask(&["merge-base", "--all", a, b])?;
    if !is_shallow(repository)? {
        return Ok(bases);
    }
    let with = |words: &[&str], commits: &[String]| {
        let commits = commits.iter().map(String::as_str);
        repository.ask(&words.iter().copied().chain(commits).collect::<Vec<_>>())
    };
    let floor = match bases.len() {
        0 | 1 => bases.clone(),
        _ => with(&["merge-base", "--all", "--octopus"], &bases)?,
    };
    for root in with(&["rev-list", "--max-parents=0", a, b, "--not"], &floor)? {
        if !parents(repository, &root)?.is_empty() {
            let fault = if bases.is_empty() { "lacks the" } else { "may hide the true" };
            return Err(Cause::Shallow(format!("{fault} merge base")).into());
        }
    }
    Ok(bases)
}

fn is_shallow(repository: &Repository) -> Result<bool, Error> {
    Ok(repository.ask(&["rev-parse", "--is-shallow-repository"])? == ["true"])
}

/// An object name as reports show it.
pub(crate) fn abbreviated(commit: &str) -> &str {
    commit.get(..10).unwrap_or(commit)
}
