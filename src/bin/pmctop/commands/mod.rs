//! The command line. Each command has a file, with its options and its examples.

mod check;
mod info;
mod list;
mod monitor;
mod record;
mod stat;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// A live monitor of CPU performance counters
#[derive(Parser)]
#[command(name = "pmctop", version, args_conflicts_with_subcommands = true, after_help = monitor::EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    monitor: monitor::Monitor,
}

#[derive(Subcommand)]
enum Command {
    Stat(stat::Stat),
    Record(record::Record),
    List(list::List),
    Info(info::Info),
    Check(check::Check),
}

impl Cli {
    pub fn run(self) -> Result<ExitCode> {
        match self.command {
            None => self.monitor.run(),
            Some(Command::Stat(command)) => command.run(),
            Some(Command::Record(command)) => command.run(),
            Some(Command::List(command)) => command.run(),
            Some(Command::Info(command)) => command.run(),
            Some(Command::Check(command)) => command.run(),
        }
    }
}
