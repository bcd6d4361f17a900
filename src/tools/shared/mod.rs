//! Options and stages that several tools have in common.

mod dem;
mod frame;
mod imagery;
mod regions;

pub use dem::{Dem, Elevation};
pub use frame::{Area, Frame};
pub use imagery::{Imagery, Weighting};
pub use regions::{Level, Objects, Regions};

/// "1,234 objects", for the lines that users read.
pub fn counted(count: usize, noun: &str) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{} {noun}{}", groups.join(","), if count == 1 { "" } else { "s" })
}
