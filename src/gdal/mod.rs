//! The only code that reads or writes geodata, through the host's own GDAL.
//!
//! `unsafe` here is calls into GDAL's C API. Handles are owned by the types in `handle`,
//! and every operation runs under a `Trap`, so that GDAL neither prints nor fails unnoticed.

mod api;
mod burn;
pub mod crs;
mod driver;
mod geopackage;
mod handle;
#[cfg(not(feature = "link-gdal"))]
mod locate;
mod open;
mod outputs;
mod read_layer;
mod read_raster;
mod staging;
mod trap;
mod warp;
mod write_layer;
mod write_raster;

pub use burn::Shapes;
pub use open::{Content, Opened, Wanted, open};
pub use outputs::{OutputKind, Outputs};
pub use read_raster::HostDataset;
pub use warp::{Resampling, align, footprint};

/// The release of the GDAL in use, such as "3.6.2". This loads GDAL if need be.
pub fn version() -> crate::job::Result<String> {
    let gdal = trap::Trap::new()?;
    // SAFETY: a constant request; GDAL owns the answer.
    Ok(unsafe { handle::text(gdal.GDALVersionInfo(c"RELEASE_NAME".as_ptr())) })
}
