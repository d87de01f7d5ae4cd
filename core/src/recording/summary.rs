//! Each value of a whole run, and how much it varied from interval to interval.

use std::collections::HashMap;
use std::sync::Arc;

use pmctop_catalog::definitions::ValueUnit;

use super::limits::MAX_CELLS;
use crate::derive::{Cell, Frame, Grouping, IntervalFrames, Layout, Row, RowId, Totals};
use crate::plan::{Column, Kind, Target};
use crate::sample::{Missing, Sample};
use crate::{Error, Result};

const MAX_VIEWS: usize = 128;
/// A command's ratios can all improve while it does more work, so these totals are given too.
const WORK: [&str; 3] = ["task_clock", "instructions", "cycles"];

/// Takes a run's samples, in bounded memory however long it is.
pub struct Summarizer {
    grouping: Grouping,
    frames: IntervalFrames,
    /// One for each set of columns, as a recording may change its view.
    views: Vec<View>,
    current: usize,
    /// How many values all views keep.
    cells: usize,
}

struct View {
    columns: Vec<String>,
    totals: Totals,
    /// For each row, one for each column.
    spreads: Vec<Vec<Moments>>,
    places: HashMap<RowId, usize>,
    /// The place of each row of the latest layout.
    latest: Option<(Arc<Layout>, Vec<usize>)>,
}

/// One value of one row.
#[derive(Clone, Debug)]
pub struct Summary {
    pub row: Row,
    /// For the rate of a count, the count's column with `/s` after its name.
    pub column: Column,
    /// From the counts of the whole run.
    pub cell: Cell,
    /// The standard deviation of its intervals, each weighed by its length.
    pub spread: Option<f64>,
    /// For how long it was counted.
    pub seconds: f64,
}

/// West's weighted form of Welford's running variance.
#[derive(Clone, Copy, Default)]
struct Moments {
    count: u64,
    weight: f64,
    mean: f64,
    squares: f64,
    extremes: Option<(f64, f64)>,
}

impl Moments {
    fn add(&mut self, value: f64, weight: f64) {
        (self.count, self.weight) = (self.count + 1, self.weight + weight);
        let distance = value - self.mean;
        self.mean += distance * (weight / self.weight);
        self.squares += weight * distance * (value - self.mean);
        let (least, most) = self.extremes.unwrap_or((value, value));
        self.extremes = Some((least.min(value), most.max(value)));
    }

    /// A total that grows with the run is larger than any interval's, and their spread says nothing of it.
    fn spread_around(&self, whole: f64) -> Option<f64> {
        let ((least, most), slack) = (self.extremes?, 1e-3 * whole.abs());
        let count = self.count as f64;
        let spread = (self.squares / self.weight * count / (count - 1.0)).sqrt();
        ((least - slack..=most + slack).contains(&whole) && spread.is_finite()).then_some(spread)
    }
}

impl Summarizer {
    pub fn new(grouping: Grouping) -> Self {
        Self {
            grouping,
            frames: IntervalFrames::new(grouping),
            views: Vec::new(),
            current: 0,
            cells: 0,
        }
    }

    /// Fails once there are more rows and views than can be kept.
    pub fn add(&mut self, sample: &Sample) -> Result<()> {
        match self.frames.frame_to(sample) {
            Some(frame) => self.cells += self.views[self.current].add(frame),
            None => self.current = self.view_of(sample),
        }
        if self.cells > MAX_CELLS || self.views.len() > MAX_VIEWS {
            let limits = format!("{MAX_CELLS} values and {MAX_VIEWS} views");
            return Err(Error::Recording(format!(
                "the limits of a summary are {limits}; choose fewer with -M or --by"
            )));
        }
        self.views[self.current].totals.add(sample);
        Ok(())
    }

    fn view_of(&mut self, sample: &Sample) -> usize {
        let plan = &sample.plan;
        let columns: Vec<_> = plan
            .columns
            .iter()
            .map(|column| format!("{:?} {}", column.kind, column.name))
            .collect();
        self.views
            .iter()
            .position(|view| view.columns == columns)
            .unwrap_or_else(|| {
                // A view holds on to a plan, whose text may be long.
                let text = plan
                    .columns
                    .iter()
                    .map(|column| column.about.len() + column.formula.len());
                self.cells += sample.totals.len()
                    + text
                        .chain(plan.notes.iter().map(String::len))
                        .sum::<usize>()
                        / 64;
                let (spreads, places, latest) = Default::default();
                self.views.push(View {
                    columns,
                    totals: Totals::new(self.grouping),
                    spreads,
                    places,
                    latest,
                });
                self.views.len() - 1
            })
    }

    /// Every shown value. One that several views have comes from the view that ran longest.
    pub fn finish(self) -> Vec<Summary> {
        let mut views: Vec<_> = self.views.into_iter().map(View::finish).collect();
        let seconds = |view: &[Summary]| view.first().map_or(0.0, |summary| summary.seconds);
        views.sort_by(|a, b| seconds(b).total_cmp(&seconds(a)));
        let mut seen = std::collections::HashSet::new();
        let is_new =
            |summary: &Summary| seen.insert((summary.row.id.clone(), summary.column.name.clone()));
        views.into_iter().flatten().filter(is_new).collect()
    }
}

/// For how long a frame was counted, as a value of its first row.
fn run_time(frame: &Frame) -> Option<Summary> {
    let column = Column {
        name: "seconds".to_owned(),
        kind: Kind::Metric,
        title: "Run time".to_owned(),
        about: String::new(),
        formula: String::new(),
        measure: ValueUnit::Seconds,
        range: [0.0, f64::MAX],
        uncertain: false,
        per_type: false,
        higher_is_better: false,
        is_of_one_type: false,
        bindings: Vec::new(),
        unavailable: None,
    };
    let cell = Cell {
        value: Ok(frame.seconds),
        partial: None,
        out_of_range: false,
        coverage: 1.0,
    };
    Some(Summary {
        row: frame.layout.rows.first()?.clone(),
        column,
        cell,
        spread: None,
        seconds: frame.seconds,
    })
}

impl View {
    /// Gives the number of values that are new.
    fn add(&mut self, frame: &Frame) -> usize {
        let known_rows = self.spreads.len();
        let (layout, columns) = (&frame.layout, &frame.plan().columns);
        self.latest
            .take_if(|(latest, _)| !Arc::ptr_eq(latest, layout));
        let place = |row: &Row| {
            *self.places.entry(row.id.clone()).or_insert_with(|| {
                self.spreads.push(vec![Moments::default(); columns.len()]);
                self.spreads.len() - 1
            })
        };
        let (_, places) = self
            .latest
            .get_or_insert_with(|| (layout.clone(), layout.rows.iter().map(place).collect()));
        for (row, &place) in places.iter().enumerate().filter(|_| frame.seconds > 0.0) {
            for ((moments, cell), column) in self.spreads[place]
                .iter_mut()
                .zip(frame.cells(row))
                .zip(columns)
            {
                let per = if column.kind == Kind::Metric {
                    1.0
                } else {
                    frame.seconds
                };
                cell.value
                    .into_iter()
                    .for_each(|value| moments.add(value / per, frame.seconds));
            }
        }
        (self.spreads.len() - known_rows) * columns.len()
    }

    fn finish(self) -> Vec<Summary> {
        let Some(frame) = self.totals.finish() else {
            return Vec::new();
        };
        let is_command = matches!(frame.plan().target, Target::Thread { .. });
        let mut summaries = Vec::from_iter(run_time(&frame).filter(|_| is_command));
        for (index, row) in frame.layout.rows.iter().enumerate() {
            let Some(&place) = self.places.get(&row.id) else {
                continue;
            };
            for ((column, &cell), moments) in frame
                .plan()
                .columns
                .iter()
                .zip(frame.cells(index))
                .zip(&self.spreads[place])
            {
                let is_work =
                    is_command && column.unavailable.is_none() && WORK.contains(&&*column.name);
                if !(column.is_shown() || is_work) || cell.value == Err(Missing::Elsewhere) {
                    continue;
                }
                let mut push = |column: Column, cell: Cell, spread| {
                    summaries.push(Summary {
                        row: row.clone(),
                        column,
                        cell,
                        spread,
                        seconds: frame.seconds,
                    });
                };
                let spread = |cell: Cell| moments.spread_around(cell.value.ok()?);
                if column.kind == Kind::Metric {
                    push(column.clone(), cell, spread(cell));
                    continue;
                }
                push(column.clone(), cell, None);
                let rate = Cell {
                    value: cell.value.map(|count| count / moments.weight),
                    ..cell
                };
                let measure = match column.measure {
                    ValueUnit::Joules => ValueUnit::Watts,
                    ValueUnit::Count => ValueUnit::PerSecond,
                    _ => ValueUnit::Ratio,
                };
                if moments.count > 0 && column.is_shown() {
                    push(
                        Column {
                            name: format!("{}/s", column.name),
                            measure,
                            ..column.clone()
                        },
                        rate,
                        spread(rate),
                    );
                }
            }
        }
        summaries
    }
}
