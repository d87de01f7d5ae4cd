//! The one way to write a register: its old value is on record first, and is put back.

mod store;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pmctop_catalog::numbers::NumberList;
use pmctop_catalog::unit::Register;
use pmctop_drivers::Obstacle;
use pmctop_drivers::registers::RegisterFile;
use serde::{Deserialize, Serialize};
use store::Store;

use crate::machine::CpuId;
use crate::{Error, Result};

/// Why some bits were changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Counting,
}

/// Some bits of one register that we may write.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    pub purpose: Purpose,
    /// The CPUs that reach this register. Any that is online can restore it.
    pub cpus: NumberList,
    pub register: Register,
    pub mask: u64,
    /// Every value that we may give the bits. With any other, they have a new owner and are left alone.
    pub ours: Vec<u64>,
    /// Enable bits, by register. If one is still set once ours are restored, a new owner needs this claim's bits.
    pub unless: Vec<(Register, u64)>,
}

impl Claim {
    fn overlaps(&self, other: &Self) -> bool {
        self.register == other.register
            && self.mask & other.mask != 0
            && self.cpus.iter().any(|cpu| other.cpus.contains(cpu))
    }

    /// The first of its CPUs that answers, and the register's value there.
    fn read(&self, registers: &dyn RegisterFile) -> std::io::Result<(CpuId, u64)> {
        let mut answers = self
            .cpus
            .iter()
            .map(|cpu| registers.read(CpuId(cpu), self.register).map(|value| (CpuId(cpu), value)));
        let first = answers.next().unwrap_or(Err(std::io::ErrorKind::NotFound.into()));
        first.or_else(|error| answers.find(Result::is_ok).unwrap_or(Err(error)))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    claim: Claim,
    old: u64,
}

impl Entry {
    fn restore(&self, registers: &dyn RegisterFile) -> std::io::Result<()> {
        let Self { claim, old } = self;
        let (cpu, current) = claim.read(registers)?;
        let is_needed =
            |&(register, enable)| registers.read(cpu, register).is_ok_and(|value| value & enable != 0);
        if current & claim.mask == *old
            || !claim.ours.contains(&(current & claim.mask))
            || claim.unless.iter().any(is_needed)
        {
            return Ok(());
        }
        registers.write(cpu, claim.register, current & !claim.mask | old)?;
        match registers.read(cpu, claim.register)? & claim.mask == *old {
            true => Ok(()),
            false => Err(std::io::Error::other("the register did not keep the value")),
        }
    }
}

/// Restores the chosen entries, the latest first. Those that fail stay, and are described.
fn restore(
    entries: &mut Vec<Entry>,
    registers: &dyn RegisterFile,
    chosen: impl Fn(&Entry) -> bool,
) -> Vec<Failure> {
    let mut failures = Vec::new();
    entries.reverse();
    entries.retain(|entry| {
        let Some(error) = chosen(entry).then(|| entry.restore(registers).err()) else { return true };
        let Entry { claim: Claim { register, cpus, mask, .. }, old } = entry;
        failures.extend(error.as_ref().map(|error| Failure {
            is_offline: error.kind() == std::io::ErrorKind::NotFound,
            text: format!("bits {mask:#x} of register {register:#x} on CPU {cpus} to {old:#x}: {error}"),
        }));
        error.is_some()
    });
    entries.reverse();
    failures
}

struct Failure {
    is_offline: bool,
    text: String,
}

fn report(failures: impl IntoIterator<Item = Failure>) -> Result<()> {
    let mut failures = failures.into_iter();
    let Some(first) = failures.next() else { return Ok(()) };
    Err(Error::NotRestored(match failures.count() {
        0 => first.text,
        more => format!("{}, and {more} more", first.text),
    }))
}

/// A process's journal. Clones share it, so that a signal's thread can restore while another samples.
#[derive(Clone)]
pub struct Journal {
    registers: Arc<dyn RegisterFile>,
    state: Arc<Mutex<State>>,
}

struct State {
    registers: Arc<dyn RegisterFile>,
    /// Absent for simulated registers.
    store: Option<Store>,
    entries: Vec<Entry>,
    /// The process is ending, so nothing more may be written.
    is_closed: bool,
}

impl State {
    fn save(&mut self) -> Result<()> {
        self.store.as_mut().map_or(Ok(()), |store| store.save(&self.entries))
    }

    fn restore(&mut self, chosen: impl Fn(&Entry) -> bool) -> Result<Vec<Failure>> {
        let before = self.entries.len();
        let failures = restore(&mut self.entries, &*self.registers, chosen);
        if self.entries.len() < before { self.save().map(|()| failures) } else { Ok(failures) }
    }
}

impl Drop for State {
    fn drop(&mut self) {
        // What fails here stays on record for the next start.
        let _ = self.restore(|_| true);
    }
}

impl Journal {
    /// A journal in `folder`. First puts back whatever a pmctop that died left changed.
    pub fn open(folder: &std::path::Path, registers: Arc<dyn RegisterFile>) -> Result<Self> {
        let store = Store::new(folder);
        let mut failures = Vec::new();
        store.visit_abandoned(|entries| failures.extend(restore(entries, &*registers, |_| true)))?;
        report(failures.into_iter().filter(|failure| !failure.is_offline))?;
        Ok(Self::with(Some(store), registers))
    }

    /// A journal for registers that end with the process.
    pub fn in_memory(registers: Arc<dyn RegisterFile>) -> Self {
        Self::with(None, registers)
    }

    fn with(store: Option<Store>, registers: Arc<dyn RegisterFile>) -> Self {
        let state = State { registers: registers.clone(), store, entries: Vec::new(), is_closed: false };
        Self { registers, state: Arc::new(Mutex::new(state)) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn read(&self, cpu: CpuId, register: Register) -> std::io::Result<u64> {
        self.registers.read(cpu, register)
    }

    /// Refuses claims on bits that another pmctop holds.
    pub fn check_unheld(&self, claims: &[Claim]) -> Result<(), Obstacle> {
        self.state().store.as_ref().map_or(Ok(()), |store| store.check_unheld(claims))
    }

    /// Records the present value of each claim's bits. They are restored in the reverse of this order.
    pub fn claim(&self, claims: Vec<Claim>) -> Result<()> {
        let mut state = self.state();
        let _no_other_claims = state.store.as_ref().map(Store::lock_folder).transpose()?;
        state.store.as_ref().map_or(Ok(()), |store| store.check_unheld(&claims))?;
        let earlier = state.entries.len();
        for claim in claims {
            let is_same = |entry: &&mut Entry| entry.claim.mask == claim.mask && entry.claim.overlaps(&claim);
            match state.entries[..earlier].iter_mut().find(is_same) {
                Some(entry) => entry.claim.ours.extend(claim.ours),
                None => {
                    let action = format!("read register {:#x} on CPU {}", claim.register, claim.cpus);
                    let (_, value) = claim.read(&*self.registers).map_err(Error::doing(action))?;
                    state.entries.push(Entry { old: value & claim.mask, claim });
                }
            }
        }
        state.save()
    }

    /// Changes claimed bits of a register.
    pub fn write(&self, cpu: CpuId, register: Register, mask: u64, value: u64) -> std::io::Result<()> {
        let state = self.state();
        if state.is_closed || state.entries.is_empty() {
            return Err(std::io::Error::other("the journal has no claim on the register"));
        }
        if mask == u64::MAX {
            return self.registers.write(cpu, register, value);
        }
        let current = self.registers.read(cpu, register)?;
        let wanted = current & !mask | value & mask;
        if wanted == current { Ok(()) } else { self.registers.write(cpu, register, wanted) }
    }

    /// Puts back what was changed for one purpose. A CPU that is offline waits for a later call.
    pub fn release(&self, purpose: &Purpose) -> Result<()> {
        let failures = self.state().restore(|entry| entry.claim.purpose == *purpose)?;
        report(failures.into_iter().filter(|failure| !failure.is_offline))
    }

    /// Puts everything back, and refuses all later writes.
    pub fn close(&self) -> Result<()> {
        let mut state = self.state();
        state.is_closed = true;
        report(state.restore(|_| true)?)
    }
}
