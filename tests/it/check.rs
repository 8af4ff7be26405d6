//! `mergeproof check`: what it says of each wrong step, and of files that are no proofs.

use std::fs;

use mergeproof::certificate::Certificate;

use crate::support::{Finished, Sandbox, project_path, snapshot};

const HEADER: &str = "mergeproof proof 1\n";

/// Only one input meets the `assume`, so every solver gives the same states.
const LOOPS: &str = "\
fn square(x) = x * x;
fn down(x) = x > 0 ? down(x - 1) : x == -3;
shared {
    assume n == 1 && k == 4;
    s := 0;
    for (i := 0; i < n; i++) { s := 2 * s + i; t[i] := s; }
    for (j := 0; j < n; j++) { for (l := 0; l < j; l++) { s += k; } }
    <?>
}
base  { out[0] := k; }
a     { out[0] := k; }
b     { out[0] := k; }
merge { out[0] := k + 1; }
";

fn check(scenario: &str, proof: impl AsRef<[u8]>, options: &[&str]) -> Finished {
    let sandbox = Sandbox::with(&[("s.merge", scenario)]);
    sandbox.write("s.proof", proof);
    sandbox.run(&[&["check", "s.merge", "--proof=s.proof", "--timeout=120"], options].concat())
}

fn lemma(body: &str) -> String {
    format!("{HEADER}prove base == merge for out {{\n    {body}\n}}\n")
}

fn fixture(name: &str) -> String {
    fs::read_to_string(project_path("tests/fixtures/proof-1").join(name)).unwrap()
}

#[test]
fn format_1_is_still_read_and_written() {
    let (scenario, proof) = (fixture("scenario.merge"), fixture("every-rule.proof"));
    snapshot("check/verified", &check(&scenario, &proof, &[]).exits(0).stdout);
    let certificate = Certificate::parse("every-rule.proof", &proof).unwrap();
    assert_eq!(Certificate::parse("again.proof", certificate.to_string()).unwrap(), certificate);
}

#[test]
fn the_other_forms_of_format_1_are_still_read_and_written() {
    let (scenario, proof) = (fixture("reordered.merge"), fixture("reordered.proof"));
    check(&scenario, &proof, &["--total"]).exits(0);
    check(&scenario, &proof, &["--audit"]).exits(0);
    let certificate = Certificate::parse("reordered.proof", &proof).unwrap();
    assert_eq!(Certificate::parse("again.proof", certificate.to_string()).unwrap(), certificate);
}

#[test]
fn an_audit_accepts_every_rule_and_asks_more() {
    let (scenario, proof) = (fixture("scenario.merge"), fixture("every-rule.proof"));
    let [plain, audited] = [&["--format=json"][..], &["--format=json", "--audit"]].map(|options| {
        check(&scenario, &proof, options).exits(0).json()["stats"]["solver_queries"].as_u64()
    });
    assert!(audited > plain.map(|queries| 2 * queries), "{audited:?} and {plain:?}");
}

#[test]
fn a_proof_is_read_as_people_save_it() {
    let proof = lemma("product { loops base#1 { invariant nothing > 0; } }");
    let wide = proof.encode_utf16().flat_map(u16::to_le_bytes);
    let saved: [Vec<u8>; 5] = [
        proof.replace('\n', "\r\n").into(),
        format!("\u{feff}{proof}").into(),
        [0xff, 0xfe].into_iter().chain(wide).collect(),
        proof.replace(' ', "\u{a0}").into(),
        format!("// A note.\r{}", proof.replace('\n', "\r")).into(),
    ];
    for bytes in saved {
        check(LOOPS, bytes, &[]).exits(1).says("no version has `nothing` as a scalar");
    }
}

#[test]
fn each_side_condition_has_its_diagnostic() {
    let paired = |text: &str| format!("product {{ loops base#1, merge#1 {{ {text}; }} }}");
    let bodies = [
        ("bad-name", paired("invariant i > 0")),
        ("bad-tag", paired("invariant i@theirs > 0")),
        ("no-such-loop", "peel merge#4 by 1; execute;".into()),
        ("not-identical", "identical;".into()),
        ("summarise-too-late", "slice; summarise base 1; execute;".into()),
        ("no-such-run", "summarise base 2 to 4; execute;".into()),
        ("too-large", "peel base#1 by 4000000000; execute;".into()),
        ("nothing-to-join", "join base#2; execute;".into()),
        ("joins-a-follower", "follow base#2 by 1; join base#1; execute;".into()),
        ("joins-a-summary", "summarise base 4; join base#1; execute;".into()),
        ("not-independent", "join base#1; execute;".into()),
        ("no-such-value", "execute { equate s@merge#9 == s@base#1; }".into()),
        ("not-yet-computed", "execute { equate s@base#1 == s@merge#1; }".into()),
        ("different-sorts", "execute { equate t@merge#1 == s@base#1; }".into()),
        ("nested-fold", "execute { fold base#3 for s; }".into()),
        ("not-a-fold", "execute { fold base#1 for t; }".into()),
        ("paired-twice", "product { loops base#1, base#2; }".into()),
        ("misaligned", "product { loops base#1, merge#2; loops base#2, merge#1; }".into()),
        ("no-leader", "follow base#1 by 1; product { loops base#1; }".into()),
        ("not-in-pairing", paired("wait merge#2 while true")),
        ("ghost-in-schedule", paired("wait merge#1 while i@old_base > 0")),
        ("not-recursive", "induction { calls square@base; } execute;".into()),
        ("not-one-or-two-calls", "induction { calls down@a, down@a; } execute;".into()),
        ("not-of-the-calls", "induction { calls down@a { ensures s@a > 0; } } execute;".into()),
        ("many-values", paired("define s@merge := k@all")),
    ];
    let whole = [
        ("unproved", format!("{HEADER}prove base == a for out {{ identical; }}\n")),
        ("no-such-variable", format!("{HEADER}prove base == a for out, total {{ identical; }}\n")),
    ];
    let two = "base { out[0] := 1; out[1] := 2; } a { } b { } merge { }";
    check(two, HEADER, &[]).exits(1).says("`out[0]` is conflict-free, nor 1 more");
    for (name, proof) in bodies.map(|(name, body)| (name, lemma(&body))).into_iter().chain(whole) {
        snapshot(&format!("check/{name}"), &check(LOOPS, proof, &[]).exits(1).stdout);
    }
}

#[test]
fn each_broken_obligation_shows_a_state() {
    let one_input = "shared { <?> } base { out[0] := 0; } a { } b { } merge { out[0] := k == 4; }";
    let paired = |text: &str| format!("product {{ loops base#1 {{ invariant {text}; }} }}");
    let cases = [
        ("postcondition", one_input, "execute;".to_owned()),
        ("postcondition-of-product", LOOPS, "slice; product;".into()),
        ("initiation", LOOPS, paired("i@base >= 0; invariant s@base == k")),
        ("consecution", LOOPS, paired("i@base == 0")),
        ("equality", one_input, "execute { equate out@merge[0]#1 == out@base[0]#1; }".into()),
        (
            "induction",
            LOOPS,
            "unfold 1; induction { calls down@a { ensures _down_result@a == 0; } } execute;".into(),
        ),
        (
            "after-a-loop",
            "base { out[0] := 0; } a { } b { } merge { i := 0; while (i < 2) { i++; } out[0] := i == 5; }",
            "product { loops merge#1; }".into(),
        ),
        (
            "cell",
            "shared { assume k == 2; <?> } base { out[k] := 0; } a { } b { } merge { out[k] := 1; }",
            "product;".into(),
        ),
        (
            "equality-in-a-loop",
            "base { while (x) { y := 0; } } a { } b { } merge { while (x) { y := y == 5; } }",
            "execute { equate y@merge#2 == y@base#2; }".into(),
        ),
        ("commutation", LOOPS, "execute { reverse base#1 for s; }".into()),
    ];
    for (name, scenario, body) in cases {
        snapshot(&format!("check/{name}"), &check(scenario, lemma(&body), &[]).exits(1).stdout);
    }
    let json = check(LOOPS, lemma(&paired("i@base == 0")), &["--format=json"]).exits(1);
    snapshot("check/consecution-json", &json.stdout);
}

#[cfg(unix)]
#[test]
fn a_step_that_the_solver_cannot_decide_is_unknown() {
    let solver = project_path("tests/fixtures/solvers/z3-gives-up");
    let finished = check(LOOPS, lemma("product;"), &["--solver", solver.to_str().unwrap()]);
    snapshot("check/undecided", &finished.exits(3).stdout);
}

#[test]
fn a_damaged_file_is_bad_input() {
    let paired = |text: &str| lemma(&format!("product {{ loops base#1 {{ {text} }} }}"));
    let files = [
        ("empty", String::new()),
        ("scenario", LOOPS.to_owned()),
        ("later-format", "mergeproof proof 2\n".to_owned()),
        ("cut-short", format!("{HEADER}prove base == merge for out {{\n    slice;\n")),
        ("unknown-rule", lemma("unroll base#1 by 2; execute;")),
        ("unknown-version", format!("{HEADER}prove base == theirs for out {{ execute; }}\n")),
        ("no-semicolon", lemma("slice execute;")),
        ("large-number", lemma("peel base#1 by 99999999999999999999; execute;")),
        ("no-formula", paired("invariant;")),
        ("bad-formula", paired("invariant i@base + > 0;")),
        ("untagged-definition", paired("define s := 0;")),
        ("open-comment", lemma("/* slice; execute;")),
        ("control-character", lemma("\u{1b}[2J execute;")),
    ];
    let report = |(name, text)| format!("== {name}\n{}\n", check(LOOPS, text, &[]).exits(2).stderr);
    snapshot("check/damaged", &files.map(report).concat());
}

#[test]
fn every_prefix_of_a_proof_is_refused_or_is_fewer_lemmas() {
    let proof = fixture("every-rule.proof");
    let whole = Certificate::parse("whole.proof", &proof).unwrap();
    for end in 0..proof.len() {
        match Certificate::parse("cut.proof", &proof[..end]) {
            Ok(part) => assert!(whole.lemmas.starts_with(&part.lemmas), "{end}"),
            Err(error) => assert!(error.to_string().starts_with("error: "), "{end}"),
        }
    }
}

#[test]
fn a_huge_or_deep_file_is_refused() {
    let fact = |text: String| lemma(&format!("product {{ loops base#1 {{ invariant {text}; }} }}"));
    let nested = |head: &str, depth| fact(format!("{}n{}", head.repeat(depth), ")".repeat(depth)));
    let deep = format!("fn deep(x) = x{};\n{LOOPS}", " + 1".repeat(1_500));
    let files = [
        ("past the size limit", 2, HEADER.to_owned() + &" ".repeat(33 << 20)),
        ("parentheses", 2, nested("(", 100_000)),
        ("a long sum", 2, fact("n + ".repeat(100_000) + "n")),
        ("a long literal", 2, fact("9".repeat(100_000))),
        ("braces", 2, lemma(&"{".repeat(100_000))),
        ("open comments", 2, fact("/* ".repeat(300_000))),
        ("open texts", 2, fact("\\\"".repeat(300_000))),
        ("a function that doubles its argument", 1, nested("square(", 60)),
        ("a deep function in itself", 1, nested("deep(", 1_500)),
        ("peels of peels", 1, lemma(&("peel base#1 by 2000; ".repeat(9) + "execute;"))),
        ("copies of copies", 1, lemma("peel base#2 by 1999; peel base#3 by 1999; execute;")),
    ];
    let report = |(name, status, text)| {
        let json = check(&deep, text, &["--format=json"]).exits(status).json();
        format!("{name}: {}\n", json["diagnostics"][0]["message"].as_str().unwrap())
    };
    snapshot("check/huge", &files.map(report).concat());
}
