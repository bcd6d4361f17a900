//! A confusion matrix and its measures, as every report shows them.

use super::{Report, Table, Value, format};
use crate::assess::Confusion;
use crate::grid::Class;

/// With more classes, a matrix cannot be read.
const WIDEST_MATRIX: usize = 50;
/// With more classes, its columns are headed by codes, not names.
const NAMED_COLUMNS: usize = 8;

/// What the amounts of a confusion matrix are.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Amount {
    SquareMetres,
    /// Of "points", "objects" or the like.
    Count(&'static str),
}

pub struct Accuracy<'a> {
    pub confusion: &'a Confusion,
    /// A class that it lacks is shown by its code.
    pub legend: &'a [Class],
    pub amount: Amount,
}

impl Accuracy<'_> {
    /// The headline figures.
    pub fn figures(&self) -> [(&'static str, String); 3] {
        [
            ("Overall accuracy", format::percent(self.confusion.overall_accuracy())),
            ("Kappa", format::fixed(self.confusion.kappa(), 3)),
            ("Mean F1", format::fixed(self.confusion.mean_f1(), 3)),
        ]
    }

    /// Adds the table of classes and the matrix, with a word on how to read them.
    pub fn write(&self, report: &mut Report) {
        report.text(
            "Producer's accuracy (recall) is the share of a reference class that the map found. \
             User's accuracy (precision) is the share of a mapped class that is right. \
             F1 is their harmonic mean.",
        );
        report.add(self.classes());
        self.write_matrix(report);
    }

    /// The measures of each class.
    pub fn classes(&self) -> Table {
        let (unit, show) = self.unit();
        let (reference, mapped) = (format!("Reference ({unit})"), format!("Mapped ({unit})"));
        let mut table =
            Table::new(["Class", &reference, &mapped, "Producer's", "User's", "F1", "IoU"]);
        for (index, &code) in self.confusion.codes.iter().enumerate() {
            let class = self.confusion.class(index);
            table.row([
                Value::class(self.legend, code),
                show(self.confusion.in_reference(index)),
                show(self.confusion.in_map(index)),
                Value::percent(class.recall),
                Value::percent(class.precision),
                Value::number(class.f1, 3).strong(),
                Value::number(class.iou, 3),
            ]);
        }
        table
    }

    /// Adds the matrix alone. Each cell is shaded by its share of its row.
    pub fn write_matrix(&self, report: &mut Report) {
        let (confusion, (unit, show)) = (self.confusion, self.unit());
        if confusion.codes.len() > WIDEST_MATRIX {
            report.text(format!(
                "A confusion matrix of {} classes is too large to show.",
                confusion.codes.len()
            ));
            return;
        }
        let named = confusion.codes.len() <= NAMED_COLUMNS;
        let name = |code: i32| Value::class(self.legend, code);
        let columns = confusion
            .codes
            .iter()
            .map(|&code| if named { name(code).text } else { code.to_string() });
        let headings = ["Reference\u{a0}↓ Map\u{a0}→".into()]
            .into_iter()
            .chain(columns)
            .chain(["Total".into()]);
        let mut table = Table::new(headings).caption(format!("Confusion matrix, in {unit}"));
        for (index, (row, &code)) in confusion.rows.iter().zip(&confusion.codes).enumerate() {
            let (total, mut first) = (confusion.in_reference(index), name(code));
            if !named && first.text != code.to_string() {
                first.text = format!("{code} {}", first.text);
            }
            let cells = row.iter().enumerate().map(|(column, &amount)| match amount / total {
                _ if amount == 0.0 => Value::figure("·".into()),
                share if column == index => show(amount).heat(share).strong(),
                // Errors are mostly small shares, which would not show.
                share => show(amount).heat(-share.sqrt()),
            });
            table.row([first].into_iter().chain(cells).chain([show(total)]));
        }
        let totals = (0..confusion.codes.len()).map(|index| confusion.in_map(index));
        table.row(
            [Value::text("Total")].into_iter().chain(totals.chain([confusion.total()]).map(&show)),
        );
        report.add(table);
    }

    /// The unit's name, and how an amount is shown in it.
    fn unit(&self) -> (&'static str, impl Fn(f64) -> Value) {
        let typical = self.confusion.total() / self.confusion.codes.len() as f64;
        let ((name, size), decimals) = match self.amount {
            Amount::Count(name) => ((name, 1.0), 0),
            Amount::SquareMetres => {
                let unit = format::area_unit(typical / 10.0);
                (unit, format::decimals(typical / unit.1 / 10.0))
            }
        };
        (name, move |amount: f64| Value::number(amount / size, decimals))
    }
}
