//! The contents of files, as a checkout would give them.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{self, Path, PathBuf};

use tempfile::TempDir;

use super::command::{Repository, fields, lines, path};
use super::commit::abbreviated;
use super::error::{Cause, Error};

/// A repository's objects, and files of its working tree that are added only for our own reading.
pub(super) struct Store {
    repository: Repository,
    scratch: Option<TempDir>,
}

impl Store {
    pub(super) fn of(repository: &Repository) -> Store {
        Store { repository: repository.clone(), scratch: None }
    }

    /// Stores files as `git add` would, clean filters and line ends included, but outside the
    /// repository. Gives their object names.
    pub(super) fn add(&mut self, paths: &[PathBuf]) -> Result<Vec<String>, Error> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        if self.scratch.is_none() {
            let objects = self.repository.locate(&["--git-path", "objects"])?;
            let scratch = borrowing_from(&objects)
                .map_err(|error| Cause::Unwritable(std::env::temp_dir(), error))?;
            self.repository.objects = Some(scratch.path().to_owned());
            self.scratch = Some(scratch);
        }
        let command = ["-c", "core.safecrlf=false", "hash-object", "-w", "--stdin-paths"];
        let input: Vec<u8> = paths.iter().flat_map(|path| quoted_line(path)).collect();
        Ok(lines(&self.repository.feed(&command, &input)?))
    }

    /// The contents of each file, given its path and its object name.
    pub(super) fn read(&self, files: &[&(PathBuf, String)]) -> Result<Vec<Vec<u8>>, Error> {
        let filtered = self.filtered(files)?;
        let input: String = files.iter().flat_map(|(_, id)| [id, "\n"]).collect();
        let output =
            self.repository.feed(&["cat-file", "--batch", "--buffer"], input.as_bytes())?;
        let mut rest = &output[..];
        let read = |(path, id): &&(PathBuf, String)| {
            let blob = next_blob(&mut rest).ok_or_else(|| Cause::MissingObject(id.clone()))?;
            if !filtered.contains(path) {
                return Ok(blob.to_vec());
            }
            // One at a time, because in a batch git gives the size from before the filter.
            let mut place = OsString::from("--path=");
            place.push(path);
            self.repository.run(&["cat-file".into(), "--filters".into(), place, id.into()])
        };
        files.iter().map(read).collect()
    }

    /// The paths that have a filter, whose blobs may be encrypted or mere pointers.
    fn filtered(&self, files: &[&(PathBuf, String)]) -> Result<BTreeSet<PathBuf>, Error> {
        // Filters are between the repository and a working tree.
        if !self.repository.is_in_working_tree()? {
            return Ok(BTreeSet::new());
        }
        let paths: BTreeSet<_> = files.iter().map(|(path, _)| path.as_os_str()).collect();
        let input: Vec<_> =
            paths.iter().flat_map(|path| [path.as_encoded_bytes(), b"\0"]).collect();
        let output =
            self.repository.feed(&["check-attr", "-z", "--stdin", "filter"], &input.concat())?;
        let fields: Vec<_> = fields(&output).collect();
        let answers = fields.chunks_exact(3);
        let with_filter = answers.filter(|answer| !matches!(answer[2], b"unspecified" | b"unset"));
        Ok(with_filter.map(|answer| path(answer[0])).collect())
    }
}

/// An empty object directory through which git also sees `objects`.
fn borrowing_from(objects: &Path) -> std::io::Result<TempDir> {
    let scratch = TempDir::new()?;
    fs::create_dir(scratch.path().join("info"))?;
    fs::write(scratch.path().join("info/alternates"), quoted_line(&path::absolute(objects)?))?;
    Ok(scratch)
}

/// A path as git reads it from a line, whatever its characters.
fn quoted_line(path: &Path) -> Vec<u8> {
    let octal = |byte| format!("\\{byte:03o}");
    let escaped: String = path.as_os_str().as_encoded_bytes().iter().map(octal).collect();
    format!("\"{escaped}\"\n").into_bytes()
}

/// Takes `ID blob SIZE`, a line end, the contents and another line end.
fn next_blob<'a>(batch: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (header, rest) = batch.split_at(batch.iter().position(|&byte| byte == b'\n')? + 1);
    let size = str::from_utf8(header).ok()?.split_whitespace().nth(2)?.parse().ok()?;
    let (blob, rest) = rest.split_at_checked(size)?;
    *batch = rest.get(1..)?;
    Some(blob)
}

/// The error for a partial clone that lacks objects of these commits, if this is one.
pub(super) fn never_fetched(repository: &Repository, commits: [Option<&str>; 4]) -> Option<Error> {
    let promisors = r"^(remote\..*\.promisor|extensions\.partialclone)$";
    repository.ask(&["config", "--get-regexp", promisors]).ok()?.first()?;
    let is_incomplete = |commit: &&str| {
        let objects = repository.ask(&["rev-list", "--objects", "--missing=print", "-1", commit]);
        objects.is_ok_and(|lines| lines.iter().any(|line| line.starts_with('?')))
    };
    let incomplete = commits.into_iter().flatten().filter(is_incomplete);
    let names: Vec<_> = incomplete.map(|commit| abbreviated(commit).to_owned()).collect();
    (!names.is_empty()).then(|| Cause::Partial(names).into())
}
