use super::{assert_near, planes, table};
use crate::common::{Call, Done, call, folder, grid, program};
use arpent::grid::Grid;
use serde_json::{Value, json};
use std::fs;

const CLEAN: &str = "id,name,slope,height\n1,=1+1,1.25,1200.5\n2,b,2.5,1310\n3,c,30.75,210\n\
                     4,d,,190\n5,é,-3.5,1250\n6,f,29.125,205.5\n";

fn figure<T: serde::de::DeserializeOwned>(done: &Done, name: &str) -> T {
    serde_json::from_value(done.outcome.summary[name].clone()).unwrap()
}

fn told(done: &Done, words: &str) -> bool {
    done.notes.iter().any(|note| note.contains(words))
}

/// Two clusters of a CSV file.
fn of_csv<T>(text: &str, then: impl FnOnce(Call) -> T) -> T {
    let folder = folder();
    fs::write(folder.path("sól 1.csv"), text).unwrap();
    then(call("cluster").with("samples", folder.path("sól 1.csv")).with("classes", 2))
}

#[test]
fn pca_writes_components_loadings_and_a_report() {
    let folder = folder();
    let done = (call("pca").cells("input", &Grid::plain(40, 25), &planes(&table(1000, 6))))
        .with("varimax", true)
        .with("components", "parallel")
        .with("output", folder.path("components.tif"))
        .keep("table")
        .with("report", folder.path("report.html"))
        .run();
    // As in `rotation_is_that_of_varimax`.
    let first = [0.95290, -0.16088, 0.22105, 0.95504, 0.18915, -0.07267];
    assert_near(&done.rows("table", 0).numbers("RC1"), &first, 1e-4);
    assert_near(&figure::<Vec<Vec<f64>>>(&done, "loadings")[0], &[0.95290, 0.11290, 0.06954], 1e-4);
    let scores = done.cells::<f64>("output");
    assert_near(scores.iter().step_by(1000), &[-1.35577, -1.34995, -0.50051], 1e-4);
    assert_eq!(done.raster("output").bands[2].name, "RC3");
    assert!(fs::read_to_string(folder.path("report.html")).unwrap().contains("Scree plot"));
}

#[test]
fn results_depend_on_neither_threads_nor_memory_nor_extent() {
    let (grid, values) = (Grid::plain(600, 300), planes(&table(180_000, 5)));
    for tool in [call("pca"), call("cluster").with("sample_size", 500).with("classes", "3..5")] {
        let tool = tool.cells("input", &grid, &values);
        let whole = tool.clone().with("threads", 1).run();
        let small = tool.clone().with("threads", 3).with("memory", "1M").run();
        assert_eq!(whole.outcome.summary, small.outcome.summary);
        assert_eq!(whole.cells::<f32>("output"), small.cells::<f32>("output"));
        let top = tool.with("extent", "0,-2,600,0").run();
        assert_eq!(top.cells::<f32>("output")[..1200], whole.cells::<f32>("output")[..1200]);
    }
}

#[test]
fn thin_constant_and_empty_rasters_work_or_say_why_not() {
    let on =
        |tool, width, values: &[f32]| call(tool).cells("input", &Grid::plain(width, 1), values);
    let done = on("pca", 3, &[1.0, 2.0, 3.0, 7.0, 7.0, 7.0]).with("components", 2).run();
    assert_eq!(done.cells::<f32>("output"), [-1.0, 0.0, 1.0]);
    assert!(told(&done, "constant: band 2") && told(&done, "only 1 component"));
    on("pca", 1, &[1.0]).fails("no variable takes two different values");
    assert_eq!(on("cluster", 1, &[1.0]).with("classes", 1).run().cells::<u8>("output"), [1]);
    let steps = on("cluster", 4, &[5.0, f32::NAN, 1.0, 5.0]);
    assert_eq!(steps.clone().with("classes", 2).run().cells::<u8>("output"), [2, 255, 1, 2]);
    steps.clone().with("classes", "2..3").fails("3 clusters need 3 distinct values");
    steps.with("classes", "9..3").fails("a rising range");
    for tool in ["pca", "cluster"] {
        on(tool, 2, &[f32::NAN; 2]).fails("has no cell with data");
    }
    call("cluster").fails("give a RASTER");
}

/// `prcomp(values(rast(image)), scale. = TRUE)$sdev^2`.
#[test]
fn two_hundred_bands_have_the_eigenvalues_of_prcomp() {
    let image = crate::data!("landcover/indian_pines/image.tif");
    let done = call("pca").with("input", &image).with("varimax", true).run();
    assert_near(
        &figure::<Vec<f64>>(&done, "eigenvalues")[..3],
        &[137.236281, 38.388211, 5.122380],
        1e-5,
    );
    let done = call("cluster").with("input", &image).with("sample_size", 300).run();
    assert_eq!(figure::<Vec<usize>>(&done, "sizes").iter().sum::<usize>(), 145 * 145);
}

#[test]
fn classes_have_names_colours_and_ground_areas() {
    let (folder, grid) = (folder(), grid([4, 1], [5e5, 30.0, 0.0, 4e6, 0.0, -30.0], "EPSG:32611"));
    let done = (call("cluster").cells("input", &grid, &[9.0f32, 1.0, 2.0, 3.0]).with("classes", 2))
        .with("output", folder.path("classes.tif"))
        .keep("table")
        .with("report", folder.path("report.html"))
        .run();
    assert_near(&done.rows("table", 0).numbers("area"), &[2700.0, 900.0], 5.0);
    assert_eq!(figure::<Value>(&done, "centres"), json!([[2.0], [9.0]]));
    let info = program("gdalinfo", &["-json", &folder.path("classes.tif")]);
    let band = &serde_json::from_str::<Value>(&info).unwrap()["bands"][0];
    assert_eq!(band["categories"], json!(["", "Cluster 1", "Cluster 2"]));
    assert_ne!(band["colorTable"]["entries"][1], band["colorTable"]["entries"][2]);
}

#[test]
fn a_table_gives_one_result_however_it_was_saved() {
    let result = |call: Call| {
        let done = call.run();
        let labels = done.rows("table", 0).numbers("cluster");
        assert!(told(&done, "with an empty cell") && labels[3].is_nan());
        assert_eq!([0, 1, 2, 4, 5].map(|row| labels[row]), [2.0, 2.0, 1.0, 2.0, 1.0]);
        assert_eq!(figure::<Vec<String>>(&done, "variables"), ["slope", "height"]);
        figure::<Vec<Vec<f64>>>(&done, "centres")
    };
    let clean = of_csv(CLEAN, result);
    assert_near(&clean[0], &[29.9375, 207.75], 1e-9);
    let european = CLEAN.replace(',', ";").replace('.', ",");
    for text in [
        format!("\u{feff}{}", european.replace('\n', "\r\n")),
        european.replace("1310", "1.310").replace("1200", "1 200"),
        CLEAN.replace(",,", ",NA,").replace(',', ", ").replace('-', "−"),
        CLEAN.replace("1310", "\"1,310\"").replacen("id", "", 1) + ",,,\n",
    ] {
        assert_eq!(of_csv(&text, result), clean, "{text}");
    }
}

#[test]
fn a_faulty_table_is_refused_with_line_value_and_cause() {
    for (text, words) in [
        (CLEAN.replace("2.5", "2.5°"), "line 3, column 'slope': '2.5°' is not a number"),
        (CLEAN.replace("2.5", "\"2,5\""), "line 3, column 'slope': '2,5' has a decimal comma"),
        ("a;b\n1;2\n1,234;3\n".into(), "line 3, column 'a': '1,234' may have a decimal comma"),
        (format!("{CLEAN}Total,,60,4366\n"), "line 8: 'Total'"),
        ("id,name\n1,a\n".into(), "no column of numbers"),
        (String::new(), "as a table"),
        ("a,b\n".into(), "has no rows"),
        ("a,b\n1,\n,2\n".into(), "every row"),
    ] {
        of_csv(&text, |call| call.fails(words));
    }
    of_csv(CLEAN, |call| call.with("fields", "slop").fails("did you mean 'slope'"));
    of_csv(CLEAN, |call| call.with("fields", "name").fails("'=1+1' is not a number"));
    let done = of_csv(CLEAN, |call| call.with("fields", "Height, id").run());
    assert_eq!(figure::<Vec<String>>(&done, "variables"), ["height", "id"]);
}

#[test]
fn a_formula_stays_text_and_a_layer_keeps_its_geometry() {
    let folder = folder();
    let [first, layer, last] =
        ["first.csv", "layer.gpkg", "last.csv"].map(|name| folder.path(name));
    let text = "WKT,fid,=name,x\nPOINT (1 2),a,=1+1,-5\nPOINT (3 4),a,-2,7\n";
    of_csv(text, |call| call.with("fields", "x").with("table", &first).run());
    let again = |from: &str, to: &str| {
        let cluster = call("cluster").with("classes", 2).with("fields", "x");
        cluster.with("samples", from).with("table", to).run()
    };
    again(&first, &layer);
    let listed = program("ogrinfo", &["-al", &layer]);
    assert!(listed.contains("POINT (3 4)") && listed.contains("=name (String) = =1+1"), "{listed}");
    again(&layer, &last);
    let lines = ["WKT,fid,'=name,x,cluster", "POINT (1 2),a,'=1+1,-5,1", "POINT (3 4),a,-2,7,2"];
    assert_eq!(Vec::from_iter(fs::read_to_string(last).unwrap().replace('"', "").lines()), lines);
}

#[test]
fn samples_find_the_centres_that_cells_join() {
    let cells = |call: Call, values: &[f32]| call.cells("input", &Grid::plain(2, 1), values);
    let done = of_csv(CLEAN, |call| cells(call, &[0.0, 0.0, 1000.0, 300.0]).run());
    assert_eq!(done.cells::<u8>("output"), [2, 1]);
    of_csv(CLEAN, |call| cells(call, &[0.0, 0.0]).fails("the samples have slope, height"));
}
