//! The hidden folder in which outputs are written before they move beside it.

use crate::job::{Error, Result};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

const PREFIX: &str = ".arpent-";
const LOCK: &str = ".lock";

/// Removed when dropped. If the process is killed, the next job in that folder removes it.
pub struct Staging {
    _lock: File,
    folder: TempDir,
}

impl Staging {
    pub fn new(parent: &Path) -> io::Result<Self> {
        sweep(parent);
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?;
        // The lock gets its name only once it is held, so no sweep can take a live folder for dead.
        let unnamed = folder.path().join(".locking");
        let lock = File::create(&unnamed)?;
        if lock.try_lock().is_ok() {
            fs::rename(&unnamed, folder.path().join(LOCK))?;
        }
        Ok(Self { _lock: lock, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Each written file, with the place it is meant for.
    pub fn moves(&self) -> Result<Vec<(PathBuf, PathBuf)>> {
        let failed = |cause: io::Error| {
            Error::Output(format!("cannot list {}: {cause}", self.path().display()))
        };
        let mut moves = Vec::new();
        for entry in fs::read_dir(self.path()).map_err(failed)? {
            let name = entry.map_err(failed)?.file_name();
            if name != LOCK && name != ".locking" {
                moves.push((self.path().join(&name), self.path().with_file_name(&name)));
            }
        }
        moves.sort();
        Ok(moves)
    }
}

/// Fails if `file` could not have grown. Several of GDAL's formats ignore failed writes, so on a
/// full disk they leave a file that is cut short and say nothing.
pub fn check_room(file: &Path) -> io::Result<()> {
    if !file.is_file() {
        return Ok(());
    }
    let mut file = File::options().append(true).open(file)?;
    let length = file.metadata()?.len();
    file.write_all(&[0; 1 << 14])?;
    file.set_len(length)
}

fn sweep(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(PREFIX)
            && File::open(entry.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok())
        {
            // Another user's leftovers may not be ours to remove.
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// Files that describe an older `target`, and would misdescribe the new one.
pub fn sidecars(target: &Path) -> Vec<PathBuf> {
    let appended = [".aux.xml", ".ovr", ".msk", ".vat.dbf"].map(|ending| {
        let mut name = target.as_os_str().to_owned();
        name.push(ending);
        PathBuf::from(name)
    });
    // Without an older Shapefile, a .prj of the same name is some other dataset's.
    let is_shapefile = target.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("shp"));
    let replaced = ["prj", "cpg", "qix", "sbn", "sbx"].map(|ending| target.with_extension(ending));
    appended
        .into_iter()
        .chain(replaced.into_iter().filter(|_| is_shapefile && target.exists()))
        .collect()
}
