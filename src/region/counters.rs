//! One region at a time.

use std::fmt;

use super::Report;
use super::probe::Probe;
use super::report::GROUPING;
use crate::{Error, Result};
use pmctop_core::derive::Deriver;
use pmctop_core::sample::Sample;

/// Open counters, from [`Setup::open`](crate::Setup::open). Dropping them releases them.
///
/// [`start`](Self::start) and [`stop`](Self::stop) each read every group of events once, and
/// allocate nothing. All arithmetic waits for [`report`](Self::report).
///
/// ```no_run
/// let mut counters = pmctop::Setup::new().events("task-clock,page-faults").open()?;
/// for length in [1_000, 100_000] {
///     counters.start()?;
///     std::hint::black_box((0..length).collect::<Vec<u64>>());
///     counters.stop()?;
///     println!("{length}: {} ns", counters.report()?.get("task-clock")?);
/// }
/// # Ok::<(), pmctop::Error>(())
/// ```
pub struct Counters {
    probe: Probe,
    first: Sample,
    last: Sample,
    state: State,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Idle,
    Started,
    Stopped,
}

impl Counters {
    pub(super) fn new(mut probe: Probe) -> Result<Self> {
        let mut counters = Self {
            first: probe.warm_sample(),
            last: probe.warm_sample(),
            probe,
            state: State::Idle,
        };
        // A dry run, so that the first region does not count the paging-in of this code.
        counters.start()?;
        counters.stop()?;
        counters.state = State::Idle;
        Ok(counters)
    }

    /// Starts a region, and forgets the one before.
    ///
    /// # Errors
    /// With [`Scope::Thread`](crate::Scope::Thread), on any thread but the one that opened the
    /// counters. With all CPUs, if the counters cannot be opened again after a CPU came or went.
    pub fn start(&mut self) -> Result<()> {
        self.state = State::Idle;
        if self.probe.refresh(&mut self.last)? {
            self.first = self.probe.warm_sample();
            self.last = self.probe.warm_sample();
        }
        self.probe.read(&mut self.first)?;
        self.state = State::Started;
        Ok(())
    }

    /// Ends the region. A later `stop` moves its end, which gives split times.
    ///
    /// # Errors
    /// Before any `start`, or on the wrong thread.
    pub fn stop(&mut self) -> Result<()> {
        if self.state == State::Idle {
            return Err(Error::Usage("the counters were not started".to_owned()));
        }
        self.probe.read(&mut self.last)?;
        self.state = State::Stopped;
        Ok(())
    }

    /// The values from the latest `start` to the latest `stop`.
    ///
    /// # Errors
    /// If no `stop` has followed the latest `start`, or in a process that was forked after `open`.
    pub fn report(&self) -> Result<Report> {
        self.probe.prepared.refuse_fork()?;
        if self.state == State::Stopped
            && let Some(frame) = Deriver::new(GROUPING).derive(&self.first, &self.last)
        {
            return Ok(Report::new(frame.clone()));
        }
        Err(Error::Usage(
            "there is nothing to report until a start and then a stop".to_owned(),
        ))
    }

    /// Runs `work` as a region, and gives its result with the report.
    ///
    /// # Errors
    /// As for [`start`](Self::start) and [`report`](Self::report).
    pub fn measure<T>(&mut self, work: impl FnOnce() -> T) -> Result<(T, Report)> {
        self.start()?;
        let result = std::hint::black_box(work());
        self.stop()?;
        Ok((result, self.report()?))
    }
}

impl fmt::Debug for Counters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Counters")
            .field("state", &self.state)
            .finish_non_exhaustive()
    }
}
