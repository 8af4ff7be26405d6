//! Properties of the printer, the formatter and error reporting.

use fastrand::Rng;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::parse::parse_invariant_in;
use super::token::{Lexemes, Token};
use super::{SourceProgram, format};
use crate::lang::scenario::Scenario;
use crate::lang::source::{FileId, Sources, Span};
use crate::lang::version::Version;
use crate::testing::generate::{merge_file, programs, scenarios};

/// The paper's form, with the spellings that the generator does not write.
const WITH_HOLES: &str = r#"observe x; const N = -1; invariant (i@a) == - -i@b; invariant -1 < v@merge[k@all];
    proc p(v, w) { var t; var do := v; do { t--; } while (t > "a\"//"); return; }
    shared { <?> for (;;) { <?HOLE?> break; } ; { } if (x) { } else if (!x) { } else { } }
    base { } { } a { fn f() = 1; x, v[0] = f(), x - -N; } { continue; } b { } { p(1, 2); } merge { } { }"#;

fn parse(text: &str) -> SourceProgram {
    SourceProgram::parse("p.imp", text).unwrap()
}

fn tokens(text: &str) -> impl Iterator<Item = (Token, &str)> {
    Lexemes::new(FileId(0), text).map(|lexeme| (lexeme.token, &text[lexeme.span.range()]))
}

/// The same tokens with random space between them, and numbered comments if `commented`.
fn respaced(text: &str, seed: u64, commented: bool) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut result = String::new();
    for (number, (_, token)) in tokens(text).enumerate() {
        result += [" ", "\t", "\n", "  \n "][rng.usize(..4)];
        while commented && rng.u8(..5) == 0 {
            result += &match rng.u8(..4) {
                0 => format!("// {number} }} /*\n"),
                1 => format!("/* {number}\n  // ; */"),
                2 => format!("/*{number}*/"),
                _ => "\n\n".to_owned(),
            };
        }
        result += token;
    }
    result
}

/// Any tree of operators, with every operand in parentheses.
fn expressions() -> impl Strategy<Value = String> {
    let leaves = prop::sample::select(&["x", "0", "true", r#""\\\"\n\té""#, "c()"][..])
        .prop_map(String::from);
    leaves.prop_recursive(5, 40, 3, |operand| {
        let operators =
            &["*", "/", "%", "+", "-", "<", "<=", ">", ">=", "==", "!=", "&&", "||", "==>"][..];
        (0..12, prop::sample::select(operators), [operand.clone(), operand.clone(), operand])
            .prop_map(|(form, op, [x, y, z])| match form {
                0 => format!("-({x})"),
                1 => format!("!({x})"),
                2 => format!("({x}) ? ({y}) : ({z})"),
                3 => format!("v[g({x}, {y})]"),
                4 => format!("({x}).f[{y}].g + m[{y}][{z}]"),
                5 => format!("forall i in ({x})..({y}) :: ({z})"),
                6 => format!("({x}) {op} !exists i in 0..1, j in i..({y}) :: ({z})"),
                _ => format!("({x}) {op} ({y})"),
            })
    })
}

fn files() -> impl Strategy<Value = (&'static str, String)> {
    prop_oneof![
        programs().prop_map(|text| ("p.imp", text)),
        expressions().prop_map(|value| ("p.imp", format!("y := {value};"))),
        scenarios().prop_map(|versions| ("s.merge", merge_file(&versions))),
        Just(("s.merge", WITH_HOLES.to_owned())),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_printed_program_parses_back(text in programs()) {
        let program = parse(&text);
        prop_assert!(parse(&program.to_string()).ast() == program.ast(), "{program}");
    }

    #[test]
    fn a_printed_expression_parses_back(value in expressions()) {
        let program = parse(&format!("y := {value};"));
        prop_assert!(parse(&program.to_string()).ast() == program.ast(), "{program}");
    }

    #[test]
    fn formatting_keeps_every_comment_in_its_place((name, text) in files(), seed: u64) {
        let text = respaced(&text, seed, true);
        prop_assert!(tokens(&format(name, &text).unwrap()).eq(tokens(&text)));
    }

    #[test]
    fn formatting_is_idempotent((name, text) in files(), seed: u64) {
        let once = format(name, respaced(&text, seed, true)).unwrap();
        prop_assert_eq!(format(name, &once).unwrap(), once);
    }

    #[test]
    fn formatting_keeps_the_program((name, text) in files(), seed: u64) {
        let formatted = format(name, respaced(&text, seed, true)).unwrap();
        if name == "p.imp" {
            prop_assert!(parse(&formatted).ast() == parse(&text).ast());
        } else {
            let [old, new] = [text, formatted].map(|text| Scenario::parse(name, text).unwrap());
            prop_assert!(Version::ALL.iter().all(|&each| old.program(each) == new.program(each)));
        }
    }

    #[test]
    fn the_layout_does_not_depend_on_spacing((name, text) in files(), seeds: [u64; 2]) {
        // Blocks that are indented alike would count as aligned.
        let unindented = |seed| respaced(&text, seed, false).replace("\n ", "\n");
        let [one, other] = seeds.map(|seed| format(name, unindented(seed)).unwrap());
        prop_assert_eq!(one, other);
    }

    #[test]
    fn a_damaged_file_is_accepted_or_explained((name, text) in files(), seed: u64) {
        let mut rng = Rng::with_seed(seed);
        let mut words: Vec<&str> = tokens(&text).map(|(_, word)| word).collect();
        for _ in 0..3 {
            let (place, other) = (rng.usize(..words.len()), rng.usize(..words.len()));
            words[place] = ["", "§", "\"", "\n", words[other], words[other]][rng.usize(..6)];
        }
        if let Err(error) = format(name, words.join(" ")) {
            prop_assert!(error.diagnostics().iter().all(|each| each.place().is_some()));
            prop_assert_eq!(error.to_string().matches("┌─").count(), error.diagnostics().len());
        }
    }
}

#[test]
fn operators_bind_as_documented() {
    for (text, grouped) in [
        ("a || b && c == d < e + f * -g", "a || (b && (c == (d < (e + (f * (-g))))))"),
        ("!a % b - c >= d != e && f || g", "((((((!a) % b) - c) >= d) != e) && f) || g"),
        ("a || b ==> c ==> d ? e : f", "((a || b) ==> (c ==> d)) ? e : f"),
        ("a && forall i in 0..n - 1 :: b ? c : d", "a && (forall i in 0..(n - 1) :: (b ? c : d))"),
        ("∃ i ∈ 0..n, j ∈ i..n :: ¬p ⇒ q", "exists i in 0..n :: (exists j in i..n :: (!p ==> q))"),
        ("-p.next.val × f(x).key − 1", "(-((p.next).val) * (f(x).key)) - 1"),
        ("a ≤ b ∧ c ≥ d ∨ e ≠ f", "a <= b && c >= d || e != f"),
        ("a - b - c / d / e", "(a - b) - ((c / d) / e)"),
        ("a || b ? c : d ? e : f", "(a || b) ? c : (d ? e : f)"),
    ] {
        assert_eq!(parse(&format!("x := {text};")).ast(), parse(&format!("x := {grouped};")).ast());
    }
}

#[test]
fn the_canonical_layout() {
    let commented = "\n\n// first\n\n\n/* second */ x=1;// third\n\nif(x){// fourth\n\n\
                     y:=x+// fifth\nf(/* sixth */1);\n// seventh\n\n\
                     }// eighth\nelse{/* ninth */}\n// last";
    let text =
        format("s.merge", WITH_HOLES).unwrap() + "----\n" + &format("p.imp", commented).unwrap();
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/snapshots/syntax");
    insta::with_settings!(
        { snapshot_path => folder, prepend_module_to_snapshot => false, omit_expression => true },
        { insta::assert_snapshot!("layout", text) }
    );
}

#[test]
fn an_expression_is_parsed_in_its_place_in_a_file() {
    let mut sources = Sources::default();
    let file = sources.add("proof", "é keep i@a == (j@b + 1) by é".to_owned());
    let part = |start, end| parse_invariant_in(&sources, Span { file, start, end });
    assert_eq!(sources.slice(part(7, 25).unwrap().span), "i@a == (j@b + 1)");
    let first_place = |start, end| part(start, end).unwrap_err()[0].spans().next().unwrap().start;
    assert_eq!([first_place(7, 14), first_place(7, 7), first_place(7, 27)], [14, 7, 25]);
}

#[test]
fn new_keywords_are_names_outside_their_forms() {
    for (text, printed) in [
        ("assert := 1; requires[0]++; assert -= then; in, forall := exists, 1", None),
        ("x := assert(1) - requires; assert2.in.then := forall(in)", None),
        ("for (; assert - 1; requires++) { }", None),
        ("if then then { } while do do { }", Some("if (then) { } while (do) { }")),
        (
            "if then { } while exists { } if do { }",
            Some("if (then) { } while (exists) { } if (do) { }"),
        ),
        ("if exists then { }", Some("if (exists) { }")),
        ("x := forall in in 0..1 :: in", None),
        ("assert(x); assert (x) + 1; assert -x", Some("assert x; assert x + 1; assert -x")),
        (
            "proc assert(p) { } assert(x); assert (x) + 1",
            Some("proc assert(p) { } assert(x); assert x + 1"),
        ),
        (
            "proc requires() { }; fn f() = 1; requires()",
            Some("fn f() = 1; proc requires() { } requires()"),
        ),
    ] {
        let expected = printed.unwrap_or(text);
        let words = |text: &str| text.replace([' ', '\n', ';'], "");
        assert_eq!(words(&parse(text).to_string()), words(expected));
        assert!(parse(&format("p.imp", text).unwrap()).ast() == parse(expected).ast(), "{text}");
    }
}

#[test]
fn only_a_version_that_defines_assert_calls_it() {
    let text = "shared { assert(x); <?> } base { proc assert(p) { } } a { } b { } merge { }";
    let scenario = Scenario::parse("s.merge", text).unwrap();
    let first = |version| scenario.program(version).body[0].to_string();
    assert_eq!([Version::Base, Version::A].map(first), ["assert(x);", "assert x;"]);
}

#[test]
fn the_call_graph_gives_recursive_components_with_callees_first() {
    let text = "fn even(n) = n == 0 || odd(dec(n)); fn odd(n) = n != 0 && even(dec(n));
        fn dec(n) = n - 1; proc again() { if even(x) { again() } } proc once() { again() }";
    let scenario = Scenario::from_texts([("p", text); 4]).unwrap();
    let components = scenario.calls(Version::A).components().iter();
    let found: Vec<_> =
        components.map(|each| (each.members.join(" "), each.is_recursive)).collect();
    let expected = [("dec", false), ("even odd", true), ("again", true), ("once", false)];
    assert_eq!(found, expected.map(|(names, is_recursive)| (names.to_owned(), is_recursive)));
}

#[test]
fn a_recursive_call_is_not_inlined() {
    let doubling: String =
        (1..60).map(|n| format!("proc p{n}() {{ p{0}(); p{0}(); }}\n", n - 1)).collect();
    assert!(SourceProgram::parse("p.imp", format!("proc p0() {{ }} {doubling} p59()")).is_err());
    parse(&format!("proc p0() {{ p59() }} {doubling} p59()"));
}

#[test]
fn a_hint_can_have_quantifiers_fields_and_recursive_functions() {
    let hint = "forall k in 0..i@a :: m@a[k][0] > 0 ==> p@a.next@a == power(k)";
    let text = format!(
        "fn power(k) = k <= 0 ? 1 : 2 * power(k - 1); base {{ }} a {{ }} b {{ }} merge {{ }} invariant {hint}"
    );
    let mut scenario = Scenario::parse("s.merge", text).unwrap();
    scenario.add_invariant("assert - 1").unwrap();
    let hints: Vec<_> = scenario.invariants().iter().map(|hint| hint.expr.to_string()).collect();
    assert_eq!(hints, [hint, "assert - 1"]);
}
