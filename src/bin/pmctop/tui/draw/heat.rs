//! The heat map: one cell a CPU, in blocks by L3 and socket, as large as the room allows.

use itertools::Itertools;
use pmctop_core::derive::Level;
use pmctop_core::output::text::cell_text;
use ratatui::layout::{Position, Rect};

use super::canvas::{Canvas, Cut, cells, scroll_to, value_text, width};
use super::table::{self, FRAME_LINES, Rows};
use crate::tui::input::action::Action;
use crate::tui::state::app::App;
use crate::tui::state::navigation::Focus;

const STEPS: usize = 8;
/// The borders, the headings, the total, and the line with the scale and the worst CPU.
const OTHER_LINES: u16 = FRAME_LINES as u16 + 1;
/// A cell this wide holds its CPU's number and its value.
const LABELLED: u16 = 16;

#[derive(Clone, Copy)]
struct Shape {
    cell: u16,
    /// Each block has its name before it, and not only each socket.
    names_blocks: bool,
}

impl Shape {
    const SMALLEST: Self = Self::new(1, false);
    /// The largest first.
    const ALL: [Self; 8] = [
        Self::new(LABELLED, true),
        Self::new(6, true),
        Self::new(4, true),
        Self::new(3, true),
        Self::new(2, true),
        Self::new(1, true),
        Self::new(2, false),
        Self::SMALLEST,
    ];

    const fn new(cell: u16, names_blocks: bool) -> Self {
        Self { cell, names_blocks }
    }
}

/// The rows that hold a CPU. Neighbours with the same ones make a block.
#[derive(Clone, Copy, Default, PartialEq)]
struct Holders {
    socket: Option<usize>,
    l3: Option<usize>,
}

impl Holders {
    fn socket_name(self, focus: Focus) -> Option<String> {
        let socket = focus.table.row(self.socket?);
        (focus.table.size(Level::Socket) > 1).then(|| format!("S{}", socket.number))
    }

    fn block_name(self, focus: Focus, shape: Shape) -> Option<String> {
        let l3 = focus.table.row(self.l3?);
        shape.names_blocks.then(|| l3.label.clone())
    }
}

/// Where each thing goes, from the map's upper left corner.
pub struct Map {
    cell: u16,
    /// One for each of the state's lines.
    cells: Vec<Position>,
    names: Vec<(Position, String)>,
}

impl Map {
    /// The largest shape that leaves `spare` lines of `area` for a chart, or else that fits at all.
    pub fn fit(app: &App, focus: Focus, area: Rect, spare: u16) -> Self {
        let layout = &focus.table.layout;
        let mut holders = Vec::new();
        for line in &app.navigation.lines {
            holders.push(Holders {
                socket: layout.holder(line.row, Level::Socket),
                l3: layout.holder(line.row, Level::L3),
            });
        }
        let room = area.width.saturating_sub(4);
        for height in [area.height - spare, area.height] {
            for shape in Shape::ALL {
                let map = Self::lay_out(focus, &holders, shape, room);
                if map.height() <= height {
                    return map;
                }
            }
        }
        Self::lay_out(focus, &holders, Shape::SMALLEST, room)
    }

    fn lay_out(focus: Focus, holders: &[Holders], shape: Shape, room: u16) -> Self {
        // The last names have the highest numbers, and so are the widest.
        let last = holders.last().copied().unwrap_or_default();
        let margin = last.socket_name(focus).map_or(0, |name| width(&name) + 1);
        let lead = last
            .block_name(focus, shape)
            .map_or(0, |name| width(&name) + 1);
        let max_across = (room.saturating_sub(margin + lead) / shape.cell).max(1);
        let mut map = Self {
            cell: shape.cell,
            cells: Vec::with_capacity(holders.len()),
            names: Vec::new(),
        };
        let mut at = Position::ORIGIN;
        let mut socket = None;
        for block in holders.chunk_by(|a, b| a == b) {
            // A block that must wrap does so into lines of equal length.
            let lines = block.len().div_ceil(max_across.into());
            let across = cells(block.len().div_ceil(lines));
            let block_width = lead + across * shape.cell;
            let is_new_socket = socket != Some(block[0].socket);
            socket = Some(block[0].socket);
            if is_new_socket || at.x.saturating_add(block_width) > room {
                at = Position::new(margin, map.lines());
            }
            if is_new_socket && let Some(name) = block[0].socket_name(focus) {
                map.names.push((Position::new(0, at.y), name));
            }
            if let Some(name) = block[0].block_name(focus, shape) {
                map.names.push((at, name));
            }
            for nth in 0..cells(block.len()) {
                map.cells.push(Position::new(
                    at.x + lead + nth % across * shape.cell,
                    at.y + nth / across,
                ));
            }
            if lines > 1 {
                at.x = room;
            } else {
                at.x += block_width + 1 + u16::from(shape.names_blocks);
            }
        }
        map
    }

    fn lines(&self) -> u16 {
        self.cells.last().map_or(0, |cell| cell.y + 1)
    }

    pub fn height(&self) -> u16 {
        self.lines() + OTHER_LINES
    }

    /// Gives the number of CPUs on a line.
    pub fn draw(&self, app: &App, focus: Focus, canvas: &mut Canvas, area: Rect) -> u16 {
        let lines = &app.navigation.lines;
        let mut panel = table::frame(app, focus, canvas, area);
        Rows::start(app, focus, canvas, &mut panel);
        let values: Vec<_> = lines
            .iter()
            .map(|line| {
                focus
                    .shown
                    .value(focus.table.home(line.row, focus.column), focus.column)
            })
            .collect();
        let (least, most) = values
            .iter()
            .flatten()
            .copied()
            .minmax()
            .into_option()
            .unwrap_or_default();
        if let Some(worst) = app.navigation.worst_row(focus) {
            legend(
                focus,
                canvas,
                panel.inside.cut_bottom(1),
                (least, most),
                worst,
            );
        }
        let chosen = focus.line.map_or(0, |line| self.cells[line].y);
        let first = cells(scroll_to(
            0,
            chosen.into(),
            panel.inside.height.into(),
            self.lines().into(),
        ));
        for (at, name) in &self.names {
            canvas.text(
                &mut line_from(panel.inside, first, *at),
                name,
                canvas.theme.faint,
            );
        }
        for ((line, value), &at) in lines.iter().zip(values).zip(&self.cells) {
            let area = line_from(panel.inside, first, at).cut_left((self.cell - 1).max(1));
            let step =
                value.map(|value| ((value - least) / (most - least) * STEPS as f64) as usize);
            self.draw_cell(focus, canvas, area, line.row, step);
        }
        cells(self.cells.iter().take_while(|cell| cell.y == 0).count())
    }

    /// `step` is the row's place on the heat scale, if it has a value.
    fn draw_cell(
        &self,
        focus: Focus,
        canvas: &mut Canvas,
        mut area: Rect,
        row: usize,
        step: Option<usize>,
    ) {
        let theme = canvas.theme;
        canvas.on_click(area, Action::Row(row));
        let (character, style) = match step {
            Some(step) => theme.heat(step.min(STEPS - 1), self.cell <= 2),
            None => ('x', theme.faint),
        };
        if self.cell == LABELLED {
            let number = format!("{} ", focus.table.row(row).number);
            canvas.text_right(&mut area.cut_left(4), &number, theme.faint);
            canvas.fill(area.cut_left(2), character, style);
            let style = if row == focus.row {
                theme.selected
            } else {
                theme.text
            };
            canvas.text(&mut area, &format!(" {}", value_of(focus, row)), style);
            return;
        }
        if step.is_none() {
            area = area.cut_left(1);
        }
        if row == focus.row {
            canvas.fill(area, '◆', theme.strong);
        } else {
            canvas.fill(area, character, style);
        }
    }
}

/// The rest of a line of the map from a position on, where `area` shows the lines from `first`.
fn line_from(mut area: Rect, first: u16, at: Position) -> Rect {
    if at.y < first {
        return Rect::default();
    }
    area.cut_top(at.y - first);
    area.cut_left(at.x);
    area.cut_top(1)
}

/// A CPU's value in the chosen column, or that of the row which holds it.
fn value_of(focus: Focus, row: usize) -> String {
    let cell = focus
        .shown
        .cell(focus.table.home(row, focus.column), focus.column);
    let mut text = String::new();
    cell_text(cell, focus.table.column(focus.column), &mut text);
    text
}

/// The worst row and the chosen one, and the scale.
fn legend(
    focus: Focus,
    canvas: &mut Canvas,
    mut line: Rect,
    (least, most): (f64, f64),
    worst: usize,
) {
    let theme = canvas.theme;
    let column = focus.table.column(focus.column);
    let named = |row: usize| {
        let home = focus.table.row(focus.table.home(row, focus.column));
        format!("{} at {}", home.label, value_of(focus, row))
    };
    let used = canvas.text(
        &mut line,
        &format!("Worst: {}", named(worst)),
        theme.warning.patch(theme.strong),
    );
    canvas.on_click(used, Action::Row(worst));
    canvas.text_right(
        &mut line,
        &format!(" {}", value_text(most, column.measure)),
        theme.text,
    );
    for step in (0..STEPS).rev() {
        let (character, style) = theme.heat(step, false);
        canvas.fill(
            line.cut_right(if line.width > 70 { 2 } else { 1 }),
            character,
            style,
        );
    }
    canvas.text_right(
        &mut line,
        &format!("  {} ", value_text(least, column.measure)),
        theme.text,
    );
    if focus.line.is_some() {
        canvas.text(&mut line, &format!("  ◆ {}", named(focus.row)), theme.text);
    }
}
