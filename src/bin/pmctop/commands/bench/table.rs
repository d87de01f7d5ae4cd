//! The table of a report: a row for each metric, and columns for each command.

use itertools::Itertools;
use pmctop_core::bench::{Comparison, Reference, label};
use pmctop_core::compare::{Finding, change_text};
use pmctop_core::output::text::relative_margin;
use pmctop_core::sample::Missing;
use pmctop_core::statistics::Summary;

use super::report::Report;
use crate::findings::mean_text;
use crate::listing::{Colour, Field, aligned};

fn mean_field(finding: &Finding, side: Option<Summary>) -> Field {
    side.map_or("-".to_owned(), |side| mean_text(finding, side))
        .into()
}

/// Colour says that a change is significant. It is green where the value got better.
fn change_field(finding: &Finding) -> Field {
    let text = match finding.change {
        Ok(change) => change_text(change),
        Err(_) if finding.is_significant => "from about 0".to_owned(),
        Err(_) => "-".to_owned(),
    };
    let colour = match finding.higher_is_better {
        _ if !finding.is_significant => None,
        None => Some(Colour::Neutral),
        Some(is_better) if is_better == finding.has_risen() => Some(Colour::Good),
        Some(_) => Some(Colour::Bad),
    };
    Field { text, colour }
}

impl Report<'_> {
    /// The metrics that have a row. For those that cannot be counted here, the plan's notes have said why.
    pub(super) fn metrics(&self) -> Vec<&str> {
        let unavailable = Missing::Unavailable.reason();
        let findings = self.comparisons.iter().flat_map(|own| &own.findings);
        let shown = findings.filter(|own| own.own.is_some() || own.change != Err(unavailable));
        shown.map(|finding| &*finding.metric).unique().collect()
    }

    /// The table of these commands, with its headings first.
    pub(super) fn table(&self, comparisons: &[&Comparison]) -> Vec<Vec<Field>> {
        let mut headings = vec!["METRIC".to_owned()];
        for comparison in comparisons {
            let label = label(comparison.index);
            match comparison.reference {
                None => headings.extend([label, "MARGIN".to_owned()]),
                Some(Reference::FirstCommand) => headings.extend([label, "CHANGE".to_owned()]),
                Some(Reference::Baseline) => {
                    headings.extend([format!("BASELINE {label}"), label, "CHANGE".to_owned()]);
                }
            }
        }
        let mut lines = vec![headings.into_iter().map(Field::from).collect()];
        for metric in self.metrics() {
            let mut line = vec![Field::from(metric.to_owned())];
            for comparison in comparisons {
                let has_baseline = comparison.reference == Some(Reference::Baseline);
                let Some(finding) = comparison.findings.iter().find(|own| own.metric == metric)
                else {
                    line.resize(
                        line.len() + 2 + usize::from(has_baseline),
                        "-".to_owned().into(),
                    );
                    continue;
                };
                if has_baseline {
                    line.push(mean_field(finding, finding.reference));
                }
                line.push(mean_field(finding, finding.own));
                line.push(match comparison.reference {
                    Some(_) => change_field(finding),
                    None => {
                        let margin = |own: Summary| Some(relative_margin(own.margin()?, own.mean));
                        finding.own.and_then(margin).unwrap_or_default().into()
                    }
                });
            }
            lines.push(line);
        }
        lines
    }

    /// One table, or if that is wider than `width`, as few as fit.
    pub(super) fn tables(&self, width: usize, is_coloured: bool) -> String {
        let mut parts: Vec<Vec<&Comparison>> = vec![Vec::new()];
        for comparison in &self.comparisons {
            let mut last = parts.pop().unwrap_or_default();
            last.push(comparison);
            let text = aligned(&self.table(&last), false);
            let is_too_wide = text.lines().any(|line| line.len() > width);
            // A change stays beside the command that it is a change from.
            if is_too_wide
                && last[..last.len() - 1]
                    .iter()
                    .any(|own| own.reference.is_some())
            {
                let next = last.split_off(last.len() - 1);
                parts.extend([last, next]);
            } else {
                parts.push(last);
            }
        }
        let mut tables = parts
            .iter()
            .map(|part| aligned(&self.table(part), is_coloured));
        tables.join("\n")
    }
}
