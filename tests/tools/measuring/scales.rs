//! `estimate-scale` and `assess-segments`.

use super::{LANDSAT, close};
use crate::common::{Call, call, folder, noise};
use crate::data;
use arpent::features::{Curve, Fitness, Match, Reason, best_fit};
use arpent::grid::Grid;
use arpent::objects::Variance;

#[test]
fn ofi_reproduces_the_gully_papers_table() {
    // Table 1 of the Bowen catchment study: OPI, OMI and OFI at scales 25, 45 and 120.
    let levels =
        [(0.94, 0.70, 0.83), (0.92, 0.95, 0.94), (0.79, 1.40, 1.14)].map(|(opi, omi, ofi)| {
            let common_area = f64::min(omi, 1.0).sqrt();
            let object_area = omi / common_area;
            let found = Match {
                reference: 1,
                object: 1,
                reference_area: 1.0,
                object_area,
                common_area,
                pureness: opi,
            };
            let fitness = Fitness::of(&[found]);
            assert_eq!((fitness.ofi * 100.0).round() / 100.0, ofi);
            fitness
        });
    assert_eq!(best_fit(levels), Some(1));
}

#[test]
fn each_reference_is_compared_with_the_object_that_overlaps_it_most() {
    let grid = Grid::plain(6, 1);
    // The reference has four cells: two of object 1, which has three, one of object 2, and one of none.
    let reference = [i32::MIN, 1, 1, 1, 1, i32::MIN];
    let image = [1f32, 2.0, 3.0].map(|gain| [0.0, gain, 2.0 * gain, 9.0, 9.0, 9.0]).concat();
    let labels = [[1u32, 1, 1, 2, 0, 3], [1, 1, 1, 1, 0, 1]].concat();
    let assess = call("assess-segments").cells("input", &grid, &labels);
    assess
        .clone()
        .cells("reference", &grid, &[0, 0, 0, 0, 1, 0].map(|at| if at == 1 { 1 } else { i32::MIN }))
        .fails("meets an object");
    let done = assess
        .cells("image", &grid, &image)
        .cells("reference", &grid, &reference)
        .keep("table")
        .keep("report")
        .run();
    let names = ["opi", "omi", "over_segmentation", "under_segmentation", "iou"];
    for (name, expected) in names.into_iter().zip([2.0 / 3.0, 0.375, 0.5, 1.0 / 3.0, 0.4]) {
        close(done.outcome.summary[name].as_f64().unwrap(), expected, name);
    }
    assert_eq!(done.rows("table", 0).numbers("omi"), [0.375, 15.0 / 16.0]);
    assert_eq!(done.outcome.summary["best_level"], 2);
}

#[test]
fn fields_are_assessed_as_by_exact_geometry() {
    let reference = data!("reference/segments/ref.gpkg");
    // The means of the same formulas over Shapely's intersections.
    for (file, expected) in
        [("seg200", [0.2948, 0.2586, 0.4988]), ("seg1000", [0.0368, 0.4652, 0.5175])]
    {
        let objects = data!(format!("reference/segments/{file}.gpkg"));
        let assess = call("assess-segments").with("input", objects).with("reference", &reference);
        let summary = assess.with("cell", 10).run().outcome.summary;
        for (name, expected) in
            ["over_segmentation", "under_segmentation", "iou"].into_iter().zip(expected)
        {
            assert!((summary[name].as_f64().unwrap() - expected).abs() < 0.01, "{name}: {summary}");
        }
        assert!(summary["ofi"].is_null());
    }
}

#[test]
fn the_scale_is_the_last_before_variance_stops_rising_or_else_the_strongest_peak() {
    let choice = |values: &[f64], floor| {
        let level = |(scale, &local): (u8, &f64)| Variance {
            scale: scale.into(),
            objects: 9,
            local,
            last: false,
        };
        Curve::new((1..).zip(values).map(level).collect(), floor).choice
    };
    assert_eq!(choice(&[0.0, 0.0, 1.0, 2.0, 1.9, 3.0, 3.0], 0.0), Some((3, Reason::StopsRising)));
    assert_eq!(choice(&[0.0, 0.0, 1.0, 2.0, 1.9, 3.0, 3.0], 4.0), Some((5, Reason::StopsRising)));
    // Rates of 100, 50, 53, 9, 30 and 2 percent.
    assert_eq!(choice(&[1.0, 2.0, 3.0, 4.6, 5.0, 6.5, 6.6], 0.0), Some((5, Reason::Peak)));
    assert_eq!(choice(&[1.0, 2.0, 3.0, 4.0, 5.0], 0.0), None);
}

#[test]
fn local_variance_is_the_mean_deviation_of_the_objects_that_segment_gives() {
    let raw = |call: Call| call.with("input", LANDSAT).with("raw", true).with("shape", 0.3);
    let search = raw(call("estimate-scale")).with("start", 20).with("step", 4).with("loops", 20);
    for (search, scales) in [(search.clone(), "20,24,28"), (search.with("from_cells", true), "28")]
    {
        let curve = search.run().rows("table", 0);
        let mut labels = raw(call("segment")).with("scale", scales).run().cells::<u32>("output");
        let grid = crate::common::open_raster(LANDSAT).grid;
        let coarsest = labels.split_off(labels.len() - grid.window().cells());
        let features = call("features").cells("input", &grid, &coarsest).with("image", LANDSAT);
        let rows = features.with("set", "spectral").run().rows("table", 0);
        let names = rows.names.iter().filter(|name| name.starts_with("sd_"));
        let deviations: Vec<_> = names.flat_map(|name| rows.numbers(name)).collect();
        assert_eq!(curve.numbers("objects")[2], rows.numbers("id").len() as f64);
        let mean = deviations.iter().sum::<f64>() / deviations.len() as f64;
        close(curve.numbers("local_variance")[2], mean, scales);
    }
}

#[test]
fn the_scale_of_a_pattern_is_found_and_reported() {
    // Noisy squares of 16 × 16 cells, each unlike its neighbours.
    let (grid, mut random) = (Grid::plain(96, 96), noise(2));
    let squares: Vec<i32> = (0..96 * 96).map(|cell| cell % 96 / 16 + cell / 96 / 16 * 6).collect();
    let image = squares
        .iter()
        .map(|square| (square * 13 % 5 * 50 + square / 6 % 2 * 25) as f32 + 8.0 * random() as f32);
    let folder = folder();
    let report = folder.path("scales.html");
    let estimate = call("estimate-scale").cells("input", &grid, &Vec::from_iter(image));
    let done = estimate.clone().cells("reference", &grid, &squares).with("report", &report).run();
    let (summary, fine) = (&done.outcome.summary, &done.outcome.summary["levels"][0]);
    assert_eq!((&fine["objects"], &fine["iou"]), (&36.into(), &1.0.into()), "{summary}");
    assert_eq!(summary["best_scale"], fine["scale"]);
    assert!(std::fs::read_to_string(report).unwrap().contains("Rate of change"));
    estimate.with("step", "1,10").fails("one of each per search");
    call("estimate-scale").cells("input", &Grid::plain(1, 1), &[3f32]).fails("no scale stands out");
}
