//! Where water goes: filled surfaces, flow, streams and catchments.
//!
//! Water knows no tiles, so each algorithm has three steps: every tile is solved alone, a small
//! graph of the tiles' rims is solved as a whole, and every tile is finished with what its
//! neighbours send it. `docs/methods/hydrology.md` has the definitions.
//!
//! ```
//! use arpent::grid::{Grid, Raster};
//! use arpent::hydrology::{Flow, fill};
//! use arpent::job::Job;
//!
//! let dem = Raster::from_values(Grid::plain(3, 1), vec![3f32, 2.0, 1.0]);
//! let upstream = Job::run(|job| {
//!     let flow = Flow::over(job, &fill(job, &dem)?)?;
//!     flow.accumulation(job)?.upstream::<i32>().read(job, dem.grid.window())
//! });
//! assert_eq!(upstream, Ok(vec![0, 1, 2]));
//! ```

mod catchments;
mod channels;
mod compass;
mod density;
mod fill;
mod flow;
mod lines;
mod padded;
mod patches;
mod sets;
mod spill;
mod streams;
mod tiling;
mod water;

pub use catchments::{Catchments, Division};
pub use channels::Channels;
pub use fill::fill;
pub use flow::{Accumulation, Flow};
pub use streams::{Link, Streams};
pub use water::Water;

/// What to do when a table of the hydrology does not fit. An extent is no help, since the ground
/// upstream still counts.
const COARSER: &str = "use a larger --cell";
