//! A row's top-down classes as one stacked bar.

use pmctop_catalog::definitions::BarPart;
use pmctop_core::history::{Table, TableFrame};
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::canvas::{Canvas, Cut};
use super::theme::Theme;

/// What tells the parts apart where there is no colour.
const PATTERNS: [char; 5] = ['█', '░', '▒', '▓', '─'];

struct Part {
    column: usize,
    label: String,
    character: char,
    style: Style,
}

pub struct Bar(Vec<Part>);

impl Bar {
    /// `None` unless the table has every part that the bar needs.
    pub fn of(wanted: &[BarPart], table: &Table, theme: &Theme) -> Option<Self> {
        let mut parts = Vec::new();
        for (index, part) in wanted.iter().enumerate() {
            let column = match table.find_column(&part.metric) {
                Some(column) => column,
                None if part.optional => continue,
                None => return None,
            };
            let is_solid = theme.has_colour() && !theme.is_ascii;
            parts.push(Part {
                column,
                label: format!(" {} ", part.label),
                character: if is_solid {
                    '▇'
                } else {
                    PATTERNS[index % PATTERNS.len()]
                },
                style: theme.classes[index % theme.classes.len()],
            });
        }
        if parts.is_empty() {
            None
        } else {
            Some(Self(parts))
        }
    }

    pub fn shows(&self, column: usize) -> bool {
        self.0.iter().any(|part| part.column == column)
    }

    /// A bar with any part in doubt stays empty.
    pub fn draw(&self, shown: &TableFrame, row: usize, canvas: &mut Canvas, mut area: Rect) {
        if !self
            .0
            .iter()
            .all(|part| shown.cell(row, part.column).is_plain())
        {
            return;
        }
        let share = |part: &Part| shown.value(row, part.column).unwrap_or(0.0);
        let scale = f64::from(area.width) / self.0.iter().map(share).sum::<f64>().max(1.0);
        let start = area.x;
        let mut sum = 0.0;
        for part in &self.0 {
            sum += share(part);
            let end = (sum * scale).round() as u16;
            canvas.fill(
                area.cut_left(end.saturating_sub(area.x - start)),
                part.character,
                part.style,
            );
        }
    }

    pub fn legend(&self, canvas: &mut Canvas, line: &mut Rect) {
        for part in self.0.iter().rev() {
            canvas.text_right(line, &part.label, canvas.theme.faint);
            canvas.text_right(line, &format!(" {}", part.character), part.style);
        }
    }
}
