//! Building a merge from base, A and B.
