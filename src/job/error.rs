//! The one error type. Its variants are what a caller can act on; the text names the cause.

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    /// The call itself is wrong: an unknown, missing or out-of-range option.
    #[error("{0}")]
    Usage(String),
    /// An input cannot be read, or holds data that the tool cannot use.
    #[error("{0}")]
    Input(String),
    /// An output or scratch file cannot be written.
    #[error("{0}")]
    Output(String),
    /// Something that cannot be split does not fit the memory budget.
    #[error("{0}")]
    Memory(String),
    /// GDAL is needed and cannot be found.
    #[error("{0}")]
    NoGdal(String),
    #[error("cancelled")]
    Cancelled,
    /// A panic, which is a fault in Arpent.
    #[error("internal error, please report it: {0}")]
    Internal(String),
}

/// `"; did you mean 'scale'?"` for the known name most like a mistyped one, or the list of them all.
pub fn nearest_name<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let likeness = |name: &str| strsim::jaro_winkler(&typed.to_lowercase(), name);
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(name) if likeness(name) > 0.75 => format!("; did you mean '{name}'?"),
        _ => format!("; choose from {}", known.join(", ")),
    }
}
