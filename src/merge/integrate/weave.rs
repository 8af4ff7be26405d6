//! Weaves the texts of base, A and B into one space of candidates, hole by hole.

use std::ops::Range;

use super::comments::{line_ending, line_start};
use super::edit::{THREE, VARIANTS, file_of};
use super::items::{
    Item, List, What, inner_blocks, is_code, is_shared, procedure_nodes, same_kind, text_of,
};
use super::pairing::{counterparts, insertions};
use super::space::{Filling, Join, Part, Space};
use super::tokens::{blend, changes_one_clause, keeps_clauses_whole, same_code};
use super::verifier::{Stop, Verifier};
use super::{equivalence, fillings};
use crate::lang::budget::Ticker;
use crate::lang::diff::Numbering;
use crate::lang::scenario::Scenario;

type Woven = Result<Vec<Part>, Stop>;

/// The candidates for a scenario's base, A and B, whose texts must end in a line break.
/// Stops at the first pair of edits for which there is none.
pub(super) fn weave(verifier: &mut Verifier<'_>, scenario: &Scenario) -> Result<Space, Stop> {
    let texts = THREE.map(|version| scenario.sources().text(file_of(version)));
    let programs = THREE.map(|version| scenario.program(version));
    let mut numbering = Numbering::new(verifier.deadline);
    let nodes = programs.iter().map(|program| numbering.nodes(&program.body));
    let nodes = nodes.collect::<Result<Vec<_>, _>>()?;
    let [[p0, b0], [p1, b1], [p2, b2]] =
        [0, 1, 2].map(|v| List::of_program(texts[v], programs[v], &nodes[v]));
    let ticker = verifier.deadline.ticker();
    let mut weaver = Weaver { verifier, scenario, texts, ticker, space: Space::default() };
    let parts = [weaver.list([p0, p1, p2])?, weaver.list([b0, b1, b2])?].concat();
    Ok(Space { parts, ..weaver.space })
}

struct Weaver<'a, 'v> {
    verifier: &'a mut Verifier<'v>,
    scenario: &'a Scenario,
    texts: [&'a str; 3],
    ticker: Ticker,
    space: Space,
}

/// How one variant's list of items lines up with base's.
struct Side<'a> {
    items: &'a [Item<'a>],
    counterparts: Vec<Option<usize>>,
    insertions: Vec<Range<usize>>,
}

impl Weaver<'_, '_> {
    fn list(&mut self, [base, a, b]: [List<'_>; 3]) -> Woven {
        let mut sides = Vec::new();
        for variant in [&a, &b] {
            let counterparts = counterparts(&base, variant, &mut self.ticker)?;
            let insertions = insertions(&counterparts, variant.items.len());
            sides.push(Side { items: &variant.items, counterparts, insertions });
        }
        let all = [&base.items[..], &a.items, &b.items];
        let shared = (0..all[0].len()).filter_map(|i| {
            let at = [i, sides[0].counterparts[i]?, sides[1].counterparts[i]?];
            is_shared([0, 1, 2].map(|v| &all[v][at[v]])).then_some(at)
        });
        let mut parts = vec![Part::Text(line_ending([base.head, a.head, b.head]))];
        let mut from = [0; 3];
        for to in shared.chain([all.map(<[_]>::len)]) {
            self.ticker.tick()?;
            let items = [0, 1, 2].map(|v| &all[v][from[v]..to[v]]);
            let first_site = self.space.sites.len();
            let hole = |weaver: &mut Self| weaver.hole(all[0], from[0]..to[0], &sides);
            let is_one_item = items.iter().all(|items| items.len() <= 1);
            parts.extend(if is_one_item { hole(self)? } else { self.as_a_whole(items, hole)? });
            if self.space.sites.len() > first_site + 1 {
                self.space.holes.push(first_site..self.space.sites.len());
            }
            if to[0] < all[0].len() {
                let [old, a, b] = [0, 1, 2].map(|v| &all[v][to[v]]);
                parts.extend(self.item(old, [Some(a), Some(b)], "")?);
            }
            from = to.map(|at| at + 1);
        }
        parts.push(Part::Text(line_start([base.foot, a.foot, b.foot])));
        Ok(parts)
    }

    /// The items of base in this range one by one, and what the variants insert around them.
    fn hole(&mut self, base: &[Item<'_>], range: Range<usize>, sides: &[Side<'_>]) -> Woven {
        // Comments that a variant removed come back with the code under them.
        let (mut parts, mut removed_comments) = (Vec::new(), String::new());
        for i in range.start..=range.end {
            self.ticker.tick()?;
            let new = [0, 1].map(|v| &sides[v].items[sides[v].insertions[i].clone()]);
            parts.extend(fillings::inserted(&mut self.space, new, &mut self.ticker)?);
            let Some(old) = base[..range.end].get(i) else { break };
            let new = [0, 1].map(|v| Some(&sides[v].items[sides[v].counterparts[i]?]));
            let comments = std::mem::take(&mut removed_comments);
            if !old.is_remark() {
                parts.extend(self.item(old, new, &comments)?);
            } else if let Some(kept) = fillings::remark(old, new).map_err(Stop::Clash)? {
                parts.push(kept);
            } else if old.is_comment() {
                removed_comments = comments + old.code;
            }
        }
        Ok(parts)
    }

    /// An item of base, and what stands for it in A and in B.
    fn item(&mut self, old: &Item<'_>, new: [Option<&Item<'_>>; 2], comments: &str) -> Woven {
        let items = [Some(old), new[0], new[1]];
        self.as_a_whole(items.map(|item| item.map_or(&[][..], std::slice::from_ref)), |weaver| {
            if let [Some(a), Some(b)] = new
                && let Some(parts) = weaver.inside([old, a, b])?
            {
                return Ok(parts);
            }
            let part = fillings::replaced(&mut weaver.space, old, new, comments);
            Ok(vec![part.map_err(Stop::Clash)?])
        })
    }

    /// Weaves some items piece by piece, and adds what can be done with them only as a whole.
    /// That may settle a clash between the pieces.
    fn as_a_whole(
        &mut self,
        items: [&[Item<'_>]; 3],
        pieces: impl FnOnce(&mut Self) -> Woven,
    ) -> Woven {
        let mark = self.space.mark();
        let woven = pieces(self);
        let clash = match &woven {
            Ok(_) => self.space.joins.get(mark.joins).map(|join| join.clash.clone()),
            Err(Stop::Clash(clash)) => Some(clash.clone()),
            Err(_) => return woven,
        };
        let edits = &self.space.edits[mark.edits..];
        let both_edit = VARIANTS.iter().all(|&v| edits.iter().any(|own| own.edit.variant == v));
        let is_hole = items.iter().any(|items| items.len() > 1);
        let has_old_code = items[0].iter().any(|item| !item.is_remark());
        if !(clash.is_some() || (is_hole && both_edit && has_old_code)) {
            return woven;
        }

        // This lets an edit follow its statement into the other variant's new guard.
        let texts = items.map(text_of);
        let texts = texts.each_ref().map(String::as_str);
        let blended = blend(texts);
        let plain = blended.clone().filter(|blended| keeps_clauses_whole(blended, texts));
        let Some(clash) = clash else {
            let Some(plain) = plain else { return woven };
            let fillings = vec![Filling::of(woven?), Filling::text(plain, &[])];
            return Ok(vec![self.space.add_site(fillings)]);
        };
        if let Some(plain) = plain {
            self.space.rewind(mark);
            return Ok(vec![Part::Text(plain)]);
        }
        if self.mean_the_same(items[0], [texts[1], texts[2]])? {
            self.space.rewind(mark);
            return Ok(vec![fillings::equivalent(&mut self.space, items)]);
        }

        // A small edit can follow its tokens into the other variant's rewrite. Leaving it out must
        // then be wrong, which would say little of a larger edit.
        let is_small = |&side: &usize| changes_one_clause(texts[0], texts[side]);
        let own: Vec<_> = (1..3).filter(is_small).map(|side| texts[3 - side].to_owned()).collect();
        let Some(blended) = blended.filter(|_| own.len() == 1 && is_code(items[0])) else {
            return woven;
        };
        let mut fillings = vec![Filling::text(blended, &[])];
        match woven {
            Ok(parts) => fillings.push(Filling::of(parts)),
            Err(_) => self.space.rewind(mark),
        }
        let site = self.space.sites.len();
        self.space.joins.push(Join { site, filling: 0, own, to_refute: 1, clash });
        Ok(vec![self.space.add_site(fillings)])
    }

    fn mean_the_same(&mut self, old: &[Item<'_>], new: [&str; 2]) -> Result<bool, Stop> {
        match old {
            [Item { what: What::Definition(definition), .. }] => {
                equivalence::of_definitions(self.verifier, self.scenario, definition.name())
            }
            _ if is_code(old) && !same_code(new[0], new[1]) => {
                equivalence::of_statements(self.verifier, self.scenario, new)
            }
            _ => Ok(false),
        }
    }

    /// Descends into a statement or a procedure, if it was edited and all agree on its kind.
    fn inside(&mut self, items: [&Item<'_>; 3]) -> Result<Option<Vec<Part>>, Stop> {
        let [base, a, b] = items;
        if !same_kind(items) || (base.code == a.code && a.code == b.code) {
            return Ok(None);
        }
        let procedures = procedure_nodes(items, self.verifier.deadline)?;
        let inner = [0, 1, 2].map(|v| inner_blocks(items[v], &procedures[v]));
        let depth = inner.iter().map(Vec::len).min().unwrap_or(0);
        if depth == 0 {
            return Ok(None);
        }
        let mut parts = vec![Part::Text(line_start(items.map(|item| item.lead)))];
        let mut at = items.map(|item| item.start);
        for k in 0..depth {
            let blocks = inner.each_ref().map(|blocks| blocks[k]);
            let ranges = blocks.map(|(block, _)| block.span.range());
            let braces = [0, 1, 2].map(|v| self.texts[v][ranges[v].clone()].starts_with('{'));
            if braces != [braces[0]; 3] {
                break;
            }
            parts.push(self.header(at, ranges.each_ref().map(|range| range.start))?);
            at = ranges.each_ref().map(|range| range.end);
            parts.extend(if braces[0] {
                let list = |v: usize| List::of_block(self.texts[v], blocks[v].0, blocks[v].1);
                self.list([0, 1, 2].map(list))?
            } else {
                let [old, a, b] = [0, 1, 2].map(|v| {
                    let else_if = What::Statement(&blocks[v].0[0], &blocks[v].1[0]);
                    Item::bare(else_if, self.texts[v], ranges[v].clone())
                });
                self.item(&old, [Some(&a), Some(&b)], "")?
            });
        }
        parts.push(self.header(at, items.map(|item| item.range().end))?);
        parts.push(Part::Text(line_ending(items.map(|item| item.trail))));
        Ok(Some(parts))
    }

    fn header(&mut self, from: [usize; 3], to: [usize; 3]) -> Result<Part, Stop> {
        let [base, a, b] =
            [0, 1, 2].map(|v| Item::bare(What::Header, self.texts[v], from[v]..to[v]));
        fillings::replaced(&mut self.space, &base, [Some(&a), Some(&b)], "").map_err(Stop::Clash)
    }
}
