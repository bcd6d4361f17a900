//! What is measured on objects.
