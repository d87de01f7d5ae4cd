//! Counts the machine and its busiest processes or cgroups at once, as one stream.
//!
//! Each sample is the machine's, and has that of the tasks [beside](Sample::beside) it.
//!
//! Linux gives the counters to a CPU's groups before a process's, and never takes turns between the
//! two kinds. So where both do not fit, the machine's groups are paused for about half of the time.

use std::sync::Arc;
use std::time::Duration;

use super::{Live, Source};
use crate::catalog::Catalog;
use crate::plan::{Plan, Request, Selection, Target};
use crate::sample::Sample;
use crate::tasks::TaskKind;
use crate::{Error, Result};

/// It is odd, so that work which comes at the same point of each interval is seen by both sides in turn.
const TURNS_AN_INTERVAL: u32 = 3;

pub struct WithTasks {
    pub(super) machine: Live,
    tasks: Live,
    /// The kind that starts with the machine. With none, the owner starts and stops the tasks.
    kind: Option<TaskKind>,
    /// Absent while no tasks are counted.
    tasks_plan: Option<Arc<Plan>>,
    /// Who has the cores' counters, if they take turns.
    turn: Option<Turn>,
    /// The machine's own groups leave too few counters for the tasks'.
    is_crowded: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Turn {
    Machine,
    Tasks,
}

impl WithTasks {
    /// Takes two sources of one host. Requests must be for the machine, or for some of its CPUs.
    pub fn new(machine: Live, tasks: Live, kind: TaskKind) -> Self {
        Self {
            kind: Some(kind),
            ..Self::on_demand(machine, tasks)
        }
    }

    /// Counts only the machine, until [`start_tasks`](Self::start_tasks).
    pub(super) fn on_demand(machine: Live, tasks: Live) -> Self {
        Self {
            machine,
            tasks,
            kind: None,
            tasks_plan: None,
            turn: None,
            is_crowded: false,
        }
    }

    /// Counts tasks beside the machine's running plan.
    pub(super) fn start_tasks(
        &mut self,
        machine_plan: &Plan,
        request: &Request,
    ) -> Result<Arc<Plan>> {
        self.stop_tasks()?;
        // A plan for tasks tries its groups on this thread, where the machine's would starve them.
        let is_crowded = self.machine.crowds_out_threads(machine_plan);
        self.machine.pause_cores(is_crowded);
        let started = self.tasks.start(request);
        self.machine.pause_cores(false);
        let plan = started?;
        self.is_crowded = is_crowded;
        self.tasks_plan = Some(plan.clone());
        self.share_cores(false);
        Ok(plan)
    }

    pub(super) fn stop_tasks(&mut self) -> Result<()> {
        self.tasks_plan = None;
        self.share_cores(false);
        self.tasks.stop()
    }

    fn next_turn(&mut self) {
        let goes_to_tasks = self.turn == Some(Turn::Machine);
        self.machine.pause_cores(goes_to_tasks);
        self.turn = Some(if goes_to_tasks {
            Turn::Tasks
        } else {
            Turn::Machine
        });
    }

    /// Gives the tasks the machine's columns, or the usual ones if a task has no share in any of those.
    fn start_busiest(
        &mut self,
        machine_plan: &Plan,
        kind: TaskKind,
        selection: &Selection,
    ) -> Result<Arc<Plan>> {
        let mut request = Request {
            selection: selection.clone(),
            target: Target::busiest(kind, machine_plan.target.cpu_list().cloned()),
            ..Request::default()
        };
        match self.start_tasks(machine_plan, &request) {
            Err(Error::Unavailable(_)) if *selection != Selection::default() => {
                request.selection = Selection::default();
                self.start_tasks(machine_plan, &request)
            }
            started => started,
        }
    }
}

impl Source for WithTasks {
    fn start(&mut self, request: &Request) -> Result<Arc<Plan>> {
        self.stop_tasks()?;
        let plan = self.machine.start(request)?;
        let Some(kind) = self.kind else {
            return Ok(plan);
        };
        match self.start_busiest(&plan, kind, &request.selection) {
            Ok(_) => Ok(plan),
            Err(error) => self.stop().and(Err(error)),
        }
    }

    fn settle(&mut self) {
        self.machine.settle();
        self.tasks.settle();
    }

    fn sample(&mut self, into: &mut Sample) -> Result<()> {
        // A paused group's clock stands still, which would look like a CPU that has gone offline.
        let is_paused = self.turn == Some(Turn::Tasks);
        if is_paused {
            self.machine.pause_cores(false);
        }
        self.machine.sample(into)?;
        if self.turn.is_some() {
            self.next_turn();
        }
        match &self.tasks_plan {
            Some(plan) => self.tasks.sample(into.beside_for(plan)),
            None => Ok(()),
        }
    }

    fn is_stale(&self) -> bool {
        self.machine.is_stale() || self.tasks.is_stale()
    }

    fn upkeep_period(&self, interval: Duration) -> Option<Duration> {
        // The last turn ends just after the sample is due, so the sample ends it.
        let turn = interval / TURNS_AN_INTERVAL + Duration::from_micros(1);
        let periods = [
            self.turn.and(Some(turn)),
            self.machine.upkeep_period(interval),
            self.tasks.upkeep_period(interval),
        ];
        periods.into_iter().flatten().min()
    }

    fn upkeep(&mut self) {
        self.machine.upkeep();
        self.tasks.upkeep();
        if self.turn.is_some() {
            self.next_turn();
        }
    }

    fn share_cores(&mut self, is_shared: bool) {
        let are_on_threads =
            (self.tasks_plan.as_ref()).is_some_and(|plan| plan.target.is_on_threads());
        if are_on_threads && (is_shared || self.is_crowded) {
            self.turn.get_or_insert(Turn::Machine);
        } else if self.turn.take().is_some() {
            self.machine.pause_cores(false);
        }
    }

    fn is_turn_of_tasks(&self) -> bool {
        self.turn == Some(Turn::Tasks)
    }

    fn set_catalog(&mut self, catalog: Arc<Catalog>) {
        self.machine.set_catalog(catalog.clone());
        self.tasks.set_catalog(catalog);
    }

    fn stop(&mut self) -> Result<()> {
        let tasks = self.stop_tasks();
        self.machine.stop().and(tasks)
    }
}
