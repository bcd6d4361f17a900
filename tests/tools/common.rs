//! What the integration tests share: calling tools on memory or files, and the test data.

use arpent::gdal::{self, Content, Wanted};
use arpent::grid::{Batch, Cell, Column, Encoded, Grid, Layer, Raster, Reuse};
use arpent::job::{Job, Limits, Monitor, Result, Runner};
use arpent::tools::{self, Arg, Args, Outcome};
use proptest::test_runner::{Config, RngSeed};
use std::path::Path;
use std::process::Command;

/// A file of the shared test data. Without `ARPENT_TEST_DATA`, the test ends here and says so.
#[macro_export]
macro_rules! data {
    ($path:expr) => {
        match std::env::var("ARPENT_TEST_DATA") {
            Ok(folder) => format!("{folder}/{}", $path),
            Err(_) => {
                // Written past the test harness, which hides what passing tests print.
                use std::io::Write;
                let _ = writeln!(std::io::stderr(), "skipped: set ARPENT_TEST_DATA for {}", $path);
                return;
            }
        }
    };
}

/// Seeded, quick, and leaving no files.
pub fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A call of a tool, built up option by option.
#[derive(Clone)]
pub struct Call {
    tool: &'static str,
    args: Args,
}

/// What a call gave, with the lines that it told the user.
pub struct Done {
    pub outcome: Outcome,
    pub notes: Vec<String>,
}

struct Notes(Vec<String>);

impl Monitor for Notes {
    fn progress(&mut self, _: f64, _: &str) -> bool {
        true
    }
    fn note(&mut self, line: &str) {
        self.0.push(line.into());
    }
}

pub fn call(tool: &'static str) -> Call {
    Call { tool, args: Args::default() }
}

impl Call {
    pub fn with(self, name: &str, value: impl ToString) -> Self {
        self.arg(name, Arg::Text(value.to_string()))
    }

    pub fn arg(mut self, name: &str, arg: Arg) -> Self {
        self.args.push(name, arg);
        self
    }

    /// Binds cells in memory, one plane per band.
    pub fn cells<T: Cell>(self, name: &str, grid: &Grid, values: &[T]) -> Self {
        self.arg(name, Arg::Data(Content::Raster(in_memory(grid, values))))
    }

    pub fn keep(self, output: &str) -> Self {
        self.arg(output, Arg::Keep)
    }

    pub fn try_run(&self) -> Result<Done> {
        let mut notes = Notes(Vec::new());
        let outcome = tools::find(self.tool)?.run(
            &mut Runner::default(),
            Limits::default(),
            &mut notes,
            &self.args,
        )?;
        Ok(Done { outcome, notes: notes.0 })
    }

    #[track_caller]
    pub fn run(&self) -> Done {
        self.try_run().unwrap()
    }

    /// Asserts that the call fails with a message that holds `words`.
    #[track_caller]
    pub fn fails(&self, words: &str) {
        let message = self.try_run().err().expect("the call should fail").to_string();
        assert!(message.contains(words), "'{words}' is not in: {message}");
    }
}

impl Done {
    fn content(&self, output: &str, level: usize) -> Content {
        match &self.outcome.outputs[output][level] {
            Arg::Data(content) => content.clone(),
            Arg::Text(path) => open(path),
            _ => panic!("{output} is no raster or layer"),
        }
    }

    pub fn raster(&self, output: &str) -> Encoded {
        let Content::Raster(raster) = self.content(output, 0) else {
            panic!("{output} is a layer")
        };
        raster
    }

    /// All cells of an output, one plane per band.
    pub fn cells<T: Cell>(&self, output: &str) -> Vec<T> {
        cells(&self.raster(output))
    }

    pub fn rows(&self, output: &str, level: usize) -> Rows {
        let Content::Layer(layer) = self.content(output, level) else {
            panic!("{output} is a raster")
        };
        Rows::of(&layer)
    }
}

pub fn in_memory<T: Cell>(grid: &Grid, values: &[T]) -> Encoded {
    Job::run(|job| Raster::from_values(grid.clone(), values.to_vec()).keep(job)).unwrap()
}

pub fn open(path: &str) -> Content {
    Job::run(|job| gdal::open(job, path, Wanted::Either, Reuse::Often)).unwrap().content
}

pub fn open_raster(path: &str) -> Encoded {
    let Content::Raster(raster) = open(path) else { panic!("{path} is a layer") };
    raster
}

pub fn cells<T: Cell>(raster: &Encoded) -> Vec<T> {
    Job::run(|job| raster.decode().read(job, raster.grid.window())).unwrap()
}

/// A grid in `crs`, such as "EPSG:32611".
pub fn grid(size: [usize; 2], transform: [f64; 6], crs: &str) -> Grid {
    gdal::crs::grid("a test grid", size, transform, gdal::crs::parse(crs).unwrap()).unwrap()
}

/// Writes cells to a raster file.
pub fn write<T: Cell>(path: &str, grid: &Grid, values: &[T]) {
    let data = Arg::Data(Content::Raster(in_memory(grid, values)));
    tools::save(
        &mut Runner::default(),
        Limits::default(),
        &mut Notes(Vec::new()),
        &data,
        path,
        &Args::default(),
    )
    .unwrap();
}

/// A whole layer in memory.
pub struct Rows {
    pub names: Vec<String>,
    pub batches: Vec<Batch>,
}

impl Rows {
    pub fn of(layer: &Layer) -> Self {
        let mut batches = Vec::new();
        let collect = |batch| {
            batches.push(batch);
            Ok(())
        };
        Job::run(|job| layer.each(job, collect)).unwrap();
        Self { names: layer.fields.iter().map(|field| field.name.clone()).collect(), batches }
    }

    /// A numeric field; empty cells are NaN.
    pub fn numbers(&self, field: &str) -> Vec<f64> {
        let index = self.names.iter().position(|name| name == field).expect(field);
        let numbers = |batch: &Batch| match &batch.columns[index] {
            Column::Integer(values) => {
                values.iter().map(|value| value.map_or(f64::NAN, |value| value as f64)).collect()
            }
            Column::Real(values) => values.clone(),
            Column::Text(_) => panic!("{field} is text"),
        };
        self.batches.iter().flat_map(numbers).collect()
    }

    pub fn geometries(&self) -> impl Iterator<Item = &[u8]> {
        self.batches.iter().flat_map(|batch| (0..batch.rows()).map(|row| batch.geometry(row)))
    }
}

/// A folder that goes when the test ends.
pub struct Folder(tempfile::TempDir);

pub fn folder() -> Folder {
    Folder(tempfile::tempdir().unwrap())
}

impl Folder {
    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    /// The names in it, hidden ones too, sorted.
    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = self
            .root()
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().file_name().display().to_string())
            .collect();
        names.sort();
        names
    }
}

/// Runs an outside program, such as `gdaldem`, and returns what it printed.
#[track_caller]
pub fn program(name: &str, arguments: &[&str]) -> String {
    let output = Command::new(name).args(arguments).output().expect(name);
    assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into()
}

/// Repeatable numbers in 0..1.
pub fn noise(seed: u64) -> impl FnMut() -> f64 {
    let mut state = seed;
    move || {
        state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (state ^ state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ mixed >> 31) >> 11) as f64 / (1u64 << 53) as f64
    }
}
