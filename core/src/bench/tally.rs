//! Adds up the runs of one command.

use std::sync::Arc;

use pmctop_catalog::definitions::ValueUnit;

use super::turns::{fit_one_run, groups_of};
use crate::compare::{Measurement, RUN_TIME, Runs, Series};
use crate::derive::{Deriver, Frame, Grouping, Level, Totals};
use crate::plan::{Kind, Plan};
use crate::recording::Run;
use crate::sample::{Missing, Sample};

/// The name of the metric that is a run's user and system time.
pub const CPU_TIME: &str = "cpu_seconds";
pub const PEAK_MEMORY: &str = "peak_memory";
/// The metrics that need no counter.
pub const OWN_METRICS: [&str; 3] = [RUN_TIME, CPU_TIME, PEAK_MEMORY];

/// The mark of a value whose events took turns on the counters within a run.
pub const SCALED: char = '*';
/// The mark of a peak that may have been lower.
pub const AT_MOST: char = '<';
/// Below this coverage a value is marked. The kernel's two times may differ by a hair without any turns.
const WHOLE_RUN: f32 = 0.995;

const GROUPING: Grouping = Grouping::By(Level::Machine);

/// The measurements of one command.
pub struct Tally {
    pub command: String,
    pub runs: Runs,
    /// The seconds of each run.
    pub times: Vec<f64>,
    deriver: Deriver,
    latest: Option<Latest>,
}

/// Each group's readings from the last run that counted it, and how each column is taken from them.
struct Latest {
    start: Sample,
    end: Sample,
    /// For each group, the number of that run. Runs count from 1.
    counted_in: Vec<usize>,
    columns: Vec<ColumnTurns>,
}

struct ColumnTurns {
    groups: Vec<usize>,
    /// Its groups are rivals, so each of its values is put together from several runs.
    spans_runs: bool,
    /// The number of the run that gave its last value.
    taken_in: usize,
}

impl Latest {
    fn new(plan: &Arc<Plan>) -> Self {
        let columns = plan
            .columns
            .iter()
            .map(groups_of)
            .map(|groups| ColumnTurns {
                spans_runs: !fit_one_run(plan, &groups),
                groups,
                taken_in: 0,
            });
        Self {
            start: Sample::new(plan.clone()),
            end: Sample::new(plan.clone()),
            counted_in: vec![0; plan.groups.len()],
            columns: columns.collect(),
        }
    }

    fn take(&mut self, [start, end]: &[Sample; 2], resting: &[usize], number: usize) {
        let loss = end.tasks.loss_since(&start.tasks, 0);
        for (index, group) in start.plan.groups.iter().enumerate() {
            if resting.contains(&index) {
                continue;
            }
            self.counted_in[index] = number;
            for instance in 0..group.instances.len() {
                let reading = group.reading(instance);
                let totals = group.totals(instance);
                for (own, new) in [(&mut self.start, start), (&mut self.end, end)] {
                    own.at = new.at;
                    own.readings[reading] = new.readings[reading];
                    own.totals[totals.clone()].copy_from_slice(&new.totals[totals.clone()]);
                }
                let missing = &mut self.end.readings[reading].missing;
                *missing = missing.or(loss.map(Into::into));
            }
        }
    }

    /// Whether the run with this number has completed a new value of the column.
    fn completes(&mut self, column: usize, number: usize) -> bool {
        let column = &mut self.columns[column];
        let after = if column.spans_runs {
            column.taken_in
        } else {
            number - 1
        };
        let is_fresh = |&group: &usize| self.counted_in[group] > after;
        let is_complete = column.groups.iter().all(is_fresh);
        if is_complete {
            column.taken_in = number;
        }
        is_complete
    }
}

impl Tally {
    pub fn new(command: &str) -> Self {
        Self {
            command: command.to_owned(),
            runs: Runs::default(),
            times: Vec::new(),
            deriver: Deriver::new(GROUPING),
            latest: None,
        }
    }

    /// Takes a run, with the samples from its start to its end.
    pub fn add(&mut self, run: &Run, samples: &[Sample]) {
        self.times.push(run.seconds);
        self.add_usage(run);
        let Some(plan) = samples.first().map(|first| &first.plan) else {
            return;
        };
        self.latest.take_if(|latest| {
            let known = &latest.start.plan;
            !Arc::ptr_eq(known, plan)
                && (known.groups != plan.groups || known.columns != plan.columns)
        });
        let latest = self.latest.get_or_insert_with(|| Latest::new(plan));
        let number = self.times.len();
        match <&[Sample; 2]>::try_from(samples) {
            Ok(pair) if pair[0].shares_plan_with(&pair[1]) => {
                latest.take(pair, &run.resting, number);
                if let Some(frame) = self.deriver.derive(&latest.start, &latest.end) {
                    add_columns(&mut self.runs, frame, |column| {
                        latest.completes(column, number)
                    });
                }
            }
            // Only the whole machine is sampled in between, and then no group rests.
            _ => {
                let mut totals = Totals::new(GROUPING);
                samples.iter().for_each(|sample| totals.add(sample));
                if let Some(frame) = totals.finish() {
                    add_columns(&mut self.runs, &frame, |_| true);
                }
            }
        }
    }

    fn add_usage(&mut self, run: &Run) {
        let runs = &mut self.runs;
        runs.add(Measurement::plain(
            RUN_TIME,
            ValueUnit::Seconds,
            run.seconds,
        ));
        if let Some(seconds) = run.cpu_seconds {
            runs.add(Measurement::plain(CPU_TIME, ValueUnit::Seconds, seconds));
        }
        if let Some(bytes) = run.peak_memory {
            runs.add(Measurement {
                doubt: run.peak_is_bound.then_some(AT_MOST),
                ..Measurement::plain(PEAK_MEMORY, ValueUnit::Bytes, bytes as f64)
            });
        }
    }

    /// Its metrics in the order of the plan's columns, whichever turn first measured them.
    pub(super) fn in_order(&self) -> Vec<&Series> {
        let columns = self
            .latest
            .as_ref()
            .map(|latest| &latest.start.plan.columns);
        let mut all: Vec<_> = self.runs.series().iter().collect();
        all.sort_by_key(|series| {
            let of_any_type = series.metric.rsplit_once('/').map(|(name, _)| name);
            columns?.iter().position(|column| {
                column.name == series.metric || Some(&*column.name) == of_any_type
            })
        });
        all
    }
}

fn add_columns(runs: &mut Runs, frame: &Frame, mut is_new: impl FnMut(usize) -> bool) {
    let columns = &frame.plan().columns;
    for (index, column) in columns.iter().enumerate() {
        // A name must mean one thing. Our own metrics come first, and then the metrics before the counts.
        let is_taken = OWN_METRICS.contains(&&*column.name)
            || column.kind != Kind::Metric
                && columns[..index]
                    .iter()
                    .any(|other| other.name == column.name);
        if !is_new(index) || is_taken {
            continue;
        }
        for mut measurement in Measurement::of_column(frame, index) {
            if measurement.value == Err(Missing::NotOnThisType) {
                continue;
            }
            if measurement.value.is_ok() && measurement.coverage < WHOLE_RUN {
                measurement.doubt.get_or_insert(SCALED);
            }
            runs.add(measurement);
        }
    }
}
