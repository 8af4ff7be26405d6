//! Values and inputs in the user's notation.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use crate::lang::diagnostic::escape;
use crate::lang::int::Int;
use crate::lang::interp::Slot;
use crate::lang::syntax::ast::{
    Assign, DefinitionKind, Expr, ExprKind, Place, Program, Stmt, StmtKind,
};
use crate::lang::syntax::parts::blocks;
use crate::lang::syntax::print;

/// Shows a value as text when the programs have that text as a literal. Any other value is a
/// number, even if it happens to spell something: 321 is rarely meant as `"A"`.
pub(super) struct Notation<'a> {
    programs: Vec<&'a Program>,
    literals: OnceCell<Literals<'a>>,
}

impl<'a> Notation<'a> {
    pub(super) fn new(programs: impl IntoIterator<Item = &'a Program>) -> Notation<'a> {
        Notation { programs: programs.into_iter().collect(), literals: OnceCell::new() }
    }

    /// As `--set` reads it.
    pub(super) fn exact(&self, value: &Int) -> String {
        match self.text(value).filter(|text| !text.is_empty()) {
            Some(text) => print::text(&text),
            None => value.to_string(),
        }
    }

    /// For reading only: a long value is clipped.
    pub(super) fn brief(&self, value: &Int) -> String {
        if self.text(value).is_some_and(|text| text.is_empty()) {
            return "1 (\"\")".to_owned();
        }
        clip(&self.exact(value))
    }

    /// For reading only.
    pub(super) fn brief_slot(&self, slot: &Slot) -> String {
        clip(&self.slot(slot))
    }

    /// As `--set` reads it.
    pub(super) fn slot(&self, slot: &Slot) -> String {
        match slot {
            Slot::Scalar(name) => name.to_string(),
            Slot::ArrayDefault(name) => format!("{name}[*]"),
            Slot::Cell(name, index) => format!("{name}[{}]", self.exact(index)),
            Slot::FunctionDefault(name, arity) => {
                format!("{name}({})", vec!["*"; *arity].join(","))
            }
            Slot::Call(name, args) => {
                let args: Vec<String> = args.iter().map(|arg| self.exact(arg)).collect();
                format!("{name}({})", args.join(","))
            }
        }
    }

    fn text(&self, value: &Int) -> Option<String> {
        let text = value.to_text()?;
        let literals = self.literals.get_or_init(|| {
            let mut literals = Literals::default();
            self.programs.iter().for_each(|program| literals.program(program));
            literals
        });
        let quoted = print::text(&text);
        let is_printable = escape(&quoted) == quoted;
        (is_printable && literals.0.contains(text.as_str())).then_some(text)
    }
}

fn clip(text: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    match characters.len() {
        ..=100 => text.to_owned(),
        length => {
            let (start, end) = (&characters[..30], &characters[length - 20..]);
            let (start, end) = (String::from_iter(start), String::from_iter(end));
            format!("{start}...({} more)...{end}", length - 50)
        }
    }
}

#[derive(Default)]
struct Literals<'a>(FxHashSet<&'a str>);

impl<'a> Literals<'a> {
    fn program(&mut self, program: &'a Program) {
        self.block(&program.body);
        for definition in program.definitions.values() {
            match &definition.node {
                DefinitionKind::Const { value: body, .. } | DefinitionKind::Fn { body, .. } => {
                    self.expr(body);
                }
                DefinitionKind::Proc { body, .. } => self.block(body),
            }
        }
    }

    fn block(&mut self, body: &'a [Stmt]) {
        for stmt in body {
            match &stmt.node {
                StmtKind::Assign(assign) => self.assign(assign),
                StmtKind::If { cond: expr, .. }
                | StmtKind::While { cond: expr, .. }
                | StmtKind::DoWhile { cond: expr, .. }
                | StmtKind::Return(Some(expr))
                | StmtKind::Assume(expr)
                | StmtKind::Var { value: Some(expr), .. } => self.expr(expr),
                StmtKind::For { header, .. } => {
                    header.init.iter().chain(&header.step).for_each(|assign| self.assign(assign));
                    header.cond.iter().for_each(|cond| self.expr(cond));
                }
                StmtKind::Call { args, .. } => args.iter().for_each(|arg| self.expr(arg)),
                _ => {}
            }
            blocks(stmt).for_each(|body| self.block(body));
        }
    }

    fn assign(&mut self, assign: &'a Assign) {
        let mut visit = |place: &'a Place, value: Option<&'a Expr>| {
            place.index.as_deref().into_iter().chain(value).for_each(|expr| self.expr(expr));
        };
        match assign {
            Assign::Set(place, value) | Assign::Update(place, _, value) => {
                visit(place, Some(value))
            }
            Assign::Increment(place) | Assign::Decrement(place) => visit(place, None),
            Assign::Simultaneous(pairs) => {
                pairs.iter().for_each(|(p, value)| visit(p, Some(value)))
            }
        }
    }

    fn expr(&mut self, expr: &'a Expr) {
        match &expr.node {
            ExprKind::Text(text) => drop(self.0.insert(text)),
            ExprKind::Int(_) | ExprKind::Bool(_) | ExprKind::Name(_) => {}
            ExprKind::Cell(_, operand) | ExprKind::Unary(_, operand) => self.expr(operand),
            ExprKind::Call(_, args) => args.iter().for_each(|arg| self.expr(arg)),
            ExprKind::Binary(_, x, y) => [x, y].into_iter().for_each(|e| self.expr(e)),
            ExprKind::Conditional(x, y, z) => [x, y, z].into_iter().for_each(|e| self.expr(e)),
        }
    }
}
