//! How a tool gets samples out of a table.

use super::feature_table::FeatureTable;
use super::labelled::{Labelled, Sample, Training};
use crate::gdal::{self, Shapes};
use crate::grid::{Cell, Extent, Layer, Shape};
use crate::job::{Error, Job, Result};
use crate::tools::Run;
use crate::tools::declare::{GeoIn, TableIn, options};
use crate::tools::learning::table;
use crate::tools::shared::{Area, ClassField, Classes, Frame, Imagery, Labels, Objects, counted};
use rustc_hash::FxHashMap;

/// Columns that say where a row is. A model that used them would be of no use anywhere else.
const POSITIONS: [&str; 9] =
    ["x", "y", "lon", "long", "lat", "longitude", "latitude", "easting", "northing"];

options! {
    /// A table of features, and where its classes come from.
    pub struct Sampling {
        /// Table. A CSV file or a layer, with a row for each object and a column for each feature.
        input: TableIn [positional("TABLE")],
        /// Labels. Polygons, points or a raster with the classes, for a table that has none.
        labels: Option<GeoIn>,
        /// Class field. Of the labels, or else of the table. By default one with a name such as class.
        field: Option<String> [field_of("labels")],
        /// Objects. The label raster or polygons that the table's id column refers to. Labels need them, unless the table has its own polygons.
        objects: Option<GeoIn>,
        /// Fields. The columns to use as features. By default all that hold numbers, except ids, classes and coordinates.
        fields: Vec<String> [field_of("input"), advanced()],
        /// Group field. Rows with the same value, such as a site, are never split between fitting and testing. Labels bring their own groups.
        group: Option<String> [field_of("input"), advanced()],
        /// Cell size. Polygons meet the labels on a grid of such cells; by default a few hundred to an object.
        cell: Option<f64> [above(0), unit("m"), advanced()],
    }
}

impl Sampling {
    /// The samples, and what messages call the table.
    pub fn read(&self, run: &mut Run) -> Result<(Training, String)> {
        if self.labels.is_none() && self.objects.is_some() {
            return Err(Error::Usage(
                "--objects says where the rows are, for --labels; give both".into(),
            ));
        }
        let (layer, name) = run.table(&self.input)?;
        let class = self.labels.is_none().then(|| self.class_column(&layer, &name)).transpose()?;
        let group =
            self.group.as_ref().map(|group| table::column(&layer, &name, group)).transpose()?;
        let id = table::column(&layer, &name, "id").ok();
        let mut sources = match &self.fields[..] {
            [] => table::measures(&layer)
                .into_iter()
                .filter(|&at| may_be_feature(&layer.fields[at].name))
                .collect(),
            fields => table::find(&layer, &name, fields)?,
        };
        sources.retain(|&at| ![class, group, id].contains(&Some(at)));
        let rows = FeatureTable::read(run.job, &layer, &name, &sources)?;
        let columns = self.features(run.job, &rows, &name)?;

        let (mut labelled, row_of) = match (&self.labels, class) {
            (Some(labels), _) => self.by_labels(run, labels, &rows, &name)?,
            (None, class) => (
                by_column(run.job, &rows.rest, &name, class.map(|at| &layer.fields[at].name[..]))?,
                None,
            ),
        };
        let row = |key: u32| row_of.as_ref().map_or(key as usize, |rows| rows[&key]);
        if let Some(group) = &self.group {
            let cells = rows.texts(run.job, table::column(&rows.rest, &name, group)?)?;
            let mut first_rows = FxHashMap::default();
            for sample in &mut labelled.samples {
                let row = row(sample.key);
                sample.group =
                    *cells[row].as_ref().map_or(&row, |text| first_rows.entry(text).or_insert(row))
                        as u32;
            }
        }
        let names = columns.iter().map(|&at| rows.columns[at].name.clone()).collect();
        let read = |keys: &[u32]| {
            rows.rows(run.job, &Vec::from_iter(keys.iter().map(|&key| row(key))), &columns)
        };
        Ok((labelled.describe(run.job, names, run.seed, read)?, name))
    }

    /// Whether each row is a group of its own.
    pub fn is_ungrouped(&self) -> bool {
        self.labels.is_none() && self.group.is_none()
    }

    fn class_column(&self, layer: &Layer, name: &str) -> Result<usize> {
        match &self.field {
            Some(field) => table::column(layer, name, field),
            None => ["class", "label"].iter().find_map(|usual| table::column(layer, name, usual).ok()).ok_or_else(|| {
                Error::Usage(format!("{name} has no column 'class'; name its class column with --field, or give --labels"))
            }),
        }
    }

    /// Which of the columns that were read are features.
    fn features(&self, job: &Job, rows: &FeatureTable, name: &str) -> Result<Vec<usize>> {
        // A column with more text than numbers is one of names; in any other, text is a slip.
        let is_feature = |&at: &usize| {
            !self.fields.is_empty() || rows.columns[at].numbers >= rows.columns[at].texts.max(1)
        };
        let (columns, dropped): (Vec<_>, Vec<_>) = (0..rows.columns.len()).partition(is_feature);
        rows.require_numbers(&columns)?;
        let others = rows.rest.fields.iter().map(|field| &field.name[..]);
        let others =
            Vec::from_iter(others.chain(dropped.iter().map(|&at| &rows.columns[at].name[..])))
                .join(", ");
        if columns.is_empty() {
            return Err(Error::Input(format!(
                "{name} has no column of numbers to learn from; it has {others}"
            )));
        }
        if self.fields.is_empty() && !others.is_empty() {
            job.note(format!(
                "Using {}; not {others}. --fields chooses others.",
                counted(columns.len(), "feature")
            ));
        }
        Ok(columns)
    }

    /// The samples, keyed by object, and each object's row.
    fn by_labels(
        &self,
        run: &mut Run,
        labels: &GeoIn,
        rows: &FeatureTable,
        name: &str,
    ) -> Result<(Labelled, Option<FxHashMap<u32, usize>>)> {
        let ids = ids(run.job, rows)?;
        let (objects, ids) = match (&self.objects, ids) {
            (Some(objects), Some(ids)) => {
                let (area, imagery) =
                    (Area { extent: None, mask: None, cell: self.cell }, Imagery::open(run, &[])?);
                (Objects::open(run, objects, &imagery, &area)?, ids)
            }
            (Some(_), None) => {
                return Err(Error::Input(format!(
                    "{name} needs a column 'id' with a different object number in every row, to go with --objects"
                )));
            }
            (None, ids) => {
                let ids = ids.unwrap_or_else(|| (1..=rows.row_count() as u32).collect());
                (self.own_objects(run, &rows.rest, name, ids.clone())?, ids)
            }
        };
        let (field, finest) =
            (ClassField::Required(self.field.as_deref()), objects.labels.select(&[0]));
        let labels = Labels::open(run, labels, field, &objects.frame, &finest)?;
        let mut labelled = Labelled::of_objects(run.job, &labels, &finest)?;
        let (row_of, found): (FxHashMap<_, _>, _) =
            (ids.into_iter().zip(0..).collect(), labelled.samples.len());
        labelled.samples.retain(|sample| row_of.contains_key(&sample.key));
        if labelled.samples.len() < found {
            let lost = counted(found - labelled.samples.len(), "labelled object");
            run.job.note(format!("{name} has no row for {lost}; was it made from these objects?"));
        }
        Ok((labelled, Some(row_of)))
    }

    /// The table's own polygons on a grid.
    fn own_objects(
        &self,
        run: &mut Run,
        layer: &Layer,
        name: &str,
        ids: Vec<u32>,
    ) -> Result<Objects> {
        let shapes =
            (layer.shape != Shape::None).then(|| Shapes::load(run.job, layer, name, &layer.crs));
        let shapes = shapes.transpose()?.filter(Shapes::are_areas);
        let Some((Extent { min, max }, shapes)) =
            shapes.and_then(|shapes| Some((shapes.extent()?, shapes)))
        else {
            return Err(Error::Usage(format!(
                "{name} has no polygons, so give its --objects to go with --labels"
            )));
        };
        let transform = [min[0], max[0] - min[0], 0.0, max[1], 0.0, min[1] - max[1]];
        let whole = gdal::crs::grid(name, [1, 1], transform, layer.crs.clone())?;
        let cells = (400.0 * ids.len() as f64).clamp(4e6, 1e9);
        let cell = self.cell.or(Some((whole.cell_area(0) / cells).sqrt()));
        let frame = Frame::new(run, &whole.into(), name, &Area { extent: None, mask: None, cell })?;
        Ok(Objects { labels: frame.polygons(run.job, shapes, name, ids)?, frame })
    }
}

fn may_be_feature(name: &str) -> bool {
    let name = name.trim().to_lowercase();
    !(POSITIONS.contains(&name.as_str()) || name.starts_with("class") || name.starts_with("label"))
}

/// The rows that have a class, keyed by their numbers.
fn by_column(job: &Job, layer: &Layer, name: &str, field: Option<&str>) -> Result<Labelled> {
    let Classes { rows, legend, .. } =
        Classes::read(job, layer, name, ClassField::Required(field))?;
    let samples = (0..).zip(rows).filter(|(_, code)| code.is_valid());
    let samples =
        samples.map(|(key, code)| Sample { key, code, group: key, weight: 1.0 }).collect();
    Ok(Labelled { name: name.into(), legend, samples })
}

/// The `id` column, if there is one that can number objects.
fn ids(job: &Job, rows: &FeatureTable) -> Result<Option<Vec<u32>>> {
    let Ok(column) = table::column(&rows.rest, "", "id") else { return Ok(None) };
    let mut seen = rustc_hash::FxHashSet::default();
    let id =
        |cell: Option<String>| cell?.parse().ok().filter(|&id: &u32| id > 0 && seen.insert(id));
    Ok(rows.texts(job, column)?.into_iter().map(id).collect())
}
