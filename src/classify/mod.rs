//! Supervised learners.
