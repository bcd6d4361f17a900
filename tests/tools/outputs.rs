//! Outputs are whole or absent, and nothing of the user's is lost.

use crate::common::{Call, Folder, call, folder, grid, program, write};
use crate::objects::landscape;
use crate::polygons::query;
use std::fs;

fn segment(folder: &Folder) -> Call {
    let path = folder.path("image.tif");
    write(
        &path,
        &grid([300, 90], [500_000.0, 10.0, 0.0, 4e6, 0.0, -10.0], "EPSG:32611"),
        &landscape(300, 90, 2, 1),
    );
    call("segment").with("input", path)
}

fn layers(path: &str) -> Vec<String> {
    program("ogrinfo", &["-q", "-ro", path])
        .lines()
        .map(|line| line.split(' ').nth(1).unwrap().into())
        .collect()
}

#[test]
fn an_existing_output_needs_overwrite_and_an_input_is_never_one() {
    let folder = folder();
    let (segment, out) = (segment(&folder), folder.path("out.tif"));
    fs::write(&out, "older").unwrap();
    fs::write(format!("{out}.aux.xml"), "<PAMDataset/>").unwrap();
    segment.clone().with("output", &out).fails("pass --overwrite");
    let segment = segment.with("overwrite", true);
    segment.clone().with("output", &out).with("weights", "1").fails("--weights");
    assert_eq!(fs::read(&out).unwrap(), b"older");
    segment.clone().with("output", &out).run();
    assert_eq!(folder.names(), ["image.tif", "out.tif"], "the older output's statistics are gone");

    segment.with("output", folder.path("./image.tif")).fails("never overwritten");
    let mosaic = folder.path("mosaic.vrt");
    program("gdalbuildvrt", &["-q", &mosaic, &out]);
    call("segment")
        .with("input", mosaic)
        .with("output", &out)
        .with("overwrite", true)
        .fails("never overwritten");
}

#[test]
fn one_failing_output_leaves_none() {
    let folder = folder();
    let segment = segment(&folder).with("scale", "30,60").with("output", folder.path("out.tif"));
    fs::write(folder.path("p_level2.geojson"), "older").unwrap();
    segment.clone().with("polygons", folder.path("p.geojson")).fails("p_level2.geojson exists");
    segment.clone().with("polygons", folder.path("missing/p.gpkg")).fails("No such file");
    segment.with("polygons", folder.path("p.unknown")).fails("try .gpkg");
    assert_eq!(folder.names(), ["image.tif", "p_level2.geojson"]);
}

#[test]
fn the_users_layers_in_a_geopackage_are_untouched() {
    let folder = folder();
    let (segment, drawn, shared) =
        (segment(&folder), folder.path("drawn.csv"), folder.path("project.gpkg"));
    fs::write(
        &drawn,
        "n,WKT\n7,\"POLYGON ((500000 3999000, 502000 3999000, 502000 4000000, 500000 3999000))\"\n",
    )
    .unwrap();
    program("ogr2ogr", &["-a_srs", "EPSG:32611", "-nln", "farm", &shared, &drawn]);
    let into =
        segment.clone().with("polygons", &shared).with("mask", format!("{shared}|layername=farm"));
    into.clone().with("scale", "20,40,80").run();
    assert_eq!(layers(&shared), ["farm", "objects", "objects_level2", "objects_level3"]);
    into.fails("pass --overwrite");
    let count = into.with("overwrite", true).with("scale", 50).run().outcome.summary["objects"]
        .as_f64()
        .unwrap();
    assert_eq!(layers(&shared), ["farm", "objects"]);
    assert_eq!(query(&shared, "select count(*) from objects where ST_IsValid(geom)"), count);
    assert_eq!(
        query(&shared, "select count(*) from farm where n = '7' and ST_Area(geom) = 1e6"),
        1.0
    );

    let segment = segment.with("overwrite", true);
    let farm = format!("{shared}|layername=farm");
    segment.clone().with("polygons", &farm).with("mask", &farm).fails("never overwritten");
    segment.clone().with("output", &shared).fails("use a .tif");
    let theirs = folder.path("theirs.gpkg");
    program("ogr2ogr", &["-nln", "objects", &theirs, &drawn]);
    segment.clone().with("polygons", &theirs).fails("is not Arpent's");
    segment.with("polygons", format!("{theirs}|layername=mine")).run();
    assert_eq!(layers(&theirs), ["objects", "mine"]);
}

#[test]
fn formats_follow_the_extension_and_keep_every_value() {
    let folder = folder();
    let segment = segment(&folder);
    let expected: Vec<u32> = segment.run().cells("output");
    let ways = [
        ("a.img", None),
        ("b.gpkg", None),
        ("c.tif", Some("TILED=NO")),
        ("d.tif", Some("BLOCKXSIZE=16")),
        ("e.tif", Some("COMPRESS=LZW")),
    ];
    for (name, option) in ways {
        let call = option.into_iter().fold(segment.clone(), |call, option| call.with("co", option));
        assert!(
            call.with("output", folder.path(name)).run().cells::<u32>("output") == expected,
            "{name}"
        );
    }
    assert!(program("gdalinfo", &[&folder.path("e.tif")]).contains("COMPRESSION=LZW"));
    let pixel = segment
        .clone()
        .with("scale", "30,60")
        .with("output", folder.path("f.tif"))
        .with("co", "INTERLEAVE=PIXEL");
    assert!(
        pixel.run().cells::<u32>("output")
            == segment.clone().with("scale", "30,60").run().cells::<u32>("output")
    );
    segment.clone().with("output", folder.path("g.png")).fails("cannot write");
    segment
        .clone()
        .with("output", folder.path("g.tif"))
        .with("co", "COMPRES=LZW")
        .fails("creation option COMPRES");

    let both = segment
        .with("output", folder.path("both.gpkg"))
        .with("polygons", folder.path("both.gpkg"))
        .with("overwrite", true);
    for _ in 0..2 {
        assert!(both.run().cells::<u32>("output") == expected);
        assert_eq!(layers(&folder.path("both.gpkg")), ["objects"]);
    }
}

#[test]
fn outputs_say_what_made_them_but_name_no_folder() {
    let folder = folder();
    segment(&folder).with("scale", "30,80").with("output", folder.path("out.tif")).run();
    let info = program("gdalinfo", &["-nofl", &folder.path("out.tif")]);
    for words in [
        "Description = scale 80",
        "COMPRESSION=DEFLATE",
        "NoData Value=0",
        "ARPENT_STRETCH=[[",
        r#""input":"image.tif","scale":"30,80","shape":"0.1""#,
    ] {
        assert!(info.contains(words), "{words} is not in {info}");
    }
    assert_eq!(info.matches(&folder.path("")).count(), 1, "only as the file's own name");
}

#[test]
fn what_other_datasets_rest_on_is_never_lost() {
    let folder = folder();
    let (segment, image) = (segment(&folder).with("overwrite", true), folder.path("image.tif"));
    let [inner, outer, soil] = ["inner.vrt", "outer.vrt", "soil.bil"].map(|name| folder.path(name));
    program("gdalbuildvrt", &["-q", &inner, &image]);
    program("gdalbuildvrt", &["-q", &outer, &inner]);
    call("segment")
        .with("input", &outer)
        .with("output", &image)
        .with("overwrite", true)
        .fails("never overwritten");

    program("gdal_translate", &["-q", "-of", "EHdr", &image, &soil]);
    call("segment")
        .with("input", &soil)
        .with("polygons", folder.path("soil.shp"))
        .with("overwrite", true)
        .fails("soil.prj is an input");
    call("segment")
        .with("input", &image)
        .with("polygons", folder.path("soil.shp"))
        .fails("soil.prj exists");

    let shared = folder.path("shared.gpkg");
    let table =
        call("cluster").with("input", &image).with("table", &shared).with("overwrite", true);
    table.run();
    program("ogrinfo", &["-q", "-sql", "create table qgis_projects as select 7 as kept", &shared]);
    table.run();
    assert!(
        program("ogrinfo", &["-q", "-sql", "select kept from qgis_projects", &shared])
            .contains("= 7")
    );

    let (link, target) = (folder.path("link.tif"), folder.path("target.tif"));
    fs::write(&target, "older").unwrap();
    std::os::unix::fs::symlink(&target, &link).unwrap();
    segment.with("output", &link).run();
    assert!(fs::read_link(&link).is_ok() && fs::read(&target).unwrap().len() > 100);
}

#[test]
fn a_format_keeps_place_and_nodata_or_is_refused() {
    let folder = folder();
    let heights = [1.0, 2.0, f32::NAN, 4.0];
    let elevation = |turn: f64, name: &str| {
        let grid = grid([2, 2], [500_000.0, 10.0, turn, 4e6, turn, -10.0], "EPSG:32611");
        call("terrain")
            .cells("input", &grid, &heights)
            .with("index", "elevation")
            .with("output", folder.path(name))
    };
    for name in ["a.asc", "b.sdat", "c.img"] {
        assert_eq!(
            format!("{:?}", elevation(0.0, name).run().cells::<f32>("output")),
            format!("{heights:?}")
        );
    }
    elevation(3.0, "turned.asc").fails("cannot place");
}
