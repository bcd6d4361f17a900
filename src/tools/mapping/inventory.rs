//! An inventory of one landform, and the ground that counts as its background.

use super::scene::Scene;
use crate::assess::{Crossing, Meeting, Patches};
use crate::grid::{Band, Cell, Class, Raster};
use crate::job::{Error, Job, Result};
use crate::objects::Census;
use crate::tools::Run;
use crate::tools::declare::GeoIn;
use crate::tools::shared::{ClassField, LabelSource, Labels};

pub const BACKGROUND: i32 = 0;
pub const FOUND: i32 = 1;

pub fn legend() -> Vec<Class> {
    let class = |code, name: &str, colour| Class { code, name: name.into(), colour };
    vec![class(BACKGROUND, "background", [226, 226, 220]), class(FOUND, "found", [213, 94, 0])]
}

/// The cells that an input marks: its features, or the values of a raster other than 0.
pub struct Marks {
    /// Its features are the marked ones and, in a raster, the patches of 0.
    labels: Labels,
}

impl Marks {
    pub fn open(run: &mut Run, input: Option<&GeoIn>, scene: &Scene) -> Result<Option<Self>> {
        let Some(input) = input else { return Ok(None) };
        let is_raster = matches!(run.either(input)?.0, crate::gdal::Content::Raster(_));
        let field = if is_raster { ClassField::Required(None) } else { ClassField::Ignored };
        let mut labels = Labels::open(run, input, field, &scene.frame, &scene.image)?;
        labels.classes[1..].iter_mut().for_each(|code| *code = i32::from(*code != 0));
        if !labels.classes.contains(&FOUND) {
            let (name, place) = (&labels.name, scene.frame.place());
            return Err(Error::Input(format!("{name} has nothing but 0 over {place}")));
        }
        Ok(Some(Self { labels }))
    }

    pub fn are_points(&self) -> bool {
        self.labels.source == LabelSource::Points
    }

    /// Points, and shapes of which most cover half of no object, come to mark the whole objects
    /// under them. Says whether they did.
    pub fn grow_if_tiny(&mut self, job: &Job, objects: &Raster<u32>) -> Result<bool> {
        if self.labels.source == LabelSource::Raster && self.labels.classes.contains(&BACKGROUND) {
            return Ok(false);
        }
        let objects = objects.select(&[0]);
        let census = Census::take(job, &objects, None)?;
        let crossing = Crossing::of(job, &self.labels.features, &objects)?;
        let mut marked = vec![0; census.objects.len()];
        crossing.features().flatten().for_each(|part| marked[census.row(part.value)] += part.cells);
        let is_sample = |row: usize| marked[row] > census.objects[row].cells / 2;
        let serve =
            crossing.features().filter(|all| all.iter().any(|it| is_sample(census.row(it.value))));
        if !self.are_points() && 2 * serve.count() >= crossing.features().count() {
            return Ok(false);
        }
        let (labels, mut hosts) = (&mut self.labels, vec![0; marked.len()]);
        for parts in crossing.features() {
            let most = parts.iter().map(|part| part.cells).max().expect("a part");
            let is_host = |part: &&Meeting<u32>| {
                part.cells == most
                    || is_sample(census.row(part.value))
                    || labels.source == LabelSource::Points
            };
            parts.iter().filter(is_host).for_each(|part| hosts[census.row(part.value)] = 1);
        }
        job.note(format!("The features of {} are smaller than the objects, so those that hold them stand for them, also in the figures by area.", labels.name));
        (labels.features, labels.classes) =
            (census.paint(&objects, &hosts), vec![i32::NODATA, FOUND]);
        labels.source = LabelSource::Polygons;
        Ok(true)
    }

    /// 1 where marked and 0 where not. A raster that has its own 0s says nothing of its other cells.
    fn cells(&self) -> Raster<i32> {
        let mut classes = self.labels.classes.clone();
        if !classes.contains(&BACKGROUND) {
            classes[0] = BACKGROUND;
        }
        self.labels.features.map(move |feature| classes[feature as usize])
    }

    /// Two classes on the cells of `scene` that were `surveyed`: the marked ones, and the others
    /// that `background` marks. The cells that `hidden` marks are no background.
    pub fn truth(
        &self,
        job: &Job,
        scene: &Scene,
        [surveyed, background, hidden]: [Option<&Self>; 3],
    ) -> Result<Labels> {
        let grid = &scene.image.grid;
        let plane = |marks: Option<&Self>, otherwise: i32| {
            let constant =
                Raster::computed(grid.clone(), vec![Band::default()], move |_, _, out| {
                    out.fill(otherwise);
                    Ok(())
                });
            marks.map_or(constant, Self::cells)
        };
        let planes = vec![self.cells(), plane(surveyed, 1), plane(background, 1), plane(hidden, 0)];
        let codes = Raster::stack(planes).derive(
            vec![Band::default()],
            |planes, cells, out: &mut [i32]| {
                for (cell, out) in out.iter_mut().enumerate() {
                    *out = match [0, 1, 2, 3].map(|plane| planes[plane * cells + cell]) {
                        [FOUND, 1, ..] => FOUND,
                        [BACKGROUND, 1, 1, hidden] if hidden != 1 => BACKGROUND,
                        _ => i32::NODATA,
                    };
                }
            },
        );
        let Patches { numbers, classes } = Patches::of(job, &codes.masked(&scene.image))?;
        let name = self.labels.name.clone();
        let fault = match [FOUND, BACKGROUND].map(|code| classes.contains(&code)) {
            [false, _] => "has nothing within the surveyed area",
            [_, false] => "leaves no background; check --background and --surveyed",
            _ => return Ok(Labels::of_patches(name, Patches { numbers, classes }, legend())),
        };
        Err(Error::Input(format!("{name} {fault}")))
    }
}
