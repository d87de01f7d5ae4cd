//! Puts the events of one group on counters, under their unit's constraints.
//!
//! Each event has a mask of the counters that it may use, and a bipartite matching gives each its own.
//! Some of AMD's events take two neighbouring counters, and are placed first. Some events also need a
//! filter register, of which there are only one or two.

use pmctop_catalog::numbers::Config;
use pmctop_catalog::unit::{Pmu, Register};

use super::{Event, FreeCounters};

/// A counter of a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counter {
    General(u8),
    Fixed(u8),
    /// A byte of Intel's top-down register.
    Topdown(u8),
    /// The unit has no counters to run out of.
    Any,
}

/// Some bits of a register, and the value that they must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setting {
    pub register: Register,
    pub mask: u64,
    pub value: u64,
}

/// Where one event counts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment {
    pub counter: Counter,
    /// Its config, with the event code that goes with the filter that it got.
    pub config: Config,
    pub filters: Vec<Setting>,
}

/// In a mask of counters, the general ones are the low bits, and the fixed ones start here.
const FIRST_FIXED: u32 = 32;
const GENERAL: u64 = (1 << FIRST_FIXED) - 1;
const EVEN_COUNTERS: u64 = 0x5555_5555;

/// An event that needs a counter.
#[derive(Clone, Copy)]
struct Demand {
    /// Its index in the group.
    event: usize,
    /// The mask of counters that it may use.
    allowed: u64,
}

/// Where each event counts, or `None` if they cannot all count at once.
pub fn assign(unit: &Pmu, free: &FreeCounters, events: &[&Event]) -> Option<Vec<Assignment>> {
    if events.len() > free.max_events {
        return None;
    }
    let mut assignments: Vec<_> = events
        .iter()
        .map(|event| Assignment {
            counter: Counter::Any,
            config: event.config.unwrap_or_default(),
            filters: Vec::new(),
        })
        .collect();
    if unit.counters == 0 {
        return Some(assignments);
    }
    let mut pairs = Vec::new();
    let mut singles = Vec::new();
    let mut filters_in_use = Vec::new();
    for (index, (event, assignment)) in events.iter().zip(&mut assignments).enumerate() {
        let mut demand = Demand {
            event: index,
            allowed: free.general & event.counters.unwrap_or(u64::MAX) & GENERAL,
        };
        // Only the kernel knows what such an event's encoding is.
        if !event.is_raw() || event.config.is_none() {
            singles.push(demand);
            continue;
        }
        if let Some(byte) = unit.perf_metric(&assignment.config) {
            assignment.counter = Counter::Topdown(byte);
            continue;
        }
        choose_filters(unit, free, assignment, &mut filters_in_use)?;
        demand.allowed &= unit.general_counters(&assignment.config);
        if unit.partner(&assignment.config).is_some() {
            // It takes an even counter whose odd neighbour is free too.
            demand.allowed &= EVEN_COUNTERS & (free.general >> 1);
            pairs.push(demand);
            continue;
        }
        if let Some(counter) = unit.fixed_counter(&assignment.config) {
            demand.allowed |= (free.fixed & (1 << counter)) << FIRST_FIXED;
        }
        singles.push(demand);
    }
    // A pair's second counter is in no assignment.
    let mut general_used = pairs.len();
    for (event, bit) in match_counters(&pairs, &singles, 0)? {
        assignments[event].counter = if bit < FIRST_FIXED {
            general_used += 1;
            Counter::General(bit as u8)
        } else {
            Counter::Fixed((bit - FIRST_FIXED) as u8)
        };
    }
    (general_used <= free.max_general).then_some(assignments)
}

/// Gives the event a register for each of its filters: a free one, or one that holds the same value.
fn choose_filters(
    unit: &Pmu,
    free: &FreeCounters,
    assignment: &mut Assignment,
    in_use: &mut Vec<Setting>,
) -> Option<()> {
    let config = assignment.config;
    for filter in unit.filters_of(&config) {
        let setting_in = |register| Setting {
            register,
            mask: filter.bits >> filter.shift,
            value: (config[1] & filter.bits) >> filter.shift,
        };
        let choice = filter.choices.iter().find(|choice| {
            let setting = setting_in(choice.register);
            !free.busy_filters.contains(&choice.register)
                && in_use.iter().all(|other| other.agrees_with(&setting))
        })?;
        if let Some(code) = choice.config {
            assignment.config[0] = config[0] & !0xffff | u64::from(code);
        }
        in_use.push(setting_in(choice.register));
        assignment.filters.push(setting_in(choice.register));
    }
    Some(())
}

impl Setting {
    /// Whether both can hold at once.
    fn agrees_with(&self, other: &Self) -> bool {
        self.register != other.register || (self.value ^ other.value) & self.mask & other.mask == 0
    }
}

/// The numbers of the bits that are set, lowest first.
fn bits(mask: u64) -> impl Iterator<Item = u32> {
    (0..64).filter(move |bit| mask >> bit & 1 == 1)
}

/// Tries each place for the pairs, which are few, and matches the singles to the counters that are left.
///
/// Gives each event's index with the bit of its counter.
fn match_counters(pairs: &[Demand], singles: &[Demand], taken: u64) -> Option<Vec<(usize, u32)>> {
    let Some((pair, later_pairs)) = pairs.split_first() else {
        return match_singles(singles, taken);
    };
    bits(pair.allowed & !taken).find_map(|bit| {
        let mut placed = match_counters(later_pairs, singles, taken | (0b11 << bit))?;
        placed.push((pair.event, bit));
        Some(placed)
    })
}

fn match_singles(singles: &[Demand], taken: u64) -> Option<Vec<(usize, u32)>> {
    let mut holders = [None; 64];
    for &demand in singles {
        let mut tried = taken;
        if !find_counter(demand, &mut holders, &mut tried) {
            return None;
        }
    }
    let placed = (0..64).filter_map(|bit| Some((holders[bit as usize]?.event, bit)));
    Some(placed.collect())
}

/// Finds the event a counter that is not in `tried`: a vacant one, or one whose holder can move to another.
///
/// This is the search for an augmenting path in Kuhn's matching algorithm.
fn find_counter(demand: Demand, holders: &mut [Option<Demand>; 64], tried: &mut u64) -> bool {
    // Fixed counters come first, as they suit nothing else.
    let candidates = || bits(demand.allowed & !GENERAL).chain(bits(demand.allowed & GENERAL));
    let vacant =
        candidates().find(|&bit| holders[bit as usize].is_none() && *tried >> bit & 1 == 0);
    for bit in vacant.into_iter().chain(candidates()) {
        if *tried >> bit & 1 == 1 {
            continue;
        }
        *tried |= 1 << bit;
        if holders[bit as usize].is_none_or(|holder| find_counter(holder, holders, tried)) {
            holders[bit as usize] = Some(demand);
            return true;
        }
    }
    false
}
