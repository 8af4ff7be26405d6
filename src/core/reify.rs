//! Terms as expressions in the syntax of hints, so that a certificate can hold them.
//!
//! Nothing trusts this: the kernel checks the expression, not the term that it came from.

use super::code::{Expr, Ghost, Operator};
use super::ids::Slot;
use super::names::Names;
use super::print::Syntax;
use super::program::Program;
use super::terms::{Func, Linear, Op, Symbol, Term, Terms};
use crate::lang::int::Int;
use crate::lang::syntax::ast;
use crate::lang::version::Version;

/// `None` for a term that has no such form, as a summary has not.
pub(crate) fn reify(
    terms: &Terms,
    program: &Program,
    names: &Names,
    term: Term,
) -> Option<ast::Expr> {
    Some(expression(terms, term)?.in_hint_syntax(program, names))
}

/// The term as a core expression.
pub(crate) fn expression(terms: &Terms, term: Term) -> Option<Expr> {
    Reifier { terms, params: Vec::new(), depth: 0 }.signed(term, true)
}

impl Expr {
    pub(crate) fn in_hint_syntax(&self, program: &Program, names: &Names) -> ast::Expr {
        let is_ambiguous = |name: &str, slot: Option<Slot>| {
            let defines =
                |version| program.scenario.program(version).definitions.contains_key(name);
            slot.is_some_and(|slot| program.is_assigned(slot))
                || Version::ALL.into_iter().any(defines)
        };
        Syntax { names, is_ambiguous: &is_ambiguous }.expr(self)
    }
}

struct Reifier<'a> {
    terms: &'a Terms,
    /// Within a quantifier's body, what its parameters stand for.
    params: Vec<Expr>,
    depth: u32,
}

impl Reifier<'_> {
    fn all(&self, terms: &[Term], positive: bool) -> Option<Vec<Expr>> {
        terms.iter().map(|&term| self.signed(term, positive)).collect()
    }

    /// The term, or its negation.
    fn signed(&self, term: Term, positive: bool) -> Option<Expr> {
        let args = self.terms.args(term);
        let apply = |operator| Some(Expr::Apply(operator, self.all(args, true)?.into()));
        let chain = |operator| {
            self.all(args, positive)?.into_iter().reduce(|x, y| Expr::apply(operator, [x, y]))
        };
        match self.terms.op(term) {
            Op::Not => self.signed(args[0], !positive),
            Op::And => chain(if positive { Operator::And } else { Operator::Or }),
            Op::NonNegative => self.inequality(args[0], positive),
            _ if !positive => Some(self.signed(term, true)?.negated()),
            Op::IsZero => {
                let [left, right] = sides(self.terms.linear(args[0]));
                Some(Expr::apply(Operator::Equal, [self.sum(&left)?, self.sum(&right)?]))
            }
            Op::Bool(value) => Some(Expr::Bool(*value)),
            Op::Int(value) => Some(Expr::Int(value.clone())),
            Op::Symbol(Symbol::Current(var)) => Some(Expr::Var(*var)),
            Op::Symbol(Symbol::Old(var)) => Some(Expr::Ghost(Ghost::Old(*var))),
            Op::Symbol(Symbol::Input(slot)) => Some(Expr::Ghost(Ghost::Input(*slot))),
            Op::Symbol(Symbol::Each) => Some(Expr::Ghost(Ghost::Each)),
            Op::Apply(Func::Source(function)) => apply(Operator::Call(*function)),
            Op::Apply(Func::Pair) => apply(Operator::Pair),
            Op::Apply(Func::Returns(callee)) => apply(Operator::Returns(*callee)),
            Op::Apply(Func::Output(callee, at)) => apply(Operator::Output(*callee, *at)),
            Op::Symbol(Symbol::Param(at)) => self.params.get(*at).cloned(),
            Op::Apply(Func::Forall(body)) => self.binder(Operator::Forall, *body, args),
            Op::Apply(Func::Partial(body)) => {
                self.binder(Operator::Sum, *body, &[&[Term::ZERO], args].concat())
            }
            Op::Same => apply(Operator::Same),
            Op::Sum => self.sum(&self.terms.summands(term)),
            Op::Mul => chain(Operator::Mul),
            Op::Div => apply(Operator::Div),
            Op::Rem => apply(Operator::Rem),
            Op::Ite => apply(Operator::IfThenElse),
            Op::Select if self.terms.as_symbol(args[0]).is_some() => apply(Operator::Select),
            Op::Select | Op::Store | Op::Apply(_) | Op::Symbol(_) => None,
        }
    }

    /// `args` are the ends of the range, and then what the body reads.
    fn binder(&self, operator: fn(u32) -> Operator, body: Term, args: &[Term]) -> Option<Expr> {
        let (mut args, depth) = (self.all(args, true)?, self.depth + 1);
        let params = [&[Expr::apply(Operator::Bound(depth), [])], &args.split_off(2)[..]].concat();
        args.push(Reifier { terms: self.terms, params, depth }.signed(body, true)?);
        Some(Expr::Apply(operator(depth), args.into()))
    }

    /// `sum >= 0`, or `sum < 0`.
    fn inequality(&self, sum: Term, positive: bool) -> Option<Expr> {
        let [left, mut right] = sides(self.terms.linear(sum));
        let strict = right.constant == Int::ONE && !right.summands.is_empty();
        if strict {
            right.constant = Int::ZERO;
        }
        let (left, right) = (self.sum(&left)?, self.sum(&right)?);
        let operator = if strict == positive { Operator::Less } else { Operator::LessOrEqual };
        Some(Expr::apply(operator, if positive { [right, left] } else { [left, right] }))
    }

    fn sum(&self, linear: &Linear) -> Option<Expr> {
        let mut parts = Vec::new();
        for (term, coefficient) in &linear.summands {
            let part = match (coefficient.abs(), self.signed(*term, true)?) {
                (scale, part) if scale == Int::ONE => part,
                (scale, part) => Expr::apply(Operator::Mul, [Expr::Int(scale), part]),
            };
            parts.push((coefficient.is_negative(), part));
        }
        let constant = &linear.constant;
        if parts.is_empty() {
            return Some(Expr::Int(constant.clone()));
        }
        parts.extend(
            (!constant.is_zero()).then(|| (constant.is_negative(), Expr::Int(constant.abs()))),
        );
        let first = parts.iter().position(|(negative, _)| !negative);
        let first = first.map_or(Expr::Int(Int::ZERO), |at| parts.remove(at).1);
        Some(parts.into_iter().fold(first, |sum, (negative, part)| {
            Expr::apply(if negative { Operator::Sub } else { Operator::Add }, [sum, part])
        }))
    }
}

/// Splits `sum` into `left - right`, with the negative summands and the constant on the right.
fn sides(mut left: Linear) -> [Linear; 2] {
    let negative = left.summands.iter().filter(|(_, coefficient)| coefficient.is_negative());
    let summands = negative.map(|(term, coefficient)| (*term, -coefficient)).collect();
    let right = Linear { constant: -&std::mem::take(&mut left.constant), summands };
    left.summands.retain(|(_, coefficient)| !coefficient.is_negative());
    [left, right]
}
