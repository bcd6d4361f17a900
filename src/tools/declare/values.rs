//! The types that an option can have, and how each is read from what the caller gave.

use super::{Arg, Kind, Param};
use crate::grid::Extent;
use crate::job::{Bytes, Error, Result, nearest_name};

pub trait Value: Sized {
    const KIND: Kind;

    fn parse(param: &Param, arg: &Arg) -> Result<Self>;

    /// What it is when not given, for types that are never required.
    fn absent(_: &Param) -> Option<Self> {
        None
    }

    fn choices() -> Vec<&'static str> {
        Vec::new()
    }
}

/// Reads `arg` as text, or says that `param` takes `what`.
fn read<T>(
    param: &Param,
    arg: &Arg,
    what: &str,
    parse: impl FnOnce(&str) -> Option<T>,
) -> Result<T> {
    match arg {
        Arg::Text(text) => parse(text.trim())
            .ok_or_else(|| Error::Usage(format!("{param} takes {what}, not '{text}'"))),
        _ => Err(Error::Usage(format!("{param} takes {what}, not a handle"))),
    }
}

fn finite(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|value: &f64| value.is_finite())
}

impl Value for bool {
    const KIND: Kind = Kind::Flag;

    fn parse(param: &Param, arg: &Arg) -> Result<Self> {
        read(param, arg, "true or false", |text| match text.to_lowercase().as_str() {
            "true" | "yes" | "1" => Some(true),
            "false" | "no" | "0" => Some(false),
            _ => None,
        })
    }

    fn absent(_: &Param) -> Option<Self> {
        Some(false)
    }
}

impl Value for f64 {
    const KIND: Kind = Kind::Number;

    fn parse(param: &Param, arg: &Arg) -> Result<Self> {
        let value = read(param, arg, "a number", finite)?;
        param.check_range(value).map(|()| value)
    }
}

impl Value for u32 {
    const KIND: Kind = Kind::Integer;

    fn parse(param: &Param, arg: &Arg) -> Result<Self> {
        let value = read(param, arg, "a whole number", |text| {
            finite(text).filter(|value| value.fract() == 0.0)
        })?;
        param.check_range(value)?;
        param.clone().at_least(0).at_most(u32::MAX).check_range(value).map(|()| value as u32)
    }
}

impl Value for String {
    const KIND: Kind = Kind::Text;

    fn parse(param: &Param, arg: &Arg) -> Result<Self> {
        read(param, arg, "text", |text| Some(text.into()))
    }
}

impl Value for Bytes {
    const KIND: Kind = Kind::Memory;

    fn parse(param: &Param, arg: &Arg) -> Result<Self> {
        read(param, arg, "a size such as 512M or 2G", |text| text.parse().ok())
    }
}

impl Value for Extent {
    const KIND: Kind = Kind::Extent;

    fn parse(param: &Param, arg: &Arg) -> Result<Self> {
        read(param, arg, "xmin,ymin,xmax,ymax, each minimum below its maximum", |text| {
            let numbers = text.split([',', ' ']).filter(|item| !item.is_empty()).map(finite);
            let [left, bottom, right, top] =
                numbers.collect::<Option<Vec<_>>>()?.try_into().ok()?;
            (left < right && bottom < top)
                .then_some(Extent { min: [left, bottom], max: [right, top] })
        })
    }
}

/// An enum whose variants users name by words. `choice!` implements it.
pub trait Choice: Copy + PartialEq + 'static {
    const CHOICES: &'static [(&'static str, Self)];

    fn word(self) -> &'static str {
        Self::CHOICES
            .iter()
            .find(|(_, choice)| *choice == self)
            .expect("every variant has a word")
            .0
    }
}

impl<T: Choice> Value for T {
    const KIND: Kind = Kind::Choice;

    fn parse(param: &Param, arg: &Arg) -> Result<Self> {
        let typed = String::parse(param, arg)?.to_lowercase().replace('_', "-");
        let found = T::CHOICES.iter().find(|(word, _)| *word == typed).map(|&(_, choice)| choice);
        found.ok_or_else(|| {
            Error::Usage(format!(
                "{param} has no choice '{typed}'{}",
                nearest_name(&typed, Self::choices())
            ))
        })
    }

    fn choices() -> Vec<&'static str> {
        T::CHOICES.iter().map(|&(word, _)| word).collect()
    }
}

macro_rules! input {
    ($(#[$doc:meta])* $name:ident, $kind:ident) => {
        $(#[$doc])*
        #[derive(Clone)]
        pub struct $name {
            pub option: &'static str,
            pub source: Arg,
        }

        impl Value for $name {
            const KIND: Kind = Kind::$kind;

            fn parse(param: &Param, arg: &Arg) -> Result<Self> {
                match arg {
                    Arg::Keep => Err(Error::Usage(format!("{param} is an input, so it cannot be kept"))),
                    Arg::Text(path) if path.is_empty() => Err(param.missing()),
                    _ => Ok(Self { option: param.name, source: arg.clone() }),
                }
            }
        }
    };
}

input!(
    #[doc = "An input raster."]
    RasterIn,
    Raster
);
input!(
    #[doc = "An input layer."]
    LayerIn,
    Layer
);
input!(
    #[doc = "An input that may be a raster or a layer."]
    GeoIn,
    RasterOrLayer
);

input!(
    #[doc = "An input table: a CSV file, or a layer's attributes."]
    TableIn,
    Table
);

input!(
    #[doc = "An input file of our own, such as a model."]
    FileIn,
    File
);

/// Where an output goes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Target {
    Nowhere,
    File,
    Result,
}

macro_rules! output {
    ($(#[$doc:meta])* $name:ident, $kind:ident) => {
        $(#[$doc])*
        pub struct $name {
            pub option: &'static str,
            pub target: Target,
        }

        impl $name {
            /// Whether the caller asked for it. What nobody asked for is not computed.
            pub fn wanted(&self) -> bool {
                self.target != Target::Nowhere
            }
        }

        impl Value for $name {
            const KIND: Kind = Kind::$kind;

            fn parse(param: &Param, arg: &Arg) -> Result<Self> {
                let target = match arg {
                    Arg::Keep => Target::Result,
                    _ => read(param, arg, "a path", |path| (!path.is_empty()).then_some(Target::File))?,
                };
                Ok(Self { option: param.name, target })
            }

            fn absent(param: &Param) -> Option<Self> {
                Some(Self { option: param.name, target: Target::Nowhere })
            }
        }
    };
}

output!(
    #[doc = "An output raster."]
    RasterOut,
    RasterOutput
);
output!(
    #[doc = "An output layer, with one level or several."]
    LayerOut,
    LayerOutput
);
output!(
    #[doc = "An output file that is no geodata, such as a report."]
    FileOut,
    FileOutput
);
output!(
    #[doc = "An output table."]
    TableOut,
    TableOutput
);
