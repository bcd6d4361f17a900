use super::*;
use arpent::classify::ModelFile;
use arpent::tools::Arg;

/// The hectares of the cells that have `code`.
fn hectares(cells: &[i32], code: i32) -> f64 {
    cells.iter().filter(|&&cell| cell == code).count() as f64 * HECTARES / (FIELD * FIELD) as f64
}

#[test]
fn it_finds_the_landform_beyond_the_surveyed_area() {
    let plain = Plain::new(1);
    let north = |field: &usize| *field < 6 * FIELDS;
    let inventory = plain.fields("known", plain.maize_fields().into_iter().filter(north));
    let detect = plain.call("detect").with("inventory", inventory);
    let done =
        detect.clone().with("surveyed", plain.fields("north", 0..6 * FIELDS)).keep("errors").run();
    assert!(agreement(&done, &plain.maize()) > 0.97);
    assert!(figure(&done, "f1") > 0.95);
    assert!(done.cells::<i32>("errors")[SIDE * SIDE / 2..].iter().all(|&code| code < 0));
    // Unless it is told, the unmapped ones are background, and count against it.
    assert!(figure(&detect.clone().run(), "f1") < 0.8);

    let others = (0..FIELDS * FIELDS).filter(|&field| plain.crops[field] != 2).step_by(2);
    let done = detect.with("background", plain.fields("others", others)).run();
    assert!(agreement(&done, &plain.maize()) > 0.97);
}

#[test]
fn the_hectares_are_those_of_the_error_map() {
    let (plain, next) = (Plain::new(2), Plain::new(3));
    let model = plain.folder.path("maize.arpent");
    plain.detect().with("save-model", &model).run();
    // This reference lacks two fields of maize, and has three that are none.
    let others = (0..FIELDS * FIELDS).filter(|&field| next.crops[field] != 2).take(3);
    let reference = next.fields("test", next.maize_fields().into_iter().skip(2).chain(others));
    let apply = next.call("detect").with("load-model", &model).with("reference", reference);
    let done = apply.keep("errors").keep("dissolved").run();

    let (errors, right) = (done.cells::<i32>("errors"), next.maize_fields().len() as f64 - 2.0);
    for (code, name, expected) in [(1, "true", right), (2, "false", 2.0), (3, "missed", 3.0)] {
        let area = figure(&done, &format!("{name}_hectares"));
        assert!(
            (area - expected).abs() < 0.1 && (area - hectares(&errors, code)).abs() < 0.1,
            "{name}: {area}"
        );
    }
    assert!((figure(&done, "f1") - 2.0 * right / (2.0 * right + 5.0)).abs() < 0.005);
    let areas = done.rows("dissolved", 0).numbers("area");
    assert_eq!(areas.len() as f64, figure(&done, "patches"));
    assert!((areas.iter().sum::<f64>() / 1e4 - figure(&done, "found_hectares")).abs() < 1e-6);
    assert!(areas.len() < next.maize_fields().len());
}

#[test]
fn the_cutoff_decides_the_map_and_is_saved() {
    let plain = Plain::new(4);
    let model = plain.folder.path("strict.arpent");
    plain.detect().with("cutoff", 0.99).with("save-model", &model).run();
    let apply = plain.call("detect").with("load-model", &model).keep("probabilities");
    for (call, cutoff) in [(apply.clone(), 0.99), (apply.with("cutoff", 0.01), 0.01)] {
        let done = call.run();
        let expected = done
            .cells::<f32>("probabilities")
            .into_iter()
            .map(|chance| i32::from(chance >= cutoff as f32));
        assert_eq!(done.cells::<i32>("output"), Vec::from_iter(expected));
        assert_eq!(figure(&done, "cutoff"), cutoff);
    }
}

#[test]
fn an_inventory_may_be_a_raster_with_or_without_zeros_or_points() {
    let plain = Plain::new(5);
    let truth = plain.maize();
    let only_ones: Vec<_> =
        truth.iter().map(|&code| if code == 1 { 7 } else { i32::MIN }).collect();
    let points = plain
        .layer("points", plain.maize_fields().into_iter().map(|it| (plain.point(it), Value::Null)));
    let detect = plain.call("detect");
    for call in [
        detect.clone().cells("inventory", &plain.grid, &truth),
        detect.clone().cells("inventory", &plain.grid, &only_ones),
        detect.with("inventory", points).with("scale", 30),
    ] {
        assert!(agreement(&call.run(), &truth) > 0.97);
    }
}

#[test]
fn figures_from_the_training_data_are_not_passed_off_as_a_test() {
    let plain = Plain::new(6);
    let done = plain.detect().with("folds", 0).run();
    assert_told(&done, "no test");
    assert_eq!((done.outcome.summary.get("f1"), figure(&done, "cutoff")), (None, 0.5));
}

#[test]
fn the_published_preset_fills_only_the_options_left_open() {
    let plain = Plain::new(7);
    let published = plain.detect().with("preset", "published").with("epochs", 200);
    let nir = plain.values[..SIDE * SIDE].iter().map(|value| 300.0 - value);
    let published = published.cells("input", &plain.grid, &Vec::from_iter(nir));
    let published = published.with("bands", "blue=1,green=2,red=3,nir=4");
    let done = published.clone().keep("save-model").run();
    let summary = &done.outcome.summary;
    assert_eq!([&summary["model"], &summary["tested_by"]], ["stack", "holdout"]);
    assert_eq!(summary["training"]["selected"].as_array().unwrap().len(), 17);
    assert_eq!((figure(&done, "cutoff"), summary["scales"].as_array().unwrap().len()), (0.5, 1));
    let Arg::Bytes(bytes) = &done.outcome.outputs["save_model"][0] else { panic!("no model") };
    let segments = &ModelFile::from_bytes(bytes, "").unwrap().recipe["segments"];
    let weight = |band: usize| segments["bands"][band][2].as_f64().unwrap();
    assert_eq!([0, 1, 2, 3, 4].map(|band| weight(band) / weight(0)), [1.0, 1.0, 1.0, 2.0, 2.0]);
    assert_eq!([&segments["shape"], &segments["indices"][0]], [&json!(0.5), &json!("ndvi")]);
    assert_told(&done, "fits the inventory best, with an OFI");
    assert!(agreement(&done, &plain.maize()) > 0.9);
    assert_eq!(published.with("model", "forest").run().outcome.summary["model"], "forest");
}

#[test]
fn blending_takes_each_probability_halfway_to_its_neighbours() {
    let plain = Plain::new(9);
    let detect = plain.detect().with("objects", plain.fields("fields", 0..144)).keep("polygons");
    let [plain, blended] = [0, 1].map(|steps| {
        let rows = detect.clone().with("blend", steps).run().rows("polygons", 0);
        assert!(rows.numbers("id").is_sorted());
        rows.numbers("p_found")
    });
    for field in FIELDS + 1..2 * FIELDS - 1 {
        let around = [field - FIELDS, field - 1, field + 1, field + FIELDS].map(|at| plain[at]);
        let expected = plain[field] / 2.0 + around.iter().sum::<f64>() / 8.0;
        assert!((blended[field] - expected).abs() < 1e-5);
    }
    // Lone fields would be worn away, so the validation must refuse it here.
    assert_eq!(figure(&detect.run(), "blend"), 0.0);
}

#[test]
fn inputs_that_leave_one_class_are_refused() {
    let plain = Plain::new(8);
    let detect = plain.call("detect");
    detect.fails("give either an --inventory");
    detect
        .clone()
        .with("inventory", plain.fields("all", 0..FIELDS * FIELDS))
        .fails("leaves no background");
    detect.cells("inventory", &plain.grid, &vec![0; SIDE * SIDE]).fails("has nothing but 0");
    let bare = plain.crops.iter().position(|&crop| crop == 0);
    plain
        .detect()
        .with("surveyed", plain.fields("bare", bare))
        .fails("nothing within the surveyed area");
}
