//! What a model says of each row, as columns of a table.

use crate::classify::{ModelFile, ranking};
use crate::grid::{Class, Column, Field, FieldType};
use crate::job::{Job, Result};
use ndarray::{Array2, ArrayView2};
use std::collections::BTreeSet;

pub struct Verdicts {
    /// For each row, the indices of its likeliest class and the next; none if it has no feature.
    pub ranks: Vec<Option<(usize, usize)>>,
    /// NaN in a row that has no feature.
    pub probabilities: Array2<f32>,
}

/// Whether the classes have names apart from their codes.
fn are_named(classes: &[Class]) -> bool {
    classes.iter().any(|class| class.name != class.code.to_string())
}

impl Verdicts {
    /// `rows` has the model's features, in its order.
    pub fn of(job: &Job, file: &ModelFile, rows: ArrayView2<f32>) -> Result<Self> {
        let mut probabilities = file.model.predict(job, rows)?;
        let mut ranks = Vec::with_capacity(rows.nrows());
        for (row, mut chances) in rows.rows().into_iter().zip(probabilities.rows_mut()) {
            let is_known = row.iter().any(|value| value.is_finite());
            ranks.push(is_known.then(|| ranking(chances.view())));
            if !is_known {
                chances.fill(f32::NAN);
            }
        }
        Ok(Self { ranks, probabilities })
    }

    /// The fields of [`Self::columns`].
    pub fn fields(classes: &[Class]) -> Vec<Field> {
        let mut fields = Vec::new();
        for (code, name) in [("class", "class_name"), ("second_class", "second_name")] {
            fields.push(Field::new(code, FieldType::Integer));
            fields.extend(are_named(classes).then(|| Field::new(name, FieldType::Text)));
        }
        fields.push(Field::new("confidence", FieldType::Real));
        let plain = |class: &Class| {
            class.name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "_")
        };
        let are_distinct = BTreeSet::from_iter(classes.iter().map(plain)).len() == classes.len();
        let name = |class: &Class| if are_distinct { plain(class) } else { class.code.to_string() };
        fields.extend(
            classes.iter().map(|class| Field::new(format!("p_{}", name(class)), FieldType::Real)),
        );
        fields
    }

    /// The class and the second class, the first's probability, and that of every class.
    pub fn columns(&self, classes: &[Class]) -> Vec<Column> {
        let mut columns = Vec::new();
        for place in 0..2 {
            let ranked =
                || self.ranks.iter().map(|rank| rank.map(|(a, b)| &classes[[a, b][place]]));
            columns.push(Column::Integer(ranked().map(|class| Some(class?.code.into())).collect()));
            if are_named(classes) {
                columns
                    .push(Column::Text(ranked().map(|class| Some(class?.name.clone())).collect()));
            }
        }
        // Further digits would be noise in a spreadsheet.
        let shown = |&chance: &f32| (f64::from(chance) * 1e6).round() / 1e6;
        let top = |(row, rank): (usize, &Option<(usize, usize)>)| {
            rank.map_or(f64::NAN, |(first, _)| shown(&self.probabilities[[row, first]]))
        };
        columns.push(Column::Real(self.ranks.iter().enumerate().map(top).collect()));
        let chances = self.probabilities.columns().into_iter();
        columns.extend(chances.map(|class| Column::Real(class.iter().map(shown).collect())));
        columns
    }
}
