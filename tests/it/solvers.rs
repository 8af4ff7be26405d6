//! Finding and installing solvers, and coping with those that misbehave.

#![cfg(unix)]

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, thread};

use crate::scenarios::{RESPELLED, RIGHT, TWICE};
use crate::support::{BINARY, Finished, Sandbox, project_path, usual_solver};

fn sandbox() -> Sandbox {
    Sandbox::with(&[("s.merge", RESPELLED), ("right.merge", RIGHT), ("twice.merge", TWICE)])
}

fn mock(name: &str) -> PathBuf {
    project_path("tests/fixtures/solvers").join(format!("z3-{name}"))
}

/// Starts a command whose standard error is also descriptor 3, which every process under it
/// inherits. So that stream ends only once all of them have.
fn start(sandbox: &Sandbox, solver: &str, args: &[&str]) -> Child {
    start_in(sandbox.program("sh"), solver, args)
}

fn start_in(mut shell: Command, solver: &str, args: &[&str]) -> Child {
    shell
        .args(["-c", r#"exec "$0" "$@" 3>&2"#, BINARY])
        .args(args)
        .arg("--solver")
        .arg(mock(solver));
    shell.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// The mocks sleep for twice as long as this waits.
fn finish_leaving_no_process(child: Child) -> Finished {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(child.wait_with_output().unwrap()));
    receiver.recv_timeout(Duration::from_secs(60)).expect("a process was left behind").into()
}

#[test]
fn a_broken_solver_is_exit_4_with_the_cause() {
    for (solver, cause) in [
        ("dies", "(exit status: 7): out of memory"),
        ("crashes", "signal: 9"),
        ("nonsense", r"unexpected reply: perhaps\u{1b}[2J"),
        ("unbalanced", "unmatched `)`"),
        ("floods", "nested too deeply"),
        ("error", "unknown sort"),
    ] {
        let sandbox = sandbox();
        let child = start(&sandbox, solver, &["verify", "s.merge"]);
        finish_leaving_no_process(child).exits(4).says(cause).says(solver);
    }
}

#[test]
fn a_solver_that_gives_no_answer_is_unknown() {
    for solver in ["hangs", "stubborn", "gives-up"] {
        for (command, status) in [("verify", 3), ("test", 1)] {
            let sandbox = sandbox();
            let child = start(&sandbox, solver, &[command, "s.merge", "--timeout", "0.5"]);
            finish_leaving_no_process(child).exits(status).says("unknown");
        }
    }
}

fn signal_once_started(child: &mut Child, signal: &str) {
    let mut line = String::new();
    BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert_eq!(line, "started\n");
    let kill = format!("kill -{signal} {}", child.id());
    Finished::of(Command::new("sh").args(["-c", &kill])).exits(0);
}

#[test]
fn no_solver_outlives_a_signal() {
    // The tests may themselves be running under `nohup`.
    let ignores_hang_up =
        Command::new("sh").args(["-c", "kill -HUP $$"]).status().unwrap().success();
    let hang_up = (!ignores_hang_up).then_some(("test", "HUP"));
    for (command, signal) in
        [("verify", "INT"), ("verify", "TERM"), ("test", "INT")].into_iter().chain(hang_up)
    {
        let sandbox = sandbox();
        let mut child = start(&sandbox, "stubborn", &[command, "s.merge", "--timeout", "100"]);
        signal_once_started(&mut child, signal);
        assert_eq!(finish_leaving_no_process(child).exits(130).stdout, "");
    }
}

#[test]
fn under_nohup_a_hang_up_is_ignored_and_other_signals_are_not() {
    for (signal, timeout, status) in [("HUP", "--timeout=3", 3), ("TERM", "--timeout=100", 130)] {
        let sandbox = sandbox();
        let mut shell = sandbox.program("nohup");
        shell.arg("sh").stdin(Stdio::null());
        let mut child = start_in(shell, "stubborn", &["verify", "s.merge", timeout]);
        signal_once_started(&mut child, signal);
        finish_leaving_no_process(child).exits(status);
    }
}

/// A machine with an empty home, and with only the sandbox's `bin` on its PATH.
fn on_a_new_machine(sandbox: &Sandbox, args: &[&str]) -> Command {
    let mut command = sandbox.command(args);
    command.env_remove("MERGEPROOF_SOLVER").env_remove("XDG_DATA_HOME");
    command.env("HOME", sandbox.path("home")).env("PATH", sandbox.path("bin"));
    command.env("REAL_PATH", env::var_os("PATH").unwrap()).env("PIP_LOG", sandbox.path("pip.log"));
    command
}

fn put_on_path(sandbox: &Sandbox, name: &str, program: PathBuf) {
    fs::create_dir_all(sandbox.path("bin")).unwrap();
    symlink(program, sandbox.path("bin").join(name)).unwrap();
}

/// An empty `real_solver` makes pip fail.
fn installing(sandbox: &Sandbox, real_solver: impl Into<OsString>) -> Command {
    let mut command = on_a_new_machine(sandbox, &["verify", "s.merge", "--install-solver"]);
    command.env("REAL_SOLVER", real_solver.into());
    command
}

fn with_pip() -> Sandbox {
    let sandbox = sandbox();
    put_on_path(&sandbox, "python3", project_path("tests/fixtures/pip/python3"));
    sandbox
}

#[test]
fn with_no_solver_only_a_goal_that_needs_one_fails_and_nothing_is_downloaded() {
    let sandbox = with_pip();
    let verify = |scenario| Finished::of(&mut on_a_new_machine(&sandbox, &["verify", scenario]));
    verify("right.merge").exits(0);
    verify("twice.merge").exits(1);
    verify("s.merge").exits(4).says("--install-solver").says("apt install z3");
    assert!(!sandbox.path("pip.log").exists());
}

#[test]
fn solvers_are_looked_for_in_order() {
    let sandbox = with_pip();
    let verify = |options: &[&str], variable: &str| {
        let mut command = on_a_new_machine(&sandbox, &["verify", "s.merge"]);
        Finished::of(command.args(options).env("MERGEPROOF_SOLVER", variable))
    };
    Finished::of(&mut installing(&sandbox, usual_solver())).exits(0);
    put_on_path(&sandbox, "cvc5", mock("dies"));
    put_on_path(&sandbox, "z3", mock("dies"));
    verify(&["--solver", "./option"], "./variable").exits(4).says("./option");
    verify(&[], "./variable").exits(4).says("./variable");
    verify(&[], "").exits(0);
    fs::remove_dir_all(sandbox.path("home")).unwrap();
    verify(&[], "").exits(4).says("bin/z3");
    fs::remove_file(sandbox.path("bin/z3")).unwrap();
    verify(&[], "").exits(4).says("bin/cvc5");
}

#[test]
fn a_solver_under_another_name_is_recognised() {
    let sandbox = sandbox();
    put_on_path(&sandbox, "prover", crate::support::solver_path());
    sandbox.run(&["verify", "s.merge", "--solver", "bin/prover"]).exits(0);
}

#[test]
fn several_installations_may_run_at_once_and_a_later_one_does_nothing() {
    let sandbox = with_pip();
    let z3 = usual_solver();
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| Finished::of(&mut installing(&sandbox, &z3)).exits(0));
        }
    });
    let log = fs::read_to_string(sandbox.path("pip.log")).unwrap();
    assert!(log.lines().all(|line| line.ends_with(" z3-solver==5.5.0.0")), "{log}");
    Finished::of(&mut installing(&sandbox, "")).exits(0);
}

#[test]
fn a_failed_installation_says_why_and_leaves_no_solver() {
    Finished::of(&mut installing(&sandbox(), "")).exits(4).says("pip was not found");
    let sandbox = with_pip();
    Finished::of(&mut installing(&sandbox, ""))
        .exits(4)
        .says("no wheel for this")
        .says("No matching distribution")
        .says("apk add z3");
    Finished::of(&mut installing(&sandbox, mock("dies"))).exits(4).says("does not run");
    let mut verify = on_a_new_machine(&sandbox, &["verify", "s.merge"]);
    Finished::of(&mut verify).exits(4).says("none was found");
}

fn installed_files(sandbox: &Sandbox) -> Vec<String> {
    let entries = walkdir::WalkDir::new(sandbox.path("home")).sort_by_file_name().into_iter();
    let files = entries.map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    files.map(|file| file.file_name().to_string_lossy().into_owned()).collect()
}

#[test]
fn the_libraries_that_windows_needs_stay_beside_the_program() {
    let sandbox = with_pip();
    Finished::of(&mut installing(&sandbox, usual_solver())).exits(0);
    assert_eq!(installed_files(&sandbox), ["vcomp140.dll", "z3"]);
}

/// With the real pip, and a small wheel in place of the index.
#[test]
fn neither_the_current_directory_nor_pips_places_reach_an_installation() {
    let python = |sandbox: &Sandbox, args: &[&str]| sandbox.program("python3").args(args).output();
    let sandbox = sandbox();
    if !python(&sandbox, &["-m", "pip", "--version"]).is_ok_and(|output| output.status.success()) {
        return eprintln!("skipped: there is no pip");
    }
    let (info, data) = ("z3_solver-5.5.0.0.dist-info", "z3_solver-5.5.0.0.data");
    let metadata = "Metadata-Version: 2.1\nName: z3-solver\nVersion: 5.5.0.0\n";
    sandbox.write(&format!("{info}/METADATA"), metadata);
    sandbox.write(&format!("{info}/WHEEL"), "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n");
    sandbox.write(&format!("{info}/RECORD"), "");
    let program = format!("{data}/data/bin/z3");
    sandbox.write(&program, format!("#!/bin/sh\nexec '{}' \"$@\"\n", usual_solver().display()));
    fs::set_permissions(sandbox.path(&program), fs::Permissions::from_mode(0o755)).unwrap();
    python(&sandbox, &["-m", "zipfile", "-c", "z3_solver-5.5.0.0-py3-none-any.whl", info, data])
        .unwrap();
    let interpreter = python(&sandbox, &["-c", "import sys; print(sys.executable)"]).unwrap();
    let interpreter = Finished::from(interpreter).stdout;
    sandbox.write("bin/python3", format!("#!/bin/sh\nexec '{}' \"$@\"\n", interpreter.trim()));
    fs::set_permissions(sandbox.path("bin/python3"), fs::Permissions::from_mode(0o755)).unwrap();

    sandbox.write("pip.py", "raise SystemExit('this is not pip')\n");
    let elsewhere = sandbox.path("elsewhere");
    let places = format!("prefix = {0}\nroot = {0}\nuser = true\n", elsewhere.display());
    sandbox.write("pip.conf", format!("[install]\n{places}"));
    let mut command = installing(&sandbox, "");
    command.env("PIP_CONFIG_FILE", sandbox.path("pip.conf")).env("PIP_REQUIRE_VIRTUALENV", "true");
    command.env("PIP_NO_INDEX", "1").env("PIP_FIND_LINKS", sandbox.path(""));
    Finished::of(command.env("PIP_NO_CACHE_DIR", "1")).exits(0);
    assert_eq!(installed_files(&sandbox), ["z3"]);
    assert!(!elsewhere.exists());
}

#[test]
fn each_emitted_query_gets_its_recorded_answer_from_plain_z3() {
    let sandbox = sandbox();
    let (paper, lockstep) =
        (project_path("examples/paper"), project_path("examples/loops/lockstep.merge"));
    let mut answers = Vec::new();
    for strategy in ["auto", "compositional", "product"] {
        let mut test =
            sandbox.command(&["test", ".", "--strategy", strategy, "--emit-smt", strategy]);
        Finished::of(test.arg(&paper).arg(&lockstep));
        let list = |directory| fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
        for query in list(sandbox.path(strategy)).flat_map(list) {
            let text = fs::read_to_string(&query).unwrap();
            let (_, rest) = text.split_once("(set-info :status ").unwrap();
            let (recorded, _) = rest.split_once(')').unwrap();
            if recorded != "unknown" {
                let answer = Finished::of(Command::new(usual_solver()).arg(&query)).exits(0);
                assert_eq!(answer.stdout.trim(), recorded, "{text}");
                answers.push(recorded.to_owned());
            }
        }
    }
    assert!(["sat", "unsat"].iter().all(|answer| answers.iter().any(|each| each == answer)));
}

#[test]
fn a_directory_for_queries_that_cannot_be_made_is_bad_usage() {
    sandbox()
        .run(&["verify", "s.merge", "--emit-smt", "s.merge/queries"])
        .exits(2)
        .says("cannot write");
}
