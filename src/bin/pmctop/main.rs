//! The `pmctop` command.

mod background;
mod commands;
mod consent;
mod http;
mod launch;
mod listing;
mod options;
mod printer;
mod replay;
mod run;
mod session;
mod shutdown;
mod sink;
mod tui;
mod verify;

use std::process::ExitCode;

use clap::Parser;
use clap::error::{ContextKind, ContextValue, ErrorKind};

/// perf takes a command with no `--` before it, so that is the likeliest cause of a stray word.
fn with_tip(mut error: clap::Error) -> clap::Error {
    let command = std::env::args_os().nth(1).unwrap_or_default();
    if error.kind() == ErrorKind::UnknownArgument
        && (command == "stat" || command == "record")
        && let Some(ContextValue::String(word)) = error.get(ContextKind::InvalidArg)
        && !word.starts_with('-')
    {
        let tip = format!("to run it as a command, write '-- {word}'");
        error.insert(
            ContextKind::Suggested,
            ContextValue::StyledStrs(vec![tip.into()]),
        );
    }
    error
}

fn main() -> ExitCode {
    let cli = commands::Cli::try_parse().unwrap_or_else(|error| with_tip(error).exit());
    pmctop_drivers::os::raise_file_limit();
    let outcome = cli.run();
    let is_clean = shutdown::clean_up();
    match outcome {
        Ok(status) if is_clean => status,
        Ok(_) => ExitCode::FAILURE,
        Err(error) => {
            sink::tell(format_args!("{error:#}"));
            let is_usage = matches!(error.downcast_ref(), Some(pmctop::Error::Usage(_)));
            let of_command = error.downcast_ref().map(launch::NotStarted::status);
            ExitCode::from(of_command.unwrap_or(if is_usage { 2 } else { 1 }))
        }
    }
}
