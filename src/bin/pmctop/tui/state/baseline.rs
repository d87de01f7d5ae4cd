//! An interval, a stretch or a recording that every cell is compared with.

use std::ops::{ControlFlow, Range};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use pmctop_core::derive::{Frame, Grouping, Layout, Level, Row, Totals};
use pmctop_core::history::{History, TableDeriver, TableFrame};
use pmctop_core::plan::Plan;
use pmctop_core::recording::{Recording, Replay};
use pmctop_core::sampler::Update;

use super::wording::{clock, span_text};

pub struct Baseline {
    frame: TableFrame,
    /// Where it lies in this run, if it does.
    pub times: Option<Range<u64>>,
    pub name: String,
    pub can_extend: bool,
}

impl Baseline {
    pub fn mark(history: &History, times: Range<u64>, can_extend: bool) -> Result<Self> {
        let (first, last) = history.ends_of(times).context("there are no values yet")?;
        let frame = TableDeriver::default().between(&first, &last);
        Ok(Self {
            frame: frame.context("a baseline cannot span a change of view")?,
            times: Some(first.at..last.at),
            name: format!(
                "{} to {}",
                span_text(last.at - first.at),
                clock(last.unix_nanos)
            ),
            can_extend,
        })
    }

    /// The totals of a recording, which must have one of the plan's columns.
    pub fn load(path: &Path, plan: &Plan) -> Result<Self> {
        let totals = recorded_totals(path, plan)?;
        let frame = TableFrame::new(
            totals.with_context(|| format!("{} has no whole interval", path.display()))?,
        );
        let recorded = frame.frame.plan();
        ensure!(
            plan.columns
                .iter()
                .any(|column| frame.table.find_column(&column.name).is_some()),
            "{} has none of these columns: it counted {}",
            path.display(),
            recorded.view_name().unwrap_or("other events")
        );
        let mut name = path.file_name().unwrap_or_default().display().to_string();
        if recorded.machine.simulated {
            name += " (simulated)";
        }
        Ok(Self {
            frame,
            times: None,
            name,
            can_extend: false,
        })
    }

    /// The comparable value that a cell of `now` had in the baseline.
    pub fn value_of(&self, now: &TableFrame, row: usize, column: usize) -> Option<f64> {
        if !self.counts_the_like_of(now.frame.plan(), row) {
            return None;
        }
        let row = self.find(now.table.row(row))?;
        let column = self
            .frame
            .table
            .find_column(&now.table.column(column).name)?;
        self.frame.comparable(row, column)
    }

    fn find(&self, row: &Row) -> Option<usize> {
        let layout = &self.frame.table.layout;
        if self.times.is_none() && row.level == Level::Cgroup {
            // Between two runs a service is often restarted, which keeps its path and not its inode.
            return layout
                .rows_at(Level::Cgroup)
                .find(|&other| layout.rows[other].name == row.name);
        }
        layout.find(&row.id)
    }

    fn counts_the_like_of(&self, plan: &Plan, row: usize) -> bool {
        let then = &self.frame.frame.plan().target;
        let now = &plan.target;
        match (then.is_task(), now.is_task()) {
            // Another run's processes have other ids.
            (true, true) => then == now || self.times.is_none(),
            // A CPU is the same whichever others are counted, but the total is not.
            (false, false) => then == now || row != Layout::TOTAL,
            _ => false,
        }
    }
}

/// The totals of the plan's view if the recording has that, or else of its first view.
fn recorded_totals(path: &Path, plan: &Plan) -> Result<Option<Frame>> {
    // The run is added up in parts, so that a fault costs only its part. Large samples take long to read.
    const TOTALS_TO_READ: usize = 80_000;
    let mut recording = Recording::open(path)?;
    let first = recording.sample(0)?;
    let start = first.at;
    let parts = (TOTALS_TO_READ / first.totals.len().max(1)).clamp(16, 50) as u64;
    let first_view = first.plan.view.clone();
    let end = recording.sample(recording.len() - 1)?.at;
    let replay = Replay {
        interval: Some(Duration::from_nanos(end.saturating_sub(start) / parts)),
        ..Replay::default()
    };
    let mut of_same_view = Totals::new(Grouping::Everywhere);
    let mut of_first_view = Totals::new(Grouping::Everywhere);
    replay.run(&mut recording, |update| {
        if let Update::Sample(sample) = update {
            if sample.plan.view == plan.view {
                of_same_view.add(sample);
            } else if sample.plan.view == first_view {
                of_first_view.add(sample);
            }
        }
        ControlFlow::Continue(())
    })?;
    Ok(of_same_view.finish().or_else(|| of_first_view.finish()))
}
