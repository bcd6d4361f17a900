//! How well a map agrees with a reference.

mod confusion;
mod crossing;
mod overlap;
mod patches;

pub use confusion::{ClassAccuracy, Confusion};
pub use crossing::{Crossing, Meeting};
pub use overlap::{Agreement, Overlap, overlaps};
pub use patches::Patches;
