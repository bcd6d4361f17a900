//! Multiresolution segmentation. `docs/methods.md` gives the rule and the order of merging.

mod block;
mod cost;
mod leaf;
mod parked;
mod sweep;
mod tree;

use super::Stretch;
use super::graph::Rule;
use crate::grid::{Band, Raster, TILE};
use crate::job::{Job, Result};
use block::Block;
use cost::ShapeWeights;
use tree::{Grown, Labelled};

#[derive(Clone)]
pub struct Segmenter {
    /// Rising; one per level.
    pub scales: Vec<f64>,
    pub shape: f64,
    pub compactness: f64,
    pub min_size: u32,
    pub stretch: Stretch,
    /// One per band, and not all 0.
    pub weights: Vec<f64>,
}

pub struct Segmentation {
    /// A band per level. Objects are numbered from 1, in the reading order of their first cells.
    pub labels: Raster<u32>,
    /// Per level, the cells in each object.
    pub sizes: Vec<Vec<u32>>,
}

/// What every block needs to know.
struct Plan<'a> {
    image: &'a Raster<f32>,
    zones: Option<&'a Raster<i32>>,
    /// The bands that have weight.
    bands: Vec<Scaling>,
    weights: ShapeWeights,
    colour_only: bool,
    /// The square of the finest scale.
    limit: f32,
}

impl<'a> Plan<'a> {
    fn new(image: &'a Raster<f32>, zones: Option<&'a Raster<i32>>, options: &Segmenter) -> Self {
        let Segmenter { scales, shape, compactness, stretch, weights, .. } = options;
        let scaling = |band: usize| {
            let gain = (stretch.gain[band] * weights[band] * (1.0 - shape)).min(f32::MAX.into());
            Scaling { band, low: stretch.low[band] as f32, gain: gain as f32 }
        };
        Self {
            image,
            zones,
            bands: (0..weights.len()).filter(|&band| weights[band] > 0.0).map(scaling).collect(),
            weights: ShapeWeights {
                compact: (shape * compactness) as f32,
                smooth: (shape * (1.0 - compactness)) as f32,
            },
            colour_only: *shape == 0.0,
            limit: scales[0].powi(2) as f32,
        }
    }
}

/// Stretch and weight in one step: `(value - low) * gain`.
#[derive(Clone, Copy)]
struct Scaling {
    band: usize,
    low: f32,
    gain: f32,
}

/// Segments the cells that have data in every band. No object spans two `zones`.
///
/// ```
/// use arpent::{grid::{Grid, Raster}, job::Job, objects::{Segmenter, Stretch, segment}};
/// let image = Raster::from_values(Grid::plain(4, 1), vec![10.0, 12.0, 200.0, 203.0]);
/// let (stretch, weights) = (Stretch::none(1), vec![1.0]);
/// let options = Segmenter { scales: vec![5.0], shape: 0.1, compactness: 0.5, min_size: 1, stretch, weights };
/// let labels = Job::run(|job| segment(job, &image, None, &options)?.labels.read(job, image.grid.window()));
/// assert_eq!(labels, Ok(vec![1, 1, 2, 2]));
/// ```
pub fn segment(
    job: &Job,
    image: &Raster<f32>,
    zones: Option<&Raster<i32>>,
    options: &Segmenter,
) -> Result<Segmentation> {
    segment_without_slivers(job, image, zones, options, 0.0)
}

/// The same, but objects whose mean width (twice the area over the perimeter) is under `min_width`
/// cells are too small as well.
pub fn segment_without_slivers(
    job: &Job,
    image: &Raster<f32>,
    zones: Option<&Raster<i32>>,
    options: &Segmenter,
    min_width: f64,
) -> Result<Segmentation> {
    let plan = Plan::new(image, zones, options);
    let Grown { mut block, tree, memory: _memory } = tree::grow(job, &plan)?;

    // Each level's labels, by the label one level down; below the first lie the root's objects.
    let (mut steps, mut sizes) = (Vec::new(), Vec::new());
    let mut below: Vec<u32> = (0..block.graph.rule.count() as u32).collect();
    for &scale in &options.scales {
        let numbers = next_level(job, &mut block, scale, options.min_size, min_width)?;
        let forms = &block.graph.rule.forms;
        let mut order: Vec<_> =
            (0..).zip(forms).map(|(object, form)| (form.first, object)).collect();
        order.sort_unstable();
        let mut labels = vec![0; forms.len()];
        (1..).zip(&order).for_each(|(label, &(_, object))| labels[object as usize] = label);
        steps.push(
            below
                .iter()
                .map(|&object| labels[numbers[object as usize] as usize])
                .collect::<Vec<u32>>(),
        );
        below = order.into_iter().map(|(_, object)| object).collect();
        sizes.push(below.iter().map(|&object| forms[object as usize].cells as u32).collect());
    }
    drop(block);
    let tiles = tree.label(job, &steps.remove(0))?;
    Ok(Segmentation { labels: label_raster(image, tiles, steps), sizes })
}

/// How varied the objects of one level are.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Variance {
    pub scale: f64,
    pub objects: usize,
    /// The mean, over objects and weighted bands, of the standard deviation of stretched values.
    pub local: f64,
    /// Whether no two objects touch, so that no larger scale changes anything.
    pub last: bool,
}

/// The local variance of each level that [`segment`] would give, read from the graph of objects
/// without labelling a cell. It ends early at a level that is the `last`.
pub fn local_variances(
    job: &Job,
    image: &Raster<f32>,
    options: &Segmenter,
) -> Result<Vec<Variance>> {
    let Grown { mut block, memory: _memory, .. } =
        tree::grow(job, &Plan::new(image, None, options))?;
    let weight = (1.0 - options.shape) * options.weights.iter().sum::<f64>();
    let mut levels = Vec::new();
    for &scale in &options.scales {
        next_level(job, &mut block, scale, options.min_size, 0.0)?;
        let (objects, last) = (block.graph.rule.count(), block.graph.edges.is_empty());
        let local = block.graph.rule.deviations() / weight / objects as f64;
        levels.push(Variance { scale, objects, local, last });
        if last {
            break;
        }
    }
    Ok(levels)
}

/// Goes on merging up to `scale`, and returns each earlier object's new number.
fn next_level(
    job: &Job,
    block: &mut Block,
    scale: f64,
    min_size: u32,
    min_width: f64,
) -> Result<Vec<u32>> {
    let mut merger = block.graph.merger(std::iter::empty());
    merger.merge_under(job, scale.powi(2) as f32)?;
    merger.merge_small(job, |rule, object| {
        let form = &rule.forms[object as usize];
        form.cells < min_size.into() || 2.0 * form.cells < min_width * form.perimeter
    })?;
    Ok(merger.finish())
}

fn label_raster(
    image: &Raster<f32>,
    mut tiles: Vec<Labelled>,
    parents: Vec<Vec<u32>>,
) -> Raster<u32> {
    tiles.sort_by_key(|tile| (tile.window.y, tile.window.x));
    let across = image.grid.width.div_ceil(TILE);
    Raster::computed(
        image.grid.clone(),
        vec![Band::default(); parents.len() + 1],
        move |_, window, out| {
            let (finest, mut coarser) = out.split_at_mut(window.cells());
            for part in window.split(TILE, TILE) {
                let tile = &tiles[part.y / TILE * across + part.x / TILE];
                let (objects, labels) = (tile.objects.load()?, tile.labels.load()?);
                for (to, from) in window.rows_of(part).zip(tile.window.rows_of(part)) {
                    let Some(objects) = objects.get(from) else {
                        finest[to].fill(0);
                        continue;
                    };
                    for (out, &object) in finest[to].iter_mut().zip(objects) {
                        *out = labels.get(usize::from(object)).copied().unwrap_or(0);
                    }
                }
            }
            let mut finer = &*finest;
            for parents in &parents {
                let level = coarser.split_off_mut(..window.cells()).expect("a plane per level");
                for (out, &label) in level.iter_mut().zip(finer) {
                    *out = label.checked_sub(1).map_or(0, |index| parents[index as usize]);
                }
                finer = level;
            }
            Ok(())
        },
    )
}
