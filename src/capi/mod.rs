//! The C ABI. cbindgen writes `include/arpent.h` from these files, in this order, so the doc
//! comments of exported items are the manual, and are written for C.
//!
//! Pointers arrive as `Option<&T>` and `Option<Box<T>>`, which have the layout of C pointers, so
//! NULL cannot go unchecked. That any other pointer is valid is the caller's side of the contract.

mod context;
mod guard;
mod text;

mod raster;

mod buffer;
mod read;

mod layer;
mod rows;
mod table;

mod args;
mod result;
mod run;
mod tools;
