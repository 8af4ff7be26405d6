//! The forms of formal examples. One that is off draws no random number.

use super::random::Generator;
use super::tree::{Expr, Form, Program, Stmt, atom, binary, simple, when};

/// Recursive functions. The first four mean the same, and the others do not.
pub(super) const SUMS: [&str; 7] = [
    "fn sum(p) = p <= 0 || p > 5 ? 0 : v[p] + sum(p - 1);\n",
    "fn sum(p) = p > 0 && p <= 5 ? rest(p) + v[p] : 0;\nfn rest(p) = sum(p - 1);\n",
    "fn sum(p) = onto(p, 0);\nfn onto(p, s) = p <= 0 || p > 5 ? s : onto(p - 1, s + v[p]);\n",
    "fn sum(p) = p <= 0 || p > 5 ? 0 : p == 1 ? v[1] : v[p] + sum(p - 1);\n",
    "fn sum(p) = p <= 1 || p > 5 ? 0 : v[p] + sum(p - 1);\n",
    "fn sum(p) = p <= 0 || p > 5 ? 0 : v[p] + sum(p - 2);\n",
    "fn sum(p) = p <= 0 || p > 5 ? 0 : v[p] + sum(p - 1) + (p == 2 && v[1] == 10044);\n",
];

const QUANTIFIERS: [&str; 5] = [
    "forall q in 0..n :: ",
    "exists q in 0..n :: ",
    "forall q in 1..3 :: ",
    "exists q in m..n + 1 :: ",
    "forall e in 0..n, q in e..n :: ",
];

impl Generator {
    /// Adds `requires` lines and the definitions that the forms need.
    pub(super) fn formal_header(&mut self, program: &mut Program) {
        if self.forms.requires {
            let line = match self.rng.u8(..if self.forms.quantifiers { 5 } else { 3 }) {
                0 => "n > 0".to_owned(),
                1 => "m <= n && v[0] >= 0".to_owned(),
                2 => format!("{} || {}", self.comparison(), self.comparison()),
                3 => "forall q in 0..n - 1 :: v[q] <= v[q + 1]".to_owned(),
                _ => "forall q in 0..n :: v[q] >= 0".to_owned(),
            };
            program.header += &format!("requires {line};\n");
        }
        if self.forms.calls_in_expressions {
            let body = vec![simple("x += p"), simple("t[p] := y"), simple("return x - 1")];
            program.procedures.push(("bump(p)", body));
            self.callable.push(("bump", 1));
        }
        if self.forms.recursion && self.one_in(2) {
            program.sum = Some(self.pick(&SUMS));
            self.has_sum = true;
        } else if self.forms.recursion {
            let is_mutual = self.one_in(3);
            let down = self.recursive_procedure(if is_mutual { "up" } else { "down" });
            program.procedures.push(("down(p, depth)", down));
            if is_mutual {
                program.procedures.push(("up(p, depth)", self.recursive_procedure("down")));
            }
            self.callable.push(("down", 2));
        }
    }

    /// A body that calls `callee` somewhere among its statements. No edit changes `depth`.
    fn recursive_procedure(&mut self, callee: &str) -> Vec<Stmt> {
        let mut body = self.procedure(&["p"], &["u"]);
        let call = format!("{callee}(p + r, depth - 1)");
        let call = match self.rng.u8(..3) {
            0 => call,
            1 if self.forms.calls_in_expressions => format!("r := r + {call}"),
            _ => format!("r := {call}"),
        };
        body.insert(self.rng.usize(1..body.len()), simple(call));
        let is_last = binary(atom("depth <= 0"), "||", atom("depth > 3"));
        body.insert(0, when(is_last, vec![simple("return p")]));
        body
    }

    /// Lets the grid, the fields and the recursion reach an output.
    pub(super) fn formal_results(&mut self, program: &mut Program) {
        let results = [
            (self.forms.grids, "d[x][1]", "observe d;\n"),
            (self.forms.fields, "y.val", "observe .val;\n"),
            (self.has_sum, "sum(n)", ""),
            (self.forms.recursion && !self.has_sum, "down(x, n)", ""),
        ];
        for (index, (_, result, observe)) in (3..).zip(results).filter(|(_, (on, ..))| *on) {
            let cell = Expr::Cell("out", Box::new(atom(index)));
            program.body.push(self.editable(Form::Assign(cell, ":=", atom(result))));
            if self.one_in(2) {
                program.header += observe;
            }
        }
    }

    pub(super) fn formal_statement(&mut self) -> Option<Form> {
        if self.forms.assertions && self.one_in(8) {
            return Some(self.assertion().form);
        }
        (self.forms.fields && self.one_in(10)).then(|| Form::For {
            init: "h := head".to_owned(),
            cond: binary(atom("h"), "!=", atom(0)),
            step: "h := h.next".to_owned(),
            body: vec![Form::Assign(atom(self.variable()), "+=", atom("h.val")).into()],
        })
    }

    /// One that holds more often than not.
    pub(super) fn assertion(&mut self) -> Stmt {
        simple(format!("assert ({}) || {}", self.condition(1), self.comparison()))
    }

    pub(super) fn formal_place(&mut self) -> Option<Expr> {
        if self.forms.grids && self.one_in(6) {
            return Some(atom(format!("d[{}][{}]", self.atom(), self.atom())));
        }
        (self.forms.fields && self.one_in(6)).then(|| {
            atom(format!("{}{}", self.atom(), self.pick(&[".val", ".val", ".next", ".next.val"])))
        })
    }

    pub(super) fn formal_operand(&mut self) -> Option<Expr> {
        if self.has_sum && self.one_in(12) {
            return Some(Expr::Call("sum", vec![self.atom()]));
        }
        if self.forms.calls_in_expressions && !self.callable.is_empty() && self.one_in(10) {
            let (name, arity) = self.callable[self.rng.usize(..self.callable.len())];
            return Some(Expr::Call(name, (0..arity).map(|_| self.expr(0)).collect()));
        }
        self.formal_place()
    }

    pub(super) fn formal_condition(&mut self) -> Option<Expr> {
        if !self.forms.quantifiers || !self.one_in(3) {
            return None;
        }
        if self.one_in(3) {
            return Some(binary(self.comparison(), "==>", self.comparison()));
        }
        let callable = std::mem::take(&mut self.callable);
        self.in_scope.push("q");
        let cell = Expr::Cell(self.pick(&["v", "t"]), Box::new(atom("q")));
        let body = binary(cell, self.pick(&["<=", "==", "!="]), self.expr(0));
        self.in_scope.pop();
        self.callable = callable;
        Some(Expr::Unary(self.pick(&QUANTIFIERS), Box::new(body)))
    }
}
