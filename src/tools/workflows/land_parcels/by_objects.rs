//! Segments the land between the streams by aspect and slope, and then types the parcels.

use super::barriers::{self, overlaid};
use super::{Fit, Ground, LandParcels, ParcelLevel, Parcels, names};
use crate::grid::{Band, Cell, Raster};
use crate::job::{Error, Job, Result};
use crate::learn::{KMeans, Keep, Moments, Pca, Scores, Trial};
use crate::objects::{Census, Segmenter, Stretch, segment_without_slivers};
use crate::terrain::{Index, Local, facing, local};
use crate::tools::Run;
use ndarray::{Array2, Axis};
use rustc_hash::FxHashSet;

const INDICATORS: [Index; 5] =
    [Index::Elevation, Index::Slope, Index::Aspect, Index::Tpi, Index::Twi];

/// The sine and cosine of aspect are multiplied by this, so that turning by 1.4° counts as 1° of slope.
const ASPECT_WEIGHT: f64 = 40.0;
/// Aspect fades out on ground gentler than about this many degrees, where it is mostly noise.
const FADE: f32 = 3.5;
/// Shape counts for much, since noise would fray the borders on plains.
const SHAPE: f64 = 0.5;
const COMPACTNESS: f64 = 0.8;
/// In cells. Crests and valley floors would otherwise be strips of their own.
const MIN_WIDTH: f64 = 1.8;
/// Kaiser's rule would drop aspect, which correlates with nothing.
const KEPT_VARIANCE: f64 = 0.9;
const TYPES: usize = 8;
const SAMPLE: usize = 5000;

pub fn find(run: &mut Run, options: &LandParcels, ground: &mut Ground) -> Result<Parcels> {
    let job = run.job;
    job.stage("Tracing streams", 0.35);
    let barriers = barriers::find(run, options, ground)?;
    let zones =
        options.boundaries.as_ref().map(|input| ground.frame.zones(run, input)).transpose()?;

    job.stage("Segmenting", 0.6);
    let (image, segmenter) = segmenter(job, options, ground)?;
    let land =
        ground.frame.clip(&image).masked(&barriers.labels.map(|label| u32::from(label == 0)));
    if !land.has_data(job)? {
        return Err(Error::Input(format!(
            "{} has no land between its streams and water; --lake-area 0 takes level ground for land",
            ground.frame.place()
        )));
    }
    let zones = zones.map(|zones| zones.crop(ground.frame.window));
    let min_width = if ground.min_size > 1 { MIN_WIDTH } else { 0.0 };
    let found = segment_without_slivers(job, &land, zones.as_ref(), &segmenter, min_width)?;

    job.stage("Typing", 0.7);
    let indicators = indicators(job, options, ground)?;
    let means = means(job, &found.labels, &found.sizes, &indicators)?;
    let areas: Vec<_> = found.sizes[0].iter().map(|&cells| f64::from(cells)).collect();
    let fit = typology(run, options, &means[0], &areas)?;
    let best = fit.as_ref().map(|fit| (&fit.pca, &Trial::best(&fit.trials).clusters));
    let assign = |means: &Array2<f64>| match best {
        Some((pca, clusters)) => clusters.assign_rows(job, &pca.score_rows(means, Scores::Scaled)),
        None => Ok(vec![1; means.nrows()]),
    };
    let types = means.iter().map(assign).collect::<Result<Vec<_>>>()?;
    let count = best.map_or(1, |(_, clusters)| clusters.count());
    let mut legend = names::legend(&indicators.bands, &means[0], &areas, &types[0], count);
    let (channel, water) = (count as u8 + 1, count as u8 + 2);
    legend.extend([names::channel(channel), names::water(water)]);

    let level = |(band, (sizes, types)): (usize, (Vec<u32>, Vec<u32>))| {
        let name = format!("scale {}", options.scale[band]);
        let others =
            barriers.is_water.iter().map(|&is_water| if is_water { water } else { channel });
        ParcelLevel {
            labels: overlaid(
                found.labels.select(&[band]),
                barriers.labels.clone(),
                sizes.len() as u32,
            )
            .with_bands(vec![Band::named(name)]),
            types: types.into_iter().map(|code| code as u8).chain(others).collect(),
            sizes: [&sizes[..], &barriers.sizes].concat(),
            legend: legend.clone(),
        }
    };
    let levels: Vec<_> = found.sizes.into_iter().zip(types).enumerate().map(level).collect();
    let by_label = [&[u8::NODATA], &levels[0].types[..]].concat();
    let types = levels[0].labels.map(move |label| by_label[label as usize]);
    let types = types.with_bands(vec![Band { classes: legend, ..Band::named("type") }]);
    Ok(Parcels { levels, types, indicators, fit })
}

/// What is segmented, on the whole grid, and how.
fn segmenter(
    job: &Job,
    options: &LandParcels,
    ground: &Ground,
) -> Result<(Raster<f32>, Segmenter)> {
    let mut parts =
        vec![facing(&ground.terrain.dem, FADE), local(&ground.terrain.dem, &[Local::Slope])];
    let (mut stretch, mut weights) = (Stretch::none(3), vec![ASPECT_WEIGHT, ASPECT_WEIGHT, 1.0]);
    if let Some(layers) = &ground.layers {
        // Together, the layers count as much as aspect does from north to south.
        let (fitted, count) = (Stretch::fit(job, layers)?, layers.bands.len());
        stretch.low.extend(fitted.low);
        stretch.gain.extend(fitted.gain);
        weights.extend(vec![2.0 * ASPECT_WEIGHT / 255.0 / count as f64; count]);
        parts.push(layers.clone());
    }
    let (scales, min_size) = (options.scale.clone(), ground.min_size);
    Ok((
        Raster::stack(parts),
        Segmenter { scales, shape: SHAPE, compactness: COMPACTNESS, min_size, stretch, weights },
    ))
}

/// A mean of angles is no direction, so aspect is given as how far the ground faces east and north.
fn indicators(job: &Job, options: &LandParcels, ground: &mut Ground) -> Result<Raster<f32>> {
    let chosen = if options.index.is_empty() { &INDICATORS[..] } else { &options.index };
    let plain: Vec<_> = chosen.iter().copied().filter(|&index| index != Index::Aspect).collect();
    let mut parts = Vec::from_iter(
        (!plain.is_empty()).then(|| ground.terrain.indices(job, &plain)).transpose()?,
    );
    parts.extend(chosen.contains(&Index::Aspect).then(|| facing(&ground.terrain.dem, FADE)));
    parts.extend(ground.layers.clone());
    Ok(ground.frame.clip(&Raster::stack(parts)))
}

/// Per level, a row of mean indicators for each parcel. Only the finest is measured on cells.
fn means(
    job: &Job,
    labels: &Raster<u32>,
    sizes: &[Vec<u32>],
    indicators: &Raster<f32>,
) -> Result<Vec<Array2<f64>>> {
    job.expect_passes(sizes.len());
    let columns = indicators.bands.len();
    let mut levels: Vec<_> =
        sizes.iter().map(|sizes| Array2::<f64>::zeros((sizes.len(), columns))).collect();
    for level in 0..(sizes.len() - 1).max(1) {
        let pair = labels.select(&Vec::from_iter(level..sizes.len().min(level + 2)));
        let census = Census::take(job, &pair, (level == 0).then_some(indicators))?;
        let (finer, coarser) = levels.split_at_mut(level + 1);
        for (row, object) in census.objects.iter().enumerate() {
            let mut own = finer[level].index_axis_mut(Axis(0), object.label as usize - 1);
            if level == 0 {
                own.indexed_iter_mut().for_each(|(band, mean)| *mean = census.mean(row, band));
            }
            if let Some(parent) = (object.parent as usize).checked_sub(1) {
                coarser[0].row_mut(parent).scaled_add(
                    f64::from(object.cells) / f64::from(sizes[level + 1][parent]),
                    &own,
                );
            }
        }
    }
    Ok(levels)
}

/// The components and clusters of the finest parcels, each weighing by its area. None if all are alike.
fn typology(
    run: &Run,
    options: &LandParcels,
    means: &Array2<f64>,
    areas: &[f64],
) -> Result<Option<Fit>> {
    let moments = Moments::of_rows(means, Some(areas));
    if !moments.deviation().iter().any(|&deviation| deviation > 0.0) {
        return Ok(None);
    }
    let pca = Pca::fit(run.job, moments, Keep::Variance(KEPT_VARIANCE), true)?;
    // The parcels at even steps along their summed areas.
    let (step, mut passed, mut chosen) =
        (areas.iter().sum::<f64>() / SAMPLE as f64, 0.0, Vec::new());
    for (parcel, area) in areas.iter().enumerate() {
        passed += area;
        chosen.resize((passed / step).round() as usize, parcel);
    }
    let scores = pca.score_rows(&means.select(Axis(0), &chosen), Scores::Scaled);
    let distinct: FxHashSet<Vec<_>> = scores
        .rows()
        .into_iter()
        .map(|row| row.iter().map(|&value| (value as f32 + 0.0).to_bits()).collect())
        .collect();
    let counts =
        options.classes.as_ref().map_or(vec![TYPES.min(distinct.len())], |counts| counts.0.clone());
    let kmeans = KMeans { starts: 25, iterations: 500, seed: run.seed, ..KMeans::default() };
    let trials = kmeans.trials(run.job, &scores, &counts)?;
    Ok(Some(Fit { pca, scores, kmeans, trials }))
}
