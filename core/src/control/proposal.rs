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

fn ids<'a>(cpus: impl Iterator<Item = &'a Cpu>) -> Option<NumberList> {
    Some(cpus.map(|cpu| cpu.id.0).collect::<NumberList>()).filter(|list| list.first().is_some())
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
            .filter(|(cpu, _)| chosen.is_none_or(|list| list.contains(cpu.id.0)));
        let domains: HashSet<_> = picked
            .map(|(cpu, place)| domain(cpu, place.scope))
            .collect();
        let mut targets = Vec::new();
        for (cpu, place) in self
            .holders(control)
            .filter(|(cpu, place)| domains.contains(&domain(cpu, place.scope)))
        {
            targets.extend(
                self.read(cpu, place)?
                    .map(|words| Target { cpu, place, words }),
            );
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
            self.targets(&setting.control, cpus)?
                .iter()
                .for_each(|target| claims.extend(target.claims(setting)));
        }
        Ok(claims)
    }

    /// Works out a change on some CPUs, or on all. It fails for whatever is known to stand in the way.
    pub fn propose(&self, settings: Vec<Setting>, cpus: Option<NumberList>) -> Result<Proposal> {
        let machine = &self.host.machine;
        let mut names = HashSet::new();
        if let Some(again) = settings
            .iter()
            .find(|setting| !names.insert(&setting.control.name))
        {
            return Err(Error::Usage(format!(
                "{} is named twice",
                again.control.name
            )));
        }
        cpus.iter().try_for_each(|list| machine.check_cpus(list))?;
        for setting in &settings {
            self.check_not_overridden(setting)?;
        }
        self.host
            .journal()?
            .check_unheld(&self.claims(&settings, cpus.as_ref())?)?;
        let is_chosen = |cpu: &&Cpu| cpus.as_ref().is_none_or(|list| list.contains(cpu.id.0));
        let mut lines = Vec::new();
        for Setting { control, value } in &settings {
            let targets = self.targets(control, cpus.as_ref())?;
            let doubt = if control.is_undocumented() {
                ", UNDOCUMENTED"
            } else {
                ""
            };
            lines.push(format!(
                "{}={value} ({}{doubt})",
                control.name, control.about.title
            ));
            let groups = by_cpus(
                targets
                    .iter()
                    .map(|target| (target.describe(value), target.cpu.id.0)),
            );
            lines.extend(
                groups
                    .iter()
                    .map(|(change, cpus)| format!("  CPU {cpus}: {change}")),
            );
            if let Some(others) = ids(targets
                .iter()
                .map(|target| target.cpu)
                .filter(|cpu| !is_chosen(cpu)))
            {
                let sharers = if control.place().scope == SharedBy::Core {
                    "sibling threads share it"
                } else {
                    "the whole package shares it"
                };
                lines.push(format!("  This affects CPU {others} too: {sharers}."));
            }
            let lacks = |cpu: &&Cpu| {
                control
                    .places
                    .get(cpu.core_type)
                    .is_none_or(Option::is_none)
            };
            let lacking = ids(machine.online().filter(is_chosen).filter(lacks));
            lines.extend(
                lacking.map(|lacking| {
                    format!("  CPU {lacking} has no such control, and is left alone.")
                }),
            );
        }
        let doubtful = settings
            .iter()
            .filter(|setting| setting.control.is_undocumented());
        let undocumented = doubtful
            .map(|setting| setting.control.name.clone())
            .collect();
        Ok(Proposal {
            lines,
            undocumented,
            settings,
            cpus,
        })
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
