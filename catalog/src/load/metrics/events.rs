//! Events as vendors' formulas write them: Intel's `NAME:c1:SUP`, and perf's `cpu@NAME\,cmask\=1@k`.

use crate::name::same;
use crate::numbers::parse_number;

/// The shares in Intel's top-down register: Intel's name, perf's, and the umask of the pseudo-event.
pub const TOPDOWN_SHARES: [(&str, &str, u8); 8] = [
    ("PERF_METRICS.RETIRING", "topdown-retiring", 0x80),
    ("PERF_METRICS.BAD_SPECULATION", "topdown-bad-spec", 0x81),
    ("PERF_METRICS.FRONTEND_BOUND", "topdown-fe-bound", 0x82),
    ("PERF_METRICS.BACKEND_BOUND", "topdown-be-bound", 0x83),
    ("PERF_METRICS.HEAVY_OPERATIONS", "topdown-heavy-ops", 0x84),
    (
        "PERF_METRICS.BRANCH_MISPREDICTS",
        "topdown-br-mispredict",
        0x85,
    ),
    ("PERF_METRICS.FETCH_LATENCY", "topdown-fetch-lat", 0x86),
    ("PERF_METRICS.MEMORY_BOUND", "topdown-mem-bound", 0x87),
];

/// How Intel's suffixes with a number start, and the kernel's field for each. Longer ones come first.
const FIELD_SUFFIXES: [(&str, &str); 9] = [
    ("ocr_msr_val=", "config1"),
    ("filter1=", "config1"),
    ("opc=", "filter_opc"),
    ("tid=", "filter_tid"),
    ("eq", "eq"),
    ("c", "cmask"),
    ("e", "edge"),
    ("i", "inv"),
    ("u", "umask"),
];

/// What a formula wants to know of an event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Quantity {
    /// Its count, over all of the row's CPUs or boxes.
    #[default]
    Count,
    /// The count of one box.
    OfOneBox,
    /// The count of one box in each socket.
    OfOneBoxEachSocket,
    /// The count of both threads, in the row of one.
    OfSiblings,
    /// The mean cycles that its instructions took to retire.
    RetireLatency,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct VendorEvent {
    pub unit: Option<String>,
    /// Empty if the fields alone say what is counted.
    pub name: String,
    pub fields: Vec<(String, u64)>,
    /// `u`, `k` or nothing.
    pub privilege: &'static str,
    pub quantity: Quantity,
}

impl VendorEvent {
    /// `is_event` tells `EVENT@cmask\=1@` from `unit@cmask\=1@`.
    pub fn parse(text: &str, is_event: impl Fn(&str) -> bool) -> Result<Self, String> {
        let text = text.replace('\\', "");
        let mut event = Self::default();
        let mut parts = text.splitn(3, '@');
        let first = parts.next().unwrap_or_default();
        let suffixes = match (parts.next(), parts.next()) {
            (Some(terms), Some(suffixes)) => {
                if is_event(first) {
                    event.name = first.to_owned();
                } else {
                    event.set_unit(first);
                }
                terms.split(',').try_for_each(|term| event.add_term(term))?;
                suffixes
            }
            _ => {
                let (name, suffixes) = text.split_once(':').unwrap_or((&text, ""));
                event.name = name.to_owned();
                suffixes
            }
        };
        for suffix in suffixes.split(':').filter(|suffix| !suffix.is_empty()) {
            event.add_suffix(suffix)?;
        }
        let share = TOPDOWN_SHARES
            .iter()
            .find(|(_, perfs, _)| same(perfs, &event.name));
        if let Some((intels, ..)) = share {
            event.name = (*intels).to_owned();
        }
        Ok(event)
    }

    fn set_unit(&mut self, unit: &str) {
        // perf names the first box where any one would do.
        let stem = unit.strip_suffix("_0");
        if stem.is_some() {
            self.quantity = Quantity::OfOneBoxEachSocket;
        }
        // A formula is already for one core type.
        let is_core = unit == "cpu" || unit.starts_with("cpu_");
        let unit = if is_core { "cpu" } else { stem.unwrap_or(unit) };
        self.unit = Some(unit.to_owned());
    }

    fn add_term(&mut self, term: &str) -> Result<(), String> {
        match term.split_once('=') {
            // It limits the event to the CPUs of one core type, as the row does.
            Some(("cpu", _)) => {}
            Some((field, value)) => {
                let value = parse_number(value).ok_or("has a field that is not a number")?;
                self.fields.push((field.to_owned(), value));
            }
            None if self.name.is_empty() && self.fields.is_empty() => self.name = term.to_owned(),
            None => self.fields.push((term.to_owned(), 1)),
        }
        Ok(())
    }

    fn add_suffix(&mut self, suffix: &str) -> Result<(), String> {
        let suffix = suffix.to_ascii_lowercase();
        match suffix.as_str() {
            "k" | "sup" => self.privilege = "k",
            "u" | "user" => self.privilege = "u",
            "r" | "retire_latency" => self.quantity = Quantity::RetireLatency,
            "one_unit" => self.quantity = Quantity::OfOneBox,
            "percore" => self.quantity = Quantity::OfSiblings,
            // It asks for the slots counter as the group's leader, which the planner sees to.
            "perf_metrics" => {}
            _ => {
                let field = FIELD_SUFFIXES.iter().find_map(|(start, field)| {
                    let value = parse_number(suffix.strip_prefix(start)?)?;
                    Some(((*field).to_owned(), value))
                });
                self.fields
                    .push(field.ok_or("has a suffix that pmctop does not know")?);
            }
        }
        Ok(())
    }

    /// A name for it that our formulas can hold, such as `UOPS_RETIRED.MS.cmask_1.edge_1`.
    pub fn label(&self) -> String {
        let mut parts = vec![self.name.clone()];
        for (field, value) in &self.fields {
            parts.push(match value {
                0..10 => format!("{field}_{value}"),
                _ => format!("{field}_{value:#x}"),
            });
        }
        parts.push(self.privilege.to_owned());
        parts.retain(|part| !part.is_empty());
        parts.join(".")
    }

    /// Its fields as the kernel's driver for `unit` takes them.
    pub fn fields_for(&self, unit: &str) -> Vec<String> {
        let is_server_box = unit.starts_with("uncore_") && unit != "uncore_arb";
        let mut fields = Vec::new();
        for (field, value) in &self.fields {
            match field.as_str() {
                "cmask" if is_server_box => fields.push(format!("thresh={value:#x}")),
                // Without this bit, the box ignores the thread filter.
                "filter_tid" => fields.push(format!("filter_tid={value:#x},tid_en=1")),
                "config1" => fields.push(format!("config1={:#x}", placed_filter(unit, *value))),
                _ => fields.push(format!("{field}={value:#x}")),
            }
        }
        fields
    }
}

/// A `config1` with its filter where the kernel looks for it.
///
/// Linux's tables for Skylake-SP and Cascade Lake put the CHA's second filter register in the low half, where the
/// driver drops it, so that every request is counted. The first register has no field that those tables use so.
pub fn placed_filter(unit: &str, config1: u64) -> u64 {
    if unit == "uncore_cha" && config1 >> 32 == 0 {
        config1 << 32
    } else {
        config1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intels_suffixes_are_perfs_fields() {
        for (intels, perfs, label) in [
            (
                "A.B:c1:e1",
                r"cpu@A.B\,cmask\=1\,edge@",
                "A.B.cmask_1.edge_1",
            ),
            (
                "A:u0x80:SUP",
                r"cpu_core@A\,umask\=0x80@k",
                "A.umask_0x80.k",
            ),
            ("A:c8:eq1:USER", r"A@cmask\=8\,eq@u", "A.cmask_8.eq_1.u"),
            (
                "PERF_METRICS.RETIRING",
                r"topdown\-retiring",
                "PERF_METRICS.RETIRING",
            ),
        ] {
            for text in [intels, perfs] {
                let event = VendorEvent::parse(text, |name| name == "A").unwrap();
                assert_eq!(event.label(), label, "{text}");
            }
        }
        assert!(VendorEvent::parse("A:x9", |_| false).is_err());
    }
}
