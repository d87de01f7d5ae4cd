//! A row's top-down classes as one stacked bar.

use ratatui::layout::Rect;

use crate::tui::canvas::{Canvas, Cut};
use crate::tui::state::{ShownFrame, TableIndex};

/// Each class's metric, its word in the legend, and its pattern where there is no colour.
const CLASSES: [(&str, &str, char); 5] = [
    ("retiring", "retiring", '█'),
    ("frontend_bound", "front end", '░'),
    ("bad_speculation", "bad spec", '▒'),
    ("backend_bound", "back end", '▓'),
    ("smt_contention", "SMT", '─'),
];

/// The columns of the classes. Only some CPUs have the last.
#[derive(Clone, Copy)]
pub struct Bar([Option<usize>; 5]);

impl Bar {
    pub fn of(table_index: &TableIndex) -> Option<Self> {
        let columns = CLASSES.map(|(name, ..)| table_index.find_column(name));
        columns[..4]
            .iter()
            .all(Option::is_some)
            .then_some(Self(columns))
    }

    pub fn shows(self, column: usize) -> bool {
        self.0.contains(&Some(column))
    }

    fn pattern(canvas: &Canvas, class: usize) -> char {
        if canvas.theme.has_colour() && !canvas.theme.is_ascii {
            '▇'
        } else {
            CLASSES[class].2
        }
    }

    /// A bar with any part in doubt stays empty.
    pub fn draw(self, moment: &ShownFrame, row: usize, canvas: &mut Canvas, mut area: Rect) {
        let cells = self.0.map(|column| Some(moment.cell(row, column?)));
        if !cells.iter().flatten().all(|cell| cell.is_plain()) {
            return;
        }
        let shares = cells.map(|cell| cell.and_then(|cell| cell.value.ok()).unwrap_or(0.0));
        let scale = f64::from(area.width) / shares.iter().sum::<f64>().max(1.0);
        let (start, mut sum) = (area.x, 0.0);
        for (class, share) in shares.into_iter().enumerate() {
            sum += share;
            let part = area.cut_left(((sum * scale).round() as u16).saturating_sub(area.x - start));
            canvas.fill(
                part,
                Self::pattern(canvas, class),
                canvas.theme.classes[class],
            );
        }
    }

    pub fn legend(self, canvas: &mut Canvas, line: &mut Rect) {
        for (class, (_, word, _)) in CLASSES
            .iter()
            .enumerate()
            .rev()
            .filter(|&(class, _)| self.0[class].is_some())
        {
            canvas.text_right(line, &format!(" {word} "), canvas.theme.faint);
            canvas.text_right(
                line,
                &format!(" {}", Self::pattern(canvas, class)),
                canvas.theme.classes[class],
            );
        }
    }
}
