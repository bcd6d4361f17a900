//! Writes a raster while it is computed: workers fill blocks, and one at a time hands them to GDAL.

use super::api::Handle;
use super::driver::{Driver, key, with_defaults};
use super::handle::{Dataset, List, RASTER, c, c_path, data_type};
use super::outputs::Writing;
use super::trap::{Trap, unwritable};
use crate::grid::{Band, Cell, Grid, Raster, SampleType, TILE, Window};
use crate::job::{Error, Job, Result};
use std::ffi::{c_char, c_int, c_void};
use std::path::Path;
use std::ptr::null;
use std::sync::Mutex;

/// Few formats can mark NaN as no data. This is exact in every float type, and no measurement.
const FINITE_NODATA: f32 = -1_073_741_824.0;

pub(super) fn write<T: Cell>(job: &Job, raster: &Raster<T>, to: &Writing) -> Result<()> {
    let [options, _] = to.driver.options(to.options)?;
    if to.driver.name == "GTiff" {
        return geotiff(job, raster, T::NODATA, to, &to.staged, options);
    }
    if to.driver.name == "GPKG" && raster.bands.len() > 1 {
        return Err(unwritable(to.name)("a GeoPackage raster has one band; use .tif".into()));
    }
    // Most formats can only be made as a copy, so all others go by way of a GeoTIFF.
    let draft = tempfile::tempdir_in(to.staged.parent().expect("a staging folder"));
    let draft = draft.map_err(|cause| unwritable(to.name)(cause.to_string()))?;
    let path = draft.path().join("draft.tif");
    job.expect_passes(2);
    if to.driver.name == "GPKG" {
        geotiff(job, &as_float(raster, to.name), FINITE_NODATA, to, &path, Vec::new())?;
    } else {
        let nodata =
            if T::TYPE.is_float() { T::from_value(FINITE_NODATA.into()).0 } else { T::NODATA };
        let finite = raster.map(move |cell| if cell.is_valid() { cell } else { nodata });
        geotiff(job, &finite, nodata, to, &path, Vec::new())?;
    }
    copy(job, &path, to, options)?;
    check_place(&raster.grid, to)
}

/// Some formats drop a rotation or turn a grid over, and say nothing.
fn check_place(grid: &Grid, to: &Writing) -> Result<()> {
    let staged = to.staged.to_string_lossy();
    let name = if to.driver.name == "GPKG" {
        format!("GPKG:{staged}:{}", to.layer)
    } else {
        staged.into()
    };
    let (copy, mut transform) = (Dataset::open(&name, RASTER, &[], unwritable(to.name))?, [0.0; 6]);
    // SAFETY: a live dataset, and six numbers.
    unsafe { Trap::new()?.GDALGetGeoTransform(copy.raw(), transform.as_mut_ptr()) };
    let written = Grid { transform, ..grid.clone() };
    let stays = |corner: [f64; 2]| {
        (0..2).all(|axis| (grid.to_cell(written.to_map(corner))[axis] - corner[axis]).abs() < 0.05)
    };
    let corners = [[0.0; 2], [grid.width as f64, 0.0], [0.0, grid.height as f64]];
    if *grid == Grid::plain(grid.width, grid.height) || corners.into_iter().all(stays) {
        return Ok(());
    }
    Err(unwritable(to.name)("this format cannot place such a grid; use .tif".into()))
}

/// A GeoPackage has no 32-bit integers, and turns bytes into colours.
fn as_float<T: Cell>(raster: &Raster<T>, name: &str) -> Raster<f32> {
    let (source, name) = (raster.clone(), name.to_string());
    let bands =
        raster.bands.iter().map(|band| Band { classes: Vec::new(), ..band.clone() }).collect();
    Raster::computed(raster.grid.clone(), bands, move |job, window, out: &mut [f32]| {
        for (out, cell) in out.iter_mut().zip(source.read(job, window)?) {
            *out = if cell.is_valid() { cell.into() as f32 } else { FINITE_NODATA };
            if !T::TYPE.is_float() && cell.is_valid() && f64::from(*out) != cell.into() {
                return Err(unwritable(&name)(
                    "a GeoPackage cannot hold such large whole numbers; use .tif".into(),
                ));
            }
        }
        Ok(())
    })
}

fn geotiff<T: Cell>(
    job: &Job,
    raster: &Raster<T>,
    nodata: T,
    to: &Writing,
    path: &Path,
    options: Vec<String>,
) -> Result<()> {
    let mut defaults = vec!["TILED=YES", "BIGTIFF=IF_SAFER", "INTERLEAVE=BAND"];
    if !T::TYPE.is_float() && !options.iter().any(|option| key(option) == "COMPRESS") {
        defaults.extend(["COMPRESS=DEFLATE", "ZLEVEL=1"]);
    }
    let (dataset, block) =
        create(job, raster, nodata, to, path, &with_defaults(options, &defaults))?;
    let grid = &raster.grid;
    let size = [(4 * TILE).next_multiple_of(block[0]), TILE.next_multiple_of(block[1])];
    let spare = Mutex::new(Vec::new());
    let buffer = |len: usize| {
        let mut buffer: Vec<T> = spare.lock().unwrap().pop().unwrap_or_default();
        buffer.resize(len, T::NODATA);
        buffer
    };
    let (bands, block_cells) = (raster.bands.len(), block[0] * block[1]);
    let fill = |&window: &Window| {
        let mut values = buffer(window.cells() * bands);
        raster.read_into(job, window, &mut values)?;
        let parts = window.split(block[0], block[1]);
        let mut blocks = buffer(parts.len() * bands * block_cells);
        let planes = parts
            .iter()
            .flat_map(|&part| values.chunks(window.cells()).map(move |plane| (part, plane)));
        for (out, (part, plane)) in blocks.chunks_mut(block_cells).zip(planes) {
            if part.cells() < block_cells {
                out.fill(T::NODATA);
            }
            for (out, row) in out.chunks_mut(block[0]).zip(window.rows_of(part)) {
                out[..part.width].copy_from_slice(&plane[row]);
            }
        }
        spare.lock().unwrap().push(values);
        Ok((parts, blocks))
    };
    let mut open = Some(dataset);
    job.stream(&grid.window().split(size[0], size[1]), 2, fill, |(parts, mut blocks)| {
        let (gdal, dataset) = (Trap::new()?, open.as_mut().expect("closed below").raw());
        for (index, cells) in blocks.chunks_mut(block_cells).enumerate() {
            let (part, number) = (parts[index / bands], (index % bands + 1) as c_int);
            let [column, row] = [part.x / block[0], part.y / block[1]].map(|value| value as c_int);
            // SAFETY: one whole block of the band's own type.
            let status = unsafe {
                gdal.GDALWriteBlock(
                    gdal.GDALGetRasterBand(dataset, number),
                    column,
                    row,
                    cells.as_mut_ptr().cast(),
                )
            };
            gdal.check(status == 0, unwritable(to.name))?;
        }
        spare.lock().unwrap().push(blocks);
        Ok(())
    })?;
    open.take().expect("open until here").close(unwritable(to.name))
}

/// The new file, described in full, and its block size.
fn create<T: Cell>(
    job: &Job,
    raster: &Raster<T>,
    nodata: T,
    to: &Writing,
    path: &Path,
    options: &[String],
) -> Result<(Dataset, [usize; 2])> {
    let (gdal, grid) = (Trap::new()?, &raster.grid);
    let [width, height, bands] =
        [grid.width, grid.height, raster.bands.len()].map(|value| value as c_int);
    let (driver, mut block) = (Driver::named("GTiff").raw(&gdal)?, [0, 0]);
    // SAFETY: the dataset is new, has these bands, and copies every string.
    let dataset = unsafe {
        let raw = gdal.GDALCreate(
            driver,
            c_path(path).as_ptr(),
            width,
            height,
            bands,
            data_type(T::TYPE),
            List::new(options).raw(),
        );
        let dataset = Dataset::adopt(&gdal, raw, unwritable(to.name))?;
        to.tag(&gdal, raw);
        for (number, band) in (1..).zip(&raster.bands) {
            let raw = gdal.GDALGetRasterBand(raw, number);
            gdal.GDALSetRasterNoDataValue(raw, nodata.into());
            describe(&gdal, raw, band, T::TYPE == SampleType::U8 && bands == 1);
            gdal.GDALGetBlockSize(raw, &mut block[0], &mut block[1]);
        }
        dataset
    };
    // A plain picture gives a plain picture.
    if **grid != Grid::plain(grid.width, grid.height) {
        dataset.place(grid)?;
    }
    gdal.check(true, unwritable(to.name))?;
    gdal.warnings().into_iter().for_each(|warning| job.note(format!("GDAL: {warning}")));
    Ok((dataset, block.map(|side| side as usize)))
}

unsafe fn describe(gdal: &Trap, raw: Handle, band: &Band, has_palette: bool) {
    let classes =
        || band.classes.iter().filter(|class| (0..=i32::from(u16::MAX)).contains(&class.code));
    let mut names = vec![""; classes().map(|class| class.code as usize + 1).max().unwrap_or(0)];
    classes().for_each(|class| names[class.code as usize] = &class.name);
    // SAFETY: setters of the caller's live band, which copy what they are given.
    unsafe {
        gdal.GDALSetDescription(raw, c(&band.name).as_ptr());
        gdal.GDALSetRasterUnitType(raw, c(&band.unit).as_ptr());
        if names.is_empty() {
            return;
        }
        gdal.GDALSetRasterCategoryNames(raw, List::new(&names).raw());
        if has_palette {
            let table = gdal.GDALCreateColorTable(1);
            for class in classes() {
                let [red, green, blue] = class.colour.map(i16::from);
                gdal.GDALSetColorEntry(table, class.code, [red, green, blue, 255].as_ptr().cast());
            }
            gdal.GDALSetRasterColorTable(raw, table);
            gdal.GDALDestroyColorTable(table);
        }
    }
}

fn copy(job: &Job, draft: &Path, to: &Writing, mut options: Vec<String>) -> Result<()> {
    unsafe extern "C" fn carry_on(_: f64, _: *const c_char, job: *mut c_void) -> c_int {
        // SAFETY: the pointer given below.
        unsafe { &*job.cast::<Job>() }.check().is_ok().into()
    }
    let gdal = Trap::new()?;
    let source = Dataset::open(&draft.to_string_lossy(), RASTER, &[], Error::Output)?;
    if to.driver.name == "GPKG" {
        options = with_defaults(options, &[&format!("RASTER_TABLE={}", to.layer)]);
        options.extend(to.staged.exists().then(|| "APPEND_SUBDATASET=YES".into()));
    }
    // SAFETY: live objects, and a job that outlives the call. Strict, so that no value is cut to fit.
    let copy = unsafe {
        let (driver, data) = (to.driver.raw(&gdal)?, std::ptr::from_ref(job).cast_mut().cast());
        let raw = gdal.GDALCreateCopy(
            driver,
            c_path(&to.staged).as_ptr(),
            source.raw(),
            1,
            List::new(&options).raw(),
            Some(carry_on),
            data,
        );
        Dataset::adopt(&gdal, raw, unwritable(to.name))
    };
    job.check()?;
    copy?.close(unwritable(to.name))
}

impl Writing<'_> {
    /// Records what made the output.
    ///
    /// # Safety
    /// `object` is a live dataset or layer.
    pub(super) unsafe fn tag(&self, gdal: &Trap, object: Handle) {
        for (key, value) in &self.tags {
            // SAFETY: the caller's promise; GDAL copies the strings.
            unsafe { gdal.GDALSetMetadataItem(object, c(key).as_ptr(), c(value).as_ptr(), null()) };
        }
    }
}
