//! The syntax tree as text that parses back to the same tree.

use std::fmt;

use super::ast::{
    Assign, Block, DefinitionKind, Expr, ExprKind, Ident, Place, Program, Quantifier, Stmt,
    StmtKind, UnaryOp, is_field,
};
use super::operators::{BEFORE_A_DOT, CONDITIONAL, Grouping, PREFIX};
use crate::lang::budget::with_deep_stack;

/// Deeper blocks are indented no further, or the size of the text would be quadratic.
const MAX_INDENT: usize = 40;

pub(crate) fn expr(expr: &Expr) -> String {
    printed(|printer| printer.expr(expr, CONDITIONAL))
}

/// Whole lines, indented by `indent` levels of four spaces.
pub(crate) fn statements(statements: &[Stmt], indent: usize) -> String {
    printed(|printer| printer.statements(statements, indent))
}

/// Whole lines, indented by `indent` levels of four spaces.
pub(crate) fn definition(definition: &DefinitionKind, indent: usize) -> String {
    printed(|printer| printer.definition(definition, indent))
}

/// An `observe` line, or nothing if there are no names.
pub(crate) fn observed(observed: &[Ident], indent: usize) -> String {
    if observed.is_empty() {
        return String::new();
    }
    printed(|printer| printer.indent(indent).put("observe ").put(&names(observed)).put(";\n"))
}

/// A `requires` line.
pub(crate) fn requirement(cond: &Expr, indent: usize) -> String {
    printed(|printer| printer.indent(indent).put("requires ").whole(cond).put(";\n"))
}

/// An `invariant` line.
pub(crate) fn invariant(hint: &Expr) -> String {
    printed(|printer| printer.put("invariant ").whole(hint).put(";\n"))
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&with_deep_stack(|| {
            let mut text = observed(&self.observed, 0);
            text.extend(self.requires.iter().map(|line| requirement(line, 0)));
            text.extend(self.definitions.values().map(|each| definition(each, 0)));
            text + &statements(&self.body, 0)
        }))
    }
}

impl fmt::Display for Stmt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&with_deep_stack(|| printed(|printer| printer.statement(self, 0))))
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&with_deep_stack(|| expr(self)))
    }
}

/// A text literal with this value.
pub(crate) fn text(value: &str) -> String {
    let escaped = value.replace('\\', r"\\").replace('"', "\\\"");
    format!("\"{}\"", escaped.replace('\n', r"\n").replace('\t', r"\t"))
}

pub(super) fn push_indent(text: &mut String, levels: usize) {
    text.extend(std::iter::repeat_n("    ", levels.min(MAX_INDENT)));
}

fn names(names: &[Ident]) -> String {
    names.iter().map(|name| name.as_str()).collect::<Vec<_>>().join(", ")
}

fn printed(print: impl FnOnce(&mut Printer) -> &mut Printer) -> String {
    let mut printer = Printer(String::new());
    print(&mut printer);
    printer.0
}

struct Printer(String);

impl Printer {
    fn put(&mut self, text: &str) -> &mut Self {
        self.0.push_str(text);
        self
    }

    fn indent(&mut self, levels: usize) -> &mut Self {
        push_indent(&mut self.0, levels);
        self
    }

    fn definition(&mut self, definition: &DefinitionKind, indent: usize) -> &mut Self {
        self.indent(indent);
        match definition {
            DefinitionKind::Const { name, value } => {
                self.put("const ").put(name).put(" = ").whole(value).put(";\n")
            }
            DefinitionKind::Fn { name, params, body } => {
                self.put("fn ").put(name).put("(").put(&names(params)).put(") = ");
                self.whole(body).put(";\n")
            }
            DefinitionKind::Proc { name, params, body } => {
                self.put("proc ").put(name).put("(").put(&names(params)).put(") ");
                self.block(body, indent).put("\n")
            }
        }
    }

    fn statements(&mut self, statements: &[Stmt], indent: usize) -> &mut Self {
        for statement in statements {
            self.indent(indent).statement(statement, indent).put("\n");
        }
        self
    }

    fn block(&mut self, block: &Block, indent: usize) -> &mut Self {
        if block.is_empty() {
            return self.put("{ }");
        }
        self.put("{\n").statements(block, indent + 1).indent(indent).put("}")
    }

    fn statement(&mut self, statement: &StmtKind, indent: usize) -> &mut Self {
        match statement {
            StmtKind::Assign(assign) => self.assign(assign).put(";"),
            StmtKind::Skip => self.put("skip;"),
            StmtKind::Block(block) => self.block(block, indent),
            StmtKind::If { cond, then, otherwise } => {
                self.put("if (").whole(cond).put(") ").block(then, indent);
                let Some(otherwise) = otherwise else { return self };
                match &otherwise[..] {
                    [chained @ Stmt { node: StmtKind::If { .. }, .. }] => {
                        self.put(" else ").statement(chained, indent)
                    }
                    _ => self.put(" else ").block(otherwise, indent),
                }
            }
            StmtKind::While { cond, body } => {
                self.put("while (").whole(cond).put(") ").block(body, indent)
            }
            StmtKind::DoWhile { body, cond } => {
                self.put("do ").block(body, indent).put(" while (").whole(cond).put(");")
            }
            StmtKind::For { header, body } => {
                self.put("for (");
                if let Some(init) = &header.init {
                    self.assign(init);
                }
                self.put(";").optional(" ", header.cond.as_ref()).put(";");
                if let Some(step) = &header.step {
                    self.put(" ").assign(step);
                }
                self.put(") ").block(body, indent)
            }
            StmtKind::Break => self.put("break;"),
            StmtKind::Continue => self.put("continue;"),
            StmtKind::Return(value) => self.put("return").optional(" ", value.as_ref()).put(";"),
            StmtKind::Assume(cond) => self.put("assume ").whole(cond).put(";"),
            StmtKind::Assert(cond) => self.put("assert ").whole(cond).put(";"),
            StmtKind::Call { name, args } => self.call(name, args).put(";"),
            StmtKind::Var { name, value } => {
                self.put("var ").put(name).optional(" := ", value.as_ref()).put(";")
            }
            StmtKind::Hole => self.put("<?>"),
        }
    }

    fn assign(&mut self, assign: &Assign) -> &mut Self {
        match assign {
            Assign::Set(place, value) => self.place(place).put(" := ").whole(value),
            Assign::Update(place, op, value) => {
                self.place(place).put(" ").put(op.symbol()).put("= ").whole(value)
            }
            Assign::Increment(place) => self.place(place).put("++"),
            Assign::Decrement(place) => self.place(place).put("--"),
            Assign::Simultaneous(pairs) => {
                self.list(pairs, |printer, (place, _)| printer.place(place)).put(" := ");
                self.list(pairs, |printer, (_, value)| printer.whole(value))
            }
        }
    }

    fn place(&mut self, place: &Place) -> &mut Self {
        self.cell(&place.name, &place.indices)
    }

    fn cell(&mut self, name: &str, mut indices: &[Expr]) -> &mut Self {
        if is_field(name)
            && let Some(object) = indices.split_off_first()
        {
            self.expr(object, BEFORE_A_DOT);
        }
        indices.iter().fold(self.put(name), |printer, index| printer.put("[").whole(index).put("]"))
    }

    fn list<T>(
        &mut self,
        items: &[T],
        item: for<'a> fn(&'a mut Self, &T) -> &'a mut Self,
    ) -> &mut Self {
        for (position, each) in items.iter().enumerate() {
            item(self.put(if position == 0 { "" } else { ", " }), each);
        }
        self
    }

    fn call(&mut self, name: &str, args: &[Expr]) -> &mut Self {
        self.put(name).put("(").list(args, Printer::whole).put(")")
    }

    fn optional(&mut self, before: &str, expr: Option<&Expr>) -> &mut Self {
        match expr {
            Some(expr) => self.put(before).whole(expr),
            None => self,
        }
    }

    fn whole(&mut self, expr: &Expr) -> &mut Self {
        self.expr(expr, CONDITIONAL)
    }

    /// Prints in parentheses if `expr` binds less tightly than `context`.
    fn expr(&mut self, expr: &Expr, context: u8) -> &mut Self {
        match &expr.node {
            ExprKind::Binary(op, ..) if op.precedence().0 < context => {
                self.put("(").whole(expr).put(")")
            }
            ExprKind::Conditional(..) | ExprKind::Quantified(_) if context > CONDITIONAL => {
                self.put("(").whole(expr).put(")")
            }
            ExprKind::Unary(..) if context > PREFIX => self.put("(").whole(expr).put(")"),
            ExprKind::Int(value) => self.signed(&value.to_string()),
            ExprKind::Bool(value) => self.put(if *value { "true" } else { "false" }),
            ExprKind::Text(value) => self.put(&text(value)),
            ExprKind::Name(name) => self.put(name),
            ExprKind::Cell(name, indices) => self.cell(name, indices),
            ExprKind::Call(name, args) => self.call(name, args),
            ExprKind::Unary(UnaryOp::Not, operand) => self.put("!").expr(operand, PREFIX),
            ExprKind::Unary(UnaryOp::Negate, operand) => self.signed("-").expr(operand, PREFIX),
            ExprKind::Binary(op, left, right) => {
                let (level, grouping) = op.precedence();
                self.expr(left, level + u8::from(grouping != Grouping::Left));
                self.put(" ").put(op.symbol()).put(" ");
                self.expr(right, level + u8::from(grouping != Grouping::Right))
            }
            ExprKind::Quantified(parts) => {
                let is_forall = parts.quantifier == Quantifier::Forall;
                self.put(if is_forall { "forall " } else { "exists " })
                    .put(&parts.name)
                    .put(" in ");
                self.expr(&parts.low, CONDITIONAL + 1).put("..").expr(&parts.high, CONDITIONAL + 1);
                self.put(" :: ").whole(&parts.body)
            }
            ExprKind::Conditional(cond, then, otherwise) => {
                self.expr(cond, CONDITIONAL + 1).put(" ? ").whole(then).put(" : ").whole(otherwise)
            }
        }
    }

    /// Keeps two minus signs from reading as `--`.
    fn signed(&mut self, text: &str) -> &mut Self {
        let touches = text.starts_with('-') && self.0.ends_with('-');
        self.put(if touches { " " } else { "" }).put(text)
    }
}
