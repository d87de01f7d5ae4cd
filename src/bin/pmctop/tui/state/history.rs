//! The samples of the whole run in bounded memory, and the cursor that says which interval is shown.
//!
//! Totals are running, so dropping a sample joins two intervals and loses no count. When memory is
//! full, the intervals that are shortest for their distance from the cursor and from now are joined.

use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;
use pmctop_core::sample::Sample;

use super::table_index::{Moments, ShownFrame, TableIndex};

const MAX_BYTES: usize = 48 << 20;
const MAX_SAMPLES: usize = 2048;
/// However large a sample is, this many are kept.
const MIN_SAMPLES: usize = 16;

struct Entry {
    sample: Sample,
    /// What charts show of the interval that ends here, row after row; none at the start of a plan.
    values: Option<(Rc<TableIndex>, Box<[f32]>)>,
}

/// One interval of one cell.
#[derive(Clone, Copy)]
pub struct Point {
    pub from: u64,
    pub to: u64,
    pub value: Option<f32>,
}

#[derive(Default)]
pub struct History {
    entries: Vec<Entry>,
    /// No less than the entries take. It is worked out exactly only when it passes the limit.
    bytes: usize,
    /// The end of the shown interval, on the source's clock; none to follow the newest.
    cursor: Option<u64>,
    shown: Option<(Range<u64>, ShownFrame)>,
    /// Each keeps its layout, so that the past and the present may have different plans.
    present: Moments,
    past: Moments,
}

impl History {
    /// Adds samples among the others, unless they are there. They come in the order of time.
    pub fn insert(&mut self, samples: impl IntoIterator<Item = Sample>) {
        let mut changed = Vec::new();
        for sample in samples {
            if !self.has(sample.at) {
                changed.push(sample.at);
                self.entries.insert(
                    self.index_of(sample.at),
                    Entry {
                        sample,
                        values: None,
                    },
                );
            }
        }
        let indexes = changed
            .into_iter()
            .map(|at| self.index_of(at))
            .flat_map(|index| [index, index + 1]);
        let indexes: Vec<_> = indexes
            .dedup()
            .filter(|&index| index < self.entries.len())
            .collect();
        for index in indexes {
            if let Some(moment) = self.renew(index).filter(|_| self.cursor.is_none()) {
                self.shown = Some((
                    self.entries[index - 1].sample.at..self.entries[index].sample.at,
                    moment,
                ));
            }
        }
        self.trim(MAX_SAMPLES);
    }

    pub fn has(&self, at: u64) -> bool {
        self.entries
            .get(self.index_of(at))
            .is_some_and(|entry| entry.sample.at == at)
    }

    /// Works out the values of an entry whose interval is new or has changed.
    fn renew(&mut self, index: usize) -> Option<ShownFrame> {
        let moment = self.moment_at(index);
        self.entries[index].values = moment.as_ref().map(values_of);
        self.bytes += self.bytes_at(index);
        moment
    }

    fn bytes_at(&self, index: usize) -> usize {
        let Entry { sample, values } = &self.entries[index];
        let raw = size_of_val(&sample.totals[..]) + size_of_val(&sample.readings[..]);
        // The first sample of a plan answers for the plan too, and the first interval of a sheet for that.
        let Some((table_index, values)) = values else {
            return 3 * raw;
        };
        let is_shared = self.entries[index - 1]
            .values
            .as_ref()
            .is_some_and(|earlier| Rc::ptr_eq(&earlier.0, table_index));
        raw + size_of_val(&**values) + if is_shared { 0 } else { table_index.bytes() }
    }

    fn is_too_large(&mut self) -> bool {
        if self.bytes > MAX_BYTES {
            self.bytes = (0..self.entries.len())
                .map(|index| self.bytes_at(index))
                .sum();
        }
        self.bytes > MAX_BYTES && self.entries.len() > MIN_SAMPLES
    }

    fn trim(&mut self, most: usize) {
        while self.entries.len() > most || self.is_too_large() {
            // A join costs as much as a new interval however many it takes in, so it had best take several.
            // Where plans change so often that little can be joined, the oldest goes.
            let dropped = [3, 1]
                .into_iter()
                .find_map(|count| self.least_missed(count))
                .unwrap_or(0..1);
            let index = dropped.start;
            self.entries.drain(dropped);
            self.renew(index);
        }
    }

    /// The run of samples within one plan whose intervals are shortest for their distance, if any is far enough.
    fn least_missed(&self, count: usize) -> Option<Range<usize>> {
        let now = self.span().end;
        let cursor = self.cursor.unwrap_or(now);
        let loss = |around: &[Entry]| {
            let [from, first, last, to] =
                [0, 1, count, count + 1].map(|index| around[index].sample.at);
            let distance = cursor.abs_diff(cursor.clamp(first, last)).min(now - last);
            let is_inside = around[1..].iter().all(|entry| entry.values.is_some());
            (is_inside && to - from < distance).then(|| (to - from) as f64 / distance as f64)
        };
        let losses = (1..)
            .zip(self.entries.windows(count + 2))
            .filter_map(|(index, around)| Some((index, loss(around)?)));
        losses
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(index, _)| index..index + count)
    }

    fn moment_at(&mut self, index: usize) -> Option<ShownFrame> {
        let (earlier, later) = (
            &self.entries[index.checked_sub(1)?].sample,
            &self.entries[index].sample,
        );
        let is_present = self.entries.last()?.sample.shares_plan_with(later);
        if is_present {
            &mut self.present
        } else {
            &mut self.past
        }
        .between(earlier, later)
    }

    pub fn samples(&self) -> impl DoubleEndedIterator<Item = &Sample> + ExactSizeIterator {
        self.entries.iter().map(|entry| &entry.sample)
    }

    /// The samples from one time to another, with both ends.
    pub fn samples_in(&self, times: Range<u64>) -> impl DoubleEndedIterator<Item = &Sample> {
        self.samples()
            .filter(move |sample| (times.start..=times.end).contains(&sample.at))
    }

    /// From the first sample to the last.
    pub fn span(&self) -> Range<u64> {
        let at = |entry: Option<&Entry>| entry.map_or(0, |entry| entry.sample.at);
        at(self.entries.first())..at(self.entries.last())
    }

    pub fn shown(&self) -> Option<&ShownFrame> {
        self.shown.as_ref().map(|(_, moment)| moment)
    }

    pub fn shown_times(&self) -> Range<u64> {
        self.shown.as_ref().map_or(0..0, |(times, _)| times.clone())
    }

    pub fn is_following(&self) -> bool {
        self.cursor.is_none()
    }

    pub fn follow(&mut self) {
        self.seek(u64::MAX);
        self.cursor = None;
    }

    /// Stays on the interval that holds a time, or on the nearest.
    pub fn seek(&mut self, at: u64) {
        let first = self.index_of(at);
        let later = (first..self.entries.len()).chain((0..first).rev());
        self.show(
            later
                .into_iter()
                .find(|&index| self.entries[index].values.is_some()),
        );
    }

    /// Moves by whole intervals, and stays there.
    pub fn step(&mut self, by: isize) {
        let (here, count) = (self.index_of(self.shown_times().end), by.unsigned_abs());
        let has_values = |&index: &usize| self.entries[index].values.is_some();
        self.show(match by {
            ..0 => (0..here).rev().filter(has_values).take(count).last(),
            _ => (here..self.entries.len())
                .filter(has_values)
                .take(count + 1)
                .last(),
        });
    }

    fn index_of(&self, at: u64) -> usize {
        self.entries.partition_point(|entry| entry.sample.at < at)
    }

    fn show(&mut self, index: Option<usize>) {
        if let Some((index, moment)) = index.and_then(|index| Some((index, self.moment_at(index)?)))
        {
            self.shown = Some((
                self.entries[index - 1].sample.at..self.entries[index].sample.at,
                moment,
            ));
        }
        self.cursor = self.shown.as_ref().map(|(times, _)| times.end);
    }

    /// A cell's intervals from the one that holds `until` backwards, through every plan.
    pub fn series<'a>(
        &'a self,
        table_index: &'a TableIndex,
        row: usize,
        column: usize,
        until: u64,
    ) -> impl Iterator<Item = Point> + 'a {
        let mut known = (table_index, Some(row * table_index.columns.len() + column));
        let end = (self.index_of(until) + 1).min(self.entries.len());
        self.entries[..end]
            .windows(2)
            .rev()
            .filter_map(move |pair| {
                let (other, values) = pair[1].values.as_ref()?;
                if !std::ptr::eq(known.0, &**other) {
                    let place = other
                        .find_row(&table_index.row(row).label)
                        .zip(other.find_column(&table_index.column(column).name));
                    // The total of some processes is not the machine's.
                    let place = place
                        .filter(|_| other.layout.plan.target == table_index.layout.plan.target);
                    known = (
                        other,
                        place.map(|(row, column)| row * other.columns.len() + column),
                    );
                }
                let value = known
                    .1
                    .map(|place| values[place])
                    .filter(|value| value.is_finite());
                Some(Point {
                    from: pair[0].sample.at,
                    to: pair[1].sample.at,
                    value,
                })
            })
    }

    /// Each change of view or of a control, since a time, the newest first.
    pub fn marks(&self, since: u64) -> impl Iterator<Item = (u64, String)> {
        self.entries[self.index_of(since).saturating_sub(1)..]
            .windows(2)
            .rev()
            .flat_map(|pair| {
                let (earlier, later) = (&pair[0].sample, &pair[1].sample);
                let controls = later.changes_since(earlier).iter().rev().map(|change| {
                    let ago = later
                        .unix_nanos
                        .saturating_sub(change.unix_nanos)
                        .max(0)
                        .unsigned_abs();
                    (
                        later.at.saturating_sub(ago).max(earlier.at),
                        format!("{}={}", change.control, change.value),
                    )
                });
                let is_new_view =
                    !earlier.shares_plan_with(later) && earlier.plan.view != later.plan.view;
                controls.chain(is_new_view.then(|| {
                    (
                        later.at,
                        later.plan.view_name().unwrap_or("columns").to_owned(),
                    )
                }))
            })
    }
}

fn values_of(moment: &ShownFrame) -> (Rc<TableIndex>, Box<[f32]>) {
    let (rows, columns) = (
        moment.table_index.layout.rows.len(),
        moment.table_index.columns.len(),
    );
    let mut values = Vec::with_capacity(rows * columns);
    for row in 0..rows {
        values.extend((0..columns).map(|column| {
            moment
                .comparable(row, column)
                .map_or(f32::NAN, |value| value as f32)
        }));
    }
    (moment.table_index.clone(), values.into())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::time::Duration;

    use pmctop_core::catalog::Catalog;
    use pmctop_core::plan::{Request, Selection};
    use pmctop_core::source::demo::{Scene, Simulation};
    use pmctop_core::source::{Choice, Clock, Host, Live, Source};

    use super::*;

    const SECOND: u64 = 1_000_000_000;

    /// A sample each second, with each list of events in turn for so many intervals.
    fn run(parts: &[(&str, usize)]) -> Vec<Sample> {
        let (catalog, clock) = (Catalog::for_family("zen2").unwrap(), Clock::stepped());
        let host = Host::simulated(
            Simulation::new(&catalog, Some(1), Scene::Story, clock.clone()).unwrap(),
        );
        let (mut source, mut samples) = (
            Live::new(Arc::new(host), Arc::new(catalog), Choice::Auto),
            Vec::new(),
        );
        for &(events, intervals) in parts {
            let selection = Selection {
                events: vec![events.to_owned()],
                ..Selection::default()
            };
            let mut sample = Sample::new(
                source
                    .start(&Request {
                        selection,
                        ..Request::default()
                    })
                    .unwrap(),
            );
            for _ in 0..=intervals {
                source.sample(&mut sample).unwrap();
                samples.push(sample.clone());
                clock.advance(Duration::from_secs(1));
            }
        }
        samples
    }

    fn points(history: &History) -> Vec<Point> {
        history
            .series(&history.shown().unwrap().table_index, 0, 0, u64::MAX)
            .collect()
    }

    #[test]
    fn a_full_history_keeps_the_whole_run_every_count_and_the_paused_interval() {
        let (samples, mut history) = (run(&[("instructions", 400)]), History::default());
        for (number, sample) in samples.iter().enumerate() {
            history.insert([sample.clone()]);
            history.trim(60);
            if number == 100 {
                history.step(0);
            }
        }
        // Of 401 samples, 114 joins drop three each.
        assert_eq!(
            (history.samples().count(), history.span()),
            (59, 0..400 * SECOND)
        );
        let counted = |point: &Point| {
            f64::from(point.value.unwrap()) * ((point.to - point.from) / SECOND) as f64
        };
        let (sum, whole) = (
            points(&history).iter().map(counted).sum::<f64>(),
            samples[400].totals[0] - samples[0].totals[0],
        );
        assert!(
            (sum / whole as f64 - 1.0).abs() < 1e-6,
            "{sum} against {whole}"
        );
        assert_eq!(history.shown_times(), 99 * SECOND..100 * SECOND);
        history.step(-1);
        assert_eq!(history.shown_times(), 98 * SECOND..99 * SECOND);
        history.follow();
        assert_eq!(history.shown_times(), 399 * SECOND..400 * SECOND);
    }

    #[test]
    fn large_samples_are_joined_to_fit_the_memory() {
        let (mut history, mut sample) = (History::default(), run(&[("instructions", 0)]).remove(0));
        sample.totals.resize((1 << 20) / size_of::<u64>(), 0);
        for second in 0..200 {
            history.insert([Sample {
                at: second * SECOND,
                ..sample.clone()
            }]);
            assert!(history.samples().len() < MAX_BYTES >> 20);
        }
        assert!(history.samples().len() > 40 && history.span() == (0..199 * SECOND));
    }

    #[test]
    fn samples_put_among_others_split_their_interval() {
        let samples = run(&[("instructions", 6)]);
        let (mut in_order, mut mixed) = (History::default(), History::default());
        samples
            .iter()
            .for_each(|sample| in_order.insert([sample.clone()]));
        for numbers in [&[0, 3, 6][..], &[1, 2, 3, 4], &[5, 6]] {
            mixed.insert(numbers.iter().map(|&number| samples[number].clone()));
        }
        let values = |history| {
            points(history)
                .iter()
                .map(|point| (point.from, point.value))
                .collect_vec()
        };
        assert_eq!(
            (values(&mixed).len(), values(&mixed)),
            (6, values(&in_order))
        );
    }

    #[test]
    fn no_interval_crosses_a_plan_and_a_column_that_was_not_counted_is_a_gap() {
        let mut history = History::default();
        history.insert(run(&[
            ("cycles,instructions", 1),
            ("cycles", 1),
            ("instructions", 1),
        ]));
        let found: Vec<_> = points(&history)
            .iter()
            .map(|point| (point.from / SECOND, point.value.is_some()))
            .collect();
        assert_eq!(found, [(4, true), (2, false), (0, true)]);
        history.step(-1);
        assert_eq!(
            history.shown().unwrap().table_index.column(0).name,
            "cycles"
        );
    }
}
