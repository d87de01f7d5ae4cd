//! What a report keeps of a run of any length, in bounded memory.

use std::collections::HashMap;

use crate::derive::{Frame, RowId};
use crate::plan::Column;

const MAX_POINTS: usize = 720;
const MAX_KEPT: usize = 128;
const MAX_ROWS: usize = 8192;

/// A stretch of time, and the least and most that a value was in it. No range means a gap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub from: f64,
    pub to: f64,
    pub range: Option<[f64; 2]>,
}

impl Point {
    fn joined(self, later: Self) -> Self {
        let both = self
            .range
            .zip(later.range)
            .map(|(a, b)| [a[0].min(b[0]), a[1].max(b[1])]);
        Self {
            from: self.from,
            to: later.to,
            range: both.or(self.range).or(later.range),
        }
    }
}

/// The machine's values of one column. When it fills up, neighbours merge, so no spike is lost.
pub struct Series {
    pub column: Column,
    pub points: Vec<Point>,
    frames_a_point: u64,
    frames: u64,
}

impl Series {
    fn push(&mut self, point: Point) {
        if self.frames.is_multiple_of(self.frames_a_point) && self.points.len() == MAX_POINTS {
            self.points = self
                .points
                .chunks_exact(2)
                .map(|pair| pair[0].joined(pair[1]))
                .collect();
            self.frames_a_point *= 2;
        }
        match self
            .points
            .last_mut()
            .filter(|_| !self.frames.is_multiple_of(self.frames_a_point))
        {
            Some(last) => *last = last.joined(point),
            None => self.points.push(point),
        }
        self.frames += 1;
    }
}

/// Evenly spaced values of one cell.
#[derive(Default)]
pub struct Kept {
    values: Vec<f64>,
    /// One value is kept of each two to this power.
    thinning: u32,
    seen: u64,
}

impl Kept {
    fn push(&mut self, value: f64) {
        if self.seen.is_multiple_of(1 << self.thinning) {
            self.values.push(value);
            if self.values.len() > MAX_KEPT {
                self.values = self.values.iter().step_by(2).copied().collect();
                self.thinning += 1;
            }
        }
        self.seen += 1;
    }

    pub fn median(&self) -> Option<f64> {
        let mut sorted = self.values.clone();
        sorted.sort_by(f64::total_cmp);
        Some(
            sorted
                .get(sorted.len().checked_sub(1)? / 2)?
                .midpoint(sorted[sorted.len() / 2]),
        )
    }
}

#[derive(Default)]
pub struct History {
    pub frames: u64,
    /// The wall clock at the start, in nanoseconds since 1970.
    pub started: i64,
    /// The intervals' lengths added up. The charts use it, as the wall clock may jump.
    pub seconds: f64,
    pub series: Vec<Series>,
    /// Each row's label, and its values for each series.
    pub rows: Vec<(String, Vec<Kept>)>,
    row_numbers: HashMap<RowId, usize>,
}

impl History {
    pub fn push(&mut self, frame: &Frame) {
        if self.frames == 0 {
            self.started = frame
                .unix_nanos
                .saturating_sub((frame.seconds * 1e9) as i64);
        }
        let (from, to) = (self.seconds, self.seconds + frame.seconds);
        (self.frames, self.seconds) = (self.frames + 1, to);
        let mut places = Vec::new();
        for (index, column) in frame
            .plan()
            .columns
            .iter()
            .enumerate()
            .filter(|(_, column)| column.is_shown())
        {
            let place = self
                .series
                .iter()
                .position(|series| series.column.name == column.name)
                .unwrap_or_else(|| {
                    self.series.push(Series {
                        column: column.clone(),
                        points: Vec::new(),
                        frames_a_point: 1,
                        frames: 0,
                    });
                    self.series.len() - 1
                });
            self.series[place].push(Point {
                from,
                to,
                range: frame.cells(0)[index].value.ok().map(|value| [value; 2]),
            });
            places.push((index, place));
        }
        for (number, row) in frame.layout.rows.iter().enumerate() {
            if self.rows.len() < MAX_ROWS && !self.row_numbers.contains_key(&row.id) {
                self.row_numbers.insert(row.id.clone(), self.rows.len());
                self.rows.push((row.label.clone(), Vec::new()));
            }
            let Some(kept) = self
                .row_numbers
                .get(&row.id)
                .map(|&row| &mut self.rows[row].1)
            else {
                continue;
            };
            kept.resize_with(self.series.len(), Kept::default);
            for &(index, place) in &places {
                frame.cells(number)[index]
                    .value
                    .into_iter()
                    .for_each(|value| kept[place].push(value));
            }
        }
    }
}
