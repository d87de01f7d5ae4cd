//! The simulated register file. A counter follows the event that its select names.

use std::collections::HashMap;
use std::io;

use pmctop_catalog::family::CpuModel;
use pmctop_catalog::spec::Privilege;
use pmctop_catalog::unit::{ANY_THREAD, Pmu, Register, SLOTS, SharedBy};
use pmctop_drivers::registers::RegisterFile;

use super::rates::{Feed, Key};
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

/// What each address is, by core type. `None` stands for the core's unit, a number for one of the family's others.
pub struct Map(HashMap<(usize, Register), (Option<usize>, u32, Role)>);

impl Map {
    pub fn new(hardware: &CpuModel, machine: &Machine) -> Self {
        let mut map = HashMap::new();
        for (core_type, kind) in machine.core_types.iter().enumerate() {
            let core = hardware.core(&kind.name).map(|(_, unit)| (None, unit));
            for (index, unit) in core.into_iter().chain(
                hardware
                    .units
                    .iter()
                    .enumerate()
                    .map(|(n, unit)| (Some(n), unit)),
            ) {
                let mut add = |register, box_number, role| {
                    map.insert((core_type, register), (index, box_number, role));
                };
                for (_, reading) in unit.readings.iter() {
                    add(reading.register, 0, Role::ReadOnlyMsrs);
                    reading
                        .energy_unit
                        .into_iter()
                        .for_each(|register| add(register, 0, Role::Constant(ENERGY_UNIT << 8)));
                }
                if let Some(count) = unit.boxes().and_then(|boxes| boxes.count.as_ref()) {
                    let value = count
                        .bits
                        .deposit(u64::from(super::machine::boxes(hardware, unit)) + count.minus);
                    add(count.register, 0, Role::Constant(value.unwrap_or(0)));
                }
                for box_number in 0..unit.most_boxes() {
                    let Some(registers) = BoxRegisters::of(unit, machine, Some(box_number)) else {
                        continue;
                    };
                    let general = 0..unit.counters;
                    general.clone().for_each(|number| {
                        add(registers.select(number), box_number, Role::Select(number))
                    });
                    let fixed = unit.fixed.iter().map(|fixed| Counter::Fixed(fixed.counter));
                    for counter in general
                        .map(Counter::General)
                        .chain(fixed)
                        .chain(unit.perf_metrics.then_some(Counter::Topdown(0)))
                    {
                        add(registers.count_register(counter), box_number, Role::Count);
                    }
                }
            }
        }
        Self(map)
    }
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

/// A register's unit, box and role.
type Place<'a> = (&'a Pmu, u32, Role);

impl Simulation {
    fn locate(&self, cpu: CpuId, register: Register) -> io::Result<(&Cpu, Option<Place<'_>>)> {
        let cpu = self.machine.cpu(cpu).ok_or(io::ErrorKind::NotFound)?;
        let found =
            self.map
                .0
                .get(&(cpu.core_type, register))
                .and_then(|&(index, box_number, role)| {
                    let core = || {
                        self.hardware
                            .core(&self.machine.core_types[cpu.core_type].name)
                            .map(|(_, unit)| unit)
                    };
                    Some((
                        index.map_or_else(core, |index| self.hardware.units.get(index))?,
                        box_number,
                        role,
                    ))
                });
        Ok((cpu, found))
    }

    /// The running total and the rate of an event that needs no counter.
    fn follow(&self, state: &mut State, cpu: &Cpu, unit: &Pmu, key: Key) -> (f64, f64) {
        let State {
            rates, registers, ..
        } = state;
        let make = |(_, _, key): &(_, _, Key)| {
            rates.feed(&self.hardware, unit, key, Privilege::Both, cpu.id)
        };
        let feed = registers
            .feeds
            .entry((domain(cpu, unit.scope), unit.scope, key))
            .or_insert_with_key(make);
        rates.read(feed, self.clock.now())
    }

    fn readings(&self, state: &mut State, cpu: &Cpu, unit: &Pmu, register: Register) -> u64 {
        let mut word = 0;
        for (name, reading) in unit
            .readings
            .iter()
            .filter(|(_, reading)| reading.register == register)
        {
            let (total, rate) = self.follow(state, cpu, unit, Key::named(&unit.pmu, name));
            let step = reading
                .energy_unit
                .map(|_| 0.5f64.powi(ENERGY_UNIT as i32))
                .or(reading.scale)
                .unwrap_or(1.0);
            // A meter has moved since the machine was turned on.
            let value = if reading.gauge {
                rate.round() as u64
            } else {
                (total / step) as u64 + 1
            };
            let bits = reading.bits.as_ref().map_or(u64::MAX, |bits| bits.mask());
            word |= value << (bits.trailing_zeros() % 64) & bits;
        }
        word
    }

    fn topdown(&self, state: &mut State, cpu: &Cpu, unit: &Pmu) -> u64 {
        let mut rate = |config| {
            self.follow(state, cpu, unit, Key::programmed(unit, [config, 0, 0]))
                .1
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
        let plain = |register| {
            state
                .registers
                .plain
                .get(&(cpu.id, register))
                .copied()
                .unwrap_or(0)
        };
        let (select, user, kernel) = match counter {
            Counter::General(number) => {
                let select = plain(registers.select(number));
                (
                    (select != 0).then_some(select & unit.valid_bits()),
                    select >> 16 & 1,
                    select >> 17 & 1,
                )
            }
            Counter::Fixed(number) => {
                let mode = plain(FIXED_CONTROL) >> (4 * number) & 0xf;
                let config = unit
                    .fixed
                    .iter()
                    .find(|fixed| fixed.counter == number)
                    .and_then(|fixed| fixed.configs.first());
                (
                    match config {
                        Some(config) if mode != 0 => {
                            Some(config | if mode & 4 == 0 { 0 } else { ANY_THREAD })
                        }
                        _ => None,
                    },
                    mode >> 1 & 1,
                    mode & 1,
                )
            }
            Counter::Topdown(_) | Counter::Any => return,
        };
        let privilege = [
            Privilege::Both,
            Privilege::User,
            Privilege::Kernel,
            Privilege::Both,
        ][(user | kernel << 1) as usize];
        let key = select.map(|select| {
            let config = [select, 0, 0];
            let filter = |filter: &pmctop_catalog::unit::Filter| {
                let choice = filter
                    .choices
                    .iter()
                    .find(|choice| choice.config.is_none_or(|code| code == select as u16))?;
                Some(
                    plain(registers.filter_register(choice.register)) << filter.shift & filter.bits,
                )
            };
            Key::programmed(
                unit,
                [
                    select,
                    unit.filters_of(&config)
                        .filter_map(filter)
                        .fold(0, |all, bits| all | bits),
                    0,
                ],
            )
        });
        let feed = key
            .map(|key| {
                state
                    .rates
                    .feed(&self.hardware, unit, &key, privilege, cpu.id)
            })
            .unwrap_or_default();
        let tracker = state
            .registers
            .counters
            .entry((cpu.id, registers.count_register(counter)))
            .or_default();
        let now = self.clock.now();
        let base =
            tracker.base + state.rates.read(&tracker.feed, now).0 - state.rates.read(&feed, now).0;
        *tracker = Tracker { feed, base };
    }
}

impl RegisterFile for Simulation {
    fn read(&self, cpu: CpuId, register: Register) -> io::Result<u64> {
        let (state, (cpu, found)) = (&mut *self.state(), self.locate(cpu, register)?);
        if let Some(value) = state.switches.read(cpu, register) {
            return Ok(value);
        }
        Ok(match found {
            Some((_, _, Role::Constant(value))) => value,
            Some((unit, _, Role::ReadOnlyMsrs)) => self.readings(state, cpu, unit, register),
            Some((unit, _, Role::Count)) if register == PERF_METRICS => {
                self.topdown(state, cpu, unit)
            }
            Some((_, _, Role::Count)) => {
                let tracker = state.registers.counters.get(&(cpu.id, register));
                tracker.map_or(0, |tracker| {
                    (tracker.base + state.rates.read(&tracker.feed, self.clock.now()).0) as u64
                })
            }
            Some((_, _, Role::Select(_))) | None => state
                .registers
                .plain
                .get(&(cpu.id, register))
                .copied()
                .unwrap_or(0),
        })
    }

    fn write(&self, cpu: CpuId, register: Register, value: u64) -> io::Result<()> {
        let (state, (cpu, found)) = (&mut *self.state(), self.locate(cpu, register)?);
        if let Some(reached) = state.switches.write(&self.machine, cpu, register, value) {
            let now = self.clock.now();
            reached.into_iter().for_each(|cpu| {
                state
                    .rates
                    .set_speed(cpu.id, state.switches.effect(cpu), now)
            });
            return Ok(());
        }
        state.registers.plain.insert((cpu.id, register), value);
        match found {
            Some((unit, box_number, Role::Select(number))) => {
                self.retune(state, cpu, unit, box_number, Counter::General(number))
            }
            Some((_, _, Role::Count)) => {
                let tracker = state
                    .registers
                    .counters
                    .entry((cpu.id, register))
                    .or_default();
                tracker.base = value as f64 - state.rates.read(&tracker.feed, self.clock.now()).0;
            }
            Some(_) => return Err(io::Error::other("the register is read-only")),
            None => {
                // The fixed control, or a filter: either changes what the core's counters count.
                if let Some((_, unit)) = self
                    .hardware
                    .core(&self.machine.core_types[cpu.core_type].name)
                    && register == FIXED_CONTROL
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

impl Simulation {
    /// A new filter value changes what the selects of its box count.
    fn retune_filtered(&self, state: &mut State, cpu: &Cpu, register: Register) {
        let core = self
            .hardware
            .core(&self.machine.core_types[cpu.core_type].name)
            .map(|(_, unit)| unit);
        for unit in core
            .into_iter()
            .chain(&self.hardware.units)
            .filter(|unit| !unit.filters.is_empty())
        {
            for box_number in 0..unit.most_boxes() {
                let Some(registers) = BoxRegisters::of(unit, &self.machine, Some(box_number))
                else {
                    continue;
                };
                if unit
                    .filters
                    .iter()
                    .flat_map(|filter| &filter.choices)
                    .any(|choice| registers.filter_register(choice.register) == register)
                {
                    (0..unit.counters).for_each(|number| {
                        self.retune(state, cpu, unit, box_number, Counter::General(number))
                    });
                }
            }
        }
    }
}
