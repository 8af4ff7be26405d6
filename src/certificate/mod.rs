//! Proofs as data: a tree of named rules, with the choices that search made.
//!
//! A certificate claims nothing until [`kernel::check`](crate::kernel::check) accepts it. It names
//! variables and loops as the scenario does, and displays as the text of a proof file.
//!
//! ```
//! use mergeproof::certificate::{Certificate, Rule};
//!
//! let text = "mergeproof proof 1\n\nprove base == merge for out[0] {\n    slice;\n    execute;\n}\n";
//! let certificate = Certificate::parse("small.proof", text)?;
//! assert!(matches!(certificate.lemmas[0].steps[..], [Rule::Slice(_)]));
//! assert_eq!(certificate.to_string(), text);
//! # Ok::<(), mergeproof::diagnostic::InputError>(())
//! ```

mod endings;
mod file;
mod formula;
mod read;
mod read_endings;
mod root;
mod tokens;
mod tree;
mod write;
mod write_endings;

pub use crate::core::LoopName;
pub use endings::{Divergence, EndingClaim, EndingLemma, Ranking, Recurrence, Refutation};
pub use formula::Formula;
pub use root::Certificate;
pub use tree::{
    Callee, Chase, Choice, Claim, Contract, Definition, Descent, Keep, Leaf, Lemma, Pairing, Part,
    Permutation, Position, Relation, Reshape, Returning, Rule, Value, Variable, Wait,
};
pub(crate) use write::commented;
