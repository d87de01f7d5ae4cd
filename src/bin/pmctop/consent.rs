//! Asks before hardware is changed.

use std::io::{self, BufRead, IsTerminal, Read};

use anyhow::{Context, Result, bail};
use pmctop::Error;
use pmctop_core::control::Proposal;

use crate::sink::tell;

/// What the user types to agree, here and in the monitor.
pub const WORD: &str = "change";

#[derive(clap::Args, Clone, Copy, Debug)]
pub struct Consent {
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    /// Allow controls that the vendor does not document
    #[arg(long)]
    pub undocumented: bool,
}

impl Consent {
    /// Shows a change and how long it lasts. Fails unless the user agrees.
    pub fn ask(self, proposal: &Proposal, duration: &str) -> Result<()> {
        if !self.undocumented && !proposal.undocumented.is_empty() {
            let names = proposal.undocumented.join(", ");
            let message = format!(
                "the vendor does not document {names} on this CPU; add --undocumented to take the risk"
            );
            return Err(Error::Usage(message).into());
        }
        if self.yes {
            return Ok(());
        }
        tell(format_args!(
            "this changes the hardware {duration}:\n{}",
            proposal.lines.join("\n")
        ));
        if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
            bail!("there is no terminal to ask on, so nothing is changed; add --yes");
        }
        tell(format_args!("type `{WORD}` and Enter to go on"));
        let mut answer = Vec::new();
        io::stdin()
            .lock()
            .take(4096)
            .read_until(b'\n', &mut answer)
            .context("cannot read the answer")?;
        if !answer.trim_ascii().eq_ignore_ascii_case(WORD.as_bytes()) {
            bail!("nothing is changed");
        }
        Ok(())
    }
}
