//! A checked proof as a derivation that a person can follow.
//!
//! Nothing here is trusted, and nothing runs unless it is asked for. The rules and the invariants
//! come from the certificate, and who discharged each obligation from the kernel's record. The
//! facts between steps are worked out again, by executing the code that the kernel checked.
//!
//! ```
//! use mergeproof::explain::Derivation;
//! use mergeproof::scenario::Scenario;
//! use mergeproof::verify::{Options, Verdict, verify};
//!
//! let text = "base { out[0] := x; } a { out[0] := x; } b { out[0] := y; } merge { out[0] := y; }";
//! let scenario = Scenario::parse("take-b.merge", text)?;
//! let outcome = verify(&scenario, &Options::default())?;
//! let Verdict::Verified(proof) = outcome.verdict() else { panic!("it takes B's edit") };
//! let derivation = Derivation::of(&scenario, proof);
//! assert_eq!(derivation.conclusion.premises[0].premises[0].rule, "identical");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod align;
mod derive;
mod endings;
mod facts;
mod loops;
mod obligations;
mod rules;
mod sites;
mod sketch;
mod stated;
mod tree;
mod walk;
mod words;

pub(crate) use derive::derive;
pub use derive::products;
pub(crate) use sketch::{Line, sketch};
pub use tree::{Code, Derivation, Discharged, Fact, Lines, Step, Summary};
pub(crate) use words::listed;
