//! Puts back what a pmctop that died left changed: its guardian does so at once, and any start as root does later.

use std::process::ExitCode;

use anyhow::{Context, Result};
use pmctop::Error;
use pmctop_core::journal::{self, Journal, Recovered, Recovery};
use pmctop_core::source::Host;
use pmctop_drivers::os;

use crate::sink::tell;

#[derive(clap::Args)]
pub struct Guardian {
    journal: String,
}

impl Guardian {
    pub fn run(self) -> Result<ExitCode> {
        // Whatever could fail comes before `wait_for_guarded`, which tells the guarded process to go ahead.
        let journal = Host::detect()?.open_journal()?;
        let folder = os::state_folder()?;
        journal::wait_for_guarded(&folder, &self.journal)
            .context("the guardian cannot reach its ward")?;
        journal.recover(Recovery::Abandoned)?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Opens the journal only if there is something to put back.
pub fn recover(what: Recovery) -> Result<Recovered, Error> {
    if !os::known_state_folder().is_some_and(|folder| what.is_due(&folder)) {
        return Ok(Recovered::default());
    }
    let not_restored =
        |obstacle| Error::NotRestored(format!("what an earlier pmctop changed, since {obstacle}"));
    let journal: Journal = Host::detect()?.open_journal().map_err(not_restored)?;
    journal.recover(what)
}

/// A line for each thing that went back.
pub fn describe(recovered: &Recovered) -> impl Iterator<Item = String> {
    let counters = recovered
        .counters
        .then(|| "stopped the counters that were left running".to_owned());
    recovered
        .controls
        .iter()
        .map(|change| format!("restored {change}"))
        .chain(counters)
}

pub fn recover_at_start() {
    match recover(Recovery::Abandoned) {
        Ok(recovered) => describe(&recovered)
            .for_each(|line| tell(format_args!("an earlier pmctop died: {line}"))),
        Err(error) => tell(error),
    }
}
