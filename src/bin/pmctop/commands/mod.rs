//! The command line. Each command has a file, with its options and its examples.

mod bench;
mod check;
mod compare;
mod controls;
mod diff;
mod guardian;
mod info;
mod list;
mod manual;
mod monitor;
mod record;
mod selectors;
mod serve;
mod source_lines;
mod start;
mod stat;
mod stop;
mod tables;
mod verify;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " (", env!("PMCTOP_COMMIT"), ")");

/// A live monitor of CPU performance counters
#[derive(Parser)]
#[command(name = "pmctop", version = VERSION, args_conflicts_with_subcommands = true, after_help = monitor::EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    monitor: monitor::Monitor,
}

// Only the chosen command's options are built. A doc comment on a struct of options would replace its line here.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Print each interval, or a command's totals
    Stat(stat::Stat),
    /// Run commands many times, say how they differ and why, and gate CI on it
    Bench(bench::Bench),
    /// Keep samples in a file, to read back with --replay
    Record(record::Record),
    /// Compare two recordings, metric by metric
    Diff(diff::Diff),
    /// Serve metrics to Prometheus at /metrics
    Serve(serve::Serve),
    /// Count events in the background, until `pmctop stop`
    Start(start::Start),
    /// End what `pmctop start` began, and print the counts of each CPU
    Stop(stop::Stop),
    /// List families, or this CPU's views, metrics or events
    List(list::List),
    /// Show which of the vendors' tables this CPU has, or download them
    Tables(tables::Tables),
    /// Show the CPU, its topology and counters, and what is unavailable and why
    Info(info::Info),
    /// Validate definition files, for every family that they name
    Check(check::Check),
    /// Check this machine's counters against workloads with known answers
    Verify(verify::Verify),
    /// Show or change prefetchers, boost and other controls; changes go back by themselves
    Controls(controls::ControlsCommand),
    /// Run a command with controls on and off, and say what each is worth
    Compare(compare::Compare),
    /// Write the man pages, and completions for bash, zsh and fish
    Manual(manual::Manual),
    /// Restore a journal when its process dies; pmctop starts this by itself
    #[command(name = pmctop_core::journal::GUARDIAN_COMMAND, hide = true)]
    Guardian(guardian::Guardian),
    /// Find the source lines of the program on stdin; pmctop starts this by itself
    #[command(name = pmctop_core::profile::LINES_COMMAND, hide = true)]
    SourceLines(source_lines::SourceLines),
}

impl Cli {
    pub fn run(self) -> Result<ExitCode> {
        match &self.command {
            Some(Command::Guardian(_) | Command::SourceLines(_)) => {}
            Some(Command::Controls(command)) if command.is_restore() => {}
            _ => guardian::recover_at_start(),
        }
        match self.command {
            None => self.monitor.run(),
            Some(Command::Stat(command)) => command.run(),
            Some(Command::Bench(command)) => command.run(),
            Some(Command::Record(command)) => command.run(),
            Some(Command::Diff(command)) => command.run(),
            Some(Command::Serve(command)) => command.run(),
            Some(Command::Start(command)) => command.run(),
            Some(Command::Stop(command)) => command.run(),
            Some(Command::List(command)) => command.run(),
            Some(Command::Tables(command)) => command.run(),
            Some(Command::Info(command)) => command.run(),
            Some(Command::Check(command)) => command.run(),
            Some(Command::Verify(command)) => command.run(),
            Some(Command::Controls(command)) => command.run(),
            Some(Command::Compare(command)) => command.run(),
            Some(Command::Manual(command)) => command.run(),
            Some(Command::Guardian(command)) => command.run(),
            Some(Command::SourceLines(command)) => command.run(),
        }
    }
}
