//! Horn clauses, and Spacer's solutions read back as terms.

use rustc_hash::FxHashMap;

use super::sexp::Sexp;
use crate::core::{Func, Sort, Term, Terms};
use crate::lang::int::Int;

/// For all values of its symbols, the body implies the head.
pub(crate) struct Clause {
    pub(crate) body: Term,
    pub(crate) head: Term,
}

/// The definitions that Spacer gave, and the names under which it knows the predicates.
pub(crate) struct Solution {
    pub(super) model: Sexp,
    pub(super) names: FxHashMap<Func, String>,
}

type Scope<'a> = Vec<(&'a str, Term)>;

impl Solution {
    /// The predicate's definition at these arguments, unless it is beyond our terms.
    pub(crate) fn definition(
        &self,
        terms: &mut Terms,
        predicate: Func,
        args: &[Term],
    ) -> Option<Term> {
        let name = self.names.get(&predicate)?;
        let mut definitions = self.model.list()?.iter().filter_map(Sexp::list);
        let [_, _, params, _, body] =
            definitions.find(|parts| parts.get(1).and_then(Sexp::atom) == Some(name))?
        else {
            return None;
        };
        let params = params
            .list()?
            .iter()
            .zip(args)
            .map(|(param, &arg)| Some((param.list()?.first()?.atom()?, arg)));
        read(terms, body, &mut params.collect::<Option<Scope<'_>>>()?)
            .filter(|&term| terms.sort(term) == Sort::Bool)
    }
}

fn read<'a>(terms: &mut Terms, sexp: &'a Sexp, scope: &mut Scope<'a>) -> Option<Term> {
    if let Some(atom) = sexp.atom() {
        return match scope.iter().rfind(|binding| binding.0 == atom) {
            Some(binding) => Some(binding.1),
            None => atom
                .parse()
                .ok()
                .map(Term::of_bool)
                .or_else(|| Some(terms.int(atom.parse::<Int>().ok()?))),
        };
    }
    let (head, rest) = sexp.list()?.split_first()?;
    if let (Some("let"), [bindings, body]) = (head.atom(), rest) {
        let mut bound = Scope::new();
        for binding in bindings.list()? {
            let [name, value] = binding.list()? else { return None };
            bound.push((name.atom()?, read(terms, value, scope)?));
        }
        let outer = scope.len();
        scope.extend(bound);
        let value = read(terms, body, scope);
        scope.truncate(outer);
        return value;
    }
    let args = rest.iter().map(|arg| read(terms, arg, scope)).collect::<Option<Vec<Term>>>()?;
    let all = |sort| args.iter().all(|&arg| terms.sort(arg) == sort);
    let (conditions, integers) = (all(Sort::Bool), all(Sort::Int));
    Some(match (head.atom()?, &args[..]) {
        ("and", _) if conditions => terms.and(&args),
        ("or", _) if conditions => terms.or(&args),
        ("not", &[x]) if conditions => terms.not(x),
        ("=>", &[x, y]) if conditions => terms.implies(x, y),
        ("=", &[x, y]) if conditions || integers => terms.equal(x, y),
        ("ite", &[c, x, y]) if terms.sort(c) == Sort::Bool && terms.sort(x) == terms.sort(y) => {
            terms.ite(c, x, y)
        }
        _ if !integers => return None,
        ("<=", &[x, y]) | (">=", &[y, x]) => terms.at_most(x, y),
        ("<", &[x, y]) | (">", &[y, x]) => terms.less(x, y),
        ("-", &[x]) => terms.sub(Term::ZERO, x),
        ("-", &[x, y]) => terms.sub(x, y),
        ("+", _) => args.iter().fold(Term::ZERO, |sum, &x| terms.add(sum, x)),
        ("*", _) => args.iter().fold(Term::ONE, |product, &x| terms.mul(product, x)),
        ("div", &[x, y]) => terms.div(x, y),
        ("mod", &[x, y]) => terms.rem(x, y),
        _ => return None,
    })
}
