//! A merge commit of many small files, and the same scenarios as directories.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use mergeproof::Version;

use crate::Result;
use crate::measure::{Limits, median_run};

/// The times of `mergeproof git` and of `mergeproof test`.
pub fn git_and_test(files: usize, limits: Limits) -> Result<[Duration; 2]> {
    let (repository, directories) = (tempfile::tempdir()?, tempfile::tempdir()?);
    commit_merge(repository.path(), files)?;
    for file in 0..files {
        let directory = directories.path().join(file.to_string());
        fs::create_dir(&directory)?;
        for version in Version::ALL {
            fs::write(directory.join(format!("{version}.imp")), program(file, version))?;
        }
    }
    let time = |directory: &Path, arguments: [&str; 2]| -> Result<Duration> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mergeproof"));
        let (time, output) = median_run(command.args(arguments).current_dir(directory), limits)?;
        let verified = String::from_utf8_lossy(&output.stdout).matches("verified").count();
        if !output.status.success() || verified < files {
            return Err(format!("`{}` did not verify every file", arguments[0]).into());
        }
        Ok(time)
    };
    Ok([time(repository.path(), ["git", "merge"])?, time(directories.path(), ["test", "."])?])
}

/// Each variant edits a line of its own. No two files are alike, so git shares no object.
fn program(file: usize, version: Version) -> String {
    let edit = |variant| usize::from(version == variant || version == Version::Merge);
    let (p, q) = (file + edit(Version::A), file + edit(Version::B));
    format!("p := x + {p};\ns := f(x);\nq := y * {q};\nout[0] := p + s;\nout[1] := q + s;\n")
}

/// Makes a branch for each version, named after it.
fn commit_merge(directory: &Path, files: usize) -> Result<()> {
    let parents = ["", "from :1\n", "from :1\n", "from :2\nmerge :3\n"];
    let mut script = Vec::new();
    for ((version, parents), mark) in Version::ALL.into_iter().zip(parents).zip(1..) {
        write!(script, "commit refs/heads/{version}\nmark :{mark}\n")?;
        write!(script, "committer Bench <bench@example.com> {mark} +0000\ndata 0\n{parents}")?;
        for file in 0..files {
            let text = program(file, version);
            write!(script, "M 100644 inline {file}.imp\ndata {}\n{text}\n", text.len())?;
        }
    }
    git(directory, "init", &[])?;
    git(directory, "fast-import", &script)
}

fn git(directory: &Path, command: &str, input: &[u8]) -> Result<()> {
    let mut git = Command::new("git");
    let mut child =
        git.args([command, "--quiet"]).current_dir(directory).stdin(Stdio::piped()).spawn()?;
    child.stdin.take().expect("stdin is piped").write_all(input)?;
    if child.wait()?.success() { Ok(()) } else { Err(format!("git {command} failed").into()) }
}
