//! The thread that empties the rings, and the handle that asks it for what it has found.

use std::collections::HashSet;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use pmctop_drivers::os;
use pmctop_drivers::sampling::{EventId, Mode, Record, RecordKind, Rings};
use pmctop_drivers::sysfs::Sysfs;

use crate::address_spaces::AddressSpaces;
use crate::events::{Activity, Generation, Refused};
use crate::namer::{Namer, Place, Sampled};
use crate::{Batch, EventKind, GroupTime, Setup, Subject, Tally, periods};

/// The rings are emptied this often at first, and while they fill fast.
const MIN_PAUSE: Duration = Duration::from_millis(5);
const MAX_PAUSE: Duration = Duration::from_millis(100);

/// Rates are looked at after this much work, and then after twice as much each time.
const FIRST_LOOK: Duration = Duration::from_millis(10);
const MAX_TIME_BETWEEN_LOOKS: Duration = Duration::from_secs(1);

enum Request {
    /// The samples so far, with this much patience for their names.
    Batch(Duration),
    PauseHardware(bool),
}

/// Samples a subject until it is dropped.
pub struct Profiler {
    requests: Sender<Request>,
    batches: Receiver<Batch>,
    /// The collector has not answered the last request yet.
    is_behind: bool,
}

impl Profiler {
    /// Opens the events and starts sampling.
    pub fn start(mut rings: Box<dyn Rings>, sysfs: Sysfs, setup: Setup) -> Result<Self, Refused> {
        let processes = match &setup.subject {
            Subject::Command(process) => HashSet::from([*process]),
            Subject::Processes(processes) => processes.iter().copied().collect(),
            _ => HashSet::new(),
        };
        let first_periods = (setup.groups.iter().enumerate())
            .map(|(index, group)| {
                group
                    .events
                    .iter()
                    .map(|event| periods::first(event.kind, aim(&setup, index)))
                    .collect()
            })
            .collect();
        let current =
            Generation::open(&mut *rings, &sysfs, &setup, first_periods, &processes, true)?;
        let collector = Collector {
            spaces: AddressSpaces::new(sysfs.clone()),
            namer: Namer::new(setup.detail.clone()),
            since_look: no_activity(&setup),
            batch: empty_batch(&setup),
            idle_at_look: idle_time(&sysfs, &setup),
            time_between_looks: FIRST_LOOK,
            next_look: Instant::now() + FIRST_LOOK,
            records: Vec::new(),
            previous: None,
            current_since: 0,
            current,
            processes,
            rings,
            sysfs,
            setup,
        };
        let (requests, asked) = channel();
        let (answers, batches) = channel();
        let thread = std::thread::Builder::new().name("profile".to_owned());
        // If no thread starts, the channels close and `take` gives nothing.
        let _ = thread.spawn(move || collector.run(&asked, &answers));
        Ok(Self {
            requests,
            batches,
            is_behind: false,
        })
    }

    /// The samples since the last batch. It waits at most `patience` for files that are being read.
    /// It gives nothing if the collector is held up; a later batch then has everything.
    pub fn take(&mut self, patience: Duration) -> Option<Batch> {
        if !self.is_behind {
            self.requests.send(Request::Batch(patience)).ok()?;
        }
        let batch = self
            .batches
            .recv_timeout(patience + Duration::from_millis(500))
            .ok();
        self.is_behind = batch.is_none();
        batch
    }

    /// Leaves the cores' counters to others, or takes them back. The clock is sampled meanwhile.
    pub fn pause_hardware(&self, is_paused: bool) {
        // A collector that has gone holds no counter.
        let _ = self.requests.send(Request::PauseHardware(is_paused));
    }
}

/// The samples a second for each event of a group. Groups that share a CPU share its rate.
fn aim(setup: &Setup, group: usize) -> f64 {
    let cpu = setup.groups[group].cpus.first();
    let beside = setup
        .groups
        .iter()
        .filter(|other| cpu.is_none_or(|cpu| other.cpus.contains(cpu)));
    f64::from(setup.rate.max(1))
        / beside.map(|other| other.events.len()).sum::<usize>().max(1) as f64
}

fn no_activity(setup: &Setup) -> Vec<Activity> {
    let groups = setup.groups.iter();
    groups
        .map(|group| Activity {
            counts: vec![0; group.events.len()],
            ..Activity::default()
        })
        .collect()
}

fn empty_batch(setup: &Setup) -> Batch {
    Batch {
        times: vec![GroupTime::default(); setup.groups.len()],
        ..Batch::default()
    }
}

/// How long each group's CPUs have been idle, in nanoseconds.
fn idle_time(sysfs: &Sysfs, setup: &Setup) -> Vec<u64> {
    let mut idle = vec![0; setup.groups.len()];
    if let Ok(mut times) = os::cpu_times(sysfs) {
        let _ = times.read(&mut |cpu, time| {
            for (idle, group) in idle.iter_mut().zip(&setup.groups) {
                if group.cpus.contains(&cpu) {
                    *idle += time.idle + time.iowait;
                }
            }
        });
    }
    idle
}

struct Collector {
    rings: Box<dyn Rings>,
    sysfs: Sysfs,
    setup: Setup,
    /// The subject's processes, if it is some.
    processes: HashSet<u32>,
    current: Generation,
    /// Samples from before this time are taken from the previous generation.
    current_since: u64,
    previous: Option<Generation>,
    records: Vec<Record>,
    spaces: AddressSpaces,
    namer: Namer,
    batch: Batch,
    since_look: Vec<Activity>,
    idle_at_look: Vec<u64>,
    time_between_looks: Duration,
    next_look: Instant,
}

impl Collector {
    fn run(mut self, requests: &Receiver<Request>, answers: &Sender<Batch>) {
        let mut pause = MIN_PAUSE;
        loop {
            let request = requests.recv_timeout(pause);
            if matches!(request, Err(RecvTimeoutError::Disconnected)) {
                return;
            }
            if let Ok(Request::PauseHardware(is_paused)) = request {
                self.current.pause_hardware(&self.setup, is_paused);
            }
            let throttled_before = self.batch.throttled;
            let is_flooded = self.drain() > 0.25 || self.batch.throttled > throttled_before;
            pause = if is_flooded {
                MIN_PAUSE
            } else {
                MAX_PAUSE.min(2 * pause)
            };
            if let Ok(Request::Batch(patience)) = request {
                if answers.send(self.finish_batch(patience)).is_err() {
                    return;
                }
            } else {
                self.namer.open_new_files();
            }
            if is_flooded || Instant::now() >= self.next_look {
                self.look_at_rates();
            }
        }
    }

    fn finish_batch(&mut self, patience: Duration) -> Batch {
        self.read_events();
        let mut batch = std::mem::replace(&mut self.batch, empty_batch(&self.setup));
        batch.periods.clone_from(&self.current.periods);
        let deadline = Instant::now() + patience;
        self.namer.name_all();
        // The rings must not overflow while files are read.
        while !self
            .namer
            .wait_until(deadline.min(Instant::now() + 4 * MIN_PAUSE))
            && Instant::now() < deadline
        {
            self.drain();
        }
        self.namer.hand_over(&mut batch);
        batch
    }

    /// Takes in the records up to now, in order of time. Gives the share of the fullest ring that they took.
    fn drain(&mut self) -> f64 {
        let now = self.rings.now();
        self.spaces.forget_ended();
        let mut records = std::mem::take(&mut self.records);
        let fullest = self.rings.drain(&mut records);
        records.sort_by_key(|record| record.time);
        // A later record may follow one that a ring got just after it was emptied, so it waits.
        let settled = records.partition_point(|record| record.time <= now);
        let mut has_lost = false;
        for record in records.drain(..settled) {
            has_lost |= matches!(record.kind, RecordKind::Lost(_));
            self.take_in(record);
        }
        if has_lost {
            self.spaces.doubt();
        }
        self.records = records;
        fullest
    }

    fn take_in(&mut self, record: Record) {
        let process = record.process;
        match record.kind {
            RecordKind::Hit {
                event,
                address,
                mode,
            } => self.add_hit(&record, event, address, mode),
            RecordKind::Mapped(mapping) => self.spaces.map(process, mapping),
            RecordKind::Named { is_exec: true, .. } => self.spaces.exec(process),
            RecordKind::Started { parent, .. } if parent != process => {
                self.spaces.fork(parent, process);
                if self.processes.contains(&parent) {
                    self.processes.insert(process);
                } else {
                    // Its id may be that of one of ours that has ended.
                    self.processes.remove(&process);
                }
            }
            RecordKind::Started { .. } | RecordKind::Named { .. } => {}
            RecordKind::Ended => {
                self.current.forget(record.thread);
                if record.thread == process {
                    self.spaces.end(process);
                }
            }
            RecordKind::Lost(records) => self.batch.lost += records,
            RecordKind::Throttled => self.batch.throttled += 1,
        }
    }

    fn add_hit(&mut self, record: &Record, event: EventId, address: u64, mode: Mode) {
        let generation = match &mut self.previous {
            Some(previous) if record.time < self.current_since => previous,
            _ => &mut self.current,
        };
        let Some(origin) = generation.origin(event, record.thread) else {
            return;
        };
        let is_subjects = !generation.sees_others || self.processes.contains(&record.process);
        if !is_subjects {
            return;
        }
        let kind = self.setup.groups[origin.event.group].events[origin.event.member].kind;
        let place = match mode {
            // A CPU's clock runs while it has nothing to do.
            _ if record.process == 0 && kind == EventKind::Clock => Place::Idle,
            Mode::Kernel => Place::Kernel,
            Mode::Virtual => Place::Virtual,
            Mode::User => Place::of(record.process, self.spaces.find(record.process, address)),
        };
        let sampled = Sampled {
            process: record.process,
            thread: record.thread,
            address,
            event: origin.event,
        };
        self.namer.add(place, sampled, Tally::one(origin.period));
    }

    fn read_events(&mut self) {
        let before: Vec<_> = self
            .since_look
            .iter()
            .map(|activity| activity.time)
            .collect();
        self.current.read(&self.setup, &mut self.since_look);
        for ((sum, activity), before) in self
            .batch
            .times
            .iter_mut()
            .zip(&self.since_look)
            .zip(before)
        {
            sum.wanted += activity.time.wanted - before.wanted;
            sum.running += activity.time.running - before.running;
        }
    }

    /// Sets the periods anew if any is far from giving its share of the samples.
    fn look_at_rates(&mut self) {
        self.read_events();
        self.next_look = Instant::now() + self.time_between_looks;
        let idle = idle_time(&self.sysfs, &self.setup);
        let mut better = self.current.periods.clone();
        let mut has_worked = false;
        for (index, group) in self.setup.groups.iter().enumerate() {
            let Activity { time, counts } = &self.since_look[index];
            let mut busy_nanos = time.running as f64;
            if self.current.sees_others || matches!(self.setup.subject, Subject::Machine) {
                let idle_share = idle[index].saturating_sub(self.idle_at_look[index]) as f64
                    / time.wanted.max(1) as f64;
                busy_nanos *= 1.0 - idle_share;
            }
            if busy_nanos < FIRST_LOOK.as_nanos() as f64 / 2.0 {
                continue;
            }
            has_worked = true;
            for (member, event) in group.events.iter().enumerate() {
                let rate = counts[member] as f64 / busy_nanos * 1e9;
                better[index][member] =
                    periods::for_rate(event.kind, rate, aim(&self.setup, index));
            }
        }
        if !has_worked {
            return;
        }
        self.since_look = no_activity(&self.setup);
        self.idle_at_look = idle;
        self.time_between_looks = MAX_TIME_BETWEEN_LOOKS.min(2 * self.time_between_looks);
        let mut pairs = self
            .current
            .periods
            .iter()
            .flatten()
            .zip(better.iter().flatten());
        if pairs.any(|(&period, &better)| periods::is_far_from(period, better)) {
            self.change_periods(better);
        }
    }

    fn change_periods(&mut self, periods: Vec<Vec<u64>>) {
        // This learns of the latest children, and takes the last samples of the generation before.
        self.drain();
        self.processes
            .retain(|&process| !self.sysfs.threads(process).is_empty());
        let known = self.processes.clone();
        // If that fails, the old periods still give true estimates.
        let Ok(next) = Generation::open(
            &mut *self.rings,
            &self.sysfs,
            &self.setup,
            periods,
            &known,
            false,
        ) else {
            return;
        };
        self.drain();
        // A process that started meanwhile may lack the new events. The next look tries again.
        if !next.sees_others && self.processes != known {
            return;
        }
        self.read_events();
        self.current_since = self.rings.now();
        let mut previous = std::mem::replace(&mut self.current, next);
        previous.close();
        self.previous = Some(previous);
        // The time that both generations ran has been counted once.
        self.current
            .read(&self.setup, &mut no_activity(&self.setup));
    }
}
