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
mod tui;
mod verify;
mod watched;
mod with;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;
use clap::error::{ContextKind, ContextValue, ErrorKind};

const USAGE_STATUS: u8 = 2;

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

/// A stray first word is either one of our commands, mistyped, or a program to watch.
fn with_tip_on_first_word(mut error: clap::Error) -> clap::Error {
    if error.kind() == ErrorKind::UnknownArgument
        && let Some(ContextValue::String(word)) = error.get(ContextKind::InvalidArg)
        && !word.starts_with('-')
        && std::env::args_os()
            .nth(1)
            .is_some_and(|first| first == **word)
    {
        let cli = <commands::Cli as clap::CommandFactory>::command();
        let shown = cli.get_subcommands().filter(|own| !own.is_hide_set());
        let near = pmctop_catalog::name::suggestion(word, shown.map(clap::Command::get_name));
        let tips = [
            format!("pmctop has no command '{word}'{near}"),
            format!("to watch a program, write 'pmctop -- {word}'"),
        ];
        let tips = ContextValue::StyledStrs(tips.map(Into::into).into());
        error.insert(ContextKind::Suggested, tips);
    }
    error
}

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
        Err(error) => return print_instead_of_running(&with_tip(with_tip_on_first_word(error))),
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
