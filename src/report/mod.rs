//! Verdicts as text or JSON.
