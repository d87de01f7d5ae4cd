//! Opens each event once while the plan is made, so that one which this host refuses costs only its own values.

use std::io::ErrorKind;

use pmctop_catalog::spec::{Exclusions, Privilege};
use pmctop_drivers::Obstacle;
use pmctop_drivers::perf::{Perf, PerfTarget, Refusal};

use super::targets::Targets;
use super::units::{self, KernelPool};
use super::{advice, is_online};
use crate::machine::CpuId;
use crate::plan::{CounterPool, Event};
use crate::source::backend::Context;

/// What the trials for one plan have shown.
#[derive(Default)]
pub(super) struct Trials {
    /// The modes in which a software event that every kernel has was opened.
    common_privilege: Option<Privilege>,
    /// The kernel refuses a PMU's type in the high half of a generic event's config, as it does on
    /// big.LITTLE before Linux 6.6.
    lacks_extended_types: bool,
}

/// One event, about to be tried.
pub(super) struct Trial<'a> {
    pub context: &'a Context<'a>,
    pub perf: &'a dyn Perf,
    pub pool: &'a CounterPool,
    pub kernel_pool: &'a KernelPool,
    pub event: &'a Event,
}

impl Trials {
    /// Whether a generic event, such as `PERF_COUNT_HW_CPU_CYCLES`, is opened with the PMU of its core type
    /// in the high half of its config. perf calls that an extended type.
    pub(crate) fn names_unit(&self, context: &Context) -> bool {
        context.machine.is_hybrid()
            && !units::merges_core_types(context)
            && !self.lacks_extended_types
    }

    pub fn run(&mut self, trial: &Trial, targets: &mut Targets) -> Result<(), Obstacle> {
        let Trial { event, pool, .. } = trial;
        // The kernel takes a top-down event only behind its leader, which is tried by itself.
        if event.is_raw()
            && pool
                .unit
                .perf_metric(&event.config.unwrap_or_default())
                .is_some()
        {
            return Ok(());
        }
        // Opening or closing the first of a software event patches the kernel's code on every CPU, so
        // one that every kernel has is not tried once another has passed.
        let config = event.config.map(|config| config[0]);
        let is_common =
            event.kind().in_every_kernel.contains(config) && event.exclusions == Exclusions::NONE;
        if is_common && self.common_privilege == Some(event.privilege) {
            return Ok(());
        }
        let mut usable = (0..pool.instances.len()).filter(|&number| trial.counts_at(number));
        let Some(first) = usable.next() else {
            return Ok(());
        };
        if let Err(obstacle) = self.run_at(trial, first, targets) {
            // The trouble may be that one CPU's.
            let other_cpu = usable.rfind(|&number| trial.cpu(number) != trial.cpu(first));
            if other_cpu.is_none_or(|last| self.run_at(trial, last, targets).is_err()) {
                return Err(obstacle);
            }
        }
        if is_common {
            self.common_privilege = Some(event.privilege);
        }
        Ok(())
    }

    fn run_at(
        &mut self,
        trial: &Trial,
        instance: usize,
        targets: &mut Targets,
    ) -> Result<(), Obstacle> {
        let Trial { context, event, .. } = trial;
        let target = targets.at(context, trial.cpu(instance))?;
        let names_unit = self.names_unit(context);
        let Err(Refusal { error, .. }) = trial.open(instance, &target, names_unit) else {
            return Ok(());
        };
        let may_be_the_unit = matches!(error.kind(), ErrorKind::NotFound | ErrorKind::InvalidInput);
        if names_unit
            && !event.is_raw()
            && may_be_the_unit
            && trial.open(instance, &target, false).is_ok()
        {
            self.lacks_extended_types = true;
            return Ok(());
        }
        Err(advice::refusal(context, trial.perf, event, &error, &target))
    }
}

impl Trial<'_> {
    fn counts_at(&self, number: usize) -> bool {
        let instance = &self.pool.instances[number];
        is_online(self.context, instance)
            && self.kernel_pool.unit_number(number).is_some()
            && (self.event.only_box.is_none() || self.event.only_box == instance.box_number)
    }

    /// The instance's CPU; for a task, the first of the event's core type.
    fn cpu(&self, instance: usize) -> Option<CpuId> {
        self.pool.instances[instance].cpu.or_else(|| {
            let mut cpus = self.context.cpus(self.event.core_type);
            cpus.find(|cpu| cpu.online).map(|cpu| cpu.id)
        })
    }

    fn open(&self, instance: usize, target: &PerfTarget, names_unit: bool) -> Result<(), Refusal> {
        let Some(event) = self.kernel_pool.event(instance, self.event, names_unit) else {
            return Ok(());
        };
        // With no unit named, only a CPU tells the kernel which core type a generic event is for.
        let needs_cpu = self.context.machine.is_hybrid()
            && self.context.target.is_on_threads()
            && !self.event.is_raw()
            && !names_unit;
        let target = match self.cpu(instance) {
            Some(cpu) if needs_cpu => &PerfTarget::ThreadsOnCpu(Box::new(target.clone()), cpu),
            _ => target,
        };
        self.perf.open(&[event], target).map(drop)
    }
}
