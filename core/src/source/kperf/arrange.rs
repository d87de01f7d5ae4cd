//! Puts a group on kperf's counters: named events as the system's database says, and on an Intel
//! Mac, events that have a code on the counters that are left.

use std::sync::Arc;

use pmctop_catalog::spec::Privilege;
use pmctop_catalog::unit::Pmu;
use pmctop_drivers::kperf::{Encoded, Kperf, KperfEvent};

use crate::plan::assign::{Counter, assign};
use crate::plan::{Arbiter, Event, FreeCounters};

#[derive(Debug)]
pub(crate) struct Arranger {
    pub kperf: Arc<Kperf>,
    pub unit: Pmu,
    pub free: FreeCounters,
}

/// The enable and privilege bits of an Intel select.
fn control_bits(privilege: Privilege) -> u64 {
    match privilege {
        Privilege::User => 0x41_0000,
        Privilege::Kernel => 0x42_0000,
        Privilege::Both => 0x43_0000,
    }
}

impl Arranger {
    pub fn arrange(&self, events: &[&Event]) -> Option<Encoded> {
        let (named, coded): (Vec<&Event>, Vec<&Event>) =
            events.iter().partition(|event| event.named.is_some());
        let wanted = |event: &&Event| {
            Some(KperfEvent {
                event: self.kperf.find(event.named.as_ref()?)?,
                user_only: event.privilege == Privilege::User,
            })
        };
        let Encoded { mut words, slots } = self
            .kperf
            .arrange(&named.iter().map(wanted).collect::<Option<Vec<_>>>()?)?;
        let layout = self.kperf.layout();
        let mut free = self.free.clone();
        // The fixed counters always count both modes, and macOS runs only the first three.
        let is_modal = |event: &Event| event.privilege != Privilege::Both;
        if named
            .iter()
            .zip(&slots)
            .any(|(event, &slot)| slot < layout.fixed && is_modal(event))
        {
            return None;
        }
        free.fixed &= if coded.iter().copied().any(is_modal) {
            0
        } else {
            (1 << layout.fixed.min(3)) - 1
        };
        let vacant = (0..layout.row.saturating_sub(layout.fixed))
            .filter(|&counter| words.get(counter) == Some(&0));
        free.general &= vacant.fold(0, |mask, counter| mask | 1 << counter);
        let mut coded_slots = Vec::new();
        for (event, slot) in coded.iter().zip(assign(&self.unit, &free, &coded)?) {
            coded_slots.push(match slot.counter {
                Counter::Fixed(number) => number.into(),
                Counter::General(number) if slot.filters.is_empty() => {
                    words[usize::from(number)] = slot.config[0] | control_bits(event.privilege);
                    layout.fixed + usize::from(number)
                }
                _ => return None,
            });
        }
        let mut lists = [coded_slots.into_iter(), slots.into_iter()];
        let slots = events
            .iter()
            .map(|event| lists[usize::from(event.named.is_some())].next());
        Some(Encoded {
            words,
            slots: slots.collect::<Option<_>>()?,
        })
    }
}

impl Arbiter for Arranger {
    fn fits(&self, events: &[&Event]) -> bool {
        self.arrange(events).is_some()
    }
}
