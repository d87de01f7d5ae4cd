//! Plans a request with what a host's backends offer, and opens nothing.

use std::sync::Arc;

use pmctop_catalog::family::Vendor;
use pmctop_catalog::spec::Exclusions;
use pmctop_drivers::Obstacle;

use super::Live;
use crate::Result;
use crate::catalog::Catalog;
use crate::machine::{Identity, Machine};
use crate::plan::{self, Event, MachineCatalog, Offer, Plan, Request, Target};
use crate::source::Source;
use crate::source::backend::{Backend, Context};
use crate::source::choice::Kind;

impl Live {
    /// Plans a request without counting it, to see what would be unavailable.
    pub fn preview(&mut self, request: &Request) -> Result<Plan> {
        self.stop()?;
        self.with_definitions(request, |live, definitions| live.plan(definitions, request))
            .map(|(plan, _)| plan)
    }

    /// Checks the request's target, and gives `work` the definitions of the machine that would count it.
    pub(super) fn with_definitions<T>(
        &mut self,
        request: &Request,
        work: impl FnOnce(&mut Self, &MachineCatalog) -> Result<T>,
    ) -> Result<T> {
        if let Some(list) = request.target.cpu_list() {
            self.machine.check_cpus(list)?;
        }
        // Each backend decides for itself whether it can count a thread.
        let needs_perf =
            request.target.is_task() && !matches!(request.target, Target::Thread { .. });
        if needs_perf && let Some(why) = self.why_no_tasks() {
            return Err(Obstacle::new(why, "count whole CPUs, or use perf_event on Linux").into());
        }
        if self.kind == Kind::Kperf {
            // It adds up a thread's counts whichever cores it ran on.
            let machine = &self.host.machine;
            self.machine = if request.target.is_task() {
                Arc::new(machine.with_one_type())
            } else {
                machine.clone()
            };
        }
        let host = self.host.clone();
        let catalog = self.catalog.clone();
        let machine = self.machine.clone();
        let mut definitions = MachineCatalog::new(&catalog, &machine, host.kernel.as_ref());
        if definitions.is_tree(&request.selection) {
            definitions = definitions.with_tables()?;
        }
        work(
            self,
            &definitions.with_tables_for(request.selection.metric_names())?,
        )
    }

    pub(super) fn plan(
        &mut self,
        definitions: &MachineCatalog,
        request: &Request,
    ) -> Result<(Plan, Vec<Arc<plan::CounterPool>>)> {
        let name = self.kind.name();
        let mut offer = |event: &Event| {
            let offer = self.offer(definitions, &request.target, event)?;
            Ok(match &mut self.dead {
                Some(dead) => dead.divert(event, offer),
                None => offer,
            })
        };
        let (mut plan, pools) = plan::plan(definitions, request, name, &mut offer)?;
        let Self {
            catalog,
            machine,
            backends,
            ..
        } = self;
        backends.iter().for_each(|backend| backend.amend(&mut plan));
        definitions.drop_unasked_notes(request, &mut plan);
        plan.notes.extend(unknown_cpu_note(machine, catalog));
        plan.notes.extend(
            backends
                .iter()
                .filter_map(|backend| backend.note())
                .map(str::to_owned),
        );
        Ok((plan, pools))
    }

    /// Where an event would be counted for a target, or why it would not.
    pub(super) fn offer(
        &mut self,
        definitions: &MachineCatalog,
        target: &Target,
        event: &Event,
    ) -> Result<Offer, Obstacle> {
        if self.machine.simulated {
            definitions.in_tables(event)?;
        }
        let context = Context {
            host: &self.host,
            machine: &self.machine,
            hardware: &self.catalog.hardware,
            target,
        };
        first_offer(&mut self.backends, &context, event).unwrap_or_else(|| {
            definitions.in_tables(event)?;
            // On Windows, registers are the only source of counters.
            let has_other_source = self.host.perf.is_some() || self.kind != Kind::Msr;
            Err(Obstacle {
                cause: format!("the {} source cannot count {event}", self.kind.name()),
                fix: has_other_source.then(|| "leave out --source".to_owned()),
            })
        })
    }
}

/// What to tell the user of an x86 CPU that no family matches exactly.
pub fn unknown_cpu_note(machine: &Machine, catalog: &Catalog) -> Option<String> {
    let Identity { family, model, .. } = machine.identity;
    let is_x86 = machine.identity.vendor != Vendor::Arm && family != 0;
    (!catalog.hardware.is_exact() && is_x86).then(|| {
        format!("unknown CPU (family {family:#x}, model {model:#x}), so it gets the generic views; --load its vendor's event file for more")
    })
}

/// The first backend that can count the event; else the first reason why not.
fn first_offer(
    backends: &mut [Box<dyn Backend>],
    context: &Context,
    event: &Event,
) -> Option<Result<Offer, Obstacle>> {
    let mut first_obstacle = None;
    for backend in backends {
        let Some(answer) = backend.offer(context, event) else {
            continue;
        };
        let checked = answer.and_then(|offer| {
            context.require_counter(event, &offer.pool)?;
            if event.exclusions != Exclusions::NONE
                && offer.pool.backend_id != plan::BackendId::Perf
            {
                let cause = "only Linux's perf_event can count with the modifiers h, G, H and I";
                return Err(Obstacle::new(cause, "leave them out"));
            }
            Ok(offer)
        });
        match checked {
            Ok(offer) => return Some(Ok(offer)),
            Err(obstacle) => first_obstacle.get_or_insert(obstacle),
        };
    }
    first_obstacle.map(Err)
}
