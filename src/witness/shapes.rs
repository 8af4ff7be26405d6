//! Inputs with shape: sorted arrays, permutations, grids, lists that end and finite trees.
//!
//! Random cells give none of those, so a program that needs one would never get past its
//! `requires`, or never finish.

use std::collections::BTreeSet;
use std::ops::Range;

use fastrand::Rng;

use super::preconditions::Preconditions;
use crate::effort::preconditions::{LARGEST, MAX_NAMES, RANGES};
use crate::lang::budget::Deadline;
use crate::lang::int::Int;
use crate::lang::interp::Input;
use crate::lang::links::Links;
use crate::lang::scenario::Scenario;
use crate::lang::syntax::ast::{ExprKind, Kind, Name, is_field};
use crate::lang::version::Version;

/// A seeded generator of inputs for one scenario.
pub(crate) struct Shapes {
    names: Vec<(Name, Kind)>,
    links: Links,
    /// The programs' integers and texts.
    literals: Vec<Int>,
    preconditions: Preconditions,
}

/// One input in the making.
struct Draft {
    rng: Rng,
    input: Input,
    /// The length of arrays, the side of grids and the number of objects.
    size: i64,
    range: Range<i64>,
}

impl Shapes {
    /// The generator, if the scenario has what random cells serve badly: a `requires`, a grid or a
    /// field that is followed.
    pub(crate) fn if_needed(scenario: &Scenario) -> Option<Shapes> {
        let needs_shape = |version| {
            !scenario.program(version).requires.is_empty()
                || scenario.kinds(version).values().any(|kind| matches!(kind, Kind::Array(2..)))
        };
        (Version::ALL.into_iter().any(needs_shape) || !scenario.links().fields.is_empty())
            .then(|| Shapes::new(scenario))
    }

    pub(crate) fn new(scenario: &Scenario) -> Shapes {
        let programs = Version::ALL.map(|version| scenario.program(version));
        let kinds = Version::ALL.into_iter().flat_map(|version| scenario.kinds(version));
        let names: BTreeSet<_> = kinds.map(|(name, kind)| (name.clone(), *kind)).collect();
        let mut literals = BTreeSet::from([Int::ZERO]);
        for program in programs {
            program.each_expr(&mut |expr| match &expr.node {
                ExprKind::Int(value) => _ = literals.insert(value.clone()),
                ExprKind::Text(text) => _ = literals.insert(Int::from_text(text)),
                _ => {}
            });
        }
        Shapes {
            names: names.into_iter().take(MAX_NAMES).collect(),
            links: scenario.links(),
            literals: literals.into_iter().collect(),
            preconditions: Preconditions::of(programs),
        }
    }

    /// The input for a seed. It passes the `requires` lines unless a short search fails to make it.
    pub(crate) fn input(&self, seed: u64, deadline: Deadline) -> Input {
        let mut rng = Rng::with_seed(seed);
        let range = RANGES[rng.usize(..RANGES.len())].clone();
        let input = Input::random(seed, range.clone().map(Int::small).collect());
        let mut draft = Draft { size: rng.i64(1..=LARGEST), rng, input, range };
        for (name, kind) in &self.names {
            match kind {
                Kind::Scalar => {
                    let value = draft.scalar(&self.literals);
                    draft.input.set_scalar(name.clone(), value);
                }
                Kind::Array(1) if !self.links.fields.contains(name) => {
                    draft.array(name, &self.literals)
                }
                Kind::Array(2) if !self.links.fields.contains(name) => draft.grid(name),
                _ => {}
            }
        }
        draft.objects(&self.links);
        self.preconditions.repaired(draft.input, &self.literals, &mut draft.rng, deadline)
    }
}

impl Draft {
    fn value(&mut self) -> i64 {
        self.rng.i64(self.range.clone())
    }

    /// A literal, its negation or a neighbour.
    fn near(&mut self, literals: &[Int]) -> Int {
        let literal = &literals[self.rng.usize(..literals.len())];
        match self.rng.u8(..6) {
            0 => -literal,
            1 => literal - &Int::ONE,
            2 => literal + &Int::ONE,
            _ => literal.clone(),
        }
    }

    /// A scalar can be a length, an index or a value, and nothing here says which.
    fn scalar(&mut self, literals: &[Int]) -> Int {
        match self.rng.u8(..8) {
            0..=2 => self.size.into(),
            3..=4 => self.rng.i64(0..self.size).into(),
            5..=6 => self.value().into(),
            _ => self.near(literals),
        }
    }

    fn array(&mut self, name: &Name, literals: &[Int]) {
        let mut values: Vec<i64> = (0..self.size).map(|_| self.value()).collect();
        let pattern = self.rng.u8(..10);
        match pattern {
            0..=2 => values.sort_unstable(),
            3..=4 => {
                values.sort_unstable();
                values.iter_mut().zip(0..).for_each(|(value, rise)| *value += rise);
            }
            5 => values.sort_unstable_by(|x, y| y.cmp(x)),
            6 => {
                values = (0..self.size).collect();
                self.rng.shuffle(&mut values);
            }
            _ => {}
        }
        // Objects are numbered from 1, so a sorted field makes a sorted list or a search tree.
        let first = i64::from(is_field(name));
        for (index, value) in (first..).zip(values) {
            let value = if pattern == 7 { self.near(literals) } else { value.into() };
            self.input.set_cell(name.clone(), index.into(), value);
        }
        if self.rng.bool() {
            // It ends a string.
            self.input.set_cell(name.clone(), (first + self.size).into(), Int::ZERO);
        }
    }

    /// Symmetric, with rising rows and columns, or else left pseudo-random.
    fn grid(&mut self, name: &Name) {
        let (pattern, has_zero_diagonal) = (self.rng.u8(..3), self.rng.bool());
        let mut set = |row: i64, column: i64, value: i64| {
            self.input.set_cell_at(name.clone(), vec![row.into(), column.into()], value.into());
        };
        let mut rising = self.range.start;
        for (row, column) in (0..self.size * self.size).map(|at| (at / self.size, at % self.size)) {
            match pattern {
                0 if row == column && has_zero_diagonal => set(row, row, 0),
                0 if row <= column => {
                    let value = self.rng.i64(self.range.clone());
                    set(row, column, value);
                    set(column, row, value);
                }
                1 => {
                    rising += self.rng.i64(0..3);
                    set(row, column, rising);
                }
                _ => {}
            }
        }
    }

    /// One or two lists or trees of the objects from 1 up, and what points into them.
    fn objects(&mut self, links: &Links) {
        if links.fields.is_empty() {
            return;
        }
        let mut fields: Vec<&Name> = links.fields.iter().collect();
        fields.iter().for_each(|&field| self.input.set_array_default(field.clone(), Int::ZERO));
        // One of several fields may lead back, as `.prev` and `.parent` do.
        let has_back_link = fields.len() > 1 && self.rng.u8(..3) == 0;
        let back = has_back_link.then(|| fields.remove(self.rng.usize(..fields.len())));
        let end = self.size + 1;
        let split = if self.rng.u8(..3) == 0 { self.rng.i64(1..=end) } else { end };
        let roots = [1..split, split..end].map(|objects| self.tree(objects, &fields, back));
        let mut pointer = || match self.rng.u8(..10) {
            0 => 0,
            1..=2 => self.rng.i64(1..=end),
            3..=6 if roots[1] != 0 => roots[1],
            _ => roots[0],
        };
        for name in links.scalars.iter().take(MAX_NAMES) {
            self.input.set_scalar(name.clone(), pointer().into());
        }
        for name in links.arrays.iter().take(MAX_NAMES) {
            for index in 0..self.size {
                self.input.set_cell(name.clone(), index.into(), pointer().into());
            }
        }
    }

    /// Links the objects in order, and gives the root, or 0 if there are none.
    fn tree(&mut self, objects: Range<i64>, fields: &[&Name], back: Option<&Name>) -> i64 {
        if objects.is_empty() {
            return 0;
        }
        let root = if fields.len() == 1 { objects.start } else { self.rng.i64(objects.clone()) };
        let later = self.rng.usize(fields.len().min(2) - 1..fields.len());
        let earlier = self.rng.usize(..later.max(1));
        for (field, part) in [(earlier, objects.start..root), (later, root + 1..objects.end)] {
            let child = self.tree(part, fields, back);
            self.input.set_cell(fields[field].clone(), root.into(), child.into());
            if let Some(back) = back.filter(|_| child != 0) {
                self.input.set_cell(back.clone(), child.into(), root.into());
            }
        }
        root
    }
}
