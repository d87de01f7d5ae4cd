//! `pmctop` with no command: the live monitor.

use std::process::ExitCode;

use anyhow::Result;

use crate::options::{CountOptions, SourceOptions};

pub const EXAMPLES: &str = "Examples:
  sudo pmctop                   IPC, hitrates and power on each CPU
  sudo pmctop --view branches   start in another view
  pmctop --demo zen2:64         a simulated machine; needs no counters";

#[derive(clap::Args)]
pub struct Monitor {
    #[command(flatten)]
    count: CountOptions,
    #[command(flatten)]
    source: SourceOptions,
}

impl Monitor {
    pub fn run(self) -> Result<ExitCode> {
        super::stat::Stat::plain(self.count, self.source).run()
    }
}
