//! Finding the edits that cause a conflict, by undoing the others.

use std::collections::BTreeSet;

use super::effort::{Effort, minimise};
use super::{Conflict, ConflictKind};
use crate::budget::Deadline;
use crate::diff::{Edits, apply_edit, ndiff};
use crate::scenario::Scenario;
use crate::source::Span;
use crate::syntax::ast::{DefinitionKind, Name, Program, Stmt};
use crate::version::Version;

/// A piece of text that makes the output of `version` differ from that of `reference`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cause {
    pub(crate) version: Version,
    pub(crate) reference: Version,
    pub(crate) span: Span,
    /// The text is the reference's, and `version` has nothing in its place.
    pub(crate) is_missing: bool,
}

/// A difference between two versions that can be undone by itself.
#[derive(Clone, Copy)]
enum Difference<'a> {
    Hole(usize),
    Definition(&'a Name),
}

impl Conflict {
    /// Adds the edits by which each variant changes the output, and those by which the merge
    /// departs from the value that it should have.
    pub(crate) fn blamed(
        mut self,
        scenario: &Scenario,
        edits: &Edits,
        deadline: Deadline,
    ) -> Conflict {
        let mut pairs = vec![(Version::A, Version::Base), (Version::B, Version::Base)];
        pairs.retain(|&(variant, base)| self.value(variant) != self.value(base));
        match self.kind() {
            ConflictKind::IncompatibleVariants => {}
            ConflictKind::LostChange => {
                pairs.extend(self.lost().into_iter().map(|lost| (Version::Merge, lost)));
            }
            ConflictKind::NewBehaviour => pairs.push((Version::Merge, Version::Base)),
        }
        for (version, reference) in pairs {
            let causes = Comparison { scenario, edits, version, reference }.causes(&self, deadline);
            self.0.causes.extend(causes);
        }
        self
    }
}

struct Comparison<'a> {
    scenario: &'a Scenario,
    edits: &'a Edits,
    version: Version,
    reference: Version,
}

impl<'a> Comparison<'a> {
    /// A few differences that, made to the reference, give the output the version's value.
    fn causes(&self, conflict: &Conflict, deadline: Deadline) -> Vec<Cause> {
        let mut effort = Effort::new(conflict.steps(), deadline);
        let cost = self.cost_of_a_mixture();
        let needed = minimise(self.differences(), &mut effort, |kept, effort| {
            if kept.is_empty() {
                return false;
            }
            effort.charge(cost);
            let run = self.mixture(kept).and_then(|mixed| effort.run(&mixed, conflict.input()));
            run.is_some_and(|run| {
                conflict.output().value(&run, conflict.input()) == *conflict.value(self.version)
            })
        });
        needed.into_iter().flat_map(|difference| self.places(difference, deadline)).collect()
    }

    fn programs(&self) -> [&'a Program; 2] {
        [self.version, self.reference].map(|version| self.scenario.program(version))
    }

    fn entries(&self, hole: usize) -> [&'a [Stmt]; 2] {
        [self.version, self.reference].map(|version| &*self.edits.edits[version.index()][hole])
    }

    fn differences(&self) -> Vec<Difference<'a>> {
        let [own, other] = self.programs().map(|program| &program.definitions);
        let names: BTreeSet<&Name> = own.keys().chain(other.keys()).collect();
        let names = names.into_iter().filter(|name| own.get(*name) != other.get(*name));
        let holes = (0..self.edits.holes()).filter(|&hole| {
            let [own, other] = self.entries(hole);
            own != other
        });
        names.map(Difference::Definition).chain(holes.map(Difference::Hole)).collect()
    }

    /// Copying a program costs about a step for every few bytes of its text.
    fn cost_of_a_mixture(&self) -> u64 {
        let [own, _] = self.programs();
        let statements = own.body.iter().map(|stmt| stmt.span);
        let spans = statements.chain(own.definitions.values().map(|definition| definition.span));
        spans.map(|span| u64::from(span.end - span.start) / 4 + 1).sum()
    }

    /// The reference, with these differences made to it.
    fn mixture(&self, differences: &[Difference<'_>]) -> Option<Program> {
        let [own, other] = self.programs();
        let mut definitions = other.definitions.clone();
        let mut edit = self.edits.edits[self.reference.index()].clone();
        for difference in differences {
            match *difference {
                Difference::Hole(hole) => edit[hole] = self.entries(hole)[0].to_vec(),
                Difference::Definition(name) => drop(match own.definitions.get(name) {
                    Some(definition) => definitions.insert(name.clone(), definition.clone()),
                    None => definitions.remove(name),
                }),
            }
        }
        let body = apply_edit(&self.edits.shared, &edit)?;
        Some(Program { observed: Vec::new(), definitions, body })
    }

    fn places(&self, difference: Difference<'_>, deadline: Deadline) -> Vec<Cause> {
        let name = match difference {
            Difference::Hole(hole) => {
                return Vec::from_iter(
                    self.cause(self.entries(hole).map(|entry| self.cover(entry))),
                );
            }
            Difference::Definition(name) => name,
        };
        let definitions = self.programs().map(|program| program.definitions.get(name));
        if let [
            Some(DefinitionKind::Proc { params, body, .. }),
            Some(DefinitionKind::Proc { params: other_params, body: other_body, .. }),
        ] = definitions.map(|definition| definition.map(|definition| &definition.node))
            && params == other_params
            && let Ok(inner) = ndiff(&[body, other_body], deadline)
        {
            let pairs = inner.edits[0].iter().zip(&inner.edits[1]);
            return pairs
                .filter_map(|(own, other)| self.cause([self.cover(own), self.cover(other)]))
                .collect();
        }
        Vec::from_iter(self.cause(definitions.map(|definition| Some(definition?.span))))
    }

    fn cause(&self, [own, other]: [Option<Span>; 2]) -> Option<Cause> {
        let Comparison { version, reference, .. } = *self;
        Some(Cause { version, reference, span: own.or(other)?, is_missing: own.is_none() })
    }

    /// The span of as many of the statements as are written together. In a file with holes,
    /// neighbours can come from different sections.
    fn cover(&self, statements: &[Stmt]) -> Option<Span> {
        let adjoins = |pair: &&[Stmt]| {
            let gap = Span { start: pair[0].span.end, end: pair[1].span.start, ..pair[0].span };
            gap.start <= gap.end && !self.scenario.sources().slice(gap).contains('}')
        };
        let together = statements.windows(2).take_while(adjoins).count();
        Some(statements.first()?.span.to(statements[together].span))
    }
}
