//! The whole `mergeproof verify` process, on scenarios from files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use mergeproof::scenario::{Expectation, Scenario};

use crate::measure::{self, Limits, Measurement, Method};
use crate::{Result, table};

/// One scenario, as the command line decides it.
pub struct Timed {
    pub path: PathBuf,
    pub verdict: &'static str,
    pub time: Duration,
}

impl Timed {
    pub fn of(path: &Path, limits: Limits) -> Result<Timed> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mergeproof"));
        command.args(["verify", "--timeout", &limits.timeout.to_string()]).arg(path);
        let (time, output) = measure::median_run(&mut command, limits)?;
        let verdict = match output.status.code() {
            Some(0) => "verified",
            Some(1) => "conflict",
            Some(3) => "unknown",
            _ => return Err(String::from_utf8_lossy(&output.stderr).into()),
        };
        Ok(Timed { path: path.to_owned(), verdict, time })
    }

    pub fn is_unknown(&self) -> bool {
        self.verdict == "unknown"
    }

    /// The time of plain z3, if there is a query for it and both decide.
    pub fn plain_z3(&self, limits: Limits) -> Result<Option<Duration>> {
        let peer = measure::take(Method::Z3, &self.path, limits)?;
        match peer.filter(Measurement::is_decided).filter(|_| !self.is_unknown()) {
            Some(peer) if peer.verdict.as_deref() != Some(self.verdict) => {
                Err(format!("z3 contradicts the verdict on {}", self.path.display()).into())
            }
            peer => Ok(peer.map(|peer| peer.time)),
        }
    }
}

/// Prints a row for each scenario.
pub fn list(folders: &[PathBuf], limits: Limits) -> Result<()> {
    println!("| scenario | verdict | mergeproof | plain z3 | speed-up |\n|---|---|--:|--:|--:|");
    for path in merge_files(folders)? {
        let own = Timed::of(&path, limits)?;
        let peer_cells = own.plain_z3(limits)?.map_or("|".to_owned(), |peer| {
            format!("{} | {:.1}", table::time(peer), peer.div_duration_f64(own.time))
        });
        let name = path.file_stem().unwrap_or_default().display();
        println!("| {name} | {} | {} | {peer_cells} |", own.verdict, table::time(own.time));
    }
    Ok(())
}

pub fn merge_files(folders: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for folder in folders.iter().map(AsRef::as_ref) {
        for entry in
            fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))?
        {
            files.push(entry?.path());
        }
    }
    files.retain(|path| path.extension().is_some_and(|extension| extension == "merge"));
    files.sort();
    if files.is_empty() { Err("those folders hold no .merge file".into()) } else { Ok(files) }
}

/// The scenarios that are labelled `verified`, or not at all.
pub fn right_merges(folders: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>> {
    let mut right = Vec::new();
    for path in merge_files(folders)? {
        let expectation = Scenario::load(&[&path])?.expectation()?.unwrap_or_default();
        right.extend((expectation == Expectation::Verified).then_some(path));
    }
    Ok(right)
}
