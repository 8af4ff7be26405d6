//! Four traces side by side.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::lang::interp::{Action, Event, Slot, Trace};
use crate::lang::source::Sources;
use crate::lang::version::Version;

/// Steps that correspond: each version's position in its trace, if it has one.
pub(crate) type Row = [Option<usize>; 4];

/// What a step is compared by.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Key {
    is_test: bool,
    writes: Vec<Slot>,
    text: String,
}

impl Key {
    fn of(event: &Event, sources: &Sources) -> Key {
        Key {
            is_test: matches!(event.action, Action::Test(_)),
            writes: event.changes.iter().map(|change| change.slot.clone()).collect(),
            text: sources.slice(event.span).split_whitespace().take(64).collect(),
        }
    }

    /// An edited condition or assignment is still like the original.
    fn loose(&self) -> Key {
        let is_editable = self.is_test || !self.writes.is_empty();
        Key { text: if is_editable { String::new() } else { self.text.clone() }, ..self.clone() }
    }
}

pub(crate) fn side_by_side(traces: &[Trace; 4], sources: &Sources) -> Vec<Row> {
    let (mut keys, mut rows): (Vec<Key>, Vec<Row>) = Default::default();
    for version in [Version::Merge, Version::A, Version::B, Version::Base] {
        let new: Vec<Key> =
            traces[version.index()].events.iter().map(|it| Key::of(it, sources)).collect();
        let joined = |(old, own): (Option<usize>, Option<usize>)| {
            let mut row = old.map_or([None; 4], |at| rows[at]);
            row[version.index()] = own;
            Some((old.map(|at| &keys[at]).or(own.map(|at| &new[at]))?.clone(), row))
        };
        (keys, rows) = paired(&keys, &new).into_iter().filter_map(joined).unzip();
    }
    rows
}

/// Pairs the steps that are the same, and then those between that are alike.
fn paired(old: &[Key], new: &[Key]) -> Vec<(Option<usize>, Option<usize>)> {
    let mut pairs = Vec::new();
    for gap in capture_diff_slices(Algorithm::Myers, old, new) {
        let [left, right] = [&old[gap.old_range()], &new[gap.new_range()]]
            .map(|keys| keys.iter().map(Key::loose).collect::<Vec<_>>());
        for op in capture_diff_slices(Algorithm::Myers, &left, &right) {
            let within =
                |gap: Range<usize>, part: Range<usize>| part.map(move |at| Some(gap.start + at));
            let olds = within(gap.old_range(), op.old_range());
            let mut news = within(gap.new_range(), op.new_range()).peekable();
            if op.tag() == DiffTag::Equal {
                pairs.extend(olds.zip(news));
                continue;
            }
            // A new condition comes before the step that it guards.
            while let Some(test) = news.next_if(|own| own.is_some_and(|at| new[at].is_test)) {
                pairs.push((None, test));
            }
            pairs.extend(olds.map(|own| (own, None)).chain(news.map(|own| (None, own))));
        }
    }
    pairs
}
