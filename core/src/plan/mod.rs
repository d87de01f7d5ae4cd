//! From a request to groups of events on counters, and the columns that are computed from them.
//!
//! `column_requests` chooses the columns, and `variants` makes each a formula over events, through `resolve`.
//! A source says where it would count each event, as a [`CounterPool`]. `pack` and `assign` fit the events on
//! the pools' counters, and `bind` ties each formula to its copies of them.

pub mod assign;
mod bind;
mod column_requests;
mod event;
mod event_info;
mod fallbacks;
mod implied;
mod machine_catalog;
mod named_events;
mod named_metrics;
mod pack;
mod packed;
mod pool;
mod profile;
mod recorded;
mod request;
mod resolve;
mod tree;
mod variants;
mod wiring;
mod wording;

use std::ops::Range;
use std::sync::Arc;

pub use event::{CORE, Event};
pub use event_info::EventInfo;
pub(crate) use implied::time_column_of;
use itertools::Itertools;
pub use machine_catalog::{MachineCatalog, OfferedView};
pub use named_events::without_repeat_number;
#[cfg(feature = "recording")]
pub(crate) use named_metrics::formula_in;
use pmctop_catalog::definitions::ValueUnit;
use pmctop_catalog::program::{Program, Scaling};
use pmctop_catalog::spec::Privilege;
use pmctop_catalog::unit_kind::{Provider, UnitKind};
use pmctop_drivers::Obstacle;
pub use pool::{
    Arbiter, BackendId, CounterPool, FreeCounters, GroupSize, Offer, PmuInstance, instances,
};
pub use profile::{Detail, Narrowing, ProfilePlan, ProfileRequest};
pub use request::{Busiest, CoreTypes, Manner, Request, Selection, Target};
pub use resolve::{Resolver, Unresolved};
use serde::{Deserialize, Serialize};
pub use tree::{MAX_DEPTH, Place, TreeNode, TreeSelection};
use wording::CANNOT_COUNT;
pub(crate) use wording::COUNTING_USER_MODE;
pub use wording::NO_COUNTERS;
pub(crate) use wording::NO_SHARE;

use self::packed::Packed;
use crate::Result;
use crate::machine::{Cpu, Machine, SharedBy};
use crate::tasks::TaskKind;

/// perf's name for the length of the interval, in nanoseconds.
pub const DURATION: &str = "duration_time";

/// All that is needed to take samples and to turn them into values.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub machine: Arc<Machine>,
    pub family: String,
    /// The name of the source, as `--source` has it.
    pub source: String,
    pub target: Target,
    pub view: Option<ViewName>,
    pub groups: Vec<Group>,
    /// The metrics, then the counts.
    pub columns: Vec<Column>,
    /// What the user should be told once, each in one line.
    pub notes: Vec<String>,
    /// Present if its samples have a profile.
    pub profile: Option<ProfilePlan>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ViewName {
    pub name: String,
    pub title: String,
}

/// Events that count in the same time window, at each of some instances.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    pub backend_id: BackendId,
    pub unit: String,
    /// For the counters of a core, its type.
    pub core_type: Option<usize>,
    pub scope: SharedBy,
    pub members: Vec<Member>,
    pub instances: Vec<PmuInstance>,
    /// What each instance leads to, such as a link's other end. It is empty for most units.
    pub wiring: Vec<Option<String>>,
    pub seating: Seating,
    first_reading: usize,
    first_total: usize,
}

/// How a live source is to put a core's group on its counters. It changes no value's meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seating {
    /// This many of its last members are on [free-running](CounterPool::free_running) counters.
    pub free_running: usize,
    /// It stays on its counters while the other groups take turns.
    pub is_pinned: bool,
    /// It takes no turns, so each CPU's clocks can be read with it.
    pub carries_clocks: bool,
}

/// Whose counters a [`Group`] is on. The fields are the group's own.
pub(crate) struct GroupLocation {
    pub backend_id: BackendId,
    pub unit: String,
    pub core_type: Option<usize>,
    pub scope: SharedBy,
}

impl Group {
    /// A group whose readings and totals come after those of `earlier` in a sample.
    pub(crate) fn after(
        earlier: Option<&Self>,
        location: GroupLocation,
        members: Vec<Member>,
        instances: Vec<PmuInstance>,
    ) -> Self {
        Self {
            backend_id: location.backend_id,
            unit: location.unit,
            core_type: location.core_type,
            scope: location.scope,
            members,
            instances,
            wiring: Vec::new(),
            seating: Seating::default(),
            first_reading: earlier.map_or(0, Self::end_of_readings),
            first_total: earlier.map_or(0, Self::end_of_totals),
        }
    }

    /// The members that take a counter.
    pub(crate) fn members_on_counters(&self) -> &[Member] {
        &self.members[..self.members.len() - self.seating.free_running]
    }

    fn end_of_readings(&self) -> usize {
        self.first_reading + self.instances.len()
    }

    fn end_of_totals(&self) -> usize {
        self.first_total + self.instances.len() * self.members.len()
    }

    /// The index of an instance's reading in a sample.
    pub fn reading(&self, instance: usize) -> usize {
        self.first_reading + instance
    }

    /// The indices of an instance's totals in a sample, one for each member.
    pub fn totals(&self, instance: usize) -> Range<usize> {
        let first = self.first_total + instance * self.members.len();
        first..first + self.members.len()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub event: Event,
    /// What one count is in base units.
    pub scale: f64,
    /// The group's scope, or a wider one for an event that counts its neighbours too.
    pub scope: SharedBy,
}

impl Member {
    /// An event that several instances would see is counted at just the first of them.
    pub(crate) fn counts_at(&self, instance: &PmuInstance) -> bool {
        self.scope <= instance.represents
            && self
                .event
                .only_box
                .is_none_or(|only| Some(only) == instance.box_number)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Metric,
    /// An event that the user named.
    Event,
    /// An event that a metric uses.
    Input,
}

/// A metric or a count.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    pub kind: Kind,
    pub title: String,
    pub about: String,
    pub formula: String,
    pub measure: ValueUnit,
    pub range: [f64; 2],
    /// It rests on an event that no vendor documents.
    pub uncertain: bool,
    pub per_type: bool,
    /// It holds only for both threads of a core together.
    pub needs_whole_core: bool,
    pub higher_is_better: bool,
    /// It was asked of one core type, as in `cpu_core/cycles/`, so the others are not missing from it.
    pub is_of_one_type: bool,
    /// How each core type computes it, if it can.
    pub bindings: Vec<Option<Binding>>,
    /// Why no core type can.
    pub unavailable: Option<Obstacle>,
    /// Present in a view that is a tree.
    pub node: Option<TreeNode>,
}

impl Column {
    /// Whether a table has a column for it.
    pub fn is_shown(&self) -> bool {
        self.kind != Kind::Input && self.unavailable.is_none() && !self.is_resting()
    }

    /// Whether it is a node of the tree that this plan does not count.
    pub fn is_resting(&self) -> bool {
        self.node.as_ref().is_some_and(|node| node.is_resting)
    }

    /// Whether it counts nanoseconds, as the kernel's clocks do. Programs get those, and people a time.
    pub fn is_in_nanoseconds(&self) -> bool {
        const CLOCKS: [&str; 3] = ["software/config=0x0/", "software/config=0x1/", DURATION];
        self.kind != Kind::Metric && CLOCKS.contains(&&*self.formula)
    }

    /// How its value changes with the length of the interval.
    pub fn scaling(&self) -> Scaling {
        let bindings = self.bindings.iter().flatten();
        let mut scalings = bindings.map(|binding| binding.program.scaling());
        scalings.all_equal_value().unwrap_or(Scaling::Other)
    }

    /// Whether another plan's column is this one. A metric and a count may share a name.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.name == other.name && (self.kind == Kind::Metric) == (other.kind == Kind::Metric)
    }

    /// The title, with `?` for an uncertain column.
    pub fn heading(&self) -> String {
        format!("{}{}", self.title, if self.uncertain { "?" } else { "" })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    pub program: Program,
    /// The copy of each of the program's inputs.
    pub inputs: Vec<MemberId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MemberId {
    pub group: usize,
    pub member: usize,
}

/// What one instance of a group counts.
#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    /// This CPU, or the core, cache or socket that it reads for.
    Cpu(&'a Cpu),
    /// One box of a shared unit.
    Device { reader: &'a Cpu, number: u32 },
    /// The plan's one command or thread, wherever it runs.
    Task,
    /// Whichever task a sample has in this one of its [slots](crate::tasks::Tasks::slots).
    TaskSlot { kind: TaskKind, slot: usize },
}

impl Plan {
    /// What each of a group's instances counts, in their order.
    pub(crate) fn subjects<'a>(&'a self, group: &'a Group) -> impl Iterator<Item = Subject<'a>> {
        group.instances.iter().enumerate().map(|(index, instance)| {
            // A plan for tasks that come and go gives every group one instance for each slot.
            if let Some((kind, _)) = self.target.slots() {
                return Subject::TaskSlot { kind, slot: index };
            }
            let cpu = instance.cpu.and_then(|id| self.machine.cpu(id));
            match (cpu, instance.box_number) {
                (Some(reader), Some(number)) => Subject::Device { reader, number },
                (Some(cpu), None) => Subject::Cpu(cpu),
                (None, _) => Subject::Task,
            }
        })
    }

    /// The most of a command's threads that one sample of a run in intervals may list. It keeps a
    /// sample within a line of a recording, and is tens of thousands for a few events.
    pub(crate) fn max_threads_in_sample(&self) -> usize {
        const MAX_NUMBERS: usize = 600_000;
        /// What a thread's ids and name take, in numbers.
        const IDENTITY: usize = 12;
        let counted = self.groups.iter().map(|group| 2 + group.members.len());
        MAX_NUMBERS / (IDENTITY + counted.sum::<usize>().max(self.columns.len()))
    }

    pub fn member(&self, id: MemberId) -> &Member {
        &self.groups[id.group].members[id.member]
    }

    /// Whether this counts some code, and none of the kernel's work for it.
    pub fn is_user_only(&self) -> bool {
        let mut members = self
            .groups
            .iter()
            .flat_map(|group| &group.members)
            // A wait is in no mode, so it says nothing of the other counts.
            .filter(|member| member.event.kind().provider != Provider::Waits)
            .peekable();
        self.target.is_task()
            && members.peek().is_some()
            && members.all(|m| m.event.privilege == Privilege::User)
    }

    /// For counts of user mode only. A task's time includes the kernel's, so its cycles over that
    /// time would be a clock too low.
    pub(crate) fn leave_out_clocks(&mut self, among: impl Fn(&Column) -> bool, fix: &str) {
        let uses_time = |binding: &Binding| binding.program.uses_event_time();
        for column in self.columns.iter_mut().filter(|c| {
            c.kind == Kind::Metric && among(c) && c.bindings.iter().flatten().any(uses_time)
        }) {
            let obstacle = Obstacle::new("it needs kernel mode's counts too", fix);
            let note = format!("{CANNOT_COUNT}{}: {}", column.name, obstacle.cause);
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
            column.bindings.fill(None);
            column.unavailable = Some(obstacle);
        }
    }

    pub fn is_tree(&self) -> bool {
        self.columns.iter().any(|column| column.node.is_some())
    }

    /// For tasks that are counted beside the machine: the notes that add to the machine's. That a task has no
    /// share in what the machine's plan counts is no news.
    pub fn notes_beside<'a>(&'a self, machine: &'a Self) -> impl Iterator<Item = &'a String> {
        let is_of_machine = move |column: &&Column| {
            let mut others = machine.columns.iter();
            others.any(|other| other.is_same_as(column) && other.unavailable.is_none())
        };
        self.notes.iter().filter(move |note| {
            let shared = self.columns.iter().filter(is_of_machine);
            let mut obstacles = shared.filter_map(|column| column.unavailable.as_ref());
            !machine.notes.contains(note) && !obstacles.any(|own| note.contains(&own.cause))
        })
    }

    pub fn view_name(&self) -> Option<&str> {
        self.view.as_ref().map(|view| &*view.name)
    }
}

/// Plans a request. `offer` says where the source would count an event. Also gives each group's pool.
pub fn plan(
    definitions: &MachineCatalog,
    request: &Request,
    source: &str,
    offer: &mut dyn FnMut(&Event) -> Result<Offer, Obstacle>,
) -> Result<(Plan, Vec<Arc<CounterPool>>)> {
    let mut usable_offer = |event: &Event| {
        let offer = offer(event)?;
        if request.profile.is_some() {
            profile::refuse_topdown_register(event, &offer.pool)?;
        }
        Ok(offer)
    };
    let mut offers = pack::Offers::new(&mut usable_offer);
    let Packed {
        wanted,
        mut groups,
        pools,
    } = Packed::with_fewest_turns(definitions, request, &mut offers)?;
    wiring::add(definitions, &mut groups, &pools);
    if request.selection.manner.forbids_turns {
        refuse_turns(&groups, &pools)?;
    }
    let plan = Plan {
        machine: definitions.machine.clone(),
        family: definitions.catalog.hardware.full_name(),
        source: source.to_owned(),
        target: request.target.clone(),
        columns: bind::columns(&groups, wanted.columns),
        view: wanted.view,
        notes: wanted.notes,
        profile: None,
        groups,
    };
    Ok((plan, pools))
}

/// Fails if some groups want the same counters. `pools` has the pool of each.
fn refuse_turns(groups: &[Group], pools: &[Arc<CounterPool>]) -> Result<(), Obstacle> {
    for (group, pool) in groups.iter().zip(pools) {
        let rivals = groups.iter().zip(pools);
        let rivals =
            rivals.filter(|(other, own)| Arc::ptr_eq(own, pool) && !other.seating.is_pinned);
        let turns = rivals.count();
        if turns > 1 && UnitKind::of(&group.unit).provider == Provider::Hardware {
            return Err(Obstacle::new(
                format!(
                    "the events of `{}` need {turns} turns on its free counters, which --no-multiplex forbids",
                    group.unit
                ),
                "count fewer at once, or let `pmctop bench` spread them over runs",
            ));
        }
    }
    Ok(())
}
