//! What a journal holds, and how one entry is put back.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::time::SystemTime;

use pmctop_catalog::numbers::NumberList;
use pmctop_catalog::unit::Register;
use pmctop_drivers::registers::RegisterFile;
use serde::{Deserialize, Serialize};

use crate::machine::CpuId;
use crate::sample::ControlChange;
use crate::{Error, Result};

/// Why some bits were changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Purpose {
    Counting,
    /// `was` and `now` are the control's values as users read them. They are never written.
    Control {
        name: String,
        was: String,
        now: String,
    },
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
    /// Other registers, each with its enable bits. If one of those is still set when this claim's turn to go
    /// back comes, another program has started counting and needs these bits, so they are left alone.
    pub unless: Vec<(Register, u64)>,
}

impl Claim {
    pub fn is_control(&self) -> bool {
        self.purpose != Purpose::Counting
    }

    /// A control holds its whole register, since two processes that each change a bit can undo one another.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.register == other.register
            && (self.mask & other.mask != 0 || self.is_control())
            && self.cpus.iter().any(|cpu| other.cpus.contains(cpu))
    }

    pub(super) fn has_same_bits(&self, other: &Self) -> bool {
        self.mask == other.mask && self.overlaps(other)
    }

    /// Takes in a later claim on the same bits.
    pub(super) fn absorb(&mut self, later: Self) {
        self.ours.extend(later.ours);
        self.ours.sort_unstable();
        self.ours.dedup();
        if let (Purpose::Control { now, .. }, Purpose::Control { now: later, .. }) =
            (&mut self.purpose, later.purpose)
        {
            *now = later;
        }
    }

    /// The first of its CPUs that answers, and the register's value there.
    pub(super) fn read(&self, registers: &dyn RegisterFile) -> io::Result<(CpuId, u64)> {
        let mut first_error = None;
        for cpu in self.cpus.iter().map(CpuId) {
            match registers.read(cpu, self.register) {
                Ok(value) => return Ok((cpu, value)),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        Err(first_error.unwrap_or(io::ErrorKind::NotFound.into()))
    }

    /// Gives its bits a value, and reads them back.
    pub(super) fn put(&self, registers: &dyn RegisterFile, bits: u64) -> io::Result<()> {
        let (cpu, current) = self.read(registers)?;
        if current & self.mask == bits {
            return Ok(());
        }
        registers.write(cpu, self.register, current & !self.mask | bits)?;
        if registers.read(cpu, self.register)? & self.mask != bits {
            return Err(io::Error::other("the register did not keep the value"));
        }
        Ok(())
    }
}

impl std::fmt::Display for Claim {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self {
            register,
            cpus,
            mask,
            ..
        } = self;
        if let Purpose::Control { name, .. } = &self.purpose {
            write!(f, "{name}, ")?;
        }
        write!(f, "bits {mask:#x} of register {register:#x} on CPU {cpus}")
    }
}

/// A claim, with the value that its bits go back to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Entry {
    pub claim: Claim,
    pub old: u64,
}

impl Entry {
    fn restore(&self, registers: &dyn RegisterFile) -> io::Result<()> {
        let Self { claim, old } = self;
        let (cpu, current) = claim.read(registers)?;
        let is_needed = |&(register, enable)| {
            registers
                .read(cpu, register)
                .is_ok_and(|value| value & enable != 0)
        };
        let is_ours = current & claim.mask != *old && claim.ours.contains(&(current & claim.mask));
        if is_ours && !claim.unless.iter().any(is_needed) {
            claim.put(registers, *old)
        } else {
            Ok(())
        }
    }

    /// `None` unless this gives a control a value that it did not have.
    pub fn change(&self) -> Option<Change<'_>> {
        match &self.claim.purpose {
            Purpose::Control { name, was, now } if was != now => Some(Change {
                control: name,
                was,
                now,
                cpus: &self.claim.cpus,
            }),
            _ => None,
        }
    }
}

/// What one entry does to a control.
pub(super) struct Change<'a> {
    control: &'a str,
    was: &'a str,
    now: &'a str,
    cpus: &'a NumberList,
}

impl Change<'_> {
    fn reversed(self) -> Self {
        Self {
            was: self.now,
            now: self.was,
            ..self
        }
    }
}

pub(super) struct Failure {
    pub is_offline: bool,
    pub text: String,
}

/// How some restoring went.
#[derive(Default)]
pub(super) struct Outcome {
    pub restored: Vec<Entry>,
    pub failures: Vec<Failure>,
}

impl Outcome {
    /// Restores the chosen entries, the latest first. Those that fail stay.
    pub fn restore(
        &mut self,
        entries: &mut Vec<Entry>,
        registers: &dyn RegisterFile,
        chosen: impl Fn(&Claim) -> bool,
    ) {
        for entry in std::mem::take(entries).into_iter().rev() {
            if !chosen(&entry.claim) {
                entries.push(entry);
                continue;
            }
            match entry.restore(registers) {
                Ok(()) => self.restored.push(entry),
                Err(error) => {
                    let text = format!("{} to {:#x}: {error}", entry.claim, entry.old);
                    self.failures.push(Failure {
                        is_offline: error.kind() == io::ErrorKind::NotFound,
                        text,
                    });
                    entries.push(entry);
                }
            }
        }
        entries.reverse();
    }

    /// The controls that went back.
    pub fn changes(&self) -> Vec<ControlChange> {
        let changes = self.restored.iter().filter_map(Entry::change);
        dated_now(changes.map(Change::reversed))
    }

    pub fn check(&self) -> Result<()> {
        match &self.failures[..] {
            [] => Ok(()),
            [only] => Err(Error::NotRestored(only.text.clone())),
            [first, more @ ..] => Err(Error::NotRestored(format!(
                "{}, and {} more",
                first.text,
                more.len()
            ))),
        }
    }
}

/// Joins the changes that differ only in their CPUs, and gives them the present time.
pub(super) fn dated_now<'a>(changes: impl Iterator<Item = Change<'a>>) -> Vec<ControlChange> {
    let mut grouped: BTreeMap<_, BTreeSet<u32>> = BTreeMap::new();
    for change in changes {
        let key = (change.control, change.was, change.now);
        grouped.entry(key).or_default().extend(change.cpus.iter());
    }
    let unix_nanos = SystemTime::UNIX_EPOCH
        .elapsed()
        .map_or(0, |time| time.as_nanos() as i64);
    grouped
        .into_iter()
        .map(|((control, was, now), cpus)| ControlChange {
            unix_nanos,
            control: control.to_owned(),
            value: now.to_owned(),
            was: Some(was.to_owned()),
            cpus: cpus.into_iter().collect(),
        })
        .collect()
}

/// The controls that these entries have changed. A later entry outranks an earlier one on the same bits.
pub(super) fn in_force(entries: &[Entry]) -> Vec<ControlChange> {
    let mut merged: Vec<Entry> = Vec::new();
    for entry in entries {
        if entry.claim.is_control() {
            merge(&mut merged, entry.clone());
        }
    }
    dated_now(merged.iter().filter_map(Entry::change))
}

/// Adds an entry. Where its bits have one already, that one's old value stands.
pub(super) fn merge(entries: &mut Vec<Entry>, later: Entry) {
    match entries
        .iter_mut()
        .find(|entry| entry.claim.has_same_bits(&later.claim))
    {
        Some(entry) => entry.claim.absorb(later.claim),
        None => entries.push(later),
    }
}
