//! The exact condition for code to end, as terms.

use crate::core::{Executor, Func, Hooks, Loop, Op, Sort, Term, Terms};
use crate::effort::total::{COUNTER_CANDIDATES, COUNTER_EFFORT};
use crate::kernel::loop_summary::{Transition, name_streams};
use crate::lang::budget::OutOfTime;

/// Collects, each under its path, the conditions for the code to end. That a recursive call
/// returns is one of them, since a call is lowered to an `assume` of that.
pub(super) struct Ends(pub(super) Vec<Term>);

impl Hooks for Ends {
    type Error = OutOfTime;

    /// ```text
    ///  the body ends exactly when h₁ ∧ .. ∧ hₙ
    ///  ─────────────────────────────────────────────────────────────────────────────────────
    ///  the loop ends exactly when Leaves(c) ∧ Throughout(h₁, c) ∧ .. ∧ Throughout(hₙ, c)
    /// ```
    ///
    /// The arguments are streams, as in a loop's summary. Streams do not need the loop to end:
    /// let a false `assume` do nothing, and let a loop that is never left give any fixed values.
    /// That run agrees with the real one up to the first point at which the real one stops, and
    /// the condition collected at that point is false. If there is no such point, all are true.
    fn repeat(&mut self, executor: &mut Executor<'_>, repeat: &Loop) -> Result<(), OutOfTime> {
        let (entered, mut body) = (executor.evaluate(&repeat.cond), Ends(Vec::new()));
        let trip = Transition::of(executor, repeat, &mut body)?;
        let is_counted = counts_down(executor.terms, &trip);
        let (leaving, streams) = name_streams(executor, &trip, &body.0)?;
        let terms = &mut *executor.terms;
        let throughout = |stream| terms.apply(Func::Throughout, Sort::Bool, &[stream, leaving]);
        let mut facts: Vec<Term> = streams.into_iter().map(throughout).collect();
        facts.extend((!is_counted).then(|| terms.apply(Func::Leaves, Sort::Bool, &[leaving])));
        for fact in facts {
            let fact = executor.terms.implies(entered, fact);
            self.assume(executor, fact);
        }
        Ok(())
    }

    fn assume(&mut self, executor: &mut Executor<'_>, cond: Term) {
        let fact = executor.terms.implies(executor.path, cond);
        self.0.extend((fact != Term::TRUE).then_some(fact));
    }
}

/// ```text
///  c or c' compares e with 0      c ∧ c' ⇒ e' < e ∧ (e ≥ 0 ∨ e' ≥ 0) rewrites to true
///  ────────────────────────────────────────────────────────────────────────────────── counted
///                                    Leaves(c)
/// ```
///
/// A prime marks the value after a trip. If `c` held for ever, `e` would fall for ever, and so
/// come to be negative twice in a row.
fn counts_down(terms: &mut Terms, trip: &Transition) -> bool {
    let again = trip.after(terms, trip.cond);
    let goes_on = terms.and(&[trip.cond, again]);
    let near = terms.nearest(&[trip.cond, again], COUNTER_CANDIDATES.0);
    let sums = near.into_iter().filter_map(|term| terms.matches::<1>(term, &Op::NonNegative));
    let sums: Vec<Term> = sums.flatten().take(COUNTER_CANDIDATES.1).collect();
    let minus_one = terms.int(-1);
    let falls = |terms: &mut Terms, measure: Term| {
        let next = trip.after(terms, measure);
        let bounds = [measure, next].map(|value| terms.at_most(Term::ZERO, value));
        let both = [terms.less(next, measure), terms.or(&bounds)];
        let progress = terms.and(&both);
        let goal = terms.implies(goes_on, progress);
        let holds = terms.holds_by_cases(goal, &mut { COUNTER_EFFORT });
        if holds && terms.rewrites.is_some() {
            let violation = terms.not(goal);
            terms.rewrites.iter_mut().for_each(|log| log.push(violation));
        }
        holds
    };
    goes_on == Term::FALSE
        || sums.into_iter().any(|sum| {
            let opposite = terms.sub(minus_one, sum);
            falls(terms, sum) || falls(terms, opposite)
        })
}
