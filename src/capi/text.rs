//! Strings on their way in and out.

use super::guard::required;
use crate::job::{Error, Result};
use safer_ffi::prelude::char_p;

/// `arpent_string` in the header.
pub type Text<'a> = Option<char_p::Ref<'a>>;

/// The argument called `name`. safer-ffi's own `to_str` would not check the encoding.
pub fn read<'a>(text: Text<'a>, name: &str) -> Result<&'a str> {
    str::from_utf8(required(text, name)?.to_bytes())
        .map_err(|_| Error::Usage(format!("the argument '{name}' is not valid UTF-8")))
}

/// A string that a handle lends to the host.
pub struct Lent(char_p::Box);

impl Lent {
    pub fn new(text: &str) -> Self {
        Self(char_p::new(text.replace('\0', "\u{fffd}")))
    }

    pub fn text(&self) -> Text<'_> {
        Some(self.0.as_ref())
    }

    /// The text of a string that lies in a locked context.
    ///
    /// # Safety
    /// It is not used after the context has replaced or freed the string.
    pub unsafe fn beyond_lock<'a>(&self) -> Text<'a> {
        // SAFETY: only the lifetime changes, as the caller promises it may.
        unsafe { std::mem::transmute(self.text()) }
    }
}

impl Default for Lent {
    fn default() -> Self {
        Self::new("")
    }
}
