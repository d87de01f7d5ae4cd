//! Times each way to measure a region, in turns.

use std::ffi::{CStr, c_int};
use std::time::Instant;

use perf_event_open_sys::{self as sys, bindings, ioctls};

use crate::libraries::{c_counters, c_named, papi};

/// Software events, which every kernel has: as we name them, as PAPI does, and their configs.
pub const EVENTS: [(&str, &CStr, u64); 4] = [
    ("task-clock:u", c"perf::TASK-CLOCK", 1),
    ("page-faults:u", c"perf::PAGE-FAULTS", 2),
    ("minor-faults:u", c"perf::MINOR-FAULTS", 5),
    ("major-faults:u", c"perf::MAJOR-FAULTS", 6),
];
const ROUNDS: usize = 301;
const PAIRS_A_ROUND: u32 = 300;

/// Opens the first few events, and gives the nanoseconds of one start and stop.
type Rival = fn(usize) -> Result<f64, String>;

const RIVALS: [(&str, Rival); 7] = [
    ("two bare reads", bare),
    ("pmctop Counters", counters),
    ("pmctop named region", named),
    ("pmctop_counters, from C", c_counters),
    ("pmctop_thread, from C", c_named),
    ("reset, enable, read, read, disable", perf_cpp),
    ("PAPI_start, PAPI_stop", papi),
];

pub fn compare() {
    for count in [1, EVENTS.len()] {
        // Short interleaved rounds, with only one rival's events open at a time.
        let mut times = RIVALS.map(|_| Ok(Vec::new()));
        for turn in
            (0..ROUNDS).flat_map(|round| (0..RIVALS.len()).map(move |n| (round + n) % RIVALS.len()))
        {
            if let Ok(found) = &mut times[turn]
                && let Err(why) = RIVALS[turn].1(count).map(|time| found.push(time))
            {
                times[turn] = Err(why);
            }
        }
        let medians = times.map(|times: Result<Vec<f64>, String>| {
            times.map(|mut times| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1)
        });
        println!(
            "A start and a stop of {count} of the software events, median of {ROUNDS} rounds:"
        );
        let floor = medians[0].clone().unwrap();
        for ((name, _), median) in RIVALS.iter().zip(medians) {
            match median {
                Ok(nanos) => println!("  {name:36}{nanos:8.0} ns{:8.2} x bare", nanos / floor),
                Err(why) => println!("  {name:36}does not run here: {why}"),
            }
        }
    }
}

pub fn time(mut pair: impl FnMut()) -> f64 {
    (0..PAIRS_A_ROUND / 10).for_each(|_| pair());
    let start = Instant::now();
    (0..PAIRS_A_ROUND).for_each(|_| pair());
    start.elapsed().as_nanos() as f64 / f64::from(PAIRS_A_ROUND)
}

fn setup(count: usize) -> pmctop::Setup {
    EVENTS[..count]
        .iter()
        .fold(pmctop::Setup::new(), |setup, event| setup.events(event.0))
}

fn counters(count: usize) -> Result<f64, String> {
    let mut counters = setup(count).open().map_err(|error| error.to_string())?;
    Ok(time(|| {
        counters.start().unwrap();
        counters.stop().unwrap();
    }))
}

fn named(count: usize) -> Result<f64, String> {
    let mut thread = setup(count)
        .regions()
        .and_then(|all| all.thread())
        .map_err(|e| e.to_string())?;
    Ok(time(|| {
        thread.start(std::hint::black_box("parse")).unwrap();
        thread.stop(std::hint::black_box("parse")).unwrap();
    }))
}

/// A disabled group, its leader first.
struct Group(Vec<c_int>);

impl Group {
    fn open(count: usize) -> Result<Self, String> {
        let mut group = Self(Vec::new());
        for &(.., config) in &EVENTS[..count] {
            let mut attr = bindings::perf_event_attr::default();
            (attr.size, attr.type_, attr.config) = (size_of_val(&attr) as u32, 1, config);
            attr.read_format = u64::from(
                bindings::PERF_FORMAT_GROUP
                    | bindings::PERF_FORMAT_TOTAL_TIME_ENABLED
                    | bindings::PERF_FORMAT_TOTAL_TIME_RUNNING,
            );
            attr.set_disabled(group.0.is_empty().into());
            attr.set_exclude_kernel(1);
            // SAFETY: `attr` is initialised, and says its own size.
            match unsafe {
                sys::perf_event_open(&mut attr, 0, -1, *group.0.first().unwrap_or(&-1), 0)
            } {
                file @ 0.. => group.0.push(file),
                _ => return Err(std::io::Error::last_os_error().to_string()),
            }
        }
        Ok(group)
    }

    fn read(&self) {
        let mut words = [0u64; 3 + EVENTS.len()];
        assert!(
            // SAFETY: the kernel writes at most the array's size.
            unsafe { libc::read(self.0[0], words.as_mut_ptr().cast(), size_of_val(&words)) } > 0
        );
    }

    fn control(&self, request: unsafe fn(c_int, u32) -> c_int) {
        // SAFETY: the descriptor is open, and these requests take no pointer.
        assert_eq!(unsafe { request(self.0[0], 0) }, 0);
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        for &file in &self.0 {
            // SAFETY: nothing else has this descriptor.
            unsafe { libc::close(file) };
        }
    }
}

fn bare(count: usize) -> Result<f64, String> {
    let group = Group::open(count)?;
    group.control(ioctls::ENABLE);
    Ok(time(|| (0..2).for_each(|_| group.read())))
}

fn perf_cpp(count: usize) -> Result<f64, String> {
    let group = Group::open(count)?;
    Ok(time(|| {
        group.control(ioctls::RESET);
        group.control(ioctls::ENABLE);
        group.read();
        group.read();
        group.control(ioctls::DISABLE);
    }))
}
