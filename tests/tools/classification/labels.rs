//! Objects that get their classes from polygons, points or a raster.

use crate::common::{Call, Done, Folder, call, folder, noise};
use crate::data;
use arpent::grid::Grid;
use serde_json::Value;
use std::fs::write;

/// `train` on square objects of `side` cells, `across` by `across`, with one feature of noise.
fn train(folder: &Folder, across: usize, side: usize) -> Call {
    let (width, mut noise) = (across * side, noise(1));
    let object = |cell: usize| (cell / width / side * across + cell % width / side + 1) as u32;
    let rows: String =
        (1..=across * across).rev().map(|id| format!("{id},{}\n", noise())).collect();
    write(folder.path("table.csv"), format!("id,a\n{rows}")).unwrap();
    let objects = Vec::from_iter((0..width * width).map(object));
    call("train")
        .with("input", folder.path("table.csv"))
        .cells("objects", &Grid::plain(width, width), &objects)
        .with("trees", 5)
}

fn labelled(train: Call, folder: &Folder, labels: &[(String, &str)]) -> Done {
    let rows: String =
        labels.iter().map(|(shape, class)| format!("\"{shape}\",{class}\n")).collect();
    write(folder.path("labels.csv"), format!("WKT,class\n{rows}")).unwrap();
    train.with("labels", folder.path("labels.csv")).run()
}

/// In columns and rows.
fn rectangle([left, top, right, bottom]: [i32; 4]) -> String {
    format!(
        "POLYGON(({left} -{top},{right} -{top},{right} -{bottom},{left} -{bottom},{left} -{top}))"
    )
}

fn per_class(done: &Done, figure: &str) -> Vec<u64> {
    let classes = done.outcome.summary["classes"].as_array().unwrap();
    classes.iter().map(|class| class[figure].as_u64().unwrap()).collect()
}

fn says(done: &Done, words: &str) -> bool {
    done.notes.iter().any(|note| note.contains(words))
}

#[test]
fn an_object_is_a_sample_of_the_class_that_covers_more_than_half() {
    let folder = folder();
    let labels = [
        // Two whole objects and 60% of a third; one whole and exactly half of another.
        (rectangle([0, 0, 26, 10]), "a"),
        (rectangle([0, 10, 15, 20]), "b"),
        // 30% each, which together are enough.
        (rectangle([0, 20, 3, 30]), "b"),
        (rectangle([7, 20, 10, 30]), "b"),
        // Too small, with most of it in one object; and within a sample of another class.
        (rectangle([19, 32, 24, 34]), "c"),
        (rectangle([2, 2, 4, 4]), "d"),
    ];
    let done = labelled(train(&folder, 4, 10), &folder, &labels);
    assert_eq!(
        (per_class(&done, "samples"), per_class(&done, "groups")),
        (vec![3, 2, 1], vec![1, 2, 1])
    );
    assert!(
        says(&done, "too small") && says(&done, "No sample is left of 'd'"),
        "{:?}",
        done.notes
    );
}

#[test]
fn a_point_labels_the_object_under_it() {
    let folder = folder();
    let points =
        [(1, "a"), (3, "a"), (5, "b"), (12, "b"), (22, "a"), (24, "b"), (35, "a"), (99, "a")];
    let done = labelled(
        train(&folder, 4, 10),
        &folder,
        &points.map(|(x, class)| (format!("POINT({x}.5 -5.5)"), class)),
    );
    assert_eq!(per_class(&done, "samples"), [2, 1]);
    assert!(says(&done, "Left out 1 object with as many points"), "{:?}", done.notes);
}

#[test]
fn huge_polygons_and_rasters_are_validated_in_blocks() {
    let folder = folder();
    let halves = [(rectangle([0, 0, 40, 80]), "a"), (rectangle([40, 0, 80, 80]), "b")];
    let done = labelled(train(&folder, 40, 2), &folder, &halves);
    assert_eq!(
        (per_class(&done, "samples"), per_class(&done, "groups")),
        (vec![800; 2], vec![8; 2])
    );

    let classes = Vec::from_iter((0..6400).map(|cell| 1 + cell % 80 / 40));
    let done = train(&folder, 40, 2).cells::<i32>("labels", &Grid::plain(80, 80), &classes).run();
    assert_eq!([&done.outcome.summary["groups"], &done.outcome.summary["tested"]], [32, 1600]);
}

#[test]
fn labels_need_to_know_where_the_rows_are() {
    let folder = folder();
    train(&folder, 2, 2).fails("give both");
    let bare = call("train").with("input", folder.path("table.csv"));
    bare.cells::<i32>("labels", &Grid::plain(2, 1), &[1, 2]).fails("give its --objects");
}

#[test]
fn a_table_with_its_objects_and_an_object_layer_give_one_model_and_a_good_map() {
    let (image, labels) = (
        data!("landcover/brazil_landsat5/image.tif"),
        data!("landcover/brazil_landsat5/labels.gpkg"),
    );
    let folder = folder();
    let [objects, table, layer] =
        ["objects.tif", "table.csv", "objects.gpkg"].map(|name| folder.path(name));
    call("segment").with("input", &image).with("scale", "15,60").with("output", &objects).run();
    call("features")
        .with("input", &objects)
        .with("image", &image)
        .with("table", &table)
        .with("polygons", &layer)
        .run();
    let train = |input: &str, option: &str, value: &str, model: &str| -> Value {
        let train = call("train").with("input", input).with("labels", &labels).with(option, value);
        train.with("save-model", folder.path(model)).run().outcome.summary
    };
    let summary = train(&table, "objects", &objects, "a.arpent");
    assert!(summary["overall_accuracy"].as_f64().unwrap() > 0.9, "{summary}");
    train(&layer, "cell", "30", "b.arpent");
    let [a, b] = ["a.arpent", "b.arpent"].map(|name| std::fs::read(folder.path(name)).unwrap());
    assert!(a == b);
    let samples = |summary: &Value| summary["samples"].as_f64().unwrap();
    assert!(
        (samples(&train(&layer, "folds", "0", "c.arpent")) / samples(&summary) - 1.0).abs() < 0.15
    );

    let predict = call("predict").with("input", &layer).with("load-model", folder.path("a.arpent"));
    let rows = predict.keep("table").run().rows("table", 0);
    assert_eq!(rows.names[..3], ["id", "class", "class_name"]);
    assert!(rows.geometries().all(|geometry| !geometry.is_empty()));
}
