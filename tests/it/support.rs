//! Running the binary in a scratch directory.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use mergeproof::solver::{SolverChoice, install};
use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_mergeproof");

/// A path within the repository.
pub fn project_path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// The solver named by `MERGEPROOF_SOLVER`, or else [`usual_solver`].
pub fn solver_path() -> PathBuf {
    match std::env::var_os("MERGEPROOF_SOLVER").filter(|solver| !solver.is_empty()) {
        Some(solver) => SolverChoice::named(solver).locate().unwrap_or_else(|e| panic!("{e}")),
        None => usual_solver(),
    }
}

/// The pinned Z3, installed if need be. Where it cannot be, a solver on the `PATH`.
pub fn usual_solver() -> PathBuf {
    static FOUND: LazyLock<PathBuf> = LazyLock::new(|| {
        let on_path = || which::which("z3").or_else(|_| which::which("cvc5"));
        install().or_else(|error| on_path().map_err(|_| error)).unwrap_or_else(|e| panic!("{e}"))
    });
    FOUND.clone()
}

pub fn for_tests() -> SolverChoice {
    SolverChoice::named(solver_path())
}

/// Compares with `snapshots/NAME.snap`.
#[track_caller]
pub fn snapshot(name: &str, text: &str) {
    let (directory, name) = name.rsplit_once('/').unwrap_or(("", name));
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(project_path("snapshots").join(directory));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, text));
}

/// A directory in which commands run, so that their output holds no path of this machine.
pub struct Sandbox(TempDir);

impl Sandbox {
    /// With these files, each a relative path and its text.
    pub fn with(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// Any program, set up to run here with the tests' solver.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("MERGEPROOF_SOLVER", solver_path());
        command.env_remove("NO_COLOR").env_remove("CLICOLOR").env_remove("CLICOLOR_FORCE");
        command
    }

    /// Unless the test sets a time limit, it gets one that a busy machine will not reach.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        let has_limit = args.iter().any(|arg| arg.starts_with("--timeout"));
        match args {
            [name @ ("verify" | "test"), rest @ ..] if !has_limit => {
                command.args([name, "--timeout=120"]).args(rest)
            }
            _ => command.args(args),
        };
        command
    }

    pub fn run(&self, args: &[&str]) -> Finished {
        Finished::of(&mut self.command(args))
    }
}

/// What a command left behind.
#[derive(Debug)]
pub struct Finished {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn of(command: &mut Command) -> Finished {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Finished {
        assert_eq!(self.status, Some(status), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that the words are on one stream or the other.
    #[track_caller]
    pub fn says(self, words: &str) -> Finished {
        let (stdout, stderr) = (&self.stdout, &self.stderr);
        assert!(
            stdout.contains(words) || stderr.contains(words),
            "no {words:?}\n{stdout}\n{stderr}"
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

impl From<Output> for Finished {
    fn from(Output { status, stdout, stderr }: Output) -> Finished {
        let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
        Finished { status: status.code(), stdout: text(stdout), stderr: text(stderr) }
    }
}
