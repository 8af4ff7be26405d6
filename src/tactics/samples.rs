//! Sample runs, which show what is worth trying to prove and how the loops relate.

use rustc_hash::{FxHashMap, FxHashSet};

use super::inputs::Inputs;
use crate::core::{
    Loop, LoopId, Machine, Names, Observer, Output, Program, Slot, Stmt, Stop, Value, WAYS, size,
};
use crate::effort::alignment::MAX_STRIDE;
use crate::effort::guessing::{SAMPLE_FUEL, SAMPLES, UNFINISHED_SAMPLES};
use crate::effort::search::LONGEST_RUN;
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::int::Int;
use crate::lang::interp::Input;
use crate::lang::version::Version;

/// What one loop did in one run.
#[derive(Clone, Copy, Default)]
pub(super) struct Trips {
    pub(super) total: usize,
    pub(super) entries: usize,
    pub(super) longest: usize,
}

#[derive(Default)]
pub(super) struct TripCounts(FxHashMap<LoopId, Trips>);

impl TripCounts {
    pub(super) fn of(&self, id: LoopId) -> Trips {
        self.0.get(&id).copied().unwrap_or_default()
    }
}

impl Observer for TripCounts {
    fn at_head(&mut self, repeat: &Loop, trips: usize, _: &Machine<'_>) {
        let counts = self.0.entry(repeat.id).or_default();
        counts.entries += usize::from(trips == 0);
        counts.total += usize::from(trips > 0);
        counts.longest = counts.longest.max(trips);
    }
}

#[derive(Default)]
pub(super) struct Samples {
    /// Inputs on which no version fails an `assume`.
    pub(super) inputs: Vec<Input>,
    /// For each input on which all finish.
    pub(super) trips: Vec<TripCounts>,
    /// Inputs on which loops make many trips, with each remainder of an unrolling.
    long: Vec<Input>,
    /// The input that was given ample fuel, if no other finished.
    long_run: Option<Input>,
    differing: FxHashSet<(Slot, Version, Version)>,
}

impl Samples {
    pub(super) fn collect(
        program: &Program,
        open: &[Output],
        inputs: &Inputs,
        deadline: Deadline,
    ) -> Result<Samples, OutOfTime> {
        let mut samples = Samples::default();
        let [fuel, mut total] = SAMPLE_FUEL.map(|(fuel, more)| fuel + more * program.size as u64);
        let run = |samples: &mut Samples, input: &Input, fuel| {
            deadline.check()?;
            let mut trips = TripCounts::default();
            let mut machine = Machine::new(&program.names, input, fuel, deadline);
            let outcome =
                program.versions.iter().try_for_each(|code| machine.run(code, &mut trips));
            if outcome.is_ok() {
                open.iter().for_each(|output| samples.compare(output.slot, &machine));
                samples.trips.push(trips);
            }
            Ok((outcome, fuel - machine.fuel))
        };
        for input in (0..SAMPLES.1).map(|seed| inputs.small(seed)) {
            let (outcome, steps) = run(&mut samples, &input, fuel)?;
            samples.inputs.extend((outcome != Err(Stop::AssumeFailed)).then_some(input));
            total = total.saturating_sub(steps);
            let is_too_long =
                samples.trips.is_empty() && samples.inputs.len() >= UNFINISHED_SAMPLES;
            if total == 0 || is_too_long || samples.inputs.len() >= SAMPLES.0 {
                break;
            }
        }
        // A loop with a large constant bound still has to show its stride, and which versions agree.
        if let Some(input) = samples.inputs.last().filter(|_| samples.trips.is_empty()).cloned() {
            _ = run(&mut samples, &input, fuel + LONGEST_RUN)?;
            samples.long_run = Some(input);
        }
        samples.long.extend(inputs.lengths().into_iter().map(|length| inputs.long(length, 0)));
        // Only large values tell the strides of a loop that divides them.
        for input in samples.long.clone().into_iter().chain(inputs.huge()) {
            if total > 0 {
                total = total.saturating_sub(run(&mut samples, &input, fuel)?.1);
            }
        }
        samples
            .long
            .extend((0..MAX_STRIDE as i64).map(|rest| inputs.long(MAX_STRIDE as i64 + rest, 0)));
        Ok(samples)
    }

    /// Runs other code than the versions' on so many inputs, the long ones first. Gives what was
    /// seen of each run, and whether it finished.
    pub(super) fn observe<O: Observer>(
        &self,
        names: &Names,
        blocks: &[&[Stmt]],
        count: usize,
        observer: impl Fn() -> O,
        deadline: Deadline,
    ) -> Result<Vec<(O, bool)>, OutOfTime> {
        let size: usize = blocks.iter().map(|block| size(block)).sum();
        let [fuel, mut total] = SAMPLE_FUEL.map(|(fuel, more)| fuel + more * size as u64);
        let mut runs = Vec::new();
        for input in self.long.iter().chain(&self.inputs).take(count) {
            deadline.check()?;
            let (mut observer, mut machine) =
                (observer(), Machine::new(names, input, fuel, deadline));
            let outcome = blocks.iter().try_for_each(|code| machine.run(code, &mut observer));
            runs.push((observer, outcome.is_ok()));
            let Some(left) = total.checked_sub(fuel - machine.fuel) else { break };
            total = left;
        }
        Ok(runs)
    }

    /// As [`Samples::trips`], for other code than the versions'.
    pub(super) fn trips_of(
        &self,
        names: &Names,
        blocks: &[&[Stmt]],
        deadline: Deadline,
    ) -> Result<Vec<TripCounts>, OutOfTime> {
        if let Some(input) = self.long_run.as_ref().filter(|_| self.have_finished()) {
            let (mut trips, mut machine) =
                (TripCounts::default(), Machine::new(names, input, LONGEST_RUN, deadline));
            let outcome = blocks.iter().try_for_each(|code| machine.run(code, &mut trips));
            return Ok(Vec::from_iter(outcome.ok().map(|()| trips)));
        }
        let runs = self.observe(names, blocks, usize::MAX, TripCounts::default, deadline)?;
        Ok(runs.into_iter().filter(|run| run.1).map(|run| run.0).collect())
    }

    fn compare(&mut self, slot: Slot, machine: &Machine<'_>) {
        let values = Version::ALL.map(|version| machine.value(slot.of(version)));
        let flag = machine.names.failure().filter(|&flag| flag != slot);
        let failed = |own| {
            flag.is_some_and(|flag| {
                !machine.value(flag.of(own)).at(&Int::ZERO, machine.input).is_zero()
            })
        };
        let written = values.iter().filter_map(Value::cells).flat_map(|cells| cells.written.keys());
        for index in written.chain([&Int::ZERO]) {
            let cells = values.each_ref().map(|value| value.at(index, machine.input));
            for (old, new) in
                Version::ALL.into_iter().flat_map(|old| Version::ALL.map(|new| (old, new)))
            {
                if !failed(new) && (failed(old) || cells[old.index()] != cells[new.index()]) {
                    self.differing.insert((slot, old, new));
                }
            }
        }
    }

    pub(super) fn have_finished(&self) -> bool {
        !self.trips.is_empty()
    }

    /// The input of the long run, unless equalities showed these outputs to be right on it.
    pub(super) fn long_run_in_doubt(&self, outputs: &[Output]) -> Option<&Input> {
        let is_right = |own| WAYS.iter().any(|way| way.iter().all(|&pair| self.agree(own, pair)));
        self.long_run.as_ref().filter(|_| !self.have_finished() || !outputs.iter().all(is_right))
    }

    /// Whether the second version refined the first on every sample.
    pub(super) fn agree(&self, output: &Output, (left, right): (Version, Version)) -> bool {
        !self.differing.contains(&(output.slot, left, right))
    }
}
