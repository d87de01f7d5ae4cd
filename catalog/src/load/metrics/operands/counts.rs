//! What an event in a vendor's formula means in ours.

use super::{DRAM_ENERGY, Operands, PACKAGE_ENERGY, as_formula_name};
use crate::definitions::Event;
use crate::load::metrics::VendorMetric;
use crate::load::metrics::events::{Quantity, TOPDOWN_SHARES, VendorEvent};
use crate::name::{is_valid, same};
use crate::spec::{self, Form};
use crate::unit::{ANY_THREAD, SharedBy};
use crate::yaml::Text;

/// Events of a whole core for which the built-in terms have an estimate, for tasks and guests.
const CORE_TERMS: [(&str, &str); 3] = [
    ("CPU_CLK_UNHALTED.THREAD_ANY", "core_cycles"),
    ("CPU_CLK_UNHALTED.THREAD_P_ANY", "core_cycles"),
    ("INT_MISC.RECOVERY_CYCLES_ANY", "core_recovery_cycles"),
];
/// How the events start that count for the whole core on each of its threads, without being asked to.
const SEEN_BY_BOTH_THREADS: [&str; 2] = ["UOPS_EXECUTED.CORE", "CORE_POWER."];

impl Operands<'_> {
    pub(super) fn quantity(
        &mut self,
        metric: &VendorMetric,
        event: &VendorEvent,
    ) -> Result<String, String> {
        if let Some(text) = self.meter(metric, event) {
            return Ok(text);
        }
        match event.quantity {
            Quantity::Count => {
                let count = self.count(event)?;
                Ok(self.over_threads(metric, event, count))
            }
            Quantity::OfOneBox | Quantity::OfOneBoxEachSocket => {
                let count = self.count(event)?;
                let mean = format!("({count} / time({count}) * seconds)");
                // perf's formulas take this metric for one box's clock, although it adds up the sockets.
                if event.quantity == Quantity::OfOneBox
                    || metric.name == "tma_info_system_socket_clks"
                {
                    return Ok(mean);
                }
                Ok(format!(
                    "({mean} * {})",
                    self.number_of(metric, SharedBy::Socket)
                ))
            }
            Quantity::OfSiblings => {
                Err("is a core's count in the row of one of its threads".to_owned())
            }
            Quantity::RetireLatency => match self.latency(&event.name) {
                Some(mean) => Ok(mean.to_string()),
                None => {
                    Err("only sampling can measure, and the table has no default for".to_owned())
                }
            },
        }
    }

    /// The TSC and the energy meters in perf's formulas, which are wrong as written in most of their uses.
    fn meter(&mut self, metric: &VendorMetric, event: &VendorEvent) -> Option<String> {
        let formula = &metric.formula.text;
        match (event.unit.as_deref()?, event.name.as_str()) {
            // The kernel gives joules, and the formula still converts from the register's units.
            ("power", "energy-pkg") if formula.contains("* 61") => Some(PACKAGE_ENERGY.to_owned()),
            ("power", "energy-ram") if formula.contains("15.6") => Some(DRAM_ENERGY.to_owned()),
            ("msr", "tsc") if formula.starts_with("cstate_") => {
                // A residency is counted once a core or package, so its ticks must be too.
                let residency = self.parse(formula.split_whitespace().next()?).ok()?;
                let residency = self.count(&residency).ok()?;
                Some(format!("({} * time({residency}))", self.tsc_hertz()))
            }
            ("msr", "tsc") => match metric.name.strip_prefix("tma_info_system_") {
                Some("core_frequency" | "cpus_utilized") => self.constant(metric, "tsc_of_one_cpu"),
                _ => self.constant(metric, "tsc"),
            },
            _ => None,
        }
    }

    /// Vendors halve an event of a whole core, as they expect it from both threads. We count it once a core.
    fn over_threads(
        &mut self,
        metric: &VendorMetric,
        event: &VendorEvent,
        count: String,
    ) -> String {
        let has_term = |term: &str| self.names.formula_of(term).is_some();
        let built_in = CORE_TERMS.iter().find(|(name, _)| same(name, &count));
        if let Some((_, term)) = built_in
            && has_term(term)
        {
            return format!("((1 + smt) * {term})");
        }
        let is_seen_by_both = SEEN_BY_BOTH_THREADS
            .iter()
            .any(|start| event.name.starts_with(start));
        if is_seen_by_both && has_term("own_share") {
            return format!("if(smt and task, 2 * own_share * {count}, {count})");
        }
        if self.is_any_thread(event) {
            let both = self.for_cpus(metric, &format!("2 * {count}"));
            return format!("if(smt, {both}, {count})");
        }
        count
    }

    fn is_any_thread(&self, event: &VendorEvent) -> bool {
        let is_any = |field: &str, value: u64| match field {
            "config" => value & ANY_THREAD != 0,
            _ => field == "any" && value == 1,
        };
        let defined = self
            .definition(&event.name)
            .map(|known| spec::parse(&known.spec));
        let in_table = match defined {
            Some(Ok(spec::Spec {
                form: Form::Fields { unit: "cpu", terms },
                ..
            })) => terms
                .iter()
                .any(|term| is_any(term.name, term.value.unwrap_or(1))),
            _ => false,
        };
        in_table
            || event
                .fields
                .iter()
                .any(|(field, value)| is_any(field, *value))
    }

    /// The name by which our formulas know the event.
    pub(super) fn count(&mut self, event: &VendorEvent) -> Result<String, String> {
        let label = event.label();
        if !is_valid(&label) {
            return Err("is not a name".to_owned());
        }
        let known = self.definition(&event.name).cloned();
        if label == event.name && known.is_some() && as_formula_name(&label) == label {
            return Ok(label);
        }
        if let Some((.., umask)) = TOPDOWN_SHARES.iter().find(|(name, ..)| *name == label) {
            let share = Text::new(&format!("cpu/event=0,umask={umask:#x}/"));
            return Ok(self.add_event(&label, share.into()));
        }
        let privilege = event.privilege;
        let with_fields = |unit: &str, start: &str| {
            let mut terms = event.fields_for(unit);
            terms.insert(0, start.to_owned());
            Text::new(&format!("{unit}/{}/{privilege}", terms.join(",")))
        };
        let Some(known) = known else {
            // No table has it, but the kernel may.
            let (owner, spec) = match event.unit.as_deref() {
                Some(unit) if is_valid(unit) => (unit, with_fields(unit, &event.name)),
                Some(_) => return Err("is not a name".to_owned()),
                None if label == event.name => ("kernel", Text::new(&label)),
                None => ("cpu", with_fields("cpu", &event.name)),
            };
            return Ok(self.add_event(&format!("{owner}.{label}"), spec.into()));
        };
        let changed = match known.spec.trim_end_matches('/').split_once('/') {
            // The fields that a formula adds to an uncore event are the filter for which it was refused.
            Some((unit, fields)) if unit.starts_with("uncore_") => Event {
                spec: with_fields(unit, fields),
                refused: if event.fields.is_empty() {
                    known.refused
                } else {
                    None
                },
                ..known
            },
            Some((unit, fields)) => Event {
                spec: with_fields(unit, fields),
                ..known
            },
            None => with_fields("cpu", &event.name).into(),
        };
        Ok(self.add_event(
            &label,
            Event {
                vendor: None,
                renamed: Default::default(),
                ..changed
            },
        ))
    }
}
