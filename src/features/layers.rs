//! A table of features as the rows of a file.

use super::Table;
use crate::grid::{Batch, Column, Field, FieldType, Layer, Shape};
use crate::job::Result;
use std::ops::Range;
use std::sync::Arc;

impl Table {
    /// `id` and every feature, without geometry.
    pub fn layer(self: &Arc<Self>) -> Layer {
        let this = self.clone();
        Layer::computed(None, Shape::None, self.fields(), move |job, take| {
            let batch = |rows: &Range<usize>| {
                let columns = this.file_columns(&Vec::from_iter(rows.clone()))?;
                Ok(Batch { wkb: Vec::new(), ends: vec![0; rows.len()], columns })
            };
            job.stream(&this.chunks(), 1, batch, take)
        })
    }

    /// The same on `polygons`, the objects' outlines, whose first field is their label.
    pub fn on_polygons(self: &Arc<Self>, polygons: Layer) -> Layer {
        let this = self.clone();
        Layer::computed(polygons.crs.clone(), polygons.shape, self.fields(), move |job, take| {
            polygons.each(job, |batch| {
                let Column::Integer(labels) = &batch.columns[0] else {
                    panic!("labels come first")
                };
                let row = |label: &Option<i64>| this.row((*label)? as u32);
                let rows: Option<Vec<_>> = labels.iter().map(row).collect();
                take(Batch {
                    columns: this.file_columns(&rows.expect("the same objects"))?,
                    ..batch
                })
            })
        })
    }

    fn fields(&self) -> Vec<Field> {
        let features = self.names().iter().map(|name| Field::new(name, FieldType::Real));
        [Field::new("id", FieldType::Integer)].into_iter().chain(features).collect()
    }

    fn file_columns(&self, rows: &[usize]) -> Result<Vec<Column>> {
        let ids = Column::Integer(rows.iter().map(|&row| Some(self.label(row).into())).collect());
        let values = self.rows(rows.iter().copied())?;
        let features = (values.columns().into_iter())
            .map(|column| Column::Real(column.iter().map(|&value| short_decimal(value)).collect()));
        Ok([ids].into_iter().chain(features).collect())
    }
}

/// A number of few digits that rounds to `value`, so that files show 0.1 and not 0.100000001490116.
fn short_decimal(value: f32) -> f64 {
    const POWERS: [f64; 23] = {
        let (mut powers, mut index) = ([1.0; 23], 1);
        while index < powers.len() {
            powers[index] = powers[index - 1] * 10.0;
            index += 1;
        }
        powers
    };
    // Adding this and taking it away again rounds to a whole number.
    const WHOLE: f64 = (3u64 << 51) as f64;
    let exact = f64::from(value);
    // The power of ten of the first digit, or one less: 1233 / 4096 is about log₁₀ 2.
    let magnitude = ((i32::from((value.to_bits() >> 23) as u8) - 127) * 1233) >> 12;
    let powers = POWERS.iter().skip((5 - magnitude).max(0) as usize).take(4);
    let rounded = |power: &f64| (exact * power + WHOLE - WHOLE) / power;
    powers.map(rounded).find(|&short| short as f32 == value).unwrap_or(exact)
}

#[cfg(test)]
mod tests {
    use super::short_decimal;

    #[test]
    fn short_decimals_read_back_as_the_same_value() {
        assert_eq!([0.1, -127.35, 3e-9, 0.0].map(short_decimal), [0.1, -127.35, 3e-9, 0.0]);
        for value in (0..u32::MAX).step_by(40_009).map(f32::from_bits).filter(|v| v.is_finite()) {
            // GDAL writes 15 digits.
            let read: f64 = format!("{:.14e}", short_decimal(value)).parse().unwrap();
            assert_eq!((short_decimal(value) as f32, read as f32), (value, value));
        }
    }
}
