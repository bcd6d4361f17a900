//! The stages that only other tools call.

use super::naive::{self, Paths};
use super::{Terrain, terrains};
use crate::common::{cases, cells, grid, open_raster};
use crate::data;
use arpent::grid::{Cell, Raster};
use arpent::hydrology::{Flow, Streams, Water, fill};
use arpent::job::{Job, Result};
use proptest::prelude::*;

fn whole<T: Cell>(job: &Job, raster: &Raster<T>) -> Result<Vec<T>> {
    raster.read(job, raster.grid.window())
}

/// Runs `look` on the DEM, the flow and the streams of some terrain.
fn with_streams<T: Send>(
    terrain: &Terrain,
    threshold: u32,
    lake_area: f64,
    look: impl FnOnce(&Job, &Raster<f32>, &Flow, &Streams) -> Result<T> + Send,
) -> T {
    let dem = Raster::from_values(terrain.grid.clone(), terrain.heights.clone());
    let run = Job::run(|job| {
        let (flow, water) =
            (Flow::over(job, &fill(job, &dem)?)?, Water::find(job, &dem, lake_area)?);
        let streams = Streams::find(job, &flow, &flow.accumulation(job)?, Some(&water), threshold)?;
        look(job, &dem, &flow, &streams)
    });
    run.unwrap()
}

/// Metres from one cell to another, as the first one's row measures them.
fn apart(terrain: &Terrain, from: usize, [dx, dy]: [isize; 2]) -> f64 {
    let [across, down] = terrain.grid.steps(from / terrain.grid.width);
    let [east, north] = [0, 1].map(|axis| dx as f64 * across[axis] + dy as f64 * down[axis]);
    east.hypot(north)
}

fn step_length(terrain: &Terrain, codes: &[u8], cell: usize) -> f64 {
    apart(terrain, cell, naive::CODES.iter().find(|way| way.0 == codes[cell]).unwrap().1)
}

fn in_degrees(size: [usize; 2]) -> Terrain {
    let grid = grid(size, [10.0, 1e-3, 0.0, 61.0, 0.0, -1e-3], "EPSG:4326");
    Terrain { grid, ..Terrain::random(size, 3, 1e-3, true) }
}

fn assert_clean_channels(terrain: &Terrain, threshold: u32, lake_area: f64) -> (usize, u32) {
    let (channels, labels, links, sizes) =
        with_streams(terrain, threshold, lake_area, |job, dem, _, streams| {
            let channels = streams.channels(job, dem, 5)?;
            let (labels, links) = (whole(job, &channels.labels)?, whole(job, &streams.labels())?);
            Ok((
                channels,
                labels,
                links,
                Vec::from_iter(streams.links.iter().map(|link| link.cells)),
            ))
        });
    let has_data = |cell: usize| !terrain.heights[cell].is_nan();
    let regions = naive::regions(&terrain.grid, 4, |cell| has_data(cell).then_some(labels[cell]));
    let islands = naive::regions(&terrain.grid, 4, |cell| has_data(cell).then_some(1));
    let count = |regions: &[usize]| {
        let mut counts = vec![0; regions.len() + 1];
        regions.iter().for_each(|&region| counts[region] += 1);
        counts
    };
    let (region_cells, island_cells) = (count(&regions), count(&islands));
    let mut region_of = vec![0; channels.links.len() + channels.bodies as usize + 1];
    let (mut long, mut kept) = (0, 0);
    for cell in (0..labels.len()).filter(|&cell| has_data(cell)) {
        let (label, size) = (labels[cell] as usize, region_cells[regions[cell]]);
        assert!(size >= island_cells[islands[cell]].min(5), "a speck at cell {cell}");
        let before = std::mem::replace(&mut region_of[label], regions[cell]);
        assert!(label == 0 || [0, regions[cell]].contains(&before), "label {label} is in pieces");
        if links[cell] > 0 && sizes[links[cell] as usize - 1] >= 5 {
            long += 1;
            kept += usize::from(label > 0 && channels.links.get(label - 1) == Some(&links[cell]));
        }
    }
    assert!(!region_of[1..].contains(&0), "a label is not used");
    assert!(kept >= long * 98 / 100, "only {kept} of {long} stream cells are in their channel");
    assert!(!channels.is_water(channels.links.len() as u32));
    (channels.links.len(), channels.bodies)
}

proptest! {
    #![proptest_config(cases(10))]

    #[test]
    fn channels_are_connected_and_leave_no_speck(terrain in terrains()) {
        assert_clean_channels(&terrain, 400, 500.0);
    }
}

#[test]
fn channels_are_clean_on_a_coast() {
    let dem = open_raster(&data!("dem/unimak/dem.tif"));
    let terrain = Terrain { grid: (*dem.grid).clone(), heights: cells(&dem) };
    let (channels, bodies) = assert_clean_channels(&terrain, 500, 250_000.0);
    assert!(channels > 1000 && bodies > 0);
}

#[test]
fn a_lake_cuts_a_stream_that_keeps_its_way_and_a_terrace_does_not() {
    let links = |terrain: Terrain| {
        with_streams(&terrain, 100, 150.0, |_, _, _, streams| Ok(streams.links.clone()))
    };
    let valley = |x: f64, y: f64| (y - 10.0).abs() - 0.01 * x;
    let in_lake = |x: f64, y: f64| (200.0..300.0).contains(&x) && (y - 10.0).abs() < 2.0;
    let cut =
        links(Terrain::new(400, 21, |x, y| if in_lake(x, y) { -2.995 } else { valley(x, y) }));
    assert_eq!(Vec::from_iter(cut.iter().map(|link| link.downstream)), [2, 0]);
    // Level steps, of which only the lowest has no lower ground beside it.
    let steps = Terrain::new(100, 30, |x, _| (x / 10.0).floor());
    let dem = Raster::from_values(steps.grid, steps.heights);
    assert_eq!(Job::run(|job| Ok(Water::find(job, &dem, 150.0)?.bodies)), Ok(1));
}

#[test]
fn slope_length_is_the_longest_path_in_metres() {
    let terrain = in_degrees([600, 530]);
    let (codes, found) = with_streams(&terrain, 100, 1e12, |job, _, flow, _| {
        Ok((whole(job, &flow.directions())?, whole(job, &flow.slope_length(job)?)?))
    });
    let mut expected = vec![0f64; codes.len()];
    for (cell, next) in Paths::of(&terrain.grid, &codes).steps() {
        expected[next] = expected[next].max(expected[cell] + step_length(&terrain, &codes, cell));
    }
    for (cell, (&found, expected)) in found.iter().zip(expected).enumerate() {
        assert_eq!(found.is_nan(), codes[cell] == 255);
        assert!(found.is_nan() || (f64::from(found) - expected).abs() <= 1e-4 * expected);
    }
}

#[test]
fn drainage_density_equals_a_count_of_the_circle() {
    let terrain = in_degrees([560, 300]);
    for radius in [10.0, 900.0, 17_000.0, 1e9] {
        let (codes, links, found) = with_streams(&terrain, 60, 1e12, |job, _, flow, streams| {
            let density = whole(job, &streams.density(job, radius)?)?;
            Ok((whole(job, &flow.directions())?, whole(job, &streams.labels())?, density))
        });
        assert!(found.iter().zip(&codes).all(|(found, &code)| found.is_nan() == (code == 255)));
        let valid = (0..codes.len()).filter(|&cell| codes[cell] != 255);
        for cell in valid.clone().step_by(3571) {
            let offset = |other: usize| {
                [(other % 560, cell % 560), (other / 560, cell / 560)]
                    .map(|(a, b)| a as isize - b as isize)
            };
            let (mut length, mut area) = (0.0, 0.0);
            for other in
                valid.clone().filter(|&other| apart(&terrain, cell, offset(other)) <= radius)
            {
                area += terrain.grid.cell_area(other / 560);
                length += if links[other] > 0 { step_length(&terrain, &codes, other) } else { 0.0 };
            }
            let (found, expected) = (f64::from(found[cell]), 1000.0 * length / area);
            assert!((found - expected).abs() <= 1e-3 * expected, "{radius}: {found}, {expected}");
        }
    }
}
