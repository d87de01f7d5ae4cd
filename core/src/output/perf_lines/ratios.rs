//! The ratios that perf puts beside plain counts, in its words. They are a part of its format, which scripts match.

use itertools::Itertools;
use pmctop_catalog::name::same;

use super::fields::{Line, Ratio};

const CLOCKS: &[&str] = &["task-clock", "cpu-clock"];
const CYCLES: &[&str] = &["cycles", "cpu-cycles"];

/// An event, the events that can divide it, a factor, and the words for the result.
#[rustfmt::skip]
const RATIOS: [(&str, &[&str], f64, &str); 10] = [
    ("instructions", CYCLES, 1.0, "insn per cycle"),
    ("branch-misses", &["branches", "branch-instructions"], 100.0, "of all branches"),
    ("cache-misses", &["cache-references"], 100.0, "of all cache refs"),
    ("stalled-cycles-frontend", CYCLES, 100.0, "frontend cycles idle"),
    ("stalled-cycles-backend", CYCLES, 100.0, "backend cycles idle"),
    ("L1-dcache-load-misses", &["L1-dcache-loads"], 100.0, "of all L1-dcache accesses"),
    ("L1-icache-load-misses", &["L1-icache-loads"], 100.0, "of all L1-icache accesses"),
    ("LLC-load-misses", &["LLC-loads"], 100.0, "of all LL-cache accesses"),
    ("dTLB-load-misses", &["dTLB-loads"], 100.0, "of all dTLB cache accesses"),
    ("iTLB-load-misses", &["iTLB-loads"], 100.0, "of all iTLB cache accesses"),
];

/// The unit, the event and the modifiers of `cpu_core/cycles/u`, `cpu_core/cycles:u/` or `cycles:u`.
fn parts(name: &str) -> (&str, &str, &str) {
    let (unit, rest) = name.split_once('/').unwrap_or(("", name));
    let (event, modifiers) = rest.split_once([':', '/']).unwrap_or((rest, ""));
    (unit, event, modifiers.trim_matches('/'))
}

pub fn modifiers(name: &str) -> &str {
    parts(name).2
}

fn is_one_of(line: &Line, names: &[&str]) -> bool {
    names.iter().any(|name| same(name, parts(line.name).1))
}

/// `peers` are the lines of the same place.
fn ratio_of(line: &Line, peers: &[&Line], seconds: f64) -> Option<Ratio> {
    let value = line.value?.ok()?;
    let (unit, event, modifiers) = parts(line.name);
    let divisor = |is_wanted: &dyn Fn(&Line) -> bool| {
        let peer = peers.iter().find(|peer| is_wanted(peer))?;
        peer.value?.ok().filter(|&value| value > 0.0)
    };
    let ratio = |value, decimals, unit: &'static str| {
        let unit = unit.into();
        Some(Ratio {
            value,
            decimals,
            unit,
        })
    };
    if let Some(&(_, divisors, factor, words)) = RATIOS.iter().find(|own| same(own.0, event)) {
        let is_alike = |peer: &Line| (parts(peer.name).0, parts(peer.name).2) == (unit, modifiers);
        let divisor = divisor(&|peer| is_one_of(peer, divisors) && is_alike(peer))?;
        return ratio(factor * value / divisor, 2, words);
    }
    if is_one_of(line, CLOCKS) && seconds > 0.0 {
        return ratio(value / 1e3 / seconds, 3, "CPUs utilized");
    }
    let rate = value / (divisor(&|peer| is_one_of(peer, CLOCKS))? / 1e3);
    match rate {
        _ if !line.unit.is_empty() => None,
        // One core type's cycles over the time on all types would be no clock.
        _ if is_one_of(line, CYCLES) && unit.is_empty() => ratio(rate / 1e9, 3, "GHz"),
        1e9.. => ratio(rate / 1e9, 3, "G/sec"),
        1e6.. => ratio(rate / 1e6, 3, "M/sec"),
        1e3.. => ratio(rate / 1e3, 3, "K/sec"),
        _ => ratio(rate, 3, "/sec"),
    }
}

/// Gives each line the ratio that the other lines of its place allow.
pub fn add_to(lines: &mut [Line], seconds: f64) {
    let by_place = lines
        .iter()
        .into_group_map_by(|line| (line.place, line.cgroup));
    let ratios: Vec<_> = (lines.iter())
        .map(|line| ratio_of(line, &by_place[&(line.place, line.cgroup)], seconds))
        .collect();
    for (line, ratio) in lines.iter_mut().zip(ratios) {
        line.ratio = ratio;
    }
}
