//! A row's top-down classes as one stacked bar.

use ratatui::layout::Rect;

use crate::tui::canvas::{Canvas, Cut};
use crate::tui::state::{Moment, Sheet};

/// Each class's metric, its word in the legend, and its pattern where there is no colour.
const CLASSES: [(&str, &str, char); 4] = [
    ("retiring", "retiring", '█'),
    ("frontend_bound", "front end", '░'),
    ("bad_speculation", "bad spec", '▒'),
    ("backend_bound", "back end", '▓'),
];

/// The columns of the classes.
#[derive(Clone, Copy)]
pub struct Bar(pub [usize; 4]);

impl Bar {
    pub fn of(sheet: &Sheet) -> Option<Self> {
        let [a, b, c, d] = CLASSES.map(|(name, ..)| sheet.find_column(name));
        Some(Self([a?, b?, c?, d?]))
    }

    fn pattern(canvas: &Canvas, class: usize) -> char {
        if canvas.theme.has_colour() && !canvas.theme.is_ascii { '▇' } else { CLASSES[class].2 }
    }

    /// What the classes leave, such as the other thread's slots, stays empty. So does a bar in doubt.
    pub fn draw(self, moment: &Moment, row: usize, canvas: &mut Canvas, mut area: Rect) {
        let cells = self.0.map(|column| moment.cell(row, column));
        if !cells.iter().all(|cell| cell.is_plain()) {
            return;
        }
        let shares = cells.map(|cell| cell.value.unwrap_or(0.0));
        let scale = f64::from(area.width) / shares.iter().sum::<f64>().max(1.0);
        let (start, mut sum) = (area.x, 0.0);
        for (class, share) in shares.into_iter().enumerate() {
            sum += share;
            let part = area.cut_left(((sum * scale).round() as u16).saturating_sub(area.x - start));
            canvas.fill(part, Self::pattern(canvas, class), canvas.theme.classes[class]);
        }
    }

    pub fn legend(canvas: &mut Canvas, line: &mut Rect) {
        for (class, (_, word, _)) in CLASSES.iter().enumerate().rev() {
            canvas.text_right(line, &format!(" {word} "), canvas.theme.faint);
            canvas.text_right(
                line,
                &format!(" {}", Self::pattern(canvas, class)),
                canvas.theme.classes[class],
            );
        }
    }
}
