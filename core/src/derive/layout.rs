//! Works out once for a plan which rows there are, and which columns each has.

use std::collections::HashSet;
use std::sync::Arc;

use itertools::Itertools;
use pmctop_catalog::graph::NodeId;

use super::extent::{ColumnExtent, Placement};
use super::feeds::Feed;
use super::formulas::{CellOrigin, CoreTypes, Formulas, FormulasBuilder};
use super::rows::{Level, Row, RowTree, rows_of};
use crate::machine::{Domain, SharedBy, domain};
use crate::plan::Plan;
use crate::sample::Missing;
use crate::tasks::Task;

/// Which rows to make. The machine's is always the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    /// Each column at this level, or at its own unit's where that is coarser.
    By(Level),
    /// Each column at every level where it has a meaning.
    Everywhere,
}

/// All that the frames of one plan have in common.
#[derive(Debug)]
pub struct Layout {
    pub plan: Arc<Plan>,
    /// The coarsest level first. Rows with no column are left out.
    pub rows: Vec<Row>,
    pub(super) tree: RowTree,
    /// Who was in each slot for the whole interval, or a command's threads. When that changes, frames get a new layout.
    pub(super) tasks: Vec<Option<Task>>,
    /// One for each row. Like rows share one.
    pub(super) row_cells: Vec<Arc<RowCells>>,
    pub(super) formulas: Formulas,
    /// One for each reading of a sample, and then for each reading of each of a command's threads.
    pub(super) feeds: Vec<Feed>,
    /// One for each total of a sample: what a count is in base units, unless another instance counts it.
    pub(super) scales: Vec<Option<f64>>,
}

/// The cells that a row has.
#[derive(Debug)]
pub(super) struct RowCells {
    /// Each one's column, and where its value comes from.
    pub sources: Vec<(usize, CellOrigin)>,
    /// The part of the graph that they need.
    pub nodes: Vec<NodeId>,
}

impl Layout {
    pub fn new(plan: Arc<Plan>, grouping: Grouping) -> Self {
        Self::with_tasks(plan, grouping, Vec::new())
    }

    pub(super) fn with_tasks(
        plan: Arc<Plan>,
        grouping: Grouping,
        tasks: Vec<Option<Task>>,
    ) -> Self {
        let mut builder = Builder::new(&plan, grouping);
        for level in Level::all().rev() {
            builder.add_level(level, &tasks);
        }
        let mut layout = Self {
            tree: RowTree::of(&builder.rows),
            rows: builder.rows,
            row_cells: builder.row_cells,
            formulas: builder.formulas.finish(),
            tasks,
            feeds: Vec::new(),
            scales: scales(&plan),
            plan: plan.clone(),
        };
        layout.feeds = layout.find_feeds();
        layout
    }

    /// Rows with their columns, for a frame whose values are not from one pair of samples.
    pub(super) fn of_rows(plan: Arc<Plan>, rows: impl Iterator<Item = (Row, Vec<usize>)>) -> Self {
        let cells_of = |columns: Vec<usize>| {
            let unfed = CellOrigin::Absent(Missing::Elsewhere);
            Arc::new(RowCells {
                sources: columns.into_iter().map(|column| (column, unfed)).collect(),
                nodes: Vec::new(),
            })
        };
        let (rows, row_cells): (Vec<_>, _) =
            rows.map(|(row, columns)| (row, cells_of(columns))).unzip();
        Self {
            plan,
            tree: RowTree::of(&rows),
            rows,
            row_cells,
            tasks: Vec::new(),
            formulas: Formulas::default(),
            feeds: Vec::new(),
            scales: Vec::new(),
        }
    }

    /// The columns that a row has, in order.
    pub(crate) fn columns_of(&self, row: usize) -> impl Iterator<Item = usize> + Clone {
        self.row_cells[row]
            .sources
            .iter()
            .map(|&(column, _)| column)
    }

    /// Whether any of a row's values draws on a group.
    pub(super) fn uses_group(&self, row: usize, group: usize) -> bool {
        let Formulas {
            cells, group_sets, ..
        } = &self.formulas;
        self.row_cells[row]
            .sources
            .iter()
            .any(|(_, source)| match *source {
                CellOrigin::CellFormula(formula) => {
                    group_sets[cells[formula].group_set].contains(&group)
                }
                CellOrigin::Absent(_) => false,
            })
    }
}

struct Builder<'a> {
    plan: &'a Plan,
    /// One for each column.
    extents: Vec<ColumnExtent<'a>>,
    placement: Placement<'a>,
    /// The shared counters that also see a CPU which is not counted.
    partly_counted: HashSet<(SharedBy, Domain)>,
    formulas: FormulasBuilder<'a>,
    rows: Vec<Row>,
    row_cells: Vec<Arc<RowCells>>,
}

impl<'a> Builder<'a> {
    fn new(plan: &'a Plan, grouping: Grouping) -> Self {
        let extents: Vec<_> = plan
            .columns
            .iter()
            .map(|column| ColumnExtent::of(plan, column))
            .collect();
        let uncounted = plan
            .machine
            .online()
            .filter(|cpu| !plan.target.includes(cpu));
        let scopes = extents.iter().map(|extent| extent.widest).unique();
        let partly_counted = scopes
            .cartesian_product(uncounted)
            .map(|(scope, cpu)| (scope, domain(cpu, scope)))
            .collect();
        Self {
            plan,
            placement: Placement::new(plan, grouping, &extents),
            extents,
            partly_counted,
            formulas: FormulasBuilder::new(plan),
            rows: Vec::new(),
            row_cells: Vec::new(),
        }
    }

    fn add_level(&mut self, level: Level, tasks: &[Option<Task>]) {
        let is_shown = |extent| self.placement.shows(extent, level);
        let mut columns: Vec<_> = self.extents.iter().positions(is_shown).collect();
        columns.retain(|&column| !self.plan.columns[column].is_resting());
        if columns.is_empty() {
            return;
        }
        for row in rows_of(self.plan, level, tasks) {
            let sources = self.sources_of(&row, &columns);
            if sources.is_empty() {
                continue;
            }
            let cells = match self.row_cells.last() {
                Some(last) if last.sources == sources => last.clone(),
                _ => Arc::new(RowCells {
                    nodes: self
                        .formulas
                        .nodes_for(sources.iter().map(|&(_, source)| source)),
                    sources,
                }),
            };
            self.rows.push(row);
            self.row_cells.push(cells);
        }
    }

    fn sources_of(&mut self, row: &Row, columns: &[usize]) -> Vec<(usize, CellOrigin)> {
        let cpus = row.cpus.iter().filter_map(|&id| self.plan.machine.cpu(id));
        let core_types = CoreTypes::of(cpus.clone());
        let mut sources = Vec::new();
        for &column in columns {
            let extent = self.extents[column];
            if !extent.covers(&row.id) {
                continue;
            }
            // Dividing a shared count by that of only some of its CPUs would give a wrong number.
            let is_lopsided = extent.narrowest < extent.widest
                && cpus.clone().any(|cpu| {
                    self.partly_counted
                        .contains(&(extent.widest, domain(cpu, extent.widest)))
                });
            if is_lopsided {
                sources.push((column, CellOrigin::Absent(Missing::PartOfDomain)));
            } else {
                sources.push((column, self.formulas.source(column, core_types)));
            }
        }
        sources
    }
}

fn scales(plan: &Plan) -> Vec<Option<f64>> {
    let mut scales = Vec::new();
    for group in &plan.groups {
        for instance in &group.instances {
            for member in &group.members {
                scales.push(member.counts_at(instance).then_some(member.scale));
            }
        }
    }
    scales
}
