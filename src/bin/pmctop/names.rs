//! Settles what the options leave to the machine: the programs of `-p`, the lists of `-G`, and a view's own rows.

use anyhow::Result;
use itertools::Itertools;
use pmctop::Error;
use pmctop_catalog::name::excerpt;
use pmctop_core::derive::Level;
use pmctop_drivers::Obstacle;
use pmctop_drivers::cgroups::Hierarchy;

use crate::options::{CountOptions, Process};
use crate::session::Session;

/// Each gets a row, and a recording holds no more than this.
const MAX_PROCESSES: usize = 1024;
/// Each takes twice the room of a process in a sample.
const MAX_CGROUPS: usize = MAX_PROCESSES / 2;

impl Session {
    /// Call it before the options give their request or their level.
    pub fn resolve(&self, options: &mut CountOptions) -> Result<()> {
        self.resolve_names(options)?;
        let names_rows =
            options.by.is_some() || !options.processes.is_empty() || !options.tids.is_empty();
        if !names_rows && let Some(view) = &options.selection.view {
            options.by = self.definitions().rows_of_view(view).map(Level::of_view);
        }
        Ok(())
    }

    /// The same, but it leaves the level as it is.
    pub fn resolve_names(&self, options: &mut CountOptions) -> Result<()> {
        self.require_pids(&options.processes)?;
        self.find_programs(&mut options.processes)?;
        options.cgroups = self.split_cgroups(&options.cgroups)?;
        Ok(())
    }

    /// The source leaves out those of several processes that have ended, so a mistyped pid is caught here.
    fn require_pids(&self, processes: &[Process]) -> Result<(), Error> {
        let is_real = self.host.simulation.is_none() && self.source().why_no_tasks().is_none();
        if processes.len() < 2 || !is_real {
            return Ok(());
        }
        let mut ids = processes.iter().filter_map(Process::id);
        match ids.find(|&id| self.host.sysfs.process_of(id).is_none()) {
            Some(id) => Err(Obstacle::without_fix(format!("there is no process {id}")).into()),
            None => Ok(()),
        }
    }

    fn find_programs(&self, processes: &mut Vec<Process>) -> Result<()> {
        if processes.iter().all(|process| process.id().is_some()) {
            return Ok(());
        }
        let mut ids = Vec::new();
        for process in &*processes {
            match process {
                Process::Id(id) => ids.push(*id),
                Process::Program(name) => ids.extend(self.processes_of(name)?),
            }
        }
        *processes = ids.into_iter().unique().map(Process::Id).collect();
        if processes.len() > MAX_PROCESSES {
            let cause = format!(
                "-p names {} processes, and the limit is {MAX_PROCESSES}",
                processes.len()
            );
            return Err(Error::from(Obstacle::new(cause, "count their cgroup with -G")).into());
        }
        Ok(())
    }

    fn processes_of(&self, program: &str) -> Result<Vec<u32>, Error> {
        if let Some(why) = self.source().why_no_tasks() {
            return Err(Obstacle::without_fix(why).into());
        }
        let ids = self.host.processes_named(program);
        if ids.is_empty() {
            let cause = format!("no process is named `{}`", excerpt(program));
            return Err(Obstacle::new(cause, "`--by process` shows the busiest").into());
        }
        Ok(ids)
    }

    /// A comma parts two cgroups, unless there is one with just that name.
    fn split_cgroups(&self, lists: &[String]) -> Result<Vec<String>, Error> {
        let is_folder = |name| {
            let hierarchy = Hierarchy::find(&self.host.sysfs);
            hierarchy.is_ok_and(|hierarchy| hierarchy.folder(name).is_ok())
        };
        let mut names = Vec::new();
        for list in lists {
            if !list.contains(',') || is_folder(list) {
                names.push(&**list);
            } else if list.split(',').any(|name| name.trim().is_empty()) {
                let why = format!("-G has an empty name in `{}`", excerpt(list));
                return Err(Error::Usage(why));
            } else {
                names.extend(list.split(',').map(str::trim));
            }
        }
        if names.len() > MAX_CGROUPS {
            let why = format!("-G takes at most {MAX_CGROUPS} cgroups");
            return Err(Error::Usage(why));
        }
        Ok(names.into_iter().unique().map(str::to_owned).collect())
    }
}
