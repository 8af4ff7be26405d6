//! From a parsed program to one that every later stage can rely on.
//!
//! A [`Checked`] program has one kind for each name, only legal jumps, the right number of
//! arguments in each call, no assignment to a constant, no procedure call in a function, a
//! `requires` or a quantifier, and nesting and size within the limits once every definition that is
//! not recursive is inlined.

mod call_graph;
mod constants;
mod errors;
mod inlining;
mod uses;

use std::collections::BTreeMap;

use super::ast::{Definition, DefinitionKind, Kind, Name, OUT, Program, Spanned, Stmt, StmtKind};
use super::parsed::Header;
use super::parts::blocks_mut;
use crate::lang::budget::with_deep_stack;
use crate::lang::diagnostic::Diagnostic;
use crate::lang::source::Span;

pub(crate) use call_graph::CallGraph;
pub(crate) use errors::kind_name;

pub(crate) struct Checked {
    pub(crate) program: Program,
    /// The program's own names, `out` always among them: no definitions, parameters or `var`s.
    pub(crate) kinds: BTreeMap<Name, Kind>,
    pub(crate) first_uses: BTreeMap<Name, Span>,
    pub(crate) calls: CallGraph,
}

impl Drop for Checked {
    /// The owner may be on a small stack, and dropping a tree recurses.
    fn drop(&mut self) {
        with_deep_stack(|| drop(std::mem::take(&mut self.program)));
    }
}

/// Checks a version. A definition in `own` replaces one of the same name in `shared`.
pub(crate) fn check(
    shared: Vec<Spanned<Header>>,
    own: Vec<Spanned<Header>>,
    body: Vec<Stmt>,
) -> Result<Checked, Vec<Diagnostic>> {
    let mut errors = Vec::new();
    let mut program = Program { body, ..Program::default() };
    for headers in [shared, own] {
        let mut definitions: BTreeMap<Name, Definition> = BTreeMap::new();
        for Spanned { node, span } in headers {
            match node {
                Header::Observe(names) => program.observed.extend(names),
                Header::Requires(node) => program.requires.push(Spanned { node, span }),
                Header::Define(node) => match definitions.get(&node.name().node) {
                    Some(first) => errors.push(errors::defined_twice(node.name(), first.name())),
                    None if node.name().node == OUT => {
                        errors.push(errors::out_redefined(node.name()))
                    }
                    None => {
                        drop(definitions.insert(node.name().node.clone(), Spanned { node, span }))
                    }
                },
            }
        }
        program.definitions.append(&mut definitions);
    }

    if !program.definitions.contains_key("assert") {
        for definition in program.definitions.values_mut() {
            if let DefinitionKind::Proc { body, .. } = &mut definition.node {
                read_calls_as_assertions(&mut body.node);
            }
        }
        read_calls_as_assertions(&mut program.body);
    }

    let mut found = uses::collect(&program);
    errors.append(&mut found.errors);
    let calls = CallGraph::of(&found.references);
    errors.extend(constants::cycle(&program, &calls, &found.references));
    if errors.is_empty() {
        inlining::check(&program, &calls).map_err(|error| vec![error])?;
        constants::check(&program, &calls).map_err(|error| vec![error])?;
    }
    if !errors.is_empty() {
        return Err(errors.into_iter().map(|error| with_calls(error, &program, &found)).collect());
    }
    let kinds = found.names.iter().map(|(name, first)| (name.clone(), first.node));
    let kinds = kinds.chain([(Name::new_static(OUT), Kind::Array(1))]).collect();
    let first_uses = found.names.into_iter().map(|(name, first)| (name, first.span)).collect();
    Ok(Checked { program, kinds, first_uses, calls })
}

/// In a file that has a `proc assert`, `assert(p);` is parsed as a call. In the versions that
/// lack that procedure it is an assertion.
fn read_calls_as_assertions(body: &mut [Stmt]) {
    for stmt in body {
        if let StmtKind::Call { name, args } = &mut stmt.node
            && (name.as_str(), args.len()) == ("assert", 1)
        {
            stmt.node = StmtKind::Assert(args.remove(0));
        }
        blocks_mut(stmt).for_each(|block| read_calls_as_assertions(&mut block.node));
    }
}

/// Points an error in a procedure's text at a call of that procedure too.
fn with_calls(mut error: Diagnostic, program: &Program, found: &uses::Found) -> Diagnostic {
    for (name, definition) in &program.definitions {
        if matches!(definition.node, DefinitionKind::Proc { .. })
            && error.spans().take(2).any(|span| definition.span.contains(span))
            && let Some(&call) = found.first_calls.get(name)
            && !error.spans().any(|span| span == call)
        {
            error = errors::called_at(error, name, call);
        }
    }
    error
}
