//! Runs core programs, for the traces that invariants and alignments are learnt from.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::core::{Expr, Ghost, Loop, Names, Operator, Start, Stmt, Var};
use crate::lang::budget::{Deadline, MAX_VALUE_BITS, Ticker};
use crate::lang::int::Int;
use crate::lang::interp::Input;
use crate::lang::syntax::ast::Name;

/// A condition's value is 0 or 1.
#[derive(Clone, Debug)]
pub(crate) enum Value {
    Int(Int),
    Array(Rc<Cells>),
}

/// An array: the input's, but for the cells written.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cells {
    input_name: Option<Name>,
    pub(crate) written: FxHashMap<Int, Int>,
    pub(crate) last_written: Option<Int>,
}

impl Value {
    /// The value of a scalar, or of an array at `index`.
    pub(crate) fn at(&self, index: &Int, input: &Input) -> Int {
        match self {
            Value::Int(value) => value.clone(),
            Value::Array(cells) => match (cells.written.get(index), &cells.input_name) {
                (Some(value), _) => value.clone(),
                (None, Some(name)) => input.cell(name, index),
                (None, None) => Int::ZERO,
            },
        }
    }

    pub(crate) fn cells(&self) -> Option<&Cells> {
        match self {
            Value::Int(_) => None,
            Value::Array(cells) => Some(cells),
        }
    }

    pub(crate) fn initial(start: &Start, input: &Input) -> Value {
        match start {
            Start::Scalar(name) => Value::Int(input.scalar(name)),
            Start::Cell(name, index) => Value::Int(input.cell(name, index)),
            Start::Array(name) => {
                Value::Array(Rc::new(Cells { input_name: Some(name.clone()), ..Cells::default() }))
            }
            Start::Zero(_) => Value::Int(Int::ZERO),
        }
    }
}

/// Why a run did not finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    AssumeFailed,
    /// Fuel, time or the size of integers.
    Exhausted,
}

/// Watches a run.
pub(crate) trait Observer {
    /// Called at the head of a loop that was entered, after `trips` trips, the last time too.
    fn at_head(&mut self, repeat: &Loop, trips: usize, machine: &Machine<'_>);
}

impl Observer for () {
    fn at_head(&mut self, _: &Loop, _: usize, _: &Machine<'_>) {}
}

pub(crate) struct Machine<'a> {
    pub(crate) names: &'a Names,
    pub(crate) input: &'a Input,
    /// `None` until first used.
    values: Vec<Option<Value>>,
    pub(crate) fuel: u64,
    ticker: Ticker,
}

impl<'a> Machine<'a> {
    pub(crate) fn new(names: &'a Names, input: &'a Input, fuel: u64, deadline: Deadline) -> Self {
        Machine {
            names,
            input,
            values: vec![None; names.var_count()],
            fuel,
            ticker: deadline.ticker(),
        }
    }

    pub(crate) fn value(&self, var: Var) -> Value {
        let initial = || Value::initial(self.names.start(var.slot()), self.input);
        self.values[var.index()].clone().unwrap_or_else(initial)
    }

    fn load(&mut self, var: Var) -> &mut Value {
        let (names, input) = (self.names, self.input);
        self.values[var.index()]
            .get_or_insert_with(|| Value::initial(names.start(var.slot()), input))
    }

    fn spend(&mut self) -> Result<(), Stop> {
        self.fuel = self.fuel.checked_sub(1).ok_or(Stop::Exhausted)?;
        self.ticker.tick().map_err(|_| Stop::Exhausted)
    }

    pub(crate) fn run(&mut self, block: &[Stmt], observer: &mut impl Observer) -> Result<(), Stop> {
        for stmt in block {
            self.spend()?;
            match stmt {
                Stmt::Assign(var, Expr::Var(source)) => {
                    self.values[var.index()] = Some(self.load(*source).clone());
                }
                Stmt::Assign(var, value) => {
                    self.values[var.index()] = Some(Value::Int(self.evaluate(value)?));
                }
                Stmt::Store(array, index, value) => {
                    let (index, value) = (self.evaluate(index)?, self.evaluate(value)?);
                    if let Value::Array(cells) = self.load(*array) {
                        let cells = Rc::make_mut(cells);
                        cells.last_written = Some(index.clone());
                        cells.written.insert(index, value);
                    }
                }
                Stmt::Assume(cond) if self.holds(cond)? => {}
                Stmt::Assume(_) => return Err(Stop::AssumeFailed),
                Stmt::If(cond, then, otherwise) => {
                    let branch = if self.holds(cond)? { then } else { otherwise };
                    self.run(branch, observer)?;
                }
                Stmt::Fragment(fragment) => self.run(&fragment.body, observer)?,
                Stmt::Loop(repeat) if repeat.follows => {}
                Stmt::Loop(repeat) => {
                    let mut trips = 0;
                    while self.holds(&repeat.cond)? {
                        self.spend()?;
                        observer.at_head(repeat, trips, self);
                        self.run(&repeat.body, observer)?;
                        trips += 1;
                    }
                    if trips > 0 {
                        observer.at_head(repeat, trips, self);
                    }
                }
            }
        }
        Ok(())
    }

    fn holds(&mut self, cond: &Expr) -> Result<bool, Stop> {
        Ok(!self.evaluate(cond)?.is_zero())
    }

    fn evaluate(&mut self, expr: &Expr) -> Result<Int, Stop> {
        let input = self.input;
        let (operator, operands) = match expr {
            Expr::Int(value) => return Ok(value.clone()),
            Expr::Bool(value) => return Ok(Int::from(*value)),
            Expr::Var(var) => return Ok(self.load(*var).at(&Int::ZERO, input)),
            Expr::Ghost(Ghost::Input(slot)) => {
                return Ok(Value::initial(self.names.start(*slot), input).at(&Int::ZERO, input));
            }
            Expr::Ghost(_) => unreachable!("the kernel lets no program read it"),
            Expr::Apply(operator, operands) => (*operator, &**operands),
        };
        Ok(match (operator, operands) {
            (Operator::Call(function), _) => {
                let args: Result<Vec<Int>, Stop> =
                    operands.iter().map(|arg| self.evaluate(arg)).collect();
                input.call(self.names.function_name(function), &args?)
            }
            (Operator::Select, [Expr::Var(array), index]) => {
                let index = self.evaluate(index)?;
                self.load(*array).at(&index, input)
            }
            (Operator::Select, [Expr::Ghost(Ghost::Input(slot)), index]) => {
                Value::initial(self.names.start(*slot), input).at(&self.evaluate(index)?, input)
            }
            (Operator::Not, [operand]) => Int::from(!self.holds(operand)?),
            (Operator::And, [left, right]) => Int::from(self.holds(left)? && self.holds(right)?),
            (Operator::Or, [left, right]) => Int::from(self.holds(left)? || self.holds(right)?),
            (Operator::IfThenElse, [cond, then, otherwise]) => {
                let branch = if self.holds(cond)? { then } else { otherwise };
                self.evaluate(branch)?
            }
            _ => {
                let (left, right) = (self.evaluate(&operands[0])?, self.evaluate(&operands[1])?);
                let bits = left.bits() + right.bits();
                if bits > 256 {
                    self.fuel = self.fuel.saturating_sub(bits / 16);
                    self.spend()?;
                }
                match operator {
                    Operator::Add => &left + &right,
                    Operator::Sub => &left - &right,
                    Operator::Mul if bits > MAX_VALUE_BITS => return Err(Stop::Exhausted),
                    Operator::Mul => &left * &right,
                    Operator::Div => left.quotient(&right),
                    Operator::Rem => left.remainder(&right),
                    Operator::Less => Int::from(left < right),
                    Operator::LessOrEqual => Int::from(left <= right),
                    Operator::Equal => Int::from(left == right),
                    _ => unreachable!("{operator:?} has the wrong operands"),
                }
            }
        })
    }
}
