//! The help, the details, the pickers and the prompts.

use ratatui::layout::Rect;

use super::canvas::{Canvas, Cut, cells, scroll_to, width};
use super::{control_panel, detail};
use crate::tui::input::bindings::{BINDINGS, Binding};
use crate::tui::state::app::App;
use crate::tui::state::identity;
use crate::tui::state::overlay::{Overlay, Picker, Picking, Question, Scroll};
use crate::tui::state::perf_command;

/// `area` is all between the header with its banner, and the key bar.
pub fn draw(app: &App, overlay: &Overlay, canvas: &mut Canvas, mut area: Rect) {
    match overlay {
        Overlay::Help(scroll) => help(scroll, canvas, area),
        Overlay::Details(scroll) => details(app, scroll, canvas, area),
        Overlay::Picker(list) => picker(list, canvas, area),
        Overlay::Controls(panel) => control_panel::draw(panel, canvas, area),
        Overlay::Prompt(question, field) => {
            let title = match question {
                Question::Filter => "Show rows whose name has",
                Question::ViewName => "Save these columns as the view",
                Question::BaselineFile => "Compare with the recording in the file",
                Question::Time => "Go to the time: 03:00 here, 03:00Z in UTC, +10s or -5m",
            };
            let panel = canvas.dialog(area.cut_bottom(3), title, u16::MAX, 3);
            canvas.field(panel.inside, &field.text);
        }
    }
}

/// Keys and what they do, for the key bar.
pub fn hints(overlay: &Overlay) -> &'static [(&'static str, &'static str)] {
    match overlay {
        Overlay::Help(_) => &[("Esc", "close")],
        Overlay::Details(_) => &[("←→", "column"), ("↑↓", "scroll"), ("Esc", "close")],
        Overlay::Picker(_) => &[
            ("type", "to search"),
            ("↑↓", "choose"),
            ("Enter", "accept"),
            ("Esc", "close"),
        ],
        Overlay::Prompt(..) => &[("Enter", "accept"), ("Esc", "cancel")],
        Overlay::Controls(panel) => control_panel::hints(panel),
    }
}

/// Keys and what they do. A section's title has nothing beside it.
fn help_lines(sections: &[(&'static str, &[Binding])]) -> Vec<(&'static str, &'static str)> {
    let mut lines = Vec::new();
    for &(title, bindings) in sections {
        lines.push((title, ""));
        lines.extend(bindings.iter().map(|binding| (binding.keys, binding.does)));
    }
    lines
}

fn help(scroll: &Scroll, canvas: &mut Canvas, area: Rect) {
    const COLUMN: u16 = 38;
    const MARKS: &str = " - missing   ~ partial   ! out of range   ? undocumented ";
    let theme = canvas.theme;
    let sections_across = if area.width >= 2 * COLUMN + 4 {
        BINDINGS.len() / 2
    } else {
        BINDINGS.len()
    };
    let columns: Vec<_> = BINDINGS.chunks(sections_across).map(help_lines).collect();
    let height = columns.iter().map(Vec::len).max().unwrap_or(0);
    let mut panel = canvas.dialog(area, "Help: keys", 2 * COLUMN + 10, cells(height + 2));
    canvas.text(&mut panel.bottom, MARKS, theme.faint);
    let first = scroll.within(height, panel.inside.height);
    let column_width = panel.inside.width / cells(columns.len());
    for lines in columns {
        let mut column = panel.inside.cut_left(column_width);
        for (keys, does) in lines.into_iter().skip(first) {
            let mut line = column.cut_top(1);
            let style = if does.is_empty() {
                theme.strong
            } else {
                theme.accent
            };
            canvas.text(&mut line.cut_left(10), keys, style);
            canvas.text(&mut line, does, theme.text);
        }
    }
}

fn details(app: &App, scroll: &Scroll, canvas: &mut Canvas, area: Rect) {
    const WIDTH: u16 = 76;
    let Some(focus) = app.focus() else { return };
    let mut text = detail::Details::of(
        app,
        focus,
        canvas.theme,
        area.width.min(WIDTH).saturating_sub(4),
    );
    if let Some((heading, whole)) = identity::of(app, focus) {
        text.lines.push(detail::Line::default());
        text.add_paragraph(heading, canvas.theme.faint);
        text.add_paragraph(&whole, canvas.theme.text);
    }
    text.lines.push(detail::Line::default());
    text.add_paragraph("For call stacks:", canvas.theme.faint);
    text.add_paragraph(&perf_command::of(app, focus), canvas.theme.text);
    for note in app.notes() {
        text.lines.push(detail::Line::default());
        text.add_paragraph(&note, canvas.theme.warning);
    }
    let panel = canvas.dialog(
        area,
        &detail::title(focus),
        WIDTH,
        cells(text.lines.len() + 2),
    );
    let first = scroll.within(text.lines.len(), panel.inside.height);
    detail::write(canvas, panel.inside, &text.lines[first..]);
}

fn picker(picker: &Picker, canvas: &mut Canvas, area: Rect) {
    let theme = canvas.theme;
    let (title, with_no_match) = match picker.picking {
        Picking::View => ("Views", "Nothing matches"),
        Picking::Column => (
            "Add a column: search, or type an event or a formula",
            "Enter adds this as an event or a formula, as in `mpki = 1000 * branch_misses / instructions`",
        ),
    };
    let mut panel = canvas.dialog(area, title, 110, 32);
    let count = format!(" {} of {} ", picker.found.len(), picker.items.len());
    canvas.text_right(&mut panel.bottom, &count, theme.faint);
    let mut inside = panel.inside;
    canvas.field(inside.cut_top(1), &picker.field.text);
    canvas.fill(inside.cut_top(1), '─', theme.border);
    let Some(chosen) = picker.item(picker.chosen) else {
        return canvas.paragraph(&mut inside, with_no_match, theme.faint);
    };
    canvas.paragraph(&mut inside.cut_bottom(2), &chosen.more, theme.faint);
    canvas.fill(inside.cut_bottom(1), '─', theme.border);
    let visible = usize::from(inside.height);
    let centred = picker.chosen.saturating_sub(visible / 2);
    let first = scroll_to(centred, picker.chosen, visible, picker.found.len());
    let widths = picker
        .found
        .iter()
        .map(|&index| width(&picker.items[index].name));
    let name_width = widths.max().unwrap_or(0).min(inside.width / 2);
    for position in first..first + visible {
        let Some(item) = picker.item(position) else {
            break;
        };
        let whole = inside.cut_top(1);
        let mut line = whole;
        let (of_name, of_about) = if item.is_dimmed {
            (theme.dimmed, theme.dimmed)
        } else {
            (theme.strong, theme.text)
        };
        canvas.text(&mut line.cut_left(name_width), &item.name, of_name);
        line.cut_left(2);
        canvas.text(&mut line, &item.about, of_about);
        if position == picker.chosen {
            canvas.buffer.set_style(whole, theme.selected);
        }
    }
}
