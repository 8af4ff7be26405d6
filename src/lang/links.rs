//! Which names of some programs hold objects: values that can end up before a dot.
//!
//! Every value is an integer, so this is only a guess at what the author meant. It shapes the
//! inputs that are tried, and how an input is shown.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lang::syntax::ast::{
    DefinitionKind, Expr, ExprKind, Name, Program, Stmt, StmtKind, is_field,
};
use crate::lang::syntax::parts::{each_expr, each_statement};

/// The program's own names that hold objects.
#[derive(Debug, Default)]
pub(crate) struct Links {
    /// The fields that are followed, such as `.next` in `p := p.next; s += p.val;`.
    pub(crate) fields: BTreeSet<Name>,
    pub(crate) scalars: BTreeSet<Name>,
    pub(crate) arrays: BTreeSet<Name>,
}

/// Something that a value can be copied to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder<'a> {
    /// Whatever stands before a dot.
    Object,
    Scalar(&'a Name),
    Cell(&'a Name),
    /// A definition's parameter or `var`.
    Local(&'a Name, &'a Name),
    Result(&'a Name),
}

impl Links {
    pub(crate) fn of<'a>(programs: impl IntoIterator<Item = &'a Program>) -> Links {
        let mut sources = FxHashMap::default();
        for program in programs {
            let mut flow = Flow { program, inside: None, locals: FxHashSet::default(), sources };
            flow.program();
            sources = flow.sources;
        }
        let (mut links, mut pending) = (Links::default(), vec![Holder::Object]);
        while let Some(holder) = pending.pop() {
            pending.extend(sources.remove(&holder).unwrap_or_default());
            match holder {
                Holder::Scalar(name) => links.scalars.insert(name.clone()),
                Holder::Cell(name) if is_field(name) => links.fields.insert(name.clone()),
                Holder::Cell(name) => links.arrays.insert(name.clone()),
                Holder::Object | Holder::Local(..) | Holder::Result(_) => false,
            };
        }
        links
    }
}

struct Flow<'a> {
    program: &'a Program,
    inside: Option<&'a Name>,
    locals: FxHashSet<&'a Name>,
    /// For each holder, those whose values are copied to it.
    sources: FxHashMap<Holder<'a>, Vec<Holder<'a>>>,
}

impl<'a> Flow<'a> {
    fn program(&mut self) {
        let program = self.program;
        program.requires.iter().for_each(|line| self.expr(line));
        each_statement(&program.body, &mut |stmt| self.statement(stmt));
        for (name, definition) in &program.definitions {
            self.inside = Some(name);
            self.locals = definition.params().iter().map(|param| &param.node).collect();
            match &definition.node {
                DefinitionKind::Const { .. } => {}
                DefinitionKind::Fn { body, .. } => {
                    self.copy(body, Holder::Result(name));
                    self.expr(body);
                }
                DefinitionKind::Proc { body, .. } => {
                    each_statement(body, &mut |stmt| {
                        if let StmtKind::Var { name, .. } = &stmt.node {
                            self.locals.insert(name);
                        }
                    });
                    each_statement(body, &mut |stmt| self.statement(stmt));
                }
            }
        }
    }

    fn statement(&mut self, stmt: &'a Stmt) {
        for (place, value) in stmt.assignments().flat_map(|assign| assign.pairs()) {
            self.access(&place.name, &place.indices);
            let target = match place.indices.is_empty() {
                true => self.scalar(&place.name),
                false => Holder::Cell(&place.name),
            };
            value.into_iter().for_each(|value| self.copy(value, target));
        }
        match (&stmt.node, self.inside) {
            (StmtKind::Var { name, value: Some(value) }, _) => self.copy(value, self.scalar(name)),
            (StmtKind::Return(Some(value)), Some(name)) => self.copy(value, Holder::Result(name)),
            (StmtKind::Call { name, args }, _) => self.call(name, args),
            _ => {}
        }
        stmt.each_own_expr(&mut |expr| self.expr(expr));
    }

    fn expr(&mut self, expr: &'a Expr) {
        each_expr(expr, &mut |expr| match &expr.node {
            ExprKind::Cell(name, indices) => self.access(name, indices),
            ExprKind::Call(name, args) => self.call(name, args),
            _ => {}
        });
    }

    fn access(&mut self, array: &Name, indices: &'a [Expr]) {
        if let Some(object) = indices.first().filter(|_| is_field(array)) {
            self.copy(object, Holder::Object);
        }
    }

    fn call(&mut self, name: &'a Name, args: &'a [Expr]) {
        let params = self.program.definitions.get(name).map_or(&[][..], |found| found.params());
        params.iter().zip(args).for_each(|(param, arg)| self.copy(arg, Holder::Local(name, param)));
    }

    fn scalar(&self, name: &'a Name) -> Holder<'a> {
        match self.inside.filter(|_| self.locals.contains(name)) {
            Some(definition) => Holder::Local(definition, name),
            None => Holder::Scalar(name),
        }
    }

    fn copy(&mut self, value: &'a Expr, target: Holder<'a>) {
        let source = match &value.node {
            ExprKind::Name(name) => self.scalar(name),
            ExprKind::Cell(name, _) => Holder::Cell(name),
            ExprKind::Call(name, _) => Holder::Result(name),
            ExprKind::Conditional(_, then, otherwise) => {
                self.copy(then, target);
                return self.copy(otherwise, target);
            }
            _ => return,
        };
        self.sources.entry(target).or_default().push(source);
    }
}
