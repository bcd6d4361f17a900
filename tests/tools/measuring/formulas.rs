//! The features themselves, against scikit-image, geometry and their own invariants.

use super::close;
use crate::common::{cases, noise};
use arpent::features::{Recipe, Set, Table, Wanted, measure, with_directions};
use arpent::grid::{Band, Grid, Raster};
use arpent::job::Job;
use proptest::prelude::*;

fn painted<T>(grid: &Grid, mut value: impl FnMut(i64, i64) -> T) -> Vec<T> {
    let width = grid.width as i64;
    (0..width * grid.height as i64).map(|cell| value(cell % width, cell / width)).collect()
}

fn recipe(image: &Raster<f32>, levels: usize, terrain: &[Band]) -> Recipe {
    let wanted = Wanted { sets: &Set::ALL, levels, texture: &[], terrain };
    Job::run(|job| Recipe::fit(job, image, &wanted)).unwrap()
}

fn table(grid: &Grid, labels: &[u32], image: &[f32]) -> Table {
    let labels = Raster::from_values(grid.clone(), labels.to_vec());
    let image = Raster::from_values(grid.clone(), image.to_vec());
    let recipe = recipe(&image, labels.bands.len(), &[]);
    Job::run(|job| measure(job, &recipe, &labels, &image, None)).unwrap()
}

fn value(table: &Table, label: u32, name: &str) -> f32 {
    let column = table.names().iter().position(|other| other == name).expect(name);
    table.rows(table.row(label)).unwrap()[[0, column]]
}

#[test]
fn features_agree_with_scikit_image() {
    // From `regionprops`, and `graycoprops` of the four directions' `graycomatrix` summed, with
    // grey = value / 8 and a level of its own for the outside, which is then cut from the matrix.
    #[rustfmt::skip]
    let expected = [
        [126.0923, 87.1979, 0.0, 255.0, 73515.0, 7857.59, 6869.37, -43.71827, 137.4907, 7.582218, 0.1972012, 0.07553105, 0.005704939, 6.159819, 0.4077139],
        [126.7906, 87.30539, 0.0, 255.0, 3343.0, 642.2322, 110.1895, -67.47761, 213.8611, 11.50984, 0.05513225, 0.0602149, 0.003625834, 6.117479, 0.08065452],
        [126.0138, 87.03089, 0.0, 255.0, 12206.0, 7788.933, 6775.186, -44.21866, 138.017, 7.593552, 0.1940262, 0.0769084, 0.005914903, 6.134654, 0.4044784],
        [129.4306, 85.98273, 0.0, 255.0, 936.0, 151.0306, 52.06736, 43.41442, 34.43245, 2.018089, 0.5693067, 0.1433924, 0.02056139, 4.853327, 0.84873],
    ];
    let grid = Grid::plain(300, 300);
    let image =
        painted(&grid, |x, y| ((x * x + 3 * x * y + 7 * y) / 16 % 320 - 32).clamp(0, 255) as f32);
    let labels = painted(&grid, |x, y| match (x - 250, y - 240) {
        _ if x > 20 && x < 60 && y > 10 && y < x - 5 => 4,
        (u, v) if u * u + 3 * v * v + 2 * u * v < 1500 => 2,
        _ if (x / 9 + y / 5) % 7 == 0 => 3,
        _ => 1,
    });
    let table = table(&grid, &labels, &image);
    for (label, [mean, sd, min, max, area, major, minor, orientation, texture @ ..]) in
        (1..).zip(expected)
    {
        let check = |name: &str, expected: f64| close(value(&table, label, name), expected, name);
        let names = ["mean_1", "sd_1", "min_1", "max_1", "area"];
        names.into_iter().zip([mean, sd, min, max, area]).for_each(|(name, it)| check(name, it));
        let ratio: f64 = (major + 1.0 / 12.0) / (minor + 1.0 / 12.0);
        check("eigen_ratio", ratio);
        check("asymmetry", 1.0 - ratio.powf(-0.5));
        check("density", area.sqrt() / (1.0 + (major + minor).sqrt()));
        check("direction", (180.0 - orientation) % 180.0);
        let names = "contrast dissimilarity homogeneity energy asm entropy correlation".split(' ');
        names.zip(texture).for_each(|(name, it)| check(&format!("glcm_{name}"), it));
    }
}

#[test]
fn a_rectangle_is_measured_on_the_ground_whatever_its_cells() {
    // 24 m east to west and 6 m north to south, in cells of 1 × 2 m; then with the grid turned by 30°.
    let (sin, cos) = 30f64.to_radians().sin_cos();
    let turned = [0.0, cos, 2.0 * sin, 0.0, sin, -2.0 * cos];
    let south_up = [0.0, 1.0, 0.0, 0.0, 0.0, 2.0];
    for (transform, direction) in [(south_up, 90.0), (turned, 60.0)] {
        let grid = Grid { transform, ..Grid::plain(30, 5) };
        let labels = painted(&grid, |x, y| u32::from(x < 24 && y < 3));
        let table = table(&grid, &labels, &[1.0; 150]);
        let names = "area perimeter length width length_width eigen_ratio elongation shape_index compactness rectangular_fit direction";
        let expected = [144.0, 60.0, 24.0, 6.0, 4.0, 16.0, 0.75, 1.25, 1.0, 1.0, direction];
        names
            .split(' ')
            .zip(expected)
            .for_each(|(name, it)| close(value(&table, 1, name), it, name));
    }
}

#[test]
fn a_frame_fills_its_rectangle_badly() {
    // 10 × 10 round a hole of 8 × 8: a square of its 36 cells lies wholly in the hole.
    let grid = Grid::plain(10, 10);
    let labels = painted(&grid, |x, y| if x % 9 == 0 || y % 9 == 0 { 1 } else { 2 });
    let table = table(&grid, &labels, &[1.0; 100]);
    for (name, it) in [("perimeter", 72.0), ("compactness", 100.0 / 36.0), ("rectangular_fit", 0.0)]
    {
        close(value(&table, 1, name), it, name);
    }
}

#[test]
fn one_lone_cell_has_a_number_for_everything() {
    let table = table(&Grid::plain(1, 1), &[7], &[5.0]);
    assert!(table.rows([0]).unwrap().iter().all(|value| value.is_finite()));
    for (name, it) in
        [("length_width", 1.0), ("glcm_energy", 1.0), ("wide_mean_1", 5.0), ("sd_1", 0.0)]
    {
        close(value(&table, 7, name), it, name);
    }
}

#[test]
fn neighbours_count_by_their_border_and_those_without_data_not_at_all() {
    let labels = [[1, 1, 2], [3, 3, 3], [4, 4, 4]].concat();
    let image = [[10.0, 10.0, 40.0], [1.0, f32::NAN, 1.0], [f32::NAN; 3]].concat();
    let table = table(&Grid::plain(3, 3), &labels, &image);
    close(value(&table, 3, "mean_1"), 1.0, "the mean of the cells with data");
    assert!(value(&table, 4, "mean_1").is_nan());
    close(value(&table, 3, "near_mean_1"), 20.0, "(2 × 10 + 40) / 3");
    // One step gives 14, 5.5, 20 and 1; two give 45.5 / 3, 17 and 36.5 / 6 for the first three.
    close(value(&table, 2, "wide_mean_1"), (45.5 / 3.0 + 36.5 / 6.0) / 2.0, "three steps");
}

#[test]
fn neighbours_of_a_like_colour_count_more_whatever_the_unit() {
    // The middle one differs by 1 and by 9, so its mean squared difference is 41.
    let [like, unlike] = [1.0, 81.0].map(|square: f64| 1.0 / (square / 41.0 + 1.0 / 16.0));
    for unit in [1.0, 1024.0] {
        let table = table(&Grid::plain(3, 1), &[1, 2, 3], &[0.0, unit, 10.0 * unit]);
        let expected = 10.0 * f64::from(unit) * unlike / (like + unlike);
        close(value(&table, 1, "alike_mean_1"), expected, "the middle one's first step");
        close(value(&table, 3, "far_mean_1"), expected, "the same after any even number");
    }
}

#[test]
fn aspect_is_averaged_as_a_direction() {
    let raster = |values: Vec<f32>| Raster::from_values(Grid::plain(3, 1), values);
    let aspect = raster(vec![300.0, 60.0, f32::NAN]).with_bands(vec![Band::named("aspect")]);
    let (image, labels) =
        (raster(vec![0.0; 3]), Raster::from_values(Grid::plain(3, 1), vec![1; 3]));
    let recipe = recipe(&image, 1, &aspect.bands);
    let table =
        Job::run(|job| measure(job, &recipe, &labels, &image, Some(&with_directions(&aspect))))
            .unwrap();
    close(value(&table, 1, "aspect_east"), 0.0, "east");
    close(value(&table, 1, "aspect_north"), 1.0 / 3.0, "north");
    let refusal = Job::run(|job| measure(job, &recipe, &labels, &image, None)).err().unwrap();
    assert!(refusal.to_string().contains("need a DEM, for aspect"), "{refusal}");
}

#[test]
fn many_bands_are_reduced_and_a_saved_recipe_gives_the_same_features() {
    let (grid, mut random) = (Grid::plain(20, 20), noise(1));
    let image =
        Raster::from_values(grid.clone(), (0..200 * 400).map(|_| random() as f32).collect());
    let labels = Raster::from_values(grid.clone(), painted(&grid, |x, y| (1 + x + 20 * y) as u32));
    let fitted = recipe(&image, 1, &[]);
    let saved: Recipe = serde_json::from_value(serde_json::to_value(&fitted).unwrap()).unwrap();
    assert_eq!(saved, fitted);
    let table = Job::run(|job| measure(job, &saved, &labels, &image, None)).unwrap();
    let has = |name: &str| table.names().iter().any(|other| other == name);
    assert!(
        has("mean_200") && has("near_mean_pc8") && has("glcm_entropy_pc1") && !has("near_mean_1")
    );
    // Each object is one cell, so the scores' own variance shows.
    let squares: f32 = (1..=400).map(|label| value(&table, label, "mean_pc2").powi(2)).sum();
    close(squares / 399.0, 1.0, "the variance of a component");
    let fewer = image.select(&[0, 1]);
    let refusal = Job::run(|job| measure(job, &saved, &labels, &fewer, None)).err().unwrap();
    assert!(refusal.to_string().contains("need 200 bands"), "{refusal}");
}

proptest! {
    #![proptest_config(cases(12))]

    /// A parent summed from its children, across tiles, is the same object measured alone elsewhere.
    #[test]
    fn parents_equal_their_own_measure_at_any_position(seed: u64, size in 1i64..9, shift in 1usize..30) {
        let (grid, mut random) = (Grid::plain(290, 280), noise(seed));
        let fine = painted(&grid, |x, y| {
            let block = (x + y / 3) / size * 7 + y / size * 131 + i64::from(random() < 0.05);
            if x < 30 || y < 30 || random() < 0.02 { 0 } else { 1 + block as u32 % 500 }
        });
        let level = |step: u32| Vec::from_iter(fine.iter().map(|label| label.div_ceil(step)));
        let values = (0..2 * fine.len()).map(|_| if random() < 0.01 { f32::NAN } else { random() as f32 });
        let image = Raster::from_values(grid.clone(), values.collect());
        let labels = Raster::from_values(grid.clone(), [level(1), level(10), level(100)].concat());
        let [nested, single] = [3, 1].map(|levels| recipe(&image, levels, &[]));
        let all = Job::run(|job| measure(job, &nested, &labels, &image, None)).unwrap();
        let window = arpent::grid::Window::new(shift, 29, 290 - shift, 251);
        for (band, step) in [(1, 10), (2, 100)] {
            let (labels, image) = (labels.select(&[band]).crop(window), image.crop(window));
            let alone = Job::run(|job| measure(job, &single, &labels, &image, None)).unwrap();
            let prefix = format!("level{}_", band + 1);
            for label in (0..all.objects()).step_by(37).map(|row| all.label(row)) {
                for (long, name) in all.names().iter().filter_map(|long| Some((long, long.strip_prefix(&prefix)?))) {
                    close(value(&all, label, long), value(&alone, label.div_ceil(step), name).into(), long);
                }
            }
        }
    }
}
