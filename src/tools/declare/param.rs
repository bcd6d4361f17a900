//! One option, as every front end sees it.

use super::{Value, unwrap_lines};
use crate::job::{Error, Result};
use serde::Serialize;
use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Flag,
    Integer,
    Number,
    Text,
    Choice,
    /// An amount such as `2G`.
    Memory,
    /// `xmin,ymin,xmax,ymax` in the CRS of the grid that the tool works on.
    Extent,
    Raster,
    Layer,
    RasterOrLayer,
    /// A CSV file, or a layer's attributes.
    Table,
    /// The name of a field of the input that `of` names.
    Field,
    /// A file of Arpent's own, that ends in `extension`.
    File,
    RasterOutput,
    LayerOutput,
    TableOutput,
    /// A report or another file of Arpent's own, that ends in `extension`.
    FileOutput,
}

impl Kind {
    pub fn splits_at_commas(self) -> bool {
        matches!(self, Self::Integer | Self::Number | Self::Choice)
    }

    pub fn is_input(self) -> bool {
        matches!(self, Self::Raster | Self::Layer | Self::RasterOrLayer | Self::Table | Self::File)
    }

    pub fn is_output(self) -> bool {
        matches!(
            self,
            Self::RasterOutput | Self::LayerOutput | Self::TableOutput | Self::FileOutput
        )
    }
}

/// How a host should draw an output.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Style {
    /// Object numbers: a colour each, and no order.
    Labels,
    /// Borders only, over the image.
    Outlines,
    /// A raster by its own class names and colours; a layer by its `class` field.
    Classes,
    /// Measurements: a colour ramp over the first band.
    Continuous,
    /// Blue lines, wider with their `order` field.
    Streams,
}

#[derive(Debug, Clone, Serialize)]
pub struct Param {
    /// With underscores; the command line has dashes.
    pub name: &'static str,
    pub label: String,
    pub help: String,
    pub kind: Kind,
    /// Whether it takes a list.
    pub many: bool,
    pub required: bool,
    /// As it would be typed.
    pub default: Option<&'static str>,
    /// Its placeholder, if the command line takes it by position.
    pub positional: Option<&'static str>,
    pub choices: Vec<&'static str>,
    pub min: Option<f64>,
    /// Whether `min` itself is refused.
    pub min_excluded: bool,
    pub max: Option<f64>,
    pub unit: Option<&'static str>,
    pub advanced: bool,
    pub style: Option<Style>,
    /// An output's name inside a GeoPackage.
    pub layer: Option<&'static str>,
    pub of: Option<&'static str>,
    pub extension: Option<&'static str>,
}

impl Param {
    pub fn new(name: &'static str, doc: &str) -> Self {
        let doc = unwrap_lines(doc);
        let (label, help) = doc.split_once(". ").unwrap_or((doc.trim_end_matches('.'), ""));
        Self {
            name,
            label: label.into(),
            help: help.into(),
            kind: Kind::Text,
            many: false,
            required: false,
            default: None,
            positional: None,
            choices: Vec::new(),
            min: None,
            min_excluded: false,
            max: None,
            unit: None,
            advanced: false,
            style: None,
            layer: None,
            of: None,
            extension: None,
        }
    }

    pub(super) fn of<T: Value>(self) -> Self {
        let kind = if self.of.is_some() { Kind::Field } else { T::KIND };
        Self { kind, choices: T::choices(), ..self }
    }

    pub fn default(self, text: &'static str) -> Self {
        Self { default: Some(text), ..self }
    }

    /// For a list: it may not be empty.
    pub fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub fn positional(self, placeholder: &'static str) -> Self {
        Self { positional: Some(placeholder), ..self }
    }

    pub fn at_least(self, min: impl Into<f64>) -> Self {
        Self { min: Some(min.into()), ..self }
    }

    pub fn above(self, min: impl Into<f64>) -> Self {
        Self { min_excluded: true, ..self.at_least(min) }
    }

    pub fn at_most(self, max: impl Into<f64>) -> Self {
        Self { max: Some(max.into()), ..self }
    }

    pub fn unit(self, unit: &'static str) -> Self {
        Self { unit: Some(unit), ..self }
    }

    /// Rarely needed, so dialogs fold it away.
    pub fn advanced(self) -> Self {
        Self { advanced: true, ..self }
    }

    pub fn style(self, style: Style) -> Self {
        Self { style: Some(style), ..self }
    }

    pub fn layer(self, name: &'static str) -> Self {
        Self { layer: Some(name), ..self }
    }

    /// Makes text the name of a field of the option `input`.
    pub fn field_of(self, input: &'static str) -> Self {
        Self { of: Some(input), ..self }
    }

    pub fn extension(self, extension: &'static str) -> Self {
        Self { extension: Some(extension), ..self }
    }

    /// The name on the command line, without its dashes in front.
    pub fn flag(&self) -> String {
        self.name.replace('_', "-")
    }

    pub(super) fn missing(&self) -> Error {
        Error::Usage(format!("{self} is missing"))
    }

    pub(super) fn check_range(&self, value: f64) -> Result<()> {
        let rule = match (self.min, self.max) {
            (Some(min), _) if self.min_excluded && value <= min => format!("more than {min}"),
            (Some(min), _) if value < min => format!("at least {min}"),
            (_, Some(max)) if value > max => format!("at most {max}"),
            _ => return Ok(()),
        };
        Err(Error::Usage(format!("{self} must be {rule}, not {value}")))
    }
}

/// How messages name it.
impl fmt::Display for Param {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.positional {
            Some(placeholder) => write!(out, "{placeholder} ({})", self.name),
            None => write!(out, "--{}", self.flag()),
        }
    }
}
