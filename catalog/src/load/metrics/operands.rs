//! What the events and constants in a vendor's formula mean in ours.
//!
//! Vendors write for one total over a whole machine, and a formula of ours serves every row. So a constant such as
//! the number of sockets becomes the number in the row: the time that an event was enabled, over the interval.

mod counts;

use foldhash::{HashMap, HashSet};

use super::VendorMetric;
use super::events::{Quantity, VendorEvent};
use crate::definitions::{DefinitionFile, Event};
use crate::family::{CpuModel, Model};
use crate::load::midr;
use crate::name::{Folded, excerpt};
use crate::namespace::Namespace;
use crate::numbers::parse_number;
use crate::unit::SharedBy;
use crate::yaml::{Short, Text};

/// A task's reference cycles tick with the TSC, and unlike the TSC they need no privilege.
const TSC_HERTZ: &str = "if(task, ref_cycles / time(ref_cycles), tsc / time(tsc))";
/// Intel's formulas take energy in units of 61 microjoules, and the memory's in units of 15.6.
const PACKAGE_ENERGY: &str = "(package_energy / 61e-6)";
const DRAM_ENERGY: &str = "(dram_energy / 15.6e-6)";

/// The meanings for one core type.
pub struct Operands<'a> {
    pub model: Model,
    names: &'a Namespace<'a>,
    /// Every event by its own name and by its vendor's.
    events: HashMap<Folded<'a>, &'a Event>,
    /// Default retire latencies, by the event's name.
    latencies: HashMap<Folded<'a>, f64>,
    /// The events and terms that the formulas have needed, and that no file has.
    pub helpers: DefinitionFile,
    helper_names: HashSet<String>,
}

impl<'a> Operands<'a> {
    pub fn new(
        model: Model,
        hardware: &CpuModel,
        core_type: &str,
        names: &'a Namespace<'a>,
        latencies: &'a [(String, f64)],
    ) -> Self {
        let mut events = HashMap::default();
        for (_, event, _) in names.events() {
            let vendor = event.vendor_name(hardware, core_type);
            events.extend(vendor.map(|vendor| (Folded(vendor), event)));
        }
        events.extend(names.events().map(|(name, event, _)| (Folded(name), event)));
        Self {
            model,
            names,
            events,
            latencies: latencies
                .iter()
                .map(|(name, mean)| (Folded(name), *mean))
                .collect(),
            helpers: DefinitionFile::default(),
            helper_names: HashSet::default(),
        }
    }

    /// Our text for a name in the metric's formula, other than a metric's.
    pub fn text(&mut self, metric: &VendorMetric, name: &str) -> String {
        let (stem, is_first_box) = match name.strip_suffix("[0]") {
            Some(stem) => (stem, true),
            None => (name, false),
        };
        let name = metric.formula.expand(stem);
        if let Some(text) = self.constant(metric, name) {
            return text;
        }
        let event = self.parse(name).and_then(|mut event| {
            if is_first_box {
                event.quantity = Quantity::OfOneBoxEachSocket;
            }
            self.quantity(metric, &event)
        });
        event.unwrap_or_else(|why| {
            self.refusal(metric, &format!("uses `{}`, which {why}", excerpt(name)))
        })
    }

    pub fn has_event(&self, name: &str) -> bool {
        self.definition(name).is_some()
    }

    fn definition(&self, name: &str) -> Option<&Event> {
        let events: &HashMap<Folded, &Event> = &self.events;
        events.get(&Folded(name)).copied()
    }

    fn parse(&self, text: &str) -> Result<VendorEvent, String> {
        VendorEvent::parse(text, |name| self.has_event(name))
    }

    fn latency(&self, name: &str) -> Option<f64> {
        let latencies: &HashMap<Folded, f64> = &self.latencies;
        latencies.get(&Folded(name)).copied()
    }

    /// The metric's aliases for retire latencies that have no default.
    pub fn unmeasured<'m>(&self, metric: &'m VendorMetric) -> Vec<&'m str> {
        let mut aliases = Vec::new();
        for (alias, meant) in &metric.formula.aliases {
            let event = meant.strip_suffix(":retire_latency");
            if event.is_some_and(|event| self.latency(event).is_none()) {
                aliases.push(alias.as_str());
            }
        }
        aliases
    }

    /// The name of an event that cannot be counted, and says why. Only a formula that reaches it is refused.
    pub fn refusal(&mut self, metric: &VendorMetric, why: &str) -> String {
        let name = format!("refused.{}.{}", metric.name, self.helper_names.len());
        let refused = Event {
            refused: Some(format!("`{}` {why}", metric.name)),
            ..Event::default()
        };
        self.add_event(&name, refused)
    }

    fn add_event(&mut self, name: &str, event: Event) -> String {
        let name = as_formula_name(name);
        if self.helper_names.insert(Folded(&name).to_string()) {
            let event = Short::new(Event {
                is_helper: true,
                ..event
            });
            self.helpers.events.0.push((Text::new(&name), event));
        }
        name
    }

    fn add_term(&mut self, name: &str, formula: &str) -> String {
        if self.helper_names.insert(name.to_owned()) {
            self.helpers
                .terms
                .0
                .push((Text::new(name), Text::new(formula)));
        }
        name.to_owned()
    }

    /// The number of CPUs, dies or sockets in the row. The TSC is counted once in each of them.
    pub fn number_of(&mut self, metric: &VendorMetric, scope: SharedBy) -> String {
        let things = match scope {
            SharedBy::Cpu => return self.for_cpus(metric, "time(tsc) / seconds"),
            SharedBy::Core => "cores",
            SharedBy::L3 | SharedBy::Die => "dies",
            SharedBy::Socket => "sockets",
        };
        let once_in_each = Event {
            scope: Some(scope),
            ..Text::new("tsc").into()
        };
        let tsc = self.add_event(&format!("tsc.of_{things}"), once_in_each);
        self.add_term(&format!("row.{things}"), &format!("time({tsc}) / seconds"))
    }

    fn for_cpus(&mut self, metric: &VendorMetric, text: &str) -> String {
        let refusal = self.refusal(metric, "is about whole CPUs, so a task has no such value");
        format!("if(task, {refusal}, {text})")
    }

    fn tsc_hertz(&mut self) -> String {
        self.add_term("tsc.hertz", TSC_HERTZ)
    }

    fn constant(&mut self, metric: &VendorMetric, name: &str) -> Option<String> {
        if let Some((function, argument)) = name.split_once('(') {
            return Some(self.call(metric, function, argument.trim_end_matches(')').trim()));
        }
        if name.parse::<f64>().is_ok_and(f64::is_finite) {
            return Some(name.to_owned());
        }
        Some(match name.to_ascii_lowercase().as_str() {
            "duration_time" | "durationtimeinseconds" => "seconds".to_owned(),
            "durationtimeinmilliseconds" => "(1000 * seconds)".to_owned(),
            "hyperthreading_on" | "#smt_on" => "smt".to_owned(),
            "threads_per_core" => "(1 + smt)".to_owned(),
            // Events of a whole core are estimated for a task where they are used. Absent memory counts nothing.
            "#core_wide" | "#has_pmem" => "1".to_owned(),
            "system_tsc_freq" | "#system_tsc_freq" => self.tsc_hertz(),
            "tsc_of_one_cpu" => format!("({} * seconds)", self.tsc_hertz()),
            "tsc" => self.for_cpus(metric, "tsc"),
            "unc_pkg_energy_status" | "freerun_pkg_energy_status" => PACKAGE_ENERGY.to_owned(),
            "freerun_dram_energy_status" => DRAM_ENERGY.to_owned(),
            "socket_count" | "#num_packages" => self.number_of(metric, SharedBy::Socket),
            "#num_dies" => self.number_of(metric, SharedBy::Die),
            "#num_cpus"
            | "#num_cpus_online"
            | "system.sockets[0].cpus.count * system.socket_count" => {
                self.number_of(metric, SharedBy::Cpu)
            }
            // Older files count cores where they mean cache slices, of which a chip may have more.
            "chas_per_socket" | "cores_per_socket" | "#num_cores" => {
                let all = match self.slice_clock(metric) {
                    Some(clock) => format!("(time({clock}) / seconds)"),
                    None => self.number_of(metric, SharedBy::Core),
                };
                if name.starts_with('#') {
                    return Some(all);
                }
                format!("({all} / {})", self.number_of(metric, SharedBy::Socket))
            }
            "#slots" => match midr::slots(self.model) {
                Some(slots) => slots.to_string(),
                None => self.refusal(metric, "needs the core's width, which pmctop does not know"),
            },
            _ if name.starts_with('#') => self.refusal(
                metric,
                &format!("uses `{}`, which has no value", excerpt(name)),
            ),
            _ => return None,
        })
    }

    /// The clock of the cache slices, if the metric counts it.
    fn slice_clock(&self, metric: &VendorMetric) -> Option<&'static str> {
        let formula = &metric.formula;
        ["UNC_CHA_CLOCKTICKS", "UNC_C_CLOCKTICKS"]
            .into_iter()
            .find(|clock| {
                formula.text.contains(clock)
                    || formula.aliases.iter().any(|(_, meant)| meant == clock)
            })
    }

    fn call(&mut self, metric: &VendorMetric, function: &str, argument: &str) -> String {
        let answer = match function.trim() {
            // perf gives 0 without the event. Here the metric is then refused, as it lacks the event.
            "has_event" => Some("1".to_owned()),
            "source_count" => self
                .parse(argument)
                .and_then(|event| self.count(&event))
                .ok()
                .map(|event| {
                    let sockets = self.number_of(metric, SharedBy::Socket);
                    format!("(time({event}) / seconds / {sockets})")
                }),
            "strcmp_cpuid_str" => parse_number(argument)
                .and_then(|wanted| midr::is_at_least(self.model, wanted))
                .map(|matches| u8::from(matches).to_string()),
            _ => None,
        };
        answer.unwrap_or_else(|| {
            let call = excerpt(&format!("{function}({argument})"));
            self.refusal(metric, &format!("uses `{call}`, which has no value here"))
        })
    }
}

/// The name as our grammar can hold it. A hyphen is the same as `_` in every name.
pub fn as_formula_name(name: &str) -> String {
    let name = name.replace(['-', ':', '='], "_").replace('%', "percent");
    if name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
        name
    } else {
        format!("_{name}")
    }
}
