//! The table of GDAL's C functions, filled once per process.
#![allow(non_snake_case, clippy::too_many_arguments)]

use crate::job::Result;
use std::ffi::{c_char, c_int, c_uint, c_void};
use std::sync::{Mutex, OnceLock};

pub type Handle = *mut c_void;
type Text = *const c_char;
type List = *mut *mut c_char;
type ConstList = *const *const c_char;
pub type Progress = Option<unsafe extern "C" fn(f64, Text, *mut c_void) -> c_int>;
type Transformer = Option<
    unsafe extern "C" fn(Handle, c_int, c_int, *mut f64, *mut f64, *mut f64, *mut c_int) -> c_int,
>;
type ErrorHandler = Option<unsafe extern "C" fn(c_uint, c_int, Text)>;

/// Four `short`s: red, green, blue and alpha.
type Colour = c_void;
/// Four `double`s: the least and greatest x, then y.
type Envelope = c_void;

/// A value that C takes as a `T`. Releases of GDAL differ in `const` and in the names of opaque
/// types, so one pointer is as good as another; numbers and callbacks must match exactly.
#[cfg(feature = "link-gdal")]
trait PassAs<T> {
    fn pass(self) -> T;
}

#[cfg(feature = "link-gdal")]
const _: () = {
    macro_rules! alike {
        ($([$($generic:ident),*] $from:ty => $to:ty;)*) => {$(
            impl<$($generic),*> PassAs<$to> for $from {
                fn pass(self) -> $to {
                    self as _
                }
            }
        )*};
    }
    alike! {
        [A, B] *const A => *const B;
        [A, B] *const A => *mut B;
        [A, B] *mut A => *const B;
        [A, B] *mut A => *mut B;
        [F] Option<F> => Option<F>;
        [] c_int => c_int;
        [] c_uint => c_uint;
        [] i64 => i64;
        [] f64 => f64;
    }
};

macro_rules! functions {
    ($(fn $name:ident($($argument:ident: $kind:ty),*) $(-> $returns:ty)?;)*) => {
        pub struct Api {
            $($name: unsafe extern "C" fn($($kind),*) $(-> $returns)?,)*
            close: unsafe extern "C" fn(Handle),
        }

        impl Api {
            #[cfg(not(feature = "link-gdal"))]
            fn load(host_function: Option<usize>) -> Result<Self> {
                let library = super::locate::library(host_function)?;
                // SAFETY: these are GDAL's documented signatures, which `link-gdal` builds check.
                unsafe { Ok(Self { $($name: library.function(stringify!($name))?,)* close: library.function("GDALClose")? }) }
            }

            #[cfg(feature = "link-gdal")]
            fn load(_: Option<usize>) -> Result<Self> {
                unsafe extern "C" fn close(dataset: Handle) {
                    // SAFETY: the caller's promise is GDAL's own.
                    unsafe { gdal_sys::GDALClose(dataset) };
                }
                $(unsafe extern "C" fn $name($($argument: $kind),*) $(-> $returns)? {
                    // SAFETY: as above.
                    let _result = (unsafe { gdal_sys::$name($($argument.pass()),*) },);
                    $(PassAs::<$returns>::pass(_result.0))?
                })*
                Ok(Self { $($name,)* close })
            }

            $(pub unsafe fn $name(&self, $($argument: $kind),*) $(-> $returns)? {
                // SAFETY: the caller's promise is GDAL's own.
                unsafe { (self.$name)($($argument),*) }
            })*
        }
    };
}

functions! {
    fn GDALVersionInfo(request: Text) -> Text;
    fn GDALAllRegister();
    fn CPLPushErrorHandlerEx(handler: ErrorHandler, data: *mut c_void);
    fn CPLPopErrorHandler();
    fn CPLGetErrorHandlerUserData() -> *mut c_void;
    fn CSLDestroy(list: List);
    fn VSIFree(memory: *mut c_void);

    fn GDALGetDriverCount() -> c_int;
    fn GDALGetDriver(index: c_int) -> Handle;
    fn GDALGetDriverByName(name: Text) -> Handle;
    fn GDALGetDescription(object: Handle) -> Text;
    fn GDALSetDescription(object: Handle, text: Text);
    fn GDALGetMetadata(object: Handle, domain: Text) -> List;
    fn GDALGetMetadataItem(object: Handle, key: Text, domain: Text) -> Text;
    fn GDALSetMetadataItem(object: Handle, key: Text, value: Text, domain: Text) -> c_uint;

    fn GDALOpenEx(path: Text, flags: c_uint, drivers: ConstList, options: ConstList, siblings: ConstList) -> Handle;
    fn GDALCreate(driver: Handle, path: Text, width: c_int, height: c_int, bands: c_int, sample: c_uint, options: List) -> Handle;
    fn GDALCreateCopy(driver: Handle, path: Text, source: Handle, strict: c_int, options: List, progress: Progress, data: *mut c_void) -> Handle;
    fn GDALGetFileList(dataset: Handle) -> List;
    fn GDALGetRasterXSize(dataset: Handle) -> c_int;
    fn GDALGetRasterYSize(dataset: Handle) -> c_int;
    fn GDALGetRasterCount(dataset: Handle) -> c_int;
    fn GDALGetRasterBand(dataset: Handle, number: c_int) -> Handle;
    fn GDALGetGeoTransform(dataset: Handle, transform: *mut f64) -> c_uint;
    fn GDALSetGeoTransform(dataset: Handle, transform: *mut f64) -> c_uint;
    fn GDALGetGCPCount(dataset: Handle) -> c_int;
    fn GDALGetSpatialRef(dataset: Handle) -> Handle;
    fn GDALSetSpatialRef(dataset: Handle, crs: Handle) -> c_uint;
    fn GDALDatasetRasterIO(dataset: Handle, write: c_uint, x: c_int, y: c_int, width: c_int, height: c_int, buffer: *mut c_void, buffer_width: c_int, buffer_height: c_int, sample: c_uint, count: c_int, bands: *mut c_int, pixel: c_int, line: c_int, plane: c_int) -> c_uint;

    fn GDALRasterIO(band: Handle, write: c_uint, x: c_int, y: c_int, width: c_int, height: c_int, buffer: *mut c_void, buffer_width: c_int, buffer_height: c_int, sample: c_uint, pixel: c_int, line: c_int) -> c_uint;
    fn GDALWriteBlock(band: Handle, column: c_int, row: c_int, block: *mut c_void) -> c_uint;
    fn GDALFlushRasterCache(band: Handle) -> c_uint;
    fn GDALGetBlockSize(band: Handle, width: *mut c_int, height: *mut c_int);
    fn GDALGetRasterDataType(band: Handle) -> c_uint;
    fn GDALGetRasterNoDataValue(band: Handle, found: *mut c_int) -> f64;
    fn GDALSetRasterNoDataValue(band: Handle, value: f64) -> c_uint;
    fn GDALGetRasterScale(band: Handle, found: *mut c_int) -> f64;
    fn GDALGetRasterOffset(band: Handle, found: *mut c_int) -> f64;
    fn GDALGetRasterUnitType(band: Handle) -> Text;
    fn GDALSetRasterUnitType(band: Handle, unit: Text) -> c_uint;
    fn GDALGetRasterColorInterpretation(band: Handle) -> c_uint;
    fn GDALGetMaskFlags(band: Handle) -> c_int;
    fn GDALGetMaskBand(band: Handle) -> Handle;
    fn GDALGetRasterCategoryNames(band: Handle) -> List;
    fn GDALGetRasterColorTable(band: Handle) -> Handle;
    fn GDALGetColorEntryAsRGB(table: Handle, index: c_int, colour: *mut Colour) -> c_int;
    fn GDALSetRasterCategoryNames(band: Handle, names: List) -> c_uint;
    fn GDALCreateColorTable(model: c_uint) -> Handle;
    fn GDALSetColorEntry(table: Handle, index: c_int, colour: *const Colour);
    fn GDALSetRasterColorTable(band: Handle, table: Handle) -> c_uint;
    fn GDALDestroyColorTable(table: Handle);

    fn GDALWarpAppOptionsNew(arguments: List, binary: Handle) -> Handle;
    fn GDALWarpAppOptionsFree(options: Handle);
    fn GDALWarp(path: Text, target: Handle, count: c_int, sources: *mut Handle, options: Handle, misuse: *mut c_int) -> Handle;
    fn GDALRasterizeGeometries(dataset: Handle, band_count: c_int, bands: *const c_int, count: c_int, geometries: *const Handle, transformer: Transformer, transformer_data: *mut c_void, values: *const f64, options: List, progress: Progress, data: *mut c_void) -> c_uint;

    fn OSRNewSpatialReference(wkt: Text) -> Handle;
    fn OSRRelease(crs: Handle);
    fn OSRSetFromUserInput(crs: Handle, text: Text) -> c_uint;
    fn OSRSetAxisMappingStrategy(crs: Handle, strategy: c_uint);
    fn OSRExportToWktEx(crs: Handle, wkt: *mut *mut c_char, options: ConstList) -> c_uint;
    fn OSRIsSame(a: Handle, b: Handle) -> c_int;
    fn OSRIsGeographic(crs: Handle) -> c_int;
    fn OSRCloneGeogCS(crs: Handle) -> Handle;
    fn OSRGetLinearUnits(crs: Handle, name: *mut *mut c_char) -> f64;
    fn OSRGetAngularUnits(crs: Handle, name: *mut *mut c_char) -> f64;
    fn OSRGetTargetLinearUnits(crs: Handle, node: Text, name: *mut *mut c_char) -> f64;
    fn OSRIsVertical(crs: Handle) -> c_int;
    fn OSRGetSemiMajor(crs: Handle, error: *mut c_int) -> f64;
    fn OSRGetSemiMinor(crs: Handle, error: *mut c_int) -> f64;
    fn OCTNewCoordinateTransformation(from: Handle, to: Handle) -> Handle;
    fn OCTDestroyCoordinateTransformation(transformation: Handle);
    fn OCTTransformEx(transformation: Handle, count: c_int, x: *mut f64, y: *mut f64, z: *mut f64, done: *mut c_int) -> c_int;

    fn GDALDatasetGetLayerCount(dataset: Handle) -> c_int;
    fn GDALDatasetGetLayer(dataset: Handle, index: c_int) -> Handle;
    fn GDALDatasetCreateLayer(dataset: Handle, name: Text, crs: Handle, shape: c_uint, options: List) -> Handle;
    fn GDALDatasetDeleteLayer(dataset: Handle, index: c_int) -> c_uint;
    fn GDALDatasetTestCapability(dataset: Handle, capability: Text) -> c_int;
    fn GDALDatasetStartTransaction(dataset: Handle, force: c_int) -> c_uint;
    fn GDALDatasetCommitTransaction(dataset: Handle) -> c_uint;
    fn GDALDatasetRollbackTransaction(dataset: Handle) -> c_uint;
    fn OGR_L_GetName(layer: Handle) -> Text;
    fn OGR_L_GetGeomType(layer: Handle) -> c_uint;
    fn OGR_L_GetSpatialRef(layer: Handle) -> Handle;
    fn OGR_L_GetLayerDefn(layer: Handle) -> Handle;
    fn OGR_L_GetNextFeature(layer: Handle) -> Handle;
    fn OGR_L_CreateField(layer: Handle, field: Handle, approximate: c_int) -> c_uint;
    fn OGR_L_CreateFeature(layer: Handle, feature: Handle) -> c_uint;
    fn OGR_L_SyncToDisk(layer: Handle) -> c_uint;
    fn OGR_FD_GetFieldCount(definition: Handle) -> c_int;
    fn OGR_FD_GetFieldDefn(definition: Handle, index: c_int) -> Handle;
    fn OGR_Fld_Create(name: Text, kind: c_uint) -> Handle;
    fn OGR_Fld_Destroy(field: Handle);
    fn OGR_Fld_GetNameRef(field: Handle) -> Text;
    fn OGR_Fld_GetType(field: Handle) -> c_uint;
    fn OGR_F_Create(definition: Handle) -> Handle;
    fn OGR_F_Destroy(feature: Handle);
    fn OGR_F_SetFID(feature: Handle, id: i64) -> c_uint;
    fn OGR_F_GetGeometryRef(feature: Handle) -> Handle;
    fn OGR_F_SetGeometryDirectly(feature: Handle, geometry: Handle) -> c_uint;
    fn OGR_F_IsFieldSetAndNotNull(feature: Handle, field: c_int) -> c_int;
    fn OGR_F_GetFieldAsInteger64(feature: Handle, field: c_int) -> i64;
    fn OGR_F_GetFieldAsDouble(feature: Handle, field: c_int) -> f64;
    fn OGR_F_GetFieldAsString(feature: Handle, field: c_int) -> Text;
    fn OGR_F_SetFieldNull(feature: Handle, field: c_int);
    fn OGR_F_SetFieldInteger64(feature: Handle, field: c_int, value: i64);
    fn OGR_F_SetFieldDouble(feature: Handle, field: c_int, value: f64);
    fn OGR_F_SetFieldString(feature: Handle, field: c_int, value: Text);
    fn OGR_G_CreateFromWkb(wkb: *const c_void, crs: Handle, geometry: *mut Handle, size: c_int) -> c_uint;
    fn OGR_G_DestroyGeometry(geometry: Handle);
    fn OGR_G_WkbSize(geometry: Handle) -> c_int;
    fn OGR_G_ExportToIsoWkb(geometry: Handle, order: c_uint, wkb: *mut u8) -> c_uint;
    fn OGR_G_FlattenTo2D(geometry: Handle);
    fn OGR_G_HasCurveGeometry(geometry: Handle, only_arcs: c_int) -> c_int;
    fn OGR_G_GetLinearGeometry(geometry: Handle, step: f64, options: List) -> Handle;
    fn OGR_G_GetDimension(geometry: Handle) -> c_int;
    fn OGR_G_IsEmpty(geometry: Handle) -> c_int;
    fn OGR_G_GetEnvelope(geometry: Handle, envelope: *mut Envelope);
    fn OGR_G_Transform(geometry: Handle, transformation: Handle) -> c_uint;
}

impl Api {
    /// Older versions return nothing, so a failure is known only from the error handler.
    pub unsafe fn GDALClose(&self, dataset: Handle) {
        // SAFETY: the caller's promise is GDAL's own.
        unsafe { (self.close)(dataset) }
    }
}

static API: OnceLock<Api> = OnceLock::new();

/// The table. `host_function` is the address of any function in the GDAL that the host uses.
pub fn api(host_function: Option<usize>) -> Result<&'static Api> {
    static LOADING: Mutex<()> = Mutex::new(());
    if API.get().is_none() {
        let _alone = LOADING.lock();
        if API.get().is_none() {
            let api = Api::load(host_function)?;
            // SAFETY: no arguments. A host that has drivers has chosen them, so they stay as they are.
            unsafe {
                if api.GDALGetDriverCount() == 0 {
                    api.GDALAllRegister();
                }
            }
            API.get_or_init(|| api);
        }
    }
    let api = API.get().expect("just set");
    #[cfg(not(feature = "link-gdal"))]
    if host_function.is_some() {
        // SAFETY: the address is only compared.
        let theirs: usize =
            unsafe { super::locate::library(host_function)?.function("GDALAllRegister")? };
        if theirs != api.GDALAllRegister as usize {
            let cause =
                "the dataset belongs to another copy of GDAL than the one that Arpent already uses";
            return Err(crate::job::Error::NoGdal(cause.into()));
        }
    }
    Ok(api)
}
