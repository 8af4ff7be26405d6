//! The nodes of a derivation. In a sentence, code and names stand between backquotes.

use std::fmt;

use crate::kernel::Discharger;
use crate::lang::version::Version;

/// A proof, rule by rule.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Derivation {
    /// The four-way diff: a step for each hole, with each version's edit.
    pub diff: Step,
    /// What the lemmas show together. They are its premises.
    pub conclusion: Step,
}

/// One use of a rule.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The rule's name, as in a proof file where it has one there.
    pub rule: &'static str,
    /// What the rule does here.
    pub text: String,
    /// The versions that a rule which closes a lemma runs.
    pub versions: Vec<Version>,
    /// The source that it covers.
    pub lines: Vec<Lines>,
    /// That code, once for each group of versions that have the same.
    pub code: Vec<Code>,
    /// The variables whose new values are taken as uninterpreted functions.
    pub summaries: Vec<Summary>,
    /// A loop's invariant.
    pub invariant: Vec<Fact>,
    /// The same invariant, in the syntax of hints.
    pub hints: Vec<String>,
    /// What relates the versions before the step. The solver may know more than is listed.
    pub before: Vec<Fact>,
    /// What relates them after it.
    pub after: Vec<Fact>,
    /// What the rule left to be proved.
    pub obligations: Vec<Discharged>,
    /// Whether a long derivation may fold it, as it leaves nothing in doubt.
    pub is_routine: bool,
    /// The steps that it rests on, in the order in which the code runs.
    pub premises: Vec<Step>,
}

/// Consecutive lines of a file, counted from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lines {
    /// The file's name.
    pub file: String,
    /// The first line.
    pub first: usize,
    /// The last line.
    pub last: usize,
}

/// Statements on one line, cut short if they are long.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Code {
    /// The versions that have them.
    pub versions: Vec<Version>,
    /// Empty where they have no statement.
    pub text: String,
}

/// `variable := function(depends_on)`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The versions in which it is this very function.
    pub versions: Vec<Version>,
    /// The variable that the code may modify.
    pub variable: String,
    /// The name that the function has in the derivation.
    pub function: String,
    /// The variables whose values before the code decide the result.
    pub depends_on: Vec<String>,
}

/// Something that is known of the versions' variables.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fact {
    /// All copies of every variable are equal, as at the start.
    SameInput,
    /// All copies of this variable are equal. The second field lists them.
    Agree(String, Vec<String>),
    /// A formula such as `x@a == x@base + 1`. Equalities may be chained.
    Formula(String),
    /// The invariant of the loop just left holds, unless that made no trip.
    Invariant,
}

/// An obligation, and what proved it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Discharged {
    /// What had to be shown.
    pub text: String,
    /// What showed it.
    pub by: Discharger,
}

impl Step {
    pub(super) fn new(rule: &'static str, text: impl Into<String>) -> Step {
        Step { rule, text: text.into(), ..Step::default() }
    }

    /// This step and all below it, each before its premises.
    pub fn steps(&self) -> Vec<&Step> {
        std::iter::once(self).chain(self.premises.iter().flat_map(Step::steps)).collect()
    }
}

impl Discharged {
    /// `rewriting`, `cases` or `solver`.
    pub fn discharger(&self) -> &'static str {
        match self.by {
            Discharger::Rewriting => "rewriting",
            Discharger::Cases => "cases",
            Discharger::Solver => "solver",
        }
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fact::SameInput => f.write_str("all copies are equal"),
            Fact::Agree(_, copies) => f.write_str(&copies.join(" == ")),
            Fact::Formula(formula) => f.write_str(formula),
            Fact::Invariant => f.write_str("the invariant, if a trip was made"),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} := {}({})", self.variable, self.function, self.depends_on.join(", "))
    }
}
