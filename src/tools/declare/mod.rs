//! How a tool states its options: a struct whose field types and doc comments say everything.

mod args;
mod param;
mod values;

pub use args::{Arg, Args};
pub use param::{Kind, Param, Style};
pub use values::{
    Choice, FileIn, FileOut, GeoIn, LayerIn, LayerOut, RasterIn, RasterOut, TableIn, TableOut,
    Target, Value,
};

use crate::job::{Error, Result};

/// A field of an options struct: one option, or a whole struct of them that tools share.
pub trait Options: Sized {
    /// The doc comment of a struct.
    const DOC: &'static str = "";

    /// Completes `param` from the type, and lists it.
    fn declare(param: Param, params: &mut Vec<Param>);

    /// The checked value.
    fn take(param: &Param, args: &Args) -> Result<Self>;
}

/// Declares an options struct.
///
/// Each field is `name: Type = "default" [rules]`, where the last two are optional and the rules
/// are methods of [`Param`]. The first sentence of its doc comment is its label in dialogs.
macro_rules! options {
    (
        $(#[doc = $about:literal])*
        pub struct $name:ident {
            $($(#[doc = $doc:literal])* $vis:vis $field:ident: $kind:ty $(= $default:literal)? $([$($rule:ident($($value:expr),*)),*])?,)*
        }
    ) => {
        $(#[doc = $about])*
        pub struct $name {
            $($(#[doc = $doc])* $vis $field: $kind,)*
        }

        const _: () = {
            use $crate::tools::declare::{Args, Options, Param};

            struct Params {
                $($field: Param,)*
            }

            fn params() -> Params {
                Params {
                    $($field: Param::new(stringify!($field), concat!($($doc, "\n"),*))$(.default($default))?$($(.$rule($($value),*))*)?,)*
                }
            }

            impl Options for $name {
                const DOC: &'static str = concat!($($about, "\n"),*);

                fn declare(_: Param, list: &mut Vec<Param>) {
                    let params = params();
                    $(<$kind>::declare(params.$field, list);)*
                }

                fn take(_: &Param, args: &Args) -> $crate::job::Result<Self> {
                    let params = params();
                    Ok(Self { $($field: <$kind as Options>::take(&params.$field, args)?,)* })
                }
            }
        };
    };
}
pub(crate) use options;

/// Lets an option take one of an enum's variants: `choice!(Method { Objects: "objects" })`.
macro_rules! choice {
    ($name:ty { $($variant:ident: $word:literal),* $(,)? }) => {
        impl $crate::tools::declare::Choice for $name {
            const CHOICES: &'static [(&'static str, Self)] = &[$(($word, Self::$variant)),*];
        }
    };
}
pub(crate) use choice;

impl<T: Value> Options for Vec<T> {
    fn declare(param: Param, params: &mut Vec<Param>) {
        params.push(Param { many: true, ..param.of::<T>() });
    }

    fn take(param: &Param, args: &Args) -> Result<Self> {
        let default = param.default.map(|text| Arg::Text(text.into()));
        let given = match args.get(param.name) {
            [] => default.as_slice(),
            given => given,
        };
        if given.is_empty() && param.required {
            return Err(param.missing());
        }
        let mut values = Vec::new();
        for arg in given {
            match arg {
                Arg::Text(list) if T::KIND.splits_at_commas() => {
                    for item in list.split(',') {
                        values.push(T::parse(param, &Arg::Text(item.trim().into()))?);
                    }
                }
                _ => values.push(T::parse(param, arg)?),
            }
        }
        Ok(values)
    }
}

impl<T: Value> Options for Option<T> {
    fn declare(param: Param, params: &mut Vec<Param>) {
        params.push(param.of::<T>());
    }

    fn take(param: &Param, args: &Args) -> Result<Self> {
        let mut values = Vec::<T>::take(param, args)?;
        if values.len() > 1 {
            let hint =
                if T::KIND == Kind::Number { "; decimals are written with a point" } else { "" };
            return Err(Error::Usage(format!("{param} takes one value{hint}")));
        }
        Ok(values.pop())
    }
}

impl<T: Value> Options for T {
    fn declare(param: Param, params: &mut Vec<Param>) {
        let required = param.default.is_none() && T::absent(&param).is_none();
        params.push(Param { required, ..param.of::<T>() });
    }

    fn take(param: &Param, args: &Args) -> Result<Self> {
        <Option<T> as Options>::take(param, args)?
            .or_else(|| T::absent(param))
            .ok_or_else(|| param.missing())
    }
}

/// Joins the lines of a doc comment, keeping its paragraphs.
pub fn unwrap_lines(doc: &str) -> String {
    let paragraphs =
        doc.split("\n\n").map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "));
    paragraphs.collect::<Vec<_>>().join("\n\n").replace('`', "")
}
