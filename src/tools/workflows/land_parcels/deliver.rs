//! The rasters and polygons of the parcels.

use super::{LandParcels, Method, ParcelLevel, Parcels};
use crate::grid::{Column, Field, FieldType, Layer, Raster, Shape};
use crate::job::Result;
use crate::objects::{Census, polygons};
use crate::tools::Run;

pub fn put(run: &mut Run, options: &LandParcels, parcels: &Parcels, method: Method) -> Result<()> {
    let (job, levels) = (run.job, &parcels.levels);
    let end = if options.reporting.wanted() { 0.9 } else { 1.0 };
    job.stage("Writing rasters", if options.polygons.wanted() { 0.75 } else { end });
    job.expect_passes(2);
    run.put_raster(&options.output, &stack(levels))?;
    run.put_raster(&options.types, &parcels.types)?;
    if !options.polygons.wanted() {
        return Ok(());
    }
    job.stage("Writing polygons", end);
    job.expect_passes(2 * levels.len());
    for (index, level) in levels.iter().enumerate() {
        // The patches of different numbers of classes do not nest, so they have no parents.
        let last = if method == Method::Objects { levels.len().min(index + 2) } else { index + 1 };
        let census = Census::take(job, &stack(&levels[index..last]), Some(&parcels.indicators))?;
        // An extent or a mask can cut a channel in two.
        run.put_layer(
            &options.polygons,
            &with_types(polygons(level.labels.clone(), census, Shape::MultiPolygon), level),
        )?;
    }
    Ok(())
}

/// A band per level.
pub fn stack(levels: &[ParcelLevel]) -> Raster<u32> {
    Raster::stack(levels.iter().map(|level| level.labels.clone()).collect())
}

/// Adds each parcel's type and its name, after id, parent and area.
fn with_types(layer: Layer, level: &ParcelLevel) -> Layer {
    let (types, legend, mut fields) =
        (level.types.clone(), level.legend.clone(), layer.fields.clone());
    fields.splice(
        3..3,
        [Field::new("type", FieldType::Integer), Field::new("type_name", FieldType::Text)],
    );
    Layer::computed(layer.crs.clone(), layer.shape, fields, move |job, take| {
        layer.each(job, |mut batch| {
            let Column::Integer(ids) = &batch.columns[0] else {
                unreachable!("the first field is the id")
            };
            let classes =
                ids.iter().flatten().map(|&id| &legend[usize::from(types[id as usize - 1]) - 1]);
            let (codes, names) = classes
                .map(|class| (Some(i64::from(class.code)), Some(class.name.clone())))
                .unzip();
            batch.columns.splice(3..3, [Column::Integer(codes), Column::Text(names)]);
            take(batch)
        })
    })
}
