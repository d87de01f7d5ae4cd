//! `--fail-if`: a bound on the change of one metric.

use std::str::FromStr;

use pmctop_catalog::name::same;

use super::{AT_MOST, Comparison, label};
use crate::compare::{Finding, change_text};
use crate::statistics::confidence_among;

#[derive(Clone, Debug, PartialEq)]
pub struct Gate {
    pub metric: String,
    /// A change, as a fraction.
    bound: f64,
    /// It forbids what is above the bound, and not what is below.
    forbids_rise: bool,
}

/// What a gate makes of one value, in a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ruling {
    Passed(String),
    Failed(String),
    /// The value could not be counted or compared, which must not pass for a success.
    Unknown(String),
}

impl FromStr for Gate {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const ADVICE: &str = "write a bound as in 'instructions>+2%' or 'ipc<-5%', with the quotes";
        let at = text.rfind(['>', '<']).ok_or(ADVICE)?;
        let forbids_rise = text[at..].starts_with('>');
        let metric = text[..at].trim();
        let number = text[at + 1..]
            .trim()
            .strip_suffix('%')
            .ok_or(ADVICE)?
            .trim();
        let bound = number.parse::<f64>().map_err(|_| ADVICE)? / 100.0;
        // `<5%` would fail on no change at all, which is unlikely to be meant.
        let is_away_from_zero = if forbids_rise {
            bound >= 0.0
        } else {
            bound <= 0.0
        };
        if metric.is_empty() || !bound.is_finite() || !is_away_from_zero {
            return Err(ADVICE);
        }
        Ok(Self {
            metric: metric.to_owned(),
            bound,
            forbids_rise,
        })
    }
}

impl Gate {
    /// A ruling on each value that it names: one, or on a hybrid CPU one for each core type.
    pub fn judge(&self, comparison: &Comparison) -> Vec<Ruling> {
        let is_named = |finding: &&Finding| {
            let of_any_type = finding.metric.rsplit_once('/');
            same(&finding.metric, &self.metric)
                || of_any_type.is_some_and(|(name, _)| same(name, &self.metric))
        };
        let named = comparison.findings.iter().filter(is_named);
        let mut rulings: Vec<_> = named.map(|found| self.rule(comparison, found)).collect();
        if rulings.is_empty() {
            let label = label(comparison.index);
            let why = format!("{} of {label} was not measured", self.metric);
            rulings.push(Ruling::Unknown(why));
        }
        rulings
    }

    fn rule(&self, comparison: &Comparison, finding: &Finding) -> Ruling {
        let subject = format!("{} of {}", finding.metric, label(comparison.index));
        let bound = format!("{:+}%", (self.bound * 1e8).round() / 1e6);
        let (past, change) = match finding.change {
            Ok(change) => (
                (change.low - self.bound, change.high - self.bound),
                format!("changed by {}", change_text(change)),
            ),
            // A reference near zero gives no ratio, but the same question can be asked of a difference.
            Err(why) => {
                let confidence = confidence_among(comparison.among);
                let excess = finding
                    .own
                    .zip(finding.reference)
                    .and_then(|(own, other)| own.minus(&other.times(1.0 + self.bound), confidence));
                let Some(excess) = excess else {
                    return Ruling::Unknown(format!("{subject} cannot be judged: {why}"));
                };
                let change = "is compared with a value that cannot be told from zero".to_owned();
                ((excess.low, excess.high), change)
            }
        };
        let (is_past, may_be_past) = match past {
            (low, high) if self.forbids_rise => (low > 0.0, high > 0.0),
            (low, high) => (high < 0.0, low < 0.0),
        };
        if is_past {
            Ruling::Failed(format!("{subject} {change}, which is past {bound}"))
        } else if may_be_past && finding.doubt == Some(AT_MOST) {
            // More runs would not tell, so this must not pass.
            Ruling::Unknown(format!(
                "{subject} cannot be judged: it {change}, as one peak is too small to measure"
            ))
        } else if may_be_past {
            Ruling::Passed(format!(
                "{subject} {change}, which is not clearly past {bound}; more --runs would tell"
            ))
        } else {
            Ruling::Passed(format!("{subject} {change}, which is within {bound}"))
        }
    }
}
