//! Each value of a whole run, and how much it varied from interval to interval.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use pmctop_catalog::definitions::ValueUnit;
use pmctop_catalog::name::same;
use pmctop_catalog::program::Scaling;

use super::limits::MAX_CELLS;
use crate::derive::{
    Cell, ChangedControls, Frame, Grouping, IntervalFrames, Layout, Row, RowId, Totals,
};
use crate::plan::{Column, Kind, Plan};
use crate::sample::{Missing, Sample};
use crate::{Error, Result};

const MAX_VIEWS: usize = 128;
/// About how much memory one kept value takes, so that text can count against the limit on values.
const BYTES_PER_CELL: usize = 64;

/// Takes a run's samples, in bounded memory however long it is.
pub struct Summarizer {
    grouping: Grouping,
    frames: IntervalFrames,
    /// One for each set of columns, as a recording may change its view.
    views: Vec<View>,
    current: usize,
    /// How many values all views keep.
    cells: usize,
    controls: ChangedControls,
}

struct View {
    columns: Vec<String>,
    totals: Totals,
    /// For each row, one for each column.
    spreads: Vec<Vec<Moments>>,
    /// Each row's index in `spreads`.
    places: HashMap<RowId, usize>,
    /// The latest layout, and the place of each of its rows.
    latest: Option<(Arc<Layout>, Vec<usize>)>,
}

/// What decides how long a run lasts, and so which of its values compare with another run's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    /// One command, from start to end. Its totals are the cost of its work.
    Command,
    /// However long the user chose to record. Its totals depend on that choice.
    Chosen,
}

/// How a value depends on time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    /// It grows with the run.
    Total,
    /// It is an amount for each second, so it rises when the same work takes less time.
    Rate,
    /// It does neither.
    Ratio,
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
    /// In place of that for a function or a line: half its 95% confidence interval.
    pub margin: Option<f64>,
    /// For a count of a function or a line: its share among those rows.
    pub share: Option<f64>,
    /// For how long it was counted.
    pub seconds: f64,
    pub quantity: Quantity,
    /// It is the total or the rate of an event that counts nanoseconds.
    pub counts_nanoseconds: bool,
}

/// West's weighted form of Welford's running variance.
#[derive(Clone, Copy, Default)]
struct Moments {
    count: u64,
    weight: f64,
    mean: f64,
    squares: f64,
    least: f64,
    most: f64,
}

impl Moments {
    fn add(&mut self, value: f64, weight: f64) {
        if self.count == 0 {
            self.least = value;
            self.most = value;
        }
        self.least = self.least.min(value);
        self.most = self.most.max(value);
        self.count += 1;
        self.weight += weight;
        let distance = value - self.mean;
        self.mean += distance * (weight / self.weight);
        self.squares += weight * distance * (value - self.mean);
    }

    /// The standard deviation of the intervals, if it says anything about the whole run's value.
    fn spread_around(&self, whole: &Cell) -> Option<f64> {
        let whole = whole.value.ok()?;
        let slack = 1e-3 * whole.abs();
        // A value that lies outside those of all its intervals is no mean of them.
        if self.count < 2 || whole < self.least - slack || whole > self.most + slack {
            return None;
        }
        let count = self.count as f64;
        let spread = (self.squares / self.weight * count / (count - 1.0)).sqrt();
        spread.is_finite().then_some(spread)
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
            controls: ChangedControls::default(),
        }
    }

    /// Fails once there are more rows and views than can be kept.
    pub fn add(&mut self, sample: &Sample) -> Result<()> {
        match self.frames.frame_to(sample) {
            Some(frame) => {
                self.cells += self.views[self.current].add(frame);
                self.controls.include(frame.controls.list());
            }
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

    /// The index of the view with this sample's columns, which is added if it is new.
    fn view_of(&mut self, sample: &Sample) -> usize {
        let plan = &sample.plan;
        let columns = plan.columns.iter();
        let columns: Vec<_> = columns
            .map(|column| format!("{:?} {}", column.kind, column.name))
            .collect();
        if let Some(known) = self.views.iter().position(|view| view.columns == columns) {
            return known;
        }
        // A view holds on to a sample, and to a plan whose text may be long.
        self.cells += sample.totals.len() + text_bytes(plan) / BYTES_PER_CELL;
        self.views.push(View {
            columns,
            totals: Totals::new(self.grouping),
            spreads: Vec::new(),
            places: HashMap::new(),
            latest: None,
        });
        self.views.len() - 1
    }

    /// The controls that were changed in any part of the run.
    pub fn controls(&self) -> &ChangedControls {
        &self.controls
    }

    /// Every shown value, and the totals behind them. One that several views have comes from the view that ran longest.
    pub fn finish(self, span: Span) -> Vec<Summary> {
        let mut views: Vec<_> = self
            .views
            .into_iter()
            .map(|view| view.finish(span))
            .collect();
        let seconds = |view: &[Summary]| view.first().map_or(0.0, |summary| summary.seconds);
        views.sort_by(|a, b| seconds(b).total_cmp(&seconds(a)));
        let mut seen = HashSet::new();
        let mut summaries: Vec<_> = views.into_iter().flatten().collect();
        summaries
            .retain(|summary| seen.insert((summary.row.id.clone(), summary.column.name.clone())));
        summaries
    }
}

fn text_bytes(plan: &Plan) -> usize {
    let of_columns = plan
        .columns
        .iter()
        .map(|column| column.about.len() + column.formula.len());
    of_columns.chain(plan.notes.iter().map(String::len)).sum()
}

impl View {
    /// Gives the number of values that are new.
    fn add(&mut self, frame: &Frame) -> usize {
        let known_rows = self.spreads.len();
        let layout = &frame.layout;
        let columns = &frame.plan().columns;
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
        if frame.seconds > 0.0 {
            for (row, &place) in places.iter().enumerate() {
                add_row(&mut self.spreads[place], frame, row);
            }
        }
        (self.spreads.len() - known_rows) * columns.len()
    }

    fn finish(self, span: Span) -> Vec<Summary> {
        let Some(frame) = self.totals.finish() else {
            return Vec::new();
        };
        let plan = frame.plan();
        let mut summaries = Vec::new();
        if span == Span::Command {
            summaries.extend(run_time(&frame));
        }
        let wanted: Vec<_> = (0..plan.columns.len())
            .filter(|&index| is_wanted(plan, &plan.columns[index], span))
            .collect();
        for (row_index, row) in frame.layout.rows.iter().enumerate() {
            let Some(&place) = self.places.get(&row.id) else {
                continue;
            };
            for &index in &wanted {
                let column = &plan.columns[index];
                let cell = frame.cells(row_index)[index];
                let moments = &self.spreads[place][index];
                if cell.value == Err(Missing::Elsewhere) {
                    continue;
                }
                let mut summary = Summary {
                    row: row.clone(),
                    column: column.clone(),
                    cell,
                    spread: None,
                    margin: frame.margin(row_index, index),
                    share: frame.estimate(row_index, index).and_then(|own| own.share),
                    seconds: frame.seconds,
                    quantity: quantity(column),
                    counts_nanoseconds: counts_nanoseconds(plan, column),
                };
                if summary.quantity != Quantity::Total && row.code.is_none() {
                    summary.spread = moments.spread_around(&cell);
                }
                let rate = (column.kind == Kind::Event && moments.count > 0)
                    .then(|| summary.per_second(moments));
                summaries.push(summary);
                summaries.extend(rate);
            }
        }
        summaries
    }
}

/// Adds an interval's metrics, and the rates of its counts.
fn add_row(spreads: &mut [Moments], frame: &Frame, row: usize) {
    for (index, column) in frame.plan().columns.iter().enumerate() {
        match frame.cells(row)[index].value {
            Ok(value) if quantity(column) != Quantity::Total => {
                spreads[index].add(value, frame.seconds)
            }
            Ok(count) => spreads[index].add(count / frame.seconds, frame.seconds),
            Err(_) => {}
        }
    }
}

/// Whether a summary has this column. Every rate comes with the totals that it is made of. A command gets
/// all of its totals, since each of its ratios can improve while it does more work.
fn is_wanted(plan: &Plan, column: &Column, span: Span) -> bool {
    if column.kind != Kind::Input {
        return column.is_shown();
    }
    // The total of a sensor's level, such as a temperature, means nothing by itself.
    if column.unavailable.is_some() || column.measure == ValueUnit::Ratio {
        return false;
    }
    let rates = plan
        .columns
        .iter()
        .filter(|other| quantity(other) == Quantity::Rate);
    let mut inputs_of_rates = rates
        .flat_map(|rate| rate.bindings.iter().flatten())
        .flat_map(|binding| &binding.program.inputs);
    // A profile's counts tell which functions changed.
    plan.profile.is_some()
        || span == Span::Command
        || inputs_of_rates.any(|input| same(input, &column.name))
}

fn quantity(column: &Column) -> Quantity {
    match column.scaling() {
        _ if column.kind != Kind::Metric => Quantity::Total,
        Scaling::Amount => Quantity::Total,
        Scaling::Rate => Quantity::Rate,
        Scaling::Ratio | Scaling::Other => Quantity::Ratio,
    }
}

fn counts_nanoseconds(plan: &Plan, column: &Column) -> bool {
    let mut inputs = column
        .bindings
        .iter()
        .flatten()
        .flat_map(|binding| &binding.inputs);
    column.kind != Kind::Metric && inputs.any(|&input| plan.member(input).event.is_clock())
}

impl Summary {
    /// The rate of this total, over the intervals in which it was counted.
    fn per_second(&self, moments: &Moments) -> Self {
        let mut rate = self.clone();
        rate.quantity = Quantity::Rate;
        rate.column.name += "/s";
        rate.column.measure = match self.column.measure {
            ValueUnit::Joules => ValueUnit::Watts,
            ValueUnit::Count => ValueUnit::PerSecond,
            _ => ValueUnit::Ratio,
        };
        if self.row.code.is_some() {
            // It was sampled in every interval, and has a row only in those with hits.
            rate.cell.value = self.cell.value.map(|count| count / self.seconds);
            rate.margin = self.margin.map(|margin| margin / self.seconds);
            return rate;
        }
        rate.cell.value = self.cell.value.map(|count| count / moments.weight);
        rate.spread = moments.spread_around(&rate.cell);
        rate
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
        needs_whole_core: false,
        higher_is_better: false,
        is_of_one_type: false,
        bindings: Vec::new(),
        unavailable: None,
        node: None,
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
        margin: None,
        share: None,
        seconds: frame.seconds,
        quantity: Quantity::Total,
        counts_nanoseconds: false,
    })
}
