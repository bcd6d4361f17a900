//! An axis: where values fall on it, and its ticks.

use crate::report::format;
use maud::{Markup, html};

pub struct Axis {
    /// After the logarithm, if there is one.
    range: [f64; 2],
    log: bool,
    ticks: Vec<f64>,
}

/// The largest of 1, 2 and 5 times a power of ten that is at most `value`.
pub fn round_below(value: f64) -> f64 {
    let power = 10f64.powf(value.log10().floor());
    [5.0, 2.0].into_iter().find(|factor| factor * power <= value).unwrap_or(1.0) * power
}

impl Axis {
    /// An axis that holds those of `values` that it can show, with `margin` of their range to spare.
    pub fn over(values: impl IntoIterator<Item = f64>, log: bool, margin: f64) -> Self {
        let (mut low, mut high, mut whole) = (f64::INFINITY, f64::NEG_INFINITY, !log);
        for value in values.into_iter().map(|value| if log { value.log10() } else { value }) {
            if value.is_finite() {
                (low, high, whole) =
                    (low.min(value), high.max(value), whole && value.fract() == 0.0);
            }
        }
        if low > high {
            (low, high) = (0.0, 1.0);
        } else if high - low <= 1e-9 * high.abs() {
            let room = if low == 0.0 { 1.0 } else { 0.1 * low.abs() };
            (low, high) = (low - if low == 0.0 { 0.0 } else { room }, high + room);
        }
        let range = [low - margin * (high - low), high + margin * (high - low)];
        let ticks = match log {
            true if range[1] - range[0] >= 1.0 => log_ticks(range),
            true => linear_ticks(range.map(|end| 10f64.powf(end)), false),
            false => linear_ticks(range, whole),
        };
        Self { range, log, ticks }
    }

    /// How far along `value` lies, in percent; not finite if the axis cannot show it.
    pub fn at(&self, value: f64) -> f64 {
        let value = if self.log { value.log10() } else { value };
        (1e4 * (value - self.range[0]) / (self.range[1] - self.range[0])).round() / 100.0
    }

    /// Each tick's place and label.
    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        self.ticks.iter().map(|&tick| (self.at(tick), format::round(tick)))
    }

    /// The labels and title under a chart.
    pub fn below(&self, title: &str) -> Markup {
        html! {
            .below {
                .ticks { @for (x, label) in self.ticks() { span style={ "left:" (x) "%" } { (label) } } }
                (title)
            }
        }
    }
}

fn linear_ticks([low, high]: [f64; 2], whole: bool) -> Vec<f64> {
    let step = round_below((high - low) / 2.4).max(if whole { 1.0 } else { 0.0 });
    let steps = (low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64;
    steps.map(|count| count as f64 * step).collect()
}

fn log_ticks([low, high]: [f64; 2]) -> Vec<f64> {
    let factors: &[f64] = if high - low < 2.2 { &[1.0, 2.0, 5.0] } else { &[1.0] };
    let powers = (low.floor() as i32..=high as i32).step_by(1 + (high - low) as usize / 6);
    let ticks =
        powers.flat_map(|power| factors.iter().map(move |factor| factor * 10f64.powi(power)));
    ticks.filter(|tick| (low..=high).contains(&tick.log10())).collect()
}
