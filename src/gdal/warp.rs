//! Puts a raster on another grid.

use super::crs::{self, Transformation};
use super::handle::{Dataset, List};
use super::trap::Trap;
use crate::grid::{Cell, Grid, Raster, Reuse, TILE, Window};
use crate::job::{Error, Result};
use std::ptr::{null, null_mut};
use std::sync::{Arc, Mutex};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Resampling {
    /// For classes, labels and directions.
    Nearest,
    /// For measurements: the mean of whole cells, or else bilinear, as wide as the larger cells.
    Smooth,
}

/// `raster` on `target`. Where cells coincide, values are copied and GDAL is not needed.
pub fn align<T: Cell>(
    raster: &Raster<T>,
    target: &Arc<Grid>,
    resampling: Resampling,
) -> Result<Raster<T>> {
    let same_crs = crs::same(&raster.grid.crs, &target.crs)?;
    if same_crs && let Some(shift) = whole_shift(&raster.grid, target) {
        return Ok(raster.shifted(target.clone(), shift));
    }
    let back = Mutex::new(Transformation::between(&target.crs, &raster.grid.crs)?);
    let ratio = source_cells_per_cell(&raster.grid, target, back.lock().unwrap().as_ref())?;
    let method = match resampling {
        Resampling::Nearest => "near",
        // Over parts of cells, a plain mean would stripe a smooth slope.
        Resampling::Smooth if ratio > 1.5 && (ratio - ratio.round()).abs() < 1e-3 => "average",
        Resampling::Smooth => "bilinear",
    };
    // GDAL's values depend on its window, so the windows depend on the grids alone.
    let side = ((4.0 * TILE as f64 / ratio) as usize).next_power_of_two().clamp(8, 2 * TILE);
    let (source, grid) = (raster.clone(), target.clone());
    let warped = Raster::computed(target.clone(), raster.bands.clone(), move |job, window, out| {
        out.fill(T::NODATA);
        let mut points = lattice(&grid, window);
        if let Some(back) = &*back.lock().unwrap() {
            back.apply(&mut points)?;
        }
        let Some(under) = source.grid.window_around(&points, 3.0 + ratio) else { return Ok(()) };
        let mut values = source.read(job, under)?;
        if !values.iter().any(|value| value.is_valid()) {
            return Ok(());
        }
        let placed = |grid: Grid| if same_crs { Grid { crs: None, ..grid } } else { grid };
        let from = Dataset::in_memory(&placed(source.grid.crop(under)), &mut values)?;
        let to = Dataset::in_memory(&placed(grid.crop(window)), out)?;
        warp(&from, &to, method, ratio)?;
        to.transfer(false, out)
    });
    Ok(warped.cached([side; 2], Reuse::Often))
}

/// The part of `target` that `source` lies over.
pub fn footprint(source: &Grid, target: &Grid) -> Result<Option<Window>> {
    let mut points = lattice(source, source.window());
    let Some(onward) = Transformation::between(&source.crs, &target.crs)? else {
        return Ok(target.window_around(&points, 0.0));
    };
    onward.apply(&mut points)?;
    // The outline of a world map has no sound place in a local CRS, so look from the other side too.
    let own = lattice(target, target.window());
    let mut there = own.clone();
    if let Some(back) = Transformation::between(&target.crs, &source.crs)? {
        back.apply(&mut there)?;
    }
    let covered = |point: [f64; 2]| {
        let [x, y] = source.to_cell(point);
        (0.0..=source.width as f64).contains(&x) && (0.0..=source.height as f64).contains(&y)
    };
    points.extend(
        own.into_iter().zip(there).filter(|&(_, there)| covered(there)).map(|(own, _)| own),
    );
    Ok(target.window_around(&points, 0.0))
}

/// Where the target's first cell is in the source, if their cells coincide.
fn whole_shift(source: &Grid, target: &Grid) -> Option<[isize; 2]> {
    let shift = source.to_cell(target.to_map([0.0; 2])).map(f64::round);
    let coincides = |corner: [f64; 2]| {
        let there = source.to_cell(target.to_map(corner));
        (0..2).all(|axis| (there[axis] - corner[axis] - shift[axis]).abs() < 1e-3)
    };
    let corners = [[0.0; 2], [target.width as f64, 0.0], [0.0, target.height as f64]];
    corners.into_iter().all(coincides).then(|| shift.map(|cells| cells as isize))
}

/// Map points spread over a window, close enough to follow a bent outline.
fn lattice(grid: &Grid, window: Window) -> Vec<[f64; 2]> {
    let along = |start: usize, length: usize| {
        (0..=16).map(move |step| start as f64 + length as f64 * f64::from(step) / 16.0)
    };
    along(window.y, window.height)
        .flat_map(|y| along(window.x, window.width).map(move |x| grid.to_map([x, y])))
        .collect()
}

fn source_cells_per_cell(
    source: &Grid,
    target: &Grid,
    back: Option<&Transformation>,
) -> Result<f64> {
    let [x, y] = [target.width as f64 / 2.0, target.height as f64 / 2.0];
    let mut points = [[x, y], [x + 1.0, y], [x, y + 1.0]].map(|cell| target.to_map(cell));
    if let Some(back) = back {
        back.apply(&mut points)?;
    }
    let [o, a, b] = points.map(|point| source.to_cell(point));
    let ratio = ((a[0] - o[0]) * (b[1] - o[1]) - (a[1] - o[1]) * (b[0] - o[0])).abs().sqrt();
    Ok(if ratio.is_normal() { ratio } else { 1.0 })
}

fn warp(from: &Dataset, to: &Dataset, method: &str, ratio: f64) -> Result<()> {
    let gdal = Trap::new()?;
    // Each band keeps its own nodata, the kernel does not widen with the window's shape,
    // and heights are not shifted between vertical datums.
    let [x, y] = ["X", "Y"].map(|axis| format!("{axis}SCALE={}", 1.0 / ratio.max(1.0)));
    let options = ["UNIFIED_SRC_NODATA=NO", &x, &y].map(|option| ["-wo", option]);
    let arguments =
        List::new(&[&["-r", method, "-wm", "500", "-novshift"], options.as_flattened()].concat());
    // SAFETY: two live datasets; the options are freed after their one use.
    let done = unsafe {
        let options = gdal.GDALWarpAppOptionsNew(arguments.raw(), null_mut());
        let done = !options.is_null()
            && !gdal.GDALWarp(null(), to.raw(), 1, &mut from.raw(), options, null_mut()).is_null();
        gdal.GDALWarpAppOptionsFree(options);
        done
    };
    // PROJ reports single points beyond a projection's reach as failures; those cells have no data.
    if done {
        Ok(())
    } else {
        gdal.check(false, |cause| Error::Input(format!("cannot resample an input: {cause}")))
    }
}
