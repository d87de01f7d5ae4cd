//! Writes a benchmark's results, for people or for programs.

use std::io::{self, IsTerminal};

use anyhow::Result;
use itertools::Itertools;
use pmctop_catalog::definitions::ValueUnit;
use pmctop_core::bench::{
    AT_MOST, Baseline, Comparison, Histograms, Ruling, SCALED, Tally, label, outliers,
};
use pmctop_core::machine::Machine;
use pmctop_core::output::report::markdown;
use pmctop_core::output::text::{clean, human};
use pmctop_core::output::{Format, origin_note};
use serde_json::json;

use crate::findings::change_values;
use crate::listing::{Colour, Field, Listing, aligned};
use crate::options::OutputOptions;
use crate::progress;
use crate::sink::{Sink, tell};

const KEYS: &[&str] = &[
    "command",
    "index",
    "metric",
    "runs",
    "mean",
    "margin",
    "reference",
    "change",
    "low",
    "high",
    "significant",
    "missing",
    "doubt",
    "simulated",
];

const MARKS: [(char, &str); 4] = [
    ('!', "is outside its range in some run"),
    ('?', "rests on an event that is undocumented or unreliable"),
    (
        SCALED,
        "took turns on the counters within a run, and is scaled",
    ),
    (
        AT_MOST,
        "is at most this: the process had that much before the program began",
    ),
];

const HISTOGRAM_WIDTH: usize = 40;
/// A bin's height, from none to the fullest.
const BARS: [char; 7] = [' ', '.', ':', '-', '=', '+', '#'];

pub struct Report<'a> {
    pub tallies: &'a [Tally],
    pub baseline: Option<&'a Baseline>,
    pub comparisons: Vec<Comparison>,
    pub rulings: Vec<Ruling>,
    /// How the settings differ from the baseline's.
    pub differences: Vec<String>,
    pub turns: usize,
    pub machine: &'a Machine,
}

/// A command with its name in the report.
struct Entry<'a> {
    label: String,
    tally: &'a Tally,
}

fn seconds_text(seconds: f64) -> String {
    let mut text = String::new();
    human(seconds, ValueUnit::Seconds, &mut text);
    text
}

impl Report<'_> {
    pub fn print(&self, options: &OutputOptions, sink: &mut Sink) -> Result<()> {
        let is_to_stdout = options
            .output
            .as_ref()
            .is_none_or(|path| path.as_os_str() == "-");
        let is_on_terminal = is_to_stdout && io::stdout().is_terminal();
        let bytes = match options.format {
            Format::Table => self.text(is_on_terminal).into_bytes(),
            Format::Markdown => self.markdown().into_bytes(),
            format => self.listing().render(format, None)?,
        };
        sink.write(&bytes).map(drop)?;
        // Whoever watches the run sees the outcome, also when the report goes to a program or a file.
        if !is_to_stdout || matches!(options.format, Format::Csv | Format::Json) {
            self.warnings()
                .iter()
                .chain(&self.conclusions())
                .for_each(tell);
        }
        Ok(())
    }

    fn listing(&self) -> Listing {
        let mut records = Vec::new();
        for comparison in &self.comparisons {
            for finding in &comparison.findings {
                let mut record = vec![
                    json!(comparison.command),
                    json!(comparison.index),
                    json!(finding.metric),
                    json!(finding.own.map_or(0, |own| own.count)),
                    json!(finding.own.map(|own| own.mean)),
                    json!(finding.own.and_then(|own| own.margin())),
                    json!(finding.reference.map(|other| other.mean)),
                ];
                record.extend(change_values(finding, |share| share));
                record.extend([
                    json!(finding.is_significant),
                    json!(comparison.lack(finding)),
                    json!(finding.doubt),
                    json!(self.machine.simulated),
                ]);
                records.push(record);
            }
        }
        Listing {
            keys: KEYS,
            in_table: KEYS,
            records,
        }
    }

    /// Each command, after its baseline if it has one.
    fn entries(&self) -> Vec<Entry<'_>> {
        let mut entries = Vec::new();
        for (index, tally) in self.tallies.iter().enumerate() {
            let label = label(index);
            if let Some(tally) = self.baseline.and_then(|saved| saved.tallies.get(index)) {
                let label = format!("baseline {label}");
                entries.push(Entry { label, tally });
            }
            entries.push(Entry { label, tally });
        }
        entries
    }

    fn histograms(&self) -> String {
        let entries = self.entries();
        let times: Vec<_> = entries.iter().map(|own| &own.tally.times[..]).collect();
        let Histograms { axis, bins } = Histograms::of(&times, HISTOGRAM_WIDTH);
        let [least, most] = axis.map(seconds_text);
        let room = HISTOGRAM_WIDTH + 2 - least.len();
        let mut lines = vec![[
            "TIMES".to_owned(),
            format!("{least}{most:>room$}"),
            "RUNS".to_owned(),
        ]];
        for (entry, bins) in entries.iter().zip(bins) {
            let fullest = bins.iter().copied().fold(1, usize::max);
            let bar = |runs: &usize| BARS[(runs * (BARS.len() - 1)).div_ceil(fullest)];
            let bars: String = bins.iter().map(bar).collect();
            let runs = entry.tally.times.len().to_string();
            lines.push([entry.label.clone(), format!("|{bars}|"), runs]);
        }
        let lines: Vec<_> = lines
            .into_iter()
            .map(|line| line.map(Field::from).to_vec())
            .collect();
        aligned(&lines, false)
    }

    /// What is needed to read the table.
    fn footnotes(&self) -> Vec<String> {
        let mut notes = vec![match self.comparisons[0].among {
            ..=1 => "Intervals and margins are of 95% confidence.".to_owned(),
            2 => "Intervals are of 95% confidence for both comparisons at once.".to_owned(),
            among => {
                format!("Intervals are of 95% confidence for all {among} comparisons at once.")
            }
        }];
        if self.turns > 1 {
            notes.push(format!(
                "The events do not fit the counters at once, so they are spread over {} times the runs.",
                self.turns
            ));
        }
        notes.extend(origin_note(self.machine));
        let mut lacks = Vec::new();
        let mut doubts = Vec::new();
        let metrics = self.metrics();
        for comparison in &self.comparisons {
            for finding in comparison
                .findings
                .iter()
                .filter(|own| metrics.contains(&&*own.metric))
            {
                doubts.extend(finding.doubt);
                // Beside a reference of about zero, a missing ratio needs no words.
                if finding.own.is_none() || finding.reference.is_none() {
                    lacks.extend(comparison.lack(finding).map(|why| (why, &finding.metric)));
                }
            }
        }
        for (mark, meaning) in MARKS.into_iter().filter(|(mark, _)| doubts.contains(mark)) {
            notes.push(format!("A value with {mark} {meaning}."));
        }
        for reason in lacks.iter().map(|(why, _)| *why).unique() {
            let lacking = lacks.iter().filter(|(why, _)| *why == reason);
            let metrics = lacking.map(|(_, metric)| metric).unique().join(", ");
            notes.push(format!("No result for {metrics}: {reason}."));
        }
        notes
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for Entry { label, tally } in self.entries() {
            let far = outliers(&tally.times);
            if let Some(longest) = far.iter().copied().reduce(f64::max) {
                warnings.push(format!(
                    "Warning: {label} has outliers in {} of {} runs, up to {}. Other work or a cold cache may have disturbed them.",
                    far.len(),
                    tally.times.len(),
                    seconds_text(longest)
                ));
            }
        }
        warnings.extend(
            self.differences
                .iter()
                .map(|own| format!("Warning: {own}.")),
        );
        warnings
    }

    fn conclusions(&self) -> Vec<String> {
        let sentences = self.comparisons.iter().filter_map(Comparison::sentence);
        let rulings = self.rulings.iter().map(|ruling| match ruling {
            Ruling::Passed(why) => format!("Gate passed: {why}."),
            Ruling::Failed(why) | Ruling::Unknown(why) => format!("Gate FAILED: {why}."),
        });
        sentences.chain(rulings).collect()
    }

    fn text(&self, is_on_terminal: bool) -> String {
        let width = if is_on_terminal {
            progress::columns()
        } else {
            usize::MAX
        };
        let lines = |all: Vec<String>| all.iter().map(|line| clean(line) + "\n").collect();
        let legend = self
            .entries()
            .into_iter()
            .map(|own| format!("{}: {}", own.label, own.tally.command));
        let sections: [String; 5] = [
            lines(legend.collect()),
            self.tables(width, is_on_terminal && Colour::is_wanted()),
            self.histograms(),
            lines([self.footnotes(), self.warnings()].concat()),
            lines(self.conclusions()),
        ];
        sections
            .iter()
            .filter(|section| !section.is_empty())
            .join("\n")
    }

    /// The conclusions come first, for the reader of a pull request. Significant changes are bold.
    fn markdown(&self) -> String {
        let paragraph = |text: String| markdown::escape(&text) + "\n\n";
        let mut text: String = self.conclusions().into_iter().map(paragraph).collect();
        for Entry { label, tally } in self.entries() {
            text += &format!("- **{label}**: {}\n", markdown::escape(&tally.command));
        }
        text.push('\n');
        let cell = |field: &Field| match field.colour {
            Some(_) => format!("**{}**", markdown::escape(&field.text)),
            None => markdown::escape(&field.text),
        };
        let table = self.table(&self.comparisons.iter().collect::<Vec<_>>());
        for (number, line) in table.iter().enumerate() {
            text += &format!("| {} |\n", line.iter().map(cell).join(" | "));
            if number == 0 {
                text += &format!("|---|{}\n", "--:|".repeat(line.len() - 1));
            }
        }
        text += &format!("\n```text\n{}```\n\n", self.histograms());
        text.extend(
            self.footnotes()
                .into_iter()
                .chain(self.warnings())
                .map(paragraph),
        );
        text
    }
}
