use super::learning::Learning;
use super::sampling::Sampling;
use super::trained::Summary;
use crate::job::Result;
use crate::tools::declare::{FileOut, options};
use crate::tools::shared::Reporting;
use crate::tools::{Run, Tool};

options! {
    /// Fits a classifier to a table of features, and estimates its accuracy.
    ///
    /// The classes come from a column of the table, or from labels: an object is a sample of the
    /// class that covers more than half of it, and a point labels the object under it. The accuracy
    /// is cross-validated, and objects of one polygon stay together, so that it does not flatter.
    pub struct Train {
        sampling: Sampling,
        learning: Learning,
        /// Model file. Holds the fitted model with its features' and classes' names.
        save_model: FileOut [extension("arpent")],
        reporting: Reporting,
    }
}

impl Tool for Train {
    const NAME: &str = "train";
    const TITLE: &str = "Train a classifier";
    const GROUP: &str = "Learning";
    const EXAMPLE: &str =
        "objects.gpkg --labels training.gpkg --field class --save-model land.arpent";
    type Summary = Summary;

    fn run(self, run: &mut Run) -> Result<Summary> {
        self.learning.validation()?;
        run.job.stage("Reading", 0.3);
        run.job.expect_passes(6);
        let (training, name) = self.sampling.read(run)?;

        run.job.stage("Training", 0.98);
        let trained = self.learning.train(run, training)?;
        if trained.validated.is_some() && self.sampling.is_ungrouped() {
            run.job.note("Rows were tested one by one. If some come from the same polygon or site, name that column with --group, or the accuracy is too high.");
        }
        run.put_file(&self.save_model, || Ok(trained.file.to_bytes()))?;
        self.reporting.put(run, "Classifier", &format!("Trained on {name}."), |report, _| {
            trained.write(report.figures(trained.figures()));
            Ok(())
        })?;
        Ok(trained.summary())
    }
}
