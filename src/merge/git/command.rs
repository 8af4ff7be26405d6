//! Runs git.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::thread;

use super::error::{Cause, Error};

/// Where git is run.
#[derive(Clone, Debug)]
pub(super) struct Repository {
    /// The top of the working tree, if there is one.
    pub(super) root: PathBuf,
    /// A directory that stands in for the repository's objects.
    pub(super) objects: Option<PathBuf>,
}

impl Repository {
    pub(super) fn containing(directory: &Path) -> Result<Repository, Error> {
        let here = Repository { root: directory.to_owned(), objects: None };
        let output = here.output(&["rev-parse", "--show-cdup"], &[])?;
        if !output.status.success() {
            return Err(Cause::NoRepository(complaint(&output)).into());
        }
        Ok(Repository { root: directory.join(path(output.stdout.trim_ascii_end())), ..here })
    }

    fn output(&self, arguments: &[impl AsRef<OsStr>], input: &[u8]) -> Result<Output, Error> {
        let mut git = Command::new("git");
        git.arg("-C").arg(&self.root).args(arguments);
        git.env("GIT_OPTIONAL_LOCKS", "0").env("GIT_NO_LAZY_FETCH", "1");
        git.envs(self.objects.iter().map(|objects| ("GIT_OBJECT_DIRECTORY", objects)));
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = git.spawn().map_err(Cause::CannotStart)?;
        let mut stdin = child.stdin.take().expect("stdin is piped");
        // Git answers as it reads, so one thread would leave both pipes full. If git stops
        // reading, its status says why.
        let output = thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output()
        });
        Ok(output.map_err(Cause::CannotStart)?)
    }

    pub(super) fn run(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Vec<u8>, Error> {
        self.feed(arguments, &[])
    }

    /// Runs a command with `input` as its standard input.
    pub(super) fn feed(
        &self,
        arguments: &[impl AsRef<OsStr>],
        input: &[u8],
    ) -> Result<Vec<u8>, Error> {
        let output = self.output(arguments, input)?;
        if output.status.success() { Ok(output.stdout) } else { Err(failure(arguments, &output)) }
    }

    /// The lines that a query prints. It has none when git answers "no", with status 1.
    pub(super) fn ask(&self, arguments: &[&str]) -> Result<Vec<String>, Error> {
        let output = self.output(arguments, &[])?;
        match output.status.code() {
            Some(0) => Ok(lines(&output.stdout)),
            Some(1) => Ok(Vec::new()),
            _ => Err(failure(arguments, &output)),
        }
    }

    pub(super) fn is_in_working_tree(&self) -> Result<bool, Error> {
        Ok(self.ask(&["rev-parse", "--is-inside-work-tree"])? == ["true"])
    }

    /// The path that `rev-parse` gives for these options.
    pub(super) fn locate(&self, options: &[&str]) -> Result<PathBuf, Error> {
        let line = self.run(&[&["rev-parse"], options].concat())?;
        Ok(self.root.join(path(line.strip_suffix(b"\n").unwrap_or(&line))))
    }
}

fn failure(arguments: &[impl AsRef<OsStr>], output: &Output) -> Error {
    let mut words = arguments.iter().map(|word| word.as_ref().to_string_lossy());
    // A setting can stand before the command's name.
    let command = words.find(|word| word != "-c" && !word.contains('=')).unwrap_or_default();
    Cause::Failed { command: command.into_owned(), complaint: complaint(output) }.into()
}

fn complaint(output: &Output) -> String {
    lines(output.stderr.trim_ascii()).join("; ").trim_start_matches("fatal: ").to_owned()
}

pub(super) fn lines(output: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(output).lines().map(str::to_owned).collect()
}

/// The fields of output that was asked for with `-z`.
pub(super) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_inclusive(|&byte| byte == 0).map(|field| &field[..field.len() - 1])
}

/// A path as git prints it, which need not be UTF-8.
pub(super) fn path(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}
