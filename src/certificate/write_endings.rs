//! The lemmas about endings, and refutations, as text.

use std::fmt::{self, Display, Formatter};

use super::endings::{Divergence, EndingClaim, Ranking, Recurrence, Refutation};
use super::formula::Formula;
use super::tree::{Callee, Descent, Returning};
use super::write::list;
use crate::lang::interp::Slot;

fn braced(word: &str, formulas: &[Formula]) -> String {
    let items: String = formulas.iter().map(|formula| format!(" {word} {formula};")).collect();
    if items.is_empty() { ";".to_owned() } else { format!(" {{{items} }}") }
}

impl Display for EndingClaim {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            EndingClaim::Ends(version, _) => write!(f, "{version} ends")?,
            EndingClaim::Finishes(version, _) => write!(f, "{version} finishes")?,
            EndingClaim::Repairs(variant) => return write!(f, "merge repairs as {variant}"),
        }
        if self.given().is_empty() { Ok(()) } else { write!(f, " given {}", list(self.given())) }
    }
}

impl Display for Refutation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "refute total {{")?;
        for (slot, value) in self.input.entries() {
            let place = match slot {
                Slot::Scalar(name) => name.to_string(),
                Slot::ArrayDefault(name) => format!("{name}[*]"),
                Slot::Cell(name, indices) => {
                    indices.iter().fold(name.to_string(), |text, index| format!("{text}[{index}]"))
                }
                Slot::FunctionDefault(name, arity) => format!("{name}({})", list(vec!["*"; arity])),
                Slot::Call(name, args) => format!("{name}({})", list(args)),
            };
            writeln!(f, "    input {place} := {value};")?;
        }
        self.divergences.iter().try_for_each(|divergence| writeln!(f, "    {divergence}"))?;
        writeln!(f, "}}")
    }
}

impl Display for Divergence {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Divergence::Loop(name, trip, Recurrence::Period(trips)) => {
                write!(f, "diverge {name} from {trip} period {trips};")
            }
            Divergence::Loop(name, trip, Recurrence::Set(facts)) => {
                write!(f, "diverge {name} from {trip}{}", braced("invariant", facts))
            }
            Divergence::Call(callee, call, facts) => {
                write!(f, "diverge {callee} from {call}{}", braced("invariant", facts))
            }
        }
    }
}

impl Display for Callee {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.name, self.version)
    }
}

impl Display for Returning {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "return {}", self.callee)?;
        let mut items = Vec::from_iter(self.when.iter().map(|fact| format!("when {fact}")));
        match &self.descent {
            Descent::Measures(measures) => {
                items.extend(measures.iter().map(|it| format!("by {it}")))
            }
            Descent::Follows { leader, inputs, outputs } => {
                write!(f, " follows {leader}")?;
                for (word, pairs) in [("input", inputs), ("output", outputs)] {
                    items.extend(
                        pairs.iter().map(|(own, theirs)| format!("{word} {own} == {theirs}")),
                    );
                }
            }
        }
        f.write_str(" {")?;
        items.iter().try_for_each(|item| write!(f, " {item};"))?;
        f.write_str(" }")
    }
}

impl Display for Ranking {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "rank {}{}", self.name, braced("by", &self.measures))
    }
}
