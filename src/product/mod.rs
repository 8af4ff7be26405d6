//! The n-way product.
