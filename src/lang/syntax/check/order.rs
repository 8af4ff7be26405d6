//! Orders definitions by their uses of each other, without recursing: a chain can be very long.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::lang::syntax::ast::{Ident, Name};

/// Each definition after all that it uses, or else the uses that form a cycle, in order.
pub(super) fn callees_first(
    references: &BTreeMap<Name, Vec<Ident>>,
) -> Result<Vec<&Name>, Vec<&Ident>> {
    let mut order = Vec::new();
    let mut finished: FxHashMap<&Name, bool> = FxHashMap::default();
    for root in references.keys() {
        if finished.contains_key(root) {
            continue;
        }
        finished.insert(root, false);
        // Each definition on the path, and how many of its uses have been followed.
        let mut path = vec![(root, 0)];
        while let Some((name, followed)) = path.last_mut() {
            let Some(used) = references[*name].get(*followed) else {
                finished.insert(name, true);
                order.push(*name);
                path.pop();
                continue;
            };
            *followed += 1;
            match finished.get(&used.node) {
                Some(true) => {}
                Some(false) => {
                    let cycle = path.iter().skip_while(|(name, _)| **name != used.node);
                    return Err(cycle
                        .map(|(name, followed)| &references[*name][followed - 1])
                        .collect());
                }
                None => {
                    finished.insert(&used.node, false);
                    path.push((&used.node, 0));
                }
            }
        }
    }
    Ok(order)
}
