//! The syntax tree, the edits and a conflict's input, as another crate reads them.

use mergeproof::interp::Slot;
use mergeproof::scenario::Scenario;
use mergeproof::syntax::SourceProgram;
use mergeproof::syntax::ast::{DefinitionKind, Expr, ExprKind, Kind, Stmt, StmtKind};
use mergeproof::verify::{Options, Outcome, Strategy, Verdict, verify};
use mergeproof::{Int, Version};

use crate::support::for_tests;

fn outcome(scenario: &Scenario, strategy: Strategy) -> Outcome {
    let mut options = Options::default();
    options.strategy = strategy;
    options.solver = for_tests();
    options.timeout = std::time::Duration::from_secs(120);
    verify(scenario, &options).unwrap()
}

/// The names that the statements read, in order.
fn reads(statements: &[Stmt], found: &mut Vec<String>) {
    fn in_expr(expr: &Expr, found: &mut Vec<String>) {
        if let ExprKind::Name(name) = &expr.node {
            found.push(name.to_string());
        }
        expr.each_operand(|operand| in_expr(operand, found));
    }
    for statement in statements {
        statement.each_own_expr(&mut |expr| in_expr(expr, found));
        statement.blocks().for_each(|block| reads(block, found));
    }
}

#[test]
fn a_program_can_be_walked_and_printed() {
    let text = "fn twice(y) = 2*y; while (i<n) { if (p) { v[j] = twice(k); } }";
    let program = SourceProgram::parse("p.imp", text).unwrap();
    let mut found = Vec::new();
    reads(&program.ast().body, &mut found);
    assert_eq!(found, ["i", "n", "p", "j", "k"]);
    assert_eq!(program.kinds()["i"], Kind::Scalar);

    let DefinitionKind::Fn { body, .. } = &program.ast().definitions["twice"].node else {
        panic!("`twice` is a function");
    };
    assert_eq!(body.to_string(), "2 * y");
    assert_eq!(program.source(body.span), Some("2*y"));
}

#[test]
fn a_scenario_keeps_the_holes_that_its_author_wrote() {
    let text = "shared { <?> <?> out[0] := x; }
        base { y := 0; } { }\na { y := 0; x++; } { }\nb { y := 0; } { x++; }
        merge { y := 0; x++; } { x++; }";
    let scenario = Scenario::parse("s.merge", text).unwrap();
    let diff = scenario.diff();
    assert!(matches!(diff.shared()[1].node, StmtKind::Hole));
    let of_a = diff.edits().nth(Version::A.index()).unwrap();
    assert_eq!(of_a.iter().map(Vec::len).collect::<Vec<_>>(), [2, 0]);
    assert_eq!(scenario.place(of_a[0][1].span), Some(("s.merge", 3, 13)));
    assert_eq!(scenario.program(Version::A).body[1].to_string(), "x++;");

    for strategy in [Strategy::Auto, Strategy::Compositional] {
        let outcome = outcome(&scenario, strategy);
        assert_eq!(outcome.stats().holes, 2);
        let report = mergeproof::report::Report::new(&scenario, &outcome).to_string();
        assert!(report.contains("syntactic check (2 holes): passes"), "{report}");
    }
}

#[test]
fn a_conflicts_input_can_be_read() {
    let text = "base { } a { } b { } merge { if (x == 7 && f(x) == 3) { out[0] += 1; } }";
    let outcome = outcome(&Scenario::parse("s.merge", text).unwrap(), Strategy::Auto);
    let Verdict::Conflict(conflict) = outcome.verdict() else { panic!("{outcome:?}") };
    assert_eq!(conflict.input().get(&Slot::Scalar("x".into())), Int::from(7));
    let call = (Slot::Call("f".into(), vec![Int::from(7)]), Int::from(3));
    assert!(conflict.input().entries().contains(&call));
}

#[test]
fn moving_live_code_into_a_procedure_is_no_inert_edit() {
    let warnings = |moved: &str| {
        let plain = "y := x + 1; out[0] := y;";
        let text =
            format!("base {{ {plain} }} a {{ {moved} }} b {{ {plain} }} merge {{ {moved} }}");
        outcome(&Scenario::parse("s.merge", text).unwrap(), Strategy::Auto).warnings().len()
    };
    assert_eq!(warnings("proc p() { y := x + 1; out[0] := y; } p();"), 0);
    assert_eq!(warnings("proc p(unused) { y := x + 1; return; } p(3); out[0] := y;"), 0);
    assert_eq!(warnings("proc p() { y := x + 1; calls++; } p(); out[0] := y;"), 1);
}
