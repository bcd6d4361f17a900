//! Writes a layer while it is computed.

use super::api::{Api, Handle};
use super::crs::Srs;
use super::driver::with_defaults;
use super::handle::{Dataset, List, Owned, UPDATE, VECTOR, c, c_path, geometry};
use super::outputs::Writing;
use super::read_layer::NO_GEOMETRY;
use super::trap::{Trap, unwritable};
use crate::grid::{Batch, Column, FieldType, Layer, Shape, wkb};
use crate::job::{Job, Result};
use std::borrow::Cow;
use std::ffi::c_uint;
use std::ptr::null_mut;

/// Writes `layer` to the staged file, which may be a GeoPackage that this job has begun.
pub(super) fn write(job: &Job, layer: &Layer, to: &Writing) -> Result<()> {
    let [file_options, _] = to.driver.options(to.options)?;
    let dataset = if to.staged.exists() {
        Dataset::open(&to.staged.to_string_lossy(), VECTOR | UPDATE, &[], unwritable(to.name))?
    } else {
        let gdal = Trap::new()?;
        // SAFETY: the strings outlive the call, which returns a new dataset.
        unsafe {
            let raw = gdal.GDALCreate(
                to.driver.raw(&gdal)?,
                c_path(&to.staged).as_ptr(),
                0,
                0,
                0,
                0,
                List::new(&file_options).raw(),
            );
            Dataset::adopt(&gdal, raw, unwritable(to.name))?
        }
    };
    in_transaction(&dataset, to.name, || add(job, &dataset, layer, to))?;
    dataset.close(unwritable(to.name))
}

/// Runs `work` as one transaction, if the format has them.
pub(super) fn in_transaction(
    dataset: &Dataset,
    name: &str,
    work: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let call = |function: unsafe fn(&Api, Handle) -> c_uint| {
        let gdal = Trap::new()?;
        // SAFETY: each function takes a live dataset and nothing else.
        gdal.check(unsafe { function(&gdal, dataset.raw()) } == 0, unwritable(name))
    };
    // SAFETY: a live dataset.
    if unsafe { Trap::new()?.GDALDatasetTestCapability(dataset.raw(), c"Transactions".as_ptr()) }
        == 0
    {
        return work();
    }
    // SAFETY: as in `call`.
    call(|gdal, dataset| unsafe { gdal.GDALDatasetStartTransaction(dataset, 0) })?;
    if let Err(error) = work() {
        // The first error is the cause. SQLite itself undoes what a failed rollback leaves.
        let _ = call(Api::GDALDatasetRollbackTransaction);
        return Err(error);
    }
    call(Api::GDALDatasetCommitTransaction)
}

/// Whether a spreadsheet would run this cell of a CSV file.
pub(super) fn is_formula(text: &str) -> bool {
    let is_number = || text.trim().replace(',', ".").parse().is_ok_and(f64::is_finite);
    text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number()
}

/// In a CSV file, an apostrophe in front keeps a formula as text. Reading takes it off again.
fn as_text(text: &str, csv: bool) -> Cow<'_, str> {
    if csv && is_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// A layer of a dataset, and the one feature that carries each row to it.
struct Sink {
    layer: Handle,
    feature: Owned,
    csv: bool,
}

// SAFETY: as for `Owned`; the dataset is not used meanwhile.
unsafe impl Send for Sink {}

/// Adds `layer` to an open dataset, under the name in `to`.
pub(super) fn add(job: &Job, dataset: &Dataset, layer: &Layer, to: &Writing) -> Result<()> {
    let mut sink = Sink::create(dataset, layer, to)?;
    layer.each(job, |batch| sink.put(job, &batch, to.name))?;
    let gdal = Trap::new()?;
    // SAFETY: a live layer. This builds its spatial index, within the transaction.
    gdal.check(unsafe { gdal.OGR_L_SyncToDisk(sink.layer) } == 0, unwritable(to.name))
}

impl Sink {
    fn create(dataset: &Dataset, layer: &Layer, to: &Writing) -> Result<Self> {
        let (gdal, csv) = (Trap::new()?, to.driver.name == "CSV");
        let crs = layer.crs.as_deref().map(Srs::parse).transpose()?;
        let defaults: &[&str] = match to.driver.name.as_str() {
            "CSV" if layer.shape != Shape::None => &["GEOMETRY=AS_WKT", "STRING_QUOTING=IF_NEEDED"],
            "CSV" => &["STRING_QUOTING=IF_NEEDED"],
            "ESRI Shapefile" => &["ENCODING=UTF-8"],
            // The key would otherwise claim the field, and refuse text or repeats in it.
            "GPKG" if layer.fields.iter().any(|field| field.name.eq_ignore_ascii_case("fid")) => {
                &["FID=gpkg_fid"]
            }
            _ => &[],
        };
        let [_, options] = to.driver.options(to.options)?;
        let options = List::new(&with_defaults(options, defaults));
        // Older GDALs would mark a GeoPackage layer without a CRS as being in degrees.
        let plane = || Srs::parse(r#"LOCAL_CS["Undefined Cartesian SRS"]"#);
        let crs = if crs.is_none() && to.driver.name == "GPKG" { Some(plane()?) } else { crs };
        let shape = match layer.shape {
            Shape::Any => 0,
            Shape::None => NO_GEOMETRY,
            Shape::Point => wkb::POINT,
            Shape::Line => wkb::LINE,
            Shape::Polygon => wkb::POLYGON,
            Shape::MultiPolygon => wkb::MULTI_POLYGON,
        };
        // SAFETY: the layer is checked before use, and GDAL copies the CRS and each field.
        unsafe {
            let crs = crs.as_ref().map_or(null_mut(), Srs::raw);
            let raw = gdal.GDALDatasetCreateLayer(
                dataset.raw(),
                c(&to.layer).as_ptr(),
                crs,
                shape,
                options.raw(),
            );
            gdal.check(!raw.is_null(), unwritable(to.name))?;
            if to.driver.name == "GPKG" {
                to.tag(&gdal, raw);
            }
            for field in &layer.fields {
                let kind = match field.kind {
                    FieldType::Integer => 12,
                    FieldType::Real => 2,
                    FieldType::Text => 4,
                };
                let definition = gdal.OGR_Fld_Create(c(&as_text(&field.name, csv)).as_ptr(), kind);
                let status = gdal.OGR_L_CreateField(raw, definition, 1);
                gdal.OGR_Fld_Destroy(definition);
                gdal.check(status == 0, unwritable(to.name))?;
            }
            let feature =
                Owned::new(gdal.OGR_F_Create(gdal.OGR_L_GetLayerDefn(raw)), Api::OGR_F_Destroy);
            Ok(Self {
                layer: raw,
                csv,
                feature: feature.ok_or_else(|| unwritable(to.name)("out of memory".into()))?,
            })
        }
    }

    fn put(&mut self, job: &Job, batch: &Batch, name: &str) -> Result<()> {
        let (gdal, feature) = (Trap::new()?, self.feature.raw);
        for row in 0..batch.rows() {
            job.check()?;
            // SAFETY: a live feature, which takes the new geometry; GDAL checks field numbers.
            let status = unsafe {
                let wkb = batch.geometry(row);
                gdal.OGR_F_SetGeometryDirectly(
                    feature,
                    if wkb.is_empty() { null_mut() } else { geometry(&gdal, wkb)? },
                );
                for (index, column) in (0..).zip(&batch.columns) {
                    let set = match column {
                        Column::Integer(values) => values[row]
                            .map(|value| gdal.OGR_F_SetFieldInteger64(feature, index, value)),
                        Column::Real(values) => (!values[row].is_nan())
                            .then(|| gdal.OGR_F_SetFieldDouble(feature, index, values[row])),
                        Column::Text(values) => values[row].as_ref().map(|value| {
                            gdal.OGR_F_SetFieldString(
                                feature,
                                index,
                                c(&as_text(value, self.csv)).as_ptr(),
                            )
                        }),
                    };
                    if set.is_none() {
                        gdal.OGR_F_SetFieldNull(feature, index);
                    }
                }
                gdal.OGR_F_SetFID(feature, -1);
                gdal.OGR_L_CreateFeature(self.layer, feature)
            };
            gdal.check(status == 0, unwritable(name))?;
        }
        Ok(())
    }
}
