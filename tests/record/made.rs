//! Samples and recordings for the tests, from a simulation on a stepped clock.

use std::io::Cursor;
use std::sync::Arc;
use std::time::Duration;

use pmctop_core::catalog::Catalog;
use pmctop_core::derive::{Deriver, Grouping};
use pmctop_core::output::Format;
use pmctop_core::plan::{MachineCatalog, PmuInstance, Request, Selection, Target};
use pmctop_core::recording::{Recording, Writer};
use pmctop_core::sample::{Reading, Sample};
use pmctop_core::source::demo::{Scene, Simulation};
use pmctop_core::source::{Choice, Clock, Host, Live, Source};
use pmctop_core::tasks::{LeftOut, Task, TaskKind, Tasks};
use proptest::test_runner::{Config, RngSeed};

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Config::default()
    }
}

pub struct Demo {
    source: Live,
    clock: Clock,
    pub views: Vec<String>,
}

impl Demo {
    pub fn new(family: &str, cpus: Option<u32>) -> Self {
        let (catalog, clock) = (
            Arc::new(Catalog::for_family(family).unwrap()),
            Clock::stepped(),
        );
        let simulation = Simulation::new(&catalog, cpus, Scene::Story, clock.clone()).unwrap();
        let host = Arc::new(Host::simulated(simulation));
        let views = MachineCatalog::new(&catalog, &host.machine, None).offered_views();
        let views = views.into_iter().map(|view| view.name).collect();
        Self {
            source: Live::new(host, catalog, Choice::Auto),
            clock,
            views,
        }
    }

    /// Samples of a new plan, 100 ms apart.
    pub fn take(&mut self, selection: Selection, count: usize) -> Vec<Sample> {
        let plan = self
            .source
            .start(&Request {
                selection,
                ..Request::default()
            })
            .unwrap();
        let one = |_| {
            for _ in 0..10 {
                self.clock.advance(Duration::from_millis(10));
                self.source.upkeep();
            }
            let mut sample = Sample::new(plan.clone());
            self.source.sample(&mut sample).unwrap();
            sample.unix_nanos = 1_800_000_000_000_000_000 + sample.at as i64;
            sample
        };
        (0..count).map(one).collect()
    }
}

/// The file, and its length after the header and after each sample.
pub fn write(samples: &[Sample]) -> (Vec<u8>, Vec<usize>) {
    let mut writer = Writer::new(Vec::new(), samples.iter().map(|sample| &*sample.plan)).unwrap();
    let mut ends = vec![writer.bytes() as usize];
    for sample in samples {
        writer.write(sample).unwrap();
        ends.push(writer.bytes() as usize);
    }
    (writer.into_inner(), ends)
}

pub fn open(bytes: &[u8]) -> pmctop::Result<Recording> {
    Recording::new(Cursor::new(bytes.to_vec()), "test.pmc")
}

pub fn read_all(recording: &mut Recording) -> pmctop::Result<Vec<Sample>> {
    (0..recording.len())
        .map(|number| recording.sample(number).cloned())
        .collect()
}

/// Every frame at every level.
pub fn printed(samples: &[Sample], format: Format) -> String {
    let (mut deriver, mut writer, mut out) = (
        Deriver::new(Grouping::Everywhere),
        format.writer(),
        Vec::new(),
    );
    for pair in samples.windows(2) {
        deriver
            .derive(&pair[0], &pair[1])
            .into_iter()
            .for_each(|frame| writer.write(frame, &mut out));
    }
    writer.finish(&mut out);
    String::from_utf8(out).unwrap()
}

#[track_caller]
pub fn assert_same(found: &Sample, expected: &Sample) {
    assert_eq!(
        (found.unix_nanos, found.at, &found.changes),
        (expected.unix_nanos, expected.at, &expected.changes)
    );
    assert_eq!(found.tasks, expected.tasks);
    assert_eq!(
        (&found.readings, &found.totals),
        (&expected.readings, &expected.totals)
    );
}

/// Samples in which one slot holds these cgroups in turn, and counts 1,000 cycles in each second.
pub fn of_cgroups(names: &[Option<&str>]) -> Vec<Sample> {
    let selection = Selection {
        events: vec!["cycles".to_owned()],
        ..Selection::default()
    };
    let mut plan = (*Demo::new("zen2", Some(2)).take(selection, 1)[0].plan).clone();
    plan.target = Target::busiest(TaskKind::Cgroup, None);
    plan.groups[0].instances = vec![PmuInstance::TASK];
    let like = Sample::new(Arc::new(plan));
    let sample = |(name, second): (&Option<&str>, u64)| {
        let task = name.map(|name| Task {
            id: name.len() as u32,
            name: name.to_owned(),
            ..Task::default()
        });
        let tasks = Tasks {
            slots: [task].into(),
            left_out: Some(LeftOut {
                tasks: 3,
                cpus: 0.3,
            }),
            ..Tasks::default()
        };
        let at = 1_000_000_000 * second;
        Sample {
            at,
            readings: vec![Reading::continuous(at, 0)],
            totals: vec![1000 * second],
            tasks,
            ..like.clone()
        }
    };
    names.iter().zip(0..).map(sample).collect()
}
