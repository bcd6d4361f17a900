//! Small matrices as tables and in summaries.

use crate::grid::{Batch, Column, Field, FieldType, Layer, Shape};
use ndarray::Array2;

pub fn rows_of(matrix: &Array2<f64>) -> Vec<Vec<f64>> {
    matrix.rows().into_iter().map(|row| row.to_vec()).collect()
}

/// Some `leading` columns, and then those of `matrix`, which are called `names`.
pub fn table_of<'a>(
    leading: impl IntoIterator<Item = (&'a str, Column)>,
    names: &'a [String],
    matrix: &Array2<f64>,
) -> Layer {
    let values = matrix.columns().into_iter().map(|column| Column::Real(column.to_vec()));
    let mut batch = Batch { ends: vec![0; matrix.nrows()], ..Batch::default() };
    let mut fields = Vec::<Field>::new();
    for (name, column) in leading.into_iter().chain(names.iter().map(String::as_str).zip(values)) {
        let kind = match column {
            Column::Integer(_) => FieldType::Integer,
            Column::Real(_) => FieldType::Real,
            Column::Text(_) => FieldType::Text,
        };
        let taken = fields.iter().any(|field| field.name.eq_ignore_ascii_case(name));
        fields.push(Field::new(if taken { format!("{name}_2") } else { name.into() }, kind));
        batch.columns.push(column);
    }
    Layer::computed(None, Shape::None, fields, move |_, take| take(batch.clone()))
}
