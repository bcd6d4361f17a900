use super::naive::{self, Paths};
use super::{Terrain, assert_same, terrains};
use crate::common::{Call, call, cases, cells, grid, open_raster};
use crate::data;
use proptest::prelude::*;

fn route(call: Call) -> (Vec<u8>, Vec<i32>) {
    let done = call.keep("direction").keep("accumulation").run();
    (done.cells("direction"), done.cells("accumulation"))
}

#[track_caller]
fn assert_textbook(terrain: &Terrain) {
    let (codes, counts) = route(terrain.call("flow"));
    let filled = naive::priority_flood(&terrain.grid, &terrain.heights);
    assert_same(&codes, &naive::directions(&terrain.grid, &filled));
    assert_same(&counts, &Paths::of(&terrain.grid, &codes).upstream());
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn it_equals_the_whole_grid_algorithms(terrain in terrains()) {
        assert_textbook(&terrain);
    }
}

#[test]
fn open_water_and_a_flat_that_winds_through_tiles_drain_as_on_the_whole_grid() {
    let island = |x: f64, y: f64| (60.0 - (x - 130.0).hypot(y - 700.0)).max(0.0);
    assert_textbook(&Terrain::new(1100, 900, island));
    // Walls with gaps at alternate ends, and one way out.
    assert_textbook(&Terrain::new(530, 300, |x, y| {
        let gap = if y % 12.0 == 0.0 { x < 4.0 } else { x > 525.0 };
        let border = x == 0.0 || x == 529.0 || y == 0.0 || y == 299.0;
        f64::from([x, y] != [0.0, 1.0] && (border || (y % 6.0 == 0.0 && !gap)))
    }));
}

#[test]
fn the_smallest_and_emptiest_grids_work() {
    for (width, height) in [(1, 1), (700, 1), (1, 700), (2, 2)] {
        assert_textbook(&Terrain::new(width, height, |x, y| ((x + y) / 9.0).sin()));
    }
    let sparse = |x: f64, y: f64| if (x - y).abs() < 3.0 { x % 7.0 } else { f64::NAN };
    assert_textbook(&Terrain::new(600, 600, sparse));
}

#[test]
fn it_agrees_with_taudem_off_flats() {
    let (codes, counts) = route(call("flow").with("input", data!("reference/taudem/dem.tif")));
    let filled = open_raster(&data!("reference/taudem/filled.tif"));
    let (grid, heights) = (&filled.grid, cells::<f32>(&filled));
    let their_codes = cells::<f32>(&open_raster(&data!("reference/taudem/d8_dir.tif")));
    let their_counts = cells::<f32>(&open_raster(&data!("reference/taudem/d8_area.tif")));
    let paths = Paths::of(grid, &codes);
    let slopes = |cell: usize| paths.receivers[cell].is_some_and(|to| heights[to] < heights[cell]);
    let (mut compared, mut differing) = (0, 0);
    // Any other choice, on a flat or in a tie, changes the counts below both receivers.
    let mut disturbed = vec![false; codes.len()];
    for cell in (0..codes.len()).filter(|&cell| !their_codes[cell].is_nan()) {
        let theirs = [1, 128, 64, 32, 16, 8, 4, 2][their_codes[cell] as usize - 1];
        compared += usize::from(slopes(cell));
        if theirs != codes[cell] {
            differing += usize::from(slopes(cell));
            for way in naive::CODES.iter().filter(|way| [theirs, codes[cell]].contains(&way.0)) {
                naive::neighbour(grid, cell, way.1).inspect(|&other| disturbed[other] = true);
            }
        }
    }
    assert!(differing * 1000 < compared, "{differing} of {compared} directions differ");
    paths.steps().for_each(|(cell, next)| disturbed[next] |= disturbed[cell]);
    let alike = (0..codes.len()).filter(|&cell| !disturbed[cell] && !their_counts[cell].is_nan());
    let same = |cell: usize| assert_eq!(counts[cell] + 1, their_counts[cell] as i32, "{cell}");
    assert!(alike.map(same).count() * 10 > codes.len() * 8);
}

#[test]
fn every_cell_drains_on_a_sea_and_among_voids() {
    for path in [data!("dem/unimak/dem.tif"), data!("dem/ventoux/dem_voids.tif")] {
        let (dem, (codes, counts)) = (open_raster(&path), route(call("flow").with("input", &path)));
        let heights = cells::<f32>(&dem);
        assert!(heights.iter().zip(&codes).all(|(z, &code)| z.is_nan() == (code == 255)));
        assert_same(&counts, &Paths::of(&dem.grid, &codes).upstream());
    }
}

#[test]
fn counts_are_exact_beyond_the_whole_numbers_of_a_float() {
    let (_, counts) = route(Terrain::new(4100, 4100, |x, y| -x - y).call("flow"));
    assert_eq!(counts[4100 * 4100 - 1], 4100 * 4100 - 1);
}

#[test]
fn the_drop_is_per_metre_on_the_ground() {
    // At 60° N a cell in degrees is half as wide as it is high, so west is steepest, not south-west.
    let mut terrain = Terrain::new(5, 5, |x, y| x - 0.9 * y);
    assert_eq!(route(terrain.call("flow")).0[12], 8);
    terrain.grid = grid([5, 5], [10.0, 1e-3, 0.0, 60.0, 0.0, -1e-3], "EPSG:4326");
    assert_eq!(route(terrain.call("flow")).0[12], 16);
}

#[test]
fn codes_name_the_compass_on_turned_and_mirrored_grids() {
    for (degrees, mirror) in [(0.0, -1.0), (90.0, 1.0), (180.0, -1.0), (10.0, 1.0), (-50.0, -1.0)] {
        let (sin, cos) = f64::to_radians(degrees).sin_cos();
        let transform = [0.0, cos, sin * mirror, 0.0, sin, -cos * mirror];
        for (code, [east, south]) in naive::CODES {
            let turned = grid([3, 3], transform, "EPSG:32611");
            let fall = |[x, y]: [f64; 2]| y * south as f64 - x * east as f64;
            let heights = Terrain::new(3, 3, |x, y| fall(turned.to_map([x, y]))).heights;
            let found = route(Terrain { grid: turned, heights }.call("flow")).0[4];
            assert_eq!(found, code, "{degrees}°, {mirror}");
        }
    }
}

#[test]
fn a_south_up_copy_drains_alike() {
    let (original, _) = route(call("flow").with("input", data!("dem/patterson/dem_2016.tif")));
    let (flipped, _) = route(call("flow").with("input", data!("awkward/south_up.tif")));
    assert_same(&flipped.rchunks(450).collect::<Vec<_>>().concat(), &original);
}

#[test]
fn an_extent_still_sees_the_ground_upstream() {
    let terrain = Terrain::new(300, 4, |x, _| -x);
    let (_, counts) = route(terrain.call("flow").with("extent", "280,-2,283,-1"));
    assert_eq!(counts, [280, 281, 282]);
}

#[test]
fn threads_and_memory_change_no_value() {
    let terrain = Terrain::random([1100, 800], 5, 1.0, true);
    let all = |call: Call| call.with("threshold", "50,900").with("half", true).run();
    let scarce = |tool| terrain.call(tool).with("threads", 3).with("memory", "4M");
    assert_eq!(route(terrain.call("flow").with("threads", 1)), route(scarce("flow")));
    let (one, other) = (all(terrain.call("catchments")), all(scarce("catchments")));
    assert_same(&one.cells::<u32>("output"), &other.cells("output"));
}
