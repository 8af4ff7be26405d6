//! Dependence and slicing.
