//! What `mergeproof merge` may give, and where it stops.

use std::fs;

use crate::merge::{drive, merge, sandbox};
use crate::support::snapshot;

/// There is no merge, as a driver or otherwise, and the report says these words.
#[track_caller]
fn clashes(files: [&str; 3], words: &str) {
    for [a, b] in [[1, 2], [2, 1]] {
        let sandbox = sandbox([files[0], files[a], files[b]]);
        merge(&sandbox, &["-o", "a.imp", "--allow-left-out"]).exits(1).says(words);
        assert!(fs::read_to_string(sandbox.path("a.imp")).unwrap().contains("<<<<<<<"));
    }
}

/// The driver stops and says these words, and the merge is given to one who allows it.
#[track_caller]
fn leaves_out(files: [&str; 3], words: &str) -> String {
    let sandbox = sandbox(files);
    let given = merge(&sandbox, &[]).exits(0).says("edit-left-out").says(words).stdout;
    merge(&sandbox, &["-o", "./a.imp"]).exits(1).says(words).says("--allow-left-out");
    assert!(fs::read_to_string(sandbox.path("a.imp")).unwrap().contains("<<<<<<<"));
    assert_eq!(drive(files, &["--allow-left-out"], 0), given);
    given
}

fn each(files: &[String; 3]) -> [&str; 3] {
    files.each_ref().map(String::as_str)
}

/// Base, A and B, with these texts for the `#` of a program.
fn filled(program: &str, texts: [&str; 3]) -> [String; 3] {
    texts.map(|text| program.replace('#', text) + "\nout[0] := x;\n")
}

#[test]
fn two_values_for_a_name_that_nothing_observes_clash() {
    for (program, texts) in [
        ("limit := #;", ["1", "2", "3"]),
        ("limit := #;", ["1 + 1", "2 + 1", "1 + 3"]),
        ("limit := #;\nlimit := 0;", ["1", "2", "3"]),
        ("proc unused() { var limit := #; y := limit; }", ["1", "2", "3"]),
        ("if (limit > #) { y := 1; }", ["1", "2", "3"]),
        ("#", ["limit += 1;", "limit += 2;", ""]),
        ("#", ["", "limit := 2;", "limit := 3;"]),
        ("#\nlimit := 0;", ["", "limit := 2;", "limit := 3;"]),
        ("#", ["", "limit[\"soft\"] := 2;", "limit[\"soft\"] := 3;"]),
        ("#", ["", "if (p) { limit := 2; }", "if (q) { limit := 3; }"]),
        (
            "#",
            ["y := 0;\nz := 0;", "limit := 2;\ny := 0;\nz := 0;", "y := 0;\nz := 0;\nlimit := 3;"],
        ),
    ] {
        clashes(each(&filled(program, texts)), "limit");
    }
}

#[test]
fn two_bodies_for_a_definition_clash_and_so_do_an_edit_and_a_removal() {
    for (program, texts, name) in [
        ("const WAIT = #;", ["10", "20", "30"], "the constant `WAIT`"),
        ("fn f(v) =\n#;", ["1 +\nv +\n1", "2 +\nv +\n1", "1 +\nv +\n3"], "the function `f`"),
        ("#", ["", "proc p() { y := 1; }", "proc p() { y := 2; }"], "the procedure `p`"),
        ("#", ["const N = 1;", "const N = 2;", ""], "removes the constant `N`"),
        ("#", ["proc p() { }", "", "proc p() { y++; }"], "removes the procedure `p`"),
    ] {
        clashes(each(&filled(program, texts)), name);
    }
    let files = filled("const WAIT = #;", ["10", "20", "30"]);
    snapshot("merge/clash", &merge(&sandbox(each(&files)), &[]).stderr);
    let report = merge(&sandbox(files), &["--format=json"]).json();
    assert_eq!(report["clash"]["edits"][1]["text"], "const WAIT = 30;");
}

#[test]
fn of_two_edits_that_are_proved_to_mean_the_same_one_is_left_out() {
    for (program, texts) in [
        ("y := #;", ["x", "x + x", "2 * x"]),
        ("fn f(v) = #;", ["v", "v + v", "2 * v"]),
        ("while (x < n) { x++; if (#) { break; } }", ["p", "x > p", "p < x"]),
    ] {
        let files = filled(program, texts);
        assert_eq!(leaves_out(each(&files), "means the same"), files[1]);
    }
}

#[test]
fn two_rewrites_of_one_loop_are_never_both_run() {
    let base = "i := 0;\nwhile (i < n) { out[i] := 0; i++; }\n";
    let a = "for (k := 0; k < n; k++) {\n  out[k] := 0;\n}\n";
    let b = "j := n;\nwhile (j > 0) {\n  j--;\n  out[j] := 0;\n}\n";
    assert!(drive([base, a, b], &["--timeout=4"], 1).contains("<<<<<<<"));

    // Each also moves its rewrite, so that the lines do not conflict.
    let (one, two) = ("p := 0;\n", "q := 0;\n");
    let b = "for (j := 0; j < n; j++) { out[j] := 0; }\n";
    let files = [[one, base, two], [a, one, two], [one, two, b]].map(|parts| parts.concat());
    assert_eq!(leaves_out(each(&files), "a loop more often").matches("for (").count(), 1);
}

#[test]
fn the_driver_does_not_undo_an_edit_to_get_a_proof() {
    let program = |vat: u32, last: &str| format!("const VAT = {vat};\nout[0] := p;\n{last}");
    let files = [program(20, ""), program(21, ""), program(20, "out[1] := 100 - VAT;\n")];
    assert_eq!(leaves_out(each(&files), "gives `out` a wrong value"), files[2]);
    snapshot("merge/withheld", &merge(&sandbox(each(&files)), &["-o", "a.imp"]).stdout);
    let report = merge(&sandbox(files), &["-o", "a.imp", "--format=json"]).exits(1).json();
    assert_eq!(report["left_out"][0]["text"], "const VAT = 21;");
    assert!(report["merge"].is_null() && report["verdict"] == "unknown");
}

#[test]
fn a_removal_is_not_undone_by_a_move() {
    let files =
        filled("#", ["log++;\np := 0;\nq := 0;", "p := 0;\nq := 0;\nlog++;", "p := 0;\nq := 0;"]);
    clashes(each(&files), "removes `log++;`");
    let (n, m) = ("const N = 1;\n", "const L = 2;\nconst M = 3;\n");
    clashes([&[n, m].concat(), &[m, n].concat(), m], "removes the constant `N`");
}

#[test]
fn a_comment_is_not_lost_with_the_code_that_the_other_variant_removes() {
    leaves_out(
        each(&filled("#", ["y := 0;", "", "y := 0; // Needed by the driver."])),
        "a comment",
    );
}

#[test]
fn assumptions_that_no_input_passes_prove_nothing() {
    let files = filled(
        "#",
        ["y := 0;\nz := 0;", "assume x > 0;\ny := 0;\nz := 0;", "y := 0;\nz := 0;\nassume x < 0;"],
    );
    clashes(each(&files), "a proof would say nothing");
    clashes(each(&filled("assume x > #;", ["0", "1", "2"])), "assume x > 0");
}

#[test]
fn a_line_that_both_add_is_there_once_with_its_comment() {
    let program = |between: &str| format!("observe owner;\nheld := 1;\n{between}out[0] := dev;\n");
    let b = "\n// Only while it is held.\nowner := dev;\n\n";
    let merged = drive(each(&["\n", "owner := dev;\n\n", b].map(program)), &[], 0);
    assert_eq!(merged.matches("owner := dev;").count(), 1, "{merged}");
    assert!(merged.contains("// Only while it is held.\nowner := dev;"), "{merged}");

    let files =
        filled("#", ["p := 0;\nq := 0;", "// Why.\np := 0;\nq := 0;", "p := 0;\nq := 0; // Why."]);
    assert_eq!(drive(each(&files), &[], 0), files[1]);
}

#[test]
fn one_copy_of_a_counters_start_does_not_serve_two_loops() {
    let sum = |name: &str| format!("i := 0;\nwhile (i < n) {{ {name} += v[i]; i++; }}");
    let files = filled("#", ["", &sum("first"), &sum("second")]);
    assert!(drive(each(&files), &[], 1).contains("<<<<<<<"));
}

#[test]
fn a_block_comment_has_both_edits_or_clashes() {
    let base = "/* One.\n   Two.\n   Three. */\nout[0] := p;\nout[1] := q;\n";
    let by_a = |text: &str| text.replace("One", "First").replace(":= p", ":= p + 1");
    let by_b = |text: &str| text.replace("Three", "Last").replace(":= q", ":= 5");
    assert_eq!(drive([base, &by_a(base), &by_b(base)], &[], 0), by_a(&by_b(base)));
    clashes([base, &by_a(base), &base.replace("One", "Top")], "a comment");
}

#[test]
fn edits_that_can_both_stay_are_merged_though_their_lines_conflict() {
    for (program, [base, a, b, both]) in [
        ("#", ["", "count += 1;", "count += 2;", "count += 1;\ncount += 2;"]),
        ("#", ["skip;", "out[1] := 1;", "out[2] := 2;", "out[1] := 1;\nout[2] := 2;"]),
        ("#", ["", "t := 1; p := t;", "t := 2; q := t;", "t := 1; p := t;\nt := 2; q := t;"]),
        (
            "#",
            [
                "",
                "if (c) { y := 1; }",
                "if (!c) { y := 2; }",
                "if (c) { y := 1; }\nif (!c) { y := 2; }",
            ],
        ),
        (
            "#",
            [
                "",
                "if (p) { return; }",
                "if (q) { return; }",
                "if (p) { return; }\nif (q) { return; }",
            ],
        ),
        ("for (i := #; i++) { }", ["0; i < n", "1; i < n", "0; i <= n", "1; i <= n"]),
        ("x := #;", ["c ? 0 : 0", "c ? 1 : 0", "c ? 0 : 2", "c ? 1 : 2"]),
        ("x := p > 0#;", ["", " && q", " && r", " && q && r"]),
    ] {
        let [both, ..] = filled(program, [both; 3]);
        assert_eq!(drive(each(&filled(program, [base, a, b])), &[], 0), both);
    }
}

#[test]
fn a_change_follows_its_tokens_into_the_other_variants_rewrite() {
    let base = "out[0] := key[p % 8] + v;\n";
    let in_place = "out[0] := key[(p + 8) % 8] + v;\n";
    let in_a_branch = "j := p % 8;\nif (j >= 0) {\n    out[0] := key[j] + v;\n}\n";
    for a in [in_place, in_a_branch] {
        let [b, both] = [base, a].map(|text| text.replace("+ v", "- v"));
        assert_eq!(drive([base, a, &b], &[], 0), both);

        // No proof vouches for it where no output depends on it.
        let unobserved = [base, a, &b].map(|text| text.replace("out[0]", "limit"));
        clashes(each(&unobserved), "limit");
    }
}
