//! The types that cells have in computations, and in files.

use bytemuck::Pod;

/// How values are stored in a file or a host's buffer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SampleType {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    F32,
    F64,
}

impl SampleType {
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::F64 => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }
}

/// A cell in a computation. Each type has one fixed value for "no data":
///
/// | Type | Holds | No data |
/// |---|---|---|
/// | `f32`, `f64` | measurements | NaN |
/// | `u32` | object labels | 0 |
/// | `i32` | users' class codes | `i32::MIN` |
/// | `u8` | our own small codes | 255 |
pub trait Cell: Pod + PartialEq + Send + Sync + Into<f64> {
    const NODATA: Self;
    const TYPE: SampleType;
    /// What values of this type are, for the error when a file holds others.
    const HOLDS: &'static str;

    /// The nearest cell, and whether it stands for `value` well enough. NaN becomes no data.
    fn from_value(value: f64) -> (Self, bool);

    fn is_valid(self) -> bool;
}

macro_rules! float_cell {
    ($float:ty, $sample:ident) => {
        impl Cell for $float {
            const NODATA: Self = Self::NAN;
            const TYPE: SampleType = SampleType::$sample;
            const HOLDS: &'static str = "numbers";

            #[inline(always)]
            fn from_value(value: f64) -> (Self, bool) {
                // Programs round the usual nodata of ±3.4e38 in many ways, or do not declare it.
                let value = value as Self;
                (if value.abs() < 3e38 { value } else { Self::NAN }, true)
            }

            #[inline(always)]
            fn is_valid(self) -> bool {
                !self.is_nan()
            }
        }
    };
}

macro_rules! integer_cell {
    ($integer:ty, $sample:ident, $nodata:expr, $holds:literal) => {
        impl Cell for $integer {
            const NODATA: Self = $nodata;
            const TYPE: SampleType = SampleType::$sample;
            const HOLDS: &'static str = $holds;

            #[inline(always)]
            fn from_value(value: f64) -> (Self, bool) {
                if value.abs() < 3e38 {
                    (value as Self, f64::from(value as Self) == value)
                } else {
                    (Self::NODATA, true)
                }
            }

            #[inline(always)]
            fn is_valid(self) -> bool {
                self != Self::NODATA
            }
        }
    };
}

float_cell!(f32, F32);
float_cell!(f64, F64);
integer_cell!(u32, U32, 0, "object labels (whole numbers from 0 to 4,294,967,295)");
integer_cell!(i32, I32, i32::MIN, "class codes (whole numbers within ±2,147,483,647)");
integer_cell!(u8, U8, u8::MAX, "whole numbers from 0 to 255");
