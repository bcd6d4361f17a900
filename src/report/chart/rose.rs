//! A rose of directions.

use crate::report::format;
use crate::report::palette::{self, Colour};
use maud::{Markup, Render, html};
use std::f64::consts::TAU;

const RADIUS: f64 = 100.0;

/// A petal's area, not its length, follows its share, so that the commonest direction is not overstated.
pub struct Rose {
    title: String,
    amounts: Vec<f64>,
    colour: Colour,
}

impl Rose {
    /// `amounts` are for two or more equal sectors, clockwise, the first centred on north.
    pub fn new(title: impl Into<String>, amounts: impl IntoIterator<Item = f64>) -> Self {
        Self {
            title: title.into(),
            amounts: amounts.into_iter().map(|v| if v.is_finite() { v } else { 0.0 }).collect(),
            colour: palette::class(0),
        }
    }

    pub fn colour(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }
}

/// The point at `radius`, so many `turns` clockwise from north.
fn point(radius: f64, turns: f64) -> [String; 2] {
    let (east, north) = (TAU * turns).sin_cos();
    [east, -north].map(|along| format!("{:.1}", radius * along))
}

impl Render for Rose {
    fn render(&self) -> Markup {
        let total: f64 = self.amounts.iter().sum();
        let largest = self.amounts.iter().copied().fold(0.0, f64::max);
        let petal = |sector: usize, amount: f64| {
            let radius = RADIUS * (amount / largest).sqrt();
            let [from, to] = [-0.5, 0.5].map(|side| {
                point(radius, (sector as f64 + side) / self.amounts.len() as f64).join(",")
            });
            format!("M0,0L{from}A{radius:.1},{radius:.1} 0 0 1 {to}Z")
        };
        html! {
            figure.rose {
                figcaption { (self.title) }
                svg viewBox="-125 -125 250 250" role="img" aria-label=(self.title) color=(palette::hex(self.colour)) {
                    @for (sector, &amount) in self.amounts.iter().enumerate().filter(|(_, amount)| **amount > 0.0) {
                        path.petal d=(petal(sector, amount)) { title { (format::percent(amount / total)) } }
                    }
                    @for share in [0.25f64, 1.0] {
                        @let [x, y] = point(RADIUS * share.sqrt(), 1.0 / 8.0);
                        circle.axis r=(RADIUS * share.sqrt()) {}
                        text.halo x=(x) y=(y) { (format::percent(share * largest / total)) }
                    }
                    @for (quarter, name) in ["N", "E", "S", "W"].into_iter().enumerate() {
                        @let [x, y] = point(RADIUS + 13.0, quarter as f64 / 4.0);
                        text.strong x=(x) y=(y) dy="4" text-anchor="middle" { (name) }
                    }
                }
            }
        }
    }
}
