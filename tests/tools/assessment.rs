//! `assess` and `assess-parcels`, and through them the reading of labels.

use crate::common::{Call, Done, Folder, call, cases, folder, grid, noise, program, write};
use crate::data;
use arpent::assess::Patches;
use arpent::gdal::Content;
use arpent::grid::{Band, Grid, Raster};
use arpent::job::Job;
use arpent::report::palette;
use arpent::tools::Arg;
use proptest::prelude::*;
use serde_json::{Value, json};
use std::fs;

const NODATA: i32 = i32::MIN;

#[track_caller]
fn close(value: &Value, expected: f64, within: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() <= within, "{value} is not {expected}");
}

#[track_caller]
fn told(done: &Done, words: &str) {
    assert!(
        done.notes.iter().any(|note| note.contains(words)),
        "'{words}' is not in {:?}",
        done.notes
    );
}

/// A call on 10 × 10 cells of 1 from (0, 0) to (10, 10): the left half class 1, and the right class 2.
fn on_halves(tool: &'static str, names: [&str; 2]) -> Call {
    let grid = Grid { transform: [0.0, 1.0, 0.0, 10.0, 0.0, -1.0], ..Grid::plain(10, 10) };
    let band =
        Band { classes: palette::legend((1..).zip(names.map(String::from))), ..Band::default() };
    let map =
        Raster::from_values(grid, (0..100).map(|cell| 1 + cell % 10 / 5).collect::<Vec<i32>>());
    let map = Job::run(|job| map.with_bands(vec![band]).keep(job)).unwrap();
    call(tool).arg("input", Arg::Data(Content::Raster(map)))
}

fn square(x: f64, y: f64, side: f64) -> String {
    let (right, top) = (x + side, y + side);
    format!("POLYGON(({x} {y},{right} {y},{right} {top},{x} {top},{x} {y}))")
}

/// A layer with no CRS, from each row's geometry and its other cells.
fn layer(folder: &Folder, fields: &str, rows: &[(String, &str)]) -> String {
    let (text, path) = (folder.path("labels.csv"), folder.path("labels.gpkg"));
    let lines: String =
        rows.iter().map(|(shape, cells)| format!("\"{shape}\",{cells}\n")).collect();
    fs::write(&text, format!("WKT,{fields}\n{lines}")).unwrap();
    program("ogr2ogr", &["-overwrite", "-oo", "KEEP_GEOM_COLUMNS=NO", &path, &text]);
    path
}

#[test]
fn table_2_of_the_gully_paper_follows_from_its_hectares() {
    // Shahabi et al. 2019: true, false and missed hectares, then precision, recall and F1.
    for (hectares, printed) in [
        ([1237, 599, 512], [0.67, 0.71, 0.69]),
        ([1375, 486, 374], [0.74, 0.79, 0.76]),
        ([1566, 374, 183], [0.81, 0.90, 0.85]),
        ([1664, 325, 85], [0.84, 0.95, 0.89]),
    ] {
        let grid = grid([100, 100], [5e5, 100.0, 0.0, 7.7e6, 0.0, -100.0], "EPSG:32755");
        let kinds = [(1, 1), (1, 0), (0, 1)].into_iter().zip(hectares);
        let mut pairs: Vec<_> = kinds.flat_map(|(pair, count)| vec![pair; count]).collect();
        pairs.resize(10_000, (0, 0));
        let (map, truth): (Vec<i32>, Vec<i32>) = pairs.into_iter().unzip();
        let done =
            call("assess").cells("input", &grid, &map).cells("reference", &grid, &truth).run();
        let gully = &done.outcome.summary["classes"][1];
        for (key, expected) in
            ["true_positive", "false_positive", "false_negative"].iter().zip(hectares)
        {
            close(&gully[key], expected as f64 * 1e4, 1.0);
        }
        for (key, expected) in ["precision", "recall", "f1"].iter().zip(printed) {
            close(&gully[key], expected, 0.005);
            close(&json!(done.rows("table", 0).numbers(key)[1]), expected, 0.005);
        }
    }
}

#[test]
fn two_rasters_score_as_in_scikit_learn() {
    // From sklearn.metrics, over the cells that have data in both.
    let (map, truth) =
        (data!("change/plum_island/lu_1985.tif"), data!("change/plum_island/lu_1999.tif"));
    let summary = call("assess").with("input", map).with("reference", truth).run().outcome.summary;
    assert_eq!(
        summary["confusion_by_count"],
        json!([[44107, 11, 1259], [4250, 36957, 2248], [656, 154, 23921]])
    );
    close(&summary["overall_accuracy"], 0.92446483, 1e-8);
    close(&summary["kappa"], 0.88376811, 1e-8);
    let built = &summary["classes"][1];
    for (key, expected) in [
        ("users_accuracy", 0.9955552),
        ("producers_accuracy", 0.850466),
        ("f1", 0.9173089),
        ("iou", 0.847249),
    ] {
        close(&built[key], expected, 1e-6);
    }
}

#[test]
fn points_score_as_in_scikit_learn_in_any_crs() {
    // From sklearn.metrics, on the 883 cells that rasterio finds under the points.
    let (map, points) = (
        data!("landcover/nc_landsat7/landclass96.tif"),
        data!("landcover/nc_landsat7/labels_points.gpkg"),
    );
    let folder = folder();
    let moved = folder.path("degrees.gpkg");
    program("ogr2ogr", &["-t_srs", "EPSG:4269", &moved, &points]);
    for reference in [&points, &moved] {
        let assess = call("assess").with("input", &map).with("reference", reference);
        assess.fails("choose another --field");
        let done = assess.with("field", "id").run();
        close(&done.outcome.summary["overall_accuracy"], 0.9218573, 1e-6);
        close(&done.outcome.summary["kappa"], 0.8796587, 1e-6);
        told(&done, "Left out 117 of the 1,000 features");
    }
}

#[test]
fn areas_in_degrees_are_those_on_the_ground() {
    // The map is right from 0° to 30° and wrong from there to 60°; a sphere's zones go with the sine.
    let grid = grid([1, 60], [0.0, 1.0, 0.0, 60.0, 0.0, -1.0], "EPSG:4326");
    let map: Vec<i32> = (0..60).map(|row| row / 30).collect();
    let summary = call("assess")
        .cells("input", &grid, &map)
        .cells("reference", &grid, &[1; 60])
        .run()
        .outcome
        .summary;
    assert_eq!(summary["confusion_by_count"], json!([[0, 0], [30, 30]]));
    close(&summary["overall_accuracy"], 0.5 / 0.75f64.sqrt(), 0.003);
}

#[test]
fn spellings_are_united_and_matched_by_name() {
    let folder = folder();
    let names = ["Forêt", "Forêt", " forêt ", "FORET", "Fore\u{302}t", "", "  "];
    let mut rows: Vec<_> =
        (0..).zip(names).map(|(y, name)| (square(0.0, y.into(), 1.0), name)).collect();
    rows.extend([
        (square(8.0, 0.0, 2.0), "eau"),
        (square(8.0, 5.0, 1.0), "Sable"),
        (square(50.0, 5.0, 1.0), "Neige"),
    ]);
    let done = on_halves("assess", ["Forêt", "Eau"])
        .with("reference", layer(&folder, "couvert", &rows))
        .run();
    let summary = &done.outcome.summary;
    assert_eq!(summary["confusion_by_count"], json!([[5, 0, 0], [0, 4, 0], [0, 1, 0]]));
    assert_eq!(
        [0, 1, 2].map(|index| &summary["classes"][index]["class"]),
        ["Forêt", "Eau", "Sable"]
    );
    close(&summary["polygon_accuracy"], 6.0 / 7.0, 1e-12);
    for words in [
        "' forêt ', 'FORET'",
        "as 'Forêt'",
        "Skipped 2 rows",
        "Left out 1 of the 8",
        "left of 'Neige'",
        "lacks 'Sable'",
    ] {
        told(&done, words);
    }
}

#[test]
fn awkward_polygons_are_used_where_they_can_be() {
    // Each shape, and how many cells it labels.
    for (shape, cells) in [
        ("MULTIPOLYGON(((0 0,2 0,2 1,0 1,0 0)),((0 5,1 5,1 6,0 6,0 5)))", 3),
        ("POLYGON Z((0 0 9,2 0 9,2 2 7,0 2 7,0 0 9))", 4),
        ("CURVEPOLYGON(CIRCULARSTRING(0 2,4 2,0 2))", 12),
        ("POLYGON((0 0,4 2,4 0,0 2,0 0))", 4),
        ("POLYGON((1.1 1.1,1.2 1.1,1.2 1.2,1.1 1.1))", 1),
        ("POLYGON((-5 -5,2 -5,2 1,-5 1,-5 -5))", 2),
        ("POLYGON((-5 0,0 0,0 3,-5 3,-5 0))", 0),
        ("MULTIPOINT((0.5 0.5),(3.2 7.7))", 2),
        ("POLYGON EMPTY", 0),
        ("", 0),
    ] {
        let (folder, rows) = (folder(), [(shape.into(), "1"), (square(9.0, 9.0, 1.0), "2")]);
        let done =
            on_halves("assess", ["1", "2"]).with("reference", layer(&folder, "class", &rows)).run();
        let expected = if cells > 0 { json!([[cells, 0], [0, 1]]) } else { json!([[1]]) };
        assert_eq!(done.outcome.summary["confusion_by_count"], expected, "{shape}");
        if cells == 0 {
            told(&done, "nothing is left of '1'");
        }
    }
}

#[test]
fn a_polygon_inside_a_later_one_keeps_its_cells() {
    let (folder, rows) = (folder(), [(square(1.0, 1.0, 1.0), "2"), (square(0.0, 0.0, 4.0), "1")]);
    let done =
        on_halves("assess", ["1", "2"]).with("reference", layer(&folder, "class", &rows)).run();
    assert_eq!(done.outcome.summary["confusion_by_count"], json!([[15, 0], [1, 0]]));
}

#[test]
fn the_class_field_is_obvious_or_asked_for() {
    let assess = |folder: &Folder, fields, cells| {
        on_halves("assess", ["1", "2"])
            .with("reference", layer(folder, fields, &[(square(0.0, 0.0, 2.0), cells)]))
    };
    for (fields, cells) in [("id,Class_Name,note", "7,1,x"), ("id,soil", "7,1.0"), ("id", "1")] {
        assert_eq!(assess(&folder(), fields, cells).run().outcome.summary["overall_accuracy"], 1.0);
    }
    let both = folder();
    let unclear = assess(&both, "soil,depth,blank", "1,0.4,");
    unclear.fails("its fields are soil, depth, blank");
    unclear.clone().with("field", "sol").fails("no field 'sol'");
    unclear.clone().with("field", "depth").fails("has the class 0.4");
    unclear.clone().with("field", "blank").fails("empty in every row");
    told(&unclear.with("field", "SOIL").run(), "one class only");
}

#[test]
fn inputs_that_cannot_be_compared_are_named() {
    let (folder, grid) = (folder(), Grid::plain(40, 40));
    let far = layer(&folder, "class", &[(square(90.0, 90.0, 2.0), "1")]);
    on_halves("assess", ["1", "2"]).with("reference", far).fails("labels.gpkg labels no cell");
    let empty = folder.path("empty.tif");
    write(&empty, &grid, &[NODATA; 1600]);
    let of = |map: &[f32]| call("assess").cells("input", &grid, map);
    of(&[1.0; 1600]).with("reference", &empty).fails("empty.tif labels no cell");
    let of = |map: &[f32]| of(map).cells("reference", &grid, &[1; 1600]);
    of(&[f32::NAN; 1600]).fails("has no cell with data");
    of(&[0.5; 1600]).fails("class codes");
    of(&Vec::from_iter((0..1600u16).map(f32::from))).fails("too many to be classes");
    of(&[1.0; 1600]).with("level", 2).fails("has 1 band");
    of(&[1.0; 1600]).with("field", "class").fails("is a raster");
}

#[test]
fn a_file_s_category_names_and_colours_are_read() {
    let (folder, grid) =
        (folder(), Grid { transform: [0.0, 1.0, 0.0, 10.0, 0.0, -1.0], ..Grid::plain(10, 10) });
    write(
        &folder.path("codes.tif"),
        &grid,
        &Vec::from_iter((0..100u8).map(|cell| 2 - cell % 10 / 5)),
    );
    let described = r#"<VRTDataset rasterXSize="10" rasterYSize="10"><GeoTransform>0,1,0,10,0,-1</GeoTransform>
        <VRTRasterBand dataType="Byte" band="1">
        <CategoryNames><Category/><Category>water</Category><Category>wood</Category></CategoryNames>
        <ColorTable><Entry c1="0" c2="0" c3="0"/><Entry c1="1" c2="2" c3="250"/></ColorTable>
        <SimpleSource><SourceFilename relativeToVRT="1">codes.tif</SourceFilename></SimpleSource>
        </VRTRasterBand></VRTDataset>"#;
    let path = folder.path("named.vrt");
    fs::write(&path, described).unwrap();
    let classes = crate::common::open_raster(&path).bands[0].classes.clone();
    assert_eq!((classes.len(), classes[0].code, classes[0].colour), (2, 1, [1, 2, 250]));
    // The codes are the other way round, and the names agree.
    let done = on_halves("assess", ["Wood", "Water"]).with("reference", path).run();
    assert_eq!(done.outcome.summary["overall_accuracy"], 1.0);
}

#[test]
fn classes_without_a_name_are_matched_by_code_beside_those_with_one() {
    let partly_named = |code: i32| {
        let band = Band { classes: palette::legend([(code, "gully".into())]), ..Band::default() };
        let raster = Raster::from_values(Grid::plain(2, 1), vec![0, code]).with_bands(vec![band]);
        Arg::Data(Content::Raster(Job::run(|job| raster.keep(job)).unwrap()))
    };
    let done = call("assess").arg("input", partly_named(1)).arg("reference", partly_named(5)).run();
    assert_eq!(done.outcome.summary["confusion_by_count"], json!([[1, 0], [0, 1]]));
}

#[test]
fn the_report_has_the_figures_notes_and_options_and_keeps_names_as_text() {
    let folder = folder();
    let reference =
        layer(&folder, "class", &[(square(2.0, 0.0, 4.0), "<b>"), (square(6.0, 6.0, 2.0), "=1+1")]);
    for (tool, figure) in [("assess", "80.0%"), ("assess-parcels", "87.5%")] {
        let path = folder.path(&format!("{tool}.html"));
        let (assess, table) =
            (on_halves(tool, ["<b>", "=1+1"]), folder.path(&format!("{tool}.csv")));
        assess.with("reference", &reference).with("report", &path).with("table", &table).run();
        assert!(fs::read_to_string(table).unwrap().contains("'=1+1"));
        let page = fs::read_to_string(path).unwrap();
        for words in
            [figure, "&lt;b&gt;", "=1+1", "gives the classes", "<dt>--level</dt><dd>1</dd>"]
        {
            assert!(page.contains(words), "{tool}: {words}");
        }
        assert!(page.contains("of labels.gpkg") && !page.contains(&folder.path("")));
        assert!(!page.contains("<b>") && !page.contains("<script") && !page.contains("http:"));
    }
}

#[test]
fn the_command_prints_the_result_without_any_output() {
    let folder = folder();
    let path = folder.path("map.tif");
    write(&path, &Grid::plain(2, 1), &[1, 2]);
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_arpent"));
    let output = command.args(["assess", &path, "--reference", &path]).output().unwrap();
    assert!(output.status.success());
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("Overall accuracy 100.0%, kappa 1.000")
    );
}

#[test]
fn parcel_figures_are_as_worked_by_hand() {
    // Of 16, 4 and 4 cells, class 1 covers 12, 4 and 0; each half of the map has 50.
    let folder = folder();
    let rows =
        [(square(2.0, 0.0, 4.0), "1"), (square(0.0, 6.0, 2.0), "1"), (square(7.0, 6.0, 2.0), "1")];
    let assess =
        on_halves("assess-parcels", ["1", "2"]).with("reference", layer(&folder, "class", &rows));
    let summary = assess.run().outcome.summary;
    for figures in [&summary, &summary["classes"][0]] {
        close(&figures["overlap"], 1.75 / 3.0, 1e-12);
        close(&figures["overlap_sd"], 0.520416, 1e-6);
        close(&figures["mae_km2"], 8e-6 / 3.0, 1e-15);
        close(&figures["rmse_km2"], (32f64 / 3.0).sqrt() * 1e-6, 1e-15);
        close(&figures["chance_overlap"], 0.5, 1e-12);
        close(&figures["iou"], (12.0 / 54.0 + 4.0 / 50.0) / 3.0, 1e-12);
    }
    let done = assess.with("dominant", true).run();
    assert_eq!(done.rows("table", 0).numbers("overlap"), [0.875, 1.0]);
    assert_eq!(done.rows("table", 0).numbers("parcels"), [2.0, 1.0]);
}

#[test]
fn a_map_of_one_class_is_no_better_than_chance() {
    let (grid, folder) = (Grid::plain(10, 10), folder());
    let assess = call("assess-parcels").cells("input", &grid, &[7; 100]);
    let drawn = layer(&folder, "surveyor", &[(square(0.0, -2.0, 2.0), "Ada")]);
    let summary = assess.clone().with("reference", drawn).run().outcome.summary;
    assert_eq!(["overlap", "chance_overlap", "iou"].map(|key| &summary[key]), [1.0, 1.0, 0.04]);
    assess
        .with("reference", layer(&folder, "id", &[("POINT(1 -1)".into(), "1")]))
        .fails("polygons are needed");
}

#[test]
fn a_map_fits_its_own_patches_exactly() {
    let map = data!("landcover/nc_landsat7/landclass96.tif");
    let summary =
        call("assess-parcels").with("input", &map).with("reference", &map).run().outcome.summary;
    close(&summary["iou"], 1.0, 1e-9);
    assert_eq!(["overlap", "rmse_km2"].map(|key| &summary[key]), [1.0, 0.0]);
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn patches_are_what_a_flood_fill_finds(width in 1..600usize, height in 1..300usize, seed: u64) {
        // Class 0 is about dense enough to wind across tiles.
        let mut random = noise(seed);
        let values: Vec<_> = (0..width * height).map(|_| [0, 0, 0, 1, NODATA][(random() * 5.0) as usize]).collect();
        let map = Raster::from_values(Grid::plain(width, height), values.clone());
        let (numbers, classes) = Job::run(|job| {
            let patches = Patches::of(job, &map)?;
            Ok((patches.numbers.read(job, map.grid.window())?, patches.classes))
        }).unwrap();
        let (mut seen, mut count) = (vec![false; values.len()], 0);
        for start in 0..values.len() {
            prop_assert_eq!(classes[numbers[start] as usize], values[start]);
            if values[start] == NODATA || seen[start] {
                continue;
            }
            count += 1;
            let mut open = vec![start];
            while let Some(cell) = open.pop() {
                if values[cell] == values[start] && !std::mem::replace(&mut seen[cell], true) {
                    prop_assert_eq!(numbers[cell], numbers[start]);
                    open.extend((cell % width > 0).then(|| cell - 1));
                    open.extend((cell % width + 1 < width).then_some(cell + 1));
                    open.extend(cell.checked_sub(width));
                    open.extend(Some(cell + width).filter(|&below| below < values.len()));
                }
            }
        }
        prop_assert_eq!(classes.len(), count + 1);
        numbers.iter().for_each(|&number| seen[(number as usize).max(1) - 1] = false);
        prop_assert!(!seen[..count].contains(&true), "every number is used");
    }
}
