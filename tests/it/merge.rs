//! `mergeproof merge`.

use std::fs;

use serde_json::json;

use crate::support::{Finished, Sandbox, snapshot};

const DUPLICATE_FIX: [&str; 3] = [
    "y := 0;\nout[0] := x;\n",
    "// off by one\nx := x + 1;\ny := 0;\nout[0] := x;\n",
    "y := 0;\nx := x + 1; // counts from 1\nout[0] := x;\n",
];

fn sandbox([base, a, b]: [impl AsRef<[u8]>; 3]) -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    [("base.imp", base), ("a.imp", a), ("b.imp", b)]
        .iter()
        .for_each(|(name, file)| sandbox.write(name, file));
    sandbox
}

fn merge(sandbox: &Sandbox, options: &[&str]) -> Finished {
    sandbox.run(&[&["merge", "base.imp", "a.imp", "b.imp"], options].concat())
}

/// Runs as a merge driver does, and gives what is left in A's file.
fn drive(files: [&str; 3], options: &[&str], status: i32) -> String {
    let sandbox = sandbox(files);
    merge(&sandbox, &[&["-o", "a.imp"], options].concat()).exits(status);
    fs::read_to_string(sandbox.path("a.imp")).unwrap()
}

#[test]
fn a_fix_that_both_made_is_applied_once() {
    let run = merge(&sandbox(DUPLICATE_FIX), &[]).exits(0);
    assert_eq!(run.stdout, DUPLICATE_FIX[1]);
    snapshot("merge/left-out", &run.stderr);
}

#[test]
fn json_holds_the_merge_and_what_it_leaves_out() {
    let report = merge(&sandbox(DUPLICATE_FIX), &["--format", "json"]).exits(0).json();
    assert_eq!([&report["verdict"], &report["textual_merge"]], ["verified", "wrong"]);
    assert_eq!(report["merge"], DUPLICATE_FIX[1]);
    let edit = json!({
        "variant": "b", "kind": "addition", "text": "x := x + 1;", "file": "b.imp", "line": 2, "column": 1
    });
    assert_eq!(report["left_out"], json!([edit]));
}

#[test]
fn incompatible_variants_are_told_apart_from_finding_nothing() {
    let incompatible = sandbox(["out[0] := x;\n", "out[0] := x + y;\n", "out[0] := x - y;\n"]);
    let run = merge(&incompatible, &[]).exits(1);
    assert_eq!(run.stdout, "");
    snapshot("merge/incompatible", &run.stderr);
    let report = merge(&incompatible, &["--format=json"]).exits(1).json();
    assert_eq!(report["conflict"]["kind"], "incompatible-variants");

    // A right merge would have to swap back, or use a new name.
    let swapping =
        sandbox(["", "x, y := y, x;\nout[0] := x;\n", "x, y := f(y), g(x);\nout[1] := y;\n"]);
    merge(&swapping, &[]).exits(1).says("no merge found").says("a right merge may still exist");
    assert_eq!(merge(&swapping, &["--format=json"]).json()["verdict"], "unknown");
}

#[test]
fn with_no_merge_both_variants_are_left_between_markers() {
    let left = drive(["out[0] := 0;", "out[0] := 1;", "out[0] := 2;"], &[], 1);
    snapshot("merge/markers", &left);
}

#[test]
fn a_clean_merge_that_is_wrong_is_marked_too() {
    let files = ["0;\n\ny := 0", "1;\n\ny := 0", "0;\n\ny := 2"]
        .map(|s| format!("x := {s};\nout[0] := x + y;\n"));
    let left = drive(files.each_ref().map(String::as_str), &[], 1);
    snapshot("merge/markers-above-clean-lines", &left);
}

#[test]
fn nothing_is_lost_when_a_file_does_not_parse_or_time_runs_out() {
    for (a, options, status) in
        [("out[0] := (1\n", &[][..], 2), ("out[0] := 1;\n", &["--timeout=0"], 1)]
    {
        let left = drive(["", a, "out[1] := 2;\n"], options, status);
        assert!(["<<<<<<<", a, "out[1] := 2;\n"].iter().all(|part| left.contains(part)), "{left}");
    }
    let left = drive(["\0\0\0", "\0\0\0a", "\0\0\0b"], &[], 2);
    assert!(left.contains("\0a\n") && left.contains("\0b\n"), "{left}");
}

#[test]
fn nothing_is_lost_when_the_solver_is_missing() {
    let options = ["--strategy=product", "--solver=./no-such-solver"];
    let left = drive(["", "out[0] := 1;\n", "out[1] := 2;\n"], &options, 4);
    assert!(["<<<<<<<", "out[0] := 1;", "out[1] := 2;"].iter().all(|part| left.contains(part)));
}

#[test]
fn a_missing_file_leaves_the_output_alone() {
    let sandbox = Sandbox::with(&[("base.imp", ""), ("a.imp", "x++;")]);
    merge(&sandbox, &["-o", "a.imp"]).exits(2).says("cannot read `b.imp`");
    assert_eq!(fs::read(sandbox.path("a.imp")).unwrap(), b"x++;");
}

#[test]
fn the_merge_is_saved_as_the_variants_were() {
    let utf16 = |text: &str| -> Vec<u8> {
        format!("\u{feff}{}", text.replace('\n', "\r\n"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    let sandbox = sandbox(["// é\n", "// é\nout[0] := 1;\n", "// é\nout[1] := 2;\n"].map(utf16));
    merge(&sandbox, &["-o", "merge.imp"]).exits(0);
    let expected = utf16("// é\nout[0] := 1;\nout[1] := 2;\n");
    assert_eq!(fs::read(sandbox.path("merge.imp")).unwrap(), expected);
}

#[test]
fn the_options_choose_the_outputs() {
    let sandbox = sandbox(["x := 0;\n", "x := 1;\n", "x := 2;\n"]);
    merge(&sandbox, &["--observe", "x"]).exits(1).says("A and B change x to different values");
    merge(&sandbox, &["--deny-warnings"]).exits(3).says("no-outputs");
}
