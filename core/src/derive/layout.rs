//! Works out once for a plan which rows there are, which columns each has, and which sites feed it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;
use pmctop_catalog::program::Program;
use smallvec::{SmallVec, smallvec};

use super::extent::{ColumnExtent, Placement, differs_by_type};
use super::feeds::Feed;
use super::rows::{Level, Row, RowTree, rows_of};
use crate::machine::domain;
use crate::plan::{Binding, Column, Group, Kind, MemberId, Plan};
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

#[derive(Debug)]
pub struct Layout {
    pub plan: Arc<Plan>,
    /// The coarsest level first. Rows with no column are left out.
    pub rows: Vec<Row>,
    pub(super) tree: RowTree,
    /// Who was in each slot for the whole interval. When that changes, frames get a new layout.
    pub(super) tasks: Vec<Option<Task>>,
    /// For each row, its columns and where their values come from. Like rows share one list.
    pub(super) sources: Vec<Arc<[(usize, Source)]>>,
    pub(super) cell_formulas: Vec<CellFormula>,
    /// The groups that a recipe draws on. Many recipes share each set.
    pub(super) group_sets: Vec<Vec<usize>>,
    /// One for each reading of a sample.
    pub(super) feeds: Vec<Feed>,
    /// One for each total of a sample: what a count is in base units, unless another site counts it.
    pub(super) scales: Vec<Option<f64>>,
    /// Where each group starts, with the members of all groups numbered in one run.
    pub(super) first_members: Vec<usize>,
    pub(super) member_count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Source {
    CellFormula(usize),
    Absent(Missing),
}

/// How to compute a column for rows with one set of core types.
///
/// A sample after a sleep finds the caches cold, so all that a plain count needs is here, behind no pointer.
#[derive(Debug)]
pub(super) struct CellFormula {
    pub program: Program,
    /// For each input, the members that add up to it.
    pub inputs: SmallVec<[SmallVec<[usize; 2]>; 1]>,
    /// Its place among the layout's sets of groups.
    pub group_set: usize,
    pub range: [f64; 2],
    /// Its inputs come from different sites or windows, so one lost part would skew the others.
    pub needs_every_part: bool,
    pub partial: Option<Missing>,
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
        let first_members: Vec<_> = (plan.groups.iter())
            .scan(0, |next, group| {
                Some(std::mem::replace(next, *next + group.members.len()))
            })
            .collect();
        let mut layout = Self {
            member_count: plan.groups.iter().map(|group| group.members.len()).sum(),
            plan: plan.clone(),
            tasks,
            rows: Vec::new(),
            tree: RowTree::of(&[]),
            sources: Vec::new(),
            cell_formulas: Vec::new(),
            group_sets: Vec::new(),
            feeds: Vec::new(),
            scales: plan.groups.iter().flat_map(scales).collect(),
            first_members,
        };
        let homes: Vec<_> = plan
            .columns
            .iter()
            .map(|column| ColumnExtent::of(&plan, column))
            .collect();
        let placement = Placement::new(&plan, grouping, &homes);
        let uncounted: Vec<_> = plan
            .machine
            .online()
            .filter(|cpu| !plan.target.includes(cpu))
            .collect();
        let incomplete: HashSet<_> = homes
            .iter()
            .map(|extent| extent.widest)
            .unique()
            .flat_map(|s| uncounted.iter().map(move |cpu| (s, domain(cpu, s))))
            .collect();
        let mut known_cell_formulas = HashMap::new();
        for level in Level::ALL.into_iter().rev() {
            let columns: Vec<_> = (0..homes.len())
                .filter(|&c| placement.shows(&homes[c], level))
                .collect();
            for row in if columns.is_empty() {
                Vec::new()
            } else {
                rows_of(&plan, level, &layout.tasks)
            } {
                let cpus = || row.cpus.iter().filter_map(|&id| plan.machine.cpu(id));
                let core_types = cpus().fold(0u64, |mask, cpu| mask | 1 << cpu.core_type.min(63));
                let mut sources = Vec::new();
                for &column in columns
                    .iter()
                    .filter(|&&column| homes[column].covers(&row.id))
                {
                    let ColumnExtent {
                        narrowest, widest, ..
                    } = homes[column];
                    let source = if narrowest < widest
                        && cpus().any(|cpu| incomplete.contains(&(widest, domain(cpu, widest))))
                    {
                        Source::Absent(Missing::PartOfDomain)
                    } else {
                        *known_cell_formulas
                            .entry((column, core_types))
                            .or_insert_with(|| {
                                layout.add_cell_formula(&plan.columns[column], core_types)
                            })
                    };
                    sources.push((column, source));
                }
                if !sources.is_empty() {
                    layout.rows.push(row);
                    let shared = layout
                        .sources
                        .last()
                        .filter(|last| last[..] == sources)
                        .cloned();
                    layout
                        .sources
                        .push(shared.unwrap_or_else(|| sources.into()));
                }
            }
        }
        layout.tree = RowTree::of(&layout.rows);
        layout.feeds = layout.find_feeds();
        layout
    }

    /// Rows with their columns, for a frame whose values are not from one pair of samples.
    pub(super) fn of_rows(plan: Arc<Plan>, rows: impl Iterator<Item = (Row, Vec<usize>)>) -> Self {
        let unfed = |column| (column, Source::Absent(Missing::Elsewhere));
        let (rows, sources): (Vec<_>, _) = rows
            .map(|(row, columns)| (row, columns.into_iter().map(unfed).collect()))
            .unzip();
        let (tasks, cell_formulas, group_sets, feeds, scales, first_members) = Default::default();
        Self {
            plan,
            tasks,
            tree: RowTree::of(&rows),
            rows,
            sources,
            cell_formulas,
            group_sets,
            feeds,
            scales,
            first_members,
            member_count: 0,
        }
    }

    /// The columns that a row has, in order.
    pub fn columns_of(&self, row: usize) -> impl Iterator<Item = usize> + Clone {
        self.sources[row].iter().map(|&(column, _)| column)
    }

    fn add_cell_formula(&mut self, column: &Column, core_types: u64) -> Source {
        let wanted = column
            .bindings
            .iter()
            .enumerate()
            .filter(|(core_type, _)| core_types >> core_type.min(&63) & 1 == 1);
        let bindings: Vec<_> = wanted
            .clone()
            .filter_map(|(_, binding)| binding.as_ref())
            .collect();
        let lacks_a_type = bindings.len() < wanted.count() && !column.is_of_one_type;
        let Some(first) = bindings.first() else {
            return Source::Absent(if column.unavailable.is_some() {
                Missing::Unavailable
            } else {
                Missing::NotOnThisType
            });
        };
        let differs = column.kind == Kind::Metric && differs_by_type(column, &bindings);
        let adds_up = !column.per_type && bindings.iter().all(|binding| binding.program.is_rate());
        if column.kind == Kind::Metric && lacks_a_type || differs && !adds_up {
            return Source::Absent(Missing::MixedTypes);
        }
        let copies =
            |input: usize| sorted(bindings.iter().map(move |binding| binding.inputs[input]));
        let number = |id: MemberId| self.first_members[id.group] + id.member;
        let is_scattered = |binding: &&Binding| {
            let mut places = binding
                .inputs
                .iter()
                .map(|&id| (id.group, self.plan.member(id).scope));
            places
                .next()
                .is_some_and(|first| places.any(|place| place != first))
        };
        let (program, inputs) = if differs {
            let sum = bindings[1..]
                .iter()
                .fold(first.program.clone(), |sum, next| sum.plus(&next.program));
            (
                sum,
                bindings
                    .iter()
                    .flat_map(|binding| &binding.inputs)
                    .map(|&id| smallvec![number(id)])
                    .collect(),
            )
        } else {
            let members = |input| copies(input).map(number).collect();
            (
                first.program.clone(),
                (0..first.inputs.len()).map(members).collect(),
            )
        };
        let groups: Vec<_> = sorted(
            bindings
                .iter()
                .flat_map(|binding| &binding.inputs)
                .map(|id| id.group),
        )
        .collect();
        let group_set = self
            .group_sets
            .iter()
            .position(|known| *known == groups)
            .unwrap_or_else(|| {
                self.group_sets.push(groups);
                self.group_sets.len() - 1
            });
        let cell_formula = CellFormula {
            program,
            inputs,
            group_set,
            range: column.range,
            needs_every_part: bindings.iter().any(is_scattered),
            partial: lacks_a_type.then_some(Missing::NotOnThisType),
        };
        self.cell_formulas.push(cell_formula);
        Source::CellFormula(self.cell_formulas.len() - 1)
    }

    /// Whether any of a row's values draws on a group.
    pub(super) fn uses_group(&self, row: usize, group: usize) -> bool {
        self.sources[row].iter().any(|(_, source)| match *source {
            Source::CellFormula(formula) => {
                self.group_sets[self.cell_formulas[formula].group_set].contains(&group)
            }
            Source::Absent(_) => false,
        })
    }
}

fn scales(group: &Group) -> impl Iterator<Item = Option<f64>> {
    let at = |instance| {
        group
            .members
            .iter()
            .map(move |member| member.counts_at(instance).then_some(member.scale))
    };
    group.instances.iter().flat_map(at)
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
    items.sorted_unstable().dedup()
}
