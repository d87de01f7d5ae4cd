//! A source for a user who goes from the machine to its tasks and back. The machine is counted meanwhile.
//!
//! Each sample is of what was asked for. While that is some tasks, the machine's is [beside](Sample::beside) it.

use std::sync::Arc;
use std::time::Duration;

use super::{Live, Source, WithTasks};
use crate::Result;
use crate::catalog::Catalog;
use crate::plan::{Plan, Request, Target};
use crate::sample::Sample;
use crate::tasks::TaskKind;

pub struct Drilling {
    both: WithTasks,
    /// The last request for whole CPUs, which the user is likely to come back to.
    machine_request: Option<Request>,
    /// The latest sample of that request, for as long as it is counted.
    machine_sample: Option<Sample>,
    has_tasks_beside: bool,
}

impl Drilling {
    /// Takes two sources of one host.
    pub fn new(machine: Live, tasks: Live) -> Self {
        Self {
            both: WithTasks::on_demand(machine, tasks),
            machine_request: None,
            machine_sample: None,
            has_tasks_beside: false,
        }
    }

    fn start_alone(&mut self, request: &Request) -> Result<Arc<Plan>> {
        self.machine_sample = None;
        let plan = self.both.start(request)?;
        if !request.target.is_task() && request.profile.is_none() {
            // A tree plans anew at each step, so it has no one plan to go on with.
            self.machine_request = (!plan.is_tree()).then(|| request.clone());
            self.machine_sample = Some(Sample::new(plan.clone()));
        }
        Ok(plan)
    }

    /// The plan of the machine, if it is counted and still fits the machine.
    fn running_plan(&self) -> Option<Arc<Plan>> {
        let sample = self.machine_sample.as_ref()?;
        (!self.both.machine.is_stale()).then(|| sample.plan.clone())
    }

    /// The machine's plan, counted, if these tasks should be counted beside it. Threads and functions
    /// need the counters all the time, so they do not take turns with it.
    fn plan_to_keep(&mut self, request: &Request) -> Option<Arc<Plan>> {
        let machine_request = self.machine_request.clone()?;
        let may_take_turns = request.profile.is_none()
            && matches!(&request.target, Target::Busiest(busiest) if busiest.kind != TaskKind::Thread);
        let plan = match self.running_plan() {
            Some(plan) => plan,
            None if may_take_turns => self.start_alone(&machine_request).ok()?,
            None => return None,
        };
        (may_take_turns || !self.both.machine.crowds_out_threads(&plan)).then_some(plan)
    }
}

impl Source for Drilling {
    fn start(&mut self, request: &Request) -> Result<Arc<Plan>> {
        let had_tasks = std::mem::take(&mut self.has_tasks_beside);
        self.both.stop_tasks()?;
        if let Some(machine) = &mut self.machine_sample {
            machine.beside.clear();
        }
        if had_tasks
            && self.machine_request.as_ref() == Some(request)
            && let Some(plan) = self.running_plan()
        {
            return Ok(plan);
        }
        if request.target.is_task()
            && let Some(machine_plan) = self.plan_to_keep(request)
        {
            let plan = self.both.start_tasks(&machine_plan, request)?;
            // A tree's looks are too short to share.
            if !plan.is_tree() {
                self.has_tasks_beside = true;
                return Ok(plan);
            }
            self.machine_request = None;
        }
        self.start_alone(request)
    }

    fn settle(&mut self) {
        self.both.settle();
    }

    fn sample(&mut self, into: &mut Sample) -> Result<()> {
        let Some(machine) = &mut self.machine_sample else {
            return self.both.sample(into);
        };
        self.both.sample(machine)?;
        let beside = std::mem::take(&mut machine.beside);
        match beside.last() {
            Some(tasks) => {
                into.copy_from(tasks);
                into.beside.push(machine.clone());
            }
            None => into.copy_from(machine),
        }
        machine.beside = beside;
        Ok(())
    }

    fn is_stale(&self) -> bool {
        self.both.is_stale()
    }

    fn upkeep_period(&self, interval: Duration) -> Option<Duration> {
        self.both.upkeep_period(interval)
    }

    fn upkeep(&mut self) {
        self.both.upkeep();
    }

    fn set_catalog(&mut self, catalog: Arc<Catalog>) {
        self.both.set_catalog(catalog);
    }

    fn stop(&mut self) -> Result<()> {
        self.machine_sample = None;
        self.has_tasks_beside = false;
        self.both.stop()
    }
}
