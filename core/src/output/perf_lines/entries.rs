//! Which cells of a layout get a line, in which order, and under which names.

use itertools::Itertools;
use pmctop_catalog::name::same;

use super::fields::Place;
use super::{PerfStyle, ratios};
use crate::derive::{Layout, Level, Row, RowId};
use crate::machine::{CpuId, Machine};
use crate::output::text::clean;
use crate::plan::{Column, Kind, time_column_of, without_repeat_number};

/// One cell that has a line.
pub struct Entry {
    pub row: usize,
    pub column: usize,
    /// The column of the time for which it was enabled.
    pub time_column: Option<usize>,
    pub name: String,
    pub place: Option<Place>,
    pub cgroup: Option<String>,
}

/// Whether an event has the term by which perf sums the threads of each core.
fn is_per_core(column: &Column) -> bool {
    let mut terms = column.name.split([',', '/']);
    terms.any(|term| term == "percore" || term == "percore=1")
}

/// The rows that give a column's lines. A shared counter has a line for each of its instances, as in perf.
fn rows_for(layout: &Layout, column: usize, style: &PerfStyle) -> Vec<usize> {
    let rows_at = |level: Level| -> Vec<usize> {
        let has_it = |&row: &usize| {
            layout.rows[row].level == level && layout.columns_of(row).contains(&column)
        };
        (0..layout.rows.len()).filter(has_it).collect()
    };
    let boxes = style.parts_boxes.then_some(Level::Box);
    let chosen = match style.level {
        Some(Level::Cpu) if is_per_core(&layout.plan.columns[column]) => Level::Core,
        level => level.unwrap_or(Level::Machine),
    };
    let coarser = chosen.coarser().filter(|level| level.is_tier());
    let levels = boxes.into_iter().chain([chosen]).chain(coarser);
    let mut found = levels.map(rows_at);
    found.find(|rows| !rows.is_empty()).unwrap_or_default()
}

/// The places of a row's lines. There is one, unless a core's count is given for each of its CPUs.
fn places_of(
    row: &Row,
    column: &Column,
    machine: &Machine,
    style: &PerfStyle,
) -> Vec<Option<Place>> {
    if style.level != Some(Level::Cpu) || !is_per_core(column) {
        return vec![place_of(row, machine, style.level, style)];
    }
    if !style.repeats_cores {
        let core = place_of(row, machine, Some(Level::Core), style);
        return vec![core.map(|core| Place { cpus: None, ..core })];
    }
    let of_cpu = |id: &CpuId| Place {
        key: "cpu",
        name: id.to_string(),
        cpus: None,
    };
    row.cpus.iter().map(of_cpu).map(Some).collect()
}

/// How perf names the CPU, core, socket, node or thread that a row is in.
fn place_of(
    row: &Row,
    machine: &Machine,
    level: Option<Level>,
    style: &PerfStyle,
) -> Option<Place> {
    let level = level?;
    let cpu = machine.cpu(*row.cpus.first()?)?;
    let (socket, die) = (cpu.socket, cpu.die);
    // A shared counter is read by one CPU.
    let cpus = Some(if row.level == level {
        row.cpus.len()
    } else {
        1
    });
    let (key, name, cpus) = match level {
        Level::Cpu => ("cpu", cpu.id.to_string(), None),
        Level::Core => ("core", format!("S{socket}-D{die}-C{}", cpu.core), cpus),
        Level::L3 => {
            let name = format!("S{socket}-D{die}-L3-ID{}", cpu.l3.map_or(-1, i64::from));
            ("cache", name, cpus)
        }
        Level::Socket if style.names_dies => ("die", format!("S{socket}-D{die}"), cpus),
        Level::Socket => ("socket", format!("S{socket}"), cpus),
        Level::Node => ("node", format!("N{}", cpu.node), cpus),
        Level::Thread | Level::Process => {
            let name = clean(row.name.as_deref().unwrap_or("total"));
            ("thread", format!("{name}-{}", row.number), None)
        }
        _ => return None,
    };
    Some(Place { key, name, cpus })
}

/// An event's name as perf gives it.
fn name_of(column: &Column, row: &Row, is_user_only: bool) -> String {
    // perf's `IPC` is our `ipc`, whose title is the same word.
    let is_titled = column.kind == Kind::Metric && same(&column.title, &column.name);
    let name = clean(without_repeat_number(if is_titled {
        &column.title
    } else {
        &column.name
    }));
    let name = match (&row.id, name.split_once('/')) {
        (RowId::Device { unit, number, .. }, Some((_, rest))) => format!("{unit}_{number}/{rest}"),
        (RowId::Device { unit, number, .. }, None) => format!("{name} [{unit}_{number}]"),
        _ => name,
    };
    if !is_user_only || column.kind == Kind::Metric || ratios::modifiers(&name).contains('u') {
        name
    } else if name.contains('/') {
        name + "u"
    } else {
        name + ":u"
    }
}

pub fn entries_of(layout: &Layout, style: &PerfStyle) -> Vec<Entry> {
    let plan = &layout.plan;
    let is_user_only = plan.is_user_only() && !style.has_plain_names;
    let time_columns: Vec<_> = (plan.columns.iter())
        .map(|column| time_column_of(plan, column))
        .collect();
    let mut entries = Vec::new();
    for (index, column) in plan.columns.iter().enumerate() {
        if column.is_resting() || time_columns.contains(&Some(index)) {
            continue;
        }
        let mut rows = rows_for(layout, index, style);
        if column.unavailable.is_some() {
            // It has only the total's row, but scripts look for it in each place.
            let has_level = |row: &Row| Some(row.level) == style.level;
            let of_level: Vec<_> = layout.rows.iter().positions(has_level).collect();
            rows = if of_level.is_empty() { rows } else { of_level };
        }
        for number in rows {
            let row = &layout.rows[number];
            let own_cgroup = row.name.as_deref().filter(|_| row.level == Level::Cgroup);
            for place in places_of(row, column, &plan.machine, style) {
                entries.push(Entry {
                    row: number,
                    column: index,
                    time_column: time_columns[index],
                    name: name_of(column, row, is_user_only),
                    place,
                    cgroup: own_cgroup.or(plan.target.cgroup()).map(clean),
                });
            }
        }
    }
    // perf goes event by event through CPUs and threads, but otherwise place by place.
    if !matches!(style.level, Some(Level::Cpu | Level::Thread)) {
        let first_of_place = |entry: &Entry| {
            let row = &layout.rows[entry.row];
            let level = style.level.unwrap_or(Level::Machine);
            let cpu = row.cpus.first().and_then(|&id| plan.machine.cpu(id));
            (cpu.and_then(|cpu| level.row_of(cpu))).unwrap_or_else(|| row.id.clone())
        };
        entries.sort_by_cached_key(first_of_place);
    }
    entries
}
