//! Each strategy as a list of tactics. The order is fixed, and so is each tactic's effort, so the
//! answer does not depend on the clock.

use super::options::{Options, Strategy};
use crate::effort::proving::LONG_PROGRAM;
use crate::effort::search::DEPTHS;
use crate::effort::solver::BRIEF;
use crate::kernel::Halt;
use crate::tactics::Guesses::{Closed, Conditional, Equalities, Horn, Linear, Polynomial};
use crate::tactics::Scope::{
    Apart, Calls, Chasing, EditedLoops, Hinted, Joined, Loops, Reordered, Specified, Summaries,
    Unsliced,
};
use crate::tactics::{
    AlongRuns, Budget, CaseSplit, Ending, Goal, Induction, LongModels, NameDroppedHints, Paper,
    Reversal, Rewriting, Sweep, Tactic, Testing, Unrolling,
};

impl Options {
    /// The tactics of the chosen strategy, in order.
    pub fn tactics(&self) -> Vec<Box<dyn Tactic>> {
        match self.strategy {
            Strategy::Auto => auto(self.search),
            Strategy::Compositional => vec![Box::new(Paper { summarises: true })],
            Strategy::Product => vec![Box::new(Paper { summarises: false })],
        }
    }
}

/// Cheap steps first, with proof and refutation taking turns. The second thread gets the unusual
/// alignments and the deep searches, and the first keeps the attempts that an `unknown` reports.
fn auto(tests: bool) -> Vec<Box<dyn Tactic>> {
    let testing: Condition = if tests { |_| true } else { |_| false };
    // One query about all of a long program costs far more than many about its edits.
    let long: Condition = |goal| goal.program.size > LONG_PROGRAM;
    let short: Condition = |goal| goal.program.size <= LONG_PROGRAM;
    let (hinted, recursive): (Condition, Condition) = (is_hinted, is_recursive);
    vec![
        Box::new(Rewriting),
        Box::new(When(testing, Testing::First)),
        Box::new(CaseSplit),
        Box::new(When(testing, Testing::Small)),
        Box::new(When(hinted, Induction(Hinted, Equalities))),
        Box::new(When(hinted, Induction(Specified(2), Equalities))),
        Box::new(When(
            |goal| is_hinted(goal) && is_recursive(goal),
            Induction(Specified(3), Equalities),
        )),
        Box::new(When(hinted, Induction(Specified(2), Linear))),
        Box::new(When(hinted, Induction(Hinted, Linear))),
        Box::new(NameDroppedHints),
        Box::new(When(long, Sweep)),
        Box::new(When(short, Induction(Summaries, Equalities))),
        Box::new(When(recursive, Induction(Calls(1), Equalities))),
        Box::new(When(recursive, Induction(Calls(2), Equalities))),
        Box::new(Induction(EditedLoops, Equalities)),
        Box::new(When(long, LongModels)),
        Box::new(When(long, AlongRuns::Short)),
        Box::new(When(long, Induction(Summaries, Equalities))),
        Box::new(Unrolling(DEPTHS[0])),
        Box::new(Induction(Loops, Equalities)),
        Box::new(Unrolling(DEPTHS[1])),
        Box::new(When(testing, Testing::Many)),
        Box::new(Aside(When(short, Briefly(Induction(Chasing, Equalities))))),
        Box::new(When(short, Briefly(Induction(Loops, Closed)))),
        Box::new(When(short, Briefly(Induction(Loops, Linear)))),
        Box::new(Aside(When(short, Briefly(Induction(Apart, Closed))))),
        Box::new(Aside(When(short, Briefly(Induction(Reordered, Equalities))))),
        Box::new(Aside(When(short, Briefly(Induction(Chasing, Linear))))),
        Box::new(Aside(When(short, Briefly(Induction(Reordered, Linear))))),
        Box::new(When(recursive, Induction(Calls(1), Polynomial))),
        Box::new(When(recursive, Induction(Calls(2), Linear))),
        // Each fold walks all that came before it.
        Box::new(When(short, Reversal)),
        Box::new(When(short, Briefly(Induction(Joined, Linear)))),
        Box::new(When(short, Briefly(Induction(Loops, Polynomial)))),
        Box::new(When(short, Briefly(Induction(Loops, Conditional)))),
        Box::new(Aside(Unrolling(DEPTHS[2]))),
        Box::new(LongModels),
        Box::new(Induction(Loops, Linear)),
        Box::new(Induction(Loops, Polynomial)),
        Box::new(Aside(When(short, Induction(Chasing, Conditional)))),
        Box::new(Induction(Unsliced, Linear)),
        Box::new(When(recursive, Induction(Calls(3), Equalities))),
        Box::new(When(recursive, Induction(Calls(2), Polynomial))),
        Box::new(Induction(Loops, Conditional)),
        Box::new(When(short, Induction(Apart, Polynomial))),
        Box::new(When(short, Induction(Joined, Conditional))),
        Box::new(Aside(When(testing, Testing::Long))),
        Box::new(Aside(When(short, Induction(Apart, Closed)))),
        Box::new(Aside(When(short, Induction(Chasing, Linear)))),
        Box::new(Aside(When(short, Induction(Reordered, Linear)))),
        Box::new(Induction(Unsliced, Conditional)),
        Box::new(Aside(AlongRuns::Long)),
        Box::new(Aside(Unrolling(DEPTHS[3]))),
        Box::new(LongModels),
        Box::new(Induction(Loops, Horn)),
        Box::new(Aside(Unrolling(DEPTHS[4]))),
        Box::new(Aside(Unrolling(DEPTHS[5]))),
    ]
}

/// For a caller that wants a conflict if one is near, and has no use for a proof.
pub(crate) fn brief_search() -> Vec<Box<dyn Tactic>> {
    vec![
        Box::new(Rewriting),
        Box::new(Testing::First),
        Box::new(CaseSplit),
        Box::new(Induction(Summaries, Equalities)),
        Box::new(Unrolling(DEPTHS[0])),
        Box::new(Unrolling(DEPTHS[1])),
        Box::new(Unrolling(DEPTHS[2])),
        Box::new(LongModels),
    ]
}

fn is_hinted(goal: &Goal<'_>) -> bool {
    !goal.program.scenario.invariants().is_empty()
}

fn is_recursive(goal: &Goal<'_>) -> bool {
    goal.program.names.procedures().len() > 0
}

type Condition = fn(&Goal<'_>) -> bool;

/// A tactic that runs only on some goals.
struct When<T>(Condition, T);

impl<T: Tactic> Tactic for When<T> {
    fn run(&self, goal: &mut Goal<'_>, budget: Budget) -> Result<Ending, Halt> {
        if self.0(goal) { self.1.run(goal, budget) } else { Ok(Ending::Exhausted) }
    }
}

/// A first try at a tactic, so that one hard query does not hold up an easy proof further on.
struct Briefly<T>(T);

impl<T: Tactic> Tactic for Briefly<T> {
    fn run(&self, goal: &mut Goal<'_>, budget: Budget) -> Result<Ending, Halt> {
        let budget = Budget { effort: budget.effort / BRIEF, ..budget };
        goal.kernel.prover.session.limits = budget.limits();
        // Its turn with all the effort stands later in the list.
        self.0.run(goal, budget).map(|_| Ending::Exhausted)
    }
}

/// A tactic for the second thread.
struct Aside<T>(T);

impl<T: Tactic + Sync> Tactic for Aside<T> {
    fn run(&self, goal: &mut Goal<'_>, budget: Budget) -> Result<Ending, Halt> {
        self.0.run(goal, budget)
    }

    fn aside(&self) -> Option<&(dyn Tactic + Sync)> {
        Some(self)
    }
}
