//! Object-based image and terrain analysis.
//!
//! Modules are layered, and each imports only from those listed before it:
//! foundations ([`job`], [`grid`]), algorithms, edges ([`gdal`]), [`tools`], and the C ABI.
//! `docs/architecture.md` explains the whole.

pub mod job;

pub mod grid;

pub mod assess;
pub mod classify;
pub mod features;
pub mod hydrology;
pub mod learn;
pub mod objects;
pub mod terrain;

#[allow(unsafe_code)]
pub mod gdal;
pub mod report;

pub mod tools;

#[allow(unsafe_code)]
pub mod capi;
