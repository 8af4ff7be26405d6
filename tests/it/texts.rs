//! A text stays a text in the product, the explanation and the proof file.

use crate::support::Sandbox;

const SCENARIO: &str = r#"
observe h;
shared { h["parse"] := q["a \"key\";"]; i := 0; <?> out[0] := s; out[321] := 1; }
base  { while (i < n) { s += g("x", i); i++; } }
a     { while (i < n) { s += g("x", i); i++; } }
b     { while (i < n) { s += g("x", i); i++; } }
merge {
    mode := "warm";
    while (i < n) { if (mode == "warm") { s += g("x", i); } else { mode := "cold"; } i++; }
}
"#;

#[test]
fn texts_are_printed_as_texts_and_numbers_as_numbers() {
    let sandbox = Sandbox::with(&[("s.merge", SCENARIO)]);
    let product = sandbox.run(&["product", "s.merge"]).exits(0).says(r#"g("x", i@merge)"#);
    let product = product.says(r#"F1_h_parse(q@a["a \"key\";"])"#).says("out@a[321]").stdout;
    let explained = sandbox.run(&["verify", "s.merge", "--explain", "--proof=s.proof"]).exits(0);
    let proof = std::fs::read_to_string(sandbox.path("s.proof")).unwrap();
    for text in [product, explained.stdout, proof] {
        assert!(text.contains(r#"["parse"]"#) && text.contains(r#"== "warm""#), "{text}");
        let mut numbers = text.split(|c: char| !c.is_ascii_digit());
        assert!(numbers.all(|digits| digits.len() <= 3), "{text}");
    }
    sandbox.run(&["check", "s.merge", "--proof=s.proof", "--timeout=120"]).exits(0);
}

#[test]
fn a_proof_can_name_a_cell_by_its_text_or_by_its_number() {
    let scenario = r#"shared { out["A"] := x; <?> } base { } a { } b { } merge { }"#;
    for (cell, status) in [(r#""A""#, 0), ("321", 0), (r#""B""#, 1), (r#""\q""#, 2), (r#""A"#, 2)] {
        let claims = format!("base == a for out[{cell}] and b == merge for out");
        let proof = format!("mergeproof proof 1 prove {claims} {{ identical; }}");
        let sandbox = Sandbox::with(&[("s.merge", scenario), ("s.proof", &proof)]);
        sandbox.run(&["check", "s.merge", "--proof=s.proof", "--timeout=120"]).exits(status);
    }
}

#[test]
fn the_state_that_breaks_a_step_has_texts_too() {
    let proof = r#"mergeproof proof 1 prove base == merge for out {
        product { loops base#1, merge#1 { invariant mode@merge == "cold"; } }
    }"#;
    let sandbox = Sandbox::with(&[("s.merge", SCENARIO), ("s.proof", proof)]);
    let report = sandbox.run(&["check", "s.merge", "--proof=s.proof", "--timeout=120"]).exits(1);
    report.says("holds on entry").says(r#"= "warm""#);
}
