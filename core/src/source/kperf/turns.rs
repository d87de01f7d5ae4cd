//! Reads kperf's counters, and adds each step to the groups whose turn it was.

use std::sync::Arc;
use std::thread::{self, ThreadId};

use pmctop_drivers::Obstacle;
use pmctop_drivers::kperf::{Client, Encoded, MAX_COUNTERS, Use, Words};

use crate::Result;
use crate::plan::Plan;
use crate::sample::{Missing, Reading, Sample};
use crate::source::Clock;
use crate::source::backend::{Assigned, Context};

/// Holds the counters for as long as it lives.
pub struct Turns {
    client: Option<Arc<Client>>,
    clock: Clock,
    /// The thread that is counted. No other can read its counters.
    thread: Option<ThreadId>,
    /// Each configuration, and how long it has run. The core types' groups share them.
    turns: Vec<(Words, u64)>,
    current: usize,
    groups: Vec<OpenGroup>,
    /// Two reads of every row, and a row's length.
    before: Vec<u64>,
    now: Vec<u64>,
    row: usize,
    /// The time of `before`; none after a failed read.
    since: Option<u64>,
    enabled: u64,
    /// One for each row.
    epochs: Vec<u32>,
    missing: Option<Missing>,
}

struct OpenGroup {
    index: usize,
    turn: usize,
    /// For each total, its row and slot, if it counts there.
    places: Vec<Option<(usize, usize)>>,
    totals: Vec<u64>,
}

impl Turns {
    pub fn start(
        context: &Context,
        client: &Arc<Client>,
        arranged: Vec<(Assigned, Encoded)>,
    ) -> Result<Self> {
        let mut turns = Vec::new();
        let mut groups = Vec::new();
        for (Assigned { index, group, .. }, Encoded { words, slots }) in arranged {
            let turn = turns
                .iter()
                .position(|(known, _)| *known == words)
                .unwrap_or_else(|| {
                    turns.push((words, 0));
                    turns.len() - 1
                });
            let mut places = Vec::new();
            for instance in &group.instances {
                let row = instance.cpu.map_or(0, |cpu| cpu.0 as usize);
                let members = group.members.iter().zip(&slots);
                places.extend(
                    members
                        .map(|(member, &slot)| member.counts_at(instance).then_some((row, slot))),
                );
            }
            groups.push(OpenGroup {
                index,
                turn,
                totals: vec![0; places.len()],
                places,
            });
        }
        let (usage, rows) = match (context.target.is_task(), turns.len()) {
            (false, 1) => (Use::Cpus, context.machine.cpus.len()),
            (false, _) => (Use::CpusInTurns, context.machine.cpus.len()),
            (true, 1) => (Use::ThisThread, 1),
            (true, _) => {
                let cause = "these events do not fit the counters at once, and on macOS a thread's cannot take turns";
                return Err(Obstacle::new(cause, "count fewer events").into());
            }
        };
        let row = client.hold(&turns[0].0, usage)?.row;
        let mut open = Self {
            client: Some(client.clone()),
            clock: context.host.clock.clone(),
            thread: (usage == Use::ThisThread).then(|| thread::current().id()),
            turns,
            current: 0,
            groups,
            before: vec![0; rows * MAX_COUNTERS],
            now: vec![0; rows * MAX_COUNTERS],
            row,
            since: None,
            enabled: 0,
            epochs: vec![0; rows],
            missing: None,
        };
        let mut places = open
            .groups
            .iter()
            .flat_map(|group| group.places.iter().flatten());
        if row > MAX_COUNTERS || places.any(|&(_, slot)| slot >= row) {
            return Err(Obstacle::without_fix(
                "macOS gives fewer counters than its database lists",
            )
            .into());
        }
        open.missing = open.add_step(client).err();
        Ok(open)
    }

    pub fn count(&self) -> usize {
        self.turns.len()
    }

    /// Brings the totals up to date, and gives the counters to the next configuration.
    pub fn collect(&mut self) {
        if self.missing == Some(Missing::Stolen) {
            return;
        }
        let Some(client) = self.client.clone() else {
            return;
        };
        self.missing = self
            .add_step(&client)
            .and_then(|()| self.next_turn(&client))
            .err();
        if self.missing.is_some() {
            self.since = None;
            self.epochs.iter_mut().for_each(|epoch| *epoch += 1);
        }
    }

    /// Reads into `now`, and returns the time: for a thread, its CPU time.
    fn read(&mut self, client: &Client) -> Result<u64, Missing> {
        match self.thread {
            None => client
                .read_cpus(&mut self.now)
                .map(|()| self.clock.now())
                .ok(),
            Some(own) if own == thread::current().id() => client.read_thread(&mut self.now).ok(),
            Some(_) => None,
        }
        .ok_or(Missing::Unreadable)
    }

    fn add_step(&mut self, client: &Client) -> Result<(), Missing> {
        let time = self.read(client)?;
        if !client.is_intact().map_err(|_| Missing::Unreadable)? {
            return Err(Missing::Stolen);
        }
        if let Some(since) = self.since.replace(time) {
            self.enabled += time.saturating_sub(since);
            self.turns[self.current].1 += time.saturating_sub(since);
            for group in self
                .groups
                .iter_mut()
                .filter(|group| group.turn == self.current)
            {
                for (total, place) in group.totals.iter_mut().zip(&group.places) {
                    let Some((row, slot)) = *place else { continue };
                    // The kernel adds up overflows, so a counter that steps back has been reset.
                    match self.now[row * self.row + slot]
                        .checked_sub(self.before[row * self.row + slot])
                    {
                        Some(step) => *total = total.wrapping_add(step),
                        None => self.epochs[row] += 1,
                    }
                }
            }
        }
        std::mem::swap(&mut self.before, &mut self.now);
        Ok(())
    }

    fn next_turn(&mut self, client: &Client) -> Result<(), Missing> {
        if self.turns.len() == 1 {
            return Ok(());
        }
        let next = (self.current + 1) % self.turns.len();
        client
            .switch(&self.turns[next].0)
            .map_err(|_| Missing::NotKept)?;
        self.current = next;
        // What was counted during the switch is nobody's.
        let time = self.read(client)?;
        self.enabled += self
            .since
            .replace(time)
            .map_or(0, |since| time.saturating_sub(since));
        std::mem::swap(&mut self.before, &mut self.now);
        Ok(())
    }

    pub fn report(&self, plan: &Plan, into: &mut Sample) {
        // For a thread, `since` is its CPU time, which is no moment on our clock.
        let at = match (self.since, self.thread) {
            (Some(since), None) => since,
            _ => self.clock.now(),
        };
        for open in &self.groups {
            let group = &plan.groups[open.index];
            let running = self.turns[open.turn].1;
            into.totals[group.totals(0).start..][..open.totals.len()].copy_from_slice(&open.totals);
            for (number, instance) in group.instances.iter().enumerate() {
                let epoch = self.epochs[instance.cpu.map_or(0, |cpu| cpu.0 as usize)];
                into.readings[group.reading(number)] = Reading {
                    at,
                    enabled: self.enabled,
                    running,
                    epoch,
                    missing: self.missing,
                };
            }
        }
    }

    pub fn stop(&mut self) -> Result<()> {
        self.client
            .take()
            .map_or(Ok(()), |client| client.release())
            .map_err(super::not_restored)
    }
}

impl Drop for Turns {
    fn drop(&mut self) {
        // Whoever wants to hear of a failure calls `stop`.
        let _ = self.stop();
    }
}
