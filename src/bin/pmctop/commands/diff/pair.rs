//! One value in both recordings: its change, and whether that is for the better.

use std::collections::{HashMap, HashSet};

use pmctop_catalog::definitions::ValueUnit;
use pmctop_core::output::coverage_note;
use pmctop_core::output::text::human;
use pmctop_core::recording::{Quantity, Summary};
use serde::Serialize;
use serde_json::{Value, json};

use super::functions::ambiguous_names;
use super::side::Comparison;

/// A smaller change, as a share of A, is neither better nor worse. The monitor's baseline has the same bound.
const LEAST_RATED_CHANGE: f64 = 0.05;
/// Starting a process varies by about this many seconds, so a smaller change of a total time means nothing.
const TIME_NOISE: f64 = 1e-3;

/// One value in both recordings, or in just one.
pub struct Pair<'a> {
    /// For its row and its name.
    pub either: &'a Summary,
    pub a: Option<&'a Summary>,
    pub b: Option<&'a Summary>,
}

/// How B stands against A.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Rating {
    Better,
    Worse,
}

/// What makes a value of one recording the same as a value of the other.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key<'a> {
    level: pmctop_core::derive::Level,
    /// Processes, cgroups and code go by name, as their ids differ from run to run.
    row_name: Option<&'a str>,
    /// The function and module of code whose name does not tell it from other code.
    code: Option<(&'a str, &'a str)>,
    /// Other rows go by their number, within their socket.
    number: Option<u32>,
    socket: Option<u32>,
    column: &'a str,
    /// How many rows of this name came before it.
    namesakes: usize,
}

fn keys<'a>(
    summaries: &'a [Summary],
    ambiguous: &HashSet<&str>,
) -> impl Iterator<Item = (Key<'a>, &'a Summary)> {
    let mut seen = HashMap::new();
    summaries.iter().map(move |summary| {
        let row = &summary.row;
        let goes_by_name = !row.level.is_of_cpus() && row.level != pmctop_core::derive::Level::Box;
        let is_ambiguous = row
            .name
            .as_deref()
            .is_some_and(|name| ambiguous.contains(name));
        let mut key = Key {
            level: row.level,
            row_name: row.name.as_deref(),
            code: match &row.code {
                Some(code) if is_ambiguous => Some((&*code.function, &*code.module)),
                _ => None,
            },
            number: (!goes_by_name).then_some(row.number),
            socket: row.socket,
            column: &summary.column.name,
            namesakes: 0,
        };
        let count = seen.entry(key.clone()).or_insert(0);
        key.namesakes = *count;
        *count += 1;
        (key, summary)
    })
}

/// In A's order, and then what only B has.
pub fn pair_up<'a>(a: &'a [Summary], b: &'a [Summary]) -> Vec<Pair<'a>> {
    let mut pairs = Vec::new();
    let mut places = HashMap::new();
    let ambiguous = ambiguous_names(a).chain(ambiguous_names(b)).collect();
    for (key, summary) in keys(a, &ambiguous) {
        places.insert(key, pairs.len());
        pairs.push(Pair {
            either: summary,
            a: Some(summary),
            b: None,
        });
    }
    for (key, summary) in keys(b, &ambiguous) {
        match places.get(&key) {
            Some(&place) => pairs[place].b = Some(summary),
            None => pairs.push(Pair {
                either: summary,
                a: None,
                b: Some(summary),
            }),
        }
    }
    pairs
}

impl Pair<'_> {
    pub fn both(&self) -> Option<(&Summary, &Summary)> {
        self.a.zip(self.b)
    }

    /// As a share of A.
    pub fn change(&self) -> Option<f64> {
        let a = value(self.a)?;
        let b = value(self.b)?;
        let change = if a == b { 0.0 } else { (b - a) / a.abs() };
        change.is_finite().then_some(change)
    }

    /// Whether the values are further apart than their two spreads.
    pub fn is_beyond_spread(&self) -> Option<bool> {
        let distance = (value(self.b)? - value(self.a)?).abs();
        Some(distance > self.a?.spread? + self.b?.spread?)
    }

    pub fn rating(&self, comparison: &Comparison) -> Option<Rating> {
        let (a, b) = self.both()?;
        let higher_is_better = a.column.higher_is_better;
        let tells_of_merit = match a.quantity {
            // Without a command, a total grows with however long the user chose to record.
            Quantity::Total => comparison.is_of_commands,
            // A program that gets faster has more faults, misses and traffic each second, and no more in all.
            Quantity::Rate => higher_is_better && !comparison.is_of_commands,
            Quantity::Ratio => true,
        };
        let is_sound =
            a.cell.is_plain() && b.cell.is_plain() && a.column.formula == b.column.formula;
        if !(comparison.is_fair && tells_of_merit && is_sound && self.is_clear()?) {
            return None;
        }
        let has_risen = value(self.b)? > value(self.a)?;
        Some(if has_risen == higher_is_better {
            Rating::Better
        } else {
            Rating::Worse
        })
    }

    /// Whether the change is too large to pass for noise.
    fn is_clear(&self) -> Option<bool> {
        let a = value(self.a)?;
        let b = value(self.b)?;
        let distance = (b - a).abs();
        let column = &self.either.column;
        let chance = match column.measure {
            _ if self.either.quantity != Quantity::Total => 0.0,
            _ if self.either.counts_nanoseconds => TIME_NOISE * 1e9,
            ValueUnit::Seconds => TIME_NOISE,
            // A count of n chance events varies by about its square root, so 2 switches are no worse than 1.
            ValueUnit::Count => 3.0 * (a + b).sqrt(),
            _ => 0.0,
        };
        let margin = |side: Option<&Summary>| side.and_then(|side| side.margin).unwrap_or(0.0);
        Some(
            distance > chance
                && distance >= margin(self.a) + margin(self.b)
                && distance >= LEAST_RATED_CHANGE * a.abs()
                && self.is_beyond_spread() != Some(false),
        )
    }

    /// What there is to say about this value alone.
    pub fn remarks(&self, comparison: &Comparison) -> Vec<String> {
        let mut remarks = Vec::new();
        for (letter, side) in [("A", self.a), ("B", self.b)] {
            let Some(side) = side else {
                let why = match self.either.row.code {
                    Some(_) => "no samples",
                    None => "not recorded",
                };
                remarks.push(format!("{letter}: {why}"));
                continue;
            };
            let remark = side.cell.remark(&side.column);
            if !remark.is_empty() {
                remarks.push(format!("{letter}: {remark}"));
            }
            if side.cell.value.is_ok()
                && let Some(share) = coverage_note(side.cell.coverage.into())
            {
                remarks.push(format!("{letter}: counted {share}"));
            }
        }
        let Some((a, b)) = self.both() else {
            return remarks;
        };
        if a.column.formula != b.column.formula {
            remarks.push("defined differently".to_owned());
        }
        let lengths_differ = (b.seconds - a.seconds).abs() >= LEAST_RATED_CHANGE * a.seconds;
        if a.quantity == Quantity::Total && lengths_differ && !comparison.is_of_commands {
            remarks.push(format!(
                "totals of {:.2} s and {:.2} s",
                a.seconds, b.seconds
            ));
        }
        remarks
    }
}

pub fn value(side: Option<&Summary>) -> Option<f64> {
    side?.cell.value.ok()
}

/// The unit of a value in CSV and JSON.
pub fn unit(summary: &Summary) -> Value {
    match summary.quantity {
        Quantity::Rate if summary.counts_nanoseconds => json!("nanoseconds_per_second"),
        _ if summary.counts_nanoseconds => json!("nanoseconds"),
        _ => json!(summary.column.measure),
    }
}

/// A value for people: its mark, its size with its unit, and its spread or margin.
pub fn text(side: Option<&Summary>) -> String {
    let Some(summary) = side else {
        return "-".to_owned();
    };
    let mut text = String::from_iter(summary.cell.mark());
    if let Ok(value) = summary.cell.value {
        push_with_unit(value, summary, &mut text);
    }
    if let Some(spread) = summary.spread.or(summary.margin) {
        text += " +- ";
        push_with_unit(spread, summary, &mut text);
    }
    text
}

/// Other tables leave some units to a column's title. Here all values share a column, so each needs its own.
fn push_with_unit(value: f64, summary: &Summary, out: &mut String) {
    if summary.counts_nanoseconds {
        human(value / 1e9, ValueUnit::Seconds, out);
    } else {
        human(value, summary.column.measure, out);
    }
    out.push_str(match summary.column.measure {
        ValueUnit::PerSecond => "/s",
        ValueUnit::PerJoule => "/J",
        ValueUnit::PerKi => "/k instr",
        ValueUnit::Cycles => " cycles",
        _ => "",
    });
}
