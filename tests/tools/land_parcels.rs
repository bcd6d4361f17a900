//! `land-parcels`.

use crate::common::{Call, call, cells, folder, grid, open_raster, program};
use crate::data;
use crate::objects::{adjacent, nests, patches, sizes};
use crate::polygons::query;
use arpent::grid::Grid;
use std::collections::HashMap;

const DEM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/dem.tif");
const WIDTH: usize = 640;
const CELLS: usize = 640 * 480;
/// With the eight types of the default.
const CHANNEL: u8 = 9;
const WATER: u8 = 10;

fn parcels(path: &str) -> Call {
    call("land-parcels").with("input", path).keep("output").keep("types")
}

#[test]
fn parcels_nest_cover_the_land_and_cross_no_stream() {
    let done = parcels(DEM).run();
    let (labels, types) = (done.cells::<u32>("output"), done.cells::<u8>("types"));
    let levels: Vec<_> = labels.chunks(CELLS).collect();
    assert!(
        levels.len() == 3
            && nests(levels[0], levels[1])
            && nests(levels[1], levels[2])
            && nests(levels[0], &types)
    );
    let is_land: Vec<_> = types.iter().map(|&code| code < CHANNEL).collect();
    for level in &levels {
        let sizes = sizes(level);
        assert!(sizes.keys().copied().eq(1..=patches(level, WIDTH) as u32));
        assert!(
            !level.contains(&0) && sizes.values().all(|&size| size >= 16) && nests(level, &is_land)
        );
        assert!(
            adjacent(WIDTH, 480).all(
                |(a, b)| is_land[a] || (level[a] == level[b]) == (levels[0][a] == levels[0][b])
            )
        );
    }
    // Streams are found anew here. Only short spurs at the edge are too small to be channels.
    let upstream: Vec<f64> =
        call("flow").with("input", DEM).keep("accumulation").run().cells("accumulation");
    let streams: Vec<_> = (0..CELLS).filter(|&cell| upstream[cell] >= 1000.0).collect();
    let inner = |cell: usize| {
        (16..WIDTH - 16).contains(&(cell % WIDTH)) && (16..464).contains(&(cell / WIDTH))
    };
    assert!(streams.len() > 3000 && streams.iter().all(|&cell| !is_land[cell] || !inner(cell)));
}

/// The figures are those of GRASS `r.watershed` half-basins on the same DEM.
#[test]
fn parcels_face_one_way_better_than_half_basins() {
    let (dem, folder) = (data!("dem/bigtujunga/dem.tif"), folder());
    program("gdaldem", &["aspect", "-q", "-compute_edges", &dem, &folder.path("aspect.tif")]);
    let aspect: Vec<f64> = cells(&open_raster(&folder.path("aspect.tif")));
    let mut sums = HashMap::<u32, [f64; 3]>::new();
    let labels: Vec<u32> = parcels(&dem).run().cells("output");
    for (&label, aspect) in labels.iter().zip(&aspect).filter(|(_, aspect)| !aspect.is_nan()) {
        let (sum, (sin, cos)) = (sums.entry(label).or_default(), aspect.to_radians().sin_cos());
        *sum = [sum[0] + sin, sum[1] + cos, sum[2] + 1.0];
    }
    let variance = 1.0
        - sums.values().map(|sum| sum[0].hypot(sum[1])).sum::<f64>()
            / sums.values().map(|sum| sum[2]).sum::<f64>();
    let count = sums.len() as f64;
    let [(n0, v0), (n1, v1)]: [(f64, f64); 2] = if count < 7369.0 {
        [(1551.0, 0.203), (7369.0, 0.118)]
    } else {
        [(7369.0, 0.118), (24905.0, 0.081)]
    };
    let ratio = variance / (v0 * (v1 / v0).powf((count / n0).ln() / (n1 / n0).ln()));
    println!(
        "{count} parcels with an aspect variance of {variance:.4}: {ratio:.3} of that of half-basins"
    );
    assert!(ratio <= 0.6, "{ratio}");
}

#[test]
fn polygons_are_valid_and_carry_their_type() {
    let folder = folder();
    let (path, report) = (folder.path("p.gpkg"), folder.path("r.html"));
    let done =
        parcels(DEM).with("scale", "40,80").with("polygons", &path).with("report", &report).run();
    let (labels, types, rows) =
        (done.cells::<u32>("output"), done.cells::<u8>("types"), done.rows("polygons", 0));
    let by_label: HashMap<_, _> =
        (0..CELLS).map(|cell| (labels[cell], (types[cell], labels[CELLS + cell]))).collect();
    for ((id, code), parent) in
        rows.numbers("id").into_iter().zip(rows.numbers("type")).zip(rows.numbers("parent"))
    {
        assert_eq!(by_label[&(id as u32)], (code as u8, parent as u32));
    }
    assert_eq!(
        query(&path, "select sum(ST_IsValid(geom) = 1) from parcels"),
        by_label.len() as f64
    );
    assert!(
        query(
            &path,
            "select avg(mean_northness) from parcels where type_name like '%north-facing%'"
        ) > 0.4
    );
    let page = std::fs::read_to_string(report).unwrap();
    assert!(
        ["Scree plot", "Half-basins", "Flow direction", "Area of each type"]
            .iter()
            .all(|words| page.contains(words))
    );
}

#[test]
fn threads_and_budget_change_nothing() {
    for method in ["objects", "pixels"] {
        let call = parcels(DEM).with("method", method).with("classes", 6);
        let (one, two) = (
            call.clone().with("threads", 1).run(),
            call.with("threads", 2).with("memory", "24M").run(),
        );
        assert!(
            one.cells::<u32>("output") == two.cells::<u32>("output")
                && one.cells::<u8>("types") == two.cells::<u8>("types")
        );
    }
}

#[test]
fn the_published_method_keeps_four_components_and_flags_channels() {
    let done = parcels(&data!("dem/bigtujunga/dem.tif")).with("preset", "published").run();
    let summary = &done.outcome.summary;
    assert_eq!(
        (summary["components"].as_u64(), summary["indicators"].as_array().unwrap().len()),
        (Some(4), 12)
    );
    assert!(summary["levels"][0]["types"].to_string().contains("channel"));
    let (labels, types) = (done.cells::<u32>("output"), done.cells::<u8>("types"));
    for ((level, types), count) in
        labels.chunks(1197 * 643).zip(types.chunks(1197 * 643)).zip([31, 19, 5])
    {
        assert!(types.iter().all(|code| (1..=count).contains(code)));
        assert!(
            sizes(level).values().all(|&size| size >= 16)
                && patches(level, 1197) == sizes(level).len()
        );
    }
}

/// A rough cone that rises from a sea at 0 m.
fn island(cell: f64) -> (Grid, Vec<f32>) {
    let height = |x: f64, y: f64| {
        ((120.0 - x.hypot(y) + 6.0 * (x / 9.0).sin() * (y / 7.0).cos()) * cell * 0.3).max(0.0)
            as f32
    };
    let heights = (0..90_000)
        .map(|at| height(f64::from(at % 300 - 150), f64::from(at / 300 - 150)))
        .collect();
    (grid([300, 300], [500_000.0, cell, 0.0, 4e6, 0.0, -cell], "EPSG:32611"), heights)
}

#[test]
fn the_sea_is_one_parcel_and_own_streams_and_boundaries_cut_the_land() {
    let ((grid, heights), folder) = (island(30.0), folder());
    let drawn = folder.path("stream.csv");
    std::fs::write(&drawn, "n,WKT\n1,\"LINESTRING (500000 3999000, 509000 3992500)\"\n").unwrap();
    let zones: Vec<i32> = (0..90_000).map(|cell| cell % 300 / 140).collect();
    let call = call("land-parcels")
        .cells("input", &grid, &heights)
        .with("scale", "30,5000")
        .keep("output")
        .keep("types");
    let done = call
        .with("channels", &drawn)
        .cells("boundaries", &grid, &zones)
        .cells("layers", &grid, &heights)
        .run();
    let (labels, types) = (done.cells::<u32>("output"), done.cells::<u8>("types"));
    assert!((0..90_000).all(|cell| (types[cell] == WATER) == (heights[cell] == 0.0)
        && (labels[cell] == labels[0]) == (types[cell] == WATER)));
    let only = |wanted: fn(u8) -> bool| -> Vec<u32> {
        labels[90_000..]
            .iter()
            .zip(&types)
            .map(|(&label, &code)| if wanted(code) { label } else { 0 })
            .collect()
    };
    assert_eq!(patches(&only(|code| code == CHANNEL), 300), 1);
    assert_eq!(sizes(&only(|code| code < CHANNEL)).len(), 4, "two banks in two zones");
    assert!(nests(&only(|code| code < CHANNEL), &zones));
}

#[test]
fn a_river_narrower_than_a_cell_is_one_channel() {
    let ((grid, heights), folder) = (island(30.0), folder());
    let drawn = folder.path("river.csv");
    std::fs::write(&drawn, "n,WKT\n1,\"POLYGON ((500000 3999000, 509000 3992500, 509000 3992510, 500000 3999010, 500000 3999000))\"\n").unwrap();
    let call = call("land-parcels").cells("input", &grid, &heights).with("channels", &drawn);
    let types: Vec<u8> = call.keep("types").run().cells("types");
    assert_eq!(
        patches(&types.iter().map(|&code| u32::from(code < CHANNEL)).collect::<Vec<_>>(), 300),
        2
    );
}

#[test]
fn a_dem_finer_than_a_metre_is_coarsened_unless_told() {
    let (grid, heights) = island(0.5);
    let call = call("land-parcels").cells("input", &grid, &heights);
    let done = call.run();
    assert!(
        done.raster("output").grid.width == 150
            && done.notes.iter().any(|note| note.contains("--cell"))
    );
    assert_eq!(call.with("cell", 0.5).run().raster("output").grid.width, 300);
}

#[test]
fn tiny_and_level_dems_get_parcels() {
    for (width, height, rise) in [(1, 1, 0.0), (40, 1, 1.0), (60, 60, 0.0), (60, 60, 1.0)] {
        let heights: Vec<_> =
            (0..width * height).map(|cell| rise * (cell % width) as f32).collect();
        let call = call("land-parcels")
            .cells("input", &Grid::plain(width, height), &heights)
            .keep("output")
            .keep("report");
        assert!(!call.run().cells::<u32>("output").contains(&0), "{width} by {height}");
    }
}
