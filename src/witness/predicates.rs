//! What inputs are shrunk to show: a conflict, or a merge that alone does not finish.

use std::collections::BTreeSet;

use super::budget::StepBudget;
use super::conflict::Conflict;
use super::output::Output;
use super::property::{ConflictKind, Ending, Violation};
use super::replay::{reads_of, record, wrong_output};
use super::shrink::{SHORT_TABLE, by_table, shrink};
use super::trials::{Entry, Predicate};
use crate::effort::shrinking::MAX_PERTURBATIONS;
use crate::lang::budget::Deadline;
use crate::lang::int::Int;
use crate::lang::interp::{End, Input, Run};
use crate::lang::links::Links;
use crate::lang::scenario::Scenario;
use crate::lang::syntax::ast::Name;
use crate::lang::version::Version;

impl Conflict {
    /// Where A and B make the same change, they may do so only on this input. If they part on a
    /// neighbouring one, that conflict says more: no merge can be right.
    pub(crate) fn with_strongest_kind(self, scenario: &Scenario, deadline: Deadline) -> Conflict {
        if self.violation() != Violation::Output(ConflictKind::LostChange) || self.lost().len() < 2
        {
            return self;
        }
        let predicate =
            SameKindOfConflict::new(scenario, &self, ConflictKind::IncompatibleVariants);
        let budget = &mut StepBudget::new(self.steps(), deadline);
        let perturbed = |(slot, value): Entry| {
            let mut input = self.input().clone();
            input.set(slot, &value + &Int::ONE);
            if budget.is_spent() { None } else { predicate.conflict(&input, budget) }
        };
        self.input()
            .entries()
            .into_iter()
            .take(MAX_PERTURBATIONS)
            .find_map(perturbed)
            .unwrap_or(self)
    }

    /// A conflict of the same kind in an output of the same name, on a simpler input. The same
    /// versions fail on it.
    pub(crate) fn shrunk(self, scenario: &Scenario, deadline: Deadline) -> Conflict {
        let predicate = SameKindOfConflict::new(scenario, &self, self.kind());
        let budget = &mut StepBudget::new(self.steps(), deadline);
        let input = shrink(self.input(), &predicate, budget);
        let Some(mut conflict) = predicate.conflict(&input, budget) else { return self };
        let zeros = predicate.zeros_that_matter(&conflict, &input, budget);
        conflict.0.input = Input::from_entries(zeros.into_iter().chain(input.entries())).into();
        conflict
    }
}

struct SameKindOfConflict<'a> {
    scenario: &'a Scenario,
    original: &'a Conflict,
    kind: ConflictKind,
    /// Links that are kept from becoming negative, which would only be harder to read.
    links: BTreeSet<Name>,
}

impl Predicate for SameKindOfConflict<'_> {
    fn holds_on(&self, input: &Input, budget: &mut StepBudget) -> bool {
        !self.links.iter().any(|link| input.is_negative_somewhere(link))
            && self.wrong_part(input, budget).is_some()
    }

    fn reads(&self, input: &Input, budget: &mut StepBudget) -> Option<Input> {
        Some(self.conflict(input, budget)?.input().clone())
    }
}

impl<'a> SameKindOfConflict<'a> {
    fn new(scenario: &'a Scenario, original: &'a Conflict, kind: ConflictKind) -> Self {
        let Links { fields, scalars, .. } = scenario.links();
        let mut links = &fields | &scalars;
        links.retain(|link| !original.input().is_negative_somewhere(link));
        SameKindOfConflict { scenario, original, kind, links }
    }

    /// Most trials fail, so two versions that have to differ go first, and may spare the others.
    fn runs(&self, input: &Input, budget: &mut StepBudget) -> Option<[Run; 4]> {
        let mut run = |version| {
            let run = budget.run(self.scenario.program(version), input);
            let finished = self.original.ending(version) == Ending::Finished;
            (run.end.finishes_or_fails() && (run.end == End::Finished) == finished).then_some(run)
        };
        let differ = |left: &Run, right: &Run| {
            let output = self.original.output().filter(|_| left.end == right.end);
            output.is_none_or(|output| output.name_differs(left, right, input))
        };
        if self.kind == ConflictKind::NewBehaviour {
            let (base, merge) = (run(Version::Base)?, run(Version::Merge)?);
            differ(&base, &merge).then_some(())?;
            return Some([base, run(Version::A)?, run(Version::B)?, merge]);
        }
        let (first, second) = match self.original.lost()[..] {
            [Version::B] => (Version::B, Version::A),
            _ => (Version::A, Version::B),
        };
        let (base, changed) = (run(Version::Base)?, run(first)?);
        differ(&base, &changed).then_some(())?;
        let mut runs = [base, changed, run(second)?, run(Version::Merge)?];
        runs.swap(1, first.index());
        Some(runs)
    }

    /// The output that is wrong, which is none when the ending is.
    fn wrong_part(&self, input: &Input, budget: &mut StepBudget) -> Option<Option<Output>> {
        let runs = self.runs(input, budget)?;
        let Some(output) = self.original.output() else { return Some(None) };
        let named = [(output.name.clone(), output.kind())];
        wrong_output(&runs, input, &named, Some(self.kind)).map(Some)
    }

    fn conflict(&self, input: &Input, budget: &mut StepBudget) -> Option<Conflict> {
        let output = self.wrong_part(input, budget)?;
        record(self.scenario, input, output, budget.fuel, budget.deadline)
    }

    /// What is not given is 0, but a reader wants to see the zeros that the four values rest on.
    fn zeros_that_matter(
        &self,
        conflict: &Conflict,
        input: &Input,
        budget: &mut StepBudget,
    ) -> Vec<Entry> {
        let mut zeros = conflict.input().entries();
        zeros.retain(|(_, value)| value.is_zero());
        let tables = by_table(zeros.clone());
        zeros.retain(|(slot, _)| slot.table().is_none_or(|t| tables[&t].len() <= SHORT_TABLE));
        let mut input = input.clone();
        zeros.retain(|(slot, zero)| {
            let matters = [1, -1].into_iter().any(|other| {
                if budget.is_spent() {
                    return false;
                }
                input.set(slot.clone(), Int::small(other));
                Version::ALL.into_iter().any(|version| {
                    let run = budget.run(self.scenario.program(version), &input);
                    !conflict.is_repeated_by(version, &run, &input)
                })
            });
            input.set(slot.clone(), zero.clone());
            matters
        });
        zeros
    }
}

/// Simplifies an input on which three versions finish, and the merge meets `end` even with `fuel`.
pub(crate) fn shrunk_for_unfinished_merge(
    scenario: &Scenario,
    input: &Input,
    end: End,
    fuel: u64,
    deadline: Deadline,
) -> Input {
    let predicate = UnfinishedMerge { scenario, end };
    let (runs, reads) = reads_of(scenario, input, fuel, deadline);
    let [base, a, b, _] = runs.map(|run| run.steps);
    // Trials have little fuel, so a merge that is only slow can pass them.
    let budget = &mut StepBudget::new(base.max(a).max(b), deadline);
    let small = shrink(&reads, &predicate, budget);
    budget.fuel = fuel;
    if predicate.holds_on(&small, budget) { small } else { reads }
}

struct UnfinishedMerge<'a> {
    scenario: &'a Scenario,
    end: End,
}

impl Predicate for UnfinishedMerge<'_> {
    fn holds_on(&self, input: &Input, budget: &mut StepBudget) -> bool {
        let mut end = |version| budget.run(self.scenario.program(version), input).end;
        [Version::Base, Version::A, Version::B].into_iter().all(|other| end(other) == End::Finished)
            // Which of two nested loops uses the last of the fuel is chance.
            && match (end(Version::Merge), self.end) {
                (End::OutOfFuel(_), End::OutOfFuel(_)) => true,
                (found, wanted) => found == wanted,
            }
    }

    fn reads(&self, input: &Input, budget: &mut StepBudget) -> Option<Input> {
        Some(reads_of(self.scenario, input, budget.fuel, budget.deadline).1)
    }
}
