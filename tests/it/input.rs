//! Input as people save it, and input at the limits.

use mergeproof::diagnostic::InputError;
use mergeproof::scenario::{Expectation, Scenario};
use mergeproof::syntax::{SourceProgram, format};

fn parse(text: impl AsRef<[u8]>) -> Result<SourceProgram, InputError> {
    SourceProgram::parse("p.imp", text)
}

fn saved_forms(text: &str) -> Vec<Vec<u8>> {
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let (crlf, marked) = (text.replace('\n', "\r\n"), format!("\u{feff}{text}"));
    vec![
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(&crlf, u16::to_le_bytes),
        utf16(text, u16::to_be_bytes),
        text.chars().map(|character| u8::try_from(character).unwrap()).collect(),
        crlf.into(),
        marked.into(),
        text.replace('\n', "\r").into(),
        text.replace(' ', "\t").into(),
        text.replace(' ', "\u{a0}").into(),
        text.trim_end().into(),
    ]
}

#[test]
fn every_encoding_gives_the_same_program() {
    for bytes in saved_forms("// café\nx := \"é\"; // naïve\nout[0] := x;\n") {
        assert_eq!(parse(&bytes).unwrap().to_string(), "x := \"é\";\nout[0] := x;\n", "{bytes:?}");
    }
}

#[test]
fn every_encoding_gives_the_same_place() {
    for bytes in saved_forms("// café\n\n/* é */ x := ;\n") {
        let error = parse(&bytes).unwrap_err();
        assert_eq!(error.diagnostics()[0].place(), Some(("p.imp", 3, 14)), "{bytes:?}");
        assert!(error.to_string().contains("p.imp:3:14"), "{error}");
    }
}

#[test]
fn no_control_character_is_rendered() {
    let text = "x := \"\u{1b}[31m\u{202e}\u{9b}\" \"\u{7}\"; // \u{1b}]0;title\u{7}";
    let error = SourceProgram::parse("p\u{1b}\n.imp", text).unwrap_err();
    let is_raw =
        |character: char| (character.is_control() && character != '\n') || character == '\u{202e}';
    assert!(!error.to_string().contains(is_raw), "{:?}", error.to_string());
    assert!(error.render(true).contains('\u{1b}'));
}

#[test]
fn a_huge_line_is_clipped_around_the_mistake() {
    let filler = "x := \"é\"; ".repeat(20_000);
    let error = parse(format!("{filler}y := 1.5; {filler}")).unwrap_err().to_string();
    assert!(
        error.len() < 1000 && error.contains("y := 1.5;") && error.contains(":1:200006"),
        "{error}"
    );
    assert!(
        parse(format!("x := 1 {};", "y".repeat(100_000))).unwrap_err().to_string().len() < 1000
    );
}

#[test]
fn the_words_of_the_aids_and_sections_are_ordinary_names() {
    for name in ["const", "fn", "proc", "var", "do", "invariant", "base", "merge", "shared", "and"]
    {
        for text in ["# := # + 1;\n#++;\n#, x := x, #;\n", "#[0] := #[1];\n", "x := #(1);\n"] {
            let text = text.replace('#', name);
            assert_eq!(parse(&text).unwrap().to_string(), text);
            assert_eq!(format("p.imp", &text).unwrap(), text);
        }
    }
}

#[test]
fn an_empty_program_is_a_program() {
    assert_eq!(parse("").unwrap().to_string(), "");
}

#[test]
fn only_a_line_comment_records_an_expectation() {
    let expectation = |before: &str| {
        let text = format!("{before}\nshared {{ }} base a b merge");
        Scenario::parse("s.merge", text).unwrap().expectation().unwrap()
    };
    assert_eq!(expectation("//expect:verified"), Some(Expectation::Verified));
    assert_eq!(expectation("// expect: conflict (see below)"), Some(Expectation::Conflict(None)));
    let lost = Expectation::Conflict(Some("lost-change"));
    assert_eq!(expectation("// expect: conflict lost-change\r"), Some(lost));
    assert_eq!(expectation("/* // expect: conflict */ const T = \"// expect: conflict\";"), None);
}

/// Each way to nest, `depth` deep.
fn nested(depth: usize) -> Vec<String> {
    let around = |open: &str, inside: &str, close: &str| {
        format!("{}{inside}{}", open.repeat(depth), close.repeat(depth))
    };
    let values = [
        around("(", "1", ")"),
        around("", "x", " + x"),
        around("x - (", "x", ")"),
        around("!", "x", ""),
        around("- ", "x", ""),
        around("p ? 1 : ", "0", ""),
        around("v[", "0", "]"),
        around("f(", "0", ")"),
    ];
    let statements = [
        around("{", "x := x + 1;", "}"),
        around("if (p) {", "x := x + 1;", "}"),
        around("do {", "x := x + 1;", "} while (p);"),
        around("if (p) { skip; } else ", "{ skip; }", ""),
    ];
    values.iter().map(|value| format!("x := {value};")).chain(statements).collect()
}

#[test]
fn nesting_up_to_the_limit_works_on_a_small_stack() {
    let work = || {
        for text in nested(2000) {
            let printed = parse(&text).unwrap().clone().to_string();
            assert_eq!(parse(&printed).unwrap().to_string(), printed);
            assert_eq!(parse(format("p.imp", &text).unwrap()).unwrap().to_string(), printed);
            let mut scenario =
                Scenario::parse("s.merge", format!("shared {{ {text} }} base a b merge")).unwrap();
            scenario.add_invariant(&"i@a + ".repeat(2001)[..6 * 2000 + 3]).unwrap();
            assert!(format!("{:?}", scenario.clone()).contains("s.merge"));
            assert!(
                parse(format!("{text} break;")).is_err() && parse(format!("{text} )")).is_err()
            );
        }
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let too_deep = |error: InputError| error.diagnostics()[0].message().contains("limit of 2000");
    for text in [2001, 200_000].into_iter().flat_map(nested) {
        assert!(too_deep(parse(&text).unwrap_err()), "{}", &text[..40]);
    }
    let (open, close) = ("{".repeat(1500), "}".repeat(1500));
    let filled = format!(
        "shared {{ {open}<?>{close} }} base {{ {open}{close} }} a {{ }} b {{ }} merge {{ }}"
    );
    assert!(too_deep(Scenario::parse("s.merge", filled).unwrap_err()));
    assert!(too_deep(parse(format!("proc p() {open}{close} {open}p();{close}")).unwrap_err()));
}

#[test]
fn length_is_not_nesting() {
    let text = "if (p) { x := p ? -1 : -(2); } else { skip; } // note\n".repeat(15_000);
    assert_eq!(parse(text).unwrap().to_string().lines().count(), 5 * 15_000);
    let literal = format!("x := {};\n", "7".repeat(10_000));
    assert_eq!(parse(&literal).unwrap().to_string(), literal);
}

#[test]
fn a_long_cycle_of_definitions_is_found() {
    let text: String =
        (0..20_000).map(|n| format!("const c{n} = c{};", (n + 1) % 20_000)).collect();
    assert_eq!(
        parse(text).unwrap_err().diagnostics()[0].message(),
        "the constant `c0` is defined by itself"
    );
}

#[test]
fn large_versions_keep_their_order() {
    let version =
        |name: &'static str, last: &str| (name, format!("{}{last}", "x++;\n".repeat(20_000)));
    let deep = &nested(2000)[1];
    let files = |in_b| {
        [
            version("o", "// expect: verified"),
            version("a", deep),
            version("b", in_b),
            version("m", "// expect: conflict"),
        ]
    };
    let expectation = Scenario::from_texts(files("")).unwrap().expectation().unwrap();
    assert_eq!(expectation, Some(Expectation::Conflict(None)));
    let error = Scenario::from_texts(files("break;")).unwrap_err();
    assert_eq!(error.diagnostics()[0].place(), Some(("b", 20_001, 1)));
}
