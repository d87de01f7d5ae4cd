//! `pmctop manual`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_complete::Shell;

const COMPLETIONS: [(Shell, &str); 3] = [
    (Shell::Bash, "bash-completion/completions/pmctop"),
    (Shell::Zsh, "zsh/site-functions/_pmctop"),
    (Shell::Fish, "fish/vendor_completions.d/pmctop.fish"),
];

/// Write the man pages, and completions for bash, zsh and fish
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pmctop manual ~/.local/share")]
pub struct Manual {
    /// A `share` folder
    folder: PathBuf,
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let created = path
        .parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| pmctop_drivers::os::create_file(path, true));
    created
        .and_then(|mut file| file.write_all(bytes))
        .with_context(|| format!("cannot write {}", path.display()))
}

impl Manual {
    pub fn run(self) -> Result<ExitCode> {
        for (shell, path) in COMPLETIONS {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut super::Cli::command(), "pmctop", &mut script);
            write(&self.folder.join(path), &script)?;
        }
        let mut top = super::Cli::command().disable_help_subcommand(true);
        top.build();
        let mut commands = vec![top];
        while let Some(command) = commands.pop() {
            commands.extend(command.get_subcommands().filter(|inner| !inner.is_hide_set()).cloned());
            let (page, mut roff) = (clap_mangen::Man::new(command), Vec::new());
            page.render(&mut roff)?;
            write(&self.folder.join("man/man1").join(page.get_filename()), &roff)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
