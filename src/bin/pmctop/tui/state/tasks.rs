//! From a row of hardware to the processes or cgroups that run there.

use anyhow::{Result, bail};
use pmctop_core::derive::Level;
use pmctop_core::plan::{Busiest, Request, Target};
use pmctop_core::tasks::TaskKind;

use super::{App, DisplayMode, Focus, TOTAL, ViewState};

impl App {
    /// Fails with the reason if tasks cannot be counted at all.
    pub(super) fn check_tasks(&self) -> Result<()> {
        match self.live()?.0.source().why_no_tasks() {
            Some(why) => bail!("{why}"),
            None => Ok(()),
        }
    }

    /// The busiest tasks of the chosen row, with the worst in the chosen column first.
    pub fn show_tasks(&mut self, kind: TaskKind) {
        if let Err(error) = self.check_tasks() {
            return self.report(Err(error));
        }
        let Some(Focus {
            table_index,
            row,
            column,
            ..
        }) = self.focus()
        else {
            return;
        };
        let (chosen, target) = (table_index.row(row), &self.place.request.target);
        let hardware =
            Some(chosen).filter(|chosen| row != TOTAL && chosen.level.task_kind().is_none());
        let cpus = hardware
            .or(self.place.within.as_ref())
            .map(|row| row.cpus.iter().map(|cpu| cpu.0).collect());
        let within = match target {
            _ if chosen.level == Level::Cgroup => chosen.name.clone(),
            Target::Cgroup { name, .. } => Some(name.clone()),
            Target::Busiest(busiest) => busiest.within.clone(),
            _ => None,
        };
        let target = Target::Busiest(Busiest {
            kind,
            cpus: cpus.or_else(|| target.cpu_list().cloned()),
            within,
        });
        if target != self.place.request.target {
            let level = if kind == TaskKind::Process {
                Level::Process
            } else {
                Level::Cgroup
            };
            let place = ViewState::new(
                Request {
                    target,
                    ..self.place.request.clone()
                },
                level,
            );
            self.go(ViewState {
                sort: self.worst_sort(),
                column: table_index.column(column).name.clone(),
                ..place
            });
        }
    }

    /// Leaves the busiest tasks for the CPUs that they run on. False if they are not what is counted.
    pub(super) fn leave_tasks(&mut self) -> bool {
        let Target::Busiest(Busiest { cpus, within, .. }) = self.place.request.target.clone()
        else {
            return false;
        };
        self.place.request.target = match within {
            Some(name) => Target::Cgroup { name, cpus },
            None => cpus.map_or(Target::Machine, Target::Cpus),
        };
        (self.place.level, self.place.look) = (Level::Cpu, DisplayMode::Table);
        true
    }
}
