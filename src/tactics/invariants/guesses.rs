//! The kinds of invariant to guess.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Guesses {
    /// The paper's: equalities between the copies of one variable.
    Copies,
    /// Equalities between any two variables.
    Equalities,
    /// Also linear relations and a few bounds of scalars, and closed forms for a loop alone.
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
