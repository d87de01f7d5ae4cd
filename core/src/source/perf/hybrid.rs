//! On a hybrid CPU the kernel calls a task's group "enabled" while the task is on the other core type.
//!
//! Scaling by that time would invent counts. One type's groups take turns, so their running times add
//! up to the time on that type, and only that share of the enabled time is theirs.

use crate::plan::{BackendId, Plan};
use crate::sample::Reading;

/// One for each reading of a sample.
#[derive(Clone, Copy, Default)]
struct Times {
    /// As the kernel gave it.
    last: Reading,
    enabled_on_type: u64,
}

#[derive(Default)]
pub struct TypeTimes {
    times: Vec<Times>,
    on_type: Vec<Option<u64>>,
}

/// A group's enabled time while its task was on its core type, given the time that each type's groups ran.
fn share(enabled: u64, core_type: usize, on_type: &[Option<u64>]) -> u64 {
    let own = on_type[core_type].unwrap_or(0);
    match on_type.iter().copied().sum::<Option<u64>>() {
        // Whatever time is left over went to someone else's events, and is shared out.
        Some(all @ 1..) => (u128::from(enabled) * u128::from(own) / u128::from(all)) as u64,
        Some(0) => enabled,
        // A type with nothing to count takes all that is left over.
        None => own.min(enabled),
    }
}

impl TypeTimes {
    pub fn correct(&mut self, plan: &Plan, readings: &mut [Reading]) {
        let of_cores = plan
            .groups
            .iter()
            .filter(|group| group.backend_id == BackendId::Perf);
        let groups = of_cores.filter_map(|group| Some((group, group.core_type?)));
        self.times.resize(readings.len(), Times::default());
        for instance in 0..groups
            .clone()
            .next()
            .map_or(0, |(group, _)| group.instances.len())
        {
            let places = groups
                .clone()
                .map(|(group, core_type)| (group.reading(instance), core_type));
            if let Some(missing) = places
                .clone()
                .find_map(|(index, _)| readings[index].missing)
            {
                places.for_each(|(index, _)| readings[index].missing = Some(missing));
                continue;
            }
            self.on_type.clear();
            self.on_type.resize(plan.machine.core_types.len(), None);
            for (index, core_type) in places.clone() {
                if readings[index].epoch != self.times[index].last.epoch {
                    self.times[index] = Times::default();
                }
                let ran = readings[index]
                    .running
                    .saturating_sub(self.times[index].last.running);
                *self.on_type[core_type].get_or_insert(0) += ran;
            }
            for (index, core_type) in places {
                let (reading, times) = (&mut readings[index], &mut self.times[index]);
                let enabled = share(
                    reading.enabled.saturating_sub(times.last.enabled),
                    core_type,
                    &self.on_type,
                );
                times.enabled_on_type +=
                    enabled.max(reading.running.saturating_sub(times.last.running));
                times.last = *reading;
                reading.enabled = times.enabled_on_type;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_on_the_other_type_is_not_waiting() {
        let both =
            |on_type: [Option<u64>; 2]| [0, 1].map(|core_type| share(100, core_type, &on_type));
        assert_eq!(both([Some(70), Some(30)]), [70, 30]);
        assert_eq!(both([Some(100), Some(0)]), [100, 0]);
        assert_eq!(both([Some(70), None])[0], 70);
        // Someone else had the counters for half of the time, and then for all of it.
        assert_eq!(both([Some(35), Some(15)]), [70, 30]);
        assert_eq!(both([Some(0), Some(0)]), [100, 100]);
    }
}
