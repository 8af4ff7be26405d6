//! Linear facts about a product, in the case that the formula gives one of its factors a value.

use crate::core::{Op, Term, Terms};
use crate::effort::kernel::{MAX_NEIGHBOURS, SEARCHED_TERMS};

/// ```text
///  x = c ⇒ x * y = c * y
/// ```
///
/// It is used where the formula has both that equation and that product, as when a loop with an
/// unknown stride has a version of its own for a stride of 1.
pub(super) fn factor_facts(terms: &mut Terms, formula: Term) -> Vec<Term> {
    let (parts, mut facts) = (terms.nearest(&[formula], SEARCHED_TERMS), Vec::new());
    let products = parts.iter().copied().filter(|&part| *terms.op(part) == Op::Mul);
    let products = Vec::from_iter(products.take(MAX_NEIGHBOURS));
    for &equation in parts.iter().filter(|_| !products.is_empty()) {
        let Some([sum]) = terms.matches(equation, &Op::IsZero) else { continue };
        let sum = terms.linear(sum);
        let [(factor, scale)] = &sum.summands[..] else { continue };
        for &product in &products {
            if facts.len() < MAX_NEIGHBOURS && terms.args(product).contains(factor) {
                let value = terms.int((-&sum.constant).quotient(scale));
                let (has_it, linear) =
                    (terms.equal(*factor, value), terms.replace(product, *factor, value));
                let same = terms.equal(product, linear);
                facts.push(terms.implies(has_it, same));
            }
        }
    }
    facts
}
