//! The metrics files of Intel's perfmon.

use serde::Deserialize;

use super::{VendorFormula, VendorMetric, VendorUnit, names_in};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct IntelMetric {
    metric_name: String,
    legacy_name: String,
    parent_category: String,
    level: u32,
    brief_description: String,
    unit_of_measure: String,
    events: Vec<Alias>,
    constants: Vec<Alias>,
    formula: String,
    category: String,
    count_domain: String,
    threshold: Threshold,
    resolution_levels: String,
    metric_group: String,
    locate_with: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Alias {
    #[serde(alias = "Value")]
    name: String,
    alias: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Threshold {
    /// These go by their legacy names.
    threshold_metrics: Vec<Alias>,
    formula: String,
    threshold_issues: String,
}

pub fn metrics(all: &[IntelMetric]) -> Vec<VendorMetric> {
    all.iter().map(|metric| metric.convert(all)).collect()
}

impl IntelMetric {
    fn is_top_down(&self) -> bool {
        self.category == "TMA"
    }

    /// The level is 1 on all metrics outside the tree too, but none of those is in percent.
    fn is_node(&self) -> bool {
        self.is_top_down() && (self.level > 1 || self.unit_of_measure == "percent")
    }

    fn name(&self) -> String {
        let prefix = if self.is_top_down() { "tma_" } else { "" };
        format!("{prefix}{}", self.metric_name.trim().to_ascii_lowercase())
    }

    fn convert(&self, all: &[Self]) -> VendorMetric {
        let parent = self.parent(all).map(Self::name);
        let mut groups: Vec<_> = names_in(&self.metric_group).collect();
        // perf adds these groups when it converts Intel's files.
        if self.is_node() {
            groups.push(format!("TopdownL{}", self.level));
            groups.push(format!("tma_L{}_group", self.level));
            groups.extend(parent.iter().map(|parent| format!("{parent}_group")));
        }
        let levels: Vec<_> = names_in(&self.resolution_levels).collect();
        let holds_for = |level: &str| levels.iter().any(|listed| listed == level);
        VendorMetric {
            name: self.name(),
            spelling: Some(self.metric_name.trim().to_owned()),
            formula: self.formula(),
            unit: VendorUnit::new(1.0, &self.unit_of_measure),
            may_exceed_whole: self.level > 2 && self.count_domain != "Slots",
            about: self.brief_description.clone(),
            threshold: self.threshold(all),
            has_threshold_in_base_units: self.threshold.threshold_metrics.is_empty(),
            parent,
            overlaps: self.threshold.threshold_issues.contains("~overlap"),
            groups,
            sample_with: names_in(&self.locate_with).collect(),
            needs_whole_core: holds_for("CORE") && !holds_for("THREAD"),
            ..VendorMetric::default()
        }
    }

    fn formula(&self) -> VendorFormula {
        let mut formula = VendorFormula::new(&self.formula);
        for Alias { name, alias } in self.events.iter().chain(&self.constants) {
            let meant = match name.as_str() {
                // Elsewhere this constant is in hertz.
                "SYSTEM_TSC_FREQ" if self.is_top_down() => "TSC_OF_ONE_CPU",
                other => other,
            };
            formula.aliases.push((alias.clone(), meant.to_owned()));
        }
        formula
    }

    /// The node one level up. Where a file names none, or one of another level, the threshold has the ancestors.
    fn parent<'a>(&self, all: &'a [Self]) -> Option<&'a Self> {
        if self.level < 2 {
            return None;
        }
        let above = || all.iter().filter(|other| other.level == self.level - 1);
        let is_named = |other: &&Self| other.metric_name == self.parent_category;
        let is_in_threshold = |other: &&Self| {
            let mut used = self.threshold.threshold_metrics.iter();
            used.any(|used| used.name == other.legacy_name)
        };
        above()
            .find(is_named)
            .or_else(|| above().find(is_in_threshold))
            .or_else(|| all.iter().find(is_named))
    }

    fn threshold(&self, all: &[Self]) -> Option<VendorFormula> {
        let mut threshold = VendorFormula::new(self.threshold.formula.trim());
        if threshold.text.is_empty() {
            return None;
        }
        let renamed = |legacy_name: &str| {
            let metric = all.iter().find(|other| other.legacy_name == legacy_name);
            metric.map_or_else(|| legacy_name.to_owned(), Self::name)
        };
        for Alias { name, alias } in &self.threshold.threshold_metrics {
            threshold.aliases.push((alias.clone(), renamed(name)));
        }
        // Sierra Forest's file has the legacy names in the text.
        if threshold.aliases.is_empty() {
            let words: Vec<_> = threshold.text.split_whitespace().map(renamed).collect();
            threshold.text = words.join(" ");
        }
        Some(threshold)
    }
}
