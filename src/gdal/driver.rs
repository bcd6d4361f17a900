//! Chooses the format of an output from its extension.

use super::api::Handle;
use super::handle::{c, metadata, text};
use super::outputs::OutputKind;
use super::trap::Trap;
use crate::job::{Error, Result};
use std::path::Path;

#[derive(Clone)]
pub struct Driver {
    pub name: String,
}

impl Driver {
    pub fn named(name: &str) -> Self {
        Self { name: name.into() }
    }

    pub fn for_path(path: &Path, kind: OutputKind) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let (capability, what, usual) = match kind {
            OutputKind::Raster => ("DCAP_RASTER", "raster", "tif"),
            OutputKind::Layer => ("DCAP_VECTOR", "vector", "gpkg"),
            OutputKind::File => return Ok(Self::named("")),
        };
        let gdal = Trap::new()?;
        // SAFETY: drivers below the count, which GDAL never frees while in use.
        let found = unsafe {
            let has = |driver, key| !metadata(&gdal, driver, key).is_empty();
            (0..gdal.GDALGetDriverCount())
                .map(|index| gdal.GDALGetDriver(index))
                .filter(|&driver| {
                    metadata(&gdal, driver, "DMD_EXTENSIONS")
                        .split_whitespace()
                        .any(|known| known == extension)
                })
                .filter(|&driver| has(driver, capability))
                .filter(|&driver| {
                    has(driver, "DCAP_CREATE")
                        || (kind == OutputKind::Raster && has(driver, "DCAP_CREATECOPY"))
                })
                .map(|driver| text(gdal.GDALGetDescription(driver)))
                // A VRT would only point at cells that no longer exist. LIBKML takes minutes
                // where KML takes a second, and cannot be cancelled.
                .find(|name| name != "VRT" && name != "LIBKML")
        };
        found.map(|name| Self { name }).ok_or_else(|| {
            Error::Usage(format!(
                "{} does not end like a {what} format that GDAL writes; try .{usual}",
                path.display()
            ))
        })
    }

    pub fn raw(&self, gdal: &Trap) -> Result<Handle> {
        // SAFETY: the string outlives the call.
        let raw = unsafe { gdal.GDALGetDriverByName(c(&self.name).as_ptr()) };
        if raw.is_null() {
            Err(Error::NoGdal(format!("GDAL's {} driver is switched off", self.name)))
        } else {
            Ok(raw)
        }
    }

    pub fn item(&self, key: &str) -> Result<String> {
        let gdal = Trap::new()?;
        // SAFETY: a live driver.
        Ok(unsafe { metadata(&gdal, self.raw(&gdal)?, key) })
    }

    /// Those of the user's `KEY=VALUE` options that are for this format's files, and for its layers.
    pub fn options(&self, given: &[String]) -> Result<[Vec<String>; 2]> {
        let listed = |list: String| {
            let list = list.to_uppercase().replace('"', "'");
            let known =
                |option: &&String| list.contains(&format!("<OPTION NAME='{}'", key(option)));
            given.iter().filter(known).cloned().collect()
        };
        Ok([
            listed(self.item("DMD_CREATIONOPTIONLIST")?),
            listed(self.item("DS_LAYER_CREATIONOPTIONLIST")?),
        ])
    }
}

pub fn key(option: &str) -> String {
    option.split('=').next().unwrap_or_default().to_uppercase()
}

/// `given`, and those of `defaults` whose keys it lacks.
pub fn with_defaults(mut given: Vec<String>, defaults: &[&str]) -> Vec<String> {
    for default in defaults {
        if !given.iter().any(|option| key(option) == key(default)) {
            given.push(default.to_string());
        }
    }
    given
}
