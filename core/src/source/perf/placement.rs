//! Steers events onto the right counters, where the kernel would choose wrong ones.
//!
//! perf_event cannot be told which counter to use. But among events that it thinks can count anywhere, it
//! hands out the free counters in order. So a group whose events are in the order of their counters, with
//! *fillers* in all gaps, leaves it no choice, and no other group can run beside it and shift its events.
//! Fillers are opened and read with the group, and their counts are dropped.

use std::io;
use std::sync::Arc;

use pmctop_catalog::unit::Pmu;
use pmctop_drivers::perf::{GroupReading, Perf, PerfEvent, PerfGroup, PerfTarget, Refusal};

use crate::plan::assign::{Counter, assign};
use crate::plan::{Arbiter, CounterPool, Event, FreeCounters};

/// The kernel's generic `branches`, which any general counter of an x86 core can count, and no fixed one.
pub(super) const CORE_FILLER: PerfEvent = PerfEvent::in_user_mode(0, 4);

/// Intel's `ref-cycles`, which only one fixed counter can count.
const REF_CYCLES: u64 = 0x300;

/// One event of the group that the kernel gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Seat {
    /// The event with this index in the plan's group.
    Member(usize),
    Filler(PerfEvent),
}

/// How many copies of an event the kernel takes in a group, which is the number of counters it has for it.
pub(super) fn counters_for(
    perf: &dyn Perf,
    event: PerfEvent,
    target: &PerfTarget,
    at_most: usize,
) -> Option<usize> {
    let refusal = perf.open(&vec![event; at_most + 1], target).err()?;
    (refusal.member > 0 && refusal.error.kind() == io::ErrorKind::InvalidInput)
        .then_some(refusal.member)
}

/// A core whose constraints the kernel does not know.
#[derive(Debug)]
pub(super) struct InOrder {
    pub unit: Pmu,
    pub free: FreeCounters,
    /// The general counters that the kernel hands out, as bits. Our tables may know fewer.
    pub kernel_general: u64,
}

impl InOrder {
    fn is_constrained(&self, event: &Event) -> bool {
        if !event.is_raw() || self.has_fixed_counter(event) {
            return false;
        }
        let by_unit = self
            .unit
            .general_counters(&event.config.unwrap_or_default());
        self.kernel_general & !(by_unit & event.counters.unwrap_or(u64::MAX)) != 0
    }

    fn has_fixed_counter(&self, event: &Event) -> bool {
        let config = event.config.unwrap_or_default();
        self.unit.fixed_counter(&config).is_some()
    }

    /// The seats that put each event on a counter that can count it; `None` if no order does.
    pub(crate) fn seats(&self, events: &[&Event]) -> Option<Vec<Seat>> {
        if !events.iter().any(|event| self.is_constrained(event)) {
            return Some((0..events.len()).map(Seat::Member).collect());
        }
        // We cannot tell which kind of counter the kernel would give one of its generic events.
        if !events.iter().all(|event| event.is_raw()) {
            return None;
        }
        // The kernel places events that have a fixed counter last. One whose fixed counter is taken
        // gets the highest general counter, so that must stay free.
        let assignments = assign(&self.unit, &self.free, events)?;
        let (placed_last, in_order): (Vec<usize>, Vec<usize>) =
            (0..events.len()).partition(|&index| self.has_fixed_counter(events[index]));
        let mut general = self.kernel_general;
        for &index in &placed_last {
            if matches!(assignments[index].counter, Counter::General(_)) {
                general &= !(1 << general.checked_ilog2()?);
            }
        }
        let free = FreeCounters {
            general: self.free.general & general,
            ..self.free.clone()
        };
        let ordered: Vec<_> = in_order.iter().map(|&index| events[index]).collect();
        let assignments = assign(&self.unit, &free, &ordered)?;
        let mut seats = Vec::new();
        for number in (0..32).filter(|number| general >> number & 1 == 1) {
            let holder = assignments
                .iter()
                .position(|assignment| assignment.counter == Counter::General(number));
            seats.push(match holder {
                Some(holder) => Seat::Member(in_order[holder]),
                None => Seat::Filler(CORE_FILLER),
            });
        }
        seats.extend(placed_last.into_iter().map(Seat::Member));
        Some(seats)
    }
}

impl Arbiter for InOrder {
    fn fits(&self, events: &[&Event]) -> bool {
        self.seats(events).is_some()
    }
}

/// A filler that keeps two of a core's groups from running at once, as both need its one counter.
///
/// `None` if the group needs that counter already, or the core lacks it.
pub(super) fn turn_taker(pool: &CounterPool, events: &[&Event], unit: u32) -> Option<PerfEvent> {
    let config = [REF_CYCLES, 0, 0];
    let counter = pool.unit.fixed_counter(&config)?;
    let has_it = events.iter().any(|event| event.config == Some(config));
    if has_it || pool.free.fixed >> counter & 1 == 0 {
        return None;
    }
    Some(PerfEvent::in_user_mode(unit, REF_CYCLES))
}

/// Opens a group in its seats, and reads it as if it had been opened as given.
pub(super) struct Seated {
    perf: Arc<dyn Perf>,
    seats: Arc<[Seat]>,
}

impl Seated {
    /// Gives `perf` itself if the seats change nothing.
    pub fn around(perf: Arc<dyn Perf>, seats: Vec<Seat>) -> Arc<dyn Perf> {
        if seats.iter().copied().eq((0..seats.len()).map(Seat::Member)) {
            return perf;
        }
        Arc::new(Self {
            perf,
            seats: seats.into(),
        })
    }
}

impl Perf for Seated {
    fn open(
        &self,
        events: &[PerfEvent],
        target: &PerfTarget,
    ) -> Result<Box<dyn PerfGroup>, Refusal> {
        let seated: Vec<_> = self
            .seats
            .iter()
            .map(|seat| match *seat {
                Seat::Member(index) => events[index],
                Seat::Filler(filler) => filler,
            })
            .collect();
        let file = self.perf.open(&seated, target).map_err(|refusal| {
            let member = match self.seats[refusal.member] {
                Seat::Member(index) => index,
                Seat::Filler(_) => 0,
            };
            Refusal { member, ..refusal }
        })?;
        Ok(Box::new(SeatedGroup {
            file,
            seats: self.seats.clone(),
            counts: vec![0; events.len()],
        }))
    }

    fn descriptors(&self, _events: usize) -> usize {
        self.seats.len()
    }
}

struct SeatedGroup {
    file: Box<dyn PerfGroup>,
    seats: Arc<[Seat]>,
    counts: Vec<u64>,
}

impl PerfGroup for SeatedGroup {
    fn avoid_system_calls(&mut self) {
        self.file.avoid_system_calls();
    }

    fn set_paused(&mut self, is_paused: bool) -> io::Result<()> {
        self.file.set_paused(is_paused)
    }

    fn read(&mut self) -> io::Result<GroupReading<'_>> {
        let reading = self.file.read()?;
        Ok(unseat(reading, &self.seats, &mut self.counts))
    }

    fn collect_ended(&mut self, done: &[u32]) {
        self.file.collect_ended(done);
    }

    fn read_ended(&mut self, thread: u32) -> Option<GroupReading<'_>> {
        let reading = self.file.read_ended(thread)?;
        Some(unseat(reading, &self.seats, &mut self.counts))
    }
}

/// Puts a reading's counts into `counts`, in the plan's order and without the fillers.
fn unseat<'a>(reading: GroupReading, seats: &[Seat], counts: &'a mut [u64]) -> GroupReading<'a> {
    for (seat, &count) in seats.iter().zip(reading.counts) {
        if let Seat::Member(index) = *seat {
            counts[index] = count;
        }
    }
    // If hotplug has broken the group up, the caller sees that from the missing counts.
    let is_whole = reading.counts.len() == seats.len();
    GroupReading {
        enabled: reading.enabled,
        running: reading.running,
        counts: if is_whole { counts } else { &[] },
    }
}
