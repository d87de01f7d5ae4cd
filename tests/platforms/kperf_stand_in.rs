//! A stand-in for Apple's frameworks. An event's rate is its code times one more than the CPU's
//! number, each microsecond.

use std::io::{self, ErrorKind};
use std::sync::{Arc, Mutex, MutexGuard};

use pmctop_core::source::Clock;
use pmctop_drivers::kperf::{
    CONFIGURABLE, DatabaseEvent, Encoded, FIXED, Framework, KperfEvent, Words,
};

pub const CPUS: usize = 4;
/// The CPU that the counted thread runs on, half of the time.
pub const THREAD_CPU: usize = 2;

const ANY: u32 = 0x3fc;
const LAST: u32 = 0x80;
const UPPER: u32 = 0xe0;

/// Each event's name, code and counters. As on M1, retirement events have few.
const APPLE: &[(&str, u64, u32)] = &[
    ("FIXED_CYCLES", 0, 1),
    ("FIXED_INSTRUCTIONS", 0, 2),
    ("CORE_ACTIVE_CYCLE", 100, ANY),
    ("INST_ALL", 250, LAST | 2),
    ("INST_LDST", 70, LAST),
    ("INST_BRANCH", 50, UPPER),
    ("INST_BRANCH_TAKEN", 30, UPPER),
    ("BRANCH_MISPRED_NONSPEC", 2, UPPER),
    ("L1D_CACHE_MISS_LD_NONSPEC", 7, UPPER),
    ("L1D_CACHE_MISS_ST_NONSPEC", 3, UPPER),
    ("L1I_CACHE_MISS_DEMAND", 5, ANY),
    ("L1D_TLB_MISS", 9, ANY),
    ("L1I_TLB_MISS_DEMAND", 8, ANY),
    ("L2_TLB_MISS_DATA", 4, ANY),
    ("L2_TLB_MISS_INSTRUCTION", 1, ANY),
];
const INTEL: &[(&str, u64, u32)] = &[
    ("INST_RETIRED.ANY", 0, 1),
    ("CPU_CLK_UNHALTED.THREAD", 0, 2),
    ("ARITH.DIVIDER_UOPS", 0x43_0214, 0x78),
];

/// What the kernel keeps, and a program must put back.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub forced: bool,
    pub words: Words,
    pub counting: [u32; 2],
}

#[derive(Default)]
pub struct Kernel {
    pub settings: Settings,
    pub is_user: bool,
    pub refuses_config: bool,
    pub counts: [[u64; 10]; CPUS],
    /// What the counters really count. As reported of macOS 26.6, it changes only when they start.
    applied: Words,
    at: u64,
}

#[derive(Clone)]
pub struct StandIn {
    table: &'static [(&'static str, u64, u32)],
    listed: Vec<DatabaseEvent>,
    fixed_rates: &'static [u64],
    configurable: usize,
    pub clock: Clock,
    kernel: Arc<Mutex<Kernel>>,
}

impl StandIn {
    pub fn apple() -> Self {
        Self::new(APPLE, &[120, 264], 8)
    }

    pub fn intel() -> Self {
        Self::new(INTEL, &[0xc0, 0x3c, 50], 4)
    }

    fn new(
        table: &'static [(&str, u64, u32)],
        fixed_rates: &'static [u64],
        configurable: usize,
    ) -> Self {
        let listed = table.iter().map(|(name, ..)| DatabaseEvent {
            name: (*name).to_owned(),
            about: String::new(),
        });
        let mut settings = Settings {
            counting: [FIXED, 0],
            ..Settings::default()
        };
        settings.words[1] = 0x11;
        let kernel = Arc::new(Mutex::new(Kernel {
            settings,
            counts: [[1 << 50; 10]; CPUS],
            ..Kernel::default()
        }));
        Self {
            table,
            listed: listed.collect(),
            fixed_rates,
            configurable,
            clock: Clock::stepped(),
            kernel,
        }
    }

    /// The kernel, with its counters brought up to now.
    pub fn kernel(&self) -> MutexGuard<'_, Kernel> {
        let mut kernel = self.kernel.lock().unwrap();
        let micros =
            self.clock.now() / 1000 - std::mem::replace(&mut kernel.at, self.clock.now() / 1000);
        let words = kernel.applied;
        let counting = kernel.settings.counting;
        let rate = |word: &u64| {
            if counting[0] & CONFIGURABLE == 0 {
                0
            } else {
                word & 0xffff
            }
        };
        for (speed, row) in (1..).zip(&mut kernel.counts) {
            let rates = self
                .fixed_rates
                .iter()
                .copied()
                .chain(words.iter().map(rate));
            row.iter_mut()
                .zip(rates)
                .for_each(|(count, rate)| *count += speed * rate * micros);
        }
        kernel
    }
}

impl Framework for StandIn {
    fn events(&self) -> &[DatabaseEvent] {
        &self.listed
    }

    fn encode(&self, events: &[KperfEvent]) -> Result<Encoded, usize> {
        let mut encoded = Encoded::default();
        for (index, wanted) in events.iter().enumerate() {
            let (_, code, counters) = self.table[wanted.event];
            let slot = (0..10)
                .find(|slot| counters >> slot & 1 == 1 && !encoded.slots.contains(slot))
                .ok_or(index)?;
            slot.checked_sub(self.fixed_rates.len())
                .iter()
                .for_each(|&counter| encoded.words[counter] = code);
            encoded.slots.push(slot);
        }
        Ok(encoded)
    }

    fn counters(&self, classes: u32) -> usize {
        usize::from(classes & FIXED != 0) * self.fixed_rates.len()
            + usize::from(classes & CONFIGURABLE != 0) * self.configurable
    }

    fn is_forced(&self) -> io::Result<bool> {
        let kernel = self.kernel();
        if kernel.is_user {
            Err(ErrorKind::PermissionDenied.into())
        } else {
            Ok(kernel.settings.forced)
        }
    }

    fn force(&self, on: bool) -> io::Result<()> {
        self.kernel().settings.forced = on;
        Ok(())
    }

    fn config(&self) -> io::Result<Words> {
        Ok(self.kernel().settings.words)
    }

    fn set_config(&self, words: &Words) -> io::Result<()> {
        let mut kernel = self.kernel();
        assert!(
            kernel.settings.forced,
            "the counters are still the power manager's"
        );
        if kernel.refuses_config && *words != kernel.settings.words {
            return Err(ErrorKind::PermissionDenied.into());
        }
        kernel.settings.words = *words;
        Ok(())
    }

    fn counting(&self) -> [u32; 2] {
        self.kernel().settings.counting
    }

    fn set_counting(&self, classes: u32) -> io::Result<()> {
        let mut kernel = self.kernel();
        if classes & !kernel.settings.counting[0] & CONFIGURABLE != 0 {
            kernel.applied = kernel.settings.words;
        }
        kernel.settings.counting[0] = classes;
        Ok(())
    }

    fn set_thread_counting(&self, classes: u32) -> io::Result<()> {
        self.kernel().settings.counting[1] = classes;
        Ok(())
    }

    fn read_cpus(&self, into: &mut [u64]) -> io::Result<()> {
        let row = self.counters(FIXED | CONFIGURABLE);
        into.chunks_mut(row)
            .zip(self.kernel().counts)
            .for_each(|(out, counts)| out.copy_from_slice(&counts[..row]));
        Ok(())
    }

    fn read_thread(&self, into: &mut [u64]) -> io::Result<u64> {
        let kernel = self.kernel();
        if kernel.settings.counting[1] != FIXED | CONFIGURABLE {
            return Err(ErrorKind::InvalidInput.into());
        }
        into.iter_mut()
            .zip(kernel.counts[THREAD_CPU])
            .for_each(|(out, count)| *out = count / 2);
        Ok(self.clock.now() / 2)
    }
}
