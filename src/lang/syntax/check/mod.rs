//! From a parsed program to one that every later stage can rely on.
//!
//! A [`Checked`] program has one kind for each name, only legal jumps, no recursion, the right
//! number of arguments in each call, no assignment to a constant, procedures called only as a
//! statement or a whole right side, and nesting and size within the limits after inlining.

mod constants;
mod errors;
mod inlining;
mod order;
mod uses;

use std::collections::BTreeMap;

use super::ast::{Definition, DefinitionKind, Kind, Name, OUT, Program, Spanned, Stmt};
use super::parsed::Header;
use crate::lang::budget::with_deep_stack;
use crate::lang::diagnostic::Diagnostic;
use crate::lang::source::Span;

pub(crate) use errors::kind_name;

pub(crate) struct Checked {
    pub(crate) program: Program,
    /// The program's own names, `out` always among them: no definitions, parameters or `var`s.
    pub(crate) kinds: BTreeMap<Name, Kind>,
    pub(crate) first_uses: BTreeMap<Name, Span>,
}

impl Drop for Checked {
    /// The owner may be on a small stack, and dropping a tree recurses.
    fn drop(&mut self) {
        with_deep_stack(|| drop(std::mem::take(&mut self.program)));
    }
}

/// Checks a version. A definition in `own` replaces one of the same name in `shared`.
pub(crate) fn check(
    shared: &[Spanned<Header>],
    own: Vec<Spanned<Header>>,
    body: Vec<Stmt>,
) -> Result<Checked, Vec<Diagnostic>> {
    let mut errors = Vec::new();
    let mut program = Program { body, ..Program::default() };
    for headers in [shared.to_vec(), own] {
        let mut definitions: BTreeMap<Name, Definition> = BTreeMap::new();
        for Spanned { node, span } in headers {
            match node {
                Header::Observe(names) => program.observed.extend(names),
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

    let mut found = uses::collect(&program);
    errors.append(&mut found.errors);
    match order::callees_first(&found.references) {
        Ok(order) if errors.is_empty() => {
            inlining::check(&program, &order).map_err(|error| vec![error])?;
            constants::check(&program, &order).map_err(|error| vec![error])?;
        }
        Ok(_) => {}
        Err(cycle) => errors.push(errors::recursion(&cycle)),
    }
    if !errors.is_empty() {
        return Err(errors.into_iter().map(|error| with_calls(error, &program, &found)).collect());
    }
    let kinds = found.names.iter().map(|(name, first)| (name.clone(), first.node));
    let kinds = kinds.chain([(Name::new_static(OUT), Kind::Array)]).collect();
    let first_uses = found.names.into_iter().map(|(name, first)| (name, first.span)).collect();
    Ok(Checked { program, kinds, first_uses })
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
