//! The model file. `docs/methods/learners.md` gives its layout.
//!
//! Every later release must open it, so both parts name their fields: a new field gets a serde
//! default, a new learner is a new variant, and nothing is renamed. [`VERSION`] rises only when an
//! older release would misread a file rather than refuse it.

use super::Model;
use crate::grid::Class;
use crate::job::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const MAGIC: &[u8; 8] = b"\x89ARPENT\n";
const VERSION: u32 = 1;
const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// A model with all that is needed to apply it elsewhere.
#[derive(Debug, Clone, PartialEq)]
pub struct ModelFile {
    /// The names of the columns that the model takes, in order.
    pub features: Vec<String>,
    /// The classes, in the order of the probabilities.
    pub classes: Vec<Class>,
    /// How a workflow made the features, in its own terms. Null for a model trained on a table.
    pub recipe: Value,
    pub model: Model,
}

#[derive(Serialize, Deserialize)]
struct Header {
    /// The release that wrote the file.
    arpent: String,
    learner: String,
    features: Vec<String>,
    classes: Vec<Entry>,
    #[serde(default)]
    recipe: Value,
}

/// A class as the file has it, whatever becomes of [`Class`].
#[derive(Serialize, Deserialize)]
struct Entry {
    code: i32,
    name: String,
    colour: [u8; 3],
}

impl ModelFile {
    pub fn to_bytes(&self) -> Vec<u8> {
        let entry = |Class { code, name, colour }| Entry { code, name, colour };
        let header = Header {
            arpent: RELEASE.into(),
            learner: self.model.name().into(),
            features: self.features.clone(),
            classes: self.classes.iter().cloned().map(entry).collect(),
            recipe: self.recipe.clone(),
        };
        let header = serde_json::to_vec(&header).expect("the header is plain data");
        let mut learner = Vec::new();
        ciborium::into_writer(&self.model, &mut learner).expect("the learner is plain data");

        let mut bytes = [&MAGIC[..], &VERSION.to_le_bytes()].concat();
        for part in [header, learner] {
            bytes.extend((part.len() as u64).to_le_bytes());
            bytes.extend(part);
        }
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Reads and checks a file. `name` is what errors call it.
    pub fn from_bytes(bytes: &[u8], name: &str) -> Result<Self> {
        let refuse = |why: String| Error::Input(format!("{name} {why}"));
        let damaged = |why: &str| refuse(format!("is damaged: {why}"));
        let cut = || damaged("it ends too soon, so it may not have been copied in full");

        let rest =
            bytes.strip_prefix(MAGIC).ok_or_else(|| refuse("is not an Arpent model".into()))?;
        let (version, rest) = rest.split_first_chunk().ok_or_else(cut)?;
        let version = u32::from_le_bytes(*version);
        if version > VERSION {
            return Err(refuse(format!(
                "has model format {version}, and Arpent {RELEASE} reads formats up to {VERSION}; use a newer Arpent"
            )));
        }
        let (header, rest) = split_part(rest).ok_or_else(cut)?;
        let (learner, rest) = split_part(rest).ok_or_else(cut)?;
        let checksum = rest.first_chunk().ok_or_else(cut)?;
        if u32::from_le_bytes(*checksum) != crc32fast::hash(&bytes[..bytes.len() - 4]) {
            return Err(damaged("its checksum does not match its content"));
        }

        let header: Header = serde_json::from_slice(header)
            .map_err(|error| damaged(&format!("its header cannot be read ({error})")))?;
        let model: Model = ciborium::from_reader(learner).map_err(|_| match &*header.arpent {
            RELEASE => damaged("its learner cannot be read"),
            other => refuse(format!(
                "holds a '{}' model from Arpent {other}, which Arpent {RELEASE} cannot read; use a newer Arpent",
                header.learner
            )),
        })?;
        model.check(header.features.len(), header.classes.len()).map_err(damaged)?;
        let class = |Entry { code, name, colour }| Class { code, name, colour };
        Ok(Self {
            features: header.features,
            classes: header.classes.into_iter().map(class).collect(),
            recipe: header.recipe,
            model,
        })
    }

    /// Where each of the model's features is among the `columns` of `source`, or an error that
    /// lists the difference. Columns that the model does not know do no harm.
    pub fn find_features(&self, columns: &[&str], source: &str) -> Result<Vec<usize>> {
        let find = |feature: &String| columns.iter().position(|column| column == feature);
        self.features.iter().map(find).collect::<Option<_>>().ok_or_else(|| {
            let missing = self.features.iter().filter(|feature| find(feature).is_none());
            let missing: Vec<&str> = missing.map(String::as_str).collect();
            let unknown = |column: &&str| !self.features.iter().any(|feature| feature == column);
            let others: Vec<&str> = columns.iter().copied().filter(unknown).collect();
            let mut message = format!(
                "{source} lacks {} of the model's {} features: {}",
                missing.len(),
                self.features.len(),
                some_of(&missing)
            );
            if !others.is_empty() {
                message +=
                    &format!("; it has these that the model does not know: {}", some_of(&others));
            }
            Error::Input(message)
        })
    }
}

/// A part that starts with its length, and what follows it.
fn split_part(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)
}

fn some_of(names: &[&str]) -> String {
    match names.split_at_checked(12) {
        Some((shown, rest @ [_, ..])) => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
