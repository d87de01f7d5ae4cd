//! What the simulated CPUs are doing.

use std::time::Duration;

use crate::machine::{Cpu, Machine};

/// One CPU's workload. Each part is from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Activity {
    pub load: f64,
    pub memory: f64,
    pub branchy: f64,
    pub frontend: f64,
    pub fp: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Scene {
    /// A service that moves through phases. One L3 is memory bound, one CPU mispredicts, and
    /// every [`Scene::SPIKE_PERIOD`] seconds a short burst hits memory everywhere.
    #[default]
    Story,
    /// Every CPU does the same, for ever.
    Steady(Activity),
    /// Every CPU does each of these for [`Scene::TURN`], over and over.
    Turns(&'static [Activity]),
}

/// A number from 0 to 1 that depends only on its arguments.
fn scatter(a: u32, b: u32) -> f64 {
    let mixed = (u64::from(a) << 32 | u64::from(b))
        .wrapping_add(1)
        .wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 40) as f64 / f64::from(1 << 24)
}

impl Scene {
    pub const TURN: Duration = Duration::from_millis(500);
    pub(crate) const SPIKE_PERIOD: f64 = 90.0;
    /// The seconds of each period that the burst covers.
    pub(crate) const SPIKE: std::ops::Range<f64> = 12.0..15.0;

    /// The CPU that mispredicts in the story.
    pub fn branchy_cpu(machine: &Machine) -> &Cpu {
        &machine.cpus[machine.cpus.len() * 5 / 16]
    }

    /// A CPU of the L3 that is memory bound in the story. With only one L3, it is just that CPU's core.
    pub fn thrashing_cpu(machine: &Machine) -> &Cpu {
        &machine.cpus[machine.cpus.len() * 3 / 4]
    }

    /// Whether a whole L3 is memory bound in the story, and not just one core.
    fn has_thrashing_l3(machine: &Machine) -> bool {
        Self::thrashing_cpu(machine).l3 != Self::branchy_cpu(machine).l3
    }

    /// Whether a CPU is memory bound throughout the story.
    pub(super) fn is_thrashing(machine: &Machine, cpu: &Cpu) -> bool {
        let thrashing = Self::thrashing_cpu(machine);
        if Self::has_thrashing_l3(machine) {
            cpu.l3 == thrashing.l3
        } else {
            cpu.first_thread == thrashing.first_thread
        }
    }

    /// Whether a CPU is worse off still: one core of that L3, or else one thread of that core.
    pub(super) fn is_slowest(machine: &Machine, cpu: &Cpu) -> bool {
        let thrashing = Self::thrashing_cpu(machine);
        if Self::has_thrashing_l3(machine) {
            cpu.first_thread == thrashing.first_thread
        } else {
            cpu.id == thrashing.id
        }
    }

    pub fn activity(&self, machine: &Machine, cpu: &Cpu, seconds: f64) -> Activity {
        match *self {
            Self::Steady(activity) => activity,
            Self::Turns(activities) => {
                // The nanosecond keeps rounding from ending a turn late.
                let turn = ((seconds + 1e-9) / Self::TURN.as_secs_f64()) as usize;
                activities[turn % activities.len()]
            }
            Self::Story => Self::story(machine, cpu, seconds),
        }
    }

    fn story(machine: &Machine, cpu: &Cpu, seconds: f64) -> Activity {
        // Each `own(n)` is a constant of this CPU, so that no two CPUs look alike.
        let own = |part| scatter(cpu.id.0, part);
        let wave = |period: f64, phase: f64| {
            0.5 + 0.5 * libm::sin(std::f64::consts::TAU * (seconds / period + phase))
        };
        let jitter = scatter(cpu.id.0, 16 + (seconds * 2.0) as u32);
        let computing = wave(40.0, 0.1 * own(0)).powi(3);
        let decoding = wave(26.0, 0.5 + 0.1 * own(1)).powi(3);
        let mut activity = Activity {
            load: 0.35 + 0.25 * own(2) + 0.3 * wave(17.0, own(3)) + 0.06 * jitter,
            memory: 0.1
                + 0.12 * own(4)
                + 0.14 * wave(11.0, own(5)) * (1.0 - computing)
                + 0.03 * jitter,
            branchy: 0.06 + 0.1 * own(6) + 0.12 * decoding,
            frontend: 0.06 + 0.08 * own(7) + 0.25 * decoding,
            fp: 0.7 * computing * own(8),
        };
        if cpu.id == Self::branchy_cpu(machine).id {
            activity = Activity {
                load: 0.97,
                branchy: 0.88 + 0.1 * jitter,
                ..activity
            };
        } else if Self::is_slowest(machine, cpu) {
            activity = Activity {
                load: 0.93 + 0.06 * jitter,
                memory: 0.96 + 0.04 * wave(7.0, own(5)),
                ..activity
            };
        } else if Self::is_thrashing(machine, cpu)
            || Self::SPIKE.contains(&(seconds % Self::SPIKE_PERIOD))
        {
            activity = Activity {
                load: 0.93 + 0.06 * jitter,
                memory: 0.8 + 0.12 * wave(7.0, own(5)),
                ..activity
            };
        }
        activity
    }
}
