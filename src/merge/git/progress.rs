//! Finds the merge, cherry-pick, revert or rebase step that git has begun and not finished.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::{env, fs};

use super::command::{Repository, lines};
use super::commit::{self, abbreviated};
use super::error::{Cause, Error};
use super::history::{Candidate, History, Operation};

/// What is in progress, if anything. Where its versions cannot be told, that is an error, so that
/// a verdict on `HEAD` is never taken for one on what is staged.
pub(super) fn find(repository: &Repository) -> Result<Option<History>, Error> {
    let directory = repository.locate(&["--git-dir"])?;
    let state = State { repository, directory, head: commit::named(repository, "HEAD")? };
    // A rebase comes last, since any of the others can be started while it waits.
    let finders = [State::merge, State::merge_in_hook, State::pick, State::squash, State::rebase];
    for finder in finders {
        if let Some(history) = finder(&state)? {
            return Ok(Some(history));
        }
    }
    state.refuse_the_untraceable()?;
    Ok(None)
}

struct State<'a> {
    repository: &'a Repository,
    /// This working tree's own, where git keeps the state of what it is doing.
    directory: PathBuf,
    head: String,
}

type Found = Result<Option<History>, Error>;

impl State<'_> {
    /// From the file, because `rev-parse` gives only the first head of an octopus.
    fn merge(&self) -> Found {
        let heads = self.not_yet_merged(self.read("MERGE_HEAD")?)?;
        self.joining(Operation::Merge, heads, Candidate::WorkingTree)
    }

    /// In `pre-merge-commit` there is no `MERGE_HEAD` yet, but `git merge` names each head in a
    /// variable. It is about to commit the index.
    fn merge_in_hook(&self) -> Found {
        let variables = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let mut heads = Vec::new();
        for id in variables.filter_map(|name| Some(name.strip_prefix("GITHEAD_")?.to_owned())) {
            // The hook may be that of another repository.
            heads.extend(commit::resolve(self.repository, &id)?);
        }
        let heads = self.not_yet_merged(heads)?;
        let operation = if self.has("SQUASH_MSG") { Operation::Squash } else { Operation::Merge };
        self.joining(operation, heads, Candidate::Index)
    }

    /// Git still names the heads in `post-merge`, when `HEAD` is their merge.
    fn not_yet_merged(&self, heads: Vec<String>) -> Result<Vec<String>, Error> {
        for head in &heads {
            if !commit::beyond(self.repository, head, &self.head)?.is_empty() {
                return Ok(heads);
            }
        }
        Ok(Vec::new())
    }

    fn pick(&self) -> Found {
        let kinds =
            [("CHERRY_PICK_HEAD", Operation::CherryPick), ("REVERT_HEAD", Operation::Revert)];
        for (reference, operation) in kinds {
            if let Some(picked) = commit::resolve(self.repository, reference)? {
                // Git still names the commit in `post-commit`, when `HEAD` is its copy.
                if operation == Operation::CherryPick
                    && commit::have_one_origin(self.repository, &picked, &self.head)?
                    && self.staged()?.is_empty()
                {
                    return Err(untraceable("the cherry-pick has been committed already"));
                }
                return self.applying(operation, picked, Some(self.head.clone()));
            }
        }
        Ok(None)
    }

    /// Only the message tells what was squashed: it lists the commits, with the tip first.
    fn squash(&self) -> Found {
        let message = self.read("SQUASH_MSG")?;
        let mut listed: Vec<_> =
            message.iter().filter_map(|line| line.strip_prefix("commit ")).collect();
        let is_of_a_merge = message.first().is_some_and(|line| line.starts_with("Squashed commit"));
        let Some(tip) = listed.first().filter(|_| is_of_a_merge) else { return Ok(None) };
        let tip = commit::named(self.repository, tip)?;
        let mut brought = commit::beyond(self.repository, &tip, &self.head)?;
        listed.sort_unstable();
        brought.sort_unstable();
        if listed != brought {
            return Err(untraceable(
                "a squash merge is in progress, but not of one branch onto HEAD",
            ));
        }
        self.joining(Operation::Squash, vec![tip], Candidate::WorkingTree)
    }

    fn rebase(&self) -> Found {
        if self.has("rebase-apply/applying") {
            return Err(untraceable("`git am` is in progress, and a patch has no base"));
        }
        // `REBASE_HEAD` can outlast its rebase.
        if !self.has("rebase-merge") && !self.has("rebase-apply") {
            return Ok(None);
        }
        let Some(picked) = commit::resolve(self.repository, "REBASE_HEAD")? else {
            return self.finished_rebase_step();
        };
        let step = self.read("rebase-merge/done")?.pop().unwrap_or_default();
        let is_edit = matches!(step.split(' ').next(), Some("edit" | "e"));
        let is_uncommitted =
            self.has("MERGE_MSG") || self.read("rebase-apply/abort-safety")?.contains(&self.head);
        let onto = match self.read("rebase-merge/amend")?.pop() {
            // `edit` makes its commit before it stops.
            Some(made) if is_edit => commit::parents(self.repository, &made)?.into_iter().next(),
            _ if is_uncommitted => Some(self.head.clone()),
            _ => return Err(untraceable("the rebase step in progress has been committed already")),
        };
        self.applying(Operation::Rebase, picked, onto)
    }

    /// At an `exec` or a `break`, the step that made `HEAD`.
    fn finished_rebase_step(&self) -> Found {
        let done = self.read("rebase-merge/done")?;
        let steps = done.iter().rev().map(|line| line.split_whitespace().collect::<Vec<_>>());
        let mut steps =
            steps.filter(|words| !matches!(words[..], ["exec" | "x" | "break" | "b", ..]));
        match steps.next().unwrap_or_default()[..] {
            ["merge" | "m", ..] => return Ok(None),
            ["pick" | "p" | "edit" | "e" | "reword" | "r", picked, ..] => {
                let picked = commit::named(self.repository, picked)?;
                // A commit that became empty has been dropped, and `HEAD` is then an older one.
                if commit::have_one_origin(self.repository, &picked, &self.head)? {
                    let onto = commit::parents(self.repository, &self.head)?.into_iter().next();
                    return self.applying(Operation::Rebase, picked, onto);
                }
            }
            _ => {}
        }
        Err(untraceable(
            "a rebase is in progress, and HEAD is not a copy of the commit last picked",
        ))
    }

    /// `cherry-pick --no-commit` leaves only a message, and `stash pop` only its conflicts.
    fn refuse_the_untraceable(&self) -> Result<(), Error> {
        let staged = self.staged()?;
        let is_unmerged = staged.iter().any(|line| line.starts_with('U'));
        if is_unmerged || (self.has("MERGE_MSG") && !staged.is_empty()) {
            return Err(untraceable(
                "git has staged changes without recording where they are from, as `cherry-pick \
                 --no-commit` and `stash pop` do",
            ));
        }
        Ok(())
    }

    fn joining(&self, operation: Operation, incoming: Vec<String>, candidate: Candidate) -> Found {
        if incoming.is_empty() {
            return Ok(None);
        }
        let heads = [self.head.clone()].into_iter().chain(incoming).collect();
        History::joining(self.repository, operation, heads, candidate).map(Some)
    }

    /// The change from a commit's parent to the commit, or for a revert the opposite, made to `onto`.
    fn applying(&self, operation: Operation, picked: String, onto: Option<String>) -> Found {
        let mut parents = commit::parents(self.repository, &picked)?;
        if parents.len() > 1 {
            // Only a revert's message says which parent `--mainline` chose.
            let message = self.read("MERGE_MSG")?.concat();
            let is_named = |id: &String| message.contains(&format!("changes made to {id}"));
            parents.retain(|id| operation == Operation::Revert && is_named(id));
            if parents.len() != 1 {
                let what = operation.in_progress();
                return Err(untraceable(&format!(
                    "{what} is of a merge commit, and git does not record which parent it compares with"
                )));
            }
        }
        commit::require(self.repository, &parents, abbreviated(&picked))?;
        let (base, b) = match operation {
            Operation::Revert => (Some(picked), parents.pop()),
            _ => (parents.pop(), Some(picked)),
        };
        let (bases, candidate) = (Vec::from_iter(base), Candidate::WorkingTree);
        Ok(Some(History { operation, bases, variants: [onto, b], candidate }))
    }

    /// A line for each file, which starts with the letter of its status.
    fn staged(&self) -> Result<Vec<String>, Error> {
        self.repository.ask(&["diff-index", "--cached", "--name-status", &self.head, "--"])
    }

    fn has(&self, name: &str) -> bool {
        self.directory.join(name).exists()
    }

    /// A file's lines. One that is absent has none.
    fn read(&self, name: &str) -> Result<Vec<String>, Error> {
        let file = self.directory.join(name);
        match fs::read(&file) {
            Ok(bytes) => Ok(lines(&bytes)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            Err(error) => Err(Cause::Unreadable(file, error).into()),
        }
    }
}

fn untraceable(what: &str) -> Error {
    Cause::Untraceable(what.to_owned()).into()
}
