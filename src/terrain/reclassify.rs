//! Values into classes.

use crate::grid::{Cell, Raster};

/// Class 1 below the first of the rising `breaks`, class 2 from it up to the next, and so on.
/// There are at most 253 breaks.
pub fn by_breaks<T: Cell>(values: &Raster<T>, breaks: &[f64]) -> Raster<u8> {
    // Rounded as the cells were, so that a cell of 0.1 is not below a break of 0.1.
    let breaks: Vec<f64> = breaks
        .iter()
        .map(|&value| if T::TYPE.is_float() { T::from_value(value).0.into() } else { value })
        .collect();
    values.derive(values.bands.clone(), move |values, _, out: &mut [u8]| {
        for (out, values) in out.chunks_mut(1024).zip(values.chunks(1024)) {
            out.fill(1);
            for &limit in &breaks {
                out.iter_mut()
                    .zip(values)
                    .for_each(|(class, &value)| *class += u8::from(value.into() >= limit));
            }
            out.iter_mut().zip(values).for_each(|(class, value)| {
                *class = if value.is_valid() { *class } else { u8::NODATA }
            });
        }
    })
}

/// The codes from `from[0]` to `from[1]` become `to`, which may be no data.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Recode {
    pub from: [i32; 2],
    pub to: i32,
}

/// The code that `rules` give: the first that applies counts, and without one the code stays.
pub fn recode(rules: &[Recode], code: i32) -> i32 {
    let rule =
        rules.iter().find(|rule| code.is_valid() && (rule.from[0]..=rule.from[1]).contains(&code));
    rule.map_or(code, |rule| rule.to)
}

pub fn by_rules(codes: &Raster<i32>, rules: &[Recode]) -> Raster<i32> {
    let rules = rules.to_vec();
    let usual: Vec<_> = (0..1024).map(|code| recode(&rules, code)).collect();
    codes.map(move |code| usual.get(code as usize).copied().unwrap_or_else(|| recode(&rules, code)))
}
