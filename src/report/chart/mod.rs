//! Charts. Marks are placed in percent of their box and text is set by the browser, so a chart
//! takes any width while its labels keep their size.

mod axis;
mod lines;
mod rose;
mod rows;

pub(super) use axis::round_below;
pub use lines::Lines;
pub use rose::Rose;
pub use rows::{Bars, Boxes, Spread};
