use super::{Terrain, assert_same, naive, terrains};
use crate::common::{call, cases, cells, open_raster};
use crate::data;
use proptest::prelude::*;

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn it_equals_a_priority_flood_of_the_whole_grid(terrain in terrains()) {
        let filled = terrain.call("fill").run().cells::<f32>("output");
        assert_same(&filled, &naive::priority_flood(&terrain.grid, &terrain.heights));
    }
}

#[test]
fn it_equals_taudem() {
    let done = call("fill").with("input", data!("reference/taudem/dem.tif")).run();
    let expected = cells::<f32>(&open_raster(&data!("reference/taudem/filled.tif")));
    assert_same(&done.cells("output"), &expected);
}

#[test]
fn a_pit_rises_to_its_lowest_neighbour_unless_it_touches_nodata() {
    let mut terrain = Terrain::new(5, 3, |x, y| if [x, y] == [1.0; 2] { 2.0 } else { 9.0 - x });
    let done = terrain.call("fill").run();
    assert_eq!(done.cells::<f32>("output")[6], 7.0);
    assert_eq!(done.outcome.summary["raised_cells"], 1);
    assert_eq!(done.outcome.summary["greatest_depth"], 5.0);
    terrain.heights[0] = f32::NAN;
    assert_same(&terrain.call("fill").run().cells("output"), &terrain.heights);
}

#[test]
fn heights_in_feet_stay_in_feet() {
    let path = data!("awkward/us_feet.tif");
    let (dem, done) = (open_raster(&path), call("fill").with("input", &path).run());
    assert_same(&done.cells("output"), &naive::priority_flood(&dem.grid, &cells(&dem)));
}

#[test]
fn a_dem_without_data_is_refused_by_every_tool() {
    for tool in ["fill", "flow", "catchments"] {
        Terrain::new(3, 3, |_, _| f64::NAN).call(tool).fails("has no cell with data");
    }
}
