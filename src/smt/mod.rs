//! SMT-LIB and solvers.
