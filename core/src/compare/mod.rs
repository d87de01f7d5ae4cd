//! An A/B test of controls or commands: the order of its runs, and what their results show.

mod runs;

use std::fmt::Write;

use pmctop_catalog::definitions::ValueUnit;
use runs::worst;
pub use runs::{Measurement, Runs, Series};

use crate::sample::Missing;
use crate::statistics::{Interval, Summary, confidence_among};

/// The name of the metric that is a run's length.
pub const RUN_TIME: &str = "seconds";
/// The verdict rests on run time. Other metrics get into it only on evidence this many times
/// stronger, so that together they add just 1% to its 5% of false alarms.
pub(crate) const STRICTER: usize = 5;
/// A smaller change of a metric is left to the table, however certain it is.
pub(crate) const WORTH_TELLING: f64 = 0.005;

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

/// How one side differs from its reference in one metric.
#[derive(Clone, Debug)]
pub struct Finding {
    pub metric: String,
    pub measure: ValueUnit,
    pub is_in_nanoseconds: bool,
    pub doubt: Option<char>,
    pub higher_is_better: Option<bool>,
    pub reference: Option<Summary>,
    pub own: Option<Summary>,
    /// Its own mean ÷ the reference's − 1, or why there is none.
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

/// Compares each control's runs with those that had all on. The one whose loss slows the command most comes first.
pub fn rank(on: &Runs, offs: &[(String, Runs)]) -> Vec<Effect> {
    let confidence = confidence_among(offs.len());
    let mut effects = Vec::new();
    for (control, off) in offs {
        let findings = on.series().iter().map(|series| {
            let own = off.find(&series.metric);
            Finding::of(series, Some(series), own, confidence)
        });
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
    pub(crate) fn of(
        example: &Series,
        reference: Option<&Series>,
        own: Option<&Series>,
        confidence: f64,
    ) -> Self {
        let doubt = worst([reference, own].map(|side| side?.doubt));
        let [reference, own] =
            [reference, own].map(|side| side.map_or(Err(Missing::Unavailable), Series::summary));
        let change = match (reference, own) {
            (Ok(reference), Ok(own)) => own
                .change_from(&reference, confidence)
                .ok_or("what it is compared with cannot be told from zero"),
            (Err(missing), _) | (_, Err(missing)) => Err(missing.reason()),
        };
        // A count or a time cannot fall by more than all of it.
        let change = change.map(|mut change: Interval| {
            if example.measure != ValueUnit::Ratio && change.value >= -1.0 {
                change.low = change.low.max(-1.0);
            }
            change
        });
        let mut finding = Self {
            metric: example.metric.clone(),
            measure: example.measure,
            is_in_nanoseconds: example.is_in_nanoseconds,
            doubt,
            higher_is_better: example.higher_is_better,
            reference: reference.ok(),
            own: own.ok(),
            change,
            is_significant: false,
        };
        finding.is_significant = finding.differs(confidence);
        finding
    }

    /// Whether its own mean is the larger.
    pub fn has_risen(&self) -> bool {
        self.own.map(|own| own.mean) > self.reference.map(|other| other.mean)
    }

    /// The interval of its own mean less the reference's.
    pub(crate) fn difference(&self, confidence: f64) -> Option<Interval> {
        self.own?.minus(&self.reference?, confidence)
    }

    pub(crate) fn differs(&self, confidence: f64) -> bool {
        self.difference(confidence)
            .is_some_and(|difference| !difference.contains(0.0))
    }

    /// The change in a few words, if it is certain and large enough for a verdict.
    fn clear_change(&self, confidence: f64) -> Option<String> {
        if self.doubt.is_some() || !self.differs(confidence) {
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

/// A change with its interval, as in "+3.1% (+2.0% to +4.2%)". The interval may have no upper end.
pub fn change_text(change: Interval) -> String {
    let [value, low, high] = [change.value, change.low, change.high].map(percent);
    if change.high.is_finite() {
        format!("{value} ({low} to {high})")
    } else {
        format!("{value} ({low} or more)")
    }
}

impl Effect {
    fn seconds_when_off(&self) -> f64 {
        let run_time = self.findings.first().and_then(|time| time.own);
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
            Measurement::plain(metric, ValueUnit::Ratio, scale * (1.0 + noise * skewed))
        };
        let mut runs = Runs::default();
        for _ in 0..10 {
            for metric in [RUN_TIME, "a", "b", "c"] {
                runs.add(measurement(metric));
            }
        }
        runs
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
        off.add(Measurement {
            value: Err(Missing::Stolen),
            ..Measurement::plain("a", ValueUnit::Ratio, 0.0)
        });
        let found = &rank(&noisy(random, 1.0, 0.01), &[("x".to_owned(), off)])[0].findings[1];
        assert_eq!(
            (found.own, found.change, found.is_significant),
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
