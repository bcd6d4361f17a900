use super::*;
use arpent::report::palette;

#[test]
fn the_outputs_agree_with_the_truth_and_with_each_other() {
    let plain = Plain::new(1);
    let done = plain.classify().keep("polygons").keep("probabilities").keep("confidence").run();
    assert!(agreement(&done, &plain.truth()) > 0.97);
    let names = |output| Vec::from_iter(done.raster(output).bands.iter().map(|it| it.name.clone()));
    assert_eq!(names("probabilities"), CROPS);
    assert!(done.raster("output").bands[0].classes.iter().map(|class| &class.name).eq(CROPS));

    let (chances, sure) = (done.cells::<f32>("probabilities"), done.cells::<f32>("confidence"));
    for (cell, code) in done.cells::<i32>("output").into_iter().enumerate() {
        let own = [0, 1, 2].map(|class| chances[class * SIDE * SIDE + cell]);
        assert!((own.iter().sum::<f32>() - 1.0).abs() < 1e-5);
        assert_eq!([own[code as usize - 1], own.into_iter().fold(0.0, f32::max)], [sure[cell]; 2]);
    }
    let rows = done.rows("polygons", 0);
    let [first, second, areas] = ["class", "second_class", "area"].map(|name| rows.numbers(name));
    assert!(first.iter().zip(&second).all(|(first, second)| first != second));
    for class in done.outcome.summary["classes"].as_array().unwrap() {
        let code = class["code"].as_f64().unwrap();
        let drawn: f64 = first.iter().zip(&areas).filter(|it| *it.0 == code).map(|it| it.1).sum();
        let cells = done.cells::<i32>("output").iter().filter(|&&it| it == code as i32).count();
        assert!((drawn / (100.0 * cells as f64) - 1.0).abs() < 0.01);
        assert!((drawn / class["area"].as_f64().unwrap() - 1.0).abs() < 1e-9);
    }
}

#[test]
fn segment_features_train_and_predict_in_turn_give_the_same() {
    let folder = folder();
    let [image, labels] = ["landsat.tif", "training.geojson"].map(example);
    let [objects, table, model] =
        ["objects.tif", "table.csv", "m.arpent"].map(|it| folder.path(it));
    let whole =
        call("classify").with("input", &image).with("labels", &labels).keep("polygons").run();
    let scales = whole.outcome.summary["scales"].to_string().replace(['[', ']'], "");
    call("segment").with("input", &image).with("scale", scales).with("output", &objects).run();
    call("features").with("input", &objects).with("image", &image).with("table", &table).run();
    let train =
        call("train").with("input", &table).with("objects", &objects).with("labels", &labels);
    let trained = train.with("save-model", &model).run();
    let steps = call("predict").with("input", &table).with("load-model", &model).run();

    let (expected, found) = (steps.rows("table", 0), whole.rows("polygons", 0));
    for field in ["class", "second_class", "confidence", "p_water"] {
        assert_eq!(found.numbers(field), expected.numbers(field), "{field}");
    }
    assert_eq!(whole.outcome.summary["training"]["kappa"], trained.outcome.summary["kappa"]);
    assert!(figure(&whole, "overall_accuracy") > 0.85);
}

#[test]
fn with_classes_shuffled_by_polygon_the_validation_finds_only_chance() {
    // Many objects to a field, and fields that a model can tell apart: a leak would show.
    let (plain, mut random) = (Plain::new(2), noise(3));
    let shuffled = (0..FIELDS * FIELDS)
        .map(|field| (plain.polygon(field), json!(CROPS[(3.0 * random()) as usize])));
    let labels = plain.layer("shuffled", shuffled);
    let done = plain.call("classify").with("labels", labels).with("scale", "2,20").run();
    assert!(done.outcome.summary["training"]["out_of_bag"].as_f64().unwrap() > 0.9);
    assert!((figure(&done, "overall_accuracy") - 1.0 / 3.0).abs() < 0.12);
}

#[test]
fn a_reference_is_scored_as_assess_scores_it_and_changes_nothing() {
    let plain = Plain::new(4);
    // Some of these are wrong on purpose.
    let row = |field: usize| {
        (
            plain.polygon(field),
            json!(
                CROPS[(plain.crops[field] + usize::from(field.is_multiple_of(5))) % 3]
                    .to_uppercase()
            ),
        )
    };
    let reference = plain.layer("test", (1..FIELDS * FIELDS).step_by(2).map(row));
    let done = plain.classify().with("reference", &reference).run();
    let assess = call("assess").arg("input", done.outcome.outputs["output"][0].clone());
    let assessed = assess.with("reference", &reference).run();
    for name in ["overall_accuracy", "kappa", "mean_f1"] {
        assert!((figure(&done, name) - figure(&assessed, name)).abs() < 1e-12);
    }
    assert_eq!(done.outcome.summary["tested_by"], "reference");
    assert_eq!(done.cells::<i32>("output"), plain.classify().run().cells::<i32>("output"));

    let seen = plain.classify().with("reference", plain.layer("seen", plain.examples())).run();
    assert_told(&seen, "of the reference was also used for training");
}

#[test]
fn each_kind_of_validation_is_named() {
    let plain = Plain::new(5);
    let basis = |call: Call| call.run().outcome.summary["tested_by"].clone();
    assert_eq!(basis(plain.classify()), "cross-validation");
    assert_eq!(basis(plain.classify().with("holdout", 0.3)), "holdout");
    assert_eq!(basis(plain.classify().with("folds", 0)), Value::Null);
}

#[test]
fn every_model_maps_the_plain() {
    let plain = Plain::new(6);
    for model in ["svm", "mlp", "stack"] {
        let done = plain.classify().with("model", model).with("folds", 0).run();
        assert_eq!(done.outcome.summary["model"], model);
        assert!(agreement(&done, &plain.truth()) > 0.9, "{model}");
    }
}

#[test]
fn the_users_own_objects_get_a_class_each() {
    let plain = Plain::new(7);
    let fields = plain.fields("fields", 0..FIELDS * FIELDS);
    let done = plain.classify().with("objects", &fields).keep("polygons").run();
    let rows = done.rows("polygons", 0);
    let crop = |id: f64| plain.crops[id as usize - 1] as f64 + 1.0;
    assert_eq!(rows.numbers("class"), Vec::from_iter(rows.numbers("id").into_iter().map(crop)));
    assert_eq!(figure(&done, "objects"), 144.0);
    plain.classify().with("objects", &fields).with("scale", 20).fails("there is no --scale");
}

#[test]
fn cells_without_data_or_outside_the_mask_get_no_class() {
    let plain = Plain::new(8);
    let mut values = plain.values.clone();
    values[..SIDE].fill(f32::NAN);
    let labels = plain.layer("examples", plain.examples());
    let holed = call("classify").cells("input", &plain.grid, &values).with("labels", labels);
    let map = holed.with("mask", plain.fields("north", 0..6 * FIELDS)).run().cells::<i32>("output");
    let has_class = |cell: usize| (SIDE..SIDE * SIDE / 2).contains(&cell);
    assert!(map.iter().enumerate().all(|(cell, &code)| (code > 0) == has_class(cell)));
}

#[test]
fn threads_and_memory_change_nothing() {
    let [image, labels] = ["landsat.tif", "training.geojson"].map(example);
    for (tool, option) in [("classify", "labels"), ("detect", "inventory")] {
        let base = call(tool).with("input", &image).with(option, &labels).with("scale", "30,80");
        let base = base.with("trees", 8).keep("probabilities").keep("save-model");
        let [a, b] =
            [base.clone().with("threads", 1), base.with("threads", 3).with("memory", "24M")].map(
                |call| {
                    let done = call.run();
                    let arpent::tools::Arg::Bytes(model) =
                        done.outcome.outputs["save_model"][0].clone()
                    else {
                        panic!()
                    };
                    (
                        Vec::from_iter(
                            done.cells::<f32>("probabilities").into_iter().map(f32::to_bits),
                        ),
                        model,
                        done.outcome.summary,
                    )
                },
            );
        assert!(a == b, "{tool}");
    }
}

#[test]
fn water_is_blue_and_no_two_classes_look_alike() {
    let plain = Plain::new(9);
    let renamed = |(geometry, crop): (Value, Value)| {
        let at = CROPS.iter().position(|name| crop == *name).unwrap();
        (geometry, json!(["Ash", "Deep water", "Shallow water"][at]))
    };
    let labels = plain.layer("named", plain.examples().into_iter().map(renamed));
    let legend = plain.call("classify").with("labels", labels).run().raster("output").bands[0]
        .classes
        .clone();
    assert_eq!(
        Vec::from_iter(legend.iter().map(|class| class.colour)),
        [1, 0, 2].map(palette::class)
    );
}

fn example(name: &str) -> String {
    format!("{}/examples/data/{name}", env!("CARGO_MANIFEST_DIR"))
}
