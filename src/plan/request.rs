//! What the user asks for.

use pmctop_catalog::numbers::NumberList;
use serde::{Deserialize, Serialize};

use crate::machine::{Cpu, Machine};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Request {
    pub selection: Selection,
    pub target: Target,
}

/// What to show. With nothing chosen, that is `overview`, or `system` where there are no counters.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    pub view: Option<String>,
    pub metrics: Vec<String>,
    /// Lists, as `-e` takes them.
    pub events: Vec<String>,
}

impl Selection {
    pub fn view(name: &str) -> Self {
        Self { view: Some(name.to_owned()), ..Self::default() }
    }
}

/// Whose events to count.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    #[default]
    Machine,
    Cpus(NumberList),
    /// A thread, wherever it runs; id 0 is the one that starts the source.
    Thread {
        id: u32,
        with_children: bool,
        from_exec: bool,
    },
}

impl Target {
    /// A command that is yet to be started, with its children. The launcher fills in its id.
    pub const COMMAND: Self = Self::Thread { id: 0, with_children: true, from_exec: true };

    /// Whether this is some code, and not some hardware.
    pub fn is_task(&self) -> bool {
        !matches!(self, Self::Machine | Self::Cpus(_))
    }

    pub fn includes(&self, cpu: &Cpu) -> bool {
        match self {
            Self::Cpus(list) => list.contains(cpu.id.0),
            _ => true,
        }
    }

    /// The CPUs that are counted, online or not.
    pub fn cpus<'a>(&'a self, machine: &'a Machine) -> impl Iterator<Item = &'a Cpu> + Clone {
        machine.cpus.iter().filter(|cpu| self.includes(cpu))
    }
}
