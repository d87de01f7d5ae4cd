//! Metrics and counts, as stored: each with its whole formula, so that no later definition changes it.

use pmctop_catalog::definitions::ValueUnit;
use pmctop_drivers::Obstacle;
use serde::{Deserialize, Serialize};

use super::formula::{FormulaReader, FormulaWriter, StoredBinding};
use super::{if_known, is_default};
use crate::plan::{Column, Kind, TreeNode};

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredColumn {
    name: String,
    kind: Kind,
    title: String,
    about: String,
    formula: String,
    #[serde(default, deserialize_with = "if_known")]
    unit: Option<ValueUnit>,
    /// Null where there is no bound.
    range: [Option<f64>; 2],
    #[serde(default, skip_serializing_if = "is_default")]
    uncertain: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    per_type: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    whole_core: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    higher_is_better: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    of_one_type: bool,
    bindings: Vec<Option<StoredBinding>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unavailable: Option<StoredObstacle>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    node: Option<TreeNode>,
}

#[derive(Serialize, Deserialize)]
struct StoredObstacle {
    cause: String,
    fix: Option<String>,
}

const UNBOUNDED: [f64; 2] = [f64::MIN, f64::MAX];

impl StoredColumn {
    pub fn of(column: &Column, formulas: &mut FormulaWriter) -> Self {
        Self {
            name: column.name.clone(),
            kind: column.kind,
            title: column.title.clone(),
            about: column.about.clone(),
            formula: column.formula.clone(),
            unit: Some(column.measure),
            range: [0, 1]
                .map(|end| Some(column.range[end]).filter(|&bound| bound != UNBOUNDED[end])),
            uncertain: column.uncertain,
            per_type: column.per_type,
            whole_core: column.needs_whole_core,
            higher_is_better: column.higher_is_better,
            of_one_type: column.is_of_one_type,
            bindings: column
                .bindings
                .iter()
                .map(|binding| Some(formulas.binding(binding.as_ref()?)))
                .collect(),
            unavailable: column
                .unavailable
                .clone()
                .map(|Obstacle { cause, fix }| StoredObstacle { cause, fix }),
            node: column.node.clone(),
        }
    }

    pub(crate) fn into_column(self, formulas: &FormulaReader) -> Result<Column, String> {
        let bindings = self
            .bindings
            .into_iter()
            .map(|binding| binding.map(|binding| formulas.binding(binding)).transpose());
        Ok(Column {
            name: self.name,
            kind: self.kind,
            title: self.title,
            about: self.about,
            formula: self.formula,
            measure: self.unit.unwrap_or_default(),
            range: [0, 1].map(|end| self.range[end].unwrap_or(UNBOUNDED[end])),
            uncertain: self.uncertain,
            per_type: self.per_type,
            needs_whole_core: self.whole_core,
            higher_is_better: self.higher_is_better,
            is_of_one_type: self.of_one_type,
            bindings: bindings.collect::<Result<_, _>>()?,
            unavailable: self
                .unavailable
                .map(|StoredObstacle { cause, fix }| Obstacle { cause, fix }),
            node: self.node,
        })
    }
}
