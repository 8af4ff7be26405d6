//! The paper's summaries: shared code becomes `y := F_y(x1, .., xn)`.

use rustc_hash::FxHashMap;

use super::dependence::Dependence;
use crate::ir::{Block, Expr, Fragment, Slot, Stmt, each_statement};
use crate::lang::budget::{Deadline, OutOfTime, Ticker};

/// Numbers fragments by their code, so that sharing a symbol never rests on the diff.
pub(crate) struct Summariser {
    /// Fragments so far, by the slots that they mention.
    seen: FxHashMap<Vec<Slot>, Vec<(u32, Block)>>,
    count: u32,
    ticker: Ticker,
}

impl Summariser {
    pub(crate) fn new(deadline: Deadline) -> Summariser {
        Summariser { seen: FxHashMap::default(), count: 0, ticker: deadline.ticker() }
    }

    /// Summarises a run of shared statements. Those that hold an `assume` stay as they are,
    /// because a summary would lose the fact.
    pub(crate) fn summarise(&mut self, run: Block) -> Result<Block, OutOfTime> {
        let (mut out, mut pending) = (Block::new(), Block::new());
        for stmt in run {
            let mut assumes = false;
            each_statement(std::slice::from_ref(&stmt), &mut |inner| {
                assumes |= matches!(inner, Stmt::Assume(_));
            });
            if assumes {
                out.extend(self.fragment(std::mem::take(&mut pending))?);
                out.push(stmt);
            } else {
                pending.push(stmt);
            }
        }
        out.extend(self.fragment(pending)?);
        Ok(out)
    }

    fn fragment(&mut self, body: Block) -> Result<Block, OutOfTime> {
        // A lone jump is no smaller as a summary, only vaguer.
        if let [Stmt::Assign(_, Expr::Bool(_))] = body[..] {
            return Ok(body);
        }
        let effects = Dependence::of(&body, &mut self.ticker)?;
        if effects.is_empty() {
            return Ok(Block::new());
        }
        let slots = super::mentioned(&body).into_iter().map(|var| var.slot()).collect();
        let alike = self.seen.entry(slots).or_default();
        let number = match alike.iter().find(|(_, code)| Stmt::same_block(code, &body)) {
            Some((number, _)) => *number,
            None => {
                self.count += 1;
                alike.push((self.count, body.clone()));
                self.count
            }
        };
        Ok(vec![Stmt::Fragment(Box::new(Fragment { number, effects, body }))])
    }
}
