//! The nodes of a certificate. `docs/proofs.md` has the text and the meaning of each.

use std::ops::RangeInclusive;

use super::formula::Formula;
use crate::core::LoopName;
use crate::lang::int::Int;
use crate::lang::syntax::ast::Name;
use crate::lang::version::Version;

/// Claims about the versions' final states, and their derivation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Lemma {
    /// What holds whenever all the versions that are named finish.
    pub claims: Vec<Claim>,
    /// Rules that each turn the goal into another.
    pub steps: Vec<Rule>,
    /// The rule that closes what is left.
    pub leaf: Leaf,
}

/// A relation between versions, on some outputs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Claim {
    /// What is claimed of each output.
    pub relation: Relation,
    /// The outputs. An array's name stands for every cell.
    pub outputs: Vec<Variable>,
}

/// How the versions' values of an output relate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Relation {
    /// Two versions give the same value, or both fail an `assert`.
    Equal(Version, Version),
    /// The new version fails an `assert`, or else both finish and give the same value.
    Refines {
        /// The version that may fail less often.
        old: Version,
        /// The version that may fail more often.
        new: Version,
    },
    /// The four values have the property of a merge.
    ConflictFree,
}

/// A name, or one cell of an array that is only ever indexed by constants.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    /// The name, with no version.
    pub name: Name,
    /// The cell.
    pub index: Option<Int>,
    /// Whether the cell is written as a text, as in `handlers["parse"]`. That changes no meaning.
    pub is_text: bool,
}

/// A rule that turns a goal into another about simpler or better aligned programs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// Summarises runs of statements, which each version numbers from 1 in the order written.
    Summarise(Vec<(Version, RangeInclusive<usize>)>),
    /// Drops the code that the claims do not depend on.
    Slice(Keep),
    /// Writes a loop in another way, in each of its copies.
    Reshape(LoopName, Reshape),
    /// Runs the trips of counted loops in another order, since those that change places commute.
    Permute(LoopName, Permutation),
    /// From here on, each obligation knows the bodies of its recursive calls to this depth.
    Unfold(usize),
    /// Proves contracts together, by induction on the depth of the calls, for later use.
    Induction(Vec<Contract>),
    /// Proves that calls return, so that a formula may make calls that no version does. Such steps
    /// in a row are proved together.
    Return(Returning),
}

/// What holds of a recursive call, or of two calls of different versions, whenever they return.
/// An input is written `x@old_a`, and an output `x@a`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Contract {
    /// Each version, and its `fn` or `proc`.
    pub calls: Vec<(Version, Name)>,
    /// The premises.
    pub given: Vec<Formula>,
    /// The conclusions.
    pub ensures: Vec<Formula>,
}

/// What a slice keeps besides the statements that reach the outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Keep {
    /// Every `assume`.
    Assumes,
    /// Every `assume` and every loop: all that decides whether the program finishes.
    Termination,
}

/// Another way to write one loop, which aligns better with another version's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reshape {
    /// Makes this many trips before the loop.
    Peel(usize),
    /// Puts before the loop a copy that follows its partner, with this many trips for each.
    Follow(usize),
    /// Puts before the loop a copy that follows the loop nested this deep in its partner.
    Sink(usize),
    /// Runs it together with the next loop of its block, which must not need its results.
    Join,
}

/// Another order for the trips of counted loops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Permutation {
    /// The loop changes places with the one inside it.
    Interchange,
    /// Each of its trips is followed by one of the next loop of its block.
    Fuse,
}

/// A version's recursive definition. It displays as `depth@merge`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Callee {
    /// Its name in the source.
    pub name: Name,
    /// A version that defines it.
    pub version: Version,
}

/// That some calls of a recursive definition return.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Returning {
    /// The definition.
    pub callee: Callee,
    /// What the inputs of those calls satisfy.
    pub when: Vec<Formula>,
    /// Why they return.
    pub descent: Descent,
}

/// What gets smaller from a call to the calls that it makes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Descent {
    /// These measures of its inputs, as in a loop's ranking.
    Measures(Vec<Formula>),
    /// A call of another definition, which is known to return. In each pair the leader's is second.
    Follows {
        /// That definition.
        leader: Callee,
        /// The inputs that the two calls have in common.
        inputs: Vec<(Variable, Variable)>,
        /// The outputs that they then have in common.
        outputs: Vec<(Variable, Variable)>,
    },
}

/// A rule that closes a goal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Leaf {
    /// The versions that are claimed equal have the same code.
    Identical,
    /// Symbolic execution of each version alone, with its loops summarised.
    Execute(Vec<Choice>),
    /// The relational postcondition of the product. Loops that no pairing names are summarised.
    Product(Vec<Pairing>),
}

/// A choice within [`Leaf::Execute`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Choice {
    /// The first value equals the second, which was computed earlier and takes its place.
    Equate(Value, Value),
    /// What this counted loop leaves in the variable is a fold over its indices.
    Fold(LoopName, Variable),
    /// As `Fold`, in the opposite order, since the steps commute.
    Reverse(LoopName, Variable),
}

/// A variable's value after one statement.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    /// The variable.
    pub variable: Variable,
    /// Whose copy of it.
    pub version: Version,
    /// Which of the statements that may write it, from 1. An `if` or a loop counts before its parts.
    pub writer: usize,
}

/// Loops that run together, and their invariant.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Pairing {
    /// At most one of each version.
    pub loops: Vec<LoopName>,
    /// When a loop sits out a trip.
    pub waits: Vec<Wait>,
    /// Other loops that keep up with these.
    pub chases: Vec<Chase>,
    /// Equations of the invariant, which are substituted.
    pub definitions: Vec<Definition>,
    /// The rest of the invariant.
    pub facts: Vec<Formula>,
}

/// A loop sits out a trip while a condition holds, if another can make that trip.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Wait {
    /// The loop that waits.
    pub waiting: LoopName,
    /// A condition on the versions' variables.
    pub cond: Formula,
}

/// A loop of a later pairing makes some of its trips early: on entry to this pairing's loops, and
/// after each of their trips. One of this pairing's own loops makes them on entry only.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Chase {
    /// The loop that makes the trips.
    pub chasing: LoopName,
    /// The most that it makes at a time.
    pub trips: usize,
    /// It makes each only if this condition on the versions' variables holds.
    pub cond: Formula,
}

/// At the head of a loop, a variable equals an expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Definition {
    /// The variable.
    pub variable: Variable,
    /// Whose copy of it.
    pub version: Version,
    /// Whether it is a whole array, which can only equal another.
    pub is_array: bool,
    /// What it equals.
    pub value: Formula,
}

/// A node of a certificate. Every number counts from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Position {
    /// The lemma.
    pub lemma: usize,
    /// The node within it.
    pub part: Part,
}

/// A node of a lemma.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Part {
    /// One of its claims.
    Claim(usize),
    /// One of its steps.
    Step(usize),
    /// An `induction` step, and one of its contracts.
    Contract(usize, usize),
    /// Its leaf.
    Leaf,
    /// One of the leaf's choices.
    Choice(usize),
    /// One of the leaf's pairings.
    Pairing(usize),
    /// A pairing, and one of its waits.
    Wait(usize, usize),
    /// A pairing, and one of its chases.
    Chase(usize, usize),
    /// A pairing, and a part of its invariant, counting the definitions before the facts.
    Conjunct(usize, usize),
}

impl Lemma {
    /// Claims, the steps that lead from them, and the rule that closes the rest.
    pub fn new(claims: Vec<Claim>, steps: Vec<Rule>, leaf: Leaf) -> Lemma {
        Lemma { claims, steps, leaf }
    }
}

impl Claim {
    /// That these outputs have the relation.
    pub fn new(relation: Relation, outputs: Vec<Variable>) -> Claim {
        Claim { relation, outputs }
    }
}

impl Relation {
    /// The versions that it relates.
    pub fn versions(self) -> Vec<Version> {
        match self {
            Relation::Equal(left, right) => vec![left, right],
            Relation::Refines { old, new } => vec![old, new],
            Relation::ConflictFree => Version::ALL.to_vec(),
        }
    }
}

impl Variable {
    /// A scalar, or a whole array.
    pub fn named(name: &str) -> Variable {
        Variable { name: name.into(), index: None, is_text: false }
    }

    /// The name of a variable of a core program.
    pub fn of(names: &crate::core::Names, slot: crate::core::Slot) -> Variable {
        let (name, index) = names.name(slot);
        let is_text = index.is_some_and(|index| names.text(index).is_some());
        Variable { name: name.clone(), index: index.cloned(), is_text }
    }
}

impl Pairing {
    /// These loops in lockstep, with no invariant yet.
    pub fn of(loops: Vec<LoopName>) -> Pairing {
        Pairing { loops, ..Pairing::default() }
    }
}
