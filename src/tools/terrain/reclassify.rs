use crate::gdal::Resampling;
use crate::grid::{Band, Cell, Class, Encoded, Raster, Reuse, SampleType};
use crate::job::{Error, Result};
use crate::report::palette::{self, Ramp};
use crate::terrain::{Recode, by_breaks, by_rules, recode};
use crate::tools::declare::{RasterIn, RasterOut, Style, options};
use crate::tools::shared::{Area, Frame, counted};
use crate::tools::{Run, Tool};
use serde::Serialize;
use std::collections::BTreeMap;

options! {
    /// Turns values into classes by breaks, or gives classes new codes.
    pub struct Reclassify {
        /// Raster.
        input: RasterIn [positional("RASTER")],
        /// Breaks. Rising values such as 2,6,15: class 1 lies below the first, and class 2 from it up to the next.
        breaks: Vec<f64>,
        /// Code map. In place of breaks, such as 1=10,2..5=20,9=nodata,*=0. The first rule that applies counts, and other codes stay.
        map: Option<String>,
        /// Class names. Separated by commas, in the order of the new codes.
        names: Option<String> [advanced()],
        /// Band. The one to classify, if the raster has several.
        band: u32 = "1" [at_least(1), advanced()],
        area: Area,
        /// Classes.
        output: RasterOut [style(Style::Classes), layer("classes")],
    }
}

#[derive(Serialize)]
pub struct Summary {
    classes: BTreeMap<i32, String>,
}

impl Tool for Reclassify {
    const NAME: &str = "reclassify";
    const TITLE: &str = "Reclassify";
    const GROUP: &str = "Terrain";
    const EXAMPLE: &str = "slope.tif --breaks 2,6,15,25 -o slope_classes.tif";
    type Summary = Summary;

    fn run(self, run: &mut Run) -> Result<Summary> {
        if self.breaks.is_empty() == self.map.is_none() {
            return Err(Error::Usage("give either --breaks or --map".into()));
        }
        if !self.breaks.is_sorted_by(|a, b| a < b) || self.breaks.len() > 253 {
            return Err(Error::Usage(
                "--breaks takes up to 253 rising values; decimals are written with a point".into(),
            ));
        }
        let rules =
            self.map.iter().flat_map(|map| map.split(',')).map(rule).collect::<Result<Vec<_>>>()?;
        run.job.stage("Reclassifying", 1.0);
        let file = run.raster(&self.input, Reuse::Once)?;
        let Some(band) = file.bands.get(self.band as usize - 1) else {
            return Err(Error::Usage(format!(
                "--band is {}, but {} has {}",
                self.band,
                file.name,
                counted(file.bands.len(), "band")
            )));
        };
        let frame = Frame::new(run, &file.grid, &file.name, &self.area)?;
        let classes = self.named(if rules.is_empty() {
            ranges(&self.breaks)
        } else {
            recoded(&rules, band)
        })?;
        let bands = vec![Band { classes: classes.clone(), ..Band::named("class") }];
        if !rules.is_empty() {
            let codes = by_rules(&self.read(run, &frame, &file, Resampling::Nearest)?, &rules)
                .with_bands(bands);
            let covers_all = rules.iter().any(|rule| rule.from == EVERY);
            // Only a band of bytes can carry its colours.
            if covers_all && classes.iter().all(|class| (0..255).contains(&class.code)) {
                run.put_raster(
                    &self.output,
                    &codes.map(|code| u8::try_from(code).unwrap_or(u8::NODATA)),
                )?;
            } else {
                run.put_raster(&self.output, &codes)?;
            }
        } else if matches!(file.sample, SampleType::U32 | SampleType::I32 | SampleType::F64) {
            let values = self.read::<f64>(run, &frame, &file, Resampling::Smooth)?;
            run.put_raster(&self.output, &by_breaks(&values, &self.breaks).with_bands(bands))?;
        } else {
            let values = self.read::<f32>(run, &frame, &file, Resampling::Smooth)?;
            run.put_raster(&self.output, &by_breaks(&values, &self.breaks).with_bands(bands))?;
        }
        Ok(Summary { classes: classes.into_iter().map(|class| (class.code, class.name)).collect() })
    }
}

impl Reclassify {
    fn read<T: Cell>(
        &self,
        run: &Run,
        frame: &Frame,
        file: &Encoded,
        resampling: Resampling,
    ) -> Result<Raster<T>> {
        let values =
            frame.clip(&frame.aligned(file, resampling)?.select(&[self.band as usize - 1]));
        frame.require_data(run.job, &values).map(|()| values)
    }

    fn named(&self, mut classes: Vec<Class>) -> Result<Vec<Class>> {
        let Some(names) = &self.names else { return Ok(classes) };
        let names: Vec<_> = names.split(',').collect();
        if names.len() != classes.len() {
            return Err(Error::Usage(format!(
                "--names has {} for {} classes",
                counted(names.len(), "name"),
                classes.len()
            )));
        }
        classes.iter_mut().zip(names).for_each(|(class, name)| class.name = name.trim().into());
        Ok(classes)
    }
}

const EVERY: [i32; 2] = [i32::MIN, i32::MAX];

fn rule(text: &str) -> Result<Recode> {
    let code = |text: &str| text.trim().parse().ok().filter(|code: &i32| code.is_valid());
    let read = || {
        let (from, to) = text.split_once('=')?;
        let (low, high) = from.split_once("..").unwrap_or((from, from));
        let from = if from.trim() == "*" { EVERY } else { [code(low)?, code(high)?] };
        let to = if to.trim().eq_ignore_ascii_case("nodata") { i32::NODATA } else { code(to)? };
        (from[0] <= from[1]).then_some(Recode { from, to })
    };
    read().ok_or_else(|| {
        Error::Usage(format!(
            "--map: '{}' should be like 1=10, 2..5=20, 9=nodata or *=0",
            text.trim()
        ))
    })
}

/// The legend of the classes that `breaks` make.
pub(in crate::tools) fn ranges(breaks: &[f64]) -> Vec<Class> {
    let class = |index: usize| {
        let name = match (index.checked_sub(1).map(|below| breaks[below]), breaks.get(index)) {
            (Some(low), Some(high)) => format!("{low} to {high}"),
            (Some(low), None) => format!("{low} and over"),
            (None, high) => format!("under {}", high.expect("at least one break")),
        };
        Class {
            code: index as i32 + 1,
            name,
            colour: Ramp::Sequential.at(index as f32 / breaks.len() as f32),
        }
    };
    (0..=breaks.len()).map(class).collect()
}

/// The legend after recoding. A class takes the names of those that went into it, and the first's colour.
fn recoded(rules: &[Recode], band: &Band) -> Vec<Class> {
    let old = || band.classes.iter().map(|class| (recode(rules, class.code), class));
    let mut codes: Vec<_> = rules
        .iter()
        .map(|rule| rule.to)
        .chain(old().map(|(code, _)| code))
        .filter(|code| code.is_valid())
        .collect();
    codes.sort_unstable();
    codes.dedup();
    let mut classes = palette::legend(codes.into_iter().map(|code| (code, code.to_string())));
    for class in &mut classes {
        let sources: Vec<_> =
            old().filter(|(code, _)| *code == class.code).map(|(_, source)| source).collect();
        if let Some(first) = sources.first() {
            class.colour = first.colour;
            class.name =
                sources.iter().map(|source| source.name.as_str()).collect::<Vec<_>>().join(" / ");
        }
    }
    classes
}
