//! Counts one event over work that is sure to cause it.

use std::sync::Arc;
use std::time::Duration;

use pmctop_catalog::definitions::ValueUnit;
use pmctop_catalog::unit::SharedBy;
use pmctop_drivers::{os, workloads};

use crate::catalog::Catalog;
use crate::machine::CpuId;
use crate::plan::{Event, MachineCatalog, Request, Selection, Target};
use crate::sample::{Missing, Sample};
use crate::source::{Choice, Host, Live, Source};

/// The bytes that each round works on. The first causes most events in microseconds. The others
/// overflow L1, and then L2 and the TLBs, which hits in the outer caches and page walks need.
const ROUNDS: [usize; 3] = [8 << 10, 256 << 10, 8 << 20];
const PAUSE: Duration = Duration::from_millis(1);
/// How many pauses follow the rounds. An energy meter moves in steps, up to 100 ms apart.
const PAUSES: usize = 5;
const METER_PAUSES: usize = 100;

pub(crate) fn is_meter(event: &Event) -> bool {
    event.kind().measure == ValueUnit::Joules
}

/// The means to try events for one source and target.
pub(crate) struct Trials {
    pub host: Arc<Host>,
    pub catalog: Arc<Catalog>,
    pub choice: Choice,
    pub target: Target,
}

impl Trials {
    /// The name of each listed event that is dead, and why.
    pub(crate) fn of_all(&self, definitions: &MachineCatalog) -> Vec<(String, Missing)> {
        let machine = &self.host.machine;
        let is_in_doubt = |event: &Event| {
            let unit = event.unit_in(&self.catalog.hardware, &machine.core_types[0].name);
            let scope = unit.map_or(SharedBy::Cpu, |unit| unit.scope);
            super::is_in_doubt(event, scope, machine.identity.hypervisor)
        };
        super::listed(definitions, is_in_doubt)
            .into_iter()
            .filter_map(|listed| Some((listed.name, self.verdict(&listed.event, definitions)?)))
            .collect()
    }

    /// Why an event that work must cause is dead. `None` if it moves, or cannot be tried.
    pub fn verdict(&self, event: &Event, definitions: &MachineCatalog) -> Option<Missing> {
        self.stands_still(event)?;
        let is_filtered = self.host.machine.identity.hypervisor
            && event.core_type.is_some()
            && !self.are_cores_dead(event, definitions);
        Some(if is_filtered {
            Missing::Filtered
        } else {
            Missing::Stuck
        })
    }

    /// Whether this is an event of a core that counts neither cycles nor instructions.
    pub(crate) fn are_cores_dead(&self, event: &Event, definitions: &MachineCatalog) -> bool {
        let Some(core_type) = event.core_type else {
            return false;
        };
        definitions.catalog.basic_events().all(|name| {
            let basic = definitions.resolvers[core_type].resolve_name(name);
            basic.is_ok_and(|basic| self.stands_still(&basic).is_some())
        })
    }

    fn stands_still(&self, event: &Event) -> Option<Missing> {
        self.host.verdicts.get_or_try(event, || {
            // Registers are written only on the CPUs that were asked for.
            let is_on_thread = self.is_counted_on_thread(event);
            let cpus: Vec<CpuId> = (self.host.machine.online())
                .filter(|cpu| is_on_thread || self.target.includes(cpu))
                .filter(|cpu| event.core_type.is_none_or(|wanted| cpu.core_type == wanted))
                .map(|cpu| cpu.id)
                .collect();
            // One CPU's fault is not the event's, so the first and the last that take us must agree.
            let try_on = |&cpu: &CpuId| os::run_on(cpu, || self.moves_on(cpu, event)).ok();
            let mut cpus = cpus.iter();
            let moves =
                cpus.find_map(try_on)?? || cpus.rev().find_map(try_on).flatten() == Some(true);
            (!moves).then_some(Missing::Stuck)
        })
    }

    /// Counting the trial's own thread needs the least privilege.
    fn is_counted_on_thread(&self, event: &Event) -> bool {
        self.choice == Choice::Perf && event.core_type.is_some()
    }

    /// Runs on a thread that is pinned to `cpu`. Gives `None` if the event was not counted throughout.
    fn moves_on(&self, cpu: CpuId, event: &Event) -> Option<bool> {
        let target = if self.is_counted_on_thread(event) {
            Target::Thread {
                id: 0,
                with_children: false,
                from_exec: false,
            }
        } else {
            Target::Cpus([cpu.0].into_iter().collect())
        };
        let selection = Selection {
            events: vec![event.to_string()],
            ..Selection::default()
        };
        let mut source = Live::for_trial(self.host.clone(), self.catalog.clone(), self.choice);
        let moves = self.work_until_it_moves(
            &mut source,
            &Request {
                selection,
                target,
                profile: None,
            },
            event,
        );
        // What cannot be put back stays in the journal, and the end of the run reports it.
        let _ = source.stop();
        moves
    }

    fn work_until_it_moves(
        &self,
        source: &mut Live,
        request: &Request,
        event: &Event,
    ) -> Option<bool> {
        let plan = source.start(request).ok()?;
        let group = plan
            .groups
            .iter()
            .find(|group| group.core_type == event.core_type)?;
        let mut before = Sample::new(plan.clone());
        let mut after = Sample::new(plan.clone());
        source.read(&plan, &mut before);
        let pauses = if is_meter(event) {
            METER_PAUSES
        } else {
            PAUSES
        };
        for round in 0..ROUNDS.len() + pauses {
            match ROUNDS.get(round) {
                Some(&bytes) if !is_meter(event) => workloads::provoke(bytes).ok()?,
                _ => self.host.clock.advance(PAUSE),
            }
            source.read(&plan, &mut after);
            if after.totals != before.totals {
                return Some(true);
            }
        }
        let ran_throughout = (0..group.instances.len()).all(|instance| {
            let first = before.readings[group.reading(instance)];
            let last = after.readings[group.reading(instance)];
            let enabled = last.enabled.saturating_sub(first.enabled);
            let running = last.running.saturating_sub(first.running);
            last.missing == Some(Missing::Stuck)
                || last.missing.is_none() && running > enabled - enabled / 10
        });
        (ran_throughout && !group.instances.is_empty()).then_some(false)
    }
}
