//! Elementary functions without branches or calls, so that loops over them use vector instructions.
//! They are exact to a few units in the last place, and the same on every machine.

use std::f32::consts::{FRAC_PI_2, LN_2, LOG2_E, PI, SQRT_2};

#[inline(always)]
fn polynomial<const N: usize>(x: f32, highest_first: [f32; N]) -> f32 {
    let mut sum = highest_first[0];
    for coefficient in &highest_first[1..] {
        sum = sum * x + coefficient;
    }
    sum
}

/// The angle of (`x`, `y`) from the x axis, from 0 to π/2. Neither may be negative; NaN if both are 0.
#[inline(always)]
pub fn quarter_angle(y: f32, x: f32) -> f32 {
    // Abramowitz and Stegun, 4.4.49.
    const SERIES: [f32; 9] = [
        0.002_866_225_7,
        -0.016_165_737,
        0.042_909_615,
        -0.075_289_64,
        0.106_562_64,
        -0.142_089,
        0.199_935_51,
        -0.333_331_45,
        1.0,
    ];
    let steep = y > x;
    let ratio = if steep { x } else { y } / if steep { y } else { x };
    let angle = ratio * polynomial(ratio * ratio, SERIES);
    if steep { FRAC_PI_2 - angle } else { angle }
}

/// Degrees clockwise from north, from 0 up to 360; NaN without a direction.
#[inline(always)]
pub fn bearing(east: f32, north: f32) -> f32 {
    let angle = quarter_angle(east.abs(), north.abs());
    let angle = if north < 0.0 { PI - angle } else { angle }.to_degrees();
    let angle = if east < 0.0 { 360.0 - angle } else { angle };
    if angle >= 360.0 { 0.0 } else { angle }
}

/// For positive normal numbers, and NaN.
#[inline(always)]
pub fn ln(value: f32) -> f32 {
    let exponent = (value.to_bits().wrapping_sub((SQRT_2 / 2.0).to_bits()) as i32) >> 23;
    let near_one = f32::from_bits(value.to_bits().wrapping_sub((exponent << 23) as u32));
    let s = (near_one - 1.0) / (near_one + 1.0);
    let result = exponent as f32 * LN_2
        + s * polynomial(s * s, [2.0 / 9.0, 2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0]);
    if value.is_nan() { value } else { result }
}

/// For values within ±80, and NaN.
#[inline(always)]
pub fn exp(value: f32) -> f32 {
    // Adding this leaves the nearest whole number in the low bits.
    const ROUND: f32 = 12_582_912.0;
    let shifted = value * LOG2_E + ROUND;
    let rest = value - (shifted - ROUND) * LN_2;
    let series = polynomial(rest, [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0]);
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_agree_with_the_standard_library() {
        for step in 0..3600 {
            let degrees = f64::from(step) / 10.0;
            let (east, north) = degrees.to_radians().sin_cos();
            assert!(
                (f64::from(bearing(east as f32 * 3.0, north as f32 * 3.0)) - degrees).abs() < 1e-4,
                "{degrees}"
            );
            let power = step as f32 / 90.0 - 20.0;
            assert!((exp(power) / power.exp() - 1.0).abs() < 3e-6, "{power}");
            assert!((ln(power.exp()) - power).abs() < 3e-6, "{power}");
        }
        assert!(bearing(0.0, 0.0).is_nan() && ln(f32::NAN).is_nan() && exp(f32::NAN).is_nan());
    }
}
