//! The report's charts, map pictures and palette.

use crate::common::{cells, folder, grid, open_raster, program, write};
use arpent::grid::{Grid, Raster};
use arpent::job::Job;
use arpent::report::palette::{self, Ramp};
use arpent::report::{Bars, Boxes, Lines, Map, Report, Rose, Spread, Table, Value};
use base64::prelude::{BASE64_STANDARD, Engine};
use maud::Render;

fn drawn(map: Map) -> String {
    Job::run(|job| map.draw(job, "")).unwrap().render().into_string()
}

/// The width and the pixels of each image in a page.
fn images(page: &str) -> Vec<(usize, Vec<[u8; 3]>)> {
    let decode = |rest: &str| {
        let bytes = BASE64_STANDARD.decode(rest.split('"').next().unwrap()).unwrap();
        let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut pixels).unwrap().width as usize;
        (width, pixels.as_chunks().0.to_vec())
    };
    page.split("base64,").skip(1).map(decode).collect()
}

/// The number that a page's first style with `property` gives it.
fn style(page: &str, property: &str) -> f64 {
    page.split(property).nth(1).unwrap().split(['"', '%']).next().unwrap().parse().unwrap()
}

#[test]
fn users_text_stays_text_everywhere() {
    let text = "\"><b>&";
    let (mut report, mut table) = (Report::new(text, text), Table::new([text]).caption(text));
    table.row([Value::text(text)]);
    let mut classes = Raster::from_values(Grid::plain(1, 1), vec![1]);
    classes.bands[0].classes = palette::legend([(1, text.into())]);
    let map = Map::blank(&classes.grid).classes(&classes).ramp(
        &classes.map(|_| 1f32),
        Ramp::Heat,
        text,
        None,
    );
    report.figures([(text, text.into())]).section(text).text(text).list([text]).add(table);
    report.options([(text.into(), text.into())]).add(Job::run(|job| map.draw(job, text)).unwrap());
    report.add(
        Lines::new(text, text, text)
            .series(text, [[1.0, 1.0]])
            .mark(text, [1.0, 1.0])
            .reference(text, 2.0),
    );
    report.pair(Bars::new(text, text).bar(text, 1.0, None), Rose::new(text, [1.0; 8]));
    report.gallery([Boxes::new(text, text, Spread::of([1.0])).group(
        text,
        Spread::of([1.0]),
        None,
    )]);
    let page = report.html();
    assert!(!page.contains("<b>"));
    assert!(page.matches("&quot;&gt;&lt;b&gt;&amp;").count() > 30);
}

#[test]
fn charts_survive_values_that_cannot_be_drawn() {
    let sets: [&[f64]; 6] = [
        &[],
        &[0.0],
        &[-3.0, -3.0],
        &[f64::NAN, f64::INFINITY, 2.0],
        &[1e-30, 1e30],
        &[1e9, 1e9 + 1e-3],
    ];
    for values in sets {
        let lines = || Lines::new("", "", "").series("", values.iter().map(|&value| [value; 2]));
        let bars = values.iter().fold(Bars::new("", ""), |bars, &value| bars.bar("", value, None));
        let boxes = Boxes::new("", "", Spread::of(values.iter().copied()));
        let rose = Rose::new("", values.iter().copied());
        for chart in [&lines() as &dyn Render, &lines().log_x().log_y(), &bars, &boxes, &rose] {
            let page = chart.render().into_string();
            assert!(!page.contains("NaN") && !page.contains("inf") && page.len() < 9000, "{page}");
        }
    }
}

#[test]
fn percentiles_are_numpy_s() {
    // numpy.percentile([1, 2, 4, 8, 16, 32], [5, 25, 50, 75, 95])
    let Spread(found) = Spread::of([32.0, 1.0, f64::NAN, 4.0, 2.0, 16.0, 8.0]);
    assert!(found.iter().zip([1.25, 2.5, 6.0, 14.0, 28.0]).all(|(a, b)| (a - b).abs() < 1e-12));
}

#[test]
fn the_hillshade_is_gdaldem_s() {
    let (folder, grid) =
        (folder(), grid([90, 60], [5e5, 10.0, 0.0, 4e6, 0.0, -20.0], "EPSG:32611"));
    let height =
        |cell: u16| 90.0 * (f32::from(cell % 90) / 9.0).sin() * (f32::from(cell / 90) / 6.0).cos();
    let heights: Vec<_> = (0..5400).map(height).collect();
    let (dem, shade) = (folder.path("dem.tif"), folder.path("shade.tif"));
    write(&dem, &grid, &heights);
    program("gdaldem", &["hillshade", "-alg", "ZevenbergenThorne", &dem, &shade]);
    let ours = images(&drawn(Map::relief(&Raster::from_values(grid, heights)))).remove(0).1;
    for (ours, theirs) in ours.iter().zip(cells::<f32>(&open_raster(&shade))) {
        // Our red runs from 66 to 255, and GDAL leaves the edge empty.
        let light = (f32::from(ours[0]) - 66.0) / 189.0;
        assert!(theirs.is_nan() || (light - (theirs - 1.0) / 254.0).abs() < 0.01);
    }
}

#[test]
fn north_is_up_and_east_right_however_the_grid_runs() {
    for (transform, codes) in [
        ([0.0, 1.0, 0.0, 2.0, 0.0, -1.0], [1, 2, 3, 4]),
        ([0.0, 1.0, 0.0, 0.0, 0.0, 1.0], [3, 4, 1, 2]),
        ([2.0, -1.0, 0.0, 2.0, 0.0, -1.0], [2, 1, 4, 3]),
        ([2.0, -1.0, 0.0, 0.0, 0.0, 1.0], [4, 3, 2, 1]),
    ] {
        let classes =
            Raster::<i32>::from_values(Grid { transform, ..Grid::plain(2, 2) }, codes.into());
        let page = drawn(Map::blank(&classes.grid).classes(&classes));
        assert_eq!(images(&page)[0].1, [0, 1, 2, 3].map(palette::class));
    }
}

#[test]
fn a_degree_at_60_north_is_half_as_wide_as_high() {
    let grid = grid([10, 10], [0.0, 0.1, 0.0, 60.5, 0.0, -0.1], "EPSG:4326");
    let page = drawn(Map::blank(&grid.into()));
    assert!((style(&page, "--aspect:") - 0.5).abs() < 0.005);
    // A degree of longitude is 55.8 km there.
    assert!(page.contains("10 km") && (style(&page, "width:") - 1000.0 / 55.8).abs() < 0.1);
}

#[test]
fn pictures_are_bounded_and_fine_outlines_go_to_the_detail() {
    let grid = Grid::plain(3001, 1999);
    let blocks = |side: u32| {
        (0..3001 * 1999).map(move |cell| 1 + cell % 3001 / side + cell / 3001 / side * 3001)
    };
    let labels = Raster::from_values(grid, blocks(6).chain(blocks(600)).collect());
    let page = drawn(Map::blank(&labels.grid).outlines(&labels));
    let [overview, detail] = images(&page).try_into().unwrap();
    let inked = |pixels: &[[u8; 3]]| {
        pixels.iter().filter(|pixel| pixel[0] < 200).count() as f64 / pixels.len() as f64
    };
    assert!(overview.0 <= 1500 && (0.005..0.02).contains(&inked(&overview.1)));
    assert!((0.1..0.2).contains(&inked(&detail.1)) && page.contains("too fine"));
}

#[test]
fn any_shape_of_raster_can_be_drawn() {
    for [width, height] in [[1, 1], [1, 5000], [5000, 1], [800, 3]] {
        for value in [f32::NAN, 7.0] {
            let image =
                Raster::from_values(Grid::plain(width, height), vec![value; width * height]);
            for map in
                [Map::image(&image), Map::relief(&image).ramp(&image, Ramp::Sequential, "", None)]
            {
                let page = drawn(map.outlines(&image.map(|value| value as u32)));
                assert!(
                    (style(&page, "--aspect:") * height as f64 / width as f64 - 1.0).abs() < 0.01
                );
                assert!(
                    images(&page).iter().all(|(_, pixels)| pixels.iter().all(|p| *p == pixels[0]))
                );
            }
        }
    }
}

#[test]
fn a_hundred_class_colours_differ_and_twenty_also_without_green_cones() {
    // Machado et al. 2009, deuteranopia.
    let simulated = [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]];
    let normal = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    for (count, vision) in [(100, normal), (20, simulated)] {
        let seen = |index: usize| {
            let linear = palette::class(index).map(|value| (f64::from(value) / 255.0).powf(2.2));
            vision.map(|row: [f64; 3]| {
                255.0 * (0..3).map(|i| row[i] * linear[i]).sum::<f64>().max(0.0).powf(1.0 / 2.2)
            })
        };
        for (a, b) in (0..count).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let apart = (0..3).map(|i| (seen(a)[i] - seen(b)[i]).powi(2)).sum::<f64>().sqrt();
            assert!(apart > 20.0, "colours {a} and {b} of {count} are {apart} apart");
        }
    }
}
