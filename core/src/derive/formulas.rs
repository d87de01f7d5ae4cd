//! Puts a plan's formulas into one expression graph, whose leaves are a row's sums.
//!
//! A column has a *cell formula* for each mix of core types that a row may have. It is the same
//! formula over the counts of all those types, or the sum of each type's own rate.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use pmctop_catalog::graph::{Graph, GraphBuilder, NodeId};
use pmctop_catalog::program::{Load, Program, Scaling};

use super::extent::differs_by_type;
use crate::machine::Cpu;
use crate::plan::{Binding, Column, Kind, MemberId, Plan};
use crate::sample::Missing;

/// Where a cell's value comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum CellOrigin {
    /// An index into [`Formulas::cells`].
    CellFormula(usize),
    Absent(Missing),
}

/// One of a row's sums.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Leaf {
    Count(Input),
    /// The time for which an input was enabled.
    Time(Input),
    /// The time between the readings of a set of groups.
    Seconds {
        group_set: usize,
    },
}

/// The members that add up to one input, one for each core type: a range of `Formulas::members`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Input {
    start: usize,
    end: usize,
}

/// How to compute a column for rows with one mix of core types.
#[derive(Debug)]
pub(super) struct CellFormula {
    /// The node of the graph that has its value.
    pub root: NodeId,
    /// The groups that it draws on, as an index into [`Formulas::group_sets`].
    pub group_set: usize,
    pub range: [f64; 2],
    /// Its inputs come from different instances or windows, so one lost part would skew the others.
    pub needs_every_part: bool,
    pub partial: Option<Missing>,
    /// With `inputs`, this lets totals evaluate it over sums of their own.
    pub program: Arc<Program>,
    inputs: Vec<Input>,
}

impl CellFormula {
    pub fn leaf(&self, load: Load) -> Leaf {
        leaf(load, &self.inputs, self.group_set)
    }
}

fn leaf(load: Load, inputs: &[Input], group_set: usize) -> Leaf {
    match load {
        Load::Count(input) => Leaf::Count(inputs[input]),
        Load::Time(input) => Leaf::Time(inputs[input]),
        Load::Seconds => Leaf::Seconds { group_set },
    }
}

#[derive(Debug, Default)]
pub(super) struct Formulas {
    pub graph: Graph<Leaf>,
    pub cells: Vec<CellFormula>,
    /// Many cell formulas draw on the same groups, so each set is judged once for a row.
    pub group_sets: Vec<Vec<usize>>,
    members: Vec<usize>,
    /// The members of all groups are numbered in one run. These are each group's numbers.
    pub group_members: Vec<Range<usize>>,
}

impl Formulas {
    pub(crate) fn member_count(&self) -> usize {
        self.group_members.last().map_or(0, |last| last.end)
    }

    #[inline]
    pub(crate) fn members_of(&self, input: Input) -> &[usize] {
        &self.members[input.start..input.end]
    }
}

/// A set of core types.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CoreTypes(u64);

impl CoreTypes {
    pub fn of<'a>(cpus: impl Iterator<Item = &'a Cpu>) -> Self {
        Self(cpus.fold(0, |bits, cpu| bits | Self::bit(cpu.core_type)))
    }

    fn bit(core_type: usize) -> u64 {
        1 << core_type.min(63)
    }

    fn contains(self, core_type: usize) -> bool {
        self.0 & Self::bit(core_type) != 0
    }
}

pub(super) struct FormulasBuilder<'a> {
    plan: &'a Plan,
    formulas: Formulas,
    graph: GraphBuilder<Leaf>,
    sources: HashMap<(usize, CoreTypes), CellOrigin>,
    inputs: HashMap<Vec<usize>, Input>,
}

impl<'a> FormulasBuilder<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let mut formulas = Formulas::default();
        for group in &plan.groups {
            let first = formulas.member_count();
            formulas
                .group_members
                .push(first..first + group.members.len());
        }
        Self {
            plan,
            formulas,
            graph: GraphBuilder::default(),
            sources: HashMap::new(),
            inputs: HashMap::new(),
        }
    }

    /// Where a column's value comes from, in rows with these core types.
    pub fn source(&mut self, column: usize, core_types: CoreTypes) -> CellOrigin {
        if let Some(&known) = self.sources.get(&(column, core_types)) {
            return known;
        }
        let source = match self.cell_formula(&self.plan.columns[column], core_types) {
            Ok(formula) => {
                self.formulas.cells.push(formula);
                CellOrigin::CellFormula(self.formulas.cells.len() - 1)
            }
            Err(missing) => CellOrigin::Absent(missing),
        };
        self.sources.insert((column, core_types), source);
        source
    }

    /// The nodes that have to be evaluated for a row with these sources.
    pub(crate) fn nodes_for(&self, sources: impl Iterator<Item = CellOrigin>) -> Vec<NodeId> {
        let roots = sources.filter_map(|source| match source {
            CellOrigin::CellFormula(formula) => Some(self.formulas.cells[formula].root),
            CellOrigin::Absent(_) => None,
        });
        self.graph.graph().needed_for(roots)
    }

    pub fn finish(self) -> Formulas {
        Formulas {
            graph: self.graph.finish(),
            ..self.formulas
        }
    }

    fn cell_formula(
        &mut self,
        column: &Column,
        core_types: CoreTypes,
    ) -> Result<CellFormula, Missing> {
        let mut bindings = Vec::new();
        let mut lacks_a_type = false;
        for (core_type, binding) in column.bindings.iter().enumerate() {
            if core_types.contains(core_type) {
                bindings.extend(binding);
                lacks_a_type |= binding.is_none() && !column.is_of_one_type;
            }
        }
        let Some((first, others)) = bindings.split_first() else {
            return Err(match column.unavailable {
                Some(_) => Missing::Unavailable,
                None => Missing::NotOnThisType,
            });
        };
        let is_metric = column.kind == Kind::Metric;
        if is_metric && lacks_a_type {
            return Err(Missing::MixedTypes);
        }
        let mut program = first.program.clone();
        let mut inputs = Vec::new();
        if is_metric && differs_by_type(column, &bindings) {
            // The types' formulas differ, so each is computed by itself. Only rates can then be added.
            let is_rate = |binding: &&Binding| binding.program.scaling() == Scaling::Rate;
            if column.per_type || !bindings.iter().all(is_rate) {
                return Err(Missing::MixedTypes);
            }
            for other in others {
                program = program.plus(&other.program);
            }
            for &member in bindings.iter().flat_map(|binding| &binding.inputs) {
                inputs.push(self.input([member]));
            }
        } else {
            // The types share a formula, so each of its inputs is the sum of all types' counts.
            for input in 0..first.inputs.len() {
                let copies = bindings
                    .iter()
                    .filter_map(|binding| binding.inputs.get(input));
                inputs.push(self.input(copies.copied()));
            }
        }
        let group_set = self.group_set(&bindings);
        Ok(CellFormula {
            root: self
                .graph
                .add(&program, &|load| leaf(load, &inputs, group_set)),
            group_set,
            range: column.range,
            needs_every_part: bindings.iter().any(|binding| self.is_scattered(binding)),
            partial: lacks_a_type.then_some(Missing::NotOnThisType),
            program: Arc::new(program),
            inputs,
        })
    }

    /// Core types that share a counter, such as an L3's, name the same member. It is added once.
    fn input(&mut self, members: impl IntoIterator<Item = MemberId>) -> Input {
        let formulas = &mut self.formulas;
        let number = |id: MemberId| formulas.group_members[id.group].start + id.member;
        let numbers = members.into_iter().map(number).sorted().dedup().collect();
        *self.inputs.entry(numbers).or_insert_with_key(|numbers| {
            let start = formulas.members.len();
            formulas.members.extend(numbers);
            Input {
                start,
                end: formulas.members.len(),
            }
        })
    }

    fn group_set(&mut self, bindings: &[&Binding]) -> usize {
        let members = bindings.iter().flat_map(|binding| &binding.inputs);
        let groups: Vec<_> = members.map(|id| id.group).sorted().dedup().collect();
        let sets = &mut self.formulas.group_sets;
        sets.iter()
            .position(|known| *known == groups)
            .unwrap_or_else(|| {
                sets.push(groups);
                sets.len() - 1
            })
    }

    /// Whether its inputs are in several groups, or shared by different sets of CPUs.
    fn is_scattered(&self, binding: &Binding) -> bool {
        let inputs = binding.inputs.iter();
        !inputs
            .map(|&id| (id.group, self.plan.member(id).scope))
            .all_equal()
    }
}
