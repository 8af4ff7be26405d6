//! Finding the edits that cause a conflict, by undoing the others.

use super::budget::{StepBudget, minimise};
use super::changes::{Change, Changes};
use super::conflict::{Cause, Conflict};
use super::property::ConflictKind;
use super::undefined;
use crate::effort::shrinking::BYTES_PER_STEP;
use crate::lang::budget::Deadline;
use crate::lang::scenario::Scenario;
use crate::lang::source::{Sources, Span};
use crate::lang::syntax::ast::Program;
use crate::lang::version::Version;

impl Conflict {
    /// Adds the edits by which each variant changes the output, and those by which the merge
    /// departs from the value that it should have. A wrong ending counts as the output.
    pub(crate) fn blamed(mut self, scenario: &Scenario, deadline: Deadline) -> Conflict {
        let mut pairs = vec![(Version::A, Version::Base), (Version::B, Version::Base)];
        pairs.retain(|&(variant, base)| self.differ(variant, base));
        match self.kind() {
            ConflictKind::IncompatibleVariants => {}
            ConflictKind::LostChange => {
                pairs.extend(self.lost().into_iter().map(|lost| (Version::Merge, lost)));
            }
            ConflictKind::NewBehaviour => pairs.push((Version::Merge, Version::Base)),
        }
        for (version, reference) in pairs {
            let [old, new] = [reference, version].map(|each| scenario.program(each));
            let Ok(changes) = Changes::between(old, new, deadline) else { break };
            let needed = self.needed(&changes, version, cost_of_a_copy(new), deadline);
            let causes = needed.into_iter().filter_map(|change| {
                let (span, is_missing) = place(&changes, change, scenario.sources())?;
                Some(Cause { version, reference, span, is_missing })
            });
            self.0.causes.extend(join_neighbours(causes.collect(), scenario.sources()));
        }
        self.0.undefined_functions = undefined::functions(&self, scenario, deadline);
        self
    }

    /// A few of the changes that are enough to give the output its value in `version`.
    fn needed(
        &self,
        changes: &Changes<'_>,
        version: Version,
        cost: u64,
        deadline: Deadline,
    ) -> Vec<Change> {
        minimise(changes.all(), &mut StepBudget::new(self.steps(), deadline), |kept, budget| {
            if kept.is_empty() {
                return false;
            }
            budget.charge(cost);
            let run = changes.applied(kept).map(|mixed| budget.run(&mixed, self.input()));
            run.is_some_and(|run| self.is_repeated_by(version, &run, self.input()))
        })
    }
}

/// Copying a program costs about a step for every few bytes of its text.
fn cost_of_a_copy(program: &Program) -> u64 {
    let statements = program.body.iter().map(|stmt| stmt.span);
    let spans = statements.chain(program.definitions.values().map(|definition| definition.span));
    spans.map(|span| span.range().len() as u64 / BYTES_PER_STEP + 1).sum()
}

/// The text to label, and whether that is the old text because there is no new.
fn place(changes: &Changes<'_>, change: Change, sources: &Sources) -> Option<(Span, bool)> {
    let [old, new] = changes.spans(change);
    let mut span = new.or(old)?;
    if let Some(end) = changes.end_of_changed_header(change) {
        span.end = span.start + sources.slice(Span { end, ..span }).trim_end().len() as u32;
    }
    Some((span, new.is_none()))
}

fn join_neighbours(mut causes: Vec<Cause>, sources: &Sources) -> Vec<Cause> {
    causes.sort_by_key(|cause| cause.span);
    causes.dedup_by(|next, kept| {
        let gap = Span { start: kept.span.end, end: next.span.start, ..kept.span };
        let adjoins = (next.span.file, next.is_missing) == (kept.span.file, kept.is_missing)
            && gap.start <= gap.end
            && sources.slice(gap).trim().is_empty();
        if adjoins {
            kept.span = kept.span.to(next.span);
        }
        adjoins
    });
    causes
}
