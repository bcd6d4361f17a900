//! Turns a layer's geometries into cells of a grid.

use super::api::Api;
use super::crs::Transformation;
use super::handle::{Dataset, List, Owned, geometry};
use super::trap::Trap;
use crate::grid::{Band, Crs, Extent, Grid, Layer, Raster, Reuse, TILE};
use crate::job::{Error, Job, Reservation, Result};
use std::ffi::c_int;
use std::ptr::null_mut;
use std::sync::Arc;

/// Wide, because GDAL walks all edges of a polygon for each row of each window.
const WINDOW: [usize; 2] = [8 * TILE, TILE];

struct Shape {
    geometry: Owned,
    extent: Extent,
    row: usize,
    dimension: c_int,
}

/// A layer's geometries in one CRS. Rows with none, or with no place in that CRS, are left out.
pub struct Shapes {
    shapes: Vec<Shape>,
    rows: usize,
    _memory: Reservation,
}

// SAFETY: once loaded, the geometries are only read.
unsafe impl Sync for Shapes {}

impl Shapes {
    pub fn load(job: &Job, layer: &Layer, name: &str, crs: &Option<Crs>) -> Result<Self> {
        let mut transformation = Transformation::between(&layer.crs, crs)
            .map_err(|cause| Error::Input(format!("{name}: {cause}")))?;
        let (mut shapes, mut rows, mut bytes) = (Vec::new(), 0, 0);
        let advice = "give it as a raster";
        let mut memory = job.budget().reserve(0, name, advice)?;
        layer.each(job, |batch| {
            let (gdal, transformation) = (Trap::new()?, transformation.as_mut());
            bytes += batch.wkb.len() + 200 * batch.rows();
            memory.grow_to(bytes, name, advice)?;
            for row in (0..batch.rows()).filter(|&row| !batch.geometry(row).is_empty()) {
                // SAFETY: a new geometry, and four numbers for its envelope.
                unsafe {
                    let geometry = Owned::new(
                        geometry(&gdal, batch.geometry(row))?,
                        Api::OGR_G_DestroyGeometry,
                    );
                    let Some(geometry) =
                        geometry.filter(|geometry| gdal.OGR_G_IsEmpty(geometry.raw) == 0)
                    else {
                        continue;
                    };
                    if transformation
                        .as_ref()
                        .is_some_and(|to| gdal.OGR_G_Transform(geometry.raw, to.0.raw) != 0)
                    {
                        gdal.failure();
                        continue;
                    }
                    let mut sides = [0f64; 4];
                    gdal.OGR_G_GetEnvelope(geometry.raw, sides.as_mut_ptr().cast());
                    let extent = Extent { min: [sides[0], sides[2]], max: [sides[1], sides[3]] };
                    shapes.push(Shape {
                        dimension: gdal.OGR_G_GetDimension(geometry.raw),
                        geometry,
                        extent,
                        row: rows + row,
                    });
                }
            }
            rows += batch.rows();
            Ok(())
        })?;
        Ok(Self { shapes, rows, _memory: memory })
    }

    /// The number of rows in the layer, with those left out.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Whether every shape is a polygon.
    pub fn are_areas(&self) -> bool {
        self.shapes.iter().all(|shape| shape.dimension == 2)
    }

    pub fn has_points(&self) -> bool {
        self.shapes.iter().any(|shape| shape.dimension == 0)
    }

    pub fn extent(&self) -> Option<Extent> {
        Extent::around(self.shapes.iter().flat_map(|shape| shape.extent.corners()))
    }

    /// Reordered by the size of their extents, so that a pond is burnt over the field around it.
    pub fn largest_first(mut self) -> Self {
        let size = |Extent { min, max }| (max[0] - min[0]) * (max[1] - min[1]);
        self.shapes.sort_by(|a, b| size(b.extent).total_cmp(&size(a.extent)));
        self
    }

    /// Each cell gets `labels[row]` of the last polygon over its centre, or line or point in it.
    /// Rows labelled 0 are left out.
    pub fn burn(self, grid: Arc<Grid>, labels: Vec<u32>) -> Raster<u32> {
        Arc::new(self).burn_cells(grid, labels, false)
    }

    /// The same, or with `touched`, the polygons alone into every cell that they touch.
    pub fn burn_cells(
        self: Arc<Self>,
        grid: Arc<Grid>,
        labels: Vec<u32>,
        touched: bool,
    ) -> Raster<u32> {
        let across = grid.width.div_ceil(WINDOW[0]);
        let slot = move |x: usize, y: usize| y / WINDOW[1] * across + x / WINDOW[0];
        let mut near = vec![Vec::new(); across * grid.height.div_ceil(WINDOW[1])];
        for (index, shape) in self.shapes.iter().enumerate() {
            if labels[shape.row] == 0 || (touched && shape.dimension < 2) {
                continue;
            }
            // With no margin, a polygon that only borders the grid touches none of its cells.
            let under =
                grid.window_around(&shape.extent.corners(), if touched { 0.0 } else { 1.0 });
            for part in under.map_or(Vec::new(), |window| window.split(WINDOW[0], WINDOW[1])) {
                near[slot(part.x, part.y)].push(index);
            }
        }
        let burnt = Raster::computed(grid.clone(), vec![Band::default()], move |_, window, out| {
            out.fill(0);
            let shapes = near[slot(window.x, window.y)].iter().map(|&index| &self.shapes[index]);
            let (geometries, values): (Vec<_>, Vec<_>) =
                shapes.map(|shape| (shape.geometry.raw, f64::from(labels[shape.row]))).unzip();
            if geometries.is_empty() {
                return Ok(());
            }
            let (gdal, canvas) =
                (Trap::new()?, Dataset::in_memory(&Grid { crs: None, ..grid.crop(window) }, out)?);
            let options = List::new(&[format!("ALL_TOUCHED={touched}")]);
            // SAFETY: one band, and a value for each live geometry.
            let status = unsafe {
                let (count, geometries, values) =
                    (geometries.len() as c_int, geometries.as_ptr(), values.as_ptr());
                gdal.GDALRasterizeGeometries(
                    canvas.raw(),
                    1,
                    &1,
                    count,
                    geometries,
                    None,
                    null_mut(),
                    values,
                    options.raw(),
                    None,
                    null_mut(),
                )
            };
            gdal.check(status == 0, |cause| {
                Error::Input(format!("cannot rasterise a layer: {cause}"))
            })?;
            canvas.transfer(false, out)
        });
        burnt.cached(WINDOW, Reuse::Often)
    }
}
