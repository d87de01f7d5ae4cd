//! Raw running totals, as sources give them.

use std::sync::Arc;

use pmctop_catalog::numbers::NumberList;
use serde::{Deserialize, Serialize};

use crate::plan::Plan;
use crate::profile::Profile;
use crate::tasks::{LossCause, Task, Tasks};

/// Every total of a plan at one moment. Only differences between two samples of one plan mean anything.
#[derive(Clone, Debug)]
pub struct Sample {
    pub plan: Arc<Plan>,
    /// The wall clock in nanoseconds since 1970. It is a label: no rate uses it.
    pub unix_nanos: i64,
    /// Nanoseconds on the source's steady clock.
    pub at: u64,
    /// One more than that of the sample before it, so a consumer can tell that it has skipped some.
    pub number: u64,
    /// It does not end an interval. It is a look on the way down the tree, or a replay gives it because
    /// tasks come and go there.
    pub is_mid_interval: bool,
    /// One for each instance of each group; see [`Group::reading`](crate::plan::Group::reading).
    pub readings: Vec<Reading>,
    /// One for each member of each reading; see [`Group::totals`](crate::plan::Group::totals).
    pub totals: Vec<u64>,
    /// Every change of a control so far, oldest first. Like a total it only grows, so samples can be skipped.
    pub changes: Arc<[ControlChange]>,
    /// Who is counted, where the target is processes or cgroups.
    pub tasks: Tasks,
    /// Where the target is a command's threads: those that are being read, and those that have ended
    /// since the last sample, in the order of their ids. There may be any number, so they have no slots.
    pub threads: Arc<[CommandThread]>,
    /// The hits in each function or line so far, where the plan samples.
    pub profile: Option<Arc<Profile>>,
    /// The latest trigger of each formula, oldest first. So samples can be skipped, and still say which fired.
    pub triggers: Arc<[Trigger]>,
    /// Samples of other plans that were taken with this one, at most one for each [`Track`].
    pub beside: Vec<Sample>,
}

/// One of the series of samples that a stream can carry at once. Each has plans of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Track {
    /// What was asked for, which is in every sample.
    #[default]
    Main,
    /// The busiest processes or cgroups.
    Tasks,
    /// Sampled functions.
    Functions,
}

impl Track {
    /// The track on which samples of this plan go beside others.
    pub fn beside(plan: &Plan) -> Self {
        if plan.profile.is_some() {
            Self::Functions
        } else {
            Self::Tasks
        }
    }
}

/// One thread's part of a command's totals, since the thread started.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommandThread {
    pub task: Task,
    /// Like the sample's own, except that they do not say when they were read.
    pub readings: Vec<Reading>,
    pub totals: Vec<u64>,
    /// Why its counts since the last sample are not just what it did in that time.
    pub partial: Option<Missing>,
}

/// A time on the wall clock, for printing.
pub fn timestamp(unix_nanos: i64) -> jiff::Timestamp {
    jiff::Timestamp::from_nanosecond(unix_nanos.into()).unwrap_or_default()
}

/// A formula that the user watches for became true.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trigger {
    /// It counts the triggers of all formulas, from 1.
    pub number: u64,
    /// The end of its interval on the wall clock.
    pub unix_nanos: i64,
    pub formula: String,
    /// The values that made it true, and whatever else the user should know.
    pub detail: String,
}

impl Trigger {
    /// Every sample has the latest trigger of each.
    pub const MAX_FORMULAS: usize = 32;
}

impl std::fmt::Display for Trigger {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &*self.detail {
            "" => f.write_str(&self.formula),
            detail => write!(f, "{} ({detail})", self.formula),
        }
    }
}

/// A control got a value on some CPUs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ControlChange {
    /// The wall clock in nanoseconds since 1970.
    pub unix_nanos: i64,
    pub control: String,
    /// `on`, `off`, or a text.
    pub value: String,
    /// The value that it had before. Recordings of pmctop 0.1 lack it.
    #[serde(default)]
    pub was: Option<String>,
    pub cpus: NumberList,
}

impl std::fmt::Display for ControlChange {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}={} on CPU {}", self.control, self.value, self.cpus)
    }
}

/// The state of one group at one instance. Times are running totals in nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reading {
    /// When it was read.
    pub at: u64,
    pub enabled: u64,
    pub running: u64,
    /// Changes whenever counts may have been lost. No difference crosses that.
    pub epoch: u32,
    pub missing: Option<Missing>,
}

impl Reading {
    /// Of a counter that never has to take turns.
    pub fn continuous(at: u64, epoch: u32) -> Self {
        Self {
            at,
            enabled: at,
            running: at,
            epoch,
            missing: None,
        }
    }

    pub fn absent(missing: Missing) -> Self {
        Self {
            missing: Some(missing),
            ..Self::default()
        }
    }
}

/// Why a value is absent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Missing {
    Offline,
    Stolen,
    NotKept,
    Unreadable,
    Stuck,
    Filtered,
    Held,
    NeverRan,
    Interrupted,
    DividedByZero,
    MixedTypes,
    NotOnThisType,
    PartOfDomain,
    NotFollowed,
    CameOrWent,
    Detached,
    Unchecked,
    CgroupRemoved,
    FewSamples,
    SamplesLost,
    Unsampled,
    Throttled,
    NamedLate,
    NoMonitoringId,
    SharedGroup,
    NotMonitored,
    Unassigned,
    TooManyGroups,
    OtherNamespace,
    OffPath,
    Replanned,
    SeenLate,
    StartAdded,
    EndedUnseen,
    StillRunning,
    WaitsGone,
    ReportsLost,
    /// The column says why.
    Unavailable,
    /// The value belongs to rows of another level.
    Elsewhere,
}

impl From<LossCause> for Missing {
    fn from(cause: LossCause) -> Self {
        match cause {
            LossCause::Detached => Self::Detached,
            LossCause::Unchecked => Self::Unchecked,
            LossCause::CgroupRemoved => Self::CgroupRemoved,
            LossCause::Unknown => Self::Interrupted,
        }
    }
}

impl Missing {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Offline => "CPU is offline",
            Self::Stolen => "someone else reprogrammed the counter",
            Self::NotKept => "the register does not keep what is written to it",
            Self::Unreadable => "the counter could not be read",
            Self::Stuck => "the counters stand still although there is work",
            Self::Filtered => {
                "this virtual machine's host filters the event, so it stays at 0 although there is work"
            }
            Self::Held => "someone else holds the counters that it needs",
            Self::NeverRan => "the events got no turn on the counters",
            Self::Interrupted => "counting was interrupted, so counts may be lost",
            Self::DividedByZero => "nothing was counted to divide by",
            Self::MixedTypes => "it differs by core type; see the type rows",
            Self::NotOnThisType => "not every core type can count it",
            Self::PartOfDomain => "it needs every CPU that shares the counter",
            Self::NotFollowed => "only the busiest are followed, from when they are seen",
            Self::CameOrWent => {
                "it lacks any task that was followed for only a part of this interval"
            }
            Self::Detached => {
                "some CPU time was not counted, as of a set-user-ID or unreadable program"
            }
            Self::Unchecked => {
                "the process ended before its last interval could be checked for uncounted CPU time"
            }
            Self::CgroupRemoved => "the cgroup was removed, and is counted again once it is back",
            Self::FewSamples => {
                "under 30 samples to divide by; a longer run or a higher --rate gives more"
            }
            Self::Unsampled => {
                "most of what was counted gave no samples, as under some hypervisors"
            }
            Self::SamplesLost => "samples came faster than they could be read; lower --rate",
            Self::Throttled => "the kernel paused the sampling; lower --rate",
            Self::NamedLate => "some samples waited for their names, and are in a later interval",
            Self::NoMonitoringId => "resctrl has no monitoring id left for another group",
            Self::SharedGroup => {
                "its threads are in another program's resctrl group, together with other work"
            }
            Self::NotMonitored => "resctrl says that the value is Unavailable",
            Self::Unassigned => "resctrl has no bandwidth counter left for its group",
            Self::TooManyGroups => "resctrl has more groups than the CPU has bandwidth counters",
            Self::OtherNamespace => "its threads are outside pmctop's PID namespace",
            Self::OffPath => "it was counted only while the path to the bottleneck led to it",
            Self::Replanned => "nothing is counted for a moment at each step down the tree",
            Self::SeenLate => "it lacks what the thread did before it was seen",
            Self::StartAdded => "a thread's last interval also has what it did before it was seen",
            Self::EndedUnseen => "the thread ended before it was seen, and is only in the total",
            Self::WaitsGone => "threads have ended, and the kernel keeps no account of their waits",
            Self::StillRunning => {
                "threads outlived the command, so their counts and its first thread's are only in the total; -I tells them apart"
            }
            Self::ReportsLost => {
                "threads came and went faster than they could be read, and are only in the total"
            }
            Self::Unavailable => "it cannot be counted here",
            Self::Elsewhere => "it is counted at another level",
        }
    }
}

impl Sample {
    /// A sample with nothing read yet.
    pub fn new(plan: Arc<Plan>) -> Self {
        let readings = plan.groups.iter().map(|group| group.instances.len()).sum();
        let totals = plan
            .groups
            .iter()
            .map(|group| group.instances.len() * group.members.len())
            .sum();
        let readings = vec![Reading::absent(Missing::Offline); readings];
        Self {
            plan,
            unix_nanos: 0,
            at: 0,
            number: 0,
            is_mid_interval: false,
            readings,
            totals: vec![0; totals],
            changes: Arc::default(),
            tasks: Tasks::default(),
            threads: Arc::default(),
            profile: None,
            triggers: Arc::default(),
            beside: Vec::new(),
        }
    }

    /// This sample, or the one beside it that is on this track.
    pub fn on(&self, track: Track) -> Option<&Self> {
        if track == Track::Main {
            return Some(self);
        }
        let mut beside = self.beside.iter();
        beside.find(|other| Track::beside(&other.plan) == track)
    }

    /// The sample beside this one for a source to fill in. A new plan takes the place of its track's last.
    pub(crate) fn beside_for(&mut self, plan: &Arc<Plan>) -> &mut Self {
        let is_of_plan = |other: &Self| Arc::ptr_eq(&other.plan, plan);
        let index = self.beside.iter().position(is_of_plan).unwrap_or_else(|| {
            self.end_track(Track::beside(plan));
            self.beside.push(Self::new(plan.clone()));
            self.beside.len() - 1
        });
        &mut self.beside[index]
    }

    pub(crate) fn end_track(&mut self, track: Track) {
        self.beside
            .retain(|other| Track::beside(&other.plan) != track);
    }

    /// Says whether it ends an interval, and the samples beside it too.
    pub(crate) fn set_mid_interval(&mut self, is_mid_interval: bool) {
        self.is_mid_interval = is_mid_interval;
        for other in &mut self.beside {
            other.is_mid_interval = is_mid_interval;
        }
    }

    /// The start of a sum of differences.
    pub fn zero(plan: Arc<Plan>) -> Self {
        let mut zero = Self::new(plan);
        zero.readings.fill(Reading::default());
        zero
    }

    /// Adds what was counted between two samples of its plan. A reading that either lacks is lost for good.
    #[inline]
    pub fn add_difference(&mut self, earlier: &Self, later: &Self) {
        let mut went_back = false;
        let mut add = |sum: &mut u64, before: u64, after: u64| {
            went_back |= after < before;
            *sum = sum.saturating_add(after.saturating_sub(before));
        };
        self.at += later.at.saturating_sub(earlier.at);
        for (sum, (before, after)) in self
            .totals
            .iter_mut()
            .zip(earlier.totals.iter().zip(&later.totals))
        {
            add(sum, *before, *after);
        }
        let readings = earlier.readings.iter().zip(&later.readings);
        for (sum, (before, after)) in self.readings.iter_mut().zip(readings) {
            let interrupted = (before.epoch != after.epoch).then_some(Missing::Interrupted);
            sum.missing = sum
                .missing
                .or(after.missing)
                .or(before.missing)
                .or(interrupted);
            if sum.missing.is_none() {
                add(&mut sum.at, before.at, after.at);
                add(&mut sum.enabled, before.enabled, after.enabled);
                add(&mut sum.running, before.running, after.running);
            }
        }
        if went_back {
            self.readings
                .iter_mut()
                .for_each(|sum| sum.missing = sum.missing.or(Some(Missing::Interrupted)));
        }
    }

    /// The controls that changed between an earlier sample and this one.
    pub fn changes_since(&self, earlier: &Self) -> &[ControlChange] {
        self.changes
            .get(earlier.changes.len()..)
            .unwrap_or_default()
    }

    /// What it has of a command's thread.
    pub(crate) fn thread(&self, task: &Task) -> Option<&CommandThread> {
        let place =
            (self.threads).binary_search_by_key(&task.task_id(), |thread| thread.task.task_id());
        Some(&self.threads[place.ok()?])
    }

    /// The number of the latest trigger, or 0 before the first.
    pub fn last_trigger(&self) -> u64 {
        self.triggers.last().map_or(0, |trigger| trigger.number)
    }

    /// The latest trigger of each formula that has fired since an earlier sample.
    pub fn triggers_since(&self, earlier: &Self) -> impl Iterator<Item = &Trigger> + use<'_> {
        let seen = earlier.last_trigger();
        let triggers = self.triggers.iter();
        triggers.filter(move |trigger| trigger.number > seen)
    }

    /// Numbers it, and those beside it.
    pub fn set_number(&mut self, number: u64) {
        self.number = number;
        for other in &mut self.beside {
            other.number = number;
        }
    }

    pub fn shares_plan_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.plan, &other.plan)
    }

    /// Becomes a copy of `other`, reusing this sample's memory.
    pub fn copy_from(&mut self, other: &Self) {
        self.plan = other.plan.clone();
        self.unix_nanos = other.unix_nanos;
        self.at = other.at;
        self.number = other.number;
        self.is_mid_interval = other.is_mid_interval;
        self.readings.clone_from(&other.readings);
        self.totals.clone_from(&other.totals);
        self.changes = other.changes.clone();
        self.tasks.clone_from(&other.tasks);
        self.threads.clone_from(&other.threads);
        self.profile.clone_from(&other.profile);
        self.triggers = other.triggers.clone();
        if self.beside.len() == other.beside.len() {
            for (own, others) in self.beside.iter_mut().zip(&other.beside) {
                own.copy_from(others);
            }
        } else {
            self.beside.clone_from(&other.beside);
        }
    }
}
