//! Takes the machine's one configuration, shares it within the process, and puts the earlier one back.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{CONFIGURABLE, FIXED, Framework, Kperf, Words};
use crate::Obstacle;

/// The shape of a row of counters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub fixed: usize,
    pub row: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Cpus,
    /// Several configurations take turns, so nobody can share them.
    CpusInTurns,
    ThisThread,
}

pub(super) struct Held {
    earlier: Words,
    earlier_counting: [u32; 2],
    /// What was asked for, unless it changes.
    shared: Option<Words>,
    /// What the kernel made of it.
    seen: Words,
    holders: usize,
}

impl Held {
    fn take(framework: &dyn Framework, words: &Words, usage: Use) -> io::Result<Self> {
        framework.force(true)?;
        let earlier = framework
            .config()
            .or_else(|error| framework.force(false).and(Err(error)))?;
        let shared = (usage != Use::CpusInTurns).then_some(*words);
        let mut held = Self {
            earlier,
            earlier_counting: framework.counting(),
            shared,
            seen: earlier,
            holders: 0,
        };
        match held.configure(framework, words) {
            Ok(()) => Ok(held),
            Err(error) => held.put_back(framework).and(Err(error)),
        }
    }

    /// Stops, sets and starts, as macOS may apply a configuration only when counting starts.
    fn configure(&mut self, framework: &dyn Framework, words: &Words) -> io::Result<()> {
        framework.set_counting(framework.counting()[0] & !CONFIGURABLE)?;
        framework.set_config(words)?;
        self.seen = framework.config()?;
        framework.set_counting(FIXED | CONFIGURABLE)
    }

    /// Takes every step, whichever fails. Counters that have a new owner are left to them.
    fn put_back(&self, framework: &dyn Framework) -> io::Result<()> {
        if framework.config().is_ok_and(|now| now != self.seen) {
            return framework.force(false);
        }
        let [counting, thread_counting] = self.earlier_counting;
        let steps = [
            framework.set_thread_counting(thread_counting),
            framework.set_counting(counting & !CONFIGURABLE),
            framework.set_config(&self.earlier),
            framework.set_counting(counting),
            framework.force(false),
        ];
        steps.into_iter().collect()
    }
}

/// One user of the counters. Any thread may end its use.
pub struct Client {
    pub kperf: Arc<Kperf>,
    /// How many holds it has; `None` once it is closed.
    holds: Mutex<Option<usize>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Client {
    pub fn new(kperf: Arc<Kperf>) -> Self {
        Self {
            kperf,
            holds: Mutex::new(Some(0)),
        }
    }

    fn framework(&self) -> &dyn Framework {
        &*self.kperf.framework
    }

    /// Whether the counters could be had.
    pub fn check(&self) -> Result<(), Obstacle> {
        let held = lock(&self.kperf.held);
        let taken = || {
            Obstacle::new(
                "another program is using the counters",
                "quit it; it may be Instruments",
            )
        };
        match self
            .framework()
            .is_forced()
            .map_err(|error| (error.kind(), error))
        {
            Ok(true) if held.is_none() => Err(taken()),
            Ok(_) => Ok(()),
            Err((io::ErrorKind::PermissionDenied, _)) => {
                Err(Obstacle::new("macOS lets only root count", "run with sudo"))
            }
            Err((io::ErrorKind::ResourceBusy, _)) => Err(taken()),
            Err((_, error)) => Err(Obstacle::without_fix(format!(
                "macOS gives no counters here: {error}"
            ))),
        }
    }

    /// Starts counting, until [`release`](Self::release).
    pub fn hold(&self, words: &Words, usage: Use) -> Result<Layout, Obstacle> {
        let refused =
            |error| Obstacle::without_fix(format!("macOS refuses to count these events: {error}"));
        let mut holds = lock(&self.holds);
        let mut state = lock(&self.kperf.held);
        let holds = holds
            .as_mut()
            .ok_or_else(|| Obstacle::without_fix("pmctop is ending"))?;
        let held = match &mut *state {
            None => state.insert(Held::take(self.framework(), words, usage).map_err(refused)?),
            Some(held) if held.shared == Some(*words) && usage != Use::CpusInTurns => held,
            Some(_) => {
                let cause = "this process is counting other events, and macOS has one configuration for all";
                return Err(Obstacle::new(
                    cause,
                    "count the same events, or drop the other counter first",
                ));
            }
        };
        // Each thread asks for itself, as that is what gives it room for its totals.
        if usage == Use::ThisThread
            && let Err(error) = self.framework().set_thread_counting(FIXED | CONFIGURABLE)
        {
            return Err(refused(self.give_up(&mut state, 0).err().unwrap_or(error)));
        }
        held.holders += 1;
        *holds += 1;
        Ok(self.kperf.layout())
    }

    /// Gives the counters to the next configuration of [`Use::CpusInTurns`].
    pub fn switch(&self, words: &Words) -> io::Result<()> {
        lock(&self.kperf.held)
            .as_mut()
            .ok_or(io::ErrorKind::NotConnected)?
            .configure(self.framework(), words)
    }

    /// Whether the configuration is still ours. Any program of root's can change it.
    pub fn is_intact(&self) -> io::Result<bool> {
        let held = lock(&self.kperf.held);
        Ok(held.as_ref().ok_or(io::ErrorKind::NotConnected)?.seen == self.framework().config()?)
    }

    pub fn read_cpus(&self, into: &mut [u64]) -> io::Result<()> {
        self.framework().read_cpus(into)
    }

    /// Returns the thread's CPU time in nanoseconds.
    pub fn read_thread(&self, into: &mut [u64]) -> io::Result<u64> {
        self.framework().read_thread(into)
    }

    pub fn release(&self) -> io::Result<()> {
        let mut holds = lock(&self.holds);
        let Some(holds @ 1..) = holds.as_mut() else {
            return Ok(());
        };
        *holds -= 1;
        self.give_up(&mut lock(&self.kperf.held), 1)
    }

    /// Releases every hold, and refuses later ones.
    pub fn close(&self) -> io::Result<()> {
        let mut holds = lock(&self.holds);
        self.give_up(&mut lock(&self.kperf.held), holds.take().unwrap_or(0))
    }

    fn give_up(&self, state: &mut Option<Held>, holds: usize) -> io::Result<()> {
        let is_last = |held: &mut Held| {
            held.holders -= holds;
            held.holders == 0
        };
        state
            .take_if(is_last)
            .map_or(Ok(()), |held| held.put_back(self.framework()))
    }
}
