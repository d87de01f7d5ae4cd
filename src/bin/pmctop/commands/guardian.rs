//! Puts back what a pmctop that died left changed: its guardian does so at once, and any start as root does later.

use std::path::Path;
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
        let of_registers = if journal::is_of_groups(&self.journal) {
            None
        } else {
            Some(Host::detect()?.open_journal()?)
        };
        let folder = os::state_folder()?;
        journal::wait_for_guarded(&folder, &self.journal)
            .context("the guardian cannot reach its ward")?;
        match of_registers {
            Some(journal) => drop(journal.recover(Recovery::Abandoned)?),
            None => drop(journal::recover_groups(&folder)?),
        }
        Ok(ExitCode::SUCCESS)
    }
}

pub fn recover(what: Recovery) -> Result<Recovered, Error> {
    let Some(folder) = os::known_state_folder() else {
        return Ok(Recovered::default());
    };
    // A failure of one must not keep the other from being tried.
    let groups = journal::recover_groups(&folder);
    let registers = recover_registers(what, &folder)?;
    Ok(Recovered {
        resctrl_groups: groups?,
        ..registers
    })
}

/// Opens the journal only if there is something to put back.
fn recover_registers(what: Recovery, folder: &Path) -> Result<Recovered, Error> {
    if !what.is_due(folder) {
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
    let groups = (recovered.resctrl_groups > 0)
        .then(|| "removed the resctrl groups that were left".to_owned());
    recovered
        .controls
        .iter()
        .map(|change| format!("restored {change}"))
        .chain(counters)
        .chain(groups)
}

pub fn recover_at_start() {
    match recover(Recovery::Abandoned) {
        Ok(recovered) => describe(&recovered)
            .for_each(|line| tell(format_args!("an earlier pmctop died: {line}"))),
        Err(error) => tell(error),
    }
}
