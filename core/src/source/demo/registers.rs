//! The simulated register file. A counter follows the event that its select names.

use std::collections::HashMap;
use std::io;

use pmctop_catalog::family::CpuModel;
use pmctop_catalog::spec::Privilege;
use pmctop_catalog::unit::{ANY_THREAD, Pmu, Register, SLOTS, SharedBy};
use pmctop_drivers::registers::RegisterFile;

use super::rates::{Feed, Key, Progress};
use super::{Simulation, State};
use crate::machine::{Cpu, CpuId, Domain, Machine, domain};
use crate::plan::assign::Counter;
use crate::source::msr::{BoxRegisters, FIXED_CONTROL, PERF_METRICS};

/// The energy unit: 2^-14 joules, in bits 12:8.
const ENERGY_UNIT: u64 = 14;

#[derive(Clone, Copy)]
enum Role {
    Count,
    /// The select of a general counter.
    Select(u8),
    ReadOnlyMsrs,
    Constant(u64),
}

/// What is at one address.
#[derive(Clone, Copy)]
struct Address {
    /// An index into the family's units; `None` for the core's own.
    unit: Option<usize>,
    box_number: u32,
    role: Role,
}

/// What each address is, by core type.
pub struct Map(HashMap<(usize, Register), Address>);

impl Map {
    pub fn new(hardware: &CpuModel, machine: &Machine) -> Self {
        let mut map = HashMap::new();
        for (core_type, kind) in machine.core_types.iter().enumerate() {
            let mut add = |index: Option<usize>, unit: &Pmu| {
                for (register, box_number, role) in registers_of(hardware, machine, unit) {
                    let address = Address {
                        unit: index,
                        box_number,
                        role,
                    };
                    map.insert((core_type, register), address);
                }
            };
            if let Some((_, unit)) = hardware.core(&kind.name) {
                add(None, unit);
            }
            for (index, unit) in hardware.units.iter().enumerate() {
                add(Some(index), unit);
            }
        }
        Self(map)
    }
}

/// Each register of a unit, with its box and its role.
fn registers_of(hardware: &CpuModel, machine: &Machine, unit: &Pmu) -> Vec<(Register, u32, Role)> {
    let mut all = Vec::new();
    for (_, reading) in unit.readings.iter() {
        all.push((reading.register, 0, Role::ReadOnlyMsrs));
        if let Some(register) = reading.energy_unit {
            all.push((register, 0, Role::Constant(ENERGY_UNIT << 8)));
        }
    }
    if let Some(count) = unit.boxes().and_then(|boxes| boxes.count.as_ref()) {
        let boxes = u64::from(super::machine::boxes(hardware, unit));
        let value = count.bits.deposit(boxes + count.minus).unwrap_or(0);
        all.push((count.register, 0, Role::Constant(value)));
    }
    let mut counters: Vec<_> = (0..unit.counters).map(Counter::General).collect();
    counters.extend(unit.fixed.iter().map(|fixed| Counter::Fixed(fixed.counter)));
    if unit.perf_metrics {
        counters.push(Counter::Topdown(0));
    }
    for box_number in 0..unit.most_boxes() {
        let Some(registers) = BoxRegisters::of(unit, machine, Some(box_number)) else {
            continue;
        };
        for number in 0..unit.counters {
            all.push((registers.select(number), box_number, Role::Select(number)));
        }
        for &counter in &counters {
            all.push((registers.count_register(counter), box_number, Role::Count));
        }
    }
    all
}

#[derive(Default)]
pub struct Values {
    /// Registers that only hold what is written. The MSR source reaches each through one CPU.
    plain: HashMap<(CpuId, Register), u64>,
    counters: HashMap<(CpuId, Register), Tracker>,
    feeds: HashMap<(Domain, SharedBy, Key), Feed>,
}

/// A counter's value is `base` plus its feed's total.
#[derive(Default)]
struct Tracker {
    feed: Feed,
    base: f64,
}

/// What a counter is told to count.
struct Selected {
    select: u64,
    privilege: Privilege,
}

impl Values {
    fn plain(&self, cpu: &Cpu, register: Register) -> u64 {
        self.plain.get(&(cpu.id, register)).copied().unwrap_or(0)
    }

    /// What a general counter's select says; `None` if the counter is off.
    fn general_event(&self, cpu: &Cpu, unit: &Pmu, select: Register) -> Option<Selected> {
        const USER: u64 = 1 << 16;
        const KERNEL: u64 = 1 << 17;
        let select = self.plain(cpu, select);
        if select == 0 {
            return None;
        }
        Some(Selected {
            select: select & unit.valid_bits(),
            privilege: privilege(select & USER != 0, select & KERNEL != 0),
        })
    }

    /// What a fixed counter's four bits of the fixed control say; `None` if the counter is off.
    fn fixed_event(&self, cpu: &Cpu, unit: &Pmu, number: u8) -> Option<Selected> {
        const KERNEL: u64 = 1;
        const USER: u64 = 2;
        const BOTH_THREADS: u64 = 4;
        let mode = self.plain(cpu, FIXED_CONTROL) >> (4 * number) & 0xf;
        if mode == 0 {
            return None;
        }
        let fixed = unit.fixed.iter().find(|fixed| fixed.counter == number)?;
        let mut select = *fixed.configs.first()?;
        if mode & BOTH_THREADS != 0 {
            select |= ANY_THREAD;
        }
        Some(Selected {
            select,
            privilege: privilege(mode & USER != 0, mode & KERNEL != 0),
        })
    }

    /// The second word of an event's config, from the filter registers that go with its select.
    fn filter_bits(&self, cpu: &Cpu, unit: &Pmu, registers: &BoxRegisters, select: u64) -> u64 {
        let mut bits = 0;
        for filter in unit.filters_of(&[select, 0, 0]) {
            let mut choices = filter.choices.iter();
            let chosen =
                choices.find(|choice| choice.config.is_none_or(|code| code == select as u16));
            if let Some(choice) = chosen {
                let value = self.plain(cpu, registers.filter_register(choice.register));
                bits |= value << filter.shift & filter.bits;
            }
        }
        bits
    }
}

/// A shared unit's select has neither bit, and counts both modes.
fn privilege(user: bool, kernel: bool) -> Privilege {
    match (user, kernel) {
        (true, false) => Privilege::User,
        (false, true) => Privilege::Kernel,
        _ => Privilege::Both,
    }
}

impl Simulation {
    fn cpu(&self, id: CpuId) -> io::Result<&Cpu> {
        Ok(self.machine.cpu(id).ok_or(io::ErrorKind::NotFound)?)
    }

    fn core_unit(&self, cpu: &Cpu) -> Option<&Pmu> {
        let name = &self.machine.core_types[cpu.core_type].name;
        self.hardware.core(name).map(|(_, unit)| unit)
    }

    /// A register's unit, box and role; `None` if it only holds what is written.
    fn locate(&self, cpu: &Cpu, register: Register) -> Option<(&Pmu, u32, Role)> {
        let address = self.map.0.get(&(cpu.core_type, register))?;
        let unit = match address.unit {
            Some(index) => self.hardware.units.get(index)?,
            None => self.core_unit(cpu)?,
        };
        Some((unit, address.box_number, address.role))
    }

    /// Reads an event that needs no counter.
    fn progress(&self, state: &mut State, cpu: &Cpu, unit: &Pmu, key: Key) -> Progress {
        let State {
            rates, registers, ..
        } = state;
        let feed = registers
            .feeds
            .entry((domain(cpu, unit.scope), unit.scope, key))
            .or_insert_with_key(|(_, _, key)| {
                rates.feed(&self.hardware, unit, key, Privilege::Both, cpu.id)
            });
        rates.read(feed, self.clock.now())
    }

    /// The value of a read-only register, which may hold several readings.
    fn readings(&self, state: &mut State, cpu: &Cpu, unit: &Pmu, register: Register) -> u64 {
        let mut word = 0;
        for (name, reading) in unit.readings.iter() {
            if reading.register != register {
                continue;
            }
            let progress = self.progress(state, cpu, unit, Key::named(&unit.pmu, name));
            let step = match reading.energy_unit {
                Some(_) => 0.5f64.powi(ENERGY_UNIT as i32),
                None => reading.scale.unwrap_or(1.0),
            };
            let value = if reading.gauge {
                progress.rate.round() as u64
            } else {
                // A real meter is never at 0, as it has run since the machine was turned on.
                (progress.total / step) as u64 + 1
            };
            let bits = reading.bits.as_ref().map_or(u64::MAX, |bits| bits.mask());
            word |= value << (bits.trailing_zeros() % 64) & bits;
        }
        word
    }

    /// Intel's top-down register. Each byte is one event's share of the slots, out of 255.
    fn topdown(&self, state: &mut State, cpu: &Cpu, unit: &Pmu) -> u64 {
        let mut rate = |config| {
            let key = Key::programmed(unit, [config, 0, 0]);
            self.progress(state, cpu, unit, key).rate
        };
        let slots = rate(SLOTS);
        u64::from_le_bytes(std::array::from_fn(|byte| {
            (255.0 * rate(0x8000 | (byte as u64) << 8) / slots).round() as u8
        }))
    }

    /// Makes a counter follow what its select now says, from its present value.
    fn retune(&self, state: &mut State, cpu: &Cpu, unit: &Pmu, box_number: u32, counter: Counter) {
        let Some(registers) = BoxRegisters::of(unit, &self.machine, Some(box_number)) else {
            return;
        };
        let State {
            rates,
            registers: values,
            ..
        } = state;
        let selected = match counter {
            Counter::General(number) => values.general_event(cpu, unit, registers.select(number)),
            Counter::Fixed(number) => values.fixed_event(cpu, unit, number),
            Counter::Topdown(_) | Counter::Any => return,
        };
        let mut feed = Feed::default();
        if let Some(Selected { select, privilege }) = selected {
            let filters = values.filter_bits(cpu, unit, &registers, select);
            let key = Key::programmed(unit, [select, filters, 0]);
            feed = rates.feed(&self.hardware, unit, &key, privilege, cpu.id);
        }
        let count_register = registers.count_register(counter);
        let tracker = values.counters.entry((cpu.id, count_register)).or_default();
        let now = self.clock.now();
        let value = tracker.base + rates.read(&tracker.feed, now).total;
        let base = value - rates.read(&feed, now).total;
        *tracker = Tracker { feed, base };
    }

    /// A new filter value changes what the selects of its box count.
    fn retune_filtered(&self, state: &mut State, cpu: &Cpu, register: Register) {
        let units = self.core_unit(cpu).into_iter().chain(&self.hardware.units);
        for unit in units.filter(|unit| !unit.filters.is_empty()) {
            for box_number in 0..unit.most_boxes() {
                let Some(registers) = BoxRegisters::of(unit, &self.machine, Some(box_number))
                else {
                    continue;
                };
                let mut choices = unit.filters.iter().flat_map(|filter| &filter.choices);
                if choices.any(|choice| registers.filter_register(choice.register) == register) {
                    for number in 0..unit.counters {
                        self.retune(state, cpu, unit, box_number, Counter::General(number));
                    }
                }
            }
        }
    }
}

impl RegisterFile for Simulation {
    fn read(&self, cpu: CpuId, register: Register) -> io::Result<u64> {
        let cpu = self.cpu(cpu)?;
        let state = &mut *self.state();
        if let Some(value) = state.switches.read(cpu, register) {
            return Ok(value);
        }
        Ok(match self.locate(cpu, register) {
            Some((_, _, Role::Constant(value))) => value,
            Some((unit, _, Role::ReadOnlyMsrs)) => self.readings(state, cpu, unit, register),
            Some((unit, _, Role::Count)) if register == PERF_METRICS => {
                self.topdown(state, cpu, unit)
            }
            Some((_, _, Role::Count)) => match state.registers.counters.get(&(cpu.id, register)) {
                Some(Tracker { feed, base }) => {
                    (base + state.rates.read(feed, self.clock.now()).total) as u64
                }
                None => 0,
            },
            Some((_, _, Role::Select(_))) | None => state.registers.plain(cpu, register),
        })
    }

    fn write(&self, cpu: CpuId, register: Register, value: u64) -> io::Result<()> {
        let cpu = self.cpu(cpu)?;
        let state = &mut *self.state();
        if let Some(reached) = state.switches.write(&self.machine, cpu, register, value) {
            let now = self.clock.now();
            for cpu in reached {
                let speed = state.switches.effect(cpu);
                state.rates.set_speed(cpu.id, speed, now);
            }
            return Ok(());
        }
        state.registers.plain.insert((cpu.id, register), value);
        match self.locate(cpu, register) {
            Some((unit, box_number, Role::Select(number))) => {
                self.retune(state, cpu, unit, box_number, Counter::General(number))
            }
            Some((_, _, Role::Count)) => {
                let counters = &mut state.registers.counters;
                let tracker = counters.entry((cpu.id, register)).or_default();
                let total = state.rates.read(&tracker.feed, self.clock.now()).total;
                tracker.base = value as f64 - total;
            }
            Some(_) => return Err(io::Error::other("the register is read-only")),
            None => {
                // The fixed control, or a filter: either changes what the core's counters count.
                if register == FIXED_CONTROL
                    && let Some(unit) = self.core_unit(cpu)
                {
                    for fixed in &unit.fixed {
                        self.retune(state, cpu, unit, 0, Counter::Fixed(fixed.counter));
                    }
                }
                self.retune_filtered(state, cpu, register);
            }
        }
        Ok(())
    }
}
