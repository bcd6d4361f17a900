use super::charts::{loadings_table, scree_plot};
use super::counts::ComponentRule;
use super::results::{rows_of, table_of};
use super::variables::Variables;
use crate::grid::Column;
use crate::job::Result;
use crate::learn::{Keep, Moments, Pca, Scores};
use crate::report::palette::Ramp;
use crate::report::{Map, format};
use crate::tools::declare::{RasterIn, RasterOut, Style, TableOut, options};
use crate::tools::shared::{Area, Reporting, counted};
use crate::tools::{Run, Tool};
use serde::Serialize;

/// The most components that the report draws.
const MAPS: usize = 6;

options! {
    /// Reduces many bands to a few uncorrelated ones by principal component analysis.
    ///
    /// It works on the correlations of all cells that have data in every band, so the bands' units
    /// do not matter. With an extent, the components are still those of the whole input; use a
    /// mask to find those of a part.
    pub struct Components {
        /// Rasters. One file or several, whose bands are used together on the finest grid.
        input: Vec<RasterIn> [positional("RASTER"), required()],
        /// Components to keep. A count such as 4; a share of the variance such as 90%; kaiser, for eigenvalues above 1; or parallel, for those above random data's.
        components: ComponentRule = "kaiser",
        /// Rotate by varimax. Each component then rests on a few bands, and is easier to name.
        varimax: bool,
        /// Scores. standard have a variance of 1, and scaled the variance that they explain; raw are the sum of loading × value, in the bands' own units.
        scores: Scores = "standard" [advanced()],
        area: Area,
        /// Components. A raster with a band for each.
        output: RasterOut [style(Style::Continuous)],
        /// Loadings. A table with a row per band.
        table: TableOut [layer("loadings")],
        reporting: Reporting,
    }
}

#[derive(Serialize)]
pub struct Summary {
    components: usize,
    cells: usize,
    variables: Vec<String>,
    /// Of all components, before rotation.
    eigenvalues: Vec<f64>,
    /// Each kept component's share of the variance.
    explained: Vec<f64>,
    /// A row per variable.
    loadings: Vec<Vec<f64>>,
}

impl Tool for Components {
    const NAME: &str = "pca";
    const TITLE: &str = "Principal components";
    const GROUP: &str = "Learning";
    const EXAMPLE: &str = "indices.tif --varimax -o components.tif --table loadings.csv";
    type Summary = Summary;

    fn run(self, run: &mut Run) -> Result<Summary> {
        run.job.stage("Correlating", 0.4);
        let Variables { names, whole, part } = Variables::open(run, &self.input, &self.area)?;
        let keep = self.components.keep(run.seed);
        let pca = Pca::fit(run.job, Moments::of_cells(run.job, &whole)?, keep, self.varimax)?;
        let (deviation, explained) = (pca.moments.deviation(), pca.explained());
        let constant = names.iter().zip(&deviation).filter(|&(_, &deviation)| deviation == 0.0);
        let constant: Vec<_> = constant.map(|(name, _)| name.as_str()).collect();
        if !constant.is_empty() {
            run.job.note(format!("Left out as constant: {}.", constant.join(", ")));
        }
        let (count, share) = (explained.len(), format::percent(explained.iter().sum()));
        if matches!(keep, Keep::Count(wanted) if wanted > count) {
            run.job.note(format!("The bands have only {}.", counted(count, "component")));
        }
        let (kept, bands) = (counted(count, "component"), counted(names.len(), "band"));
        let lead = format!("{kept} of {bands}, with {share} of the variance.");
        run.job.note(&lead);

        run.job.stage("Writing", if self.reporting.wanted() { 0.8 } else { 1.0 });
        let scores = pca.score_cells(&part, self.scores);
        run.put_raster(&self.output, &scores)?;
        let about = [
            ("variable", Column::Text(names.iter().cloned().map(Some).collect())),
            ("mean", Column::Real(pca.moments.mean.to_vec())),
            ("deviation", Column::Real(deviation.to_vec())),
        ];
        run.put_table(&self.table, &table_of(about, &pca.names(), &pca.loadings))?;
        let seed = run.seed;
        self.reporting.put(run, Self::TITLE, &lead, |report, job| {
            job.expect_passes(1 + count.min(MAPS));
            let cells = format::count(pca.moments.count);
            report.figures([
                ("Components", count.to_string()),
                ("Variance", share),
                ("Cells", cells),
            ]);
            report.section("Components").add(scree_plot(job, &pca, seed)?);
            report.add(loadings_table(&pca, &names));
            let map = |(band, name): (usize, String)| {
                let (map, scores) = (Map::blank(&scores.grid).small(), scores.select(&[band]));
                map.ramp(&scores, Ramp::Sequential, "", None).draw(job, name)
            };
            let maps = pca.names().into_iter().enumerate().take(MAPS).map(map);
            report.section("Maps").gallery(maps.collect::<Result<Vec<_>>>()?);
            Ok(())
        })?;
        Ok(Summary {
            components: count,
            cells: pca.moments.count,
            variables: names,
            explained,
            loadings: rows_of(&pca.loadings),
            eigenvalues: pca.eigenvalues,
        })
    }
}
