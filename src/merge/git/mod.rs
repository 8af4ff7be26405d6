//! Git repositories: the scenarios in a merge, and setting up the merge driver.

mod blobs;
mod command;
mod commit;
mod driver;
mod error;
mod history;
mod lineage;
mod merge;
mod progress;
mod tree;

pub(crate) use commit::abbreviated;
pub use driver::{Driver, install_driver};
pub use error::Error;
pub(crate) use history::Operation;
pub use merge::{Merge, MergedFile};
