//! The line that says what the samples after it hold.

use std::sync::Arc;

use pmctop_catalog::numbers::parse_number;
use pmctop_catalog::spec::Rings;
use serde::{Deserialize, Serialize};

use super::column::StoredColumn;
use super::machine::StoredMachine;
use super::target::StoredTarget;
use super::{if_known, is_default};
use crate::machine::{CpuId, Scope};
use crate::plan::{Column, Event, Group, Member, Plan, Route, Site, ViewName};
use crate::recording::limits;

#[derive(Serialize, Deserialize)]
pub struct PlanLine {
    /// Its number in the file.
    pub plan: u64,
    family: String,
    source: String,
    target: StoredTarget,
    view: Option<StoredView>,
    notes: Vec<String>,
    machine: StoredMachine,
    groups: Vec<StoredGroup>,
    columns: Vec<StoredColumn>,
}

#[derive(Serialize, Deserialize)]
struct StoredView {
    name: String,
    title: String,
}

#[derive(Serialize, Deserialize)]
struct StoredGroup {
    #[serde(default, deserialize_with = "if_known")]
    route: Option<Route>,
    unit: String,
    core_type: Option<usize>,
    scope: Scope,
    events: Vec<StoredEvent>,
    sites: Vec<StoredSite>,
}

#[derive(Serialize, Deserialize)]
struct StoredSite {
    cpu: Option<u32>,
    #[serde(rename = "box", skip_serializing_if = "Option::is_none")]
    box_number: Option<u32>,
    first_of: Scope,
}

#[derive(Serialize, Deserialize)]
struct StoredEvent {
    unit: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    /// In hexadecimal, as many programs round a JSON number of 64 bits.
    config: Option<[String; 3]>,
    rings: Rings,
    scale: f64,
    scope: Scope,
    #[serde(skip_serializing_if = "Option::is_none")]
    core_type: Option<usize>,
    #[serde(rename = "box", skip_serializing_if = "Option::is_none")]
    only_box: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    defined_scope: Option<Scope>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kernel_scale: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    counters: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    uncertain: bool,
}

impl PlanLine {
    pub fn of(plan: &Plan, number: u64) -> Self {
        let site = |site: &Site| StoredSite {
            cpu: site.cpu.map(|cpu| cpu.0),
            box_number: site.box_number,
            first_of: site.first_of,
        };
        let group = |group: &Group| StoredGroup {
            route: Some(group.route),
            unit: group.unit.clone(),
            core_type: group.core_type,
            scope: group.scope,
            events: group.members.iter().map(Into::into).collect(),
            sites: group.sites.iter().map(site).collect(),
        };
        Self {
            plan: number,
            family: plan.family.clone(),
            source: plan.source.clone(),
            target: plan.target.clone().into(),
            view: plan.view.clone().map(|ViewName { name, title }| StoredView { name, title }),
            notes: plan.notes.clone(),
            machine: (&*plan.machine).into(),
            groups: plan.groups.iter().map(group).collect(),
            columns: plan.columns.iter().map(Into::into).collect(),
        }
    }

    pub fn into_plan(self) -> Result<Plan, String> {
        let site =
            |StoredSite { cpu, box_number, first_of }| Site { cpu: cpu.map(CpuId), box_number, first_of };
        let mut groups = Vec::new();
        for StoredGroup { route, unit, core_type, scope, events, sites } in self.groups {
            let members = events.into_iter().map(Member::try_from).collect::<Result<_, _>>()?;
            let place = (route.unwrap_or(Route::Os), unit, core_type, scope);
            groups.push(Group::after(groups.last(), place, members, sites.into_iter().map(site).collect()));
        }
        let plan = Plan {
            machine: Arc::new(self.machine.into()),
            family: self.family,
            source: self.source,
            target: self.target.into(),
            view: self.view.map(|StoredView { name, title }| ViewName { name, title }),
            groups,
            columns: self.columns.into_iter().map(Column::try_from).collect::<Result<_, _>>()?,
            notes: self.notes,
        };
        limits::check(&plan).map(|()| plan)
    }
}

impl From<&Member> for StoredEvent {
    fn from(Member { event, scale, scope }: &Member) -> Self {
        Self {
            unit: event.unit.clone(),
            name: event.named.clone(),
            config: event.config.map(|words| words.map(|word| format!("{word:#x}"))),
            rings: event.rings,
            scale: *scale,
            scope: *scope,
            core_type: event.core_type,
            only_box: event.only_box,
            defined_scope: event.scope,
            kernel_scale: event.kernel_scale,
            counters: event.counters,
            uncertain: event.uncertain,
        }
    }
}

impl TryFrom<StoredEvent> for Member {
    type Error = String;

    fn try_from(stored: StoredEvent) -> Result<Self, String> {
        let config = |words: [String; 3]| match words.map(|word| parse_number(&word)) {
            [Some(config), Some(config1), Some(config2)] => Ok([config, config1, config2]),
            _ => Err("an event's config is not a number"),
        };
        let event = Event {
            unit: stored.unit,
            core_type: stored.core_type,
            only_box: stored.only_box,
            named: stored.name,
            config: stored.config.map(config).transpose()?,
            kernel_scale: stored.kernel_scale,
            rings: stored.rings,
            counters: stored.counters,
            scope: stored.defined_scope,
            uncertain: stored.uncertain,
        };
        Ok(Self { event, scale: stored.scale, scope: stored.scope })
    }
}
