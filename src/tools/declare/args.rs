//! Options as a caller gives them: names bound to text or to data, not yet checked.

use crate::gdal::{Content, HostDataset};
use std::collections::BTreeMap;

#[derive(Clone)]
pub enum Arg {
    /// A number, word, list or path, as on the command line.
    Text(String),
    /// A host's buffer, or the result of an earlier job.
    Data(Content),
    Dataset(HostDataset),
    /// The content of a file that was kept instead of written.
    Bytes(std::sync::Arc<[u8]>),
    /// For an output: hold it in the result instead of writing a file.
    Keep,
}

/// A name may be bound several times. In names, `-` and `_` are the same.
#[derive(Clone, Default)]
pub struct Args(BTreeMap<String, Vec<Arg>>);

impl Args {
    /// Adds a value after those that `name` has.
    pub fn push(&mut self, name: &str, arg: Arg) {
        self.0.entry(name.replace('-', "_")).or_default().push(arg);
    }

    /// Replaces the values of `name`.
    pub fn set(&mut self, name: &str, args: Vec<Arg>) {
        self.0.insert(name.replace('-', "_"), args);
    }

    pub fn get(&self, name: &str) -> &[Arg] {
        self.0.get(&name.replace('-', "_")).map_or(&[], Vec::as_slice)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}
