//! The metrics in Linux's pmu-events files.

use super::{VendorFormula, VendorMetric, VendorUnit, names_in};
use crate::load::record::Record;
use crate::unit::HYBRID_TYPES;

pub fn metric(record: &Record) -> VendorMetric {
    let formula = VendorFormula::new(&record.text("MetricExpr"));
    let groups: Vec<_> = names_in(&record.text("MetricGroup")).collect();
    let long_description = record.text("PublicDescription");
    // The long description ends with lists, which are of no use as prose.
    let prose = long_description.split(" Related metrics:").next();
    let prose = prose.unwrap_or_default();
    let (prose, events) = prose.split_once(" Sample with:").unwrap_or((prose, ""));
    let about = match prose {
        "" => record.text("BriefDescription").into_owned(),
        _ => prose.to_owned(),
    };
    let threshold = record.text("MetricThreshold");
    let unit = record.text("Unit");
    let core_type = HYBRID_TYPES.iter().find(|known| known.unit == unit);
    let level: Option<u32> = groups
        .iter()
        .find_map(|group| group.strip_prefix("TopdownL")?.parse().ok());
    VendorMetric {
        name: record.text("MetricName").to_ascii_lowercase(),
        unit: unit_of(&record.text("ScaleUnit"), &formula.text),
        formula,
        may_exceed_whole: level > Some(2),
        overlaps: about.contains("may overlap with its siblings"),
        about,
        threshold: (!threshold.is_empty()).then(|| VendorFormula::new(&threshold)),
        parent: groups.iter().find_map(|group| parent_in(group)),
        groups,
        sample_with: names_in(events.trim_end_matches('.')).collect(),
        core_type: core_type.map(|known| known.name.to_owned()),
        ..VendorMetric::default()
    }
}

/// `tma_l3_bound_group` names a parent, and `tma_L3_group` a level.
fn parent_in(group: &str) -> Option<String> {
    let parent = group.strip_suffix("_group")?.to_ascii_lowercase();
    let level = parent.strip_prefix("tma_l").unwrap_or_default();
    level.parse::<u32>().is_err().then_some(parent)
}

/// Reads a `ScaleUnit`, such as `100%` or `6.4e-5MB/s`.
fn unit_of(scale_unit: &str, formula: &str) -> VendorUnit {
    // Zen 4's table says clocks, but the event counts in tens of nanoseconds, as Zen 5's table says.
    if formula.contains("l3_xi_sampled_latency.") && scale_unit == "1core clocks" {
        return VendorUnit::new(1.0, "ns");
    }
    let longest_number = (1..=scale_unit.len().min(32)).rev().find_map(|end| {
        let (number, words) = scale_unit.split_at_checked(end)?;
        Some((number.parse::<f64>().ok()?, words))
    });
    match longest_number {
        Some((scale, words)) if scale.is_normal() && scale > 0.0 => VendorUnit::new(scale, words),
        _ => VendorUnit::new(1.0, scale_unit),
    }
}
