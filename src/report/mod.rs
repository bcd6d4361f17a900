//! Reports: one HTML file each, which needs no network, script or font.
//!
//! A [`Report`] is built from top to bottom. All text is escaped, so users' names are safe anywhere.
//!
//! ```
//! use arpent::report::{Bars, Lines, Report, Table, Value, palette};
//! let mut report = Report::new("Soil units", "Two classes were found.");
//! report.figures([("Classes", "2".into())]).section("Areas");
//! let mut table = Table::new(["Class", "Share"]);
//! table.row([Value::text("<b>").swatch(palette::class(0)), Value::percent(0.25)]);
//! report.add(table).pair(
//!     Lines::new("Scree plot", "Component", "Eigenvalue").series("", [[1.0, 2.4], [2.0, 0.6]]),
//!     Bars::new("Area", "km²").bar("Loam", 3.5, None),
//! );
//! assert!(report.html().contains("&lt;b&gt;"));
//! ```

mod accuracy;
mod chart;
pub mod format;
mod map;
mod page;
pub mod palette;
mod table;

pub use accuracy::{Accuracy, Amount};
pub use chart::{Bars, Boxes, Lines, Rose, Spread};
pub use map::{Map, Picture};
pub use page::Report;
pub use table::{Table, Value};
