//! A scenario that has a conflict exactly when A and B are incompatible.
//!
//! It lets the verifier look for an input that no candidate happened to bring up. As it ends, each
//! of base, A and B assumes that its outputs equal some fresh inputs. Where three of those all
//! differ, the merge changes a fresh output, which is new behaviour.

use std::collections::BTreeMap;

use super::edit::{THREE, file_of};
use super::tokens::fresh_name;
use crate::lang::diagnostic::InputError;
use crate::lang::scenario::Scenario;
use crate::lang::syntax::ast::{Kind, Name, Program, StmtKind, is_field};
use crate::lang::syntax::parts::each_statement;

/// `original` must have come from four files. Its merge and its own outputs play no part.
pub(super) fn scenario(
    original: &Scenario,
    outputs: &[(Name, Kind)],
) -> Result<Scenario, InputError> {
    let texts = THREE.map(|version| original.sources().text(file_of(version)));
    let fresh = fresh_name(&texts);
    let [base, a, b] = THREE.map(|version| {
        let facts = outputs.iter().enumerate().map(|(at, (name, kind))| {
            format!("assume {} == {fresh}{version}{at};", any_cell(name, *kind, &fresh))
        });
        let program = original.program(version);
        (version.name(), ending_with(&facts.collect::<String>(), texts[version.index()], program))
    });
    let tests = (0..outputs.len()).map(|at| {
        let [o, a, b] = ["base", "a", "b"].map(|version| format!("{fresh}{version}{at}"));
        format!("if ({a} != {o} && {b} != {o} && {a} != {b}) {{ {fresh}found++; }}\n")
    });
    let mut scenario = Scenario::from_texts([base, a, b, ("merge", tests.collect())])?;
    for (name, _) in scenario.outputs().to_vec() {
        scenario.ignore(&name)?;
    }
    scenario.observe(&format!("{fresh}found"))?;
    Ok(scenario)
}

/// The scalar, or the cell at some fresh indices.
fn any_cell(name: &str, kind: Kind, fresh: &str) -> String {
    let Kind::Array(indices) = kind else { return name.to_owned() };
    let object = if is_field(name) { format!("{fresh}index0") } else { String::new() };
    let rest = (usize::from(is_field(name))..indices).map(|at| format!("[{fresh}index{at}]"));
    object + name + &rest.collect::<String>()
}

/// The program with `last` run at its end, and before each of its `return`s. Its assertions become
/// assumptions, since a run that fails has no outputs to compare.
fn ending_with(last: &str, text: &str, program: &Program) -> String {
    let mut replacements = BTreeMap::new();
    each_statement(&program.body, &mut |stmt| {
        if let StmtKind::Return(value) = &stmt.node {
            let store = value.as_ref().map(|value| format!("out[0] := {value};"));
            replacements.insert(stmt.span, format!("{}{last} return;", store.unwrap_or_default()));
        }
    });
    program.each_statement(&mut |stmt| {
        if let StmtKind::Assert(cond) = &stmt.node {
            replacements.insert(stmt.span, format!("assume {cond};"));
        }
    });
    let (mut result, mut at) = (String::new(), 0);
    for (span, replacement) in replacements {
        result.extend([&text[at..span.range().start], &replacement]);
        at = span.range().end;
    }
    result + &text[at..] + ";" + last
}
