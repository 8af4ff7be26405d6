//! The step at which the merge departs from what was due.
//!
//! Versions differ in harmless ways too. So the departure is traced back from what is wrong at
//! the end: to the step since which it has been wrong, and on through what that step reads.

use std::collections::BTreeMap;

use super::columns::Row;
use super::property::ConflictKind;
use crate::lang::int::Int;
use crate::lang::interp::{Action, Event, Input, Slot, Trace};
use crate::lang::source::Sources;
use crate::lang::version::Version;

/// What is wrong after a row, with the four versions' values. One that has none is `None`.
pub(crate) struct Departure {
    pub(crate) row: usize,
    pub(crate) subject: Subject,
    pub(crate) values: [Option<Int>; 4],
}

pub(crate) enum Subject {
    Place(Slot),
    /// Its value is 0 or 1.
    Condition,
    /// It has a value where it is taken.
    Jump,
}

/// A place, and whether it is private to a call.
type Variable = (Slot, bool);
type Values = [Option<Int>; 4];

pub(crate) struct History<'a> {
    traces: &'a [Trace; 4],
    rows: &'a [Row],
    sources: &'a Sources,
    /// The four values after each row that writes the variable.
    writes: BTreeMap<Variable, Vec<(usize, Values)>>,
}

impl<'a> History<'a> {
    pub(crate) fn new(
        traces: &'a [Trace; 4],
        rows: &'a [Row],
        sources: &'a Sources,
        input: &Input,
    ) -> Self {
        let mut history = History { traces, rows, sources, writes: BTreeMap::new() };
        for row in 0..rows.len() {
            for (version, event) in history.events(row).into_iter().enumerate() {
                for change in event.into_iter().flat_map(|event| &event.changes) {
                    let writes =
                        history.writes.entry((change.slot.clone(), change.is_private)).or_default();
                    let initial =
                        || [(); 4].map(|()| (!change.is_private).then(|| input.get(&change.slot)));
                    let mut values = writes.last().map_or_else(initial, |last| last.1.clone());
                    values[version] = Some(change.value.clone());
                    writes.pop_if(|last| last.0 == row);
                    writes.push((row, values));
                }
            }
        }
        history
    }

    fn events(&self, row: usize) -> [Option<&'a Event>; 4] {
        [0, 1, 2, 3].map(|own| self.rows[row][own].map(|at| &self.traces[own].events[at]))
    }

    /// The departure that leaves an output wrong at the end.
    pub(crate) fn of_output(&self, slot: Slot, kind: ConflictKind) -> Option<Departure> {
        let found = self.wrong_since(&(slot, false), self.rows.len(), kind)?;
        Some(self.origin(found, kind))
    }

    /// The departure that makes a run end in the wrong way, given the version that stops short.
    pub(crate) fn of_ending(&self, stopped: Version) -> Option<Departure> {
        let (trace, own) = (&self.traces[stopped.index()], stopped.index());
        let mut rows = (0..self.rows.len()).filter(|&row| self.rows[row][own].is_some());
        let found = match trace.events.last()?.action {
            Action::Test(false) if !trace.is_cut => self.test(rows.next_back()?),
            _ => rows.map(|row| self.test(row)).find(is_wrong_test)?,
        };
        Some(self.origin(found, ConflictKind::LostChange))
    }

    fn test(&self, row: usize) -> Departure {
        let outcome = |event: Option<&Event>| match event?.action {
            Action::Test(holds) => Some(Int::from(holds)),
            Action::Jump => Some(Int::ONE),
            _ => None,
        };
        let is_jump = self.events(row).into_iter().flatten().any(|it| it.action == Action::Jump);
        let subject = if is_jump { Subject::Jump } else { Subject::Condition };
        Departure { row, subject, values: self.events(row).map(outcome) }
    }

    /// The write since which a variable has been wrong, just before row `end`. That the variants
    /// disagree on it counts only where that is the conflict to be explained.
    fn wrong_since(
        &self,
        variable: &Variable,
        end: usize,
        conflict: ConflictKind,
    ) -> Option<Departure> {
        let writes = self.writes.get(variable)?;
        let counts = |kind| kind != ConflictKind::IncompatibleVariants || kind == conflict;
        let earlier = writes[..writes.partition_point(|write| write.0 < end)].iter().rev();
        let (row, values) =
            earlier.take_while(|write| ConflictKind::of(&write.1).is_some_and(counts)).last()?;
        Some(Departure {
            row: *row,
            subject: Subject::Place(variable.0.clone()),
            values: values.clone(),
        })
    }

    fn origin(&self, mut found: Departure, kind: ConflictKind) -> Departure {
        while let Some(cause) =
            self.wrong_read(found.row, kind).or_else(|| self.wrong_turn(found.row))
        {
            found = cause;
        }
        found
    }

    /// The variable that a row mentions and that has been wrong for longest.
    fn wrong_read(&self, row: usize, kind: ConflictKind) -> Option<Departure> {
        let texts =
            self.events(row).into_iter().flatten().map(|event| self.sources.slice(event.span));
        let names: Vec<&str> =
            texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_')).collect();
        let is_read = |(slot, _): &&Variable| matches!(slot, Slot::Scalar(name) | Slot::Cell(name, _) if names.contains(&name.trim_start_matches('.')));
        let wrong =
            self.writes.keys().filter(is_read).filter_map(|own| self.wrong_since(own, row, kind));
        wrong.min_by_key(|found| found.row)
    }

    /// The condition or jump that made the merge take a step that was not due, or miss one that was.
    fn wrong_turn(&self, row: usize) -> Option<Departure> {
        let is_out_of_step =
            |row: usize| ConflictKind::of(&self.rows[row].map(|own| own.is_some())).is_some();
        if !is_out_of_step(row) {
            return None;
        }
        let start = (0..row).rev().find(|&row| !is_out_of_step(row)).map_or(0, |last| last + 1);
        let turn = start.checked_sub(1).map(|last| self.test(last)).filter(is_wrong_test);
        // Or else it is a test or a jump that only some of the versions have.
        let mut lone = (start..row).map(|row| self.test(row));
        turn.or_else(|| lone.rfind(|test| test.values.iter().any(Option::is_some)))
    }
}

fn is_wrong_test(test: &Departure) -> bool {
    test.values[Version::Merge.index()].is_some() && ConflictKind::of(&test.values).is_some()
}
