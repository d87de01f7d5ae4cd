//! Makes definitions of the vendors' metrics for one core type.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::operands::{Operands, as_formula_name};
use super::writer::{Operand, Part, Writer};
use super::{VendorMetric, dialect};
use crate::definitions::{DefinitionFile, Metric, ValueUnit};
use crate::family::{CpuModel, Model};
use crate::formula::{Expr, Operator};
use crate::name::{Folded, clean, is_valid, same};
use crate::namespace::{Item, Namespace, RESERVED, time_unit};
use crate::unit::SharedBy;
use crate::yaml::{Short, Text};

/// Two names that Intel has used for one node.
const SYNONYMS: [[&str; 2]; 2] = [
    ["DRAM_Bound", "L3_Miss_Bound"],
    ["tma_dram_bound", "tma_l3_miss_bound"],
];

/// The CPU and core type that metrics are translated for.
pub struct Context<'a> {
    pub model: Model,
    pub hardware: &'a CpuModel,
    pub core_type: &'a str,
    /// The built-in definitions, and the tables' events.
    pub names: &'a Namespace<'a>,
    pub latencies: &'a [(String, f64)],
}

/// Each metric comes with the number of its file. Gives the definitions of each file that has any.
pub fn translate<'a>(
    context: &Context<'a>,
    metrics: impl Iterator<Item = (usize, &'a VendorMetric)>,
) -> IndexMap<usize, DefinitionFile> {
    let valid = metrics.filter(|(_, metric)| is_valid(&as_formula_name(&metric.name)));
    let metrics = Metrics {
        names: context.names,
        // Of two with one name, the later is kept.
        all: valid.map(|entry| (Folded(&entry.1.name), entry)).collect(),
    };
    let mut translator = Translator {
        metrics: &metrics,
        operands: Operands::new(
            context.model,
            context.hardware,
            context.core_type,
            context.names,
            context.latencies,
        ),
        named: HashMap::default(),
    };
    // A formula is shorter than those that hold it, so this way it has its name before they are written.
    let mut shortest_first: Vec<_> = metrics.all.values().map(|(_, metric)| *metric).collect();
    shortest_first.sort_by_key(|metric| metric.formula.text.len());
    let mut formulas = HashMap::default();
    for metric in shortest_first {
        formulas.insert(&metric.name, translator.formula(metric));
    }
    let mut files = IndexMap::<usize, DefinitionFile>::new();
    for &(file, metric) in metrics.all.values() {
        let formula = formulas.remove(&metric.name).unwrap_or_default();
        let definition = Short::new(translator.definition(metric, formula));
        let name = Text::new(&metrics.our_name(metric));
        files
            .entry(file)
            .or_default()
            .metrics
            .0
            .push((name, definition));
    }
    if let Some((_, first)) = files.first_mut() {
        first.events = translator.operands.helpers.events;
        first.terms = translator.operands.helpers.terms;
        first.groups.0 = metrics.groups();
    }
    files
}

struct Metrics<'a> {
    names: &'a Namespace<'a>,
    all: IndexMap<Folded<'a>, (usize, &'a VendorMetric), RandomState>,
}

impl Metrics<'_> {
    fn get(&self, name: &str) -> Option<&VendorMetric> {
        let all: &IndexMap<Folded, (usize, &VendorMetric), RandomState> = &self.all;
        all.get(&Folded(&name.replace('\\', "")))
            .map(|(_, metric)| *metric)
    }

    /// A vendor's metric never takes a name that is built in, or an event's. It is then `vendor.NAME`.
    fn our_name(&self, metric: &VendorMetric) -> String {
        let name = as_formula_name(&metric.name);
        let is_taken = match self.names.get(&name) {
            Some(entry) => entry.file.built_in || matches!(entry.item, Item::Event(_)),
            None => time_unit(&name).is_some() || RESERVED.iter().any(|word| same(word, &name)),
        };
        if is_taken {
            format!("vendor.{name}")
        } else {
            name
        }
    }

    fn is_built_in(&self, name: &str) -> bool {
        let entry = self.names.get(name);
        entry.is_some_and(|entry| entry.file.built_in && matches!(entry.item, Item::Metric(_)))
    }

    /// The name under which users find it in groups and in the tree, where a built-in metric stands in for it.
    fn public_name(&self, metric: &VendorMetric) -> String {
        if self.is_built_in(&metric.name) {
            metric.name.clone()
        } else {
            self.our_name(metric)
        }
    }

    /// The vendor's groups. Each other name for a metric is a group of one.
    fn groups(&self) -> Vec<(Text, Vec<Text>)> {
        let mut groups = IndexMap::<Folded, Vec<Text>, RandomState>::default();
        for (_, metric) in self.all.values() {
            let member = Text::new(&self.public_name(metric));
            let own = metric
                .spelling
                .iter()
                .chain([&metric.name])
                .map(String::as_str);
            let synonyms = SYNONYMS
                .iter()
                .filter(|pair| own.clone().any(|own| pair.contains(&own)));
            let names = metric.groups.iter().map(String::as_str).chain(own.clone());
            for name in names.chain(synonyms.flatten().copied()) {
                if !same(name, &member) && is_valid(&name.replace('%', "_")) {
                    let members = groups.entry(Folded(name)).or_default();
                    if members.last() != Some(&member) {
                        members.push(member.clone());
                    }
                }
            }
        }
        let named = |(Folded(name), members)| (Text::new(name), members);
        groups.into_iter().map(named).collect()
    }
}

struct Translator<'a> {
    metrics: &'a Metrics<'a>,
    operands: Operands<'a>,
    /// The formulas of the top-down metrics so far, each with its metric's name.
    named: HashMap<String, String>,
}

impl Translator<'_> {
    /// One metric that cannot be read must not keep the others from loading, so it is refused when it is asked for.
    fn formula(&mut self, metric: &VendorMetric) -> String {
        let outcome = match &metric.refused {
            Some(why) => Err(why.clone()),
            None => self
                .rewrite(metric)
                .map_err(|why| format!("has a formula that cannot be read: {why}")),
        };
        outcome.unwrap_or_else(|why| self.operands.refusal(metric, &why))
    }

    fn rewrite(&mut self, metric: &VendorMetric) -> Result<String, String> {
        let parsed = dialect::parse(&metric.formula.text)?;
        let (expr, factor) = cancel(&parsed, metric.unit.factor);
        let unmeasured = self.operands.unmeasured(metric);
        let mut operand = |name: &str| match self.metrics.get(name) {
            // Intel's formulas never name a metric, and one of their aliases may look like one.
            Some(other) if metric.formula.aliases.is_empty() => Operand {
                text: self.metrics.our_name(other),
                factor: other.unit.factor,
            },
            _ => self.operands.text(metric, name).into(),
        };
        let mut writer = Writer {
            operand: &mut operand,
            is_unmeasured: &|name| unmeasured.contains(&name),
            named: &self.named,
        };
        let written = writer.write(expr)?;
        if let Some((operator, text)) = self.correction(metric) {
            return Ok(scaled(written.join(operator, Part::whole(text)), factor));
        }
        let is_plain = matches!(expr, Expr::Name(_) | Expr::Number(_));
        if factor == 1.0 && !is_plain && metric.name.starts_with("tma_") {
            let name = self.metrics.our_name(metric);
            self.named.entry(written.text.clone()).or_insert(name);
        }
        Ok(scaled(written, factor))
    }

    /// What some formulas lack. A later table that mends one is left as it is.
    fn correction(&mut self, metric: &VendorMetric) -> Option<(Operator, String)> {
        let formula = metric.formula.text.to_ascii_lowercase();
        let has_time = formula.contains("duration") || formula.contains("system_time");
        let meant = || metric.formula.aliases.iter().map(|(_, meant)| meant);
        match metric.name.as_str() {
            // These two hold only for an interval of one second.
            "tma_info_system_mem_dram_read_latency" | "tma_info_system_mem_pmm_read_latency"
                if !has_time =>
            {
                Some((Operator::Multiply, "seconds".to_owned()))
            }
            "tma_info_system_upi_data_transmit_bw" if !has_time => {
                Some((Operator::Divide, "seconds".to_owned()))
            }
            // Sierra Forest's gives the number of busy CPUs, and not their share.
            "tma_info_system_cpu_utilization"
                if meant().len() == 2 && meant().any(|name| name == "TSC_OF_ONE_CPU") =>
            {
                Some((
                    Operator::Divide,
                    self.operands.number_of(metric, SharedBy::Cpu),
                ))
            }
            // It shares out a sum over the sockets, which here is a mean already.
            "uncore_freq" if formula.contains("socket_clks / #num_dies") => Some((
                Operator::Multiply,
                self.operands.number_of(metric, SharedBy::Die),
            )),
            _ => None,
        }
    }

    fn definition(&self, metric: &VendorMetric, formula: String) -> Metric {
        let is_open_share =
            metric.may_exceed_whole && metric.unit.unit == Some(ValueUnit::Fraction);
        let about = clean(
            &metric
                .about
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" "),
        );
        let definition = Metric {
            formula: Text::at(formula, 0),
            title: metric.spelling.as_deref().map(clean),
            unit: metric.unit.unit,
            range: is_open_share.then_some([0.0, f64::MAX]),
            about: Some(about),
            per_type: metric.core_type.as_ref().map(|_| true),
            whole_core: metric.needs_whole_core.then_some(true),
            ..Metric::default()
        };
        if self.metrics.is_built_in(&metric.name) {
            return definition;
        }
        let parent = metric
            .parent
            .as_deref()
            .and_then(|name| self.metrics.get(name));
        let sample_with = self.events_to_sample(metric);
        Metric {
            parent: parent.map(|parent| Text::new(&self.metrics.public_name(parent))),
            threshold: self.threshold(metric).map(|text| Text::at(text, 0)),
            overlaps: metric.overlaps.then_some(true),
            sample_with: (!sample_with.is_empty()).then_some(sample_with),
            ..definition
        }
    }

    /// `_PS` marks the precise form of an event, which most tables list under its plain name only.
    fn events_to_sample(&self, metric: &VendorMetric) -> Vec<String> {
        let mut events = Vec::new();
        for name in &metric.sample_with {
            let forms = [name, name.trim_end_matches("_PS")];
            let known = forms.into_iter().find(|form| self.operands.has_event(form));
            events.extend(known.map(str::to_owned));
        }
        events
    }

    /// `None` too if it cannot be read, or names anything but a metric.
    fn threshold(&self, metric: &VendorMetric) -> Option<String> {
        let threshold = metric.threshold.as_ref()?;
        let mut is_over_metrics = true;
        let mut operand = |name: &str| {
            let Some(other) = self.metrics.get(threshold.expand(name)) else {
                is_over_metrics = false;
                return String::new().into();
            };
            Operand {
                text: self.metrics.our_name(other),
                factor: if metric.has_threshold_in_base_units {
                    1.0
                } else {
                    other.unit.factor
                },
            }
        };
        let mut writer = Writer {
            operand: &mut operand,
            is_unmeasured: &|_| false,
            named: &HashMap::default(),
        };
        let written = writer.write(&dialect::parse(&threshold.text).ok()?).ok()?;
        is_over_metrics.then_some(written.text)
    }
}

/// Takes the 100 off a formula in percent, where that saves dividing by it again.
fn cancel<'e, 'a>(expr: &'e Expr<'a>, factor: f64) -> (&'e Expr<'a>, f64) {
    if let Expr::Binary(Operator::Multiply, parts) = expr
        && let [Expr::Number(number), rest] | [rest, Expr::Number(number)] = &**parts
        && number * factor == 1.0
    {
        return (rest, 1.0);
    }
    (expr, factor)
}

fn scaled(formula: Part, factor: f64) -> String {
    if factor == 1.0 {
        formula.text
    } else {
        formula.join(Operator::Multiply, Part::number(factor)).text
    }
}
