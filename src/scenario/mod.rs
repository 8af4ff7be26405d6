//! Four versions, loaded from files.
