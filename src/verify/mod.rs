//! Scenario in, verdict out.
