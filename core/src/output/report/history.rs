//! What a report keeps of a run of any length, in bounded memory.

use std::collections::HashMap;

use crate::derive::{Cell, ChangedControls, Frame, RowId};
use crate::plan::Column;
use crate::sample::Missing;

/// How many points a chart of the total has, and one of any other row. Both are even.
const TOTAL_POINTS: usize = 720;
const ROW_POINTS: usize = 48;
const MAX_KEPT: usize = 128;
const MAX_ROWS: usize = 8192;

/// The least and the most that a value was.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub least: f32,
    pub most: f32,
}

impl Range {
    pub fn joined(self, other: Self) -> Self {
        Self {
            least: self.least.min(other.least),
            most: self.most.max(other.most),
        }
    }
}

/// A stretch of time, and the range of a value in it. No range means a gap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub from: f32,
    pub to: f32,
    pub range: Option<Range>,
}

impl Point {
    fn joined(self, later: Self) -> Self {
        Self {
            from: self.from,
            to: later.to,
            range: self
                .range
                .into_iter()
                .chain(later.range)
                .reduce(Range::joined),
        }
    }
}

/// The total's values of one column.
pub struct Series {
    pub column: Column,
    pub curve: Curve,
}

/// A value through time. When it fills up, neighbours merge, so no spike is lost.
#[derive(Default)]
pub struct Curve {
    pub points: Vec<Point>,
    /// A point holds two to this power of frames.
    mergers: u32,
    frames: u64,
}

impl Curve {
    fn push(&mut self, point: Point, most_points: usize) {
        let is_last_point_full = self.frames.is_multiple_of(1 << self.mergers);
        if is_last_point_full && self.points.len() == most_points {
            let pairs = self.points.chunks_exact(2);
            self.points = pairs.map(|pair| pair[0].joined(pair[1])).collect();
            self.mergers += 1;
        }
        match self.points.last_mut() {
            Some(last) if !is_last_point_full => *last = last.joined(point),
            _ => self.points.push(point),
        }
        self.frames += 1;
    }
}

/// Evenly spaced values of one cell, and the doubts about any of its values.
#[derive(Default)]
pub(crate) struct CellHistory {
    pub curve: Curve,
    values: Vec<f64>,
    /// How often `values` has been halved. One value in two to this power is kept.
    halvings: u32,
    seen: u64,
    /// The latest value, with the doubts of all.
    doubts: Option<Cell>,
}

impl CellHistory {
    fn push(&mut self, mut cell: Cell) {
        let Ok(value) = cell.value else { return };
        if let Some(earlier) = &self.doubts {
            cell.partial = cell.partial.or(earlier.partial);
            cell.out_of_range |= earlier.out_of_range;
        }
        self.doubts = Some(cell);
        if self.seen.is_multiple_of(1 << self.halvings) {
            self.values.push(value);
            if self.values.len() > MAX_KEPT {
                self.values = self.values.iter().step_by(2).copied().collect();
                self.halvings += 1;
            }
        }
        self.seen += 1;
    }

    /// The median value, which has the marks that any value had.
    pub fn median(&self) -> Option<Cell> {
        let mut cell = self.doubts?;
        let mut sorted = self.values.clone();
        sorted.sort_by(f64::total_cmp);
        let count = sorted.len();
        cell.value = Ok(sorted[(count - 1) / 2].midpoint(sorted[count / 2]));
        Some(cell)
    }
}

pub(crate) struct RowHistory {
    pub label: String,
    /// One for each series.
    pub cells: Vec<CellHistory>,
    /// The least of any interval in which it was counted.
    pub coverage: f64,
}

#[derive(Default)]
pub struct History {
    pub frames: u64,
    /// The wall clock at the start, in nanoseconds since 1970.
    pub started: i64,
    /// The intervals' lengths added up. The charts use it, as the wall clock may jump.
    pub seconds: f64,
    pub series: Vec<Series>,
    pub rows: Vec<RowHistory>,
    /// Those of any frame.
    pub controls: ChangedControls,
    row_places: HashMap<RowId, usize>,
}

impl History {
    pub fn push(&mut self, frame: &Frame) {
        if self.frames == 0 {
            self.started = frame
                .unix_nanos
                .saturating_sub((frame.seconds * 1e9) as i64);
        }
        let from = self.seconds;
        let to = from + frame.seconds;
        self.seconds = to;
        self.frames += 1;
        self.controls.include(frame.controls.list());
        let point_of = |cell: &Cell| Point {
            from: from as f32,
            to: to as f32,
            range: cell.value.ok().map(|value| Range {
                least: value as f32,
                most: value as f32,
            }),
        };

        // The index of each shown column, and that of its series.
        let mut shown = Vec::new();
        for (index, column) in frame.plan().columns.iter().enumerate() {
            if column.is_shown() {
                let place = self.series_place(column);
                self.series[place]
                    .curve
                    .push(point_of(&frame.cells(0)[index]), TOTAL_POINTS);
                shown.push((index, place));
            }
        }
        // A function has no row in an interval without hits, so its median would be too high.
        for (row_index, row) in frame.counted_rows().iter().enumerate() {
            let Some(history) = self.row_mut(&row.id) else {
                continue;
            };
            history.label.clone_from(&row.label);
            if frame.coverage(row_index) > 0.0 {
                history.coverage = history.coverage.min(frame.coverage(row_index));
            }
            for &(index, place) in &shown {
                let cell = frame.cells(row_index)[index];
                history.cells[place].push(cell);
                if cell.value != Err(Missing::Elsewhere) {
                    history.cells[place].curve.push(point_of(&cell), ROW_POINTS);
                }
            }
        }
    }

    pub(crate) fn row(&self, id: &RowId) -> Option<&RowHistory> {
        Some(&self.rows[*self.row_places.get(id)?])
    }

    /// The index of a column's series, which is added if it is new.
    fn series_place(&mut self, column: &Column) -> usize {
        let known = self
            .series
            .iter()
            .position(|series| series.column.is_same_as(column));
        known.unwrap_or_else(|| {
            self.series.push(Series {
                column: column.clone(),
                curve: Curve::default(),
            });
            self.series.len() - 1
        })
    }

    /// A row's history, with a cell for every series. A new row is added while there is room.
    fn row_mut(&mut self, id: &RowId) -> Option<&mut RowHistory> {
        if self.rows.len() < MAX_ROWS && !self.row_places.contains_key(id) {
            self.row_places.insert(id.clone(), self.rows.len());
            self.rows.push(RowHistory {
                label: String::new(),
                cells: Vec::new(),
                coverage: 1.0,
            });
        }
        let row = &mut self.rows[*self.row_places.get(id)?];
        row.cells
            .resize_with(self.series.len(), CellHistory::default);
        Some(row)
    }
}
