//! The lists of the busiest processes, which stand beside the machine's chart.

use std::cell::Cell;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use pmctop_core::history::History;
use pmctop_core::source::{BusyProcess, Host, ProcessTimes};

const MAX_PROCESSES: usize = 16;
/// So many lists are kept, for a user who goes back in time.
const MAX_LISTS: usize = 2048;
/// The first list comes soon. A shorter time would show the scheduler's ticks more than the work.
const FIRST_GAP: Duration = Duration::from_millis(200);
/// Just under a second, so that each interval has a list by default.
const GAP: Duration = Duration::from_millis(700);
/// The time between two looks is at least this many times what one takes, however many processes there are.
const COST_FACTOR: u32 = 300;

pub struct Processes {
    host: Arc<Host>,
    /// Absent while the lists are out of sight, so that they cost nothing then.
    watch: Option<Watch>,
    /// Each with the times that it is of, the oldest first.
    lists: VecDeque<(Range<u64>, Vec<BusyProcess>)>,
    /// Whether the last frame had room for a list. Only drawing knows that.
    pub is_in_sight: Cell<bool>,
}

struct Watch {
    times: ProcessTimes,
    /// The time of the sample at the last look.
    since: u64,
    gap: Duration,
}

impl Processes {
    /// Absent on a system whose processes cannot be listed.
    pub fn of(host: &Arc<Host>) -> Option<Self> {
        ProcessTimes::of(host.clone()).map(|_| Self {
            host: host.clone(),
            watch: None,
            lists: VecDeque::new(),
            is_in_sight: Cell::new(true),
        })
    }

    /// Makes a list if one is due, for the sample of this time.
    pub fn update(&mut self, at: u64) {
        if !self.is_in_sight.get() {
            self.watch = None;
            return;
        }
        let Some(watch) = &mut self.watch else {
            self.watch = ProcessTimes::of(self.host.clone()).map(|mut times| {
                times.look(0);
                Watch {
                    times,
                    since: at,
                    gap: FIRST_GAP,
                }
            });
            return;
        };
        if Duration::from_nanos(at.saturating_sub(watch.since)) < watch.gap {
            return;
        }
        let began = Instant::now();
        let list = watch.times.look(MAX_PROCESSES);
        // A look that was held up must not leave an old list on the screen for long.
        watch.gap = (began.elapsed() * COST_FACTOR).clamp(GAP, 7 * GAP);
        if self.lists.len() == MAX_LISTS {
            self.lists.pop_front();
        }
        self.lists.push_back((watch.since..at, list));
        watch.since = at;
    }

    /// The list for the shown interval, if one was made then.
    pub fn shown(&self, history: &History) -> Option<&[BusyProcess]> {
        let end = history.current_times().end;
        let found = self.lists.iter().find(|(times, _)| end <= times.end);
        let (_, list) = match found {
            Some(found) => Some(found).filter(|(times, _)| times.start < end)?,
            // The list for this time is not due yet, so the one before it stands.
            None => {
                let since = self.watch.as_ref()?.since;
                self.lists.back().filter(|(times, _)| times.end == since)?
            }
        };
        Some(list)
    }
}
