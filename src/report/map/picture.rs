//! A drawn map on the page: its images, scale bars and key.

use crate::grid::{Class, Grid, Window};
use crate::job::{Error, Result};
use crate::report::chart::round_below;
use crate::report::format;
use crate::report::page::legend;
use crate::report::palette::{Colour, Ramp, hex};
use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, PreEscaped, Render, html};

/// A legend of more classes than this helps nobody.
const LONGEST_LEGEND: usize = 128;

/// In the order of the grid's cells.
pub struct Pixels {
    pub width: usize,
    pub colours: Vec<Colour>,
    /// How many levels were too fine to outline.
    pub hidden_levels: usize,
}

pub struct Key {
    pub classes: Vec<Class>,
    pub ramp: Option<(String, Ramp, [f32; 2])>,
}

/// One image, turned so that it is no mirror image and north is as nearly up as its rows allow.
pub struct View {
    png: String,
    window: Window,
    /// Whether columns, and rows, are shown last first.
    reversed: [bool; 2],
    /// Width and height on the ground.
    metres: [f64; 2],
    has_crs: bool,
    /// Degrees clockwise from up.
    north: f64,
    enlarged: bool,
    hidden_levels: usize,
}

impl View {
    pub fn new(grid: &Grid, window: Window, pixels: Pixels) -> Result<Self> {
        let Pixels { width, mut colours, hidden_levels } = pixels;
        let middle = window.y + window.height / 2;
        let ([across, down], cell) = (grid.steps(middle), grid.cell_size(middle));
        let upside_down = down[1] > 0.0;
        let reversed = [upside_down != (grid.determinant() > 0.0), upside_down];
        if upside_down {
            colours.reverse();
        }
        if reversed[0] != upside_down {
            colours.chunks_mut(width).for_each(<[_]>::reverse);
        }
        let rightward = across[1] / cell[0] * if reversed[0] { -1.0 } else { 1.0 };
        let png = encode(width, &colours).map_err(|cause| Error::Internal(cause.to_string()))?;
        Ok(Self {
            png: BASE64_STANDARD.encode(png),
            window,
            reversed,
            metres: [cell[0] * window.width as f64, cell[1] * window.height as f64],
            has_crs: grid.crs.is_some(),
            north: rightward.atan2(down[1].abs() / cell[1]).to_degrees(),
            enlarged: width < 400,
            hidden_levels,
        })
    }

    /// The style that lays a box over `part`.
    fn locate(&self, part: Window) -> String {
        let share = |cells: usize, of: usize| 100.0 * cells as f64 / of as f64;
        let (width, height) = (self.window.width, self.window.height);
        let (x, y) = (share(part.x, width), share(part.y, height));
        let from_x = if self.reversed[0] { "right" } else { "left" };
        let from_y = if self.reversed[1] { "bottom" } else { "top" };
        let (width, height) = (share(part.width, width), share(part.height, height));
        format!("{from_x}:{x:.2}%;{from_y}:{y:.2}%;width:{width:.2}%;height:{height:.2}%")
    }

    fn markup(&self, description: &str, detail: Option<&View>) -> Markup {
        let bar = round_below(self.metres[0] / 4.0);
        let length = match bar {
            _ if !self.has_crs => format!("{} map units", format::round(bar)),
            1000.0.. => format!("{} km", format::round(bar / 1000.0)),
            _ => format!("{} m", format::round(bar)),
        };
        html! {
            .view style=(format!("--aspect:{:.5}", self.metres[0] / self.metres[1])) {
                .sheet {
                    img.enlarged[self.enlarged] alt=(description) src={ "data:image/png;base64," (PreEscaped(&self.png)) };
                    @if let Some(detail) = detail { .locator style=(self.locate(detail.window)) {} }
                }
                .scale {
                    i style=(format!("width:{:.2}%", 100.0 * bar / self.metres[0])) {}
                    (length)
                    @if self.has_crs { strong { "N " span style=(format!("rotate:{:.0}deg", self.north)) { "↑" } } }
                }
            }
        }
    }
}

fn encode(width: usize, colours: &[Colour]) -> std::result::Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, (colours.len() / width) as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(colours.as_flattened())?;
    writer.finish()?;
    Ok(bytes)
}

/// What [`super::Map::draw`] gives, to be added to a report.
pub struct Picture {
    pub(super) caption: String,
    pub(super) overview: View,
    pub(super) detail: Option<View>,
    pub(super) key: Key,
}

impl Render for Picture {
    fn render(&self) -> Markup {
        let Key { classes, ramp } = &self.key;
        html! {
            figure.map {
                figcaption { (self.caption) }
                (self.overview.markup(&self.caption, self.detail.as_ref()))
                @if classes.len() <= LONGEST_LEGEND {
                    (legend(classes.iter().map(|class| (class.name.as_str(), class.colour))))
                }
                @if let Some((label, ramp, [low, high])) = ramp {
                    .legend.ramp {
                        (label)
                        span {
                            (format::number((*low).into()))
                            i style={ "background:linear-gradient(90deg," (ramp.stops().map(hex).join(",")) ")" } {}
                            (format::number((*high).into()))
                        }
                    }
                }
                @if self.overview.hidden_levels > 0 { p.aside { "Outlines too fine for this scale are left out." } }
            }
            @if let Some(detail) = &self.detail {
                figure.map {
                    figcaption { "The framed part, at full resolution" }
                    (detail.markup("Detail", None))
                }
            }
        }
    }
}
