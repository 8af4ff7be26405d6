//! The ways to fill one site: where variants insert code, and where they replace or remove it.

use std::ops::Range;

use super::clashes;
use super::comments::{framed, line_ending, line_start, merge_comment, with_all_remarks};
use super::edit::{Clash, Edit, VARIANTS, quoted};
use super::items::{Item, What, text_of};
use super::pairing::twins;
use super::space::{Entry, Filling, Join, Move, Part, Space};
use super::tokens::{blend, changed, code, comments, keeps_clauses_whole, same_code, spelling};
use crate::effort::merging::{MAX_JOINS, MAX_SPLIT};
use crate::lang::budget::{OutOfTime, Ticker};

/// What A and B insert at one place: with what they have in common once, or one after the other in
/// either order, or one in the middle of the other.
pub(super) fn inserted(
    space: &mut Space,
    [a, b]: [&[Item<'_>]; 2],
    ticker: &mut Ticker,
) -> Result<Vec<Part>, OutOfTime> {
    let (mut united, mut in_a, mut in_b) = (Vec::new(), Vec::new(), Vec::new());
    let mut from = (0, 0);
    for (i, j) in twins([a, b], ticker)?.into_iter().chain([(a.len(), b.len())]) {
        let (own_a, own_b) =
            (additions(space, 0, &a[from.0..i]), additions(space, 1, &b[from.1..j]));
        united.extend(own_a.iter().chain(&own_b).cloned());
        in_a.extend(own_a);
        in_b.extend(own_b);
        if let (Some(a), Some(b)) = (a.get(i), b.get(j)) {
            let code = if b.code.len() > a.code.len() { b.code } else { a.code };
            let (lead, trail) =
                (line_start(["", a.lead, b.lead]), line_ending(["", a.trail, b.trail]));
            united.push(Part::Text(lead + code + &trail));
            in_a.push(Part::Text(a.text()));
            in_b.push(Part::Text(b.text()));
        }
        from = (i + 1, j + 1);
    }
    let has_own_code = |parts: &[Part]| parts.iter().any(|part| matches!(part, Part::Site(_)));
    if !has_own_code(&in_a) || !has_own_code(&in_b) {
        return Ok(united);
    }
    let mut orders = vec![united, [&in_a[..], &in_b].concat(), [&in_b[..], &in_a].concat()];
    for (outer, inner) in [(&in_a, &in_b), (&in_b, &in_a)] {
        let splits = if outer.len() <= MAX_SPLIT { 1..outer.len() } else { 0..0 };
        orders.extend(splits.map(|at| [&outer[..at], inner, &outer[at..]].concat()));
    }
    Ok(vec![space.add_site(orders.into_iter().map(Filling::of).collect())])
}

/// A site for each new piece of code, which takes with it the comments directly above.
fn additions(space: &mut Space, side: usize, items: &[Item<'_>]) -> Vec<Part> {
    let site = |group: &[Item<'_>]| {
        let Some((item, above)) = group.split_last().filter(|(last, _)| !last.is_remark()) else {
            return Part::Text(text_of(group));
        };
        let edit = add_edit(space, side, [&[], group]);
        let indent = &item.lead[..item.lead.len() - item.lead.trim_start().len()];
        let kept = vec![
            Part::Text(text_of(above)),
            Part::CommentsFor(edit, indent.to_owned()),
            Part::Text(item.text()),
        ];
        space.add_site(vec![Filling::of(kept), Filling::text(String::new(), &[edit])])
    };
    items.split_inclusive(|item| !item.is_comment()).map(site).collect()
}

/// A comment or a blank line of base, unless a variant removes it.
pub(super) fn remark(old: &Item<'_>, new: [Option<&Item<'_>>; 2]) -> Result<Option<Part>, Clash> {
    let [a, b] = new.map(|item| item.map_or("", |item| item.code));
    let merged = if old.is_long_comment() && a != b && a != old.code && b != old.code {
        let edit = |side: usize| {
            Edit::new(VARIANTS[side], [Some(old), new[side]].map(|item| Some(trimmed(item?))))
        };
        let clash = || Clash { subject: "a comment".to_owned(), edits: [edit(0), edit(1)] };
        merge_comment([old.code, a, b]).ok_or_else(clash)?
    } else {
        changed([old.code, a, b]).to_owned()
    };
    Ok(new.iter().all(Option::is_some).then_some(Part::Text(merged)))
}

/// An item of base, and what stands for it in A and in B. `comments` stood above it in base, and
/// a variant removed them.
pub(super) fn replaced(
    space: &mut Space,
    old: &Item<'_>,
    new: [Option<&Item<'_>>; 2],
    comments: &str,
) -> Result<Part, Clash> {
    let codes = new.map(|item| item.map_or("", |item| item.code));
    let side = match codes.map(|code| !same_code(old.code, code)) {
        _ if same_code(codes[0], codes[1]) => return Ok(Part::Text(with_all_remarks(old, new, 0))),
        [true, true] => return edited_by_both(space, old, new),
        [_, by_b] => usize::from(by_b),
    };
    let texts = new.map(|item| item.map(Item::text).unwrap_or_default());
    let unchanged = comments.to_owned() + &texts[1 - side];
    let old_alone = std::slice::from_ref(old);
    let edit = add_edit(space, side, [old_alone, new[side].map_or(&[], std::slice::from_ref)]);
    let mut fillings = vec![
        Filling::text(with_all_remarks(old, new, side), &[]),
        Filling::text(unchanged.clone(), &[edit]),
    ];
    let site = space.sites.len();
    if new[side].is_none() {
        space.retentions.push((old.start, Move::Fill { site, filling: 1 }));
    } else if matches!(old.what, What::Statement(..)) {
        space.retentions.push((old.start, Move::Fill { site, filling: 2 }));
        let removal = add_edit(space, side, [old_alone, &[]]);
        fillings.push(Filling::text(unchanged.clone() + &texts[side], &[removal]));
        fillings.push(Filling::text(texts[side].clone() + &unchanged, &[removal]));
    }
    Ok(space.add_site(fillings))
}

/// Only fillings that keep both edits: choosing between them is for the authors.
fn edited_by_both(
    space: &mut Space,
    old: &Item<'_>,
    new: [Option<&Item<'_>>; 2],
) -> Result<Part, Clash> {
    let subject = match old.what {
        What::Definition(definition) => clashes::subject(definition),
        _ if old.code.trim().is_empty() => "an `else`".to_owned(),
        _ => quoted(old.code),
    };
    let edits = [0, 1].map(|side| {
        edit(side, [Some(old), new[side]].map(|item| item.map_or(&[][..], std::slice::from_ref)))
    });
    let clash = Clash { subject, edits };
    let [Some(a), Some(b)] = new else { return Err(clash) };
    let (codes, own) = ([old.code, a.code, b.code], vec![a.text(), b.text()]);
    let mut joined = Vec::new();
    if let Some(blended) = blend(codes) {
        let text = framed(&blended, [old, a, b]);
        if matches!(old.what, What::Observe) || keeps_clauses_whole(&blended, codes) {
            return Ok(Part::Text(text));
        }
        let is_one_statement = !spelling(&blended).contains(&"{");
        // No proof can show that a blend of two preconditions is the one that their authors mean.
        if is_one_statement && !matches!(old.what, What::Definition(_) | What::Requires) {
            joined.push((text, 1));
        }
    }
    // One after the other, neither may be there in vain.
    if matches!(old.what, What::Statement(..)) {
        joined.extend([(own.concat(), 2), ([&*own[1], &own[0]].concat(), 2)]);
    }
    if joined.is_empty() || space.joins.len() >= MAX_JOINS {
        return Err(clash);
    }
    let (site, mut fillings) = (space.sites.len(), Vec::new());
    for (filling, (text, to_refute)) in (0..).zip(joined) {
        space.joins.push(Join { site, filling, own: own.clone(), to_refute, clash: clash.clone() });
        fillings.push(Filling::text(text, &[]));
    }
    Ok(space.add_site(fillings))
}

/// A site that takes A's or B's replacement of base's items, which mean the same.
pub(super) fn equivalent(space: &mut Space, items: [&[Item<'_>]; 3]) -> Part {
    let edits = [0, 1].map(|side| add_edit(space, side, [items[0], items[1 + side]]));
    edits.iter().for_each(|&edit| space.edits[edit].has_equivalent = true);
    let filling = |side: usize| Filling::text(text_of(items[1 + side]), &[edits[1 - side]]);
    space.add_site(vec![filling(0), filling(1)])
}

fn add_edit(space: &mut Space, side: usize, [old, new]: [&[Item<'_>]; 2]) -> usize {
    let text = text_of(new);
    space.edits.push(Entry {
        edit: edit(side, [old, new]),
        tokens: spelling(&text).join(" "),
        comments: comments(&text).map(|comment| comment.text.to_owned()).collect(),
        has_equivalent: false,
    });
    space.edits.len() - 1
}

fn edit(side: usize, old_and_new: [&[Item<'_>]; 2]) -> Edit {
    let extent = |items: &[Item<'_>]| {
        let mut items = items.iter().filter(|item| code(item.code).next().is_some());
        let first = trimmed(items.next()?);
        Some(first.start..items.next_back().map_or(first.end, |last| trimmed(last).end))
    };
    Edit::new(VARIANTS[side], old_and_new.map(extent))
}

fn trimmed(item: &Item<'_>) -> Range<usize> {
    let start = item.range().end - item.code.trim_start().len();
    start..start + item.code.trim().len()
}
