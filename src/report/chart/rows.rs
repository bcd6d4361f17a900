//! Charts with a named row for each group: bars and box plots.

use super::axis::Axis;
use crate::report::format;
use crate::report::palette::{self, Colour};
use maud::{Markup, Render, html};

struct Rows<T> {
    title: String,
    unit: String,
    rows: Vec<(String, T, Option<Colour>)>,
}

impl<T> Rows<T> {
    fn new(title: String, unit: String) -> Self {
        Self { title, unit, rows: Vec::new() }
    }

    /// `draw` fills one row's strip.
    fn figure(&self, class: &str, axis: &Axis, draw: impl Fn(&T) -> Markup) -> Markup {
        html! {
            figure class=(class) {
                figcaption { (self.title) }
                .rows.dense[self.rows.len() > 12] {
                    @for (name, value, colour) in &self.rows {
                        span title=(name) { (name) }
                        svg color=(palette::hex(colour.unwrap_or(palette::class(0)))) {
                            @for (x, _) in axis.ticks() { (upright("grid", x)) }
                            (draw(value))
                        }
                    }
                    (axis.below(&self.unit))
                }
            }
        }
    }
}

fn upright(class: &str, x: f64) -> Markup {
    html! { line class=(class) x1={ (x) "%" } x2={ (x) "%" } y2="100%" {} }
}

/// A rectangle between two places on the axis, `height` percent of its row high.
fn span(class: &str, [from, to]: [f64; 2], height: u32) -> Markup {
    let width = format!("{:.2}%", (to - from).abs());
    html! {
        rect class=(class) x={ (from.min(to)) "%" } width=(width) y={ (50 - height / 2) "%" } height={ (height) "%" } {}
    }
}

/// Horizontal bars from zero, each with its value.
pub struct Bars(Rows<f64>);

impl Bars {
    pub fn new(title: impl Into<String>, unit: impl Into<String>) -> Self {
        Self(Rows::new(title.into(), unit.into()))
    }

    pub fn bar(mut self, name: impl Into<String>, value: f64, colour: Option<Colour>) -> Self {
        self.0.rows.push((name.into(), value, colour));
        self
    }
}

impl Render for Bars {
    fn render(&self) -> Markup {
        let values = self.0.rows.iter().map(|row| row.1);
        let axis = Axis::over(values.clone().chain([0.0]), false, 0.0);
        let counts = values.clone().all(|value| value.fract() == 0.0);
        self.0.figure("bars", &axis, |&value| {
            let ends = [axis.at(0.0), axis.at(if value.is_finite() { value } else { 0.0 })];
            html! {
                (span("bar", ends, 70))
                text x={ (ends[0].max(ends[1])) "%" } y="50%" dx="5" dy="4" {
                    (if counts { format::fixed(value, 0) } else { format::number(value) })
                }
            }
        })
    }
}

/// The 5th, 25th, 50th, 75th and 95th percentiles of some values.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spread(pub [f64; 5]);

impl Spread {
    /// Of the finite ones of `values`, interpolated between ranks; NaN if there are none.
    pub fn of(values: impl IntoIterator<Item = impl Into<f64>>) -> Self {
        let mut values: Vec<f64> = values.into_iter().map(Into::into).collect();
        values.retain(|value| value.is_finite());
        values.sort_unstable_by(f64::total_cmp);
        let Some(last) = values.len().checked_sub(1) else { return Self([f64::NAN; 5]) };
        Self([0.05, 0.25, 0.5, 0.75, 0.95].map(|share| {
            let rank = share * last as f64;
            let [below, above] = [rank.floor(), rank.ceil()].map(|rank| values[rank as usize]);
            below + (above - below) * rank.fract()
        }))
    }
}

/// Box plots of one measurement: a row for each group, over a band for the whole's middle half.
/// Whiskers reach the 5th and 95th percentiles.
pub struct Boxes {
    rows: Rows<Spread>,
    whole: Spread,
}

impl Boxes {
    pub fn new(title: impl Into<String>, unit: impl Into<String>, whole: Spread) -> Self {
        let mut rows = Rows::new(title.into(), unit.into());
        rows.rows.push(("All".into(), whole, Some([170, 176, 182])));
        Self { rows, whole }
    }

    pub fn group(
        mut self,
        name: impl Into<String>,
        spread: Spread,
        colour: Option<Colour>,
    ) -> Self {
        self.rows.rows.push((name.into(), spread, colour));
        self
    }
}

impl Render for Boxes {
    fn render(&self) -> Markup {
        let axis = Axis::over(self.rows.rows.iter().flat_map(|row| row.1.0), false, 0.02);
        let places = |spread: &Spread| {
            Some(spread.0.map(|value| axis.at(value)))
                .filter(|all| all.iter().all(|x| x.is_finite()))
        };
        self.rows.figure("boxes", &axis, |spread| {
            html! {
                @if let Some([_, lower, median, upper, _]) = places(&self.whole) {
                    (span("whole", [lower, upper], 100))
                    (upright("axis", median))
                }
                @if let Some([least, lower, median, upper, most]) = places(spread) {
                    title { (spread.0.map(format::number).join("; ")) }
                    line.whisker x1={ (least) "%" } x2={ (most) "%" } y1="50%" y2="50%" {}
                    (span("bar", [lower, upper], 70))
                    line.median x1={ (median) "%" } x2={ (median) "%" } y1="15%" y2="85%" {}
                }
            }
        })
    }
}
