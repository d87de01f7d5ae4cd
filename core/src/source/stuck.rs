//! Notices counters that barely move while their CPU is busy, as under some hypervisors.
//!
//! An idle CPU's counters barely move either, so the scheduler's times decide. They cost as much
//! as a sample, and are read only while there is a suspect.

use pmctop_drivers::cpu_times::CpuTimes;
use pmctop_drivers::os;
use pmctop_drivers::sysfs::Sysfs;

use crate::machine::CpuId;
use crate::plan::{BackendId, Group, MachineCatalog, Plan};
use crate::sample::{Missing, Reading, Sample};

/// A million cycles or instructions a second: far less than the slowest CPU does in the worst code.
const NANOS_A_COUNT: u64 = 1000;
/// Several of the scheduler's ticks.
const MIN_BUSY: u64 = 40_000_000;

pub(crate) struct StuckCounters {
    /// Sorted by CPU.
    probes: Vec<StuckProbe>,
    times: Option<Box<dyn CpuTimes>>,
    times_read_at: u64,
    /// Some counter has been seen to work, so only one that stands quite still is a suspect.
    is_proven: bool,
    /// No counter moved in the trials or since, so any work without a count is proof.
    is_distrusted: bool,
}

/// The cycles or the instructions, in all modes, of one CPU or of a task.
struct StuckProbe {
    cpu: Option<CpuId>,
    group: usize,
    instance: usize,
    total: usize,
    /// The mark at the last sample, and at the last judgement.
    last: Option<Mark>,
    judged: Option<Mark>,
    /// The CPU's busy time as last read, and at the last judgement.
    busy: u64,
    busy_when_judged: u64,
    is_lively: bool,
    /// It was lively, and then counted nothing. Even an idle CPU spends cycles on being read, so
    /// that is enough until there are busy times to judge by.
    has_just_stopped: bool,
    is_suspect: bool,
    is_stuck: bool,
}

#[derive(Clone, Copy)]
struct Mark {
    count: u64,
    reading: Reading,
}

/// What happened between two marks.
#[derive(Clone, Copy)]
struct Step {
    count: u64,
    enabled: u64,
    running: u64,
}

impl Step {
    fn between(earlier: Option<Mark>, later: Option<Mark>) -> Option<Self> {
        let earlier = earlier?;
        let later = later?;
        if earlier.reading.epoch != later.reading.epoch {
            return None;
        }
        Some(Self {
            count: later.count.checked_sub(earlier.count)?,
            enabled: later.reading.enabled.checked_sub(earlier.reading.enabled)?,
            running: later.reading.running.checked_sub(earlier.reading.running)?,
        })
    }
}

/// The member that counts cycles or instructions in all modes. A count of one mode proves nothing,
/// as the CPU may be busy in the other.
fn basic_member(group: &Group, definitions: &MachineCatalog) -> Option<usize> {
    let resolver = &definitions.resolvers[group.core_type?];
    definitions.catalog.basic_events().find_map(|name| {
        let basic = resolver.resolve_name(name).ok()?;
        group
            .members
            .iter()
            .position(|member| basic.counts_same_as(&member.event))
    })
}

impl StuckCounters {
    /// Absent if the plan counts nothing that a busy CPU is sure to do. Where the counters are
    /// distrusted already, any event will do.
    pub fn watch(
        plan: &Plan,
        sysfs: &Sysfs,
        definitions: &MachineCatalog,
        is_distrusted: bool,
    ) -> Option<Self> {
        let mut probes = Vec::new();
        let mut probed_types = Vec::new();
        for (index, group) in plan.groups.iter().enumerate() {
            if group.core_type.is_none()
                || group.backend_id == BackendId::Dead
                || probed_types.contains(&group.core_type)
            {
                continue;
            }
            let member = match basic_member(group, definitions) {
                Some(member) => member,
                None if is_distrusted => 0,
                None => continue,
            };
            probed_types.push(group.core_type);
            for (instance, place) in group.instances.iter().enumerate() {
                // A cgroup has only a part of its CPUs' busy time.
                if place.cpu.is_some() && plan.target.is_task() {
                    continue;
                }
                probes.push(StuckProbe {
                    cpu: place.cpu,
                    group: index,
                    instance,
                    total: group.totals(instance).start + member,
                    last: None,
                    judged: None,
                    busy: 0,
                    busy_when_judged: 0,
                    is_lively: false,
                    has_just_stopped: false,
                    is_suspect: false,
                    is_stuck: false,
                });
            }
        }
        probes.sort_by_key(|probe| probe.cpu);
        let times = match probes.first()?.cpu {
            Some(_) => os::cpu_times(sysfs).ok(),
            None => None,
        };
        Some(Self {
            probes,
            times,
            times_read_at: 0,
            is_proven: false,
            is_distrusted,
        })
    }

    /// Voids the core's readings of each CPU or task that is stuck, until it is seen to count again.
    pub fn check(&mut self, sample: &mut Sample) {
        let mut has_new_start = false;
        for probe in &mut self.probes {
            let mark = probe.mark(sample);
            let step = Step::between(probe.last, mark);
            has_new_start |= mark.is_some() && step.is_none();
            let step = step.filter(|step| step.running > 0);
            probe.advance(mark, step);
            self.is_proven |= probe.is_lively;
            probe.is_suspect = step.is_some_and(|step| step.count == 0 || !self.is_proven);
        }
        self.is_distrusted &= !self.is_proven;
        let has_suspect = self
            .probes
            .iter()
            .any(|probe| probe.is_suspect && !probe.is_stuck);
        let is_due = self.times.is_none()
            || self.is_distrusted
            || sample.at - self.times_read_at >= MIN_BUSY;
        if has_new_start || has_suspect && is_due {
            self.read_times(sample.at);
            for probe in &mut self.probes {
                probe.judge(self.is_distrusted);
            }
        }
        for probe in &self.probes {
            if probe.is_stuck || probe.has_just_stopped {
                probe.void_readings(sample);
            }
        }
    }

    fn read_times(&mut self, now: u64) {
        let Some(times) = &mut self.times else {
            return;
        };
        self.times_read_at = now;
        let probes = &mut self.probes;
        // Without the times nothing seems busy, so nothing is voided.
        let _ = times.read(&mut |cpu, time| {
            if let Ok(index) = probes.binary_search_by_key(&Some(cpu), |probe| probe.cpu) {
                probes[index].busy = time.user + time.kernel;
            }
        });
    }
}

impl StuckProbe {
    fn mark(&self, sample: &Sample) -> Option<Mark> {
        let reading = sample.readings[sample.plan.groups[self.group].reading(self.instance)];
        reading.missing.is_none().then(|| Mark {
            count: sample.totals[self.total],
            reading,
        })
    }

    fn advance(&mut self, mark: Option<Mark>, step: Option<Step>) {
        let was_lively = self.is_lively;
        self.is_lively = step.is_some_and(|step| step.count > step.running / NANOS_A_COUNT);
        self.has_just_stopped =
            was_lively && self.cpu.is_some() && step.is_some_and(|step| step.count == 0);
        if self.is_lively {
            self.is_stuck = false;
            // What it counted while it worked must not speak for it later.
            self.judged = None;
        }
        // A task needs no busy times, so its next judgement can start at any mark.
        if self.cpu.is_none() && self.judged.is_none() {
            self.judged = if self.is_lively { mark } else { self.last };
        }
        self.last = mark;
    }

    fn judge(&mut self, is_distrusted: bool) {
        if let Some(step) = Step::between(self.judged, self.last) {
            // A task's counters are enabled just while it is busy.
            let busy = match self.cpu {
                Some(_) => self.busy.saturating_sub(self.busy_when_judged),
                None => step.enabled,
            };
            if is_distrusted {
                self.is_stuck |= busy > 0 && step.count == 0;
            } else if busy < MIN_BUSY {
                return;
            } else {
                // Where groups take turns, a CPU that is half idle may have worked only in the others' turns.
                let share = step.running as f64 / step.enabled.max(1) as f64;
                let is_mostly_busy =
                    busy > step.enabled / 10 && (share > 0.99 || busy > step.enabled / 2);
                let is_too_slow = (step.count as f64) < (busy / NANOS_A_COUNT) as f64 * share;
                self.is_stuck |= self.is_suspect && is_mostly_busy && is_too_slow;
            }
        }
        self.judged = self.last;
        self.busy_when_judged = self.busy;
    }

    fn void_readings(&self, sample: &mut Sample) {
        let groups = &sample.plan.groups;
        let core_type = groups[self.group].core_type;
        for group in groups {
            if group.core_type == core_type && self.instance < group.instances.len() {
                sample.readings[group.reading(self.instance)]
                    .missing
                    .get_or_insert(Missing::Stuck);
            }
        }
    }
}
