//! The journals of other processes: what they hold, and putting back what the dead ones left.

use std::path::Path;

use pmctop_drivers::Obstacle;
use pmctop_drivers::registers::RegisterFile;

use super::entry::{self, Claim, Failure, Outcome};
use super::store::{Folder, JournalFile, Owner, no_journal};
use super::{Journal, Limits};
use crate::sample::ControlChange;
use crate::{Error, Result};

/// How much to put back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recovery {
    /// What processes that died left changed.
    Abandoned,
    /// That, and what users chose to keep.
    Everything,
}

impl Recovery {
    fn covers(self, owner: Owner) -> bool {
        owner == Owner::Dead || owner == Owner::User && self == Self::Everything
    }

    /// Whether the folder has such a journal. This reads no register and no table.
    pub fn is_due(self, folder: &Path) -> bool {
        Folder(folder.to_owned())
            .files()
            .is_ok_and(|files| files.iter().any(|(owner, _)| self.covers(*owner)))
    }
}

/// What a recovery put back.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Recovered {
    pub controls: Vec<ControlChange>,
    pub counters: bool,
    pub resctrl_groups: usize,
}

/// The controls that any pmctop has changed and not put back. `limits` is called only if there is a journal.
pub fn in_force(folder: &Path, limits: impl FnOnce() -> Limits) -> Vec<ControlChange> {
    let files = Folder(folder.to_owned()).files().unwrap_or_default();
    if files.is_empty() {
        return Vec::new();
    }
    let limits = limits();
    let mut entries = Vec::new();
    for (_, file) in files {
        entries.extend(file.read(&limits).unwrap_or_default());
    }
    entry::in_force(&entries)
}

impl Folder {
    /// Refuses claims on what a journal other than `own` holds. Kept bits may be changed again.
    pub(super) fn check_unheld(
        &self,
        claims: &[Claim],
        own: Option<&JournalFile>,
        limits: &Limits,
    ) -> Result<(), Obstacle> {
        let files = self
            .files()
            .map_err(|error| Obstacle::without_fix(no_journal(&self.0)(error).to_string()))?;
        for (owner, file) in files.iter().filter(|(_, file)| Some(file) != own) {
            let entries = file.read(limits).map_err(Obstacle::without_fix)?;
            let is_held = |claim: &&Claim| entries.iter().any(|entry| entry.claim.overlaps(claim));
            let Some(Claim { register, cpus, .. }) = claims.iter().find(is_held) else {
                continue;
            };
            let pid = file.pid();
            let held = format!("register {register:#x} on CPU {cpus}");
            return Err(match owner {
                Owner::User => continue,
                Owner::Alive => Obstacle::new(
                    format!("another pmctop, pid {pid}, holds {held}"),
                    "quit that one first",
                ),
                Owner::Dead => Obstacle::new(
                    format!("an earlier pmctop, pid {pid}, could not put back {held}"),
                    "run `sudo pmctop controls restore`",
                ),
            });
        }
        Ok(())
    }

    /// The caller holds the folder's lock.
    pub(super) fn recover(
        &self,
        what: Recovery,
        registers: &dyn RegisterFile,
        limits: &Limits,
    ) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        let files = self.files().map_err(no_journal(&self.0))?;
        // The kept journal goes last, as the others may have changed its bits again.
        for (owner, file) in files.iter().rev() {
            if !what.covers(*owner) {
                continue;
            }
            let mut entries = match file.read(limits) {
                Ok(entries) => entries,
                Err(refusal) => {
                    outcome.failures.push(Failure {
                        is_offline: false,
                        text: format!("all, since {refusal}"),
                    });
                    continue;
                }
            };
            if *owner == Owner::User {
                let claims: Vec<_> = entries.iter().map(|entry| entry.claim.clone()).collect();
                if let Err(obstacle) = self.check_unheld(&claims, None, limits) {
                    outcome.failures.push(Failure {
                        is_offline: false,
                        text: format!("what was kept, since {obstacle}"),
                    });
                    continue;
                }
            }
            outcome.restore(&mut entries, registers, |_| true);
            file.replace(&entries)?;
            file.remove_lock();
        }
        Ok(outcome)
    }
}

impl Journal {
    /// Puts back what other processes left. What fails stays on record, and does not stop the rest.
    pub fn recover(&self, what: Recovery) -> Result<Recovered, Error> {
        let Some(folder) = &self.folder else {
            return Ok(Recovered::default());
        };
        let _folder_lock = folder.lock()?;
        let outcome = folder.recover(what, &*self.registers, &self.limits)?;
        let controls = outcome.changes();
        self.history.add(&controls);
        outcome.check()?;
        Ok(Recovered {
            controls,
            counters: outcome
                .restored
                .iter()
                .any(|entry| !entry.claim.is_control()),
            resctrl_groups: 0,
        })
    }
}
