//! Vendors' metrics, turned into definitions of our own.
//!
//! `intel`, `perf` and the Arm loader each read a format into [`VendorMetric`]s. A formula may use the events
//! and metrics of other files, so `translate` runs once all are read. It parses each formula with `dialect`,
//! asks `operands` what each name means here, and has `writer` put the result in our syntax.

mod dialect;
mod events;
pub mod intel;
mod operands;
pub mod perf;
pub mod translate;
mod writer;

pub use events::placed_filter;

use crate::definitions::ValueUnit;

/// A metric as its vendor gives it.
#[derive(Clone, Default)]
pub struct VendorMetric {
    /// As perf has it, in lower case.
    pub name: String,
    /// The vendor's own spelling, where that is another.
    pub spelling: Option<String>,
    pub formula: VendorFormula,
    pub unit: VendorUnit,
    /// It is an estimate of a share, which may pass 100%.
    pub may_exceed_whole: bool,
    pub about: String,
    pub threshold: Option<VendorFormula>,
    /// The threshold compares fractions, although the metrics in it are in percent.
    pub has_threshold_in_base_units: bool,
    pub parent: Option<String>,
    pub overlaps: bool,
    pub groups: Vec<String>,
    pub sample_with: Vec<String>,
    /// With SMT, it holds only for both threads of a core together.
    pub needs_whole_core: bool,
    /// On a hybrid, the core type that it is for.
    pub core_type: Option<String>,
    /// Why it must not be counted.
    pub refused: Option<String>,
}

#[derive(Clone, Default)]
pub struct VendorFormula {
    pub text: String,
    /// Intel's one-letter names, each with the event, constant or metric that it stands for.
    pub aliases: Vec<(String, String)>,
}

impl VendorFormula {
    pub fn new(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            aliases: Vec::new(),
        }
    }

    fn expand<'a>(&'a self, name: &'a str) -> &'a str {
        let alias = self.aliases.iter().find(|(alias, _)| alias == name);
        alias.map_or(name, |(_, meant)| meant)
    }
}

/// One of our units, and what the vendor's formula must be multiplied by to be in it.
#[derive(Clone, Copy)]
pub struct VendorUnit {
    pub unit: Option<ValueUnit>,
    pub factor: f64,
}

impl Default for VendorUnit {
    fn default() -> Self {
        Self {
            unit: None,
            factor: 1.0,
        }
    }
}

/// How vendors' units start, in lower case, each with our unit and its size in that.
const UNITS: [(&str, ValueUnit, f64); 17] = [
    ("%", ValueUnit::Fraction, 0.01),
    ("percent", ValueUnit::Fraction, 0.01),
    ("ghz", ValueUnit::Hertz, 1e9),
    ("mhz", ValueUnit::Hertz, 1e6),
    ("ns", ValueUnit::Seconds, 1e-9),
    ("gb/s", ValueUnit::BytesPerSecond, 1e9),
    ("mb/s", ValueUnit::BytesPerSecond, 1e6),
    ("mib/s", ValueUnit::BytesPerSecond, 1_048_576.0),
    ("mib", ValueUnit::Bytes, 1_048_576.0),
    ("per second", ValueUnit::PerSecond, 1.0),
    ("per_sec", ValueUnit::PerSecond, 1.0),
    ("mpki", ValueUnit::PerKi, 1.0),
    ("pki", ValueUnit::PerKi, 1.0),
    ("per_1k_instr", ValueUnit::PerKi, 1.0),
    ("core clocks", ValueUnit::Cycles, 1.0),
    ("cycles", ValueUnit::Cycles, 1.0),
    ("slots", ValueUnit::Count, 1.0),
];

impl VendorUnit {
    /// The unit of a formula that gives `words` once it is multiplied by `scale`.
    pub fn new(scale: f64, words: &str) -> Self {
        let words = words.trim().to_ascii_lowercase();
        let known = UNITS.iter().find(|(start, ..)| words.starts_with(start));
        Self {
            unit: known.map(|&(_, unit, _)| unit),
            factor: scale * known.map_or(1.0, |&(.., size)| size),
        }
    }
}

/// The names in a list such as `Mem;Offcore`.
fn names_in(list: &str) -> impl Iterator<Item = String> {
    let names = list.split([';', ',']).map(str::trim);
    names
        .filter(|name| crate::name::is_valid(name))
        .map(str::to_owned)
}
