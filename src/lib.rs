//! A verifier for three-way merges.
//!
//! Given a base program, two variants and their merge, mergeproof proves that the merge keeps both
//! variants' behaviour and invents none, or shows an input on which it does not.
//!
//! Each stage is a call of its own, and its result prints the same on every run, so it can be
//! snapshot-tested. A solver is started only if a goal needs one, and this example needs none.
//!
//! ```
//! use mergeproof::product::Product;
//! use mergeproof::report::Report;
//! use mergeproof::scenario::Scenario;
//! use mergeproof::verify::{Options, Verdict, verify};
//!
//! let scenario = Scenario::parse(
//!     "twice.merge",
//!     "base  { y := 0; out[0] := x; }
//!      a     { x++; y := 0; out[0] := x; }
//!      b     { y := 0; x++; out[0] := x; }
//!      merge { x++; y := 0; x++; out[0] := x; }",
//! )?;
//! assert_eq!(scenario.diff().holes(), 2);
//! assert!(Product::of(&scenario).to_string().contains("x@merge := x@merge + 1;"));
//!
//! let outcome = verify(&scenario, &Options::default())?;
//! let Verdict::Conflict(conflict) = outcome.verdict() else { panic!("the fix is applied twice") };
//! assert_eq!(conflict.output_name(), "out");
//!
//! // In a test of your own, `insta::assert_snapshot!(report)` keeps the whole report in a file.
//! let report = Report::new(&scenario, &outcome).human(false);
//! insta::assert_snapshot!(
//!     report.lines().next().unwrap(),
//!     @"conflict (lost-change): the merge loses the change that both A and B make to out[0]"
//! );
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod certificate;
mod core;
mod effort;
pub mod explain;
pub mod kernel;
mod lang;
mod merge;
pub mod report;
pub mod solver;
pub mod tactics;
#[cfg(test)]
mod testing;
pub mod verify;
pub mod witness;

pub use lang::int::{Int, ParseIntError};
pub use lang::version::Version;
pub use lang::{diagnostic, diff, interp, scenario, syntax};
pub use merge::{git, integrate};

/// The core program: the four versions with no jumps and no shorthand, as the kernel sees them.
pub mod program {
    pub use crate::core::{
        Block, Expr, Fragment, Function, Ghost, Loop, LoopId, LoopName, Names, Operator, Output,
        Procedure, Program, Recursive, Slot, Sort, Stmt, Var,
    };
}

/// The n-way product: one program that runs several versions together.
pub mod product {
    pub use crate::kernel::Product;
}

/// The examples in `docs/architecture.md` are tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/architecture.md")]
struct Architecture;
