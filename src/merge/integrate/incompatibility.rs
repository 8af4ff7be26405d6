//! A scenario that has a conflict exactly when A and B are incompatible.
//!
//! It lets the verifier look for an input that no candidate happened to bring up. As it ends, each
//! of base, A and B assumes that its outputs equal some fresh inputs. Where three of those all
//! differ, the merge changes a fresh output, which is new behaviour.

use super::edit::{THREE, file_of};
use super::tokens::fresh_name;
use crate::lang::diagnostic::InputError;
use crate::lang::diff::blocks;
use crate::lang::scenario::Scenario;
use crate::lang::syntax::ast::{Kind, Name, Stmt, StmtKind};
use crate::lang::syntax::print;

/// `original` must have come from four files. Its merge and its own outputs play no part.
pub(super) fn scenario(
    original: &Scenario,
    outputs: &[(Name, Kind)],
) -> Result<Scenario, InputError> {
    let texts = THREE.map(|version| original.sources().text(file_of(version)));
    let fresh = fresh_name(&texts);
    let [base, a, b] = THREE.map(|version| {
        let facts = outputs.iter().map(|(name, kind)| {
            let index =
                if *kind == Kind::Array { format!("[{fresh}index]") } else { String::new() };
            format!("assume {name}{index} == {fresh}{version}_{name};")
        });
        let body = &original.program(version).body;
        (version.name(), ending_with(&facts.collect::<String>(), texts[version.index()], body))
    });
    let tests = outputs.iter().map(|(name, _)| {
        let [o, a, b] = ["base", "a", "b"].map(|version| format!("{fresh}{version}_{name}"));
        format!("if ({a} != {o} && {b} != {o} && {a} != {b}) {{ {fresh}found++; }}\n")
    });
    let mut scenario = Scenario::from_texts([base, a, b, ("merge", tests.collect())])?;
    for (name, _) in scenario.outputs().to_vec() {
        scenario.ignore(&name)?;
    }
    scenario.observe(&format!("{fresh}found"))?;
    Ok(scenario)
}

/// The program with `last` run at its end, and before each of its `return`s.
fn ending_with(last: &str, text: &str, body: &[Stmt]) -> String {
    let mut returns = Vec::new();
    find_returns(body, &mut returns);
    let (mut result, mut at) = (String::new(), 0);
    for stmt in returns {
        result += &text[at..stmt.span.range().start];
        if let StmtKind::Return(Some(value)) = &stmt.node {
            result += &format!("out[0] := {};", print::expr(value));
        }
        result += &format!("{last} return;");
        at = stmt.span.range().end;
    }
    result + &text[at..] + ";" + last
}

fn find_returns<'a>(stmts: &'a [Stmt], returns: &mut Vec<&'a Stmt>) {
    for stmt in stmts {
        returns.extend(matches!(stmt.node, StmtKind::Return(_)).then_some(stmt));
        blocks(stmt).for_each(|block| find_returns(block, returns));
    }
}
