//! Runs git's plumbing, in ways that write nothing to the repository.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use super::error::{Cause, Error};

/// The directory in which git is run: the top of the working tree, if there is one.
#[derive(Clone, Debug)]
pub(super) struct Repository {
    pub(super) root: PathBuf,
}

impl Repository {
    pub(super) fn containing(directory: &Path) -> Result<Repository, Error> {
        let here = Repository { root: directory.to_owned() };
        let output = here.output(&["rev-parse", "--show-cdup"])?;
        if !output.status.success() {
            return Err(Cause::NoRepository(complaint(&output)).into());
        }
        Ok(Repository { root: directory.join(String::from_utf8_lossy(&output.stdout).trim()) })
    }

    fn output(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Output, Error> {
        let mut git = Command::new("git");
        git.arg("-C").arg(&self.root).args(arguments).stdin(Stdio::null());
        git.env("GIT_OPTIONAL_LOCKS", "0").env("GIT_NO_LAZY_FETCH", "1");
        git.output().map_err(|error| Cause::CannotStart(error).into())
    }

    pub(super) fn run(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Vec<u8>, Error> {
        let output = self.output(arguments)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let command = arguments[0].as_ref().to_string_lossy().into_owned();
        Err(Cause::Failed { command, complaint: complaint(&output) }.into())
    }

    /// The lines that a query prints. It has none when git answers "no" by failing.
    pub(super) fn ask(&self, arguments: &[&str]) -> Result<Vec<String>, Error> {
        let output = self.output(arguments)?;
        let text = if output.status.success() { output.stdout.as_slice() } else { &[] };
        Ok(String::from_utf8_lossy(text).lines().map(str::to_owned).collect())
    }
}

fn complaint(output: &Output) -> String {
    let text = String::from_utf8_lossy(&output.stderr);
    text.trim().trim_start_matches("fatal: ").to_owned()
}

/// The fields of output that was asked for with `-z`.
pub(super) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|field| !field.is_empty())
}

/// A path as git prints it, which need not be UTF-8.
pub(super) fn path(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}
