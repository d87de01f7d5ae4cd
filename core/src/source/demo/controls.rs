//! The simulated registers of controls, each shared as widely as the real one, and their effect on speed.

use std::collections::HashMap;

use pmctop_catalog::control::{Control, DemoEffect, Form, Place, Value};
use pmctop_catalog::unit::Register;

use crate::machine::{Cpu, Domain, Machine, domain};

pub(crate) struct Switches {
    controls: Vec<Control>,
    brand: Value,
    written: HashMap<(Domain, Register), u64>,
}

impl Switches {
    pub fn new(machine: &Machine) -> Self {
        let brand = Value::Text(machine.identity.brand.bytes().take(47).collect());
        Self {
            controls: crate::catalog::controls(machine),
            brand,
            written: HashMap::new(),
        }
    }

    fn places(&self, cpu: &Cpu) -> impl Iterator<Item = (&Control, Place)> {
        self.controls
            .iter()
            .filter_map(|control| Some((control, *control.place_on(cpu.core_type)?)))
    }

    fn place(&self, cpu: &Cpu, register: Register) -> Option<Place> {
        self.places(cpu)
            .map(|(_, place)| place)
            .find(|place| place.bits().any(|(known, _)| known == register))
    }

    /// `None` for a register that is not a control's.
    pub fn read(&self, cpu: &Cpu, register: Register) -> Option<u64> {
        let place = self.place(cpu, register)?;
        if let Some(&value) = self.written.get(&(domain(cpu, place.scope), register)) {
            return Some(value);
        }
        Some(match place.form {
            Form::Switch { .. } => place.demo_value,
            Form::Text { .. } => self
                .brand
                .encode(place.form, (register - place.register) as usize),
        })
    }

    /// Gives the CPUs that the write reached; `None` for a register that is not a control's.
    pub fn write<'a>(
        &mut self,
        machine: &'a Machine,
        cpu: &Cpu,
        register: Register,
        value: u64,
    ) -> Option<Vec<&'a Cpu>> {
        let scope = self.place(cpu, register)?.scope;
        self.written.insert((domain(cpu, scope), register), value);
        Some(machine.sharing(cpu, scope).collect())
    }

    /// What the controls that are off leave of a CPU's speed.
    pub fn effect(&self, cpu: &Cpu) -> DemoEffect {
        let mut effect = DemoEffect::default();
        for (control, place) in self.places(cpu) {
            let word = self.read(cpu, place.register);
            if Value::decode(place.form, word.as_slice()) == Value::Off {
                effect.ipc *= control.about.demo.ipc;
                effect.clock *= control.about.demo.clock;
            }
        }
        effect
    }
}
