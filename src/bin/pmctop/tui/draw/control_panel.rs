//! The controls panel.

use itertools::Itertools;
use pmctop_core::control::Form;
use ratatui::layout::Rect;

use super::canvas::{Canvas, Cut, cells, height};
use crate::tui::state::control_panel::{ControlPanel, Reading, Step};

const WIDTH: u16 = 96;

pub fn draw(panel: &ControlPanel, canvas: &mut Canvas, area: Rect) {
    let readings = panel.readings();
    let mut list_height = 0;
    let text = match &panel.step {
        Step::Undocumented(proposal, _) | Step::Confirm(proposal, _) => {
            proposal.lines[panel.scroll..].join("\n")
        }
        Step::Keep(_) => panel.controls.host.own_control_changes().iter().join("\n"),
        _ => {
            list_height = cells(readings.len()) + 1;
            format!(
                "{} is {}",
                panel.control().name,
                readings[panel.chosen].full
            )
        }
    };
    let text_height = height(&text, area.width.min(WIDTH).saturating_sub(4));
    let title = if matches!(panel.step, Step::Locked) {
        "Controls: locked"
    } else {
        "Controls: UNLOCKED"
    };
    let mut dialog = canvas.dialog(
        area,
        title,
        WIDTH,
        text_height.saturating_add(list_height + 5),
    );
    if panel.controls.host.machine.simulated {
        canvas.text_right(&mut dialog.top, " simulated ", canvas.theme.warning);
    }
    let foot = dialog.inside.cut_bottom(2);
    list(panel, &readings, canvas, dialog.inside.cut_top(list_height));
    canvas.paragraph(&mut dialog.inside, &text, canvas.theme.text);
    question(panel, canvas, foot);
}

fn list(panel: &ControlPanel, readings: &[Reading], canvas: &mut Canvas, mut area: Rect) {
    let theme = canvas.theme;
    let first = (panel.chosen + 1).saturating_sub(area.height.into());
    for (index, control) in panel.controls.all.iter().enumerate().skip(first) {
        let value = &readings[index].brief;
        let whole = area.cut_top(1);
        let mut line = whole;
        let mut pointer = line.cut_left(2);
        canvas.text(&mut line.cut_left(15), &control.name, theme.strong);
        if let Form::Text { .. } = control.place().form {
            canvas.text(&mut line, value, theme.text);
        } else {
            let style = if value == "on" {
                theme.text
            } else {
                theme.warning
            };
            canvas.text(&mut line.cut_left(7), value, style);
            if control.is_undocumented() {
                canvas.text_right(&mut line, " undocumented", theme.danger);
            }
            canvas.text(&mut line, &control.about.title, theme.faint);
        }
        if index == panel.chosen {
            canvas.text(&mut pointer, "▸", theme.accent);
            canvas.buffer.set_style(whole, theme.selected);
        }
    }
}

/// The two lines that say what the step needs.
fn question(panel: &ControlPanel, canvas: &mut Canvas, mut area: Rect) {
    let theme = canvas.theme;
    match &panel.step {
        Step::Locked => match panel.controls.host.journal() {
            Ok(_) => canvas.paragraph(
                &mut area,
                "Nothing can change until you unlock, with u.",
                theme.faint,
            ),
            Err(obstacle) => canvas.paragraph(
                &mut area,
                &format!("Nothing can be changed: {obstacle}"),
                theme.warning,
            ),
        },
        Step::Choose => canvas.paragraph(
            &mut area,
            "Enter picks CPUs, and shows the change before it is made.",
            theme.faint,
        ),
        Step::Text(field) => {
            canvas.text(&mut area.cut_top(1), "The new text", theme.accent);
            canvas.field(area, &field.text);
        }
        Step::Cpus(field, _) => {
            canvas.text(
                &mut area.cut_top(1),
                "Which CPUs? As in 0-3,8; leave it empty for all",
                theme.accent,
            );
            canvas.field(area, &field.text);
        }
        Step::Undocumented(_, asked) | Step::Confirm(_, asked) | Step::Keep(asked) => {
            asked.note_shown();
            let text = format!("Type {} and Enter to {}", asked.word, asked.aim);
            canvas.text(&mut area.cut_top(1), &text, theme.warning);
            canvas.text_right(&mut area, asked.hint, theme.danger);
            canvas.field(area, &asked.field.text);
        }
    }
}

pub fn hints(panel: &ControlPanel) -> &'static [(&'static str, &'static str)] {
    match panel.step {
        Step::Locked => &[
            ("u", "unlock"),
            ("↑↓", "choose"),
            ("R", "restore all"),
            ("Esc", "close"),
        ],
        Step::Choose => &[
            ("Enter", "change"),
            ("↑↓", "choose"),
            ("R", "restore all"),
            ("K", "keep and quit"),
            ("Esc", "close"),
        ],
        _ => &[("Enter", "go on"), ("Esc", "back")],
    }
}
