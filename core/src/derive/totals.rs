//! One frame for a whole run, across new plans, lost counts and tasks that come and go.
//!
//! The run is cut into the longest stretches in which nothing changed. Each value's counts are
//! summed over the stretches, and divided once at the end.

use std::collections::HashMap;
use std::sync::Arc;

use pmctop_catalog::program::{Load, Program};

use super::layout::Source;
use super::{Cell, ChangedControls, Deriver, Frame, Grouping, Layout, Row, RowId};
use crate::plan::Column;
use crate::sample::{Missing, Sample};
use crate::tasks::LeftOut;

#[derive(Clone)]
pub struct Totals {
    deriver: Deriver,
    /// The first and the latest sample of the current stretch.
    stretch: Option<(Sample, Sample)>,
    /// Its plan's columns are those of the result.
    first_layout: Option<Arc<Layout>>,
    rows: Vec<RowTotal>,
    places: HashMap<RowId, usize>,
    seconds: f64,
    unix_nanos: i64,
    controls: ChangedControls,
    /// The most tasks that were left out at once, and the seconds of work.
    left_out: Option<(u32, f64)>,
}

#[derive(Clone)]
struct RowTotal {
    row: Row,
    cells: Vec<Option<CellTotal>>,
    coverage: Mean,
}

#[derive(Clone, Default)]
struct CellTotal {
    program: Option<Program>,
    /// The count and the time of each input.
    inputs: Vec<(f64, f64)>,
    seconds: f64,
    lacks: Option<Missing>,
    coverage: Mean,
}

#[derive(Clone, Copy, Default)]
struct Mean {
    sum: f64,
    weight: f64,
}

impl Mean {
    fn add(&mut self, value: f64, weight: f64) {
        self.sum += value * weight;
        self.weight += weight;
    }

    fn get(self) -> f64 {
        if self.weight > 0.0 {
            (self.sum / self.weight).min(1.0)
        } else {
            0.0
        }
    }
}

impl Totals {
    pub fn new(grouping: Grouping) -> Self {
        Self {
            deriver: Deriver::new(grouping),
            stretch: None,
            first_layout: None,
            rows: Vec::new(),
            places: HashMap::new(),
            seconds: 0.0,
            unix_nanos: 0,
            controls: ChangedControls::default(),
            left_out: None,
        }
    }

    /// Whether nothing changed between two samples, so that neither has to end a stretch.
    pub fn is_unbroken(earlier: &Sample, later: &Sample) -> bool {
        let mut readings = earlier.readings.iter().zip(&later.readings);
        earlier.shares_plan_with(later)
            && earlier.tasks.left_out == later.tasks.left_out
            && readings.all(|(a, b)| (a.epoch, a.missing) == (b.epoch, b.missing))
    }

    /// Takes the run's next sample.
    pub fn add(&mut self, sample: &Sample) {
        match &mut self.stretch {
            Some((_, latest)) if Self::is_unbroken(latest, sample) => latest.copy_from(sample),
            _ => {
                if let Some((first, latest)) =
                    self.stretch.replace((sample.clone(), sample.clone()))
                {
                    self.fold(&first, &latest);
                    self.fold(&latest, sample);
                }
            }
        }
    }

    /// Takes an interval that stands by itself, as another thread's does.
    pub fn add_interval(&mut self, earlier: &Sample, later: &Sample) {
        self.fold(earlier, later);
    }

    fn fold(&mut self, earlier: &Sample, later: &Sample) {
        if earlier.at == later.at || self.deriver.derive(earlier, later).is_none() {
            return;
        }
        let Some(frame) = &self.deriver.frame else {
            return;
        };
        self.controls.include(frame.controls.list());
        let layout = &frame.layout;
        let columns = &self
            .first_layout
            .get_or_insert_with(|| layout.clone())
            .plan
            .columns;
        let place = |column: &Column| columns.iter().position(|first| first.is_same_as(column));
        let column_places: Vec<_> = layout.plan.columns.iter().map(place).collect();
        (self.seconds, self.unix_nanos) = (self.seconds + frame.seconds, frame.unix_nanos);
        if let Some(LeftOut { tasks, cpus }) = frame.left_out {
            let (most, work) = self.left_out.get_or_insert_default();
            (*most, *work) = (tasks.max(*most), *work + f64::from(cpus) * frame.seconds);
        }
        for (index, row) in layout.rows.iter().enumerate() {
            let place = *self.places.entry(row.id.clone()).or_insert_with(|| {
                let cells = columns.iter().map(|_| None).collect();
                self.rows.push(RowTotal {
                    row: row.clone(),
                    cells,
                    coverage: Mean::default(),
                });
                self.rows.len() - 1
            });
            let (total, sums) = (
                &mut self.rows[place],
                self.deriver.sums.of_row(layout, index, frame.seconds),
            );
            total.row.clone_from(row);
            total.coverage.add(frame.coverage(index), frame.seconds);
            for &(column, source) in layout.sources[index].iter() {
                let Some(place) = column_places[column] else {
                    continue;
                };
                let (cell, total) = (
                    frame.cells(index)[column],
                    total.cells[place].get_or_insert_default(),
                );
                total.coverage.add(cell.coverage.into(), frame.seconds);
                match (source, cell.value) {
                    (Source::CellFormula(cell_formula), Ok(_) | Err(Missing::DividedByZero)) => {
                        let cell_formula = &layout.cell_formulas[cell_formula];
                        total.add(&cell_formula.program, |load| {
                            sums.load(cell_formula, load).unwrap_or(0.0)
                        });
                        total.lacks = total.lacks.or(cell.partial);
                    }
                    (_, value) => total.lacks = total.lacks.or(value.err()),
                }
            }
        }
    }

    /// The whole run as one interval; `None` without two samples of one plan.
    pub fn finish(mut self) -> Option<Frame> {
        if let Some((first, latest)) = self.stretch.take() {
            self.fold(&first, &latest);
        }
        let plan = self.first_layout?.plan.clone();
        self.rows
            .sort_by_key(|total| std::cmp::Reverse(total.row.level.rank()));
        let (mut cells, mut stack) = (Vec::new(), Vec::new());
        for (total, column) in self
            .rows
            .iter()
            .flat_map(|row| row.cells.iter().zip(&plan.columns))
        {
            cells.push(
                total
                    .as_ref()
                    .map_or(Cell::absent(Missing::Elsewhere), |t| {
                        t.cell(column, &mut stack)
                    }),
            );
        }
        let coverage = self.rows.iter().map(|total| total.coverage.get()).collect();
        let rows = self.rows.into_iter().map(|total| {
            let columns = (0..total.cells.len()).filter(|&column| total.cells[column].is_some());
            (total.row.clone(), columns.collect())
        });
        let mean = |(tasks, work): (u32, f64)| LeftOut {
            tasks,
            cpus: (work / self.seconds) as f32,
        };
        let left_out = self.left_out.map(mean);
        let layout = Arc::new(Layout::of_rows(plan, rows));
        Some(Frame {
            layout,
            unix_nanos: self.unix_nanos,
            seconds: self.seconds,
            left_out,
            is_total: true,
            spread: None,
            controls: self.controls,
            cells,
            coverage,
        })
    }
}

impl CellTotal {
    fn add(&mut self, program: &Program, load: impl Fn(Load) -> f64) {
        if self.program.get_or_insert_with(|| program.clone()) != program {
            self.lacks = Some(Missing::Interrupted);
            return;
        }
        self.inputs.resize(program.inputs.len(), (0.0, 0.0));
        for (input, (count, time)) in self.inputs.iter_mut().enumerate() {
            *count += load(Load::Count(input));
            *time += load(Load::Time(input));
        }
        self.seconds += load(Load::Seconds);
    }

    fn cell(&self, column: &Column, stack: &mut Vec<f64>) -> Cell {
        let Some(program) = &self.program else {
            return Cell::absent(self.lacks.unwrap_or(Missing::Elsewhere));
        };
        let value = program.evaluate(stack, |load| match load {
            Load::Count(input) => self.inputs[input].0,
            Load::Time(input) => self.inputs[input].1,
            Load::Seconds => self.seconds,
        });
        Cell::computed(value, column.range, self.lacks, self.coverage.get())
    }
}
