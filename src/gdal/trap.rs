//! Catches what GDAL reports on this thread, leaving the host's own handlers alone.

use super::api::{Api, api};
use super::handle::text;
use crate::job::{Error, Result};
use std::cell::RefCell;
use std::ffi::{c_char, c_int, c_uint};
use std::rc::Rc;

const WARNING: c_uint = 2;

#[derive(Default)]
struct Messages {
    failures: Vec<String>,
    warnings: Vec<String>,
}

/// GDAL's functions, with its messages caught for as long as this lives. Traps nest like scopes.
pub struct Trap {
    api: &'static Api,
    messages: Rc<RefCell<Messages>>,
}

impl Trap {
    pub fn new() -> Result<Self> {
        let (api, messages) = (api(None)?, Rc::<RefCell<Messages>>::default());
        // SAFETY: the handler is popped before `messages` is freed, on this same thread.
        unsafe { api.CPLPushErrorHandlerEx(Some(record), Rc::as_ptr(&messages).cast_mut().cast()) };
        Ok(Self { api, messages })
    }

    /// Takes the failures so far. The first names the cause, and the second often the place.
    pub fn failure(&self) -> Option<String> {
        let failures = std::mem::take(&mut self.messages.borrow_mut().failures);
        (!failures.is_empty()).then(|| failures.join("; "))
    }

    pub fn warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.messages.borrow_mut().warnings)
    }

    /// For a call that failed without reporting a failure.
    pub fn warning_as_cause(&self) -> String {
        self.warnings().pop().unwrap_or_else(|| "GDAL gives no cause".into())
    }

    /// Fails if `done` is false or GDAL has reported a failure.
    pub fn check(&self, done: bool, error: impl FnOnce(String) -> Error) -> Result<()> {
        match self.failure() {
            Some(cause) => Err(error(cause)),
            None if done => Ok(()),
            None => Err(error(self.warning_as_cause())),
        }
    }
}

impl std::ops::Deref for Trap {
    type Target = Api;

    fn deref(&self) -> &Api {
        self.api
    }
}

impl Drop for Trap {
    fn drop(&mut self) {
        // SAFETY: pops the handler that `new` pushed.
        unsafe { self.api.CPLPopErrorHandler() }
    }
}

unsafe extern "C" fn record(level: c_uint, _: c_int, message: *const c_char) {
    let Ok(api) = api(None) else { return };
    // SAFETY: the user data is the live trap's, and GDAL passes a C string.
    let (messages, message) = unsafe {
        (api.CPLGetErrorHandlerUserData().cast::<RefCell<Messages>>().as_ref(), text(message))
    };
    if let Some(Ok(mut messages)) = messages.map(RefCell::try_borrow_mut)
        && level >= WARNING
    {
        let list = if level == WARNING { &mut messages.warnings } else { &mut messages.failures };
        if list.len() < 2 && !list.contains(&message) {
            list.push(message);
        }
    }
}

/// The error for a file that cannot be read.
pub fn unreadable(name: &str) -> impl FnOnce(String) -> Error {
    move |cause| Error::Input(format!("cannot read {name}: {cause}"))
}

/// The error for a file that cannot be written.
pub fn unwritable(name: &str) -> impl FnOnce(String) -> Error {
    move |cause| Error::Output(format!("cannot write {name}: {cause}"))
}
