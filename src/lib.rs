//! Object-based image and terrain analysis.
//!
//! Modules are layered, and each imports only from those listed before it:
//! foundations ([`job`], [`grid`]), algorithms, edges ([`gdal`]), [`tools`], and the C ABI.
//! `docs/architecture.md` explains the whole.

pub mod job;

pub mod grid;

pub mod objects;

#[allow(unsafe_code)]
pub mod gdal;

pub mod tools;
