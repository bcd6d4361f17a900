use super::charts::{add_curves, centres_table};
use super::counts::ClassCounts;
use super::results::{rows_of, table_of};
use super::table::Numbers;
use super::variables::{Variables, as_classes, class_sizes};
use crate::grid::{Column, Raster};
use crate::job::{Error, Job, Result};
use crate::learn::{Algorithm, KMeans, Moments, Trial, sample_cells, sample_rows};
use crate::report::{Map, format};
use crate::tools::declare::{RasterIn, RasterOut, Style, TableIn, TableOut, Target, options};
use crate::tools::shared::{Area, Reporting, counted};
use crate::tools::{Run, Tool};
use serde::Serialize;

options! {
    /// Groups the cells of rasters, or the rows of a table, into classes by k-means.
    ///
    /// The centres are fitted on a random sample, and every cell or row joins the nearest. Classes
    /// are numbered from low values to high. Given both, the table's rows find the centres and the
    /// rasters' cells join them. With an extent, the sample still comes from the whole input; use
    /// a mask to cluster a part.
    pub struct Cluster {
        /// Rasters. One file or several, whose bands are used together on the finest grid.
        input: Vec<RasterIn> [positional("RASTER")],
        /// Samples. A CSV file or a layer, whose rows are clustered.
        samples: Option<TableIn>,
        /// Columns. By default all that hold numbers, except identifiers such as id and parent.
        fields: Vec<String> [field_of("samples")],
        /// Number of classes. Such as 19. Of a range such as 3..100, each is tried, and the one with the widest silhouette is kept.
        classes: ClassCounts = "8",
        /// Standardise. Gives each variable the same say; use it when their units differ.
        standardise: bool,
        /// Algorithm. hartigan-wong finds the tightest classes.
        algorithm: Algorithm = "hartigan-wong" [advanced()],
        /// Sample size. How many are fitted; by default at most 10,000 cells or 100,000 rows.
        sample_size: Option<u32> [at_least(1), advanced()],
        /// Random starts. The best is kept.
        starts: u32 = "25" [at_least(1), at_most(100_000), advanced()],
        /// Iterations. The most passes over the sample from one start.
        iterations: u32 = "500" [at_least(1), advanced()],
        area: Area,
        /// Classes. A raster with names and colours.
        output: RasterOut [style(Style::Classes)],
        /// Table. The samples with a cluster column, and their geometry; without samples, a row per class with its area and centre.
        table: TableOut [layer("clusters")],
        reporting: Reporting,
    }
}

#[derive(Serialize)]
pub struct Summary {
    #[serde(flatten)]
    fit: Fit,
    /// The cells or rows that were fitted.
    sample_size: usize,
    total_sum_of_squares: f64,
    converged: bool,
    variables: Vec<String>,
    /// A row per class, in the variables' own units.
    centres: Vec<Vec<f64>>,
    /// The cells of each class, or without rasters its rows.
    sizes: Vec<usize>,
    curve: Vec<Fit>,
}

#[derive(Serialize)]
struct Fit {
    classes: usize,
    within_sum_of_squares: f64,
    within_variance: f64,
    silhouette: Option<f64>,
}

impl Fit {
    fn of(Trial { clusters, silhouette }: &Trial) -> Self {
        Self {
            classes: clusters.count(),
            within_sum_of_squares: clusters.within,
            within_variance: clusters.variance(),
            silhouette: *silhouette,
        }
    }
}

impl Tool for Cluster {
    const NAME: &str = "cluster";
    const TITLE: &str = "Cluster by k-means";
    const GROUP: &str = "Learning";
    const EXAMPLE: &str = "components.tif --classes 19 -o classes.tif --report classes.html";
    type Summary = Summary;

    fn run(mut self, run: &mut Run) -> Result<Summary> {
        self.settle()?;
        let (job, seed) = (run.job, run.seed);
        job.stage("Sampling", 0.2);
        let rows = self.samples.as_ref().map(|input| {
            run.table(input)
                .and_then(|(table, name)| Numbers::read(job, &table, &name, &self.fields))
        });
        let rows = rows.transpose()?;
        let cells = (!self.input.is_empty()).then(|| Variables::open(run, &self.input, &self.area));
        let size = |usual| self.sample_size.unwrap_or(usual) as usize;
        let (names, sample, cells) = match (&rows, cells.transpose()?) {
            (Some(rows), cells) => (
                rows.names.clone(),
                sample_rows(&rows.values, size(100_000), seed),
                cells.map(|cells| bands_for(job, &cells, &rows.names)).transpose()?,
            ),
            (None, Some(Variables { names, whole, part })) => {
                (names, sample_cells(job, &whole, size(10_000), seed)?, Some(part))
            }
            (None, None) => unreachable!("refused above"),
        };
        let moments = Moments::of_rows(&sample, None);
        if !self.standardise {
            note_imbalance(job, &moments, &names);
        }

        job.stage("Clustering", 0.6);
        let (starts, iterations) = (self.starts as usize, self.iterations as usize);
        let (algorithm, standardise) = (self.algorithm, self.standardise);
        let kmeans = KMeans { algorithm, starts, iterations, standardise, seed };
        let trials = kmeans.trials(job, &sample, &self.classes.0)?;
        let best = Trial::best(&trials);
        let (clusters, k) = (&best.clusters, best.clusters.count());
        if !clusters.converged {
            job.note("The classes were still changing; raise --iterations.");
        }
        let width = format::fixed(best.silhouette.unwrap_or(f64::NAN), 2);
        let why = if trials.len() > 1 { ", the widest of those tried" } else { "" };
        let (found, explained) = (counted(k, "cluster"), format::percent(clusters.explained()));
        let lead = format!("{found}, with {explained} of the variance; silhouette {width}{why}.");
        job.note(&lead);

        job.stage("Assigning", if self.reporting.wanted() { 0.9 } else { 1.0 });
        job.expect_passes(3 * usize::from(cells.is_some()) + usize::from(rows.is_some()));
        let classes = cells.map(|cells| as_classes(&clusters.assign_cells(&cells), k, "Cluster"));
        let classes = classes.map(|classes| classes.stored(job)).transpose()?;
        let mut sizes = vec![(0, 0.0); k];
        if let Some(rows) = &rows {
            let labels = clusters.assign_rows(job, &rows.values)?;
            for size in labels.iter().filter_map(|label| label.checked_sub(1)) {
                let size = &mut sizes[size as usize];
                *size = (size.0 + 1, size.1 + 1.0);
            }
            let labels = labels.into_iter().map(|label| (label > 0).then_some(label.into()));
            run.put_table(&self.table, &rows.table_with("cluster", labels.collect()))?;
        }
        if let Some(classes) = &classes {
            sizes = class_sizes(job, classes, k)?;
            run.put_raster(&self.output, classes)?;
        }
        let (sizes, amounts): (Vec<_>, Vec<_>) = sizes.into_iter().unzip();
        if rows.is_none() {
            let about = [
                ("cluster", Column::Integer((1..=k as i64).map(Some).collect())),
                ("cells", Column::Integer(sizes.iter().map(|&size| Some(size as i64)).collect())),
                ("area", Column::Real(amounts.clone())),
            ];
            run.put_table(&self.table, &table_of(about, &names, &clusters.centres))?;
        }
        self.reporting.put(run, "Clusters", &lead, |report, job| {
            report.figures([
                ("Clusters", k.to_string()),
                ("Variance explained", explained),
                ("Silhouette", width),
                ("Sample", format::count(sample.nrows())),
            ]);
            if let Some(classes) = &classes {
                let map = Map::blank(&classes.grid).classes(classes).with_detail();
                report.section("Map").add(map.draw(job, "Clusters")?);
            }
            let whole: f64 = amounts.iter().sum();
            let shares: Vec<_> = amounts.iter().map(|amount| amount / whole).collect();
            add_curves(report.section("Clusters"), &trials, &[k]);
            report.add(centres_table(clusters, &names, &shares, &moments));
            Ok(())
        })?;
        Ok(Summary {
            fit: Fit::of(best),
            sample_size: sample.nrows(),
            total_sum_of_squares: clusters.total,
            converged: clusters.converged,
            variables: names,
            centres: rows_of(&clusters.centres),
            sizes,
            curve: trials.iter().map(Fit::of).collect(),
        })
    }
}

impl Cluster {
    /// Refuses options that lack their input. Without rasters, the main output is the table.
    fn settle(&mut self) -> Result<()> {
        let for_rasters = self.area.extent.is_some() || self.area.mask.is_some();
        let fault = match (self.input.is_empty(), &self.samples) {
            (true, None) => "give a RASTER, or a table as --samples",
            (false, None) if !self.fields.is_empty() => "--fields names columns of --samples",
            (true, _) if self.output.target == Target::File && !self.table.wanted() => {
                "--output is for rasters; the clustered samples go to --table"
            }
            (true, _) if for_rasters => "--extent and --mask apply to rasters, not to --samples",
            (true, _) if !self.table.wanted() => {
                self.table.target = self.output.target;
                return Ok(());
            }
            _ => return Ok(()),
        };
        Err(Error::Usage(fault.into()))
    }
}

/// The band for each of `columns`: by name, or else in order.
fn bands_for(job: &Job, cells: &Variables, columns: &[String]) -> Result<Raster<f32>> {
    let band = |column: &str| cells.names.iter().position(|name| name.eq_ignore_ascii_case(column));
    if let Some(bands) = columns.iter().map(|name| band(name)).collect::<Option<Vec<_>>>() {
        return Ok(cells.part.select(&bands));
    }
    let (theirs, ours) = (columns.join(", "), cells.names.join(", "));
    let misplaced = |(at, name): (usize, &String)| band(name).is_some_and(|band| band != at);
    if columns.len() != cells.names.len() || columns.iter().enumerate().any(misplaced) {
        return Err(Error::Input(format!(
            "the samples have {theirs}, and the rasters {ours}; name a column per band with --fields"
        )));
    }
    job.note(format!("Columns {theirs} stand for {ours}, in this order."));
    Ok(cells.part.clone())
}

fn note_imbalance(job: &Job, moments: &Moments, names: &[String]) {
    let variances = moments.deviation().pow2();
    let all = variances.sum();
    if let Some(at) = variances.iter().position(|&variance| variance > 0.9 * all && variance < all)
    {
        let (name, share) = (&names[at], format::percent(variances[at] / all));
        job.note(format!(
            "{name} has {share} of the variance, so it decides the classes; --standardise evens that out."
        ));
    }
}
