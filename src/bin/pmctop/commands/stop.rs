//! `pmctop stop`

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use pmctop_core::derive::{Grouping, Level, Totals};
use pmctop_core::output::Format;
use pmctop_core::recording::Recording;
use pmctop_drivers::os;

use crate::background::Folder;
use crate::options::{OutputOptions, offer_formats, parse_level};
use crate::printer::Printer;
use crate::sink::{Sink, tell};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sudo pmctop stop
  sudo pmctop stop --by socket --format csv -o counts.csv")]
#[command(mut_arg("format", offer_formats(&[Format::Markdown, Format::Html])))]
pub struct Stop {
    /// What a row is: cpu, core, l3, node, socket, type or machine
    #[arg(long, value_name = "LEVEL", value_parser = parse_level, default_value = "cpu")]
    by: Level,
    #[command(flatten)]
    output: OutputOptions,
}

impl Stop {
    pub fn run(self) -> Result<ExitCode> {
        let folder = Folder::find()?;
        require_start(&folder)?;
        folder.remove(&[folder.go_on()])?;
        let _lock = wait_for_end(&folder)?;
        // Another `stop` may have come first.
        require_start(&folder)?;

        read(&folder.notices())
            .unwrap_or_default()
            .lines()
            .for_each(tell);
        let killed = "the counting process was killed, and its counts are lost";
        let failure = read(&folder.outcome()).unwrap_or_else(|_| killed.to_owned());
        if !failure.is_empty() {
            folder.clear()?;
            bail!(failure);
        }
        // Until they are printed the counts stay, for another try.
        let mut recording = Recording::open(&folder.samples())?;
        let mut totals = Totals::new(Grouping::By(self.by));
        for number in 0..recording.len() {
            totals.add(recording.sample(number)?);
        }
        let frame = totals
            .finish()
            .context("the counting ended before it began")
            .inspect_err(|_| drop(folder.clear()))?;
        crate::replay::check_level(frame.plan(), Some(self.by))?;
        let sink = Sink::open(self.output.output.as_deref())?;
        if Printer::new(sink, self.output.format, None)
            .print_only(&frame)?
            .is_break()
        {
            bail!("nobody read the counts; they are kept for another `pmctop stop`");
        }
        folder.clear().map(|()| ExitCode::SUCCESS)
    }
}

fn require_start(folder: &Folder) -> Result<()> {
    if !folder.samples().exists() {
        bail!("nothing was started by this user; run `pmctop start EVENT...` first");
    }
    Ok(())
}

fn read(path: &Path) -> io::Result<String> {
    io::read_to_string(os::open_private(path, false)?)
}

fn wait_for_end(folder: &Folder) -> Result<File> {
    let deadline = Instant::now() + Duration::from_secs(30);
    while Instant::now() < deadline {
        if let Some(lock) = folder.try_lock()? {
            return Ok(lock);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    bail!(
        "the counting process does not answer; if it is suspended, continue it and run `pmctop stop` again"
    )
}
