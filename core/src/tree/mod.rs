//! The top-down tree of a frame: which nodes matter in a row, and which of them is the bottleneck.
//!
//! All of it comes from the plan's columns, so a recording needs no definitions. `follower` uses
//! it to choose the nodes that the next plan counts.

mod follower;

use std::collections::HashMap;
use std::sync::Arc;

pub(crate) use follower::{Follower, Step};
use itertools::Itertools;
use pmctop_catalog::name::Folded;
use pmctop_catalog::program::{Load, Meaning, Program};

use crate::derive::{Cell, Frame};
use crate::plan::{Column, MAX_DEPTH, Plan};
use crate::sample::Missing;

/// A node that is being followed stays the bottleneck until a sibling is larger by this much.
/// Two that are about equal so do not take turns.
const LEAD_TO_TAKE_OVER: f64 = 0.03;
/// For a node that has no threshold, as in Arm's tables.
const USUAL_THRESHOLD: f64 = 0.2;
/// What tells how much work each core type of a hybrid did.
const WORK: [&str; 2] = ["cycles", "busy"];

/// The nodes of a plan, for each of its core types.
#[derive(Clone, Debug)]
pub struct Trees {
    plan: Arc<Plan>,
    /// Each node comes before its children.
    of_types: Vec<Vec<Node>>,
}

/// One node of one core type's tree. Nodes refer to each other by their place in [`RowTree::nodes`].
#[derive(Clone, Debug)]
pub struct Node {
    /// Its place among the plan's columns.
    pub column: usize,
    /// It is 1 for a root.
    pub level: u8,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// The plan counts its children.
    pub is_open: bool,
    pub overlaps: bool,
    pub sample_with: Option<String>,
    threshold: Option<Threshold>,
}

#[derive(Clone, Debug)]
struct Threshold {
    program: Program,
    /// The column of each of the program's inputs, if the plan has it.
    columns: Vec<Option<usize>>,
}

impl Threshold {
    fn compile(formula: &str, columns: &HashMap<Folded, usize>) -> Option<Self> {
        let program = Program::compile(formula, &|_| Meaning::Input).ok()?;
        let names = program.inputs.iter();
        Some(Self {
            columns: names
                .map(|name| columns.get(&Folded(name)).copied())
                .collect(),
            program,
        })
    }

    /// A metric that has no value is taken for 0, so that it gives no reason to look at the node.
    fn is_passed(&self, cells: &[Cell]) -> bool {
        let value = self.program.evaluate(&mut Vec::new(), |load| match load {
            Load::Count(input) => self.columns[input]
                .and_then(|column| cells[column].value.ok())
                .unwrap_or(0.0),
            Load::Time(_) | Load::Seconds => f64::NAN,
        });
        value != 0.0 && !value.is_nan()
    }
}

impl Trees {
    /// `None` if the plan is not of a tree.
    pub fn of(plan: &Arc<Plan>) -> Option<Self> {
        if !plan.is_tree() {
            return None;
        }
        let core_types = 0..plan.machine.core_types.len();
        Some(Self {
            plan: plan.clone(),
            of_types: core_types.map(|number| nodes_of(plan, number)).collect(),
        })
    }

    /// The trees of a plan, which `known` keeps for as long as the plan stays the same.
    pub fn cached<'a>(known: &'a mut Option<Self>, plan: &Arc<Plan>) -> Option<&'a Self> {
        known.take_if(|trees| !Arc::ptr_eq(&trees.plan, plan));
        if known.is_none() {
            *known = Self::of(plan);
        }
        known.as_ref()
    }

    /// The tree of a row of one of the plan's frames. A row that mixes core types has that of its
    /// busiest type, and none if the frame does not tell the types apart.
    pub fn of_row<'a>(&'a self, frame: &'a Frame, row: usize) -> Option<RowTree<'a>> {
        if !Arc::ptr_eq(&self.plan, frame.plan()) {
            return None;
        }
        let machine = &self.plan.machine;
        let core_type_of = |row: usize| {
            let cpus = frame.layout.rows[row].cpus.iter();
            let types = cpus.filter_map(|&id| Some(machine.cpu(id)?.core_type));
            types.dedup().exactly_one().ok()
        };
        let (row, core_type) = match core_type_of(row) {
            Some(core_type) => (row, core_type),
            None if !machine.is_hybrid() => (row, 0),
            None => {
                let busiest = frame.busiest_type(row, &WORK)?;
                (busiest, core_type_of(busiest)?)
            }
        };
        let nodes = self.of_types.get(core_type)?;
        // Where the slots are those of a whole core, a CPU has its core's tree.
        let root = nodes.first()?.column;
        let has_root = |&row: &usize| frame.cells(row)[root].value != Err(Missing::Elsewhere);
        let mut candidates = std::iter::once(row).chain(frame.layout.holders(row));
        let row = candidates.find(has_root)?;
        Some(RowTree { nodes, frame, row })
    }
}

/// One core type's nodes, each before its children.
fn nodes_of(plan: &Plan, core_type: usize) -> Vec<Node> {
    let mut columns = HashMap::new();
    let mut below: HashMap<_, Vec<_>> = HashMap::new();
    for (index, column) in plan.columns.iter().enumerate() {
        columns.entry(Folded(&column.name)).or_insert(index);
        let places = column.node.iter().map(|node| &node.places);
        if let Some(place) = places.flat_map(|all| all.get(core_type)).flatten().next() {
            let parent = place.parent.as_deref().map(Folded);
            below.entry(parent).or_default().push((index, place));
        }
    }
    let mut nodes: Vec<Node> = Vec::new();
    let roots = below.remove(&None).unwrap_or_default();
    let mut pending: Vec<_> = roots.into_iter().rev().map(|root| (root, None)).collect();
    while let Some(((column, place), parent)) = pending.pop() {
        let number = nodes.len();
        let mut level = 1;
        if let Some(parent) = parent {
            let parent: &mut Node = &mut nodes[parent];
            parent.children.push(number);
            parent.is_open |= !plan.columns[column].is_resting();
            level += parent.level;
        }
        let threshold = place.threshold.as_deref();
        nodes.push(Node {
            column,
            level,
            parent,
            children: Vec::new(),
            is_open: false,
            overlaps: place.overlaps,
            sample_with: place.sample_with.clone(),
            threshold: threshold.and_then(|formula| Threshold::compile(formula, &columns)),
        });
        if level < MAX_DEPTH {
            let children = below.remove(&Some(Folded(&plan.columns[column].name)));
            let children = children.into_iter().flatten().rev();
            pending.extend(children.map(|child| (child, Some(number))));
        }
    }
    nodes
}

/// The nodes of one row, with their values.
#[derive(Clone, Copy)]
pub struct RowTree<'a> {
    /// Each comes before its children.
    pub nodes: &'a [Node],
    frame: &'a Frame,
    /// The row that the values are of. It may be a core type's or a core's, in place of the one asked for.
    pub row: usize,
}

impl<'a> RowTree<'a> {
    pub fn column(&self, node: usize) -> &'a Column {
        &self.frame.plan().columns[self.nodes[node].column]
    }

    pub fn cell(&self, node: usize) -> &'a Cell {
        &self.frame.cells(self.row)[self.nodes[node].column]
    }

    /// The nodes that the plan counts, or would if the host let it.
    pub fn counted(&self) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(|&node| !self.column(node).is_resting())
    }

    /// Whether a node is past its threshold.
    pub fn matters(&self, node: usize) -> bool {
        let Ok(value) = self.cell(node).value else {
            return false;
        };
        match &self.nodes[node].threshold {
            Some(threshold) => threshold.is_passed(self.frame.cells(self.row)),
            None => value > USUAL_THRESHOLD,
        }
    }

    /// The nodes that limit the row, from level 1 down. It is empty if none matters.
    pub fn bottleneck(&self) -> Vec<usize> {
        let roots: Vec<_> = self.nodes.iter().positions(|n| n.level == 1).collect();
        // The roots are shares of one whole. If one is more than that, none can be trusted.
        let is_too_large = |&root: &usize| {
            let value = self.cell(root).value;
            value.is_ok_and(|value| value > self.column(root).range[1] + LEAD_TO_TAKE_OVER)
        };
        if roots.iter().any(is_too_large) {
            return Vec::new();
        }
        let below = |&node: &usize| self.largest(&self.nodes[node].children);
        std::iter::successors(self.largest(&roots), below).collect()
    }

    /// The largest of some siblings that matters. One that overlaps the others comes last.
    fn largest(&self, siblings: &[usize]) -> Option<usize> {
        // One whose counts were lost may have been the largest.
        let is_lost = |&node: &usize| {
            !matches!(
                self.cell(node).value,
                Ok(_)
                    | Err(Missing::Elsewhere
                        | Missing::Unavailable
                        | Missing::NotOnThisType
                        | Missing::DividedByZero)
            )
        };
        if siblings.iter().any(is_lost) {
            return None;
        }
        let candidates = siblings.iter().copied().filter(|&node| self.matters(node));
        candidates.max_by(|&a, &b| {
            let by_overlap = self.nodes[b].overlaps.cmp(&self.nodes[a].overlaps);
            by_overlap.then(self.claim(a).total_cmp(&self.claim(b)))
        })
    }

    fn is_followed(&self, node: usize) -> bool {
        let own = self.column(node).node.as_ref();
        own.is_some_and(|own| own.is_followed)
    }

    /// What a node is compared with its siblings by.
    fn claim(&self, node: usize) -> f64 {
        let value = self.cell(node).value.unwrap_or(0.0);
        value + f64::from(self.is_followed(node)) * LEAD_TO_TAKE_OVER
    }

    /// Whether a node is not followed yet, and a sibling is so close that noise could make them take turns.
    fn is_contested(&self, node: usize) -> bool {
        let is_close = |other: usize| {
            other != node
                && self.nodes[other].parent == self.nodes[node].parent
                && self.matters(other)
                && (self.claim(node) - self.claim(other)).abs() < LEAD_TO_TAKE_OVER
        };
        !self.is_followed(node) && self.counted().any(is_close)
    }

    /// A node, and then those above it.
    pub fn upwards(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// What to try for a node: its own advice, or that of the nearest above it that has some.
    pub fn advice(&self, node: usize) -> Option<&'a str> {
        self.upwards(node)
            .find_map(|node| self.column(node).node.as_ref()?.advice.as_deref())
    }

    /// The event that shows which code causes a node: its own, or that of the nearest above it that has one.
    pub fn event_to_sample(&self, node: usize) -> Option<&'a str> {
        self.upwards(node)
            .find_map(|node| self.nodes[node].sample_with.as_deref())
    }

    /// A path with its values, as in `backend_bound 76% > memory_bound 66%`.
    pub fn describe(&self, path: &[usize]) -> String {
        let step = |&node: &usize| {
            let percent = 100.0 * self.cell(node).value.unwrap_or(0.0);
            format!("{} {percent:.0}%", self.column(node).name)
        };
        path.iter().map(step).join(" > ")
    }

    /// The sentence on what limits the row that was asked about; `None` if no root has a value.
    pub fn sentence(&self, asked: usize) -> Option<String> {
        let mut place = String::new();
        if self.row != asked {
            place = format!(" on the {}", self.frame.layout.rows[self.row].label);
        }
        let path = self.bottleneck();
        if !path.is_empty() {
            return Some(format!("Bottleneck{place}: {}.", self.describe(&path)));
        }
        let mut roots = self.nodes.iter().positions(|node| node.level == 1);
        let is_clear = |root| self.cell(root).is_plain() && !self.matters(root);
        roots
            .all(is_clear)
            .then(|| format!("No bottleneck{place}: no node is past its threshold."))
    }
}
