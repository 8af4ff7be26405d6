//! Commands, options and exit statuses.

use std::process::Stdio;

use crate::scenarios::{OUT_OF_REACH, RESPELLED, RIGHT, TWICE};
use crate::support::{Finished, Sandbox, snapshot};

const FOUR: [(&str, &str); 4] = [
    ("four/base.imp", "out[0] := x;"),
    ("four/a.imp", "out[0] := x + 1;"),
    ("four/b.imp", "out[0] := x;"),
    ("four/merge.imp", "// expect: conflict\nout[0] := x;"),
];

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with(&FOUR);
    sandbox.write("right.merge", RIGHT);
    sandbox.write("twice.merge", TWICE);
    sandbox
}

#[test]
fn each_verdict_has_its_status() {
    let sandbox = sandbox();
    sandbox.write("hard.merge", OUT_OF_REACH);
    sandbox.run(&["verify", "right.merge"]).exits(0).says("verified");
    sandbox.run(&["verify", "twice.merge"]).exits(1).says("conflict");
    sandbox.run(&["verify", "absent.merge"]).exits(2).says("absent.merge");
    sandbox.run(&["verify", "hard.merge", "--timeout", "0.3"]).exits(3).says("unknown");
}

#[test]
fn a_scenario_is_a_directory_or_four_paths() {
    let sandbox = sandbox();
    let [base, a, b, merge] = FOUR.map(|(name, _)| name);
    sandbox.run(&["verify", "four"]).exits(1);
    sandbox.run(&["verify", base, a, b, merge]).exits(1);
    sandbox.run(&["verify", base, a, b, a]).exits(0);
    sandbox.run(&["verify", base, a, b]).exits(2);
}

#[test]
fn bad_options_are_bad_usage() {
    let sandbox = sandbox();
    for (option, value) in [
        ("--timeout", "-1"),
        ("--timeout", "NaN"),
        ("--strategy", "guess"),
        ("--format", "csv"),
        ("--observe", "absent"),
        ("--ignore", "absent"),
        ("--invariant", "x@a +"),
    ] {
        sandbox.run(&["verify", "right.merge", option, value]).exits(2).says(value);
    }
    sandbox.run(&[]).exits(2).says("Usage");
}

#[test]
fn a_timeout_may_be_as_large_as_one_likes() {
    let sandbox = Sandbox::with(&[("s.merge", RESPELLED)]);
    for seconds in ["1e9", "1e18", "inf"] {
        sandbox.run(&["verify", "s.merge", "--timeout", seconds]).exits(0);
    }
}

#[test]
fn observe_and_ignore_decide_the_verdict() {
    let text = "base { t := 0; } a { t := 1; } b { t := 0; } merge { t := 0; out[0] := out[0]; }";
    let sandbox = sandbox();
    sandbox.write("t.merge", text);
    sandbox.run(&["verify", "t.merge"]).exits(0);
    sandbox.run(&["verify", "t.merge", "--observe", "t"]).exits(1);
    sandbox.run(&["verify", "twice.merge", "--ignore", "out"]).exits(0);
}

#[test]
fn denied_warnings_fail_only_a_verified_merge_that_has_some() {
    let sandbox = sandbox();
    sandbox.write("empty.merge", "base { } a { } b { } merge { }");
    sandbox.run(&["verify", "empty.merge"]).exits(0).says("no-outputs");
    sandbox.run(&["verify", "empty.merge", "--deny-warnings"]).exits(3);
    sandbox.run(&["test", "empty.merge", "--deny-warnings"]).exits(3);
    sandbox.run(&["verify", "right.merge", "--deny-warnings"]).exits(0);
    sandbox.run(&["verify", "twice.merge", "--deny-warnings"]).exits(1);
}

#[test]
fn colour_is_for_terminals_and_yields_to_no_color() {
    let sandbox = sandbox();
    for scenario in ["twice.merge", "absent.merge"] {
        let has_colour = |variables: &[(&str, &str)]| {
            let mut command = sandbox.command(&["verify", scenario]);
            let finished = Finished::of(command.envs(variables.iter().copied()));
            (finished.stdout + &finished.stderr).contains('\x1b')
        };
        assert!(!has_colour(&[]));
        assert!(has_colour(&[("CLICOLOR_FORCE", "1")]));
        assert!(!has_colour(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
        assert!(!has_colour(&[("CLICOLOR_FORCE", "0")]));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn clicolor_0_turns_colour_off_on_a_terminal() {
    for (value, has_colour) in [("1", true), ("0", false)] {
        let sandbox = sandbox();
        let mut terminal = sandbox.program("python3");
        terminal.args(["-c", "import pty, sys; pty.spawn(sys.argv[1:])", crate::support::BINARY]);
        terminal.args(["verify", "absent.merge"]).env("TERM", "xterm").env("CLICOLOR", value);
        let shown = Finished::of(&mut terminal).says("no such file").stdout;
        assert_eq!(shown.contains("\x1b[0m"), has_colour, "{shown:?}");
    }
}

#[test]
fn no_csv_cell_starts_a_formula() {
    let sandbox =
        Sandbox::with(&[("=1+1.merge", RIGHT), ("@a.merge", "base {"), ("-b.merge", RIGHT)]);
    let paths = ["--", "=1+1.merge", "@a.merge", "-b.merge"];
    let csv = sandbox.run(&[&["test", "--format=csv"][..], &paths].concat()).exits(2).stdout;
    let rows: Vec<_> = csv::Reader::from_reader(csv.as_bytes()).records().flatten().collect();
    assert_eq!([&rows[0][0], &rows[1][0], &rows[2][0]], ["'=1+1.merge", "'@a.merge", "'-b.merge"]);
    assert!(rows[1].iter().any(|reason| reason.starts_with("'@a.merge:1:")), "{csv}");
    let json = sandbox.run(&["test", "--format=json", "=1+1.merge"]).json();
    assert_eq!(json["scenarios"][0]["scenario"], "=1+1.merge");
}

#[test]
fn a_closed_pipe_changes_no_status() {
    let sandbox = sandbox();
    for (args, status) in [
        (["verify", "twice.merge"], 1),
        (["test", "."], 0),
        (["diff", "four"], 0),
        (["product", "four"], 0),
        (["run", "four"], 0),
        (["completions", "bash"], 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let finished = Finished::of(sandbox.command(&args).stdout(Stdio::from(writer)));
        assert_eq!(finished.exits(status).stderr, "");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn lost_output_is_not_success() {
    let full = std::fs::File::create("/dev/full").unwrap();
    Finished::of(sandbox().command(&["diff", "four"]).stdout(full)).exits(2).says("cannot write");
}

#[test]
fn the_diff_of_four_files_is_a_scenario() {
    let sandbox = sandbox();
    let [base, a, b, merge] = FOUR.map(|(name, _)| name);
    sandbox.write("diff.merge", sandbox.run(&["diff", base, a, b, merge]).exits(0).stdout);
    sandbox.run(&["verify", "diff.merge"]).exits(1);
    sandbox.run(&["diff", base, a]).exits(0).says("<?>");
    sandbox.run(&["diff", "one.imp", "two.imp"]).exits(2).says("one.imp").says("two.imp");
}

#[test]
fn test_gives_rows_in_a_stable_order() {
    let sandbox = sandbox();
    let csv = sandbox.run(&["test", ".", "right.merge", "--format", "csv"]).exits(0).stdout;
    let without_time = |line: &str| {
        let mut fields: Vec<&str> = line.split(',').collect();
        fields.remove(8);
        fields.join(",") + "\n"
    };
    snapshot("cli/test-csv", &csv.lines().map(without_time).collect::<String>());

    let json = sandbox.run(&["test", ".", "--format", "json", "--jobs", "3"]).exits(0).json();
    let rows = json["scenarios"].as_array().unwrap();
    let verdicts: Vec<_> = rows.iter().map(|row| &row["verdict"]).collect();
    assert_eq!(verdicts, ["conflict", "verified", "conflict"]);
}

#[test]
fn test_fails_on_a_wrong_verdict_a_wrong_kind_or_unknown() {
    let sandbox = Sandbox::with(&[
        ("unmarked.merge", TWICE.split_once('\n').unwrap().1),
        ("kind.merge", &TWICE.replace("lost-change", "new-behaviour")),
        ("hard.merge", OUT_OF_REACH),
    ]);
    sandbox.run(&["test", "unmarked.merge"]).exits(1).says("expected verified");
    sandbox.run(&["test", "kind.merge"]).exits(1).says("expected conflict new-behaviour");
    sandbox.run(&["test", "hard.merge", "--timeout", "0.2"]).exits(1).says("1 unknown");
}

#[test]
fn over_several_scenarios_the_gravest_status_wins() {
    let sandbox = Sandbox::with(&[
        ("mismatch.merge", TWICE.split_once('\n').unwrap().1),
        ("solver.merge", RESPELLED),
    ]);
    let args = ["test", ".", "--solver", "./absent"];
    sandbox.run(&args).exits(4).says("0 passed, 2 failed");
    sandbox.write("bad.merge", "base {");
    sandbox.run(&args).exits(2).says("0 passed, 3 failed");
}

#[test]
fn test_of_nothing_is_an_error() {
    Sandbox::with(&[("notes.txt", "")]).run(&["test", "."]).exits(2).says("no scenario");
}

#[cfg(unix)]
#[test]
fn test_is_not_trapped_by_a_link_to_a_parent() {
    let sandbox = sandbox();
    std::os::unix::fs::symlink("..", sandbox.path("four/up")).unwrap();
    sandbox.run(&["test", "."]).exits(0).says("3 passed");
}

#[cfg(unix)]
#[test]
fn test_follows_links_once_skips_what_is_hidden_and_reports_a_broken_link() {
    let sandbox =
        Sandbox::with(&[(".all/s.merge", RIGHT), (".all/.old/s.merge", ""), (".all/.s.merge", "")]);
    sandbox.write("other/t.merge", RIGHT);
    for (link, target) in [("one", "../other"), ("two", "../other"), ("junk", "absent")] {
        std::os::unix::fs::symlink(target, sandbox.path(".all").join(link)).unwrap();
    }
    sandbox.run(&["test", ".all"]).exits(0).says("2 passed").says(".all/one/t.merge");
    std::os::unix::fs::symlink("absent", sandbox.path(".all/gone.merge")).unwrap();
    sandbox.run(&["test", ".all", "typo"]).exits(2).says("2 passed, 2 failed");
}

#[cfg(unix)]
#[test]
fn the_timeout_covers_a_file_that_never_arrives() {
    let (reader, _writer) = std::io::pipe().unwrap();
    let sandbox = sandbox();
    let mut command = sandbox.command(&["verify", "/dev/stdin", "--timeout=0.1", "--format=json"]);
    let report = Finished::of(command.stdin(reader)).exits(3).says("reading the files").json();
    assert_eq!(report["verdict"], "unknown");
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish"] {
        sandbox().run(&["completions", shell]).exits(0).says("emit-smt");
    }
}
