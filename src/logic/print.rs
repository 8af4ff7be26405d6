//! Prints terms in the syntax of `--invariant`.

use super::arithmetic::Linear;
use super::terms::{Func, Op, Symbol, Term, Terms};
use crate::ir::{Names, Slot};
use crate::lang::int::Int;

/// `constant` says which variables no version assigns: those need no `@input`.
pub(crate) fn spell(
    terms: &Terms,
    names: &Names,
    constant: &dyn Fn(Slot) -> bool,
    term: Term,
) -> String {
    Printer { terms, names, constant }.show(term, 0)
}

const OR: u8 = 1;
const AND: u8 = 2;
const COMPARISON: u8 = 3;
const SUM: u8 = 4;
const PRODUCT: u8 = 5;
const ATOM: u8 = 6;

struct Printer<'a> {
    terms: &'a Terms,
    names: &'a Names,
    constant: &'a dyn Fn(Slot) -> bool,
}

impl Printer<'_> {
    /// `context` is the weakest binding that needs no parentheses.
    fn show(&self, term: Term, context: u8) -> String {
        let (text, binding) = self.signed(term, true);
        if binding < context { format!("({text})") } else { text }
    }

    fn list(&self, args: &[Term], separator: &str, context: u8) -> String {
        args.iter().map(|&arg| self.show(arg, context)).collect::<Vec<_>>().join(separator)
    }

    /// The term or its negation, and how tightly that binds.
    fn signed(&self, term: Term, positive: bool) -> (String, u8) {
        let args = self.terms.args(term);
        match (self.terms.op(term), positive) {
            (Op::Bool(value), _) => ((*value == positive).to_string(), ATOM),
            (Op::Not, _) => self.signed(args[0], !positive),
            (Op::And, true) => (self.list(args, " && ", AND), AND),
            (Op::And, false) => {
                let cases: Vec<String> = args
                    .iter()
                    .map(|&arg| self.signed(arg, false))
                    .map(
                        |(text, binding)| {
                            if binding < COMPARISON { format!("({text})") } else { text }
                        },
                    )
                    .collect();
                (cases.join(" || "), OR)
            }
            (Op::IsZero, _) => self.comparison(args[0], if positive { "==" } else { "!=" }),
            (Op::NonNegative, _) => self.comparison(args[0], if positive { ">=" } else { "<" }),
            (_, false) => (format!("!{}", self.show(term, ATOM)), ATOM),
            (Op::Int(value), _) => (value.to_string(), ATOM),
            (Op::Symbol(symbol), _) => (self.symbol(*symbol, ""), ATOM),
            (Op::Apply(Func::Source(function)), _) => (
                format!("{}({})", self.names.function_name(*function), self.list(args, ", ", 0)),
                ATOM,
            ),
            (Op::Apply(_) | Op::Store, _) => {
                (format!("summary({})", self.list(args, ", ", 0)), ATOM)
            }
            (Op::Sum, _) => (self.sum(&self.terms.summands(term)), SUM),
            (Op::Mul, _) => (self.list(args, " * ", ATOM), PRODUCT),
            (Op::Div, _) => (self.list(args, " / ", ATOM), PRODUCT),
            (Op::Rem, _) => (self.list(args, " % ", ATOM), PRODUCT),
            (Op::Ite, _) => {
                (format!("{} ? {}", self.show(args[0], OR), self.list(&args[1..], " : ", OR)), 0)
            }
            (Op::Select, _) => (self.cell(args[0], args[1]), ATOM),
        }
    }

    fn cell(&self, array: Term, index: Term) -> String {
        let at = self.show(index, 0);
        if let Some([older, written, value]) = self.terms.matches(array, &Op::Store) {
            let (written, value) = (self.show(written, SUM), self.show(value, OR));
            return format!(
                "({} == {written} ? {value} : {})",
                self.show(index, SUM),
                self.cell(older, index)
            );
        }
        match self.terms.as_symbol(array) {
            Some(symbol) => self.symbol(symbol, &format!("[{at}]")),
            None => format!("{}[{at}]", self.show(array, ATOM)),
        }
    }

    fn symbol(&self, symbol: Symbol, subscript: &str) -> String {
        let names = self.names;
        match symbol {
            Symbol::Input(slot) if (self.constant)(slot) => {
                format!("{}{subscript}", names.spell(slot, ""))
            }
            Symbol::Input(slot) => format!("{}{subscript}", names.spell(slot, "@input")),
            Symbol::Current(var) | Symbol::Havoc(_, var) => {
                format!("{}{subscript}", names.spell_var(var))
            }
            Symbol::Old(var) => {
                format!(
                    "{}{subscript}",
                    names.spell(var.slot(), &format!("@old_{}", var.version()))
                )
            }
            Symbol::Observed | Symbol::Each | Symbol::StandIn(_) | Symbol::Bound(_) => {
                "k@all".to_owned()
            }
        }
    }

    /// Moves the negative summands to the right, and the constant with them.
    fn comparison(&self, sum: Term, sign: &str) -> (String, u8) {
        let mut left = self.terms.linear(sum);
        let mut right =
            Linear { constant: -&std::mem::take(&mut left.constant), ..Linear::default() };
        right.summands.extend(
            left.summands.iter().filter(|s| s.1.is_negative()).map(|(term, c)| (*term, -c)),
        );
        left.summands.retain(|(_, coefficient)| !coefficient.is_negative());
        let sign = match sign {
            ">=" | "<" if right.constant == Int::ONE && !right.summands.is_empty() => {
                right.constant = Int::ZERO;
                if sign == "<" { "<=" } else { ">" }
            }
            other => other,
        };
        (format!("{} {sign} {}", self.sum(&left), self.sum(&right)), COMPARISON)
    }

    fn sum(&self, linear: &Linear) -> String {
        let summands = linear.summands.iter().map(|(term, coefficient)| {
            let text = match coefficient.abs() {
                one if one == Int::ONE && !coefficient.is_negative() => self.show(*term, PRODUCT),
                one if one == Int::ONE => self.show(*term, ATOM),
                scale => format!("{scale} * {}", self.show(*term, ATOM)),
            };
            (coefficient.is_negative(), text)
        });
        let constant = &linear.constant;
        let constant =
            (!constant.is_zero()).then(|| (constant.is_negative(), constant.abs().to_string()));
        let mut parts: Vec<(bool, String)> = summands.chain(constant).collect();
        if let Some(first_positive) = parts.iter().position(|(negative, _)| !negative) {
            parts[..=first_positive].rotate_right(1);
        }
        let mut text = String::new();
        for (negative, part) in parts {
            text +=
                [["", "-"], [" + ", " - "]][usize::from(!text.is_empty())][usize::from(negative)];
            text += &part;
        }
        if text.is_empty() { "0".to_owned() } else { text }
    }
}
