//! Counts through Linux's perf_event: one group a site, and one read a group.

mod units;

use std::collections::HashMap;
use std::io;
use std::time::Duration;

use pmctop_drivers::perf::{PerfEvent, PerfGroup, PerfTarget, Refusal};
use pmctop_drivers::{Obstacle, os};
use units::UnitNumbers;

use super::Clock;
use super::backend::{Assigned, Backend, Banks, Context, Opened};
use crate::plan::place::{Counter, place};
use crate::plan::{Bank, Event, Offer, Plan, Route, Site, Target};
use crate::sample::{Missing, Reading, Sample};
use crate::{Error, Result};

/// A group that is enabled for this long, for each group on its counters, and never runs, never will.
const PATIENCE_A_GROUP: Duration = Duration::from_millis(15);

#[derive(Default)]
pub struct PerfEvents {
    /// The MSR source is in use, so the units that it programs are not the kernel's to touch.
    is_beside_registers: bool,
    banks: Banks<UnitNumbers>,
    /// What the kernel has been seen to run at once, by unit and core type. It outlives a plan.
    limits: HashMap<(String, Option<usize>), Limit>,
    clock: Option<Clock>,
    groups: Vec<OpenGroup>,
    is_stale: bool,
}

#[derive(Clone, Copy)]
struct Limit {
    general: usize,
    events: usize,
}

struct OpenGroup {
    index: usize,
    key: (String, Option<usize>),
    /// The limit to try if it never runs; none if it cannot be split.
    smaller: Option<Limit>,
    patience: Duration,
    sites: Vec<OpenSite>,
}

struct OpenSite {
    number: usize,
    /// Absent where no member counts.
    file: Option<Box<dyn PerfGroup>>,
    /// The members that count here, in the order of the kernel's group.
    members: Vec<usize>,
    /// For a CPU, when it was opened. Its enabled time then says exactly when it is read.
    opened_at: Option<u64>,
    last: Reading,
    /// Its enabled time when it was last seen to run.
    ran_at: u64,
}

impl PerfEvents {
    pub fn beside_registers() -> Self {
        Self { is_beside_registers: true, ..Self::default() }
    }

    fn try_event(&mut self, context: &Context, event: &Event) -> Result<Offer, Obstacle> {
        let perf = context.host.perf.as_ref().ok_or_else(|| match self.is_beside_registers {
            true => Obstacle::without_fix(format!("only Linux's perf_event counts {event}")),
            false => Obstacle::new("only Linux has perf_event", "leave out --source"),
        })?;
        let limits = &self.limits;
        let (bank, numbers) = self.banks.get(event, || {
            let (mut bank, numbers) = units::bank(context, event)?;
            if let Some(limit) = limits.get(&(bank.unit.pmu.clone(), bank.core_type)) {
                (bank.free.most_general, bank.free.most_events) = (limit.general, limit.events);
            }
            Ok((bank, numbers))
        })?;
        units::check(event, bank)?;
        let is_usable = |site: &Site| {
            is_online(context, site) && event.only_box.is_none_or(|only| Some(only) == site.box_number)
        };
        // The kernel takes a top-down pseudo-event only behind its leader, which is tried by itself.
        let needs_leader = event.config.is_some_and(|config| bank.unit.perf_metric(&config).is_some());
        if let Some(site) = bank.sites.iter().position(is_usable).filter(|_| !needs_leader) {
            let target = perf_target(context.target, &bank.sites[site]);
            let trial = perf.open(&[numbers.event(site, event)], &target);
            trial.map_err(|Refusal { error, .. }| explain(context, event, &error, &target))?;
        }
        Ok(Offer { bank: bank.clone(), scale: event.kernel_scale.unwrap_or(1.0) })
    }

    /// Opens one group at each of its sites.
    fn open_group(&mut self, context: &Context, assigned: Assigned, rivals: u32) -> Result<Opened> {
        let Assigned { index, group, bank } = assigned;
        let (Some(perf), Some(numbers)) = (&context.host.perf, self.banks.about(bank)) else {
            return Ok(Opened::Counting);
        };
        let key = (bank.unit.pmu.clone(), bank.core_type);
        let mut sites = Vec::new();
        for (number, site) in group.sites.iter().enumerate().filter(|(_, site)| is_online(context, site)) {
            let members: Vec<_> =
                (0..group.members.len()).filter(|&member| group.members[member].counts_at(site)).collect();
            let events: Vec<PerfEvent> =
                members.iter().map(|&m| numbers.event(number, &group.members[m].event)).collect();
            let target = perf_target(context.target, site);
            let file = match (!events.is_empty()).then(|| perf.open(&events, &target)).transpose() {
                Ok(file) => file,
                // Each event opened by itself, so the group is too large.
                Err(Refusal { member: fitted @ 1.., error }) if is_too_large(&error) => {
                    self.limits.insert(key, Limit { general: bank.free.most_general, events: fitted });
                    return Ok(Opened::OfferedTooMuch);
                }
                Err(_)
                    if site
                        .cpu
                        .zip(context.host.sysfs.online_cpus())
                        .is_some_and(|(cpu, online)| !online.contains(cpu.0)) =>
                {
                    continue;
                }
                Err(Refusal { member, error }) => {
                    return Err(Error::Unavailable(explain(
                        context,
                        &group.members[members[member]].event,
                        &error,
                        &target,
                    )));
                }
            };
            let opened_at = matches!(target, PerfTarget::Cpu(_)).then(|| context.host.clock.now());
            sites.push(OpenSite { number, file, members, opened_at, last: Reading::default(), ran_at: 0 });
        }
        let events: Vec<_> = group.members.iter().map(|member| &member.event).collect();
        let smaller = smaller_limit(bank, &events).filter(|_| !context.target.is_task());
        self.groups.push(OpenGroup { index, key, smaller, patience: PATIENCE_A_GROUP * (rivals + 1), sites });
        Ok(Opened::Counting)
    }

    /// Finds out at once whether someone holds a counter that a group needs, so that no interval is lost to it.
    fn await_first_turns(&mut self, clock: &Clock) -> Opened {
        let start = clock.now();
        for group in &mut self.groups {
            let Some(smaller) = group.smaller else { continue };
            for file in group.sites.iter_mut().filter_map(|site| site.file.as_mut()) {
                while file.read().is_ok_and(|reading| reading.running == 0) {
                    if Duration::from_nanos(clock.now() - start) > group.patience {
                        self.limits.insert(group.key.clone(), smaller);
                        return Opened::OfferedTooMuch;
                    }
                    clock.advance(Duration::from_millis(2));
                }
            }
        }
        Opened::Counting
    }
}

fn is_online(context: &Context, site: &Site) -> bool {
    site.cpu.is_none_or(|id| context.machine.cpu(id).is_some_and(|cpu| cpu.online))
}

fn is_too_large(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::InvalidInput | io::ErrorKind::StorageFull | io::ErrorKind::ArgumentListTooLong
    )
}

fn perf_target(target: &Target, site: &Site) -> PerfTarget {
    match *target {
        Target::Thread { id, with_children, from_exec } => {
            PerfTarget::Thread { id, with_children, from_exec }
        }
        Target::Machine | Target::Cpus(_) => PerfTarget::Cpu(site.cpu.unwrap_or_default()),
    }
}

fn explain(context: &Context, event: &Event, error: &io::Error, target: &PerfTarget) -> Obstacle {
    os::explain_perf_refusal(&context.host.sysfs, error, target).unwrap_or_else(|| match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::Unsupported => {
            Obstacle::without_fix(format!("the kernel cannot count {event} on this CPU"))
        }
        _ => Obstacle::without_fix(format!("the kernel refuses {event}: {error}")),
    })
}

/// A limit under which these events no longer fit one group.
fn smaller_limit(bank: &Bank, events: &[&Event]) -> Option<Limit> {
    let slots = place(&bank.unit, &bank.free, events)?;
    let general = slots.iter().filter(|slot| matches!(slot.counter, Counter::General(_))).count();
    let takes_counters = bank.unit.counters > 0 || bank.core_type.is_some();
    match (general, events.len()) {
        (2.., _) => Some(Limit { general: general - 1, events: bank.free.most_events }),
        (_, count @ 2..) if takes_counters => {
            Some(Limit { general: bank.free.most_general, events: count - 1 })
        }
        _ => None,
    }
}

impl OpenSite {
    fn read(&mut self, clock: &Clock, totals: &mut [u64]) -> Result<Reading, Missing> {
        let Some(file) = &mut self.file else { return Ok(Reading::continuous(clock.now(), 0)) };
        let found = file.read().map_err(|_| Missing::Unreadable)?;
        // Hotplug breaks a group up, and stops its clock for good.
        if found.counts.len() != self.members.len()
            || self.opened_at.is_some() && found.enabled <= self.last.enabled && found.enabled > 0
        {
            return Err(Missing::Offline);
        }
        self.members.iter().zip(found.counts).for_each(|(&member, &count)| totals[member] = count);
        if found.running > self.last.running {
            self.ran_at = found.enabled;
        }
        let at = self.opened_at.map_or_else(|| clock.now(), |opened_at| opened_at + found.enabled);
        self.last = Reading { at, enabled: found.enabled, running: found.running, epoch: 0, missing: None };
        Ok(self.last)
    }
}

impl Backend for PerfEvents {
    fn route(&self) -> Route {
        Route::Perf
    }

    fn offer(&mut self, context: &Context, event: &Event) -> Option<Result<Offer, Obstacle>> {
        let unit = context.unit_of(event);
        let is_programmed = event.core_type.is_some() || unit.is_some_and(|unit| unit.registers.is_some());
        let is_only_a_register = event.config.is_none()
            && unit
                .is_some_and(|unit| event.reading_in(unit).is_some() && units::module(&unit.pmu).is_none());
        let is_others = self.is_beside_registers && is_programmed
            || is_only_a_register
            || matches!(&*event.unit, "os" | "hwmon");
        (!is_others).then(|| self.try_event(context, event))
    }

    fn open(&mut self, context: &Context, groups: &[Assigned]) -> Result<Opened> {
        self.clock = Some(context.host.clock.clone());
        for &assigned in groups {
            let rivals =
                groups.iter().filter(|other| std::sync::Arc::ptr_eq(other.bank, assigned.bank)).count();
            if self.open_group(context, assigned, rivals as u32)? == Opened::OfferedTooMuch {
                return Ok(Opened::OfferedTooMuch);
            }
        }
        Ok(self.await_first_turns(&context.host.clock))
    }

    fn read(&mut self, plan: &Plan, into: &mut Sample) {
        let Some(clock) = &self.clock else { return };
        for open in &mut self.groups {
            let group = &plan.groups[open.index];
            for site in &mut open.sites {
                let outcome = site.read(clock, &mut into.totals[group.totals(site.number)]);
                into.readings[group.reading(site.number)] = outcome.unwrap_or_else(Reading::absent);
                let is_starved = Duration::from_nanos(site.last.enabled - site.ran_at) > open.patience;
                // A new plan sees for itself whether the group must be split.
                self.is_stale |= outcome == Err(Missing::Offline) || is_starved && open.smaller.is_some();
            }
        }
    }

    fn close(&mut self) -> Result<()> {
        (self.banks, self.is_stale) = Default::default();
        self.groups.clear();
        Ok(())
    }

    fn is_stale(&self) -> bool {
        self.is_stale
    }
}
