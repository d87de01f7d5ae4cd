//! Notices CPUs that come and go.

use pmctop_drivers::sysfs::{Sysfs, WatchedFile};

use crate::machine::{CpuId, Machine, SharedBy};
use crate::sample::{Missing, Sample};

/// The nanoseconds between looks. Counters notice by themselves that their CPU has gone, so a look is
/// mainly for one that comes, and is frequent only if some CPU is offline.
const PERIOD: u64 = 900_000_000;
const PERIOD_WITH_SPARE_CPUS: u64 = 45_000_000;

/// Watches the list of online CPUs.
pub(crate) struct Hotplug {
    online: WatchedFile,
    period: u64,
    next_look: u64,
    has_happened: bool,
}

/// Whether the CPUs that are online now differ from the machine's.
pub fn has_changed(machine: &Machine, sysfs: &Sysfs) -> bool {
    let known = || machine.online().map(|cpu| cpu.id);
    sysfs
        .online_cpus()
        .is_some_and(|online| !online.iter().map(CpuId).eq(known()))
}

impl Hotplug {
    /// Absent where the system has no list of online CPUs.
    pub fn watch(machine: &Machine, sysfs: &Sysfs) -> Option<Self> {
        let online = sysfs.watch_online_cpus()?;
        let has_spare = sysfs
            .present_cpus()
            .is_some_and(|all| all.iter().count() > machine.online().count());
        let period = if has_spare {
            PERIOD_WITH_SPARE_CPUS
        } else {
            PERIOD
        };
        Some(Self {
            online,
            period,
            next_look: 0,
            has_happened: false,
        })
    }

    pub(crate) fn has_happened(&self) -> bool {
        self.has_happened
    }

    /// Looks now and then, and at once when something is amiss. Voids what a change has made untrue.
    pub fn look(&mut self, sample: &mut Sample, sysfs: &Sysfs, is_amiss: bool) {
        if sample.at < self.next_look && !is_amiss {
            return;
        }
        self.next_look = sample.at + self.period;
        let plan = &*sample.plan;
        let may_have_changed = self.online.has_changed() || self.has_happened;
        if !may_have_changed || !has_changed(&plan.machine, sysfs) {
            return;
        }
        self.has_happened = true;
        let online = sysfs.online_cpus().unwrap_or_default();
        // A CPU that the plan does not know has no row to be missing from, so totals would silently lack its work.
        let has_stranger = plan.target.cpu_list().is_none()
            && online
                .iter()
                .any(|id| plan.machine.cpu(CpuId(id)).is_none());
        for group in &plan.groups {
            for (number, instance) in group.instances.iter().enumerate() {
                let Some(cpu) = instance.cpu else { continue };
                let missing = &mut sample.readings[group.reading(number)].missing;
                if group.scope == SharedBy::Cpu && !online.contains(cpu.0) {
                    *missing = Some(Missing::Offline);
                } else if has_stranger {
                    missing.get_or_insert(Missing::Interrupted);
                }
            }
        }
    }
}
