use super::naive::{self, Paths};
use super::{Terrain, terrains};
use crate::common::{call, cases, cells, folder, grid, open_raster, program};
use crate::data;
use proptest::prelude::*;
use std::collections::{HashMap, HashSet};

/// Asserts that all cells with one label in `fine` have one label in `coarse`.
#[track_caller]
fn assert_within<A: Copy + Eq + std::hash::Hash, B: Copy + Eq>(fine: &[A], coarse: &[B]) {
    let mut seen = HashMap::new();
    for (cell, (&fine, &coarse)) in fine.iter().zip(coarse).enumerate() {
        assert!(*seen.entry(fine).or_insert(coarse) == coarse, "cell {cell}");
    }
}

/// A valley along row 10 that falls to the east.
fn valley() -> Terrain {
    Terrain::new(300, 21, |x, y| (y - 10.0).abs() - 0.01 * x)
}

proptest! {
    #![proptest_config(cases(10))]

    #[test]
    fn each_cell_goes_with_the_first_link_that_it_meets(terrain in terrains(), threshold in 1..300) {
        let codes = terrain.call("flow").run().cells::<u8>("direction");
        let paths = Paths::of(&terrain.grid, &codes);
        let (counts, mut inflows) = (paths.upstream(), vec![0; codes.len()]);
        let is_stream = |cell: usize| counts[cell] >= threshold;
        paths.steps().for_each(|(cell, next)| inflows[next] += u8::from(is_stream(cell)));
        // Name each link for its last cell.
        let mut expected: Vec<_> = (0..codes.len()).map(|c| is_stream(c).then_some(c)).collect();
        for (cell, next) in paths.steps().rev() {
            if !is_stream(cell) || inflows[next] == 1 {
                expected[cell] = expected[next];
            }
        }
        let streamless = |cell: usize| (expected[cell].is_none() && codes[cell] != 255).then_some(1);
        let pieces = naive::regions(&terrain.grid, 8, streamless);
        let expected: Vec<_> = expected.iter().zip(pieces).collect();

        let call = terrain.call("catchments").with("threshold", threshold).with("lake_area", 0);
        let labels = call.run().cells::<u32>("output");
        assert_within(&labels, &expected);
        assert_within(&expected, &labels);
        assert!(labels.iter().zip(&codes).all(|(&label, &code)| (label == 0) == (code == 255)));
        assert_within(&call.with("half", true).run().cells::<u32>("output"), &labels);
    }

    #[test]
    fn levels_nest_also_around_lakes(terrain in terrains()) {
        let call = terrain.call("catchments").with("threshold", "40,700").with("lake_area", 300);
        let labels = call.run().cells::<u32>("output");
        let (fine, coarse) = labels.split_at(terrain.heights.len());
        assert_within(fine, coarse);
    }
}

#[test]
fn banks_are_left_and_right_of_the_flow_however_the_grid_lies() {
    let mut terrain = valley();
    let halves = |terrain: &Terrain| {
        let call = terrain.call("catchments").with("threshold", 100).with("half", true);
        let labels = call.run().cells::<u32>("output");
        [[280, 2], [280, 10], [280, 18], [1, 2], [1, 18]].map(|[x, y]| labels[y * 300 + x])
    };
    assert_eq!(halves(&terrain), [1, 2, 2, 3, 3]);
    terrain.grid.transform[5] = 1.0;
    assert_eq!(halves(&terrain), [2, 2, 1, 3, 3]);
}

#[test]
fn a_line_runs_from_the_source_to_the_edge_or_the_extent() {
    let mut terrain = valley();
    terrain.grid = grid([300, 21], [0.0, 10.0, 0.0, 0.0, 0.0, -10.0], "EPSG:32611");
    let call = terrain.call("catchments").with("threshold", 100).keep("streams");
    let line = |call: crate::common::Call| {
        let rows = call.run().rows("streams", 0);
        let points = rows.geometries().flat_map(|wkb| wkb[9..].as_chunks().0.to_vec());
        (Vec::from_iter(points.map(f64::from_le_bytes)), rows.numbers("length"))
    };
    // Each column adds 21 cells, so the fifth is the first with 100 upstream.
    assert_eq!(line(call.clone()), (vec![45.0, -105.0, 3000.0, -105.0], vec![2955.0]));
    let cut = line(call.with("extent", "1000,-200,2000,0"));
    assert_eq!(cut, (vec![1005.0, -105.0, 2000.0, -105.0], vec![995.0]));
}

#[test]
fn orders_follow_strahler_and_polygons_cover_the_dem() {
    let (path, folder) = (data!("dem/bigtujunga/dem.tif"), folder());
    let file = folder.path("basins.gpkg");
    let call = call("catchments").with("input", path).with("threshold", "300,3000");
    let done = call.with("streams", &file).with("polygons", &file).run();
    for level in 0..2 {
        let rows = done.rows("streams", level);
        let [ids, below, orders] = ["id", "downstream", "order"].map(|name| rows.numbers(name));
        assert!(orders.contains(&3.0));
        for (id, &order) in ids.iter().zip(&orders) {
            let above = below.iter().zip(&orders).filter(|(to, _)| *to == id);
            let above: Vec<_> = above.map(|(_, &order)| order).collect();
            let top = above.iter().copied().fold(1.0, f64::max);
            let ties = above.iter().filter(|&&order| order == top).count();
            assert_ne!(above.len(), 1, "link {id} starts at no junction");
            assert_eq!(order, top + f64::from(ties > 1), "link {id}");
        }
        let area: f64 = done.rows("polygons", level).numbers("area").iter().sum();
        assert!((area / (1197.0 * 643.0 * 900.0) - 1.0).abs() < 1e-9);
    }
    assert!(program("ogrinfo", &["-so", &file]).contains("Line String"));
}

#[test]
fn the_sea_is_one_label_and_has_no_streams() {
    let path = data!("dem/unimak/dem.tif");
    let (dem, call) = (open_raster(&path), call("catchments").with("input", &path));
    let done = call.keep("output").keep("streams").run();
    let (heights, labels) = (cells::<f32>(&dem), done.cells::<u32>("output"));
    assert!(!labels.contains(&0));
    let level = naive::regions(&dem.grid, 4, |cell| (heights[cell] == 0.0).then_some(1));
    let sea: HashSet<_> = (0..level.len()).filter(|&c| level[c] == 1).map(|c| labels[c]).collect();
    assert_eq!(sea.len(), 1);
    for line in done.rows("streams", 0).geometries() {
        let numbers: Vec<_> =
            line[9..].as_chunks().0.iter().map(|&n| f64::from_le_bytes(n)).collect();
        // The last point is on the shore.
        for &point in numbers[..numbers.len() - 2].as_chunks().0 {
            let [x, y] = dem.grid.to_cell(point).map(|index| index as usize);
            assert!(!sea.contains(&labels[y * dem.grid.width + x]));
        }
    }
}

#[test]
fn a_dem_without_streams_is_one_catchment_and_says_so() {
    for (width, height) in [(1, 1), (9, 1), (20, 20)] {
        let done = Terrain::new(width, height, |x, _| x).call("catchments").run();
        assert_eq!(done.cells::<u32>("output"), vec![1; width * height]);
        assert!(done.notes.iter().any(|note| note.contains("no stream")));
    }
}

#[test]
fn thresholds_must_rise() {
    valley().call("catchments").with("threshold", "500,100").fails("must rise");
}
