//! Writes straight into the screen's cells. Nothing spills out of its area, and all text stays text.

use std::num::NonZeroU16;

use pmctop_catalog::name::printable;
use ratatui::buffer::{Buffer, CellDiffOption};
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::keys::Action;
use super::theme::Theme;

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
        (self.y, self.height) = (strip.bottom(), self.height - strip.height);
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
        (self.x, self.width) = (strip.right(), self.width - strip.width);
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
            (cell.fg, cell.bg) = (style.fg.unwrap_or_default(), style.bg.unwrap_or_default());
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
        let mut rest = text;
        while !rest.is_empty() && !area.is_empty() {
            let (line, after) = if area.height == 1 {
                (rest, "")
            } else {
                first_line(rest, area.width)
            };
            self.text(&mut area.cut_top(1), line, style);
            rest = after;
        }
    }

    /// Draws a box with a title.
    pub fn panel(&mut self, area: Rect, title: &str) -> Panel {
        let (mut sides, border) = (area, self.theme.border);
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

/// The words that fit a line, and the rest.
pub fn first_line(text: &str, room: u16) -> (&str, &str) {
    let (mut used, mut last_space) = (0, None);
    for (at, character) in text.char_indices() {
        used += character.width().unwrap_or(0);
        if character == ' ' {
            last_space = Some(at);
        }
        if character == '\n' {
            return (&text[..at], &text[at + 1..]);
        } else if used > room.into() && at > 0 {
            let (line, rest) = text.split_at(last_space.filter(|&space| space > 0).unwrap_or(at));
            return (line, rest.trim_start());
        }
    }
    (text, "")
}

/// How many lines a paragraph takes.
pub fn height(text: &str, room: u16) -> u16 {
    let rests = std::iter::successors(Some(text), |rest| Some(first_line(rest, room).1));
    cells(rests.take_while(|rest| !rest.is_empty()).count())
}

/// Moves the first visible item as little as it takes to show the chosen one.
pub fn scroll_to(first: usize, chosen: usize, visible: usize, all: usize) -> usize {
    first
        .min(chosen)
        .max((chosen + 1).saturating_sub(visible))
        .min(all.saturating_sub(visible))
}
