//! A job's output files, which appear whole or not at all.
//!
//! Each is claimed before the work starts, so that a refusal comes at once; written in a hidden
//! folder; and moved into place by [`Outputs::commit`] when all have closed cleanly.

use super::driver::{Driver, key};
use super::geopackage;
use super::open::split_layer;
use super::staging::{Staging, check_room, sidecars};
use super::trap::unwritable;
use super::{write_layer, write_raster};
use crate::grid::{Cell, Layer, Raster, Shape};
use crate::job::{Error, Job, Result};
use same_file::is_same_file;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// The metadata item that marks an output as ours.
pub(super) const MADE_BY: &str = "ARPENT_VERSION";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum OutputKind {
    Raster,
    Layer,
    /// Bytes of our own.
    File,
}

/// What a writer needs to know.
pub(super) struct Writing<'a> {
    /// The path as the user gave it.
    pub name: &'a str,
    pub staged: PathBuf,
    pub layer: String,
    pub driver: &'a Driver,
    pub options: &'a [String],
    pub tags: Vec<(String, String)>,
}

struct Claim {
    id: &'static str,
    given: String,
    file: PathBuf,
    kind: OutputKind,
    driver: Driver,
    /// Its name in a GeoPackage, and whether the user chose that.
    layer: String,
    chosen: bool,
    /// The layers written so far.
    written: Vec<(String, Shape)>,
}

impl Claim {
    fn in_geopackage(&self) -> bool {
        self.driver.name == "GPKG"
    }

    /// The path as the user gave it, unless that is a link to somewhere else.
    fn shown_file(&self) -> PathBuf {
        if Path::new(&self.given).is_symlink() {
            self.file.clone()
        } else {
            self.given.clone().into()
        }
    }

    /// Whether `entry` is this output as an earlier run wrote it, at any level.
    fn covers(&self, entry: &geopackage::Entry) -> bool {
        let (name, own) = (entry.name.to_lowercase(), self.layer.to_lowercase());
        let level = name.strip_prefix(&own).and_then(|rest| rest.strip_prefix("_level"));
        let is_level = level.is_some_and(|level| level.parse::<u32>().is_ok());
        name == own
            || (is_level && entry.ours)
            || self.written.iter().any(|(layer, _)| layer.to_lowercase() == name)
    }
}

pub struct Outputs {
    overwrite: bool,
    options: Vec<String>,
    tags: Vec<(String, String)>,
    claims: Vec<Claim>,
    folders: BTreeMap<PathBuf, Staging>,
    /// Input files, each with the layer that is read.
    inputs: Vec<(PathBuf, Option<String>)>,
}

impl Outputs {
    /// `options` are GDAL's creation options, as `KEY=VALUE`.
    pub fn new(overwrite: bool, options: Vec<String>) -> Self {
        let tags = vec![(MADE_BY.into(), env!("CARGO_PKG_VERSION").into())];
        Self {
            overwrite,
            options,
            tags,
            claims: Vec::new(),
            folders: BTreeMap::new(),
            inputs: Vec::new(),
        }
    }

    /// Stores `value` in the metadata of every output written from now on.
    pub fn tag(&mut self, key: &str, value: String) {
        self.tags.push((format!("ARPENT_{key}"), value));
    }

    /// Announces the output `id`. In a GeoPackage it is called `layer`, unless `path` names another.
    pub fn claim(
        &mut self,
        id: &'static str,
        path: &str,
        kind: OutputKind,
        layer: &str,
    ) -> Result<()> {
        let (given, chosen) = split_layer(path);
        if given.starts_with("/vsi") {
            return Err(Error::Usage(format!("{given}: outputs must be ordinary files")));
        }
        let driver = Driver::for_path(Path::new(given), kind)?;
        let failed = |cause: std::io::Error| unwritable(given)(cause.to_string());
        let absolute = std::path::absolute(given).map_err(failed)?;
        // A link is written through, not replaced.
        let absolute = absolute.canonicalize().unwrap_or(absolute);
        let folder = absolute.parent().unwrap_or(&absolute).canonicalize().map_err(failed)?;
        let file = folder.join(absolute.file_name().unwrap_or_default());
        if file.is_dir() {
            return Err(unwritable(given)("it is a folder".into()));
        }
        let (layer, chosen) = (chosen.unwrap_or(layer).to_string(), chosen.is_some());
        let claim = Claim {
            id,
            given: given.into(),
            file,
            kind,
            driver,
            layer,
            chosen,
            written: Vec::new(),
        };
        let clashes = |other: &Claim| {
            other.file == claim.file && (!claim.in_geopackage() || other.layer == claim.layer)
        };
        if self.claims.iter().any(clashes) {
            return Err(Error::Usage(format!("two outputs are both called {path}")));
        }
        if !self.folders.contains_key(&folder) {
            self.folders.insert(folder.clone(), Staging::new(&folder).map_err(failed)?);
        }
        self.claims.push(claim);
        Ok(())
    }

    /// Fails if a claim would replace what it may not, or if no claimed format takes some option.
    pub fn check(&self) -> Result<()> {
        let mut known = Vec::new();
        for claim in &self.claims {
            self.displaced(claim)?;
            if claim.kind != OutputKind::File {
                known.extend(claim.driver.options(&self.options)?.concat());
            }
        }
        match self.options.iter().find(|option| !option.contains('=') || !known.contains(option)) {
            Some(option) if !option.contains('=') => {
                Err(Error::Usage(format!("--co takes KEY=VALUE, not '{option}'")))
            }
            Some(option) => Err(Error::Usage(format!(
                "no output's format has the creation option {}",
                key(option)
            ))),
            None => Ok(()),
        }
    }

    /// Records the files of an input, and fails if an output would replace one.
    pub fn protect(&mut self, files: Vec<PathBuf>, layer: Option<String>) -> Result<()> {
        self.inputs.extend(files.into_iter().map(|file| (file, layer.clone())));
        self.claims.iter().try_for_each(|claim| self.displaced(claim).map(drop))
    }

    fn spare_inputs(&self, file: &Path) -> Result<()> {
        if self.inputs.iter().any(|(input, _)| is_same_file(input, file).unwrap_or(false)) {
            return Err(Error::Output(format!(
                "{} is an input, and an input is never overwritten",
                file.display()
            )));
        }
        Ok(())
    }

    fn may_replace(&self, file: &Path) -> Result<()> {
        self.spare_inputs(file)?;
        if file.exists() && !self.overwrite {
            return Err(Error::Output(format!(
                "{} exists; pass --overwrite to replace it",
                file.display()
            )));
        }
        Ok(())
    }

    /// The layers that `claim` replaces in a GeoPackage that must stay; `None` if it gets the whole file.
    fn displaced(&self, claim: &Claim) -> Result<Option<Vec<String>>> {
        let entries = if claim.in_geopackage() { geopackage::entries(&claim.file)? } else { None };
        let Some(entries) = entries else { return self.may_replace(&claim.file).map(|()| None) };
        let file = &claim.given;
        let own: Vec<_> = entries.iter().filter(|entry| claim.covers(entry)).collect();
        for entry in &own {
            let is_read = |(input, layer): &(PathBuf, Option<String>)| {
                layer.as_ref().map_or(entry.raster, |layer| *layer == entry.name)
                    && is_same_file(input, &claim.file).unwrap_or(false)
            };
            let cause = if self.inputs.iter().any(is_read) {
                "is an input, and an input is never overwritten".into()
            } else if !entry.ours && !claim.chosen {
                format!("is not Arpent's; choose a name as '{file}|layername=NAME'")
            } else if !self.overwrite {
                "exists; pass --overwrite to replace it".into()
            } else {
                continue;
            };
            return Err(Error::Output(format!("layer '{}' of {file} {cause}", entry.name)));
        }
        let sharing = || self.claims.iter().filter(|other| other.file == claim.file);
        let all_replaced = entries.iter().all(|entry| sharing().any(|other| other.covers(entry)));
        // A journal means that another program has the file open, and would go on writing to the old one.
        let in_use = ["gpkg-wal", "gpkg-journal"]
            .iter()
            .any(|ending| claim.file.with_extension(ending).exists());
        if all_replaced && !in_use && !entries.is_empty() {
            return Ok(None);
        }
        if claim.kind == OutputKind::Raster || own.iter().any(|entry| entry.raster) {
            let cause = "it is in use or holds other layers, and GDAL cannot change a raster in it safely; use a .tif";
            return Err(unwritable(file)(cause.into()));
        }
        Ok(Some(own.iter().map(|entry| entry.name.clone()).collect()))
    }

    fn position(&self, id: &str) -> usize {
        self.claims
            .iter()
            .position(|claim| claim.id == id)
            .expect("outputs are claimed before the tool runs")
    }

    fn writing<'a>(&'a self, claim: &'a Claim, file: &Path, layer: &str) -> Writing<'a> {
        let folder = &self.folders[file.parent().expect("an absolute path")];
        let staged = folder.path().join(file.file_name().expect("a file"));
        let (name, driver) = (&claim.given, &claim.driver);
        Writing {
            name,
            staged,
            layer: layer.into(),
            driver,
            options: &self.options,
            tags: self.tags.clone(),
        }
    }

    /// Writes the claimed raster `id`, and returns the path that it will have.
    pub fn write_raster<T: Cell>(
        &mut self,
        job: &Job,
        id: &str,
        raster: &Raster<T>,
    ) -> Result<String> {
        let claim = &self.claims[self.position(id)];
        write_raster::write(job, raster, &self.writing(claim, &claim.file, &claim.layer))?;
        Ok(claim.given.clone())
    }

    /// Writes the next level of the claimed layer `id`, and returns the path that it will have.
    /// Levels after the first are further layers of a GeoPackage, and further files otherwise.
    pub fn write_layer(&mut self, job: &Job, id: &str, layer: &Layer) -> Result<String> {
        let index = self.position(id);
        let claim = &self.claims[index];
        let suffix = if claim.written.is_empty() {
            String::new()
        } else {
            format!("_level{}", claim.written.len() + 1)
        };
        let (mut file, name) = (claim.file.clone(), format!("{}{suffix}", claim.layer));
        let mut path = format!("{}|layername={name}", claim.given);
        if !claim.in_geopackage() {
            file = level_file(&file, &suffix);
            path = if suffix.is_empty() {
                claim.given.clone()
            } else {
                level_file(&claim.shown_file(), &suffix).display().to_string()
            };
        }
        write_layer::write(job, layer, &self.writing(claim, &file, &name))?;
        self.claims[index].written.push((name, layer.shape));
        Ok(path)
    }

    /// Writes the claimed file `id`, and returns the path that it will have.
    pub fn write_file(&mut self, id: &str, bytes: &[u8]) -> Result<String> {
        let claim = &self.claims[self.position(id)];
        let staged = self.writing(claim, &claim.file, "").staged;
        fs::write(staged, bytes).map_err(|cause| unwritable(&claim.given)(cause.to_string()))?;
        Ok(claim.given.clone())
    }

    /// Puts everything in place. Whatever can still be refused is refused before anything changes.
    pub fn commit(self, job: &Job) -> Result<()> {
        let mut shared = BTreeMap::<&Path, (Vec<_>, Vec<_>)>::new();
        for claim in &self.claims {
            if let Some(old) = self.displaced(claim)? {
                let (deleted, added) = shared.entry(&claim.file).or_default();
                deleted.extend(old);
                added.extend(
                    claim
                        .written
                        .iter()
                        .map(|(name, shape)| (self.writing(claim, &claim.file, name), *shape)),
                );
            }
        }
        let mut moves =
            self.folders.values().map(Staging::moves).collect::<Result<Vec<_>>>()?.concat();
        let failed = |path: &Path, cause: std::io::Error| {
            unwritable(&path.to_string_lossy())(cause.to_string())
        };
        for (staged, target) in &moves {
            check_room(staged).map_err(|cause| failed(target, cause))?;
        }
        moves.retain(|(_, target)| !shared.contains_key(target.as_path()));
        let stale: Vec<_> = moves.iter().flat_map(|(_, target)| sidecars(target)).collect();
        for file in moves.iter().map(|(_, target)| target).chain(&stale) {
            if stale.contains(file) { self.spare_inputs(file) } else { self.may_replace(file) }?;
        }
        for claim in
            self.claims.iter().filter(|claim| !claim.written.is_empty() && !claim.in_geopackage())
        {
            let next =
                level_file(&claim.shown_file(), &format!("_level{}", claim.written.len() + 1));
            if next.exists() {
                job.note(format!(
                    "{} is no part of this result, and was left as it is.",
                    next.display()
                ));
            }
        }
        job.check()?;
        for (file, (old, new)) in &shared {
            geopackage::replace_layers(job, file, old, new)?;
        }
        for file in stale.iter().filter(|file| file.exists()) {
            fs::remove_file(file).map_err(|cause| failed(file, cause))?;
        }
        moves.iter().try_for_each(|(staged, target)| {
            fs::rename(staged, target).map_err(|cause| failed(target, cause))
        })
    }
}

/// `file` with `suffix` before its extension.
fn level_file(file: &Path, suffix: &str) -> PathBuf {
    let (stem, ending) =
        (file.file_stem().unwrap_or_default(), file.extension().unwrap_or_default());
    file.with_file_name(format!("{}{suffix}.{}", stem.display(), ending.display()))
}
