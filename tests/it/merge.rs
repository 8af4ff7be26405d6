//! `mergeproof merge`.

use std::fs;

use serde_json::json;

use crate::support::{Finished, Sandbox, project_path, snapshot};

const DUPLICATE_FIX: [&str; 3] = [
    "y := 0;\nout[0] := x;\n",
    "// off by one\nx := x + 1;\ny := 0;\nout[0] := x;\n",
    "y := 0;\nx := x + 1; // counts from 1\nout[0] := x;\n",
];
const FIXED_ONCE: &str = "// off by one\n// counts from 1\nx := x + 1;\ny := 0;\nout[0] := x;\n";

pub fn sandbox([base, a, b]: [impl AsRef<[u8]>; 3]) -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    [("base.imp", base), ("a.imp", a), ("b.imp", b)]
        .iter()
        .for_each(|(name, file)| sandbox.write(name, file));
    sandbox
}

/// Unless the options set a time limit, there is one that a busy machine will not reach.
pub fn merge(sandbox: &Sandbox, options: &[&str]) -> Finished {
    let mut command =
        sandbox.command(&[&["merge", "base.imp", "a.imp", "b.imp"], options].concat());
    if !options.iter().any(|option| option.starts_with("--timeout")) {
        command.arg("--timeout=120");
    }
    command.env("GIT_CONFIG_GLOBAL", sandbox.path("gitconfig")).env("GIT_CONFIG_NOSYSTEM", "1");
    Finished::of(&mut command)
}

/// Runs as a merge driver does, and gives what is left in A's file.
pub fn drive(files: [&str; 3], options: &[&str], status: i32) -> String {
    let sandbox = sandbox(files);
    merge(&sandbox, &[&["-o", "a.imp"], options].concat()).exits(status);
    fs::read_to_string(sandbox.path("a.imp")).unwrap()
}

#[test]
fn a_fix_that_both_made_is_applied_once() {
    let run = merge(&sandbox(DUPLICATE_FIX), &[]).exits(0);
    assert_eq!(run.stdout, FIXED_ONCE);
    snapshot("merge/left-out", &run.stderr);
}

#[test]
fn json_holds_the_merge_and_what_it_leaves_out() {
    let report = merge(&sandbox(DUPLICATE_FIX), &["--format", "json"]).exits(0).json();
    assert_eq!([&report["verdict"], &report["textual_merge"]], ["verified", "wrong"]);
    assert_eq!(report["merge"], FIXED_ONCE);
    let edit = json!({
        "variant": "b", "kind": "addition", "text": "x := x + 1;", "file": "b.imp", "line": 2, "column": 1,
        "message": "an edit of B is left out, because A adds the same code"
    });
    assert_eq!(report["left_out"], json!([edit]));
    assert_eq!(report["warnings"][0]["kind"], "edit-left-out");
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
    let sandbox = self::sandbox(["", "x := 1;\n", "y := 2;\n"]);
    merge(&sandbox, &["--deny-warnings"]).exits(3).says("no-outputs");
}

#[test]
fn markers_have_gits_size_style_and_labels() {
    let files = ["x := 0;\n", "p++;\nx := 1;\nq++;\n", "p++;\nx := 2;\nq++;\n"];
    let options = ["-o-", "--marker-size=9", "--base-label=old", "--a-label=HEAD", "--b-label=-b"];
    for style in ["merge", "diff3", "zdiff3"] {
        let sandbox = sandbox(files);
        sandbox.write("gitconfig", format!("[merge]\nconflictStyle = {style}\n"));
        let mut git = sandbox.program("git");
        git.args(
            "merge-file -p --marker-size=9 -L HEAD -L old -L -b a.imp base.imp b.imp".split(' '),
        );
        git.args((style != "merge").then(|| format!("--{style}")));
        let gits = Finished::of(git.env("GIT_CONFIG_GLOBAL", sandbox.path("gitconfig"))).exits(1);
        assert_eq!(merge(&sandbox, &options).exits(1).stdout, gits.stdout);
    }
}

#[test]
fn placeholders_that_an_old_git_passes_on_are_no_labels() {
    let options = ["--base-label", "%S", "--a-label", "%X", "--b-label", "%Y"];
    let left = drive(["x := 0;\n", "x := 1;\n", "x := 2;\n"], &options, 1);
    assert_eq!(left, "<<<<<<< ours\nx := 1;\n=======\nx := 2;\n>>>>>>> theirs\n");
}

#[test]
fn a_dash_is_standard_output() {
    let sandbox = sandbox(DUPLICATE_FIX);
    assert_eq!(merge(&sandbox, &["-o", "-"]).exits(0).stdout, FIXED_ONCE);
    assert_eq!(merge(&sandbox, &["-o", "-", "--format=json"]).exits(0).json()["merge"], FIXED_ONCE);
    assert!(!sandbox.path("-").exists());
}

#[test]
fn long_files_that_share_no_line_are_marked_in_full() {
    let file = |name: &str| (0..20_000).map(|n| format!("{name}{n} := 0;\n")).collect::<String>();
    let [base, a, b] = ["o", "a", "b"].map(file);
    let left = drive([&base, &a, &b], &["--timeout=0"], 1);
    assert!(left == format!("<<<<<<< ours\n{a}=======\n{b}>>>>>>> theirs\n"));
}

#[test]
fn the_shipping_example_is_the_clean_textual_merge_that_it_claims_to_be() {
    let read = |name: &str| fs::read_to_string(project_path("examples/basics/shipping").join(name));
    let sandbox = sandbox(["base.imp", "a.imp", "b.imp"].map(|name| read(name).unwrap()));
    let mut git = sandbox.program("git");
    let textual = Finished::of(git.args(["merge-file", "-p", "a.imp", "base.imp", "b.imp"]));
    assert!(read("merge.imp").unwrap().ends_with(&textual.exits(0).stdout));
}

#[cfg(unix)]
#[test]
fn under_git_a_rebase_stops_at_a_clash_with_gits_markers_and_drops_no_commit() {
    let sandbox = Sandbox::with(&[
        (".gitattributes", "*.imp merge=mergeproof conflict-marker-size=12\n"),
        ("gitconfig", "[user]\nname = t\nemail = t@example.org\n[merge]\nconflictStyle = diff3\n"),
    ]);
    let git = |args: &[&str]| {
        let mut git = sandbox.program("git");
        git.env("GIT_CONFIG_GLOBAL", sandbox.path("gitconfig")).env("GIT_CONFIG_NOSYSTEM", "1");
        git.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE");
        Finished::of(git.env("MERGEPROOF", crate::support::BINARY).args(args))
    };
    let commit = |wait: u32| {
        sandbox.write("p.imp", format!("const WAIT = {wait};\nout[0] := x;\n"));
        git(&["add", "-A"]).exits(0);
        git(&["commit", "-qm", "wait"]).exits(0);
    };
    git(&["init", "-qb", "main"]).exits(0);
    let driver = r#""$MERGEPROOF" merge %O %A %B -o %A --name %P --marker-size %L --a-label %X"#;
    git(&["config", "merge.mergeproof.driver", driver]).exits(0);
    commit(10);
    git(&["branch", "side"]).exits(0);
    commit(20);
    git(&["checkout", "-q", "side"]).exits(0);
    commit(30);

    git(&["rebase", "main"]).exits(1).says("the constant `WAIT`");
    let left = fs::read_to_string(sandbox.path("p.imp")).unwrap();
    assert!(left.starts_with("<<<<<<<<<<<< "), "{left}");
    let sides = "= 20;\n|||||||||||| original\nconst WAIT = 10;\n============\nconst WAIT = 30;\n";
    assert!(left.contains(sides), "{left}");
}
