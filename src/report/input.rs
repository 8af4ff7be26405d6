//! An input, for people: lists and trees as links, and grids as grids.

use std::collections::{BTreeMap, BTreeSet};

use super::style::table;
use crate::lang::int::Int;
use crate::lang::interp::{Input, Slot};
use crate::lang::links::Links;
use crate::lang::notation::Notation;
use crate::lang::syntax::ast::{Name, is_field};

/// The most objects that are drawn. The fields of the others are listed.
const MOST_OBJECTS: usize = 16;
/// The most rows, and the most columns, of a grid that is drawn.
const LONGEST_SIDE: i64 = 12;

/// What the input gives, in lines. A grid's lines count as one.
pub(super) fn lines(input: &Input, links: &Links, notation: &Notation<'_>) -> Vec<String> {
    let unshown = input.entries().into_iter().collect();
    let mut drawing = Drawing { input, links, notation, unshown, objects: BTreeSet::new() };
    let mut drawn = Vec::new();
    if !links.fields.is_empty() {
        links.scalars.iter().for_each(|root| drawing.linked(root, &mut drawn));
    }
    drawn.extend(drawing.grids());
    let listed = input.entries().into_iter().filter(|(slot, _)| drawing.unshown.contains_key(slot));
    let (scalars, rest): (Vec<_>, Vec<_>) =
        listed.partition(|(slot, _)| matches!(slot, Slot::Scalar(_)));
    let line = |(slot, value): &_| {
        format!("  {} = {}\n", notation.brief_slot(slot), notation.brief(value))
    };
    scalars.iter().map(line).chain(drawn).chain(rest.iter().map(line)).collect()
}

struct Drawing<'a, 'p> {
    input: &'a Input,
    links: &'a Links,
    notation: &'a Notation<'p>,
    unshown: BTreeMap<Slot, Int>,
    /// Those drawn so far.
    objects: BTreeSet<Int>,
}

fn field_of(object: &Int, field: &Name) -> Slot {
    Slot::Cell(field.clone(), vec![object.clone()])
}

impl Drawing<'_, '_> {
    /// Draws what a scalar leads to, unless that is null or is drawn already.
    fn linked(&mut self, root: &Name, lines: &mut Vec<String>) {
        let slot = Slot::Scalar(root.clone());
        let Some(first) = self.unshown.get(&slot).cloned().filter(|first| self.is_new(first))
        else {
            return;
        };
        self.unshown.remove(&slot);
        match self.links.fields.first().filter(|_| self.links.fields.len() == 1) {
            Some(field) => lines.push(format!("  {root} = {}\n", self.list(first, field))),
            None => self.tree(root, &first, 1, lines),
        }
    }

    fn is_new(&self, object: &Int) -> bool {
        !object.is_zero() && !self.objects.contains(object) && self.objects.len() < MOST_OBJECTS
    }

    /// `1 {.val = 5} -> 2 -> 0 (along .next)`.
    fn list(&mut self, mut object: Int, field: &Name) -> String {
        let mut text = String::new();
        while self.is_new(&object) {
            text += &format!("{} -> ", self.object(&object));
            let link = field_of(&object, field);
            self.unshown.remove(&link);
            object = self.input.get(&link);
        }
        format!("{text}{}  (along {field})", self.end(&object))
    }

    /// A line for each link, indented under the object that has it.
    fn tree(&mut self, holder: &str, object: &Int, depth: usize, lines: &mut Vec<String>) {
        let is_new = self.is_new(object);
        let target = if is_new { self.object(object) } else { self.end(object) };
        let arrow = if is_field(holder) { "->" } else { "=" };
        lines.push(format!("{}{holder} {arrow} {target}\n", "  ".repeat(depth)));
        for field in self.links.fields.iter().filter(|_| is_new) {
            if let Some(next) = self.unshown.remove(&field_of(object, field)) {
                self.tree(field, &next, depth + 1, lines);
            }
        }
    }

    /// An object with those of its fields that are no links.
    fn object(&mut self, object: &Int) -> String {
        self.objects.insert(object.clone());
        let mut fields = Vec::new();
        self.unshown.retain(|slot, value| match slot {
            Slot::Cell(name, indices)
                if is_field(name)
                    && !self.links.fields.contains(name)
                    && indices == std::slice::from_ref(object) =>
            {
                fields.push(format!("{name} = {}", self.notation.brief(value)));
                false
            }
            _ => true,
        });
        let number = self.notation.brief(object);
        if fields.is_empty() { number } else { format!("{number} {{{}}}", fields.join(", ")) }
    }

    /// An object that is not followed from here.
    fn end(&self, object: &Int) -> String {
        let number = self.notation.brief(object);
        if self.objects.contains(object) { format!("{number} again") } else { number }
    }

    fn grids(&mut self) -> Vec<String> {
        let mut cells: BTreeMap<Name, Vec<Vec<Int>>> = BTreeMap::new();
        for slot in self.unshown.keys() {
            if let Slot::Cell(name, indices) = slot
                && indices.len() == 2
            {
                cells.entry(name.clone()).or_default().push(indices.clone());
            }
        }
        let several = cells.into_iter().filter(|(_, cells)| cells.len() > 1);
        several.filter_map(|(name, cells)| self.grid(&name, cells)).collect()
    }

    /// The rectangle around the cells, if it is small.
    fn grid(&mut self, name: &Name, cells: Vec<Vec<Int>>) -> Option<String> {
        let side = |axis: usize| {
            let along = || cells.iter().map(|indices| &indices[axis]);
            let (first, last) = (along().min()?.to_i64()?, along().max()?.to_i64()?);
            (last.checked_sub(first)? < LONGEST_SIDE).then(|| (first..=last).map(Int::from))
        };
        let (rows, columns) = (side(0)?, side(1)?);
        let title = |index: &Int| format!("[{}]", self.notation.brief(index));
        let titles = columns.clone().map(|column| title(&column));
        let mut lines = vec![[name.to_string()].into_iter().chain(titles).collect()];
        lines.extend(rows.map(|row| {
            let value = |column| self.input.cell_at(name, &[row.clone(), column]);
            let values = columns.clone().map(|column| self.notation.brief(&value(column)));
            [title(&row)].into_iter().chain(values).collect()
        }));
        for indices in cells {
            self.unshown.remove(&Slot::Cell(name.clone(), indices));
        }
        Some(table(&lines))
    }
}
