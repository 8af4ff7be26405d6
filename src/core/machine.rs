//! Runs core programs: for the traces that tactics learn from, and to reach the state from which
//! a run goes on for ever.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::code::{Expr, Ghost, Loop, Operator, Stmt};
use super::ids::{Procedure, Var};
use super::names::Names;
use super::value::{Value, pair};
use crate::effort::guessing::LARGE_NUMBERS;
use crate::effort::search::MAX_CALL_DEPTH;
use crate::lang::budget::{Deadline, MAX_VALUE_BITS, Ticker};
use crate::lang::int::Int;
use crate::lang::interp::Input;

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

    /// Called when a loop's condition holds. If it says so, the run stops in that state.
    fn stops_before_trip(&mut self, _: &Loop) -> bool {
        false
    }

    /// Called when a loop's condition is false.
    fn leaves(&mut self, _: &Loop) {}
}

/// A recursive call that had not returned when the run stopped.
#[derive(Clone)]
pub(crate) struct OpenCall {
    /// Its position among the run's recursive calls, from 1.
    pub(crate) number: usize,
    pub(crate) callee: Procedure,
    inputs: Vec<Value>,
}

impl OpenCall {
    /// A machine that is about to run the call's body.
    pub(crate) fn start<'a>(&self, of: &Machine<'a>, fuel: u64, deadline: Deadline) -> Machine<'a> {
        let mut machine = Machine::new(of.names, of.input, fuel, deadline);
        let definition = of.names.procedure(self.callee);
        for (slot, value) in definition.inputs.iter().zip(&self.inputs) {
            machine.set(slot.of(definition.version), value.clone());
        }
        machine
    }
}

impl Observer for () {
    fn at_head(&mut self, _: &Loop, _: usize, _: &Machine<'_>) {}
}

#[derive(Clone)]
pub(crate) struct Machine<'a> {
    pub(crate) names: &'a Names,
    pub(crate) input: &'a Input,
    /// `None` until first used.
    values: Vec<Option<Value>>,
    /// What `x@old_a` stands for, where it is not the current value.
    pub(crate) old: FxHashMap<Var, Value>,
    /// The variable of each quantifier that is being evaluated, innermost last.
    bound: Vec<(u32, Int)>,
    /// The last call, whose outputs are read one by one. They are absent if it failed an `assume`.
    last_call: Option<(Procedure, Vec<Value>, Option<Vec<Value>>)>,
    depth: usize,
    calls: usize,
    /// The run stops as it makes the recursive call with this number.
    pub(crate) stops_at_call: Option<usize>,
    /// Innermost first.
    pub(crate) unreturned: Vec<OpenCall>,
    pub(crate) fuel: u64,
    ticker: Ticker,
}

impl<'a> Machine<'a> {
    pub(crate) fn new(names: &'a Names, input: &'a Input, fuel: u64, deadline: Deadline) -> Self {
        Machine {
            names,
            input,
            values: vec![None; names.var_count()],
            old: FxHashMap::default(),
            bound: Vec::new(),
            last_call: None,
            depth: 0,
            calls: 0,
            stops_at_call: None,
            unreturned: Vec::new(),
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
                Stmt::Assign(var, value) => self.values[var.index()] = Some(self.whole(value)?),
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
                        if observer.stops_before_trip(repeat) {
                            return Err(Stop::Exhausted);
                        }
                        self.spend()?;
                        observer.at_head(repeat, trips, self);
                        self.run(&repeat.body, observer)?;
                        trips += 1;
                    }
                    if trips > 0 {
                        observer.at_head(repeat, trips, self);
                    }
                    observer.leaves(repeat);
                }
            }
        }
        Ok(())
    }

    pub(crate) fn set(&mut self, var: Var, value: Value) {
        self.values[var.index()] = Some(value);
    }

    /// A machine in the same state, with no fuel yet.
    pub(crate) fn fork(&self) -> Machine<'a> {
        Machine {
            values: self.values.clone(),
            ..Machine::new(self.names, self.input, 0, Deadline::NEVER)
        }
    }

    /// The outputs of a recursive call, or `None` if it fails an `assume`.
    pub(crate) fn call(
        &mut self,
        callee: Procedure,
        inputs: Vec<Value>,
    ) -> Result<Option<Vec<Value>>, Stop> {
        if let Some((last, before, outputs)) = &self.last_call
            && *last == callee
            && before.iter().zip(&inputs).all(|(x, y)| x.same(y, self.input))
        {
            return Ok(outputs.clone());
        } else if self.depth == MAX_CALL_DEPTH {
            return Err(Stop::Exhausted);
        }
        let (definition, empty) = (self.names.procedure(callee), vec![None; self.values.len()]);
        let caller = std::mem::replace(&mut self.values, empty);
        definition
            .inputs
            .iter()
            .zip(&inputs)
            .for_each(|(slot, value)| self.set(slot.of(definition.version), value.clone()));
        self.depth += 1;
        self.calls += 1;
        let (number, stops) = (self.calls, self.stops_at_call == Some(self.calls));
        let ended = if stops { Err(Stop::Exhausted) } else { self.run(&definition.body, &mut ()) };
        self.depth -= 1;
        let outputs =
            definition.outputs.iter().map(|slot| self.value(slot.of(definition.version))).collect();
        self.values = caller;
        let outputs = match ended {
            Ok(()) => Some(outputs),
            Err(Stop::AssumeFailed) => None,
            Err(Stop::Exhausted) => {
                self.unreturned.push(OpenCall { number, callee, inputs });
                return Err(Stop::Exhausted);
            }
        };
        self.last_call = Some((callee, inputs, outputs.clone()));
        Ok(outputs)
    }

    fn call_on(&mut self, callee: Procedure, inputs: &[Expr]) -> Result<Option<Vec<Value>>, Stop> {
        let inputs = inputs.iter().map(|input| self.whole(input)).collect::<Result<_, _>>()?;
        self.call(callee, inputs)
    }

    /// The value of an expression of any sort.
    pub(crate) fn whole(&mut self, expr: &Expr) -> Result<Value, Stop> {
        Ok(match expr {
            Expr::Var(var) => self.load(*var).clone(),
            Expr::Ghost(Ghost::Old(var)) => {
                self.old.get(var).cloned().unwrap_or_else(|| self.value(*var))
            }
            Expr::Ghost(Ghost::Input(slot)) => Value::initial(self.names.start(*slot), self.input),
            Expr::Ghost(Ghost::Each) => Value::Int(Int::ZERO),
            Expr::Apply(Operator::Output(callee, at), inputs) => {
                self.call_on(*callee, inputs)?.ok_or(Stop::AssumeFailed)?.swap_remove(*at)
            }
            _ => Value::Int(self.evaluate(expr)?),
        })
    }

    fn forall(&mut self, own: u32, operands: &[Expr]) -> Result<bool, Stop> {
        let (mut at, high) = (self.evaluate(&operands[0])?, self.evaluate(&operands[1])?);
        while at < high {
            self.spend()?;
            self.bound.push((own, at.clone()));
            let holds = self.holds(&operands[2]);
            self.bound.pop();
            if !holds? {
                return Ok(false);
            }
            at = &at + &Int::ONE;
        }
        Ok(true)
    }

    fn sum(&mut self, own: u32, operands: &[Expr]) -> Result<Int, Stop> {
        let (low, high) = (self.evaluate(&operands[0])?, self.evaluate(&operands[1])?);
        let is_negated = high < low;
        let ((mut at, end), mut total) =
            (if is_negated { (high, low) } else { (low, high) }, Int::ZERO);
        while at < end {
            self.spend()?;
            self.bound.push((own, at.clone()));
            let summand = self.evaluate(&operands[2]);
            self.bound.pop();
            (total, at) = (&total + &summand?, &at + &Int::ONE);
        }
        Ok(if is_negated { -&total } else { total })
    }

    pub(crate) fn holds(&mut self, cond: &Expr) -> Result<bool, Stop> {
        Ok(!self.evaluate(cond)?.is_zero())
    }

    pub(crate) fn evaluate(&mut self, expr: &Expr) -> Result<Int, Stop> {
        let input = self.input;
        let (operator, operands) = match expr {
            Expr::Int(value) => return Ok(value.clone()),
            Expr::Bool(value) => return Ok(Int::from(*value)),
            Expr::Var(var) => return Ok(self.load(*var).at(&Int::ZERO, input)),
            Expr::Ghost(_) | Expr::Apply(Operator::Output(..), _) => {
                return Ok(self.whole(expr)?.at(&Int::ZERO, input));
            }
            Expr::Apply(operator, operands) => (*operator, &**operands),
        };
        Ok(match (operator, operands) {
            (Operator::Call(function), _) => {
                let args: Result<Vec<Int>, Stop> =
                    operands.iter().map(|arg| self.evaluate(arg)).collect();
                input.call(self.names.function_name(function), &args?)
            }
            (Operator::Select, [array, index]) => {
                self.whole(array)?.at(&self.evaluate(index)?, input)
            }
            (Operator::Same, [left, right]) => {
                Int::from(self.whole(left)?.same(&self.whole(right)?, input))
            }
            // An argument with no value decides nothing, since as a term it may cancel out.
            (Operator::Returns(callee), _) => Int::from(self.call_on(callee, operands)?.is_some()),
            (Operator::Forall(own), _) => Int::from(self.forall(own, operands)?),
            (Operator::Sum(own), _) => self.sum(own, operands)?,
            (Operator::Bound(own), _) => self
                .bound
                .iter()
                .rfind(|bound| bound.0 == own)
                .expect("it is in its quantifier")
                .1
                .clone(),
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
                if bits > LARGE_NUMBERS.0 {
                    self.fuel = self.fuel.saturating_sub(bits / LARGE_NUMBERS.1);
                    self.spend()?;
                }
                match operator {
                    Operator::Add => &left + &right,
                    Operator::Sub => &left - &right,
                    Operator::Mul | Operator::Pair if bits > MAX_VALUE_BITS => {
                        return Err(Stop::Exhausted);
                    }
                    Operator::Mul => &left * &right,
                    Operator::Pair => pair(&left, &right),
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
