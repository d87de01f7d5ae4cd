//! `pmctop bench`

mod report;
mod series;
mod setup;
mod table;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use pmctop::Error;
use pmctop_core::bench::{self, Comparison, Gate, Ruling, Saver};
use pmctop_core::output::Format;
use pmctop_drivers::interruption;

use crate::options::{OutputOptions, SelectionOptions, SourceOptions, offer_formats};
use crate::runner::{Commands, Runner};
use crate::session::Session;
use crate::sink::{Sink, tell};
use report::Report;
use series::Series;

/// The status when a gated value is past its bound.
const PAST_BOUND: u8 = 3;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pmctop bench ./old ./new
  pmctop bench --runs 5 --view branches './bench --sorted' './bench --random'
  pmctop bench --runs 5 --save main.bench ./old
  pmctop bench --runs 5 --baseline main.bench --fail-if 'instructions>+2%' ./new")]
#[command(mut_arg("format", offer_formats(&[Format::Markdown])))]
pub struct Bench {
    /// The commands, each in quotes if it has arguments
    #[arg(required = true, value_name = "CMD")]
    commands: Vec<String>,
    /// Runs for each command and value [default: about 3 seconds' worth, from 10 to 1000]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..=100_000))]
    runs: Option<u32>,
    /// Runs of each command before any is measured
    #[arg(short, long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(..=100_000))]
    warmup: u32,
    /// Run this before each run, without measuring it
    #[arg(long, value_name = "CMD")]
    prepare: Option<String>,
    /// Give the commands to the shell, for pipes, variables and the like
    #[arg(long)]
    shell: bool,
    /// Keep every run in this file, for --baseline
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Compare each command with the one at its position in this file
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Exit with status 3 if a value has surely changed by more than this, as in 'instructions>+2%' or 'ipc<-5%'
    #[arg(long, value_name = "BOUND")]
    fail_if: Vec<Gate>,
    /// Show what the commands write to stderr
    #[arg(long)]
    show_stderr: bool,
    /// Under sudo, run the commands as root and not as yourself
    #[arg(long)]
    as_root: bool,
    #[command(flatten)]
    selection: SelectionOptions,
    /// Count the whole machine while each command runs
    #[arg(short, long)]
    all: bool,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    source: SourceOptions,
}

impl Bench {
    pub fn run(self) -> Result<ExitCode> {
        self.check_options()?;
        let commands = Commands::new(self.command_lines()?)?;
        let baseline = self.open_baseline()?;
        let session = Session::open(&self.source)?;
        let (request, plan) = self.request(&session)?;
        let settings = self.settings(&session, &plan);
        let mut runner = Runner::new(commands, &session, request)?;
        let mut sink = Sink::open(self.output.output.as_deref())?;
        let save_to = self.open_file_to_save()?;
        let differences = baseline
            .iter()
            .flat_map(|saved| saved.differences(&settings));
        let differences: Vec<_> = differences.collect();

        let mut series = Series::new(&self, &mut runner);
        series.saver = save_to.is_some().then(|| Saver::new(settings.clone()));
        interruption::set_in_series(true);
        let outcome = series.run();
        interruption::set_in_series(false);
        let interrupted = match outcome {
            Ok(()) => None,
            Err(series::Stop::Interrupted(status)) => Some(status),
            Err(series::Stop::Failed(error)) => return Err(error),
        };
        if let Some(status) = interrupted {
            if !series.has_enough_to_report() {
                tell("interrupted before there was anything to report");
                return Ok(status.into());
            }
            tell("interrupted; the report is of the finished runs, and nothing is saved or gated");
        }

        let Series {
            tallies,
            turns,
            saver,
            ..
        } = series;
        let comparisons = bench::compare(&tallies, baseline.as_ref(), &settings);
        let rulings = match interrupted {
            None => self.rulings(&comparisons),
            Some(_) => Vec::new(),
        };
        let status = interrupted.unwrap_or(status_of(&rulings));
        let report = Report {
            tallies: &tallies,
            baseline: baseline.as_ref(),
            comparisons,
            rulings,
            differences,
            turns: turns.len(),
            machine: &plan.machine,
        };
        report.print(&self.output, &mut sink)?;
        if let (Some(sink), Some(saver), None) = (save_to, saver, interrupted) {
            self.save(saver, sink, status)?;
        }
        Ok(runner.outcome().status_after_command(status))
    }

    /// Refuses before the runs what would otherwise be found out after them.
    fn check_options(&self) -> Result<(), Error> {
        let why = if !self.fail_if.is_empty() && self.commands.len() < 2 && self.baseline.is_none()
        {
            "--fail-if needs something to compare with: a second command, or --baseline"
        } else {
            return Ok(());
        };
        Err(Error::Usage(why.to_owned()))
    }

    fn rulings(&self, comparisons: &[Comparison]) -> Vec<Ruling> {
        let mut rulings = Vec::new();
        for comparison in comparisons.iter().filter(|own| own.reference.is_some()) {
            rulings.extend(self.fail_if.iter().flat_map(|gate| gate.judge(comparison)));
        }
        rulings
    }

    fn save(&self, saver: Saver, mut sink: Sink, status: u8) -> Result<()> {
        // A second try would otherwise pass against the very runs that have just failed.
        if status != 0 && setup::is_same_file(self.save.as_deref(), self.baseline.as_deref()) {
            tell("the baseline is left as it was, as the gate did not pass");
            return Ok(());
        }
        let bytes = saver.finish().with_context(|| sink.cannot_write())?;
        sink.write(&bytes).map(drop)
    }
}

/// A gate that could not be judged comes first, as the benchmark itself then needs mending.
fn status_of(rulings: &[Ruling]) -> u8 {
    if rulings.iter().any(|own| matches!(own, Ruling::Unknown(_))) {
        1
    } else if rulings.iter().any(|own| matches!(own, Ruling::Failed(_))) {
        PAST_BOUND
    } else {
        0
    }
}
