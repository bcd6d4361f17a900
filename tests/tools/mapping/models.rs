//! A saved model on the next scene.

use super::*;
use arpent::classify::ModelFile;
use arpent::gdal::Content;
use arpent::tools::Arg;

fn saved(plain: &Plain, call: Call) -> (String, Done) {
    let path = plain.folder.path("crops.arpent");
    let done = call.with("save-model", &path).with("overwrite", true).run();
    (path, done)
}

/// The plain's image, with names for its bands.
fn named(plain: &Plain, names: [&str; 3]) -> Arg {
    let mut image = crate::common::in_memory(&plain.grid, &plain.values);
    image.bands.iter_mut().zip(names).for_each(|(band, name)| band.name = name.into());
    Arg::Data(Content::Raster(image))
}

#[test]
fn it_repeats_its_own_map_and_maps_the_next_scene() {
    let (plain, next) = (Plain::new(1), Plain::new(2));
    let options = [
        ("scale", "12,40"),
        ("shape", "0.3"),
        ("bands", "red=1,nir=2"),
        ("index", "ndvi"),
        ("weights", "1,2,0,1"),
    ];
    let train =
        options.into_iter().fold(plain.classify(), |call, (name, value)| call.with(name, value));
    let (model, first) = saved(&plain, train.keep("probabilities"));
    let again = plain.call("classify").with("load-model", &model).keep("probabilities").run();
    assert_eq!(again.cells::<f32>("probabilities"), first.cells::<f32>("probabilities"));
    assert_eq!(again.raster("output").bands, first.raster("output").bands);
    assert!(
        agreement(&next.call("classify").with("load-model", &model).run(), &next.truth()) > 0.97
    );
}

#[test]
fn another_kind_of_scene_is_refused_with_every_difference() {
    let plain = Plain::new(3);
    let (labels, cells) = (plain.layer("examples", plain.examples()), SIDE * SIDE);
    let dem = |call: Call| call.cells("dem", &plain.grid, &plain.values[..cells]);
    let train =
        call("classify").arg("input", named(&plain, ["B2", "B3", "B4"])).with("labels", labels);
    let apply = call("classify").with("load-model", saved(&plain, dem(train)).0);

    let fewer = apply.clone().cells("input", &plain.grid, &plain.values[..2 * cells]);
    fewer.fails("needs 3 bands (B2, B3, B4), and the image has 2 bands; the model needs a --dem");
    let apply = dem(apply);
    apply
        .clone()
        .arg("input", named(&plain, ["b2", "B8", "B4"]))
        .fails(": band 2 is 'B3' in the model and 'B8' in the image");
    let reflectance: Vec<_> = plain.values.iter().map(|value| value / 255.0).collect();
    apply.clone().cells("input", &plain.grid, &reflectance).fails("the values are in another unit");
    let apply = apply.with("input", &plain.image);
    apply.clone().with("cell", 30).fails("knows cells of 10 m, and the image has 30 m");
    assert!(agreement(&apply.run(), &plain.truth()) > 0.97);
}

#[test]
fn a_model_is_refused_where_it_does_not_belong() {
    let plain = Plain::new(4);
    let (model, _) =
        saved(&plain, plain.classify().with("objects", plain.fields("fields", 0..144)));
    plain.call("classify").with("load-model", &model).fails("it needs --objects");
    plain.call("detect").with("load-model", &model).fails("was saved by classify");
    plain.classify().with("load-model", &model).fails("give either");
    plain.call("classify").with("load-model", &model).with("scale", 9).fails("brings its own");
}

#[test]
fn a_damaged_model_is_an_error() {
    let plain = Plain::new(5);
    let bytes = std::fs::read(saved(&plain, plain.detect()).0).unwrap();
    let apply = |bytes: &[u8]| plain.call("detect").arg("load-model", Arg::Bytes(bytes.into()));
    apply(&bytes[..bytes.len() / 2]).fails("is damaged");
    let mut flipped = bytes.clone();
    flipped[200] ^= 1;
    apply(&flipped).fails("is damaged");

    // These have a right checksum.
    let changed = |place: &str, value: Value| {
        let mut file = ModelFile::from_bytes(&bytes, "").unwrap();
        *file.recipe.pointer_mut(place).unwrap() = value;
        apply(&file.to_bytes())
    };
    changed("", Value::Null).fails("was trained on a table");
    changed("/segments/scales", json!([])).fails("is damaged");
    changed("/segments/bands", json!([[0, 1, 1]])).fails("is damaged");
    changed("/features/sets", json!(["Shape"])).fails("is damaged");
    changed("/bands", json!("none")).fails("is damaged");
}
