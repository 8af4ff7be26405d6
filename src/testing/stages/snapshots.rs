//! Snapshots of the summaries, the product and the queries.

use crate::lang::scenario::Scenario;
use crate::product::Product;
use crate::verify::{Options, Strategy, verify};

fn example(name: &str) -> Scenario {
    let path = format!("{}/examples/paper/{name}.merge", env!("CARGO_MANIFEST_DIR"));
    Scenario::parse(name, std::fs::read_to_string(path).unwrap()).unwrap()
}

pub(super) fn snapshot(name: &str, text: &str) {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/snapshots/stages");
    insta::with_settings!({ snapshot_path => path, prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!(name, text);
    });
}

#[test]
fn products() {
    snapshot("product-trigger-actions", &Product::of(&example("trigger-actions")).to_string());
    snapshot(
        "product-goto-fail-whole",
        &Product::without_summaries(&example("goto-fail")).to_string(),
    );
}

#[test]
fn summaries_depend_on_data_control_and_old_values() {
    let text = "shared {
        <?>
        t := p; p := q; q := t;
        if (on) { last := step; }
        for (i := 0; i < limit; i++) { s1 := s2; s2 := seed; cells[at] := fill; if (i == stop) { break; } }
    } base {} a { p := 1; } b {} merge { p := 1; }";
    let product = Product::of(&Scenario::parse("summaries.merge", text).unwrap()).to_string();
    let (_, functions) = product.lines().next().unwrap().split_once(" := ").unwrap();
    snapshot("summaries", &functions.replace("@base", "").replace("), ", ")\n"));
}

#[test]
fn queries() {
    let directory = tempfile::tempdir().unwrap();
    let options = Options {
        strategy: Strategy::Compositional,
        solver: crate::solver::for_tests(),
        emit_smt: Some(directory.path().to_owned()),
        timeout: std::time::Duration::from_secs(120),
        ..Options::default()
    };
    let division = "base { out[0] := 0; } a { out[i] := f(x / y); } b { out[0] := 0; } merge { out[i] := f(x % -3); }";
    for (name, scenario) in [
        ("duplicate-fix-once", example("duplicate-fix-once")),
        ("division", Scenario::parse("division.merge", division).unwrap()),
    ] {
        assert_eq!(verify(&scenario, &options).unwrap().stats().solver_queries, 1);
        let query = std::fs::read_dir(directory.path()).unwrap().next().unwrap().unwrap().path();
        snapshot(&format!("smt-{name}"), &std::fs::read_to_string(&query).unwrap());
        std::fs::remove_file(query).unwrap();
    }
}
