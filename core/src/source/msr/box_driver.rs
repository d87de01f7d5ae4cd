//! Runs the groups of one box: reads its counters, undoes wrap, gives turns, and watches for theft.

use std::io;
use std::time::Duration;

use super::layout::{CounterRegister, Enable, PERF_METRICS, RegisterSetup};
use super::vacancy::Seat;
use crate::journal::Journal;
use crate::machine::CpuId;
use crate::plan::assign::Setting;
use crate::sample::{Missing, Reading};
use crate::source::Clock;
use crate::source::read_only_msrs::missing_for;
use crate::source::timing::uninterrupted;
use crate::{Error, Result};

/// No event counts faster than this in a nanosecond, so a larger step means that someone loaded the counter.
const IMPOSSIBLE_RATE: u64 = 4000;
/// A fast event's rate in a nanosecond. It bounds how soon a narrow counter can wrap.
const FAST_RATE: u64 = 32;
/// Occupancies and FLOPs count faster still, but only on counters wide enough for this.
const LONGEST_GAP: Duration = Duration::from_secs(300);
/// How often to check that the selects are still ours: just under a second, so that each default interval does.
const CHECK_PERIOD: u64 = 900_000_000;

pub(crate) struct BoxDriver {
    cpu: CpuId,
    enables: Vec<Setting>,
    turns: Vec<MultiplexSlice>,
    active: usize,
    /// The active turn's raw counts at the last read.
    last: Vec<u64>,
    /// How far each had moved then.
    steps: Vec<u64>,
    /// Their rates when the selects were last seen to be ours.
    checked_rates: Vec<f64>,
    started_at: u64,
    read_at: u64,
    counting_since: u64,
    checked_at: u64,
    longest_gap: Duration,
    epoch: u32,
    missing: Option<Missing>,
}

struct MultiplexSlice {
    /// Its settings cover the same bits in the same order as every other turn's.
    program: RegisterSetup,
    running: u64,
    totals: Vec<u64>,
}

/// One setting for each register, in the order of first mention.
fn merged(settings: impl Iterator<Item = Setting>) -> Vec<Setting> {
    let mut merged: Vec<Setting> = Vec::new();
    for setting in settings {
        match merged
            .iter_mut()
            .find(|known| known.register == setting.register)
        {
            Some(known) => {
                known.mask |= setting.mask;
                known.value |= setting.value;
            }
            None => merged.push(setting),
        }
    }
    merged
}

impl BoxDriver {
    pub fn new(cpu: CpuId, enables: &[Enable], programs: Vec<RegisterSetup>) -> Self {
        let all = programs.iter().flat_map(|program| &program.settings);
        let mut cleared = merged(all.map(|setting| Setting {
            value: 0,
            ..*setting
        }));
        // Filters first, then selects from the last down, as each program has them.
        cleared.sort_by_key(|setting| {
            (
                setting.mask == u64::MAX,
                std::cmp::Reverse(setting.register),
            )
        });
        let narrowest = programs
            .iter()
            .flat_map(|program| &program.counter_registers)
            .map(|counter_register| counter_register.width)
            .min();
        let counter_registers = programs
            .iter()
            .map(|program| program.counter_registers.len())
            .max()
            .unwrap_or(0);
        let turn = |program: RegisterSetup| MultiplexSlice {
            totals: vec![0; program.members],
            running: 0,
            program: RegisterSetup {
                settings: merged(cleared.iter().chain(&program.settings).copied()),
                ..program
            },
        };
        Self {
            cpu,
            enables: merged(enables.iter().map(|enable| enable.setting)),
            last: vec![0; counter_registers],
            steps: vec![0; counter_registers],
            checked_rates: vec![0.0; counter_registers],
            turns: programs.into_iter().map(turn).collect(),
            active: 0,
            started_at: 0,
            read_at: 0,
            counting_since: 0,
            checked_at: 0,
            longest_gap: narrowest.map_or(LONGEST_GAP, |width| {
                Duration::from_nanos((1 << width) / FAST_RATE).min(LONGEST_GAP)
            }),
            epoch: 0,
            missing: None,
        }
    }

    pub fn missing(&self) -> Option<Missing> {
        self.missing
    }

    pub(crate) fn turn_count(&self) -> usize {
        self.turns.len()
    }

    /// A longer gap between reads could hide a wrap.
    pub(crate) fn longest_gap(&self) -> Duration {
        self.longest_gap
    }

    /// Programs the first turn, and reads it back.
    pub fn start(&mut self, journal: &Journal, clock: &Clock) -> Result<()> {
        for &Setting {
            register,
            mask,
            value,
        } in self.turns[0].program.settings.iter().chain(&self.enables)
        {
            match journal.write(self.cpu, register, mask, value) {
                Err(error) if missing_for(&error) == Missing::Offline => break,
                outcome => outcome.map_err(Error::doing(format_args!(
                    "write register {register:#x} on CPU {}",
                    self.cpu
                )))?,
            }
        }
        self.missing = self
            .begin(journal, clock)
            .unwrap_or_else(|error| Some(missing_for(&error)));
        self.started_at = self.counting_since;
        self.read_at = self.counting_since;
        self.checked_at = self.counting_since;
        Ok(())
    }

    /// Begins the first turn if its settings have held, or says why not.
    fn begin(&mut self, journal: &Journal, clock: &Clock) -> io::Result<Option<Missing>> {
        if self.is_ours(journal)? {
            self.begin_turn(journal, clock)?;
            Ok(None)
        } else if self.has_foreign_setting(journal)? {
            Ok(Some(Missing::Stolen))
        } else {
            Ok(Some(Missing::NotKept))
        }
    }

    /// Adds what was counted since the last read, and gives the next group its turn.
    pub fn collect(&mut self, journal: &Journal, clock: &Clock) {
        if self.missing == Some(Missing::NotKept) {
            self.missing = self.retry(journal, clock).unwrap_or(self.missing);
        } else if matches!(self.missing, None | Some(Missing::Unreadable)) {
            self.missing = self.try_collect(journal, clock).unwrap_or_else(|error| {
                self.epoch += 1;
                Some(missing_for(&error))
            });
        }
    }

    /// Reads the active turn's counters into its totals, and gives the nanoseconds that they cover.
    fn read_counters(&mut self, journal: &Journal, clock: &Clock) -> io::Result<u64> {
        let takes_turns = self.turns.len() > 1;
        let MultiplexSlice {
            program,
            totals,
            running,
        } = &mut self.turns[self.active];
        self.steps.fill(0);
        let mut read = || {
            for (number, counter) in program.counter_registers.iter().enumerate() {
                let value = journal.read(self.cpu, counter.register)?;
                let step = value.wrapping_sub(self.last[number]) & ((1 << counter.width) - 1);
                self.last[number] = value;
                self.steps[number] = self.steps[number].saturating_add(step);
                totals[counter.member] = totals[counter.member].wrapping_add(step);
            }
            io::Result::Ok(())
        };
        // A turn's counts are scaled by its length, and no later read makes up for an error in that.
        self.read_at = if takes_turns {
            uninterrupted(clock, read)?
        } else {
            read().map(|()| clock.now())?
        };
        let gap = self.read_at - self.counting_since;
        self.counting_since = self.read_at;
        *running += gap;
        if let Some((slots_register, members)) = &program.topdown {
            let slots = (program.counter_registers.iter())
                .position(|counter| counter.register == *slots_register)
                .map_or(0, |number| self.steps[number]);
            let shares = journal.read(self.cpu, PERF_METRICS)?.to_le_bytes();
            for &(member, byte) in members {
                totals[member] += slots * u64::from(shares[usize::from(byte)]) / 255;
            }
        }
        Ok(gap)
    }

    fn try_collect(&mut self, journal: &Journal, clock: &Clock) -> io::Result<Option<Missing>> {
        let gap = self.read_counters(journal, clock)?;
        let takes_turns = self.turns.len() > 1;
        let program = &self.turns[self.active].program;
        let largest = self.steps.iter().copied().max().unwrap_or(0);
        let is_half_full = |(counter_register, last): (&CounterRegister, &u64)| {
            last >> (counter_register.width - 1) != 0
        };
        let may_saturate = program.saturates
            && program
                .counter_registers
                .iter()
                .zip(&self.last)
                .any(is_half_full);
        let will_write = program.topdown.is_some() || may_saturate || takes_turns;
        let has_jumped = largest / IMPOSSIBLE_RATE > gap + 1_000_000;
        if has_jumped || Duration::from_nanos(gap) > self.longest_gap || self.missing.is_some() {
            self.epoch += 1;
        }
        let period = if self.has_changed_pace(gap) {
            CHECK_PERIOD / 20
        } else {
            CHECK_PERIOD
        };
        if has_jumped || will_write || self.read_at - self.checked_at >= period {
            if !self.is_ours(journal)? {
                return Ok(Some(Missing::Stolen));
            }
            self.checked_at = self.read_at;
            self.checked_rates
                .iter_mut()
                .zip(&self.steps)
                .for_each(|(rate, &step)| *rate = step as f64 / gap as f64);
        }
        if will_write {
            let next = (self.active + 1) % self.turns.len();
            let changes = self.turns[next]
                .program
                .settings
                .iter()
                .zip(&self.turns[self.active].program.settings);
            for (new, _) in changes.filter(|(new, old)| new != old) {
                journal.write(self.cpu, new.register, new.mask, new.value)?;
            }
            self.active = next;
            self.begin_turn(journal, clock)?;
        }
        Ok(None)
    }

    fn begin_turn(&mut self, journal: &Journal, clock: &Clock) -> io::Result<()> {
        let program = &self.turns[self.active].program;
        // The top-down register gives shares since it and the slots were last zeroed.
        for register in program
            .topdown
            .iter()
            .flat_map(|&(slots, _)| [slots, PERF_METRICS])
        {
            journal.write(self.cpu, register, u64::MAX, 0)?;
        }
        if program.saturates {
            for counter in &program.counter_registers {
                journal.write(self.cpu, counter.register, u64::MAX, 0)?;
            }
        }
        self.counting_since = uninterrupted(clock, || {
            let mut counter_registers = program.counter_registers.iter().zip(&mut self.last);
            counter_registers.try_for_each(|(counter_register, last)| {
                journal
                    .read(self.cpu, counter_register.register)
                    .map(|value| *last = value)
            })
        })?;
        Ok(())
    }

    /// Whether a rate differs from that at the last check. One does if someone chose another event and left the count.
    fn has_changed_pace(&self, gap: u64) -> bool {
        let mut rates = self
            .steps
            .iter()
            .map(|&step| step as f64 / gap as f64)
            .zip(&self.checked_rates);
        rates.any(|(rate, &checked)| rate > 2.0 * checked || checked > 2.0 * rate)
    }

    /// Whether a register of the first turn holds something that is neither ours nor empty.
    fn has_foreign_setting(&self, journal: &Journal) -> io::Result<bool> {
        for setting in self.turns[0].program.settings.iter().chain(&self.enables) {
            let found = journal.read(self.cpu, setting.register)? & setting.mask;
            if found != 0 && found != setting.value {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Tries again where our writes were dropped, unless someone else's were not.
    fn retry(&mut self, journal: &Journal, clock: &Clock) -> io::Result<Option<Missing>> {
        if self.has_foreign_setting(journal)? {
            return Ok(Some(Missing::Stolen));
        }
        self.epoch += 1;
        Ok(self
            .start(journal, clock)
            .map_or(Some(Missing::NotKept), |()| self.missing))
    }

    fn is_ours(&self, journal: &Journal) -> io::Result<bool> {
        for setting in self.turns[self.active]
            .program
            .settings
            .iter()
            .chain(&self.enables)
        {
            if journal.read(self.cpu, setting.register)? & setting.mask != setting.value {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// One group's reading, with its totals.
    pub fn report(&self, seat: &Seat, totals: &mut [u64]) -> Reading {
        let turn = &self.turns[seat.turn];
        totals.copy_from_slice(&turn.totals[seat.members.clone()]);
        let enabled = self.read_at - self.started_at;
        Reading {
            at: self.read_at,
            enabled,
            running: turn.running,
            epoch: self.epoch,
            missing: self.missing,
        }
    }
}
