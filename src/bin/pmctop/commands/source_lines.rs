//! Reads a program's debug information in a process of its own, whose memory and time are limited.

use std::process::ExitCode;

use anyhow::{Result, anyhow};

#[derive(clap::Args)]
pub struct SourceLines {
    /// The start and the end of each range of addresses.
    bounds: Vec<u64>,
}

impl SourceLines {
    pub fn run(self) -> Result<ExitCode> {
        pmctop_core::profile::answer_line_query(&self.bounds).map_err(|error| anyhow!(error))?;
        Ok(ExitCode::SUCCESS)
    }
}
