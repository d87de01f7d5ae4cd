//! macOS's counters. [`Framework`] is Apple's two private frameworks, a call a method, so that all
//! that is above it runs anywhere against a stand-in.

mod client;

use std::io;
use std::sync::Mutex;

pub use client::{Client, Layout, Use};
use pmctop_catalog::name::same;

/// The most counters that a CPU has, by the kernel's `KPC_MAX_COUNTERS`.
pub const MAX_COUNTERS: usize = 32;

/// The classes of counter, as bits.
pub const FIXED: u32 = 1;
pub const CONFIGURABLE: u32 = 2;

/// What each configurable counter counts. One configuration serves every CPU.
pub type Words = [u64; MAX_COUNTERS];

/// An event of the system's database.
#[derive(Clone, Debug)]
pub struct DatabaseEvent {
    pub name: String,
    pub about: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KperfEvent {
    /// An index into [`Framework::events`].
    pub event: usize,
    pub user_only: bool,
}

/// Some events, on counters.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Encoded {
    pub words: Words,
    /// Each event's place in a row of counters, where the fixed ones come first.
    pub slots: Vec<usize>,
}

pub trait Framework: Send + Sync {
    fn events(&self) -> &[DatabaseEvent];
    /// Gives each event, in order, the first free counter that suits it. Fails with one that finds none.
    fn encode(&self, events: &[KperfEvent]) -> Result<Encoded, usize>;
    /// How many counters of these classes a CPU has. Forcing can add some.
    fn counters(&self, classes: u32) -> usize;
    /// Whether a process has taken the counters from the power manager.
    fn is_forced(&self) -> io::Result<bool>;
    fn force(&self, on: bool) -> io::Result<()>;
    fn config(&self) -> io::Result<Words>;
    fn set_config(&self, words: &Words) -> io::Result<()>;
    /// The classes that run, and those that are added up for each thread.
    fn counting(&self) -> [u32; 2];
    fn set_counting(&self, classes: u32) -> io::Result<()>;
    fn set_thread_counting(&self, classes: u32) -> io::Result<()>;
    /// A row of both classes for each CPU, with no gaps. `into` has [`MAX_COUNTERS`] for each.
    fn read_cpus(&self, into: &mut [u64]) -> io::Result<()>;
    /// The calling thread's row. Returns its CPU time in nanoseconds.
    fn read_thread(&self, into: &mut [u64]) -> io::Result<u64>;
}

/// The frameworks, and who in this process is using them.
pub struct Kperf {
    framework: Box<dyn Framework>,
    /// The fixed counters' events that the database has.
    anchors: Vec<KperfEvent>,
    held: Mutex<Option<client::Held>>,
}

impl Kperf {
    pub fn new(framework: Box<dyn Framework>) -> Self {
        const ANCHORS: [&str; 4] = [
            "FIXED_CYCLES",
            "FIXED_INSTRUCTIONS",
            "INST_RETIRED.ANY",
            "CPU_CLK_UNHALTED.THREAD",
        ];
        let mut kperf = Self {
            framework,
            anchors: Vec::new(),
            held: Mutex::default(),
        };
        let known = ANCHORS.into_iter().filter_map(|name| kperf.find(name));
        kperf.anchors = known
            .map(|event| KperfEvent {
                event,
                user_only: false,
            })
            .collect();
        kperf
    }

    pub fn events(&self) -> &[DatabaseEvent] {
        self.framework.events()
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.events()
            .iter()
            .position(|event| same(&event.name, name))
    }

    pub fn layout(&self) -> Layout {
        let [fixed, row] =
            [FIXED, FIXED | CONFIGURABLE].map(|classes| self.framework.counters(classes));
        Layout { fixed, row }
    }

    /// Puts events on counters, if they can all count at once.
    pub fn arrange(&self, events: &[KperfEvent]) -> Option<Encoded> {
        // With the fixed counters taken, no other event lands on one and so counts other modes.
        let mut order = self.anchors.clone();
        order.extend(events.iter().filter(|event| !self.anchors.contains(event)));
        // The framework never goes back on a choice, so an event that found its counters taken goes first.
        for _ in 0..=events.len() * events.len() {
            match self.framework.encode(&order) {
                Ok(Encoded { words, slots }) => {
                    let slot = |event| {
                        slots
                            .get(order.iter().position(|known| known == event)?)
                            .copied()
                    };
                    return Some(Encoded {
                        words,
                        slots: events.iter().map(slot).collect::<Option<_>>()?,
                    });
                }
                Err(refused) => {
                    order
                        .get_mut(self.anchors.len()..=refused)
                        .filter(|ahead| ahead.len() > 1)?
                        .rotate_right(1);
                }
            }
        }
        None
    }
}

impl std::fmt::Debug for Kperf {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Kperf").finish_non_exhaustive()
    }
}
