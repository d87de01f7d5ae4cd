//! What a definition file holds. One set of types reads YAML and the compiled form.

use serde::{Deserialize, Serialize};

use crate::family::CpuModel;
use crate::numbers::NumberList;
use crate::unit::SharedBy;
use crate::yaml::{Entries, Short, Text};

/// Events, metrics and views for pmctop.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct DefinitionFile {
    /// Whom the file is for: a family, `family/core-type`, `family/variant` or a vendor. Empty for every CPU.
    pub families: Vec<Text>,
    /// Names for events. Each is anything that `-e` takes.
    pub events: Entries<Short<Event>>,
    /// Formulas that metrics use but no view shows.
    pub terms: Entries<Text>,
    /// Formulas that views show.
    pub metrics: Entries<Short<Metric>>,
    /// Other formulas for an event, term or metric, tried in order where the host cannot count it.
    pub fallbacks: Entries<Vec<Text>>,
    /// Names that `-M` takes for several metrics at once. A metric of the same name comes first.
    pub groups: Entries<Vec<Text>>,
    /// Lists of metrics.
    pub views: Entries<View>,
    /// How to say in one sentence what limits the CPU.
    pub verdicts: Entries<Verdict>,
    /// What to try when a node of the tree matters, for those whose own definitions do not say.
    pub advice: Entries<String>,
    /// Events that are dead, and not rare, if they stay at 0.
    pub never_zero: NeverZero,
    /// Each event's rate a second on one simulated CPU.
    pub demo: Entries<Text>,
    /// What is counted when nothing is asked for. It replaces an earlier file's.
    pub default_view: Option<DefaultView>,
    /// What the monitor puts first. It replaces an earlier file's.
    pub screen: Option<Screen>,
}

impl DefinitionFile {
    /// No definitions yet, for one family.
    pub fn for_family(family: &str) -> Self {
        Self {
            families: vec![Text::new(family)],
            ..Self::default()
        }
    }

    pub fn add_event(&mut self, name: &str, spec: &str) {
        self.events
            .0
            .push((Text::new(name), Short::new(Text::new(spec).into())));
    }

    pub fn add_metric(&mut self, name: &str, metric: Metric) {
        self.metrics.0.push((Text::new(name), Short::new(metric)));
    }
}

/// The views that are counted when nothing is asked for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct DefaultView {
    pub usual: String,
    /// It takes the usual one's place on a host that cannot count that.
    pub without_counters: String,
}

/// What the monitor puts first. A name that the CPU lacks is passed over.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Screen {
    /// The views that come first among the tabs, in order.
    pub tabs: Vec<String>,
    /// The metrics that a narrow table gives up last. The first is also in the header, and is chosen at the start.
    pub headlines: Vec<String>,
    /// The shares that are drawn as one stacked bar, from left to right.
    pub bar: Vec<BarPart>,
    /// The view in which a narrow table keeps the bar's own columns.
    pub bar_view: Option<String>,
}

impl Screen {
    /// The first headline, or an empty name.
    pub fn lead_metric(&self) -> &str {
        self.headlines.first().map_or("", String::as_str)
    }
}

/// One share in the monitor's stacked bar.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct BarPart {
    pub metric: String,
    /// Its words in the legend.
    pub label: String,
    /// The bar is drawn without it where the CPU lacks it.
    #[serde(default)]
    pub optional: bool,
}

impl DefinitionFile {
    /// How many events, terms and metrics it defines.
    pub(crate) fn name_count(&self) -> usize {
        self.events.0.len() + self.terms.0.len() + self.metrics.0.len()
    }
}

/// Names of events. Those that a CPU lacks are ignored.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct NeverZero {
    /// Meters and clocks that move on an idle machine too.
    pub always: Vec<Text>,
    /// Events that any code causes if it loads, stores, misses every cache and mispredicts branches.
    pub at_work: Vec<Text>,
    /// Events that every running core counts, the surest first. They tell whether its counters work at all.
    pub basic: Vec<Text>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Event {
    /// Anything that `-e` takes, or `none` to remove the name.
    pub spec: Text,
    /// The vendor's name for the event.
    pub vendor: Option<String>,
    /// Other names that the vendor gives it, each with the families that use that name.
    #[serde(default)]
    pub renamed: Entries<Vec<String>>,
    /// The spec adds a threshold, edge or filter to the vendor's event, so that name does not select it.
    #[serde(default)]
    pub narrowed: bool,
    /// No vendor documents the event, or it is known to miscount.
    #[serde(default)]
    pub uncertain: bool,
    /// The counters that can count it, such as `0-3`.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Text>"))]
    pub counters: Option<NumberList>,
    /// Who shares the count, where that is wider than its unit.
    pub scope: Option<SharedBy>,
    pub about: Option<String>,
    /// Why an event of a vendor's table is listed but must not be counted.
    #[serde(skip)]
    pub refused: Option<String>,
    /// It was made up for a vendor's formula, and is not listed.
    #[serde(skip)]
    pub is_helper: bool,
}

impl Event {
    /// What one core type's table calls it. A union of several is written `a + b`.
    pub fn vendor_on(&self, hardware: &CpuModel, core_type: &str) -> Option<&str> {
        let renamed = self
            .renamed
            .iter()
            .find(|(_, families)| hardware.rank(*families, Some(core_type)).is_some());
        renamed.map(|(name, _)| name).or(self.vendor.as_deref())
    }

    /// That name, if it selects exactly this event.
    pub fn vendor_name(&self, hardware: &CpuModel, core_type: &str) -> Option<&str> {
        self.vendor_on(hardware, core_type)
            .filter(|name| !self.narrowed && !name.contains('+'))
    }
}

impl From<Text> for Event {
    fn from(spec: Text) -> Self {
        Self {
            spec,
            ..Self::default()
        }
    }
}

/// A field that is left out keeps the value from the metric that this one replaces.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Metric {
    /// Arithmetic over events, terms, other metrics and `seconds`.
    pub formula: Text,
    /// The column heading.
    pub title: Option<String>,
    pub unit: Option<ValueUnit>,
    /// The least and the most that the value can be.
    pub range: Option<[f64; 2]>,
    pub about: Option<String>,
    /// The metric means something else on each core type.
    pub per_type: Option<bool>,
    /// With SMT it holds only for both threads of a core together, so a CPU's row does not have it.
    pub whole_core: Option<bool>,
    /// It measures work done and not trouble, so the worst row has the lowest value.
    pub higher_is_better: Option<bool>,
    /// The metric that this one explains a part of, in the top-down tree.
    pub parent: Option<Text>,
    /// A formula over the values of metrics, in base units. It is true when this one matters.
    pub threshold: Option<Text>,
    /// It counts some of the same time as its siblings, so its size does not rank it among them.
    pub overlaps: Option<bool>,
    /// Events whose samples lie in the code that causes it. The first that can be sampled is used.
    pub sample_with: Option<Vec<String>>,
    /// What to try when it matters.
    pub advice: Option<String>,
}

impl Metric {
    /// This metric, with the fields that it leaves out taken from the one that it replaces.
    pub fn over(self, earlier: &Self) -> Self {
        let changes_unit = self.unit.is_some() && self.unit != earlier.unit;
        let earlier_range = if changes_unit { None } else { earlier.range };
        Self {
            formula: self.formula,
            title: self.title.or_else(|| earlier.title.clone()),
            unit: self.unit.or(earlier.unit),
            range: self.range.or(earlier_range),
            about: self.about.or_else(|| earlier.about.clone()),
            per_type: self.per_type.or(earlier.per_type),
            whole_core: self.whole_core.or(earlier.whole_core),
            higher_is_better: self.higher_is_better.or(earlier.higher_is_better),
            parent: self.parent.or_else(|| earlier.parent.clone()),
            threshold: self.threshold.or_else(|| earlier.threshold.clone()),
            overlaps: self.overlaps.or(earlier.overlaps),
            sample_with: self.sample_with.or_else(|| earlier.sample_with.clone()),
            advice: self.advice.or_else(|| earlier.advice.clone()),
        }
    }

    /// A metric that states neither unit nor range may be anything.
    pub fn valid_range(&self) -> [f64; 2] {
        self.range.unwrap_or(match self.unit {
            Some(ValueUnit::Fraction) => [0.0, 1.0],
            Some(_) => [0.0, f64::MAX],
            None => [f64::MIN, f64::MAX],
        })
    }
}

impl From<Text> for Metric {
    fn from(formula: Text) -> Self {
        Self {
            formula,
            ..Self::default()
        }
    }
}

/// The base unit of a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ValueUnit {
    #[default]
    Ratio,
    Fraction,
    PerKi,
    PerSecond,
    BytesPerSecond,
    Hertz,
    Watts,
    Cycles,
    Seconds,
    Celsius,
    Bytes,
    Joules,
    PerJoule,
    Count,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct View {
    /// Its columns.
    pub metrics: Vec<Text>,
    pub title: Option<String>,
    pub about: Option<String>,
    /// The view is offered if the CPU can serve one of these. Empty for any of its metrics.
    #[serde(default)]
    pub needs: Vec<Text>,
    /// Its rows unless the user chooses others, where those are not CPUs.
    pub by: Option<ViewRows>,
    /// Makes it a tree, of these metrics and all below them. It takes the first list whose first metric can be counted.
    #[serde(default)]
    pub roots: Vec<Vec<String>>,
    /// The view to suggest on a CPU that lacks this one: the first of these that it has.
    #[serde(default)]
    pub instead: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ViewRows {
    Socket,
    Cgroup,
    Process,
}

/// A rule of one of four kinds. One with no threshold is a top-down class, and the largest class is named.
/// One with a threshold and `says` is named when it passes. One with a threshold alone silences the verdict when it passes.
/// One with a `lead` names the process or cgroup that has far more than the others, and comes before all of those.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Verdict {
    pub metric: Text,
    pub above: Option<f64>,
    pub below: Option<f64>,
    /// Text in which `{metric}` is a value, `{rest metric}` is 1 less that, and `{row}` is the row's name.
    pub says: Option<String>,
    /// What to say of the whole machine or program when no rule passes, in the view that `next` leads to.
    pub otherwise: Option<String>,
    /// The view to open next: the first of these that the CPU has.
    #[serde(default)]
    pub next: Vec<String>,
    /// The view to go on to from the one that `next` leads to: the first of these that the CPU has.
    #[serde(default)]
    pub then: Vec<String>,
    /// What may explain it. The first whose threshold some row passes ends the sentence.
    #[serde(default)]
    pub clues: Vec<Verdict>,
    /// For a class, the rules of its children in the tree. In a view that has only those, they add up to it.
    #[serde(default)]
    pub parts: Vec<Verdict>,
    /// For a clue, the level of the rows to look at: `cpu` if left out.
    pub at: Option<String>,
    /// For a class on a hybrid CPU, the busiest core type is judged: that with the most of the first of these that is counted.
    #[serde(default)]
    pub work: Vec<String>,
    /// The highest row must have this many times as much as the next. Its texts are about that row, and have its `{share}`.
    pub lead: Option<f64>,
    /// It is about time spent off the CPUs, so it comes before the others, and holds for an idle row too.
    #[serde(default)]
    pub waiting: bool,
    /// For a rule with a `lead`, the one view in which it holds.
    pub view: Option<String>,
}

/// Definitions, and where they came from.
#[derive(Clone, Debug, Default)]
pub struct File {
    pub path: String,
    /// The file as read, to point at mistakes. Empty once compiled.
    pub text: String,
    pub built_in: bool,
    pub definitions: DefinitionFile,
}

impl File {
    /// Whether it was made from another format, such as a vendor's, and not written as definitions.
    pub fn is_table(&self) -> bool {
        !self.built_in && self.text.is_empty()
    }

    /// Whether it holds what one core changed, and so wins over the files that it is included with.
    pub fn is_revision(&self) -> bool {
        self.built_in && self.path.contains("/revisions/")
    }
}

impl File {
    /// Definitions that a program has put together. Messages call them `name`.
    pub fn in_memory(name: &str, definitions: DefinitionFile) -> Self {
        Self {
            path: name.to_owned(),
            definitions,
            ..Self::default()
        }
    }
}
