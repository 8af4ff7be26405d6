//! The nodes of a certificate that are about how runs end. `docs/total.md` has their meaning.

use super::formula::Formula;
use super::tree::{Callee, Leaf, Returning, Rule};
use crate::core::LoopName;
use crate::lang::interp::Input;
use crate::lang::version::Version;

/// A claim about how runs end, and its derivation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct EndingLemma {
    /// What holds on every input.
    pub claim: EndingClaim,
    /// Rules that keep how each version ends: `slice keeping loops`, and those that reshape a loop.
    pub steps: Vec<Rule>,
    /// The loops that end by themselves. Under [`Leaf::Product`], any other must follow.
    pub rankings: Vec<Ranking>,
    /// Which recursive calls return. They are proved together, by induction.
    pub calls: Vec<Returning>,
    /// The rule that closes what is left.
    pub leaf: Leaf,
}

/// How one version's ending follows from that of others.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EndingClaim {
    /// The version finishes or fails wherever all the given ones finish.
    Ends(Version, Vec<Version>),
    /// The version finishes wherever all the given ones do.
    Finishes(Version, Vec<Version>),
    /// Wherever this variant finishes and base does not, the merge finishes with its outputs.
    Repairs(Version),
}

/// Measures that fall, in lexicographic order, on each trip of a loop but its last.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ranking {
    /// The loop, in each of its copies.
    pub name: LoopName,
    /// Integers, over the variables of the loop's version. All negative values count as one.
    pub measures: Vec<Formula>,
}

/// An input that breaks the total claim, and why each run that goes on for ever does.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refutation {
    /// What is not given is 0.
    pub input: Input,
    /// One for each version that runs for ever.
    pub divergences: Vec<Divergence>,
}

/// That a run comes to a state from which it never leaves a loop, or a call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Divergence {
    /// The loop goes on for ever from this trip, counting all its trips in the run from 1.
    Loop(LoopName, usize, Recurrence),
    /// This recursive call of the run, counting from 1, has inputs that satisfy the facts. Every
    /// such call of the definition makes another.
    Call(Callee, usize, Vec<Formula>),
}

/// Why a loop goes on for ever.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Recurrence {
    /// After this many trips, all that the loop's condition depends on is as it was.
    Period(usize),
    /// These facts and the loop's condition hold, and no trip makes one false.
    Set(Vec<Formula>),
}

impl EndingLemma {
    /// A claim, the steps that lead from it, and the rule that closes the rest, with no rankings.
    pub fn new(claim: EndingClaim, steps: Vec<Rule>, leaf: Leaf) -> EndingLemma {
        EndingLemma { claim, steps, rankings: Vec::new(), calls: Vec::new(), leaf }
    }
}

impl EndingClaim {
    /// The versions that are taken to finish.
    pub fn given(&self) -> &[Version] {
        match self {
            EndingClaim::Ends(_, given) | EndingClaim::Finishes(_, given) => given,
            EndingClaim::Repairs(variant) => std::slice::from_ref(variant),
        }
    }

    /// The versions whose endings are in question.
    pub fn subjects(&self) -> Vec<Version> {
        match self {
            EndingClaim::Ends(version, _) | EndingClaim::Finishes(version, _) => vec![*version],
            EndingClaim::Repairs(_) => vec![Version::Base, Version::Merge],
        }
    }
}

impl Refutation {
    /// That the total claim is broken on `input`.
    pub fn new(input: Input, divergences: Vec<Divergence>) -> Refutation {
        Refutation { input, divergences }
    }
}
