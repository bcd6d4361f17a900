//! Tests of the tools as users call them. One program, because each costs a link.

mod assessment;
mod classification;
mod command;
mod common;
mod hydrology;
mod inputs;
mod land_parcels;
mod learning;
mod mapping;
mod measuring;
mod objects;
mod outputs;
mod polygons;
mod report;
mod segment;
mod terrain;
