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
mod session;
mod shutdown;
mod sink;
mod tui;
mod verify;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let cli = commands::Cli::parse();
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
