//! Numbers that describe each object, for learners and for users' own analyses, and
//! the measures by which a scale is chosen.
//! `docs/methods/features.md` gives the formulas.
//!
//! A [`Recipe`] is fitted to one scene, and [`measure`] applies it to that scene or any other.
//!
//! ```
//! use arpent::{features::{Recipe, Set, Wanted, measure}, grid::{Grid, Raster}, job::Job};
//! let labels = Raster::from_values(Grid::plain(4, 1), vec![1, 1, 2, 2]);
//! let image = Raster::from_values(Grid::plain(4, 1), vec![10.0, 12.0, 200.0, 206.0]);
//! let wanted = Wanted { sets: &[Set::Spectral], levels: 1, texture: &[], terrain: &[] };
//! let table = Job::run(|job| measure(job, &Recipe::fit(job, &image, &wanted)?, &labels, &image, None))?;
//! assert_eq!(table.names()[..2], ["mean_1", "sd_1"]);
//! assert_eq!(table.rows([1])?.as_slice().unwrap()[..2], [203.0, 3.0]);
//! # Ok::<(), arpent::job::Error>(())
//! ```

mod channels;
mod columns;
mod components;
mod context;
mod fitness;
mod hierarchy;
mod layers;
mod moments;
mod recipe;
mod rows;
mod scale;
mod shape;
mod survey;
mod table;
mod texture;
mod tile;

pub use channels::with_directions;
pub use fitness::{Fitness, Match, best_fit, matches};
pub use recipe::{Recipe, Set, Wanted};
pub use scale::{Curve, Reason, Search, estimate_scales};
pub use table::{Table, measure};

const ADVICE: &str = "use fewer objects or a smaller --extent";
