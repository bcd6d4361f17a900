//! Tables. A column that holds numbers is aligned to the right, with its heading.

use super::page::swatch;
use super::{format, palette};
use crate::grid::Class;
use maud::{Markup, Render, html};

/// What one cell of a table shows.
#[derive(Debug, Clone, Default)]
pub struct Value {
    pub(super) text: String,
    numeric: bool,
    strong: bool,
    swatch: Option<[u8; 3]>,
    heat: f64,
}

impl Value {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// A class's colour and name, or its code if `legend` lacks it.
    pub fn class(legend: &[Class], code: i32) -> Self {
        let class = legend.iter().find(|class| class.code == code);
        class.map_or_else(
            || Self::text(code.to_string()),
            |class| Self::text(&class.name).swatch(class.colour),
        )
    }

    /// A number that is already formatted.
    pub fn figure(text: String) -> Self {
        Self { numeric: true, ..Self::text(text) }
    }

    pub fn number(value: f64, decimals: usize) -> Self {
        Self::figure(format::fixed(value, decimals))
    }

    pub fn count(count: usize) -> Self {
        Self::figure(format::count(count))
    }

    /// A share from 0 to 1.
    pub fn percent(share: f64) -> Self {
        Self::figure(format::percent(share))
    }

    pub fn swatch(self, colour: [u8; 3]) -> Self {
        Self { swatch: Some(colour), ..self }
    }

    /// Shades the cell: deep blue at 1, not at all at 0, and deep orange at -1.
    pub fn heat(self, heat: f64) -> Self {
        Self { heat: heat.clamp(-1.0, 1.0), ..self }
    }

    pub fn strong(self) -> Self {
        Self { strong: true, ..self }
    }
}

impl Render for Value {
    fn render(&self) -> Markup {
        let shade = (self.heat.abs() > 0.0).then(|| {
            let deep = if self.heat > 0.0 { [96, 160, 214] } else { [236, 148, 84] };
            format!(
                "background:{}",
                palette::hex(palette::mix([255; 3], deep, self.heat.abs() as f32))
            )
        });
        html! {
            td.number[self.numeric].strong[self.strong] style=[shade] {
                @if let Some(colour) = self.swatch { (swatch(colour)) }
                (self.text)
            }
        }
    }
}

pub struct Table {
    caption: Option<String>,
    headings: Vec<String>,
    rows: Vec<Vec<Value>>,
}

impl Table {
    pub fn new(headings: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let headings = headings.into_iter().map(Into::into).collect();
        Self { caption: None, headings, rows: Vec::new() }
    }

    /// A title above the table.
    pub fn caption(self, caption: impl Into<String>) -> Self {
        Self { caption: Some(caption.into()), ..self }
    }

    pub fn row(&mut self, values: impl IntoIterator<Item = Value>) -> &mut Self {
        self.rows.push(values.into_iter().collect());
        self
    }

    fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| row.get(column).is_some_and(|value| value.numeric))
    }

    /// The table as lines of text, for a note on the terminal.
    pub fn plain(&self) -> String {
        let mut lines = vec![String::new(); 1 + self.rows.len()];
        for (column, heading) in self.headings.iter().enumerate() {
            let cells = self.rows.iter().map(|row| row.get(column).map_or("", |value| &value.text));
            let (cells, right) =
                ([heading.as_str()].into_iter().chain(cells), self.is_numeric(column));
            let width = cells.clone().map(|text| text.chars().count()).max().unwrap_or(0).min(60);
            for (line, text) in lines.iter_mut().zip(cells) {
                *line +=
                    &if right { format!("{text:>width$}  ") } else { format!("{text:width$}  ") };
            }
        }
        lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
    }
}

impl Render for Table {
    fn render(&self) -> Markup {
        html! {
            figure.table.dense[self.headings.len() > 10] {
                @if let Some(caption) = &self.caption { figcaption { (caption) } }
                .scroll { table {
                    thead { tr {
                        @for (column, heading) in self.headings.iter().enumerate() {
                            th.number[self.is_numeric(column)] scope="col" { (heading) }
                        }
                    } }
                    tbody { @for row in &self.rows { tr { @for value in row { (value) } } } }
                } }
            }
        }
    }
}
