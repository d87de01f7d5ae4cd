//! An A/B test of controls: the order of its runs, and what their results show.

use std::fmt::Write;

use pmctop_catalog::definitions::ValueUnit;

use crate::derive::{Frame, Level};
use crate::sample::Missing;
use crate::statistics::{Interval, Summary, confidence_among};

/// The name of the metric that is a run's length.
pub const RUN_TIME: &str = "seconds";
/// The verdict rests on run time. Other metrics get into it only on evidence this many times
/// stronger, so that together they add just 1% to its 5% of false alarms.
const STRICTER: usize = 5;
/// A smaller change of a metric is left to the table, however certain it is.
const WORTH_TELLING: f64 = 0.005;

/// The side of each run. Every round has each side once, in an order of its own, so drift falls on all alike.
pub fn schedule(sides: usize, rounds: usize, seed: u64) -> Vec<usize> {
    let (mut random, mut order) = (fastrand::Rng::with_seed(seed), Vec::new());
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
        let rows = |level| {
            frame
                .layout
                .rows
                .iter()
                .enumerate()
                .filter(move |(_, row)| row.level == level)
        };
        for (index, column) in frame
            .plan()
            .columns
            .iter()
            .enumerate()
            .filter(|(_, column)| column.is_shown())
        {
            let is_by_type = rows(Level::Machine).any(|(row, _)| {
                matches!(
                    frame.cells(row)[index].value,
                    Err(Missing::MixedTypes | Missing::NotOnThisType)
                )
            });
            for (number, row) in rows(if is_by_type {
                Level::Type
            } else {
                Level::Machine
            }) {
                let cell = frame.cells(number)[index];
                let kind = row.name.as_ref().filter(|_| is_by_type);
                all.push(Self {
                    metric: kind.map_or_else(
                        || column.name.clone(),
                        |kind| format!("{}/{kind}", column.name),
                    ),
                    measure: column.measure,
                    value: cell.partial.map_or(cell.value, Err),
                    doubt: if cell.out_of_range {
                        Some('!')
                    } else {
                        column.uncertain.then_some('?')
                    },
                });
            }
        }
        all
    }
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
    let finding = |Measurement {
                       metric, measure, ..
                   }: &Measurement,
                   off: &Runs| {
        let doubt = measurements(on, metric)
            .chain(measurements(off, metric))
            .filter_map(|found| found?.doubt)
            .min();
        let (on, off) = (summarise(on, metric), summarise(off, metric));
        let change = on
            .and_then(|on| Ok(off?.change_from(&on, confidence)))
            .map_err(Missing::reason);
        Finding {
            metric: metric.clone(),
            measure: *measure,
            doubt,
            on: on.ok(),
            off: off.ok(),
            change: change
                .and_then(|change| change.ok_or("with all on it cannot be told from zero")),
            is_significant: differs(on.ok(), off.ok(), confidence),
        }
    };
    let effect = |(control, off): &(String, Runs)| Effect {
        control: control.clone(),
        findings: on
            .iter()
            .take(1)
            .flatten()
            .map(|metric| finding(metric, off))
            .collect(),
        among: offs.len(),
    };
    let mut effects: Vec<_> = offs.iter().map(effect).collect();
    let time = |effect: &Effect| {
        effect
            .findings
            .first()
            .and_then(|time| time.off)
            .map_or(0.0, |off| off.mean)
    };
    effects.sort_by(|a, b| time(b).total_cmp(&time(a)));
    effects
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
    /// The result in one line.
    pub fn verdict(&self) -> String {
        let Some((time, metrics)) = self.findings.split_first() else {
            return format!("{}: no runs", self.control);
        };
        let strict = confidence_among(STRICTER * self.among * metrics.len());
        let clear = metrics
            .iter()
            .filter(|finding| finding.doubt.is_none() && differs(finding.on, finding.off, strict));
        let moved: Vec<_> = clear
            .filter(|finding| {
                !finding
                    .change
                    .is_ok_and(|change| change.value.abs() < WORTH_TELLING)
            })
            .map(|finding| match finding.change {
                Ok(change) => format!("{} {}", finding.metric, percent(change.value)),
                Err(_) => format!("{} changes", finding.metric),
            })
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
