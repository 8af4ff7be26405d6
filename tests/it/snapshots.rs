//! `test` as a user's own harness: snapshots, known limits, and the table of strategies.

use std::fs;

use crate::scenarios::{RESPELLED, RIGHT, TWICE};
use crate::support::{Finished, Sandbox};

const TEST: [&str; 4] = ["test", "suite", "--snapshots", "kept"];

fn blessed() -> Sandbox {
    let sandbox = Sandbox::with(&[("suite/right.merge", RIGHT), ("suite/in/twice.merge", TWICE)]);
    sandbox.run(&TEST).exits(1).says("there is no kept/suite/right.merge.snap").says("--bless");
    assert!(!sandbox.path("kept").exists());
    sandbox.run(&[&TEST[..], &["--bless"]].concat()).exits(0).says("snapshot written");
    sandbox
}

#[test]
fn a_changed_report_is_a_diff_until_it_is_blessed() {
    let sandbox = blessed();
    sandbox.run(&TEST).exits(0);
    sandbox.write("suite/in/twice.merge", TWICE.replace("+ 1", "+ 5"));
    let run = sandbox.run(&TEST).exits(1).says("--- kept/suite/in/twice.merge.snap");
    let changed = |sign: char, words: &str| {
        run.stdout.lines().any(|line| line.trim_start().starts_with(sign) && line.contains(words))
    };
    assert!(changed('-', "x + 1") && changed('+', "x + 5"), "{}", run.stdout);
    let json = sandbox.run(&[&TEST[..], &["--format=json"]].concat()).exits(1).json();
    assert_eq!(json["scenarios"][0]["snapshot"], "changed");
    assert_eq!(json["scenarios"][1]["snapshot"], "same");
    sandbox.run(&[&TEST[..], &["--bless"]].concat()).exits(0);
    sandbox.run(&TEST).exits(0);
}

#[test]
fn a_snapshot_is_the_same_from_any_directory_and_after_an_editor_saves_it() {
    let sandbox = blessed();
    let file = "kept/suite/in/twice.merge.snap";
    let text = fs::read_to_string(sandbox.path(file)).unwrap();
    assert!(text.contains("mergeproof run suite/in/twice.merge"), "{text}");
    sandbox.write(file, format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")));
    let mut inside = sandbox.command(&["test", "twice.merge", "--snapshots", "../../kept/"]);
    let run = Finished::of(inside.current_dir(sandbox.path("suite/in"))).exits(0);
    assert!(!run.stdout.contains("no scenario owns"), "{}", run.stdout);
    let mut absolute = sandbox.command(&["test", "--snapshots"]);
    Finished::of(absolute.args(["kept", "suite"].map(|name| sandbox.path(name)))).exits(0);
}

#[test]
fn a_scenario_outside_the_snapshots_parent_keeps_its_file_inside() {
    let sandbox = Sandbox::with(&[("right.merge", RIGHT)]);
    let run = sandbox.run(&["test", "right.merge", "--snapshots", "far/kept", "--bless"]).exits(0);
    assert!(sandbox.path("far/kept/__/right.merge.snap").is_file());
    assert!(!run.stdout.contains("no scenario owns"), "{}", run.stdout);
}

#[test]
fn files_that_no_scenario_owns_are_reported_and_kept() {
    let sandbox = blessed();
    fs::remove_file(sandbox.path("suite/right.merge")).unwrap();
    sandbox.write("kept/notes.txt", "mine");
    let json = sandbox.run(&[&TEST[..], &["--bless", "--format=json"]].concat()).exits(0).json();
    let unowned = ["kept/notes.txt", "kept/suite/right.merge.snap"];
    assert_eq!(json["unowned_snapshots"], serde_json::json!(unowned));
    assert!(unowned.iter().all(|file| sandbox.path(file).exists()));
    sandbox.run(&TEST).exits(0).says("no scenario owns the snapshot kept/notes.txt");
}

#[test]
fn blessing_does_not_accept_a_wrong_verdict() {
    let sandbox = Sandbox::with(&[("suite/s.merge", &format!("// expect: conflict\n{RIGHT}"))]);
    sandbox.run(&[&TEST[..], &["--bless"]].concat()).exits(1).says("expected conflict");
    sandbox.run(&["test", "suite", "--bless"]).exits(2).says("--snapshots");
    sandbox
        .run(&["test", "suite", "--snapshots", "suite/s.merge"])
        .exits(2)
        .says("not a directory");
}

#[test]
fn with_explain_snapshots_and_json_rows_hold_the_explanation() {
    let sandbox = Sandbox::with(&[("suite/right.merge", RIGHT)]);
    let run = sandbox.run(&[&TEST[..], &["--explain", "--bless", "--format=json"]].concat());
    let row = &run.exits(0).json()["scenarios"][0];
    assert!(row["explanation"][0]["text"].as_str().unwrap().contains("hole"), "{row}");
    let text = fs::read_to_string(sandbox.path("kept/suite/right.merge.snap")).unwrap();
    assert!(text.contains("proof:"), "{text}");
    sandbox.run(&[&TEST[..], &["--explain", "--format=csv"]].concat()).exits(0).says(",same\n");
}

#[test]
fn a_known_limit_passes_until_it_is_lifted() {
    let sandbox = Sandbox::with(&[("s.merge", &format!("// expect: unknown\n{RESPELLED}"))]);
    sandbox.run(&["test", "s.merge", "--timeout=0"]).exits(0);
    sandbox.run(&["test", "s.merge"]).exits(1).says("has been lifted: write `// expect: verified`");
}

#[test]
fn every_strategy_gets_a_row_and_only_autos_can_fail() {
    let text = "shared { x := 2; <?> } base { out[0] := 4; } a { out[0] := 4; }
                b { out[0] := 4; } merge { out[0] := x + x; }";
    let sandbox = Sandbox::with(&[("s.merge", text)]);
    let json = sandbox.run(&["test", "s.merge", "--compare", "--format=json"]).exits(0).json();
    let rows = json["scenarios"].as_array().unwrap();
    let column = |name: &str| rows.iter().map(|row| row[name].clone()).collect::<Vec<_>>();
    assert_eq!(column("strategy"), ["auto", "compositional", "product"]);
    assert_eq!(column("verdict"), ["verified", "unknown", "verified"]);
    assert_eq!(column("solver_queries")[0], 0);
    assert!(column("milliseconds").iter().all(serde_json::Value::is_u64));
    let csv = sandbox.run(&["test", "s.merge", "--compare", "--format=csv"]).exits(0).stdout;
    assert!(csv.starts_with("scenario,strategy,") && csv.lines().count() == 4, "{csv}");
    sandbox.write("s.merge", format!("// expect: conflict\n{text}"));
    sandbox.run(&["test", "s.merge", "--compare"]).exits(1).says("0 passed, 1 failed");
}
