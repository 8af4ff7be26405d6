//! Verification conditions: the relational postcondition of a product, given loop invariants.

use rustc_hash::FxHashMap;

use super::instantiate::instances;
use super::invariant::Invariant;
use super::loop_summary::Summarise;
use super::product::Product;
use super::theory::Theory;
use crate::core::{
    Executor, Hooks, Loop, LoopId, Slot, Symbol, Term, Terms, Unbound, Var, written,
};
use crate::lang::budget::{Deadline, OutOfTime};

/// That an invariant holds on entry, or survives a trip.
pub(crate) struct Inductive {
    pub(crate) fused: usize,
    pub(crate) on_entry: bool,
    /// Satisfiable if the invariant can fail here.
    pub(crate) violation: Term,
    /// The values here of the terms that the caller asked about.
    pub(crate) probes: Vec<Term>,
    /// Their values before the trip, if those were asked for.
    pub(super) at_head: Vec<Term>,
}

/// One output of one claim, at the end of the product.
pub(super) struct Final {
    pub(super) claim: usize,
    pub(super) slot: Slot,
    pub(super) values: Vec<Term>,
    pub(super) goal: Term,
}

pub(crate) struct Conditions {
    pub(crate) inductive: Vec<Inductive>,
    pub(super) finals: Vec<Final>,
    /// Satisfiable if the invariants do not imply the claims.
    pub(crate) goal_violation: Term,
}

/// For each fused loop: what to assume at its head, what to show, and what to probe.
#[derive(Clone, Copy)]
pub(crate) struct Annotations<'a> {
    pub(crate) assumed: &'a [Invariant],
    pub(crate) shown: &'a [Invariant],
    pub(crate) probes: &'a [Vec<Term>],
    pub(crate) probes_heads: bool,
}

impl Annotations<'_> {
    /// Shows what it assumes, as a proof must.
    pub(crate) fn of(invariants: &[Invariant]) -> Annotations<'_> {
        Annotations { assumed: invariants, shown: invariants, probes: &[], probes_heads: false }
    }
}

pub(crate) fn generate(
    terms: &mut Terms,
    product: &Product,
    annotations: Annotations<'_>,
    deadline: Deadline,
) -> Result<Conditions, OutOfTime> {
    let theory = product.theory().as_terms(terms, product.names(), deadline)?;
    let mut executor = Executor::new(terms, product.names(), Unbound::Input, deadline);
    let mut generator = Generator {
        annotations,
        theory,
        context: Term::TRUE,
        general: Vec::new(),
        inductive: Vec::new(),
    };
    executor.run(product.code(), &mut generator)?;

    let (ends, mut finals) = (executor.values(product.results()), Vec::new());
    for (claim, postcondition) in product.claims().iter().enumerate() {
        for &slot in &postcondition.slots {
            deadline.check()?;
            let (values, goal) = postcondition.formula(executor.terms, slot, |_, var| ends[&var]);
            finals.push(Final { claim, slot, values, goal });
        }
    }
    let goal = executor.terms.and(&finals.iter().map(|end| end.goal).collect::<Vec<_>>());
    let goal_violation = generator.violation(&mut executor, goal)?;
    Ok(Conditions { inductive: generator.inductive, finals, goal_violation })
}

struct Generator<'a> {
    annotations: Annotations<'a>,
    theory: Theory<Term>,
    /// All that is known so far, each fact under its own path. A condition sees no later fact, so
    /// an invariant cannot help to establish itself.
    context: Term,
    /// The facts in the context that hold at every index.
    general: Vec<Term>,
    inductive: Vec<Inductive>,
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
            _ => None,
        };
    }
    executor.terms.substitute(patterns, |_, term| values.get(&term).copied())
}

impl Generator<'_> {
    fn violation(&self, executor: &mut Executor<'_>, claim: Term) -> Result<Term, OutOfTime> {
        let unmet = executor.terms.not(claim);
        let violation = executor.terms.and(&[self.context, executor.path, unmet]);
        let with_instances = |terms: &mut Terms, formula| {
            let mut all = instances(terms, &self.general, formula);
            all.push(formula);
            terms.and(&all)
        };
        let Executor { terms, names, deadline, .. } = executor;
        let violation = with_instances(terms, violation);
        let stronger = self.theory.strengthen(terms, names, violation, *deadline)?;
        // A quantifier's witness is one more index that is read.
        let has_more = stronger != violation && terms.has_quantifiers();
        Ok(if has_more { with_instances(terms, stronger) } else { stronger })
    }

    fn probe(&self, executor: &mut Executor<'_>, entry: &Entry, fused: usize) -> Vec<Term> {
        instantiate(executor, entry, self.annotations.probes.get(fused).map_or(&[], Vec::as_slice))
    }

    /// `at_head` is absent on entry.
    fn require(
        &mut self,
        executor: &mut Executor<'_>,
        entry: &Entry,
        fused: usize,
        at_head: Option<Vec<Term>>,
    ) -> Result<(), OutOfTime> {
        let conjuncts = self.annotations.shown[fused].conjuncts(executor.terms);
        let conjuncts = instantiate(executor, entry, &conjuncts);
        let claim = executor.terms.and(&conjuncts);
        let violation = self.violation(executor, claim)?;
        let probes =
            if violation == Term::FALSE { Vec::new() } else { self.probe(executor, entry, fused) };
        let (on_entry, at_head) = (at_head.is_none(), at_head.unwrap_or_default());
        self.inductive.push(Inductive { fused, on_entry, violation, probes, at_head });
        Ok(())
    }

    /// Moves to an arbitrary state that satisfies the invariant.
    fn havoc(
        &mut self,
        executor: &mut Executor<'_>,
        entry: &Entry,
        modified: &[Var],
        fused: usize,
    ) {
        let invariant = &self.annotations.assumed[fused];
        for &var in modified {
            let (unknown, sort) =
                (Symbol::Havoc(LoopId::Fused(fused), var), executor.names.sort(var.slot()));
            let unknown = executor.terms.symbol(unknown, sort);
            executor.assign(var, unknown);
        }
        let (defined, values): (Vec<Var>, Vec<Term>) =
            invariant.definitions.iter().copied().unzip();
        for (var, value) in defined.into_iter().zip(instantiate(executor, entry, &values)) {
            executor.assign(var, value);
        }
        let is_general =
            |fact: &Term| executor.terms.mentions(&[*fact], |symbol| symbol == Symbol::Each);
        let (general, plain): (Vec<Term>, Vec<Term>) =
            invariant.facts.iter().copied().partition(is_general);
        let [general, plain] = [general, plain].map(|facts| {
            let facts = instantiate(executor, entry, &facts);
            executor.terms.and(&facts)
        });
        self.assume(executor, plain);
        if general != Term::TRUE {
            self.assume(executor, general);
            self.general.push(executor.terms.implies(executor.path, general));
        }
    }

    /// ```text
    ///  φ ∧ c ⇒ I      post(B, I ∧ c) ⇒ I
    ///  ───────────────────────────────── loops
    ///  post(while c B, φ ∧ c) = I ∧ ¬c
    /// ```
    ///
    /// All that `φ` says of the variables that `B` leaves alone stays known.
    fn induction(
        &mut self,
        executor: &mut Executor<'_>,
        repeat: &Loop,
        fused: usize,
    ) -> Result<(), OutOfTime> {
        executor.deadline.check()?;
        let modified: Vec<Var> = written(&repeat.body).into_iter().collect();
        let entry: Entry = modified.iter().map(|&var| (var, executor.value(var))).collect();
        self.require(executor, &entry, fused, None)?;
        self.havoc(executor, &entry, &modified, fused);
        let at_head = self.annotations.probes_heads.then(|| self.probe(executor, &entry, fused));

        let cond = executor.evaluate(&repeat.cond);
        let (context, general) = (self.context, self.general.len());
        let mark = executor.enter(cond);
        executor.run(&repeat.body, self)?;
        self.require(executor, &entry, fused, Some(at_head.unwrap_or_default()))?;
        executor.rewind(mark);
        self.context = context;
        self.general.truncate(general);
        Ok(())
    }
}

impl Hooks for Generator<'_> {
    type Error = OutOfTime;

    /// A loop that is not entered changes nothing, so its invariant need only hold if it is.
    fn repeat(&mut self, executor: &mut Executor<'_>, repeat: &Loop) -> Result<(), OutOfTime> {
        let entered = executor.evaluate(&repeat.cond);
        let mark = executor.enter(entered);
        match repeat.fused() {
            Some(fused) => self.induction(executor, repeat, fused)?,
            None => Summarise.repeat(executor, repeat)?,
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
