//! Files as users really have them. All tools read through one path, so `segment` stands for them.

use crate::common::{Folder, call, cells, folder, grid, open_raster, program, write};
use crate::data;
use crate::objects::{landscape, nests};
use arpent::grid::Grid;

const SIZE: [usize; 2] = [300, 270];

fn utm(cell: f64) -> Grid {
    grid(
        SIZE.map(|side| side * 10 / cell as usize),
        [500_000.0, cell, 0.0, 4e6, 0.0, -cell],
        "EPSG:32611",
    )
}

/// Three bands of whole numbers, with a hole of no data across a tile border.
fn image(folder: &Folder) -> String {
    let hole = |cell: usize| (250..270).contains(&(cell % 300)) && cell / 300 % 270 < 40;
    let values = landscape(300, 270, 3, 1).into_iter().enumerate();
    let values: Vec<_> = values
        .map(|(cell, value)| if hole(cell) { f32::NAN } else { value.round() + 1.0 })
        .collect();
    write(&folder.path("clean.tif"), &utm(10.0), &values);
    folder.path("clean.tif")
}

fn labels(path: &str) -> Vec<u32> {
    call("segment").with("input", path).run().cells("output")
}

#[test]
fn every_way_of_storing_an_image_gives_the_same_objects() {
    let folder = folder();
    let clean = image(&folder);
    let expected = labels(&clean);
    assert_eq!(expected.iter().filter(|&&label| label == 0).count(), 800);
    let bytes = folder.path("bytes.tif");
    program("gdalwarp", &["-q", "-ot", "Byte", "-dstnodata", "0", &clean, &bytes]);
    let ways = [
        ("gdalwarp", "-dstnodata -3.4e38 -co BLOCKYSIZE=7"),
        (
            "gdalwarp",
            "-ot Float64 -dstnodata -9999 -co TILED=YES -co BLOCKXSIZE=48 -co BLOCKYSIZE=512",
        ),
        ("gdalwarp", "-ot UInt16 -dstalpha -dstnodata None"),
        ("gdal_translate", "-a_nodata none"),
        ("gdal_translate", "-mask mask,1 -a_nodata none"),
        (
            "gdal_translate",
            "-ot Int16 -scale 0 1 -40 -36 -a_scale 0.25 -a_offset 10 -a_nodata -32768",
        ),
    ];
    for (index, (tool, options)) in ways.into_iter().enumerate() {
        let path = folder.path(&format!("café {index}.tif"));
        let source = if options.contains("mask") { &bytes } else { &clean };
        program(
            tool,
            &[&["-q", source, &path], &options.split(' ').collect::<Vec<_>>()[..]].concat(),
        );
        assert!(labels(&path) == expected, "{tool} {options}");
    }
    let archive = folder.path("image.zip");
    program("zip", &["-qj", &archive, &bytes]);
    assert!(labels(&format!("/vsizip/{archive}/bytes.tif")) == expected);
}

#[test]
fn bands_in_separate_files_meet_on_the_finest_grid() {
    let folder = folder();
    let clean = image(&folder);
    let paths = ["60.tif", "10.tif", "20.tif"].map(|name| folder.path(name));
    program(
        "gdal_translate",
        &["-q", "-b", "1", "-tr", "60", "60", "-r", "average", &clean, &paths[0]],
    );
    program("gdal_translate", &["-q", "-b", "2", &clean, &paths[1]]);
    program(
        "gdalwarp",
        &["-q", "-t_srs", "EPSG:3857", "-tr", "25", "25", "-r", "average", &clean, &paths[2]],
    );
    let call = paths.iter().fold(call("segment"), |call, path| call.with("input", path));
    let done = call.clone().keep("output").keep("polygons").run();
    assert_eq!(done.raster("output").grid.transform, utm(10.0).transform);
    assert!(done.cells::<u32>("output").iter().filter(|&&label| label == 0).count() < 2000);
    // The second band stands twice: as it is, and by way of another CRS.
    let [own, warped] = ["mean_2", "mean_4"].map(|field| done.rows("polygons", 0).numbers(field));
    assert!(
        own.iter().zip(&warped).map(|(a, b)| (a - b).abs()).sum::<f64>() < 15.0 * own.len() as f64
    );
    assert!(
        done.cells::<u32>("output")
            == call.with("threads", 1).with("memory", "4M").run().cells::<u32>("output")
    );
}

#[test]
fn cells_that_one_band_lacks_are_left_out_with_a_word() {
    let mut values = landscape(100, 100, 3, 1);
    values[10_000..12_500].fill(f32::NAN);
    let done = call("segment").cells("input", &Grid::plain(100, 100), &values).run();
    assert_eq!(done.cells::<u32>("output").iter().filter(|&&label| label == 0).count(), 2500);
    assert!(done.notes.iter().any(|note| note.contains("25%") && note.contains("band 2")));
}

#[test]
fn cell_resamples_by_the_mean() {
    let folder = folder();
    let (clean, coarse) = (image(&folder), folder.path("coarse.tif"));
    program("gdalwarp", &["-q", "-tr", "30", "30", "-r", "average", &clean, &coarse]);
    let done = call("segment").with("input", &clean).with("cell", 30).run();
    assert_eq!(done.raster("output").grid.transform, utm(30.0).transform);
    assert!(done.cells::<u32>("output") == labels(&coarse));
}

#[test]
fn masks_and_boundaries_may_be_polygons_in_another_crs() {
    let folder = folder();
    let (clean, drawn, layers) =
        (image(&folder), folder.path("drawn.csv"), folder.path("layers.gpkg"));
    let circle =
        "CURVEPOLYGON Z (CIRCULARSTRING Z (500500 3998500 1, 501500 3998500 1, 500500 3998500 1))";
    std::fs::write(&drawn, format!("n,WKT\n1,\"{circle}\"\n2,\n")).unwrap();
    program(
        "ogr2ogr",
        &["-s_srs", "EPSG:32611", "-t_srs", "EPSG:3857", "-nln", "pond", &layers, &drawn],
    );
    let segment = call("segment").with("input", &clean);
    let inside: Vec<_> = segment
        .clone()
        .with("mask", &layers)
        .run()
        .cells::<u32>("output")
        .iter()
        .map(|&label| label > 0)
        .collect();
    assert!(inside.iter().filter(|&&inside| inside).count().abs_diff(7854) < 80);
    assert!(nests(
        &segment.clone().with("boundaries", &layers).with("scale", 500).run().cells("output"),
        &inside
    ));

    program("ogr2ogr", &["-update", "-nln", "other", &layers, &drawn]);
    segment.clone().with("mask", &layers).fails("several layers (pond, other)");
    segment.clone().with("mask", format!("{layers}|layername=lake")).fails("no layer 'lake'");
    segment
        .clone()
        .with("mask", format!("{layers}|layername=pond"))
        .with("extent", "502000,3999000,503000,4000000")
        .fails("covers no cell");
    std::fs::write(&drawn, "n,WKT\n1,\"LINESTRING (500000 3998500, 503000 3998500)\"\n").unwrap();
    segment.with("boundaries", &drawn).fails("polygons are needed");
}

#[test]
fn inputs_that_cannot_be_used_are_named() {
    let folder = folder();
    let clean = image(&folder);
    let [empty, far, cut, text] =
        ["empty.tif", "far.tif", "cut.tif", "text.tif"].map(|name| folder.path(name));
    write(&empty, &utm(10.0), &[f32::NAN; 300 * 270]);
    write(&far, &grid([2, 2], [0.0, 10.0, 0.0, 0.0, 0.0, -10.0], "EPSG:32611"), &[1f32; 4]);
    std::fs::write(&cut, &std::fs::read(&clean).unwrap()[..900_000]).unwrap();
    std::fs::write(&text, "no raster").unwrap();
    let before = folder.names();
    let segment =
        |path: &str| call("segment").with("output", folder.path("out.tif")).with("input", path);
    segment(&empty).fails("empty.tif has no cell with data");
    segment(&clean).with("input", &empty).fails("empty.tif has no cell with data");
    segment(&clean).with("input", &far).fails("far.tif does not overlap");
    segment(&clean).with("extent", "0,0,1,1").fails("which spans 500000,3997300,503000,4000000");
    segment(&cut).fails(&format!("cannot read {cut}"));
    segment(&text).fails(&format!("cannot read {text}"));
    segment(&folder.path("none.tif")).fails("No such file");
    segment(&clean).with("cell", 0.0001).fails("the limit is");
    assert_eq!(folder.names(), before);
}

#[test]
fn real_awkward_files_give_labels_that_overlay_them() {
    let names = [
        "RGBA.uint16",
        "alpha",
        "float_nan",
        "float_raster_with_nodata",
        "goes",
        "nonsquare_1x2m",
        "rotated",
        "rotated_30deg",
        "south_up",
        "test_esri_wkt",
        "us_feet",
    ];
    let folder = folder();
    for name in names {
        let (path, out) =
            (data!(format!("awkward/{name}.tif")), folder.path(&format!("{name}.tif")));
        let found: Vec<u32> = call("segment")
            .with("input", &path)
            .with("output", &out)
            .keep("polygons")
            .run()
            .cells("output");
        let (image, written) = (open_raster(&path), open_raster(&out));
        assert_eq!(written.grid.transform, image.grid.transform, "{name}");
        let values: Vec<f32> = cells(&image);
        let gap =
            |cell: usize| values[cell..].iter().step_by(found.len()).any(|value| value.is_nan());
        assert!((0..found.len()).all(|cell| (found[cell] == 0) == gap(cell)), "{name}");
    }
    call("segment")
        .with("input", data!("awkward/all-nodata.tif"))
        .fails("all-nodata.tif has no cell");
}
