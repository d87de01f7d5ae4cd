//! The steady clock of a source.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

#[derive(Clone, Debug)]
pub enum Clock {
    Real(Instant),
    /// Moves only by [`Clock::advance`], so that a simulation gives exact results.
    Stepped(Arc<AtomicU64>),
}

impl Clock {
    pub fn real() -> Self {
        Self::Real(Instant::now())
    }

    pub fn stepped() -> Self {
        Self::Stepped(Arc::default())
    }

    /// Nanoseconds since the clock was made.
    pub fn now(&self) -> u64 {
        match self {
            Self::Real(start) => start.elapsed().as_nanos() as u64,
            Self::Stepped(nanos) => nanos.load(Ordering::Relaxed),
        }
    }

    /// Lets time pass.
    pub fn advance(&self, time: Duration) {
        match self {
            Self::Real(_) => std::thread::sleep(time),
            Self::Stepped(nanos) => {
                nanos.fetch_add(time.as_nanos() as u64, Ordering::Relaxed);
            }
        }
    }
}
