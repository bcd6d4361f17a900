//! Labels as users really have them.

use super::*;
use crate::common::program;

#[test]
fn labels_in_another_crs_are_reprojected() {
    let plain = Plain::new(1);
    let examples = plain.layer("examples", plain.examples());
    let maize = plain.fields("maize", plain.maize_fields());
    for (tool, option, source, truth) in [
        ("classify", "labels", examples, plain.truth()),
        ("detect", "inventory", maize, plain.maize()),
    ] {
        let degrees = plain.folder.path(&format!("{tool}.gpkg"));
        program("ogr2ogr", &["-t_srs", "EPSG:4326", &degrees, &source]);
        assert!(agreement(&plain.call(tool).with(option, degrees).run(), &truth) > 0.97, "{tool}");
    }
}

#[test]
fn rasters_without_a_crs_are_taken_as_aligned_and_keep_their_codes() {
    let (plain, grid) = (Plain::new(2), Grid::plain(SIDE, SIDE));
    let truth: Vec<_> =
        plain.truth().into_iter().map(|code| [-4, 0, 70_000][code as usize - 1]).collect();
    let mut labels = truth.clone();
    labels[SIDE * SIDE / 2..].fill(i32::MIN);
    let done =
        call("classify").cells("input", &grid, &plain.values).cells("labels", &grid, &labels).run();
    assert!(agreement(&done, &truth) > 0.97);
}

#[test]
fn spellings_are_united_empty_rows_counted_and_names_stay_text() {
    let plain = Plain::new(3);
    let spelled = |(row, (geometry, crop)): (usize, (Value, Value))| {
        let name = match (crop.as_str().unwrap(), row % 4) {
            _ if row == 5 => " ",
            ("barley", 0) => " FORÊT ",
            ("barley", _) => "Forêt",
            ("clover", _) => "<b>",
            _ => "=1+1",
        };
        (geometry, json!(name))
    };
    let labels = plain.layer("messy", plain.examples().into_iter().enumerate().map(spelled));
    let report = plain.folder.path("report.html");
    let done = plain.call("classify").with("labels", labels).with("report", &report).run();
    assert!(
        done.raster("output").bands[0]
            .classes
            .iter()
            .map(|it| &it.name)
            .eq(["<b>", "=1+1", "Forêt"])
    );
    assert_told(&done, "United spellings");
    assert_told(&done, "Skipped 1 row");
    let page = std::fs::read_to_string(report).unwrap();
    assert!(page.contains("&lt;b&gt;") && !page.contains("<b>"));
}

#[test]
fn odd_shapes_are_used_and_those_outside_are_counted() {
    let plain = Plain::new(4);
    let odd = |field: usize| {
        let mut ring = plain.ring(field, 0.0);
        match field / 2 % 4 {
            0 => {
                json!({"type": "MultiPolygon", "coordinates": [[ring], [plain.ring(field + 1000, 0.0)]]})
            }
            1 => {
                json!({"type": "Polygon", "coordinates": [Vec::from_iter(ring.iter().map(|&[x, y]| [x, y, 9.0]))]})
            }
            2 => {
                ring.swap(1, 2);
                json!({"type": "Polygon", "coordinates": [ring]})
            }
            _ => json!({"type": "Polygon", "coordinates": [plain.ring(field, 4.9)]}),
        }
    };
    let outside = (plain.polygon(2000), json!("rye"));
    let rows =
        (0..FIELDS * FIELDS).step_by(2).map(|field| (odd(field), json!(CROPS[plain.crops[field]])));
    let done = plain
        .call("classify")
        .with("labels", plain.layer("odd", rows.chain([outside.clone()])))
        .run();
    assert!(agreement(&done, &plain.truth()) > 0.97);
    assert_told(&done, "Left out 1 of the 73 features");
    assert_told(&done, "nothing is left of 'rye'");

    let rows = plain.maize_fields().into_iter().map(|field| (odd(field), Value::Null));
    let done =
        plain.call("detect").with("inventory", plain.layer("maize", rows.chain([outside]))).run();
    assert_told(&done, "Left out 1 of the");
    assert!(done.outcome.summary["training"]["classes"][1]["samples"].as_u64().unwrap() > 10);
}

#[test]
fn curved_polygons_are_used() {
    let plain = Plain::new(5);
    let circle = |field: usize| {
        let ([left, top], crop) = (plain.ring(field, 0.0)[0], CROPS[plain.crops[field]]);
        let (y, right) = (top - 50.0, left + 100.0);
        format!("\"CURVEPOLYGON(CIRCULARSTRING({left} {y},{right} {y},{left} {y}))\",{crop}\n")
    };
    let (text, labels) = (plain.folder.path("circles.csv"), plain.folder.path("circles.gpkg"));
    std::fs::write(&text, "WKT,class\n".to_string() + &String::from_iter((0..72).map(circle)))
        .unwrap();
    program("ogr2ogr", &["-a_srs", "EPSG:32611", &labels, &text]);
    assert!(agreement(&plain.call("classify").with("labels", labels).run(), &plain.truth()) > 0.97);
}

#[test]
fn points_and_polygons_smaller_than_any_object_still_train() {
    let plain = Plain::new(6);
    let speck = |field: usize| json!({"type": "Polygon", "coordinates": [plain.ring(field, 4.8)]});
    let shapes: [&dyn Fn(usize) -> Value; 2] = [&speck, &|field| plain.point(field)];
    for (shape, name) in shapes.into_iter().zip(["specks", "points"]) {
        let labels = plain
            .layer(name, (0..72).map(|field| (shape(field), json!(CROPS[plain.crops[field]]))));
        assert!(
            agreement(&plain.call("classify").with("labels", labels).run(), &plain.truth()) > 0.95,
            "{name}"
        );
    }
    let specks =
        plain.layer("maize", plain.maize_fields().into_iter().map(|it| (speck(it), Value::Null)));
    let done = plain.call("detect").with("inventory", specks).run();
    assert!(agreement(&done, &plain.maize()) > 0.9);
}

#[test]
fn too_few_labels_get_fewer_folds_or_a_clear_error() {
    let plain = Plain::new(7);
    let of = |crop: &str, count| {
        plain.examples().into_iter().filter(|row| row.1 == crop).take(count).collect::<Vec<_>>()
    };
    let classify =
        |name, rows: Vec<_>| plain.call("classify").with("labels", plain.layer(name, rows));
    classify("one", of("maize", 9)).fails("one class only, 'maize'");
    classify("outside", vec![(plain.polygon(2000), json!("rye"))]).fails("labels no cell");
    assert_told(
        &classify("few", [of("maize", 9), of("barley", 2)].concat()).run(),
        "2 folds instead of 3",
    );
    let lone = classify("lone", [of("maize", 1), of("barley", 1)].concat()).run();
    assert_told(&lone, "cannot be estimated");
    assert!(lone.outcome.summary["overall_accuracy"].is_null());
    let single = plain.fields("single", plain.maize_fields().into_iter().take(1));
    let done = plain.call("detect").with("inventory", single).run();
    assert_eq!((done.outcome.summary.get("f1"), figure(&done, "cutoff")), (None, 0.5));
}
