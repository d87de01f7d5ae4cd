//! Who has used the CPUs since the last look, by the scheduler's own accounts.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use pmctop_catalog::numbers::NumberList;
use pmctop_drivers::Obstacle;
use pmctop_drivers::cgroups::{self, Hierarchy};

use super::accounts::Accounts;
use crate::labels::find_cgroup;
use crate::plan::Busiest;
use crate::source::perf::cgroup;
use crate::tasks::{Task, TaskKind};

pub(crate) struct TaskScanner {
    scope: Busiest,
    accounts: Accounts,
    /// Present for cgroups, and for the processes of one.
    subtree: Option<Subtree>,
    known: HashMap<u32, Known>,
    /// The CPU time of each thread of the active processes, to see which of them ran.
    thread_times: HashMap<u32, u64>,
    /// Where the tasks are threads, the CPU time of each process.
    process_times: HashMap<u32, u64>,
    looks: u64,
}

/// A cgroup and those under it.
struct Subtree {
    hierarchy: Hierarchy,
    top: PathBuf,
}

#[derive(Default)]
struct Known {
    cpu_time: u64,
    /// The last look that saw it.
    look: u64,
    /// Its CPU time between the last two looks; 0 if it was spent outside the scope.
    busy: u64,
    worked_outside: bool,
    /// The start time of the task with this id that the kernel would not count. It is not tried again.
    refused: Option<u64>,
    /// A cgroup has one.
    folder: Option<PathBuf>,
    /// A thread has one.
    process: Option<u32>,
}

/// A task, with its CPU time between the last two looks.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub id: u32,
    pub busy: u64,
}

impl Subtree {
    fn find(scope: &Busiest, accounts: &Accounts) -> Result<Self, Obstacle> {
        let hierarchy = Hierarchy::find(&accounts.sysfs)?;
        if !hierarchy.is_unified {
            let cause = "perf_event is on cgroups of version 1, which do not say how busy they are";
            return Err(Obstacle::new(cause, "name one with -G, and leave out --by"));
        }
        let name = scope.within.as_deref().unwrap_or("/");
        let top = find_cgroup(&accounts.sysfs, &hierarchy, name)?;
        if scope.kind == TaskKind::Cgroup {
            cgroup::require_controller(&*accounts.perf, &accounts.sysfs, &top)?;
        }
        Ok(Self { hierarchy, top })
    }
}

impl TaskScanner {
    pub fn new(scope: Busiest, accounts: Accounts) -> Result<Self, Obstacle> {
        let mut subtree = None;
        if scope.kind == TaskKind::Cgroup || scope.within.is_some() {
            subtree = Some(Subtree::find(&scope, &accounts)?);
        }
        Ok(Self {
            scope,
            accounts,
            subtree,
            known: HashMap::new(),
            thread_times: HashMap::new(),
            process_times: HashMap::new(),
            looks: 0,
        })
    }

    /// The folder of the cgroup that the user named.
    pub(crate) fn named_cgroup(&self) -> Option<&Path> {
        match (&self.scope.within, &self.subtree) {
            (Some(_), Some(subtree)) => Some(&subtree.top),
            _ => None,
        }
    }

    /// An idle process costs one system call, and no file is opened for it.
    pub fn look(&mut self) {
        self.looks += 1;
        match (self.scope.kind, &self.subtree) {
            (TaskKind::Cgroup, Some(subtree)) => {
                for folder in cgroups::leaves(&subtree.top) {
                    if let Some(id) = cgroups::id(&folder)
                        && let Some(cpu_time) = cgroups::cpu_time(&folder)
                    {
                        self.note(id, cpu_time).folder = Some(folder);
                    }
                }
            }
            (TaskKind::Thread, _) => {
                self.note_threads();
                self.leave_out_tasks_outside();
            }
            _ => {
                for id in self.accounts.sysfs.processes() {
                    if let Some(cpu_time) = self.accounts.perf.process_time(id) {
                        self.note(id, cpu_time);
                    }
                }
                self.leave_out_tasks_outside();
            }
        }
        self.known.retain(|_, known| known.look == self.looks);
    }

    /// After the first look, only the threads of the processes that have worked are read.
    fn note_threads(&mut self) {
        let processes = if self.scope.processes.is_empty() {
            self.accounts.sysfs.processes()
        } else {
            self.accounts.with_family(&self.scope.processes)
        };
        let earlier_times = std::mem::take(&mut self.process_times);
        let mut idle = HashSet::new();
        for process in processes {
            let Some(cpu_time) = self.accounts.perf.process_time(process) else {
                continue;
            };
            self.process_times.insert(process, cpu_time);
            if earlier_times.get(&process) == Some(&cpu_time) {
                idle.insert(process);
                continue;
            }
            for thread in self.accounts.sysfs.threads(process) {
                if let Some(cpu_time) = self.accounts.sysfs.thread_time(process, thread) {
                    self.note(thread, cpu_time).process = Some(process);
                }
            }
        }
        for known in self.known.values_mut() {
            if known.process.is_some_and(|process| idle.contains(&process)) {
                known.busy = 0;
                known.look = self.looks;
                known.worked_outside = false;
            }
        }
    }

    fn note(&mut self, id: u32, cpu_time: u64) -> &mut Known {
        let known = self.known.entry(id).or_default();
        if cpu_time < known.cpu_time {
            // The id is another's now.
            *known = Known::default();
        }
        let is_first_look = self.looks == 1;
        known.busy = if is_first_look {
            0
        } else {
            cpu_time - known.cpu_time
        };
        known.cpu_time = cpu_time;
        known.look = self.looks;
        known.worked_outside = false;
        known
    }

    fn leave_out_tasks_outside(&mut self) {
        let earlier_times = std::mem::take(&mut self.thread_times);
        let top = self
            .subtree
            .as_ref()
            .map(|subtree| subtree.hierarchy.name(&subtree.top));
        for (&id, known) in &mut self.known {
            if known.busy == 0 || known.look != self.looks {
                continue;
            }
            let mut is_inside = true;
            if let Some(top) = &top {
                let own = self.accounts.sysfs.cgroup_of(id);
                is_inside = own.is_some_and(|own| Path::new(&own).starts_with(top));
            }
            if is_inside && let Some(cpus) = &self.scope.cpus {
                is_inside = match known.process {
                    Some(process) => {
                        let stat = self.accounts.sysfs.thread_stat(process, id);
                        stat.is_some_and(|stat| cpus.contains(stat.last_cpu.0))
                    }
                    None => ran_on(
                        &self.accounts,
                        id,
                        cpus,
                        &earlier_times,
                        &mut self.thread_times,
                    ),
                };
            }
            if !is_inside {
                known.busy = 0;
                known.worked_outside = true;
            }
        }
    }

    /// A task's CPU time in the scope between the last two looks.
    pub fn busy(&self, id: u32) -> u64 {
        self.known.get(&id).map_or(0, |known| known.busy)
    }

    /// Whether a task has worked, but in another cgroup or on other CPUs.
    pub(crate) fn worked_outside(&self, id: u32) -> bool {
        self.known
            .get(&id)
            .is_some_and(|known| known.worked_outside)
    }

    /// The tasks that were busy for at least this long.
    pub(crate) fn busiest_first(&self, least: u64) -> Vec<Candidate> {
        let mut candidates: Vec<_> = (self.known.iter())
            .filter(|(_, known)| known.busy >= least)
            .map(|(&id, known)| Candidate {
                id,
                busy: known.busy,
            })
            .collect();
        candidates.sort_unstable_by_key(|candidate| (Reverse(candidate.busy), candidate.id));
        candidates
    }

    pub fn folder(&self, id: u32) -> Option<&Path> {
        self.known.get(&id)?.folder.as_deref()
    }

    /// Who has this id now. Absent if it has ended, or the kernel has refused to count it.
    pub fn identify(&self, id: u32) -> Option<Task> {
        let known = self.known.get(&id)?;
        let task = match (&known.folder, &self.subtree, known.process) {
            (Some(folder), Some(subtree), _) => Task {
                id,
                name: subtree.hierarchy.name(folder),
                ..Task::default()
            },
            (_, _, Some(process)) => self.accounts.thread(process, id)?,
            _ => self.accounts.process(id)?,
        };
        if known.refused == Some(task.started) {
            return None;
        }
        Some(task)
    }

    pub fn refuse(&mut self, task: &Task) {
        if let Some(known) = self.known.get_mut(&task.id) {
            known.refused = Some(task.started);
        }
    }
}

/// Whether a process that has worked has a thread that did so on one of these CPUs.
///
/// It notes each thread's CPU time in `times`, to be the `earlier_times` of the next look.
fn ran_on(
    accounts: &Accounts,
    process: u32,
    cpus: &NumberList,
    earlier_times: &HashMap<u32, u64>,
    times: &mut HashMap<u32, u64>,
) -> bool {
    let threads = accounts.sysfs.threads(process);
    let mut has_run = false;
    for &thread in &threads {
        let Some(stat) = accounts.sysfs.thread_stat(process, thread) else {
            continue;
        };
        let has_grown = earlier_times
            .get(&thread)
            .is_some_and(|&earlier| earlier < stat.own.cpu_time);
        let has_worked = threads.len() == 1 || stat.is_running || has_grown;
        has_run |= has_worked && cpus.contains(stat.last_cpu.0);
        times.insert(thread, stat.own.cpu_time);
    }
    has_run
}
