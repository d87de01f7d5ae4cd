//! `pmctop manual`

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use clap::{Args, CommandFactory};
use clap_complete::Shell;
use clap_mangen::roff::{Roff, roman};
use pmctop_catalog::definitions::File;
use pmctop_core::catalog::built_in;
use pmctop_drivers::os;

use super::compare::PREFETCHERS;
use super::controls::ControlsCommand;
use crate::options::levels;

const COMPLETIONS: [(Shell, &str); 3] = [
    (Shell::Bash, "bash-completion/completions/pmctop"),
    (Shell::Zsh, "zsh/site-functions/_pmctop"),
    (Shell::Fish, "fish/vendor_completions.d/pmctop.fish"),
];

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pmctop manual ~/.local/share")]
pub struct Manual {
    /// A `share` folder
    folder: PathBuf,
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let cannot_write = || format!("cannot write {}", path.display());
    if let Some(folder) = path.parent() {
        os::create_output_folder(folder).with_context(cannot_write)?;
    }
    let mut file = os::create_file(path, true).with_context(cannot_write)?;
    file.write_all(bytes).with_context(cannot_write)
}

/// The command with the built-in names as the values of its options, for shells to offer.
///
/// The real parser takes more: users' own names, and any letter case.
fn with_names(command: clap::Command) -> clap::Command {
    let with_values = |option: clap::Arg| {
        let names = names_for(option.get_id().as_str());
        if names.is_empty() {
            option
        } else {
            option.value_parser(PossibleValuesParser::new(
                names.into_iter().map(|name| &*name.leak()),
            ))
        }
    };
    command.mut_args(with_values).mut_subcommands(with_names)
}

fn names_for(option: &str) -> BTreeSet<String> {
    let defined =
        |names: fn(&File) -> Vec<String>| built_in().files(None).iter().flat_map(names).collect();
    match option {
        "view" => defined(|file| {
            file.definitions
                .views
                .iter()
                .map(|(name, _)| name.to_owned())
                .collect()
        }),
        "metrics" => defined(|file| {
            file.definitions
                .metrics
                .iter()
                .map(|(name, _)| name.to_owned())
                .collect()
        }),
        "demo" | "family" => built_in().family_names().map(str::to_owned).collect(),
        "by" => levels().map(|level| level.name().to_owned()).collect(),
        "controls" => built_in()
            .controls()
            .names()
            .chain([PREFETCHERS])
            .map(str::to_owned)
            .collect(),
        _ => BTreeSet::new(),
    }
}

/// The text after a command's options as sections of a man page, with each example kept on its line.
fn last_sections(text: &str) -> String {
    let (notes, examples) = text.split_once("Examples:\n").unwrap_or((text, ""));
    let mut roff = Roff::new();
    if !notes.is_empty() {
        roff.control("SH", ["NOTES"]).text([roman(notes.trim())]);
    }
    roff.control("SH", ["EXAMPLES"]).control("nf", []);
    for line in examples.lines() {
        roff.text([roman(line.trim())]);
    }
    roff.control("fi", []).control("SH", ["SEE ALSO"]);
    roff.text([roman(
        "pmctop(1), and the manual in share/doc/pmctop/README.md",
    )])
    .to_roff()
}

impl Manual {
    pub fn run(self) -> Result<ExitCode> {
        // A command's options are built only when they are needed. `build` copies the tree of commands for
        // `help` before that, so the subcommands of `controls` are added here, or completions would lack them.
        let mut all = super::Cli::command().mut_subcommands(|command| match command.get_name() {
            "controls" => ControlsCommand::augment_args(command.defer(|done| done)),
            _ => command,
        });
        all.build();
        let mut all = with_names(all);
        for (shell, path) in COMPLETIONS {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut all, "pmctop", &mut script);
            write(&self.folder.join(path), &script)?;
        }
        let mut top = super::Cli::command().disable_help_subcommand(true);
        top.build();
        let mut commands = vec![top];
        while let Some(command) = commands.pop() {
            commands.extend(
                command
                    .get_subcommands()
                    .filter(|inner| !inner.is_hide_set())
                    .cloned(),
            );
            let after = command
                .get_after_help()
                .map(ToString::to_string)
                .unwrap_or_default();
            let page = clap_mangen::Man::new(command.after_help(None::<&str>)).source("pmctop");
            let mut roff = Vec::new();
            page.render(&mut roff)?;
            roff.extend(last_sections(&after).into_bytes());
            write(
                &self.folder.join("man/man1").join(page.get_filename()),
                &roff,
            )?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
