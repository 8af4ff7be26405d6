//! The generators' own tree, with just enough structure to edit, and its text.

use std::fmt::{self, Display, Formatter};

#[derive(Clone)]
pub(super) enum Expr {
    Atom(String),
    Cell(&'static str, Box<Expr>),
    Call(&'static str, Vec<Expr>),
    Unary(&'static str, Box<Expr>),
    Binary(Box<Expr>, &'static str, Box<Expr>),
    Conditional(Box<[Expr; 3]>),
}

pub(super) fn atom(text: impl ToString) -> Expr {
    Expr::Atom(text.to_string())
}

pub(super) fn binary(left: Expr, op: &'static str, right: Expr) -> Expr {
    Expr::Binary(Box::new(left), op, Box::new(right))
}

pub(super) fn not(operand: Expr) -> Expr {
    Expr::Unary("!", Box::new(operand))
}

#[derive(Clone)]
pub(super) struct Stmt {
    /// Names a statement of base across edits. Statements that edits add have none.
    pub(super) id: Option<u32>,
    pub(super) form: Form,
}

#[derive(Clone)]
pub(super) enum Form {
    /// Any statement that edits do not look into, without its `;`.
    Simple(String),
    Assign(Expr, &'static str, Expr),
    Block(Vec<Stmt>),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    While(Expr, Vec<Stmt>),
    DoWhile(Vec<Stmt>, Expr),
    For {
        init: String,
        cond: Expr,
        step: String,
        body: Vec<Stmt>,
    },
}

impl From<Form> for Stmt {
    fn from(form: Form) -> Stmt {
        Stmt { id: None, form }
    }
}

pub(super) fn simple(text: impl ToString) -> Stmt {
    Form::Simple(text.to_string()).into()
}

pub(super) fn when(cond: Expr, then: Vec<Stmt>) -> Stmt {
    Form::If(cond, then, Vec::new()).into()
}

impl Form {
    /// The expression that edits alter: the value or the condition.
    pub(super) fn expr_mut(&mut self) -> Option<&mut Expr> {
        match self {
            Form::Simple(_) | Form::Block(_) => None,
            Form::Assign(_, _, expr)
            | Form::If(expr, ..)
            | Form::While(expr, _)
            | Form::DoWhile(_, expr)
            | Form::For { cond: expr, .. } => Some(expr),
        }
    }

    pub(super) fn is_loop(&self) -> bool {
        matches!(self, Form::While(..) | Form::DoWhile(..) | Form::For { .. })
    }

    fn blocks_mut(&mut self) -> Vec<&mut Vec<Stmt>> {
        match self {
            Form::Simple(_) | Form::Assign(..) => Vec::new(),
            Form::If(_, then, otherwise) => vec![then, otherwise],
            Form::Block(body)
            | Form::While(_, body)
            | Form::DoWhile(body, _)
            | Form::For { body, .. } => vec![body],
        }
    }
}

/// Whether `jump` occurs in `block` outside any inner loop.
pub(super) fn has_jump(block: &[Stmt], jump: &str) -> bool {
    block.iter().any(|stmt| match &stmt.form {
        Form::Simple(text) => text == jump,
        Form::Block(body) => has_jump(body, jump),
        Form::If(_, then, otherwise) => has_jump(then, jump) || has_jump(otherwise, jump),
        _ => false,
    })
}

/// A statement of base that an edit may replace.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Target {
    id: u32,
    pub(super) in_loop: bool,
}

#[derive(Clone, Default)]
pub(super) struct Program {
    /// The `observe` line, constants and defined functions.
    pub(super) header: String,
    /// The definition of the recursive function `sum`.
    pub(super) sum: Option<&'static str>,
    /// The text before each procedure's body, and the body.
    pub(super) procedures: Vec<(&'static str, Vec<Stmt>)>,
    pub(super) body: Vec<Stmt>,
}

impl Program {
    fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Vec<Stmt>> {
        self.procedures.iter_mut().map(|(_, body)| body).chain([&mut self.body])
    }

    pub(super) fn targets(&self) -> Vec<Target> {
        fn collect(block: &mut [Stmt], in_loop: bool, targets: &mut Vec<Target>) {
            for stmt in block {
                targets.extend(stmt.id.map(|id| Target { id, in_loop }));
                let in_loop = in_loop || stmt.form.is_loop();
                stmt.form
                    .blocks_mut()
                    .into_iter()
                    .for_each(|inner| collect(inner, in_loop, targets));
            }
        }
        let mut targets = Vec::new();
        self.clone().blocks_mut().for_each(|block| collect(block, false, &mut targets));
        targets
    }

    /// Replaces each copy of the target's statement that earlier edits have left.
    pub(super) fn replace(&mut self, target: Target, edit: &dyn Fn(Stmt) -> Vec<Stmt>) {
        fn walk(
            block: &mut Vec<Stmt>,
            in_loop: bool,
            target: Target,
            edit: &dyn Fn(Stmt) -> Vec<Stmt>,
        ) {
            for mut stmt in std::mem::take(block) {
                // A copy peeled out of its loop is left alone, since the edit may add a `break`.
                if stmt.id == Some(target.id) && in_loop == target.in_loop {
                    block.extend(edit(stmt));
                    continue;
                }
                let in_loop = in_loop || stmt.form.is_loop();
                for inner in stmt.form.blocks_mut() {
                    walk(inner, in_loop, target, edit);
                }
                block.push(stmt);
            }
        }
        self.blocks_mut().for_each(|block| walk(block, false, target, edit));
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let operand = |expr: &Expr| match expr {
            Expr::Atom(text) if text.starts_with('-') => format!("({text})"),
            Expr::Atom(_) | Expr::Cell(..) | Expr::Call(..) => expr.to_string(),
            _ => format!("({expr})"),
        };
        match self {
            Expr::Atom(text) => f.write_str(text),
            Expr::Cell(array, index) => write!(f, "{array}[{index}]"),
            Expr::Call(name, args) => {
                let args: Vec<String> = args.iter().map(Expr::to_string).collect();
                write!(f, "{name}({})", args.join(", "))
            }
            Expr::Unary(op, inner) => write!(f, "{op}{}", operand(inner)),
            Expr::Binary(left, op, right) => write!(f, "{} {op} {}", operand(left), operand(right)),
            Expr::Conditional(parts) => {
                let [cond, then, otherwise] = parts.each_ref().map(operand);
                write!(f, "{cond} ? {then} : {otherwise}")
            }
        }
    }
}

fn braced(block: &[Stmt]) -> String {
    let text: String = block.iter().map(|stmt| format!("{stmt}\n")).collect();
    let indented: String = text.lines().map(|line| format!("    {line}\n")).collect();
    format!("{{\n{indented}}}")
}

impl Display for Stmt {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.form {
            Form::Simple(text) => write!(f, "{text};"),
            Form::Assign(place, op, value) => write!(f, "{place} {op} {value};"),
            Form::Block(body) => f.write_str(&braced(body)),
            Form::If(cond, then, otherwise) => {
                write!(f, "if ({cond}) {}", braced(then))?;
                match otherwise.as_slice() {
                    [] => Ok(()),
                    [only @ Stmt { form: Form::If(..), .. }] => write!(f, " else {only}"),
                    _ => write!(f, " else {}", braced(otherwise)),
                }
            }
            Form::While(cond, body) => write!(f, "while ({cond}) {}", braced(body)),
            Form::DoWhile(body, cond) => write!(f, "do {} while ({cond});", braced(body)),
            Form::For { init, cond, step, body } => {
                let cond = cond.to_string();
                let cond = if cond == "true" { "" } else { &cond };
                write!(f, "for ({init}; {cond}; {step}) {}", braced(body))
            }
        }
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.header, self.sum.unwrap_or_default())?;
        for (signature, body) in &self.procedures {
            writeln!(f, "proc {signature} {}", braced(body))?;
        }
        self.body.iter().try_for_each(|stmt| writeln!(f, "{stmt}"))
    }
}
