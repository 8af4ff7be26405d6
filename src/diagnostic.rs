//! Errors in the input, with their places.
