//! What both assessments share: the map that is assessed, and a table with a row per class.

use crate::gdal::Resampling;
use crate::grid::{Batch, Class, Column, Field, FieldType, Layer, Raster, Reuse, Shape};
use crate::job::{Error, Result};
use crate::tools::Run;
use crate::tools::declare::RasterIn;
use crate::tools::shared::{Area, Frame, counted};
use serde::Serialize;
use serde_json::{Value, json};

pub struct ClassMap {
    pub frame: Frame,
    /// One band, clipped to the frame.
    pub codes: Raster<i32>,
}

impl ClassMap {
    pub fn open(run: &mut Run, input: &RasterIn, level: u32, area: &Area) -> Result<Self> {
        let file = run.raster(input, Reuse::Often)?;
        if level as usize > file.bands.len() {
            let bands = counted(file.bands.len(), "band");
            return Err(Error::Usage(format!("--level is {level}, but {} has {bands}", file.name)));
        }
        let frame = Frame::new(run, &file.grid, &file.name, area)?;
        let codes =
            frame.clip(&frame.aligned(&file, Resampling::Nearest)?.select(&[level as usize - 1]));
        frame.require_data(run.job, &codes)?;
        Ok(Self { frame, codes })
    }

    /// The map, to be drawn with `legend`.
    pub fn with_legend(&self, legend: &[Class]) -> Raster<i32> {
        let mut codes = self.codes.clone();
        codes.bands[0].classes = legend.to_vec();
        codes
    }
}

/// One class's figures, in the summary and in `--table` alike.
#[derive(Serialize)]
pub struct Row<T> {
    pub code: i32,
    pub class: String,
    #[serde(flatten)]
    pub figures: T,
}

impl<T: Serialize> Row<T> {
    /// `legend` is sorted by code.
    pub fn new(legend: &[Class], code: i32, figures: T) -> Self {
        let found = legend.binary_search_by_key(&code, |class| class.code).expect("a whole legend");
        Self { code, class: legend[found].name.clone(), figures }
    }

    /// A table of at least one row, with a column for each figure.
    pub fn table(rows: &[Self]) -> Layer {
        let rows: Vec<_> = rows.iter().map(|row| json!(row)).collect();
        let column = |(name, first): (&String, &Value)| {
            let cells = rows.iter().map(|row| &row[name]);
            let (kind, column) = if first.is_string() {
                (
                    FieldType::Text,
                    Column::Text(cells.map(|cell| cell.as_str().map(String::from)).collect()),
                )
            } else if first.is_i64() {
                (FieldType::Integer, Column::Integer(cells.map(Value::as_i64).collect()))
            } else {
                (
                    FieldType::Real,
                    Column::Real(cells.map(|cell| cell.as_f64().unwrap_or(f64::NAN)).collect()),
                )
            };
            (Field::new(name, kind), column)
        };
        let (fields, columns) = rows[0].as_object().expect("a struct").iter().map(column).unzip();
        let batch = Batch { wkb: Vec::new(), ends: vec![0; rows.len()], columns };
        Layer::computed(None, Shape::None, fields, move |_, take| take(batch.clone()))
    }
}
