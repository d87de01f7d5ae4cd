//! The `runqueue`, `pressure` and `quota` units: the time that tasks were kept from running.

mod account;
mod threads;

use std::sync::Arc;

pub(crate) use account::{Account, Subject};
use pmctop_catalog::unit_kind::Provider;
use pmctop_drivers::Obstacle;
use pmctop_drivers::cgroups::Hierarchy;
use pmctop_drivers::perf::Perf;
use pmctop_drivers::sysfs::Sysfs;
use pmctop_drivers::waits::{RunQueues, WaitFile};
use threads::ProcessWaits;

use super::Clock;
use super::backend::{Assigned, Backend, Context, Opened, Pools};
use crate::Result;
use crate::machine::SharedBy;
use crate::plan::{BackendId, Event, Group, Offer, Plan, PmuInstance, Target};
use crate::sample::{Missing, Reading, Sample};
use crate::tasks::Task;

/// Where the samples of a plan for a command have the nanoseconds that it has waited for a CPU since its birth.
pub fn run_queue_totals(plan: &Plan) -> impl Iterator<Item = usize> {
    let groups = plan.groups.iter();
    groups
        .filter(|group| group.backend_id == BackendId::Waits)
        .flat_map(|group| group.members.iter().zip(group.totals(0)))
        .filter(|(member, _)| Account::of(&member.event) == Account::RunQueue)
        .map(|(_, total)| total)
}

#[derive(Default)]
pub(crate) struct Waits {
    pools: Pools,
    groups: Vec<OpenGroup>,
}

struct OpenGroup {
    /// Its place in the plan.
    index: usize,
    clock: Clock,
    readers: Readers,
}

enum Readers {
    EachCpu(RunQueues),
    /// One for each member.
    Whole(Vec<Reader>),
    Slots {
        opener: Opener,
        accounts: Vec<Account>,
        /// The task in each slot, with a reader for each member.
        followed: Vec<Option<(Task, Vec<Reader>)>>,
    },
}

/// Reads one account of one subject.
enum Reader {
    File(WaitFile),
    Process(Box<ProcessWaits>),
    Thread { sysfs: Sysfs, process: u32, id: u32 },
    Absent,
}

impl Reader {
    fn read(&mut self) -> Result<u64, Missing> {
        match self {
            Self::File(file) => file.read().ok_or(Missing::CgroupRemoved),
            Self::Process(waits) => waits.read(),
            Self::Thread { sysfs, process, id } => {
                let schedule = sysfs.thread_schedule(*process, *id);
                Ok(schedule.ok_or(Missing::WaitsGone)?.waited)
            }
            Self::Absent => Err(Missing::Unavailable),
        }
    }
}

struct Opener {
    sysfs: Sysfs,
    perf: Option<Arc<dyn Perf>>,
    /// Present if the target is cgroups.
    hierarchy: Option<Hierarchy>,
}

impl Opener {
    fn new(context: &Context) -> Result<Self, Obstacle> {
        let sysfs = context.host.sysfs.clone();
        let is_of_cgroups = context.target.is_task() && !context.target.is_on_threads();
        Ok(Self {
            hierarchy: is_of_cgroups.then(|| Hierarchy::find(&sysfs)).transpose()?,
            perf: context.host.perf.clone(),
            sysfs,
        })
    }

    /// For the machine, or where the target is cgroups, for the one with this name.
    fn file(&self, account: &Account, cgroup: &str) -> Option<WaitFile> {
        match (account, &self.hierarchy) {
            (Account::Pressure(resource), None) => {
                WaitFile::machine_pressure(&self.sysfs, resource)
            }
            (Account::Pressure(resource), Some(hierarchy)) => {
                WaitFile::cgroup_pressure(&hierarchy.folder(cgroup).ok()?, resource)
            }
            (Account::Throttling, Some(hierarchy)) => {
                let folder = hierarchy.folder(cgroup).ok()?;
                WaitFile::throttling(&self.sysfs, &folder, &hierarchy.name(&folder))
            }
            _ => None,
        }
    }

    fn process(&self, id: u32, with_descendants: bool) -> Reader {
        let Some(perf) = self.perf.clone() else {
            return Reader::Absent;
        };
        Reader::Process(Box::new(ProcessWaits::new(
            id,
            with_descendants,
            self.sysfs.clone(),
            perf,
        )))
    }

    fn of_whole(&self, account: &Account, target: &Target) -> Reader {
        if let Some(command) = target.command_id() {
            return self.process(command, true);
        }
        let file = self.file(account, target.cgroup().unwrap_or("/"));
        file.map_or(Reader::Absent, Reader::File)
    }

    fn of_task(&self, account: &Account, task: &Task) -> Reader {
        match (account, task.process) {
            (Account::RunQueue, None) => self.process(task.id, false),
            (Account::RunQueue, Some(process)) => Reader::Thread {
                sysfs: self.sysfs.clone(),
                process: process.id,
                id: task.id,
            },
            _ => self
                .file(account, &task.name)
                .map_or(Reader::Absent, Reader::File),
        }
    }

    fn kernel_keeps(&self, account: &Account, subject: Subject, target: &Target) -> bool {
        let ourselves = std::process::id();
        match (account, subject) {
            (_, Subject::EachCpu) => RunQueues::open(&self.sysfs).is_some(),
            (Account::RunQueue, _) => self.sysfs.thread_schedule(ourselves, ourselves).is_some(),
            _ => self.file(account, target.cgroup().unwrap_or("/")).is_some(),
        }
    }
}

impl Waits {
    fn try_event(&mut self, context: &Context, event: &Event) -> Result<Offer, Obstacle> {
        let account = Account::of(event);
        let subject = account.subject_in(context.target)?;
        if !Opener::new(context)?.kernel_keeps(&account, subject, context.target) {
            return Err(Obstacle::without_fix(format!(
                "this system keeps no account of {event}"
            )));
        }
        let (pool, ()) = self.pools.get(event, || {
            let mut pool = context.unlimited(BackendId::Waits, &event.unit, SharedBy::Cpu);
            match subject {
                Subject::EachCpu => {}
                Subject::Whole => pool.instances = vec![PmuInstance::TASK],
                Subject::Slots(slots) => pool.instances = vec![PmuInstance::TASK; slots],
            }
            Ok((pool, ()))
        })?;
        Ok(Offer {
            pool: pool.clone(),
            scale: 1e-9,
        })
    }
}

impl Backend for Waits {
    fn backend_id(&self) -> BackendId {
        BackendId::Waits
    }

    fn offer(&mut self, context: &Context, event: &Event) -> Option<Result<Offer, Obstacle>> {
        (event.kind().provider == Provider::Waits).then(|| self.try_event(context, event))
    }

    fn open(&mut self, context: &Context, groups: &[Assigned]) -> Result<Opened> {
        self.groups.clear();
        for &Assigned { index, group, .. } in groups {
            let opener = Opener::new(context)?;
            let accounts: Vec<_> = group
                .members
                .iter()
                .map(|own| Account::of(&own.event))
                .collect();
            let readers = match accounts[0].subject_in(context.target)? {
                Subject::EachCpu => Readers::EachCpu(
                    RunQueues::open(&opener.sysfs)
                        .ok_or_else(|| Obstacle::without_fix("cannot open /proc/schedstat"))?,
                ),
                Subject::Whole => {
                    let open = |account| opener.of_whole(account, context.target);
                    Readers::Whole(accounts.iter().map(open).collect())
                }
                Subject::Slots(slots) => Readers::Slots {
                    opener,
                    accounts,
                    followed: (0..slots).map(|_| None).collect(),
                },
            };
            let clock = context.host.clock.clone();
            self.groups.push(OpenGroup {
                index,
                clock,
                readers,
            });
        }
        Ok(Opened::Counting)
    }

    fn move_to_command(&mut self, context: &Context, groups: &[Assigned]) -> Result<Opened> {
        self.open(context, groups)
    }

    fn read(&mut self, plan: &Plan, into: &mut Sample) {
        for open in &mut self.groups {
            open.read(&plan.groups[open.index], into);
        }
    }

    fn close(&mut self) -> Result<()> {
        *self = Self::default();
        Ok(())
    }
}

impl OpenGroup {
    fn read(&mut self, group: &Group, into: &mut Sample) {
        let clock = &self.clock;
        match &mut self.readers {
            Readers::EachCpu(queues) => read_cpus(queues, group, clock.now(), into),
            Readers::Whole(readers) => {
                into.readings[group.reading(0)] =
                    read_all(readers, &mut into.totals[group.totals(0)], clock);
            }
            Readers::Slots {
                opener,
                accounts,
                followed,
            } => {
                for (slot, followed) in followed.iter_mut().enumerate() {
                    let totals = &mut into.totals[group.totals(slot)];
                    let Some(Some(task)) = into.tasks.slots.get(slot) else {
                        *followed = None;
                        totals.fill(0);
                        into.readings[group.reading(slot)] = Reading::absent(Missing::NotFollowed);
                        continue;
                    };
                    followed.take_if(|(known, _)| !known.is_same_as(task));
                    let (_, readers) = followed.get_or_insert_with(|| {
                        let open = |account| opener.of_task(account, task);
                        (task.clone(), accounts.iter().map(open).collect())
                    });
                    into.readings[group.reading(slot)] = read_all(readers, totals, clock);
                }
            }
        }
    }
}

fn read_all(readers: &mut [Reader], totals: &mut [u64], clock: &Clock) -> Reading {
    for (reader, total) in readers.iter_mut().zip(totals) {
        match reader.read() {
            Ok(time) => *total = time,
            Err(missing) => return Reading::absent(missing),
        }
    }
    Reading::continuous(clock.now(), 0)
}

fn read_cpus(queues: &mut RunQueues, group: &Group, now: u64, into: &mut Sample) {
    let readings = &mut into.readings[group.reading(0)..][..group.instances.len()];
    let Ok(waits) = queues.read() else {
        return readings.fill(Reading::absent(Missing::Unreadable));
    };
    readings.fill(Reading::absent(Missing::Offline));
    for (cpu, waited) in waits {
        if let Ok(instance) = group
            .instances
            .binary_search_by_key(&Some(cpu), |own| own.cpu)
        {
            readings[instance] = Reading::continuous(now, 0);
            into.totals[group.totals(instance)].fill(waited);
        }
    }
}
