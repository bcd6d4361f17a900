//! Numbers as people and spreadsheets write them.

use crate::grid::Column;

/// One column while it is read. Only its end shows what its decimal mark is.
#[derive(Default)]
pub struct Cells {
    /// With decimal points, and with decimal commas.
    pub values: Vec<[f64; 2]>,
    pub numbers: usize,
    pub texts: usize,
    /// The row and text of the first cell that is no number, of the first that needs each decimal
    /// mark, and of the first with a comma that could be either.
    text: Option<(usize, String)>,
    pub needs: [Option<(usize, String)>; 2],
    unclear: Option<(usize, String)>,
}

impl Cells {
    pub fn extend(&mut self, column: &Column) {
        match column {
            Column::Real(values) => values.iter().for_each(|&value| self.push(value)),
            Column::Integer(values) => {
                values.iter().for_each(|value| self.push(value.map_or(f64::NAN, |v| v as f64)));
            }
            Column::Text(values) => {
                values.iter().for_each(|text| self.push_text(text.as_deref().unwrap_or_default()));
            }
        }
    }

    fn push(&mut self, value: f64) {
        self.numbers += usize::from(value.is_finite());
        self.values.push([if value.is_finite() { value } else { f64::NAN }; 2]);
    }

    fn push_text(&mut self, text: &str) {
        let row = self.values.len();
        let remember = |first: &mut Option<_>| _ = first.get_or_insert_with(|| (row, text.into()));
        match read(text) {
            Reading::Empty => self.push(f64::NAN),
            Reading::Text => {
                remember(&mut self.text);
                self.texts += 1;
                self.push(f64::NAN);
            }
            Reading::Number([point, comma]) => {
                if point.is_nan() || comma.is_nan() {
                    remember(&mut self.needs[usize::from(point.is_nan())]);
                } else if text.contains(',') {
                    remember(&mut self.unclear);
                }
                self.numbers += 1;
                self.values.push([point, comma]);
            }
        }
    }

    /// Which reading is meant: the column's own, or else the one that the `table` shows.
    /// If none is, the cell at fault and what is wrong with it.
    pub fn mark(&self, table: [bool; 2]) -> Result<usize, (&(usize, String), String)> {
        if let Some(cell) = &self.text {
            let fix = "correct or empty it, keep only the column names above the values, \
                       or choose other columns with --fields";
            return Err((cell, format!("is not a number; {fix}")));
        }
        match (&self.needs, table, &self.unclear) {
            ([Some((_, point)), Some(comma)], ..) => {
                Err((comma, format!("has a decimal comma, and '{point}' a point; use one of them")))
            }
            ([None, Some(_)], ..) | ([None, None], [false, true], _) => Ok(1),
            ([None, None], [false, false] | [true, true], Some(cell)) => Err((
                cell,
                "may have a decimal comma or a thousands comma; write it with a point or without"
                    .into(),
            )),
            _ => Ok(0),
        }
    }
}

/// What a cell of text holds.
#[derive(Debug, PartialEq)]
enum Reading {
    Empty,
    /// Its value if decimals follow a point, and if they follow a comma; NaN where it cannot be so.
    Number([f64; 2]),
    Text,
}

fn read(text: &str) -> Reading {
    const MISSING: [&str; 6] = ["", "NA", "N/A", "#N/A", "NaN", "NULL"];
    let text = text.trim();
    if MISSING.iter().any(|word| word.eq_ignore_ascii_case(text)) {
        return Reading::Empty;
    }
    match [('.', ','), (',', '.')].map(|(decimal, group)| parse(text, decimal, group)) {
        [None, None] => Reading::Text,
        values => Reading::Number(values.map(|value| value.unwrap_or(f64::NAN))),
    }
}

fn parse(text: &str, decimal: char, group: char) -> Option<f64> {
    let digits = text.strip_prefix(['-', '−', '+']).unwrap_or(text);
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    let marks = [group, ' ', '\u{a0}', '\u{202f}', '\'', '’'];
    let size: f64 = if let Some((first, rest)) = whole.split_once(marks) {
        let thousands = (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && rest.split(marks).all(|group| group.len() == 3);
        thousands.then(|| format!("{}.{fraction}", whole.replace(marks, "")).parse().ok())??
    } else if decimal == '.' {
        digits.parse().ok()?
    } else {
        digits.replace(decimal, ".").parse().ok()?
    };
    let plain = size.is_finite() && !digits.starts_with(['-', '+']);
    plain.then_some(if text.starts_with(['-', '−']) { -size } else { size })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_read_in_each_way_that_it_can_be_meant() {
        let readings = |text| [parse(text, '.', ','), parse(text, ',', '.')];
        assert_eq!(readings("−12"), [Some(-12.0); 2]);
        assert_eq!(readings("1,234"), [Some(1234.0), Some(1.234)]);
        assert_eq!(readings("0.125"), [Some(0.125), None]);
        assert_eq!(readings("1,234.5"), [Some(1234.5), None]);
        assert_eq!(readings("-1 234,5"), [None, Some(-1234.5)]);
        assert_eq!(readings("2,5E-1"), [None, Some(0.25)]);
        for text in ["1,2,3", "1.2.3", "--1", "inf", "1e999", "12%", "-", "2020-01-02"] {
            assert_eq!(read(text), Reading::Text, "{text}");
        }
    }
}
