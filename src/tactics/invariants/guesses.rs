//! The kinds of invariant to guess.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Guesses {
    /// The paper's: equalities between the copies of one variable.
    Copies,
    /// Equalities between any two variables.
    Equalities,
    /// For a loop alone: also bounds, and closed forms of what it computes.
    Closed,
    /// Also linear relations between cells and calls, in each phase and each range of cells.
    Linear,
    /// Also under each condition of the program.
    Conditional,
    /// As `Linear`, with products of two variables.
    Polynomial,
    /// As `Linear`, and then whatever Spacer finds.
    Horn,
}
