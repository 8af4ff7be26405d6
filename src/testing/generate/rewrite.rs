//! Edits that keep a statement's meaning.

use super::random::Generator;
use super::tree::{Expr, Form, Stmt, atom, binary, has_jump, not, simple, when};

impl Generator {
    pub(super) fn rewrite(&mut self, mut stmt: Stmt) -> Vec<Stmt> {
        let id = stmt.id;
        let same = |form| Stmt { id, form };
        let leave_unless = |cond| when(not(cond), vec![simple("break")]);
        match (stmt.form.clone(), self.rng.u8(..6)) {
            (Form::Assign(place, op @ ("+=" | "-=" | "*="), value), 0..=2) => {
                vec![same(Form::Assign(place.clone(), ":=", binary(place, &op[..1], value)))]
            }
            (Form::Assign(place, op, Expr::Conditional(parts)), _) => {
                let [cond, then, otherwise] = *parts;
                let assign = |value| vec![same(Form::Assign(place.clone(), op, value))];
                vec![Form::If(cond, assign(then), assign(otherwise)).into()]
            }
            (Form::Assign(place, op, value), 3) => {
                vec![
                    same(Form::Assign(atom("tmp"), ":=", value)),
                    simple(format!("{place} {op} tmp")),
                ]
            }
            (Form::If(Expr::Binary(left, "&&", right), then, otherwise), _)
                if otherwise.is_empty() =>
            {
                vec![same(Form::If(*left, vec![when(*right, then)], otherwise))]
            }
            (Form::If(cond, then, otherwise), 0..=2) => {
                vec![same(Form::If(not(cond), otherwise, then))]
            }
            (Form::For { init, cond, step, mut body }, 0..=1) if !has_jump(&body, "continue") => {
                body.push(simple(step));
                vec![simple(init), same(Form::While(cond, body))]
            }
            (Form::For { init, cond, step, mut body }, 2) => {
                body.insert(0, leave_unless(cond));
                vec![same(Form::For { init, cond: atom("true"), step, body })]
            }
            (Form::While(cond, mut body), 0) => {
                body.insert(0, leave_unless(cond));
                vec![same(Form::While(atom("true"), body))]
            }
            (Form::While(cond, body), 1) => {
                vec![when(cond.clone(), vec![same(Form::DoWhile(body, cond))])]
            }
            (Form::While(cond, body), 2) => {
                let twice = [body.clone(), vec![leave_unless(cond.clone())], body].concat();
                vec![same(Form::While(cond, twice))]
            }
            (Form::While(cond, mut body), 3)
                if !has_jump(&body, "break") && !has_jump(&body, "continue") =>
            {
                body.push(stmt);
                vec![when(cond, body)]
            }
            _ => match stmt.form.expr_mut() {
                Some(expr) => {
                    *expr = self.respell(expr.clone());
                    vec![stmt]
                }
                None => vec![Form::If(self.comparison(), vec![stmt.clone()], vec![stmt]).into()],
            },
        }
    }

    fn respell(&mut self, expr: Expr) -> Expr {
        let Expr::Binary(left, op, right) = expr else {
            return match self.rng.u8(..3) {
                0 => binary(binary(expr, "+", atom(1)), "-", atom(1)),
                1 => binary(binary(expr, "*", atom(2)), "/", atom(2)),
                _ => Expr::Conditional(Box::new([expr.clone(), expr, atom(0)])),
            };
        };
        let (left, right) = (*left, *right);
        match (op, self.rng.u8(..3)) {
            ("+" | "*" | "==" | "!=" | "&&" | "||", 0) => binary(right, op, left),
            ("<", 0) => binary(binary(left, "+", atom(1)), "<=", right),
            ("<", 1) => not(binary(left, ">=", right)),
            ("<=", 0 | 1) => binary(right, ">=", left),
            (">", 0 | 1) => binary(binary(left, "-", right), ">", atom(0)),
            (">=", 0 | 1) => not(binary(left, "<", right)),
            ("==", 1) => not(binary(left, "-", right)),
            ("&&", 1) => not(binary(not(left), "||", not(right))),
            ("-", 0 | 1) => binary(left, "+", Expr::Unary("-", Box::new(right))),
            ("%", 0 | 1) => {
                let quotient = binary(left.clone(), "/", right.clone());
                binary(left, "-", binary(quotient, "*", right))
            }
            _ => binary(self.respell(left), op, right),
        }
    }
}
