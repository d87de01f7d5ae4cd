//! Chooses how each group is opened.
//!
//! Where the kernel's own way would give wrong counts or times, a [`Perf`] that mends that is put around
//! the kernel's. Whoever opens and reads the group then needs to know nothing of it.

use std::sync::Arc;

use pmctop_drivers::perf::{Perf, PerfEvent, PerfTarget};

use super::each_cpu::OnEachCpu;
use super::hybrid::{OnCoreType, TypeClocks};
use super::late_times::WithTimelyClock;
use super::placement::{self, Seat, Seated};
use super::units::KernelPool;
use crate::plan::{CounterPool, Event, Group, Target};
use crate::source::backend::{Assigned, Context};

/// Opens the groups of one pool.
pub(super) struct PoolOpener<'a> {
    pub pool: &'a Arc<CounterPool>,
    pub groups: Vec<Assigned<'a>>,
    pub kernel_pool: &'a KernelPool,
    context: &'a Context<'a>,
    perf: &'a Arc<dyn Perf>,
    /// Generic events are opened with the unit of their core type named in them.
    names_unit: bool,
    /// For a box, its counters in the kernel's view, if those are more than in our tables.
    kernel_counters: Option<usize>,
}

impl<'a> PoolOpener<'a> {
    pub fn new(
        context: &'a Context<'a>,
        perf: &'a Arc<dyn Perf>,
        groups: Vec<Assigned<'a>>,
        kernel_pool: &'a KernelPool,
        names_unit: bool,
    ) -> Self {
        let mut opener = Self {
            pool: groups[0].pool,
            groups,
            kernel_pool,
            context,
            perf,
            names_unit,
            kernel_counters: None,
        };
        opener.kernel_counters = opener.find_extra_counters();
        opener
    }

    /// Linux uses four counters in each of Skylake's slices, where our tables have two. It would run two
    /// groups at once, on counters that may not exist.
    fn find_extra_counters(&self) -> Option<usize> {
        if !self.pool.unit.boxed || self.groups.len() < 2 {
            return None;
        }
        let ours = usize::from(self.pool.unit.counters);
        let event = &self.groups[0].group.members.first()?.event;
        let probe = *self.perf_events(0, &[event])?.first()?;
        let target = PerfTarget::Cpu(self.pool.instances.first()?.cpu?);
        placement::counters_for(&**self.perf, probe, &target, 2 * ours)
            .filter(|&kernels| kernels > ours)
    }

    /// Whether Linux works around the erratum by which some events corrupt the sibling thread's counter.
    ///
    /// Such an event then needs its counter idle on the sibling. It is sure of a turn only if each thread
    /// runs one group at a time, on at most half of the counters.
    pub(crate) fn shares_counters_with_sibling(&self) -> bool {
        let mut members = self.groups.iter().flat_map(|own| &own.group.members);
        self.context.machine.has_smt()
            && members.any(|member| {
                let config = member.event.config.unwrap_or_default();
                member.event.is_raw() && self.pool.unit.leaks_to_sibling(&config)
            })
    }

    /// Whether the groups might be other ones if the NMI watchdog were off.
    pub(crate) fn rests_on_watchdog(&self) -> bool {
        self.kernel_pool.has_watchdog
            && (self.groups.len() > 1 || self.kernel_pool.in_order.is_some())
    }

    /// The events as the kernel takes them at an instance; `None` if the kernel has no such instance.
    pub(crate) fn perf_events(&self, instance: usize, events: &[&Event]) -> Option<Vec<PerfEvent>> {
        events
            .iter()
            .map(|event| self.kernel_pool.event(instance, event, self.names_unit))
            .collect()
    }

    /// Puts the free-running counters in place of the last of a group's events, as its seating says.
    pub(crate) fn use_stand_ins(&self, group: &Group, events: &mut [PerfEvent]) {
        for event in events.iter_mut().rev().take(group.seating.free_running) {
            let mut stand_ins = self.kernel_pool.stand_ins.iter();
            if let Some(stand_in) = stand_ins.find(|own| own.config == event.config[0]) {
                *event = stand_in.event;
            }
        }
    }

    /// Opens these events on the right counters. `first` is the first of them, as the kernel takes it.
    pub(crate) fn on_counters(&self, events: &[&Event], first: PerfEvent) -> Arc<dyn Perf> {
        let in_order = self.kernel_pool.in_order.as_ref();
        let mut seats = in_order
            .and_then(|in_order| in_order.seats(events))
            .unwrap_or_else(|| (0..events.len()).map(Seat::Member).collect());
        if let Some(counters) = self.kernel_counters {
            seats.resize(counters.max(seats.len()), Seat::Filler(first));
        }
        if self.groups.len() > 1
            && self.shares_counters_with_sibling()
            && let Some(unit) = self.kernel_pool.unit_number(0)
        {
            seats.extend(placement::turn_taker(self.pool, events, unit).map(Seat::Filler));
        }
        Seated::around(self.perf.clone(), seats)
    }

    /// As [`Self::on_counters`], and with times that are right for the plan's target.
    pub(crate) fn for_target(
        &self,
        events: &[&Event],
        first: PerfEvent,
        clocks: Option<&Arc<TypeClocks>>,
    ) -> Arc<dyn Perf> {
        let perf = self.on_counters(events, first);
        let Context { host, target, .. } = self.context;
        if let (Some(clocks), Some(core_type)) = (clocks, self.pool.core_type) {
            let has_generic = events.iter().any(|event| !event.is_raw());
            return Arc::new(OnCoreType {
                perf,
                clocks: clocks.clone(),
                core_type,
                copies_to_each_cpu: self.kernel_pool.is_of_every_type
                    || has_generic && !self.names_unit,
                groups: self.groups.len(),
            });
        }
        if let Target::CommandThreads { .. } = target {
            let cpus = self
                .context
                .cpus(self.pool.core_type)
                .map(|cpu| cpu.id)
                .collect();
            return Arc::new(OnEachCpu { perf, cpus });
        }
        if target.is_task() && !target.is_on_threads() {
            let clock = host.clock.clone();
            return Arc::new(WithTimelyClock { perf, clock });
        }
        perf
    }
}
