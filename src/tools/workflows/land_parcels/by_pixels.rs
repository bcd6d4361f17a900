//! The published method: k-means on the principal components of each cell's indicators.

use super::{Fit, Ground, LandParcels, ParcelLevel, Parcels, names};
use crate::grid::{Band, Cell, Raster};
use crate::job::{Job, Result};
use crate::learn::{KMeans, Keep, Moments, Pca, Scores, Trial, sample_cells};
use crate::objects::sieve;
use crate::terrain::Index;
use crate::tools::Run;
use ndarray::s;

#[rustfmt::skip]
const INDICATORS: [Index; 12] = [
    Index::Elevation, Index::Slope, Index::Aspect, Index::Curvature, Index::Tpi, Index::Roughness,
    Index::FlowDirection, Index::FlowAccumulation, Index::Ls, Index::AspectVariation, Index::SurfaceRatio, Index::Cti,
];
const CLASSES: [usize; 3] = [5, 19, 31];
/// The cells that k-means is fitted on, as published, and those that its classes are named from.
const FITTED: usize = 1000;
const DESCRIBED: usize = 20_000;

pub fn find(run: &mut Run, options: &LandParcels, ground: &mut Ground) -> Result<Parcels> {
    let job = run.job;
    job.stage("Finding components", 0.4);
    job.expect_passes(3);
    let whole = indicators(job, options, ground)?;
    let pca = Pca::fit(job, Moments::of_cells(job, &whole)?, Keep::Kaiser, true)?;
    let kind = if options.standardise { Scores::Standard } else { Scores::Raw };
    let upstream = ground.terrain.indices(job, &[Index::FlowAccumulation])?;
    let sample =
        sample_cells(job, &Raster::stack(vec![whole.clone(), upstream]), DESCRIBED, run.seed)?;
    let (values, upstream) =
        (sample.slice(s![.., ..-1]).to_owned(), sample.column(sample.ncols() - 1));
    let all_scores = pca.score_rows(&values, kind);
    let scores = all_scores.slice(s![..FITTED.min(sample.nrows()), ..]).to_owned();
    let indicators = ground.frame.clip(&whole);
    let components = pca.score_cells(&indicators, kind).stored(job)?;

    job.stage("Clustering", 0.45);
    let counts = options.classes.as_ref().map_or(&CLASSES[..], |counts| &counts.0);
    let kmeans = KMeans { starts: 500, iterations: 500, seed: run.seed, ..KMeans::default() };
    let trials = kmeans.trials(job, &scores, counts)?;
    let is_range = counts.len() > 1 && counts.is_sorted_by(|a, b| a + 1 == *b);
    let chosen: Vec<_> =
        if is_range { vec![Trial::best(&trials)] } else { trials.iter().rev().collect() };

    job.stage("Finding patches", 0.7);
    job.expect_passes(4 * chosen.len());
    let (mut levels, mut types) = (Vec::new(), Vec::new());
    for Trial { clusters, .. } in chosen {
        let members = clusters.assign_rows(job, &all_scores)?;
        let mut legend = names::legend(
            &indicators.bands,
            &values,
            &vec![1.0; members.len()],
            &members,
            clusters.count(),
        );
        // The paper sets aside the thin classes that follow the rivers.
        for class in &mut legend {
            let own = || {
                members.iter().zip(&upstream).filter(|(member, _)| **member == class.code as u32)
            };
            if 2 * own().filter(|(_, cells)| **cells >= f64::from(options.threshold)).count()
                > own().count()
            {
                *class = names::channel(class.code as u8);
            }
        }
        let largest = clusters.sizes.iter().max().map_or(0, |&size| size);
        if clusters.count() > 1 && largest * 10 > scores.nrows() * 9 && !options.standardise {
            job.note(format!("One of the {} classes holds nearly all cells, because one indicator outweighs the others in raw units; --standardise evens that out.", clusters.count()));
        }
        let name = format!("{} classes", clusters.count());
        let classes = clusters
            .assign_cells(&components)
            .map(|class| if class == 0 { u8::NODATA } else { class as u8 });
        let classes = classes
            .with_bands(vec![Band { classes: legend.clone(), ..Band::named(&name) }])
            .stored(job)?;
        let patches = sieve(job, &classes, ground.min_size)?;
        levels.push(ParcelLevel {
            labels: patches.labels.with_bands(vec![Band::named(name)]),
            types: patches.classes,
            sizes: patches.sizes,
            legend,
        });
        types.push(classes);
    }
    Ok(Parcels {
        levels,
        types: Raster::stack(types),
        indicators,
        fit: Some(Fit { pca, scores, kmeans, trials }),
    })
}

/// In the paper's units, on the whole grid.
fn indicators(job: &Job, options: &LandParcels, ground: &mut Ground) -> Result<Raster<f32>> {
    let chosen = if options.index.is_empty() { INDICATORS.to_vec() } else { options.index.clone() };
    let plain = ground.terrain.indices(job, &chosen)?;
    let mut bands = plain.bands.clone();
    bands
        .iter_mut()
        .zip(&chosen)
        .filter(|(_, index)| **index == Index::Slope)
        .for_each(|(band, _)| band.unit = "radians".into());
    // The paper takes the rise per cell for the gradient.
    let cell = if options.preset.is_some() { plain.grid.typical_cell() as f32 } else { 1.0 };
    let adapted = plain.derive(bands, move |values, cells, out: &mut [f32]| {
        for ((out, values), index) in out.chunks_mut(cells).zip(values.chunks(cells)).zip(&chosen) {
            let pairs = out.iter_mut().zip(values);
            match index {
                Index::Slope => pairs.for_each(|(out, slope)| *out = slope.to_radians()),
                // Level cells need a class too. This is ArcGIS's aspect for them.
                Index::Aspect => pairs
                    .for_each(|(out, &aspect)| *out = if aspect.is_nan() { -1.0 } else { aspect }),
                Index::SurfaceRatio => pairs.for_each(|(out, ratio)| {
                    *out = (1.0 + (ratio * ratio - 1.0) * cell * cell).sqrt()
                }),
                _ => pairs.for_each(|(out, value)| *out = *value),
            }
        }
    });
    Ok(Raster::stack(
        std::iter::once(adapted.masked(&ground.terrain.dem)).chain(ground.layers.clone()).collect(),
    ))
}
