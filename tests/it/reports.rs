//! The report for people.

use std::fs;

use crate::scenarios::{OUT_OF_REACH, RIGHT, TWICE};
use crate::support::{Sandbox, project_path, snapshot};

fn report(scenario: &str, options: &[&str], status: i32) -> String {
    let args = [&["verify", "s.merge"], options].concat();
    Sandbox::with(&[("s.merge", scenario)]).run(&args).exits(status).stdout
}

fn example(name: &str) -> String {
    fs::read_to_string(project_path("examples").join(name).with_extension("merge")).unwrap()
}

const CHANGED_PROCEDURE: &str = r#"
proc send(message) {
    sent[count] := message;
    count++;
}
observe sent;
base  { send(x); }
a     { proc send(message) { if (message == "it's empty") { return; } sent[count] := message; count++; }
        send(x); }
b     { send(x); }
merge { send(x); }
"#;

const LONG_TABLES: &str = "
shared {
    for (i := 0; i < 40; i++) { assume q[i] > 0 && f(i, q[i]) > 0; }
    <?>
}
base { t := 0; } a { t := 1; } b { t := 0; } merge { t := 0; }
";

#[test]
fn verdicts() {
    snapshot("reports/verified", &report(RIGHT, &[], 0));
    snapshot("reports/lost-change", &report(TWICE, &[], 1));
    snapshot("reports/new-behaviour", &report(&example("paper/new-behaviour"), &[], 1));
    snapshot("reports/incompatible", &report(&example("basics/incompatible-variants"), &[], 1));
    snapshot("reports/unknown", &report(OUT_OF_REACH, &["--strategy=compositional"], 3));
}

#[test]
fn only_the_edits_that_matter_are_blamed_each_in_its_own_file() {
    let sandbox = Sandbox::with(&[
        ("base.imp", "log := 0;\nx := 1;\nguard := 1;\nout[0] := x + guard;\n"),
        ("a.imp", "log := 1;\nx := 1;\nguard := 1;\nx := x * 5;\nout[0] := x + guard;\n"),
        ("b.imp", "log := 2;\nx := 1;\nguard := 1;\nout[0] := x + guard;\n"),
        ("merge.imp", "log := 3;\nx := 1;\nguard := 1;\nout[0] := x + guard;\n"),
    ]);
    let finished = sandbox.run(&["verify", "base.imp", "a.imp", "b.imp", "merge.imp"]).exits(1);
    snapshot("reports/four-files", &finished.stdout);
}

#[test]
fn an_edit_inside_a_procedure_is_blamed_and_text_is_shown_as_text() {
    snapshot("reports/procedure", &report(CHANGED_PROCEDURE, &[], 1));
}

#[test]
fn a_long_table_becomes_a_default() {
    snapshot("reports/defaults", &report(LONG_TABLES, &["--observe=t"], 1));
}

#[test]
fn huge_numbers_are_clipped_everywhere_but_in_the_command() {
    let huge = "7".repeat(500);
    let text =
        format!("base {{}} a {{}} b {{}} merge {{ if (x == {huge}) {{ out[x] := x * x; }} }}");
    let report = report(&text, &[], 1);
    let long: Vec<&str> = report.lines().filter(|line| line.chars().count() > 200).collect();
    assert!(long.len() == 1 && long[0].contains(&format!("--set x={huge}")), "{report}");
}

#[test]
fn all_outputs() {
    let text = "observe s, t, u;
base  { s := 0; t := 0; u := 0; }
a     { s := 1; t := 0; u := 0; }
b     { s := 0; t := 1; u := 0; }
merge { s := 0; t := 1; u := 2; }";
    snapshot("reports/all-outputs", &report(text, &["--all-outputs", "--ignore=out"], 1));
}

#[test]
fn explanations() {
    for strategy in ["auto", "compositional"] {
        let options = ["--explain", "--strategy", strategy];
        let text = report(&example("loops/lockstep"), &options, 0);
        snapshot(&format!("reports/explain-{strategy}"), &text);
    }
}

#[test]
fn a_false_hint_is_reported_as_dropped() {
    let options = ["--strategy=compositional", "--invariant", "i@a == i@base + 7"];
    let text = report(&example("loops/lockstep"), &options, 0);
    assert!(text.contains("`i@a == i@base + 7` was dropped because"), "{text}");
}

#[test]
fn warnings() {
    for kind in
        ["vacuous", "merge-does-not-finish", "no-outputs", "edit-reaches-no-output", "suspect-name"]
    {
        let sandbox = Sandbox::with(&[("s.merge", &example(&format!("warnings/{kind}")))]);
        let finished = sandbox.run(&["verify", "s.merge"]).says(&format!("warning[{kind}]"));
        snapshot(&format!("reports/warning-{kind}"), &finished.stdout);
    }
}

#[cfg(unix)]
#[test]
fn the_printed_command_reproduces_the_conflict_in_a_shell() {
    use crate::support::{BINARY, Finished};

    let functions = fs::read_to_string(project_path("tests/fixtures/schema-1/scenario.merge"));
    for (name, scenario, options) in [
        ("it's a $name.merge", CHANGED_PROCEDURE, &[][..]),
        ("no-extension", LONG_TABLES, &["--observe", "t"]),
        ("-dash.merge", &functions.unwrap(), &[]),
    ] {
        let sandbox = Sandbox::with(&[(name, scenario)]);
        let report = sandbox.run(&[&["verify"], options, &["--", name]].concat()).exits(1).stdout;
        let command = report.lines().find_map(|line| line.strip_prefix("  mergeproof ")).unwrap();
        let mut shell = sandbox.program("sh");
        let finished = Finished::of(shell.args(["-c", &format!("\"$0\" {command}"), BINARY]));
        assert_eq!(finished.exits(0).says("conflict (lost-change)").stderr, "");
    }
}
