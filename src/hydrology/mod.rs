//! Where water goes.
