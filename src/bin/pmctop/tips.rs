//! Advice on a command line that was refused, for those who typed it as they would for perf.

use clap::error::{ContextKind, ContextValue, ErrorKind};

/// The options of `perf stat` that pmctop lacks, and the nearest thing that it has.
#[rustfmt::skip]
const NEAREST: [(&[&str], &str); 8] = [
    (&["-T", "--transaction"], "name the CPU's transaction events with -e; `pmctop list events tx` finds them"),
    (&["--smi-cost"], "-a -e msr/smi/ counts the interrupts"),
    (&["--iostat"], "--view io shows the traffic of devices"),
    (&["--filter", "--exclude-perf"], "pmctop has no filters on tracepoints; -p, -G and -C narrow what is counted"),
    (&["-b", "--bpf-prog", "--bpf-attr-map"], "pmctop counts no BPF programs; --by function shows the time in the kernel's code"),
    (&["--per-cluster"], "--by l3 and --by core are the nearest rows"),
    (&["-u", "--uid"], "-G user.slice/user-UID.slice counts a user's sessions"),
    (&["--input"], "--replay reads what `pmctop record` wrote"),
];

/// The options that only `stat` takes over from perf.
const OF_STAT: &str = "-d -x -j -A -D -r -i -g --repeat --topdown --timeout --append --control --delay \
    --per-core --per-socket --per-die --per-node --per-thread";

fn tip_for(error: &clap::Error, command: &str) -> Option<String> {
    let Some(ContextValue::String(word)) = error.get(ContextKind::InvalidArg) else {
        return None;
    };
    if error.kind() != ErrorKind::UnknownArgument {
        let is_count = command == "stat" && word.starts_with("--count");
        return is_count
            .then(|| "-n is the number of intervals; for perf's -n, write --null".into());
    }
    let option = word.split('=').next()?;
    if let Some((_, nearest)) = NEAREST.iter().find(|(own, _)| own.contains(&option)) {
        Some((*nearest).to_owned())
    } else if command == "record" && !word.starts_with('-') {
        Some(format!("to run it as a command, write '-- {word}'"))
    } else if command != "stat" && OF_STAT.split_whitespace().any(|own| own == option) {
        Some(format!("`pmctop stat` takes {option}, as perf does"))
    } else {
        None
    }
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
        let cli = <crate::commands::Cli as clap::CommandFactory>::command();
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

pub fn with_tip(mut error: clap::Error) -> clap::Error {
    let command = std::env::args_os().nth(1).unwrap_or_default();
    let command = command.to_string_lossy();
    let is_unknown = error.kind() == ErrorKind::UnknownArgument;
    // The parser's own tip would run the unknown option as the command.
    if is_unknown && (command == "stat" || command == "record" || command.starts_with('-')) {
        error.remove(ContextKind::Suggested);
    }
    if let Some(tip) = tip_for(&error, &command) {
        error.remove(ContextKind::SuggestedArg);
        let tips = ContextValue::StyledStrs(vec![tip.into()]);
        error.insert(ContextKind::Suggested, tips);
    }
    with_tip_on_first_word(error)
}
