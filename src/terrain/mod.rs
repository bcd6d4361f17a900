//! What the shape of the ground says about each cell. Heights are in metres.

mod aspect_variation;
mod facing;
mod geomorphons;
mod indices;
mod local;
mod math;
mod position;
mod reclassify;
mod wetness;

pub use facing::facing;
pub use geomorphons::{Geomorphons, LANDFORMS};
pub use indices::{Index, Terrain};
pub use local::{Local, local};
pub use reclassify::{Recode, by_breaks, by_rules, recode};
