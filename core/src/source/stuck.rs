//! Notices counters that barely move while their CPU is busy, as under some hypervisors.
//!
//! An idle CPU's counters barely move either, so the scheduler's times decide. They cost as much
//! as a sample, and are read only while there is a suspect.

use pmctop_drivers::cpu_times::CpuTimes;
use pmctop_drivers::os;
use pmctop_drivers::sysfs::Sysfs;

use crate::machine::CpuId;
use crate::plan::{MachineCatalog, Member, Plan};
use crate::sample::{Missing, Reading, Sample};

/// A million cycles or instructions a second: far less than the slowest CPU does in the worst code.
const NANOS_A_COUNT: u64 = 1000;
/// Several of the scheduler's ticks.
const MIN_BUSY: u64 = 40_000_000;

pub struct StuckCounters {
    /// Sorted by CPU.
    witnesses: Vec<StuckProbe>,
    times: Option<Box<dyn CpuTimes>>,
    times_read_at: u64,
    /// Some counter has been seen to work, so only one that stands quite still is a suspect.
    is_proven: bool,
}

/// The cycles or the instructions, in all modes, of one CPU or of a task.
struct StuckProbe {
    cpu: Option<CpuId>,
    group: usize,
    instance: usize,
    total: usize,
    /// As of the last sample, and of the last judgement.
    last: Option<Mark>,
    judged: Option<Mark>,
    /// The CPU's busy time: the latest that was read, and that of the last judgement.
    busy: [u64; 2],
    was_lively: bool,
    /// It fell to nothing, though even reading a CPU takes cycles. There are no times yet to judge that by.
    has_just_stopped: bool,
    is_suspect: bool,
    is_stuck: bool,
}

#[derive(Clone, Copy)]
struct Mark {
    count: u64,
    reading: Reading,
}

impl Mark {
    /// The count, and the time enabled and running.
    fn since(self, earlier: Option<Self>) -> Option<(u64, u64, u64)> {
        let earlier = earlier.filter(|earlier| earlier.reading.epoch == self.reading.epoch)?;
        let (now, then) = (self.reading, earlier.reading);
        let count = self.count.checked_sub(earlier.count)?;
        Some((
            count,
            now.enabled.checked_sub(then.enabled)?,
            now.running.checked_sub(then.running)?,
        ))
    }
}

impl StuckCounters {
    /// Absent if the plan counts nothing that a busy CPU is sure to do.
    pub fn watch(plan: &Plan, sysfs: &Sysfs, definitions: &MachineCatalog) -> Option<Self> {
        let names = |resolver| ["cycles", "instructions"].map(|name| (resolver, name));
        let all = definitions.resolvers.iter().flat_map(names);
        // These are of all modes. A count of one proves nothing, as the CPU may be busy in the other.
        let basic: Vec<_> = all
            .filter_map(|(resolver, name)| resolver.resolve_name(name).ok())
            .collect();
        let is_basic = |member: &Member| {
            basic
                .iter()
                .any(|event| event.counts_same_as(&member.event))
        };
        let mut witnesses = Vec::new();
        for (index, group) in plan.groups.iter().enumerate() {
            let is_first_of_type =
                |probe: &StuckProbe| plan.groups[probe.group].core_type != group.core_type;
            let member = group.members.iter().position(is_basic);
            let Some(member) = member.filter(|_| witnesses.iter().all(is_first_of_type)) else {
                continue;
            };
            // A cgroup has only a part of its CPUs' busy time.
            let instances = group
                .instances
                .iter()
                .enumerate()
                .filter(|(_, s)| s.cpu.is_none() == plan.target.is_task());
            witnesses.extend(instances.map(|(instance, place)| StuckProbe {
                cpu: place.cpu,
                group: index,
                instance,
                total: group.totals(instance).start + member,
                last: None,
                judged: None,
                busy: [0; 2],
                was_lively: false,
                has_just_stopped: false,
                is_suspect: false,
                is_stuck: false,
            }));
        }
        witnesses.sort_by_key(|probe| probe.cpu);
        let times = witnesses
            .first()?
            .cpu
            .and_then(|_| os::cpu_times(sysfs).ok());
        Some(Self {
            witnesses,
            times,
            times_read_at: 0,
            is_proven: false,
        })
    }

    /// Voids the core's readings of each CPU or task that is stuck, until it is seen to count again.
    pub fn check(&mut self, sample: &mut Sample) {
        let plan = &*sample.plan;
        let mut has_new_start = false;
        for probe in &mut self.witnesses {
            let reading = sample.readings[plan.groups[probe.group].reading(probe.instance)];
            let mark = reading.missing.is_none().then(|| Mark {
                count: sample.totals[probe.total],
                reading,
            });
            let step = mark
                .and_then(|mark| mark.since(probe.last))
                .filter(|&(_, _, running)| running > 0);
            has_new_start |= mark.is_some_and(|mark| mark.since(probe.last).is_none());
            let is_lively = step.is_some_and(|(count, _, running)| count > running / NANOS_A_COUNT);
            let was_lively = std::mem::replace(&mut probe.was_lively, is_lively);
            probe.has_just_stopped =
                was_lively && probe.cpu.is_some() && step.is_some_and(|step| step.0 == 0);
            self.is_proven |= is_lively;
            probe.is_stuck &= !is_lively;
            probe.is_suspect = step.is_some_and(|(count, ..)| count == 0 || !self.is_proven);
            // What it counted while it worked must not speak for it later.
            probe.judged = probe.judged.filter(|_| !is_lively);
            if probe.cpu.is_none() {
                probe.judged = probe.judged.or(if is_lively { mark } else { probe.last });
            }
            probe.last = mark;
        }
        let has_suspect = self
            .witnesses
            .iter()
            .any(|probe| probe.is_suspect && !probe.is_stuck);
        let is_due = self.times.is_none() || sample.at - self.times_read_at >= MIN_BUSY;
        if has_new_start || has_suspect && is_due {
            self.read_times(sample.at);
            self.witnesses.iter_mut().for_each(StuckProbe::judge);
        }
        for probe in self
            .witnesses
            .iter()
            .filter(|probe| probe.is_stuck || probe.has_just_stopped)
        {
            let core_type = plan.groups[probe.group].core_type;
            for group in plan
                .groups
                .iter()
                .filter(|g| g.core_type == core_type && probe.instance < g.instances.len())
            {
                sample.readings[group.reading(probe.instance)]
                    .missing
                    .get_or_insert(Missing::Stuck);
            }
        }
    }

    fn read_times(&mut self, now: u64) {
        let Self {
            times: Some(times),
            witnesses,
            ..
        } = self
        else {
            return;
        };
        self.times_read_at = now;
        // Without the times nothing seems busy, so nothing is voided.
        let _ = times.read(&mut |cpu, time| {
            if let Ok(index) = witnesses.binary_search_by_key(&Some(cpu), |probe| probe.cpu) {
                witnesses[index].busy[0] = time.user + time.kernel;
            }
        });
    }
}

impl StuckProbe {
    fn judge(&mut self) {
        if let Some((count, enabled, running)) = self.last.and_then(|mark| mark.since(self.judged))
        {
            // A task's counters are enabled just while it is busy. A CPU may have been busy in others' turns.
            let busy = self
                .cpu
                .map_or(enabled, |_| self.busy[0].saturating_sub(self.busy[1]));
            let share = running as f64 / enabled.max(1) as f64;
            if busy < MIN_BUSY {
                return;
            }
            let is_mostly_busy = busy > enabled / 10 && (share > 0.99 || busy > enabled / 2);
            self.is_stuck |= self.is_suspect
                && is_mostly_busy
                && (count as f64) < (busy / NANOS_A_COUNT) as f64 * share;
        }
        (self.judged, self.busy[1]) = (self.last, self.busy[0]);
    }
}
