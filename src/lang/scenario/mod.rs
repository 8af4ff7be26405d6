//! Four versions, loaded from four files, a directory or a `.merge` file.

mod diff;
mod expectation;
mod load;
mod outputs;
mod sections;
mod versions;

pub use expectation::Expectation;
pub use versions::Scenario;
