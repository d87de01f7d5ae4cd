//! Means and ratios of repeated measurements, with confidence intervals.
//!
//! A measurement is one whole run, never one tick of it: ticks of a run are not independent.

use special::Beta;

/// The level of every interval that pmctop prints.
pub(crate) const CONFIDENCE: f64 = 0.95;

/// The level at which each of `comparisons` must be made for all to hold together at [`CONFIDENCE`]
/// (Bonferroni's correction).
pub(crate) fn confidence_among(comparisons: usize) -> f64 {
    1.0 - (1.0 - CONFIDENCE) / comparisons.max(1) as f64
}

/// An estimate, and the ends of its confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Interval {
    fn around(value: f64, margin: f64) -> Self {
        Self {
            value,
            low: value - margin,
            high: value + margin,
        }
    }

    /// Half its width.
    pub fn margin(&self) -> f64 {
        (self.high - self.low) / 2.0
    }

    pub fn contains(&self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }
}

/// What some measurements of one quantity say of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    pub count: usize,
    pub mean: f64,
    /// The sample variance. Absent for a single measurement.
    pub variance: Option<f64>,
}

/// Builds a [`Summary`] one value at a time, and keeps none of them (Welford's method).
/// Equal values have exactly no variance.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Accumulator {
    count: usize,
    mean: f64,
    /// The sum of the squared deviations from the mean.
    squares: f64,
}

impl Accumulator {
    pub fn add(&mut self, value: f64) {
        self.count += 1;
        let deviation = value - self.mean;
        self.mean += deviation / self.count as f64;
        self.squares += deviation * (value - self.mean);
    }

    /// Absent if there were no values, or one was not finite.
    pub fn summary(&self) -> Option<Summary> {
        if self.count == 0 || !self.squares.is_finite() {
            return None;
        }
        Some(Summary {
            count: self.count,
            mean: self.mean,
            variance: (self.count > 1).then(|| self.squares / (self.count - 1) as f64),
        })
    }
}

impl Summary {
    /// Absent if there are no values, or one is not finite.
    pub fn of(values: &[f64]) -> Option<Self> {
        let mut accumulator = Accumulator::default();
        for &value in values {
            accumulator.add(value);
        }
        accumulator.summary()
    }

    /// The summary of the same measurements, each times `factor`.
    #[cfg(feature = "recording")]
    pub(crate) fn times(&self, factor: f64) -> Self {
        Self {
            count: self.count,
            mean: self.mean * factor,
            variance: self.variance.map(|variance| variance * factor * factor),
        }
    }

    /// Half the width of the mean's interval, at the usual level.
    pub fn margin(&self) -> Option<f64> {
        Some(self.interval(CONFIDENCE)?.margin())
    }

    /// The square of the mean's standard error.
    fn squared_error(&self) -> Option<f64> {
        Some(self.variance? / self.count as f64)
    }

    /// Student's interval of the mean. It takes two measurements.
    pub fn interval(&self, confidence: f64) -> Option<Interval> {
        let error = self.squared_error()?.sqrt();
        Some(Interval::around(
            self.mean,
            critical_value(confidence, (self.count - 1) as f64)? * error,
        ))
    }

    /// Welch's interval of `self − base`, which does not assume equal variances.
    pub fn minus(&self, base: &Self, confidence: f64) -> Option<Interval> {
        let error = (self.squared_error()? + base.squared_error()?).sqrt();
        let critical = critical_value(confidence, self.freedom_against(base)?)?;
        Some(Interval::around(self.mean - base.mean, critical * error))
    }

    /// Fieller's interval of `self ÷ base − 1`. It leaves out 0 exactly when [`Self::minus`] does.
    /// Absent where `base` cannot be told from zero, as the ratio then has no bounds.
    pub(crate) fn change_from(&self, base: &Self, confidence: f64) -> Option<Interval> {
        let critical = critical_value(confidence, self.freedom_against(base)?)?;
        let ratio = self.mean / base.mean;
        let relative = |squared_error: f64| critical.powi(2) * squared_error / base.mean.powi(2);
        let own_doubt = relative(self.squared_error()?);
        let base_doubt = relative(base.squared_error()?);
        let certainty = 1.0 - base_doubt;
        let spread = (own_doubt * certainty + ratio.powi(2) * base_doubt).sqrt();
        (certainty > 0.0 && spread.is_finite()).then(|| Interval {
            value: ratio - 1.0,
            low: (ratio - spread) / certainty - 1.0,
            high: (ratio + spread) / certainty - 1.0,
        })
    }

    /// The Welch-Satterthwaite degrees of freedom.
    fn freedom_against(&self, other: &Self) -> Option<f64> {
        let own = self.squared_error()?;
        let others = other.squared_error()?;
        let share = if own + others > 0.0 {
            own / (own + others)
        } else {
            0.5
        };
        Some(
            1.0 / (share.powi(2) / (self.count - 1) as f64
                + (1.0 - share).powi(2) / (other.count - 1) as f64),
        )
    }
}

/// The standard error of a mean of so many values, given its margin at the usual level.
pub(crate) fn standard_error(margin: f64, count: usize) -> Option<f64> {
    Some(margin / critical_value(CONFIDENCE, count.checked_sub(1)? as f64)?)
}

/// How many standard errors reach either end of a two-sided interval.
fn critical_value(confidence: f64, freedom: f64) -> Option<f64> {
    if !(0.0..1.0).contains(&confidence) || !freedom.is_normal() || freedom <= 0.0 {
        return None;
    }
    // Student's two tails hold I(ν / (ν + t²); ν/2, 1/2), the regularised incomplete beta function.
    let half = freedom / 2.0;
    let share = (1.0 - confidence).inv_inc_beta(half, 0.5, half.ln_beta(0.5));
    Some((freedom * (1.0 - share) / share).sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(values: &[f64]) -> Summary {
        Summary::of(values).expect("finite values")
    }

    #[test]
    fn critical_values_are_those_of_the_tables() {
        // With one degree of freedom, t is tan(π × confidence / 2). The last is the normal distribution's.
        let known = [
            (0.95, 1.0, 12.706),
            (0.998, 1.0, 318.31),
            (0.99, 30.0, 2.750),
            (0.95, 99_999.0, 1.960),
        ];
        for (confidence, freedom, expected) in known {
            let found = critical_value(confidence, freedom).expect("a value");
            assert!(
                (found / expected - 1.0).abs() < 1e-4,
                "{found} at {confidence} and {freedom}"
            );
        }
        assert_eq!(
            [0.0, f64::NAN, f64::INFINITY].map(|freedom| critical_value(0.95, freedom)),
            [None; 3]
        );
    }

    #[test]
    fn a_mean_has_students_interval() {
        // The standard error is √0.5, and the tables give t(0.975, 4) = 2.7764.
        let interval = summary(&[1.0, 2.0, 3.0, 4.0, 5.0])
            .interval(CONFIDENCE)
            .expect("an interval");
        assert_eq!(interval.value, 3.0);
        assert!((interval.margin() - 2.7764 * 0.5f64.sqrt()).abs() < 1e-4);
    }

    #[test]
    fn a_difference_has_welchs_interval() {
        // Equal variances and counts: a standard error of 1, and t(0.975, 8) = 2.3060.
        let (low, high) = (
            summary(&[1.0, 2.0, 3.0, 4.0, 5.0]),
            summary(&[11.0, 12.0, 13.0, 14.0, 15.0]),
        );
        let interval = high.minus(&low, CONFIDENCE).expect("an interval");
        assert_eq!(interval.value, 10.0);
        assert!((interval.margin() - 2.3060).abs() < 1e-4);
    }

    #[test]
    fn a_change_from_an_exact_base_is_the_means_interval_scaled() {
        let change =
            summary(&[1.0, 2.0, 3.0, 4.0, 5.0]).change_from(&summary(&[2.0; 3]), CONFIDENCE);
        let change = change.expect("an interval");
        assert_eq!(change.value, 0.5);
        assert!((change.margin() - 2.7764 * 0.5f64.sqrt() / 2.0).abs() < 1e-4);
    }

    #[test]
    fn equal_values_show_no_change() {
        let change = summary(&[0.1; 7]).change_from(&summary(&[0.1; 3]), CONFIDENCE);
        assert_eq!(
            change,
            Some(Interval {
                value: 0.0,
                low: 0.0,
                high: 0.0
            })
        );
    }

    #[test]
    fn what_cannot_be_known_is_absent() {
        assert_eq!(Summary::of(&[]), None);
        assert_eq!(Summary::of(&[1.0, f64::NAN]), None);
        assert_eq!(summary(&[1.0]).interval(CONFIDENCE), None);
        let some = summary(&[1.0, 2.0]);
        assert_eq!(some.change_from(&summary(&[0.0, 0.0]), CONFIDENCE), None);
        assert_eq!(some.change_from(&summary(&[-1.0, 2.0]), CONFIDENCE), None);
    }
}
