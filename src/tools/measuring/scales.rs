//! The search for scales, as a stage.

use crate::features::{Curve, Reason, Search, estimate_scales};
use crate::grid::Raster;
use crate::job::{Error, Job, Result};
use crate::objects::Segmenter;
use crate::report::{Lines, Report};
use crate::tools::declare::options;
use crate::tools::shared::counted;

options! {
    /// Which scales are tried.
    pub struct Searching {
        /// First scales. One for each search, from fine to coarse.
        pub start: Vec<f64> = "10,20,100" [above(0), at_most(1e6), advanced()],
        /// Scale steps. How much each search raises the scale at a time.
        pub step: Vec<f64> = "1,10,100" [at_least(0.001), at_most(1e6), advanced()],
        /// Scales per search. The most that each search tries.
        pub loops: u32 = "100" [at_least(3), at_most(10_000), advanced()],
        /// Build each level from cells. Segments anew for every scale, which is far slower than building levels on each other.
        pub from_cells: bool [advanced()],
    }
}

impl Searching {
    /// A curve for each search, at least one of which chooses a scale. The user is told the choices.
    pub fn curves(
        &self,
        job: &Job,
        image: &Raster<f32>,
        segmenter: &Segmenter,
    ) -> Result<Vec<Curve>> {
        if self.start.len() != self.step.len() {
            let [start, step] = [&self.start, &self.step].map(|list| counted(list.len(), "value"));
            let cause =
                format!("--start has {start} and --step has {step}; give one of each per search");
            return Err(Error::Usage(cause));
        }
        let search = |(&start, &step)| Search { start, step, count: self.loops as usize };
        let searches: Vec<_> = self.start.iter().zip(&self.step).map(search).collect();
        let curves = estimate_scales(job, image, segmenter, &searches, self.from_cells)?;
        if curves.iter().all(|curve| curve.choice.is_none()) {
            let cause = "no scale stands out: the image is too small or too plain for these steps; try a smaller --start and --step";
            return Err(Error::Input(cause.into()));
        }
        for (curve, step) in curves.iter().zip(&self.step) {
            job.note(format!("In steps of {step}: {}.", verdict(curve)));
        }
        Ok(curves)
    }

    /// Adds both charts of each curve.
    pub fn write(report: &mut Report, curves: &[Curve]) {
        report.text(
            "Local variance is the objects' mean standard deviation. It rises with the scale, and \
             pauses where objects match things on the ground. Its rate of change is in percent per step.",
        );
        for curve in curves.iter().filter(|curve| curve.levels.len() > 1) {
            let chart = |title: &str, unit: &str, value: &dyn Fn(usize) -> f64| {
                let point = |at: usize| [curve.levels[at].scale, value(at)];
                let lines =
                    Lines::new(title, "Scale", unit).series("", (0..curve.levels.len()).map(point));
                curve
                    .choice
                    .iter()
                    .fold(lines, |lines, &(at, _)| lines.mark(point(at)[0].to_string(), point(at)))
            };
            let (first, last) = (curve.levels[0].scale, curve.levels[curve.levels.len() - 1].scale);
            report.text(format!("From {first} to {last}: {}.", verdict(curve))).pair(
                chart("Local variance", "Standard deviation", &|at| curve.levels[at].local),
                chart("Rate of change", "%", &|at| curve.rate(at)),
            );
        }
    }
}

fn verdict(curve: &Curve) -> String {
    let Some((at, reason)) = curve.choice else { return "no scale stands out".into() };
    let why = match reason {
        Reason::StopsRising => "where local variance stops rising",
        Reason::Peak => {
            "at the strongest peak in the rate of change, since local variance never stops rising"
        }
    };
    let level = &curve.levels[at];
    format!("scale {}, with {}, {why}", level.scale, counted(level.objects, "object"))
}
