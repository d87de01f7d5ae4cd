//! The top-down classes at each level. The views of level 1, of level 2 and of the whole tree each
//! name the same class, and lead on from there.

use std::cell::RefCell;
use std::collections::HashMap;

use pmctop_catalog::definitions::Verdict as Definition;
use pmctop_catalog::name::{clean, same};

use super::{Opening, Verdict, Verdicts, highest, is_in_view, value};
use crate::derive::Frame;
use crate::plan::{MachineCatalog, Plan};
use crate::sample::Missing;
use crate::tree::Trees;

/// Intel's tables have the classes under these names, with this before them.
const VENDOR_PREFIX: &str = "tma_";

/// Which views are worth recommending. Many rules name the same ones, so each is looked at once.
pub(super) struct Views<'a> {
    catalog: &'a MachineCatalog<'a>,
    /// The only plan that will be judged, if that is known.
    plan: Option<&'a Plan>,
    is_offered: RefCell<HashMap<String, bool>>,
}

impl<'a> Views<'a> {
    pub fn new(catalog: &'a MachineCatalog<'a>, plan: Option<&'a Plan>) -> Self {
        Self {
            catalog,
            plan,
            is_offered: RefCell::default(),
        }
    }

    pub fn may_be_tree(&self) -> bool {
        self.plan.is_none_or(Plan::is_tree)
    }

    /// Those of a rule's views that can be opened. It has none if it can never speak.
    pub fn after(&self, rule: &Definition, names: &[String]) -> impl Iterator<Item = String> {
        let mut columns = self.plan.iter().flat_map(|plan| &plan.columns);
        let can_speak = self.may_be_tree() || columns.any(|own| same(&own.name, &rule.metric));
        let names = if can_speak { names } else { &[] };
        let is_offered = |name: &&String| {
            let mut known = self.is_offered.borrow_mut();
            let entry = known.entry(name.to_string());
            *entry.or_insert_with(|| self.catalog.offers_view(name))
        };
        names.iter().filter(is_offered).cloned()
    }
}

/// Each of these rules whose metric the row has, with its value; `None` if one cannot be trusted.
fn shares<'a>(rules: &'a [Opening], frame: &Frame, row: usize) -> Option<Vec<(f64, &'a Opening)>> {
    let mut shares = Vec::new();
    for rule in rules {
        match frame.cell(row, &rule.metric).map(|cell| cell.value) {
            None
            | Some(Err(Missing::Elsewhere | Missing::Unavailable | Missing::NotOnThisType)) => {}
            Some(_) => shares.push((value(frame, row, &rule.metric)?, rule)),
        }
    }
    Some(shares)
}

impl Verdicts {
    /// Each class that the row has, with its share; `None` if one of them cannot be trusted.
    /// Where it has only a class's parts, the largest of those speaks for their sum.
    pub(super) fn class_shares(&self, frame: &Frame, row: usize) -> Option<Vec<(f64, &Opening)>> {
        let mut classes = Vec::new();
        for class in &self.classes {
            let own = shares(std::slice::from_ref(class), frame, row)?;
            if !own.is_empty() {
                classes.extend(own);
                continue;
            }
            let parts = shares(&class.parts, frame, row)?;
            let sum = parts.iter().map(|(share, _)| share).sum();
            classes.extend(highest(parts).map(|largest| (sum, largest)));
        }
        Some(classes)
    }

    /// The whole path to the bottleneck of a tree.
    pub(super) fn judge_tree(&self, frame: &Frame, row: usize) -> Option<Verdict> {
        let trees = Trees::of(frame.plan())?;
        let tree = trees.of_row(frame, row)?;
        let path = tree.bottleneck();
        // A CPU with no classes has a tree of stalls, which are among the symptoms.
        let symptoms = self.symptoms.iter().map(|symptom| &symptom.opening);
        let mut rules: Vec<_> = self.classes.iter().chain(symptoms).collect();
        let mut next_view = None;
        for &node in &path {
            let name = &tree.column(node).name;
            let name = name.strip_prefix(VENDOR_PREFIX).unwrap_or(name);
            let Some(rule) = rules.into_iter().find(|rule| same(&rule.metric, name)) else {
                break;
            };
            let mut views = rule.next_view.iter().chain(&rule.later_view);
            next_view = views.find(|view| !is_in_view(frame, view)).or(next_view);
            rules = rule.parts.iter().collect();
        }
        let last = path.last().copied().or(tree.counted().next())?;
        Some(Verdict {
            sentence: clean(&tree.sentence(row)?),
            metric: tree.column(last).name.clone(),
            quoted: Vec::new(),
            culprit: None,
            next_view: next_view.cloned(),
        })
    }
}
