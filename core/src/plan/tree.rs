//! The columns of a view that is a top-down tree.
//!
//! Every node is a column of every plan, so that totals and a CSV header outlast a new plan. Only the
//! roots and the children of *open* nodes are counted. The others *rest*, and no row has a cell for them.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use pmctop_catalog::definitions::{Metric, View};
use pmctop_catalog::formula;
use pmctop_catalog::name::{Folded, same};
use pmctop_drivers::Obstacle;
use serde::{Deserialize, Serialize};

use super::variants::{Check, WantedColumn, column};
use super::wording::LACKS_TREE;
use super::{Column, Kind, MachineCatalog, Resolver, Selection};
use crate::Result;

/// The most levels that a tree has. Anything below them is left out.
pub const MAX_DEPTH: u8 = 16;

/// Which nodes of a tree to count, besides its roots. A view that is no tree ignores it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TreeSelection {
    /// Every node down to this level. The bottleneck is then not followed any further.
    pub depth: Option<u8>,
    /// The nodes whose children the user has asked for.
    pub opened: Vec<String>,
    /// The path to the bottleneck. The sampler keeps this up to date.
    pub followed: Vec<String>,
}

/// What makes a column a node of the tree.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TreeNode {
    /// This plan does not count it.
    pub is_resting: bool,
    /// It was on the path to the bottleneck when this plan was made.
    pub is_followed: bool,
    /// For each core type, where it is in that type's tree, if it is.
    pub places: Vec<Option<Place>>,
    /// What to try when it matters.
    pub advice: Option<String>,
}

/// A node in the tree of one core type.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    pub parent: Option<String>,
    pub threshold: Option<String>,
    pub overlaps: bool,
    /// The event whose samples lie in the code that causes it.
    pub sample_with: Option<String>,
}

/// A node as one core type defines it.
struct Defined<'a> {
    metric: &'a Metric,
    parent: Option<&'a str>,
    level: u8,
}

/// The tree of one core type, each node before its children.
type Nodes<'a> = IndexMap<Folded<'a>, Defined<'a>>;

/// The metrics that a node's threshold looks at.
fn names_in_threshold(metric: &Metric) -> Vec<&str> {
    let parsed = metric.threshold.as_deref().map(formula::parse);
    parsed
        .and_then(Result::ok)
        .map_or_else(Vec::new, |threshold| threshold.names())
}

/// The names of the nodes that a selection counts.
fn counted_in<'a>(nodes: &Nodes<'a>, selection: &Selection) -> HashSet<Folded<'a>> {
    let tree = &selection.tree;
    let named = || selection.metrics.iter().flat_map(|list| list.split(','));
    let mut open = HashSet::new();
    // Children come first here, so that an open node also opens those above it.
    for (&name, node) in nodes.iter().rev() {
        let mut asked_for = tree.opened.iter().chain(&tree.followed);
        if node.level < tree.depth.unwrap_or(1) || asked_for.any(|other| same(other, name.0)) {
            open.insert(name);
        }
        if open.contains(&name) || named().any(|other| same(other.trim(), name.0)) {
            open.extend(node.parent.map(Folded));
        }
    }
    let mut counted = HashSet::new();
    for (&name, node) in nodes {
        if !node
            .parent
            .is_none_or(|parent| open.contains(&Folded(parent)))
        {
            continue;
        }
        counted.insert(name);
        // Retiring matters if one of its children does, so it cannot be judged without them.
        let is_child = |other: &str| {
            let parent = nodes.get(&Folded(other)).and_then(|other| other.parent);
            parent.is_some_and(|parent| same(parent, name.0))
        };
        if tree.depth.is_none() && names_in_threshold(node.metric).into_iter().any(is_child) {
            open.insert(name);
        }
    }
    counted
}

impl MachineCatalog<'_> {
    /// Whether a selection's view is a tree.
    pub fn is_tree(&self, selection: &Selection) -> bool {
        selection.view.as_ref().is_some_and(|wanted| {
            let views = self.views(&|name| same(name, wanted));
            views.iter().any(|(_, view)| !view.roots.is_empty())
        })
    }

    /// A column for each node of a view's tree, and for the other metrics that their thresholds need.
    pub(super) fn tree_columns(
        &self,
        view: &View,
        selection: &Selection,
        task: bool,
        check: Check,
    ) -> Result<Vec<WantedColumn>> {
        let mut trees = Vec::new();
        let mut obstacles = Vec::new();
        for resolver in &self.resolvers {
            match self.roots(view, resolver, task, check)? {
                Ok(roots) => trees.push(self.nodes_below(&roots, resolver, task)),
                Err(obstacle) => {
                    trees.push(Nodes::default());
                    obstacles.push(obstacle);
                }
            }
        }
        if obstacles.len() == trees.len() {
            return Err(obstacles.swap_remove(0).into());
        }
        let counted: Vec<_> = trees
            .iter()
            .map(|nodes| counted_in(nodes, selection))
            .collect();
        let mut columns = IndexMap::new();
        for (&name, node) in trees.iter().flatten() {
            if columns.contains_key(&name) {
                continue;
            }
            let is_resting = !counted.iter().any(|counted| counted.contains(&name));
            let mut wanted = if is_resting {
                self.resting_column(name.0, node.metric)
            } else {
                self.metric(name.0, task, check)?
            };
            let mut places = Vec::new();
            for (resolver, nodes) in self.resolvers.iter().zip(&trees) {
                let node = nodes.get(&name);
                places.push(node.map(|node| place(node, resolver, is_resting)));
                if node.is_none() {
                    wanted.variants[resolver.core_type] = Err(not_counted());
                }
            }
            wanted.column.node = Some(TreeNode {
                is_resting,
                is_followed: selection.tree.followed.iter().any(|own| same(own, name.0)),
                places,
                advice: node.metric.advice.clone().or_else(|| self.advice(name.0)),
            });
            columns.insert(name, wanted);
        }
        for (nodes, counted) in trees.iter().zip(&counted) {
            let counted_nodes = nodes.iter().filter(|(name, _)| counted.contains(name));
            for name in counted_nodes.flat_map(|(_, node)| names_in_threshold(node.metric)) {
                if !columns.contains_key(&Folded(name)) && self.definition(name).is_some() {
                    columns.insert(Folded(name), self.metric(name, task, check)?);
                }
            }
        }
        Ok(columns.into_values().collect())
    }

    /// The first of a view's lists of roots whose first root a core type can count, or else why it has none.
    fn roots<'v>(
        &self,
        view: &'v View,
        resolver: &Resolver,
        task: bool,
        check: Check,
    ) -> Result<Result<Vec<&'v str>, Obstacle>> {
        let mut why_not = Obstacle::without_fix(LACKS_TREE);
        for roots in &view.roots {
            let Some(first) = roots.first() else { continue };
            if resolver.names.metric(first).is_none() {
                continue;
            }
            let mut variants = self.metric(first, task, check)?.variants;
            match variants.swap_remove(resolver.core_type) {
                Ok(_) => return Ok(Ok(roots.iter().map(String::as_str).collect())),
                Err(obstacle) if obstacle.fix.is_some() => why_not = obstacle,
                Err(_) => {}
            }
        }
        Ok(Err(why_not))
    }

    fn nodes_below<'r>(&self, roots: &[&str], resolver: &'r Resolver, task: bool) -> Nodes<'r> {
        let mut children: HashMap<_, Vec<_>> = HashMap::new();
        for entry in resolver.names.entries() {
            if let Some((name, metric)) = resolver.names.metric(entry.name)
                && let Some(parent) = &metric.parent
            {
                children.entry(Folded(parent)).or_default().push(name);
            }
        }
        let parents: HashSet<_> = children.keys().copied().collect();
        for siblings in children.values_mut() {
            keep_one_method(siblings, resolver, &parents);
        }
        let mut nodes = Nodes::default();
        let mut pending: Vec<_> = roots.iter().rev().map(|&root| (root, None, 1)).collect();
        while let Some((name, parent, level)) = pending.pop() {
            let Some((name, metric)) = resolver.names.metric(name) else {
                continue;
            };
            if nodes.contains_key(&Folded(name)) || self.lacks_events(name, resolver, task) {
                continue;
            }
            let node = Defined {
                metric,
                parent,
                level,
            };
            nodes.insert(Folded(name), node);
            if level < MAX_DEPTH {
                let below = children.get(&Folded(name)).into_iter().flatten().rev();
                pending.extend(below.map(|&child| (child, Some(name), level + 1)));
            }
        }
        nodes
    }

    /// Whether a built-in node, which every CPU has a formula for, is not one of this core type's.
    /// A vendor's nodes are all its own, and too many to compile for each plan.
    fn lacks_events(&self, name: &str, resolver: &Resolver, task: bool) -> bool {
        let entry = resolver.names.get(name);
        if !entry.is_some_and(|entry| entry.file.built_in) {
            return false;
        }
        let wanted = self.metric(name, task, &mut |event| self.in_tables(event));
        !wanted.is_ok_and(|wanted| wanted.variants[resolver.core_type].is_ok())
    }

    fn resting_column(&self, name: &str, metric: &Metric) -> WantedColumn {
        let variants = vec![Err(not_counted()); self.resolvers.len()];
        let column = Column {
            title: metric.title.clone().unwrap_or_else(|| name.to_owned()),
            measure: metric.unit.unwrap_or_default(),
            range: metric.valid_range(),
            unavailable: None,
            ..column(name, Kind::Metric, &variants)
        };
        WantedColumn { column, variants }
    }

    /// What the strongest file that has any advice for a metric says.
    fn advice(&self, metric: &str) -> Option<String> {
        let files = self.catalog.files.iter().rev();
        let mut all = files.flat_map(|file| file.definitions.advice.iter());
        let (_, advice) = all.find(|(name, _)| same(name, metric))?;
        Some(advice.clone())
    }
}

/// A vendor's table may split a node that we split too, and the two sets of parts would overlap.
/// The vendor's are kept if they lead further down, and otherwise ours.
fn keep_one_method(siblings: &mut Vec<&str>, resolver: &Resolver, parents: &HashSet<Folded>) {
    let is_vendors = |name: &str| {
        let entry = resolver.names.get(name);
        entry.is_some_and(|entry| entry.file.is_table())
    };
    if siblings.iter().all(|name| is_vendors(name)) {
        return;
    }
    let leads_down = |name: &&str| is_vendors(name) && parents.contains(&Folded(name));
    let keeps_vendors = siblings.iter().any(leads_down);
    siblings.retain(|name| is_vendors(name) == keeps_vendors);
}

fn not_counted() -> Obstacle {
    Obstacle::without_fix("it is not counted on this core type")
}

fn place(node: &Defined, resolver: &Resolver, is_resting: bool) -> Place {
    let can_be_sampled = |name: &&String| {
        let event = resolver.resolve_name(name);
        event.is_ok_and(|event| event.can_be_sampled() && resolver.is_in_tables(&event))
    };
    let mut place = Place {
        parent: node.parent.map(str::to_owned),
        ..Place::default()
    };
    if !is_resting {
        let mut events = node.metric.sample_with.iter().flatten();
        place.threshold = node.metric.threshold.as_deref().map(str::to_owned);
        place.overlaps = node.metric.overlaps.unwrap_or(false);
        place.sample_with = events.find(can_be_sampled).cloned();
    }
    place
}
