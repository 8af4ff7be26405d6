//! The paper's algorithm and its baseline, which differ only in whether lowering made summaries.

use super::job::Job;
use crate::product::Plan;
use crate::prove::{Guesses, Rigour};
use crate::smt::Halt;

pub(super) fn decide(job: &mut Job<'_>) -> Result<(), Halt> {
    job.announce("proving the product");
    let rigour = Rigour { goal_first: false, always_ask: true, nonlinear: true };
    let whole = Plan::lockstep(job.lowered);
    if !job.options.all_outputs {
        return job.attempt(&whole, Guesses::Copies, rigour, (&[], &[])).map(drop);
    }
    for (name, _) in job.scenario.outputs() {
        let mut plan = whole.clone();
        plan.outputs.retain(|output| output.name == *name && job.is_open(output));
        if !plan.outputs.is_empty() {
            job.attempt(&plan, Guesses::Copies, rigour, (&[], &[]))?;
        }
    }
    Ok(())
}
