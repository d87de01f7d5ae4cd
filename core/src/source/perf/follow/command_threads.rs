//! Gives each of a command's threads its own counts, however short its life.
//!
//! The command's groups are inherited, and each thread that it starts reports its part of them as it
//! ends. The first thread's part is what remains. That is exact, and is all that a whole run needs.
//!
//! Intervals also need the counts of a thread that is still running, which the kernel does not give.
//! So such a thread gets a second set of counters, of its own, as soon as it is seen. Its report then
//! adds what it did before that. Where the kernel makes no reports, those counters are all there is.

use std::time::Duration;

use pmctop_drivers::Obstacle;

use super::accounts::Accounts;
use super::counters::{Heirs, Opener, TaskCounters, TaskEvents};
use super::lives::{Life, Lives};
use crate::plan::{Plan, Target};
use crate::sample::{CommandThread, Missing, Reading, Sample};
use crate::source::backend::Context;
use crate::source::perf::each_cpu::add_counts;
use crate::source::perf::group::OpenGroup;
use crate::tasks::Task;

pub(crate) struct CommandThreads {
    first: Task,
    in_intervals: bool,
    has_reports: bool,
    accounts: Accounts,
    opener: Opener,
    spare_descriptors: usize,
    lives: Lives<State>,
    /// The threads whose reports the groups may forget.
    done: Vec<u32>,
    /// The threads that have reported since the last sample.
    reported: Vec<Reported>,
    /// The sum of all reports so far, for each group.
    all_reports: Vec<Counts>,
    /// The command had ended before its groups were last read.
    has_ended: bool,
}

#[derive(Default)]
struct State {
    counters: Option<TaskCounters>,
    /// How many samples it has lived through.
    samples: u64,
    /// Its own counters have been read for a sample.
    was_read: bool,
    /// It had ended by the last sample, so a report that has not come by the next one is lost.
    is_overdue: bool,
}

struct Reported {
    life: Life<State>,
    /// For each group.
    whole_life: Vec<Counts>,
}

/// What one thread has counted in one group.
#[derive(Clone, Default)]
struct Counts {
    enabled: u64,
    running: u64,
    totals: Vec<u64>,
}

impl Counts {
    fn add(&mut self, other: &Self) {
        self.enabled += other.enabled;
        self.running += other.running;
        self.totals.resize(other.totals.len(), 0);
        add_counts(&mut self.totals, &other.totals);
    }

    /// Makes the counts of a thread's own counters cover its whole life.
    fn extend_to(&mut self, whole_life: &Self) {
        if self.running == self.enabled && whole_life.running == whole_life.enabled {
            for (total, whole) in self.totals.iter_mut().zip(&whole_life.totals) {
                *total = (*total).max(*whole);
            }
            self.running = self.running.max(whole_life.running);
        }
        // Counts that took turns cannot be compared, so the time before is then one more missed turn.
        self.enabled = self.enabled.max(whole_life.enabled);
    }
}

impl CommandThreads {
    /// How often [`collect`](Self::collect) must be called.
    pub const PERIOD: Duration = Duration::from_millis(10);

    /// Absent unless the target is a command's threads. `groups` are the plan's open ones, in their order.
    pub fn open(
        context: &Context,
        groups: Vec<TaskEvents>,
        has_reports: bool,
    ) -> Result<Option<Self>, Obstacle> {
        let (&Target::CommandThreads { id, in_intervals }, Some(accounts)) =
            (context.target, super::accounts(context))
        else {
            return Ok(None);
        };
        let first = accounts.living_thread(id)?;
        let refused = |error| accounts.explain_refusal(&first, &error);
        let cpus = context.machine.online().map(|cpu| cpu.id);
        let mut lives = Lives::<State>::watch(first.clone(), cpus, accounts.clone());
        // Threads that are never seen would pass for a part of the first.
        lives.has_lost = has_reports && !lives.sees_all();
        let opener = Opener {
            sysfs: accounts.sysfs.clone(),
            groups,
            heirs: Heirs::Nobody,
        };
        if (in_intervals || !has_reports)
            && let Some(life) = lives.threads.get_mut(&id)
        {
            life.state.counters = Some(opener.held_thread(id).map_err(refused)?);
        }
        Ok(Some(Self {
            first,
            in_intervals,
            has_reports,
            spare_descriptors: accounts.descriptor_budget(),
            accounts,
            all_reports: vec![Counts::default(); opener.groups.len()],
            opener,
            lives,
            done: Vec::new(),
            reported: Vec::new(),
            has_ended: false,
        }))
    }

    /// Whether threads get counters of their own.
    fn reads_living(&self) -> bool {
        self.in_intervals || !self.has_reports
    }

    /// Takes in the threads that have started or ended.
    pub fn collect(&mut self, groups: &mut [OpenGroup]) {
        self.lives.update();
        for file in groups.iter_mut().filter_map(OpenGroup::only_file) {
            file.collect_ended(&self.done);
        }
        self.done.clear();
        let mut reports = Vec::new();
        let reads_living = self.reads_living();
        for (&id, life) in &mut self.lives.threads {
            if life.has_ended {
                reports.extend(report_of(id, groups).map(|report| (id, report)));
            } else if reads_living
                && life.state.counters.is_none()
                && let Ok(counters) = self.opener.threads(&[id], self.spare_descriptors)
            {
                self.spare_descriptors -= counters.descriptors;
                life.state.counters = Some(counters);
            }
        }
        for (id, whole_life) in reports {
            for (sum, counts) in self.all_reports.iter_mut().zip(&whole_life) {
                sum.add(counts);
            }
            if let Some(mut life) = self.lives.threads.remove(&id) {
                // A life within one interval needs only its report.
                if life.state.samples == 0 {
                    self.close(&mut life);
                }
                self.reported.push(Reported { life, whole_life });
            }
            self.done.push(id);
        }
    }

    fn close(&mut self, life: &mut Life<State>) {
        if let Some(counters) = life.state.counters.take() {
            self.spare_descriptors += counters.descriptors;
        }
    }

    /// Call it before the groups are read for a sample.
    pub fn prepare(&mut self, groups: &mut [OpenGroup]) {
        self.has_ended = !self.accounts.is_alive(&self.first);
        self.collect(groups);
    }

    /// Lists the threads in a sample that has the groups' own totals.
    pub fn list(&mut self, plan: &Plan, into: &mut Sample) {
        let mut threads = Vec::new();
        let mut lives = std::mem::take(&mut self.lives.threads);
        let has_others = lives.keys().any(|&id| id != self.first.id);
        lives.retain(|_, life| {
            let is_gone = life.has_ended && life.task.id != self.first.id;
            let is_last = self.has_ended || life.state.is_overdue || is_gone && !self.has_reports;
            threads.extend(self.unreported(life, has_others, plan, into));
            life.state.samples += 1;
            life.state.is_overdue = is_gone && self.has_reports;
            if is_last {
                self.lives.has_lost |= life.state.is_overdue;
                self.close(life);
            }
            !is_last
        });
        self.lives.threads = lives;
        for mut reported in std::mem::take(&mut self.reported) {
            threads.push(self.ended(&mut reported, plan, into));
            self.close(&mut reported.life);
        }
        if self.in_intervals && threads.len() > plan.max_threads_in_sample() {
            threads.truncate(plan.max_threads_in_sample());
            self.lives.has_lost = true;
        }
        threads.sort_by_key(|thread| thread.task.task_id());
        threads.dedup_by_key(|thread| thread.task.task_id());
        if self.lives.has_lost {
            // The first thread's row carries the news, as the threads that it is about have none.
            let first = threads
                .iter_mut()
                .find(|thread| thread.task.id == self.first.id);
            if let Some(first) = first {
                first.partial = Some(Missing::ReportsLost);
            }
        }
        into.threads = threads.into();
    }

    /// A thread that has not reported, if the sample is to list it.
    fn unreported(
        &self,
        life: &mut Life<State>,
        has_others: bool,
        plan: &Plan,
        sample: &Sample,
    ) -> Option<CommandThread> {
        let is_first = life.task.id == self.first.id;
        let is_seen_late = self.reads_living() && !is_first && !life.state.was_read;
        life.state.was_read = life.state.counters.is_some();
        let counts = match &mut life.state.counters {
            Some(counters) => self.read(counters),
            None if !self.has_reports && (life.has_ended || self.has_ended) => {
                Err(Missing::EndedUnseen)
            }
            None if !self.has_reports => return None,
            None if life.state.is_overdue => Err(Missing::ReportsLost),
            // It was ending as it was seen, so its counts are all in the next interval.
            None if is_seen_late && life.state.samples == 0 && !self.has_ended => {
                Ok(vec![Counts::default(); self.all_reports.len()])
            }
            None if !self.has_ended => return None,
            None if self.lives.has_lost => Err(Missing::ReportsLost),
            None if has_others => Err(Missing::StillRunning),
            None => Ok(self.remainder(plan, sample)),
        };
        let partial = is_seen_late.then_some(Missing::SeenLate);
        Some(self.listed(&life.task, counts, partial, plan, sample))
    }

    fn ended(&self, reported: &mut Reported, plan: &Plan, sample: &Sample) -> CommandThread {
        let Reported { life, whole_life } = reported;
        let counts = match &mut life.state.counters {
            Some(counters) => self.read(counters).map(|mut own| {
                for (own, whole_life) in own.iter_mut().zip(&*whole_life) {
                    own.extend_to(whole_life);
                }
                own
            }),
            None => Ok(std::mem::take(whole_life)),
        };
        let is_split = self.in_intervals && life.state.samples > 0;
        self.listed(
            &life.task,
            counts,
            is_split.then_some(Missing::StartAdded),
            plan,
            sample,
        )
    }

    fn read(&self, counters: &mut TaskCounters) -> Result<Vec<Counts>, Missing> {
        let mut all = Vec::new();
        for (number, group) in self.opener.groups.iter().enumerate() {
            let mut totals = vec![0; group.events.len()];
            let Reading {
                enabled, running, ..
            } = counters.read(number, &mut totals)?;
            all.push(Counts {
                enabled,
                running,
                totals,
            });
        }
        Ok(all)
    }

    /// The command's totals, less those of the threads that have reported.
    fn remainder(&self, plan: &Plan, sample: &Sample) -> Vec<Counts> {
        let mut all = Vec::new();
        for (events, others) in self.opener.groups.iter().zip(&self.all_reports) {
            let group = &plan.groups[events.index];
            let whole = sample.readings[group.reading(0)];
            let mut totals = sample.totals[group.totals(0)].to_vec();
            for (total, other) in totals.iter_mut().zip(&others.totals) {
                *total = total.saturating_sub(*other);
            }
            let running = whole.running.saturating_sub(others.running);
            let enabled = whole.enabled.saturating_sub(others.enabled).max(running);
            all.push(Counts {
                enabled,
                running,
                totals,
            });
        }
        all
    }

    /// Puts a thread's counts in the shape of the sample's own.
    fn listed(
        &self,
        task: &Task,
        counts: Result<Vec<Counts>, Missing>,
        partial: Option<Missing>,
        plan: &Plan,
        sample: &Sample,
    ) -> CommandThread {
        let why_not = counts
            .as_ref()
            .err()
            .map_or(Missing::Unavailable, |why| *why);
        let mut thread = CommandThread {
            task: task.clone(),
            readings: vec![Reading::absent(why_not); sample.readings.len()],
            totals: vec![0; sample.totals.len()],
            partial,
        };
        for (events, counts) in self.opener.groups.iter().zip(counts.iter().flatten()) {
            let group = &plan.groups[events.index];
            thread.readings[group.reading(0)] = Reading {
                enabled: counts.enabled,
                running: counts.running,
                ..Reading::default()
            };
            add_counts(&mut thread.totals[group.totals(0)], &counts.totals);
        }
        thread
    }
}

/// A thread's counts in each group, once all of them have come.
fn report_of(thread: u32, groups: &mut [OpenGroup]) -> Option<Vec<Counts>> {
    let mut report = Vec::new();
    for group in groups {
        let reading = group.only_file()?.read_ended(thread)?;
        report.push(Counts {
            enabled: reading.enabled,
            running: reading.running,
            totals: reading.counts.to_vec(),
        });
    }
    Some(report)
}
