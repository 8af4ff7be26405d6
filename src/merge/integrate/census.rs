//! Counts each statement in base, A, B and a candidate, to see what the candidate has too often.
//!
//! It goes by the programs alone, so it judges the textual merge as it does a spliced one.

use rustc_hash::FxHashMap;

use super::dependence::{Effects, Location, is_loop};
use super::edit::{Edit, Fault, THREE, VARIANTS, quoted};
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::diff::{Node, Numbering, blocks};
use crate::lang::scenario::Scenario;
use crate::lang::source::Span;
use crate::lang::syntax::ast::{DefinitionKind, Program, Stmt, StmtKind};
use crate::lang::syntax::print;
use crate::lang::version::Version;

/// The number under which all loops are counted together.
const ANY_LOOP: u32 = u32::MAX;

/// A statement at any depth.
pub(super) struct Occurrence<'a> {
    pub(super) stmt: &'a Stmt,
    /// The numbers of the whole statement, and of its part outside its blocks.
    id: u32,
    header: u32,
    /// The statements among which it stands.
    pub(super) block: Span,
    /// The position of the statement around it.
    pub(super) parent: Option<usize>,
}

pub(super) struct Census<'a> {
    pub(super) candidate: &'a Program,
    /// Each version's statements, outer ones first.
    versions: [Vec<Occurrence<'a>>; 4],
    counts: FxHashMap<u32, [usize; 4]>,
}

impl<'a> Census<'a> {
    /// The scenario's own merge plays no part.
    pub(super) fn new(
        scenario: &'a Scenario,
        candidate: &'a Program,
        deadline: Deadline,
    ) -> Result<Self, OutOfTime> {
        let (versions, counts) = Default::default();
        let mut census = Census { candidate, versions, counts };
        let mut numbering = Numbering::new(deadline);
        let programs = THREE.iter().map(|&version| scenario.program(version)).chain([candidate]);
        for (version, program) in programs.enumerate() {
            let procedures = program.definitions.values().filter_map(|each| match &each.node {
                DefinitionKind::Proc { body, .. } => Some(&body.node),
                _ => None,
            });
            for body in procedures.chain([&program.body]) {
                census.count(version, body, &numbering.nodes(body)?, None);
            }
        }
        Ok(census)
    }

    fn count(&mut self, version: usize, body: &'a [Stmt], nodes: &[Node], parent: Option<usize>) {
        let (Some(first), Some(last)) = (body.first(), body.last()) else { return };
        let block = first.span.to(last.span);
        for (stmt, &Node { id, header, ref bodies, .. }) in body.iter().zip(nodes) {
            if matches!(stmt.node, StmtKind::Skip) {
                continue;
            }
            let numbers = [Some(id), (header != id).then_some(header)];
            for number in numbers.into_iter().flatten().chain(is_loop(stmt).then_some(ANY_LOOP)) {
                self.counts.entry(number).or_default()[version] += 1;
            }
            let position = self.versions[version].len();
            self.versions[version].push(Occurrence { stmt, id, header, block, parent });
            for (inner, nodes) in blocks(stmt).zip(bodies) {
                self.count(version, inner, nodes, Some(position));
            }
        }
    }

    /// The candidate's statements, outer ones first.
    pub(super) fn statements(&self) -> &[Occurrence<'a>] {
        &self.versions[Version::Merge.index()]
    }

    /// Whether A, and whether B, has more statements of this number than base.
    fn adders(&self, number: u32) -> [bool; 2] {
        let [base, a, b, _] = self.counts[&number];
        [a > base, b > base]
    }

    /// The one variant that wrote a statement of the candidate.
    pub(super) fn author(&self, occurrence: &Occurrence<'_>) -> Option<Version> {
        let sole = |number| match self.adders(number) {
            [true, false] => Some(Version::A),
            [false, true] => Some(Version::B),
            _ => None,
        };
        if self.adders(occurrence.header) != [true; 2] {
            return sole(occurrence.header);
        }
        // Both write `i++`, but each in a loop of its own.
        self.outwards(occurrence).find_map(|around| sole(around.id))
    }

    fn outwards<'s>(
        &'s self,
        from: &'s Occurrence<'_>,
    ) -> impl Iterator<Item = &'s Occurrence<'s>> {
        std::iter::successors(Some(from), |inner| Some(&self.statements()[inner.parent?]))
    }

    /// The addition by which a variant has a statement.
    pub(super) fn addition(&self, variant: Version, of: &Occurrence<'_>) -> Option<Edit> {
        let own = self.versions[variant.index()].iter().find(|own| own.header == of.header)?;
        Some(Edit::new(variant, [None, Some(own.stmt.span.range())]))
    }

    /// One for each statement that the candidate has too often, or too seldom for two users.
    pub(super) fn faults(&self) -> Vec<Fault> {
        // Both variants may have replaced a statement of base, but it still runs only once.
        let exceeds = |number| {
            let [base, a, b, merge] = self.counts.get(&number).copied().unwrap_or_default();
            base.min(a).min(b) > 0 && merge > a.max(b).max((a + b).saturating_sub(base))
        };
        let mut first_copies = FxHashMap::default();
        let mut faults = Vec::new();
        for own in self.statements() {
            let is_repeated = match self.counts[&own.id] {
                _ if matches!(own.stmt.node, StmtKind::Block(_)) => false,
                [0, 1, 1, _] => first_copies
                    .insert(own.id, own)
                    .is_some_and(|first| self.are_one_addition([first, own])),
                _ => exceeds(own.header),
            };
            if is_repeated {
                let text = print::statements(std::slice::from_ref(own.stmt), 0);
                faults.push(Fault::Repeats(quoted(&text)));
            }
        }
        faults.extend(exceeds(ANY_LOOP).then(|| Fault::Repeats("a loop".to_owned())));
        faults.extend(self.shared_settings());
        faults
    }

    /// Equal statements are different ones if they stand in different new statements, as the
    /// `return;` of two new guards does, or in different branches or procedures.
    fn are_one_addition(&self, [first, second]: [&Occurrence<'_>; 2]) -> bool {
        let new_around = |inner| {
            let mut around = self.outwards(inner).skip(1);
            around.find(|outer| self.adders(outer.header) != [false; 2]).map(|new| new.stmt.span)
        };
        (first.block.contains(second.block) || second.block.contains(first.block))
            && new_around(first) == new_around(second)
    }

    /// Where both variants add `i := 0` and it is kept once, the first's loop must not have used
    /// it up before the second's starts. No output need depend on that.
    fn shared_settings(&self) -> Vec<Fault> {
        // For each location that a shared statement set, the variant that has changed it since.
        let mut settings = FxHashMap::<Location, Option<Version>>::default();
        let mut faults = Vec::new();
        for own in self.statements() {
            let [base, a, b, merge] = self.counts[&own.id];
            let is_shared = a > base && b > base && merge + base < a + b;
            if !is_shared && settings.is_empty() {
                continue;
            }
            let (mut effects, author) = (Effects::of(own.stmt, self.candidate), self.author(own));
            if let StmtKind::For { header, .. } = &own.stmt.node
                && header.init.is_some()
                && let Some((counter, true)) = effects.writes.first()
            {
                effects.reads.remove(counter);
            }
            for read in effects.reads.iter().filter(|_| author.is_some()) {
                if settings.get(read).is_some_and(|changer| changer.is_some() && *changer != author)
                {
                    faults.push(Fault::Shares(read.0.clone()));
                }
            }
            for (location, overwrites) in effects.writes {
                let is_fresh = overwrites && !effects.reads.contains(&location);
                if is_shared && is_fresh {
                    settings.insert(location, None);
                } else if let Some(changer) = settings.get_mut(&location) {
                    *changer = author;
                }
            }
        }
        faults
    }

    /// A statement of base that a variant removes and the candidate still has, with that variant.
    pub(super) fn undone_removal(&self) -> Option<(Version, &Occurrence<'a>)> {
        self.versions[Version::Base.index()].iter().find_map(|old| {
            let [base, a, b, merge] = self.counts[&old.header];
            let allowed = if a.max(b) < base { a.min(b) } else { a + b - base };
            (a.min(b) < base && merge > allowed).then(|| (VARIANTS[usize::from(b < a)], old))
        })
    }
}
