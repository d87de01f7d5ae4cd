//! The `pmctop` command.

mod background;
mod commands;
mod consent;
mod findings;
mod http;
mod launch;
mod listing;
mod names;
mod options;
mod printer;
mod progress;
mod replay;
mod run;
mod runner;
mod session;
mod shutdown;
mod sink;
mod times;
mod tips;
mod tui;
mod verify;
mod watched;
mod window;
mod with;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

const USAGE_STATUS: u8 = 2;

/// Prints the help, the version or a mistake in the arguments.
fn print_instead_of_running(error: &clap::Error) -> ExitCode {
    let printed = error.print().and_then(|()| std::io::stdout().flush());
    match sink::flow_after_write(printed, || "cannot write the output".to_owned()) {
        _ if error.use_stderr() => ExitCode::from(USAGE_STATUS),
        Ok(_) => ExitCode::SUCCESS,
        Err(failure) => report(&failure).into(),
    }
}

/// Tells of a failure, and gives its status.
fn report(error: &anyhow::Error) -> u8 {
    sink::tell(format_args!("{error:#}"));
    if let Some(not_started) = error.downcast_ref::<launch::NotStarted>() {
        not_started.status()
    } else if matches!(error.downcast_ref(), Some(pmctop::Error::Usage(_))) {
        USAGE_STATUS
    } else {
        1
    }
}

fn main() -> ExitCode {
    let cli = match commands::Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return print_instead_of_running(&tips::with_tip(error)),
    };
    pmctop_drivers::os::raise_file_limit();
    let outcome = cli.run();
    let is_clean = shutdown::clean_up();
    let status = match outcome {
        Ok(status) if is_clean => status,
        Ok(_) => ExitCode::FAILURE,
        Err(error) => report(&error).into(),
    };
    shutdown::die_if_cut_short();
    status
}
