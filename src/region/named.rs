//! Named regions, which add up over calls and threads.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pmctop_catalog::name::excerpt;

use super::Report;
use super::probe::{Prepared, Probe};
use super::report::GROUPING;
use crate::{Error, Result};
use pmctop_core::derive::Totals;
use pmctop_core::output::text::clean;
use pmctop_core::sample::Sample;

/// Named regions that add up over calls and threads, from [`Setup::regions`](crate::Setup::regions).
///
/// Share it or clone it among threads. Each gets counters of its own from [`thread`](Self::thread).
///
/// ```no_run
/// let regions = pmctop::Setup::new().events("task-clock,page-faults").regions()?;
/// let work = || {
///     let mut thread = regions.thread()?;
///     let mut numbers = thread.measure("fill", || (0..50_000u32).rev().collect::<Vec<_>>())?;
///     thread.measure("sort", || numbers.sort())
/// };
/// std::thread::scope(|threads| [threads.spawn(work), threads.spawn(work)].map(|t| t.join().unwrap()));
/// for region in regions.report()? {
///     assert_eq!((region.calls, region.threads), (2, 2));
///     println!("{region}");
/// }
/// # Ok::<(), pmctop::Error>(())
/// ```
#[derive(Clone)]
pub struct Regions {
    prepared: Prepared,
    ledger: Arc<Mutex<Ledger>>,
}

/// The totals of one named region. It prints as a heading and a table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Region {
    /// The name that it was started with.
    pub name: String,
    /// How many times it was started and stopped.
    pub calls: u64,
    /// How many [`ThreadRegions`] did so.
    pub threads: u64,
    /// Counts are summed over all calls, and metrics computed from the sums.
    pub report: Report,
}

/// One thread's way into a [`Regions`]. Dropping it releases its counters, and keeps its totals.
///
/// Regions may nest or overlap, and an outer one includes the inner. The first `start` of each name
/// allocates; after that, `start` and `stop` each read every group once, and allocate nothing.
pub struct ThreadRegions {
    probe: Probe,
    ledger: Arc<Mutex<Ledger>>,
    tallies: Tallies,
    places: BTreeMap<String, usize>,
    /// One for each tally.
    starts: Vec<Start>,
    end: Sample,
}

/// The latest start of a region on one thread.
struct Start {
    sample: Sample,
    is_running: bool,
}

/// Only its own thread and reports lock it, so threads never wait for each other.
type Tallies = Arc<Mutex<Vec<Tally>>>;

/// One thread's calls of one region, as if they had followed each other with no gap.
struct Tally {
    name: String,
    calls: u64,
    sum: Sample,
}

#[derive(Default)]
struct Ledger {
    of_ended_threads: BTreeMap<String, Account>,
    of_live_threads: Vec<Tallies>,
}

#[derive(Clone)]
struct Account {
    calls: u64,
    threads: u64,
    totals: Totals,
}

/// No user's code runs under these locks, so a poisoned one still holds whole sums.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Each thread's counts are scaled by its own coverage before they are added.
fn add_to_accounts(tallies: &Tallies, accounts: &mut BTreeMap<String, Account>) {
    for tally in lock(tallies).iter().filter(|tally| tally.calls > 0) {
        let empty = || Account {
            calls: 0,
            threads: 0,
            totals: Totals::new(GROUPING),
        };
        let account = accounts.entry(tally.name.clone()).or_insert_with(empty);
        account.calls += tally.calls;
        account.threads += 1;
        account
            .totals
            .add_interval(&Sample::zero(tally.sum.plan.clone()), &tally.sum);
    }
}

impl Regions {
    pub(super) fn new(prepared: Prepared) -> Result<Self> {
        prepared.source().preview(&prepared.request)?;
        Ok(Self {
            prepared,
            ledger: Arc::default(),
        })
    }

    /// Opens counters for the calling thread. Do it once a thread, and outside any region.
    ///
    /// # Errors
    /// If the system refuses the counters, or in a process that was forked after these regions were made.
    pub fn thread(&self) -> Result<ThreadRegions> {
        self.prepared.refuse_fork()?;
        let mut probe = self.prepared.clone().open()?;
        let tallies = Tallies::default();
        lock(&self.ledger).of_live_threads.push(tallies.clone());
        let ledger = self.ledger.clone();
        let end = probe.warm_sample();
        Ok(ThreadRegions {
            probe,
            ledger,
            tallies,
            places: BTreeMap::new(),
            starts: Vec::new(),
            end,
        })
    }

    /// The regions so far, sorted by name. Calls that have not been stopped are left out.
    ///
    /// # Errors
    /// In a process that was forked after these regions were made.
    pub fn report(&self) -> Result<Vec<Region>> {
        self.prepared.refuse_fork()?;
        let ledger = lock(&self.ledger);
        let mut accounts = ledger.of_ended_threads.clone();
        for tallies in &ledger.of_live_threads {
            add_to_accounts(tallies, &mut accounts);
        }
        drop(ledger);
        let mut regions = Vec::new();
        for (name, account) in accounts {
            if let Some(frame) = account.totals.finish() {
                regions.push(Region {
                    name,
                    calls: account.calls,
                    threads: account.threads,
                    report: Report::new(frame),
                });
            }
        }
        Ok(regions)
    }
}

impl ThreadRegions {
    /// Starts a call of a region.
    ///
    /// # Errors
    /// If that region is already running on this thread, or on the wrong thread.
    pub fn start(&mut self, name: &str) -> Result<()> {
        let place = self
            .places
            .get(name)
            .copied()
            .unwrap_or_else(|| self.add(name));
        let start = &mut self.starts[place];
        if start.is_running {
            return Err(Error::Usage(format!(
                "the region `{}` is already running",
                excerpt(name)
            )));
        }
        self.probe.read(&mut start.sample)?;
        start.is_running = true;
        Ok(())
    }

    /// Ends a call of a region, and adds it to the region's totals.
    ///
    /// # Errors
    /// If that region is not running on this thread, or on the wrong thread.
    pub fn stop(&mut self, name: &str) -> Result<()> {
        self.probe.read(&mut self.end)?;
        let Some(&place) = self
            .places
            .get(name)
            .filter(|&&place| self.starts[place].is_running)
        else {
            return Err(Error::Usage(format!(
                "the region `{}` is not running",
                excerpt(name)
            )));
        };
        let start = &mut self.starts[place];
        start.is_running = false;
        let tally = &mut lock(&self.tallies)[place];
        tally.calls += 1;
        tally.sum.add_difference(&start.sample, &self.end);
        Ok(())
    }

    /// Runs `work` as a call of a region, and gives its result. A call that panics is left out.
    ///
    /// # Errors
    /// As for [`start`](Self::start).
    pub fn measure<T>(&mut self, name: &str, work: impl FnOnce() -> T) -> Result<T> {
        struct Call<'a> {
            regions: &'a mut ThreadRegions,
            name: &'a str,
        }
        impl Drop for Call<'_> {
            fn drop(&mut self) {
                if std::thread::panicking() {
                    let place = self.regions.places[self.name];
                    self.regions.starts[place].is_running = false;
                }
            }
        }
        self.start(name)?;
        let call = Call {
            regions: self,
            name,
        };
        let result = std::hint::black_box(work());
        call.regions.stop(name).map(|()| result)
    }

    #[cold]
    fn add(&mut self, name: &str) -> usize {
        let sum = Sample::zero(self.probe.plan.clone());
        lock(&self.tallies).push(Tally {
            name: name.to_owned(),
            calls: 0,
            sum,
        });
        self.places.insert(name.to_owned(), self.starts.len());
        self.starts.push(Start {
            sample: self.probe.warm_sample(),
            is_running: false,
        });
        self.starts.len() - 1
    }
}

impl Drop for ThreadRegions {
    fn drop(&mut self) {
        let mut ledger = lock(&self.ledger);
        ledger
            .of_live_threads
            .retain(|tallies| !Arc::ptr_eq(tallies, &self.tallies));
        add_to_accounts(&self.tallies, &mut ledger.of_ended_threads);
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counted = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let calls = counted(self.calls, "call");
        let threads = counted(self.threads, "thread");
        write!(
            f,
            "{}: {calls} on {threads}\n{}",
            clean(&self.name),
            self.report
        )
    }
}

impl fmt::Debug for Regions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Regions")
            .field("request", &self.prepared.request)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for ThreadRegions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ThreadRegions")
            .field("names", &self.places.keys())
            .finish_non_exhaustive()
    }
}
