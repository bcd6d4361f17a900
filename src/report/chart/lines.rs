//! Curves over two axes.

use super::axis::Axis;
use crate::report::page::legend;
use crate::report::{format, palette};
use maud::{Markup, Render, html};

/// A longer curve is drawn without a dot for each point.
const MOST_DOTS: usize = 40;

#[derive(Default)]
pub struct Lines {
    title: String,
    labels: [String; 2],
    log: [bool; 2],
    series: Vec<(String, Vec<[f64; 2]>)>,
    marks: Vec<(String, [f64; 2])>,
    levels: Vec<(String, f64)>,
}

impl Lines {
    pub fn new(title: impl Into<String>, x: impl Into<String>, y: impl Into<String>) -> Self {
        Self { title: title.into(), labels: [x.into(), y.into()], ..Self::default() }
    }

    /// A curve through `[x, y]` points. Those that are not finite are left out.
    pub fn series(
        mut self,
        name: impl Into<String>,
        points: impl IntoIterator<Item = [f64; 2]>,
    ) -> Self {
        self.series.push((name.into(), points.into_iter().collect()));
        self
    }

    /// Rings and labels a point, such as the chosen one.
    pub fn mark(mut self, label: impl Into<String>, point: [f64; 2]) -> Self {
        self.marks.push((label.into(), point));
        self
    }

    /// A dashed horizontal line, such as a threshold.
    pub fn reference(mut self, label: impl Into<String>, y: f64) -> Self {
        self.levels.push((label.into(), y));
        self
    }

    pub fn log_x(mut self) -> Self {
        self.log[0] = true;
        self
    }

    pub fn log_y(mut self) -> Self {
        self.log[1] = true;
        self
    }
}

impl Render for Lines {
    fn render(&self) -> Markup {
        let marks = self.marks.iter().map(|(_, point)| point);
        let points = self.series.iter().flat_map(|(_, points)| points).chain(marks);
        let levels = self.levels.iter().map(|&(_, level)| level);
        let across = Axis::over(points.clone().map(|point| point[0]), self.log[0], 0.04);
        let up = Axis::over(points.map(|point| point[1]).chain(levels), self.log[1], 0.08);
        let place = |&[x, y]: &[f64; 2]| {
            Some([across.at(x), up.at(y)]).filter(|place| place.iter().all(|v| v.is_finite()))
        };
        let down = |y: f64| format!("{:.2}%", 100.0 - y);
        let path = |points: &[[f64; 2]]| {
            points.iter().filter_map(place).map(|[x, y]| format!("{x},{} ", -y)).collect::<String>()
        };
        let gutter = up.ticks().map(|(_, label)| label.chars().count()).max().unwrap_or(0) + 1;
        let named = self.series.iter().enumerate().filter(|(_, (name, _))| !name.is_empty());
        html! {
            figure.lines {
                figcaption { (self.title) }
                .above { (self.labels[1]) }
                div style={ "margin-left:" (gutter) "ch" } {
                    svg role="img" aria-label=(self.title) {
                        @for (y, label) in up.ticks() {
                            line.grid x2="100%" y1=(down(y)) y2=(down(y)) {}
                            text x="-6" y=(down(y)) dy="4" text-anchor="end" { (label) }
                        }
                        @for (x, _) in across.ticks() { line.grid x1={ (x) "%" } x2={ (x) "%" } y2="100%" {} }
                        line.axis x2="100%" y1="100%" y2="100%" {}
                        @for (label, level) in self.levels.iter().filter(|(_, y)| up.at(*y).is_finite()) {
                            @let y = down(up.at(*level));
                            line.dashed x2="100%" y1=(y) y2=(y) {}
                            text.halo x="100%" y=(y) dy="-5" text-anchor="end" { (label) }
                        }
                        @for (index, (_, points)) in self.series.iter().enumerate() {
                            g color=(palette::hex(palette::class(index))) {
                                svg viewBox="0 -100 100 100" preserveAspectRatio="none" { polyline points=(path(points)) {} }
                                @for point in points.iter().filter(|_| points.len() <= MOST_DOTS) {
                                    @if let Some([x, y]) = place(point) {
                                        circle.dot cx={ (x) "%" } cy=(down(y)) r="3" {
                                            title { (format::number(point[0])) "; " (format::number(point[1])) }
                                        }
                                    }
                                }
                            }
                        }
                        @for (label, point) in &self.marks {
                            @if let Some([x, y]) = place(point) {
                                @let (dx, anchor) = if x > 60.0 { (-8, "end") } else { (8, "start") };
                                circle.ring cx={ (x) "%" } cy=(down(y)) r="7" {}
                                text.halo.strong x={ (x) "%" } y=(down(y)) dx=(dx) dy="-9" text-anchor=(anchor) { (label) }
                            }
                        }
                    }
                    (across.below(&self.labels[0]))
                }
                (legend(named.map(|(index, (name, _))| (name.as_str(), palette::class(index)))))
            }
        }
    }
}
