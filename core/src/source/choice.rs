//! The sources that a user can choose, and the backends that each is made of.

use super::Host;
use super::backend::Backend;
use super::command_times::CommandTimes;
use super::demo::Simulated;
use super::kperf::KperfCounters;
use super::msr::MsrCounters;
use super::os::Os;
use super::perf::PerfEvents;
use super::read_only_msrs::ReadOnlyMsrs;
use super::resctrl::ResctrlGroups;
use super::sensors::Sensors;
use super::waits::Waits;

/// The value of `--source`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Choice {
    /// perf_event on Linux, registers on Windows, kperf on macOS
    #[default]
    Auto,
    /// Linux's perf_event; it never writes a register
    Perf,
    /// Program the counters' registers directly; needs root
    Msr,
    /// macOS's counters; needs root
    Kperf,
    /// Only the operating system's own statistics
    Os,
}

/// What a [`Choice`] comes to on a host.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Simulated,
    Os,
    Kperf,
    Perf,
    Msr,
}

impl Kind {
    pub(super) fn of(host: &Host, choice: Choice) -> Self {
        match choice {
            _ if host.simulation.is_some() => Self::Simulated,
            Choice::Os => Self::Os,
            Choice::Kperf => Self::Kperf,
            Choice::Perf => Self::Perf,
            Choice::Auto if host.kperf.is_some() => Self::Kperf,
            Choice::Auto if host.perf.is_some() => Self::Perf,
            Choice::Auto | Choice::Msr => Self::Msr,
        }
    }

    /// Its backends, in the order in which they are offered each event.
    pub(super) fn backends(self, host: &Host) -> Vec<Box<dyn Backend>> {
        let mut backends: Vec<Box<dyn Backend>> = match self {
            Self::Simulated => {
                let mut backends: Vec<Box<dyn Backend>> = vec![
                    Box::<MsrCounters>::default(),
                    Box::<ReadOnlyMsrs>::default(),
                ];
                if let Some(simulation) = &host.simulation {
                    backends.push(Box::new(Simulated::new(simulation.clone())));
                }
                return backends;
            }
            Self::Os => vec![
                Box::<Os>::default(),
                Box::<Sensors>::default(),
                Box::<Waits>::default(),
            ],
            Self::Kperf => vec![Box::<Os>::default(), Box::<KperfCounters>::default()],
            Self::Perf => vec![
                Box::<CommandTimes>::default(),
                Box::<Os>::default(),
                Box::<Sensors>::default(),
                Box::<PerfEvents>::default(),
                // It reads the tasks that perf has put in the sample.
                Box::<Waits>::default(),
                Box::<ReadOnlyMsrs>::default(),
            ],
            Self::Msr => vec![
                Box::<Os>::default(),
                Box::<Sensors>::default(),
                Box::<MsrCounters>::default(),
                Box::<ReadOnlyMsrs>::default(),
                Box::new(PerfEvents::beside_registers()),
                Box::<Waits>::default(),
            ],
        };
        // It reads the tasks that perf has put in a sample. With any other source it only says why it cannot.
        backends.push(Box::<ResctrlGroups>::default());
        backends
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Simulated => "simulated",
            Self::Os => "os",
            Self::Kperf => "kperf",
            Self::Perf => "perf",
            Self::Msr => "msr",
        }
    }
}
