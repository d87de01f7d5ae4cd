//! The journals of other processes: what they hold, and putting back what the dead ones left.

use std::path::Path;

use pmctop_drivers::Obstacle;
use pmctop_drivers::registers::RegisterFile;

use super::entry::{self, Claim, Failure, Outcome};
use super::store::{Folder, Owner, Page, no_journal};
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
            .pages()
            .is_ok_and(|pages| pages.iter().any(|(owner, _)| self.covers(*owner)))
    }
}

/// What a recovery put back.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Recovered {
    pub controls: Vec<ControlChange>,
    pub counters: bool,
}

/// The controls that any pmctop has changed and not put back. `limits` is called only if there is a journal.
pub fn in_force(folder: &Path, limits: impl FnOnce() -> Limits) -> Vec<ControlChange> {
    let pages = Folder(folder.to_owned()).pages().unwrap_or_default();
    let limits = if pages.is_empty() {
        Limits::default()
    } else {
        limits()
    };
    entry::in_force(
        &pages
            .iter()
            .flat_map(|(_, page)| page.read(&limits))
            .flatten()
            .collect::<Vec<_>>(),
    )
}

impl Folder {
    /// Refuses claims on what a journal other than `own` holds. Kept bits may be changed again.
    pub(super) fn check_unheld(
        &self,
        claims: &[Claim],
        own: Option<&Page>,
        limits: &Limits,
    ) -> Result<(), Obstacle> {
        let pages = self
            .pages()
            .map_err(|error| Obstacle::without_fix(no_journal(&self.0)(error).to_string()))?;
        for (owner, page) in pages.iter().filter(|(_, page)| Some(page) != own) {
            let entries = page.read(limits).map_err(Obstacle::without_fix)?;
            let is_held = |claim: &&Claim| entries.iter().any(|entry| entry.claim.overlaps(claim));
            let Some(Claim { register, cpus, .. }) = claims.iter().find(is_held) else {
                continue;
            };
            let pid = page.pid();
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
        // The kept journal goes last, as the others may lie on top of it.
        for (owner, page) in self
            .pages()
            .map_err(no_journal(&self.0))?
            .iter()
            .rev()
            .filter(|(owner, _)| what.covers(*owner))
        {
            let mut entries = match page.read(limits) {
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
            page.replace(&entries)?;
            page.remove_lock();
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
        let _turn = folder.lock()?;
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
        })
    }
}
