//! Inputs to try: small ones, those made of the programs' constants, and those that make loops long.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::constants::{Role, special_values};
use crate::core::{Expr, Operator, Program, Start, Stmt, each_statement};
use crate::effort::search::{
    CELL_RANGES, HUGE, MIXED_CONSTANTS, OVERRUN, POINTED, POINTED_CONSTANTS, POOLS, RARE,
    SCALAR_RANGES, SIZES, USUAL_SIZES,
};
use crate::lang::budget::Deadline;
use crate::lang::int::Int;
use crate::lang::interp::Input;
use crate::lang::syntax::ast::Name;
use crate::witness::Shapes;

pub(crate) struct Inputs {
    scalars: Vec<Name>,
    arrays: Vec<Name>,
    /// The input scalars that loop conditions compare by size.
    limits: Vec<Name>,
    /// The edits' own first, and then the rarest.
    constants: Vec<Int>,
    /// The rare values that make an equation true, each with its input scalar if it has one.
    roots: Vec<(Int, Option<Name>)>,
    /// Makes inputs that pass a `requires`, and lists that end, if the scenario needs those.
    shapes: Option<Shapes>,
    deadline: Deadline,
}

fn pool((low, high): (i64, i64)) -> Vec<Int> {
    (low..=high).map(Int::from).collect()
}

/// From a constant's count in each version: how many versions added it, and how many times it
/// occurs. One that no edit touches comes last.
fn commonness(counts: [usize; 4]) -> (usize, usize) {
    let adders = counts.iter().filter(|&count| Some(count) > counts.iter().min()).count();
    (if adders == 0 { counts.len() } else { adders }, counts.iter().sum())
}

impl Inputs {
    pub(crate) fn new(program: &Program, deadline: Deadline) -> Inputs {
        let (mut limits, mut counts) =
            (BTreeSet::new(), rustc_hash::FxHashMap::<Int, [usize; 4]>::default());
        let mut roots = BTreeSet::new();
        let bodies = program.names.procedures().map(|own| (own.version.index(), &own.body));
        for (at, code) in program.versions.iter().enumerate().chain(bodies) {
            each_statement(code, &mut |stmt| {
                for expr in stmt.expressions() {
                    special_values(expr, &mut |value, role| {
                        counts.entry(value.abs()).or_default()[at] += 1;
                        if let Role::Root(variable) = role
                            && value.abs() > RARE.into()
                        {
                            roots.insert((value, variable));
                        }
                    });
                    // What a recursion is given bounds its depth, as a limit does a loop.
                    expr.each(&mut |part| {
                        if let Expr::Apply(Operator::Returns(callee), inputs) = part {
                            let args = &inputs[..program.names.procedure(*callee).arity];
                            args.iter().for_each(|arg| {
                                compared(arg, true, &mut |var| _ = limits.insert(var.slot()))
                            });
                        }
                    });
                }
                if let Stmt::Loop(repeat) = stmt {
                    compared(&repeat.cond, false, &mut |var| _ = limits.insert(var.slot()));
                }
            });
        }
        // A rare value as a loop's limit would only use up the fuel.
        roots.retain(|(_, variable)| variable.is_none_or(|slot| !limits.contains(&slot)));
        let mut roots = Vec::from_iter(roots);
        roots.sort_by_key(|(value, _)| commonness(counts[&value.abs()]));
        let mut constants: Vec<(_, Int)> = counts
            .into_iter()
            .filter(|(value, _)| *value > Int::ONE)
            .map(|(value, count)| (commonness(count), value))
            .collect();
        constants.sort_unstable_by(|x, y| x.0.cmp(&y.0).then(y.1.cmp(&x.1)));
        let starts = || program.names.slots().map(|(_, start)| start);
        let scalar =
            |start: &Start| if let Start::Scalar(name) = start { Some(name.clone()) } else { None };
        let array = |start: &Start| {
            if let Start::Array(name, _) = start { Some(name.clone()) } else { None }
        };
        Inputs {
            shapes: Shapes::if_needed(&program.scenario),
            deadline,
            roots: roots
                .into_iter()
                .map(|(value, slot)| (value, slot.and_then(|own| scalar(program.names.start(own)))))
                .take(POINTED_CONSTANTS)
                .collect(),
            scalars: starts().filter_map(scalar).take(POOLS.0).collect(),
            arrays: starts().filter_map(array).take(POOLS.0).collect(),
            limits: limits
                .into_iter()
                .filter_map(|slot| scalar(program.names.start(slot)))
                .take(POOLS.0)
                .collect(),
            constants: constants.into_iter().map(|(_, value)| value).take(POOLS.1).collect(),
        }
    }

    /// Small values, and for every third seed the programs' constants and their neighbours too.
    pub(crate) fn small(&self, seed: u64) -> Input {
        let mut input = match &self.shapes {
            Some(shapes) if seed % 4 != 3 => shapes.input(seed, self.deadline),
            _ => self.shapeless(seed),
        };
        for (value, name) in self.roots_for(seed) {
            name.iter().for_each(|name| input.set_scalar(name.clone(), value.clone()));
        }
        input
    }

    /// Another third of the seeds pass rare guards, so that what lies behind those is tested too.
    fn roots_for(&self, seed: u64) -> Vec<&(Int, Option<Name>)> {
        let count = if seed % 3 == 1 { self.roots.len().div_ceil(2) } else { 0 };
        fastrand::Rng::with_seed(!seed).choose_multiple(&self.roots, count)
    }

    fn shapeless(&self, seed: u64) -> Input {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut cells = pool(CELL_RANGES[seed as usize % CELL_RANGES.len()]);
        let mut scalars = pool(SCALAR_RANGES[seed as usize % SCALAR_RANGES.len()]);
        let small = scalars.len();
        if seed % 3 == 2 {
            let near: Vec<Int> =
                (0..MIXED_CONSTANTS).filter_map(|_| self.near_constant(&mut random)).collect();
            cells.extend(near.iter().cloned());
            scalars.extend(near);
        }
        for (value, _) in self.roots_for(seed).into_iter().filter(|root| root.1.is_none()) {
            cells.extend(vec![value.clone(); cells.len() / 2]);
        }
        let mut input = Input::random(seed, Arc::from(cells));
        for name in &self.scalars {
            // A large constant as a loop's limit would only use up the fuel.
            let choices = if seed.is_multiple_of(2) && self.limits.contains(name) {
                small
            } else {
                scalars.len()
            };
            input.set_scalar(name.clone(), scalars[random.usize(..choices)].clone());
        }
        input
    }

    /// Inputs that are largely made of one constant.
    pub(crate) fn pointed(&self) -> impl Iterator<Item = Input> {
        let input = |(constant, seed): (&Int, u64)| {
            let (mut input, mut random) = (self.long(2, seed), fastrand::Rng::with_seed(seed));
            let mut chosen = |_: &&Name| seed == 0 || random.bool();
            for name in
                self.scalars.iter().filter(|name| !self.limits.contains(name)).filter(&mut chosen)
            {
                input.set_scalar(name.clone(), constant.clone());
            }
            for name in self.arrays.iter().filter(|_| seed > 0).filter(&mut chosen) {
                input.set_array_default(name.clone(), constant.clone());
            }
            input
        };
        POINTED
            .0
            .flat_map(|seed| {
                self.constants.iter().take(POINTED_CONSTANTS).map(move |constant| (constant, seed))
            })
            .map(input)
    }

    fn near_constant(&self, random: &mut fastrand::Rng) -> Option<Int> {
        let constant = random.choice(&self.constants)?;
        Some(match random.u8(..8) {
            0 => -constant,
            1 => constant - &Int::ONE,
            2 | 3 => constant + &Int::ONE,
            _ => constant.clone(),
        })
    }

    /// Lengths that the constants suggest, and some in any case.
    pub(crate) fn lengths(&self) -> Vec<i64> {
        let constants =
            self.constants.iter().filter_map(Int::to_i64).filter(|value| SIZES.0.contains(value));
        let mut lengths: Vec<i64> =
            constants.take(SIZES.1).chain(USUAL_SIZES).map(|size| size + OVERRUN).collect();
        lengths.sort_unstable();
        lengths.dedup();
        lengths
    }

    /// An input on which loops make about `length` trips, over cells that are often all alike.
    pub(crate) fn long(&self, length: i64, seed: u64) -> Input {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut input = self.shapeless(seed);
        for name in &self.limits {
            // Of several limits, some are where loops start.
            let value = if seed == 0 || random.u8(..3) > 0 { length } else { random.i64(0..=1) };
            input.set_scalar(name.clone(), value.into());
        }
        if let Some(name) = random.choice(&self.scalars).filter(|_| seed % 4 == 3) {
            input.set_scalar(name.clone(), length.into());
        }
        for name in self.arrays.iter().filter(|_| seed % 3 != 2) {
            let near = self.near_constant(&mut random).filter(|_| seed > 3 && random.bool());
            input.set_array_default(
                name.clone(),
                near.unwrap_or_else(|| Int::from(if seed == 0 { 1 } else { random.i64(-1..=2) })),
            );
            // A sentinel ends a scan that has no limit.
            input.set_cell(name.clone(), length.into(), Int::ZERO);
        }
        input
    }

    /// Inputs of many digits, for loops that take a few digits a trip.
    pub(crate) fn huge(&self) -> impl Iterator<Item = Input> {
        HUGE.iter().map(|&value| {
            let mut input = self.shapeless(0);
            self.scalars.iter().for_each(|name| input.set_scalar(name.clone(), value.into()));
            input
        })
    }

    pub(crate) fn limits(&self) -> &[Name] {
        &self.limits
    }
}

fn compared(expr: &Expr, in_comparison: bool, report: &mut impl FnMut(crate::core::Var)) {
    match expr {
        Expr::Var(var) if in_comparison => report(*var),
        Expr::Apply(operator, operands)
            if !matches!(operator, Operator::Select | Operator::Call(_)) =>
        {
            let inside =
                in_comparison || matches!(operator, Operator::Less | Operator::LessOrEqual);
            operands.iter().for_each(|operand| compared(operand, inside, report));
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::scenario::Scenario;

    #[test]
    fn many_small_inputs_pass_a_rare_guard_and_none_makes_it_a_limit() {
        let text = "shared { for (i := 0; i < n; i++) { <?> } } base { } a { } b { }
            merge { if (3 * key - 1 == 2999 || v[i] == -555 || n == 70000) { out[0]++; } }";
        let program = Program::of(&Scenario::parse("rare.merge", text).unwrap());
        let inputs = Inputs::new(&program, Deadline::NEVER);
        let count = |holds: fn(&Input) -> bool| {
            (1..300).step_by(3).filter(|&seed| holds(&inputs.small(seed))).count()
        };
        assert!(count(|input| input.scalar(&"key".into()) == 1000.into()) > 30);
        assert!(count(|input| input.cell(&"v".into(), &Int::ONE) == (-555).into()) > 5);
        assert_eq!(count(|input| input.scalar(&"n".into()) > RARE.into()), 0);
    }
}
