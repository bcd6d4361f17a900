//! Polygons, judged by GEOS and by GDAL's rasteriser.

use crate::common::{Rows, call, cases, cells, folder, grid, noise, open_raster, program};
use crate::objects::{Scene, landscape, sizes};
use arpent::grid::Grid;
use proptest::prelude::*;
use std::collections::HashSet;

/// One number from a query with SpatiaLite's functions.
pub fn query(path: &str, sql: &str) -> f64 {
    let printed = program("ogrinfo", &["-q", "-ro", "-dialect", "sqlite", "-sql", sql, path]);
    printed.rsplit("= ").next().unwrap().trim().parse().expect(&printed)
}

/// Every side of every ring, with its direction, as the bits of its coordinates.
fn sides(rows: &Rows) -> Vec<[[u64; 2]; 2]> {
    fn take<const N: usize>(wkb: &mut &[u8]) -> [u8; N] {
        wkb.split_off(..N).unwrap().try_into().unwrap()
    }
    fn read(wkb: &mut &[u8], sides: &mut Vec<[[u64; 2]; 2]>) {
        let multi = take::<5>(wkb)[1] == 6;
        for _ in 0..u32::from_le_bytes(take(wkb)) {
            if multi {
                read(wkb, sides);
            } else {
                let points: Vec<_> = (0..u32::from_le_bytes(take(wkb)))
                    .map(|_| [0; 2].map(|_| u64::from_le_bytes(take(wkb))))
                    .collect();
                sides.extend(points.windows(2).map(|pair| [pair[0], pair[1]]));
            }
        }
    }
    let mut sides = Vec::new();
    rows.geometries().for_each(|mut wkb| read(&mut wkb, &mut sides));
    sides
}

proptest! {
    #![proptest_config(cases(6))]

    /// Noise is full of holes and parts that touch at corners.
    #[test]
    fn any_labels_give_valid_polygons_that_cover_exactly_their_cells(seed: u64, share in 0.3..0.8, wide: bool) {
        let (folder, mut noise) = (folder(), noise(seed));
        let (width, height) = if wide { (270, 30) } else { (30, 270) };
        let labels: Vec<u32> = (0..width * height).map(|_| if noise() < share { 7 } else { (noise() * 3.0) as u32 }).collect();
        let (polygons, burnt) = (folder.path("p.gpkg"), folder.path("burnt.tif"));
        call("polygonize").cells("input", &Grid::plain(width, height), &labels).with("polygons", &polygons).run();
        prop_assert_eq!(query(&polygons, "select sum(ST_IsValid(geom) = 1 and ST_Area(geom) = area) from objects"), 3.0);
        let (right, bottom) = (width.to_string(), format!("-{height}"));
        program("gdal_rasterize", &["-q", "-a", "id", "-tr", "1", "1", "-te", "0", &bottom, &right, "0", &polygons, &burnt]);
        prop_assert!(cells::<u32>(&open_raster(&burnt)) == labels);
    }
}

#[test]
fn a_hole_that_touches_its_outline_is_a_ring_of_its_own() {
    let folder = folder();
    let path = folder.path("p.gpkg");
    let labels = [1u32, 1, 1, 1, 2, 1, 1, 1, 0];
    call("polygonize").cells("input", &Grid::plain(3, 3), &labels).with("polygons", &path).run();
    let holes = "select ST_NumInteriorRing(ST_GeometryN(geom, 1)) from objects where id = 1 and ST_IsValid(geom)";
    assert_eq!(query(&path, holes), 1.0);
}

#[test]
fn neighbours_share_every_vertex_also_on_a_rotated_grid() {
    let grid = grid([300, 280], [500_000.1, 0.3, 0.17, 4_000_000.7, 0.17, -0.3], "EPSG:32611");
    let rows = call("segment")
        .cells("input", &grid, &landscape(300, 280, 2, 1))
        .with("scale", 9)
        .keep("polygons")
        .run()
        .rows("polygons", 0);
    let sides = sides(&rows);
    let all: HashSet<_> = sides.iter().collect();
    assert_eq!(all.len(), sides.len());
    for &[a, b] in sides.iter().filter(|&&[a, b]| !all.contains(&[b, a])) {
        let [a, b] = [a, b].map(|point| grid.to_cell(point.map(f64::from_bits)).map(f64::round));
        assert!(
            (0..2).any(|axis| a[axis] == b[axis] && [0.0, [300.0, 280.0][axis]].contains(&a[axis])),
            "{a:?} {b:?}"
        );
    }
}

#[test]
fn polygons_carry_id_parent_area_and_means() {
    let (folder, values) = (folder(), landscape(300, 270, 2, 2));
    let grid = grid([300, 270], [2e6, 10.0, 0.0, 7e5, 0.0, -10.0], "EPSG:2264");
    let path = folder.path("p.gpkg");
    let done = call("segment")
        .cells("input", &grid, &values)
        .with("scale", "20,70")
        .keep("output")
        .with("polygons", &path)
        .run();
    let labels: Vec<u32> = done.cells("output");
    let (fine, coarse) = labels.split_at(300 * 270);
    let (rows, regions) =
        (done.rows("polygons", 0), Scene::new(300, 270, &values, 0.0, 0.0).regions(fine));
    let [ids, parents, areas, means] =
        ["id", "parent", "area", "mean_2"].map(|field| rows.numbers(field));
    assert_eq!(ids.len(), sizes(fine).len());
    for (row, &id) in ids.iter().enumerate() {
        let region = &regions[id as usize];
        assert_eq!(
            parents[row],
            f64::from(coarse[fine.iter().position(|&label| label == id as u32).unwrap()])
        );
        assert!(
            (areas[row] / (region.cells * (10.0 * 1200.0 / 3937.0f64).powi(2)) - 1.0).abs() < 1e-9
        );
        assert!((means[row] - region.means().nth(1).unwrap()).abs() < 1e-9);
    }
    assert!(done.rows("polygons", 1).numbers("parent").iter().all(|parent| parent.is_nan()));
    assert_eq!(
        query(&path, "select count(*) from objects_level2 where ST_IsValid(geom)"),
        sizes(coarse).len() as f64
    );
}

#[test]
fn areas_are_those_on_the_ellipsoid() {
    let folder = folder();
    let degrees = grid([40, 400], [10.0, 0.0004, 0.0, 60.1, 0.0, -0.0002], "EPSG:4326");
    let mercator = grid([40, 400], [1e6, 30.0, 0.0, 8.4e6, 0.0, -30.0], "EPSG:3857");
    for (name, grid) in [("degrees.gpkg", degrees), ("mercator.gpkg", mercator)] {
        let (path, equal_area) = (folder.path(name), folder.path(&format!("equal {name}")));
        call("polygonize").cells("input", &grid, &[1u32; 16000]).with("polygons", &path).run();
        program("ogr2ogr", &["-t_srs", "EPSG:6933", &equal_area, &path]);
        assert!(
            (query(&equal_area, "select area / ST_Area(geom) from objects") - 1.0).abs() < 1e-6,
            "{name}"
        );
    }
}

#[test]
fn polygons_are_objects_again_in_any_format_and_crs() {
    let (folder, values) = (folder(), landscape(280, 120, 1, 3));
    let grid = grid([280, 120], [500_000.0, 10.0, 0.0, 4e6, 0.0, -10.0], "EPSG:32611");
    let (shapefile, degrees) = (folder.path("é ö.shp"), folder.path("degrees.geojson"));
    let first = call("segment")
        .cells("input", &grid, &values)
        .with("scale", "30,90")
        .keep("output")
        .with("polygons", &shapefile)
        .run();
    assert!(folder.names().contains(&"é ö_level2.dbf".into()));
    program("ogr2ogr", &["-t_srs", "EPSG:4326", &degrees, &shapefile]);
    let again = call("polygonize")
        .with("input", &degrees)
        .cells("image", &grid, &values)
        .run()
        .rows("polygons", 0);
    let sizes = sizes(&first.cells::<u32>("output")[..280 * 120]);
    assert_eq!(again.numbers("id").len(), sizes.len());
    for (id, area) in again.numbers("id").into_iter().zip(again.numbers("area")) {
        assert_eq!(area, 100.0 * sizes[&(id as u32)] as f64);
    }
    call("polygonize").with("input", &shapefile).fails("give an image or --cell");
    assert_eq!(
        call("polygonize").with("input", &shapefile).with("cell", 10).run().outcome.summary["objects"],
        sizes.len()
    );
}

#[test]
fn measurements_are_not_taken_for_labels() {
    call("polygonize")
        .cells("input", &Grid::plain(2, 1), &[1.5f32, 2.0])
        .fails("must hold object labels");
    call("polygonize")
        .cells("input", &Grid::plain(2, 1), &[-1, 2])
        .fails("must hold object labels");
}
