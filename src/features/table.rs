//! The features of a scene's objects.

use super::columns::Columns;
use super::context::Neighbours;
use super::hierarchy::Hierarchy;
use super::recipe::{Recipe, Set};
use super::rows::{Rows, chunks};
use super::survey::Survey;
use crate::grid::Raster;
use crate::job::{Job, Result};
use ndarray::Array2;
use std::ops::Range;

/// A row for each object of the finest level, in the order in which `objects::polygons` gives
/// them. Values are finite, except that an object without data in an input has NaN for it.
pub struct Table {
    columns: Columns,
    hierarchy: Hierarchy,
    /// Each level's own features. Parents' are joined to their children's when rows are read.
    levels: Vec<Rows>,
    /// The means over each ring of neighbours, with context.
    around: Vec<Rows>,
}

/// Applies `recipe`. The rasters share a grid; `labels` has nested levels from fine to coarse,
/// and `terrain` the factors of [`Recipe::terrain`], passed through [`super::with_directions`].
pub fn measure(
    job: &Job,
    recipe: &Recipe,
    labels: &Raster<u32>,
    image: &Raster<f32>,
    terrain: Option<&Raster<f32>>,
) -> Result<Table> {
    let terrain = terrain.filter(|_| recipe.has(Set::Terrain));
    let factors = terrain.map_or(0, |terrain| terrain.bands.len());
    recipe.check(labels.bands.len(), image.bands.len(), factors)?;
    job.expect_passes(if recipe.has(Set::Context) { 15 } else { 2 });
    let (columns, hierarchy) = (Columns::of(recipe), Hierarchy::find(job, labels, recipe.levels)?);
    let survey =
        Survey { recipe, columns: &columns, hierarchy: &hierarchy, labels, image, terrain };
    let (levels, mut around) = (survey.run(job)?, Vec::new());
    if recipe.has(Set::Context) {
        let mut neighbours = Neighbours::find(job, &labels.select(&[0]), &hierarchy.levels[0])?;
        let all = Vec::from_iter(0..columns.shared.len());
        let near = neighbours.means(job, &levels[0], &columns.shared, 1)?;
        let wide = neighbours.means(job, &near, &all, 2)?;
        neighbours.favour_alike(job, &levels[0], &columns.colours)?;
        let alike = neighbours.means(job, &levels[0], &columns.shared, 2)?;
        let far = neighbours.means(job, &alike, &all, 6)?;
        around = vec![near, wide, alike, far];
    }
    Ok(Table { columns, hierarchy, levels, around })
}

impl Table {
    pub fn names(&self) -> &[String] {
        &self.columns.names
    }

    /// The number of rows.
    pub fn objects(&self) -> usize {
        self.hierarchy.levels[0].members.len()
    }

    pub fn label(&self, row: usize) -> u32 {
        self.hierarchy.levels[0].members[row].label
    }

    /// The row of the object with this label.
    pub fn row(&self, label: u32) -> Option<usize> {
        self.hierarchy.levels[0].rows.get(&label).map(|&row| row as usize)
    }

    /// All rows, in ranges that are quick to read and small enough to hold.
    pub fn chunks(&self) -> Vec<Range<usize>> {
        chunks(self.objects())
    }

    /// How many objects have no data in some input.
    pub fn incomplete(&self) -> Result<usize> {
        let mut reader = self.levels[0].reader();
        let has_gap = |row| Ok(usize::from(reader.row(row)?.iter().any(|value| value.is_nan())));
        (0..self.objects()).map(has_gap).sum()
    }

    /// Every feature of a chunk, or of any other rows. Those are quickest in rising order.
    pub fn rows(&self, rows: impl IntoIterator<Item = usize>) -> Result<Array2<f32>> {
        let (rows, width) = (rows.into_iter(), self.names().len());
        let mut values = Vec::with_capacity(rows.size_hint().0 * width);
        let [mut levels, mut around] = [&self.levels, &self.around]
            .map(|tables| Vec::from_iter(tables.iter().map(Rows::reader)));
        for row in rows {
            values.extend_from_slice(levels[0].row(row)?);
            for (level, row) in levels.iter_mut().zip(self.hierarchy.lineage(row as u32)).skip(1) {
                let parent = level.row(row as usize)?;
                values.extend(self.columns.inherited.iter().map(|&column| parent[column]));
            }
            for means in &mut around {
                values.extend_from_slice(means.row(row)?);
            }
        }
        Ok(Array2::from_shape_vec((values.len() / width, width), values).expect("whole rows"))
    }
}
