//! What could not be proved, in the scenario's names.

use crate::core::Program;
use crate::kernel::{Obligation, Product};
use crate::lang::int::Int;
use crate::lang::source::Span;

/// An obligation that was not discharged.
#[derive(Clone, Debug)]
pub(crate) struct Unmet {
    pub(crate) kind: Obligation,
    pub(crate) message: String,
    pub(crate) fact: Option<String>,
    pub(crate) span: Span,
    pub(crate) label: String,
    pub(crate) related: Vec<(Span, String)>,
    /// The state that breaks it: on entry, before the trip, or before the end.
    pub(crate) before: Vec<(String, Int)>,
    /// The state after the trip, or the outputs at the end.
    pub(crate) after: Vec<(String, Int)>,
    /// Whether a real run reaches that state.
    pub(crate) is_reached: bool,
    /// Whether the solver took products and quotients as unknown functions.
    pub(crate) is_approximate: bool,
}

/// What is known to hold at the head of one loop.
#[derive(Clone, Debug)]
pub(crate) struct FoundInvariant {
    pub(crate) span: Span,
    pub(crate) facts: Vec<String>,
    /// How many of the first are simple enough to be what a person would write.
    pub(crate) plain: usize,
}

impl Unmet {
    pub(crate) fn new(kind: Obligation, message: String, (span, label): (Span, &str)) -> Unmet {
        let (fact, related, before, after, is_reached, is_approximate) = Default::default();
        let label = label.to_owned();
        Unmet {
            kind,
            message,
            fact,
            span,
            label,
            related,
            before,
            after,
            is_reached,
            is_approximate,
        }
    }

    /// Introduces the state.
    pub(crate) fn origin(&self) -> &'static str {
        match (self.is_reached, self.is_approximate) {
            (true, _) => "that run has",
            (_, true) => "a state that may break it, with products and quotients left open",
            _ => "a state that breaks it, which no run need reach",
        }
    }
}

/// The place of a fused loop, and words for it.
pub(super) fn loop_in_words(program: &Program, product: &Product, fused: usize) -> (Span, String) {
    let members = &product.loops()[fused].members;
    let (first, sources) = (&members[0], program.scenario.sources());
    let mut words = format!("the loop at line {}", sources.line_column(first.span).0);
    if members.len() == 1 || members.iter().any(|other| other.span != first.span) {
        words += &format!(" of {}", first.version);
    }
    (first.span, words)
}
