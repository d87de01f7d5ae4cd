//! Words what cannot be counted for a user, who knows metrics and views but not the events behind them.

use itertools::Itertools;
use pmctop_catalog::definitions::View;
use pmctop_catalog::name::{excerpt, same};
use pmctop_drivers::Obstacle;

use super::{Event, MachineCatalog, Plan, Request, Selection};

const NEEDED_EVENT: &str = "a needed event";
pub(super) const LACKS_EVENT: &str = "this CPU lacks a needed event";
pub(super) const LACKS_TREE: &str = "this CPU has no events for a top-down tree";
/// The start of the note on a host that can count only what its system does.
pub const NO_COUNTERS: &str = "no hardware counters";
/// The start of the reason why a task lacks a shared unit's metrics.
pub(crate) const NO_SHARE: &str = "a process or cgroup has no share";
/// The start of the note that the kernel's work cannot be counted.
pub(crate) const COUNTING_USER_MODE: &str = "counting user mode only";
/// The start of each note on columns that stay empty.
pub(super) const CANNOT_COUNT: &str = "cannot count ";

/// What users call a unit's counters, by the start of its name.
const UNIT_WORDS: [(&[&str], &str); 9] = [
    (
        &["amd_l3", "uncore_cbox", "uncore_cha", "arm_cmn"],
        "L3 cache counters",
    ),
    (
        &["amd_umc", "amd_nb", "uncore_imc", "uncore_arb"],
        "memory counters",
    ),
    (&["amd_df"], "fabric counters"),
    (&["uncore_qpi", "uncore_upi"], "link counters"),
    (&["uncore_iio"], "I/O counters"),
    (&["power"], "energy meters"),
    (&["thermal", "hwmon"], "temperature sensors"),
    (&["cstate"], "sleep state counters"),
    (&["msr"], "clock counters"),
];

fn words_for_unit(unit: &str) -> &'static str {
    let mut all = UNIT_WORDS.iter();
    let known = all.find(|(starts, _)| starts.iter().any(|start| unit.starts_with(start)));
    known.map_or("counters for that", |(_, words)| words)
}

/// The first few of many names. None is cut in the middle.
pub(super) fn few_of(names: &[&str]) -> String {
    const MOST: usize = 5;
    let shown = names.iter().take(MOST).map(|name| excerpt(name)).join(", ");
    match names.len().saturating_sub(MOST) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// A source's reason against an event, without the encoding and the unit that the user never wrote.
pub(super) fn without_encoding(mut obstacle: Obstacle, event: &Event) -> Obstacle {
    let lacks = format!("lacks {NEEDED_EVENT}");
    let unit = &event.unit;
    let words = words_for_unit(unit);
    obstacle.cause = (obstacle.cause)
        .replace(&format!("`{unit}` unit"), words)
        .replace(&format!("registers for `{unit}`"), words)
        .replace(&format!("what `{unit}` counts"), &format!("the {words}"))
        .replace(&format!("has no event {event}"), &lacks)
        .replace(&format!("has no {event}"), &lacks)
        .replace(&event.to_string(), NEEDED_EVENT);
    obstacle
}

/// A source's reason against an event, with the event as the user wrote it.
pub(super) fn as_written(mut obstacle: Obstacle, event: &Event, text: &str) -> Obstacle {
    obstacle.cause = obstacle.cause.replace(&event.to_string(), &excerpt(text));
    obstacle
}

impl MachineCatalog<'_> {
    /// Where the CPU's own lack is what refuses a view, this says so and names another.
    pub(super) fn explain_for_view(&self, name: &str, view: &View, why: Obstacle) -> Obstacle {
        if ![LACKS_EVENT, LACKS_TREE].contains(&&*why.cause) {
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
            manner,
            ..
        } = &request.selection;
        // perf's formats say so in each event's name, and scripts read them from the stream that notes go to.
        if manner.has_enabled_times {
            plan.notes
                .retain(|note| !note.starts_with(COUNTING_USER_MODE));
        }
        let is_usual = |name: &String| same(name, &self.catalog.default_view().usual);
        let is_default = view
            .as_ref()
            .is_none_or(|name| request.target.is_task() && is_usual(name));
        if !metrics.is_empty() || !events.is_empty() || !manner.optional_events.is_empty() {
            return;
        }
        if is_default {
            plan.notes.retain(|note| !note.starts_with(CANNOT_COUNT));
        } else if view
            .as_ref()
            .is_some_and(|name| self.tasks_of_view(name).is_some())
        {
            // A view of tasks lists such columns for the CPUs on which a task does have them.
            plan.notes.retain(|note| !note.contains(NO_SHARE));
        }
    }
}
