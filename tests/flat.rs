//! A monitor runs for months: samples allocate nothing, and view changes leave nothing behind.

#![allow(
    unsafe_code,
    clippy::unwrap_used,
    reason = "a counting allocator, and tests"
)]
#![cfg(target_os = "linux")]

mod common;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pmctop_core::catalog::Catalog;
use pmctop_core::derive::{Deriver, Grouping};
use pmctop_core::output::{Format, FrameWriter};
use pmctop_core::plan::{Request, Selection};
use pmctop_core::sample::Sample;
use pmctop_core::sampler::{Command, Sampler, Update};
use pmctop_core::source::demo::{Scene, Simulation};
use pmctop_core::source::{Choice, Clock, Host, Live, Source};

struct Counting;

thread_local! {
    /// This thread's allocations, and the bytes that it holds.
    static HEAP: Cell<(u64, i64)> = const { Cell::new((0, 0)) };
}

// SAFETY: it hands each call to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP.set((HEAP.get().0 + 1, HEAP.get().1 + layout.size() as i64));
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HEAP.set((HEAP.get().0, HEAP.get().1 - layout.size() as i64));
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Descriptors are the whole process's, so the tests take turns.
fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn descriptors() -> usize {
    std::fs::read_dir("/proc/self/fd").unwrap().count()
}

/// From samples to bytes, as `stat` has it.
struct Pipeline {
    deriver: Deriver,
    earlier: Option<Sample>,
    writers: Vec<Box<dyn FrameWriter>>,
    bytes: Vec<u8>,
}

impl Pipeline {
    fn new(grouping: Grouping, formats: &[Format]) -> Self {
        let writers = formats.iter().map(|format| format.writer()).collect();
        Self {
            deriver: Deriver::new(grouping),
            earlier: None,
            writers,
            bytes: Vec::with_capacity(1 << 20),
        }
    }

    fn take(&mut self, sample: &Sample) {
        if let Some(frame) = self
            .earlier
            .as_ref()
            .and_then(|earlier| self.deriver.derive(earlier, sample))
        {
            self.bytes.clear();
            self.writers
                .iter_mut()
                .for_each(|writer| writer.write(frame, &mut self.bytes));
        }
        self.earlier
            .get_or_insert_with(|| sample.clone())
            .copy_from(sample);
    }
}

fn simulated(family: &str, cpus: u32, clock: &Clock) -> Live {
    let catalog = Catalog::for_family(family).unwrap();
    let simulation =
        Simulation::new(&catalog, Some(cpus as _), Scene::Story, clock.clone()).unwrap();
    Live::new(
        Arc::new(Host::simulated(simulation)),
        Arc::new(catalog),
        Choice::Auto,
    )
}

/// This machine. The test for the virtual PMU runs these tests again, and chooses the source.
fn real() -> Live {
    let host = Host::detect().unwrap();
    let catalog = Catalog::for_cpu(&host.machine.identity);
    let choice = if std::env::var("PMCTOP_TEST_SOURCE").as_deref() == Ok("msr") {
        Choice::Msr
    } else {
        Choice::Auto
    };
    Live::new(Arc::new(host), Arc::new(catalog), choice)
}

fn request(view: &str) -> Request {
    Request {
        selection: Selection::view(view),
        ..Request::default()
    }
}

/// After a few to warm up, these samples must make no allocation and open no file. Gives the last frame's text.
fn assert_steady(
    source: &mut Live,
    request: &Request,
    mut pipeline: Pipeline,
    samples: u64,
    wait: impl Fn(),
) -> String {
    let mut sample = Sample::new(source.start(request).unwrap());
    let mut run = |count| {
        for _ in 0..count {
            wait();
            let (allocations, _) = HEAP.get();
            source.upkeep();
            source.sample(&mut sample).unwrap();
            // The make-believe hardware behind a simulated source may allocate, if it keeps nothing.
            if sample.plan.machine.simulated {
                HEAP.set((allocations, HEAP.get().1));
            }
            pipeline.take(&sample);
        }
    };
    run(10);
    let (files, heap) = (descriptors(), HEAP.get());
    run(samples);
    assert_eq!((HEAP.get(), descriptors()), (heap, files), "{request:?}");
    String::from_utf8(pipeline.bytes).unwrap()
}

fn to_csv_and_json() -> Pipeline {
    Pipeline::new(Grouping::Everywhere, &[Format::Csv, Format::Json])
}

#[test]
fn a_sample_allocates_nothing_on_its_way_to_csv_and_json() {
    let (_alone, clock) = (alone(), Clock::stepped());
    let mut texts = String::new();
    for (family, view) in [
        ("zen2", "overview"),
        ("haswell", "topdown"),
        ("alderlake", "overview"),
        ("zen4", "power"),
    ] {
        let wait = || clock.advance(Duration::from_millis(100));
        texts += &assert_steady(
            &mut simulated(family, 8, &clock),
            &request(view),
            to_csv_and_json(),
            30,
            wait,
        );
    }
    assert!(
        texts.contains(r#""missing":{"#),
        "reasons are on the path too"
    );
}

#[test]
fn a_real_sample_allocates_nothing_from_source_to_bytes() {
    let _alone = alone();
    // Long enough for the checks that come once a second.
    let wait = || std::thread::sleep(Duration::from_millis(40));
    let text = assert_steady(
        &mut real(),
        &Request::default(),
        to_csv_and_json(),
        30,
        wait,
    );
    assert!(text.contains(r#""busy":"#), "{text}");
}

#[test]
#[ignore = "long"]
fn long_a_million_samples_leave_memory_and_descriptors_flat() {
    let (_alone, clock) = (alone(), Clock::stepped());
    let request = Request {
        selection: Selection {
            metrics: vec!["ipc".into()],
            ..Selection::default()
        },
        ..Request::default()
    };
    let pipeline = Pipeline::new(
        Grouping::By(pmctop_core::derive::Level::Machine),
        &[Format::Csv],
    );
    // Eleven days of them, in which each counter wraps.
    let wait = || clock.advance(Duration::from_secs(1));
    let text = assert_steady(
        &mut simulated("k10", 1, &clock),
        &request,
        pipeline,
        1_000_000,
        wait,
    );
    assert!(
        text.ends_with("simulated,\n"),
        "the last frame has a remark: {text}"
    );
}

/// Goes round the requests on a sampler, with one frame of each. The last round must hold what an early one did.
fn assert_changes_leave_nothing(source: Live, requests: &[Request], changes: usize) {
    let sampler = Sampler::start(
        Box::new(source),
        requests[0].clone(),
        Duration::from_millis(1),
    )
    .unwrap();
    let (remote, mut pipeline) = (sampler.handle(), to_csv_and_json());
    let (mut done, mut held) = (0, Vec::with_capacity(2));
    let outcome = sampler.run(|update| {
        let Update::Sample(sample) = update else {
            panic!("{update:?}")
        };
        let is_frame = pipeline
            .earlier
            .as_ref()
            .is_some_and(|earlier| earlier.shares_plan_with(sample));
        pipeline.take(sample);
        if is_frame {
            if done == 4 * requests.len() || done == changes {
                held.push((HEAP.get().1, descriptors()));
            }
            done += 1;
            remote.send(Command::Request(requests[done % requests.len()].clone()));
        }
        if held.len() == 2 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    outcome.unwrap();
    // A text's buffer may grow once, for a longer remark. A leak of 16 bytes a change is more than that.
    assert!(
        held[1].0 - held[0].0 < 512 && held[1].1 == held[0].1,
        "bytes and descriptors: {held:?}"
    );
}

#[test]
fn real_view_changes_leave_memory_and_descriptors_flat() {
    let _alone = alone();
    assert_changes_leave_nothing(real(), &[Request::default(), request("system")], 48);
}

#[test]
#[ignore = "long"]
fn long_ten_thousand_view_changes_leave_memory_and_descriptors_flat() {
    let _alone = alone();
    assert_changes_leave_nothing(
        simulated("k10", 1, &Clock::real()),
        &["branches", "l2"].map(request),
        10_000,
    );
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_both_sources_stay_flat() {
    let _alone = alone();
    for source in ["perf", "msr"] {
        let rig = common::Rig::new("--cpu haswell --cores 1 --fault watchdog");
        let mut command = rig.script("$TESTS real_");
        command
            .env("TESTS", std::env::current_exe().unwrap())
            .env("PMCTOP_TEST_SOURCE", source);
        let output = command.output().unwrap();
        let text = common::stdout(&output);
        assert!(
            output.status.success() && text.contains(" 2 passed"),
            "{source}: {text}"
        );
        rig.assert_tidy();
    }
}
