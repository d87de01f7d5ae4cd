//! Keeps every run in a recording, and reads such a file as a baseline.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use pmctop_catalog::name::excerpt;

use super::Tally;
use crate::plan::Plan;
use crate::recording::{Ending, Recording, Run, Writer};
use crate::sample::Sample;
use crate::{Error, Result};

/// What may change a benchmark's results beside its commands, by name.
pub type Settings = BTreeMap<String, String>;

/// The setting that says whose work is in the counts.
const COUNTED: &str = "what is counted";

/// The settings that a plan knows.
pub fn settings_of(plan: &Plan) -> Settings {
    let machine = &plan.machine;
    let identity = &machine.identity;
    let counted = if machine.simulated {
        "a simulation"
    } else if !plan.target.is_task() {
        "the whole machine"
    } else if plan.is_user_only() {
        "the command in user mode"
    } else {
        "the command"
    };
    let cpu = format!(
        "{}, family {:#x}, model {:#x}",
        identity.brand, identity.family, identity.model
    );
    let settings = [
        ("the CPU", cpu),
        ("the number of CPUs", machine.online().count().to_string()),
        ("the source", plan.source.clone()),
        (COUNTED, counted.to_owned()),
    ];
    settings
        .map(|(name, value)| (name.to_owned(), value))
        .into()
}

/// Collects a recording in memory, so that no write disturbs a run, and a failure spoils no older file.
pub struct Saver {
    writer: Option<Writer<Vec<u8>>>,
    /// They go out with the first run.
    settings: Settings,
}

impl Saver {
    pub fn new(settings: Settings) -> Self {
        Self {
            writer: None,
            settings,
        }
    }

    pub fn add(&mut self, run: &Run, samples: &[Sample]) -> io::Result<()> {
        let Some(first) = samples.first() else {
            return Ok(());
        };
        let writer = match &mut self.writer {
            Some(writer) => writer,
            none => none.insert(Writer::with_end(Vec::new(), &first.plan)?),
        };
        // Counts begin anew with each run. No difference crosses a plan, so each run gets one of its own.
        let own_plan = Arc::new(Plan::clone(&first.plan));
        for sample in samples {
            let mut sample = sample.clone();
            if sample.shares_plan_with(first) {
                sample.plan = own_plan.clone();
            }
            writer.write(&sample)?;
        }
        writer.end_run(&Run {
            settings: std::mem::take(&mut self.settings),
            ..run.clone()
        })
    }

    /// The bytes of the file.
    pub fn finish(self) -> io::Result<Vec<u8>> {
        let mut writer = self.writer.ok_or(io::ErrorKind::InvalidInput)?;
        writer.finish(None)?;
        Ok(writer.into_inner())
    }
}

/// The runs of an earlier benchmark.
pub struct Baseline {
    /// One for each of its commands.
    pub tallies: Vec<Tally>,
    pub settings: Settings,
}

impl Baseline {
    pub fn open(path: &Path) -> Result<Self> {
        Self::of(Recording::open(path)?)
    }

    pub fn of(mut recording: Recording) -> Result<Self> {
        let name = recording.name().to_owned();
        let refuse = |why: &str| Error::Recording(format!("{name} {why}"));
        if let Some(damage) = recording.damage() {
            return Err(Error::Recording(damage.to_string()));
        }
        if recording.ending() == Ending::CutShort {
            return Err(refuse("was cut short, so it lacks some of its runs"));
        }
        let mut tallies = BTreeMap::new();
        let mut settings = Settings::new();
        for (mut run, numbers) in recording.runs()? {
            let samples = numbers.map(|number| recording.sample(number).cloned());
            let samples: Vec<_> = samples.collect::<Result<_>>()?;
            settings.append(&mut run.settings);
            let tally = tallies.entry(run.index);
            tally
                .or_insert_with(|| Tally::new(&run.command))
                .add(&run, &samples);
        }
        if tallies.is_empty() {
            return Err(refuse(
                "has no runs; a baseline is what `bench --save` writes",
            ));
        }
        if !tallies.keys().copied().eq(0..tallies.len()) {
            return Err(refuse("lacks the runs of one of its commands"));
        }
        Ok(Self {
            tallies: tallies.into_values().collect(),
            settings,
        })
    }

    /// Whether its counts are of the same work as those that are made with these settings.
    pub(super) fn counts_the_same(&self, now: &Settings) -> bool {
        self.settings.get(COUNTED) == now.get(COUNTED)
    }

    /// A sentence on each setting that has changed. One that either side does not know is passed over.
    pub fn differences(&self, now: &Settings) -> Vec<String> {
        let mut differences = Vec::new();
        for (name, then) in &self.settings {
            if let Some(now) = now.get(name).filter(|now| *now != then) {
                differences.push(format!(
                    "{name} differs: it is `{}`, and was `{}` in the baseline",
                    excerpt(now),
                    excerpt(then)
                ));
            }
        }
        differences
    }
}
