//! Checks every use of a name and every jump, and decides the kinds.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::errors;
use crate::lang::budget::MAX_INDICES;
use crate::lang::diagnostic::{Diagnostic, MAX_ERRORS};
use crate::lang::source::Span;
use crate::lang::syntax::ast::{
    Assign, DefinitionKind, Expr, ExprKind, Ident, Kind, Name, OUT, Program, Quantified, Spanned,
    Stmt, StmtKind,
};
use crate::lang::syntax::parts::blocks;

#[derive(Default)]
pub(super) struct Found {
    /// The kind and the first use of each of the program's own names.
    pub(super) names: FxHashMap<Name, Spanned<Kind>>,
    /// For each definition, its uses of definitions.
    pub(super) references: BTreeMap<Name, Vec<Ident>>,
    /// Where each definition is first used, by the program's statements if they use it.
    pub(super) first_calls: FxHashMap<Name, Span>,
    pub(super) errors: Vec<Diagnostic>,
}

pub(super) fn collect(program: &Program) -> Found {
    let mut walk = Walk {
        program,
        inside: None,
        locals: FxHashMap::default(),
        in_loop: false,
        pure_form: Some("a `requires`"),
        found: Found::default(),
    };
    program.requires.iter().for_each(|line| walk.expr(line));
    walk.pure_form = None;
    walk.statements(&program.body);
    for definition in program.definitions.values() {
        walk.definition(definition);
    }
    walk.found
}

fn kind_of(indices: &[Expr]) -> Kind {
    if indices.is_empty() { Kind::Scalar } else { Kind::Array(indices.len()) }
}

/// The position in which a name stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Read,
    Write,
    Statement,
}

struct Walk<'a> {
    program: &'a Program,
    inside: Option<&'a DefinitionKind>,
    /// The parameters and `var`s of that definition, and the quantified names.
    locals: FxHashMap<&'a Name, &'a Ident>,
    in_loop: bool,
    /// The form around this point that can call no procedure.
    pure_form: Option<&'static str>,
    found: Found,
}

impl<'a> Walk<'a> {
    fn report(&mut self, error: impl FnOnce() -> Diagnostic) {
        if self.found.errors.len() < MAX_ERRORS {
            self.found.errors.push(error());
        }
    }

    fn definition(&mut self, definition: &'a DefinitionKind) {
        self.inside = Some(definition);
        self.found.references.insert(definition.name().node.clone(), Vec::new());
        self.locals = FxHashMap::default();
        for param in definition.params() {
            if let Some(first) = self.declare(param) {
                self.report(|| errors::defined_twice(param, first));
            }
        }
        match definition {
            DefinitionKind::Const { value: body, .. } | DefinitionKind::Fn { body, .. } => {
                self.pure_form = Some("a function");
                self.expr(body);
            }
            DefinitionKind::Proc { body, .. } => {
                self.pure_form = None;
                self.declare_vars(body, definition.params());
                self.statements(body);
            }
        }
    }

    /// Gives the earlier declaration of the name, if there is one.
    fn declare(&mut self, name: &'a Ident) -> Option<&'a Ident> {
        if name.node == OUT {
            self.report(|| errors::out_redefined(name));
            return None;
        }
        let first = *self.locals.entry(&name.node).or_insert(name);
        (first.span != name.span).then_some(first)
    }

    /// A `var` is private to the whole call, so all are known before the body is checked.
    fn declare_vars(&mut self, statements: &'a [Stmt], params: &[Ident]) {
        for statement in statements {
            if let StmtKind::Var { name, .. } = &statement.node
                && let Some(param) = self.declare(name).filter(|first| params.contains(first))
            {
                self.report(|| errors::defined_twice(name, param));
            }
            blocks(statement).for_each(|block| self.declare_vars(block, params));
        }
    }

    fn statements(&mut self, statements: &'a [Stmt]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &'a Stmt) {
        let (was_in_loop, in_procedure) = (self.in_loop, self.inside.is_some());
        for (place, _) in statement.assignments().flat_map(Assign::pairs) {
            self.name(&place.name, place.name.span, kind_of(&place.indices), Role::Write);
        }
        match &statement.node {
            StmtKind::Break | StmtKind::Continue if !self.in_loop => {
                self.report(|| errors::jump_outside_loop(statement, in_procedure));
            }
            StmtKind::Call { name, args } => {
                self.name(name, name.span, Kind::Function(args.len()), Role::Statement);
            }
            StmtKind::Var { name, .. } if !in_procedure => {
                self.report(|| errors::var_outside_procedure(name, statement.span));
            }
            _ => {}
        }
        statement.each_own_expr(&mut |expr| self.expr(expr));
        self.in_loop |= matches!(
            statement.node,
            StmtKind::While { .. } | StmtKind::DoWhile { .. } | StmtKind::For { .. }
        );
        blocks(statement).for_each(|block| self.statements(block));
        self.in_loop = was_in_loop;
    }

    fn expr(&mut self, expr: &'a Expr) {
        match &expr.node {
            ExprKind::Name(name) => self.name(name, expr.span, Kind::Scalar, Role::Read),
            ExprKind::Cell(name, indices) => {
                self.name(name, name.span, kind_of(indices), Role::Read)
            }
            ExprKind::Call(name, args) => {
                self.name(name, name.span, Kind::Function(args.len()), Role::Read)
            }
            ExprKind::Quantified(parts) => return self.quantified(parts, expr.span),
            _ => {}
        }
        expr.each_operand(|operand| self.expr(operand));
    }

    fn quantified(&mut self, parts: &'a Quantified, span: Span) {
        if let Some(DefinitionKind::Const { name, .. }) = self.inside {
            return self.report(|| errors::quantified_constant(name, span));
        }
        if parts.name.node == OUT {
            self.report(|| errors::out_redefined(&parts.name));
        }
        let outer = self.pure_form.replace("a quantifier");
        self.expr(&parts.low);
        self.expr(&parts.high);
        let hidden = self.locals.insert(&parts.name.node, &parts.name);
        self.expr(&parts.body);
        match hidden {
            Some(hidden) => self.locals.insert(&hidden.node, hidden),
            None => self.locals.remove(&parts.name.node),
        };
        self.pure_form = outer;
    }

    fn name(&mut self, name: &Name, span: Span, kind: Kind, role: Role) {
        let used = || Spanned { node: name.clone(), span };
        if let Some(&local) = self.locals.get(name) {
            if kind != Kind::Scalar {
                self.report(|| errors::local_misused(&used(), kind, local));
            }
            return;
        }
        if let Some(definition) = self.program.definitions.get(name) {
            return self.defined_name(used(), kind, role, definition);
        }
        match (self.inside, kind) {
            (Some(inside @ DefinitionKind::Const { .. }), _)
            | (Some(inside @ DefinitionKind::Fn { .. }), Kind::Scalar) => {
                self.report(|| errors::out_of_reach(&used(), inside));
            }
            (_, Kind::Array(indices)) if indices > MAX_INDICES => {
                self.report(|| errors::too_many_indices(&used(), indices));
            }
            _ if role == Role::Statement => {
                let definitions = &self.program.definitions;
                self.report(|| errors::undefined_procedure(&used(), definitions));
            }
            _ if kind != Kind::Array(1) && name == OUT => {
                self.report(|| errors::out_misused(span, kind))
            }
            _ => match self.found.names.get(name) {
                Some(first) if first.node == kind => {}
                Some(first) => {
                    let first = first.clone();
                    self.report(|| errors::two_kinds(&used(), kind, &first));
                }
                None => drop(self.found.names.insert(name.clone(), Spanned { node: kind, span })),
            },
        }
    }

    fn defined_name(&mut self, used: Ident, kind: Kind, role: Role, definition: &DefinitionKind) {
        use DefinitionKind::{Const, Fn, Proc};
        match (definition, kind, self.inside) {
            (Const { .. }, Kind::Scalar, _) if role == Role::Write => {
                self.report(|| errors::constant_assigned(&used, definition));
            }
            (Const { .. }, Kind::Scalar, _) => {}
            (Const { .. }, ..) | (_, Kind::Scalar | Kind::Array(_), _) => {
                return self.report(|| errors::definition_misused(&used, kind, definition));
            }
            (_, _, Some(inside @ Const { .. })) => {
                self.report(|| errors::out_of_reach(&used, inside))
            }
            (_, Kind::Function(given), _) if given != definition.params().len() => {
                self.report(|| errors::argument_count(&used, given, definition));
            }
            (Fn { .. }, ..) if role == Role::Statement => {
                self.report(|| errors::function_as_statement(&used, definition));
            }
            (Proc { .. }, ..) => {
                if let Some(form) = self.pure_form {
                    self.report(|| errors::procedure_in(form, &used, definition));
                }
            }
            _ => {}
        }
        self.found.first_calls.entry(used.node.clone()).or_insert(used.span);
        if let Some(inside) = self.inside {
            self.found.references.entry(inside.name().node.clone()).or_default().push(used);
        }
    }
}
