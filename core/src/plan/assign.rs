//! Puts the events of one group on counters, under their unit's constraints.

use pmctop_catalog::numbers::Config;
use pmctop_catalog::unit::{Pmu, Register};

use super::{Event, FreeCounters};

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

/// In a mask of counters, the fixed ones start here.
const FIXED: u32 = 32;

/// A slot for each event, or `None` if they cannot all count at once.
pub fn assign(unit: &Pmu, free: &FreeCounters, events: &[&Event]) -> Option<Vec<Assignment>> {
    if events.len() > free.max_events {
        return None;
    }
    let slot = |event: &&Event| Assignment {
        counter: Counter::Any,
        config: event.config.unwrap_or_default(),
        filters: Vec::new(),
    };
    let mut slots: Vec<_> = events.iter().map(slot).collect();
    if unit.counters == 0 {
        return Some(slots);
    }
    let (mut pairs, mut singles, mut held) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (event, slot)) in events.iter().zip(&mut slots).enumerate() {
        let general = free.general & event.counters.unwrap_or(u64::MAX) & u64::from(u32::MAX);
        if !event.is_raw() || event.config.is_none() {
            singles.push((index, general));
        } else if let Some(byte) = unit.perf_metric(&slot.config) {
            slot.counter = Counter::Topdown(byte);
        } else {
            choose_filters(unit, free, slot, &mut held)?;
            let general = general & unit.general_counters(&slot.config);
            let fixed = unit
                .fixed_counter(&slot.config)
                .map_or(0, |counter| free.fixed & 1 << counter);
            match unit.partner(&slot.config) {
                Some(_) => pairs.push((index, general & free.general >> 1 & 0x5555_5555)),
                None => singles.push((index, general | fixed << FIXED)),
            }
        }
    }
    let mut general_used = pairs.len();
    for (index, bit) in match_counters(&pairs, &singles, 0)? {
        general_used += usize::from(bit < FIXED);
        slots[index].counter = if bit < FIXED {
            Counter::General(bit as u8)
        } else {
            Counter::Fixed((bit - FIXED) as u8)
        };
    }
    (general_used <= free.max_general).then_some(slots)
}

/// Gives the event a register for each of its filters: a free one, or one that holds the same value.
fn choose_filters(
    unit: &Pmu,
    free: &FreeCounters,
    slot: &mut Assignment,
    held: &mut Vec<Setting>,
) -> Option<()> {
    let config = slot.config;
    for filter in unit.filters_of(&config) {
        let (mask, value) = (
            filter.bits >> filter.shift,
            (config[1] & filter.bits) >> filter.shift,
        );
        let agrees = |register| {
            !free.busy_filters.contains(&register)
                && held.iter().all(|other| {
                    other.register != register || (other.value ^ value) & other.mask & mask == 0
                })
        };
        let choice = filter
            .choices
            .iter()
            .find(|choice| agrees(choice.register))?;
        if let Some(code) = choice.config {
            slot.config[0] = config[0] & !0xffff | u64::from(code);
        }
        let setting = Setting {
            register: choice.register,
            mask,
            value,
        };
        held.push(setting);
        slot.filters.push(setting);
    }
    Some(())
}

/// An event's index, and its counters as bits.
type Choice = (usize, u64);

fn bits(mask: u64) -> impl DoubleEndedIterator<Item = u32> {
    (0..64).filter(move |bit| mask >> bit & 1 == 1)
}

/// Tries each place for the pairs, which are few, and matches the rest to what is left.
fn match_counters(pairs: &[Choice], singles: &[Choice], taken: u64) -> Option<Vec<(usize, u32)>> {
    let Some((&(index, evens), later)) = pairs.split_first() else {
        let mut holders = [None; 64];
        let all_fit =
            (0..singles.len()).all(|event| augment(event, singles, &mut holders, &mut { taken }));
        return all_fit.then(|| {
            (0..64)
                .filter_map(|bit| Some((singles[holders[bit as usize]?].0, bit)))
                .collect()
        });
    };
    bits(evens & !taken).find_map(|bit| {
        let mut placed = match_counters(later, singles, taken | 0b11 << bit)?;
        placed.push((index, bit));
        Some(placed)
    })
}

/// One step of a bipartite matching. Fixed counters are tried first, as they suit nothing else.
fn augment(
    event: usize,
    singles: &[Choice],
    holders: &mut [Option<usize>; 64],
    tried: &mut u64,
) -> bool {
    let allowed = singles[event].1;
    let general = allowed & u64::from(u32::MAX);
    let in_order = || bits(allowed & !general).chain(bits(general));
    let vacant = in_order().find(|&bit| holders[bit as usize].is_none() && *tried >> bit & 1 == 0);
    for bit in vacant.into_iter().chain(in_order()) {
        if *tried >> bit & 1 == 0 {
            *tried |= 1 << bit;
            if holders[bit as usize].is_none_or(|holder| augment(holder, singles, holders, tried)) {
                holders[bit as usize] = Some(event);
                return true;
            }
        }
    }
    false
}
