//! The tools. Each is declared once, and every front end is derived from the registry here.

pub mod declare;
mod registry;
mod run;
mod save;
mod shared;

mod assessment;
mod classification;
mod hydrology;
mod learning;
mod mapping;
mod measuring;
mod objects;
mod terrain;
mod workflows;

pub use declare::{Arg, Args};
pub use registry::{Entry, describe, find};
pub use run::Outcome;
pub use save::save;

use registry::Tool;
use run::Run;

/// Every tool, in the order in which menus and manuals list them.
pub fn all() -> impl Iterator<Item = &'static Entry> + Clone {
    [
        objects::TOOLS,
        measuring::TOOLS,
        terrain::TOOLS,
        hydrology::TOOLS,
        learning::TOOLS,
        classification::TOOLS,
        assessment::TOOLS,
        mapping::TOOLS,
        workflows::TOOLS,
    ]
    .into_iter()
    .flatten()
}
