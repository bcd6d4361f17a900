//! Finds a layer's class column, and turns its cells into codes and a legend.

use super::{ClassField, legend_of, spelling};
use crate::grid::{Cell, Class, Column, Layer};
use crate::job::{Error, Job, Result};
use crate::report::palette;
use crate::tools::shared::counted;
use std::collections::BTreeMap;

/// Usual names of a class column, the likeliest first, in lower case and without punctuation.
const USUAL: &str = "class classname classe clase klasse label category landcover landuse lulc \
    classid classcode classvalue";
/// Names that may mean something else, so they count only if there must be a class.
const POSSIBLE: &str = "type cover code gridcode dn value";
/// Columns that programs add by themselves.
const AUTOMATIC: &str = "id fid ogcfid objectid gid area perimeter shapearea shapeleng shapelength";

pub struct Classes {
    /// Each row's code, or no data.
    pub rows: Vec<i32>,
    pub legend: Vec<Class>,
    pub from_text: bool,
}

impl Classes {
    pub fn read(job: &Job, layer: &Layer, name: &str, field: ClassField) -> Result<Self> {
        let column = choose(job, layer, name, field)?;
        let mut cells = Vec::new();
        layer.each(job, |batch| {
            let text = |row: usize| match &batch.columns[column?] {
                Column::Integer(values) => values[row].map(|value| value.to_string()),
                Column::Real(values) => values[row].is_valid().then(|| values[row].to_string()),
                Column::Text(values) => {
                    values[row].clone().filter(|text| !spelling::tidy(text).is_empty())
                }
            };
            cells.extend((0..batch.rows()).map(text));
            Ok(())
        })?;
        if let (Some(column), ClassField::Required(_)) = (column, field) {
            let (field, empty) =
                (&layer.fields[column].name, cells.iter().filter(|cell| cell.is_none()).count());
            if empty == cells.len() {
                return Err(Error::Input(format!("'{field}' is empty in every row of {name}")));
            } else if empty > 0 {
                job.note(format!(
                    "Skipped {} of {name} in which '{field}' is empty.",
                    counted(empty, "row")
                ));
            }
        }
        // Numbers are codes, also in a column of text, as CSV files have.
        let number = |cell: &Option<String>| {
            cell.as_ref().map_or(Ok(f64::NAN), |text| spelling::tidy(text).parse::<f64>())
        };
        let Ok(numbers) = cells.iter().map(number).collect::<std::result::Result<Vec<_>, _>>()
        else {
            return Ok(Self::of_names(job, name, &cells));
        };
        let code = |&number: &f64| match i32::from_value(number) {
            (code, true) => Ok(code),
            _ => Err(Error::Input(format!(
                "{name} has the class {number}, and --field must hold names or {}",
                i32::HOLDS
            ))),
        };
        let rows = numbers.iter().map(code).collect::<Result<Vec<_>>>()?;
        Ok(Self { legend: legend_of(rows.iter().copied(), &[]), rows, from_text: false })
    }

    /// Codes count from 1 in alphabetical order, and each class keeps its commonest spelling.
    fn of_names(job: &Job, name: &str, cells: &[Option<String>]) -> Self {
        let mut uses = BTreeMap::new();
        cells.iter().flatten().for_each(|text| *uses.entry(text.as_str()).or_insert(0) += 1);
        let mut classes: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        uses.keys().for_each(|text| classes.entry(spelling::key(text)).or_default().push(text));
        let (mut codes, mut names, mut united) = (BTreeMap::new(), Vec::new(), Vec::new());
        for (code, spellings) in (1..).zip(classes.values()) {
            // In a tie, the longest has its accents.
            let rank = |text: &&&str| (uses[**text], spelling::tidy(text).len());
            let kept = spelling::tidy(spellings.iter().max_by_key(rank).expect("a spelling"));
            if spellings.len() > 1 {
                united.push(format!("'{}' as '{kept}'", spellings.join("', '")));
            }
            codes.extend(spellings.iter().map(|&text| (text, code)));
            names.push((code, kept));
        }
        if !united.is_empty() {
            job.note(format!("United spellings in {name}: {}.", united.join("; ")));
        }
        let rows = cells.iter().map(|cell| cell.as_deref().map_or(i32::NODATA, |text| codes[text]));
        Self { rows: rows.collect(), legend: palette::legend(names), from_text: true }
    }
}

/// The index of the class column.
fn choose(job: &Job, layer: &Layer, name: &str, field: ClassField) -> Result<Option<usize>> {
    let names: Vec<_> = layer.fields.iter().map(|field| field.name.as_str()).collect();
    let listed = if names.is_empty() {
        "it has no fields".into()
    } else {
        format!("its fields are {}", names.join(", "))
    };
    let plain =
        |name: &str| spelling::key(name).replace(|letter: char| !letter.is_alphanumeric(), "");
    let find = |word: &str| names.iter().position(|name| plain(name) == plain(word));
    let first_of = |words: &str| words.split_whitespace().find_map(find);
    let obvious = match field {
        ClassField::Required(Some(given)) | ClassField::Optional(Some(given)) => {
            let found = names.iter().position(|name| *name == given).or_else(|| find(given));
            return found
                .map(Some)
                .ok_or_else(|| Error::Usage(format!("{name} has no field '{given}'; {listed}")));
        }
        ClassField::Ignored => None,
        ClassField::Optional(None) => first_of(USUAL),
        ClassField::Required(None) => {
            let is_own = |&index: &usize| {
                AUTOMATIC.split_whitespace().all(|word| word != plain(names[index]))
            };
            let own: Vec<_> = (0..names.len()).filter(is_own).collect();
            let only = if names.len() == 1 { Some(0) } else { (own.len() == 1).then(|| own[0]) };
            let found = first_of(USUAL).or_else(|| first_of(POSSIBLE)).or(only);
            Some(found.ok_or_else(|| {
                Error::Usage(format!("say with --field where {name} has its classes; {listed}"))
            })?)
        }
    };
    if let Some(index) = obvious {
        job.note(format!("The field '{}' of {name} gives the classes.", names[index]));
    }
    Ok(obvious)
}
