//! `segment` and `merge-similar`.

use crate::common::{Call, call, cases, cells, noise, open_raster};
use crate::data;
use crate::objects::{Scene, adjacent, landscape, nests, patches, sizes};
use arpent::grid::Grid;
use proptest::prelude::*;

fn segment(width: usize, height: usize, values: &[f32]) -> Call {
    call("segment").cells("input", &Grid::plain(width, height), values)
}

fn labels(call: Call) -> Vec<u32> {
    call.run().cells("output")
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn small_images_give_what_naive_rounds_give(
        width in 1..17usize, height in 1..17usize, bands in 1..7usize, seed: u64,
        scale in 2.0..25.0, shape in prop::sample::select(vec![0.0, 0.1, 0.5, 0.9]), compactness in 0.0..1.0,
    ) {
        let mut noise = noise(seed);
        let mut values: Vec<_> = (0..width * height * bands).map(|_| 100.0 * noise() as f32).collect();
        values[1..width * height].iter_mut().filter(|_| noise() < 0.05).for_each(|value| *value = f32::NAN);
        let call = segment(width, height, &values).with("raw", true).with("scale", scale);
        let found = labels(call.with("shape", shape).with("compactness", compactness));
        prop_assert_eq!(found, Scene::new(width, height, &values, shape, compactness).naive(scale));
    }
}

proptest! {
    #![proptest_config(cases(8))]

    #[test]
    fn every_level_is_settled_and_nests_across_blocks(
        width in 200..600usize, height in 100..400usize, bands in 1..10usize, seed: u64,
        shape in prop::sample::select(vec![0.0, 0.1, 0.7]),
    ) {
        let mut values = landscape(width, height, bands, seed);
        values[..width * height].iter_mut().enumerate().filter(|(cell, _)| cell % width % 97 > 90).for_each(|(_, value)| *value = f32::NAN);
        let call = segment(width, height, &values).with("raw", true).with("shape", shape);
        let found = labels(call.clone().with("scale", "8,30,120"));
        let levels: Vec<_> = found.chunks(width * height).collect();
        let scene = Scene::new(width, height, &values, shape, 0.5);
        for (level, scale) in levels.iter().zip([8.0, 30.0, 120.0]) {
            scene.assert_settled(level, scale);
            prop_assert!(level.iter().zip(&values).all(|(&label, value)| (label == 0) == value.is_nan()));
        }
        prop_assert!(nests(levels[0], levels[1]) && nests(levels[1], levels[2]));
        prop_assert!(levels[0] == labels(call.with("scale", 8)));
    }
}

/// The figures are those of Orfeo ToolBox's Generic Region Merging at the same parameters.
#[test]
fn real_scenes_are_settled_and_agree_with_otb() {
    for (tile, otb_count, otb_rms) in [(1, 32_324.0, 12.27), (2, 25_034.0, 13.96)] {
        let path = data!(format!("landcover/dubai/tile{tile}_image.tif"));
        let image = open_raster(&path);
        let Grid { width, height, .. } = *image.grid;
        let found = labels(call("segment").with("input", &path).with("raw", true));
        let scene = Scene::new(width, height, &cells(&image), 0.1, 0.5);
        scene.assert_settled(&found, 30.0);

        let regions = &scene.regions(&found)[1..];
        let squares: f64 =
            regions.iter().map(|region| region.cells * region.variances().sum::<f64>()).sum();
        let rms = (squares / (3 * width * height) as f64).sqrt();
        assert!((regions.len() as f64 / otb_count - 1.0).abs() < 0.03, "{} objects", regions.len());
        assert!((rms / otb_rms - 1.0).abs() < 0.01, "RMS {rms}");
    }
}

#[test]
fn borders_are_no_denser_where_blocks_meet() {
    for tile in [1, 2] {
        let path = data!(format!("landcover/dubai/tile{tile}_image.tif"));
        // The pictures have faint JPEG blocks of their own, so ours are moved off those.
        let top = open_raster(&path).grid.height - 5;
        let done =
            call("segment").with("input", &path).with("extent", format!("5,0,9999,{top}")).run();
        let (found, width) = (done.cells::<u32>("output"), done.raster("output").grid.width);
        for step in [64, 256] {
            let mut counts = [[0.0; 2]; 2];
            for (a, b) in adjacent(width, top) {
                let on_line = (if b == a + 1 { b % width } else { b / width }) % step == 0;
                counts[usize::from(on_line)][0] += f64::from(u8::from(found[a] != found[b]));
                counts[usize::from(on_line)][1] += 1.0;
            }
            let ratio = counts[1][0] / counts[1][1] / (counts[0][0] / counts[0][1]);
            println!("tile {tile}, lines every {step} cells: {ratio:.3}");
            assert!((ratio - 1.0).abs() < 0.05, "{ratio} on lines of {step}");
        }
    }
}

#[test]
fn a_real_scene_gives_the_same_labels_within_less_memory_than_its_cells_take() {
    let call = call("segment").with("input", data!("landcover/dubai/tile1_image.tif"));
    let roomy = labels(call.clone().with("threads", 1));
    assert!(roomy == labels(call.with("threads", 2).with("memory", "12M")));
}

#[test]
fn threads_and_budget_change_nothing() {
    let call = segment(900, 700, &landscape(900, 700, 5, 1)).with("scale", "30,90");
    let one = labels(call.clone().with("threads", 1));
    assert!(one == labels(call.clone().with("threads", 2)));
    assert!(one == labels(call.with("threads", 3).with("memory", "6M")));
}

#[test]
fn a_budget_too_small_for_the_graph_is_refused_with_a_need_that_suffices() {
    let call = segment(900, 700, &landscape(900, 700, 3, 2)).with("scale", 5);
    let message = call.clone().with("memory", "3M").try_run().err().unwrap().to_string();
    assert!(message.contains("--scale"), "{message}");
    let need = message.split("needs about ").nth(1).unwrap().split(' ').next().unwrap();
    assert!(call.with("memory", need).try_run().is_ok(), "{message}");
}

#[test]
fn the_stretch_makes_sensor_and_band_count_irrelevant() {
    let values = landscape(150, 120, 2, 3);
    let plain = labels(segment(150, 120, &values));
    let same = |other: Vec<u32>| {
        let differ = adjacent(150, 120)
            .filter(|&(a, b)| (plain[a] == plain[b]) != (other[a] == other[b]))
            .count();
        differ < 150 * 120 / 100
    };
    assert!(same(labels(segment(150, 120, &values.repeat(2)))));
    assert!(same(labels(segment(
        150,
        120,
        &values.iter().map(|value| value / 300.0).collect::<Vec<_>>()
    ))));
    assert!(same(labels(segment(
        150,
        120,
        &values.iter().map(|value| value * 40.0 + 9000.0).collect::<Vec<_>>()
    ))));
}

#[test]
fn weights_scale_their_bands() {
    let values = landscape(100, 80, 3, 4);
    let weighted = labels(segment(100, 80, &values).with("raw", true).with("weights", "2,0,0.5"));
    let scaled: Vec<_> = values[..8000]
        .iter()
        .map(|value| value * 2.0)
        .chain(values[16000..].iter().map(|value| value / 2.0))
        .collect();
    Scene::new(100, 80, &scaled, 0.1, 0.5).assert_settled(&weighted, 30.0);
    assert_eq!(weighted, labels(segment(100, 80, &scaled).with("raw", true)));
    segment(100, 80, &values).with("weights", "1,1").fails("2 values for 3 bands");
    segment(100, 80, &values).with("weights", "0,0,0").fails("all 0");
}

#[test]
fn an_index_is_one_more_band() {
    let values = landscape(100, 80, 2, 5);
    let ndvi =
        values[..8000].iter().zip(&values[8000..]).map(|(red, nir)| (nir - red) / (nir + red));
    let three: Vec<_> = values.iter().copied().chain(ndvi).collect();
    let call = segment(100, 80, &values).with("index", "ndvi");
    assert_eq!(
        labels(call.clone().with("bands", "red=1, NIR=2")),
        labels(segment(100, 80, &three))
    );
    call.fails("needs the nir band");
    call.with("bands", "red=1,nir=3").fails("from 1 to 2");
}

#[test]
fn no_object_crosses_a_boundary_or_stays_too_small() {
    let (width, height) = (520, 300);
    let zone = |cell: usize| {
        if cell == 700 { 9 } else { ((cell % width + cell / width) / 128 % 3) as i32 }
    };
    let zones: Vec<_> = (0..width * height).map(zone).collect();
    let call = segment(width, height, &landscape(width, height, 3, 6)).cells(
        "boundaries",
        &Grid::plain(width, height),
        &zones,
    );
    let found = labels(call.with("scale", "4,500").with("min_size", 12));
    for level in found.chunks(width * height) {
        assert!(nests(level, &zones));
        assert_eq!(patches(level, width), sizes(level).len());
        let small: Vec<_> = sizes(level).into_iter().filter(|&(_, size)| size < 12).collect();
        assert_eq!(small, [(level[700], 1)], "only the cell that a boundary encloses");
    }
}

#[test]
fn a_small_object_joins_its_cheapest_neighbour() {
    let values = [0.0, 0.0, 0.0, 60.0, 100.0, 100.0, 100.0];
    assert_eq!(
        labels(segment(7, 1, &values).with("raw", true).with("scale", 2).with("min_size", 2)),
        [1, 1, 1, 2, 2, 2, 2]
    );
}

#[test]
fn uniform_areas_with_and_without_specks_are_settled() {
    let mut noise = noise(7);
    for (specks, shape) in [(0.0, 0.0), (0.02, 0.0), (0.0, 0.1), (0.02, 0.1)] {
        let values: Vec<_> = (0..1200 * 900)
            .map(|_| if noise() < specks { noise() as f32 * 4.0 } else { 0.0 })
            .collect();
        let found = labels(segment(1200, 900, &values).with("raw", true).with("shape", shape));
        Scene::new(1200, 900, &values, shape, 0.5).assert_settled(&found, 30.0);
        assert!(specks > 0.0 || shape > 0.0 || found.iter().all(|&label| label == 1));
    }
}

#[test]
fn odd_shapes_and_bands_work() {
    assert_eq!(labels(segment(1, 1, &[5.0])), [1]);
    for (width, height, bands) in [(700, 1, 1), (1, 700, 3), (257, 65, 4), (20, 20, 200)] {
        let mut values = landscape(width, height, bands, 8);
        values.extend(vec![7.0; width * height]);
        let found = labels(segment(width, height, &values).with("raw", true));
        Scene::new(width, height, &values, 0.1, 0.5).assert_settled(&found, 30.0);
        assert!(!labels(segment(width, height, &values)).contains(&0));
    }
    let unmerged = labels(segment(256, 256, &landscape(256, 256, 3, 9)).with("scale", 0.001));
    assert!(unmerged.into_iter().eq(1..=65536));
}

#[test]
fn a_trial_uses_the_stretch_of_the_whole_image() {
    let mut values = landscape(300, 100, 1, 10);
    values
        .iter_mut()
        .enumerate()
        .filter(|(cell, _)| cell % 300 < 100)
        .for_each(|(_, value)| *value /= 10.0);
    let whole = labels(segment(300, 100, &values));
    let left: Vec<_> = whole.chunks(300).flat_map(|row| &row[..100]).copied().collect();
    let trial = labels(segment(300, 100, &values).with("extent", "0,-100,100,0"));
    assert_eq!(trial.len(), 100 * 100);
    assert!(sizes(&trial).len().abs_diff(sizes(&left).len()) <= sizes(&left).len() / 4);
}

#[test]
fn merge_similar_leaves_no_alike_neighbours() {
    let (grid, values) = (Grid::plain(400, 300), landscape(400, 300, 3, 11));
    let fine = labels(segment(400, 300, &values).with("scale", 6));
    let call = call("merge-similar").cells("input", &grid, &fine).cells("image", &grid, &values);
    let merged = labels(call.with("raw", true).with("weights", "1,1,2").with("difference", 15));
    assert!(nests(&fine, &merged) && sizes(&merged).len() < sizes(&fine).len() / 2);
    assert_eq!(patches(&merged, 400), sizes(&merged).len());
    let scene = Scene::new(400, 300, &values, 0.0, 0.0);
    let regions = scene.regions(&merged);
    for (a, b) in scene.borders(&merged).into_keys() {
        let pairs = regions[a as usize].means().zip(regions[b as usize].means());
        assert!(
            pairs
                .zip([0.25, 0.25, 0.5])
                .map(|((a, b), weight)| weight * (a - b).abs())
                .sum::<f64>()
                > 14.999
        );
    }
}

#[test]
fn merge_similar_does_not_chain_along_a_gradient() {
    let grid = Grid::plain(5, 1);
    let call = call("merge-similar").cells("input", &grid, &[9u32, 4_000_000_000, 3, 2, 1]).cells(
        "image",
        &grid,
        &[0f32, 4.0, 9.0, 12.0, 30.0],
    );
    assert_eq!(labels(call.clone().with("raw", true).with("difference", 6)), [1, 1, 2, 2, 3]);
    call.with("level", 2).fails("have 1 level");
}
