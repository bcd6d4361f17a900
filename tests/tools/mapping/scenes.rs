//! Default options on real scenes.

use super::*;
use crate::data;

#[test]
fn small_scenes_of_every_kind_are_mapped_well() {
    let root = data!("landcover");
    for (scene, labels, has_dem, least) in [
        ("amazon_sentinel2", "labels.gpkg", true, 0.9),
        ("brazil_landsat5", "labels.gpkg", true, 0.95),
        ("nc_landsat7", "labels_polygons.gpkg", false, 0.6),
        ("nc_landsat7", "labels_points.gpkg", false, 0.6),
        // Sixteen classes, many with only two or three fields, which are held out whole.
        ("indian_pines", "labels.tif", false, 0.45),
    ] {
        let file = |name: &str| format!("{root}/{scene}/{name}");
        let mut classify =
            call("classify").with("input", file("image.tif")).with("labels", file(labels));
        if has_dem {
            classify = classify.with("dem", file("dem.tif"));
        }
        let accuracy = figure(&classify.run(), "overall_accuracy");
        assert!(accuracy > least, "{scene} with {labels}: {accuracy}");
    }
}

#[test]
fn dubai_is_mapped_from_its_training_squares() {
    let root = data!("landcover/dubai");
    // What scikit-learn's forest reaches with parent and neighbour features.
    for (tile, least) in [(1, 0.876), (2, 0.815)] {
        let file = |name: &str| format!("{root}/tile{tile}_{name}.tif");
        let classify = call("classify").with("input", file("image")).with("labels", file("train"));
        let done = classify.with("reference", file("test")).with("folds", 0).run();
        assert!(figure(&done, "overall_accuracy") >= least, "{}", done.outcome.summary);
    }
}

#[test]
fn landslides_are_found_in_the_next_gorge() {
    let (root, folder) = (data!("landslide/gorge"), folder());
    let site = |site: &str| {
        let file = |name: &str| format!("{root}/{site}_{name}.tif");
        call("detect")
            .with("input", file("image"))
            .with("dem", file("dsm"))
            .with("inventory", file("labels"))
    };
    site("A").with("save-model", folder.path("slides.arpent")).run();
    let done = site("B").with("load-model", folder.path("slides.arpent")).run();
    // What scikit-learn's forest reaches on objects without context.
    assert!(figure(&done, "f1") >= 0.494, "{}", done.outcome.summary);
}
