//! What a recursive call computes, by its definition.

use super::loop_summary::{Summarise, summarise};
use crate::core::{
    Executor, Expr, Func, Hooks, Loop, Names, Op, Procedure, Sort, Symbol, Term, Terms, Unbound,
};
use crate::lang::budget::{Deadline, OutOfTime};

/// A procedure and its inputs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Call(pub(crate) Procedure, pub(crate) Vec<Term>);

impl Call {
    /// The call that a term is an output of, or is said to return by.
    pub(crate) fn of(terms: &Terms, term: Term) -> Option<Call> {
        match terms.op(term) {
            Op::Apply(Func::Returns(callee) | Func::Output(callee, _)) => {
                Some(Call(*callee, terms.args(term).to_vec()))
            }
            _ => None,
        }
    }

    pub(crate) fn returns(&self, terms: &mut Terms) -> Term {
        terms.apply(Func::Returns(self.0), Sort::Bool, &self.1)
    }

    pub(crate) fn outputs(&self, terms: &mut Terms, names: &Names) -> Vec<Term> {
        let outputs = names.procedure(self.0).outputs.iter().enumerate();
        outputs
            .map(|(at, &slot)| terms.apply(Func::Output(self.0, at), names.sort(slot), &self.1))
            .collect()
    }

    pub(super) fn height(&self, terms: &mut Terms) -> Term {
        terms.apply(Func::Height(self.0), Sort::Int, &self.1)
    }

    /// The outputs as the body computes them.
    pub(crate) fn execute<H: Hooks>(
        &self,
        terms: &mut Terms,
        names: &Names,
        hooks: &mut H,
        deadline: Deadline,
    ) -> Result<Vec<Term>, H::Error> {
        let (callee, mut executor) =
            (names.procedure(self.0), Executor::new(terms, names, Unbound::Input, deadline));
        callee
            .inputs
            .iter()
            .zip(&self.1)
            .for_each(|(slot, &value)| executor.assign(slot.of(callee.version), value));
        executor.run(&callee.body, hooks)?;
        Ok(callee.outputs.iter().map(|slot| executor.value(slot.of(callee.version))).collect())
    }

    /// ```text
    ///  returns(c) ⇒ outputs(c) = those of the body ∧ the body's assumptions hold ∧ height(c) ≥ 1
    /// ```
    ///
    /// The assumptions say that each call which the body makes returns, and with `heights` that it
    /// is less high. Nothing is said of a call that does not return, so `f(x) = f(x) + 1` is harmless.
    pub(super) fn unfolded(
        &self,
        terms: &mut Terms,
        names: &Names,
        heights: bool,
        deadline: Deadline,
    ) -> Result<Term, OutOfTime> {
        // On parameters, every `returns` in the body's assumptions is of a call that it makes.
        let param =
            |(at, &input): (usize, &Term)| terms.symbol(Symbol::Param(at), terms.sort(input));
        let general = Call(self.0, self.1.iter().enumerate().map(param).collect());
        let fact = general.definition(terms, names, heights, deadline)?;
        Ok(terms.substitute(&[fact], |terms, term| match terms.as_symbol(term)? {
            Symbol::Param(at) => Some(self.1[at]),
            _ => None,
        })[0])
    }

    fn definition(
        &self,
        terms: &mut Terms,
        names: &Names,
        heights: bool,
        deadline: Deadline,
    ) -> Result<Term, OutOfTime> {
        let mut assumed = Assumed(Vec::new());
        let computed = self.execute(terms, names, &mut assumed, deadline)?;
        let mut facts = assumed.0;
        if heights {
            let height = self.height(terms);
            facts = terms.transform(&facts, |terms, term, args| {
                let &Op::Apply(Func::Returns(callee)) = terms.op(term) else { return None };
                let inner = Call(callee, args.to_vec());
                let own = inner.height(terms);
                let both = [inner.returns(terms), terms.less(own, height)];
                Some(terms.and(&both))
            });
            facts.push(terms.less(Term::ZERO, height));
        }
        for (output, computed) in self.outputs(terms, names).into_iter().zip(computed) {
            facts.push(terms.same(output, computed));
        }
        let (returns, facts) = (self.returns(terms), terms.and(&facts));
        Ok(terms.implies(returns, facts))
    }
}

/// Collects what is assumed outside loops, each under its path.
struct Assumed(Vec<Term>);

impl Hooks for Assumed {
    type Error = OutOfTime;

    fn repeat(&mut self, executor: &mut Executor<'_>, repeat: &Loop) -> Result<(), OutOfTime> {
        summarise(executor, repeat, &mut Summarise)
    }

    fn assume(&mut self, executor: &mut Executor<'_>, cond: Term) {
        self.0.push(executor.terms.implies(executor.path, cond));
    }
}

/// Expressions, on a call's inputs. Any other variable has its value at the start of the program.
pub(super) fn at_call(terms: &mut Terms, names: &Names, call: &Call, exprs: &[Expr]) -> Vec<Term> {
    let (own, mut executor) =
        (names.procedure(call.0), Executor::new(terms, names, Unbound::Input, Deadline::NEVER));
    for (slot, &value) in own.inputs.iter().zip(&call.1) {
        executor.assign(slot.of(own.version), value);
    }
    exprs.iter().map(|expr| executor.evaluate(expr)).collect()
}
