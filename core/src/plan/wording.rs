//! Words what cannot be counted for a user, who knows metrics and views but not the events behind them.

use pmctop_catalog::definitions::View;
use pmctop_catalog::name::same;
use pmctop_drivers::Obstacle;

use super::{Event, MachineCatalog, Plan, Request, Selection};

const NEEDED_EVENT: &str = "a needed event";
pub(super) const LACKS_EVENT: &str = "this CPU lacks a needed event";
/// The start of each note on columns that stay empty.
pub(super) const CANNOT_COUNT: &str = "cannot count ";

/// A source's reason against an event, without the encoding that the user never wrote.
pub(super) fn without_encoding(mut obstacle: Obstacle, event: &Event) -> Obstacle {
    let lacks = format!("lacks {NEEDED_EVENT}");
    obstacle.cause = (obstacle.cause)
        .replace(&format!("has no event {event}"), &lacks)
        .replace(&format!("has no {event}"), &lacks)
        .replace(&event.to_string(), NEEDED_EVENT);
    obstacle
}

impl MachineCatalog<'_> {
    /// Where the CPU's own lack is what refuses a view, this says so and names another.
    pub(super) fn explain_for_view(&self, name: &str, view: &View, why: Obstacle) -> Obstacle {
        if why.cause != LACKS_EVENT {
            return why;
        }
        let fix = match view.instead.iter().find(|other| self.offers_view(other)) {
            Some(other) => format!("try the `{other}` view"),
            None => "`pmctop list views` shows those that it has".to_owned(),
        };
        Obstacle::new(format!("this CPU has no `{name}` view"), fix)
    }

    /// Drops the notes on a default view's empty columns, as nobody asked for those. A task has no L3 and
    /// no power of its own, so for tasks that also holds where the usual view is chosen by name.
    pub(crate) fn drop_unasked_notes(&self, request: &Request, plan: &mut Plan) {
        let Selection {
            view,
            metrics,
            events,
            ..
        } = &request.selection;
        let is_usual = |name: &String| same(name, &self.catalog.default_view().usual);
        let is_default = view
            .as_ref()
            .is_none_or(|name| request.target.is_task() && is_usual(name));
        if is_default && metrics.is_empty() && events.is_empty() {
            plan.notes.retain(|note| !note.starts_with(CANNOT_COUNT));
        }
    }
}
