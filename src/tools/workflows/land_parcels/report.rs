//! The report: maps, how uniform the parcels are, what the types are, and how they were found.

use super::deliver::stack;
use super::{Ground, LandParcels, Method, Parcels};
use crate::grid::{Cell, Raster};
use crate::hydrology::{Division, Streams};
use crate::job::{Job, Result};
use crate::learn::{KMeans, sample_cells};
use crate::objects::Census;
use crate::report::{Bars, Boxes, Lines, Map, Report, Rose, Spread, Table, Value, format};
use crate::terrain::{Index, facing};
use crate::tools::Run;
use crate::tools::learning::charts::{add_curves, loadings_table, scree_plot};
use crate::tools::learning::variables::class_sizes;
use crate::tools::shared::{Level, counted};

/// The cells behind the box plots and the roses.
const SAMPLE: usize = 50_000;

pub fn put(
    run: &mut Run,
    options: &LandParcels,
    ground: &mut Ground,
    parcels: &Parcels,
    method: Method,
) -> Result<()> {
    let (finest, seed) = (&parcels.levels[0], run.seed);
    let how = match method {
        Method::Objects => {
            "Ground of like aspect and slope was joined into parcels, which were then typed by their terrain"
        }
        Method::Pixels => {
            "Cells were clustered by their terrain, and each patch of one class is a parcel"
        }
    };
    let lead = format!(
        "{how}: {} at the finest of {}.",
        counted(finest.sizes.len(), "parcel"),
        counted(parcels.levels.len(), "level")
    );
    options.reporting.put(run, "Land parcels", &lead, |report, job| {
        job.expect_passes(30);
        let (dem, types) = (ground.frame.clip(&ground.terrain.dem), parcels.types.select(&[0]));
        let areas: Vec<_> = class_sizes(job, &types, finest.legend.len())?
            .into_iter()
            .map(|(_, area)| area)
            .collect();
        let cell = dem.grid.typical_cell();
        report.figures([
            ("Area", format::area(areas.iter().sum())),
            ("Cell size", format!("{} m", format::number(cell))),
            ("Finest parcels", format::count(finest.sizes.len())),
            ("Types", areas.iter().filter(|&&area| area > 0.0).count().to_string()),
        ]);
        let outlined =
            if method == Method::Objects { &parcels.levels[..] } else { &parcels.levels[..1] };
        report
            .section("Maps")
            .add(Map::relief(&dem).outlines(&stack(outlined)).draw(job, "Parcels")?);
        report.add(Map::relief(&dem).classes(&types).with_detail().draw(job, "Types")?);
        add_homogeneity(report, job, ground, parcels)?;
        add_types(report, job, ground, parcels, &areas, seed)?;
        add_fit(report, job, parcels, method, seed)
    })
}

/// The number of units, and the circular variance of aspect within them, weighted by area.
fn aspect_variance(job: &Job, labels: &Raster<u32>, aspect: &Raster<f32>) -> Result<[f64; 2]> {
    let census = Census::take(job, labels, Some(aspect))?;
    let (mut sum, mut area) = (0.0, 0.0);
    for (row, object) in census.objects.iter().enumerate().filter(|(_, object)| object.measured > 0)
    {
        let sloping = object.area * f64::from(object.measured) / f64::from(object.cells);
        sum += sloping * (1.0 - census.mean(row, 0).hypot(census.mean(row, 1)));
        area += sloping;
    }
    Ok([census.objects.len() as f64, sum / area])
}

fn add_homogeneity(
    report: &mut Report,
    job: &Job,
    ground: &mut Ground,
    parcels: &Parcels,
) -> Result<()> {
    let aspect = ground.frame.clip(&facing(&ground.terrain.dem, 0.0));
    let mut table = Table::new(["Units", "Count", "Median area", "Aspect variance"]);
    let mut curves = [Vec::new(), Vec::new()];
    for level in &parcels.levels {
        let point = aspect_variance(job, &level.labels, &aspect)?;
        let median = f64::from(Level::of_sizes(level.sizes.clone()).median_cells)
            * aspect.grid.typical_cell().powi(2);
        let name = Value::text(format!("Parcels, {}", level.labels.bands[0].name));
        table.row([
            name,
            Value::count(level.sizes.len()),
            Value::figure(format::area(median)),
            Value::number(point[1], 3),
        ]);
        curves[0].push(point);
    }
    let (flow, accumulation) = ground.terrain.drainage(job)?;
    for threshold in [100, 500, 2500] {
        let halves = Streams::find(job, flow, accumulation, None, threshold)?
            .catchments(job, Division::Halves)?;
        let point = aspect_variance(job, &ground.frame.clip(&halves.labels), &aspect)?;
        let name = Value::text(format!("Half-basins, threshold {threshold}"));
        table.row([
            name,
            Value::count(point[0] as usize),
            Value::figure("–".into()),
            Value::number(point[1], 3),
        ]);
        curves[1].push(point);
    }
    let [own, halves] = curves;
    let chart = Lines::new("Aspect variance within units", "Units", "Circular variance").log_x();
    report.section("Homogeneity");
    report.text("A slope unit should face one way. The circular variance of aspect is 0 where it does, and 1 where it faces all ways alike. Half-basins, the usual slope units, are shown for the same DEM: compare at the same number of units.");
    report.pair(chart.series("Parcels", own).series("Half-basins", halves), table);
    Ok(())
}

fn add_types(
    report: &mut Report,
    job: &Job,
    ground: &mut Ground,
    parcels: &Parcels,
    areas: &[f64],
    seed: u64,
) -> Result<()> {
    let directions = ground.frame.clip(&ground.terrain.indices(job, &[Index::FlowDirection])?);
    let types = parcels
        .types
        .select(&[0])
        .map(|code| if code.is_valid() { f32::from(code) } else { f32::NAN });
    let sample = sample_cells(
        job,
        &Raster::stack(vec![types, directions, parcels.indicators.clone()]),
        SAMPLE,
        seed,
    )?;
    let present: Vec<_> =
        parcels.levels[0].legend.iter().zip(areas).filter(|(_, area)| **area > 0.0).collect();
    let values = |code: Option<i32>, column: usize| {
        let rows = sample
            .rows()
            .into_iter()
            .filter(move |row| code.is_none_or(|code| row[0] == f64::from(code)));
        rows.map(move |row| row[column])
    };
    let rose = |title: &str, code: Option<i32>| {
        // ArcGIS's codes, clockwise from north.
        let count =
            |direction: f64| values(code, 1).filter(|&value| value == direction).count() as f64;
        Rose::new(title, [64.0, 128.0, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0].map(count))
    };
    let (unit, size) = format::area_unit(areas.iter().copied().fold(0.0, f64::max));
    let bars = present.iter().fold(Bars::new("Area of each type", unit), |bars, (class, area)| {
        bars.bar(&class.name, **area / size, Some(class.colour))
    });
    report.section("Types").pair(bars, rose("Flow direction, whole area", None));
    report.text("Each type's cells, by its number. Boxes hold the middle half and whiskers nine tenths; the band behind them is the middle half of the whole area.");
    report.gallery((2..).zip(&parcels.indicators.bands).map(|(column, band)| {
        let boxes = Boxes::new(&band.name, &band.unit, Spread::of(values(None, column)));
        present.iter().fold(boxes, |boxes, (class, _)| {
            boxes.group(
                class.code.to_string(),
                Spread::of(values(Some(class.code), column)),
                Some(class.colour),
            )
        })
    }));
    let mut largest = present.clone();
    largest.sort_by(|a, b| b.1.total_cmp(a.1));
    report.text("The direction in which water leaves the cells of the largest types.");
    report.gallery(
        largest
            .iter()
            .take(6)
            .map(|(class, _)| rose(&class.name, Some(class.code)).colour(class.colour)),
    );
    Ok(())
}

fn add_fit(
    report: &mut Report,
    job: &Job,
    parcels: &Parcels,
    method: Method,
    seed: u64,
) -> Result<()> {
    let Some(fit) = &parcels.fit else { return Ok(()) };
    let names: Vec<_> = parcels.indicators.bands.iter().map(|band| band.name.clone()).collect();
    report.section("How the types were found");
    report.pair(scree_plot(job, &fit.pca, seed)?, loadings_table(&fit.pca, &names));
    let own = if method == Method::Objects { 2 } else { 0 };
    let chosen: Vec<_> = parcels.levels.iter().map(|level| level.legend.len() - own).collect();
    if fit.trials.len() > parcels.levels.len() {
        add_curves(report, &fit.trials, &chosen);
        return Ok(());
    }
    // The curve around the chosen numbers is only to be looked at, so fewer starts will do.
    let most = (chosen[0] + 12).min(fit.scores.nrows() / 4);
    let quick = KMeans { starts: 10, ..fit.kmeans };
    match quick.trials(job, &fit.scores, &Vec::from_iter(2..=most)) {
        Ok(trials) => add_curves(report, &trials, &chosen),
        // Too few distinct values for a curve.
        Err(crate::job::Error::Input(_)) => {}
        Err(other) => return Err(other),
    }
    Ok(())
}
