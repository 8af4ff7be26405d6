//! The ways to fill one site: where variants insert code, and where they replace or remove it.

use super::items::{Item, What, text_of};
use super::pairing::twins;
use super::remarks::{framed, line_ending, line_start, with_all_remarks};
use super::space::{Action, Filling, Move, Part};
use super::tokens::{blend, code, same_code};
use super::weave::{Numbers, Weaver};
use crate::lang::budget::OutOfTime;
use crate::lang::version::Version;

const VARIANTS: [Version; 2] = [Version::A, Version::B];
/// The most parts of one variant's insertion between which the other's is tried.
const MAX_SPLIT: usize = 12;
/// The most numbers of one statement that are varied.
const MAX_NUMBERS: usize = 8;

impl Weaver<'_> {
    /// What A and B insert at one place: with what they have in common once, or one after the
    /// other in either order, or one in the middle of the other.
    pub(super) fn inserted(
        &mut self,
        [a, b]: [&[Item<'_>]; 2],
        parts: &mut Vec<Part>,
    ) -> Result<(), OutOfTime> {
        let twins = twins(a, b, &mut self.ticker)?;
        let (mut united, mut in_a, mut in_b) = (Vec::new(), Vec::new(), Vec::new());
        let mut from = (0, 0);
        for (i, j) in twins.into_iter().chain([(a.len(), b.len())]) {
            let own_a = self.additions(Version::A, &a[from.0..i]);
            let own_b = self.additions(Version::B, &b[from.1..j]);
            united.extend(own_a.iter().chain(&own_b).cloned());
            in_a.extend(own_a);
            in_b.extend(own_b);
            if let (Some(a), Some(b)) = (a.get(i), b.get(j)) {
                let code = if b.code.len() > a.code.len() { b.code } else { a.code };
                united.push(Part::Text(
                    [&line_start(["", a.lead, b.lead]), code, &line_ending(["", a.trail, b.trail])]
                        .concat(),
                ));
                in_a.push(Part::Text(a.text()));
                in_b.push(Part::Text(b.text()));
            }
            from = (i + 1, j + 1);
        }
        let has_own_code = |parts: &[Part]| parts.iter().any(|part| matches!(part, Part::Site(_)));
        if !has_own_code(&in_a) || !has_own_code(&in_b) {
            parts.extend(united);
            return Ok(());
        }
        let mut orders = vec![united, [&in_a[..], &in_b].concat(), [&in_b[..], &in_a].concat()];
        for (outer, inner) in [(&in_a, &in_b), (&in_b, &in_a)] {
            let splits = if outer.len() <= MAX_SPLIT { 1..outer.len() } else { 0..0 };
            orders.extend(splits.map(|at| [&outer[..at], inner, &outer[at..]].concat()));
        }
        parts.push(self.space.add_site(orders.into_iter().map(Filling::of).collect()));
        Ok(())
    }

    /// A site for each new piece of code, which takes with it the comments directly above.
    fn additions(&mut self, variant: Version, items: &[Item<'_>]) -> Vec<Part> {
        let mut parts = Vec::new();
        for group in items.split_inclusive(|item| !item.is_comment()) {
            let Some((item, comments)) = group.split_last().filter(|(last, _)| !last.is_remark())
            else {
                parts.push(Part::Text(text_of(group)));
                continue;
            };
            let edit = self.space.add_edit(variant, Action::Addition, item.range());
            let mut fillings =
                vec![Filling::text(text_of(group), &[]), Filling::text(String::new(), &[edit])];
            fillings.extend(self.renumbered(variant, item, &text_of(comments)));
            parts.push(self.space.add_site(fillings));
        }
        parts
    }

    /// An item of base, and what stands for it in A and in B. `comments` stood above it in base,
    /// and a variant removed them.
    pub(super) fn replaced(
        &mut self,
        old: &Item<'_>,
        new: [Option<&Item<'_>>; 2],
        comments: &str,
    ) -> Part {
        let codes = new.map(|item| item.map_or("", |item| item.code));
        let edited = codes.map(|code| !same_code(old.code, code));
        if edited == [false; 2] || same_code(codes[0], codes[1]) {
            return Part::Text(with_all_remarks(old, new, 0));
        }
        let texts = new.map(|item| item.map(Item::text).unwrap_or_default());
        let is_statement = matches!(old.what, What::Statement(..));
        let mut fillings = Vec::new();
        if edited == [true; 2] {
            let [a, b] = [0, 1].map(|side| self.edit(side, old, new[side]));
            if let [Some(new_a), Some(new_b)] = new {
                let blended = blend([old.code, codes[0], codes[1]]);
                let mut both =
                    Vec::from_iter(blended.map(|code| framed(&code, [old, new_a, new_b])));
                if is_statement || matches!(old.what, What::Observe) {
                    both.extend([texts.concat(), [&*texts[1], &texts[0]].concat()]);
                }
                fillings.extend(both.into_iter().map(|text| Filling::text(text, &[])));
            }
            let [text_a, text_b] = texts;
            fillings.extend([Filling::text(text_a, &[b]), Filling::text(text_b, &[a])]);
            fillings.push(Filling::text(comments.to_owned() + &old.text(), &[a, b]));
            return self.space.add_site(fillings);
        }

        let side = usize::from(edited[1]);
        let edit = self.edit(side, old, new[side]);
        let unchanged = comments.to_owned() + &texts[1 - side];
        fillings.push(Filling::text(with_all_remarks(old, new, side), &[]));
        fillings.push(Filling::text(unchanged.clone(), &[edit]));
        let retain = |filling| (old.start, Move::Fill { site: self.space.sites.len(), filling });
        match new[side] {
            None => self.space.retentions.push(retain(1)),
            Some(_) if is_statement => {
                self.space.retentions.push(retain(2));
                let removal = self.edit(side, old, None);
                fillings.push(Filling::text(unchanged.clone() + &texts[side], &[removal]));
                fillings.push(Filling::text(texts[side].clone() + &unchanged, &[removal]));
            }
            Some(_) => {}
        }
        if let Some(item) = new[side] {
            fillings.extend(self.renumbered(VARIANTS[side], item, ""));
        }
        self.space.add_site(fillings)
    }

    fn edit(&mut self, side: usize, old: &Item<'_>, new: Option<&Item<'_>>) -> usize {
        let (action, item) = match new.filter(|new| code(new.code).next().is_some()) {
            None => (Action::Removal, old),
            Some(new) if code(old.code).next().is_none() => (Action::Addition, new),
            Some(new) => (Action::Change, new),
        };
        let start = item.range().end - item.code.trim_start().len();
        self.space.add_edit(VARIANTS[side], action, start..start + item.code.trim().len())
    }

    /// The item with one number raised or lowered by one: what a merge needs when both variants
    /// take the same free slot, or one pins a count that the other changes.
    fn renumbered(&mut self, variant: Version, item: &Item<'_>, comments: &str) -> Vec<Filling> {
        if self.numbers == Numbers::AsWritten {
            return Vec::new();
        }
        let numbers = code(item.code).filter_map(|token| Some((token, token.text.parse().ok()?)));
        let mut fillings = Vec::new();
        for (token, number) in numbers.take(MAX_NUMBERS) {
            let number: u32 = number;
            for other in
                [i64::from(number) + 1, i64::from(number) - 1].into_iter().filter(|&n| n >= 0)
            {
                let place = item.start + token.start..item.start + token.range().end;
                let edit = self.space.add_edit(variant, Action::Number(other), place);
                let (before, after) = (&item.code[..token.start], &item.code[token.range().end..]);
                let text = format!("{comments}{}{before}{other}{after}{}", item.lead, item.trail);
                fillings.push(Filling::text(text, &[edit]));
            }
        }
        fillings
    }
}
