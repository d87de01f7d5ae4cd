//! Names the process or cgroup that takes far more than the others, by the rules that have a `lead`.

use pmctop_catalog::definitions::Verdict as Definition;

use super::{Verdict, fill, is_in_view, metrics_in, value};
use crate::derive::{Frame, Level};
use crate::output::text::clean;

#[derive(Clone, Debug)]
pub(super) struct Leader {
    metric: String,
    view: Option<String>,
    /// The highest row stands out if it has more than `above`, and `lead` times as much as the next.
    above: f64,
    lead: f64,
    says: Option<String>,
    otherwise: Option<String>,
}

/// How the tasks of a frame compare in one metric.
struct Standings {
    first_row: usize,
    first: f64,
    second: f64,
    sum: f64,
    without_value: usize,
}

impl Standings {
    /// `None` if no task has any of it, or if there is only one, which has no others to lead.
    fn of(frame: &Frame, metric: &str) -> Option<Self> {
        let level = Level::of_tasks(frame.plan().target.task_kind()?);
        let rows = frame.layout.rows_at(level);
        let mut values: Vec<_> = rows
            .clone()
            .filter_map(|row| Some((value(frame, row, metric)?, row)))
            .collect();
        values.sort_by(|a, b| b.0.total_cmp(&a.0));
        let &(first, first_row) = values.first()?;
        (first > 0.0 && rows.len() > 1).then(|| Self {
            first_row,
            first,
            second: values.get(1).map_or(0.0, |&(second, _)| second),
            sum: values.iter().map(|(value, _)| value).sum(),
            without_value: rows.len() - values.len(),
        })
    }
}

impl Leader {
    /// `None` for a rule of another kind.
    pub fn of(rule: &Definition) -> Option<Self> {
        Some(Self {
            lead: rule.lead?,
            metric: rule.metric.to_string(),
            view: rule.view.clone(),
            above: rule.above.unwrap_or(0.0),
            says: rule.says.clone(),
            otherwise: rule.otherwise.clone(),
        })
    }

    pub fn judge(&self, frame: &Frame) -> Option<Verdict> {
        if self
            .view
            .as_ref()
            .is_some_and(|own| !is_in_view(frame, own))
        {
            return None;
        }
        let standings = Standings::of(frame, &self.metric)?;
        let stands_out =
            standings.first > self.above && standings.first >= self.lead * standings.second;
        let template = if stands_out {
            self.says.as_ref()?
        } else if standings.without_value == 0 {
            self.otherwise.as_ref()?
        } else {
            // The one that stands out may be among those with no value.
            return None;
        };
        let share = format!("{:.0}%", 100.0 * standings.first / standings.sum);
        let template = template.replace("{share}", &share);
        let sentence = fill(&template, frame, standings.first_row)?;
        let ending = match standings.without_value {
            0 => ".".to_owned(),
            1 => "; one other row has no value.".to_owned(),
            rows => format!("; {rows} other rows have no value."),
        };
        Some(Verdict {
            sentence: clean(&(sentence + &ending)),
            metric: self.metric.clone(),
            quoted: metrics_in(&template),
            culprit: stands_out.then_some(standings.first_row),
            next_view: None,
        })
    }
}
