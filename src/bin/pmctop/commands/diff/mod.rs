//! `pmctop diff`

mod functions;
mod pair;
mod side;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use pair::{Pair, pair_up};
use pmctop_core::compare::percent;
use pmctop_core::derive::Level;
use pmctop_core::output::Format;
use pmctop_core::output::text::clean;
use pmctop_core::recording::Recording;
use serde_json::{Value, json};
use side::{Comparison, Side};

use crate::listing::Listing;
use crate::options::{OutputOptions, SelectionOptions, parse_level};
use crate::replay;
use crate::sink::{Sink, tell};
use crate::times::PeriodOptions;

#[derive(clap::Args)]
#[command(
    after_help = "Each value comes from the counts of the whole recording. After +- is its standard deviation
from interval to interval, which is no test of significance. For a command, `pmctop stat -r 10 -- CMD`
gives confidence intervals. `better` and `worse` say how B stands against A. A command is rated by its
totals and ratios, since its rates rise when it gets faster.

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
    /// Also compare each row of this level [default: function, if both have functions]
    #[arg(long, value_name = "LEVEL", value_parser = parse_level)]
    by: Option<Level>,
    #[command(flatten)]
    period: PeriodOptions,
    #[command(flatten)]
    output: OutputOptions,
}

const TABLE_KEYS: &[&str] = &["row", "metric", "a", "b", "change", "rating", "remarks"];
const DATA_KEYS: &[&str] = &[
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
    "unit",
    "rating",
    "notes",
    "module",
    "a_margin",
    "b_margin",
];

impl Diff {
    pub fn run(self) -> Result<ExitCode> {
        let settings = replay::settings(self.selection.get(), &self.load);
        let mut a = replay::open(&self.a, &self.output)?;
        let mut b = replay::open(&self.b, &self.output)?;
        a.narrow(self.period.get())?;
        b.narrow(self.period.get())?;
        let mut level = self.by;
        if level.is_none() && has_profile(&mut a) && has_profile(&mut b) {
            level = Some(Level::Function);
        }
        let a = Side::read("A", a, &settings, level)?;
        let b = Side::read("B", b, &settings, level)?;
        let mut pairs = pair_up(&a.summaries, &b.summaries);
        ensure!(
            pairs.iter().any(|pair| pair.both().is_some()),
            "the recordings have no metric in common; choose some over their events with -M or -e"
        );
        tell(&a.description);
        tell(&b.description);
        let mut comparison = Comparison::of(&a, &b);
        functions::largest_change_first(&mut pairs, &comparison);
        if self.output.format == Format::Table {
            comparison
                .notes
                .extend(functions::leave_out_minor(&mut pairs));
        }
        let bytes = match self.output.format {
            Format::Table => table(&pairs, &comparison, self.output.terminal_width())?,
            format => data(&pairs, &comparison).render(format, None)?,
        };
        // There is nothing more to write, whether or not the reader is still there.
        let _ = Sink::open(self.output.output.as_deref())?.write(&bytes)?;
        if a.lacks_named || b.lacks_named {
            return Ok(ExitCode::FAILURE);
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn has_profile(recording: &mut Recording) -> bool {
    let first = recording.sample(0);
    first.is_ok_and(|sample| sample.plan.profile.is_some())
}

/// For people: what holds for the whole comparison is said once, under the table.
fn table(pairs: &[Pair], comparison: &Comparison, width: Option<usize>) -> Result<Vec<u8>> {
    let listing = Listing {
        keys: TABLE_KEYS,
        in_table: TABLE_KEYS,
        records: pairs
            .iter()
            .map(|pair| table_line(pair, comparison))
            .collect(),
    };
    let mut bytes = listing.render(Format::Table, width)?;
    let mut lines = [&comparison.remarks[..], &comparison.notes].concat();
    lines.extend(comparison.hosts.clone());
    if comparison.is_simulated {
        lines.push("simulated values are among these".to_owned());
    }
    if !lines.is_empty() {
        bytes.push(b'\n');
    }
    for line in lines {
        bytes.extend((clean(&line) + "\n").bytes());
    }
    Ok(bytes)
}

fn table_line(pair: &Pair, comparison: &Comparison) -> Vec<Value> {
    let mut remarks = pair.remarks(comparison);
    if pair.is_beyond_spread() == Some(true) {
        remarks.insert(0, "beyond the spread".to_owned());
    }
    vec![
        json!(pair.either.row.label),
        json!(pair.either.column.name),
        json!(pair::text(pair.a)),
        json!(pair::text(pair.b)),
        json!(pair.change().map(percent)),
        json!(pair.rating(comparison)),
        json!(remarks.join("; ")),
    ]
}

/// For programs: every record has the remarks on the whole comparison, so that no filter loses them.
fn data(pairs: &[Pair], comparison: &Comparison) -> Listing {
    let mut records = Vec::new();
    for pair in pairs {
        let row = &pair.either.row;
        let remarks = [&comparison.remarks[..], &pair.remarks(comparison)].concat();
        // The plans' notes are long, so only the first record has them.
        let notes = if records.is_empty() {
            &comparison.notes[..]
        } else {
            &[]
        };
        records.push(vec![
            json!(row.level.name()),
            json!(row.number),
            json!(row.name),
            json!(row.socket),
            json!(pair.either.column.name),
            json!(pair::value(pair.a)),
            json!(pair.a.and_then(|a| a.spread)),
            json!(pair::value(pair.b)),
            json!(pair.b.and_then(|b| b.spread)),
            json!(pair.change()),
            json!(pair.is_beyond_spread()),
            json!(comparison.is_simulated),
            json!(remarks.join("; ")),
            pair::unit(pair.either),
            json!(pair.rating(comparison)),
            json!(notes.join("; ")),
            json!(row.code.as_ref().map(|code| &*code.module)),
            json!(pair.a.and_then(|a| a.margin)),
            json!(pair.b.and_then(|b| b.margin)),
        ]);
    }
    Listing {
        keys: DATA_KEYS,
        in_table: DATA_KEYS,
        records,
    }
}
