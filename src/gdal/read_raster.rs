//! Reads rasters from files, on any thread, and from a host's open dataset, on the host's thread.

use super::api::{Handle, api};
use super::crs;
use super::handle::{Dataset, RASTER, data_type, text, texts};
use super::trap::{Trap, unreadable};
use crate::grid::{
    Band, Class, Encoded, Encoding, Grid, Reuse, Role, SampleType, Slabs, TILE, Window,
};
use crate::job::{Error, Job, Result};
use crate::report::palette;
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::{Arc, Mutex};

const ALPHA: u32 = 6;
/// Flags of `GDALGetMaskFlags`: a mask that only repeats "all valid", alpha or nodata is not read.
const IMPLIED_MASK: c_int = 0x01 | 0x04 | 0x08;
const SHARED_MASK: c_int = 0x02;

/// What is read for each slab: these bands, alpha last, then the masks of those bands.
struct Plan {
    name: String,
    bands: Vec<c_int>,
    masks: Vec<c_int>,
    sample: SampleType,
}

struct Header {
    plan: Arc<Plan>,
    grid: Grid,
    bands: Vec<Band>,
    encodings: Vec<Encoding>,
    block: [usize; 2],
    notes: Vec<String>,
}

pub(super) fn from_file(job: &Job, dataset: Dataset, path: &str, reuse: Reuse) -> Result<Encoded> {
    // SAFETY: a live dataset with bands.
    let header = unsafe { Header::read(dataset.raw(), path)? };
    let plan = header.plan.clone();
    // A dataset serves one thread at a time, so each reader opens its own, and they decompress at once.
    let idle = Mutex::new(vec![dataset]);
    Ok(header.into_raster(job, reuse, move |_, window, bytes| {
        let spare = idle.lock().unwrap().pop();
        let dataset = spare
            .map_or_else(|| Dataset::open(&plan.name, RASTER, &[], unreadable(&plan.name)), Ok)?;
        // SAFETY: the dataset that the plan was made from, or the same file again.
        unsafe { plan.read(dataset.raw(), window, bytes, true)? };
        idle.lock().unwrap().push(dataset);
        Ok(())
    }))
}

/// A `GDALDatasetH` that the host owns.
#[derive(Clone, Copy)]
pub struct HostDataset(usize);

impl HostDataset {
    /// # Safety
    /// `dataset` stays open while jobs use this, and belongs to the GDAL that holds `function`.
    pub unsafe fn new(dataset: *mut c_void, function: *const c_void) -> Result<Self> {
        api(Some(function as usize))?;
        Ok(Self(dataset as usize))
    }

    /// The raster, and the files that it is read from. It can be read only during `job`.
    pub fn open(self, job: &Job, reuse: Reuse) -> Result<(Encoded, Vec<std::path::PathBuf>)> {
        // SAFETY: promised to `new`, and this runs on the host's thread.
        let (header, files) = job.on_caller(move || unsafe {
            let (gdal, raw) = (Trap::new()?, self.0 as Handle);
            let name = text(gdal.GDALGetDescription(raw));
            let header =
                Header::read(raw, if name.is_empty() { "the open dataset" } else { &name })?;
            Ok((header, super::open::files(&gdal, raw)))
        })?;
        let plan = header.plan.clone();
        let raster = header.into_raster(job, reuse, move |job, window, bytes| {
            let (plan, mut lent) = (plan.clone(), std::mem::take(bytes));
            // SAFETY: as above. The host's cached blocks may hold its edits, so they stay.
            *bytes = job.on_caller(move || unsafe {
                plan.read(self.0 as Handle, window, &mut lent, false).map(|()| lent)
            })?;
            Ok(())
        });
        Ok((raster, files))
    }
}

impl Header {
    unsafe fn read(dataset: Handle, name: &str) -> Result<Self> {
        let gdal = Trap::new()?;
        let mut notes = Vec::new();
        // SAFETY: getters of the caller's live dataset, with band numbers up to its count.
        unsafe {
            let band = |number| gdal.GDALGetRasterBand(dataset, number);
            let (alpha, data): (Vec<_>, Vec<_>) = (1..=gdal.GDALGetRasterCount(dataset))
                .partition(|&number| gdal.GDALGetRasterColorInterpretation(band(number)) == ALPHA);
            if data.is_empty() {
                return Err(Error::Input(format!("{name} has no band with data")));
            }
            if let Some(number) = alpha.first() {
                notes.push(format!(
                    "Band {number} of {name} is alpha: it only says where there is data."
                ));
            }
            let (mut masks, mut bands, mut encodings, mut samples) =
                (Vec::new(), Vec::new(), Vec::new(), Vec::new());
            let read: Vec<_> = data.iter().chain(alpha.first()).copied().collect();
            for &number in &data {
                let flags = gdal.GDALGetMaskFlags(band(number));
                let mut mask = alpha.first().map(|_| data.len());
                if flags & IMPLIED_MASK == 0 {
                    if flags & SHARED_MASK == 0 || masks.is_empty() {
                        masks.push(number);
                    }
                    mask = Some(read.len() + masks.len() - 1);
                }
                let (described, encoding, sample) = describe(&gdal, band(number), name)?;
                bands.push(described);
                encodings.push(Encoding { mask, ..encoding });
                samples.push(sample);
            }
            let sample = if samples.iter().all(|&sample| sample == samples[0]) {
                samples[0]
            } else {
                SampleType::F64
            };

            let size = [gdal.GDALGetRasterXSize(dataset), gdal.GDALGetRasterYSize(dataset)]
                .map(|side| side as usize);
            let mut transform = [0.0; 6];
            if gdal.GDALGetGeoTransform(dataset, transform.as_mut_ptr()) != 0 {
                if gdal.GDALGetGCPCount(dataset) > 0 {
                    return Err(Error::Input(format!(
                        "{name} is placed by control points only; warp it to a grid first, with gdalwarp"
                    )));
                }
                // Where QGIS and ArcGIS draw a plain picture.
                transform = Grid::plain(1, 1).transform;
            }
            let grid = crs::grid(
                name,
                size,
                transform,
                crs::export(&gdal, gdal.GDALGetSpatialRef(dataset)),
            )?;
            let (mut width, mut height) = (0, 0);
            gdal.GDALGetBlockSize(band(data[0]), &mut width, &mut height);
            let plan = Arc::new(Plan { name: name.into(), bands: read, masks, sample });
            Ok(Self {
                plan,
                grid,
                bands,
                encodings,
                block: [width, height].map(|side| side.max(1) as usize),
                notes,
            })
        }
    }

    fn into_raster(
        self,
        job: &Job,
        reuse: Reuse,
        load: impl Fn(&Job, Window, &mut Vec<u8>) -> Result<()> + Send + Sync + 'static,
    ) -> Encoded {
        let Self { plan, grid, bands, encodings, block, notes } = self;
        notes.into_iter().for_each(|note| job.note(note));
        // Whole blocks, so that none is decompressed twice.
        let slab = block.map(|side| TILE.next_multiple_of(side));
        let planes =
            Arc::new(Slabs::new(&grid, slab, plan.bands.len() + plan.masks.len(), reuse, load));
        Encoded {
            name: plan.name.clone(),
            grid: grid.into(),
            bands,
            sample: plan.sample,
            encodings,
            planes,
        }
    }
}

unsafe fn describe(gdal: &Trap, band: Handle, name: &str) -> Result<(Band, Encoding, SampleType)> {
    // SAFETY: getters of the caller's live band.
    unsafe {
        let signed = text(gdal.GDALGetMetadataItem(
            band,
            c"PIXELTYPE".as_ptr(),
            c"IMAGE_STRUCTURE".as_ptr(),
        ));
        let sample = match gdal.GDALGetRasterDataType(band) {
            1 if signed == "SIGNEDBYTE" => SampleType::I8,
            1 => SampleType::U8,
            2 => SampleType::U16,
            3 | 14 => SampleType::I16,
            4 => SampleType::U32,
            5 => SampleType::I32,
            6 | 15 => SampleType::F32,
            7 | 12 | 13 => SampleType::F64,
            _ => {
                return Err(Error::Input(format!(
                    "{name} holds complex numbers; take their amplitude first"
                )));
            }
        };
        let mut declared = 0;
        let nodata = gdal.GDALGetRasterNoDataValue(band, &mut declared);
        let nodata = if sample == SampleType::F32 { f64::from(nodata as f32) } else { nodata };
        let encoding = Encoding {
            nodata: (declared != 0).then_some(nodata),
            scale: gdal.GDALGetRasterScale(band, null_mut()),
            offset: gdal.GDALGetRasterOffset(band, null_mut()),
            mask: None,
        };
        let name = text(gdal.GDALGetDescription(band));
        let role = Role::from_name(&name).or(match gdal.GDALGetRasterColorInterpretation(band) {
            3 => Some(Role::Red),
            4 => Some(Role::Green),
            5 => Some(Role::Blue),
            19 => Some(Role::RedEdge),
            20 => Some(Role::Nir),
            _ => None,
        });
        Ok((
            Band {
                name,
                unit: text(gdal.GDALGetRasterUnitType(band)),
                role,
                classes: classes(gdal, band),
            },
            encoding,
            sample,
        ))
    }
}

/// The categories that have a name. Those that the band gives no colour get one of ours.
unsafe fn classes(gdal: &Trap, band: Handle) -> Vec<Class> {
    // SAFETY: getters of the caller's live band; GDAL checks the index, and sets four numbers.
    unsafe {
        let names = (0..).zip(texts(gdal.GDALGetRasterCategoryNames(band)));
        let mut classes = palette::legend(names.filter(|(_, name)| !name.trim().is_empty()));
        let table = gdal.GDALGetRasterColorTable(band);
        for class in classes.iter_mut().filter(|_| !table.is_null()) {
            let mut entry = [0i16; 4];
            if gdal.GDALGetColorEntryAsRGB(table, class.code, entry.as_mut_ptr().cast()) != 0 {
                class.colour = [0, 1, 2].map(|channel| entry[channel] as u8);
            }
        }
        classes
    }
}

impl Plan {
    /// With `forget`, the blocks leave GDAL's cache again: they would count twice against the budget.
    unsafe fn read(
        &self,
        dataset: Handle,
        window: Window,
        bytes: &mut Vec<u8>,
        forget: bool,
    ) -> Result<()> {
        let gdal = Trap::new()?;
        let plane = window.cells() * self.sample.bytes();
        bytes.resize(plane * (self.bands.len() + self.masks.len()), 0);
        let (data, masks) = bytes.split_at_mut(plane * self.bands.len());
        let [x, y, w, h] =
            [window.x, window.y, window.width, window.height].map(|value| value as c_int);
        let (sample, count) = (data_type(self.sample), self.bands.len() as c_int);
        // SAFETY: the buffers hold exactly the planes asked for, and GDAL checks the window and bands.
        let status = unsafe {
            let numbers = self.bands.as_ptr().cast_mut();
            let mut status = gdal.GDALDatasetRasterIO(
                dataset,
                0,
                x,
                y,
                w,
                h,
                data.as_mut_ptr().cast(),
                w,
                h,
                sample,
                count,
                numbers,
                0,
                0,
                0,
            );
            gdal.check(status == 0, unreadable(&self.name))?;
            let mut used: Vec<_> =
                self.bands.iter().map(|&number| gdal.GDALGetRasterBand(dataset, number)).collect();
            for (&number, out) in self.masks.iter().zip(masks.chunks_mut(plane)) {
                let mask = gdal.GDALGetMaskBand(gdal.GDALGetRasterBand(dataset, number));
                status |= gdal.GDALRasterIO(
                    mask,
                    0,
                    x,
                    y,
                    w,
                    h,
                    out.as_mut_ptr().cast(),
                    w,
                    h,
                    sample,
                    0,
                    0,
                );
                used.push(mask);
            }
            for band in used.into_iter().filter(|_| forget) {
                gdal.GDALFlushRasterCache(band);
            }
            status
        };
        gdal.check(status == 0, unreadable(&self.name))
    }
}
