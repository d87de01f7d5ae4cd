//! The command line. Each command has a file, with its options and its examples.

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
mod serve;
mod start;
mod stat;
mod stop;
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

#[derive(Subcommand)]
enum Command {
    Stat(stat::Stat),
    Record(record::Record),
    Diff(diff::Diff),
    Serve(serve::Serve),
    Start(start::Start),
    Stop(stop::Stop),
    List(list::List),
    Info(info::Info),
    Check(check::Check),
    Verify(verify::Verify),
    Controls(controls::ControlsCommand),
    Compare(compare::Compare),
    Manual(manual::Manual),
    #[command(name = pmctop::journal::GUARDIAN_COMMAND, hide = true)]
    Guardian(guardian::Guardian),
}

impl Cli {
    pub fn run(self) -> Result<ExitCode> {
        match &self.command {
            Some(Command::Guardian(_)) => {}
            Some(Command::Controls(command)) if command.is_restore() => {}
            _ => guardian::recover_at_start(),
        }
        match self.command {
            None => self.monitor.run(),
            Some(Command::Stat(command)) => command.run(),
            Some(Command::Record(command)) => command.run(),
            Some(Command::Diff(command)) => command.run(),
            Some(Command::Serve(command)) => command.run(),
            Some(Command::Start(command)) => command.run(),
            Some(Command::Stop(command)) => command.run(),
            Some(Command::List(command)) => command.run(),
            Some(Command::Info(command)) => command.run(),
            Some(Command::Check(command)) => command.run(),
            Some(Command::Verify(command)) => command.run(),
            Some(Command::Controls(command)) => command.run(),
            Some(Command::Compare(command)) => command.run(),
            Some(Command::Manual(command)) => command.run(),
            Some(Command::Guardian(command)) => command.run(),
        }
    }
}
