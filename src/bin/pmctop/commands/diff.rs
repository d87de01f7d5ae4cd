//! `pmctop diff`

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use pmctop_core::compare::percent;
use pmctop_core::derive::{Grouping, Level};
use pmctop_core::output::Format;
use pmctop_core::output::text::{cell_text, human};
use pmctop_core::plan::Plan;
use pmctop_core::recording::{Summarizer, Summary};
use pmctop_core::sampler::Update;
use serde_json::{Value, json};

use crate::listing::Listing;
use crate::options::{OutputOptions, SelectionOptions, parse_level};
use crate::replay;
use crate::sink::tell;

#[derive(clap::Args)]
#[command(
    after_help = "Each value comes from the counts of the whole recording. After +- is its standard deviation
from interval to interval, which is no test of significance. For a command, `pmctop stat -r 10 -- CMD`
gives confidence intervals.

Examples:
  pmctop diff before.pmc after.pmc
  pmctop diff before.pmc after.pmc -M ipc,l3_mpki --by socket --format csv",
 mut_arg("view", |view| view.help("This view, over the recorded events"))
)]
pub struct Diff {
    /// The recording to compare with
    a: PathBuf,
    /// The other recording
    b: PathBuf,
    #[command(flatten)]
    selection: SelectionOptions,
    /// More definitions: a file or a folder
    #[arg(long, value_name = "PATH")]
    load: Vec<PathBuf>,
    /// Also compare each row of this level
    #[arg(long, value_name = "LEVEL", value_parser = parse_level)]
    by: Option<Level>,
    #[command(flatten)]
    output: OutputOptions,
}

/// One value in both recordings, or in just one.
struct Pair<'a> {
    either: &'a Summary,
    sides: [Option<&'a Summary>; 2],
}

impl Diff {
    pub fn run(self) -> Result<ExitCode> {
        let ((plan_a, a), (plan_b, b)) = (self.summarize(&self.a)?, self.summarize(&self.b)?);
        let pairs = pair_up(&a, &b);
        ensure!(
            pairs
                .iter()
                .any(|pair| pair.sides.iter().all(Option::is_some)),
            "the recordings have no metric in common; choose some over their events with -M or -e"
        );
        for (side, path, plan, summaries) in
            [("A", &self.a, &plan_a, &a), ("B", &self.b, &plan_b, &b)]
        {
            let (brand, counted) = (&plan.machine.identity.brand, replay::counted(plan));
            let seconds = summaries[0].seconds;
            tell(format_args!(
                "{side} is {}: {seconds:.1} s of {counted}; {brand}, {}",
                path.display(),
                plan.source
            ));
        }
        let is_table = self.output.format == Format::Table;
        let keys: &[&str] = match is_table {
            true => &["row", "metric", "a", "b", "change", "remarks"],
            false => &[
                "scope",
                "id",
                "name",
                "socket",
                "metric",
                "a",
                "a_spread",
                "b",
                "b_spread",
                "change",
                "beyond_spread",
                "simulated",
                "remarks",
            ],
        };
        let is_simulated = plan_a.machine.simulated || plan_b.machine.simulated;
        let record = |pair: &Pair| {
            if is_table {
                pair.for_people()
            } else {
                pair.for_programs(is_simulated)
            }
        };
        Listing {
            keys,
            in_table: keys,
            records: pairs.iter().map(record).collect(),
        }
        .print(&self.output)
    }

    fn summarize(&self, path: &Path) -> Result<(Arc<Plan>, Vec<Summary>)> {
        let (mut recording, settings) = (
            replay::open(path, &self.output)?,
            replay::settings(self.selection.get(), &self.load),
        );
        let plan = settings
            .first_plan(&mut recording)
            .with_context(|| format!("in {}", path.display()))?;
        replay::check_level(&plan, self.by)?;
        let mut summarizer = Summarizer::new(Grouping::By(self.by.unwrap_or(Level::Machine)));
        let mut added = Ok(());
        settings.run(&mut recording, |update| {
            if let Update::Sample(sample) = update {
                added = summarizer.add(sample);
            }
            if added.is_ok() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?;
        added.with_context(|| format!("in {}", path.display()))?;
        let summaries = summarizer.finish();
        ensure!(
            !summaries.is_empty(),
            "{} holds no whole interval",
            path.display()
        );
        Ok((plan, summaries))
    }
}

/// In A's order, and then what only B has. Processes and cgroups pair by name, as their ids differ from run to run.
fn pair_up<'a>(a: &'a [Summary], b: &'a [Summary]) -> Vec<Pair<'a>> {
    let (mut pairs, mut places) = (Vec::new(), HashMap::new());
    for (side, summaries) in [a, b].into_iter().enumerate() {
        let mut namesakes = HashMap::new();
        for summary in summaries {
            let row = &summary.row;
            let key = (
                row.level,
                if row.level.task_kind().is_some() {
                    row.name.as_ref()
                } else {
                    Some(&row.label)
                },
                &summary.column.name,
            );
            let rank = *namesakes
                .entry(key)
                .and_modify(|rank| *rank += 1)
                .or_insert(0);
            let place = *places.entry((key, rank)).or_insert_with(|| {
                pairs.push(Pair {
                    either: summary,
                    sides: [None; 2],
                });
                pairs.len() - 1
            });
            pairs[place].sides[side] = Some(summary);
        }
    }
    pairs
}

impl Pair<'_> {
    fn values(&self) -> [Option<f64>; 2] {
        self.sides.map(|side| side?.cell.value.ok())
    }

    fn spreads(&self) -> [Option<f64>; 2] {
        self.sides.map(|side| side?.spread)
    }

    /// As a share of A.
    fn change(&self) -> Option<f64> {
        let [Some(a), Some(b)] = self.values() else {
            return None;
        };
        Some(if a == b { 0.0 } else { (b - a) / a.abs() }).filter(|change| change.is_finite())
    }

    /// Whether the values are further apart than their two spreads.
    fn is_beyond_spread(&self) -> Option<bool> {
        let ([a, b], [spread_a, spread_b]) = (self.values(), self.spreads());
        Some((b? - a?).abs() > spread_a? + spread_b?)
    }

    fn remarks(&self) -> Vec<String> {
        let remark = |(name, side): (&str, Option<&Summary>)| {
            let remark = side.map_or("not recorded".into(), |side| side.cell.remark(&side.column));
            (!remark.is_empty()).then(|| format!("{name}: {remark}"))
        };
        let mut remarks: Vec<_> = ["A", "B"]
            .into_iter()
            .zip(self.sides)
            .filter_map(remark)
            .collect();
        if matches!(self.sides, [Some(a), Some(b)] if a.column.formula != b.column.formula) {
            remarks.push("defined differently".to_owned());
        }
        remarks
    }

    fn for_people(&self) -> Vec<Value> {
        let shown = |side: Option<&Summary>| {
            let Some(side) = side else {
                return "-".to_owned();
            };
            let mut text = String::new();
            cell_text(&side.cell, &side.column, &mut text);
            if let Some(spread) = side.spread {
                text += " +- ";
                human(spread, side.column.measure, &mut text);
            }
            text
        };
        let verdict =
            (self.is_beyond_spread() == Some(true)).then(|| "beyond the spread".to_owned());
        vec![
            json!(self.either.row.label),
            json!(self.either.column.name),
            json!(shown(self.sides[0])),
            json!(shown(self.sides[1])),
            json!(self.change().map(percent)),
            json!(
                verdict
                    .into_iter()
                    .chain(self.remarks())
                    .collect::<Vec<_>>()
                    .join("; ")
            ),
        ]
    }

    fn for_programs(&self, is_simulated: bool) -> Vec<Value> {
        let (row, [a, b], [spread_a, spread_b]) = (&self.either.row, self.values(), self.spreads());
        let place = [
            json!(row.level.name()),
            json!(row.number),
            json!(row.name),
            json!(row.socket),
            json!(self.either.column.name),
        ];
        let numbers = [a, spread_a, b, spread_b, self.change()].map(|number| json!(number));
        let about = [
            json!(self.is_beyond_spread()),
            json!(is_simulated),
            json!(self.remarks().join("; ")),
        ];
        place.into_iter().chain(numbers).chain(about).collect()
    }
}
