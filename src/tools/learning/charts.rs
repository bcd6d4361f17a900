//! Components and clusters in a report.

use crate::job::{Job, Result};
use crate::learn::{Clusters, Moments, Pca, Trial};
use crate::report::{Lines, Report, Table, Value, format, palette};

/// The eigenvalues, beside those of random data and Kaiser's bar.
pub fn scree_plot(job: &Job, pca: &Pca, seed: u64) -> Result<Lines> {
    let curve = |values: &[f64]| Vec::from_iter((1..).zip(values).map(|(x, &y)| [x.into(), y]));
    let kept = pca.loadings.ncols();
    Ok(Lines::new("Scree plot", "Component", "Eigenvalue")
        .series("The data", curve(&pca.eigenvalues))
        .series("Mean of 100 random tables", curve(&pca.chance(job, seed)?))
        .reference("Kaiser's rule", 1.0)
        .mark(format!("{kept} kept"), [kept as f64, pca.eigenvalues[kept - 1]]))
}

/// A row for each of the variables called `names`.
pub fn loadings_table(pca: &Pca, names: &[String]) -> Table {
    let headings = ["Variable".into()].into_iter().chain(pca.names()).chain(["Explained".into()]);
    let caption = if pca.rotated { "Loadings after varimax rotation" } else { "Loadings" };
    let mut table = Table::new(headings).caption(caption);
    for (name, row) in names.iter().zip(pca.loadings.rows()) {
        let loadings = row.iter().map(|&loading| Value::number(loading, 2).heat(loading));
        let explained = Value::percent(row.dot(&row));
        table.row([Value::text(name)].into_iter().chain(loadings).chain([explained]));
    }
    let mut shares = pca.explained();
    shares.push(shares.iter().sum());
    let shares = shares.into_iter().map(Value::percent);
    table.row([Value::text("Share of variance")].into_iter().chain(shares).map(Value::strong));
    table
}

/// Adds the variance within clusters and the silhouette over k, with the `chosen` numbers marked.
/// A single trial is no curve, and adds nothing.
pub fn add_curves(report: &mut Report, trials: &[Trial], chosen: &[usize]) {
    let curve = |title: &str, label: &str, value: fn(&Trial) -> f64| {
        let point = |trial: &Trial| [trial.clusters.count() as f64, value(trial)];
        let lines = Lines::new(title, "Clusters", label).series("", trials.iter().map(point));
        let marked = trials.iter().filter(|trial| chosen.contains(&trial.clusters.count()));
        marked.fold(lines, |lines, at| lines.mark(at.clusters.count().to_string(), point(at)))
    };
    if trials.len() > 1 {
        report.pair(
            curve("Variance within clusters", "Lower is tighter", |at| at.clusters.variance()),
            curve("Silhouette", "Higher is better apart", |at| at.silhouette.unwrap_or(f64::NAN)),
        );
    }
}

/// Each cluster's share and centre, shaded by how far it lies from the mean of the `sample`.
pub fn centres_table(
    clusters: &Clusters,
    names: &[String],
    shares: &[f64],
    sample: &Moments,
) -> Table {
    let headings = ["Cluster", "Share"].into_iter().chain(names.iter().map(String::as_str));
    let mut table = Table::new(headings).caption("Centres: blue above the mean, orange below");
    let deviation = sample.deviation();
    for (index, centre) in clusters.centres.rows().into_iter().enumerate() {
        let cell = |(at, &value): (usize, &f64)| {
            let heat = (value - sample.mean[at]) / (2.5 * deviation[at]).max(f64::MIN_POSITIVE);
            let scale = if deviation[at] > 0.0 { deviation[at] } else { value };
            Value::number(value, format::decimals(scale)).heat(heat)
        };
        let name = Value::text((index + 1).to_string()).swatch(palette::class(index));
        let cells = centre.iter().enumerate().map(cell);
        table.row([name, Value::percent(shares[index])].into_iter().chain(cells));
    }
    table
}
