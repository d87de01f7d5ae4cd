//! Reads and sets controls, such as prefetchers. Every change passes the journal.

mod proposal;

use std::sync::Arc;

use pmctop_catalog::control::Override;
pub use pmctop_catalog::control::{Control, Form, Place, Value};
use pmctop_catalog::name::{excerpt, same, suggestion};
use pmctop_catalog::numbers::NumberList;
use pmctop_drivers::Obstacle;
pub use proposal::{Proposal, Setting};

use crate::machine::Cpu;
use crate::source::Host;
use crate::{Error, Result};

/// The controls of one machine. An unknown model has none.
pub struct Controls {
    pub host: Arc<Host>,
    pub all: Vec<Control>,
}

/// What the hardware says of a control: each value that it has, and where.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct State(pub Vec<(Value, NumberList)>);

impl State {
    /// The value, or `mixed`.
    pub fn plain(&self) -> String {
        match &self.0[..] {
            [] => "offline".to_owned(),
            [(value, _)] => value.plain(),
            _ => "mixed".to_owned(),
        }
    }

    fn is_off_somewhere(&self) -> bool {
        self.0.iter().any(|(value, _)| *value == Value::Off)
    }
}

impl std::fmt::Display for State {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.plain())?;
        if self.0.len() > 1 {
            let parts: Vec<_> = self
                .0
                .iter()
                .map(|(value, cpus)| format!("{value} on CPU {cpus}"))
                .collect();
            write!(f, " ({})", parts.join("; "))?;
        }
        Ok(())
    }
}

/// Groups CPUs by some property, in the order first seen.
fn by_cpus<T: PartialEq>(items: impl IntoIterator<Item = (T, u32)>) -> Vec<(T, NumberList)> {
    let mut groups: Vec<(T, Vec<u32>)> = Vec::new();
    for (item, cpu) in items {
        match groups.iter_mut().find(|(known, _)| *known == item) {
            Some((_, cpus)) => cpus.push(cpu),
            None => groups.push((item, vec![cpu])),
        }
    }
    groups
        .into_iter()
        .map(|(item, cpus)| (item, cpus.into_iter().collect()))
        .collect()
}

impl Controls {
    pub fn new(host: Arc<Host>) -> Self {
        let mut controls = Self {
            all: Vec::new(),
            host,
        };
        controls.all = crate::catalog::controls(&controls.host.machine)
            .into_iter()
            .filter(|control| controls.exists(control))
            .collect();
        controls
    }

    /// CPUID hides some features while they are off. One that it denies exists only if it reads as off.
    fn exists(&self, control: &Control) -> bool {
        !control.place().is_denied
            || self
                .in_registers(control)
                .is_ok_and(|state| state.is_off_somewhere())
    }

    /// Why this machine has no controls, if it has none.
    pub fn check_any(&self) -> Result<(), Obstacle> {
        if !self.all.is_empty() {
            return Ok(());
        }
        let crate::machine::Identity { family, model, .. } = self.host.machine.identity;
        Err(Obstacle::without_fix(format!(
            "pmctop has no controls for this CPU (family {family:#x}, model {model:#x})"
        )))
    }

    pub fn find(&self, name: &str) -> Result<&Control> {
        self.check_any()?;
        self.all
            .iter()
            .find(|control| same(&control.name, name.trim()))
            .ok_or_else(|| {
                let names: Vec<_> = self.all.iter().map(|control| &*control.name).collect();
                let near = suggestion(name, names.iter().copied());
                Error::Usage(format!(
                    "this CPU has no control `{}`{near} (it has {})",
                    excerpt(name),
                    names.join(", ")
                ))
            })
    }

    /// Reads `NAME=VALUE`.
    pub fn setting(&self, text: &str) -> Result<Setting> {
        let Some((name, value)) = text.split_once('=') else {
            return Err(Error::Usage(format!(
                "`{}` has no value; write it as in l2-stream=off",
                excerpt(text)
            )));
        };
        let control = self.find(name)?.clone();
        Ok(Setting {
            value: Value::parse(&control, value).map_err(Error::Usage)?,
            control,
        })
    }

    /// The CPUs that have a control, each with its place.
    pub fn holders<'a>(
        &'a self,
        control: &'a Control,
    ) -> impl Iterator<Item = (&'a Cpu, &'a Place)> + Clone {
        self.host
            .machine
            .online()
            .filter_map(|cpu| Some((cpu, control.place_on(cpu.core_type)?)))
    }

    /// The whole registers that hold a control; `None` on a CPU that has gone offline.
    fn read(&self, cpu: &Cpu, place: &Place) -> Result<Option<Vec<u64>>> {
        let registers = self.host.registers()?;
        let words = place
            .bits()
            .map(|(register, _)| registers.read(cpu.id, register));
        match words.collect() {
            Ok(words) => Ok(Some(words)),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::doing(format_args!(
                "read register {:#x} on CPU {}",
                place.register, cpu.id
            ))(error)),
        }
    }

    /// The system's own switch that keeps a control off, if one does.
    fn overriding<'a>(&self, control: &'a Control) -> Option<&'a Override> {
        if self.host.simulation.is_some() {
            return None;
        }
        let mut switches = control.about.overridden_by.iter();
        switches.find(|switch| self.host.sysfs.value(&switch.file) == Some(switch.value))
    }

    /// Refuses to turn on a control whose register is not what keeps it off.
    fn check_not_overridden(&self, Setting { control, value }: &Setting) -> Result<()> {
        let Some(switch) = self.overriding(control) else {
            return Ok(());
        };
        // The kernel's file also mirrors the register, so it proves nothing while that says off.
        let registers = self.in_registers(control)?;
        if *value != Value::On || registers.is_off_somewhere() {
            return Ok(());
        }
        let file = &switch.file;
        let cause = format!(
            "the kernel keeps {} off, as /{file} is {}",
            control.name, switch.value
        );
        let opposite = u8::from(switch.value == 0);
        let fix = format!("run `echo {opposite} | sudo tee /{file}`");
        Err(Obstacle::new(cause, fix).into())
    }

    /// What is in effect on every CPU that has the control.
    pub fn state(&self, control: &Control) -> Result<State> {
        let state = self.in_registers(control)?;
        if self.overriding(control).is_none() {
            return Ok(state);
        }
        let cpus = self.holders(control).map(|(cpu, _)| (Value::Off, cpu.id.0));
        Ok(State(by_cpus(cpus)))
    }

    fn in_registers(&self, control: &Control) -> Result<State> {
        let mut values = Vec::new();
        for (cpu, place) in self.holders(control) {
            if let Some(words) = self.read(cpu, place)? {
                values.push((Value::decode(place.form, &words), cpu.id.0));
            }
        }
        Ok(State(by_cpus(values)))
    }
}
