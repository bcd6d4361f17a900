//! Reads a vector layer, with curves made straight and heights dropped.

use super::api::{Api, Handle};
use super::crs;
use super::handle::{Dataset, Owned, VECTOR, text};
use super::trap::{Trap, unreadable};
use super::write_layer::is_formula;
use crate::grid::{Batch, Column, Field, FieldType, Layer, Shape};
use crate::job::{Error, Result};
use std::ffi::c_int;
use std::ptr::null_mut;

pub(super) const NO_GEOMETRY: u32 = 100;
const ROWS_PER_BATCH: usize = 4096;

/// The layer called `wanted`, or the only one, with its name.
pub(super) fn from_file(
    dataset: &Dataset,
    path: &str,
    wanted: Option<&str>,
) -> Result<(String, Layer)> {
    let gdal = Trap::new()?;
    let (name, layer) = choose(&gdal, dataset, path, wanted)?;
    // SAFETY: getters of a live layer, with field numbers below the count.
    let (crs, shape, fields) = unsafe {
        let definition = gdal.OGR_L_GetLayerDefn(layer);
        let field = |index| {
            let field = gdal.OGR_FD_GetFieldDefn(definition, index);
            let kind = match gdal.OGR_Fld_GetType(field) {
                0 | 12 => FieldType::Integer,
                2 => FieldType::Real,
                _ => FieldType::Text,
            };
            Field::new(unmarked(text(gdal.OGR_Fld_GetNameRef(field))), kind)
        };
        let fields: Vec<_> = (0..gdal.OGR_FD_GetFieldCount(definition)).map(field).collect();
        let shape =
            if gdal.OGR_L_GetGeomType(layer) == NO_GEOMETRY { Shape::None } else { Shape::Any };
        (crs::export(&gdal, gdal.OGR_L_GetSpatialRef(layer)), shape, fields)
    };
    let (path, chosen) = (path.to_string(), name.clone());
    let layer = Layer::computed(crs, shape, fields.clone(), move |job, take| {
        let dataset = Dataset::open(&path, VECTOR, &[], unreadable(&path))?;
        let (_, layer) = choose(&Trap::new()?, &dataset, &path, Some(&chosen))?;
        loop {
            job.check()?;
            // SAFETY: the layer lives as long as `dataset`.
            match unsafe { next_batch(layer, &fields, &path)? } {
                batch if batch.rows() == 0 => return Ok(()),
                batch => {
                    let last = batch.rows() < ROWS_PER_BATCH;
                    take(batch)?;
                    if last {
                        return Ok(());
                    }
                }
            }
        }
    });
    Ok((name, layer))
}

/// Without the apostrophe that keeps a formula as text in a spreadsheet.
fn unmarked(text: String) -> String {
    text.strip_prefix('\'').filter(|rest| is_formula(rest)).map(String::from).unwrap_or(text)
}

fn choose(
    gdal: &Trap,
    dataset: &Dataset,
    path: &str,
    wanted: Option<&str>,
) -> Result<(String, Handle)> {
    let mut layers = dataset.layers(gdal);
    // Tables beside the geometry, such as the styles that QGIS saves, are no candidates.
    // SAFETY: live layers.
    let spatial =
        |(_, layer): &(String, Handle)| unsafe { gdal.OGR_L_GetGeomType(*layer) } != NO_GEOMETRY;
    if wanted.is_none() && layers.iter().any(spatial) {
        layers.retain(spatial);
    }
    let names = layers.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ");
    match wanted {
        None if layers.len() == 1 => Ok(layers.remove(0)),
        None => Err(Error::Input(format!(
            "{path} holds several layers ({names}); choose one as '{path}|layername=NAME'"
        ))),
        Some(wanted) => (layers.into_iter().find(|(name, _)| name == wanted)).ok_or_else(|| {
            Error::Input(format!("{path} has no layer '{wanted}'; it holds {names}"))
        }),
    }
}

unsafe fn next_batch(layer: Handle, fields: &[Field], path: &str) -> Result<Batch> {
    let gdal = Trap::new()?;
    let empty = |field: &Field| match field.kind {
        FieldType::Integer => Column::Integer(Vec::new()),
        FieldType::Real => Column::Real(Vec::new()),
        FieldType::Text => Column::Text(Vec::new()),
    };
    let mut batch = Batch { columns: fields.iter().map(empty).collect(), ..Batch::default() };
    // SAFETY: each feature is ours, and owns its geometry; the buffer has the size that GDAL states.
    unsafe {
        while batch.rows() < ROWS_PER_BATCH
            && let Some(feature) = Owned::new(gdal.OGR_L_GetNextFeature(layer), Api::OGR_F_Destroy)
        {
            let feature = feature.raw;
            let geometry = gdal.OGR_F_GetGeometryRef(feature);
            if !geometry.is_null() {
                let curved = gdal.OGR_G_HasCurveGeometry(geometry, 0) != 0;
                let straight = if curved {
                    gdal.OGR_G_GetLinearGeometry(geometry, 0.0, null_mut())
                } else {
                    null_mut()
                };
                let straight = Owned::new(straight, Api::OGR_G_DestroyGeometry);
                let geometry = straight.as_ref().map_or(geometry, |straight| straight.raw);
                gdal.OGR_G_FlattenTo2D(geometry);
                let start = batch.wkb.len();
                batch.wkb.resize(start + gdal.OGR_G_WkbSize(geometry) as usize, 0);
                gdal.OGR_G_ExportToIsoWkb(geometry, 1, batch.wkb[start..].as_mut_ptr());
            }
            batch.end_row();
            for (index, column) in (0 as c_int..).zip(&mut batch.columns) {
                let set = gdal.OGR_F_IsFieldSetAndNotNull(feature, index) != 0;
                match column {
                    Column::Integer(values) => {
                        values.push(set.then(|| gdal.OGR_F_GetFieldAsInteger64(feature, index)))
                    }
                    Column::Real(values) => values.push(if set {
                        gdal.OGR_F_GetFieldAsDouble(feature, index)
                    } else {
                        f64::NAN
                    }),
                    Column::Text(values) => values.push(
                        set.then(|| unmarked(text(gdal.OGR_F_GetFieldAsString(feature, index)))),
                    ),
                }
            }
        }
    }
    gdal.check(true, unreadable(path))?;
    Ok(batch)
}
