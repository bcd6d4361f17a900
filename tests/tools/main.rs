//! Tests of the tools as users call them. One program, because each costs a link.

mod assessment;
mod classification;
mod common;
mod hydrology;
mod learning;
mod measuring;
mod report;
