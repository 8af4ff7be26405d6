//! Edits that mean to change what a statement does.

use super::random::Generator;
use super::tree::{Expr, Form, Stmt, atom, binary, not, simple, when};
use super::{RARE_NAME, RARE_VALUE};

impl Generator {
    pub(super) fn change(&mut self, mut stmt: Stmt, in_loop: bool) -> Vec<Stmt> {
        if self.forms.assertions && self.one_in(3) {
            return vec![self.assertion(), stmt];
        }
        match (self.rng.u8(..16), stmt.form.expr_mut()) {
            (0..=6, Some(expr)) => {
                *expr = self.mutate(expr.clone());
                vec![stmt]
            }
            (7, _) => Vec::new(),
            (8..=9, _) => vec![when(self.condition(1), vec![stmt])],
            (10..=11, _) => vec![self.guarded_jump(in_loop), stmt],
            (12, _) => vec![simple(format!("assume {}", self.comparison())), stmt],
            _ if self.one_in(2) => vec![self.assignment(), stmt],
            _ => vec![stmt, self.assignment()],
        }
    }

    /// A change that random inputs do not show, so that only a prover's care can.
    pub(super) fn rare_change(&mut self, mut stmt: Stmt, in_loop: bool) -> Vec<Stmt> {
        let tested = match self.rng.u8(..4) {
            0 if in_loop => Expr::Cell("v", Box::new(atom("i"))),
            _ => atom(RARE_NAME),
        };
        let scaled = binary(binary(atom(7), "*", tested), "+", atom(3));
        let mut rare = binary(scaled, "==", atom(7 * RARE_VALUE + 3));
        if in_loop && self.one_in(3) {
            rare = binary(rare, "&&", binary(atom("i"), "==", atom(self.rng.u8(1..4))));
        }
        match (self.rng.u8(..6), &mut stmt.form) {
            (0..=1, Form::Assign(_, _, value)) => {
                *value = binary(value.clone(), "+", rare);
                vec![stmt]
            }
            (0..=1, Form::While(cond, _) | Form::For { cond, .. } | Form::If(cond, ..)) => {
                *cond = binary(cond.clone(), "&&", not(rare));
                vec![stmt]
            }
            (2, _) => vec![when(not(rare), vec![stmt])],
            (3, _) => vec![stmt, when(rare, vec![self.jump(in_loop)])],
            _ => vec![when(rare, vec![self.assignment()]), stmt],
        }
    }

    /// Records something in a cell of `out` that little else writes.
    pub(super) fn new_output(&mut self, stmt: Stmt) -> Vec<Stmt> {
        let cell = Expr::Cell("out", Box::new(atom(self.rng.i8(-9..-2))));
        vec![Form::Assign(cell, self.pick(&[":=", "+="]), self.expr(1)).into(), stmt]
    }

    fn mutate(&mut self, expr: Expr) -> Expr {
        match expr {
            Expr::Binary(left, op, right) if self.one_in(2) => {
                let near = match op {
                    "<" => "<=",
                    "<=" => "<",
                    ">" => ">=",
                    ">=" => ">",
                    "==" => "<=",
                    "!=" => "<",
                    "&&" => "||",
                    "||" => "&&",
                    "+" => "-",
                    "/" => "%",
                    _ => "+",
                };
                Expr::Binary(left, near, right)
            }
            Expr::Binary(left, op, right) => binary(*left, op, self.mutate(*right)),
            Expr::Cell(array, index) if self.one_in(2) => {
                Expr::Cell(array, Box::new(self.mutate(*index)))
            }
            _ if self.one_in(3) => self.expr(1),
            _ => binary(expr, self.pick(&["+", "-"]), atom(self.rng.u8(1..3))),
        }
    }
}
