//! Finds the GDAL to use. A second GDAL or PROJ in a process crashes it, so the host's comes first.

use crate::job::{Error, Result};
use libloading::os::unix;
use std::ffi::{CStr, OsStr, OsString, c_int, c_void};
use std::mem::ManuallyDrop;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// The sonames of GDAL 3.4 and later, with room for releases to come.
const SONAMES: std::ops::RangeInclusive<u32> = 30..=50;

/// Never unloaded: GDAL leaves destructors on every thread that has used it.
pub struct Library(ManuallyDrop<unix::Library>);

impl Library {
    /// # Safety
    /// `F` must be the function's type.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> Result<F> {
        // SAFETY: the caller's promise.
        let found = unsafe { self.0.get::<F>(name.as_bytes()) };
        let missing =
            |_| Error::NoGdal(format!("this GDAL has no {name}; Arpent needs GDAL 3.4 or later"));
        found.map(|symbol| *symbol).map_err(missing)
    }
}

pub fn library(host_function: Option<usize>) -> Result<Library> {
    if let Some(address) = host_function {
        return holding(address);
    }
    if let Some(path) = first_loaded() {
        return open(&path, libc::RTLD_NOLOAD);
    }
    if let Some(path) = std::env::var_os("ARPENT_GDAL") {
        return open(&path, 0).map_err(|cause| Error::NoGdal(format!("ARPENT_GDAL: {cause}")));
    }
    let names = std::iter::once("libgdal.so".into())
        .chain(SONAMES.rev().map(|n| format!("libgdal.so.{n}")));
    names.into_iter().find_map(|name: String| open(name.as_ref(), 0).ok()).ok_or_else(|| {
        let advice = "install it (Debian and Ubuntu: apt install gdal-bin), or set ARPENT_GDAL to its library";
        Error::NoGdal(format!("files are read and written by GDAL, which was not found; {advice}"))
    })
}

fn open(path: &OsStr, flags: c_int) -> Result<Library> {
    // SAFETY: GDAL's initialisers have no preconditions.
    let library = unsafe { unix::Library::open(Some(path), libc::RTLD_LAZY | flags) };
    let failed = |cause| Error::NoGdal(format!("cannot load GDAL: {cause}"));
    library.map(|library| Library(ManuallyDrop::new(library))).map_err(failed)
}

fn holding(address: usize) -> Result<Library> {
    // SAFETY: `dladdr` takes any address, and on success names a loaded file.
    let path = unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(address as *const c_void, &mut info) == 0 || info.dli_fname.is_null() {
            return Err(Error::Usage(
                "the GDAL function's address lies in no loaded library".into(),
            ));
        }
        OsStr::from_bytes(CStr::from_ptr(info.dli_fname).to_bytes())
    };
    // In a program that is not position-independent, the address is a stub in the program itself.
    open(path, libc::RTLD_NOLOAD).or_else(|_| Ok(Library(ManuallyDrop::new(unix::Library::this()))))
}

/// `RTLD_DEFAULT` would not do: Python loads its extensions' libraries privately.
fn first_loaded() -> Option<OsString> {
    unsafe extern "C" fn look(
        info: *mut libc::dl_phdr_info,
        _: usize,
        found: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader passes a valid record with a name, and our own pointer.
        let (name, found) =
            unsafe { (CStr::from_ptr((*info).dlpi_name), &mut *found.cast::<Option<OsString>>()) };
        let path = Path::new(OsStr::from_bytes(name.to_bytes()));
        let file = path.file_name().unwrap_or_default().as_bytes();
        // Wheels rename their copy to libgdal-HASH.so.
        if file.starts_with(b"libgdal.") || file.starts_with(b"libgdal-") {
            *found = Some(path.into());
        }
        found.is_some().into()
    }
    let mut found = None::<OsString>;
    // SAFETY: `look` matches the callback's contract, and `found` outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(look), (&raw mut found).cast()) };
    found
}
