//! Why a certificate is not accepted.

use std::fmt;

use crate::certificate::{Callee, EndingClaim, LoopName, Part, Position, Value, Variable};
use crate::lang::budget::OutOfTime;
use crate::lang::int::Int;
use crate::lang::interp::Input;
use crate::lang::syntax::ast::Name;
use crate::lang::version::Version;
use crate::solver::Halt;

/// Why there is no proof.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// A step is wrong or missing, or the solver cannot decide one.
    Rejected(Box<Rejection>),
    /// The check could not be carried out.
    Halted(Halt),
}

/// What is wrong with a certificate, and where.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rejection {
    /// The node, unless the fault is that a lemma is missing.
    pub position: Option<Position>,
    /// The side condition or the obligation that fails.
    pub fault: Fault,
}

/// A side condition that does not hold, or an obligation that was not proved.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Fault {
    /// No lemma, and no two equalities, show these outputs to be conflict-free.
    Unproved(Vec<Variable>),
    /// No version has this variable.
    NoSuchVariable(Variable),
    /// A name in a formula means nothing, for this reason.
    BadName(String),
    /// The goal has no such loop.
    NoSuchLoop(LoopName),
    /// `identical`: the claim is not an equality of two versions with the same code.
    NotIdentical,
    /// `summarise`: it is not the first step.
    SummariseTooLate,
    /// `summarise`: the version has no such run of statements in one block.
    NoSuchRun(Version, usize),
    /// `peel`, `follow`, `sink`, `chase`, `interchange`, `fuse`: the code would be larger or deeper than the limit.
    TooLarge,
    /// `join`, `fuse`: no loop comes after this one in its block.
    NothingToJoin(LoopName),
    /// `join`: the next loop is a follower, and may stop early.
    JoinsAFollower(LoopName),
    /// `join`: the first loop holds summarised code.
    JoinsASummary(LoopName),
    /// `join`, `fuse`: the code after the first loop needs what that leaves in this variable.
    NotIndependent(String),
    /// `interchange`, `fuse`: the loop is not counted, or is no perfect nest of counted loops.
    NotCounted(LoopName),
    /// `interchange`: no loop is inside this one, or its range depends on this one's counter.
    NotRectangular(LoopName),
    /// `interchange`, `fuse`: the version has a follower.
    PermutedTooLate,
    /// `equate`: there is no such value.
    NoSuchValue(Value),
    /// `equate`: the right side is not computed before the left.
    NotYetComputed(Value),
    /// `equate`: one side is an array or a flag, and the other is not.
    DifferentSorts,
    /// `fold`, `reverse`: the loop is inside another.
    NestedFold(LoopName),
    /// `fold`, `reverse`: the loop is not counted, or the variable's step reads another result.
    NotAFold(LoopName, Variable),
    /// `loops`: this loop, or another of its version, is in the pairing already, or in another.
    PairedTwice(LoopName),
    /// `loops`: the loops are not reached together.
    Misaligned,
    /// `loops`: all of them are followers.
    NoLeader,
    /// `wait`: the loop is not in the pairing.
    NotInPairing(LoopName),
    /// `chase`: the loop is not in the pairing, nor the next paired loop of a version that waits.
    NotNext(LoopName),
    /// `chase`: the loop holds another.
    ChasesANest(LoopName),
    /// `wait`, `chase`: the condition reads `@old` or `@all`, which a program cannot.
    GhostInSchedule,
    /// `wait`: the condition reads a flag in which the product notes who waits.
    CircularWait,
    /// `define`: the value reads `@all`, and so is many values.
    ManyValues,
    /// `induction`: the version has no recursive definition of this name.
    NotRecursive(Version, Name),
    /// `induction`: a contract is not about one call, or two of different versions.
    NotOneOrTwoCalls,
    /// `induction`: a contract mentions what is no input or output of its calls.
    NotOfTheCalls(String),
    /// The lemmas about endings do not give the total claim. This one would help.
    NotTotal(EndingClaim),
    /// `show`: the version is among those that are given.
    GivenItself,
    /// `return`: only a lemma about endings can have one call follow another.
    NeedsMeasures,
    /// `show`: the step may drop or hide a loop that does not end.
    LosesEndings,
    /// `show`: only `product` can follow a step or a ranking, and `execute` takes no choices.
    NeedsProduct,
    /// `identical`: the version may stop short, and no given one has the same code for how it ends.
    EndsDifferently,
    /// `rank`, `return`, `diverge`: the formula reads `@old`, `@all`, or a version but this one.
    ForeignName(Version),
    /// `return`, `diverge`: there is no such recursive definition.
    NoSuchCallee(Callee),
    /// `return`: the variable is no input, or no output, of its call.
    NotOfTheCall(Variable),
    /// `diverge`: the run does not make that trip or call.
    NotReached,
    /// `period`: the loop is left, or its state is another.
    NoRepeat,
    /// `diverge`: a fact is false at that trip or call.
    OutsideTheSet,
    /// There is no refutation, or its input does not break the total claim.
    NotRefuted,
    /// The solver found a state that breaks the obligation.
    Refuted(Obligation, Box<Counterexample>),
    /// The solver could not decide the obligation. It may have a state that seems to break it.
    Undecided(Obligation, Option<Box<Counterexample>>),
}

/// What a rule leaves to be proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Obligation {
    /// The final states satisfy the claims.
    Postcondition,
    /// An invariant holds when its loop is entered.
    Initiation,
    /// A trip keeps an invariant true.
    Consecution,
    /// Two values are equal, on every path.
    Equality,
    /// Two steps of a fold commute, or two trips that change places.
    Commutation,
    /// A contract holds of a call, if it does of the calls that that makes.
    Induction,
    /// A call returns if the smaller ones do.
    Descent,
    /// A call in a recurrent set makes another.
    Recurrence,
    /// Under audit, a rewrite kept a term's value.
    Rewrite,
}

/// A state that breaks an obligation. It obeys what the proof knows, and no run need reach it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Counterexample {
    /// Expressions and their values: before the trip, on entry, or at the start.
    pub before: Vec<(String, Int)>,
    /// Expressions and their values after the trip, or at the end.
    pub after: Vec<(String, Int)>,
    /// The input that it starts from.
    pub input: Option<Input>,
}

impl Error {
    /// Places a rejection that has no place yet.
    pub(super) fn at(mut self, part: Part) -> Error {
        if let Error::Rejected(rejection) = &mut self {
            rejection.position.get_or_insert(Position { lemma: 0, part });
        }
        self
    }

    /// Places a rejection, wherever it was.
    pub(super) fn moved_to(mut self, part: Part) -> Error {
        if let Error::Rejected(rejection) = &mut self {
            rejection.position = Some(Position { lemma: 0, part });
        }
        self
    }

    pub(crate) fn in_lemma(mut self, lemma: usize) -> Error {
        if let Error::Rejected(rejection) = &mut self {
            rejection.position.iter_mut().for_each(|position| position.lemma = lemma);
        }
        self
    }
}

impl Fault {
    pub(super) fn at(self, part: Part) -> Error {
        Error::from(self).at(part)
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Error {
        Error::Rejected(Box::new(Rejection { position: None, fault }))
    }
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Error {
        Error::Halted(halt)
    }
}

impl From<OutOfTime> for Error {
    fn from(_: OutOfTime) -> Error {
        Error::Halted(Halt::OutOfTime)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Rejected(rejection) => rejection.fault.fmt(f),
            Error::Halted(halt) => halt.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

/// Completes "it is not so that".
impl fmt::Display for Obligation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Obligation::Postcondition => "the claim holds at the end",
            Obligation::Initiation => "the invariant holds on entry to the loop",
            Obligation::Consecution => "the invariant survives a trip through the loop",
            Obligation::Equality => "the two values are always equal",
            Obligation::Commutation => "the steps of the loop commute",
            Obligation::Induction => "the contract holds of a call if it holds of the inner calls",
            Obligation::Descent => "each such call returns",
            Obligation::Recurrence => "each such call makes another",
            Obligation::Rewrite => "rewriting kept the value of a term",
        })
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::Unproved(outputs) => {
                write!(f, "the lemmas do not show that `{}` is conflict-free", outputs[0])?;
                if outputs.len() > 1 { write!(f, ", nor {} more", outputs.len() - 1) } else { Ok(()) }
            }
            Fault::NoSuchVariable(variable) => write!(f, "no version has `{variable}`"),
            Fault::BadName(reason) => f.write_str(reason),
            Fault::NoSuchLoop(name) => write!(f, "there is no loop {name} at this point of the proof"),
            Fault::NotIdentical => f.write_str("this is no equality of two versions with the same code"),
            Fault::SummariseTooLate => f.write_str("`summarise` can only be the first step"),
            Fault::NoSuchRun(version, first) => {
                write!(f, "{version} has no such run in one block from statement {first}")
            }
            Fault::TooLarge => f.write_str("this step makes the program too large or too deep"),
            Fault::NothingToJoin(name) => write!(f, "no loop comes after {name} in its block"),
            Fault::JoinsAFollower(name) => write!(f, "the loop after {name} is a follower"),
            Fault::JoinsASummary(name) => write!(f, "{name} holds summarised code, and cannot be joined"),
            Fault::NotIndependent(variable) => {
                write!(f, "the code after the first loop needs the value that it leaves in `{variable}`")
            }
            Fault::NotCounted(name) => write!(
                f,
                "{name} is no perfect nest of counted loops: each must end its trip by stepping its counter, and only the innermost may do other work"
            ),
            Fault::NotRectangular(name) => write!(f, "{name} holds no loop whose range is the same on each of its trips"),
            Fault::PermutedTooLate => f.write_str("`interchange` and `fuse` must come before `follow` and `sink`"),
            Fault::NotNext(name) => write!(f, "{name} is not the next paired loop of its version at this point"),
            Fault::ChasesANest(name) => write!(f, "{name} holds a loop, and cannot chase"),
            Fault::NoSuchValue(value) => write!(f, "there is no value `{value}`"),
            Fault::NotYetComputed(value) => write!(f, "`{value}` has not been computed at that point"),
            Fault::DifferentSorts => f.write_str("the two values are of different kinds"),
            Fault::NestedFold(name) => write!(f, "{name} is inside another loop, and is no fold"),
            Fault::NotAFold(name, variable) => write!(
                f,
                "{name} is no fold for `{variable}`: it must count in unit steps, and update `{variable}` from counters and itself"
            ),
            Fault::PairedTwice(name) => write!(f, "{name} is paired twice, or with its own version"),
            Fault::Misaligned => f.write_str(
                "these loops are not reached together: pairings must keep each version's order, and loops around them must be paired too",
            ),
            Fault::NoLeader => f.write_str("these loops are all followers, so none would make a trip"),
            Fault::NotInPairing(name) => write!(f, "{name} is not one of these loops"),
            Fault::GhostInSchedule => f.write_str("a wait or a chase cannot depend on `@old` or `@all`"),
            Fault::CircularWait => f.write_str("a wait cannot read the flag that says who waits"),
            Fault::ManyValues => f.write_str("a definition cannot depend on `@all`"),
            Fault::NotRecursive(version, name) => write!(f, "{version} has no recursive `{name}`"),
            Fault::NotOneOrTwoCalls => f.write_str("a contract is about one call, or two of different versions"),
            Fault::NotOfTheCalls(name) => write!(f, "`{name}` is no input or output of these calls"),
            Fault::NotTotal(claim) => write!(f, "the lemmas do not show that the merge is total: they lack `show {claim}`"),
            Fault::GivenItself => f.write_str("a version cannot be given in a claim about how it ends"),
            Fault::NeedsMeasures => f.write_str("a call can follow another only in a `show` lemma: give measures with `by`"),
            Fault::LosesEndings => f.write_str("this step may lose a run that does not end: only `slice keeping loops` and the rules that reshape a loop are allowed here"),
            Fault::NeedsProduct => f.write_str("after a step or a ranking the rule must be `product`, and `execute` takes no choices here"),
            Fault::EndsDifferently => f.write_str("no given version has the same code for all that decides how this one ends"),
            Fault::ForeignName(version) => write!(f, "this formula can read only the variables of {version}"),
            Fault::NoSuchCallee(callee) => write!(f, "there is no recursive definition `{callee}`"),
            Fault::NotOfTheCall(variable) => write!(f, "`{variable}` is no such input or output of its call"),
            Fault::NotReached => f.write_str("on this input the run does not get that far"),
            Fault::NoRepeat => f.write_str("the state does not come back after that many trips"),
            Fault::OutsideTheSet => f.write_str("an invariant is false at that point of the run"),
            Fault::NotRefuted => f.write_str("this shows no input that breaks the total claim"),
            Fault::Refuted(obligation, _) => write!(f, "it does not follow that {obligation}"),
            Fault::Undecided(obligation, _) => write!(f, "the solver cannot decide whether {obligation}"),
        }
    }
}
