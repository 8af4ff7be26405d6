//! What rewriting makes of chosen terms. The property tests show that it is right, and these that
//! it still does its work.

use super::snapshots::snapshot;
use super::{Subject, generate};
use crate::certificate::Formula;
use crate::core::{Executor, Expr, Ghost, Op, Sort, Term, Terms, Unbound, lower_assertion, reify};
use crate::lang::budget::Deadline;
use crate::lang::syntax::print;
use crate::solver::{Answer, Session};

/// Makes terms of formulas over `x`, `y`, `z`, `v` and `f`.
struct Maker {
    subject: Subject,
    terms: Terms,
}

impl Maker {
    fn new() -> Maker {
        let text = generate::merge_file(&[(); 4].map(|()| "w := f(x + y + v[z]);".to_owned()));
        let mut maker = Maker { subject: Subject::of(&text), terms: Terms::new() };
        // This fixes the order in which they are printed.
        maker.term("x + y + z", Sort::Int);
        maker
    }

    fn term(&mut self, text: &str, sort: Sort) -> Term {
        let (program, formula) = (&self.subject.program, Formula::parse(text).unwrap());
        let bare = |slot| Some(Expr::Ghost(Ghost::Input(slot)));
        let expr = lower_assertion(&program.scenario, &program.names, &bare, formula.expr(), sort);
        Executor::new(&mut self.terms, &program.names, Unbound::Placeholder, Deadline::NEVER)
            .evaluate(&expr.unwrap().value)
    }

    fn normal_form(&mut self, text: &str, sort: Sort) -> String {
        let (term, program) = (self.term(text, sort), &self.subject.program);
        print::expr(&reify(&self.terms, program, &program.names, term).unwrap())
    }
}

const INTEGERS: &[&str] = &[
    "x - x + 3 - 20",
    "2 * x - 3 * y - 17",
    "-x - 1",
    "0 * x + y * 0",
    "(x + y) * (x - y)",
    "(x + 1) * (y + 2) * z",
    "(x * x * x * x * x * x * x * x) * (x * x * x * x * x * x * x * (x + 1))",
    "(x * x * x * x * x * x * x * x) * (x * x * x * x * x * x * x * x * (x + 1))",
    "(x + y + z + f(0)) * (f(1) + f(2) + f(3) + f(4) + f(5) + f(6))",
    "(x + y + z + f(0) + f(7)) * (f(1) + f(2) + f(3) + f(4) + f(5))",
    "(4 * x + 2 * y + 7) / 2",
    "(4 * x + y + 7) / -2",
    "x / 0 + y % 0",
    "x / y + x % y",
    "(4 * x + 7) % 2",
    "(x % 3 + 2 * (y % 3) + z % 5) % -3",
    "x > 0 ? y : y",
    "!(x > 0) ? y : z",
    "x > 0 ? (x > 0 ? y : 1) : (x > 0 ? 2 : z)",
    "1 > 0 ? y : z",
    "0 > 0 ? y : z",
    "v[x + 1] + v[1 + x] + v[3]",
    "(x + y + z + f(0) + f(1) + f(2) + f(3) + f(4) + f(5) + f(6) + f(7) + f(8)) - x",
    "(x + y + z + f(0) + f(1) + f(2) + f(3) + f(4) + f(5) + f(6) + f(7) + f(8) + f(9)) - x",
    "x@a + x@old_b + v@merge[k@all]",
];

const CONDITIONS: &[&str] = &[
    "2 * x == 3",
    "4 * x == 2 * y + 6",
    "-2 * x == 4",
    "2 * x >= 3",
    "2 * x < 2 * y + 1",
    "x > y",
    "x <= y",
    "x >= 1",
    "x < 1",
    "x + 1 > x",
    "(x > 0) == 1",
    "(x > 0 ? 1 : y) == 0",
    "(x > 0 ? y : 1) > 0",
    "(x > 0 ? y : z) > 0",
    "(x > 0 ? 1 : y > 0 ? 2 : z > 0 ? 3 : f(0) > 0 ? 4 : 5) == 5",
    "x > 0 && y > 0 && x > 0 && true",
    "x > 0 && y > 0 && !(x > 0)",
    "x > 0 && y > 0 && z > 0 && !(x > 0 && y > 0)",
    "x > 0 && !(x > 0 && y > 0)",
    "x > 0 || y != 0 || false",
    "(x > 0 ? 1 : y) > 1",
    "(x > 0 ? y : 2) == 1",
    "x > 0 ? x > 0 : y > 0",
    "x > 0 ? y > 0 : x > 0",
];

#[test]
fn normal_forms() {
    let integers = INTEGERS.iter().map(|text| (text, Sort::Int));
    let all = integers.chain(CONDITIONS.iter().map(|text| (text, Sort::Bool)));
    let line = |(text, sort): (&&str, Sort)| {
        format!("{text}\n    {}\n", Maker::new().normal_form(text, sort))
    };
    snapshot("normal-forms", &all.map(line).collect::<String>());
}

/// Two bounds on one unknown are decided by cases exactly when they hold near those bounds.
#[test]
fn cases_decide_each_pair_of_bounds() {
    type Test = fn(&i64, &i64) -> bool;
    let tests: [(&str, Test); 4] =
        [("==", i64::eq), ("!=", i64::ne), (">=", i64::ge), ("<", i64::lt)];
    let bounds = || tests.into_iter().flat_map(|test| (0..3).map(move |bound| (test, bound)));
    let mut maker = Maker::new();
    for ((left, holds), low) in bounds() {
        for ((right, follows), high) in bounds() {
            // No coefficient is 1, so that an equation cannot be solved and substituted instead.
            let text = format!("2 * x + 3 * y {left} {low} || 2 * x + 3 * y {right} {high}");
            let goal = maker.term(&text, Sort::Bool);
            let valid = (-1..4).all(|sum| holds(&sum, &low) || follows(&sum, &high));
            assert_eq!(maker.terms.holds_by_cases(goal, &mut 1_000), valid, "{text}");
        }
    }
}

#[test]
fn cases_do_not_confuse_two_unknowns() {
    let mut maker = Maker::new();
    let goal = maker.term("x >= 0 || y < 0", Sort::Bool);
    assert!(!maker.terms.holds_by_cases(goal, &mut 1_000));
}

#[test]
fn only_products_and_quotients_of_unknowns_are_nonlinear() {
    let (mut maker, large) = (Maker::new(), "9".repeat(200));
    let cases =
        [("x * y", true), ("x * y * z", true), ("x / y", true), ("x % y", true), ("x / 2", false)];
    for (text, expected) in cases.into_iter().chain([(&*format!("{large} * x"), false)]) {
        let term = maker.term(text, Sort::Int);
        assert_eq!(maker.terms.is_nonlinear(term), expected, "{text}");
    }
}

#[test]
fn large_factors_are_multiplied_out_only_if_both_are_constants() {
    let (mut maker, large) = (Maker::new(), "9".repeat(100));
    let mut is_product = |text: String| {
        let term = maker.term(&text, Sort::Int);
        *maker.terms.op(term) == Op::Mul
    };
    assert!(!is_product(format!("{large} * {large}")));
    assert!(!is_product(format!("{large} * (x + 12345)")));
    assert!(is_product(format!("{large} * (x + {large})")));
}

#[test]
fn a_refutation_is_remembered_only_for_its_own_arena() {
    let mut session = Session::new(crate::solver::for_tests(), None, Deadline::NEVER);
    let [(first, refuted), (second, also)] = ["x > y && y > x", "x > y && z > x"].map(|text| {
        let mut maker = Maker::new();
        let formula = maker.term(text, Sort::Bool);
        let answer = session.refute(&maker.terms, &maker.subject.program.names, formula);
        (formula, matches!(answer.unwrap(), Answer::Unsat))
    });
    assert_eq!((first, refuted, also), (second, true, false));
}
