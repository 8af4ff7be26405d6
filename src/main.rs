//! The `mergeproof` command.

fn main() {}
