//! Installing the pinned Z3 from the Z3 team's own wheel.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::{Mutex, PoisonError};
use std::{fs, io};

use super::error::{SolverError, excerpt};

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
    download(staging.path())?;

    let fetched = program_in(&staging.path().join("bin"));
    move_libraries(&staging.path().join("z3").join("lib"), &directory).map_err(cannot_write)?;
    // It is tried where it will stand, beside its libraries, under a name that nothing looks for.
    let on_trial = tempfile::Builder::new()
        .suffix(EXE_SUFFIX)
        .make_in(&directory, |path| fs::rename(&fetched, path))
        .map_err(|error| format!("the wheel gave no z3 program: {error}"))?;
    succeed(Command::new(on_trial.path()).arg("--version"))
        .map_err(|cause| format!("the z3 of the wheel does not run: {cause}"))?;
    let program = program_in(&directory);
    match fs::rename(on_trial.path(), &program) {
        Ok(()) => Ok(program),
        // Windows refuses to replace a copy that another process installed and is running.
        Err(error) => installed().ok_or_else(|| cannot_write(error)),
    }
}

/// Unpacks the wheel into an empty directory, wherever the user's pip would put a package.
fn download(target: &Path) -> Result<(), String> {
    let command = |words: &[&str]| {
        let mut command = Command::new(words[0]);
        // Python would take a `pip.py` in the current directory for pip.
        command.args(&words[1..]).current_dir(target);
        command
    };
    let mut pips = PIPS.into_iter();
    let words = pips.find(|words| succeed(command(words).arg("--version")).is_ok());
    let mut pip = command(words.ok_or("pip was not found (on Debian, `apt install python3-pip`)")?);
    pip.envs([("PIP_REQUIRE_VIRTUALENV", "0"), ("PIP_REQUIRE_VENV", "0")])
        .args(["install", "--quiet", "--no-input", "--disable-pip-version-check"])
        .args(["--no-user", "--prefix="])
        .args(cfg!(unix).then_some("--root=/"))
        .args(["--no-deps", "--no-compile", "--only-binary=:all:", "--target"])
        .arg(target)
        .arg(format!("z3-solver=={Z3_VERSION}"));
    succeed(&mut pip).map_err(|cause| {
        if cause.contains("No matching distribution") {
            format!(
                "pip has no wheel for this {ARCH} {OS} system, or cannot reach its index ({cause})"
            )
        } else {
            format!("pip failed: {cause}")
        }
    })
}

/// On Windows the program needs the wheel's C++ runtime beside it.
fn move_libraries(from: &Path, to: &Path) -> io::Result<()> {
    for entry in fs::read_dir(from).into_iter().flatten() {
        let name = entry?.file_name();
        if Path::new(&name).extension() == Some("dll".as_ref()) {
            let moved = fs::rename(from.join(&name), to.join(&name));
            // Another installation's copy cannot be replaced while it is in use.
            moved.or_else(|error| if to.join(&name).exists() { Ok(()) } else { Err(error) })?;
        }
    }
    Ok(())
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
