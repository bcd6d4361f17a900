//! The `--report` option.

use crate::job::{Job, Result};
use crate::report::Report;
use crate::tools::Run;
use crate::tools::declare::{FileOut, options};

options! {
    /// The report of a tool that explains its result.
    pub struct Reporting {
        /// Report. One HTML file with maps, charts, tables and the options used; it needs no network.
        report: FileOut [extension("html")],
    }
}

impl Reporting {
    /// Whether figures that only the report needs are worth computing.
    pub fn wanted(&self) -> bool {
        self.report.wanted()
    }

    /// If a report was asked for, lets `write` fill it, ends it with the run's notes and options,
    /// and delivers it. This is the last stage of the job, so leave it some of the progress.
    pub fn put(
        &self,
        run: &mut Run,
        title: &str,
        lead: &str,
        write: impl FnOnce(&mut Report, &Job) -> Result<()>,
    ) -> Result<()> {
        if !self.wanted() {
            return Ok(());
        }
        run.job.stage("Writing report", 1.0);
        let mut report = Report::new(title, run.public(lead));
        write(&mut report, run.job)?;
        // A note of several lines is a table for the terminal, and the report has its own.
        let notes: Vec<_> = run.notes()?.into_iter().filter(|note| !note.contains('\n')).collect();
        if !notes.is_empty() {
            report.section("Notes").list(notes.iter().map(|note| run.public(note)));
        }
        report.section("Options").options(run.options.clone());
        run.put_file(&self.report, || Ok(report.html().into_bytes()))
    }
}
