//! The one way to write a register: its old value is on record first, and is put back.

mod entry;
mod guardian;
mod history;
mod limits;
mod recovery;
mod store;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};

pub use entry::{Claim, Purpose};
use entry::{Entry, Outcome};
use guardian::Guardian;
pub use guardian::{GUARDIAN_COMMAND, wait_for_ward};
pub use history::History;
pub use limits::Limits;
use pmctop_catalog::unit::Register;
use pmctop_drivers::Obstacle;
use pmctop_drivers::registers::RegisterFile;
pub use recovery::{Recovered, Recovery, in_force};
use store::{Folder, Page, no_journal};

use crate::machine::CpuId;
use crate::sample::ControlChange;
use crate::{Error, Result};

/// A process's journal. Clones share it, so that a signal's thread can restore while another samples.
#[derive(Clone)]
pub struct Journal {
    registers: Arc<dyn RegisterFile>,
    limits: Arc<Limits>,
    history: Arc<History>,
    /// Absent for simulated registers.
    folder: Option<Folder>,
    is_guarded: bool,
    state: Arc<Mutex<State>>,
}

struct State {
    registers: Arc<dyn RegisterFile>,
    history: Arc<History>,
    entries: Vec<Entry>,
    /// From the first claim on: our file, and the lock that says we are alive.
    page: Option<(Page, File)>,
    guardian: Option<Guardian>,
    /// The process is ending, so nothing more may be written.
    is_closed: bool,
}

impl State {
    /// Takes new entries, once they are on disk.
    fn save(&mut self, entries: Vec<Entry>) -> Result<()> {
        self.page
            .iter()
            .try_for_each(|(page, _)| page.replace(&entries))?;
        self.entries = entries;
        Ok(())
    }

    fn restore(&mut self, chosen: impl Fn(&Claim) -> bool) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        outcome.restore(&mut self.entries, &*self.registers, chosen);
        self.history.add(&outcome.changes());
        let saved = if outcome.restored.is_empty() {
            Ok(())
        } else {
            self.save(self.entries.clone())
        };
        match saved {
            Err(error) if outcome.failures.is_empty() => Err(error),
            _ => Ok(outcome),
        }
    }

    fn close(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.is_closed, true) {
            return Ok(());
        }
        let outcome = self.restore(|_| true);
        self.page.take().inspect(|(page, _)| page.remove_lock());
        // What failed here stays on record for the next start.
        self.guardian.take().into_iter().for_each(Guardian::dismiss);
        outcome?.check()
    }
}

impl Drop for State {
    fn drop(&mut self) {
        let _ = self.close();
    }
}

impl Journal {
    /// A journal in `folder`, or with none, for registers that end with the process.
    pub fn new(
        folder: Option<&Path>,
        registers: Arc<dyn RegisterFile>,
        limits: Limits,
        history: Arc<History>,
    ) -> Self {
        let state = State {
            registers: registers.clone(),
            history: history.clone(),
            entries: Vec::new(),
            page: None,
            guardian: None,
            is_closed: false,
        };
        Self {
            registers,
            limits: Arc::new(limits),
            history,
            folder: folder.map(|folder| Folder(folder.to_owned())),
            is_guarded: false,
            state: Arc::new(Mutex::new(state)),
        }
    }

    /// Makes it start a guardian before its first write. The program must answer [`GUARDIAN_COMMAND`].
    pub fn guarded(self, is_guarded: bool) -> Self {
        Self { is_guarded, ..self }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The folder's lock comes first, so that closing never waits for another process.
    fn take_turn(&self) -> Result<(Option<File>, MutexGuard<'_, State>)> {
        let turn = self.folder.as_ref().map(Folder::lock).transpose()?;
        let state = self.state();
        if state.is_closed {
            Err(Obstacle::without_fix("pmctop is ending").into())
        } else {
            Ok((turn, state))
        }
    }

    pub fn read(&self, cpu: CpuId, register: Register) -> std::io::Result<u64> {
        self.registers.read(cpu, register)
    }

    /// Refuses claims on bits that another pmctop holds.
    pub fn check_unheld(&self, claims: &[Claim]) -> Result<(), Obstacle> {
        let own = self.state().page.as_ref().map(|(page, _)| page.clone());
        self.folder
            .iter()
            .try_for_each(|folder| folder.check_unheld(claims, own.as_ref(), &self.limits))
    }

    /// Records the present value of each claim's bits. They are restored in the reverse of this order.
    pub fn claim(&self, claims: Vec<Claim>) -> Result<()> {
        let (_turn, mut state) = self.take_turn()?;
        self.record(&mut state, claims).map(drop)
    }

    /// Puts claims on record, under a guardian, and gives each with the present value of its bits.
    fn record(&self, state: &mut State, claims: Vec<Claim>) -> Result<Vec<Entry>> {
        if let Some(folder) = &self.folder {
            // What a dead process left must not be taken for the old value.
            self.history.add(
                &folder
                    .recover(Recovery::Abandoned, &*self.registers, &self.limits)?
                    .changes(),
            );
            let page = state
                .page
                .as_ref()
                .map_or_else(|| folder.new_page(), |(page, _)| page.clone());
            folder.check_unheld(&claims, Some(&page), &self.limits)?;
            if self.is_guarded && !state.guardian.as_mut().is_some_and(Guardian::is_alive) {
                let no_guardian =
                    Error::doing("start the guardian, without which no register is changed");
                state.guardian = Some(Guardian::start(&page.name()).map_err(no_guardian)?);
            }
            if state.page.is_none() {
                state.page = Some((page.clone(), page.lock().map_err(no_journal(&folder.0))?));
            }
        }
        let mut entries = state.entries.clone();
        let mut found = Vec::new();
        for claim in claims {
            let mut entry = Entry { claim, old: 0 };
            self.limits.check(&entry).map_err(Obstacle::without_fix)?;
            let (_, value) = entry
                .claim
                .read(&*self.registers)
                .map_err(|error| Error::doing(format_args!("read {}", entry.claim))(error))?;
            entry.old = value & entry.claim.mask;
            match entries[..state.entries.len()]
                .iter_mut()
                .find(|known| known.claim.has_same_bits(&entry.claim))
            {
                Some(known) => known.claim.absorb(entry.claim.clone()),
                None => entries.push(entry.clone()),
            }
            found.push(entry);
        }
        state.save(entries).map(|()| found)
    }

    /// Changes claimed bits of a register.
    pub fn write(
        &self,
        cpu: CpuId,
        register: Register,
        mask: u64,
        value: u64,
    ) -> std::io::Result<()> {
        let state = self.state();
        if state.is_closed || state.entries.is_empty() {
            return Err(std::io::Error::other(
                "the journal has no claim on the register",
            ));
        }
        if mask == u64::MAX {
            return self.registers.write(cpu, register, value);
        }
        let current = self.registers.read(cpu, register)?;
        let wanted = current & !mask | value & mask;
        if wanted == current {
            Ok(())
        } else {
            self.registers.write(cpu, register, wanted)
        }
    }

    /// Gives each claim's bits the last of its values, and reads them back. A failure undoes the rest.
    pub fn change(&self, claims: Vec<Claim>) -> Result<()> {
        let (_turn, mut state) = self.take_turn()?;
        let earlier = state.entries.clone();
        let mut found = self.record(&mut state, claims)?;
        let failure = found.iter().find_map(|Entry { claim, .. }| {
            let error = claim.put(&*self.registers, *claim.ours.last()?).err()?;
            Some(Error::doing(format_args!(
                "set {claim}, so nothing is changed"
            ))(error))
        });
        let Some(failure) = failure else {
            let changed = found
                .iter()
                .filter_map(|entry| entry.change().map(|change| (change, &entry.claim.cpus)));
            self.history.add(&entry::changes(changed));
            return Ok(());
        };
        let mut undone = Outcome::default();
        undone.restore(&mut found, &*self.registers, |_| true);
        undone
            .check()
            .and_then(|()| state.save(earlier))
            .and(Err(failure))
    }

    /// The controls that this process has changed and will put back.
    pub fn own_changes(&self) -> Vec<ControlChange> {
        entry::in_force(&self.state().entries)
    }

    /// Hands this process's controls over to the user: only [`Recovery::Everything`] puts them back.
    pub fn keep_controls(&self) -> Result<()> {
        let (_turn, mut state) = self.take_turn()?;
        let (controls, rest): (Vec<_>, _) = state
            .entries
            .iter()
            .cloned()
            .partition(|entry| entry.claim.is_control());
        if let Some(page) = self.folder.as_ref().map(Folder::kept) {
            let mut kept = page.read(&self.limits).map_err(Obstacle::without_fix)?;
            controls
                .into_iter()
                .for_each(|entry| entry::merge(&mut kept, entry));
            kept.retain(|entry| entry.change().is_some());
            page.replace(&kept)?;
        }
        state.save(rest)
    }

    /// Puts back this process's controls.
    pub fn release_controls(&self) -> Result<()> {
        self.state().restore(Claim::is_control)?.check()
    }

    /// Puts back the counters. A CPU that is offline waits for a later call.
    pub fn release_counters(&self) -> Result<()> {
        let mut outcome = self.state().restore(|claim| !claim.is_control())?;
        outcome.failures.retain(|failure| !failure.is_offline);
        outcome.check()
    }

    /// Puts everything back, and refuses all later writes.
    pub fn close(&self) -> Result<()> {
        if !std::thread::panicking() {
            return self.state().close();
        }
        // A thread that panics may hold the lock itself. Then the guardian does this once we are gone.
        for _ in 0..200 {
            match self.state.try_lock() {
                Ok(mut state) => return state.close(),
                Err(TryLockError::Poisoned(state)) => return state.into_inner().close(),
                Err(TryLockError::WouldBlock) => {
                    std::thread::sleep(std::time::Duration::from_millis(10))
                }
            }
        }
        Ok(())
    }
}
