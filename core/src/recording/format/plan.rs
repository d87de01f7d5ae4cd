//! The line that says what the samples after it hold.

use std::sync::Arc;

use pmctop_catalog::numbers::parse_number;
use pmctop_catalog::spec::{Exclusions, Privilege};
use serde::{Deserialize, Serialize};

use super::column::StoredColumn;
use super::formula::{FormulaReader, FormulaWriter, StoredTerm};
use super::machine::StoredMachine;
use super::profile::StoredProfilePlan;
use super::target::StoredTarget;
use super::{if_known, is_default};
use crate::machine::{CpuId, SharedBy};
use crate::plan::{BackendId, Event, Group, GroupLocation, Member, Plan, PmuInstance, ViewName};
use crate::recording::limits;

#[derive(Serialize, Deserialize)]
pub(crate) struct PlanLine {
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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    terms: Vec<StoredTerm>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    profile: Option<StoredProfilePlan>,
}

/// The plan of samples that go beside others. Its key names the track, and older releases pass over it.
#[derive(Serialize, Deserialize)]
pub(crate) enum BesidePlanLine {
    #[serde(rename = "tasks_plan")]
    Tasks(PlanLine),
    #[serde(rename = "functions_plan")]
    Functions(PlanLine),
}

#[derive(Serialize, Deserialize)]
struct StoredView {
    name: String,
    title: String,
}

#[derive(Serialize, Deserialize)]
struct StoredGroup {
    #[serde(default, deserialize_with = "if_known")]
    #[serde(rename = "route")]
    backend_id: Option<BackendId>,
    unit: String,
    core_type: Option<usize>,
    scope: SharedBy,
    events: Vec<StoredEvent>,
    #[serde(rename = "sites")]
    instances: Vec<StoredInstance>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    wiring: Vec<Option<String>>,
}

#[derive(Serialize, Deserialize)]
struct StoredInstance {
    cpu: Option<u32>,
    #[serde(rename = "box", skip_serializing_if = "Option::is_none")]
    box_number: Option<u32>,
    #[serde(rename = "first_of")]
    represents: SharedBy,
}

#[derive(Serialize, Deserialize)]
struct StoredEvent {
    unit: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    /// In hexadecimal, as many programs round a JSON number of 64 bits.
    config: Option<[String; 3]>,
    #[serde(rename = "rings")]
    privilege: Privilege,
    #[serde(default, skip_serializing_if = "is_default")]
    excludes: Exclusions,
    #[serde(default, skip_serializing_if = "is_default")]
    in_bytes: bool,
    scale: f64,
    scope: SharedBy,
    #[serde(skip_serializing_if = "Option::is_none")]
    core_type: Option<usize>,
    #[serde(rename = "box", skip_serializing_if = "Option::is_none")]
    only_box: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    defined_scope: Option<SharedBy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kernel_scale: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    counters: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    uncertain: bool,
}

impl PlanLine {
    pub fn of(plan: &Plan, number: u64) -> Self {
        let mut formulas = FormulaWriter::new(limits::version_for(plan) == 1);
        let columns = plan
            .columns
            .iter()
            .map(|column| StoredColumn::of(column, &mut formulas))
            .collect();
        Self {
            plan: number,
            family: plan.family.clone(),
            source: plan.source.clone(),
            target: plan.target.clone().into(),
            view: plan
                .view
                .clone()
                .map(|ViewName { name, title }| StoredView { name, title }),
            notes: plan.notes.clone(),
            machine: (&*plan.machine).into(),
            groups: plan.groups.iter().map(StoredGroup::of).collect(),
            columns,
            terms: formulas.into_terms(),
            profile: plan.profile.as_ref().map(StoredProfilePlan::of),
        }
    }

    pub(crate) fn into_plan(self) -> Result<Plan, String> {
        let mut groups = Vec::new();
        for stored in self.groups {
            groups.push(stored.into_group_after(groups.last())?);
        }
        let formulas = FormulaReader::new(self.terms);
        let plan = Plan {
            machine: Arc::new(self.machine.into()),
            family: self.family,
            source: self.source,
            target: self.target.into(),
            view: self
                .view
                .map(|StoredView { name, title }| ViewName { name, title }),
            groups,
            columns: self
                .columns
                .into_iter()
                .map(|column| column.into_column(&formulas))
                .collect::<Result<_, _>>()?,
            notes: self.notes,
            profile: self.profile.map(StoredProfilePlan::into_plan),
        };
        limits::check(&plan)?;
        Ok(plan)
    }
}

impl StoredGroup {
    fn of(group: &Group) -> Self {
        Self {
            backend_id: Some(group.backend_id),
            unit: group.unit.clone(),
            core_type: group.core_type,
            scope: group.scope,
            events: group.members.iter().map(Into::into).collect(),
            instances: group.instances.iter().map(Into::into).collect(),
            wiring: group.wiring.clone(),
        }
    }

    fn into_group_after(self, earlier: Option<&Group>) -> Result<Group, String> {
        let location = GroupLocation {
            // A later release may have a backend that this one does not know.
            backend_id: self.backend_id.unwrap_or(BackendId::Os),
            unit: self.unit,
            core_type: self.core_type,
            scope: self.scope,
        };
        let members = self
            .events
            .into_iter()
            .map(Member::try_from)
            .collect::<Result<_, _>>()?;
        let instances = self.instances.into_iter().map(Into::into).collect();
        let mut group = Group::after(earlier, location, members, instances);
        group.wiring = self.wiring;
        Ok(group)
    }
}

impl From<&PmuInstance> for StoredInstance {
    fn from(instance: &PmuInstance) -> Self {
        Self {
            cpu: instance.cpu.map(|cpu| cpu.0),
            box_number: instance.box_number,
            represents: instance.represents,
        }
    }
}

impl From<StoredInstance> for PmuInstance {
    fn from(stored: StoredInstance) -> Self {
        Self {
            cpu: stored.cpu.map(CpuId),
            box_number: stored.box_number,
            represents: stored.represents,
        }
    }
}

impl From<&Member> for StoredEvent {
    fn from(member: &Member) -> Self {
        let event = &member.event;
        Self {
            unit: event.unit.clone(),
            name: event.named.clone(),
            config: event
                .config
                .map(|words| words.map(|word| format!("{word:#x}"))),
            privilege: event.privilege,
            excludes: event.exclusions,
            in_bytes: event.is_in_bytes,
            scale: member.scale,
            scope: member.scope,
            core_type: event.core_type,
            only_box: event.only_box,
            defined_scope: event.scope,
            kernel_scale: event.kernel_scale,
            counters: event.counters,
            uncertain: event.uncertain,
        }
    }
}

fn parse_config(words: [String; 3]) -> Result<[u64; 3], &'static str> {
    match words.map(|word| parse_number(&word)) {
        [Some(config), Some(config1), Some(config2)] => Ok([config, config1, config2]),
        _ => Err("an event's config is not a number"),
    }
}

impl TryFrom<StoredEvent> for Member {
    type Error = String;

    fn try_from(stored: StoredEvent) -> Result<Self, String> {
        let event = Event {
            unit: stored.unit,
            core_type: stored.core_type,
            only_box: stored.only_box,
            named: stored.name,
            config: stored.config.map(parse_config).transpose()?,
            kernel_scale: stored.kernel_scale,
            privilege: stored.privilege,
            exclusions: stored.excludes,
            is_in_bytes: stored.in_bytes,
            counters: stored.counters,
            scope: stored.defined_scope,
            uncertain: stored.uncertain,
        };
        Ok(Self {
            event,
            scale: stored.scale,
            scope: stored.scope,
        })
    }
}
