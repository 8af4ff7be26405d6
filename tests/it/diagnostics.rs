//! A snapshot of each kind of diagnostic.

use mergeproof::scenario::Scenario;
use mergeproof::syntax::SourceProgram;

fn assert_snapshot(name: &str, text: &str) {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/snapshots/diagnostics");
    insta::with_settings!(
        { snapshot_path => folder, prepend_module_to_snapshot => false, omit_expression => true },
        { insta::assert_snapshot!(name, text) }
    );
}

/// Each text has exactly one mistake, so a second error would be an echo of the first.
fn programs(name: &str, texts: &[&str]) {
    let errors = texts.iter().map(|text| {
        let error = SourceProgram::parse("p.imp", format!("{text}\n")).expect_err(text);
        assert_eq!(error.diagnostics().len(), 1, "{error}");
        error.render(false)
    });
    assert_snapshot(name, &errors.collect::<String>());
}

fn scenarios(name: &str, texts: &[&str]) {
    let errors =
        texts.iter().map(|text| Scenario::parse("s.merge", text).expect_err(text).render(false));
    assert_snapshot(name, &errors.collect::<String>());
}

#[test]
fn conflict_markers() {
    programs(
        "conflict-markers",
        &[
            "if (p) {\n<<<<<<< HEAD\n    x := 1; }\n=======\n    x := 2; }\n>>>>>>> topic",
            "x := 1;\n=======\nx := 2;",
        ],
    );
}

#[test]
fn foreign_characters() {
    programs(
        "foreign-characters",
        &[
            "if (x ⩽ 1) { skip; } else { skip; }",
            "assume p → q;",
            "x := y – 1;",
            "x ← 1;",
            "x := “a”;",
            "x := 1；",
            "größe := 1;",
            "x := y & 1;",
            "x := y | 1;",
            "x := f(&y);",
            "x := p.size();",
            "x := 'a';",
            "# note",
            "x := 1;\u{7}",
            "\u{1b}[32mx := 1;\u{1b}[0m",
            "```c\nx := 1;\n```",
        ],
    );
}

#[test]
fn literals_and_comments() {
    programs(
        "literals-and-comments",
        &[
            "x := 1.5;",
            "x := .5;",
            "x := 0x1F;",
            "x := 2y;",
            "x := \"open;",
            r#"x := "a\qb";"#,
            "x := 1; /* open\ny := 2;",
            "/* a /* b */ */",
            "x := i@a;",
        ],
    );
}

#[test]
fn habits_of_other_languages() {
    programs(
        "other-languages",
        &[
            "int x = 0;",
            "for (int i = 0; i < n; i++) { skip; }",
            "const int N = 1;",
            "Node n = 0;",
            "void f(x) { skip; }",
            "f(x) { skip; }",
            "if (p) { skip; } elif (q) { skip; } else { skip; }",
            "retrun x;",
            "ensures x > 0;",
            "assume p and q;",
            "assume not p;",
            "skip := 1;",
            "x := for;",
            "x := m[i, j];",
        ],
    );
}

#[test]
fn operators() {
    programs(
        "operators",
        &[
            "if (x = 0) { skip; }",
            "x := y := 0;",
            "x == 1;",
            "assume a < b < c;",
            "x := x--1;",
            "x := v[i++];",
            "++i;",
            "x /= 2;",
            "assume x <> y;",
            "x := 1 << n;",
            "x <- 1;",
        ],
    );
}

#[test]
fn punctuation() {
    programs(
        "punctuation",
        &[
            "x := 1\ny := 2;",
            "x := 1\nassert x > 0;",
            "if (p) x := 1; else { x := 2; }",
            "while (p);",
            "if p then x := 1;",
            "if p do { skip; }",
            "for i := 0; i < n; i++ { skip; }",
            "x := (1 + 2;",
            "x := 1 + 2);",
            "while (p) {\n    x := 1;",
            "x := 1; }",
            "else { skip; }",
        ],
    );
}

#[test]
fn expected_tokens() {
    programs(
        "expected-tokens",
        &[
            "x := ;",
            "x + 1;",
            "x := p ? 1;",
            "x := f(1 2);",
            "observe ;",
            "3 := x;",
            "do { skip; } x := 1;",
            "for (i := 0; i < n) { skip; }",
            "x, y := 1;",
            "const N;",
        ],
    );
}

#[test]
fn misplaced_forms() {
    programs(
        "misplaced-forms",
        &[
            "x := 1;\nobserve x;",
            "if (p) { const N = 1; }",
            "<?>",
            "break;",
            "var x := 1;",
            "base { skip; }",
        ],
    );
}

#[test]
fn kinds() {
    programs(
        "kinds",
        &[
            "x := 1;\nx[0] := 2;",
            "y := f(1) + f(1, 2);",
            "out := 1;",
            "proc push(v) { items[size] := v; }\nitems := 0;\npush(1);",
            "proc first(v) { return v[0]; }\nx := first(y);",
        ],
    );
}

#[test]
fn definitions() {
    programs(
        "definitions",
        &[
            "const N = 1;\nfn N(x) = x;",
            "fn f(x, x) = x;",
            "proc p(x) { var x; }",
            "const out = 1;",
            "const N = 1;\nN := 2;",
            "const N = 1;\nx := N[0];",
            "fn f() = 1;\nx := f;",
            "const N = n + 1;",
            "fn f(x) = x + y;",
        ],
    );
}

#[test]
fn calls() {
    programs(
        "calls",
        &[
            "const M = N;\nconst N = M + 1;",
            "fn max(x, y) = x > y ? x : y;\nz := max(1);",
            "proc pop() { return 1; }\nfn f() = pop() + 1;",
            "log(x);",
            "proc push(v) { skip; }\npsuh(1);",
            "fn f(x) = x;\nf(1);",
            "proc stop() { break; }\nwhile (true) { stop(); }",
        ],
    );
}

#[test]
fn formal_forms() {
    programs(
        "formal-forms",
        &[
            "assume forall i :: v[i] > 0;",
            "assume forall i in v :: i > 0;",
            "assume exists i in 0..n: v[i] > 0;",
            "assume exists i in 0..=n :: v[i] > 0;",
            "assume p => q;",
            "assume forall v in 0..n :: v[0];",
            "const C = forall i in 0..3 :: i;",
            "proc p() { }\nassume forall i in 0..n :: p();",
            "proc p() { }\nrequires p();",
            "x := 1;\nrequires x > 0;",
            "assert x = 1;",
            "m[0] := m[0][1];",
            "out[0][1] := 1;",
            "p->next := 1;",
            &format!("x := m{};", "[0]".repeat(17)),
        ],
    );
}

#[test]
fn a_long_chain_of_any_new_form_is_refused() {
    for link in ["p ==> ", "forall i in 0..1, j in 0..1 :: ", "!exists i in 0..1 :: "] {
        let error = SourceProgram::parse("p.imp", format!("x := {}1;", link.repeat(50_000)));
        assert!(error.unwrap_err().to_string().contains("deeper than the limit"), "{link}");
    }
    let error = SourceProgram::parse("p.imp", format!("x := p{};", ".next".repeat(50_000)));
    assert!(error.unwrap_err().to_string().contains("deeper than the limit"));
}

#[test]
fn limits() {
    let doubling: String =
        (1..60).map(|n| format!("proc p{n}() {{ p{0}(); p{0}(); }}\n", n - 1)).collect();
    let chain: String = (1..3000).map(|n| format!("fn f{n}(x) = f{}(x);\n", n - 1)).collect();
    let squares: String = (1..17).map(|n| format!("const C{n} = C{0} * C{0};\n", n - 1)).collect();
    programs(
        "limits",
        &[
            &format!("const C0 = {};\n{squares}x := C16;", "9".repeat(9_000)),
            &format!("x := {};", "7".repeat(10_001)),
            &format!("x := {}1{};", "(".repeat(2001), ")".repeat(2001)),
            &format!("proc p0() {{ x++; }}\n{doubling}p59();"),
            &format!("fn twice(x) = x + x;\ny := {}1{};", "twice(".repeat(25), ")".repeat(25)),
            &format!("fn f0(x) = x;\n{chain}y := f2999(1);"),
        ],
    );
}

#[test]
fn sections() {
    scenarios(
        "sections",
        &[
            "",
            "// nothing yet",
            "out[0] := 1;",
            "base { } a { } b { }",
            "base { } a { } b { } mrege { }",
            "base { } a { } a { } b { } merge { }",
            "base { } { } a { } b { } merge { }",
            "base { x := 1;\na { } b { } merge { }",
            "x := 1;\nbase { } a { } b { } merge { }",
            "base { } a { } b { } merge { }\nobserve x;",
        ],
    );
}

#[test]
fn edits() {
    scenarios(
        "edits",
        &[
            "shared { <?> <?> }\nbase { } { }\na { }\nb { } { } { }\nmerge { } { }",
            "shared { <?> }\nbase { <?> } a { } b { } merge { }",
            "shared { proc p() { <?> } }\nbase { proc p() { } } a { } b { } merge { }",
            "shared { <?> x := 1; }\nbase { break; } a { } b { x[0] := 1; } merge { }",
        ],
    );
}

#[test]
fn observed_names() {
    scenarios(
        "observed-names",
        &[
            "observe totl;\nbase { total := 0; } a { } b { } merge { }",
            "observe f;\nbase { x := f(1); } a { } b { } merge { }",
            "observe N;\nconst N = 1;\nbase { } a { } b { } merge { }",
            "observe x;\nbase { x := 0; }\na { x[0] := 0; }\nb { } merge { }",
        ],
    );
}

#[test]
fn options_and_expectations() {
    let parse = |comments: &str| {
        Scenario::parse(
            "s.merge",
            format!("{comments}\nbase {{ total := 0; }} a {{ }} b {{ }} merge {{ }}"),
        )
        .unwrap()
    };
    let errors = [
        parse("").observe("totl").unwrap_err(),
        parse("").ignore("otu").unwrap_err(),
        parse("").add_invariant("i@a == ").unwrap_err(),
        parse("// expect: conflict lost").expectation().unwrap_err(),
        parse("// expect: verified\n// expect: conflict").expectation().unwrap_err(),
    ];
    assert_snapshot("options-and-expectations", &errors.map(|error| error.render(false)).concat());
}

#[test]
fn unreadable_input() {
    let errors = [
        Scenario::load(&["no-such.merge"]).unwrap_err(),
        Scenario::load(&["grammar"]).unwrap_err(),
        Scenario::load(&["a.imp", "b.imp"]).unwrap_err(),
        SourceProgram::load("grammar").unwrap_err(),
        SourceProgram::parse("p.imp", b"\x7fELF\x02\x01\x01\0\0").unwrap_err(),
        SourceProgram::parse("p.imp", vec![b' '; (32 << 20) + 1]).unwrap_err(),
    ];
    assert_snapshot("unreadable-input", &errors.map(|error| error.render(false)).concat());
}

#[test]
fn several_errors_in_one_run() {
    let text = "base {\n    int x = 0;\n    while (x < n) {\n        x := x + 1\n        y := 0;\n    }\n}\n\
                a {\n    do { x := * 2; } while (x ⩾ 0);\n}\n\
                b { }\n\
                merge {\n    if (x = 0) { y := 1.5; } else { y := 2; }\n}\n";
    scenarios("several-errors", &[text]);

    let files =
        [("o.imp", "x := ;"), ("a.imp", "skip;"), ("b.imp", "break;"), ("m.imp", "x := 1 2")];
    let error = Scenario::from_texts(files).unwrap_err();
    let places: Vec<_> = error.diagnostics().iter().filter_map(|each| each.place()).collect();
    assert_eq!(places, [("o.imp", 1, 6), ("b.imp", 1, 1), ("m.imp", 1, 8)]);

    let error = SourceProgram::parse("p.imp", "x := ;\n".repeat(1000)).unwrap_err();
    assert_eq!(error.diagnostics().len(), 20);
}
