//! The one way to write a register: its old value is on record first, and is put back.
//!
//! A caller first makes a [`Claim`] on some bits. The journal notes their old value as an `entry`, and
//! `store` saves the entries in a file of this process. Only then may the bits be written. They go back
//! when the journal closes. If the process is killed, its `guardian` or the next pmctop puts them back
//! from the file, through `recovery`. `limits` says which bits a file may name, and `history` tells every
//! pmctop when a control changed. `groups` does the like for resctrl's groups, which need no register.

mod entry;
mod groups;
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
pub(crate) use groups::GroupJournal;
pub use groups::recover_groups;
use guardian::Guardian;
pub use guardian::{GUARDIAN_COMMAND, is_of_groups, wait_for_guarded};
pub use history::History;
pub use limits::Limits;
use pmctop_catalog::unit::Register;
use pmctop_drivers::Obstacle;
use pmctop_drivers::registers::RegisterFile;
pub use recovery::{Recovered, Recovery, in_force};
use store::{Folder, JournalFile, no_journal};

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
    /// Present from the first claim on.
    own: Option<OwnFile>,
    guardian: Option<Guardian>,
    /// The process is ending, so nothing more may be written.
    is_closed: bool,
}

/// This process's journal on disk.
struct OwnFile {
    file: JournalFile,
    /// While this is held, other processes know that we are alive.
    _lock: File,
}

impl State {
    /// Takes new entries, once they are on disk.
    fn save(&mut self, entries: Vec<Entry>) -> Result<()> {
        if let Some(own) = &self.own {
            own.file.replace(&entries)?;
        }
        self.entries = entries;
        Ok(())
    }

    fn restore(&mut self, chosen: impl Fn(&Claim) -> bool) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        outcome.restore(&mut self.entries, &*self.registers, chosen);
        self.history.add(&outcome.changes());
        if !outcome.restored.is_empty() {
            let saved = self.save(self.entries.clone());
            // A register that did not go back is worse news than a file that was not saved.
            if outcome.failures.is_empty() {
                saved?;
            }
        }
        Ok(outcome)
    }

    fn close(&mut self) -> Result<()> {
        if self.is_closed {
            return Ok(());
        }
        self.is_closed = true;
        let outcome = self.restore(|_| true);
        if let Some(own) = self.own.take() {
            own.file.remove_lock();
        }
        // What failed here stays on record for the next start.
        if let Some(guardian) = self.guardian.take() {
            guardian.dismiss();
        }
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
            own: None,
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
    pub(crate) fn guarded(self, is_guarded: bool) -> Self {
        Self { is_guarded, ..self }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Locks the folder against other processes, and then our state. In the other order, a thread that
    /// closes the journal could be kept waiting by another process.
    fn lock_for_change(&self) -> Result<(Option<File>, MutexGuard<'_, State>)> {
        let folder_lock = self.folder.as_ref().map(Folder::lock).transpose()?;
        let state = self.state();
        if state.is_closed {
            Err(Obstacle::without_fix("pmctop is ending").into())
        } else {
            Ok((folder_lock, state))
        }
    }

    pub fn read(&self, cpu: CpuId, register: Register) -> std::io::Result<u64> {
        self.registers.read(cpu, register)
    }

    /// Refuses claims on bits that another pmctop holds.
    pub(crate) fn check_unheld(&self, claims: &[Claim]) -> Result<(), Obstacle> {
        let Some(folder) = &self.folder else {
            return Ok(());
        };
        let own = self.state().own.as_ref().map(|own| own.file.clone());
        folder.check_unheld(claims, own.as_ref(), &self.limits)
    }

    /// Records the present value of each claim's bits. They are restored in the reverse of this order.
    pub fn claim(&self, claims: Vec<Claim>) -> Result<()> {
        let (_folder_lock, mut state) = self.lock_for_change()?;
        self.record(&mut state, claims).map(drop)
    }

    /// Puts claims on record, under a guardian, and gives each with the present value of its bits.
    fn record(&self, state: &mut State, claims: Vec<Claim>) -> Result<Vec<Entry>> {
        if let Some(folder) = &self.folder {
            self.prepare_folder(folder, state, &claims)?;
        }
        let mut entries = state.entries.clone();
        let mut found = Vec::new();
        for claim in claims {
            let entry = self.read_entry(claim)?;
            let mut earlier = entries[..state.entries.len()].iter_mut();
            match earlier.find(|known| known.claim.has_same_bits(&entry.claim)) {
                Some(known) => known.claim.absorb(entry.claim.clone()),
                None => entries.push(entry.clone()),
            }
            found.push(entry);
        }
        state.save(entries)?;
        Ok(found)
    }

    /// Makes sure that nobody else holds the claims' bits, and that we have a guardian and a file.
    fn prepare_folder(&self, folder: &Folder, state: &mut State, claims: &[Claim]) -> Result<()> {
        // What a dead process left must not be taken for the old value.
        let recovered = folder.recover(Recovery::Abandoned, &*self.registers, &self.limits)?;
        self.history.add(&recovered.changes());
        let file = match &state.own {
            Some(own) => own.file.clone(),
            None => folder.new_file(),
        };
        folder.check_unheld(claims, Some(&file), &self.limits)?;
        if self.is_guarded && !state.guardian.as_mut().is_some_and(Guardian::is_alive) {
            let no_guardian =
                Error::doing("start the guardian, without which no register is changed");
            state.guardian = Some(Guardian::start(&file.name()).map_err(no_guardian)?);
        }
        if state.own.is_none() {
            let lock = file.lock().map_err(no_journal(&folder.0))?;
            state.own = Some(OwnFile { file, _lock: lock });
        }
        Ok(())
    }

    /// The claim with the present value of its bits, if it is within the limits.
    fn read_entry(&self, claim: Claim) -> Result<Entry> {
        let mut entry = Entry { claim, old: 0 };
        self.limits.check(&entry).map_err(Obstacle::without_fix)?;
        let claim = &entry.claim;
        let (_, value) = claim
            .read(&*self.registers)
            .map_err(|error| Error::doing(format_args!("read {claim}"))(error))?;
        entry.old = value & claim.mask;
        Ok(entry)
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
        let (_folder_lock, mut state) = self.lock_for_change()?;
        let earlier = state.entries.clone();
        let mut found = self.record(&mut state, claims)?;
        if let Err(failure) = self.put_all(&found) {
            let mut undone = Outcome::default();
            undone.restore(&mut found, &*self.registers, |_| true);
            undone.check()?;
            state.save(earlier)?;
            return Err(failure);
        }
        let changes = found.iter().filter_map(Entry::change);
        self.history.add(&entry::dated_now(changes));
        Ok(())
    }

    /// Writes each claim's last value, and stops at the first failure.
    fn put_all(&self, entries: &[Entry]) -> Result<()> {
        for Entry { claim, .. } in entries {
            if let Some(&bits) = claim.ours.last()
                && let Err(error) = claim.put(&*self.registers, bits)
            {
                let action = format!("set {claim}, so nothing is changed");
                return Err(Error::doing(action)(error));
            }
        }
        Ok(())
    }

    /// The controls that this process has changed and will put back.
    pub(crate) fn own_changes(&self) -> Vec<ControlChange> {
        entry::in_force(&self.state().entries)
    }

    /// Hands this process's controls over to the user: only [`Recovery::Everything`] puts them back.
    pub fn keep_controls(&self) -> Result<()> {
        let (_folder_lock, mut state) = self.lock_for_change()?;
        let (controls, rest): (Vec<_>, _) = state
            .entries
            .iter()
            .cloned()
            .partition(|entry| entry.claim.is_control());
        if let Some(file) = self.folder.as_ref().map(Folder::kept) {
            let mut kept = file.read(&self.limits).map_err(Obstacle::without_fix)?;
            for entry in controls {
                entry::merge(&mut kept, entry);
            }
            kept.retain(|entry| entry.change().is_some());
            file.replace(&kept)?;
        }
        state.save(rest)
    }

    /// Puts back this process's controls.
    pub fn release_controls(&self) -> Result<()> {
        self.state().restore(Claim::is_control)?.check()
    }

    /// Puts back the counters. A CPU that is offline waits for a later call.
    pub(crate) fn release_counters(&self) -> Result<()> {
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
