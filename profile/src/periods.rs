//! Chooses each event's period from its counted rate.

use crate::EventKind;

/// Periods are set anew once one is this many times too long or too short. Doing so opens every event again.
const TOLERATED_FACTOR: f64 = 2.0;

const NANOS_A_SECOND: f64 = 1e9;

/// The period for an event whose rate is not known yet. `aim` is in samples a second.
pub(crate) fn first(kind: EventKind, aim: f64) -> u64 {
    match kind {
        EventKind::Clock => for_rate(kind, NANOS_A_SECOND, aim),
        EventKind::Software => 11,
        EventKind::Hardware { .. } => 1_000_003,
    }
}

/// The period for an event that counts `rate` in each second of work.
pub(crate) fn for_rate(kind: EventKind, rate: f64, aim: f64) -> u64 {
    let period = match kind {
        // The kernel's timer takes no period under 10 µs.
        EventKind::Clock => (NANOS_A_SECOND / aim).max(10_000.0),
        EventKind::Software => rate / aim,
        // A rare event may come in a burst, and a shorter period would then stall the CPU with interrupts.
        EventKind::Hardware { .. } => (rate / aim).max(1_000.0),
    };
    prime_from(period.min(f64::from(i32::MAX)) as u64)
}

pub(crate) fn is_far_from(period: u64, better: u64) -> bool {
    let ratio = period as f64 / better as f64;
    !(1.0 / TOLERATED_FACTOR..=TOLERATED_FACTOR).contains(&ratio)
}

/// A period that divides a loop's count would hit the same place in every round. A period of 1 misses nothing.
fn prime_from(least: u64) -> u64 {
    if least <= 2 {
        return 1;
    }
    // A loop of two, three or five steps is common, so those primes are passed over.
    let mut number = least.max(7);
    while (2..=number.isqrt()).any(|divisor| number.is_multiple_of(divisor)) {
        number += 1;
    }
    number
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_is_the_next_prime_within_its_kinds_limits() {
        let hardware = EventKind::Hardware {
            may_be_precise: false,
        };
        assert_eq!(for_rate(EventKind::Software, 100_000.0, 1000.0), 101);
        assert_eq!(for_rate(EventKind::Software, 0.0, 1000.0), 1);
        assert_eq!(for_rate(EventKind::Clock, 5.0, 1000.0), 1_000_003);
        assert_eq!(for_rate(hardware, 0.0, 1000.0), 1009);
        assert_eq!(for_rate(hardware, f64::INFINITY, 1000.0), 2_147_483_647);
    }
}
