//! The context: limits, callbacks, threads and the last error.

use super::args::ArgsHandle;
use super::guard::{Status, guard, release, silence_panics};
use super::text::{self, Lent, Text};
use crate::job::{Error, Job, Limits, Monitor, Result, Runner, Silent};
use crate::tools::{self, Arg};
use std::ffi::{c_int, c_void};
use std::sync::Mutex;

const MAX_THREADS: usize = 1024;

/// Settings, worker threads and the last error. It serves one call at a time.
#[derive(Default)]
pub struct Context(pub Mutex<State>);

#[derive(Default)]
pub struct State {
    pub runner: Runner,
    pub limits: Limits,
    pub callbacks: Callbacks,
    pub error: Lent,
    pub description: Lent,
}

impl State {
    /// Runs work that the host may watch and cancel.
    pub fn run<T: Send>(&mut self, work: impl FnOnce(&Job) -> Result<T> + Send) -> Result<T> {
        self.runner.run(self.limits, &mut self.callbacks, work)
    }

    /// Runs work that is too short to watch, and whose notes a tool would repeat.
    pub fn glance<T: Send>(&mut self, work: impl FnOnce(&Job) -> Result<T> + Send) -> Result<T> {
        self.runner.run(self.limits, &mut Silent, work)
    }

    pub fn save(&mut self, data: &Arg, path: Text, args: Option<&ArgsHandle>) -> Result<()> {
        let (path, args) = (text::read(path, "path")?, ArgsHandle::or_defaults(args));
        tools::save(&mut self.runner, self.limits, &mut self.callbacks, data, path, &args)
    }
}

/// Hears how much of a call is done, from 0 to 1, and the name of its stage: at the start, about
/// every 100 ms, and at the end. Returns 0 to cancel. It has the type of a GDALProgressFunc.
pub type ProgressFn =
    Option<extern "C" fn(fraction: f64, stage: Text, user_data: *mut c_void) -> c_int>;

/// Hears one line meant for the user, without a newline.
pub type LogFn = Option<extern "C" fn(line: Text, user_data: *mut c_void)>;

#[derive(Default)]
pub struct Callbacks {
    progress: (ProgressFn, *mut c_void),
    log: (LogFn, *mut c_void),
}

impl Monitor for Callbacks {
    fn progress(&mut self, fraction: f64, stage: &str) -> bool {
        let (callback, user_data) = self.progress;
        callback.is_none_or(|call| call(fraction, Lent::new(stage).text(), user_data) != 0)
    }

    fn note(&mut self, line: &str) {
        if let (Some(call), user_data) = self.log {
            call(Lent::new(line).text(), user_data);
        }
    }
}

fn constant(text: &'static str) -> Text<'static> {
    text.try_into().ok()
}

/// The library's version, such as "0.1.0". The string is never freed.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_version() -> Text<'static> {
    constant(concat!(env!("CARGO_PKG_VERSION"), "\0"))
}

/// Makes a context with no callbacks and the default limits. Its threads start on first use.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_context_new(out: Option<&mut *mut Context>) -> Status {
    let Some(out) = out else { return Status::ErrorUsage };
    silence_panics();
    *out = Box::into_raw(Box::default());
    Status::Ok
}

/// Ends the context's threads and frees it. Handles made through it live on.
/// From one of its own callbacks, this frees nothing and returns ARPENT_ERROR_BUSY.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arpent_context_free(context: *mut Context) -> Status {
    if context.is_null() {
        return Status::Ok;
    }
    // SAFETY: the pointer came from `arpent_context_new`.
    let status = guard(unsafe { context.as_ref() }, |_| Ok(()));
    if status == Status::Ok {
        // SAFETY: as above, and no call is using it.
        release(unsafe { Box::from_raw(context) });
    }
    status
}

/// Why the last failed call on this context failed, or "" if none has. Never NULL.
/// The string lasts until another call on the context fails.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_context_error(context: Option<&Context>) -> Text<'_> {
    match context.map(|context| context.0.try_lock()) {
        None => constant("the context is NULL\0"),
        Some(Err(_)) => constant("the context is busy with another call\0"),
        // SAFETY: the header tells the host how long the string lasts.
        Some(Ok(state)) => unsafe { state.error.beyond_lock() },
    }
}

/// Sets the progress callback; NULL removes it. `user_data` is passed on untouched.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_context_set_progress(
    context: Option<&Context>,
    callback: ProgressFn,
    user_data: *mut c_void,
) -> Status {
    guard(context, |state| {
        state.callbacks.progress = (callback, user_data);
        Ok(())
    })
}

/// Sets the log callback; NULL removes it. `user_data` is passed on untouched.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_context_set_log(
    context: Option<&Context>,
    callback: LogFn,
    user_data: *mut c_void,
) -> Status {
    guard(context, |state| {
        state.callbacks.log = (callback, user_data);
        Ok(())
    })
}

/// Sets the number of worker threads, up to 1024; 0 means one per core.
/// Results do not depend on it. The option "threads" overrides it for one call.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_context_set_threads(context: Option<&Context>, threads: usize) -> Status {
    guard(context, |state| {
        if threads > MAX_THREADS {
            return Err(Error::Usage(format!(
                "threads must be at most {MAX_THREADS}, not {threads}"
            )));
        }
        state.limits.threads = (threads > 0).then_some(threads);
        Ok(())
    })
}

/// Sets each call's memory budget; 0 means 75% of what is available when the call starts. Data
/// beyond it goes to a scratch file. The option "memory" overrides it for one call.
#[unsafe(no_mangle)]
pub extern "C" fn arpent_context_set_memory(context: Option<&Context>, bytes: usize) -> Status {
    guard(context, |state| {
        state.limits.memory = (bytes > 0).then_some(bytes);
        Ok(())
    })
}
