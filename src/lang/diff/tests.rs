use std::time::Duration;

use fastrand::Rng;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Diff, Edits, apply_edit, ndiff};
use crate::lang::budget::{Deadline, MAX_NESTING, OutOfTime, with_deep_stack};
use crate::lang::scenario::Scenario;
use crate::lang::syntax::SourceProgram;
use crate::lang::version::Version;
use crate::testing::generate;

fn parsed(texts: &[impl AsRef<str>]) -> Vec<SourceProgram> {
    texts.iter().map(|text| SourceProgram::parse("test.imp", text.as_ref()).unwrap()).collect()
}

/// The diff, after checking that ApplyEdit gives each program back.
fn diffed(texts: &[impl AsRef<str>]) -> Edits {
    let programs = parsed(texts);
    let bodies: Vec<_> = programs.iter().map(|program| program.ast().body.as_slice()).collect();
    let diff = ndiff(&bodies, Deadline::NEVER).unwrap();
    assert_eq!(diff.edits.len(), bodies.len());
    for (edit, body) in diff.edits.iter().zip(bodies) {
        assert!(apply_edit(&diff.shared, edit).as_deref() == Some(body));
    }
    diff
}

fn statements_in_holes(diff: &Edits) -> usize {
    diff.edits.iter().flatten().map(Vec::len).sum()
}

fn assert_prints_back(scenario: &Scenario) {
    let text = scenario.diff().to_string();
    let again = Scenario::parse("diff.merge", &text).unwrap_or_else(|e| panic!("{e}\n{text}"));
    for version in Version::ALL {
        assert!(again.program(version) == scenario.program(version), "{version} in\n{text}");
    }
    assert_eq!(again.invariants().len(), scenario.invariants().len());
}

fn snapshot(name: &str, diff: &Diff) {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/snapshots/diff");
    insta::with_settings!({ snapshot_path => path, prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!(name, diff.to_string());
    });
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(128)
    })]

    #[test]
    fn edits_give_back_two_to_six_programs(seed: u64, picks in prop::collection::vec(0..5usize, 2..=6)) {
        let mut texts = generate::scenario(seed).to_vec();
        texts.push(generate::program(seed));
        diffed(&picks.iter().map(|&pick| &texts[pick]).collect::<Vec<_>>());
    }

    #[test]
    fn edits_give_back_long_repetitive_programs(seed: u64, versions in 2..=6usize, kinds in 1..200u32) {
        let mut rng = Rng::with_seed(seed);
        let line = |rng: &mut Rng| match rng.u32(..kinds) {
            kind if kind % 3 == 1 => format!("if (c > {}) {{ x += {}; }}", kind / 9, rng.u32(..3)),
            kind => format!("x += {kind};"),
        };
        let base: Vec<_> = (0..150).map(|_| line(&mut rng)).collect();
        let texts = (0..versions).map(|_| {
            let mut lines = base.clone();
            for _ in 0..rng.u32(..20) {
                let start = rng.usize(..=lines.len());
                let end = lines.len().min(start + rng.usize(..4));
                let length = if rng.u8(..10) == 0 { 40 } else { rng.usize(..3) };
                lines.splice(start..end, (0..length).map(|_| line(&mut rng)));
            }
            lines.concat()
        });
        diffed(&texts.collect::<Vec<_>>());
    }

    #[test]
    fn a_printed_diff_parses_back(texts in generate::scenarios()) {
        assert_prints_back(&Scenario::parse("test.merge", generate::merge_file(&texts)).unwrap());
    }
}

#[test]
fn an_edit_needs_an_entry_for_each_hole() {
    let diff = diffed(&["x := 1; y := 0;", "x := 2; y := 0;"]);
    assert!(apply_edit(&diff.shared, &[]).is_none());
    assert!(apply_edit(&diff.shared, &[vec![], vec![]]).is_none());
}

#[test]
fn comments_and_layout_make_no_hole() {
    assert_eq!(diffed(&["x := (1); // one\n;", "x=1;skip;"]).holes(), 0);
}

#[test]
fn each_edit_among_identical_statements_makes_one_small_hole() {
    let program = |plain: &str, edited: &str, at: usize| -> String {
        (0..2_000).map(|line| if line % 5 == at { edited } else { plain }).collect()
    };
    for (plain, edited) in [("x++;", "y++;"), ("if (c) { x++; z++; }", "if (c) { y++; z++; }")] {
        let diff =
            diffed(&[plain.repeat(2_000), program(plain, edited, 1), program(plain, edited, 3)]);
        assert_eq!((diff.holes(), statements_in_holes(&diff)), (800, 3 * 800));
    }
    let diff = diffed(&["x++;".repeat(2_000), program("x++;", "x++; y++;", 2)]);
    assert_eq!(diff.shared.len() - diff.holes(), 2_000);
}

#[test]
fn a_statement_that_moves_far_does_not_displace_the_rest() {
    let rest = "x++; y++;".repeat(500);
    let diff = diffed(&[format!("z++; {rest}"), format!("{rest} z++;")]);
    assert_eq!(statements_in_holes(&diff), 2);
}

#[test]
fn it_descends_to_the_deepest_nesting() {
    let depth = MAX_NESTING - 1;
    let nest = |inner: &str| format!("{}{inner}{}", "while (c) {".repeat(depth), "}".repeat(depth));
    with_deep_stack(|| {
        let diff = diffed(&[nest("x++;"), nest("y++;")]);
        assert_eq!((diff.holes(), statements_in_holes(&diff)), (1, 2));
    });
    assert_eq!(Diff::of(&parsed(&[nest("x++;"), nest("y++;")])).holes(), 1);
}

#[test]
fn it_stops_at_the_deadline() {
    let programs = parsed(&["x++;".repeat(1_000)]);
    let body = programs[0].ast().body.as_slice();
    assert_eq!(ndiff(&[body, body], Deadline::after(Duration::ZERO)).err(), Some(OutOfTime));
}

#[test]
fn the_syntactic_check_wants_each_variants_change_and_no_other() {
    let holds = |values: [u8; 4]| {
        diffed(&values.map(|value| format!("x := {value};"))).is_syntactically_conflict_free()
    };
    assert_eq!([[0, 0, 0, 0], [0, 1, 0, 1], [0, 0, 2, 2], [0, 1, 1, 1]].map(holds), [true; 4]);
    assert_eq!([[0, 0, 0, 3], [0, 1, 0, 0], [0, 0, 2, 0], [0, 1, 2, 1]].map(holds), [false; 4]);
}

#[test]
fn shared_runs_are_maximal_and_in_the_versions_own_text() {
    let new = "new(); a++; { b++; } if (c) { d++; changed(); } else { e++; f++; } g++;";
    let texts = ["a++; { b++; } if (c) { d++; } else { e++; f++; } g++;", &new.replace("()", "++")];
    let runs = diffed(&texts).shared_runs(1, &parsed(&texts)[1].ast().body);
    let mut runs: Vec<_> = runs.iter().map(|(span, &n)| (&texts[1][span.range()], n)).collect();
    runs.sort_unstable();
    assert_eq!(runs, [("a++;", 2), ("d++;", 1), ("e++;", 2), ("g++;", 1)]);
}

#[test]
fn three_programs_print_with_holes_inside_matching_statements() {
    let program = |step: &str, last: &str| {
        format!(
            "for (i := 0; i < n; i++) {{ if (v[i] > 0) {{ {step} }} else if (c) {{ {last} }} }}"
        )
    };
    let texts = [program("s++;", "break;"), program("s += 2; t++;", "break;"), program("s++;", "")];
    snapshot("three-programs", &Diff::of(&parsed(&texts)));
}

#[test]
fn definitions_that_differ_print_in_their_versions() {
    let text = "observe x; const N = 1; proc step() { x += N; } invariant x@a == x@b;
        base { step(); } a { const N = 2; step(); } b { observe y; step(); } merge { step(); y++; }";
    let scenario = Scenario::parse("test.merge", text).unwrap();
    assert_prints_back(&scenario);
    snapshot("definitions", &scenario.diff());
    let no_holes = text.replace("step(); y++;", "step();").replace("observe y;", "");
    assert_prints_back(&Scenario::parse("test.merge", no_holes).unwrap());
}

#[test]
fn every_example_prints_back() {
    let mut pending =
        vec![std::path::PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/examples"))];
    let mut seen = 0;
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "merge") {
            assert_prints_back(&Scenario::load(&[&path]).unwrap());
            seen += 1;
        }
    }
    assert!(seen > 0);
}

#[test]
fn the_papers_overview_prints_in_the_papers_form() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/paper/trigger-actions.merge");
    snapshot("trigger-actions", &Scenario::load(&[path]).unwrap().diff());
}

#[test]
fn it_descends_into_a_procedure_that_all_versions_have() {
    let version = |requires: &str, step: &str| {
        format!("requires n > 0; {requires} proc p(k) {{ var t := k; {step} p(k - 1); }} p(n);")
    };
    let texts = [("", "x++;"), ("requires m;", "x++;"), ("", "var t := 2; x += t;"), ("", "")];
    let scenario =
        Scenario::from_texts(texts.map(|(line, step)| ("p", version(line, step)))).unwrap();
    assert_prints_back(&scenario);
    snapshot("procedure", &scenario.diff());
}
