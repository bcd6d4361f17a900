//! One pass over a label raster that counts each object's cells and sums its bands.

use crate::grid::{Band, Raster, Window};
use crate::job::{Job, Reservation, Result};
use rustc_hash::FxHashMap;

#[derive(Debug, Clone, Copy)]
pub struct Object {
    pub label: u32,
    /// Its label in the second band, or 0.
    pub parent: u32,
    pub cells: u32,
    /// The cells that have data in every band of the image.
    pub measured: u32,
    /// On the ground, in square metres.
    pub area: f64,
    /// The first and last of the grid's tiles that it reaches into.
    pub tiles: [u32; 2],
}

/// The objects of a raster, or of one tile, in the order in which they first appear.
#[derive(Default)]
pub struct Census {
    pub objects: Vec<Object>,
    /// The image's bands.
    pub bands: Vec<Band>,
    sums: Vec<f64>,
    rows: FxHashMap<u32, u32>,
    _memory: Option<Reservation>,
}

impl Census {
    /// Counts the first band of `labels`. A second band gives the parents.
    pub fn take(job: &Job, labels: &Raster<u32>, image: Option<&Raster<f32>>) -> Result<Self> {
        let (what, advice) = ("the table of objects", "use fewer objects or a smaller --extent");
        let mut all = Self {
            bands: image.map_or(Vec::new(), |image| image.bands.clone()),
            ..Self::default()
        };
        let (mut memory, bands) = (job.budget().reserve(0, what, advice)?, all.bands.len());
        let tiles: Vec<_> = (0..).zip(labels.grid.tiles()).collect();
        let count =
            |&(number, tile): &(u32, Window)| Self::of_tile(job, labels, image, number, tile);
        job.stream(&tiles, 8, count, |part| {
            for (index, object) in part.objects.iter().enumerate() {
                let row = all.add(*object, bands);
                let sums =
                    all.sums[row * bands..].iter_mut().zip(&part.sums[index * bands..][..bands]);
                sums.for_each(|(sum, more)| *sum += more);
            }
            memory.grow_to(all.objects.len() * (size_of::<Object>() + 16 + 8 * bands), what, advice)
        })?;
        Ok(Self { _memory: Some(memory), ..all })
    }

    fn of_tile(
        job: &Job,
        labels: &Raster<u32>,
        image: Option<&Raster<f32>>,
        number: u32,
        tile: Window,
    ) -> Result<Self> {
        let (mut this, cells) = (Self::default(), tile.cells());
        let planes = labels.read(job, tile)?;
        let (own, parents) = planes.split_at(cells);
        if own.iter().all(|&label| label == 0) {
            return Ok(this);
        }
        let mut values = image.map_or(Ok(Vec::new()), |image| image.read(job, tile))?;
        let (valid, bands) = (Raster::valid_cells(&values, cells), values.len() / cells);
        let gaps = valid.contains(&false);
        for plane in values.chunks_mut(cells).filter(|_| gaps) {
            plane
                .iter_mut()
                .zip(&valid)
                .filter(|(_, valid)| !**valid)
                .for_each(|(value, _)| *value = 0.0);
        }
        let mut start = 0;
        for (y, line) in own.chunks(tile.width).enumerate() {
            let cell_area = labels.grid.cell_area(tile.y + y);
            for run in line.chunk_by(|a, b| a == b) {
                let range = start..start + run.len();
                start = range.end;
                if run[0] == 0 {
                    continue;
                }
                let measured = if gaps {
                    valid[range.clone()].iter().filter(|&&valid| valid).count()
                } else {
                    run.len()
                };
                let object = Object {
                    label: run[0],
                    parent: parents.get(range.start).copied().unwrap_or(0),
                    cells: run.len() as u32,
                    measured: measured as u32,
                    area: run.len() as f64 * cell_area,
                    tiles: [number; 2],
                };
                let row = this.add(object, bands);
                for (sum, plane) in
                    this.sums[row * bands..].iter_mut().zip(values.chunks_exact(cells))
                {
                    *sum += plane[range.clone()].iter().map(|&value| f64::from(value)).sum::<f64>();
                }
            }
        }
        Ok(this)
    }

    /// Adds a later part of an object, and returns the object's row.
    #[inline]
    fn add(&mut self, part: Object, bands: usize) -> usize {
        let row = *self.rows.entry(part.label).or_insert(self.objects.len() as u32) as usize;
        if let Some(object) = self.objects.get_mut(row) {
            object.cells += part.cells;
            object.measured += part.measured;
            object.area += part.area;
            object.tiles[1] = part.tiles[1];
        } else {
            self.objects.push(part);
            self.sums.resize(self.objects.len() * bands, 0.0);
        }
        row
    }

    /// Where the object with this label is in `objects`.
    pub fn row(&self, label: u32) -> usize {
        self.rows[&label] as usize
    }

    /// NaN if the image has no data in the object.
    pub fn mean(&self, row: usize, band: usize) -> f64 {
        self.sums[row * self.bands.len() + band] / f64::from(self.objects[row].measured)
    }

    /// `labels`, which were counted here, with each object's label replaced by `values[row]`.
    pub fn paint<T: crate::grid::Cell>(&self, labels: &Raster<u32>, values: &[T]) -> Raster<T> {
        let by_label: FxHashMap<u32, T> =
            self.objects.iter().map(|object| object.label).zip(values.iter().copied()).collect();
        labels.derive(vec![Band::default()], move |labels, cells, mut out: &mut [T]| {
            for run in labels[..cells].chunk_by(|a, b| a == b) {
                out.split_off_mut(..run.len())
                    .expect("as many cells")
                    .fill(by_label.get(&run[0]).copied().unwrap_or(T::NODATA));
            }
        })
    }
}
