//! An account of objects that shares no code with Arpent: everything from cells, in `f64`.

use std::collections::{BTreeMap, HashMap};

pub struct Scene {
    pub width: usize,
    pub height: usize,
    /// Already stretched and weighted.
    pub bands: Vec<Vec<f64>>,
    pub shape: f64,
    pub compactness: f64,
}

#[derive(Clone)]
pub struct Region {
    pub cells: f64,
    perimeter: f64,
    /// Least and greatest column, then row.
    bounds: [usize; 4],
    sums: Vec<[f64; 2]>,
}

/// Each cell with its neighbours to the right and below.
pub fn adjacent(width: usize, height: usize) -> impl Iterator<Item = (usize, usize)> {
    let right = (0..width * height)
        .filter(move |cell| cell % width + 1 < width)
        .map(|cell| (cell, cell + 1));
    right.chain((0..width * (height - 1)).map(move |cell| (cell, cell + width)))
}

/// The number of 4-connected patches of one label each, without 0.
pub fn patches(labels: &[u32], width: usize) -> usize {
    let mut parent: Vec<_> = (0..labels.len()).collect();
    fn root(parent: &mut [usize], mut cell: usize) -> usize {
        while parent[cell] != cell {
            parent[cell] = parent[parent[cell]];
            cell = parent[cell];
        }
        cell
    }
    for (a, b) in adjacent(width, labels.len() / width).filter(|&(a, b)| labels[a] == labels[b]) {
        let (a, b) = (root(&mut parent, a), root(&mut parent, b));
        parent[a.max(b)] = a.min(b);
    }
    (0..labels.len()).filter(|&cell| labels[cell] != 0 && parent[cell] == cell).count()
}

/// Whether each label of `fine` lies within one of `coarse`.
pub fn nests<T: PartialEq + Copy>(fine: &[u32], coarse: &[T]) -> bool {
    let mut parents = HashMap::new();
    fine.iter()
        .zip(coarse)
        .all(|(&label, &parent)| label == 0 || *parents.entry(label).or_insert(parent) == parent)
}

pub fn sizes(labels: &[u32]) -> BTreeMap<u32, usize> {
    let mut sizes = BTreeMap::new();
    labels
        .chunk_by(|a, b| a == b)
        .filter(|run| run[0] != 0)
        .for_each(|run| *sizes.entry(run[0]).or_default() += run.len());
    sizes
}

impl Scene {
    pub fn new(width: usize, height: usize, values: &[f32], shape: f64, compactness: f64) -> Self {
        let bands = values
            .chunks(width * height)
            .map(|plane| plane.iter().map(|&value| value.into()).collect())
            .collect();
        Self { width, height, bands, shape, compactness }
    }

    /// By label; the first stands for no data.
    pub fn regions(&self, labels: &[u32]) -> Vec<Region> {
        let empty = Region {
            cells: 0.0,
            perimeter: 0.0,
            bounds: [usize::MAX, 0, usize::MAX, 0],
            sums: vec![[0.0; 2]; self.bands.len()],
        };
        let mut regions = vec![empty; *labels.iter().max().unwrap() as usize + 1];
        for (cell, &label) in labels.iter().enumerate() {
            let (region, x, y) =
                (&mut regions[label as usize], cell % self.width, cell / self.width);
            let [left, right, top, bottom] = region.bounds;
            region.bounds = [left.min(x), right.max(x), top.min(y), bottom.max(y)];
            region.cells += 1.0;
            region.perimeter += 4.0;
            for (sums, band) in region.sums.iter_mut().zip(&self.bands) {
                *sums = [sums[0] + band[cell], sums[1] + band[cell] * band[cell]];
            }
        }
        for (a, _) in adjacent(self.width, self.height).filter(|&(a, b)| labels[a] == labels[b]) {
            regions[labels[a] as usize].perimeter -= 2.0;
        }
        regions
    }

    pub fn borders(&self, labels: &[u32]) -> BTreeMap<(u32, u32), f64> {
        let mut borders = BTreeMap::new();
        for (a, b) in adjacent(self.width, self.height).map(|(a, b)| (labels[a], labels[b])) {
            if a != b && a != 0 && b != 0 {
                *borders.entry((a.min(b), a.max(b))).or_default() += 1.0;
            }
        }
        borders
    }

    fn heterogeneity(&self, region: &Region) -> f64 {
        let (n, l, [left, right, top, bottom]) = (region.cells, region.perimeter, region.bounds);
        let colour: f64 = region.variances().map(f64::sqrt).sum();
        let p = 2.0 * (right - left + 1 + bottom - top + 1) as f64;
        n * ((1.0 - self.shape) * colour
            + self.shape * (self.compactness * l / n.sqrt() + (1.0 - self.compactness) * l / p))
    }

    /// The cost of merging each pair of neighbours.
    pub fn costs(&self, labels: &[u32]) -> Vec<((u32, u32), f64)> {
        let regions = self.regions(labels);
        let cost = |(pair, border): ((u32, u32), f64)| {
            let (a, b) = (&regions[pair.0 as usize], &regions[pair.1 as usize]);
            let both = Region {
                cells: a.cells + b.cells,
                perimeter: a.perimeter + b.perimeter - 2.0 * border,
                bounds: [0, 1, 2, 3].map(|i| {
                    if i % 2 == 0 {
                        a.bounds[i].min(b.bounds[i])
                    } else {
                        a.bounds[i].max(b.bounds[i])
                    }
                }),
                sums: a.sums.iter().zip(&b.sums).map(|(a, b)| [a[0] + b[0], a[1] + b[1]]).collect(),
            };
            (pair, self.heterogeneity(&both) - self.heterogeneity(a) - self.heterogeneity(b))
        };
        self.borders(labels).into_iter().map(cost).collect()
    }

    /// Rounds of mutual cheapest merges, with everything measured anew in each.
    pub fn naive(&self, scale: f64) -> Vec<u32> {
        let mut labels: Vec<_> = (1..)
            .zip(&self.bands[0])
            .map(|(label, value)| if value.is_nan() { 0 } else { label })
            .collect();
        loop {
            let costs = self.costs(&labels);
            let cheapest = |label| {
                costs
                    .iter()
                    .filter(|((a, b), _)| *a == label || *b == label)
                    .map(|pair| pair.1)
                    .fold(f64::MAX, f64::min)
            };
            let mutual = |&&((a, b), cost): &&((u32, u32), f64)| {
                cost < scale * scale && cost == cheapest(a) && cost == cheapest(b)
            };
            let into: HashMap<_, _> =
                costs.iter().filter(mutual).map(|&((a, b), _)| (b, a)).collect();
            if into.is_empty() {
                let order: Vec<_> = sizes(&labels).into_keys().collect();
                return labels
                    .iter()
                    .map(|label| order.binary_search(label).map_or(0, |place| place as u32 + 1))
                    .collect();
            }
            labels.iter_mut().for_each(|label| *label = into.get(label).copied().unwrap_or(*label));
        }
    }

    /// Labels run from 1 without a gap, each is one patch, and no neighbours could still merge.
    #[track_caller]
    pub fn assert_settled(&self, labels: &[u32], scale: f64) {
        let count = *labels.iter().max().unwrap() as usize;
        assert_eq!((sizes(labels).len(), patches(labels, self.width)), (count, count));
        let cheapest =
            self.costs(labels).into_iter().map(|(_, cost)| cost).fold(f64::MAX, f64::min);
        assert!(
            cheapest >= scale * scale * (1.0 - 1e-4),
            "a pair costs {cheapest} at scale {scale}"
        );
    }
}

impl Region {
    pub fn means(&self) -> impl Iterator<Item = f64> {
        self.sums.iter().map(|sums| sums[0] / self.cells)
    }

    pub fn variances(&self) -> impl Iterator<Item = f64> {
        self.sums
            .iter()
            .map(|[sum, squares]| (squares / self.cells - (sum / self.cells).powi(2)).max(0.0))
    }
}

/// Patches of colour with some noise, one plane per band.
pub fn landscape(width: usize, height: usize, bands: usize, seed: u64) -> Vec<f32> {
    let mut noise = crate::common::noise(seed);
    let mut values = Vec::new();
    for _ in 0..bands {
        let colours: Vec<_> = (0..997).map(|_| 200.0 * noise()).collect();
        for (x, y) in (0..width * height).map(|cell| (cell % width, cell / width)) {
            let field = (x + y / 3) / 23 * 31 + (y + x / 5) / 17 * 57;
            values.push((colours[field % 997] + 30.0 * noise()) as f32);
        }
    }
    values
}
