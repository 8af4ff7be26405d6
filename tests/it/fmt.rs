//! `mergeproof fmt`.

use std::fs;

use crate::support::Sandbox;

const UNTIDY: &str = "x:=1;// one\r\nif(x){y++;}";
const TIDY: &str = "x := 1; // one\nif (x) {\n    y++;\n}\n";

fn content(sandbox: &Sandbox, name: &str) -> String {
    fs::read_to_string(sandbox.path(name)).unwrap()
}

#[test]
fn check_reports_and_changes_nothing() {
    let sandbox = Sandbox::with(&[("untidy.imp", UNTIDY), ("tidy.imp", TIDY)]);
    let checked = sandbox.run(&["fmt", "--check", "tidy.imp", "untidy.imp"]).exits(1);
    assert_eq!(checked.stdout, "would reformat untidy.imp\n");
    assert_eq!(content(&sandbox, "untidy.imp"), UNTIDY);
    sandbox.run(&["fmt", "--check", "tidy.imp"]).exits(0);
}

#[test]
fn programs_and_scenarios_are_rewritten_whatever_their_extension() {
    let scenario = "shared{}base a b merge";
    let files = [("p.imp", UNTIDY), ("p.txt", UNTIDY), ("s.merge", scenario), ("s", scenario)];
    let sandbox = Sandbox::with(&files);
    sandbox.run(&["fmt", "p.imp", "p.txt", "s.merge", "s"]).exits(0);
    for (program, scenario) in [("p.imp", "s.merge"), ("p.txt", "s")] {
        assert_eq!(content(&sandbox, program), TIDY);
        assert_eq!(content(&sandbox, scenario), "shared { }\nbase\na\nb\nmerge\n");
    }
}

#[test]
fn a_file_that_does_not_parse_is_untouched_and_the_others_are_formatted() {
    let broken = [("broken.imp", "x:=1;y:="), ("notes.txt", "some  words")];
    let sandbox = Sandbox::with(&broken);
    sandbox.write("p.imp", UNTIDY);
    sandbox.run(&["fmt", "--check", "broken.imp", "p.imp"]).exits(2);
    let finished = sandbox.run(&["fmt", "broken.imp", "absent.imp", "notes.txt", "p.imp"]);
    finished.exits(2).says("broken.imp:1:9").says("no such file");
    for (name, text) in broken {
        assert_eq!(content(&sandbox, name), text);
    }
    assert_eq!(content(&sandbox, "p.imp"), TIDY);
}

#[test]
fn edits_that_were_aligned_stay_aligned() {
    let table = "shared{<?><?>}\nbase  {} {}\na     {x:=1;y++;} {} // why\nb     {} {if(p){y--;}}\n\
                 merge {\nx:=1;} {}";
    let tidy_table = "shared {\n    <?>\n    <?>\n}\nbase { }               { }\n\
                      a    { x := 1; y++; }  { } // why\nb    { }               { if (p) { y--; } }\n\
                      merge {\n    x := 1;\n} { }\n";
    let stack = "base {x:=1;}\n     {y++;\nz++;}\na{}{}";
    let tidy_stack = "base\n    { x := 1; }\n    {\n        y++;\n        z++;\n    }\na { } { }\n";
    for (text, tidy) in [(table, tidy_table), (stack, tidy_stack)] {
        let sandbox = Sandbox::with(&[("s.merge", text)]);
        sandbox.run(&["fmt", "s.merge"]).exits(0);
        assert_eq!(content(&sandbox, "s.merge"), tidy);
        sandbox.run(&["fmt", "--check", "s.merge"]).exits(0);
    }
}
