//! Training labels and references: polygons, points or a class raster, on a tool's grid.

mod field;
mod spelling;

use super::{Frame, counted};
use crate::assess::Patches;
use crate::gdal::{Content, Resampling, Shapes};
use crate::grid::{Cell, Class, Encoded, Layer, Raster, Role};
use crate::job::{Error, Job, Result};
use crate::objects::Census;
use crate::report::palette;
use crate::tools::Run;
use crate::tools::declare::GeoIn;
pub use field::Classes;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LabelSource {
    Polygons,
    /// Points or lines, which label the cells that they lie in.
    Points,
    Raster,
}

/// Which column of a layer holds the classes: the one that `--field` names, or else an obvious one.
#[derive(Debug, Clone, Copy)]
pub enum ClassField<'a> {
    /// There must be one, and rows in which it is empty are skipped.
    Required(Option<&'a str>),
    /// Features may have no class.
    Optional(Option<&'a str>),
    /// No feature has a class, not even in a raster.
    Ignored,
}

pub struct Labels {
    /// What messages call the input.
    pub name: String,
    pub source: LabelSource,
    /// Each cell's feature, or 0: a layer's row, counted from 1, or a patch of a raster.
    /// Where features overlap, the smaller has the cell.
    pub features: Raster<u32>,
    /// The class of each feature, by its number; no data for 0 and for a feature without one.
    pub classes: Vec<i32>,
    /// The classes that have a cell, by rising code.
    pub legend: Vec<Class>,
    /// Whether the codes were made up for classes that are text.
    from_text: bool,
}

impl Labels {
    /// The labels on the cells of `data`, which was clipped to `frame`, that have data in every band.
    pub fn open<T: Cell>(
        run: &mut Run,
        input: &GeoIn,
        field: ClassField,
        frame: &Frame,
        data: &Raster<T>,
    ) -> Result<Self> {
        let mut labels = match (run.either(input)?, field) {
            ((Content::Layer(layer), name), _) => {
                Self::of_layer(run.job, &layer, name, field, frame, data)?
            }
            ((_, name), ClassField::Required(Some(_)) | ClassField::Optional(Some(_))) => {
                return Err(Error::Usage(format!("{name} is a raster, so it has no --field")));
            }
            ((Content::Raster(raster), _), _) => Self::of_raster(run.job, &raster, frame, data)?,
        };
        if let ClassField::Ignored = field {
            labels.classes.fill(i32::NODATA);
            labels.legend.clear();
        }
        Ok(labels)
    }

    fn of_raster<T: Cell>(
        job: &Job,
        raster: &Encoded,
        frame: &Frame,
        data: &Raster<T>,
    ) -> Result<Self> {
        let name = raster.name.clone();
        if raster.bands.len() > 1 {
            if raster.bands[0].role == Some(Role::Red) {
                return Err(Error::Input(format!(
                    "{name} is a colour picture, and one band of class codes is needed"
                )));
            }
            job.note(format!("The first band of {name} gives the classes."));
        }
        let codes = frame.aligned::<i32>(raster, Resampling::Nearest)?.select(&[0]);
        let patches = Patches::of(job, &where_data(codes.crop(frame.window), data))?;
        if patches.classes.len() == 1 {
            return Err(nothing_labelled(&name, frame));
        }
        let legend = legend_of(patches.classes.iter().copied(), &raster.bands[0].classes);
        Ok(Self::of_patches(name, patches, legend))
    }

    /// Those of a class raster.
    pub fn of_patches(name: String, patches: Patches, legend: Vec<Class>) -> Self {
        let Patches { numbers: features, classes } = patches;
        Self { name, source: LabelSource::Raster, features, classes, legend, from_text: false }
    }

    fn of_layer<T: Cell>(
        job: &Job,
        layer: &Layer,
        name: String,
        field: ClassField,
        frame: &Frame,
        data: &Raster<T>,
    ) -> Result<Self> {
        let shapes = Shapes::load(job, layer, &name, &frame.whole.crs)?;
        if shapes.extent().is_none() {
            return Err(Error::Input(format!(
                "{name} holds no geometry that has a place on {}",
                frame.name
            )));
        }
        let Classes { rows, mut legend, from_text } = Classes::read(job, layer, &name, field)?;
        let classes: Vec<_> = [i32::NODATA].into_iter().chain(rows).collect();
        let usable = |&feature: &u32| {
            classes[feature as usize].is_valid() || !matches!(field, ClassField::Required(_))
        };
        let numbers: Vec<_> =
            (1..classes.len() as u32).map(|n| Some(n).filter(usable).unwrap_or(0)).collect();
        let wanted = numbers.iter().filter(|&&number| number > 0).count();
        let source = if shapes.are_areas() { LabelSource::Polygons } else { LabelSource::Points };

        let features = where_data(burn(job, shapes, frame, numbers)?, data).stored(job)?;
        let used = Census::take(job, &features, None)?.objects;
        if used.is_empty() {
            return Err(nothing_labelled(&name, frame));
        }
        if used.len() < wanted {
            job.note(format!(
                "Left out {} of the {} in {name}: outside the data of {}, hidden by others, or without geometry.",
                wanted - used.len(),
                counted(wanted, "feature"),
                frame.place()
            ));
        }
        let present =
            BTreeSet::from_iter(used.iter().map(|feature| classes[feature.label as usize]));
        let lost: Vec<_> = legend.extract_if(.., |class| !present.contains(&class.code)).collect();
        if !lost.is_empty() {
            job.note(format!("In {name}, nothing is left of {}.", quoted(&lost)));
        }
        Ok(Self { name, source, features, classes, legend, from_text })
    }

    /// Each cell's class, with the legend.
    pub fn class_raster(&self) -> Raster<i32> {
        let classes = self.classes.clone();
        let mut raster = self.features.map(move |feature| classes[feature as usize]);
        raster.bands[0].classes = self.legend.clone();
        raster
    }

    /// Gives the classes the codes that they have in `theirs`, the whole legend of the map called
    /// `map`: by name where both sides have names, and otherwise by code. The legend then holds
    /// the classes of both. If text classes match none, this fails and changes nothing.
    pub fn match_to(&mut self, job: &Job, map: &str, theirs: &[Class]) -> Result<()> {
        let has_name = |class: &&Class| class.name != class.code.to_string();
        let by_name: BTreeMap<_, _> = theirs
            .iter()
            .filter(has_name)
            .map(|class| (spelling::key(&class.name), class.code))
            .collect();
        let namesake = |class: &Class| by_name.get(&spelling::key(&class.name)).copied();
        let mut all: BTreeMap<_, _> =
            theirs.iter().map(|class| (class.code, class.clone())).collect();
        if self.legend.iter().any(|class| namesake(class).is_some()) {
            // A raster may name only some classes; the others keep their codes, if those are free.
            let taken = BTreeSet::from_iter(self.legend.iter().filter_map(namesake));
            let keeps = |class: &Class| {
                !self.from_text && !has_name(&class) && !taken.contains(&class.code)
            };
            let kept = BTreeSet::from_iter(
                self.legend.iter().filter(|class| keeps(class)).map(|class| class.code),
            );
            let mut unused = (1..).filter(|code| !all.contains_key(code) && !kept.contains(code));
            let mut recoded = BTreeMap::new();
            for class in &mut self.legend {
                let code =
                    namesake(class).or(kept.get(&class.code).copied()).or_else(|| unused.next());
                let code = code.expect("a free code");
                recoded.insert(std::mem::replace(&mut class.code, code), code);
            }
            self.classes
                .iter_mut()
                .for_each(|code| *code = recoded.get(code).copied().unwrap_or(i32::NODATA));
        } else if self.from_text {
            return Err(Error::Input(format!(
                "no class of {} ({}) is a class of {map} ({}); choose another --field",
                self.name,
                quoted(&self.legend),
                quoted(theirs)
            )));
        } else if !by_name.is_empty() && !self.legend.is_empty() {
            job.note(format!(
                "The classes of {} are matched to those of {map} by their codes.",
                self.name
            ));
        }
        let absent: Vec<_> =
            self.legend.iter().filter(|class| !all.contains_key(&class.code)).cloned().collect();
        if !absent.is_empty() {
            job.note(format!("{map} lacks {} of {}.", quoted(&absent), self.name));
        }
        for class in &self.legend {
            let added = Class { colour: palette::class(all.len()), ..class.clone() };
            let known = all.entry(class.code).or_insert(added);
            if !has_name(&&*known) {
                known.name = class.name.clone();
            }
        }
        self.legend = all.into_values().collect();
        Ok(())
    }
}

/// A legend of the `codes` that occur in a class raster, with the names and colours that are `known`.
pub fn legend_of(codes: impl IntoIterator<Item = i32>, known: &[Class]) -> Vec<Class> {
    let mut distinct = BTreeSet::new();
    distinct.extend(codes.into_iter().filter(|code| code.is_valid()));
    let plain = palette::legend(distinct.into_iter().map(|code| (code, code.to_string())));
    let named = |plain: Class| {
        known.iter().find(|class| class.code == plain.code).cloned().unwrap_or(plain)
    };
    plain.into_iter().map(named).collect()
}

/// The features within the frame's window. A polygon over no cell's centre gets the cells that it touches.
fn burn(job: &Job, shapes: Shapes, frame: &Frame, mut numbers: Vec<u32>) -> Result<Raster<u32>> {
    let (shapes, grid) =
        (Arc::new(shapes.largest_first()), Arc::new(frame.whole.crop(frame.window)));
    let centres = shapes.clone().burn_cells(grid.clone(), numbers.clone(), false);
    for feature in Census::take(job, &centres, None)?.objects {
        numbers[feature.label as usize - 1] = 0;
    }
    if numbers.iter().all(|&number| number == 0) {
        return Ok(centres);
    }
    let both = Raster::stack(vec![centres, shapes.burn_cells(grid, numbers, true)]);
    Ok(both.derive(vec![Default::default()], |planes, cells, out| {
        for (out, (&centre, &touched)) in out.iter_mut().zip(planes.iter().zip(&planes[cells..])) {
            *out = if centre > 0 { centre } else { touched };
        }
    }))
}

/// As [`Raster::masked`], but `data` is read only where there are labels, which are often few.
fn where_data<L: Cell, T: Cell>(labels: Raster<L>, data: &Raster<T>) -> Raster<L> {
    let masked = labels.masked(data);
    Raster::computed(labels.grid.clone(), labels.bands.clone(), move |job, window, out| {
        labels.read_into(job, window, out)?;
        if out.iter().any(|label| label.is_valid()) {
            masked.read_into(job, window, out)
        } else {
            Ok(())
        }
    })
}

fn nothing_labelled(name: &str, frame: &Frame) -> Error {
    Error::Input(format!("{name} labels no cell with data of {}", frame.place()))
}

/// "'a', 'b' and 3 more".
fn quoted(classes: &[Class]) -> String {
    const SHOWN: usize = 12;
    let names: Vec<_> =
        classes.iter().take(SHOWN).map(|class| format!("'{}'", class.name)).collect();
    let more = if classes.len() > SHOWN {
        format!(" and {} more", classes.len() - SHOWN)
    } else {
        String::new()
    };
    names.join(", ") + &more
}
