//! What a running tool has at hand: its job, its inputs opened, and its outputs delivered.

use super::declare::{
    Arg, Args, FileOut, GeoIn, Kind, LayerIn, LayerOut, Options, Param, RasterIn, RasterOut,
    TableIn, TableOut, Target, options,
};
use crate::gdal::{self, Content, OutputKind, Outputs, Wanted};
use crate::grid::{Cell, Encoded, Layer, Raster, Reuse};
use crate::job::{Bytes, Error, Job, Limits, Monitor, Result, Runner};
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;

options! {
    /// The options of every tool.
    pub struct Common {
        /// Replace existing outputs. An input is never replaced.
        overwrite: bool,
        /// Creation options. GDAL's KEY=VALUE settings for the outputs' formats, such as COMPRESS=ZSTD.
        co: Vec<String> [advanced()],
        /// Threads. By default, one per core. The result does not depend on them.
        threads: Option<u32> [at_least(1), at_most(1024), advanced()],
        /// Memory budget. Such as 2G; by default 75% of what is available. Data beyond it goes to a scratch file.
        memory: Option<Bytes> [advanced()],
        /// Random seed. The same seed gives the same result. Tools that draw nothing at random ignore it.
        seed: u32 = "1" [advanced()],
    }
}

/// What a tool gives back.
pub struct Outcome {
    /// The tool's figures, and under "outputs" the paths that it wrote.
    pub summary: Value,
    /// Each output that was asked for, as a path or as data, ready to be another tool's input.
    /// A layer output has one entry per level.
    pub outputs: BTreeMap<&'static str, Vec<Arg>>,
}

pub struct Run<'a> {
    pub job: &'a Job,
    pub seed: u64,
    /// The options that decide the result, by their names on the command line.
    pub options: Vec<(String, String)>,
    notes: &'a Mutex<Vec<String>>,
    /// The paths of the inputs opened so far.
    opened: Vec<String>,
    files: Outputs,
    delivered: BTreeMap<&'static str, Vec<Arg>>,
}

/// The caller's monitor, with a copy kept of each note.
struct Recorder<'a>(&'a mut dyn Monitor, &'a Mutex<Vec<String>>);

impl Monitor for Recorder<'_> {
    fn progress(&mut self, fraction: f64, stage: &str) -> bool {
        self.0.progress(fraction, stage)
    }

    fn note(&mut self, line: &str) {
        let mut told = self.1.lock().unwrap();
        // Stages that meet the same fact say the same line.
        if !told.iter().any(|earlier| earlier == line) {
            told.push(line.into());
            drop(told);
            self.0.note(line);
        }
    }
}

impl Run<'_> {
    /// Claims the output files, runs `work`, and commits them.
    pub(super) fn execute(
        runner: &mut Runner,
        limits: Limits,
        monitor: &mut dyn Monitor,
        tool: &str,
        params: &[Param],
        args: &Args,
        work: impl FnOnce(&mut Run) -> Result<Value> + Send,
    ) -> Result<Outcome> {
        let common = Common::take(&Param::new("", ""), args)?;
        let threads = common.threads.map(|count| count as usize).or(limits.threads);
        let memory = common.memory.map(|bytes| bytes.0).or(limits.memory);
        let notes = &Mutex::default();
        runner.run(Limits { threads, memory }, &mut Recorder(monitor, notes), |job| {
            let mut files = Outputs::new(common.overwrite, common.co);
            files.tag("TOOL", tool.into());
            let recipe = recipe(params, args);
            files.tag("OPTIONS", recipe.to_string());
            for param in params.iter().filter(|param| param.kind.is_output()) {
                if let [Arg::Text(path)] = args.get(param.name) {
                    let kind = match param.kind {
                        Kind::RasterOutput => OutputKind::Raster,
                        Kind::FileOutput => OutputKind::File,
                        _ => OutputKind::Layer,
                    };
                    files.claim(param.name, path, kind, param.layer.unwrap_or(param.name))?;
                }
            }
            // So that naming an input as the output is told as that, not as "exists".
            for arg in params
                .iter()
                .filter(|param| param.kind.is_input())
                .flat_map(|param| args.get(param.name))
            {
                if let Arg::Text(path) = arg
                    && !path.to_lowercase().ends_with(".gpkg")
                {
                    files.protect(vec![path.into()], None)?;
                }
            }
            files.check()?;
            let shown =
                |param: &Param| Some((param.to_string(), recipe[param.name].as_str()?.into()));
            let options = params.iter().filter_map(shown).collect();
            let mut run = Run {
                job,
                seed: common.seed.into(),
                options,
                notes,
                opened: Vec::new(),
                files,
                delivered: BTreeMap::new(),
            };
            let mut summary = work(&mut run)?;
            run.files.commit(job)?;
            let path =
                |arg: &Arg| if let Arg::Text(path) = arg { Some(path.clone()) } else { None };
            let paths = run
                .delivered
                .iter()
                .map(|(name, args)| (name, args.iter().filter_map(path).collect::<Vec<_>>()));
            summary["outputs"] =
                json!(paths.filter(|(_, paths)| !paths.is_empty()).collect::<BTreeMap<_, _>>());
            Ok(Outcome { summary, outputs: run.delivered })
        })
    }

    /// The lines that the user has been told so far.
    pub fn notes(&self) -> Result<Vec<String>> {
        // The caller takes requests in order, so it has heard every note once it answers this.
        self.job.on_caller(|| Ok(()))?;
        Ok(self.notes.lock().unwrap().clone())
    }

    /// `text` with no folder, address or connection string of an input, so that it can be passed on.
    pub fn public(&self, text: &str) -> String {
        let mut paths: Vec<_> = self.opened.iter().collect();
        // One path may be the start of another.
        paths.sort_by_key(|path| std::cmp::Reverse(path.len()));
        paths.iter().fold(text.into(), |text: String, path| text.replace(*path, &public_name(path)))
    }

    /// Stores a fact in the metadata of the outputs, as `ARPENT_{key}`.
    pub fn tag(&mut self, key: &str, value: Value) {
        self.files.tag(key, value.to_string());
    }

    pub fn raster(&mut self, input: &RasterIn, reuse: Reuse) -> Result<Encoded> {
        match self.open(input.option, &input.source, Wanted::Raster, reuse)? {
            (Content::Raster(raster), _) => Ok(raster),
            (Content::Layer(_), name) => {
                Err(Error::Usage(format!("{name} is a layer, and a raster is needed")))
            }
        }
    }

    /// The layer, and what messages call it.
    pub fn layer(&mut self, input: &LayerIn) -> Result<(Layer, String)> {
        match self.open(input.option, &input.source, Wanted::Layer, Reuse::Often)? {
            (Content::Layer(layer), name) => Ok((layer, name)),
            (Content::Raster(_), name) => {
                Err(Error::Usage(format!("{name} is a raster, and a layer is needed")))
            }
        }
    }

    /// The table, and what messages call it. Every column of a CSV file is text.
    pub fn table(&mut self, input: &TableIn) -> Result<(Layer, String)> {
        let opened = self.layer(&LayerIn { option: input.option, source: input.source.clone() });
        opened.map_err(|error| match error {
            Error::Input(cause) => {
                Error::Input(format!("{cause} (wanted as a table, with the column names first)"))
            }
            other => other,
        })
    }

    /// The raster or layer, and what messages call it.
    pub fn either(&mut self, input: &GeoIn) -> Result<(Content, String)> {
        self.open(input.option, &input.source, Wanted::Either, Reuse::Often)
    }

    fn open(
        &mut self,
        option: &str,
        source: &Arg,
        wanted: Wanted,
        reuse: Reuse,
    ) -> Result<(Content, String)> {
        let name = format!("the {} in memory", option.replace('_', " "));
        match source {
            Arg::Text(path) => {
                let opened = gdal::open(self.job, path, wanted, reuse)?;
                self.opened.push(path.clone());
                self.files.protect(opened.files, opened.layer)?;
                Ok((opened.content, path.clone()))
            }
            Arg::Dataset(dataset) => {
                let (raster, files) = dataset.open(self.job, reuse)?;
                self.files.protect(files, None)?;
                Ok((Content::Raster(raster.clone()), raster.name))
            }
            Arg::Data(Content::Raster(raster)) => {
                Ok((Content::Raster(Encoded { name: name.clone(), ..raster.clone() }), name))
            }
            Arg::Data(layer) => Ok((layer.clone(), name)),
            Arg::Bytes(_) => Err(Error::Usage(format!("{name} is no raster or layer"))),
            Arg::Keep => unreachable!("refused when the options were read"),
        }
    }

    /// Computes `raster` into its file or into the result, if it was asked for.
    pub fn put_raster<T: Cell>(&mut self, output: &RasterOut, raster: &Raster<T>) -> Result<()> {
        let delivered = match output.target {
            Target::Nowhere => return Ok(()),
            Target::File => Arg::Text(self.files.write_raster(self.job, output.option, raster)?),
            Target::Result => Arg::Data(Content::Raster(raster.keep(self.job)?)),
        };
        self.delivered.insert(output.option, vec![delivered]);
        Ok(())
    }

    /// The same for a file of our own, whose bytes `make` gives.
    pub fn put_file(
        &mut self,
        output: &FileOut,
        make: impl FnOnce() -> Result<Vec<u8>>,
    ) -> Result<()> {
        let delivered = match output.target {
            Target::Nowhere => return Ok(()),
            Target::File => Arg::Text(self.files.write_file(output.option, &make()?)?),
            Target::Result => Arg::Bytes(make()?.into()),
        };
        self.delivered.insert(output.option, vec![delivered]);
        Ok(())
    }

    pub fn put_table(&mut self, output: &TableOut, table: &Layer) -> Result<()> {
        self.put_layer(&LayerOut { option: output.option, target: output.target }, table)
    }

    /// The same for a layer. Each call adds a level.
    pub fn put_layer(&mut self, output: &LayerOut, layer: &Layer) -> Result<()> {
        let delivered = match output.target {
            Target::Nowhere => return Ok(()),
            Target::File => Arg::Text(self.files.write_layer(self.job, output.option, layer)?),
            Target::Result => Arg::Data(Content::Layer(layer.stored(self.job)?)),
        };
        self.delivered.entry(output.option).or_default().push(delivered);
        Ok(())
    }
}

/// An input's file name, with its layer if it names one.
fn public_name(path: &str) -> String {
    let (file, layer) = path.split_at(path.find("|layername=").unwrap_or(path.len()));
    let name = Path::new(file).file_name().filter(|_| Path::new(file).exists());
    name.map_or("(data)".into(), |name| format!("{}{layer}", name.display()))
}

/// The options that decide the result. Outputs get passed around, so they record no folder,
/// address or connection string.
fn recipe(params: &[Param], args: &Args) -> Value {
    let mut recipe = Map::new();
    for param in params {
        let text = |arg: &Arg| match arg {
            Arg::Text(text) if !param.kind.is_input() => text.clone(),
            Arg::Text(path) => public_name(path),
            _ => "(data)".into(),
        };
        let given: Vec<_> = args.get(param.name).iter().map(text).collect();
        let value =
            if given.is_empty() { param.default.map(String::from) } else { Some(given.join(",")) };
        if let Some(value) = value
            && !param.kind.is_output()
            && !["overwrite", "co", "threads", "memory"].contains(&param.name)
        {
            recipe.insert(param.name.into(), value.into());
        }
    }
    recipe.into()
}
