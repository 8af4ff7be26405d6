//! The table of facts about an arbitrary cell of the arrays that a loop writes or scans.

use super::guesses::Guesses;
use super::survey::{Survey, is_simple};
use super::table::{Layout, Table};
use crate::core::{Linear, Op, Sort, Symbol, Term, Terms};
use crate::effort::guessing::{MAX_ACCESSES, MAX_CELL_CONDITIONS, MAX_PER_VERSION, SIMPLE};
use crate::lang::int::Int;

pub(super) fn table(terms: &mut Terms, survey: &Survey, guesses: Guesses, cases: &[Term]) -> Table {
    let conditional = guesses == Guesses::Conditional;
    let each = terms.symbol(Symbol::Each, Sort::Int);
    let mut cells = Cells { terms, survey, each, conditional, layout: Layout::default() };
    for &array in
        survey.other_arrays.iter().chain(survey.of_sort(Sort::Array).map(|array| &array.old))
    {
        cells.layout.numbers.insert(cells.terms.select(array, each));
    }
    for array in survey.of_sort(Sort::Array) {
        let stores = cells
            .terms
            .history(array.next)
            .into_iter()
            .filter_map(|term| cells.terms.matches(term, &Op::Store));
        for [_, index, _] in stores.take(MAX_ACCESSES.0).collect::<Vec<_>>() {
            cells.add_write(array.next, index);
        }
    }
    if conditional {
        let selects =
            survey.reads.iter().filter_map(|&read| cells.terms.matches(read, &Op::Select));
        for [_, index] in selects.take(MAX_ACCESSES.1).collect::<Vec<_>>() {
            cells.add_scan(index);
        }
        for &case in cases {
            cells.split_on(case);
        }
    }
    let Cells { mut layout, .. } = cells;
    layout
        .numbers
        .extend(survey.of_sort(Sort::Array).map(|array| terms.select(array.current, each)));
    layout.conditions.extend(survey.properties(terms, Sort::Array));
    if layout.regions.is_empty() && survey.of_sort(Sort::Array).next().is_none() {
        return Table::default();
    }
    Table::new(terms, layout)
}

struct Cells<'a> {
    terms: &'a mut Terms,
    survey: &'a Survey,
    each: Term,
    conditional: bool,
    layout: Layout,
}

impl Cells<'_> {
    /// By how much a trip moves an index, if it is made of counters and steady terms.
    fn stride(&self, index: Term) -> Option<Int> {
        let linear = self.terms.linear(index);
        let moves = self
            .survey
            .counters()
            .map(|(counter, step)| &linear.coefficient(counter.current) * step);
        Some(moves.fold(Int::ZERO, |sum, part| &sum + &part))
            .filter(|stride| !stride.is_zero() && is_simple(self.terms, index, SIMPLE.0))
    }

    /// The terms as they are on the trip in which `index` is the arbitrary one.
    fn at_each(&mut self, roots: &[Term], index: Term) -> Vec<Term> {
        let (each, survey, stride) = (self.each, self.survey, self.stride(index));
        let distance = self.terms.difference(each, index);
        self.terms.substitute(roots, |terms, term| {
            let Some(stride) = &stride else { return (term == index).then_some(each) };
            let (_, step) = survey.counters().find(|(counter, _)| counter.current == term)?;
            let mut moved: Linear = terms.linear(term);
            moved.add_scaled(&step.quotient(stride), &distance);
            step.remainder(stride).is_zero().then(|| terms.sum(&moved))
        })
    }

    fn add_write(&mut self, array: Term, index: Term) {
        let value = self.terms.cell(array, index);
        let value = self.at_each(&[value], index)[0];
        let arrays = self.survey.of_sort(Sort::Array);
        let olds: Vec<(Term, Term)> = arrays.map(|array| (array.current, array.old)).collect();
        let from_old = self.terms.substitute(&[value], |_, term| {
            olds.iter().find(|pair| pair.0 == term).map(|pair| pair.1)
        })[0];
        for value in [from_old, value] {
            if is_simple(self.terms, value, SIMPLE.3) {
                self.layout.numbers.insert(value);
            }
        }
        self.add_ranges(index);
        if self.conditional {
            for cond in self.conditions_at(index) {
                self.split_on(cond);
            }
        }
    }

    fn add_scan(&mut self, index: Term) {
        if self.stride(index).is_some() {
            let conditions = self.conditions_at(index);
            self.layout.conditions.extend(conditions);
            self.add_ranges(index);
        }
    }

    /// The loop's comparisons that can be read as comparisons about the arbitrary cell.
    fn conditions_at(&mut self, index: Term) -> Vec<Term> {
        let text = [&self.survey.tests[..], &self.survey.branches].concat();
        let mut conditions = self.at_each(&text, index);
        conditions.retain(|&cond| self.terms.mentions(&[cond], |symbol| symbol == Symbol::Each));
        conditions.truncate(MAX_CELL_CONDITIONS);
        conditions
    }

    fn split_on(&mut self, cond: Term) {
        let opposite = self.terms.not(cond);
        self.layout.regions.extend([(vec![cond], false), (vec![opposite], false)]);
    }

    /// The cells that a moving index has passed, those before its start, and those still ahead.
    fn add_ranges(&mut self, index: Term) {
        let (each, survey) = (self.each, self.survey);
        let Some(stride) = self.stride(index) else {
            if is_simple(self.terms, index, SIMPLE.0) && survey.on_entry(self.terms, index) == index
            {
                let here = self.terms.equal(each, index);
                self.split_on(here);
            }
            return;
        };
        let terms = &mut *self.terms;
        let before = |terms: &mut Terms, x, y| {
            if stride.is_negative() { terms.less(y, x) } else { terms.less(x, y) }
        };
        let start = survey.on_entry(terms, index);
        let (passed, untouched) = (before(terms, each, index), before(terms, each, start));
        let (ahead, started) = (terms.not(passed), terms.not(untouched));
        let mut regions = vec![
            vec![started, passed],
            vec![untouched],
            vec![ahead],
            vec![before(terms, index, each)],
        ];
        if self.conditional {
            for marker in survey
                .of_sort(Sort::Int)
                .filter(|variable| variable.step.is_none())
                .take(MAX_PER_VERSION)
            {
                regions.push(vec![before(terms, marker.current, each), started, passed]);
                regions.push(vec![before(terms, each, marker.current), started, passed]);
                regions.push(vec![terms.equal(marker.current, marker.old), started, passed]);
            }
            for &phase in
                survey.active.iter().chain(survey.of_sort(Sort::Bool).map(|flag| &flag.current))
            {
                regions.extend([vec![phase, ahead], vec![terms.not(phase), ahead]]);
            }
        }
        self.layout.regions.extend(regions.into_iter().map(|guard| (guard, false)));
    }
}
