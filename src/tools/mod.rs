//! The tools. Each is declared once, and every front end is derived from the registry here.

pub mod declare;
mod registry;
mod run;
mod shared;

mod merge_similar;
mod polygonize;
mod segment;

pub use declare::{Arg, Args};
pub use registry::{Entry, describe, find};
pub use run::{Outcome, save};

use registry::Tool;
use run::Run;

/// Every tool, in the order in which menus and manuals list them.
pub const TOOLS: &[Entry] = &[
    Entry::of::<segment::Segment>(),
    Entry::of::<merge_similar::MergeSimilar>(),
    Entry::of::<polygonize::Polygonize>(),
];
