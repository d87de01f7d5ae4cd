//! The top-down tree of the chosen row: a line for each node, and what to try for the chosen one.

use pmctop_core::output::text::cell_text;
use pmctop_core::tree::RowTree;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::canvas::{Canvas, Cut, cells, scroll_to, width};
use super::sparkline::Scale;
use super::table;
use crate::tui::input::action::Action;
use crate::tui::state::app::App;
use crate::tui::state::navigation::Focus;
use crate::tui::state::nodes;

const ADVICE_LINES: u16 = 3;
/// The borders, the headings and the advice.
const FRAME_LINES: usize = 3 + ADVICE_LINES as usize;
/// The panel grows by this many lines at a time, so that the chart seldom moves on the way down.
const LINES_STEP: usize = 4;
const MARK_WIDTH: u16 = 2;
const VALUE_WIDTH: u16 = 8;
const COVERAGE_WIDTH: u16 = 8;
const MAX_BAR_WIDTH: u16 = 40;

pub fn height(tree: &RowTree) -> u16 {
    cells(tree.counted().count().next_multiple_of(LINES_STEP) + FRAME_LINES)
}

/// Draws the lines of one tree.
struct Lines<'a> {
    app: &'a App,
    focus: Focus<'a>,
    tree: &'a RowTree<'a>,
    path: Vec<usize>,
    label_width: u16,
    bar_width: u16,
}

/// Gives the number of nodes that it had room for. `first` is the first line in sight.
pub fn draw(
    app: &App,
    (focus, tree): (Focus, RowTree),
    canvas: &mut Canvas,
    area: Rect,
    first: &mut usize,
) -> u16 {
    let theme = canvas.theme;
    let mut panel = table::frame(app, focus, canvas, area);
    let all: Vec<_> = tree.counted().collect();
    let chosen = nodes::chosen(focus, &tree);
    let label_width = all.iter().map(|&node| width(&label(&tree, node))).max();
    let numbers = MARK_WIDTH + VALUE_WIDTH + COVERAGE_WIDTH;
    let label_width =
        (label_width.unwrap_or(0).max(18)).min(panel.inside.width.saturating_sub(numbers));
    let spare = panel.inside.width.saturating_sub(label_width + numbers);
    let lines = Lines {
        app,
        focus,
        tree: &tree,
        path: tree.bottleneck(),
        label_width,
        bar_width: (spare / 2).min(MAX_BAR_WIDTH),
    };
    lines.headings(canvas, panel.inside.cut_top(1));
    if let Some(node) = chosen {
        let room = ADVICE_LINES.min(panel.inside.height / 3);
        let text = explanation(app, &tree, node, lines.path.last() == Some(&node));
        canvas.paragraph(&mut panel.inside.cut_bottom(room), &text, theme.text);
        let remark = tree.cell(node).remark(tree.column(node));
        if !remark.is_empty() {
            canvas.text(&mut panel.bottom, &format!(" {remark} "), theme.warning);
        }
    }
    let room = panel.inside.height;
    let position = all.iter().position(|&node| Some(node) == chosen);
    *first = scroll_to(*first, position.unwrap_or(0), room.into(), all.len());
    let visible = &all[*first..all.len().min(*first + usize::from(room))];
    if visible.len() < all.len() && room > 0 {
        let range = format!(
            " {}-{} of {} ",
            *first + 1,
            *first + visible.len(),
            all.len()
        );
        canvas.text(&mut panel.bottom, &range, theme.faint);
    }
    canvas.text_right(
        &mut panel.bottom,
        " ◆ bottleneck  * past its threshold ",
        theme.faint,
    );
    for &node in visible {
        lines.draw(canvas, panel.inside.cut_top(1), node, Some(node) == chosen);
    }
    room
}

fn label(tree: &RowTree, node: usize) -> String {
    let (own, column) = (&tree.nodes[node], tree.column(node));
    let indent = "  ".repeat(usize::from(own.level) - 1);
    let fold = match (own.children.is_empty(), own.is_open) {
        (true, _) => "  ",
        (false, true) => "▾ ",
        (false, false) => "▸ ",
    };
    let doubt = if column.uncertain { "?" } else { "" };
    format!("{indent}{fold}{}{doubt}", column.name)
}

/// What to try if a node matters, and otherwise what it means.
fn explanation(app: &App, tree: &RowTree, node: usize, is_bottleneck: bool) -> String {
    let about = &tree.column(node).about;
    if !tree.matters(node) {
        return format!("Below its threshold. {about}");
    }
    let mut text = tree.advice(node).unwrap_or(about).to_owned();
    let verdict = app.verdict.as_ref();
    if let Some(view) = verdict.and_then(|(_, verdict)| verdict.next_view.as_ref())
        && is_bottleneck
    {
        text += &format!(" The view `{view}` has more.");
    }
    text
}

impl Lines<'_> {
    fn headings(&self, canvas: &mut Canvas, mut line: Rect) {
        let theme = canvas.theme;
        let mut label = line.cut_left(self.label_width + MARK_WIDTH);
        let (asked, shown) = (self.focus.row, self.tree.row);
        canvas.text(&mut label, &self.focus.table.row(asked).label, theme.strong);
        if shown != asked {
            let holder = format!(" ({})", self.focus.table.row(shown).label);
            canvas.text(&mut label, &holder, theme.faint);
        }
        canvas.text(&mut label, " ←→", theme.faint);
        canvas.text_right(&mut line.cut_left(VALUE_WIDTH), "Share", theme.faint);
        line.cut_left(self.bar_width);
        canvas.text_right(&mut line.cut_left(COVERAGE_WIDTH), "Counted", theme.faint);
        if line.width > width("History") {
            canvas.text_right(&mut line, "History", theme.faint);
        }
    }

    fn draw(&self, canvas: &mut Canvas, whole: Rect, node: usize, is_chosen: bool) {
        let (theme, tree) = (canvas.theme, self.tree);
        let cell = tree.cell(node);
        let (mark, style) = if self.path.contains(&node) {
            (" ◆", theme.accent)
        } else if tree.matters(node) {
            (" *", theme.warning)
        } else {
            ("", theme.text)
        };
        let mut rest = whole;
        canvas.text(
            &mut rest.cut_left(self.label_width),
            &label(tree, node),
            style,
        );
        canvas.text(&mut rest.cut_left(MARK_WIDTH), mark, style);
        let mut text = String::new();
        cell_text(cell, tree.column(node), &mut text);
        let value_style = if cell.out_of_range {
            theme.danger
        } else {
            style
        };
        canvas.text_right(&mut rest.cut_left(VALUE_WIDTH), &text, value_style);
        if is_chosen {
            let width = rest.x - whole.x;
            canvas
                .buffer
                .set_style(Rect { width, ..whole }, theme.selected);
        }
        let bar_style = if mark.is_empty() { theme.faint } else { style };
        bar(
            canvas,
            rest.cut_left(self.bar_width),
            cell.value.unwrap_or(0.0),
            bar_style,
        );
        let coverage = format!("{:.0}%", 100.0 * cell.coverage);
        canvas.text_right(&mut rest.cut_left(COVERAGE_WIDTH), &coverage, theme.faint);
        let Some(column) = nodes::column_of(self.focus, tree, node) else {
            return;
        };
        let action = if is_chosen {
            Action::Enter
        } else {
            Action::Column(column)
        };
        canvas.on_click(whole, action);
        rest.cut_left(1);
        self.history(canvas, rest, column);
    }

    fn history(&self, canvas: &mut Canvas, area: Rect, column: usize) {
        let history = &self.app.timeline.history;
        let until = history.current_times().end;
        let recent = || {
            let series = history.series(self.focus.table, self.tree.row, column, until);
            series.take(area.width.into()).map(|point| point.value)
        };
        // All nodes are shares, so one scale from 0 to 1 lets them be compared.
        let whole = Scale::EMPTY.with(0.0).with(1.0);
        let scale = recent().flatten().fold(whole, Scale::with);
        for (x, value) in (area.x..area.right()).rev().zip(recent()) {
            let character = value.map_or(' ', |value| scale.bar(value));
            canvas.put(x, area.y, character, canvas.theme.graph);
        }
    }
}

fn bar(canvas: &mut Canvas, mut area: Rect, share: f64, style: Style) {
    area.cut_left(1);
    let length = (share.clamp(0.0, 1.0) * f64::from(area.width)).round() as u16;
    canvas.fill(area.cut_left(length), '■', style);
}
