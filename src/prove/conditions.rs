//! Verification conditions: the relational postcondition of a product, given loop invariants.

use rustc_hash::FxHashMap;

use super::instantiate::instances;
use crate::analysis::written;
use crate::ir::{Loop, LoopId, Pace, Sort, Var};
use crate::lang::budget::{Deadline, OutOfTime};
use crate::logic::{Executor, LoopRule, Summarise, Symbol, Term, Terms, Unbound};
use crate::product::Combined;

/// What holds at the head of a fused loop that was entered. Its terms are over placeholders.
#[derive(Clone, Debug, Default)]
pub(crate) struct Invariant {
    /// Variables that equal a term. They are substituted, which is far cheaper than assuming it.
    pub(crate) definitions: Vec<(Var, Term)>,
    /// One that mentions [`Symbol::Each`] holds at every index.
    pub(crate) facts: Vec<Term>,
}

impl Invariant {
    /// The invariant as a list of conditions.
    pub(crate) fn conjuncts(&self, terms: &mut Terms) -> Vec<Term> {
        let each = terms.symbol(Symbol::Each, Sort::Int);
        let mut conjuncts = Vec::new();
        for &(var, value) in &self.definitions {
            let current = terms.symbol(Symbol::Current(var), terms.sort(value));
            let [left, right] = [current, value].map(|side| terms.cell(side, each));
            conjuncts.push(terms.equal(left, right));
        }
        conjuncts.extend(&self.facts);
        conjuncts
    }
}

/// A place at which an invariant must hold.
pub(super) struct Site {
    pub(super) fused: LoopId,
    pub(super) on_entry: bool,
    /// Satisfiable if the invariant can fail here.
    pub(super) violation: Term,
    /// The values here of the terms that the caller asked about.
    pub(super) probes: Vec<Term>,
}

pub(super) struct Conditions {
    pub(super) sites: Vec<Site>,
    /// Satisfiable if the invariants do not imply the goal.
    pub(super) goal_violation: Term,
}

/// For each fused loop: what to assume at its head, what to show, and what to probe.
pub(super) struct Annotations<'a> {
    pub(super) assumed: &'a [Invariant],
    pub(super) shown: &'a [Invariant],
    pub(super) probes: &'a [Vec<Term>],
}

pub(super) fn generate(
    terms: &mut Terms,
    product: &Combined,
    annotations: Annotations<'_>,
    deadline: Deadline,
) -> Result<Conditions, OutOfTime> {
    let mut executor = Executor::new(terms, product.names(), Unbound::Input, deadline);
    let mut rule =
        Generator { annotations, context: Term::TRUE, general: Vec::new(), sites: Vec::new() };
    executor.run(product.code(), &mut rule)?;

    let plan = product.plan();
    let index = executor.terms.symbol(Symbol::Observed, Sort::Int);
    let mut goals = Vec::new();
    for output in &plan.outputs {
        deadline.check()?;
        let values = plan.versions.iter().map(|&version| {
            let value = executor.value(output.slot.of(version));
            executor.terms.cell(value, index)
        });
        goals.push(match *values.collect::<Vec<_>>() {
            [left, right] => executor.terms.equal(left, right),
            [base, a, b, merge] => executor.terms.conflict_free([base, a, b, merge]),
            _ => Term::FALSE,
        });
    }
    let goal = executor.terms.and(&goals);
    Ok(Conditions { goal_violation: rule.violation(&mut executor, goal), sites: rule.sites })
}

struct Generator<'a> {
    annotations: Annotations<'a>,
    /// All that is known so far, each fact under its own path. A site sees no later fact, so an
    /// invariant cannot help to establish itself.
    context: Term,
    /// The facts in the context that hold at every index.
    general: Vec<Term>,
    sites: Vec<Site>,
}

/// The values on entry of the variables that a loop modifies.
type Entry = FxHashMap<Var, Term>;

/// Fills in placeholders from the current state.
fn instantiate(executor: &mut Executor<'_>, entry: &Entry, patterns: &[Term]) -> Vec<Term> {
    let mut values = FxHashMap::default();
    for term in executor.terms.reachable(patterns) {
        match executor.terms.as_symbol(term) {
            Some(Symbol::Old(var)) if entry.contains_key(&var) => values.insert(term, entry[&var]),
            Some(Symbol::Current(var) | Symbol::Old(var)) => {
                values.insert(term, executor.value(var))
            }
            Some(Symbol::Havoc(..)) => {
                unreachable!("an invariant speaks of placeholders and inputs")
            }
            _ => None,
        };
    }
    executor.terms.substitute(patterns, |_, term| values.get(&term).copied())
}

impl Generator<'_> {
    fn violation(&self, executor: &mut Executor<'_>, claim: Term) -> Term {
        let unmet = executor.terms.not(claim);
        let violation = executor.terms.and(&[self.context, executor.path, unmet]);
        let mut all = instances(executor.terms, &self.general, violation);
        all.push(violation);
        executor.terms.and(&all)
    }

    fn require(
        &mut self,
        executor: &mut Executor<'_>,
        entry: &Entry,
        fused: LoopId,
        on_entry: bool,
    ) {
        let conjuncts = self.annotations.shown[fused.0].conjuncts(executor.terms);
        let conjuncts = instantiate(executor, entry, &conjuncts);
        let claim = executor.terms.and(&conjuncts);
        let violation = self.violation(executor, claim);
        if violation != Term::FALSE {
            let probes = self.annotations.probes.get(fused.0).map_or(&[][..], Vec::as_slice);
            self.sites.push(Site {
                fused,
                on_entry,
                violation,
                probes: instantiate(executor, entry, probes),
            });
        }
    }

    /// Moves to an arbitrary state that satisfies the invariant.
    fn havoc(
        &mut self,
        executor: &mut Executor<'_>,
        entry: &Entry,
        modified: &[Var],
        fused: LoopId,
    ) {
        let invariant = &self.annotations.assumed[fused.0];
        for &var in modified {
            let unknown =
                executor.terms.symbol(Symbol::Havoc(fused, var), executor.names.sort(var.slot()));
            executor.assign(var, unknown);
        }
        let (defined, values): (Vec<Var>, Vec<Term>) =
            invariant.definitions.iter().copied().unzip();
        assert!(
            !executor.terms.mentions(&values, |symbol| symbol == Symbol::Each),
            "a definition has one value"
        );
        for (var, value) in defined.into_iter().zip(instantiate(executor, entry, &values)) {
            assert_eq!(executor.terms.sort(value), executor.names.sort(var.slot()));
            executor.assign(var, value);
        }
        let (general, plain): (Vec<Term>, Vec<Term>) =
            instantiate(executor, entry, &invariant.facts).into_iter().zip(&invariant.facts).fold(
                Default::default(),
                |(mut general, mut plain), (fact, &pattern)| {
                    let is_general =
                        executor.terms.mentions(&[pattern], |symbol| symbol == Symbol::Each);
                    if is_general {
                        general.push(fact)
                    } else {
                        plain.push(fact)
                    }
                    (general, plain)
                },
            );
        let [general, plain] = [general, plain].map(|facts| executor.terms.and(&facts));
        self.assume(executor, plain);
        if general != Term::TRUE {
            self.assume(executor, general);
            self.general.push(executor.terms.implies(executor.path, general));
        }
    }

    fn induction(&mut self, executor: &mut Executor<'_>, repeat: &Loop) -> Result<(), OutOfTime> {
        executor.deadline.check()?;
        let modified: Vec<Var> = written(&repeat.body).into_iter().collect();
        let entry: Entry = modified.iter().map(|&var| (var, executor.value(var))).collect();
        self.require(executor, &entry, repeat.id, true);
        self.havoc(executor, &entry, &modified, repeat.id);

        let cond = executor.evaluate(&repeat.cond);
        let (context, general) = (self.context, self.general.len());
        let mark = executor.enter(cond);
        executor.run(&repeat.body, self)?;
        self.require(executor, &entry, repeat.id, false);
        executor.rewind(mark);
        self.context = context;
        self.general.truncate(general);
        Ok(())
    }
}

impl LoopRule for Generator<'_> {
    /// A loop that is not entered changes nothing, so its invariant need only hold if it is.
    fn repeat(&mut self, executor: &mut Executor<'_>, repeat: &Loop) -> Result<(), OutOfTime> {
        let entered = executor.evaluate(&repeat.cond);
        let mark = executor.enter(entered);
        match repeat.pace {
            Pace::Fused => self.induction(executor, repeat)?,
            Pace::Own | Pace::Solitary | Pace::Follower => Summarise.repeat(executor, repeat)?,
        }
        let cond = executor.evaluate(&repeat.cond);
        let left = executor.terms.not(cond);
        self.assume(executor, left);
        let changes = executor.rewind(mark);
        executor.join(entered, &changes, &Vec::new());
        Ok(())
    }

    fn assume(&mut self, executor: &mut Executor<'_>, cond: Term) {
        let fact = executor.terms.implies(executor.path, cond);
        self.context = executor.terms.and(&[self.context, fact]);
    }
}
