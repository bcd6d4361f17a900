//! `terrain`, `geomorphons` and `reclassify`.

use crate::common::{Call, call, cells, folder, grid, noise, open_raster, program};
use crate::data;
use arpent::grid::Grid;

const DEM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/dem.tif");

fn bands(call: Call, indices: &str) -> Vec<Vec<f32>> {
    let values: Vec<f32> = call.with("index", indices).run().cells("output");
    values.chunks(values.len() / indices.split(',').count()).map(<[f32]>::to_vec).collect()
}

fn of_file(path: &str, indices: &str) -> Vec<Vec<f32>> {
    bands(call("terrain").with("input", path), indices)
}

/// Heights from a function of each cell centre's map position.
fn surface(tool: &'static str, grid: &Grid, height: impl Fn(f64, f64) -> f64) -> Call {
    let centre = |cell: usize| {
        grid.to_map([(cell % grid.width) as f64 + 0.5, (cell / grid.width) as f64 + 0.5])
    };
    let heights: Vec<_> =
        (0..grid.width * grid.height).map(centre).map(|[x, y]| height(x, y) as f32).collect();
    call(tool).cells("input", grid, &heights)
}

fn turn(a: f32, b: f32) -> f32 {
    ((a - b + 540.0) % 360.0 - 180.0).abs()
}

#[track_caller]
fn assert_all_near(values: &[f32], expected: f64, tolerance: f64) {
    let off = values
        .iter()
        .find(|&&value| value.is_nan() || (f64::from(value) - expected).abs() > tolerance);
    assert_eq!(off, None, "expected {expected}");
}

#[test]
fn a_projected_dem_gives_what_gdaldem_gives() {
    let folder = folder();
    let dem = folder.path("dem.tif");
    program(
        "gdalwarp",
        &[
            "-q",
            "-t_srs",
            "EPSG:32611",
            "-tr",
            "30",
            "30",
            "-r",
            "bilinear",
            "-dstnodata",
            "-9999",
            DEM,
            &dem,
        ],
    );
    let (ours, heights) =
        (of_file(&dem, "slope,aspect,tpi,roughness"), cells::<f32>(&open_raster(&dem)));
    for (band, name) in ours.iter().zip(["slope", "aspect", "TPI", "roughness"]) {
        let path = folder.path(&format!("{name}.tif"));
        program("gdaldem", &[name, "-q", &dem, &path]);
        let theirs: Vec<f32> = cells(&open_raster(&path));
        assert!(theirs.iter().filter(|value| !value.is_nan()).count() > 200_000);
        for cell in 0..theirs.len() {
            assert!(name == "aspect" || band[cell].is_nan() == heights[cell].is_nan());
            // gdaldem sums whole heights in single precision, which blurs the aspect of gentle ground.
            let tolerance = if name == "aspect" { 0.02 / ours[0][cell] + 1e-3 } else { 1e-3 };
            assert!(
                theirs[cell].is_nan() || turn(band[cell], theirs[cell]) < tolerance,
                "{name} {} {}",
                band[cell],
                theirs[cell]
            );
        }
    }
}

#[test]
fn a_plane_is_exact_on_any_grid_up_to_its_edges_and_holes() {
    let (sin, cos) = 30f64.to_radians().sin_cos();
    for transform in [
        [0.0, 1.0, 0.0, 0.0, 0.0, -2.0],
        [0.0, 3.0, 0.0, 0.0, 0.0, 3.0],
        [0.0, cos, -2.0 * sin, 0.0, -sin, -2.0 * cos],
    ] {
        let grid = Grid { transform, ..Grid::plain(270, 40) };
        let in_hole = |x: f64, y: f64| {
            (100.0..110.0).contains(&grid.to_cell([x, y])[0])
                && (9.0..20.0).contains(&grid.to_cell([x, y])[1])
        };
        let call =
            surface(
                "terrain",
                &grid,
                |x, y| if in_hole(x, y) { f64::NAN } else { 0.3 * x - 0.4 * y },
            );
        let mut found = bands(call, "slope,aspect,surface-ratio,tpi,curvature,aspect-variation");
        found.iter_mut().for_each(|band| band.retain(|value| !value.is_nan()));
        let expected = [
            0.5f64.atan().to_degrees(),
            (-0.3f64).atan2(0.4).to_degrees() + 360.0,
            1.25f64.sqrt(),
            0.0,
            0.0,
            0.0,
        ];
        for (band, expected) in found.iter().zip(expected) {
            assert_eq!(band.len(), 270 * 40 - 110);
            assert_all_near(band, expected, 5e-3);
        }
    }
}

#[test]
fn a_plane_in_degrees_at_sixty_north_has_its_true_slope() {
    // On WGS 84 at 60° N, a degree of longitude is 55,800.0 m and one of latitude 111,412.3 m.
    let grid = grid([21, 21], [-0.0021, 0.0002, 0.0, 60.00105, 0.0, -0.0001], "EPSG:4326");
    let found = bands(
        surface("terrain", &grid, |x, y| 0.3 * 55_800.0 * x + 0.4 * 111_412.3 * (y - 60.0)),
        "slope,aspect",
    );
    assert_all_near(&found[0], 0.5f64.atan().to_degrees(), 2e-3);
    assert_all_near(&found[1], 180.0 + 0.75f64.atan().to_degrees(), 2e-3);
}

#[test]
fn curvatures_of_a_dome_have_arcgis_signs() {
    let grid = Grid { transform: [-21.0, 2.0, 0.0, 10.5, 0.0, -1.0], ..Grid::plain(21, 21) };
    let found = bands(
        surface("terrain", &grid, |x, y| -0.01 * (x * x + y * y)),
        "curvature,plan-curvature,profile-curvature",
    );
    for (band, expected) in found.iter().zip([4.0, 2.0, -2.0]) {
        assert_all_near(&[band[3 * 21 + 4], band[15 * 21 + 12], band[10 * 21 + 2]], expected, 1e-3);
    }
}

#[test]
fn one_dem_saved_in_other_ways_gives_the_same_ground() {
    let original = of_file(&data!("dem/patterson/dem_2016.tif"), "slope,aspect");
    for (name, flipped, turned) in
        [("south_up", true, 0.0), ("us_feet", false, 0.0), ("rotated_30deg", false, 30.0)]
    {
        let found = of_file(&data!(format!("awkward/{name}.tif")), "slope,aspect");
        for (cell, (slope, aspect)) in original[0].iter().zip(&original[1]).enumerate() {
            let there = if flipped { (449 - cell / 450) * 450 + cell % 450 } else { cell };
            assert!((found[0][there] - slope).abs() < 5e-3, "{name}");
            assert!(*slope < 1.0 || turn(found[1][there], aspect + turned) < 0.2, "{name}");
        }
    }
    let (folder, scaled) = (folder(), data!("awkward/scale_offset.tif"));
    program(
        "gdal_translate",
        &["-q", "-unscale", "-ot", "Float32", &scaled, &folder.path("plain.tif")],
    );
    assert!(of_file(&scaled, "slope") == of_file(&folder.path("plain.tif"), "slope"));
}

#[test]
fn heights_follow_the_band_then_the_crs_unless_told() {
    let (folder, foot) = (folder(), 1200.0 / 3937.0);
    let slope = |call: Call| f64::from(bands(call, "slope")[0][0]).to_radians().tan();
    let ramp =
        |crs| surface("terrain", &grid([3, 3], [0.0, 1.0, 0.0, 0.0, 0.0, -1.0], crs), |x, _| x);
    assert!((slope(ramp("EPSG:2264")) - 1.0).abs() < 1e-5);
    assert!(ramp("EPSG:2264").run().notes[0].contains("--z-unit"));
    assert!((slope(ramp("EPSG:2264").with("z_unit", "m")) * foot - 1.0).abs() < 1e-5);
    assert!((slope(ramp("EPSG:2264+5703")) * foot - 1.0).abs() < 1e-5);
    assert!((slope(ramp("EPSG:26917+6360")) / foot - 1.0).abs() < 1e-5);
    // Our own elevation band says that it is in metres.
    ramp("EPSG:2264").with("index", "elevation").with("output", folder.path("m.tif")).run();
    assert!((slope(call("terrain").with("input", folder.path("m.tif"))) - 1.0).abs() < 1e-5);
}

#[test]
fn wider_indices_follow_their_formulas() {
    let (grid, mut noise) =
        (Grid { transform: [0.0, 10.0, 0.0, 0.0, 0.0, -20.0], ..Grid::plain(280, 30) }, noise(1));
    let heights: Vec<_> =
        (0..280 * 30)
            .map(|cell| {
                if cell % 101 == 7 { f32::NAN } else { (cell / 280) as f32 + 8.0 * noise() as f32 }
            })
            .collect();
    let call = call("terrain").cells("input", &grid, &heights).with("radius", 60);
    let found = bands(
        call,
        "slope,aspect,flow-accumulation,ls,cti,twi,tpi,aspect-variation,slope-length,flow-direction,drainage-density",
    );
    for cell in 0..heights.len() {
        let values: Vec<_> = found.iter().map(|band| f64::from(band[cell])).collect();
        assert!(values.iter().all(|value| value.is_nan() == heights[cell].is_nan()), "{values:?}");
        if heights[cell].is_nan() {
            continue;
        }
        let around = |within: &dyn Fn(usize, usize) -> bool| -> Vec<usize> {
            let near = cell.saturating_sub(1000)..heights.len().min(cell + 1000);
            near.filter(|&other| {
                !heights[other].is_nan()
                    && within(
                        (cell % 280).abs_diff(other % 280),
                        (cell / 280).abs_diff(other / 280),
                    )
            })
            .collect()
        };
        let circle = around(&|x, y| (1..=36).contains(&(x * x + 4 * y * y)));
        let mean = circle.iter().map(|&other| f64::from(heights[other])).sum::<f64>()
            / circle.len() as f64;
        let nine: Vec<_> = around(&|x, y| x < 2 && y < 2)
            .iter()
            .map(|&other| f64::from(found[1][other]).to_radians().sin_cos())
            .collect();
        let length =
            nine.iter().map(|pair| pair.0).sum::<f64>().hypot(nine.iter().map(|pair| pair.1).sum())
                / nine.len() as f64;
        let (slope, upstream, size) = (values[0].to_radians(), values[2], 200f64.sqrt());
        let expected = [
            (upstream * size + 1.0).sqrt() * (10.6 * slope.sin() - 8.15).exp(),
            upstream.ln_1p() - slope.tan().ln_1p(),
            ((upstream + 1.0) * size / slope.tan().max(0.001)).ln(),
            f64::from(heights[cell]) - mean,
            (-2.0 * length.ln()).sqrt(),
        ];
        assert!(
            values[3..]
                .iter()
                .zip(expected)
                .all(|(found, expected)| (found - expected).abs() < 2e-4),
            "{values:?} {expected:?}"
        );
    }
}

#[test]
fn a_trial_threads_and_budget_give_the_full_runs_values() {
    let call =
        call("terrain").with("input", DEM).with("index", "slope,twi,aspect-variation,slope-length");
    let whole = call.run();
    let (grid, values) = (whole.raster("output").grid, whole.cells::<f32>("output"));
    let ([left, bottom], [right, top]) = (grid.to_map([250.0, 300.0]), grid.to_map([400.0, 200.0]));
    let trial = call
        .with("extent", format!("{left},{bottom},{right},{top}"))
        .with("threads", 1)
        .with("memory", "3M");
    let rows = values
        .chunks(grid.width)
        .enumerate()
        .filter(|(row, _)| (200..300).contains(&(row % grid.height)));
    assert!(trial.run().cells::<f32>("output").iter().eq(rows.flat_map(|(_, row)| &row[250..400])));
}

#[test]
fn tiny_dems_work() {
    for (width, height) in [(1, 1), (9, 1), (1, 9)] {
        let grid = Grid::plain(width, height);
        let found = bands(surface("terrain", &grid, |x, y| x + y), "slope,twi,aspect-variation");
        assert_all_near(&found[0], if width == height { 0.0 } else { 45.0 }, 1e-4);
        assert!(found.concat().iter().all(|value| value.is_finite()));
        assert!(
            !surface("geomorphons", &grid, |x, y| x + y).run().cells::<u8>("output").contains(&255)
        );
    }
    call("terrain").cells("input", &Grid::plain(1, 1), &[1f32, 2.0]).fails("a DEM has one");
}

#[test]
/// Nearer the edge, GRASS calls a ray level if its one or two cells lie on a straight slope.
fn geomorphons_agree_with_grass() {
    let call =
        call("geomorphons").with("input", data!("dem/patterson/dem_2016.tif")).with("search", 64);
    let (ours, theirs) = (
        call.run().cells::<u8>("output"),
        cells::<u8>(&open_raster(&data!("reference/geomorphons/patterson_radius64_flat1.tif"))),
    );
    let pairs: Vec<_> = ours
        .iter()
        .zip(&theirs)
        .enumerate()
        .filter(|(cell, _)| [cell % 450, cell / 450].iter().all(|at| (3..447).contains(at)))
        .collect();
    let differ = pairs.iter().filter(|(_, (a, b))| a != b).count();
    assert!(differ * 1000 < pairs.len(), "{differ} differ");
}

#[test]
fn plain_shapes_have_their_landforms() {
    let grid = Grid { transform: [-20.5, 1.0, 0.0, 20.5, 0.0, -1.0], ..Grid::plain(41, 41) };
    let forms = |height: fn(f64, f64) -> f64| {
        surface("geomorphons", &grid, height).run().cells::<u8>("output")
    };
    let centres = [
        forms(|x, y| -x.hypot(y)),
        forms(|x, _| -x.abs()),
        forms(|x, _| -x.max(0.0)),
        forms(|x, _| x.max(0.0)),
        forms(|_, y| y.abs()),
        forms(f64::hypot),
    ];
    assert_eq!(centres.map(|forms| forms[20 * 41 + 20]), [2, 3, 4, 8, 9, 10]);
    assert!(forms(|x, _| 0.01 * x).iter().all(|&form| form == 1));
    assert!(forms(|x, y| 0.3 * x + 0.1 * y).iter().all(|&form| form == 6));
    surface("geomorphons", &grid, f64::hypot).with("skip", 19).fails("leaves no cell");
}

#[test]
fn reclassify_by_breaks_and_by_codes() {
    let (folder, grid) = (folder(), Grid::plain(6, 1));
    let values =
        call("reclassify").cells("input", &grid, &[-5.0, 0.7f32, 0.8, 6.0, f32::NAN, 99.0]);
    let done = values
        .clone()
        .with("breaks", "0.7,6")
        .with("names", "low, <b>,high")
        .with("output", folder.path("c.tif"))
        .run();
    assert_eq!(done.cells::<u8>("output"), [1, 2, 2, 3, 255, 3]);
    assert!(program("gdalinfo", &[&folder.path("c.tif")]).contains("2: <b>"));
    let united = call("reclassify").with("input", folder.path("c.tif")).with("map", "2=1").run();
    assert_eq!(
        united.outcome.summary["classes"],
        serde_json::json!({"1": "low / <b>", "3": "high"})
    );
    values.clone().with("breaks", "6,1").fails("rising");
    values.clone().with("map", "1=2").fails("class codes");
    values.fails("either --breaks or --map");

    let codes = call("reclassify").cells("input", &grid, &[0, 1, 4, 9, -70_000, i32::MIN]);
    assert_eq!(
        codes.clone().with("map", "1=10, 0..5=20, 9=nodata").run().cells::<i32>("output"),
        [20, 10, 20, i32::MIN, -70_000, i32::MIN]
    );
    assert_eq!(
        codes.clone().with("map", "4=1,*=0").run().cells::<u8>("output"),
        [0, 0, 1, 0, 0, 255]
    );
    codes.with("map", "1:2").fails("'1:2' should be like");
}
