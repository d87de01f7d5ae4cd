//! An A/B test of controls: the order of its runs, and what their results show.

use std::fmt::Write;

use pmctop_catalog::definitions::ValueUnit;

use crate::derive::{Cell, Frame, Level};
use crate::plan::Column;
use crate::sample::Missing;
use crate::statistics::{Interval, Summary, confidence_among};

/// The name of the metric that is a run's length.
pub(crate) const RUN_TIME: &str = "seconds";
/// The verdict rests on run time. Other metrics get into it only on evidence this many times
/// stronger, so that together they add just 1% to its 5% of false alarms.
const STRICTER: usize = 5;
/// A smaller change of a metric is left to the table, however certain it is.
const WORTH_TELLING: f64 = 0.005;

/// The side of each run. Every round has each side once, in an order of its own, so drift falls on all alike.
pub fn schedule(sides: usize, rounds: usize, seed: u64) -> Vec<usize> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut order = Vec::new();
    for round in 0..rounds {
        order.extend(0..sides);
        random.shuffle(&mut order[round * sides..]);
    }
    order
}

/// One metric of one run.
#[derive(Clone, Debug)]
pub struct Measurement {
    pub metric: String,
    pub measure: ValueUnit,
    pub value: Result<f64, Missing>,
    /// `!` for a value outside its range, `?` for one that rests on an undocumented or unreliable event.
    pub doubt: Option<char>,
}

impl Measurement {
    /// A run's length, and its metrics for the whole machine, or for each core type where they differ by type.
    pub fn all_in(frame: &Frame) -> Vec<Self> {
        let mut all = vec![Self {
            metric: RUN_TIME.to_owned(),
            measure: ValueUnit::Seconds,
            value: Ok(frame.seconds),
            doubt: None,
        }];
        for (index, column) in frame.plan().columns.iter().enumerate() {
            if !column.is_shown() {
                continue;
            }
            let is_by_type = rows_at(frame, Level::Machine).any(|row| {
                matches!(
                    frame.cells(row)[index].value,
                    Err(Missing::MixedTypes | Missing::NotOnThisType)
                )
            });
            let level = if is_by_type {
                Level::Type
            } else {
                Level::Machine
            };
            for row in rows_at(frame, level) {
                let metric = match &frame.layout.rows[row].name {
                    Some(core_type) if is_by_type => format!("{}/{core_type}", column.name),
                    _ => column.name.clone(),
                };
                all.push(Self::of_cell(metric, &frame.cells(row)[index], column));
            }
        }
        all
    }

    fn of_cell(metric: String, cell: &Cell, column: &Column) -> Self {
        let doubt = if cell.out_of_range {
            Some('!')
        } else if column.uncertain {
            Some('?')
        } else {
            None
        };
        Self {
            metric,
            measure: column.measure,
            // Part of a value cannot be compared with the whole of another.
            value: cell.partial.map_or(cell.value, Err),
            doubt,
        }
    }
}

fn rows_at(frame: &Frame, level: Level) -> impl Iterator<Item = usize> {
    let rows = &frame.layout.rows;
    (0..rows.len()).filter(move |&row| rows[row].level == level)
}

/// Each run's measurements.
pub type Runs = Vec<Vec<Measurement>>;

/// What turning a control off does to one metric.
#[derive(Clone, Debug)]
pub struct Finding {
    pub metric: String,
    pub measure: ValueUnit,
    pub doubt: Option<char>,
    pub on: Option<Summary>,
    pub off: Option<Summary>,
    /// Off ÷ on − 1, or why there is none.
    pub change: Result<Interval, &'static str>,
    pub is_significant: bool,
}

/// What turning a control off does. Run time comes first.
#[derive(Clone, Debug)]
pub struct Effect {
    pub control: String,
    pub findings: Vec<Finding>,
    /// How many controls were compared in all.
    among: usize,
}

fn differs(on: Option<Summary>, off: Option<Summary>, confidence: f64) -> bool {
    on.zip(off)
        .and_then(|(on, off)| off.minus(&on, confidence))
        .is_some_and(|difference| !difference.contains(0.0))
}

fn measurements<'a>(
    runs: &'a Runs,
    metric: &'a str,
) -> impl Iterator<Item = Option<&'a Measurement>> {
    runs.iter()
        .map(move |run| run.iter().find(|found| found.metric == metric))
}

/// A metric that one run lacks has no mean: the runs that are left would not be a fair sample.
fn summarise(runs: &Runs, metric: &str) -> Result<Summary, Missing> {
    let values = measurements(runs, metric)
        .map(|found| found.map_or(Err(Missing::Unavailable), |found| found.value));
    Summary::of(&values.collect::<Result<Vec<_>, _>>()?).ok_or(Missing::Unavailable)
}

/// Compares each control's runs with those that had all on. The one whose loss slows the command most comes first.
pub fn rank(on: &Runs, offs: &[(String, Runs)]) -> Vec<Effect> {
    let confidence = confidence_among(offs.len());
    let metrics = on.first().map(Vec::as_slice).unwrap_or_default();
    let mut effects = Vec::new();
    for (control, off) in offs {
        let findings = metrics
            .iter()
            .map(|metric| Finding::of(metric, on, off, confidence));
        effects.push(Effect {
            control: control.clone(),
            findings: findings.collect(),
            among: offs.len(),
        });
    }
    effects.sort_by(|a, b| b.seconds_when_off().total_cmp(&a.seconds_when_off()));
    effects
}

impl Finding {
    /// Compares the two sides on the metric that `example` measures.
    fn of(example: &Measurement, on_runs: &Runs, off_runs: &Runs, confidence: f64) -> Self {
        let metric = &example.metric;
        let doubt = measurements(on_runs, metric)
            .chain(measurements(off_runs, metric))
            .filter_map(|found| found?.doubt)
            .min();
        let on = summarise(on_runs, metric);
        let off = summarise(off_runs, metric);
        let change = match (on, off) {
            (Ok(on), Ok(off)) => off
                .change_from(&on, confidence)
                .ok_or("with all on it cannot be told from zero"),
            (Err(missing), _) | (_, Err(missing)) => Err(missing.reason()),
        };
        Self {
            metric: metric.clone(),
            measure: example.measure,
            doubt,
            on: on.ok(),
            off: off.ok(),
            change,
            is_significant: differs(on.ok(), off.ok(), confidence),
        }
    }

    /// The change in a few words, if it is certain and large enough for a verdict.
    fn clear_change(&self, confidence: f64) -> Option<String> {
        if self.doubt.is_some() || !differs(self.on, self.off, confidence) {
            return None;
        }
        match self.change {
            Ok(change) if change.value.abs() < WORTH_TELLING => None,
            Ok(change) => Some(format!("{} {}", self.metric, percent(change.value))),
            Err(_) => Some(format!("{} changes", self.metric)),
        }
    }
}

/// A change as a signed percentage, with a second decimal where the first says little.
pub fn percent(change: f64) -> String {
    // What rounds to nothing is not shown as a fall.
    let change = if change.abs() < 5e-5 { 0.0 } else { change };
    format!(
        "{:+.*}%",
        if change.abs() < 0.01 { 2 } else { 1 },
        100.0 * change
    )
}

impl Effect {
    fn seconds_when_off(&self) -> f64 {
        let run_time = self.findings.first().and_then(|time| time.off);
        run_time.map_or(0.0, |off| off.mean)
    }

    /// The result in one line.
    pub fn verdict(&self) -> String {
        let Some((time, metrics)) = self.findings.split_first() else {
            return format!("{}: no runs", self.control);
        };
        let strict = confidence_among(STRICTER * self.among * metrics.len());
        let moved: Vec<_> = metrics
            .iter()
            .filter_map(|finding| finding.clear_change(strict))
            .collect();
        let headline = match time.change {
            Ok(change) if time.is_significant && change.value > 0.0 => {
                format!("slower, by {}", &percent(change.value)[1..])
            }
            Ok(change) if time.is_significant => {
                format!("faster, by {} of the time", &percent(change.value)[1..])
            }
            Err(_) => "run time varies too much to compare; try more --runs".to_owned(),
            Ok(_) if moved.is_empty() => "no measurable difference in run time".to_owned(),
            Ok(_) => "no clear change in run time".to_owned(),
        };
        let mut line = format!("{} off: {headline}", self.control);
        // Writing to memory cannot fail.
        if let Ok(change) = time.change {
            let _ = write!(
                line,
                " ({} to {})",
                percent(change.low),
                percent(change.high)
            );
        }
        if !moved.is_empty() {
            let _ = write!(line, "; {}", moved[..moved.len().min(3)].join(", "));
        }
        line
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TRIALS: usize = 1000;

    /// Ten runs of four metrics. The noise is skewed, as that of run times is, and has a mean of 1.
    fn noisy(random: &mut fastrand::Rng, scale: f64, noise: f64) -> Runs {
        let mut measurement = |metric: &str| {
            let skewed: f64 = (0..4).map(|_| -(1.0 - random.f64()).ln()).sum::<f64>() / 2.0 - 2.0;
            Measurement {
                metric: metric.to_owned(),
                measure: ValueUnit::Ratio,
                value: Ok(scale * (1.0 + noise * skewed)),
                doubt: None,
            }
        };
        (0..10)
            .map(|_| [RUN_TIME, "a", "b", "c"].map(&mut measurement).to_vec())
            .collect()
    }

    fn share(mut holds: impl FnMut(&mut fastrand::Rng) -> bool) -> f64 {
        let mut random = fastrand::Rng::with_seed(7);
        (0..TRIALS).filter(|_| holds(&mut random)).count() as f64 / TRIALS as f64
    }

    #[test]
    fn no_effect_is_taken_for_one_about_one_time_in_twenty() {
        for controls in [1, 5] {
            let alarms = share(|random| {
                let offs: Vec<_> = (0..controls)
                    .map(|n| (n.to_string(), noisy(random, 1.0, 0.05)))
                    .collect();
                rank(&noisy(random, 1.0, 0.05), &offs)
                    .iter()
                    .any(|effect| !effect.verdict().contains("no measurable difference"))
            });
            // 1,000 trials at 5% have a standard error of 0.7%.
            assert!(
                (0.025..=0.07).contains(&alarms),
                "{alarms} with {controls} controls"
            );
        }
    }

    #[test]
    fn intervals_cover_a_true_effect_nineteen_times_in_twenty() {
        for (effect, noise_when_off) in [(0.1, 0.05), (-0.3, 0.15), (1.0, 0.02)] {
            let covered = share(|random| {
                let off = [("x".to_owned(), noisy(random, 1.0 + effect, noise_when_off))];
                rank(&noisy(random, 1.0, 0.05), &off)[0].findings[0]
                    .change
                    .is_ok_and(|change| change.contains(effect))
            });
            assert!((0.925..=0.975).contains(&covered), "{covered} for {effect}");
        }
    }

    #[test]
    fn the_control_that_is_missed_most_ranks_first() {
        let random = &mut fastrand::Rng::with_seed(1);
        let offs = [("little", 1.2), ("harmful", 0.8), ("much", 1.5)]
            .map(|(name, scale)| (name.to_owned(), noisy(random, scale, 0.001)));
        let verdicts: Vec<_> = rank(&noisy(random, 1.0, 0.001), &offs)
            .iter()
            .map(Effect::verdict)
            .collect();
        for (verdict, start) in verdicts.iter().zip([
            "much off: slower",
            "little off: slower",
            "harmful off: faster",
        ]) {
            assert!(verdict.starts_with(start), "{verdict}");
        }
    }

    #[test]
    fn a_metric_that_one_run_lacks_is_absent() {
        let random = &mut fastrand::Rng::with_seed(1);
        let mut off = noisy(random, 2.0, 0.01);
        off[3][1].value = Err(Missing::Stolen);
        let found = &rank(&noisy(random, 1.0, 0.01), &[("x".to_owned(), off)])[0].findings[1];
        assert_eq!(
            (found.off, found.change, found.is_significant),
            (None, Err(Missing::Stolen.reason()), false)
        );
    }

    #[test]
    fn each_round_has_every_side_in_an_order_of_its_own() {
        let order = schedule(3, 40, 1);
        assert!(
            order
                .chunks(3)
                .all(|round| (0..3).all(|side| round.contains(&side)))
        );
        assert_eq!(
            order
                .chunks(3)
                .collect::<std::collections::HashSet<_>>()
                .len(),
            6
        );
    }
}
