//! Prints core programs, in the source syntax with `@version` after each name.

use std::fmt::{self, Write};

use super::code::{Expr, Fragment, Operator, Pace, Stmt};
use super::names::Names;

/// Deeper code is not indented further, which keeps the text linear in size.
const MAX_INDENT: usize = 40;

pub(crate) fn print_block(
    out: &mut dyn Write,
    names: &Names,
    block: &[Stmt],
    depth: usize,
) -> fmt::Result {
    let pad = "    ".repeat(depth.min(MAX_INDENT));
    let show = |expr: &Expr| expression(names, expr, 0);
    for stmt in block {
        match stmt {
            Stmt::Assign(var, value) => {
                writeln!(out, "{pad}{} := {};", names.spell_var(*var), show(value))?
            }
            Stmt::Store(var, index, value) => {
                writeln!(
                    out,
                    "{pad}{}[{}] := {};",
                    names.spell_var(*var),
                    show(index),
                    show(value)
                )?;
            }
            Stmt::Assume(cond) => writeln!(out, "{pad}assume {};", show(cond))?,
            Stmt::If(cond, then, otherwise) => {
                writeln!(out, "{pad}if ({}) {{", show(cond))?;
                print_block(out, names, then, depth + 1)?;
                if !otherwise.is_empty() {
                    writeln!(out, "{pad}}} else {{")?;
                    print_block(out, names, otherwise, depth + 1)?;
                }
                writeln!(out, "{pad}}}")?;
            }
            Stmt::Loop(repeat) => {
                let note = if repeat.pace == Pace::Fused { "" } else { " // summarised" };
                writeln!(out, "{pad}while ({}) {{{note}", show(&repeat.cond))?;
                print_block(out, names, &repeat.body, depth + 1)?;
                writeln!(out, "{pad}}}")?;
            }
            Stmt::Fragment(fragment) => writeln!(out, "{pad}{}", fragment.spell(names, true))?,
        }
    }
    Ok(())
}

impl Fragment {
    /// The summary as one simultaneous assignment.
    pub(crate) fn spell(&self, names: &Names, with_versions: bool) -> String {
        let name = |var: &super::Var| {
            if with_versions { names.spell_var(*var) } else { names.spell(var.slot(), "") }
        };
        let targets: Vec<String> = self.effects.iter().map(|(var, _)| name(var)).collect();
        let values = self.effects.iter().map(|(var, reads)| {
            let stem = names.spell(var.slot(), "").replace(['[', '-'], "_").replace(']', "");
            let reads: Vec<String> = reads.iter().map(name).collect();
            format!("F{}_{stem}({})", self.number, reads.join(", "))
        });
        format!("{} := {};", targets.join(", "), values.collect::<Vec<_>>().join(", "))
    }
}

/// `context` is the weakest binding that needs no parentheses.
fn expression(names: &Names, expr: &Expr, context: u8) -> String {
    let (operator, operands) = match expr {
        Expr::Int(value) => return value.to_string(),
        Expr::Bool(value) => return value.to_string(),
        Expr::Var(var) => return names.spell_var(*var),
        Expr::Apply(operator, operands) => (*operator, &**operands),
    };
    let show = |position: usize, context| expression(names, &operands[position], context);
    let infix =
        |sign, binding| (format!("{} {sign} {}", show(0, binding), show(1, binding + 1)), binding);
    let compare = |sign| (format!("{} {sign} {}", show(0, 4), show(1, 4)), 3);
    let (text, binding) = match operator {
        Operator::IfThenElse => (format!("{} ? {} : {}", show(0, 1), show(1, 1), show(2, 0)), 0),
        Operator::Or => infix("||", 1),
        Operator::And => infix("&&", 2),
        Operator::Equal => compare("=="),
        Operator::Less => compare("<"),
        Operator::LessOrEqual => compare("<="),
        Operator::Add => infix("+", 4),
        Operator::Sub => infix("-", 4),
        Operator::Mul => infix("*", 5),
        Operator::Div => infix("/", 5),
        Operator::Rem => infix("%", 5),
        Operator::Not => (format!("!{}", show(0, 6)), 6),
        Operator::Select => (format!("{}[{}]", show(0, 6), show(1, 0)), 6),
        Operator::Call(function) => {
            let args: Vec<String> = (0..operands.len()).map(|position| show(position, 0)).collect();
            (format!("{}({})", names.function_name(function), args.join(", ")), 6)
        }
    };
    if binding < context { format!("({text})") } else { text }
}
