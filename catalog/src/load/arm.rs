//! The files of Arm's telemetry solution. Each has one core's events, metrics and top-down tree.

use indexmap::IndexMap;
use serde::Deserialize;

use super::metrics::{VendorFormula, VendorMetric, VendorUnit};
use super::{Row, Table, json, midr};
use crate::family::Model;
use crate::name::{excerpt, is_valid};
use crate::numbers::parse_number;
use crate::problem::Problem;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ArmFile {
    pub product_configuration: Product,
    events: IndexMap<String, ArmEvent>,
    metrics: IndexMap<String, ArmMetric>,
    groups: Groups,
    methodologies: Methodologies,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Product {
    pub product_name: String,
    implementer: String,
    part_num: String,
    major_revision: serde_json::Value,
    minor_revision: serde_json::Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ArmEvent {
    code: String,
    title: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ArmMetric {
    title: String,
    formula: String,
    description: String,
    units: String,
    sample_events: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Groups {
    metrics: IndexMap<String, Group>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Group {
    metrics: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Methodologies {
    topdown_methodology: Methodology,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Methodology {
    decision_tree: Tree,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tree {
    metrics: Vec<Node>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Node {
    name: String,
    /// Its children, or the groups of ratios to look at next.
    next_items: Vec<String>,
    sample_events: Vec<String>,
}

impl Product {
    pub fn describes(&self, cpu: Model) -> bool {
        let number = |text: &str| parse_number(text).unwrap_or(0) as u32;
        let part = number(&self.part_num);
        if !midr::is_part(cpu, number(&self.implementer), part) {
            return false;
        }
        // Before r0p3, N2 counts a stalled slot too many in each cycle, so it has two files.
        let digit = |value: &serde_json::Value| number(value.to_string().trim_matches('"')) & 0xf;
        let revision = digit(&self.major_revision) << 4 | digit(&self.minor_revision);
        part != midr::NEOVERSE_N2 || (revision < 3) == (cpu.stepping < 3)
    }
}

impl ArmFile {
    /// `None` if the text is JSON of another kind.
    pub fn parse(path: &str, text: &str) -> Result<Option<Self>, Problem> {
        if !text.contains("\"product_configuration\"") {
            return Ok(None);
        }
        json::parse(path, text).map(Some)
    }

    pub fn table(&self, path: &str) -> Result<Table, Problem> {
        let mut table = Table::default();
        for (name, event) in &self.events {
            let (true, Some(code)) = (is_valid(name), parse_number(&event.code)) else {
                let message = format!("the event `{}` needs a name and a code", excerpt(name));
                return Err(Problem::with(path, message));
            };
            let mut row = Row::new(name, format!("cpu/config={code:#x}/"));
            row.event.about = Some(event.title.clone());
            table.rows.push(row);
        }
        Table::check_size(path, self.metrics.len())?;
        table.metrics = self
            .metrics
            .iter()
            .map(|(name, metric)| self.metric(name, metric))
            .collect();
        Ok(table)
    }

    fn metric(&self, name: &String, metric: &ArmMetric) -> VendorMetric {
        let nodes = &self.methodologies.topdown_methodology.decision_tree.metrics;
        let parent = nodes.iter().find(|node| node.next_items.contains(name));
        let own_node = nodes.iter().filter(|node| node.name == *name);
        let mut sample_with = metric.sample_events.clone();
        if sample_with.is_empty() {
            sample_with.extend(own_node.flat_map(|node| node.sample_events.clone()));
        }
        let groups = self.groups.metrics.iter();
        let groups = groups.filter(|(_, group)| group.metrics.contains(name));
        VendorMetric {
            name: name.to_ascii_lowercase(),
            spelling: Some(metric.title.clone()).filter(|title| !title.is_empty()),
            formula: VendorFormula::new(&metric.formula),
            unit: VendorUnit::new(1.0, &metric.units),
            about: metric.description.clone(),
            parent: parent.map(|node| node.name.clone()),
            groups: groups.map(|(group, _)| group.clone()).collect(),
            sample_with,
            ..VendorMetric::default()
        }
    }
}
