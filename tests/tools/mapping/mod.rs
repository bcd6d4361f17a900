//! `classify` and `detect`, mostly on a made-up plain of square fields whose crops are known.

mod classify;
mod detect;
mod labels;
mod models;
mod scenes;

use crate::common::{Call, Done, Folder, call, folder, grid, noise, write};
use arpent::grid::Grid;
use serde_json::{Value, json};

/// Cells along a field, and fields along the plain.
const FIELD: usize = 10;
const FIELDS: usize = 12;
const SIDE: usize = FIELD * FIELDS;
const CROPS: [&str; 3] = ["barley", "clover", "maize"];
/// Of a field, whose cells are 10 m wide.
const HECTARES: f64 = 1.0;

struct Plain {
    folder: Folder,
    grid: Grid,
    /// For each field, row by row.
    crops: Vec<usize>,
    values: Vec<f32>,
    image: String,
}

impl Plain {
    fn new(seed: u64) -> Self {
        let (folder, mut random) = (folder(), noise(seed));
        let grid = grid([SIDE; 2], [400_000.0, 10.0, 0.0, 3_800_000.0, 0.0, -10.0], "EPSG:32611");
        let crops: Vec<_> = (0..FIELDS * FIELDS).map(|_| (3.0 * random()) as usize).collect();
        let tints: Vec<_> = (0..3 * crops.len()).map(|_| 40.0 * random()).collect();
        let mut value = |index: usize| {
            let (band, field) = (index / (SIDE * SIDE), field_of(index % (SIDE * SIDE)));
            let own = if crops[field] == band { 160.0 } else { 40.0 };
            (own + tints[3 * field + band] + 4.0 * random()) as f32
        };
        let (values, image) =
            (Vec::from_iter((0..3 * SIDE * SIDE).map(&mut value)), folder.path("plain.tif"));
        write(&image, &grid, &values);
        Self { folder, grid, crops, values, image }
    }

    /// The code that each cell should get.
    fn truth(&self) -> Vec<i32> {
        (0..SIDE * SIDE).map(|cell| self.crops[field_of(cell)] as i32 + 1).collect()
    }

    /// 1 where maize grows.
    fn maize(&self) -> Vec<i32> {
        self.truth().into_iter().map(|code| i32::from(code == 3)).collect()
    }

    /// The outline of a field, drawn `inset` cells within it.
    fn ring(&self, field: usize, inset: f64) -> Vec<[f64; 2]> {
        let [x, y] = [field % FIELDS, field / FIELDS].map(|at| (at * FIELD) as f64);
        let (near, far) = (inset, FIELD as f64 - inset);
        let corners = [[near, near], [near, far], [far, far], [far, near], [near, near]];
        corners.map(|[right, down]| self.grid.to_map([x + right, y + down])).into()
    }

    fn polygon(&self, field: usize) -> Value {
        json!({"type": "Polygon", "coordinates": [self.ring(field, 0.0)]})
    }

    fn point(&self, field: usize) -> Value {
        json!({"type": "Point", "coordinates": self.ring(field, 4.5)[0]})
    }

    /// Every other field, with its crop.
    fn examples(&self) -> Vec<(Value, Value)> {
        let example = |field: usize| (self.polygon(field), json!(CROPS[self.crops[field]]));
        (0..self.crops.len()).step_by(2).map(example).collect()
    }

    fn maize_fields(&self) -> Vec<usize> {
        (0..self.crops.len()).filter(|&field| self.crops[field] == 2).collect()
    }

    /// Writes geometries and their classes.
    fn layer(&self, name: &str, rows: impl IntoIterator<Item = (Value, Value)>) -> String {
        let feature = |(geometry, class)| json!({"type": "Feature", "geometry": geometry, "properties": {"class": class}});
        let features: Vec<_> = rows.into_iter().map(feature).collect();
        let crs = json!({"type": "name", "properties": {"name": "EPSG:32611"}});
        let path = self.folder.path(&format!("{name}.geojson"));
        let all = json!({"type": "FeatureCollection", "crs": crs, "features": features});
        std::fs::write(&path, all.to_string()).unwrap();
        path
    }

    fn fields(&self, name: &str, fields: impl IntoIterator<Item = usize>) -> String {
        self.layer(name, fields.into_iter().map(|field| (self.polygon(field), Value::Null)))
    }

    fn call(&self, tool: &'static str) -> Call {
        call(tool).with("input", &self.image).keep("output")
    }

    fn classify(&self) -> Call {
        self.call("classify").with("labels", self.layer("examples", self.examples()))
    }

    fn detect(&self) -> Call {
        self.call("detect").with("inventory", self.fields("maize", self.maize_fields()))
    }
}

fn field_of(cell: usize) -> usize {
    cell / SIDE / FIELD * FIELDS + cell % SIDE / FIELD
}

/// The share of the map's cells that are right.
fn agreement(done: &Done, truth: &[i32]) -> f64 {
    let right = done.cells::<i32>("output").iter().zip(truth).filter(|(a, b)| a == b).count();
    right as f64 / truth.len() as f64
}

#[track_caller]
fn figure(done: &Done, name: &str) -> f64 {
    done.outcome.summary[name].as_f64().expect(name)
}

#[track_caller]
fn assert_told(done: &Done, words: &str) {
    assert!(
        done.notes.iter().any(|note| note.contains(words)),
        "'{words}' is not in {:#?}",
        done.notes
    );
}
