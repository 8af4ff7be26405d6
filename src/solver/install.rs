//! Installing the pinned Z3 from the Z3 team's own wheel.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::{Mutex, PoisonError};

use super::SolverError;
use super::error::excerpt;

const Z3_VERSION: &str = "5.5.0.0";

/// The ways to run pip, in the order in which they are tried.
const PIPS: [&[&str]; 4] =
    [&["python3", "-m", "pip"], &["python", "-m", "pip"], &["pip3"], &["pip"]];

/// Installs the pinned Z3 into the user's data directory, unless it is there, and gives its path.
///
/// This runs the user's pip, with its configuration, to fetch the `z3-solver` wheel. The program
/// appears by one rename, so several processes may do this at once.
pub fn install() -> Result<PathBuf, SolverError> {
    static ONE_THREAD_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_THREAD_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    match installed() {
        Some(program) => Ok(program),
        None => fetch().map_err(SolverError::installation),
    }
}

pub(super) fn installed() -> Option<PathBuf> {
    which::which(program_in(&directory()?)).ok()
}

fn directory() -> Option<PathBuf> {
    Some(dirs::data_local_dir()?.join("mergeproof").join(format!("z3-{Z3_VERSION}")))
}

fn program_in(directory: &Path) -> PathBuf {
    directory.join(format!("z3{EXE_SUFFIX}"))
}

fn fetch() -> Result<PathBuf, String> {
    let directory = directory().ok_or("there is no home directory to install it in")?;
    let cannot_write = |error| format!("cannot write to {}: {error}", directory.display());
    fs::create_dir_all(&directory).map_err(cannot_write)?;
    let staging = tempfile::tempdir_in(&directory).map_err(cannot_write)?;

    let mut pip = find_pip().ok_or("pip was not found (on Debian, `apt install python3-pip`)")?;
    pip.args(["install", "--quiet", "--no-input", "--disable-pip-version-check", "--no-user"])
        .args(["--no-deps", "--no-compile", "--only-binary=:all:", "--target"])
        .arg(staging.path())
        .arg(format!("z3-solver=={Z3_VERSION}"));
    succeed(&mut pip).map_err(|cause| format!("pip failed: {cause}"))?;

    let fetched = program_in(&staging.path().join("bin"));
    succeed(Command::new(&fetched).arg("--version"))
        .map_err(|cause| format!("the z3 of the wheel does not run: {cause}"))?;
    let program = program_in(&directory);
    match fs::rename(&fetched, &program) {
        Ok(()) => Ok(program),
        // Windows refuses to replace a copy that another process installed and is running.
        Err(error) => installed().ok_or_else(|| cannot_write(error)),
    }
}

fn find_pip() -> Option<Command> {
    let command = |words: &[&str]| {
        let mut command = Command::new(words[0]);
        command.args(&words[1..]);
        command
    };
    PIPS.into_iter().find(|words| succeed(command(words).arg("--version")).is_ok()).map(command)
}

fn succeed(command: &mut Command) -> Result<(), String> {
    let Output { status, stderr, .. } =
        command.stdin(Stdio::null()).output().map_err(|error| error.to_string())?;
    if status.success() {
        return Ok(());
    }
    let stderr = String::from_utf8_lossy(&stderr);
    let last_words = stderr.lines().rfind(|line| !line.trim().is_empty());
    Err(last_words.map_or_else(|| status.to_string(), excerpt))
}
