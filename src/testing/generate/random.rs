//! Random expressions, statements and programs over a few fixed names.

use std::ops::RangeInclusive;

use fastrand::Rng;

use super::forms::Forms;
use super::tree::{Expr, Form, Program, Stmt, atom, binary, not, simple, when};

const VARIABLES: [&str; 4] = ["x", "y", "z", "w"];
/// One for each depth. Only loop headers assign them, so that most loops end.
const COUNTERS: [&str; 3] = ["i", "j", "l"];
const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];

pub(super) struct Generator {
    pub(super) rng: Rng,
    pub(super) forms: Forms,
    /// Whether the program has the recursive function `sum`.
    pub(super) has_sum: bool,
    next_id: u32,
    /// The counters of the enclosing loops, and a procedure's private names.
    pub(super) in_scope: Vec<&'static str>,
    /// The counters that inner loops may still take.
    free_counters: &'static [&'static str],
    /// Whether the program has a constant and a defined function.
    has_definitions: bool,
    /// The procedures that may be called, each with its arity.
    pub(super) callable: Vec<(&'static str, usize)>,
}

impl Generator {
    pub(super) fn new(seed: u64, forms: Forms) -> Generator {
        Generator {
            rng: Rng::with_seed(seed),
            forms,
            has_sum: false,
            next_id: 0,
            in_scope: Vec::new(),
            free_counters: &COUNTERS,
            has_definitions: false,
            callable: Vec::new(),
        }
    }

    /// A generator of code that is valid anywhere.
    pub(super) fn for_edit(seed: u64, forms: Forms) -> Generator {
        Generator { in_scope: vec![COUNTERS[0]], ..Generator::new(seed, forms) }
    }

    pub(super) fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    pub(super) fn one_in(&mut self, odds: u8) -> bool {
        self.rng.u8(..odds) == 0
    }

    pub(super) fn variable(&mut self) -> &'static str {
        self.pick(&VARIABLES)
    }

    pub(super) fn program(&mut self, length: RangeInclusive<u8>) -> Program {
        let mut program = Program::default();
        if self.one_in(3) {
            program.header = format!("observe {};\n", self.pick(&["x", "t", "y, t", "z"]));
        }
        if self.one_in(5) {
            let (limit, bias) = (self.rng.i8(1..4), self.rng.i8(-2..3));
            program.header += &format!("const LIMIT = {limit} + 1;\n");
            program.header += &format!("fn clip(y, x) = y > x ? LIMIT : f(y) + {bias};\n");
            self.has_definitions = true;
        }
        self.formal_header(&mut program);
        if self.one_in(5) {
            program.procedures.push(("step(p)", self.procedure(&["p"], &["u"])));
            self.callable.push(("step", 1));
            if self.one_in(2) {
                // Its parameter hides the program's `x`, but not from the procedure that it calls.
                program.procedures.push(("leap(x, p)", self.procedure(&["x", "p"], &["s"])));
                self.callable.push(("leap", 2));
            }
        }
        for name in VARIABLES {
            if self.one_in(3) {
                let value = self.atom();
                program.body.push(self.editable(Form::Assign(atom(name), ":=", value)));
            }
        }
        program.body.extend(self.block(length, 3, false));
        let results = [atom("x"), atom("y"), Expr::Cell("t", Box::new(atom("z")))];
        for (index, result) in results.into_iter().enumerate() {
            let cell = Expr::Cell("out", Box::new(atom(index)));
            program.body.push(self.editable(Form::Assign(cell, ":=", result)));
        }
        self.formal_results(&mut program);
        program
    }

    pub(super) fn procedure(
        &mut self,
        params: &[&'static str],
        counter: &'static [&'static str],
    ) -> Vec<Stmt> {
        (self.in_scope, self.free_counters) = (params.to_vec(), counter);
        let mut body = vec![simple(format!("var r := {}", self.expr(1)))];
        body.push(simple(format!("var {} := 0", counter[0])));
        self.in_scope.push("r");
        body.extend(self.block(1..=2, 1, false));
        let private = self.pick(&["p", "r"]);
        let value = self.expr(1);
        body.push(self.editable(Form::Assign(atom(private), "+=", value)));
        if !self.one_in(4) {
            body.push(simple(format!("return {private}")));
        }
        (self.in_scope, self.free_counters) = (Vec::new(), &COUNTERS);
        body
    }

    pub(super) fn editable(&mut self, form: Form) -> Stmt {
        self.next_id += 1;
        Stmt { id: Some(self.next_id), form }
    }

    fn block(&mut self, length: RangeInclusive<u8>, depth: u8, in_loop: bool) -> Vec<Stmt> {
        let mut block = Vec::new();
        for _ in 0..self.rng.u8(length) {
            let loop_odds = if in_loop { 7 } else { 3 };
            if depth > 0 && !self.free_counters.is_empty() && self.one_in(loop_odds) {
                block.extend(self.counted_loop(depth - 1));
            } else {
                let form = self.statement(depth, in_loop);
                block.push(self.editable(form));
            }
        }
        block
    }

    fn statement(&mut self, depth: u8, in_loop: bool) -> Form {
        if let Some(form) = self.formal_statement() {
            return form;
        }
        if !self.callable.is_empty() && self.one_in(3) {
            let (name, arity) = self.callable[self.rng.usize(..self.callable.len())];
            let call = Expr::Call(name, (0..arity).map(|_| self.expr(1)).collect());
            let target =
                if self.one_in(3) { String::new() } else { format!("{} := ", self.place()) };
            return Form::Simple(format!("{target}{call}"));
        }
        match self.rng.u8(..40) {
            0..=7 if depth > 0 => {
                let cond = self.condition(1);
                let then = self.block(1..=2, depth - 1, in_loop);
                Form::If(cond, then, self.block(0..=1, depth - 1, in_loop))
            }
            8 if depth > 0 => Form::Block(self.block(0..=2, depth - 1, in_loop)),
            9 => Form::Simple(self.pick(&["skip", ""]).into()),
            10 => Form::Simple(format!("assume {} || {}", self.comparison(), self.comparison())),
            11..=12 => self.guarded_jump(in_loop).form,
            13..=16 if in_loop => self.guarded_jump(in_loop).form,
            17..=18 => {
                let (p, q) = (self.place(), self.place());
                Form::Simple(format!("{p}, {q} := {}, {p}", self.expr(1)))
            }
            19..=20 => Form::Simple(format!("{}{}", self.place(), self.pick(&["++", "--"]))),
            _ => self.assignment().form,
        }
    }

    pub(super) fn jump(&mut self, in_loop: bool) -> Stmt {
        match self.rng.u8(..6) {
            0..=2 if in_loop => simple("break"),
            3..=4 if in_loop => simple("continue"),
            _ if self.one_in(2) => simple("return"),
            _ => simple(format!("return {}", self.atom())),
        }
    }

    pub(super) fn guarded_jump(&mut self, in_loop: bool) -> Stmt {
        let mut then = if self.one_in(3) { vec![self.assignment()] } else { Vec::new() };
        then.push(self.jump(in_loop));
        when(self.comparison(), then)
    }

    pub(super) fn assignment(&mut self) -> Stmt {
        let op = self.pick(&[":=", ":=", ":=", ":=", "=", "+=", "+=", "+=", "-=", "*="]);
        let value = if op == "*=" { atom(self.rng.i8(-1..4)) } else { self.expr(2) };
        Form::Assign(self.place(), op, value).into()
    }

    fn counted_loop(&mut self, depth: u8) -> Vec<Stmt> {
        let counters = self.free_counters;
        let i = counters[0];
        let bound = match self.rng.u8(..8) {
            0 => atom(self.rng.u8(..5)),
            1 => self.atom(),
            2 => atom("m"),
            _ => atom("n"),
        };
        self.free_counters = &counters[1..];
        self.in_scope.push(i);
        let mut body = self.block(1..=3, depth, true);
        self.in_scope.pop();
        self.free_counters = counters;

        let (mut init, mut step) = (format!("{i} := {}", self.rng.u8(..5) / 4), format!("{i}++"));
        let mut cond = binary(atom(i), "<", bound.clone());
        match self.rng.u8(..12) {
            0 => step = format!("{i} += 2"),
            1 => cond = binary(cond, "&&", Expr::Cell("v", Box::new(atom(i)))),
            2 => {
                (init, step) = (format!("{i} := {bound}"), format!("{i}--"));
                cond = binary(atom(i), ">", atom(0));
            }
            3 => {
                let exit = not(std::mem::replace(&mut cond, atom("true")));
                body.insert(0, when(exit, vec![simple("break")]));
            }
            _ => {}
        }
        if self.rng.u8(..5) < 3 {
            return vec![self.editable(Form::For { init, cond, step, body })];
        }
        // With the step last, a `continue` skips it and the loop may never end.
        body.insert(if self.one_in(2) { 0 } else { body.len() }, simple(step));
        let form = if self.one_in(4) { Form::DoWhile(body, cond) } else { Form::While(cond, body) };
        vec![simple(init), self.editable(form)]
    }

    fn place(&mut self) -> Expr {
        if let Some(place) = self.formal_place() {
            return place;
        }
        if self.one_in(4) { self.cell(&["t", "t", "out", "v"]) } else { atom(self.variable()) }
    }

    fn cell(&mut self, arrays: &[&'static str]) -> Expr {
        let index = match self.in_scope.last().copied() {
            Some(counter) if self.one_in(2) => atom(counter),
            _ if self.one_in(5) => binary(self.atom(), self.pick(&["+", "-"]), atom(1)),
            _ => self.atom(),
        };
        Expr::Cell(self.pick(arrays), Box::new(index))
    }

    pub(super) fn atom(&mut self) -> Expr {
        match self.rng.u8(..64) {
            0 => atom(self.pick(&["true", "false", "\"ok\"", "18446744073709551616"])),
            1..=6 if self.has_definitions => atom("LIMIT"),
            1..=18 => atom(self.rng.u8(..4)),
            19..=25 => atom(self.pick(&["n", "m"])),
            26..=37 if !self.in_scope.is_empty() => atom(self.pick(&self.in_scope.clone())),
            _ => atom(self.variable()),
        }
    }

    pub(super) fn expr(&mut self, depth: u8) -> Expr {
        let Some(depth) = depth.checked_sub(1) else {
            if let Some(operand) = self.formal_operand() {
                return operand;
            }
            return if self.one_in(5) { self.cell(&["v", "v", "t", "out"]) } else { self.atom() };
        };
        match self.rng.u8(..40) {
            0..=11 => binary(self.expr(depth), self.pick(&["+", "+", "-"]), self.expr(depth)),
            12..=13 => binary(atom(self.rng.u8(..4)), "*", self.expr(depth)),
            14..=15 => binary(self.expr(depth), self.pick(&["/", "%"]), atom(self.rng.i8(-2..4))),
            16 => binary(self.expr(0), self.pick(&["*", "/", "%"]), self.expr(0)),
            17 => Expr::Unary("-", Box::new(self.expr(depth))),
            18..=19 => self.condition(depth),
            20..=21 => {
                Expr::Conditional(Box::new([self.condition(0), self.expr(depth), self.expr(depth)]))
            }
            22..=23 => Expr::Call("f", vec![self.expr(depth)]),
            24 => Expr::Call("g", vec![self.expr(depth), self.expr(0)]),
            25 => Expr::Call("c", Vec::new()),
            26..=29 if self.has_definitions => Expr::Call("clip", vec![self.expr(0), self.expr(0)]),
            _ => self.expr(0),
        }
    }

    pub(super) fn comparison(&mut self) -> Expr {
        binary(self.expr(0), self.pick(&COMPARISONS), self.expr(0))
    }

    pub(super) fn condition(&mut self, depth: u8) -> Expr {
        if let Some(condition) = self.formal_condition() {
            return condition;
        }
        match self.rng.u8(..10) {
            0..=1 if depth > 0 => {
                binary(self.condition(depth - 1), self.pick(&["&&", "||"]), self.condition(0))
            }
            2 if depth > 0 => not(self.condition(depth - 1)),
            3 => self.expr(depth),
            _ => self.comparison(),
        }
    }
}
