//! Statistics and learners.
