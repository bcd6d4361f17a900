//! Rasters as variables, and clusters as a class raster.

use crate::grid::{Band, Raster, Window};
use crate::job::{Job, Result};
use crate::report::palette;
use crate::tools::Run;
use crate::tools::declare::RasterIn;
use crate::tools::shared::{Area, Imagery};

/// The bands of some rasters, on one grid.
pub struct Variables {
    /// One per band; no two are alike.
    pub names: Vec<String>,
    /// All that the mask leaves. Fits use this, so that a trial on an extent predicts the full run.
    pub whole: Raster<f32>,
    /// The part of it within the extent.
    pub part: Raster<f32>,
}

impl Variables {
    pub fn open(run: &mut Run, inputs: &[RasterIn], area: &Area) -> Result<Self> {
        let imagery = Imagery::open(run, inputs)?;
        let mut frame = imagery.frame(run, area)?;
        let stack = imagery.stack(run, &frame)?;
        let part = frame.clip(&stack);
        frame.require_data(run.job, &part)?;
        frame.window = frame.whole.window();
        let name = |(index, band): (usize, &Band)| {
            let alike = stack.bands.iter().filter(|other| other.name == band.name).count();
            match band.name.as_str() {
                "" => format!("band {}", index + 1),
                name if alike > 1 => format!("{name} (band {})", index + 1),
                name => name.into(),
            }
        };
        let names = stack.bands.iter().enumerate().map(name).collect();
        Ok(Self { names, whole: frame.clip(&stack), part })
    }
}

/// Numbers from 1 to `count` as classes with colours, called "`noun` 1" and so on.
pub fn as_classes(numbers: &Raster<u32>, count: usize, noun: &str) -> Raster<u8> {
    let classes = palette::legend((1..=count as i32).map(|code| (code, format!("{noun} {code}"))));
    let band = Band { classes, ..Band::named(noun.to_lowercase()) };
    numbers.map(|number| if number == 0 { u8::MAX } else { number as u8 }).with_bands(vec![band])
}

/// The cells and the square metres of each of the classes from 1 to `count`.
pub fn class_sizes(job: &Job, classes: &Raster<u8>, count: usize) -> Result<Vec<(usize, f64)>> {
    let mut sizes = vec![(0, 0.0); count];
    let of_tile = |tile: &Window| {
        let mut sizes = vec![(0, 0.0); count];
        for (y, row) in (tile.y..).zip(classes.read(job, *tile)?.chunks(tile.width)) {
            let (mut cells, area) = ([0u32; 256], classes.grid.cell_area(y));
            row.iter().for_each(|&class| cells[usize::from(class)] += 1);
            for (size, &cells) in sizes.iter_mut().zip(&cells[1..]) {
                *size = (size.0 + cells as usize, size.1 + f64::from(cells) * area);
            }
        }
        Ok(sizes)
    };
    job.stream(&classes.grid.tiles(), 32, of_tile, |part| {
        sizes.iter_mut().zip(part).for_each(|(all, part)| *all = (all.0 + part.0, all.1 + part.1));
        Ok(())
    })?;
    Ok(sizes)
}
