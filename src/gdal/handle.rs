//! Owners of GDAL's objects, and C strings in both directions.

use super::api::{Api, Handle};
use super::crs::Srs;
use super::trap::Trap;
use crate::grid::{Cell, Grid, SampleType};
use crate::job::{Error, Result};
use std::ffi::{CStr, CString, c_char, c_int, c_uint};
use std::path::Path;
use std::ptr::{null, null_mut};

/// Flags of `GDALOpenEx`.
pub const UPDATE: c_uint = 0x01;
pub const RASTER: c_uint = 0x02;
pub const VECTOR: c_uint = 0x04;
const VERBOSE: c_uint = 0x40;

/// A GDAL object and the function that frees it.
pub struct Owned {
    pub raw: Handle,
    free: unsafe fn(&Api, Handle),
}

// SAFETY: GDAL's objects may move between threads, as long as one uses them at a time.
unsafe impl Send for Owned {}

impl Owned {
    /// # Safety
    /// `raw` is null, or ours to pass to `free`.
    pub unsafe fn new(raw: Handle, free: unsafe fn(&Api, Handle)) -> Option<Self> {
        if raw.is_null() { None } else { Some(Self { raw, free }) }
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        if let Ok(gdal) = Trap::new() {
            // SAFETY: promised to `new`.
            unsafe { (self.free)(&gdal, self.raw) }
        }
    }
}

pub struct Dataset(Owned);

impl Dataset {
    /// Takes what a GDAL function returned, or the cause of its failure.
    ///
    /// # Safety
    /// `raw` is null, or a dataset that is ours to close.
    pub unsafe fn adopt(
        gdal: &Trap,
        raw: Handle,
        error: impl FnOnce(String) -> Error,
    ) -> Result<Self> {
        let cause = gdal.failure();
        // SAFETY: the caller's promise.
        let owned = unsafe { Owned::new(raw, Api::GDALClose) };
        owned.map(Self).ok_or_else(|| error(cause.unwrap_or_else(|| gdal.warning_as_cause())))
    }

    pub fn open(
        path: &str,
        flags: c_uint,
        options: &[String],
        error: impl FnOnce(String) -> Error,
    ) -> Result<Self> {
        let (gdal, options) = (Trap::new()?, List::new(options));
        // SAFETY: the strings outlive the call, which returns a new dataset.
        unsafe {
            let raw = gdal.GDALOpenEx(
                c(path).as_ptr(),
                flags | VERBOSE,
                null(),
                options.raw().cast(),
                null(),
            );
            Self::adopt(&gdal, raw, error)
        }
    }

    /// A raster in memory that holds a copy of `values`, with `T`'s nodata.
    pub fn in_memory<T: Cell>(grid: &Grid, values: &mut [T]) -> Result<Self> {
        let gdal = Trap::new()?;
        let bands = (values.len() / grid.window().cells()) as c_int;
        let (width, height) = (grid.width as c_int, grid.height as c_int);
        // SAFETY: the dataset is new, and has the bands that are named.
        let dataset = unsafe {
            let driver = gdal.GDALGetDriverByName(c"MEM".as_ptr());
            let raw = gdal.GDALCreate(
                driver,
                c"".as_ptr(),
                width,
                height,
                bands,
                data_type(T::TYPE),
                null_mut(),
            );
            let dataset = Self::adopt(&gdal, raw, Error::Memory)?;
            for band in 1..=bands {
                gdal.GDALSetRasterNoDataValue(gdal.GDALGetRasterBand(raw, band), T::NODATA.into());
            }
            dataset
        };
        dataset.place(grid)?;
        dataset.transfer(true, values)?;
        Ok(dataset)
    }

    /// Sets the geotransform and the CRS.
    pub fn place(&self, grid: &Grid) -> Result<()> {
        let (gdal, mut transform) = (Trap::new()?, grid.transform);
        let crs = grid.crs.as_deref().map(Srs::parse).transpose()?;
        // SAFETY: a live dataset, six numbers, and a CRS that GDAL copies.
        unsafe {
            gdal.GDALSetGeoTransform(self.raw(), transform.as_mut_ptr());
            if let Some(crs) = crs {
                gdal.GDALSetSpatialRef(self.raw(), crs.raw());
            }
        }
        gdal.check(true, Error::Output)
    }

    /// Writes or reads all cells of all bands.
    pub fn transfer<T: Cell>(&self, write: bool, values: &mut [T]) -> Result<()> {
        let (gdal, raw) = (Trap::new()?, self.raw());
        // SAFETY: the buffer's size is checked against the dataset's.
        let status = unsafe {
            let (w, h, bands) = (
                gdal.GDALGetRasterXSize(raw),
                gdal.GDALGetRasterYSize(raw),
                gdal.GDALGetRasterCount(raw),
            );
            assert_eq!(values.len(), w as usize * h as usize * bands as usize);
            let (buffer, sample) = (values.as_mut_ptr().cast(), data_type(T::TYPE));
            gdal.GDALDatasetRasterIO(
                raw,
                write.into(),
                0,
                0,
                w,
                h,
                buffer,
                w,
                h,
                sample,
                bands,
                null_mut(),
                0,
                0,
                0,
            )
        };
        gdal.check(status == 0, Error::Internal)
    }

    pub fn raw(&self) -> Handle {
        self.0.raw
    }

    /// The layers with their names. They live as long as the dataset.
    pub fn layers(&self, gdal: &Trap) -> Vec<(String, Handle)> {
        // SAFETY: indices below the count.
        unsafe {
            let layers = (0..gdal.GDALDatasetGetLayerCount(self.raw()))
                .map(|i| gdal.GDALDatasetGetLayer(self.raw(), i));
            layers
                .filter(|layer| !layer.is_null())
                .map(|layer| (text(gdal.OGR_L_GetName(layer)), layer))
                .collect()
        }
    }

    /// Closes a dataset that was written. This is where a full disk often shows.
    pub fn close(self, error: impl FnOnce(String) -> Error) -> Result<()> {
        let (gdal, raw) = (Trap::new()?, self.raw());
        std::mem::forget(self);
        // SAFETY: ours, and forgotten above.
        unsafe { gdal.GDALClose(raw) };
        gdal.check(true, error)
    }
}

/// A geometry made from well-known binary.
pub fn geometry(gdal: &Trap, wkb: &[u8]) -> Result<Handle> {
    let size = c_int::try_from(wkb.len())
        .map_err(|_| Error::Output("one geometry is larger than 2 GB".into()))?;
    let mut raw = null_mut();
    // SAFETY: GDAL reads no more than `size` bytes.
    let status =
        unsafe { gdal.OGR_G_CreateFromWkb(wkb.as_ptr().cast(), null_mut(), &mut raw, size) };
    gdal.check(status == 0, |cause| Error::Input(format!("a geometry is damaged: {cause}")))?;
    Ok(raw)
}

/// GDAL's number for a sample type. Signed bytes are read as plain ones, which every version has.
pub fn data_type(sample: SampleType) -> c_uint {
    match sample {
        SampleType::U8 | SampleType::I8 => 1,
        SampleType::U16 => 2,
        SampleType::I16 => 3,
        SampleType::U32 => 4,
        SampleType::I32 => 5,
        SampleType::F32 => 6,
        SampleType::F64 => 7,
    }
}

/// C cannot hold a NUL, so one becomes a replacement character rather than the end of the text.
pub fn c(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).expect("no NUL is left")
}

pub fn c_path(path: &Path) -> CString {
    c(&path.to_string_lossy())
}

/// # Safety
/// `pointer` is null, which gives "", or a C string.
pub unsafe fn text(pointer: *const c_char) -> String {
    if pointer.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned()
}

/// # Safety
/// `list` is null, or an array of C strings that ends with null.
pub unsafe fn texts(list: *mut *mut c_char) -> Vec<String> {
    if list.is_null() {
        return Vec::new();
    }
    // SAFETY: the caller's promise.
    unsafe {
        (0..)
            .map(|i| *list.add(i))
            .take_while(|item| !item.is_null())
            .map(|item| text(item))
            .collect()
    }
}

/// A metadata item of a live driver, dataset, band or layer; empty if it has none.
///
/// # Safety
/// `object` is one of those.
pub unsafe fn metadata(gdal: &Api, object: Handle, key: &str) -> String {
    // SAFETY: the caller's promise.
    unsafe { text(gdal.GDALGetMetadataItem(object, c(key).as_ptr(), null())) }
}

/// A list of strings as GDAL takes options.
pub struct List {
    _strings: Vec<CString>,
    pointers: Vec<*mut c_char>,
}

impl List {
    pub fn new(items: &[impl AsRef<str>]) -> Self {
        let strings: Vec<_> = items.iter().map(|item| c(item.as_ref())).collect();
        let pointers =
            strings.iter().map(|item| item.as_ptr().cast_mut()).chain([null_mut()]).collect();
        Self { _strings: strings, pointers }
    }

    pub fn raw(&self) -> *mut *mut c_char {
        self.pointers.as_ptr().cast_mut()
    }
}
