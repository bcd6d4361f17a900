//! What every call passes through, and the checks of its arguments.

use super::context::{Context, State};
use super::text::Lent;
use crate::job::{Error, Result, catch_panic};
use std::ptr::null_mut;

/// How a call ended. After a failure, arpent_context_error() names the cause.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Status {
    Ok = 0,
    /// The call is wrong: a NULL pointer, text that is not UTF-8, or a bad index or option.
    ErrorUsage = 1,
    /// An input cannot be read, or holds data that the tool cannot use.
    ErrorInput = 2,
    /// An output or a scratch file cannot be written.
    ErrorOutput = 3,
    /// Something that cannot be split does not fit the memory budget.
    ErrorMemory = 4,
    /// GDAL is needed and cannot be found.
    ErrorNoGdal = 5,
    /// The progress callback asked to stop.
    Cancelled = 6,
    /// A fault in Arpent. The context and all handles remain usable.
    ErrorInternal = 7,
    /// The context is in another call, which goes on undisturbed.
    ErrorBusy = 8,
}

impl Status {
    pub fn of(outcome: &Result<()>) -> Self {
        match outcome {
            Ok(()) => Self::Ok,
            Err(Error::Usage(_)) => Self::ErrorUsage,
            Err(Error::Input(_)) => Self::ErrorInput,
            Err(Error::Output(_)) => Self::ErrorOutput,
            Err(Error::Memory(_)) => Self::ErrorMemory,
            Err(Error::NoGdal(_)) => Self::ErrorNoGdal,
            Err(Error::Cancelled) => Self::Cancelled,
            Err(Error::Internal(_)) => Self::ErrorInternal,
        }
    }
}

/// Runs `call` with the context to itself, and leaves its error or panic there as a message.
pub fn guard(context: Option<&Context>, call: impl FnOnce(&mut State) -> Result<()>) -> Status {
    let Some(context) = context else { return Status::ErrorUsage };
    // Waiting would never end if a callback of this very context is the caller.
    let Ok(mut state) = context.0.try_lock() else { return Status::ErrorBusy };
    let outcome = catch_panic(|| call(&mut state));
    if let Err(error) = &outcome {
        state.error = Lent::new(&error.to_string());
    }
    Status::of(&outcome)
}

/// The guard of a call that gives the host a new handle, or NULL if it fails.
pub fn create<T>(
    context: Option<&Context>,
    mut out: Option<&mut *mut T>,
    make: impl FnOnce(&mut State) -> Result<T>,
) -> Status {
    offer(out.as_deref_mut(), null_mut());
    guard(context, |state| {
        let out = required(out, "out")?;
        *out = Box::into_raw(Box::new(make(state)?));
        Ok(())
    })
}

/// The guard of a call that gives the host one value.
pub fn answer<T: Copy>(
    context: Option<&Context>,
    out: Option<&mut T>,
    find: impl FnOnce(&mut State) -> Result<T>,
) -> Status {
    guard(context, |state| {
        let out = required(out, "out")?;
        *out = find(state)?;
        Ok(())
    })
}

/// The guard of a call that frees a handle, where a panic has nowhere to be reported.
pub fn release<T>(handle: T) {
    let _ = catch_panic(|| {
        drop(handle);
        Ok(())
    });
}

/// Keeps panics off the host's standard error. The shared library has its own copy of Rust's
/// runtime, so no host's hook is touched; unit tests share theirs with the test harness.
pub fn silence_panics() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    if !cfg!(test) {
        ONCE.call_once(|| std::panic::set_hook(Box::new(|_| {})));
    }
}

pub fn required<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| Error::Usage(format!("the argument '{name}' is NULL")))
}

/// Gives a value that the host may have declined with NULL.
pub fn offer<T: Copy>(out: Option<&mut T>, value: T) {
    if let Some(out) = out {
        *out = value;
    }
}

/// `index`, if there are that many of `what`.
pub fn within(index: usize, count: usize, what: &str) -> Result<usize> {
    if index < count {
        return Ok(index);
    }
    Err(Error::Usage(format!("there is no {what} {index}: there are {count}, counted from 0")))
}

/// The first `needed` items of the host's array.
///
/// # Safety
/// `data` is NULL, or has room for `capacity` items, which nobody else uses meanwhile.
pub unsafe fn room<'a, T>(data: *mut T, capacity: usize, needed: usize) -> Result<&'a mut [T]> {
    if needed == 0 {
        // An empty C++ vector has no address.
        return Ok(&mut []);
    }
    let data = required(std::ptr::NonNull::new(data), "data")?;
    if capacity < needed {
        return Err(Error::Usage(format!("the capacity is {capacity}, and {needed} is needed")));
    }
    // SAFETY: the caller's promise, and `needed` is within it.
    Ok(unsafe { std::slice::from_raw_parts_mut(data.as_ptr(), needed) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::capi::context::arpent_context_error;
    use crate::gdal::{OutputKind, Outputs};
    use crate::grid::{Band, Grid, Raster};

    #[test]
    fn a_panic_half_way_through_an_output_is_a_status_and_leaves_no_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("half.tif").display().to_string();
        let faulty = Raster::<u8>::computed(
            Grid::plain(256, 4096).into(),
            vec![Band::default()],
            |_, window, _| if window.y < 3000 { Ok(()) } else { panic!("a fault") },
        );
        let context = Context::default();
        let status = guard(Some(&context), |state| {
            state.run(|job| {
                let mut files = Outputs::new(false, Vec::new());
                files.claim("output", &path, OutputKind::Raster, "output")?;
                files.write_raster(job, "output", &faulty)?;
                files.commit(job)
            })
        });
        assert_eq!(status, Status::ErrorInternal);
        assert!(arpent_context_error(Some(&context)).unwrap().to_str().ends_with("a fault"));
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
        assert_eq!(guard(Some(&context), |state| state.run(|_| Ok(()))), Status::Ok);
    }

    #[test]
    fn a_panic_on_the_calling_thread_is_a_status_and_the_context_lives_on() {
        let context = Context::default();
        assert_eq!(guard(Some(&context), |_| panic!("with a \0 in it")), Status::ErrorInternal);
        assert!(arpent_context_error(Some(&context)).unwrap().to_str().ends_with("in it"));
        assert_eq!(guard(Some(&context), |_| Ok(())), Status::Ok);
    }
}
