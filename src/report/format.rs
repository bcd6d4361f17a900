//! Numbers as people read them. What is not a number shows as a dash.

const UNKNOWN: &str = "–";

/// "−1,234.50", with so many decimals.
pub fn fixed(value: f64, decimals: usize) -> String {
    if !value.is_finite() {
        return UNKNOWN.into();
    }
    let digits = format!("{:.decimals$}", value.abs());
    let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
    let groups: Vec<_> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    let negative = value < 0.0 && digits.contains(|digit| ('1'..='9').contains(&digit));
    format!("{}{}{fraction}", if negative { "−" } else { "" }, groups.join(","))
}

/// "1,234".
pub fn count(count: usize) -> String {
    fixed(count as f64, 0)
}

/// "87.5%" for 0.875.
pub fn percent(share: f64) -> String {
    fixed(100.0 * share, 1) + if share.is_finite() { "%" } else { "" }
}

/// The decimals that give `value` three significant digits.
pub fn decimals(value: f64) -> usize {
    if value.is_normal() {
        (2.0 - value.abs().log10().floor()).clamp(0.0, 12.0) as usize
    } else {
        0
    }
}

/// Three significant digits, or all those before the point.
pub fn number(value: f64) -> String {
    fixed(value, decimals(value))
}

/// The unit that suits areas of up to `largest` square metres, and its size in square metres.
pub fn area_unit(largest: f64) -> (&'static str, f64) {
    match largest {
        1e7.. => ("km²", 1e6),
        1e4.. => ("ha", 1e4),
        _ => ("m²", 1.0),
    }
}

/// "12.3 ha" for 123,000 square metres.
pub fn area(square_metres: f64) -> String {
    let (unit, size) = area_unit(square_metres);
    format!("{} {unit}", number(square_metres / size))
}

/// A round number, such as an axis' tick, with only the decimals that it needs.
pub(super) fn round(value: f64) -> String {
    if value != 0.0 && !(1e-4..1e7).contains(&value.abs()) {
        return format!("{:e}", value as f32).replace('-', "−");
    }
    fixed(value, 8).trim_end_matches('0').trim_end_matches('.').into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_grouped_and_zero_has_no_sign() {
        assert_eq!(fixed(-1234567.891, 2), "−1,234,567.89");
        assert_eq!(fixed(-0.0001, 2), "0.00");
        assert_eq!([number(0.012345), number(12345.6)], ["0.0123", "12,346"]);
        assert_eq!([percent(0.875), percent(f64::NAN)], ["87.5%", "–"]);
        assert_eq!([area(123e3), area(45.6e6)], ["12.3 ha", "45.6 km²"]);
        assert_eq!([round(0.1 + 0.2), round(2000.0), round(0.0)], ["0.3", "2,000", "0"]);
    }
}
