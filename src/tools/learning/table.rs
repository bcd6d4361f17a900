//! The one place where a user's table becomes columns of numbers.

use super::number::Cells;
use crate::grid::{Column, Field, FieldType, Layer, Shape};
use crate::job::{Error, Job, Reservation, Result, nearest_name};
use crate::tools::shared::counted;
use ndarray::Array2;
use std::sync::Arc;

/// Columns that number or name rows rather than measure them. So do `id_*` and `*_id`.
const IDENTIFIERS: [&str; 13] = [
    "id", "fid", "gid", "oid", "objectid", "ogc_fid", "cat", "parent", "level", "code", "class",
    "label", "cluster",
];

/// Some numeric columns of a table.
pub struct Numbers {
    pub names: Vec<String>,
    /// Every row of the table. Empty cells are NaN.
    pub values: Arc<Array2<f64>>,
    table: Layer,
    /// Where each column lies in the table.
    sources: Vec<usize>,
    _room: Reservation,
}

impl Numbers {
    /// The columns that `fields` names, or else all that hold numbers and are no identifiers.
    /// Messages call the table `name`.
    pub fn read(job: &Job, table: &Layer, name: &str, fields: &[String]) -> Result<Self> {
        let named = !fields.is_empty();
        let sources = if named { find(table, name, fields)? } else { measures(table) };
        let mut columns: Vec<_> = sources.into_iter().map(|at| (at, Cells::default())).collect();
        let (what, advice) = (format!("the table {name}"), "name fewer --fields");
        let (mut room, mut rows, mut total) = (job.budget().reserve(0, &what, advice)?, 0, None);
        table.each(job, |batch| {
            room.grow_to(24 * (rows + batch.rows()) * columns.len(), &what, advice)?;
            columns.iter_mut().for_each(|(at, cells)| cells.extend(&batch.columns[*at]));
            rows += batch.rows();
            total = batch.columns.first().and_then(last_says_total);
            Ok(())
        })?;
        if rows == 0 {
            return Err(Error::Input(format!("{name} has no rows")));
        }
        if let Some(word) = total {
            let place = place(name, rows - 1);
            return Err(Error::Input(format!("{place}: '{word}' sums up the others; remove it")));
        }
        if !named {
            // A column with more text than numbers is one of names; in any other, text is a slip.
            columns.retain(|(_, cells)| cells.numbers >= cells.texts.max(1));
        }
        let name_of = |at: usize| table.fields[at].name.trim().to_string();
        let needed =
            [0, 1].map(|mark| columns.iter().any(|(_, cells)| cells.needs[mark].is_some()));
        let mut marks = Vec::new();
        for (at, cells) in &columns {
            marks.push(cells.mark(needed).map_err(|((row, text), fault)| {
                let (place, column) = (place(name, *row), name_of(*at));
                Error::Input(format!("{place}, column '{column}': '{}' {fault}", text.trim()))
            })?);
            if cells.numbers == 0 {
                return Err(Error::Input(format!("column '{}' of {name} is empty", name_of(*at))));
            }
        }
        let sources: Vec<_> = columns.iter().map(|&(at, _)| at).collect();
        let others = (0..table.fields.len()).filter(|at| !sources.contains(at));
        let others = Vec::from_iter(others.map(name_of)).join(", ");
        if columns.is_empty() {
            return Err(Error::Input(format!(
                "{name} has no column of numbers, identifiers aside; it has {others}"
            )));
        }
        let names: Vec<_> = sources.iter().map(|&at| name_of(at)).collect();
        if !named && !others.is_empty() {
            job.note(format!("Using {}; not {others}. --fields chooses others.", names.join(", ")));
        }
        let value = |(row, column): (usize, usize)| columns[column].1.values[row][marks[column]];
        let values = Array2::from_shape_fn((rows, columns.len()), value);
        let partial = values.rows().into_iter().filter(|row| row.iter().any(|v| v.is_nan()));
        match partial.count() {
            0 => {}
            count if count < rows => {
                job.note(format!("{} with an empty cell left out.", counted(count, "row")));
            }
            _ => {
                return Err(Error::Input(format!(
                    "every row of {name} has an empty cell; choose fuller columns with --fields"
                )));
            }
        }
        Ok(Self { names, values: values.into(), table: table.clone(), sources, _room: room })
    }

    /// The whole table with one more column, in place of any of that name. The columns that were
    /// read as numbers are written as numbers.
    pub fn table_with(&self, name: &str, added: Vec<Option<i64>>) -> Layer {
        let (table, values) = (self.table.clone(), self.values.clone());
        let mut fields = Vec::new();
        // For each field, where it comes from, and which of our columns replaces its text.
        let mut plan = Vec::new();
        for (at, field) in table.fields.iter().enumerate() {
            let called = |name| field.name.trim().eq_ignore_ascii_case(name);
            // GDAL gives the geometry of a CSV file twice.
            if !(called(name) || called("WKT") && table.shape != Shape::None) {
                let ours = self.sources.iter().position(|&source| source == at);
                let ours = ours.filter(|_| field.kind == FieldType::Text);
                fields.push(Field::new(&field.name, ours.map_or(field.kind, |_| FieldType::Real)));
                plan.push((at, ours));
            }
        }
        fields.push(Field::new(name, FieldType::Integer));
        Layer::computed(table.crs.clone(), table.shape, fields, move |job, take| {
            let (mut rows, pass) = (0..0, job.pass(added.len()));
            table.each(job, |mut batch| {
                rows = rows.end..rows.end + batch.rows();
                let added = added.get(rows.clone());
                let added = added.ok_or_else(|| Error::Input("the table has changed".into()))?;
                let column = |&(at, ours): &(usize, Option<usize>)| match ours {
                    Some(ours) => {
                        Column::Real(rows.clone().map(|row| values[[row, ours]]).collect())
                    }
                    None => batch.columns[at].clone(),
                };
                batch.columns =
                    plan.iter().map(column).chain([Column::Integer(added.to_vec())]).collect();
                rows.clone().try_for_each(|_| pass.tick())?;
                take(batch)
            })
        })
    }
}

/// The column called `wanted`, in any case.
pub fn column(table: &Layer, name: &str, wanted: &str) -> Result<usize> {
    let names = || table.fields.iter().map(|field| field.name.trim());
    let alike = || names().position(|known| known.to_lowercase() == wanted.to_lowercase());
    names().position(|known| known == wanted).or_else(alike).ok_or_else(|| {
        Error::Usage(format!("{name} has no column '{wanted}'{}", nearest_name(wanted, names())))
    })
}

/// Each of `fields` is one column's name, or a list with commas.
pub fn find(table: &Layer, name: &str, fields: &[String]) -> Result<Vec<usize>> {
    let mut found = Vec::new();
    for list in fields {
        let is_one = column(table, name, list).is_ok();
        for wanted in list.split(|letter| letter == ',' && !is_one) {
            let at = column(table, name, wanted.trim())?;
            if !found.contains(&at) {
                found.push(at);
            }
        }
    }
    Ok(found)
}

pub fn measures(table: &Layer) -> Vec<usize> {
    // R and pandas write row numbers under an empty heading, which GDAL calls field_1.
    let has_headings = table.fields.iter().all(|field| field.name != "field_2");
    let is_measure = |&at: &usize| {
        let name = table.fields[at].name.trim().to_lowercase().replace(' ', "_");
        !(IDENTIFIERS.contains(&name.as_str())
            || name.starts_with("id_")
            || name.ends_with("_id")
            || name == "field_1" && has_headings && table.fields.len() > 1)
    };
    (0..table.fields.len()).filter(is_measure).collect()
}

fn last_says_total(column: &Column) -> Option<String> {
    let Column::Text(texts) = column else { return None };
    let last = texts.last()?.as_deref()?.trim();
    ["total", "totals", "sum"].contains(&last.to_lowercase().as_str()).then(|| last.into())
}

/// Where a user finds a row: in a text file, by its line.
pub fn place(name: &str, row: usize) -> String {
    if is_csv(name) {
        format!("{name}, line {}", row + 2)
    } else {
        format!("{name}, row {}", row + 1)
    }
}

fn is_csv(path: &str) -> bool {
    [".csv", ".tsv"].iter().any(|end| path.to_lowercase().ends_with(end))
}
