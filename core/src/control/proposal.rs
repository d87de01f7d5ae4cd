//! A change worked out and put into words, for the user to confirm before anything is written.

use std::collections::HashSet;

use pmctop_catalog::numbers::NumberList;

use super::{Control, Controls, Form, Place, Value, by_cpus};
use crate::journal::{Claim, Purpose};
use crate::machine::{Cpu, SharedBy, domain};
use crate::{Error, Result};

/// A value for a control.
#[derive(Clone, Debug)]
pub struct Setting {
    pub control: Control,
    pub value: Value,
}

/// Settings for some CPUs, which [`Controls::apply`] can make.
#[derive(Clone, Debug)]
pub struct Proposal {
    /// What would happen: the CPUs, who else is affected, and each register's old and new value.
    pub lines: Vec<String>,
    /// The controls in it that their vendor does not document.
    pub undocumented: Vec<String>,
    settings: Vec<Setting>,
    cpus: Option<NumberList>,
}

/// One control on one CPU, and what its registers hold now.
struct Target<'a> {
    cpu: &'a Cpu,
    place: &'a Place,
    words: Vec<u64>,
}

impl Target<'_> {
    fn claims(&self, Setting { control, value }: &Setting) -> impl Iterator<Item = Claim> {
        let was = Value::decode(self.place.form, &self.words).to_string();
        let purpose = Purpose::Control {
            name: control.name.clone(),
            was,
            now: value.to_string(),
        };
        self.place
            .bits()
            .enumerate()
            .map(move |(nth, (register, mask))| Claim {
                purpose: purpose.clone(),
                // Each CPU is written, which is right whether or not it shares the register.
                cpus: [self.cpu.id.0].into_iter().collect(),
                register,
                mask,
                ours: vec![value.encode(self.place.form, nth)],
                unless: Vec::new(),
            })
    }

    fn describe(&self, value: &Value) -> String {
        let register = self.place.register;
        let old = Value::decode(self.place.form, &self.words);
        match (self.place.form, &self.words[..]) {
            (Form::Switch { bit, .. }, &[word]) => {
                let new = word & !(1 << bit) | value.encode(self.place.form, 0);
                let meaning = if new == word {
                    format!("already {value}")
                } else {
                    format!("{old} -> {value}")
                };
                format!("register {register:#x} bit {bit}: {word:#x} -> {new:#x} ({meaning})")
            }
            (_, words) => format!(
                "registers {register:#x}-{:#x}: {old} -> {value}",
                register as usize + words.len() - 1
            ),
        }
    }
}

/// The numbers of these CPUs; `None` if there are none.
fn ids<'a>(cpus: impl Iterator<Item = &'a Cpu>) -> Option<NumberList> {
    let list: NumberList = cpus.map(|cpu| cpu.id.0).collect();
    list.first().is_some().then_some(list)
}

/// With no list, every CPU is chosen.
fn is_chosen(cpu: &Cpu, chosen: Option<&NumberList>) -> bool {
    chosen.is_none_or(|list| list.contains(cpu.id.0))
}

impl Controls {
    /// The chosen CPUs that have the control, and those that share it with them.
    fn targets<'a>(
        &'a self,
        control: &'a Control,
        chosen: Option<&NumberList>,
    ) -> Result<Vec<Target<'a>>> {
        let picked = self
            .holders(control)
            .filter(|(cpu, _)| is_chosen(cpu, chosen));
        let domains: HashSet<_> = picked
            .map(|(cpu, place)| domain(cpu, place.scope))
            .collect();
        let mut targets = Vec::new();
        for (cpu, place) in self.holders(control) {
            if domains.contains(&domain(cpu, place.scope))
                && let Some(words) = self.read(cpu, place)?
            {
                targets.push(Target { cpu, place, words });
            }
        }
        if targets.is_empty() {
            let holders = ids(self.holders(control).map(|(cpu, _)| cpu)).unwrap_or_default();
            return Err(Error::Usage(format!(
                "none of those CPUs is online and has {}; CPU {holders} has it",
                control.name
            )));
        }
        Ok(targets)
    }

    fn claims(&self, settings: &[Setting], cpus: Option<&NumberList>) -> Result<Vec<Claim>> {
        let mut claims = Vec::new();
        for setting in settings {
            for target in self.targets(&setting.control, cpus)? {
                claims.extend(target.claims(setting));
            }
        }
        Ok(claims)
    }

    /// Works out a change on some CPUs, or on all. It fails for whatever is known to stand in the way.
    pub fn propose(&self, settings: Vec<Setting>, cpus: Option<NumberList>) -> Result<Proposal> {
        let mut names = HashSet::new();
        for Setting { control, .. } in &settings {
            if !names.insert(&control.name) {
                return Err(Error::Usage(format!("{} is named twice", control.name)));
            }
        }
        if let Some(list) = &cpus {
            self.host.machine.check_cpus(list)?;
        }
        for setting in &settings {
            self.check_not_overridden(setting)?;
        }
        let journal = self.host.journal()?;
        journal.check_unheld(&self.claims(&settings, cpus.as_ref())?)?;
        let mut lines = Vec::new();
        let mut undocumented = Vec::new();
        for setting in &settings {
            lines.extend(self.describe(setting, cpus.as_ref())?);
            if setting.control.is_undocumented() {
                undocumented.push(setting.control.name.clone());
            }
        }
        Ok(Proposal {
            lines,
            undocumented,
            settings,
            cpus,
        })
    }

    /// One setting's part of [`Proposal::lines`].
    fn describe(&self, setting: &Setting, chosen: Option<&NumberList>) -> Result<Vec<String>> {
        let Setting { control, value } = setting;
        let targets = self.targets(control, chosen)?;
        let doubt = if control.is_undocumented() {
            ", UNDOCUMENTED"
        } else {
            ""
        };
        let title = &control.about.title;
        let mut lines = vec![format!("{}={value} ({title}{doubt})", control.name)];

        let changes = targets
            .iter()
            .map(|target| (target.describe(value), target.cpu.id.0));
        for (change, cpus) in by_cpus(changes) {
            lines.push(format!("  CPU {cpus}: {change}"));
        }

        let reached = targets.iter().map(|target| target.cpu);
        if let Some(others) = ids(reached.filter(|cpu| !is_chosen(cpu, chosen))) {
            let sharers = if control.place().scope == SharedBy::Core {
                "sibling threads share it"
            } else {
                "the whole package shares it"
            };
            lines.push(format!("  This affects CPU {others} too: {sharers}."));
        }

        let online = self.host.machine.online();
        let lacking = online
            .filter(|cpu| is_chosen(cpu, chosen) && control.place_on(cpu.core_type).is_none());
        if let Some(cpus) = ids(lacking) {
            lines.push(format!(
                "  CPU {cpus} has no such control, and is left alone."
            ));
        }
        Ok(lines)
    }

    /// Makes all of the change, or none of it.
    pub fn apply(&self, proposal: &Proposal) -> Result<()> {
        self.host
            .journal()?
            .change(self.claims(&proposal.settings, proposal.cpus.as_ref())?)
    }

    /// The first control of an applied change that no longer has its value, with the CPUs where it differs.
    pub fn find_tampering<'a>(
        &self,
        proposal: &'a Proposal,
    ) -> Result<Option<(&'a str, NumberList)>> {
        for Setting { control, value } in &proposal.settings {
            let targets = self.targets(control, proposal.cpus.as_ref())?;
            let changed = targets
                .iter()
                .filter(|target| Value::decode(target.place.form, &target.words) != *value);
            if let Some(cpus) = ids(changed.map(|target| target.cpu)) {
                return Ok(Some((&control.name, cpus)));
            }
        }
        Ok(None)
    }
}
