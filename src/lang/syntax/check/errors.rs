//! What the checks say.

use std::collections::BTreeMap;

use crate::lang::budget::{MAX_INDICES, MAX_INLINED_NODES, MAX_NESTING, MAX_VALUE_BITS};
use crate::lang::diagnostic::{Diagnostic, quote};
use crate::lang::source::Span;
use crate::lang::syntax::ast::{
    Definition, DefinitionKind, Ident, Kind, Name, Spanned, Stmt, StmtKind,
};
use crate::lang::syntax::wording::{closest, count};

/// The most steps of a cycle that get a label.
const CYCLE_LABELS: usize = 6;

pub(crate) fn kind_name(kind: Kind) -> String {
    match kind {
        Kind::Scalar => "a scalar".to_owned(),
        Kind::Array(1) => "an array".to_owned(),
        Kind::Array(indices) => format!("an array with {indices} indices"),
        Kind::Function(arity) => format!("a function of {}", count(arity, "argument")),
    }
}

fn with_definition(error: Diagnostic, definition: &DefinitionKind) -> Diagnostic {
    error.label(definition.name().span, format!("defined here as {}", definition.described()))
}

pub(super) fn called_at(error: Diagnostic, procedure: &str, call: Span) -> Diagnostic {
    error.label(call, format!("{} is called here", quote(procedure)))
}

pub(super) fn defined_twice(name: &Ident, first: &Ident) -> Diagnostic {
    Diagnostic::new(format!("{} is defined twice", quote(name)))
        .label(name.span, "rename or remove this one")
        .label(first.span, "first defined here")
}

pub(super) fn out_redefined(name: &Ident) -> Diagnostic {
    Diagnostic::new("`out` is always the array of outputs").label(name.span, "choose another name")
}

pub(super) fn out_misused(span: Span, kind: Kind) -> Diagnostic {
    let is = if matches!(kind, Kind::Array(_)) { "an array with one index" } else { "an array" };
    Diagnostic::new(format!("`out` is always {is}, but is used as {}", kind_name(kind)))
        .label(span, "name one of its cells, as in `out[0]`")
}

pub(super) fn two_kinds(used: &Ident, kind: Kind, first: &Spanned<Kind>) -> Diagnostic {
    let mut uses = [(first.span, kind_name(first.node)), (used.span, kind_name(kind))];
    uses.sort();
    let [(earlier, was), (later, is)] = uses;
    let note = match (first.node, kind) {
        (Kind::Array(_), Kind::Array(_)) => "an array has one number of indices within a version",
        _ => "a name has one kind within a version: rename one of the two",
    };
    Diagnostic::new(format!("{} is used both as {was} and as {is}", quote(used)))
        .label(later, format!("used as {is}"))
        .label(earlier, format!("used as {was}"))
        .note(note)
}

pub(super) fn local_misused(used: &Ident, kind: Kind, local: &Ident) -> Diagnostic {
    Diagnostic::new(format!("{} is a scalar, but is used as {}", quote(used), kind_name(kind)))
        .label(used.span, format!("used as {}", kind_name(kind)))
        .label(local.span, "a parameter, a `var` or a quantified name is always a scalar")
        .note("an array or a function cannot be passed: use the program's own name for it")
}

pub(super) fn definition_misused(
    used: &Ident,
    kind: Kind,
    definition: &DefinitionKind,
) -> Diagnostic {
    let (is, used_as) = (definition.described(), kind_name(kind));
    let fix = match definition {
        DefinitionKind::Const { .. } => "use another name here",
        _ => "call it with parentheses, or use another name here",
    };
    let error = Diagnostic::new(format!("{} is {is}, but is used as {used_as}", quote(used)));
    with_definition(error.label(used.span, fix), definition)
}

pub(super) fn constant_assigned(used: &Ident, definition: &DefinitionKind) -> Diagnostic {
    let error = Diagnostic::new(format!("the constant {} cannot be assigned", quote(used)));
    with_definition(error.label(used.span, "assign to another name"), definition)
}

pub(super) fn out_of_reach(used: &Ident, inside: &DefinitionKind) -> Diagnostic {
    let (name, user) = (quote(used), quote(inside.name()));
    match inside {
        DefinitionKind::Const { .. } => {
            Diagnostic::new(format!("the constant {user} cannot use {name}"))
                .label(used.span, "this is not a constant")
                .note("a constant is made of literals and other constants only")
        }
        _ => Diagnostic::new(format!("the function {user} cannot read {name}"))
            .label(used.span, "this is not a parameter or a constant")
            .note(
                "pass the value as an argument, or write a `proc`, which sees the program's names",
            ),
    }
}

pub(super) fn argument_count(
    used: &Ident,
    given: usize,
    definition: &DefinitionKind,
) -> Diagnostic {
    let takes = count(definition.params().len(), "argument");
    let error = Diagnostic::new(format!("{} takes {takes}, but is given {given}", quote(used)));
    with_definition(error.label(used.span, format!("give it {takes}")), definition)
}

pub(super) fn function_as_statement(used: &Ident, definition: &DefinitionKind) -> Diagnostic {
    let error = Diagnostic::new(format!("calling the function {} has no effect", quote(used)))
        .label(used.span, "assign its value to a name")
        .note("for a call that changes something, define a `proc`");
    with_definition(error, definition)
}

/// `place` is a form that has no effects.
pub(super) fn procedure_in(place: &str, used: &Ident, definition: &DefinitionKind) -> Diagnostic {
    let error = Diagnostic::new(format!("the procedure {} is called in {place}", quote(used)))
        .label(used.span, format!("{place} cannot have an effect"))
        .note("a `fn` can be called here, and can be recursive and read arrays and fields");
    with_definition(error, definition)
}

pub(super) fn undefined_procedure(
    used: &Ident,
    definitions: &BTreeMap<Name, Definition>,
) -> Diagnostic {
    let procedures =
        definitions.iter().filter(|(_, each)| matches!(each.node, DefinitionKind::Proc { .. }));
    let label = match closest(used, procedures.map(|(name, _)| name.as_str())) {
        Some(name) => format!("did you mean {}?", quote(name)),
        None => "a function with no definition is pure, so this call would do nothing".to_owned(),
    };
    let threaded = quote(&format!("state := {}(state, ...);", used.node));
    let defined = quote(&format!("proc {}(...) {{ ... }}", used.node));
    Diagnostic::new(format!("no procedure {} is defined", quote(used)))
        .label(used.span, label)
        .note(format!("to model an unknown effect, pass a state through it: {threaded}"))
        .note(format!("to say what it does, define it: {defined}"))
}

pub(super) fn jump_outside_loop(jump: &Stmt, in_procedure: bool) -> Diagnostic {
    let word = if jump.node == StmtKind::Break { "break" } else { "continue" };
    let note = if in_procedure {
        "a jump cannot reach a loop of the caller: `return` ends the call"
    } else {
        "`return` ends the program"
    };
    Diagnostic::new(format!("`{word}` outside a loop"))
        .label(jump.span, "no loop encloses this")
        .note(note)
}

pub(super) fn var_outside_procedure(name: &Ident, statement: Span) -> Diagnostic {
    let fix = quote(&format!("{} := ...;", name.node));
    Diagnostic::new("`var` outside a procedure")
        .label(statement, format!("the program's names need no declaration: write {fix}"))
}

/// `uses` has each constant of the cycle, with its use of another.
pub(super) fn circular_constant<'a>(
    name: &Name,
    uses: impl Iterator<Item = (&'a Name, &'a Ident)>,
) -> Diagnostic {
    let error = Diagnostic::new(format!("the constant {} is defined by itself", quote(name)))
        .note("a `fn` or a `proc` can be recursive, but a constant cannot");
    uses.take(CYCLE_LABELS).fold(error, |error, (user, used)| {
        error.label(used.span, format!("{} uses {}", quote(user), quote(used)))
    })
}

pub(super) fn quantified_constant(name: &Ident, quantifier: Span) -> Diagnostic {
    Diagnostic::new(format!("the constant {} cannot use a quantifier", quote(name)))
        .label(quantifier, "write a `fn` with no parameters")
        .note("a constant is made of literals and other constants only")
}

pub(super) fn too_many_indices(used: &Ident, indices: usize) -> Diagnostic {
    Diagnostic::new(format!("{} is over the limit of {MAX_INDICES} indices", quote(used)))
        .label(used.span, format!("this has {indices}"))
}

pub(super) fn inlining_too_large(call: Span, definition: &DefinitionKind) -> Diagnostic {
    let name = quote(definition.name());
    let error = Diagnostic::new(format!(
        "inlining {name} passes the limit of {MAX_INLINED_NODES} added statements and expressions"
    ))
    .label(call, "the limit is passed at this use")
    .note("each use copies the body, and a function's argument as often as the body reads it")
    .note("use a loop, assign arguments to names first, or leave a function undefined");
    with_definition(error, definition)
}

pub(super) fn inlining_too_deep(call: Span, definition: &DefinitionKind) -> Diagnostic {
    let name = quote(definition.name());
    let error =
        Diagnostic::new(format!("inlining {name} nests deeper than the limit of {MAX_NESTING}"))
            .label(call, "the definition's nesting adds to the nesting here")
            .note("shorten the chain of definitions that use each other");
    with_definition(error, definition)
}

pub(super) fn constant_too_large(name: &Ident, part: Span) -> Diagnostic {
    let name = quote(name);
    Diagnostic::new(format!("the constant {name} is over the limit of {MAX_VALUE_BITS} bits"))
        .label(part, "the operands are so long that this can pass the limit")
        .note("use a smaller value, or a name that stands for any value")
}
