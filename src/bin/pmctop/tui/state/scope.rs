//! What has to be counted to look inside the chosen row.

use pmctop_core::derive::{Layout, RowId};
use pmctop_core::plan::{Busiest, Target};
use pmctop_core::tasks::TaskKind;

use super::navigation::Focus;
use super::view_state::ViewState;

/// All of the chosen row's work, as one target. For a function or a line it is that of its total.
pub fn target_of(view: &ViewState, focus: Focus) -> Target {
    let counted = &focus.table.layout.plan.target;
    let row = match &view.within {
        Some(hardware) if focus.row == Layout::TOTAL => hardware,
        _ => focus.table.row(focus.row),
    };
    let mut cpus = counted.cpu_list().cloned();
    let mut cgroup = counted.cgroup().map(str::to_owned);
    match (&row.id, counted) {
        (RowId::Thread { thread, .. }, _) => return Target::Threads(vec![thread.id]),
        (RowId::Process(process), _) => return Target::Processes(vec![process.id]),
        (RowId::Cgroup(name), _) => cgroup = Some(name.to_string()),
        (_, Target::Thread { .. } | Target::Threads(_) | Target::Processes(_)) => {
            return counted.clone();
        }
        (_, Target::Busiest(busiest)) if !busiest.processes.is_empty() => {
            return Target::Processes(busiest.processes.clone());
        }
        _ if row.id == RowId::Machine || row.code.is_some() => {}
        _ => cpus = Some(row.cpus.iter().map(|cpu| cpu.0).collect()),
    }
    match cgroup {
        Some(name) => Target::Cgroup { name, cpus },
        None => cpus.map_or(Target::Machine, Target::Cpus),
    }
}

/// The busiest tasks of a kind within the chosen row. Nothing is within a process but its threads,
/// so for another kind they are those of the list that it is in.
pub fn tasks_of(view: &ViewState, focus: Focus, kind: TaskKind) -> Busiest {
    let counted = &focus.table.layout.plan.target;
    let scope = match target_of(view, focus) {
        Target::Processes(ids) if kind == TaskKind::Thread => return Busiest::threads_of(ids),
        own if own.names_tasks() => counted.clone(),
        own => own,
    };
    Busiest {
        cpus: scope.cpu_list().cloned(),
        within: scope.cgroup().map(str::to_owned),
        ..Busiest::all(kind)
    }
}
