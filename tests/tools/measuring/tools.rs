//! `spectral-index` and `features`, as users call them.

use super::{LANDSAT, close};
use crate::common::{Rows, call, folder, grid, noise, open, program};
use crate::data;
use arpent::gdal::Content;
use arpent::grid::{Column, Grid};

#[test]
fn indices_follow_their_formulas() {
    let grid = Grid::plain(3, 1);
    let image = [[2.0, 0.0, 1.0], [1.0, 0.0, f32::NAN], [4.0, 0.0, 1.0], [6.0, 0.0, 3.0]].concat();
    let indices =
        call("spectral-index").cells("input", &grid, &image).with("index", "ndvi,ndwi,rendvi");
    indices.fails("ndvi needs the nir band");
    indices.clone().with("bands", "nir=5").fails("from 1 to 4");
    let cells =
        indices.with("bands", "green=1,red=2,red edge=3,nir=4").run().cells::<f32>("output");
    assert!(cells[2].is_nan());
    assert_eq!(cells[..2], [5.0 / 7.0, 0.0]);
    assert_eq!(cells[3..], [-0.5, 0.0, -0.5, 0.2, 0.0, 0.5]);
}

/// Every column of a file, read as `f32`.
fn read_back(path: &str) -> Vec<Vec<u32>> {
    let Content::Layer(layer) = open(path) else { panic!("{path} is a raster") };
    bits(&Rows::of(&layer))
}

fn bits(rows: &Rows) -> Vec<Vec<u32>> {
    let number = |text: &Option<String>| {
        text.as_ref().and_then(|text| text.parse().ok()).unwrap_or(f32::NAN)
    };
    let values = |column: &Column| match column {
        Column::Integer(values) => Vec::from_iter(values.iter().map(|id| id.unwrap() as f32)),
        Column::Real(values) => values.iter().map(|&value| value as f32).collect(),
        Column::Text(values) => values.iter().map(number).collect(),
    };
    let column = |at: usize| rows.batches.iter().flat_map(move |batch| values(&batch.columns[at]));
    (0..rows.names.len()).map(|at| column(at).map(f32::to_bits).collect()).collect()
}

#[test]
fn values_and_rows_are_the_same_in_any_file_with_any_threads_or_budget() {
    let folder = folder();
    let [labels, csv, gpkg] =
        ["labels.tif", "été 1.csv", "objects.gpkg"].map(|name| folder.path(name));
    call("segment").with("input", LANDSAT).with("scale", "30,80,200").with("output", &labels).run();
    let features = call("features")
        .with("input", &labels)
        .with("image", LANDSAT)
        .with("bands", "green=2,red=3,nir=4");
    let kept = features.run().rows("table", 0);
    for name in ["id", "mean_ndvi", "sd_ndwi", "level3_area", "glcm_entropy", "wide_brightness"] {
        assert!(kept.numbers(name).iter().all(|value| value.is_finite()), "{name}");
    }
    features
        .with("table", &csv)
        .with("polygons", &gpkg)
        .with("threads", 1)
        .with("memory", "2M")
        .run();
    assert!(read_back(&csv) == bits(&kept) && read_back(&gpkg) == bits(&kept));
    let sql = "SELECT max(abs(ST_Area(geom) / area - 1)) < 1e-6 AND max(abs(ST_Perimeter(geom) / perimeter - 1)) < 1e-6 AS alike FROM objects";
    assert!(program("ogrinfo", &["-q", &gpkg, "-sql", sql]).contains("= 1"));
}

#[test]
fn sets_choose_columns_and_say_what_they_lack() {
    let grid = Grid::plain(2, 1);
    let features = call("features").cells("input", &grid, &[4u32, 9]).cells(
        "image",
        &grid,
        &[1f32, 2.0, 3.0, 2.0, 0.0, 0.0],
    );
    let names = |set: &str| {
        features
            .clone()
            .with("set", set)
            .with("bands", "red=1,green=2,blue=3")
            .with("texture", 2)
            .run()
            .rows("table", 0)
            .names
    };
    assert_eq!(names("indices")[..4], ["id", "mean_green_red", "sd_green_red", "mean_green_blue"]);
    assert_eq!(names("texture")[1], "glcm_contrast_2");
    assert!(features.run().notes.iter().any(|note| note.contains("Indices are left out")));
    features.clone().with("set", "shape,indices").fails("--bands red=3");
    features.clone().with("set", "context").fails("context another set");
    features.with("texture", 4).fails("band 4 of 3");
}

#[test]
fn levels_that_do_not_nest_and_objects_without_data_are_told() {
    let grid = Grid::plain(3, 1);
    let features = call("features").cells("image", &grid, &[1f32, 2.0, f32::NAN]);
    features.clone().cells("input", &grid, &[1u32, 1, 2, 5, 6, 6]).fails("object 1 of band 1");
    features.clone().cells("input", &grid, &[1u32, 1, 2, 5, 5, 0]).fails("object 2 of band 1");
    features.clone().cells("input", &grid, &[0u32; 3]).fails("has no cell with data");
    let done = features.cells("input", &grid, &[1, 1, u32::MAX]).run();
    assert!(done.notes.iter().any(|note| note.contains("empty for 1 object")));
    assert_eq!(done.rows("table", 0).numbers("id"), [1.0, u32::MAX.into()]);
    assert_eq!(done.rows("table", 0).numbers("near_mean_1"), [1.5, 1.5]);
}

#[test]
fn shapes_in_degrees_are_as_on_the_ground() {
    // At 60° N, 0.001° of WGS 84 is 55.80 m eastward and 111.41 m northward.
    let grid = grid([4, 1], [10.0, 0.001, 0.0, 60.0005, 0.0, -0.001], "EPSG:4326");
    let features =
        call("features").cells("input", &grid, &[1u32; 4]).cells("image", &grid, &[0f32; 4]);
    let rows = features.run().rows("table", 0);
    close(rows.numbers("length")[0], 4.0 * 55.80, "length");
    close(rows.numbers("area")[0], 4.0 * 55.80 * 111.412, "area");
}

#[test]
fn a_trial_gives_whole_objects_the_features_of_the_full_run() {
    let (grid, mut random) = (Grid::plain(40, 8), noise(3));
    let image: Vec<_> = (0..320).map(|cell| (cell % 40) as f32 * random() as f32).collect();
    let labels: Vec<u32> = (0..320).map(|cell| 1 + cell % 40 / 8).collect();
    let features = call("features")
        .cells("input", &grid, &labels)
        .cells("image", &grid, &image)
        .with("set", "spectral,shape,texture");
    let (full, trial) = (features.run(), features.with("extent", "0,-8,16,0").run());
    let first =
        Vec::from_iter(bits(&full.rows("table", 0)).iter().map(|column| column[..2].to_vec()));
    assert_eq!(bits(&trial.rows("table", 0)), first);
}

#[test]
fn polygons_are_objects_too() {
    let objects = data!("landcover/amazon_sentinel2/labels.gpkg");
    let image = data!("landcover/amazon_sentinel2/image.tif");
    let rows = call("features").with("input", objects).with("image", image).run().rows("table", 0);
    assert_eq!(rows.numbers("id").len(), 25);
    assert!(rows.names.iter().all(|name| rows.numbers(name).iter().all(|value| value.is_finite())));
}

#[test]
fn terrain_is_computed_on_the_dems_own_grid_and_then_resampled() {
    // A valley that falls northward by 1 in 2, whose sides face 20° either way from north.
    let at = |cell: f64, size| grid([size; 2], [5e5, cell, 0.0, 4e6, 0.0, -cell], "EPSG:32611");
    let (coarse, fine, side) = (at(10.0, 8), at(2.0, 40), 0.5 * 20f64.to_radians().tan());
    let height =
        |cell: u8| 10.0 * (0.5 * f64::from(cell / 8) + side * (f64::from(cell % 8) - 3.5).abs());
    let dem: Vec<_> = (0..64).map(|cell| height(cell) as f32).collect();
    let label = |cell| match (cell % 40, cell / 40) {
        (8..12, 10..30) => 1u32,
        (18..22, 10..30) => 2,
        _ => 0,
    };
    let labels: Vec<_> = (0..1600).map(label).collect();
    let features =
        call("features").cells("input", &fine, &labels).cells("image", &fine, &[0f32; 1600]);
    features.clone().with("set", "terrain").fails("need --dem");
    let elsewhere = Grid { transform: [6e5, 10.0, 0.0, 4e6, 0.0, -10.0], ..coarse.clone() };
    features.clone().cells("dem", &elsewhere, &dem).fails("does not overlap");
    let rows = features.cells("dem", &coarse, &dem).run().rows("table", 0);
    close(rows.numbers("mean_slope")[0], side.hypot(0.5).atan().to_degrees(), "slope");
    close(rows.numbers("aspect_east")[0], 20f64.to_radians().sin(), "aspect");
    assert!(rows.numbers("aspect_north")[1] > 0.98, "the valley's floor faces north");
    for name in ["sd_twi", "mean_slope_length", "wide_mean_drainage_density"] {
        assert!(rows.numbers(name).iter().all(|value| value.is_finite()), "{name}");
    }
}
