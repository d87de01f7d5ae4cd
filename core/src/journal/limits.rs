//! What a journal may name. A file never chooses a register: it can only pick among the built-in ones.

use std::collections::HashSet;

use pmctop_catalog::control::Control;
use pmctop_catalog::unit::Register;

use super::entry::{Claim, Entry, Purpose};

/// The registers and bits that pmctop writes on one machine.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    counting: HashSet<Register>,
    controls: HashSet<(String, Register, u64)>,
}

impl Limits {
    pub fn new(counting: impl IntoIterator<Item = Register>, controls: &[Control]) -> Self {
        let mut limits = Self {
            counting: counting.into_iter().collect(),
            controls: HashSet::new(),
        };
        for control in controls {
            for place in control.places.iter().flatten() {
                for (register, mask) in place.bits() {
                    limits
                        .controls
                        .insert((control.name.clone(), register, mask));
                }
            }
        }
        limits
    }

    pub(super) fn check(&self, Entry { claim, old }: &Entry) -> Result<(), String> {
        let Claim { register, mask, .. } = *claim;
        let is_known = match &claim.purpose {
            Purpose::Counting => self.counting.contains(&register),
            Purpose::Control { name, .. } => {
                self.controls.contains(&(name.clone(), register, mask))
            }
        };
        if !is_known {
            return Err(format!(
                "pmctop does not write bits {mask:#x} of register {register:#x} on this CPU"
            ));
        }
        if claim.cpus.first().is_none()
            || claim.ours.iter().chain([old]).any(|bits| bits & !mask != 0)
        {
            return Err(format!(
                "an entry for register {register:#x} has no CPU, or bits outside its mask"
            ));
        }
        Ok(())
    }

    /// The entries of a journal's file, if all are within the limits.
    pub(super) fn parse(&self, bytes: &[u8]) -> Result<Vec<Entry>, String> {
        let entries: Vec<Entry> =
            serde_json::from_slice(bytes).map_err(|error| error.to_string())?;
        for entry in &entries {
            self.check(entry)?;
        }
        Ok(entries)
    }
}
