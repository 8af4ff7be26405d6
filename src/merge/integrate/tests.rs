use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::edit::THREE;
use super::verifier::{Stats, Verifier};
use super::weave::weave;
use super::{Integration, Resolution, Variants, merge, slices};
use crate::lang::budget::{Deadline, MAX_NESTING};
use crate::lang::scenario::Scenario;
use crate::lang::syntax::SourceProgram;
use crate::lang::version::Version;
use crate::solver;
use crate::testing::generate;
use crate::verify::Options;

fn options() -> Options {
    let options = Options { solver: solver::for_tests(), ..Options::default() };
    Options { timeout: 30 * options.timeout, ..options }
}

fn integrated([base, a, b]: [&str; 3]) -> Integration {
    merge(&Variants::new([("base", base), ("a", a), ("b", b)]), &options()).unwrap()
}

/// The merge, and how many edits it leaves out.
fn merged(texts: [&str; 3]) -> (String, usize) {
    let integration = integrated(texts);
    let file = integration.merged().unwrap_or_else(|| panic!("{integration:?}"));
    (String::from_utf8(file.to_vec()).unwrap(), integration.edits_left_out())
}

#[track_caller]
fn assert_merges(texts: [&str; 3], expected: &str, left_out: usize) {
    assert_eq!(merged(texts), (expected.to_owned(), left_out));
}

fn with_space<T>(
    [base, a, b]: [&str; 3],
    inspect: impl FnOnce(&super::space::Space, [&crate::lang::syntax::ast::Program; 3]) -> T,
) -> T {
    let scenario = Scenario::from_texts([("base", base), ("a", a), ("b", b), ("m", "")]).unwrap();
    let verifier =
        &mut Verifier { options: &options(), deadline: Deadline::NEVER, stats: Stats::default() };
    inspect(&weave(verifier, &scenario).unwrap(), THREE.map(|version| scenario.program(version)))
}

fn union_of_slices(texts: [&str; 3]) -> Option<String> {
    with_space(texts, |space, programs| {
        Some(space.splice(&slices::integrate(space, programs, Deadline::NEVER).unwrap()?).text)
    })
}

fn without_layout(text: &str) -> String {
    SourceProgram::parse("test", text).unwrap_or_else(|e| panic!("{e}\n{text}")).to_string()
}

/// The program with odd spacing, and numbered comments, between some of its tokens.
fn annotated(text: &str, author: &str, rng: &mut fastrand::Rng) -> String {
    let pieces = text.split_inclusive([' ', ';', '{', '}']).enumerate();
    let piece = |(n, piece): (usize, &str)| match rng.u8(..60) {
        0 => format!("{piece} // {author}{n}.\n"),
        1 => format!("{piece}/* {author}{n}.\n }} */"),
        2 => format!("{piece}\n\t// {author}{n}.\n"),
        3 => format!("{piece}\n\n"),
        4..10 => piece.replace('\n', " "),
        _ => piece.to_owned(),
    };
    pieces.map(piece).collect::<String>() + "\n"
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn the_edits_of_one_variant_splice_to_that_variant(texts in generate::scenarios(), seed: u64) {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let texts = [0, 1].map(|v| annotated(&texts[v], Version::ALL[v].name(), rng));
        let [base, a] = texts.each_ref().map(String::as_str);
        for texts in [[base, a, base], [base, base, a]] {
            prop_assert_eq!(with_space(texts, |space, _| space.splice(&space.first()).text), a);
        }
    }

    #[test]
    fn comments_that_both_add_are_all_kept(base in generate::programs(), seed: u64) {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let [a, b] = ["author_a", "author_b"].map(|author| annotated(&base, author, rng));
        let text = with_space([&base, &a, &b], |space, _| space.splice(&space.first()).text);
        prop_assert_eq!(without_layout(&text), without_layout(&base));
        for comment in [&a, &b].iter().flat_map(|t| t.split_whitespace()).filter(|w| w.starts_with("author")) {
            prop_assert!(text.contains(comment), "{comment} is lost in\n{text}\nof\n{a}\nand\n{b}");
        }
    }
}

#[test]
fn neighbouring_edits_are_both_kept_with_their_comments() {
    let base = "// totals\nif (c) {\n\tout[0] := x; // first\n\tout[1] := y;\n}\n";
    let a = "// totals\nif (c) {\n\t// rounded up\n\tout[0] := x+1; // first\n\tout[1] := y;\n}\n";
    let b = "// sums\nif (c) {\n\tout[0] := x; // one\n\tout[1] = 2*y; /* twice */\n\n}\n";
    let both = "// sums\nif (c) {\n\t// rounded up\n\tout[0] := x+1; // one\n\tout[1] = 2*y; /* twice */\n\n}\n";
    assert_merges([base, a, b], both, 0);
}

#[test]
fn insertions_at_one_place_go_in_the_order_that_works() {
    let (a, b) = ("x := 0; out[0] := x;\n", "out[1] := x;\n");
    assert_merges(["", a, b], "out[1] := x;\nx := 0; out[0] := x;\n", 0);
}

#[test]
fn what_both_insert_is_there_once() {
    let [a, b] = ["out[0] := t;", "out[1] := t;"].map(|own| format!("t := f(x);\n{own}\n"));
    assert_merges(["", &a, &b], "t := f(x);\nout[0] := t;\nout[1] := t;\n", 0);
}

#[test]
fn edits_to_one_statement_are_blended() {
    let texts = [
        "out[0], out[1] := x, y;\n",
        "out[0], out[1] := f(x), y;\n",
        "out[0], out[1] := x, y + 1;\n",
    ];
    assert_merges(texts, "out[0], out[1] := f(x), y + 1;\n", 0);
}

#[test]
fn an_edit_follows_its_statement_into_a_new_guard() {
    let base = "out[0] := x;\nout[1] := y;\n";
    let a = "if (x > 0) {\n    out[0] := x;\n    out[1] := y;\n}\n";
    let b = "out[0] := x;\nout[1] := x > 0 ? z : y;\n";
    let both = "if (x > 0) {\n    out[0] := x;\n    out[1] := x > 0 ? z : y;\n}\n";
    assert_merges([base, a, b], both, 0);
}

#[test]
fn a_new_else_merges_with_an_edit_in_an_else_if() {
    let program =
        |second: &str, rest: &str| format!("if (p) {{ }} else if (q) {{ {second} }}{rest}\n");
    let (new, rest) = ("out[0] := 2;", " else { out[1] := 3; }");
    let (base, a, b) =
        (program("out[0] := 1;", ""), program(new, ""), program("out[0] := 1;", rest));
    assert_merges([&base, &a, &b], &program(new, rest), 0);
}

#[test]
fn definitions_and_observe_lines_are_merged() {
    let base = "observe x;\nproc step() { x++; }\nstep();\n";
    let a = "observe x, y;\nconst N = 2;\nproc step() { x++; y += N; }\nstep();\n";
    let b = "observe x, z;\nfn sq(v) = v * v;\nproc step() { z := sq(x); x++; }\nstep();\n";
    let both = "observe x, y, z;\nconst N = 2;\nfn sq(v) = v * v;\n\
                proc step() { z := sq(x); x++; y += N; }\nstep();\n";
    assert_merges([base, a, b], both, 0);
}

#[test]
fn a_definition_that_both_add_in_different_places_is_there_once() {
    let a = "const N = 2;\nconst M = 1;\nout[0] := N;\n";
    let b = "const M = 1;\nconst N = 2;\nout[1] := N;\n";
    let (text, left_out) = merged(["const M = 1;\n", a, b]);
    assert_eq!((text.matches("const N").count(), left_out), (1, 1));
}

#[test]
fn an_edit_that_reaches_no_output_is_kept_beside_one_that_is_left_out() {
    let (a, b) =
        ("x++;\ny := 0;\nout[0] := x;\nlog := 1;\n", "y := 0;\nx++;\nidle++;\nout[0] := x;\n");
    let (text, left_out) = merged(["y := 0;\nout[0] := x;\n", a, b]);
    assert_eq!((text.matches("x++").count(), left_out), (1, 1));
    assert!(text.contains("log := 1;") && text.contains("idle++;"), "{text}");
}

#[test]
fn forty_holes_with_twenty_duplicated_fixes_take_few_candidates() {
    for last in ["out[#] := x#;", "out[0] += x#;"] {
        let program = |before: &str, after: &str| -> String {
            let part = format!("{before}y# := 0;\n{after}{last}\n");
            (0..20).map(|n| part.replace('#', &n.to_string())).collect()
        };
        let a = program("x#++;\n", "") + "out[-1] := 1;\n";
        let b = "out[-2] := 2;\n".to_owned() + &program("", "x#++;\n");
        let integration = integrated([&program("", ""), &a, &b]);
        assert_eq!(integration.edits_left_out(), 20);
        assert!(integration.stats.candidates < 2_000, "{:?}", integration.stats);
        assert!(integration.stats.verifications <= 3, "{:?}", integration.stats);
    }
}

#[test]
fn a_candidate_that_is_wrong_on_one_rare_input_is_not_given() {
    let fix = "if (k == 90125) { x++; }\n";
    let (a, b) = (format!("{fix}y := 0;\nout[0] := x;\n"), format!("y := 0;\n{fix}out[0] := x;\n"));
    assert_merges(["y := 0;\nout[0] := x;\n", &a, &b], &a, 1);
}

#[test]
fn a_candidate_that_stops_finishing_is_not_given() {
    // With both edits the counter steps over its bound.
    let program = |start: &str, test: &str| {
        format!("i := {start};\n\nn := 0;\n\nwhile (i {test} 4) {{ i += 2; n++; }}\nout[0] := n;\n")
    };
    let (text, left_out) = merged([&program("0", "<"), &program("1", "<"), &program("0", "!=")]);
    assert!(text != program("1", "!=") && left_out == 1, "{text}");
}

#[test]
fn no_number_is_made_up() {
    let (base, a) = ("n := 0;\nn++;\nout[0] := n;\n", "n := 0;\nn++;\nn++;\nout[0] := n;\n");
    let b = format!("{base}out[1] := n == 1;\n");
    assert!(matches!(integrated([base, a, &b]).resolution, Resolution::NoneFound { .. }));
}

#[test]
fn incompatible_variants_come_with_their_input_however_rare() {
    let [a, b] =
        [1, 2].map(|value| format!("out[0] := 0;\nif (k == 90125) {{ out[0] := {value}; }}\n"));
    let integration = integrated(["out[0] := 0;\n", &a, &b]);
    let input = integration.incompatibility().unwrap().input();
    assert_eq!((integration.merged(), input.scalar(&"k".into())), (None, 90125.into()));
}

#[test]
fn a_rare_incompatibility_is_found_though_every_candidate_fails_on_common_inputs() {
    let a = "x, y := y, x;\nout[0] := x;\nif (k == 90125) { z := 1; return; }\n";
    let b = "observe z;\nx, y := f(y), g(x);\nout[1] := y;\nif (k == 90125) { z := 2; }\n";
    assert_eq!(integrated(["", a, b]).incompatibility().unwrap().output_name(), "z");
}

#[test]
fn the_union_of_slices_keeps_what_one_variant_removes_and_the_other_needs() {
    let base = "p := 1;\nq := p + 1;\ndead := 0;\nout[0] := x;\n";
    let b = format!("{base}out[1] := q;\n");
    let both = "p := 1;\nq := p + 1;\nout[0] := x;\nunused := 1;\nout[1] := q;\n";
    let texts = [base, "out[0] := x;\nunused := 1;\n", &b];
    assert_eq!(union_of_slices(texts).as_deref(), Some(both));
    assert_merges(texts, both, 2);
}

#[test]
fn there_is_no_union_of_slices_that_interfere() {
    let texts = ["x := 0; y := 0;", "x := 1; y := 0;", "x := 0; y := 1;"];
    let with = |last: &str| {
        union_of_slices(texts.map(|t| format!("{t} {last}\n")).each_ref().map(String::as_str))
    };
    assert_eq!(with("out[0] := x + y;"), None);
    assert_eq!(with("while (c) { out[0] := z; z := x; x := y; }"), None);
    assert!(with("out[0] := x; out[1] := y;").is_some());
}

#[test]
fn it_splices_at_the_deepest_nesting() {
    let depth = MAX_NESTING - 1;
    let nest = |inner: &str| format!("{}{inner}{}\n", "{".repeat(depth), "}".repeat(depth));
    let [base, a, b] = ["", "out[0] := 1;", "out[1] := 2;"].map(nest);
    assert_merges([&base, &a, &b], &nest("out[0] := 1;out[1] := 2;"), 0);
}
