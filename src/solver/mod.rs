//! Finding, installing and running solver processes.
