//! A whole certificate.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::endings::{EndingLemma, Refutation};
use super::tree::{Lemma, Position};
use crate::lang::source::{Sources, Span};

/// Lemmas that together show every output to be conflict-free.
#[derive(Clone, Debug, Default)]
pub struct Certificate {
    /// Each is checked on its own, so their order does not matter.
    pub lemmas: Vec<Lemma>,
    /// The lemmas about how runs end, for the total claim. In a [`Position`] they count after the others.
    pub endings: Vec<EndingLemma>,
    /// Why the total claim is broken. In a [`Position`] it counts last.
    pub refutation: Option<Refutation>,
    pub(crate) origin: Option<Arc<Origin>>,
}

/// The file that a certificate was read from, and where each node stands in it.
#[derive(Debug)]
pub(crate) struct Origin {
    pub(crate) sources: Arc<Sources>,
    pub(crate) spans: FxHashMap<Position, Span>,
}

impl Certificate {
    /// A certificate of these lemmas.
    pub fn new(lemmas: Vec<Lemma>) -> Certificate {
        Certificate { lemmas, ..Certificate::default() }
    }
}

impl PartialEq for Certificate {
    fn eq(&self, other: &Certificate) -> bool {
        (&self.lemmas, &self.endings, &self.refutation)
            == (&other.lemmas, &other.endings, &other.refutation)
    }
}

impl Eq for Certificate {}
