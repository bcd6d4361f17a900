//! Options and stages that several tools have in common.

mod dem;
mod frame;
mod imagery;
mod labels;
mod regions;
mod report;

pub use dem::{Dem, Elevation};
pub use frame::{Area, Frame};
pub use imagery::{Imagery, Roles, Weighting};
pub use labels::{ClassField, Classes, LabelSource, Labels, legend_of};
pub use regions::{Level, Objects, Regions};
pub use report::Reporting;

/// "1,234 objects", for the lines that users read.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", crate::report::format::count(count), if count == 1 { "" } else { "s" })
}
