//! The heat map: one cell a CPU, in blocks by L3 and socket, as large as the room allows.

use pmctop_core::derive::Level;
use pmctop_core::output::text::cell_text;
use ratatui::layout::Rect;

use super::table::{self, FRAME_LINES, Grid};
use super::value_text;
use crate::tui::canvas::{Canvas, Cut, cells, scroll_to, width};
use crate::tui::keys::Action;
use crate::tui::state::{App, Focus};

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

/// Where each thing goes, as column and line.
pub struct Map {
    cell: u16,
    /// One for each of the state's lines.
    cells: Vec<(u16, u16)>,
    names: Vec<(u16, u16, String)>,
}

impl Map {
    /// The largest shape that leaves `spare` lines of `area` for a chart, or else that fits at all.
    pub fn fit(app: &App, focus: Focus, area: Rect, spare: u16) -> Self {
        let shapes = [
            (LABELLED, true),
            (6, true),
            (4, true),
            (3, true),
            (2, true),
            (1, true),
            (2, false),
            (1, false),
        ];
        let holders = |level| {
            app.lines
                .iter()
                .map(|line| focus.table_index.holder(line.row, level))
                .collect::<Vec<_>>()
        };
        let homes: Vec<_> = holders(Level::Socket)
            .into_iter()
            .zip(holders(Level::L3))
            .collect();
        let lay = |(cell, names_blocks)| {
            Self::lay_out(
                focus,
                &homes,
                Shape { cell, names_blocks },
                area.width.saturating_sub(4),
            )
        };
        let within = |height: u16| {
            shapes
                .into_iter()
                .map(lay)
                .find(|map| map.height() <= height)
        };
        within(area.height - spare)
            .or_else(|| within(area.height))
            .unwrap_or_else(|| lay((1, false)))
    }

    /// `homes` has the rows of each CPU's socket and L3.
    fn lay_out(
        focus: Focus,
        homes: &[(Option<usize>, Option<usize>)],
        shape: Shape,
        room: u16,
    ) -> Self {
        let table_index = focus.table_index;
        let socket_name = |row: Option<usize>| {
            row.filter(|_| table_index.size(Level::Socket) > 1)
                .map(|row| format!("S{}", table_index.row(row).number))
        };
        let block_name = |row: Option<usize>| {
            row.filter(|_| shape.names_blocks)
                .map(|row| table_index.row(row).label.clone())
        };
        let room_for = |name: Option<String>| name.map_or(0, |name| width(&name) + 1);
        let last = homes.last().copied().unwrap_or_default();
        let (margin, lead) = (room_for(socket_name(last.0)), room_for(block_name(last.1)));
        let mut map = Self {
            cell: shape.cell,
            cells: Vec::with_capacity(homes.len()),
            names: Vec::new(),
        };
        let (mut x, mut y, mut socket) = (0u16, 0u16, None);
        for block in homes.chunk_by(|a, b| a == b) {
            let most = (room.saturating_sub(margin + lead) / shape.cell).max(1);
            // A block that must wrap does so into lines of equal length.
            let across = cells(block.len().div_ceil(block.len().div_ceil(most.into())));
            let is_new_socket = socket.replace(block[0].0) != Some(block[0].0);
            if is_new_socket || x.saturating_add(lead + across * shape.cell) > room {
                (x, y) = (margin, map.cells.last().map_or(0, |cell| cell.1 + 1));
            }
            map.names.extend(
                socket_name(block[0].0)
                    .filter(|_| is_new_socket)
                    .map(|name| (0, y, name)),
            );
            map.names
                .extend(block_name(block[0].1).map(|name| (x, y, name)));
            map.cells.extend(
                (0..cells(block.len()))
                    .map(|nth| (x + lead + nth % across * shape.cell, y + nth / across)),
            );
            let wraps = usize::from(across) < block.len();
            x = if wraps {
                room
            } else {
                x + lead + across * shape.cell + 1 + u16::from(shape.names_blocks)
            };
        }
        map
    }

    pub fn height(&self) -> u16 {
        self.cells.last().map_or(0, |cell| cell.1 + 1) + OTHER_LINES
    }

    /// Gives the number of CPUs on a line.
    pub fn draw(&self, app: &App, focus: Focus, canvas: &mut Canvas, area: Rect) -> u16 {
        let (
            theme,
            Focus {
                moment,
                table_index,
                column,
                ..
            },
        ) = (canvas.theme, focus);
        let mut panel = table::frame(app, focus, canvas, area);
        Grid::fit(app, focus, panel.inside.width).head(app, focus, canvas, &mut panel);
        let homes: Vec<_> = app
            .lines
            .iter()
            .map(|line| table_index.home(line.row, column))
            .collect();
        let values = homes.iter().filter_map(|&row| moment.value(row, column));
        let (least, most) = values.fold((f64::MAX, f64::MIN), |(low, high), v| {
            (low.min(v), high.max(v))
        });
        let worst = app.worst_line();
        if let Some(worst) = worst {
            legend(
                focus,
                canvas,
                panel.inside.cut_bottom(1),
                (least, most),
                worst,
            );
        }
        let (inside, lines) = (panel.inside, self.height() - OTHER_LINES);
        let chosen = focus.line.map_or(0, |line| self.cells[line].1);
        let first = cells(scroll_to(
            0,
            chosen.into(),
            inside.height.into(),
            lines.into(),
        ));
        let place = |x: u16, y: u16, width: u16| {
            let mut rest = if y < first { Rect::default() } else { inside };
            rest.cut_top(y.saturating_sub(first));
            rest.cut_left(x);
            rest.cut_top(1).cut_left(width)
        };
        for (x, y, name) in &self.names {
            canvas.text(&mut place(*x, *y, u16::MAX), name, theme.faint);
        }
        let mut text = String::new();
        for ((line, &home), &(x, y)) in app.lines.iter().zip(&homes).zip(&self.cells) {
            let mut area = place(x, y, (self.cell - 1).max(1));
            canvas.on_click(area, Action::Row(line.row));
            let step = moment
                .value(home, column)
                .map(|value| ((value - least) / (most - least) * STEPS as f64) as usize);
            let (character, style) = step.map_or(('x', theme.faint), |step| {
                theme.heat(step.min(STEPS - 1), self.cell <= 2)
            });
            let is_chosen = line.row == focus.row;
            if self.cell == LABELLED {
                let plain = if is_chosen {
                    theme.selected
                } else {
                    theme.text
                };
                canvas.text_right(
                    &mut area.cut_left(4),
                    &format!("{} ", table_index.row(line.row).number),
                    theme.faint,
                );
                canvas.fill(area.cut_left(2), character, style);
                cell_text(
                    moment.cell(home, column),
                    table_index.column(column),
                    &mut text,
                );
                canvas.text(&mut area, &format!(" {text}"), plain);
            } else {
                let area = if step.is_some() {
                    area
                } else {
                    area.cut_left(1)
                };
                canvas.fill(
                    area,
                    if is_chosen { '◆' } else { character },
                    if is_chosen { theme.strong } else { style },
                );
            }
        }
        cells(self.cells.iter().take_while(|cell| cell.1 == 0).count())
    }
}

/// The worst row and the chosen one, and the scale.
fn legend(
    focus: Focus,
    canvas: &mut Canvas,
    mut line: Rect,
    (least, most): (f64, f64),
    worst: usize,
) {
    let (theme, column) = (canvas.theme, focus.table_index.column(focus.column));
    let named = |row: usize| {
        let (home, mut value) = (focus.table_index.home(row, focus.column), String::new());
        cell_text(focus.moment.cell(home, focus.column), column, &mut value);
        format!("{} at {value}", focus.table_index.row(home).label)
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
