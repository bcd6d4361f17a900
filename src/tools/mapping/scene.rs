//! The imagery that is mapped.

use crate::grid::Raster;
use crate::job::Result;
use crate::tools::Run;
use crate::tools::declare::{GeoIn, RasterIn};
use crate::tools::shared::{Area, Frame, Imagery, Objects, Roles};

pub struct Scene {
    pub frame: Frame,
    /// All bands before clipping, with their roles assigned.
    pub whole: Raster<f32>,
    /// The same, clipped.
    pub image: Raster<f32>,
    /// The user's own objects, clipped, with a band per level.
    pub objects: Option<Raster<u32>>,
}

impl Scene {
    pub fn open(
        run: &mut Run,
        images: &[RasterIn],
        objects: Option<&GeoIn>,
        roles: &Roles,
        area: &Area,
    ) -> Result<Self> {
        let imagery = Imagery::open(run, images)?;
        let (frame, objects) = match objects {
            Some(input) => {
                let Objects { frame, labels } = Objects::open(run, input, &imagery, area)?;
                (frame, Some(labels.stored(run.job)?))
            }
            None => (imagery.frame(run, area)?, None),
        };
        let whole = roles.assign(imagery.stack(run, &frame)?)?;
        let image = frame.clip(&whole);
        frame.require_data(run.job, &image)?;
        Ok(Self { frame, whole, image, objects })
    }
}
