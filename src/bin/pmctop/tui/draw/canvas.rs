//! Writes straight into the screen's cells. Nothing spills out of its area, and all text stays text.

use std::borrow::Cow;
use std::num::NonZeroU16;

use pmctop_catalog::definitions::ValueUnit;
use pmctop_catalog::name::printable;
use pmctop_core::output::text::human;
use ratatui::buffer::{Buffer, CellDiffOption};
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::theme::Theme;
use crate::tui::input::action::Action;

pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub theme: &'a Theme,
    /// What a click does where. A later entry lies over an earlier one.
    pub targets: &'a mut Vec<(Rect, Action)>,
}

/// A count of cells, as the screen measures them.
pub fn cells(count: usize) -> u16 {
    count.try_into().unwrap_or(u16::MAX)
}

pub fn width(text: &str) -> u16 {
    cells(if text.is_ascii() {
        text.len()
    } else {
        text.width()
    })
}

/// Takes strips off an area's sides. A strip is as large as asked, or all that was left.
pub trait Cut {
    fn cut_top(&mut self, height: u16) -> Rect;
    fn cut_bottom(&mut self, height: u16) -> Rect;
    fn cut_left(&mut self, width: u16) -> Rect;
    fn cut_right(&mut self, width: u16) -> Rect;
}

impl Cut for Rect {
    fn cut_top(&mut self, height: u16) -> Rect {
        let strip = Rect {
            height: height.min(self.height),
            ..*self
        };
        self.y = strip.bottom();
        self.height -= strip.height;
        strip
    }

    fn cut_bottom(&mut self, height: u16) -> Rect {
        let height = height.min(self.height);
        self.height -= height;
        Rect {
            y: self.bottom(),
            height,
            ..*self
        }
    }

    fn cut_left(&mut self, width: u16) -> Rect {
        let strip = Rect {
            width: width.min(self.width),
            ..*self
        };
        self.x = strip.right();
        self.width -= strip.width;
        strip
    }

    fn cut_right(&mut self, width: u16) -> Rect {
        let width = width.min(self.width);
        self.width -= width;
        Rect {
            x: self.right(),
            width,
            ..*self
        }
    }
}

/// The parts of a box.
pub struct Panel {
    pub inside: Rect,
    /// What the title left of the upper border.
    pub top: Rect,
    pub bottom: Rect,
}

impl Canvas<'_> {
    pub fn put(&mut self, x: u16, y: u16, character: char, style: Style) {
        if let Some(cell) = self.buffer.cell_mut((x, y)) {
            cell.set_char(character);
            // Charts and borders fill the screen, and measuring each of their cells anew takes a tenth of a frame.
            cell.diff_option = match character {
                '─' | '│' | '\u{2800}'..='\u{28ff}' => {
                    CellDiffOption::ForcedWidth(NonZeroU16::MIN)
                }
                _ => CellDiffOption::None,
            };
            cell.fg = style.fg.unwrap_or_default();
            cell.bg = style.bg.unwrap_or_default();
            cell.modifier = style.add_modifier;
        }
    }

    pub fn fill(&mut self, area: Rect, character: char, style: Style) {
        area.positions()
            .for_each(|at| self.put(at.x, at.y, character, style));
    }

    /// Writes at the left of `line`, and takes what it used off it. Text that is too long ends in `…`.
    pub fn text(&mut self, line: &mut Rect, text: &str, style: Style) -> Rect {
        let used = line.cut_left(width(text));
        let mut rest = Rect {
            height: used.height.min(1),
            ..used
        };
        for character in text.chars().map(printable) {
            let wanted = cells(character.width().unwrap_or(0));
            let place = rest.cut_left(wanted);
            if place.width == wanted && !place.is_empty() {
                self.put(place.x, place.y, character, style);
            }
        }
        if used.width < width(text) && !used.is_empty() {
            self.put(used.right() - 1, used.y, '…', style);
        }
        used
    }

    /// Writes at the right of `line`, and takes what it used off it.
    pub fn text_right(&mut self, line: &mut Rect, text: &str, style: Style) -> Rect {
        self.text(&mut line.cut_right(width(text)), text, style)
    }

    /// Writes wrapped text at the top of `area`, and takes what it used off it.
    pub fn paragraph(&mut self, area: &mut Rect, text: &str, style: Style) {
        let lines = wrap(text, area.width);
        for (index, line) in lines.iter().enumerate() {
            if area.height <= 1 {
                // The last line gets all that is left, so that it ends in `…` if there is more.
                self.text(&mut area.cut_top(1), &lines[index..].join(" "), style);
                return;
            }
            self.text(&mut area.cut_top(1), line, style);
        }
    }

    /// Shows as much of the end of a typed text as fits, and a cursor.
    pub fn field(&mut self, mut line: Rect, text: &str) {
        self.text(&mut line, "› ", self.theme.accent);
        let mut ends = text.char_indices().map(|(at, _)| &text[at..]);
        let end = ends.find(|end| width(end) < line.width).unwrap_or_default();
        self.text(&mut line, end, self.theme.strong);
        self.text(&mut line, " ", self.theme.badge);
    }

    /// Draws a box with a title.
    pub fn panel(&mut self, area: Rect, title: &str) -> Panel {
        let border = self.theme.border;
        let mut sides = area;
        let mut edges = [sides.cut_top(1), sides.cut_bottom(1)];
        for (edge, corners) in edges.iter_mut().zip([['╭', '╮'], ['╰', '╯']]) {
            self.fill(edge.cut_left(1), corners[0], border);
            self.fill(edge.cut_right(1), corners[1], border);
            self.fill(*edge, '─', border);
            *edge = edge.inner(Margin::new(1, 0));
        }
        self.fill(sides.cut_left(1), '│', border);
        self.fill(sides.cut_right(1), '│', border);
        let [mut top, bottom] = edges;
        self.text(&mut top, &format!(" {title} "), self.theme.accent);
        Panel {
            inside: sides.inner(Margin::new(1, 0)),
            top,
            bottom,
        }
    }

    /// Clears a box of at most this size in the middle of `area`, and draws it.
    pub fn dialog(&mut self, mut area: Rect, title: &str, width: u16, height: u16) -> Panel {
        // A margin too narrow to show anything would only show scraps.
        let width = if width.saturating_add(8) > area.width {
            area.width
        } else {
            width
        };
        let height = if width == area.width && height.saturating_add(8) > area.height {
            area.height
        } else {
            height
        };
        area.cut_left((area.width - width) / 2);
        area.cut_top(area.height.saturating_sub(height) / 3);
        let area = area
            .cut_left(width)
            .cut_top(height)
            .intersection(self.buffer.area);
        area.positions().for_each(|at| self.buffer[at].reset());
        self.panel(area, title)
    }

    pub fn on_click(&mut self, area: Rect, action: Action) {
        self.targets.push((area, action));
    }
}

/// The lines of a paragraph. An empty one has none.
pub fn wrap(text: &str, room: u16) -> Vec<Cow<'_, str>> {
    if text.is_empty() {
        return Vec::new();
    }
    // Names such as `l2-stream` must not be split at their hyphens.
    let options = textwrap::Options::new(room.max(1).into())
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(text, options)
}

/// How many lines a paragraph takes.
pub fn height(text: &str, room: u16) -> u16 {
    cells(wrap(text, room).len())
}

pub fn value_text(value: f64, unit: ValueUnit) -> String {
    let mut text = String::new();
    human(value, unit, &mut text);
    text
}

/// Moves the first visible item as little as it takes to show the chosen one.
pub fn scroll_to(first: usize, chosen: usize, visible: usize, all: usize) -> usize {
    first
        .min(chosen)
        .max((chosen + 1).saturating_sub(visible))
        .min(all.saturating_sub(visible))
}
