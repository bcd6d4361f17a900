//! Rasters and layers as stages exchange them, and the store that holds their pieces.

mod band;
mod cell;
mod encoded;
mod geometry;
mod layer;
mod raster;
mod slabs;
mod store;
mod tiles;
mod window;
pub mod wkb;

pub use band::{Band, Class, Role, column_names, plain_name};
pub use cell::{Cell, SampleType};
pub use encoded::{Buffer, Encoded, Encoding, Planes, View, Visitor};
pub use geometry::{Crs, Extent, Grid, Ground};
pub use layer::{Batch, Column, Field, FieldType, Layer, Shape};
pub use raster::Raster;
pub use slabs::{Reuse, Slabs};
pub use store::Piece;
pub use tiles::Tile;
pub use window::{TILE, Window};
