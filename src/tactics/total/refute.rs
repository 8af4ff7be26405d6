//! Turns an input that seems to break the total claim into one that provably does.

use super::facts::allowed;
use super::recurrence::divergence;
use crate::certificate::Refutation;
use crate::core::Start;
use crate::effort::search::STEPS_PER_TRIP;
use crate::effort::total::{FUEL, MAX_SUSPECTS, PATIENT_FUEL};
use crate::kernel::diverges;
use crate::lang::interp::Input;
use crate::solver::Halt;
use crate::tactics::goal::Goal;
use crate::witness::{Conflict, Sighting, Suspect, record_unfinished, sight};

/// The search for an input that breaks the total claim.
#[derive(Default)]
pub(crate) struct Refuter {
    pub(crate) conflict: Option<Conflict>,
    /// How many inputs have seemed to break it, with no proof of that.
    pub(crate) unproved: usize,
}

impl Refuter {
    /// Tries inputs until one breaks the claim, or these steps are spent.
    pub(crate) fn test(
        &mut self,
        goal: &mut Goal<'_>,
        inputs: impl IntoIterator<Item = Input>,
        mut steps: u64,
    ) -> Result<(), Halt> {
        steps += 8 * goal.program.size as u64;
        for input in inputs {
            if steps == 0 || self.conflict.is_some() {
                break;
            }
            steps = steps.saturating_sub(self.examine(goal, &input, FUEL)?);
        }
        Ok(())
    }

    /// Tries inputs that make loops about as long as the program's constants. A loop's limit may
    /// be computed from any scalar, so each length is also given to all of them.
    pub(crate) fn test_long(&mut self, goal: &mut Goal<'_>) -> Result<(), Halt> {
        let (inputs, names) = (goal.inputs(), &goal.program.names);
        for length in inputs.lengths() {
            let (usual, mut all) = (inputs.long(length, 0), inputs.long(length, 0));
            for (_, start) in names.slots() {
                if let Start::Scalar(name) = start {
                    all.set_scalar(name.clone(), length.into());
                }
            }
            for input in [usual, all] {
                if self.conflict.is_none() {
                    self.examine(goal, &input, FUEL + STEPS_PER_TRIP * length.unsigned_abs())?;
                }
            }
        }
        Ok(())
    }

    /// Gives the steps that the first runs took.
    pub(crate) fn examine(
        &mut self,
        goal: &mut Goal<'_>,
        input: &Input,
        fuel: u64,
    ) -> Result<u64, Halt> {
        goal.check_time()?;
        let (scenario, deadline, more) =
            (&goal.program.scenario, goal.deadline(), 4 * goal.program.size as u64);
        let Sighting { suspect, all_finished, steps } =
            sight(scenario, input, fuel + more, deadline);
        goal.replays.all_finished |= all_finished;
        let Some(suspect) = suspect.filter(|_| self.conflict.is_none()) else { return Ok(steps) };
        // A run that is only slow may end with more fuel, and costs more than any other.
        if suspect.hanging().next().is_some() && self.unproved >= MAX_SUSPECTS {
            return Ok(steps);
        }
        // A set that a run cannot leave is small, so the solver can afford exact products.
        let limits = goal.kernel.prover.session.limits;
        goal.kernel.prover.session.limits.nonlinear = true;
        let shrunk = suspect.shrunk(scenario, deadline);
        for suspect in
            [&shrunk].into_iter().chain((shrunk.input != suspect.input).then_some(&suspect))
        {
            for fuel in PATIENT_FUEL {
                if self.conflict.is_none() {
                    self.conflict = confirm(goal, suspect, fuel + more)?;
                }
            }
        }
        goal.kernel.prover.session.limits = limits;
        self.unproved += usize::from(self.conflict.is_none());
        Ok(steps)
    }
}

fn confirm(goal: &mut Goal<'_>, suspect: &Suspect, fuel: u64) -> Result<Option<Conflict>, Halt> {
    let mut refutation = Refutation::new(suspect.input.clone(), Vec::new());
    for version in suspect.hanging() {
        // With no divergence the replay below is left to see whether the version ends.
        refutation.divergences.extend(divergence(goal, version, &suspect.input, fuel)?);
    }
    let Some(hangs) = allowed(diverges(&mut goal.kernel.prover, goal.program, &refutation))? else {
        return Ok(None);
    };
    let (scenario, fuel) = (&goal.program.scenario, fuel.max(suspect.fuel));
    Ok(record_unfinished(scenario, &suspect.input, hangs, fuel, goal.deadline()))
}
