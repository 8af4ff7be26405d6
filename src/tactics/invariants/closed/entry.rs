//! The values that the input alone decides, on entry to each fused loop.

use rustc_hash::FxHashMap;

use crate::core::{Executor, Hooks, Loop, Symbol, Term, Terms, Unbound, Var, mentioned};
use crate::effort::guessing::SIMPLE;
use crate::kernel::Product;
use crate::lang::budget::{Deadline, OutOfTime};
use crate::tactics::invariants::survey::is_simple;
use crate::tactics::skim::forget;

/// By the position of the pairing, and the variable.
#[derive(Default)]
pub(crate) struct Entries(pub(super) FxHashMap<(usize, Var), Term>);

pub(crate) fn entries(
    terms: &mut Terms,
    product: &Product,
    deadline: Deadline,
) -> Result<Entries, OutOfTime> {
    let mut entries = Entries::default();
    Executor::new(terms, product.names(), Unbound::Input, deadline)
        .run(product.code(), &mut entries)?;
    Ok(entries)
}

impl Hooks for Entries {
    type Error = OutOfTime;

    fn repeat(&mut self, executor: &mut Executor<'_>, repeat: &Loop) -> Result<(), OutOfTime> {
        let Some(fused) = repeat.fused() else {
            forget(executor, repeat);
            return Ok(());
        };
        let (mut used, cond) = (mentioned(&repeat.body), executor.evaluate(&repeat.cond));
        repeat.cond.each_var(&mut |var| _ = used.insert(var));
        let mark = executor.enter(cond);
        for (var, value) in executor.values(used.into_iter()) {
            let varies = |symbol| !matches!(symbol, Symbol::Input(_));
            if is_simple(executor.terms, value, SIMPLE.0)
                && !executor.terms.mentions(&[value], varies)
            {
                self.0.insert((fused, var), value);
            }
        }
        executor.rewind(mark);
        forget(executor, repeat);
        let cond = executor.evaluate(&repeat.cond);
        executor.branch(cond, &repeat.body, self).map(drop)
    }
}
