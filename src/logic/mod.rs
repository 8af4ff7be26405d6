//! Terms and symbolic execution.
