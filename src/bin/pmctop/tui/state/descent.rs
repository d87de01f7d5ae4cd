//! One step down, to rows that another request gives.

use pmctop_core::derive::Level;
use pmctop_core::plan::Request;

use super::navigation::{Focus, Navigation};
use super::view_state::ViewState;

/// Goes to the rows of another request, and stays on the worst of them. The column stays the same.
pub(super) fn descend(navigation: &mut Navigation, focus: Focus, request: Request, level: Level) {
    // Esc comes back to the row that was left, even if another is the worst by then.
    navigation.choose_row(focus, focus.row);
    navigation.remember();
    let from = &navigation.view;
    let mut view = ViewState::new(request, level, &from.default_column);
    view.track = from.track;
    view.follows_worst = true;
    view.column = from.column.clone();
    view.cgroup = match focus.table.row(focus.row) {
        row if row.level == Level::Cgroup => Some(row.clone()),
        _ => from.cgroup.clone(),
    };
    if level.detail().is_none() {
        view.sort = Some(focus.worst_first());
    }
    if view.request.target.names_tasks() || level == Level::Line {
        view.trail.clone_from(&from.trail);
        let row = focus.table.row(focus.row);
        if matches!(row.level, Level::Process | Level::Thread | Level::Function) {
            view.trail.push(row.label.clone());
        }
    }
    navigation.view = view;
    if level != Level::Line {
        navigation.choose_column(focus, focus.column);
    }
}
