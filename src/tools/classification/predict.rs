use super::feature_table::FeatureTable;
use super::verdicts::Verdicts;
use crate::grid::{Class, Field, Layer, Shape};
use crate::job::Result;
use crate::report::{Table, Value};
use crate::tools::declare::{FileIn, TableIn, TableOut, options};
use crate::tools::shared::counted;
use crate::tools::{Run, Tool};
use serde::Serialize;

options! {
    /// Classifies the rows of a table with a saved model.
    ///
    /// The table needs the features that the model was trained on, by name and in any order.
    /// Empty cells are allowed. A row with no feature at all gets no class.
    pub struct Predict {
        /// Table. A CSV file or a layer, with a row for each object and a column for each feature.
        input: TableIn [positional("TABLE")],
        /// Model file. As saved by train or by a workflow.
        load_model: FileIn [extension("arpent")],
        /// Table. Each row's class, second class, confidence and probabilities, with its geometry and the columns that are no features.
        table: TableOut [layer("classes")],
    }
}

#[derive(Serialize)]
pub struct Summary {
    rows: usize,
    unclassified: usize,
    classes: Vec<Count>,
}

#[derive(Serialize)]
struct Count {
    code: i32,
    name: String,
    rows: usize,
}

impl Tool for Predict {
    const NAME: &str = "predict";
    const TITLE: &str = "Apply a classifier";
    const GROUP: &str = "Learning";
    const EXAMPLE: &str = "objects.gpkg --load-model land.arpent --table classes.gpkg";
    type Summary = Summary;

    fn run(self, run: &mut Run) -> Result<Summary> {
        run.job.stage("Reading", 0.5);
        let (file, _) = run.model(&self.load_model)?;
        let (layer, name) = run.table(&self.input)?;
        let names: Vec<_> = layer.fields.iter().map(|field| field.name.trim()).collect();
        let rows = FeatureTable::read(run.job, &layer, &name, &file.find_features(&names, &name)?)?;
        let all = Vec::from_iter(0..file.features.len());
        rows.require_numbers(&all)?;

        run.job.stage("Classifying", 0.8);
        let need = rows.row_count() * (24 + 4 * file.classes.len());
        let _memory = run.job.budget().reserve(need, "the probabilities", "split the table")?;
        let verdicts = run.job.map(&Vec::from_iter(0..rows.chunk_count()), |&chunk| {
            Verdicts::of(run.job, &file, rows.chunk(chunk, &all)?.view())
        })?;
        let mut counts = vec![0; file.classes.len()];
        verdicts
            .iter()
            .flat_map(|chunk| chunk.ranks.iter().flatten())
            .for_each(|&(class, _)| counts[class] += 1);
        let unclassified = rows.row_count() - counts.iter().sum::<usize>();

        let mut shown = Table::new(["Class", "Rows"]);
        for (class, &count) in file.classes.iter().zip(&counts) {
            shown.row([Value::text(&class.name), Value::count(count)]);
        }
        run.job.note(shown.plain());
        if unclassified > 0 {
            run.job.note(format!("{} with no feature got no class.", counted(unclassified, "row")));
        }
        run.job.stage("Writing", 1.0);
        run.put_table(&self.table, &joined(rows.rest.clone(), verdicts, file.classes.clone()))?;
        let count = |(Class { code, name, .. }, rows)| Count { code, name, rows };
        let classes = file.classes.into_iter().zip(counts).map(count).collect();
        Ok(Summary { rows: rows.row_count(), unclassified, classes })
    }
}

/// `rest` with the verdicts of each of its batches. Its own `class`, say, becomes `input_class`.
fn joined(rest: Layer, verdicts: Vec<Verdicts>, classes: Vec<Class>) -> Layer {
    // GDAL gives the geometry of a CSV file twice.
    let is_copy =
        |field: &Field| field.name.eq_ignore_ascii_case("WKT") && rest.shape != Shape::None;
    let kept = Vec::from_iter((0..rest.fields.len()).filter(|&at| !is_copy(&rest.fields[at])));
    let mut fields = Verdicts::fields(&classes);
    for &at in kept.iter().rev() {
        let mut field = rest.fields[at].clone();
        while fields.iter().any(|other| other.name.eq_ignore_ascii_case(&field.name)) {
            field.name.insert_str(0, "input_");
        }
        fields.insert(0, field);
    }
    Layer::computed(rest.crs.clone(), rest.shape, fields, move |job, take| {
        let (mut chunks, pass) = (verdicts.iter(), job.pass(verdicts.len()));
        rest.each(job, |mut batch| {
            let added = chunks.next().expect("verdicts for each batch").columns(&classes);
            batch.columns = kept.iter().map(|&at| batch.columns[at].clone()).chain(added).collect();
            pass.tick().and_then(|()| take(batch))
        })
    })
}
